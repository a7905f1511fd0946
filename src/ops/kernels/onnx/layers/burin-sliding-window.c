/* Works out a window's sizes and padding, and the runs of elements that it covers. */

#include "ops/kernels/onnx/layers/burin-sliding-window.h"

enum { EXPLICIT, SAME_UPPER, SAME_LOWER, VALID };

static void
read_list(BurinCall *c, const char *name, int length, int offset, int count, gint64 least,
          gint64 *values)
{
  BurinInts list = burin_setting_ints(c, name);
  burin_require(c, list.n == 0 || list.n == length,
                _("attribute “%s” has %d entries, but needs %d"), name, list.n, length);
  for (int i = 0; i < count; i++) {
    values[i] = list.n ? list.at[offset + i] : least;
    burin_require(c, values[i] >= least && values[i] <= G_MAXINT,
                  _("attribute “%s” holds %" PRId64 ", which is out of range"), name, values[i]);
  }
}

/* Stores how far the window reaches on each axis in @extents, and returns the kind of padding. */
static int
read_window(BurinCall *c, int rank, const BurinDim *kernel, BurinDim *extents)
{
  BurinSlidingWindow *w = c->state = burin_new(c, BurinSlidingWindow, 1);
  w->rank = rank;
  read_list(c, "kernel_shape", rank, 0, rank, 1, w->kernel);
  read_list(c, "strides", rank, 0, rank, 1, w->strides);
  read_list(c, "dilations", rank, 0, rank, 1, w->dilations);
  read_list(c, "pads", 2 * rank, 0, rank, 0, w->before);
  read_list(c, "pads", 2 * rank, rank, rank, 0, w->after);
  gboolean stated = burin_setting_ints(c, "kernel_shape").n > 0;
  burin_require(c, kernel || stated, _("attribute “%s” is missing"), "kernel_shape");
  for (int i = 0; i < rank; i++) {
    BurinDim size;
    if (!kernel)
      size = burin_dim(w->kernel[i]);
    else if (stated)
      size = burin_match_sizes(c, kernel[i], burin_dim(w->kernel[i]),
                               N_("the sizes of the weights and of kernel_shape"));
    else
      size = kernel[i];
    burin_require(c, !burin_dim_is_constant(size) || (size.value > 0 && size.value <= G_MAXINT),
                  _("the window has size %" PRId64), size.value);
    w->kernel[i] = size.value;
    extents[i] = burin_dim_add(
        burin_dim_mul(burin_dim_sub(size, burin_dim(1)), burin_dim(w->dilations[i])), burin_dim(1));
  }
  int padding = burin_setting_choice(c, "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID");
  for (int i = 0; padding != EXPLICIT && i < rank; i++)
    w->before[i] = w->after[i] = 0;
  return padding;
}

static BurinDim
covered(const BurinSlidingWindow *w, int axis, BurinDim positions, BurinDim extent)
{
  return burin_dim_add(
      burin_dim_mul(burin_dim_sub(positions, burin_dim(1)), burin_dim(w->strides[axis])), extent);
}

static void
share_padding(BurinSlidingWindow *w, int axis, gint64 total, int padding)
{
  w->before[axis] = padding == SAME_UPPER ? total / 2 : total - total / 2;
  w->after[axis] = total - w->before[axis];
}

void
burin_sliding_window_slide(BurinCall *c, int rank, const BurinDim *image, const BurinDim *kernel,
                           BurinDim *positions)
{
  BurinDim extents[BURIN_MAX_RANK];
  int padding = read_window(c, rank, kernel, extents);
  BurinSlidingWindow *w = c->state;
  for (int i = 0; i < rank; i++) {
    BurinDim stride = burin_dim(w->strides[i]);
    if (padding == SAME_UPPER || padding == SAME_LOWER) {
      positions[i] = burin_dim_ceil_div(image[i], stride);
      share_padding(w, i,
                    MAX(burin_dim_sub(covered(w, i, positions[i], extents[i]), image[i]).value, 0),
                    padding);
    } else {
      BurinDim slack =
          burin_dim_sub(burin_dim_add(image[i], burin_dim(w->before[i] + w->after[i])), extents[i]);
      gboolean round_up = burin_setting_int(c, "ceil_mode") != 0;
      positions[i] = burin_dim_add(
          (round_up ? burin_dim_ceil_div : burin_dim_floor_div)(slack, stride), burin_dim(1));
      /* A window that would start in the padding at the end is left out. */
      if (round_up)
        positions[i] = burin_dim_max(
            burin_dim_min(
                positions[i],
                burin_dim_ceil_div(burin_dim_add(image[i], burin_dim(w->before[i])), stride)),
            burin_dim_sub(positions[i], burin_dim(1)));
      burin_require(
          c, burin_dim_less(positions[i], burin_dim(1)) != BURIN_YES || burin_dim_is(image[i], 0),
          _("the window is larger than the padded input on spatial axis %d"), i);
    }
    w->image[i] = image[i].value;
    w->positions[i] = positions[i].value;
  }
}

