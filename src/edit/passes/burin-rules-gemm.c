/* Rules between MatMul and Gemm. */
#include "edit/passes/burin-fusion.h"

/* Runtimes have no Gemm for integers. */
#define IS_FLOAT(name)                                                                             \
  "dtype(" name ") == float32 or dtype(" name ") == float16 or dtype(" name ") == bfloat16 or "    \
  "dtype(" name ") == float64"
#define ARE_MATRICES                                                                               \
  {                                                                                                \
    "rank(a) == 2 and rank(b) == 2", N_("Gemm takes matrices only")                                \
  }
#define TURNED(name) "Transpose(" name ", perm=either([1, 0], none))"
#define GEMM_FUSION(left, right, attributes)                                                       \
  {                                                                                                \
    .pattern = "product = " left " @ " right "; product + c", .condition = IS_FLOAT("a"),          \
    .tests = {ARE_MATRICES,                                                                        \
              {"broadcasts(c, product)", N_("its other input may be larger than the product")}},   \
    .replacement = "Gemm(a, b, c" attributes ")",                                                  \
    .note = N_("becomes a Gemm with the MatMul before it")                                         \
  }

static BurinFusionRule gemm_fusions[] = {
    GEMM_FUSION(TURNED("a"), TURNED("b"), ", transA=1, transB=1"),
    GEMM_FUSION(TURNED("a"), "b", ", transA=1"),
    GEMM_FUSION("a", TURNED("b"), ", transB=1"),
    GEMM_FUSION("a", "b", ""),
    {NULL},
};

gboolean
burin_rule_fuse_gemm(BurinRewrite *self, BurinNode *node)
{
  return burin_rewrite_fuse(self, node, gemm_fusions);
}

static BurinTensor *
dup_doubles(BurinValue *value)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  g_autoptr(BurinTensor) tensor = weight ? burin_weight_load(weight, NULL) : NULL;
  return tensor ? burin_tensor_convert(tensor, BURIN_DTYPE_FLOAT64, NULL) : NULL;
}

/* One number for all of a row of @length, or one for each place in it. */
static gboolean
is_row(const BurinTensor *tensor, gint64 length)
{
  return tensor && tensor->rank <= 2 &&
         (tensor->count == 1 ||
          (tensor->count == length && tensor->dims[tensor->rank - 1] == length));
}

/* alpha (X - m) B + beta C is alpha X B + (beta C - alpha m B). */
static gboolean
fuse_centring(BurinRewrite *self, const BurinMatch *match)
{
  BurinNode *node = match->root, *centring = burin_match_get_node(match, "a");
  BurinValue *data = burin_match_get_value(match, "x");
  BurinType *type = burin_rewrite_type(self, data);
  g_autoptr(BurinTensor) mean = dup_doubles(burin_match_get_value(match, "mean"));
  g_autoptr(BurinTensor) matrix = mean ? dup_doubles(burin_match_get_value(match, "b")) : NULL;
  g_autoptr(BurinTensor) bias = dup_doubles(burin_match_get_value(match, "c"));
  gboolean transposed = burin_node_get_int(node, "transB", 0) != 0;
  if (!matrix || !type || type->rank != 2)
    return burin_rewrite_decline(self, centring,
                                 _("what it subtracts, or the matrix, is not constant"));
  if (burin_dtype_bits(type->dtype) < 32)
    return burin_rewrite_decline(self, centring, _("in 16 bits the steps could overflow"));
  gint64 depth = matrix->dims[transposed], width = matrix->dims[!transposed];
  if (!is_row(mean, depth) || (mean->count > 1 && !burin_dim_is(type->dims[1], depth)) ||
      (burin_node_get_input(node, 2) && !is_row(bias, width)))
    return burin_rewrite_decline(self, centring, _("its shapes do not fit a Gemm"));

  g_autoptr(BurinTensor) offset = burin_tensor_new(type->dtype, 1, &width, NULL);
  for (gint64 n = 0; offset && n < width; n++) {
    double sum = 0;
    for (gint64 k = 0; k < depth; k++)
      sum += ((double *)mean->data)[k % mean->count] *
             ((double *)matrix->data)[transposed ? n * depth + k : k * width + n];
    double added =
        bias ? burin_node_get_float(node, "beta", 1) * ((double *)bias->data)[n % bias->count] : 0;
    burin_tensor_set_double(offset, n, added - burin_node_get_float(node, "alpha", 1) * sum);
  }
  if (!offset)
    return FALSE;
  burin_rewrite_note(self, node, _("becomes a Gemm with the Sub before it"));
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, "Gemm");
  burin_node_remove_attribute(node, "beta");
  burin_node_rewire(node, 0, data);
  burin_node_rewire(node, 2, burin_rewrite_constant(self, node, "offset", offset));
  return TRUE;
}

