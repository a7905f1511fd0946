/* ONNX Runtime's products of quantised tensors, on the standard's MatMulInteger and LSTM. */

#include "ops/kernels/microsoft/fused/burin-fused.h"
#include "ops/kernels/onnx/layers/burin-quantization.h"
#include "ops/kernels/onnx/layers/burin-recurrent.h"

extern const BurinOperator burin_matrix_operators[];

typedef struct {
  BurinTensor *codes;
  BurinTensor *scale;
  BurinTensor *zero_point; /* may be NULL */
} ScaledCodes;

static ScaledCodes
read_factor(BurinCall *c, int codes, int scale, int zero_point)
{
  return (ScaledCodes){
      .codes = burin_tensor(c, codes),
      .scale = burin_converted(c, burin_tensor(c, scale), BURIN_DTYPE_FLOAT32),
      .zero_point = burin_tensor(c, zero_point),
  };
}

static ScaledCodes
quantised_now(BurinCall *c, const float *x, int rank, const gint64 *dims)
{
  ScaledCodes made = {
      .codes = burin_temporary(c, BURIN_DTYPE_UINT8, rank, dims),
      .scale = burin_temporary(c, BURIN_DTYPE_FLOAT32, 0, dims),
      .zero_point = burin_temporary(c, BURIN_DTYPE_UINT8, 0, dims),
  };
  burin_quantize_to_bytes(made.codes->data, x, made.codes->count, made.scale->data,
                          made.zero_point->data);
  return made;
}

static BurinTensor *
integer_product(BurinCall *c, ScaledCodes a, ScaledCodes b)
{
  if (a.zero_point && a.zero_point->count != 1)
    burin_decline(c, "a_zero_point[%" PRId64 "]", a.zero_point->count);
  return burin_delegate(c, (BurinLender){burin_quantization_operators, "MatMulInteger", 10},
                        BURIN_DTYPE_INT32,
                        BURIN_TENSORS(a.codes, b.codes, a.zero_point, b.zero_point));
}

static BurinTensor *
unwrapped(BurinCall *c, BurinTensor *x)
{
  return x->count == 1 ? burin_viewed(c, x, 0, 0, x->dims) : x;
}

/* The scales are multiplied first, as in ONNX Runtime, so that later roundings fall alike. */
static BurinTensor *
float_product(BurinCall *c, ScaledCodes a, ScaledCodes b)
{
  BurinTensor *y = burin_converted(c, integer_product(c, a, b), BURIN_DTYPE_FLOAT32);
  BurinTensor *one = unwrapped(c, a.scale->count == 1 ? a.scale : b.scale);
  BurinTensor *other = unwrapped(c, a.scale->count == 1 ? b.scale : a.scale);
  if (one->count == 1) {
    BurinTensor *both = burin_temporary(c, y->dtype, other->rank, other->dims);
    burin_combine(BURIN_MULTIPLY, both, other, one);
    burin_combine(BURIN_MULTIPLY, y, y, both);
  } else {
    burin_combine(BURIN_MULTIPLY, y, y, one);
    burin_combine(BURIN_MULTIPLY, y, y, other);
  }
  return y;
}

/* Requires an input to be one number, or to broadcast to the output. */
static void
expect_parameter(BurinCall *c, int input)
{
  const BurinOperand *x = &c->in[input];
  if (x->rank > 0 && burin_dim_equal(burin_product(x->rank, x->dims), burin_dim(1)) == BURIN_NO)
    burin_expect_broadcast(c, input, c->out[0].rank, c->out[0].dims);
}

static void
finish_product(BurinCall *c, BurinTensor *y, int bias)
{
  if (burin_has_input(c, bias))
    burin_combine(BURIN_ADD, y, y,
                  unwrapped(c, burin_converted(c, burin_tensor(c, bias), y->dtype)));
  burin_output_datum(c, 0, burin_converted(c, y, c->out[0].dtype));
}

