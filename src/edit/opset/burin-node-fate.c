/* Keeps track of what a conversion does to each node, and finds the faults that it leaves. */
#include "edit/opset/burin-node-fate.h"

#include <glib/gi18n-lib.h>

void
burin_node_fate_note_obstacle(BurinNodeFate *fate, BurinNode *node, const GError *reason)
{
  if (fate->obstacle)
    return;
  if (burin_object_get_id(node) == fate->node_id || burin_node_is(node, fate->op_type))
    fate->obstacle = g_strdup(reason->message);
  else
    fate->obstacle = g_strdup_printf(_("it needs %s, for which this holds: %s"),
                                     burin_node_get_op_type(node), reason->message);
}

/* An operator that the standard lacks counts too, as all those that can be replaced work on floats
 * wherever they need a number. */
static gboolean
takes_only_floats(BurinNode *node)
{
  const BurinSignature *signature = burin_node_get_signature(node);
  if (!signature || signature->n_inputs == 0)
    return !signature;
  for (BurinDType dtype = 0; dtype < BURIN_N_DTYPES; dtype++)
    if (signature->inputs[0].types->tensors >> dtype & 1 && !burin_dtype_is_float(dtype))
      return FALSE;
  return TRUE;
}

static void
free_fate(gpointer data)
{
  BurinNodeFate *fate = data;
  g_free(fate->description);
  g_free(fate->obstacle);
  g_free(fate);
}

GPtrArray *
burin_node_fates_new(BurinModel *model, GHashTable *by_node)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  GPtrArray *fates = g_ptr_array_new_with_free_func(free_fate);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    BurinNodeFate fate = {
        .node_id = burin_object_get_id(node),
        .description =
            g_strdup_printf("%s (%s)", burin_node_get_label(node), burin_node_get_op_type(node)),
        .op_type = g_intern_string(burin_node_get_op_type(node)),
        .function = burin_graph_get_function(burin_node_get_graph(node)),
        .has_only_floats = takes_only_floats(node),
    };
    g_ptr_array_add(fates, g_memdup2(&fate, sizeof fate));
    g_hash_table_insert(by_node, node, fates->pdata[i]);
  }
  return fates;
}

static gboolean
is_fault(const GError *failure)
{
  return failure && failure->code != BURIN_ERROR_UNSUPPORTED;
}

static gboolean
reads_lost_value(BurinNode *node, BurinAnalysis *before)
{
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    if (input && !burin_value_get_graph(input) && burin_analysis_get_fact(before, input))
      return TRUE;
  }
  return FALSE;
}

void
burin_node_fates_find_new_faults(BurinModel *model, GHashTable *by_node, BurinAnalysis *before)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  BurinAnalysis *after = burin_model_get_proven_types(model);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    BurinNodeFate *fate = g_hash_table_lookup(by_node, node);
    const GError *failure = burin_analysis_get_failure(after, node);
    g_autoptr(GError) loss = NULL;
    if (reads_lost_value(node, before))
      burin_fail(&loss, _("it works in another way at opset %d"), burin_node_get_opset(node));
    else if (!is_fault(failure) || is_fault(burin_analysis_get_failure(before, node)))
      continue;
    burin_node_fate_note_obstacle(fate, node, loss ? loss : failure);
    /* The function's body may suit some of its calls and not others. */
    if (burin_node_get_callee(node))
      fate->function = burin_node_get_callee(node);
  }
}
