/* Holds kernels against sites by what the log tells beside names: the sizes of their values. */

#include "profile/placing/burin-placing.h"

/* Any kernel may have swallowed one of these, where it did nothing or was moved away. */
#define MAY_VANISH                                                                                 \
  "Cast Transpose Reshape Squeeze Unsqueeze Expand Slice Pad Add Sub Mul Div "                     \
  "QuantizeLinear DequantizeLinear Relu Clip"

/* Only the counts of elements are compared, since the runtime transposes and reshapes freely. */
static gboolean
may_be_of_type(const BurinWire *wire, const char *logged)
{
  const char *sizes = strchr(logged, '[');
  g_autofree char *text = g_strconcat("float32", sizes, NULL);
  g_autoptr(BurinType) seen = burin_type_parse(text, NULL);
  if (!burin_type_is_tensor(wire->type) || wire->type->rank < 0 || seen == NULL ||
      !burin_dim_is_constant(burin_type_count(seen)))
    return TRUE;

  guint64 seen_count = burin_type_count(seen).value;
  guint64 known = 1;
  gboolean is_fixed = TRUE;
  for (int axis = 0; axis < wire->type->rank; axis++) {
    BurinDim size = wire->type->dims[axis];
    if (!burin_dim_is_constant(size))
      is_fixed = FALSE;
    else if (size.value < 0 || !g_uint64_checked_mul(&known, known, size.value))
      return TRUE;
  }
  return is_fixed || known == 0 ? seen_count == known : seen_count % known == 0;
}

static gboolean
is_among(const BurinWire *wire, GStrv logged)
{
  for (char **type = logged; *type != NULL; type++)
    if (may_be_of_type(wire, *type))
      return TRUE;
  return FALSE;
}

gboolean
burin_wire_is_seen_by(const BurinWire *wire, const BurinLoggedKernel *kernel)
{
  return kernel->output_types[0] == NULL || is_among(wire, kernel->input_types) ||
         is_among(wire, kernel->output_types);
}

gboolean
burin_site_has_sizes_of(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  /* The values around these heads stay inside the kernel. */
  if (site->inputs->len == 0 || site->outputs->len == 0 ||
      (!g_str_equal(site->op_type, kernel->op_type) &&
       (g_str_equal(site->op_type, "Sqrt") || strstr(kernel->op_type, "Attention") != NULL)))
    return TRUE;

  const BurinWire *input = site->inputs->pdata[0];
  return burin_wire_is_seen_by(site->outputs->pdata[0], kernel) &&
         (input->is_static || burin_wire_is_seen_by(input, kernel));
}

gboolean
burin_site_runs_unchanged_as(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  const char *name = burin_node_get_name(site->node);
  if (!g_str_equal(site->op_type, kernel->op_type))
    return FALSE;
  return name[0] != '\0' ? g_str_equal(name, kernel->name)
                         : site->node_index >= 0 && site->node_index == kernel->node_index;
}

static gboolean
could_swallow(const BurinLoggedKernel *kernel, const BurinSite *site)
{
  const BurinFusion *fusion = burin_fusion_find(kernel->op_type, kernel->op_type);
  return site->is_transparent || site->is_static ||
         burin_word_is_among(site->op_type, MAY_VANISH) ||
         burin_word_is_among(site->op_type, fusion->before) ||
         burin_word_is_among(site->op_type, fusion->after);
}

gboolean
burin_placing_is_misfit(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  GPtrArray *group = burin_placing_get_group(self, kernel);
  const BurinSite *same = NULL;

  for (guint i = 0; i < group->len; i++) {
    const BurinSite *site = group->pdata[i];
    if (burin_site_runs_unchanged_as(site, kernel))
      same = site;
    else if (kernel->name[0] != '\0' &&
             g_str_equal(burin_node_get_name(site->node), kernel->name) &&
             burin_fusion_find(kernel->op_type, site->op_type) == NULL &&
             strstr(kernel->op_type, site->op_type) == NULL)
      return TRUE;
  }
  if (same == NULL)
    return burin_kernel_is_unnamed(kernel) && kernel->node_index >= 0 &&
           kernel->node_index < self->flat->n_numbered;
  for (guint i = 0; i < group->len; i++)
    if (group->pdata[i] != same && !could_swallow(kernel, group->pdata[i]))
      return TRUE;
  return same->outputs->len > 0 && !burin_wire_is_seen_by(same->outputs->pdata[0], kernel);
}