static void
scaled_rule(BurinCall *c)
{
  burin_matmul_shape(c, 0, 1);
  for (int i = 2; i < c->n_inputs; i++)
    expect_parameter(c, i);
}

static void
dynamic_matmul(BurinCall *c)
{
  enum { A, B, B_SCALE, B_ZERO, BIAS };
  const BurinTensor *a = burin_converted(c, burin_tensor(c, A), BURIN_DTYPE_FLOAT32);
  ScaledCodes codes = quantised_now(c, a->data, a->rank, a->dims);
  finish_product(c, float_product(c, codes, read_factor(c, B, B_SCALE, B_ZERO)), BIAS);
}

static void
matmul_to_float(BurinCall *c)
{
  enum { A, B, A_SCALE, B_SCALE, A_ZERO, B_ZERO, BIAS };
  ScaledCodes a = read_factor(c, A, A_SCALE, A_ZERO);
  finish_product(c, float_product(c, a, read_factor(c, B, B_SCALE, B_ZERO)), BIAS);
}

static void
wide_rule(BurinCall *c)
{
  gboolean is_unsigned = c->in[0].dtype == BURIN_DTYPE_UINT16 && c->in[1].dtype == c->in[0].dtype;
  if (c->in[0].dtype && c->in[1].dtype)
    burin_set_dtype(c, 0, is_unsigned ? BURIN_DTYPE_UINT32 : BURIN_DTYPE_INT32);
  burin_matmul_shape(c, 0, 1);
}

static void
wide_matmul(BurinCall *c)
{
  BurinDType dtype = BURIN_DTYPE_INT64;
  burin_matmul(burin_write(c, 0, dtype), burin_converted(c, burin_tensor(c, 0), dtype),
               burin_converted(c, burin_tensor(c, 1), dtype));
}

enum {
  GEMM_A,
  GEMM_A_SCALE,
  GEMM_A_ZERO,
  GEMM_B,
  GEMM_B_SCALE,
  GEMM_B_ZERO,
  ADDEND,
  Y_SCALE,
  Y_ZERO
};

static void
gemm_rule(BurinCall *c)
{
  burin_set_dtype(c, 0, burin_has_input(c, Y_ZERO) ? c->in[Y_ZERO].dtype : BURIN_DTYPE_FLOAT32);
  burin_rule_delegated(c, (BurinLender){burin_matrix_operators, "Gemm", 13}, GEMM_A,
                       GEMM_B - GEMM_A, 2);
  expect_parameter(c, GEMM_B_SCALE);
  expect_parameter(c, GEMM_B_ZERO);
  burin_expect_broadcast(c, ADDEND, 2, c->out[0].dims);
  burin_require_supported(c, burin_has_input(c, Y_SCALE) == burin_has_input(c, Y_ZERO), "%s",
                          burin_has_input(c, Y_ZERO) ? "y_scale=\"\"" : "y_zero_point=\"\"");
}

static void
gemm(BurinCall *c)
{
  ScaledCodes a = read_factor(c, GEMM_A, GEMM_A_SCALE, GEMM_A_ZERO);
  ScaledCodes b = read_factor(c, GEMM_B, GEMM_B_SCALE, GEMM_B_ZERO);
  if (burin_setting_int(c, "transA"))
    a.codes = burin_permuted(c, a.codes, (int[]){1, 0});
  if (burin_setting_int(c, "transB"))
    b.codes = burin_permuted(c, b.codes, (int[]){1, 0});
  BurinTensor *y = burin_converted(c, integer_product(c, a, b), BURIN_DTYPE_INT64);
  if (burin_has_input(c, ADDEND))
    burin_combine(BURIN_ADD, y, y, burin_converted(c, burin_tensor(c, ADDEND), y->dtype));
  y = burin_converted(c, y, BURIN_DTYPE_FLOAT32);

  BurinTensor *scales = unwrapped(c, b.scale);
  BurinTensor *factors = burin_temporary(c, y->dtype, scales->rank, scales->dims);
  float first = (float)burin_setting_float(c, "alpha") * (float)burin_scalar_or(c, GEMM_A_SCALE, 1);
  float last = (float)burin_scalar_or(c, Y_SCALE, 1);
  for (gint64 i = 0; i < scales->count; i++)
    ((float *)factors->data)[i] = first * ((float *)scales->data)[i] / last;
  burin_combine(BURIN_MULTIPLY, y, y, factors);
  if (burin_has_input(c, Y_ZERO))
    burin_store_bytes(burin_output(c, 0), y->data, 1, (float)burin_scalar_or(c, Y_ZERO, 0));
  else
    burin_output_datum(c, 0, y);
}

