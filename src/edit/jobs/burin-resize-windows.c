/* Rules for pooling, convolution and padding, whose windows and margins may suit one size only. */
#include "edit/jobs/burin-resize-private.h"

#define N_LEADING_AXES 2 /* the batch and the channels */

static gint64
get_entry(BurinNode *node, const char *name, int index, gint64 fallback)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  const gint64 *ints = attribute ? burin_attribute_get_ints(attribute) : NULL;
  return ints && (guint)index < burin_attribute_get_count(attribute) ? ints[index] : fallback;
}

static gboolean
read_attribute(BurinResize *self, const char *name, int count, BurinSizeOperand *operand)
{
  return burin_resize_read(self, G_MAXUINT, name, operand) && operand->old.count == count;
}

static gint64
get_window(BurinResize *self, int index)
{
  const BurinExtents *weight = burin_resize_get_input(self, 1);
  int axis = N_LEADING_AXES + index;
  gint64 size = get_entry(self->node, "kernel_shape", index,
                          axis < weight->rank ? weight->axes[axis]->old : 1);
  return (size - 1) * get_entry(self->node, "dilations", index, 1) + 1;
}

/* What a window needs around @size to give size / stride results, rounded up. */
static gint64
find_same_padding(gint64 size, gint64 window, gint64 stride)
{
  return MAX(window - (size % stride == 0 ? stride : size % stride), 0);
}

/* TensorFlow's SAME, as converters write it out. Only where it is uneven does it show as such. */
void
burin_resize_conv(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  int count = input->rank - N_LEADING_AXES;
  BurinSizeOperand pads;
  if (!burin_extents_change(input) || !read_attribute(self, "pads", 2 * count, &pads))
    return;
  BurinSizeList wanted = pads.now;
  gboolean is_uneven = FALSE;
  for (int i = 0; i < count; i++) {
    const BurinExtent *extent = input->axes[N_LEADING_AXES + i];
    gint64 window = get_window(self, i), stride = MAX(get_entry(self->node, "strides", i, 1), 1);
    gint64 old = find_same_padding(extent->old, window, stride);
    gint64 now = find_same_padding(extent->now, window, stride);
    if (extent->old < 0 || pads.old.at[i] != old / 2 || pads.old.at[count + i] != old - old / 2)
      return;
    is_uneven |= old % 2 != 0;
    wanted.at[i] = now / 2;
    wanted.at[count + i] = now - now / 2;
  }
  if (is_uneven)
    burin_resize_write(self, &pads, &wanted);
}

/* Each axis is either taken whole, or left as it is. */
static gboolean
spans_map(BurinResize *self, const BurinExtents *input, int count)
{
  const char *automatic = burin_node_get_string(self->node, "auto_pad", "NOTSET");
  gboolean has_whole_axis = FALSE, is_point = TRUE;
  for (int i = 0; i < count; i++) {
    gint64 size = input->axes[N_LEADING_AXES + i]->old, window = get_window(self, i);
    gint64 stride = get_entry(self->node, "strides", i, 1);
    if (get_entry(self->node, "pads", i, 0) || get_entry(self->node, "pads", count + i, 0) ||
        get_entry(self->node, "dilations", i, 1) != 1 ||
        (g_str_has_prefix(automatic, "SAME") && stride < size) ||
        (window == 1 ? stride != 1 : window != size))
      return FALSE;
    has_whole_axis |= window > 1;
    is_point &= size == 1;
  }
  return has_whole_axis || is_point;
}

static gboolean
has_same_attribute(BurinNode *a, BurinNode *b, const char *name)
{
  BurinAttribute *first = burin_node_find_attribute(a, name);
  BurinAttribute *second = burin_node_find_attribute(b, name);
  return first && second ? burin_attribute_equal(first, second) : first == second;
}

