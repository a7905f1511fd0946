/* Expansions of the operators that sample and rearrange images. */
#include "edit/text/burin-expansions.h"

void
burin_lower_weigh_taps(BurinLowering *self, gboolean is_cubic)
{
  if (is_cubic)
    burin_lower(self,
                "d = Clip(Abs(distance), 0, 2)\n"
                "weight = Where(d > 1, (((d - 5) * d + 8) * d - 4) * cubic_coeff_a,\n"
                "               (d * (cubic_coeff_a + 2) - (cubic_coeff_a + 3)) * d * d + 1)");
  else
    burin_lower(self, "weight = Relu(1 - Abs(distance))");
}

static gboolean
pads_with_zeros(BurinLowering *self)
{
  return !burin_lower_is_choice(self, "padding_mode", "border") &&
         !burin_lower_is_choice(self, "padding_mode", "reflection");
}

/* Brings the pixel numbers in `tap` within `size`. */
static void
pad_taps(BurinLowering *self)
{
  if (pads_with_zeros(self))
    burin_lower(self, "is_inside = is_inside and tap > -1 and tap < size");
  if (!burin_lower_is_choice(self, "padding_mode", "reflection")) {
    burin_lower(self, "tap = Min(Relu(tap), size - 1)");
    return;
  }
  gboolean aligns = burin_lower_get_int(self, "align_corners", 0) != 0;
  burin_lower(self,
              "period = %s\n"
              "tap = tap - Floor(tap / period) * period\n"
              "tap = Min(tap, period - %d - tap)",
              aligns ? "Max(size * 2 - 2, 1)" : "size * 2", !aligns);
}

/* The taps of each spatial axis lie along an axis of their own, after those of the grid. */
static void
add_grid_axis(BurinLowering *self, int axis, int n_spatial, const char *to_pixels)
{
  gboolean is_cubic = burin_lower_is_choice(self, "mode", "cubic") ||
                      burin_lower_is_choice(self, "mode", "bicubic");
  burin_lower(self,
              "count = Gather(Shape(X), %d)\n"
              "size = CastLike(count, grid)\n"
              "at = Unsqueeze(Gather(grid, %d, axis=%d), tap_axes)\n"
              "at = %s",
              axis + 2, n_spatial - 1 - axis, n_spatial + 1, to_pixels);
  if (burin_lower_is_choice(self, "mode", "nearest")) {
    burin_lower(self, "tap = Round(at)");
  } else {
    burin_lower(self, "around = CastLike(%s, grid)", is_cubic ? "[-1, 0, 1, 2]" : "[0, 1]");
    burin_lower_append_axes(self, "around", n_spatial - 1 - axis);
    burin_lower(self, "tap = Floor(at) + around\n distance = tap - at");
    burin_lower_weigh_taps(self, is_cubic);
    burin_lower(self, "share = %s", axis == 0 ? "weight" : "share * weight");
  }
  pad_taps(self);
  burin_lower(self, "index = index * count + Cast(tap, to=int64)");
}

/* Binds `Y` to the samples of `X` at `grid`, whose coordinates `at` mean the pixels @to_pixels. */
static void
sample(BurinLowering *self, int rank, const char *to_pixels)
{
  int n_spatial = rank - 2;
  gint64 last_to_second[BURIN_MAX_RANK] = {0, rank - 1};
  gint64 second_to_last[BURIN_MAX_RANK] = {0};
  for (int i = 1; i < rank; i++) {
    second_to_last[i] = i == rank - 1 ? 1 : i + 1;
    last_to_second[i] = i == 1 ? rank - 1 : i - 1;
  }
  burin_lower_bind_ints(self, "last_to_second", MAX(rank, 0), last_to_second);
  burin_lower_bind_ints(self, "second_to_last", MAX(rank, 0), second_to_last);
  burin_lower_bind_range(self, "tap_axes", n_spatial + 1, 2 * n_spatial + 1);
  burin_lower(self, "cubic_coeff_a = -0.75\n is_inside = true\n"
                    "index = Range(0, Gather(Shape(X), 0), 1)");
  burin_lower_append_axes(self, "index", 2 * n_spatial);
  burin_lower_widen(self, "grid");
  for (int axis = 0; axis < n_spatial; axis++)
    add_grid_axis(self, axis, n_spatial, to_pixels);
  burin_lower(self, "Y = Gather(Flatten(Transpose(X, perm=second_to_last), axis=%d), index)",
              rank - 1);
  int last = 2 * n_spatial + 1;
  if (pads_with_zeros(self))
    burin_lower(self, "Y = Where(Unsqueeze(is_inside, [%d]), Y, 0)", last);
  if (burin_lower_has(self, "share")) {
    burin_lower_widen(self, "Y");
    burin_lower(self, "Y = ReduceSum(Y * CastLike(Unsqueeze(share, [%d]), Y), tap_axes)", last);
  }
  burin_lower(self, "Y = CastLike(Transpose(Squeeze(Y, tap_axes), perm=last_to_second), X)");
}

