/* Operators of the default domain that no usable opset has: the experimental ones of early models,
 * deprecated ones, and ONNX Runtime's own. They mean what they do in ONNX Runtime. */
#include "edit/opset/burin-opset-rules.h"

static void
bind_default(BurinLowering *self, const char *name, double number)
{
  if (!burin_lower_has(self, name))
    burin_lower_bind_float(self, name, number);
}

static void
affine(BurinLowering *self)
{
  bind_default(self, "alpha", 1);
  bind_default(self, "beta", 0);
  burin_lower_finally(self, "Y = X * alpha + beta");
}

static void
scale(BurinLowering *self)
{
  bind_default(self, "scale", 1);
  burin_lower_finally(self, "Y = X * scale");
}

static void
image_scaler(BurinLowering *self)
{
  bind_default(self, "scale", 1);
  BurinTensor *bias = burin_lower_get_tensor(self, "bias");
  if (bias && bias->count > 0) {
    burin_lower_bind_tensor(self, "bias",
                            burin_tensor_new_view(bias, 0, 3, (gint64[]){bias->count, 1, 1}));
    burin_lower_finally(self, "Y = X * scale + bias");
  } else {
    burin_lower_finally(self, "Y = X * scale");
  }
}

/* The border is left, top, right and bottom. A height and a width take the place of the last two.
 */
static void
crop(BurinLowering *self)
{
  BurinTensor *border = burin_lower_get_tensor(self, "border");
  BurinTensor *sizes = burin_lower_get_tensor(self, "scale");
  gboolean has_sizes = sizes && sizes->count > 0;
  if (!border || border->count != 4 || (has_sizes && sizes->count != 2)) {
    burin_lower_refuse_operand(self, "border");
    return;
  }
  gint64 starts[2];
  gint64 ends[2];
  for (int i = 0; i < 2; i++) {
    gint64 far = CLAMP(burin_tensor_get_int(border, 3 - i), 0, G_MAXINT);
    starts[i] = CLAMP(burin_tensor_get_int(border, 1 - i), 0, G_MAXINT);
    if (has_sizes)
      ends[i] = starts[i] + CLAMP(burin_tensor_get_int(sizes, i), 0, G_MAXINT);
    else
      ends[i] = far > 0 ? -far : G_MAXINT64;
  }
  burin_lower_bind_ints(self, "starts", 2, starts);
  burin_lower_bind_ints(self, "ends", 2, ends);
  burin_lower_finally(self, "Y = Slice(X, starts, ends, [2, 3])");
}

static void
dynamic_slice(BurinLowering *self)
{
  gboolean has_axes = burin_lower_has(self, "x3");
  burin_lower(self, "starts = x1\n ends = x2\n%s", has_axes ? "axes = x3" : "");
  if (self->opset >= 10 ||
      (burin_lower_get_tensor(self, "x1") && burin_lower_get_tensor(self, "x2")))
    burin_lower_finally(self, "Y = Slice(X, starts, ends%s)", has_axes ? ", axes" : "");
  else
    burin_lower_slice_by_gathering(self);
}

/* Binds `shape` to that of a filled tensor. */
static void
find_fill_shape(BurinLowering *self)
{
  if (burin_lower_has(self, "X"))
    burin_lower(self, "shape = %s",
                burin_lower_get_int(self, "input_as_shape", 0) ? "Cast(X, to=int64)" : "Shape(X)");
  else if (!burin_lower_has(self, "shape"))
    burin_lower_bind_range(self, "shape", 0, 0);
  if (burin_lower_has(self, "extra_shape"))
    burin_lower(self, "shape = Concat(shape, extra_shape, axis=0)");
}

static void
constant_fill(BurinLowering *self)
{
  bind_default(self, "value", 0);
  burin_lower_bind_int(self, "dtype", burin_lower_get_int(self, "dtype", BURIN_DTYPE_FLOAT32));
  find_fill_shape(self);
  burin_lower_finally(self, "Y = Expand(Cast(value, to=dtype), shape)");
}

static void
constant_like(BurinLowering *self)
{
  if (!burin_lower_has(self, "dtype") && burin_lower_has(self, "X"))
    burin_lower_bind_int(self, "dtype", burin_lower_require_dtype(self, "X"));
  constant_fill(self);
}

static void
given_tensor_fill(BurinLowering *self)
{
  find_fill_shape(self);
  burin_lower_finally(self, "Y = Reshape(values, shape)");
}

/* Before it became standard it had two switches in place of axes. */
static void
mean_variance_normalization(BurinLowering *self)
{
  if (!burin_node_find_attribute(self->node, "axes"))
    burin_lower(self, "axes = %s",
                burin_lower_get_int(self, "across_channels", 0) ? "[0, 1, 2, 3]" : "[0, 2, 3]");
  if (burin_lower_get_int(self, "normalize_variance", 1))
    burin_lower_finally(self, "centred = X - ReduceMean(X, axes)\n"
                              "Y = centred / Sqrt(ReduceMean(centred * centred, axes))");
  else
    burin_lower_finally(self, "Y = X - ReduceMean(X, axes)");
}

static void
simplified_layer_normalization(BurinLowering *self)
{
  bind_default(self, "epsilon", 1e-5);
  burin_lower_bind_int(self, "axis", burin_lower_get_int(self, "axis", -1));
  burin_lower_normalize(self, FALSE);
  if (burin_lower_has(self, "inverse"))
    burin_lower(self, "Y1 = inverse");
  burin_lower_finally(self, "Y = CastLike(normalized, x1) * x1");
}

static void
upsample(BurinLowering *self)
{
  burin_lower_finally(
      self, "Y = Resize(X, %s, mode=%s%s)", self->opset < 11 ? "scales" : "float[0] {}, scales",
      burin_lower_is_choice(self, "mode", "nearest") ? "nearest" : "linear",
      self->opset < 11 ? "" : ", coordinate_transformation_mode=asymmetric, nearest_mode=floor");
}

static const BurinStrayOperator strays[] = {
    {{"Affine", .lower = affine}, 7},
    {{"ConstantFill", .lower = constant_fill}, 8},
    {{"ConstantLike", .lower = constant_like}, 8},
    {{"Crop", .lower = crop}, 7},
    {{"DynamicSlice", .lower = dynamic_slice}, 10},
    {{"GivenTensorFill", .lower = given_tensor_fill}, 7},
    {{"ImageScaler", .lower = image_scaler}, 7},
    {{"MeanVarianceNormalization", .lower = mean_variance_normalization}, 7},
    {{"MemcpyFromHost", "Y = X"}, 7},
    {{"MemcpyToHost", "Y = X"}, 7},
    {{"ParametricSoftplus", "Y = Softplus(X * beta) * alpha"}, 7},
    {{"Scale", .lower = scale}, 7},
    {{"ScaledTanh", "Y = Tanh(X * beta) * alpha"}, 7},
    {{"Scatter", "Y = ScatterElements(X, indices, updates, axis=axis)"}, 11},
    {{"SimplifiedLayerNormalization", .lower = simplified_layer_normalization}, 7},
    {{"Upsample", .lower = upsample}, 10},
};

const BurinStrayOperator *
burin_stray_operator_find(const char *op_type)
{
  for (guint i = 0; i < G_N_ELEMENTS(strays); i++)
    if (g_str_equal(strays[i].expansion.op_type, op_type))
      return &strays[i];
  return NULL;
}
