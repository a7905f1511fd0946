/* Expansions of normalisations, losses and quantisation. */
#include "edit/text/burin-expansions.h"

static void
normalize_over_axes(BurinLowering *self, gboolean centres)
{
  burin_lower(self,
              "mean = ReduceMean(x, axes)\n"
              "centred = %s\n"
              "deviation = Sqrt(ReduceMean(centred * centred, axes) + epsilon)\n"
              "normalized = centred / deviation",
              centres ? "x - mean" : "x");
}

void
burin_lower_normalize(BurinLowering *self, gboolean centres)
{
  int axis = burin_lower_get_axis(self);
  int rank = burin_lower_get_rank(self, "X");
  burin_lower(self, "x = X");
  burin_lower_widen(self, "x");
  if (axis >= 0 && rank < 0) {
    burin_lower(self, "x = Flatten(x, axis=%d)\n axes = [1]", axis);
    normalize_over_axes(self, centres);
    burin_lower_reshape(self, "normalized", "normalized", "Shape(X)");
    return;
  }
  burin_lower_bind_range(self, "axes", axis, MAX(rank, 0));
  normalize_over_axes(self, centres);
  burin_lower(self, "inverse = Cast(1 / deviation, to=float)");
}

static void
layer_normalization(BurinLowering *self)
{
  burin_lower_normalize(self, TRUE);
  if (burin_lower_has(self, "inverse"))
    burin_lower(self, "Y1 = Cast(mean, to=float)\n Y2 = inverse");
  burin_lower_finally(self, "Y = CastLike(normalized, Scale) * Scale%s",
                      burin_lower_has(self, "B") ? " + B" : "");
}

static void
rms_normalization(BurinLowering *self)
{
  burin_lower_normalize(self, FALSE);
  burin_lower_finally(self, "Y = CastLike(normalized, scale) * scale");
}

/* In version 18 the scale and the bias are for each group, and since 21 for each channel. */
static void
group_normalization(BurinLowering *self)
{
  burin_lower(self, "x = X\n"
                    "shape = Shape(X)\n"
                    "batch = Gather(shape, [0])\n"
                    "channels = Gather(shape, [1])\n"
                    "area = Gather(Shape(Flatten(X, axis=2)), [1])\n"
                    "axes = [2]");
  burin_lower_widen(self, "x");
  burin_lower_reshape(
      self, "x", "x",
      "Concat(batch, Unsqueeze(num_groups, [0]), channels / num_groups * area, axis=0)");
  normalize_over_axes(self, TRUE);
  if (self->signature->since >= 21)
    burin_lower_reshape(self, "normalized", "normalized", "Concat(batch, channels, area, axis=0)");
  burin_lower_reshape(self, "Y",
                      "CastLike(normalized, scale) * Unsqueeze(scale, [1]) + Unsqueeze(bias, [1])",
                      "shape");
  burin_lower_finally(self, "Y = Y");
}

static void
mean_variance_normalization(BurinLowering *self)
{
  BurinTensor *axes = burin_lower_get_tensor(self, "axes");
  const char *over = axes && axes->count > 0 ? ", axes" : "";
  if (!burin_lower_has(self, "epsilon"))
    burin_lower_bind_float(self, "epsilon", 1e-9);
  burin_lower(self, "x = X");
  burin_lower_widen(self, "x");
  burin_lower_finally(
      self,
      "centred = x - ReduceMean(x%s)\n"
      "Y = CastLike(centred / (Sqrt(ReduceMean(centred * centred%s)) + epsilon), X)",
      over, over);
}

/* Of the logarithms in `X`, the classes in `x1` and perhaps their weights in `x2`. */
static void
negative_log_likelihood(BurinLowering *self)
{
  gboolean ignores = burin_lower_has(self, "ignore_index");
  burin_lower(self, "classes = Cast(x1, to=int64)");
  if (ignores)
    burin_lower(self,
                "is_ignored = classes == ignore_index\n classes = Where(is_ignored, 0, classes)");
  burin_lower(self, "loss = -Squeeze(GatherElements(X, Unsqueeze(classes, [1]), axis=1), [1])");
  if (burin_lower_has(self, "x2"))
    burin_lower(self, "share = Gather(x2, classes)\n loss = loss * share");
  else
    burin_lower(self, "share = Expand(CastLike(1, X), Shape(classes))");
  if (ignores)
    burin_lower(self, "loss = Where(is_ignored, 0, loss)\n share = Where(is_ignored, 0, share)");
  if (burin_lower_is_choice(self, "reduction", "none"))
    burin_lower_finally(self, "Y = loss");
  else if (burin_lower_is_choice(self, "reduction", "sum"))
    burin_lower_finally(self, "Y = ReduceSum(loss, keepdims=0)");
  else
    burin_lower_finally(self, "Y = ReduceSum(loss, keepdims=0) / ReduceSum(share, keepdims=0)");
}

static void
softmax_cross_entropy(BurinLowering *self)
{
  burin_lower(self, "shifted = X - ReduceMax(X, [1])\n"
                    "X = shifted - Log(ReduceSum(Exp(shifted), [1]))\n"
                    "Y1 = X");
  negative_log_likelihood(self);
}

