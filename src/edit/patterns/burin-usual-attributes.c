/* What an attribute is where a node leaves it out, and so which attributes say nothing. */
#include "edit/patterns/burin-pattern-private.h"

#define N_LEADING_AXES 2

static const BurinAttributeSpec *
find_spec(BurinNode *node, const char *name)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  return signature ? burin_signature_find_attribute(signature, name) : NULL;
}

/* The standard gives the defaults of convolutions and pools in words, as they have an item for each
 * axis. Returns that item, or -1. */
static int
find_usual_item(BurinNode *node, const char *name)
{
  if (!find_spec(node, "kernel_shape") || !find_spec(node, name))
    return -1;
  if (g_str_equal(name, "strides") || g_str_equal(name, "dilations"))
    return 1;
  gboolean has_own_pads =
      g_str_equal(burin_node_get_string(node, "auto_pad", "NOTSET"), "NOTSET") &&
      !burin_node_find_attribute(node, "output_shape");
  return g_str_equal(name, "output_padding") || (g_str_equal(name, "pads") && has_own_pads) ? 0
                                                                                            : -1;
}

/* A convolution's is the shape of its weight again. */
static gboolean
is_implied_kernel(BurinNode *node, const char *name)
{
  const BurinAttributeSpec *spec = g_str_equal(name, "kernel_shape") ? find_spec(node, name) : NULL;
  return spec && !spec->required;
}

static BurinAttribute *
dup_window_default(BurinNode *node, const char *name, BurinAnalysis *types)
{
  gint64 items[2 * BURIN_MAX_RANK];
  guint weight_slot = burin_node_is(node, "QLinearConv") ? 3 : 1;
  BurinType *weight = burin_analysis_get_value_type(types, burin_node_get_input(node, weight_slot));
  if (is_implied_kernel(node, name))
    return burin_type_get_fixed(weight, items) && weight->rank > N_LEADING_AXES
               ? burin_attribute_new(name, BURIN_ATTRIBUTE_INTS, weight->rank - N_LEADING_AXES,
                                     items + N_LEADING_AXES)
               : NULL;
  BurinAttribute *kernel = burin_node_find_attribute(node, "kernel_shape");
  int n_axes = kernel   ? (int)MIN(burin_attribute_get_count(kernel), BURIN_MAX_RANK)
               : weight ? weight->rank - N_LEADING_AXES
                        : 0;
  int item = find_usual_item(node, name), count = g_str_equal(name, "pads") ? 2 * n_axes : n_axes;
  if (item < 0 || count <= 0)
    return NULL;
  for (int i = 0; i < count; i++)
    items[i] = item;
  return burin_attribute_new(name, BURIN_ATTRIBUTE_INTS, count, items);
}

BurinAttribute *
burin_node_dup_default_attribute(BurinNode *node, const char *name, BurinAnalysis *types)
{
  BurinFunction *callee = burin_node_get_callee(node);
  if (callee) {
    BurinAttribute *fallback = burin_function_find_default(callee, name);
    return fallback ? g_object_ref(fallback) : NULL;
  }
  const BurinAttributeSpec *spec = find_spec(node, name);
  if (spec && spec->has_default)
    return burin_attribute_spec_dup_default(spec);
  return spec ? dup_window_default(node, name, types) : NULL;
}

BurinAttribute *
burin_node_dup_count_of_parts(BurinNode *node)
{
  if (!burin_node_is(node, "Split") || burin_node_get_input(node, 1) ||
      burin_node_find_attribute(node, "split") || burin_node_find_attribute(node, "num_outputs"))
    return NULL;
  return burin_attribute_new_int("num_outputs", burin_node_get_n_outputs(node));
}

gboolean
burin_node_has_usual_attribute(BurinNode *node, BurinAttribute *attribute)
{
  const char *name = burin_attribute_get_name(attribute);
  const gint64 *items = burin_attribute_get_ints(attribute);
  int usual_item = items ? find_usual_item(node, name) : -1;
  if (usual_item >= 0) {
    for (guint i = 0; i < burin_attribute_get_count(attribute); i++)
      if (items[i] != usual_item)
        return FALSE;
    return TRUE;
  }
  g_autoptr(BurinAttribute) usual = burin_node_dup_default_attribute(node, name, NULL);
  return is_implied_kernel(node, name) || (usual && burin_attribute_equal(usual, attribute));
}
