/* The QLinear family: standard operators between bytes that each have a scale and a zero point.
 * The arithmetic is in ONNX Runtime's order, as that decides which way a half is rounded. */

#include "ops/kernels/microsoft/fused/burin-fused.h"
#include "ops/kernels/onnx/layers/burin-quantization.h"

extern const BurinOperator burin_binary_operators[], burin_layout_operators[],
    burin_normalization_operators[], burin_pool_operators[], burin_reduction_operators[];

/* A tensor's codes are followed by its scale and its zero point. */
enum { TRIPLE = 3 };

typedef struct {
  float scale;
  float zero;
} Coding;

static Coding
read_coding(BurinCall *c, int scale)
{
  return (Coding){
      .scale = (float)burin_scalar_or(c, scale, 1),
      .zero = (float)burin_scalar_or(c, scale + 1, 0),
  };
}

static BurinTensor *
rescaled(BurinTensor *x, float center, float scale, float shift)
{
  burin_rows_for(x->dtype)->affine(x->data, x->data, x->count, center, scale, shift);
  return x;
}

/* Always a copy. */
static BurinTensor *
codes_as_floats(BurinCall *c, int input)
{
  return burin_converted(c, burin_tensor(c, input), BURIN_DTYPE_FLOAT32);
}

static BurinTensor *
dequantised(BurinCall *c, int input)
{
  Coding coding = read_coding(c, input + 1);
  return rescaled(codes_as_floats(c, input), coding.zero, coding.scale, 0);
}

static void
store(BurinCall *c, const BurinTensor *y, Coding coding)
{
  burin_store_bytes(burin_output(c, 0), y->data, coding.scale, coding.zero);
}

static BurinLender
get_lender(BurinCall *c)
{
  return *(const BurinLender *)c->operation->operator->data;
}

static void
binary_rule(BurinCall *c)
{
  burin_rule_delegated(c, (BurinLender){burin_binary_operators, "Where", 16}, 0, TRIPLE, 2);
}

static void
add(BurinCall *c)
{
  Coding a = read_coding(c, 1);
  Coding b = read_coding(c, TRIPLE + 1);
  Coding sum = read_coding(c, 2 * TRIPLE);
  float a_ratio = a.scale / sum.scale;
  float b_ratio = b.scale / sum.scale;
  float offset = sum.zero - (a_ratio * a.zero + b_ratio * b.zero);
  BurinTensor *y = burin_output(c, 0);
  y = burin_temporary(c, BURIN_DTYPE_FLOAT32, y->rank, y->dims);
  burin_combine(BURIN_ADD, y, rescaled(codes_as_floats(c, 0), 0, a_ratio, 0),
                rescaled(codes_as_floats(c, TRIPLE), 0, b_ratio, offset));
  store(c, y, (Coding){.scale = 1});
}

static void
multiply(BurinCall *c)
{
  Coding a = read_coding(c, 1);
  Coding b = read_coding(c, TRIPLE + 1);
  Coding product = read_coding(c, 2 * TRIPLE);
  BurinTensor *y = burin_output(c, 0);
  y = burin_temporary(c, BURIN_DTYPE_FLOAT32, y->rank, y->dims);
  burin_combine(BURIN_MULTIPLY, y, rescaled(codes_as_floats(c, 0), a.zero, 1, 0),
                rescaled(codes_as_floats(c, TRIPLE), b.zero, 1, 0));
  store(c, rescaled(y, 0, a.scale * b.scale / product.scale, product.zero), (Coding){.scale = 1});
}

static void
activation(BurinCall *c)
{
  BurinTensor *x = dequantised(c, 0);
  BurinActivation function = burin_lookup_activation(c->operation->operator->data, x->dtype);
  function.parameters[0] = burin_setting_float(c, "alpha");
  burin_activate_tensor(function, x, x);
  store(c, x, read_coding(c, TRIPLE));
}

static void
softmax_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_softmax_axes(c);
}

static void
softmax(BurinCall *c)
{
  int version = burin_setting_int(c, "opset") < 13 ? 11 : 13;
  BurinTensor *y =
      burin_delegate(c, (BurinLender){burin_normalization_operators, "Softmax", version},
                     BURIN_DTYPE_FLOAT32, BURIN_TENSORS(dequantised(c, 0)));
  Coding coding = read_coding(c, TRIPLE);
  /* ONNX Runtime divides 1 into a whole number of steps. */
  store(c, rescaled(y, 0, floorf(1 / coding.scale), 0), (Coding){.scale = 1, .zero = coding.zero});
}

static void
where_rule(BurinCall *c)
{
  BurinShape shape = {0};
  for (int i = 0; i <= TRIPLE + 1; i += i ? TRIPLE : 1)
    burin_broadcast(c, &shape, burin_shaped(c, i)->rank, c->in[i].dims);
  burin_set_shape(c, 0, shape.rank, shape.dims);
}

static void
where(BurinCall *c)
{
  BurinTensor *y = burin_delegate(
      c, (BurinLender){burin_binary_operators, "Where", 16}, BURIN_DTYPE_FLOAT32,
      BURIN_TENSORS(burin_tensor(c, 0), dequantised(c, 1), dequantised(c, TRIPLE + 1)));
  store(c, y, read_coding(c, 2 * TRIPLE + 1));
}

enum { FIRST_PART = 2 };