/* Each of the two weights has its scale and its zero point after LSTM's own inputs. */
enum { LSTM_W = 1, LSTM_R, LSTM_W_SCALE = 8, N_LSTM_INPUTS = 12 };

static void
lstm_rule(BurinCall *c)
{
  static const int transposed[] = {0, 2, 1};
  burin_dims(c, LSTM_W, 3);
  const BurinDim *sizes = burin_dims(c, LSTM_R, 3);
  for (int i = LSTM_W_SCALE; i < N_LSTM_INPUTS; i++)
    burin_expect(c, i, c->in[i].rank == 1 ? 1 : 2, (BurinDim[]){sizes[0], sizes[2]});
  const BurinDim *w = burin_reorder_input(c, LSTM_W, transposed);
  const BurinDim *r = burin_reorder_input(c, LSTM_R, transposed);
  burin_rule_borrowed(c);
  c->in[LSTM_W].dims = w;
  c->in[LSTM_R].dims = r;
}

static BurinTensor *
of_direction(BurinCall *c, int input, int direction)
{
  BurinTensor *all = burin_tensor(c, input);
  return burin_viewed(c, all, direction * (all->count / all->dims[0]), all->rank - 1,
                      all->dims + 1);
}

static void
add_gate_product(BurinCall *c, int input, int direction, float *sums, const float *rows,
                 gint64 n_rows)
{
  ScaledCodes weights = ((ScaledCodes *)c->state)[2 * direction + input - LSTM_W];
  gsize mark = c->n_owned;
  ScaledCodes codes = quantised_now(c, rows, 2, (gint64[]){n_rows, weights.codes->dims[0]});
  BurinTensor *y = float_product(c, codes, weights);
  burin_rows_for(y->dtype)->add(sums, y->data, 1, y->count, 1);
  burin_call_release(c, mark);
}

static void
lstm(BurinCall *c)
{
  /* These views last through all steps, so that the product need prepare each only once. */
  ScaledCodes *weights = c->state = burin_new(c, ScaledCodes, 4);
  for (int direction = 0; direction < c->in[LSTM_W].dims[0].value; direction++)
    for (int i = 0; i < 2; i++)
      weights[2 * direction + i] = (ScaledCodes){
          .codes = of_direction(c, LSTM_W + i, direction),
          .scale = of_direction(c, LSTM_W_SCALE + 2 * i, direction),
          .zero_point = of_direction(c, LSTM_W_SCALE + 2 * i + 1, direction),
      };
  burin_run_recurrent(c, add_gate_product);
}

const BurinOperator burin_integer_product_operators[] = {
    {"DynamicQuantizeLSTM", lstm_rule, lstm, BURIN_MULTIPLIES,
     BURIN_BORROWS(burin_recurrent_operators, "LSTM", 14)},
    {"DynamicQuantizeMatMul", scaled_rule, dynamic_matmul, BURIN_MULTIPLIES},
    {"MatMulInteger16", wide_rule, wide_matmul, BURIN_MULTIPLIES},
    {"MatMulIntegerToFloat", scaled_rule, matmul_to_float, BURIN_MULTIPLIES},
    {"QGemm", gemm_rule, gemm, BURIN_MULTIPLIES},
    {NULL},
};
