/* Names the nodes that stay as they are, although an export may have worked them out from the old
 * size. Nothing in the model tells, so the user has to. */
#include "edit/jobs/burin-resize-private.h"

#include <math.h>

#define N_LEADING_AXES 2

/* An adaptive pool is exported as windows that tile the map. Networks halve theirs with MaxPool. */
static gboolean
may_be_adaptive(BurinNode *node, const BurinType *before)
{
  BurinAttribute *kernel = burin_node_find_attribute(node, "kernel_shape");
  BurinAttribute *strides = burin_node_find_attribute(node, "strides");
  const gint64 *window = burin_attribute_get_ints(kernel),
               *step = burin_attribute_get_ints(strides);
  guint count = MAX(before->rank - N_LEADING_AXES, 0);
  gboolean is_average = burin_node_is(node, "AveragePool"), is_halving = TRUE;
  if ((!is_average && !burin_node_is(node, "MaxPool")) || !window || !step ||
      burin_attribute_get_count(kernel) != count || burin_attribute_get_count(strides) != count)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    BurinDim size = before->dims[N_LEADING_AXES + i];
    if (window[i] < 1 || window[i] != step[i] || !burin_dim_is_constant(size) ||
        size.value % window[i] != 0)
      return FALSE;
    is_halving &= window[i] == 2;
  }
  return is_average || !is_halving;
}

/* A chosen factor is a whole number or its inverse. Any other is likely a quotient of two sizes. */
static gboolean
may_be_quotient_of_sizes(BurinResize *self, BurinNode *node)
{
  if (!burin_node_is(node, "Resize") && !burin_node_is(node, "Upsample"))
    return FALSE;
  BurinValue *operand = burin_node_get_input(node, MIN(burin_node_get_n_inputs(node), 3) - 1);
  g_autoptr(BurinTensor) scales = burin_value_dup_small_tensor(operand, self->now);
  for (gint64 i = 0; scales && burin_dtype_is_float(scales->dtype) && i < scales->count; i++) {
    double scale = burin_tensor_get_double(scales, i);
    float factor = (float)(scale < 1 ? 1 / scale : scale);
    if (factor != roundf(factor))
      return TRUE;
  }
  return FALSE;
}

void
burin_resize_tell_doubts(BurinResize *self)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(self->model);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    BurinValue *result = burin_node_get_output(node, 0);
    BurinType *input = burin_analysis_get_value_type(self->old, burin_node_get_input(node, 0));
    BurinType *before = burin_analysis_get_value_type(self->old, result);
    BurinType *after = burin_analysis_get_value_type(self->now, result);
    gboolean is_pool = input && may_be_adaptive(node, input);
    if (!(is_pool || may_be_quotient_of_sizes(self, node)) || !before || !after ||
        before->rank != after->rank || before->rank <= N_LEADING_AXES ||
        g_ptr_array_find(self->kept_nodes, node, NULL))
      continue;
    gboolean has_changed = FALSE;
    for (int axis = N_LEADING_AXES; axis < before->rank; axis++)
      has_changed |= !burin_dim_same(before->dims[axis], after->dims[axis]);
    g_autofree char *old = burin_type_to_string(before), *now = burin_type_to_string(after);
    if (has_changed)
      burin_add_notice(self->notices,
                       is_pool ? _("%s keeps its window, and gives %s in place of %s. If it was an "
                                   "adaptive pool, set its kernel_shape and strides.")
                               : _("%s keeps its scales, and gives %s in place of %s. If it was to "
                                   "reach a fixed size, set its scales."),
                       burin_node_get_label(node), now, old);
  }
}
