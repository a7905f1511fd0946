/* Rules for Upsample and Resize. A Resize stays one wherever the other version can say the same. */
#include "edit/opset/burin-opset-rules.h"

#include <math.h>

#define TRANSFORM "coordinate_transformation_mode"

static gboolean
is_given(BurinLowering *self, const char *name)
{
  return burin_lower_has(self, name) && !burin_dim_is(burin_lower_get_size(self, name, 0), 0);
}

/* Whether the scales are constant, and all lie from @low to @high. */
static gboolean
has_scales(BurinLowering *self, double low, double high, gboolean whole)
{
  BurinTensor *scales = is_given(self, "sizes") ? NULL : burin_lower_get_tensor(self, "scales");
  for (gint64 i = 0; scales && i < scales->count; i++) {
    double scale = burin_tensor_get_double(scales, i);
    if (scale < low || scale > high || (whole && scale != floor(scale)))
      return FALSE;
  }
  return scales != NULL;
}

/* Upsample only enlarges, so its nearest pixel is always the one below. Resize-10 has no way to
 * say that its scales do, and so the attribute of version 11 is set ahead if that is to come. */
static void
upsample_up(BurinLowering *self)
{
  burin_object_set_text(self->node, BURIN_TEXT_OP_TYPE, "Resize");
  if (burin_lower_is_choice(self, "mode", "bilinear"))
    burin_lower_set_string(self, "mode", "linear");
  if (self->final_opset > 10 && burin_lower_is_choice(self, "mode", "nearest"))
    burin_lower_set_string(self, "nearest_mode", "floor");
}

static void
resize_down_10(BurinLowering *self)
{
  if (has_scales(self, 1, INFINITY, FALSE))
    burin_object_set_text(self->node, BURIN_TEXT_OP_TYPE, "Upsample");
  else
    burin_lower_resize_by_gathering(self);
}

/* Version 10 takes the nearest pixel below on an axis that grows, and above on one that shrinks. */
static void
resize_up_11(BurinLowering *self)
{
  burin_lower(self, "no_region = float[0] {}");
  if (burin_lower_is_choice(self, "mode", "nearest") &&
      !burin_lower_is_choice(self, "nearest_mode", "floor")) {
    gboolean only_shrinks = has_scales(self, 0, 1, FALSE) && !has_scales(self, 1, 1, FALSE);
    burin_lower_set_string(self, "nearest_mode", only_shrinks ? "ceil" : "floor");
    if (!only_shrinks && !has_scales(self, 1, INFINITY, FALSE)) {
      burin_lower_input(self, 0,
                        "Resize(X, no_region, Min(scales, 1), nearest_mode=ceil, " TRANSFORM
                        "=asymmetric)");
      burin_lower(self, "scales = Max(scales, 1)");
    }
  }
  burin_lower_set_string(self, TRANSFORM, "asymmetric");
  burin_lower_input(self, 2, "scales");
  burin_lower_input(self, 1, "no_region");
}

/* Does so only if they are constants that multiply out exactly. */
static void
turn_sizes_into_scales(BurinLowering *self)
{
  BurinTensor *sizes = burin_lower_get_tensor(self, "sizes");
  BurinFact *fact =
      burin_analysis_get_fact(self->builder.types, burin_lower_get_value(self, "sizes"));
  int rank = burin_lower_get_rank(self, "X");
  float scales[BURIN_MAX_RANK];
  if (!(sizes || (fact && fact->content)) ||
      !burin_dim_is(burin_lower_get_size(self, "sizes", 0), rank))
    return;
  for (int i = 0; i < rank; i++) {
    BurinDim size = sizes ? burin_dim(burin_tensor_get_int(sizes, i)) : fact->content[i];
    BurinDim old = burin_lower_get_size(self, "X", i);
    scales[i] = 1;
    if (burin_dim_equal(size, old) == BURIN_YES)
      continue;
    if (!burin_dim_is_constant(size) || !burin_dim_is_constant(old) || old.value <= 0)
      return;
    scales[i] = (float)size.value / (float)old.value;
    if ((double)scales[i] * (double)old.value != (double)size.value)
      return;
  }
  burin_lower_bind_tensor(self, "scales",
                          burin_tensor_new_vector(BURIN_DTYPE_FLOAT32, rank, scales));
  burin_lower_bind_range(self, "sizes", 0, 0);
}

static gboolean
is_like_version_10(BurinLowering *self)
{
  gboolean is_asymmetric = burin_lower_is_choice(self, TRANSFORM, "asymmetric");
  gboolean rounds_down = burin_lower_is_choice(self, "nearest_mode", "floor");
  gboolean rounds_up = burin_lower_is_choice(self, "nearest_mode", "ceil");
  if (is_given(self, "sizes"))
    return FALSE;
  if (!burin_lower_is_choice(self, "mode", "nearest"))
    return is_asymmetric && burin_lower_is_choice(self, "mode", "linear");
  if (is_asymmetric)
    return (rounds_down && has_scales(self, 1, INFINITY, FALSE)) ||
           (rounds_up && has_scales(self, 0, 1, FALSE));
  return burin_lower_is_choice(self, TRANSFORM, "half_pixel") && !rounds_down && !rounds_up &&
         has_scales(self, 1, INFINITY, TRUE);
}