static void
concat_rule(BurinCall *c)
{
  burin_require(c, (c->n_inputs - FIRST_PART) % TRIPLE == 0, _("input %d (%s) is missing"),
                c->n_inputs, "inputs");
  for (int i = FIRST_PART; i < c->n_inputs; i++) {
    BurinDType wanted = i % TRIPLE == 0 ? BURIN_DTYPE_FLOAT32 : c->out[0].dtype;
    burin_require(c, !wanted || !c->in[i].dtype || c->in[i].dtype == wanted,
                  _("input %d does not fit the tensor that it applies to"), i);
  }
  burin_rule_delegated(c, get_lender(c), FIRST_PART, TRIPLE, c->n_inputs / TRIPLE);
}

static void
concat(BurinCall *c)
{
  int n_parts = c->n_inputs / TRIPLE;
  BurinTensor **parts = burin_new(c, BurinTensor *, n_parts);
  for (int i = 0; i < n_parts; i++)
    parts[i] = dequantised(c, FIRST_PART + i * TRIPLE);
  store(c, burin_delegate(c, get_lender(c), BURIN_DTYPE_FLOAT32, n_parts, parts),
        read_coding(c, 0));
}

/* The operators below work on the first input, whose channels may come last. */
enum { ONE_INPUT = 1, CONVOLUTION_INPUTS = 9 };

static gboolean
has_channels_last(BurinCall *c)
{
  return g_str_has_prefix(c->operation->operator->name, "Nhwc") ||
         burin_setting_int(c, "channels_last");
}

static void
image_rule(BurinCall *c)
{
  if (!has_channels_last(c)) {
    burin_rule_delegated(c, get_lender(c), 0, 1, c->variant);
    return;
  }
  int rank = burin_ranked(c, 0, 3, BURIN_MAX_RANK)->rank;
  const BurinDim *own = burin_reorder_input(c, 0, burin_order_channels_first(c, rank));
  burin_rule_delegated(c, get_lender(c), 0, 1, c->variant);
  c->in[0].dims = own;
  burin_move_output_channels_last(c);
}

static BurinTensor *
on_planes(BurinCall *c, BurinTensor *x, BurinDType dtype)
{
  BurinTensor *inputs[CONVOLUTION_INPUTS];
  gboolean moves = has_channels_last(c);
  inputs[0] = moves ? burin_permuted(c, x, burin_order_channels_first(c, x->rank)) : x;
  for (int i = 1; i < c->variant; i++)
    inputs[i] = burin_tensor(c, i);
  BurinTensor *y = burin_delegate(c, get_lender(c), dtype, c->variant, inputs);
  return moves ? burin_permuted(c, y, burin_order_channels_last(c, y->rank)) : y;
}

static void
on_codes(BurinCall *c)
{
  burin_output_datum(c, 0, on_planes(c, burin_tensor(c, 0), c->out[0].dtype));
}

static void
average_pool(BurinCall *c)
{
  BurinTensor *y = on_planes(c, dequantised(c, 0), BURIN_DTYPE_FLOAT32);
  Coding coding = read_coding(c, TRIPLE);
  float *values = y->data;
  for (gint64 i = 0; i < y->count; i++)
    values[i] = values[i] / coding.scale + coding.zero;
  store(c, y, (Coding){.scale = 1});
}

/* The sums are whole numbers, and are scaled once. */
static void
mean(BurinCall *c)
{
  Coding from = read_coding(c, 1);
  Coding to = read_coding(c, TRIPLE);
  BurinTensor *x = rescaled(codes_as_floats(c, 0), from.zero, 1, 0);
  BurinTensor *y = on_planes(c, x, x->dtype);
  gint64 n_terms = x->count / y->count;
  float factor = from.scale / (to.scale * (float)n_terms);
  float *values = y->data;
  for (gint64 i = 0; i < y->count; i++)
    values[i] = nearbyintf(values[i] * (float)n_terms) * factor;
  store(c, y, (Coding){.scale = 1, .zero = to.zero});
}

const BurinOperator burin_qlinear_operators[] = {
    {"DequantizeLinear", burin_rule_borrowed, burin_kernel_borrowed,
     BURIN_BORROWS(burin_quantization_operators, "DequantizeLinear", 21)},
    {"NhwcMaxPool", image_rule, on_codes, 0, ONE_INPUT,
     BURIN_BORROWS(burin_pool_operators, "MaxPool", 12)},
    {"QLinearAdd", binary_rule, add},
    {"QLinearAveragePool", image_rule, average_pool, 0, ONE_INPUT,
     BURIN_BORROWS(burin_pool_operators, "AveragePool", 11)},
    {"QLinearConcat", concat_rule, concat, BURIN_BORROWS(burin_layout_operators, "Concat", 13)},
    {"QLinearConv", image_rule, on_codes, BURIN_MULTIPLIES, CONVOLUTION_INPUTS,
     BURIN_BORROWS(burin_quantization_operators, "QLinearConv", 10)},
    {"QLinearGlobalAveragePool", image_rule, mean, 0, ONE_INPUT,
     BURIN_BORROWS(burin_pool_operators, "GlobalAveragePool", 1)},
    {"QLinearLeakyRelu", burin_rule_same, activation, .data = "LeakyRelu"},
    {"QLinearMul", binary_rule, multiply},
    {"QLinearReduceMean", image_rule, mean, 0, ONE_INPUT,
     BURIN_BORROWS(burin_reduction_operators, "ReduceMean", 13)},
    {"QLinearSigmoid", burin_rule_same, activation, .data = "Sigmoid"},
    {"QLinearSoftmax", softmax_rule, softmax},
    {"QLinearWhere", where_rule, where},
    {"QuantizeLinear", burin_rule_borrowed, burin_kernel_borrowed,
     BURIN_BORROWS(burin_quantization_operators, "QuantizeLinear", 21)},
    {NULL},
};