static void
grid_sample(BurinLowering *self)
{
  sample(self, self->signature->since < 20 ? 4 : burin_lower_require_rank(self, "X"),
         burin_lower_get_int(self, "align_corners", 0) ? "(at + 1) / 2 * (size - 1)"
                                                       : "((at + 1) * size - 1) / 2");
  burin_lower_finally(self, "Y = Y");
}

static void
affine_grid(BurinLowering *self)
{
  int n_spatial = burin_lower_require_size(self, "size", 0) - 2;
  n_spatial = CLAMP(n_spatial, 0, 3);
  burin_lower_bind_range(self, "spatial", 1, n_spatial + 1);
  burin_lower(self, "Y = Unsqueeze(Gather(X, %d, axis=2), spatial)", n_spatial);
  for (int axis = 0; axis < n_spatial; axis++) {
    burin_lower(self,
                "count = Gather(size, %d)\n"
                "step = CastLike(Range(0, count, 1), X) * 2\n"
                "count = CastLike(count, X)\n"
                "at = %s - 1",
                axis + 2,
                burin_lower_get_int(self, "align_corners", 0) ? "step / Max(count - 1, 1)"
                                                              : "(step + 1) / count");
    burin_lower_append_axes(self, "at", n_spatial - axis);
    burin_lower(self, "Y = Y + at * Unsqueeze(Gather(X, %d, axis=2), spatial)",
                n_spatial - 1 - axis);
  }
  burin_lower_finally(self, "Y = Y");
}

/* A negative pad crops. */
static void
center_crop_pad(BurinLowering *self)
{
  burin_lower(self, "shape = Cast(shape, to=int64)");
  if (burin_lower_has(self, "axes"))
    burin_lower_spread_over_axes(self, "shape", "shape", "Shape(X)");
  burin_lower_finally(self, "growth = shape - Shape(X)\n"
                            "Y = Pad(X, Concat(growth / 2, growth - growth / 2, axis=0))");
}

/* Gives the attributes of a sliding window their defaults. */
static void
bind_window_defaults(BurinLowering *self, int n_spatial)
{
  gint64 zeros[2 * BURIN_MAX_RANK] = {0};
  gint64 ones[BURIN_MAX_RANK];
  for (int i = 0; i < n_spatial; i++)
    ones[i] = 1;
  if (!burin_lower_has(self, "strides"))
    burin_lower_bind_ints(self, "strides", n_spatial, ones);
  if (!burin_lower_has(self, "dilations"))
    burin_lower_bind_ints(self, "dilations", n_spatial, ones);
  if (!burin_lower_has(self, "pads"))
    burin_lower_bind_ints(self, "pads", 2 * n_spatial, zeros);
}

/* A transposed convolution adds the blocks up, with a kernel that puts each element in its place.
 */