void
burin_sliding_window_spread(BurinCall *c, int rank, const BurinDim *positions,
                            const BurinDim *kernel, const BurinDim *wanted, BurinDim *image)
{
  BurinDim extents[BURIN_MAX_RANK];
  gint64 extra[BURIN_MAX_RANK];
  int padding = read_window(c, rank, kernel, extents);
  BurinSlidingWindow *w = c->state;
  read_list(c, "output_padding", rank, 0, rank, 0, extra);
  for (int i = 0; i < rank; i++) {
    BurinDim full = burin_dim_add(covered(w, i, positions[i], extents[i]), burin_dim(extra[i]));
    if (wanted || padding == SAME_UPPER || padding == SAME_LOWER) {
      image[i] = wanted ? wanted[i] : burin_dim_mul(positions[i], burin_dim(w->strides[i]));
      share_padding(w, i, MAX(burin_dim_sub(full, image[i]).value, 0), padding);
      /* Where the kernel falls short of the stride, ONNX Runtime does not fill the image up. */
      if (!wanted && burin_dim_less(burin_dim_add(extents[i], burin_dim(extra[i])),
                                    burin_dim(w->strides[i])) != BURIN_NO) {
        c->is_disputed = TRUE;
        image[i] = burin_is_proving(c) ? burin_dim_unknown() : image[i];
      }
    } else {
      image[i] = burin_dim_sub(full, burin_dim(w->before[i] + w->after[i]));
    }
    w->image[i] = image[i].value;
    w->positions[i] = positions[i].value;
  }
}

const BurinSlidingWindow *
burin_sliding_window_measure(BurinCall *c)
{
  BurinSlidingWindow *w = c->state;
  int last = w->rank - 1;
  w->image_size = w->n_positions = w->n_taps = 1;
  for (int i = 0; i < w->rank; i++) {
    w->image_size = burin_checked_product(c, w->image_size, w->image[i]);
    w->n_positions = burin_checked_product(c, w->n_positions, w->positions[i]);
    w->n_taps = burin_checked_product(c, w->n_taps, w->kernel[i]);
  }
  w->width = w->positions[last];
  w->step = w->strides[last];
  w->n_rows = w->n_positions ? w->n_positions / w->width : 0;
  return w;
}

/* start + Σ index[i] * strides[i] * steps[i], for each index below @dims in order. */
static const gint64 *
list_offsets(BurinCall *c, int rank, const gint64 *dims, const gint64 *strides, const gint64 *steps,
             gint64 start, gint64 count)
{
  gint64 *offsets = burin_new(c, gint64, count + 1);
  gint64 n = 1;
  offsets[0] = start;
  for (int i = rank; count > 0 && i-- > 0; n *= dims[i])
    for (gint64 at = n; at < n * dims[i]; at++)
      offsets[at] = offsets[at - n] + strides[i] * (steps ? steps[i] : 1);
  return offsets;
}

BurinPadding
burin_sliding_window_pad(BurinCall *c)
{
  const BurinSlidingWindow *w = burin_sliding_window_measure(c);
  gint64 strides[BURIN_MAX_RANK];
  gint64 size = 1;
  gint64 start = 0;
  for (int i = w->rank; i-- > 0;) {
    strides[i] = size;
    size = burin_checked_product(c, size, w->before[i] + w->image[i] + w->after[i]);
    start += w->before[i] * strides[i];
  }
  gint64 n_rows = w->image_size ? w->image_size / w->image[w->rank - 1] : 0;
  return (BurinPadding){
      .size = size,
      .n_image_rows = n_rows,
      .image_rows = list_offsets(c, w->rank - 1, w->image, strides, NULL, start, n_rows),
      .taps = list_offsets(c, w->rank, w->kernel, strides, w->dilations, 0, w->n_taps),
      .positions = list_offsets(c, w->rank, w->positions, strides, w->strides, 0, w->n_positions),
  };
}

const BurinSlidingWindow *
burin_sliding_window_list_runs(BurinCall *c)
{
  burin_sliding_window_measure(c);
  BurinSlidingWindow *w = c->state;
  int last = w->rank - 1;
  BurinRun *run = burin_new(c, BurinRun, burin_checked_product(c, w->n_taps, w->n_rows));
  w->runs = run;

  gint64 tap[BURIN_MAX_RANK] = {0};
  gint64 row[BURIN_MAX_RANK] = {0};
  for (gint64 t = 0; w->n_rows && t < w->n_taps; t++, burin_next_index(w->rank, w->kernel, tap)) {
    gint64 start = tap[last] * w->dilations[last] - w->before[last];
    gint64 first = start < 0 ? MIN((w->step - 1 - start) / w->step, w->width) : 0;
    gint64 end = CLAMP((w->image[last] - start + w->step - 1) / w->step, first, w->width);
    for (gint64 r = 0; r < w->n_rows; r++, burin_next_index(last, w->positions, row)) {
      gint64 offset = 0;
      for (int i = 0; i < last && offset >= 0; i++) {
        gint64 at = row[i] * w->strides[i] + tap[i] * w->dilations[i] - w->before[i];
        offset = at >= 0 && at < w->image[i] ? offset * w->image[i] + at : -1;
      }
      *run++ = offset < 0 || end == first
                   ? (BurinRun){0}
                   : (BurinRun){
                         .offset = offset * w->image[last] + start + first * w->step,
                         .first = first,
                         .count = end - first,
                     };
    }
  }
  return w;
}

void
burin_sliding_window_add_back(const BurinSlidingWindow *w, const BurinRowLoops *rows, gint64 tap,
                              void *image, const void *values)
{
  for (gint64 r = 0; r < w->n_rows; r++) {
    BurinRun run = w->runs[tap * w->n_rows + r];
    rows->scatter_add((char *)image + run.offset * rows->size,
                      (const char *)values + (r * w->width + run.first) * rows->size, w->step,
                      run.count);
  }
}