static BurinFusionRule centring_fusions[] = {
    {.pattern = "a = x - mean; either(a @ b, Gemm(a, b, either(c, none), transA=0))",
     .condition = IS_FLOAT("a"),
     .tests = {ARE_MATRICES},
     .fuse = fuse_centring},
    {NULL},
};

gboolean
burin_rule_fuse_centring(BurinRewrite *self, BurinNode *node)
{
  return burin_rewrite_fuse(self, node, centring_fusions);
}

static BurinValue *
add_before(BurinNode *next, const char *op_type, BurinValue *a, BurinValue *b)
{
  return burin_node_get_output(burin_graph_add_node(burin_node_get_graph(next), next, op_type,
                                                    b ? 2 : 1, (BurinValue *[]){a, b}),
                               0);
}

static BurinValue *
scale(BurinRewrite *self, BurinNode *gemm, BurinValue *value, const char *attribute,
      BurinDType dtype)
{
  float factor = burin_node_get_float(gemm, attribute, 1);
  if (factor == 1)
    return value;
  g_autoptr(BurinTensor) tensor = burin_tensor_new_scalar(dtype, factor);
  return add_before(gemm, "Mul", value, burin_rewrite_constant(self, gemm, attribute, tensor));
}

gboolean
burin_rule_split_gemm(BurinRewrite *self, BurinNode *node)
{
  BurinType *type = burin_rewrite_type(self, burin_node_get_input(node, 0));
  if (!burin_node_is(node, "Gemm") || !type || !burin_dtype_is_float(type->dtype))
    return FALSE;
  if (burin_dtype_bits(type->dtype) < 32 &&
      (burin_node_get_float(node, "alpha", 1) != 1 || burin_node_get_float(node, "beta", 1) != 1))
    return burin_rewrite_decline(self, node, _("in 16 bits the steps could overflow"));
  BurinValue *factors[2],
      *bias = burin_node_get_float(node, "beta", 1) != 0 ? burin_node_get_input(node, 2) : NULL;
  for (guint slot = 0; slot < 2; slot++) {
    factors[slot] = burin_node_get_input(node, slot);
    if (burin_node_get_int(node, slot ? "transB" : "transA", 0))
      factors[slot] = add_before(node, "Transpose", factors[slot], NULL);
  }
  burin_rewrite_note(self, node, _("becomes a MatMul and an Add"));
  BurinValue *result =
      scale(self, node, add_before(node, "MatMul", factors[0], factors[1]), "alpha", type->dtype);
  if (bias)
    result = add_before(node, "Add", result, scale(self, node, bias, "beta", type->dtype));
  /* The node itself does the last step, and so keeps its name and its output. */
  BurinNode *last = burin_value_get_producer(result);
  burin_node_become(node, burin_node_get_op_type(last), 2,
                    (BurinValue *[]){burin_node_get_input(last, 0), burin_node_get_input(last, 1)});
  burin_node_remove(last);
  return TRUE;
}