/* Makes a scale or a zero point, which may be for an axis or for blocks, broadcast against `X`. */
static void
line_up(BurinLowering *self, const char *name)
{
  if (!burin_lower_has(self, name))
    return;
  if (burin_lower_get_int(self, "block_size", 0) > 0) {
    int axis = burin_lower_get_axis(self);
    burin_lower(self, "%s = Gather(%s, Range(0, Gather(Shape(X), %d), 1) / block_size, axis=%d)",
                name, name, axis, axis);
  } else if (burin_dim_is(burin_type_count(burin_lower_get_type(self, name)), 1) ||
             !burin_lower_has(self, "axis")) {
    if (burin_lower_get_rank(self, name) != 0)
      burin_lower(self, "%s = Squeeze(Reshape(%s, [1]), [0])", name, name);
  } else {
    int axis = burin_lower_get_axis(self);
    int rank = axis < 0 ? 0 : burin_lower_require_rank(self, "X");
    burin_lower(self, "%s = Reshape(%s, [-1])", name, name);
    burin_lower_append_axes(self, name, rank - 1 - axis);
  }
}

/* Binds `dtype` to the element type of the result. */
static BurinDType
bind_result_dtype(BurinLowering *self, const char *like, BurinDType usual)
{
  BurinDType dtype = (BurinDType)burin_lower_get_int(self, "output_dtype", 0);
  if (!dtype)
    dtype = burin_lower_has(self, like) ? burin_lower_require_dtype(self, like) : usual;
  burin_lower_bind_int(self, "dtype", dtype);
  return dtype;
}

static void
dequantize(BurinLowering *self)
{
  bind_result_dtype(self, "x1", BURIN_DTYPE_FLOAT32);
  line_up(self, "x1");
  line_up(self, "x2");
  burin_lower(self, "Y = (Cast(X, to=float)%s) * Cast(x1, to=float)",
              burin_lower_has(self, "x2") ? " - Cast(x2, to=float)" : "");
  if (burin_lower_get_int(self, "dtype", 0) != BURIN_DTYPE_FLOAT32)
    burin_lower(self, "Y = Cast(Y, to=dtype)");
  burin_lower_finally(self, "Y = Y");
}

static void
quantize(BurinLowering *self)
{
  BurinDType dtype = bind_result_dtype(self, "x2", BURIN_DTYPE_UINT8);
  if (!burin_dtype_is_integer(dtype))
    burin_lower_refuse(self, _("it cannot give %s at opset %d"), burin_dtype_name(dtype),
                       self->final_opset);
  if (!burin_lower_get_int(self, "precision", 0))
    burin_lower_bind_int(self, "precision", burin_lower_require_dtype(self, "x1"));
  burin_lower_bind_float(self, "least", burin_dtype_lowest(dtype));
  burin_lower_bind_float(self, "most", burin_dtype_highest(dtype));
  line_up(self, "x1");
  line_up(self, "x2");
  if (burin_lower_get_dtype(self, "X") != burin_lower_get_int(self, "precision", 0))
    burin_lower(self, "X = Cast(X, to=precision)");
  burin_lower_finally(self,
                      "steps = Round(Cast(X / CastLike(x1, X), to=float))%s\n"
                      "Y = Cast(Clip(steps, least, most), to=dtype)",
                      burin_lower_has(self, "x2") ? " + Cast(x2, to=float)" : "");
}

static void
integer_product(BurinLowering *self)
{
  burin_lower(self, "A = Cast(A, to=int32)\n B = Cast(B, to=int32)");
  if (burin_lower_has(self, "x2") && burin_lower_require_rank(self, "x2") == 1 &&
      burin_lower_require_rank(self, "A") > 1)
    burin_lower_append_axes(self, "x2", 1);
  burin_lower_finally(self, "Y = (A%s) @ (B%s)",
                      burin_lower_has(self, "x2") ? " - Cast(x2, to=int32)" : "",
                      burin_lower_has(self, "x3") ? " - Cast(x3, to=int32)" : "");
}

const BurinExpansion burin_layer_expansions[] = {
    {"DequantizeLinear", .lower = dequantize},
    {"DynamicQuantizeLinear", "least = -Relu(-ReduceMin(X, keepdims=0))\n"
                              "span = Relu(ReduceMax(X, keepdims=0)) - least\n"
                              "Y1 = Where(span > 0, span / 255, 1)\n"
                              "Y2 = Cast(Round(Clip(-least / Y1, 0, 255)), to=uint8)\n"
                              "Y = QuantizeLinear(X, Y1, Y2)"},
    {"GroupNormalization", .lower = group_normalization},
    {"LayerNormalization", .lower = layer_normalization},
    {"MatMulInteger", .lower = integer_product},
    {"MeanVarianceNormalization", .lower = mean_variance_normalization},
    {"NegativeLogLikelihoodLoss", .lower = negative_log_likelihood},
    {"QuantizeLinear", .lower = quantize},
    {"RMSNormalization", .lower = rms_normalization},
    {"SoftmaxCrossEntropyLoss", .lower = softmax_cross_entropy},
    {NULL},
};
