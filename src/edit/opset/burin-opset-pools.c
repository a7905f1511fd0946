/* Rules for pooling. */
#include "edit/opset/burin-opset-rules.h"

#define MAX_WINDOW_SIZE (1 << 20)

typedef struct {
  int rank;
  gint64 strides[BURIN_MAX_RANK];
  gint64 dilations[BURIN_MAX_RANK];
  gint64 extents[BURIN_MAX_RANK]; /* of the kernel with its gaps */
  gint64 pads[2 * BURIN_MAX_RANK];
  /* What to add to the pads at the end so that rounding down gives the same windows. */
  gint64 extra[BURIN_MAX_RANK];
  gboolean pads_itself;
  gboolean may_drop_last; /* rounding up may give a window that starts in the padding */
} Window;

static gint64
get_item(BurinLowering *self, const char *name, int index, gint64 usual)
{
  BurinTensor *list = burin_lower_get_tensor(self, name);
  gint64 item = list && index < list->count ? burin_tensor_get_int(list, index) : usual;
  return CLAMP(item, 0, MAX_WINDOW_SIZE);
}

static Window
read_window(BurinLowering *self)
{
  Window window = {
      .rank = MIN(burin_lower_require_size(self, "kernel_shape", 0), BURIN_MAX_RANK - 2),
      .pads_itself = burin_lower_is_choice(self, "auto_pad", "SAME_UPPER") ||
                     burin_lower_is_choice(self, "auto_pad", "SAME_LOWER"),
  };
  gboolean rounds_up = burin_lower_get_int(self, "ceil_mode", 0) && !window.pads_itself;
  for (int i = 0; i < window.rank; i++) {
    window.strides[i] = get_item(self, "strides", i, 1);
    window.dilations[i] = get_item(self, "dilations", i, 1);
    window.extents[i] = (get_item(self, "kernel_shape", i, 1) - 1) * window.dilations[i] + 1;
    window.pads[i] = get_item(self, "pads", i, 0);
    window.pads[window.rank + i] = get_item(self, "pads", window.rank + i, 0);
    gint64 room = MAX(window.extents[i] - 1 - window.pads[window.rank + i], 0);
    window.extra[i] = rounds_up ? MIN(window.strides[i] - 1, room) : 0;
    window.may_drop_last |= rounds_up && room < window.strides[i] - 1;
  }
  return window;
}

static void
bind_pads(BurinLowering *self, const Window *window)
{
  burin_lower_bind_ints(self, "before", window->rank, window->pads);
  burin_lower_bind_ints(self, "after", window->rank, window->pads + window->rank);
}

/* An average may count its own padding, but never what rounding up adds to that. */
static void
round_windows_down(BurinLowering *self)
{
  if (!burin_lower_get_int(self, "ceil_mode", 0))
    return;
  Window window = read_window(self);
  burin_node_remove_attribute(self->node, "ceil_mode");
  if (window.pads_itself)
    return;
  gboolean counts_pads = burin_lower_get_int(self, "count_include_pad", 0) != 0;
  if (counts_pads) {
    bind_pads(self, &window);
    burin_lower_input(self, 0, "Pad(X, Concat([0, 0], before, [0, 0], after, axis=0))");
    burin_node_remove_attribute(self->node, "count_include_pad");
  }
  for (int i = 0; i < 2 * window.rank; i++)
    window.pads[i] =
        (counts_pads ? 0 : window.pads[i]) + (i < window.rank ? 0 : window.extra[i - window.rank]);
  burin_node_remove_attribute(self->node, "auto_pad");
  burin_node_set_ints(self->node, "pads", 2 * window.rank, window.pads);
}

/* Older versions keep a last window that starts in the padding. */
static void
pool_down_22(BurinLowering *self)
{
  if (read_window(self).may_drop_last)
    round_windows_down(self);
}

static void
bind_automatic_pads(BurinLowering *self)
{
  burin_lower(self,
              "sizes = Slice(Shape(X), [2], [%d])\n"
              "total = Max(((sizes + strides - 1) / strides - 1) * strides + extents - sizes, 0)\n"
              "before = (total + %d) / 2\n"
              "after = total - before",
              BURIN_MAX_RANK, burin_lower_is_choice(self, "auto_pad", "SAME_LOWER"));
}

/* A convolution with ones sums each window, and has had dilations from the start. */
static void
pool_by_convolving(BurinLowering *self)
{
  Window window = read_window(self);
  int channels = burin_lower_require_size(self, "X", 1);
  bind_pads(self, &window);
  burin_lower_bind_ints(self, "strides", window.rank, window.strides);
  burin_lower_bind_ints(self, "dilations", window.rank, window.dilations);
  burin_lower_bind_ints(self, "extents", window.rank, window.extents);
  burin_lower_bind_ints(self, "extra", window.rank, window.extra);
  if (window.pads_itself)
    bind_automatic_pads(self);
  gboolean is_norm = burin_node_is(self->node, "LpPool");
  burin_lower(self,
              "one = CastLike(1, X)\n"
              "all_pads = Concat([0, 0], before, [0, 0], after + extra, axis=0)\n"
              "sums = Conv(Pad(%s, all_pads), Expand(one, Concat([%d, 1], kernel_shape, axis=0)),\n"
              "            group=%d, strides=strides, dilations=dilations)",
              is_norm ? "Abs(X) ** CastLike(p, X)" : "X", channels, channels);
  if (is_norm) {
    burin_lower_finally(self, "Y = sums ** CastLike(1 / p, X)");
    return;
  }
  burin_lower(self, "area = Slice(Shape(X), [2], [%d])", BURIN_MAX_RANK);
  if (burin_lower_get_int(self, "count_include_pad", 0))
    burin_lower(self, "area = area + before + after\n"
                      "all_pads = Concat([0, 0], extra * 0, [0, 0], extra, axis=0)");
  burin_lower_finally(
      self, "counted = Pad(Expand(one, Concat([1, 1], area, axis=0)), all_pads)\n"
            "Y = sums / Conv(counted, Expand(one, Concat([1, 1], kernel_shape, axis=0)),\n"
            "                strides=strides, dilations=dilations)");
}

static void
norm_pool_down(BurinLowering *self)
{
  Window window = read_window(self);
  for (int i = 0; i < window.rank; i++)
    if (window.dilations[i] != 1)
      return;
  round_windows_down(self);
}

const BurinOpsetRule burin_pool_opset_rules[] = {
    {"AveragePool", 10, .down = round_windows_down},
    {"MaxPool", 10, .down = round_windows_down},
    {"LpPool", 18, .down = norm_pool_down, .instead = pool_by_convolving},
    {"AveragePool", 19, .instead = pool_by_convolving},
    {"AveragePool", 22, .down = pool_down_22},
    {"LpPool", 22, .down = pool_down_22},
    {"MaxPool", 22, .down = pool_down_22},
    {NULL},
};
