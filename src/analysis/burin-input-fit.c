/* Tries a value in a slot of a node, on a copy of that node in a model of its own. */
#include "analysis/burin-input-fit.h"

static gboolean
type_fits(BurinNode *node, guint slot, const BurinType *type, BurinAnalysis *analysis)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  const BurinParam *param = signature != NULL ? burin_signature_get_input(signature, slot) : NULL;

  if (param == NULL || type == NULL)
    return TRUE;
  for (guint i = 0; param->variable != NULL && param->arity != BURIN_PARAM_MIXED &&
                    i < burin_node_get_n_inputs(node);
       i++) {
    const BurinParam *other = burin_signature_get_input(signature, i);
    const BurinType *bound = burin_analysis_get_value_type(analysis, burin_node_get_input(node, i));

    if (i != slot && other != NULL && g_strcmp0(other->variable, param->variable) == 0 &&
        bound != NULL && bound->dtype && type->dtype && bound->dtype != type->dtype)
      return FALSE;
  }
  return burin_type_set_allows(param->types, type);
}

/* With the attributes and the outputs of @node, and no inputs yet. */
static BurinNode *
add_likeness(BurinModel *model, BurinNode *node)
{
  BurinEntry import = {.key = burin_node_get_domain(node), .number = burin_node_get_opset(node)};
  g_autoptr(BurinEntries) opsets = burin_entries_new(1, &import);
  BurinNode *copy = burin_node_new(model, import.key, burin_node_get_op_type(node));

  burin_model_set_opsets(model, opsets);
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    burin_node_take_attribute(copy, g_object_ref(burin_node_get_attribute(node, i)));
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    burin_node_set_output(copy, i,
                          burin_node_get_output(node, i) ? burin_value_new(model, "y") : NULL);
  burin_list_append(burin_graph_get_nodes(burin_model_get_graph(model)), copy);
  return copy;
}

/* What the shape rule says with @fact in @slot; NULL if it has no objection. */
static GError *
infer_with(BurinNode *node, guint slot, BurinFact *fact, BurinAnalysis *analysis)
{
  g_autoptr(BurinModel) model = burin_model_new();
  BurinNode *copy = add_likeness(model, node);
  guint n_inputs = MAX(burin_node_get_n_inputs(node), slot + 1);
  guint n_outputs = burin_node_get_n_outputs(node);
  g_autofree BurinFact **facts = g_new0(BurinFact *, (gsize)n_inputs + n_outputs);
  GError *failure = NULL;

  for (guint i = 0; i < n_inputs; i++) {
    BurinValue *input = burin_node_get_input(node, i);

    facts[i] = i == slot ? fact : burin_analysis_get_fact(analysis, input);
    burin_node_set_input(copy, i, i == slot || input != NULL ? burin_value_new(model, "x") : NULL);
  }
  burin_infer_node(copy, NULL, facts, facts + n_inputs, &failure);
  for (guint i = 0; i < n_outputs; i++)
    burin_fact_unref(facts[n_inputs + i]);
  return failure;
}

BurinInputFit
burin_node_try_input(BurinNode *node, guint slot, BurinValue *value, BurinAnalysis *analysis)
{
  if (!type_fits(node, slot, burin_analysis_get_value_type(analysis, value), analysis))
    return BURIN_MISFITS_TYPE;
  if (burin_node_runs_graphs(node))
    return BURIN_FITS;

  g_autoptr(GError) failure =
      infer_with(node, slot, burin_analysis_get_fact(analysis, value), analysis);

  if (!g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_INVALID))
    return BURIN_FITS;

  /* A fault that lies in the other inputs is there whatever this one is. */
  g_autoptr(GError) without = infer_with(node, slot, NULL, analysis);

  return without != NULL && g_str_equal(without->message, failure->message) ? BURIN_FITS
                                                                            : BURIN_MISFITS_SHAPE;
}