static void
resize_down_11(BurinLowering *self)
{
  if (is_given(self, "sizes"))
    turn_sizes_into_scales(self);
  if (is_like_version_10(self))
    burin_lower_finally(self, "Y = Resize(X, scales, mode=%s)",
                        burin_node_get_string(self->node, "mode", "nearest"));
  else
    burin_lower_resize_by_gathering(self);
}

/* The mode that version 13 has dropped lies half a pixel beyond `half_pixel`. */
static void
resize_up_13(BurinLowering *self)
{
  if (burin_lower_is_choice(self, TRANSFORM, "tf_half_pixel_for_nn")) {
    if (!burin_lower_is_choice(self, "mode", "nearest") ||
        !burin_lower_is_choice(self, "nearest_mode", "floor")) {
      burin_lower_resize_by_gathering(self);
      return;
    }
    burin_lower_set_string(self, TRANSFORM, "half_pixel");
    burin_lower_set_string(self, "nearest_mode", "round_prefer_ceil");
  }
  if (!is_given(self, "roi") || !burin_lower_is_choice(self, TRANSFORM, "tf_crop_and_resize"))
    burin_node_drop_input(self->node, 1);
  /* Beside sizes, the scales have to be empty. */
  if (!is_given(self, "scales") ||
      burin_dim_equal(burin_lower_get_size(self, "sizes", 0), burin_dim(0)) == BURIN_NO)
    burin_node_drop_input(self->node, 2);
  else if (!is_given(self, "sizes"))
    burin_node_drop_input(self->node, 3);
}

static void
resize_down_13(BurinLowering *self)
{
  for (guint slot = 1; slot <= 2; slot++)
    if (!burin_node_get_input(self->node, slot))
      burin_lower_input(self, slot, "float[0] {}");
}

static void
spread_operands(BurinLowering *self)
{
  if (is_given(self, "sizes")) {
    burin_lower_spread_over_axes(self, "spread", "sizes", "Shape(X)");
    burin_lower_input(self, 3, "spread");
  } else {
    burin_lower_spread_over_axes(self, "spread", "scales", "1.0");
    burin_lower_input(self, 2, "spread");
  }
  if (is_given(self, "roi") && burin_lower_is_choice(self, TRANSFORM, "tf_crop_and_resize")) {
    burin_lower(self, "count = Shape(axes)");
    burin_lower_spread_over_axes(self, "starts", "Slice(roi, [0], count)", "CastLike(0, roi)");
    burin_lower_spread_over_axes(self, "ends", "Slice(roi, count, count * 2)", "CastLike(1, roi)");
    burin_lower_input(self, 1, "Concat(starts, ends, axis=0)");
  } else {
    burin_node_drop_input(self->node, 1);
  }
}

/* Whether no axis can shrink, which is all that smoothing is for. */
static gboolean
never_shrinks(BurinLowering *self)
{
  BurinTensor *sizes = is_given(self, "sizes") ? burin_lower_get_tensor(self, "sizes") : NULL;
  BurinTensor *axes = is_given(self, "axes") ? burin_lower_get_tensor(self, "axes") : NULL;
  for (int i = 0; sizes && i < sizes->count; i++) {
    int axis = axes && i < axes->count ? (int)burin_tensor_get_int(axes, i) : i;
    if (burin_dim_less_equal(burin_lower_get_size(self, "X", axis),
                             burin_dim(burin_tensor_get_int(sizes, i))) != BURIN_YES)
      return FALSE;
  }
  return sizes || has_scales(self, 1, INFINITY, FALSE);
}

static void
resize_down_18(BurinLowering *self)
{
  gboolean smooths = burin_lower_get_int(self, "antialias", 0) &&
                     !burin_lower_is_choice(self, "mode", "nearest") && !never_shrinks(self);
  /* The sizes that keep the ratio are rounded, but the coordinates follow the exact scale. */
  if (smooths || (is_given(self, "sizes") &&
                  !burin_lower_is_choice(self, "keep_aspect_ratio_policy", "stretch"))) {
    burin_lower_resize_by_gathering(self);
    return;
  }
  if (is_given(self, "axes"))
    spread_operands(self);
  burin_node_remove_attribute(self->node, "antialias");
  burin_node_remove_attribute(self->node, "axes");
  burin_node_remove_attribute(self->node, "keep_aspect_ratio_policy");
}

/* The symmetric mode differs only by what rounding takes off the size. */
static void
resize_down_19(BurinLowering *self)
{
  gboolean stretches =
      is_given(self, "sizes") && burin_lower_is_choice(self, "keep_aspect_ratio_policy", "stretch");
  if (!burin_lower_is_choice(self, TRANSFORM, "half_pixel_symmetric"))
    return;
  if (stretches || has_scales(self, 1, INFINITY, TRUE))
    burin_lower_set_string(self, TRANSFORM, "half_pixel");
  else
    burin_lower_resize_by_gathering(self);
}

const BurinOpsetRule burin_resize_opset_rules[] = {
    {"Resize", 10, .down = resize_down_10},
    {"Upsample", 10, .up = upsample_up},
    {"Resize", 11, .up = resize_up_11, .down = resize_down_11},
    {"Resize", 13, .up = resize_up_13, .down = resize_down_13},
    {"Resize", 18, .down = resize_down_18},
    {"Resize", 19, .down = resize_down_19},
    {NULL},
};
