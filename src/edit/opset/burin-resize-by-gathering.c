/* Resize without Resize: along each axis, the pixels are picked with Gather and then weighed. The
 * coordinates are worked out in float32, as runtimes do, and become constants where sizes are
 * fixed. */
#include "edit/opset/burin-opset-rules.h"

#define TRANSFORM "coordinate_transformation_mode"

typedef struct {
  BurinLowering *lowering;
  int rank;
  int count; /* of the axes that the operands speak of */
  gboolean has_sizes;
  gboolean stretches;
  gboolean crops;
  gboolean may_copy; /* `is_resized` tells whether any size changes */
} Resizing;

/* Of `place` in a result of `length`, from an axis of `size`. */
static const struct {
  const char *mode;
  const char *source;
} transforms[] = {
    {"align_corners", "Where(length > 1, place * (size - 1) / (length - 1), 0)"},
    {"half_pixel", "(place + 0.5) / scale - 0.5"},
    {"half_pixel_symmetric",
     "size / 2 * (1 - length / (scale * size)) + (place + 0.5) / scale - 0.5"},
    {"pytorch_half_pixel", "Where(length > 1, (place + 0.5) / scale - 0.5, 0)"},
    {"tf_crop_and_resize",
     "Where(length > 1,\n"
     "      start * (size - 1) + place * (end - start) * (size - 1) / (length - 1),\n"
     "      (start + end) * 0.5 * (size - 1))"},
    {"tf_half_pixel_for_nn", "Where(scale < 1 or scale > 1, (place + 0.5) / scale, place)"},
};

static const char *
find_source(BurinLowering *self)
{
  for (guint i = 0; i < G_N_ELEMENTS(transforms); i++)
    if (burin_lower_is_choice(self, TRANSFORM, transforms[i].mode))
      return transforms[i].source;
  return "place / scale";
}

static const char *
find_rounding(BurinLowering *self)
{
  if (self->signature->since < 11)
    return "Where(scale < 1, Ceil(at), Floor(at))";
  if (burin_lower_is_choice(self, "nearest_mode", "floor"))
    return "Floor(at)";
  if (burin_lower_is_choice(self, "nearest_mode", "ceil"))
    return "Ceil(at)";
  /* What is meant to lie halfway between two pixels may be a rounding error off. */
  if (burin_lower_is_choice(self, "nearest_mode", "round_prefer_ceil"))
    return "Floor(at) + Cast(at - Floor(at) > 0.499999, to=float)";
  return "Floor(at) + Cast(at - Floor(at) > 0.500001, to=float)";
}

static gboolean
has_item(BurinLowering *self, const char *name, int index, double number)
{
  BurinTensor *tensor = burin_lower_get_tensor(self, name);
  return tensor && index < tensor->count && burin_tensor_get_double(tensor, index) == number;
}

static gboolean
stays_as_it_is(const Resizing *resizing, int index, int axis)
{
  BurinLowering *self = resizing->lowering;
  if (resizing->crops &&
      !(has_item(self, "roi", index, 0) && has_item(self, "roi", resizing->count + index, 1)))
    return FALSE;
  if (!resizing->has_sizes)
    return has_item(self, "scales", index, 1);
  BurinDim size = burin_lower_get_size(self, "X", axis);
  BurinFact *sizes =
      burin_analysis_get_fact(self->builder.types, burin_lower_get_value(self, "sizes"));
  if (!resizing->stretches)
    return FALSE;
  if (sizes && sizes->content)
    return burin_dim_equal(sizes->content[index], size) == BURIN_YES;
  return burin_dim_is_constant(size) && has_item(self, "sizes", index, (double)size.value);
}

/* Binds `size`, `scale` and the `count` of places in the result. */
static void
measure_axis(const Resizing *resizing, int index, int axis)
{
  BurinLowering *self = resizing->lowering;
  burin_lower(self, "size = Cast(Gather(Shape(X), %d), to=float)", axis);
  if (!resizing->has_sizes)
    burin_lower(self, "scale = Gather(scales, %d)\n count = Cast(size * scale, to=int64)", index);
  else if (resizing->stretches)
    burin_lower(self, "count = Gather(sizes, %d)\n scale = Cast(count, to=float) / size", index);
  else
    burin_lower(self, "count = Cast(size * scale + 0.5, to=int64)");
}

/* Whether the shape may stay although the pixels would shift. ONNX Runtime then copies them. */
static gboolean
may_keep_shape(const Resizing *resizing)
{
  if (resizing->has_sizes)
    return resizing->crops || !resizing->stretches;
  BurinTensor *scales = burin_lower_get_tensor(resizing->lowering, "scales");
  for (gint64 i = 0; scales && i < scales->count; i++)
    if (burin_tensor_get_double(scales, i) < 1 || burin_tensor_get_double(scales, i) >= 2)
      return FALSE;
  return TRUE;
}

static void
find_whether_resized(const Resizing *resizing, BurinTensor *axes)
{
  BurinLowering *self = resizing->lowering;
  burin_lower(self, "is_resized = false");
  for (int i = 0; i < resizing->count && !burin_lower_has_failed(self); i++) {
    int axis = burin_lower_require_axis(self, burin_tensor_get_int(axes, i), resizing->rank);
    if (stays_as_it_is(resizing, i, axis))
      continue;
    measure_axis(resizing, i, axis);
    burin_lower(self, "is_resized = is_resized or count != Gather(Shape(X), %d)", axis);
  }
}

