/* Gathers the decompositions and expansions of a node's operator. */
#include "edit/target/burin-decompositions.h"

#include "edit/opset/burin-opset-rules.h"

/* An expansion is written for the version that a conversion hands to it. These operators have
 * gained a meaning since that their expansions do not know. */
static const struct {
  const char *op_type;
  int since;
} outgrown[] = {{"CastLike", 19}, {"DFT", 20}, {"OneHot", 11}, {"ScatterND", 11}};

static gboolean
has_outgrown_expansion(BurinNode *node)
{
  for (guint i = 0; i < G_N_ELEMENTS(outgrown); i++)
    if (burin_node_is(node, outgrown[i].op_type) && burin_node_get_opset(node) >= outgrown[i].since)
      return TRUE;
  return FALSE;
}

GPtrArray *
burin_node_dup_decompositions(BurinNode *node)
{
  static const BurinExpansion *const tables[] = {
      burin_reduction_decompositions,
      burin_shape_decompositions,
      burin_layer_decompositions,
      burin_body_decompositions,
  };
  GPtrArray *found = g_ptr_array_new();
  const BurinSignature *signature = burin_node_get_any_signature(node);
  if (!signature || burin_node_get_callee(node))
    return found;

  const char *domain = burin_node_get_domain(node);
  g_autofree char *name = g_strconcat(domain, *domain ? "." : "", signature->name, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    for (const BurinExpansion *row = tables[i]; row->op_type; row++)
      if (g_str_equal(row->op_type, name))
        g_ptr_array_add(found, (gpointer)row);

  const BurinStrayOperator *stray = burin_stray_operator_find(name);
  const BurinExpansion *expansion = burin_expansion_find(name);
  if (stray && (signature->is_runtime || !expansion))
    g_ptr_array_add(found, (gpointer)&stray->expansion);
  else if (expansion && !has_outgrown_expansion(node))
    g_ptr_array_add(found, (gpointer)expansion);
  return found;
}
