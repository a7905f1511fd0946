/* Rules between MatMul and Gemm. */
#include "edit/passes/burin-rewrite.h"

static gboolean
is_matrix_product(BurinRewrite *self, BurinNode *product)
{
  BurinType *type = burin_rewrite_type(self, burin_node_get_input(product, 0));
  if (!type || type->rank != 2 || burin_rewrite_rank(self, burin_node_get_input(product, 1)) != 2)
    return burin_rewrite_decline(self, product, _("Gemm takes matrices only"));
  /* Runtimes have no Gemm for integers. */
  return burin_dtype_is_float(type->dtype);
}

static void
take_in_transposes(BurinRewrite *self, BurinNode *gemm)
{
  for (guint slot = 0; slot < 2; slot++) {
    BurinNode *transpose =
        burin_rewrite_sole_producer(self, gemm, burin_node_get_input(gemm, slot), "Transpose");
    const gint64 *order =
        transpose ? burin_attribute_get_ints(burin_node_find_attribute(transpose, "perm")) : NULL;
    if (!transpose || (order && order[0] == 0))
      continue;
    burin_node_take_attribute(gemm, burin_attribute_new_int(slot ? "transB" : "transA", 1));
    burin_node_rewire(gemm, slot, burin_node_get_input(transpose, 0));
  }
}

static gboolean
broadcasts_to(BurinType *small, BurinType *large)
{
  if (!small || !large || small->rank < 0 || small->rank > large->rank)
    return FALSE;
  for (int i = 1; i <= small->rank; i++)
    if (!burin_dim_is(small->dims[small->rank - i], 1) &&
        burin_dim_equal(small->dims[small->rank - i], large->dims[large->rank - i]) != BURIN_YES)
      return FALSE;
  return TRUE;
}

gboolean
burin_rule_fuse_gemm(BurinRewrite *self, BurinNode *node)
{
  for (guint slot = 0; burin_node_is(node, "Add") && slot < 2; slot++) {
    BurinValue *result = burin_node_get_input(node, slot),
               *bias = burin_node_get_input(node, 1 - slot);
    BurinNode *product = burin_rewrite_sole_producer(self, node, result, "MatMul");
    if (!product || result == bias || !is_matrix_product(self, product))
      continue;
    if (!broadcasts_to(burin_rewrite_type(self, bias), burin_rewrite_type(self, result)))
      return burin_rewrite_decline(self, node, _("its other input may be larger than the product"));
    burin_rewrite_note(self, node, _("becomes a Gemm with the MatMul before it"));
    burin_node_become(
        node, "Gemm", 3,
        (BurinValue *[]){burin_node_get_input(product, 0), burin_node_get_input(product, 1), bias});
    take_in_transposes(self, node);
    return TRUE;
  }
  return FALSE;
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
gboolean
burin_rule_fuse_centring(BurinRewrite *self, BurinNode *node)
{
  if (!burin_node_is(node, "MatMul") && !burin_node_is(node, "Gemm"))
    return FALSE;
  BurinNode *centring =
      burin_rewrite_sole_producer(self, node, burin_node_get_input(node, 0), "Sub");
  if (!centring || burin_node_get_int(node, "transA", 0) || !is_matrix_product(self, node))
    return FALSE;
  BurinValue *data = burin_node_get_input(centring, 0);
  BurinType *type = burin_rewrite_type(self, data);
  g_autoptr(BurinTensor) mean = dup_doubles(burin_node_get_input(centring, 1));
  g_autoptr(BurinTensor) matrix = mean ? dup_doubles(burin_node_get_input(node, 1)) : NULL;
  g_autoptr(BurinTensor) bias = dup_doubles(burin_node_get_input(node, 2));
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