/* Binds `at` to the coordinate in the input of each place in the result. */
static void
locate(const Resizing *resizing, int index, int axis)
{
  BurinLowering *self = resizing->lowering;
  measure_axis(resizing, index, axis);
  if (resizing->crops)
    burin_lower(self,
                "start = Cast(Gather(roi, %d), to=float)\n"
                "end = Cast(Gather(roi, %d), to=float)",
                index, resizing->count + index);
  burin_lower(self,
              "length = Cast(count, to=float)\n"
              "place = Cast(Range(0, count, 1), to=float)\n"
              "at = %s",
              find_source(self));
  if (resizing->may_copy)
    burin_lower(self, "at = Where(is_resized, at, place)");
}

/* Smoothing stretches the kernel by as much as the axis shrinks. */
static void
blend(const Resizing *resizing, int axis)
{
  BurinLowering *self = resizing->lowering;
  gboolean is_cubic = burin_lower_is_choice(self, "mode", "cubic");
  if (burin_lower_get_int(self, "antialias", 0))
    burin_lower(self,
                "squeeze = Min(scale, 1)\n"
                "reach = Ceil(%d / squeeze)\n"
                "tap = Unsqueeze(Floor(at), [1]) + Range(1 - reach, reach + 1, 1)\n"
                "distance = (tap - Unsqueeze(at, [1])) * squeeze",
                is_cubic ? 2 : 1);
  else
    burin_lower(self,
                "tap = Unsqueeze(Floor(at), [1]) + %s\n"
                "distance = tap - Unsqueeze(at, [1])",
                is_cubic ? "[-1, 0, 1, 2]" : "[0, 1]");
  burin_lower_weigh_taps(self, is_cubic);
  if (burin_lower_get_int(self, "exclude_outside", 0))
    burin_lower(self, "weight = weight * Cast(tap > -1 and tap < size, to=float)");
  burin_lower_bind_range(self, "behind", 2, resizing->rank - axis + 1);
  burin_lower(self, "weight = CastLike(weight / ReduceSum(weight, [1]), Y)");
  burin_lower(self,
              "taps = Gather(Y, Cast(Min(Relu(tap), size - 1), to=int64), axis=%d)\n"
              "Y = ReduceSum(taps * %s, [%d], keepdims=0)",
              axis, axis < resizing->rank - 1 ? "Unsqueeze(weight, behind)" : "weight", axis + 1);
}

static void
resize_axis(const Resizing *resizing, int index, int axis)
{
  BurinLowering *self = resizing->lowering;
  locate(resizing, index, axis);
  if (burin_lower_is_choice(self, "mode", "nearest"))
    burin_lower(self, "Y = Gather(Y, Cast(Min(Relu(%s), size - 1), to=int64), axis=%d)",
                find_rounding(self), axis);
  else
    blend(resizing, axis);
  if (!resizing->crops)
    return;
  burin_lower(self, "beyond = at < 0 or at > size - 1");
  burin_lower_append_axes(self, "beyond", resizing->rank - 1 - axis);
  burin_lower(self, "is_outside = is_outside or beyond");
}

static void
find_common_scale(BurinLowering *self)
{
  burin_lower(self,
              "old_sizes = Gather(Shape(X), axes)\n"
              "scale = %s(Cast(sizes, to=float) / Cast(old_sizes, to=float), keepdims=0)",
              burin_lower_is_choice(self, "keep_aspect_ratio_policy", "not_larger") ? "ReduceMin"
                                                                                    : "ReduceMax");
}

void
burin_lower_resize_by_gathering(BurinLowering *self)
{
  Resizing resizing = {
      .lowering = self,
      .rank = burin_lower_get_rank(self, "X"),
      .has_sizes = burin_lower_has(self, "sizes") &&
                   !burin_dim_is(burin_lower_get_size(self, "sizes", 0), 0),
      .stretches = self->signature->since < 18 ||
                   burin_lower_is_choice(self, "keep_aspect_ratio_policy", "stretch"),
      .crops = burin_lower_is_choice(self, TRANSFORM, "tf_crop_and_resize"),
  };
  gboolean has_axes = burin_lower_has(self, "axes");
  if (resizing.rank < 0 && has_axes)
    burin_lower_require_rank(self, "X");
  else if (resizing.rank < 0)
    resizing.rank = burin_lower_require_size(self, resizing.has_sizes ? "sizes" : "scales", 0);
  if (!has_axes)
    burin_lower_bind_range(self, "axes", 0, MIN(resizing.rank, BURIN_MAX_RANK));
  BurinTensor *axes = burin_lower_require_tensor(self, "axes");
  BurinDim n_items = burin_lower_get_size(self, resizing.has_sizes ? "sizes" : "scales", 0);
  resizing.count = axes ? (int)axes->count : 0;
  if (burin_dim_equal(n_items, burin_dim(resizing.count)) == BURIN_NO)
    burin_lower_refuse_operand(self, resizing.has_sizes ? "sizes" : "scales");
  /* Runtimes disagree on how to round integers that they have blended. */
  if (!burin_lower_is_choice(self, "mode", "nearest") &&
      burin_dtype_is_integer(burin_lower_get_dtype(self, "X")))
    burin_lower_refuse_operand(self, "mode");
  if (resizing.has_sizes && !resizing.stretches)
    find_common_scale(self);
  resizing.may_copy = may_keep_shape(&resizing);
  if (resizing.may_copy)
    find_whether_resized(&resizing, axes);
  burin_lower(self, "Y = X\n is_outside = false");
  for (int i = 0; i < resizing.count && !burin_lower_has_failed(self); i++) {
    int axis = burin_lower_require_axis(self, burin_tensor_get_int(axes, i), resizing.rank);
    if (!stays_as_it_is(&resizing, i, axis))
      resize_axis(&resizing, i, axis);
  }
  burin_lower_finally(self, "Y = %s",
                      resizing.crops ? "Where(is_outside, extrapolation_value, Y)" : "Y");
}
