/* MoE and QMoE: each token goes through the few two-layer experts that its router scores best. */

#include "ops/kernels/microsoft/quantised/burin-packed.h"

enum { FLOATS, QUANTISED };
enum { X, ROUTER, MIXING_WEIGHTS = 14 };
enum { RELU, GELU, SILU, IDENTITY, SWIGLU };
enum { UP, DOWN, GATE, N_LAYERS };

/* The inputs of a layer. */
typedef struct {
  int weights;
  int bias;
  int scales;
  int zero_points;
} Slots;

static const Slots slots[][N_LAYERS] = {
    [FLOATS] = {{.weights = 2, .bias = 3}, {.weights = 4, .bias = 5}, {.weights = 6, .bias = 7}},
    [QUANTISED] = {{.weights = 2, .scales = 3, .bias = 4, .zero_points = 11},
                   {.weights = 5, .scales = 6, .bias = 7, .zero_points = 12},
                   {.weights = 8, .scales = 9, .bias = 10, .zero_points = 13}},
};

/* Of one expert. */
typedef struct {
  BurinDim n_rows;
  BurinDim depth;
} LayerSize;

static int
get_activation(BurinCall *c)
{
  static const char *const names[] = {"relu", "gelu", "silu", "identity", "swiglu"};
  for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
    if (burin_setting_text_is(c, "activation_type", names[i]))
      return i;
  burin_decline(c, "activation_type=%s", burin_setting_text(c, "activation_type"));
}

static int
get_bits(BurinCall *c, int layer)
{
  static const char *const own[] = {"fc1_expert_weight_bits", "fc2_expert_weight_bits"};
  return (int)burin_setting_within(
      c, burin_setting(c, own[layer]) ? own[layer] : "expert_weight_bits", 1, 8);
}

/* Older models state the last two axes the other way round for the same memory, so only their
 * product tells. */
static BurinDim
count_hidden_units(BurinCall *c, int layer, BurinDim width)
{
  const BurinDim *dims = burin_dims(c, slots[c->variant][layer].weights, 3);
  BurinDim count = burin_dim_mul(dims[1], dims[2]);
  if (burin_dim_is(width, 0))
    return width;
  if (c->variant == QUANTISED)
    count = burin_dim_floor_div(burin_dim_mul(count, burin_dim(8)), burin_dim(get_bits(c, layer)));
  return burin_dim_floor_div(count, width);
}

static gboolean
has_blocks(BurinCall *c, int layer)
{
  return c->in[slots[QUANTISED][layer].scales].rank == 3;
}

static void
check_layer(BurinCall *c, int layer, BurinDim n_experts, LayerSize size)
{
  Slots slot = slots[c->variant][layer];
  BurinDim n_rows = burin_dim_mul(n_experts, size.n_rows);
  burin_expect_count(c, slot.bias, n_rows);
  if (c->variant == FLOATS) {
    burin_expect_count(c, slot.weights, burin_dim_mul(n_rows, size.depth));
    return;
  }
  int bits = get_bits(c, layer);
  burin_expect_count(c, slot.weights, burin_dim_mul(n_rows, burin_packed_bytes(size.depth, bits)));
  burin_ranked(c, slot.scales, 2, 3);
  if (!has_blocks(c, layer)) {
    burin_expect_count(c, slot.scales, n_rows);
    burin_expect_count(c, slot.zero_points,
                       burin_dim_mul(n_experts, burin_packed_bytes(size.n_rows, bits)));
    return;
  }
  gint64 block = burin_setting_within(c, "block_size", 0, G_MAXINT);
  BurinDim n_blocks =
      block ? burin_dim_ceil_div(size.depth, burin_dim(block)) : c->in[slot.scales].dims[2];
  burin_expect(c, slot.scales, BURIN_DIMS(n_experts, size.n_rows, n_blocks));
  burin_expect_count(c, slot.zero_points,
                     burin_dim_mul(n_rows, burin_packed_bytes(n_blocks, bits)));
  if (!block && c->running)
    burin_divide_exactly(c, size.depth, n_blocks, N_("the inner sizes"));
}