static void
columns_to_image(BurinLowering *self)
{
  int n_spatial = MIN(burin_lower_require_size(self, "image_shape", 0), BURIN_MAX_RANK);
  bind_window_defaults(self, n_spatial);
  burin_lower(self,
              "before = Slice(pads, [0], [%d])\n"
              "after = Slice(pads, [%d], [%d])\n"
              "slack = image_shape + before + after - (block_shape - 1) * dilations - 1\n"
              "area = ReduceProd(block_shape)\n"
              "batch = Gather(Shape(X), [0])\n"
              "channels = Gather(Shape(X), [1]) / area\n"
              "item = Range(0, Squeeze(area, [0]), 1)\n"
              "kernel = Reshape(CastLike(Unsqueeze(item, [1]) == item, X),\n"
              "                 Concat(area, [1], block_shape, axis=0))",
              n_spatial, n_spatial, 2 * n_spatial);
  burin_lower_reshape(self, "blocks", "X",
                      "Concat(batch * channels, area, slack / strides + 1, axis=0)");
  burin_lower(self,
              "Y = Pad(ConvTranspose(blocks, kernel, strides=strides, dilations=dilations),\n"
              "        Concat([0, 0], 0 - before, [0, 0], slack %% strides - after, axis=0))");
  burin_lower_reshape(self, "Y", "Y", "Concat(batch, channels, image_shape, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

/* Binds @name to the coordinate to sample on one axis, as [items, kernel height, kernel width,
 * height, width]. */
static void
locate_deformed(BurinLowering *self, const char *name, int axis)
{
  burin_lower(
      self,
      "tap = Range(0, Gather(Shape(W), %d), 1) * Gather(dilations, %d)\n"
      "start = Range(0, Gather(Shape(offset), %d), 1) * Gather(strides, %d) - Gather(pads, %d)",
      axis + 2, axis, axis + 2, axis, axis);
  burin_lower_append_axes(self, "tap", 3 - axis);
  burin_lower_append_axes(self, "start", 1 - axis);
  burin_lower(self, "%s = Unsqueeze(CastLike(tap + start, X) + Gather(shifts, %d, axis=3), [5])",
              name, axis);
}

/* The samples for each place of the kernel become channels of a pointwise convolution. */
static void
deformable_convolution(BurinLowering *self)
{
  if (burin_lower_require_rank(self, "X") != 4)
    burin_lower_refuse_operand(self, "kernel_shape");
  bind_window_defaults(self, 2);
  burin_lower(self, "batch = Gather(Shape(X), [0])\n"
                    "channels = Gather(Shape(X), [1])\n"
                    "items = batch * offset_group\n"
                    "kernel = Gather(Shape(W), [2, 3])\n"
                    "n_taps = ReduceProd(kernel)\n"
                    "area = Gather(Shape(offset), [2, 3])");
  burin_lower_reshape(self, "shifts", "offset", "Concat(items, kernel, [2], area, axis=0)");
  locate_deformed(self, "down", 0);
  locate_deformed(self, "across", 1);
  burin_lower_reshape(self, "grid", "Concat(across, down, axis=5)",
                      "Concat(items, n_taps, ReduceProd(area), [2], axis=0)");
  burin_lower_reshape(self, "X", "X",
                      "Concat(items, channels / offset_group, Gather(Shape(X), [2, 3]), axis=0)");
  sample(self, 4, "at");
  if (burin_lower_has(self, "mask")) {
    burin_lower_reshape(self, "mask", "mask",
                        "Concat(items, [1], n_taps, ReduceProd(area), axis=0)");
    burin_lower(self, "Y = Y * mask");
  }
  burin_lower_reshape(self, "samples", "Y", "Concat(batch, channels * n_taps, area, axis=0)");
  burin_lower_finally(self, "Y = Conv(samples, Unsqueeze(Flatten(W), [2, 3])%s, group=group)",
                      burin_lower_has(self, "B") ? ", B" : "");
}

const BurinExpansion burin_image_expansions[] = {
    {"AffineGrid", .lower = affine_grid},  {"CenterCropPad", .lower = center_crop_pad},
    {"Col2Im", .lower = columns_to_image}, {"DeformConv", .lower = deformable_convolution},
    {"GridSample", .lower = grid_sample},  {NULL},
};