/* The last of several 2x2 pools covers a 2x2 map only by chance. */
static gboolean
is_one_of_a_series(BurinResize *self)
{
  BurinNode *pool = self->node;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_node_get_graph(pool))) {
    if (!burin_node_is(node, burin_node_get_op_type(pool)) ||
        !has_same_attribute(node, pool, "kernel_shape") ||
        !has_same_attribute(node, pool, "strides"))
      continue;
    const BurinType *type = burin_analysis_get_value_type(self->old, burin_node_get_input(node, 0));
    for (int axis = N_LEADING_AXES; type && axis < type->rank; axis++) {
      gint64 window = get_window(self, axis - N_LEADING_AXES);
      if (window > 1 && !burin_dim_is(type->dims[axis], window))
        return TRUE;
    }
  }
  return FALSE;
}

void
burin_resize_pool(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  int count = input->rank - N_LEADING_AXES;
  BurinSizeOperand kernel, strides;
  if (!burin_extents_change(input) || !read_attribute(self, "kernel_shape", count, &kernel))
    return;
  if (!spans_map(self, input, count) || is_one_of_a_series(self)) {
    burin_resize_conv(self);
    return;
  }
  gboolean has_strides = read_attribute(self, "strides", count, &strides);
  BurinSizeList window = kernel.now, steps = strides.now;
  for (int i = 0; i < count; i++) {
    const BurinExtent *extent = input->axes[N_LEADING_AXES + i];
    if (window.at[i] == extent->old && steps.at[i] >= extent->old)
      steps.at[i] = extent->now;
    if (window.at[i] == extent->old)
      window.at[i] = extent->now;
  }
  burin_resize_write(self, &kernel, &window);
  if (has_strides)
    burin_resize_write(self, &strides, &steps);
}

void
burin_resize_conv_transpose(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  int count = input->rank - N_LEADING_AXES;
  BurinSizeOperand shape;
  if (!burin_extents_change(input) || !burin_node_find_attribute(self->node, "output_shape"))
    return;
  if (!read_attribute(self, "output_shape", count, &shape)) {
    burin_resize_refuse(self, _("“%s” was made for the old size"), "output_shape");
    return;
  }
  /* The margins that it stands for stay what they were. */
  BurinSizeList wanted = shape.now;
  for (int i = 0; i < count; i++) {
    const BurinExtent *extent = input->axes[N_LEADING_AXES + i];
    wanted.at[i] += (extent->now - extent->old) * get_entry(self->node, "strides", i, 1);
  }
  burin_resize_write(self, &shape, &wanted);
}

/* The stride of the windows that read the node's result, along @axis; 0 if something else does. */
static gint64
find_next_stride(BurinNode *node, int axis)
{
  BurinValue *result = burin_node_get_output(node, 0);
  BurinNode *reader =
      result && burin_value_get_n_uses(result) == 1 ? burin_value_get_uses(result)->node : NULL;
  gboolean slides = burin_node_is(reader, "Conv") || burin_node_is(reader, "MaxPool") ||
                    burin_node_is(reader, "AveragePool");
  return slides && axis >= N_LEADING_AXES ? get_entry(reader, "strides", axis - N_LEADING_AXES, 1)
                                          : 0;
}

/* More at the end than at the start fills up to a multiple of something, which is not stored. */
void
burin_resize_pad(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  BurinSizeOperand pads, axes;
  if (!burin_extents_change(input) || !burin_resize_read(self, 1, "pads", &pads))
    return;
  gboolean has_axes = burin_resize_read(self, 3, NULL, &axes);
  int count = pads.old.count / 2;
  for (int i = 0; i < count; i++) {
    int axis = burin_resize_get_axis(self, has_axes ? axes.old.at[i] : i);
    if (axis < 0 || pads.is_computed[count + i] || pads.old.at[count + i] <= pads.old.at[i])
      continue;
    gint64 stride = find_next_stride(self->node, axis);
    gint64 growth = input->axes[axis]->now - input->axes[axis]->old;
    if (growth != 0 && (stride < 1 || growth % stride != 0))
      burin_resize_refuse(self, _("its uneven padding of axis %d may depend on the old size"),
                          axis);
  }
}