/* Declines what ONNX Runtime does only on a GPU. */
static void
check_form(BurinCall *c)
{
  static const char *const switches[] = {"use_sparse_mixer", "swiglu_limit_after_activation",
                                         "weights_prepacked"};
  gint64 fusion = burin_setting_int(c, "swiglu_fusion");
  for (gsize i = 0; i < G_N_ELEMENTS(switches); i++)
    burin_require_supported(c, burin_setting_int(c, switches[i]) <= 0, "%s=%" PRId64, switches[i],
                            burin_setting_int(c, switches[i]));
  burin_require_supported(c, !burin_has_input(c, slots[c->variant][GATE].weights),
                          "fc3_experts_weights");
  burin_require_supported(c, get_activation(c) != SWIGLU || fusion == 1, "swiglu_fusion=%" PRId64,
                          fusion);
  burin_require_supported(c, c->variant == FLOATS || burin_setting_text_is(c, "quant_type", "int"),
                          "quant_type=%s", burin_setting_text(c, "quant_type"));
  for (int i = MIXING_WEIGHTS + 1; i < c->n_inputs; i++)
    burin_require_supported(c, !burin_has_input(c, i), "%s",
                            burin_signature_get_input(c->operation->signature, i)->name);
}

static void
experts_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, X, 2, 3);
  BurinDim width = x->dims[x->rank - 1];
  BurinDim n_tokens = burin_product(x->rank - 1, x->dims);
  BurinDim n_experts = burin_dims(c, slots[c->variant][UP].weights, 3)[0];
  gint64 k = burin_setting_within(c, "k", 1,
                                  burin_dim_is_constant(n_experts) ? n_experts.value : G_MAXINT);
  BurinDim n_up = count_hidden_units(c, UP, width);
  BurinDim n_down = count_hidden_units(c, DOWN, width);
  BurinDim n_units = burin_dim_add(n_up, n_down);
  if (burin_has_input(c, slots[c->variant][GATE].weights))
    n_units = burin_dim_add(n_units, n_down);
  c->multiply_adds = burin_product(BURIN_DIMS(n_tokens, burin_dim(k), width, n_units));
  burin_expect(c, ROUTER, BURIN_DIMS(n_tokens, n_experts));
  burin_expect(c, MIXING_WEIGHTS, BURIN_DIMS(n_tokens, n_experts));
  /* The layouts of the other forms are not known well enough to call one wrong. */
  if (!c->running)
    return;
  check_form(c);
  burin_require_supported(c, width.value > 0 && n_down.value > 0, "inter_size=0");
  LayerSize *sizes = c->state = burin_new(c, LayerSize, 2);
  sizes[UP] = (LayerSize){
      .n_rows = burin_dim_mul(n_down, burin_dim(get_activation(c) == SWIGLU ? 2 : 1)),
      .depth = width,
  };
  sizes[DOWN] = (LayerSize){.n_rows = width, .depth = n_down};
  check_layer(c, UP, n_experts, sizes[UP]);
  check_layer(c, DOWN, n_experts, sizes[DOWN]);
}

/* Each token's share of each expert, and which ones it chose. */
typedef struct {
  gint64 n_tokens;
  gint64 n_experts;
  float *shares;
  guint8 *chosen;
} Routing;

static void
choose_best(guint8 *chosen, const float *scores, gint64 n, gint64 k)
{
  for (gint64 round = 0; round < k; round++) {
    gint64 best = -1;
    for (gint64 i = 0; i < n; i++)
      if (!chosen[i] && (best < 0 || scores[i] >= scores[best]))
        best = i;
    chosen[best] = TRUE;
  }
}

static Routing
route(BurinCall *c)
{
  const BurinRowLoops *rows = burin_rows_for(BURIN_DTYPE_FLOAT32);
  const BurinTensor *scores = burin_converted(c, burin_tensor(c, ROUTER), rows->dtype);
  const float *given = burin_read(c, MIXING_WEIGHTS, rows->dtype);
  gint64 n = scores->dims[1];
  Routing routing = {
      .n_tokens = scores->dims[0],
      .n_experts = n,
      .shares = burin_new(c, float, scores->count),
      .chosen = burin_new0(c, guint8, scores->count),
  };
  /* On the CPU, QMoE takes the softmax over the chosen experts whatever the attribute says. */
  gboolean normalizes =
      burin_setting_int(c, "normalize_routing_weights") || (c->variant == QUANTISED && !given);
  for (gint64 first = 0; first < scores->count; first += n) {
    float *shares = routing.shares + first;
    double total = 0;
    choose_best(routing.chosen + first, (float *)scores->data + first, n,
                burin_setting_int(c, "k"));
    if (given)
      rows->copy(shares, given + first, 1, n);
    else
      rows->softmax(shares, (float *)scores->data + first, n, FALSE);
    for (gint64 i = 0; i < n; i++)
      total += routing.chosen[first + i] ? shares[i] : 0;
    if (normalizes)
      rows->affine(shares, shares, n, 0, total == 0 ? 0 : 1 / total, 0);
  }
  return routing;
}

/* One expert's part of an input, as a list; NULL if the input is absent. */
static BurinTensor *
part_of(BurinCall *c, int input, gint64 expert, BurinDType dtype)
{
  BurinTensor *all = burin_tensor(c, input);
  if (!all)
    return NULL;
  gint64 count = all->count / c->in[ROUTER].dims[1].value;
  return burin_converted(c, burin_viewed(c, all, expert * count, 1, &count), dtype);
}

static void
multiply_quantised(BurinCall *c, int layer, gint64 expert, BurinTensor *y, const BurinTensor *x)
{
  Slots slot = slots[QUANTISED][layer];
  const BurinTensor *codes = part_of(c, slot.weights, expert, BURIN_DTYPE_UINT8);
  const BurinTensor *scales = part_of(c, slot.scales, expert, y->dtype);
  const BurinTensor *zeros = part_of(c, slot.zero_points, expert, BURIN_DTYPE_UINT8);
  gint64 block = has_blocks(c, layer) ? burin_setting_int(c, "block_size") : 0;
  BurinPackedMatrix matrix = {
      .n_rows = y->dims[1],
      .depth = x->dims[1],
      .bits = get_bits(c, layer),
      .codes = codes->data,
      .row_bytes = codes->count / y->dims[1],
      .n_blocks = scales->count / y->dims[1],
      .scales = scales->data,
      .packed_zeros = zeros ? zeros->data : NULL,
  };
  matrix.block = block ? block : matrix.depth / matrix.n_blocks;
  matrix.zero_row_bits = matrix.bits;
  if (zeros && has_blocks(c, layer))
    matrix.zero_row_bits = 8 * zeros->count / matrix.n_rows;
  gboolean rounds = block && (matrix.bits == 8 ||
                              (matrix.bits == 4 && burin_setting_int(c, "accuracy_level") == 4));
  burin_packed_multiply(&matrix, y->data,
                        rounds ? burin_round_to_bytes(c, &matrix, x->data, x->dims[0]) : x->data,
                        x->dims[0]);
}

static BurinTensor *
apply_layer(BurinCall *c, int layer, gint64 expert, const BurinTensor *x)
{
  const LayerSize *sizes = c->state;
  Slots slot = slots[c->variant][layer];
  BurinTensor *y =
      burin_temporary(c, x->dtype, 2, (gint64[]){x->dims[0], sizes[layer].n_rows.value});
  if (c->variant == QUANTISED)
    multiply_quantised(c, layer, expert, y, x);
  else
    burin_gemm((BurinGemm){
        .dtype = y->dtype,
        .m = y->dims[0],
        .n = y->dims[1],
        .k = x->dims[1],
        .a = x->data,
        .b = part_of(c, slot.weights, expert, y->dtype)->data,
        .c = y->data,
        .transpose_b = TRUE,
        .b_is_cold = TRUE,
    });
  if (burin_has_input(c, slot.bias))
    burin_combine(BURIN_ADD, y, y, part_of(c, slot.bias, expert, y->dtype));
  return y;
}

/* Each gate is followed by the value that it lets through. */
static BurinTensor *
gate_pairs(BurinCall *c, const BurinTensor *x)
{
  BurinTensor *y = burin_temporary(c, x->dtype, 2, (gint64[]){x->dims[0], x->dims[1] / 2});
  float alpha = (float)burin_setting_float(c, "activation_alpha");
  float beta = (float)burin_setting_float(c, "activation_beta");
  float limit = (float)burin_setting_float_or(c, "swiglu_limit", INFINITY);
  const float *pairs = x->data;
  for (gint64 i = 0; i < y->count; i++) {
    float gate = pairs[2 * i] > limit ? limit : pairs[2 * i];
    float value = CLAMP(pairs[2 * i + 1], -limit, limit);
    ((float *)y->data)[i] = gate / (1 + expf(-alpha * gate)) * (value + beta);
  }
  return y;
}

static BurinTensor *
activated(BurinCall *c, BurinTensor *x)
{
  static const char *const names[] = {[RELU] = "Relu", [GELU] = "FastGelu", [SILU] = "Sigmoid"};
  int activation = get_activation(c);
  if (activation == IDENTITY)
    return x;
  if (activation == SWIGLU)
    return gate_pairs(c, x);
  BurinTensor *y = burin_temporary(c, x->dtype, x->rank, x->dims);
  burin_activate_tensor(burin_lookup_activation(names[activation], x->dtype), y, x);
  if (activation == SILU)
    burin_combine(BURIN_MULTIPLY, y, y, x);
  return y;
}

/* Adds to @y what an expert makes of all the tokens that chose it. */
static void
consult(BurinCall *c, const Routing *routing, gint64 expert, BurinTensor *y, const BurinTensor *x)
{
  const BurinRowLoops *rows = burin_rows_for(x->dtype);
  gint64 width = x->dims[x->rank - 1];
  gint64 *tokens = burin_new(c, gint64, routing->n_tokens);
  gint64 count = 0;
  for (gint64 token = 0; token < routing->n_tokens; token++)
    if (routing->chosen[token * routing->n_experts + expert])
      tokens[count++] = token;
  if (count == 0)
    return;
  BurinTensor *batch = burin_temporary(c, x->dtype, 2, (gint64[]){count, width});
  for (gint64 i = 0; i < count; i++)
    rows->copy(burin_element(batch, i * width), burin_element(x, tokens[i] * width), 1, width);
  batch = apply_layer(c, DOWN, expert, activated(c, apply_layer(c, UP, expert, batch)));
  for (gint64 i = 0; i < count; i++)
    rows->add(burin_element(y, tokens[i] * width), burin_element(batch, i * width), 1, width,
              routing->shares[tokens[i] * routing->n_experts + expert]);
}

static void
experts(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  const BurinTensor *x = burin_converted(c, burin_tensor(c, X), y->dtype);
  Routing routing = route(c);
  gsize mark = c->n_owned;
  burin_fill(y, NULL);
  for (gint64 expert = 0; expert < routing.n_experts; expert++) {
    burin_check_cancelled(c);
    consult(c, &routing, expert, y, x);
    burin_call_release(c, mark);
  }
}

const BurinOperator burin_expert_operators[] = {
    {"MoE", experts_rule, experts, BURIN_MULTIPLIES, FLOATS},
    {"QMoE", experts_rule, experts, BURIN_MULTIPLIES, QUANTISED},
    {NULL},
};
