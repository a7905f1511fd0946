/* Turns overrides into inputs, skips into Identity and wanted values into outputs, and leaves out
 * what those outputs do not need. */

#include "run/runtimes/burin-tailored-model.h"

#include "analysis/burin-analysis.h"
#include "run/runtimes/burin-hoist.h"

#include <glib/gi18n-lib.h>

/* Before it, an initializer that is also an input cannot be fed. */
#define FIRST_IR_VERSION_WITH_DEFAULTS 4

void
burin_tailored_model_free(BurinTailoredModel *self)
{
  g_object_unref(self->model);
  g_ptr_array_unref(self->feeds);
  g_hash_table_unref(self->outputs);
  g_hash_table_unref(self->obstacles);
  g_free(self);
}

gboolean
burin_datum_is_stand_in(BurinDatum *datum)
{
  static const gint64 dims[] = BURIN_STAND_IN_DIMS;
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  return tensor != NULL && tensor->rank == G_N_ELEMENTS(dims) &&
         memcmp(tensor->dims, dims, sizeof dims) == 0;
}

/* Errors and profiles know a node by its name alone, and Python takes no name but in UTF-8. */
static void
give_names(BurinModel *model)
{
  for (guint id = 1; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (!BURIN_IS_NODE(object) && !BURIN_IS_VALUE(object))
      continue;
    const char *name = burin_object_get_text(object, BURIN_TEXT_NAME);
    if (g_utf8_validate(name, -1, NULL) && (name[0] != '\0' || BURIN_IS_VALUE(object)))
      continue;
    g_autofree char *op_type =
        g_utf8_make_valid(BURIN_IS_NODE(object) ? burin_node_get_op_type(object) : "value", -1);
    g_autofree char *made_up = g_strdup_printf("%s.unnamed.%u", op_type, id);
    burin_object_set_text(object, BURIN_TEXT_NAME, made_up);
  }
}

/* Two branches often have the same names. Namesakes within one graph stay so, since that is a fault
 * which the runtime may refuse the model for. */
static void
tell_namesakes_apart(BurinModel *model)
{
  g_autoptr(GHashTable) first_graphs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);

  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      const char *name = burin_node_get_name(node);
      BurinGraph *first = g_hash_table_lookup(first_graphs, name);
      if (first == NULL) {
        g_hash_table_insert(first_graphs, g_strdup(name), graphs->pdata[i]);
      } else if (first != graphs->pdata[i]) {
        g_autofree char *longer = g_strdup_printf("%s.in.%u", name, i);
        burin_object_set_text(node, BURIN_TEXT_NAME, longer);
      }
    }
  }
}

static void
skip_node(BurinNode *node)
{
  burin_object_set_text(node, BURIN_TEXT_DOMAIN, "");
  burin_object_set_text(node, BURIN_TEXT_OVERLOAD, "");
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, "Identity");
  burin_node_set_attributes(node, 0, NULL);
  burin_node_set_inputs(node, 1, (BurinValue *[]){burin_node_get_input(node, 0)});
  burin_node_set_outputs(node, 1, (BurinValue *[]){burin_node_get_output(node, 0)});
}

static gboolean
can_be_fed(BurinModel *model, BurinValue *value)
{
  return burin_value_get_input(value) != NULL &&
         burin_value_get_graph(value) == burin_model_get_graph(model) &&
         (!burin_value_is_initializer(value) ||
          burin_model_get_ir_version(model) >= FIRST_IR_VERSION_WITH_DEFAULTS);
}

/* A new input, which all that read @value then read. */
static BurinValue *
add_override(BurinModel *model, BurinValue *value, BurinDatum *datum)
{
  g_autofree char *name = burin_model_dup_unique_name(model, burin_value_get_name(value));
  g_autoptr(BurinType) type = burin_datum_dup_type(datum);
  BurinValue *input = burin_value_new(model, name);
  burin_list_append(burin_graph_get_inputs(burin_model_get_graph(model)),
                    burin_declaration_new(input, type));
  while (burin_value_get_n_uses(value) > 0) {
    BurinUse use = burin_value_get_uses(value)[0];
    if (use.node != NULL)
      burin_node_set_input(use.node, use.index, input);
    else
      burin_declaration_set_value(
          use.output, burin_graph_pass_on(burin_declaration_get_graph(use.output), input));
  }
  return input;
}

/* By id, so that the same request gives the same bytes, which a helper need not load again. */
static gboolean
add_feeds(BurinTailoredModel *self, const BurinRunRequest *request, gboolean *has_override,
          GError **error)
{
  for (guint id = 1; id < burin_model_get_n_ids(request->model); id++) {
    BurinDatum *datum = burin_run_request_get_given(request, id);
    BurinValue *value = datum != NULL ? burin_model_lookup(self->model, id) : NULL;
    BurinGraph *graph = value != NULL ? burin_value_get_graph(value) : NULL;
    if (graph != NULL && burin_graph_get_function(graph) != NULL)
      return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                             _("Only Burin’s runner can override “%s”, which lies in a function"),
                             burin_value_get_name(value));
    if (value != NULL && !can_be_fed(self->model, value)) {
      value = add_override(self->model, value, datum);
      *has_override = TRUE;
    }
    if (value != NULL)
      burin_named_data_add(self->feeds, burin_value_get_name(value), datum);
  }
  return TRUE;
}

void
burin_tailored_model_renew_feeds(BurinTailoredModel *self, const BurinRunRequest *request)
{
  /* The feeds are in the order of the ids. */
  guint next = 0;
  for (guint id = 1; id < burin_model_get_n_ids(request->model); id++) {
    BurinDatum *datum = burin_run_request_get_given(request, id);
    if (datum == NULL || burin_model_lookup(request->model, id) == NULL)
      continue;
    BurinNamedDatum *feed = self->feeds->pdata[next++];
    burin_datum_unref(feed->datum);
    feed->datum = burin_datum_ref(datum);
  }
}

static void
forget_shapes_of(BurinList *declarations)
{
  BURIN_FOR_EACH (BurinDeclaration, declaration, declarations) {
    BurinType *stored = burin_declaration_get_stored_type(declaration);
    g_autoptr(BurinType) loose =
        burin_type_is_tensor(stored) ? burin_type_new_tensor(stored->dtype, -1, NULL) : NULL;
    if (loose != NULL)
      burin_declaration_set_stored_type(declaration, loose);
  }
}

/* A runtime folds stored shapes into constants, and an override or a skip may have outdated them.
 */
static void
forget_shapes(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    forget_shapes_of(burin_graph_get_value_infos(graphs->pdata[i]));
    forget_shapes_of(burin_graph_get_outputs(graphs->pdata[i]));
  }
}

/* Gives whether the outputs are other than they were. */
static gboolean
set_outputs(BurinTailoredModel *self, const BurinRunRequest *request)
{
  BurinGraph *graph = burin_model_get_graph(self->model);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  g_autoptr(BurinAnalysis) types = NULL;
  gboolean has_new_output = FALSE;
  for (guint i = 0; i < request->wanted->len; i++) {
    guint id = g_array_index(request->wanted, guint, i);
    BurinValue *value = burin_model_lookup(self->model, id);
    if (value == NULL || burin_run_request_get_given(request, id) != NULL ||
        g_hash_table_contains(self->outputs, GUINT_TO_POINTER(id)))
      continue;
    BurinDeclaration *output = burin_value_get_output(value);
    if (output == NULL || burin_declaration_get_graph(output) != graph) {
      if (burin_value_get_graph(value) == NULL || burin_value_is_initializer(value))
        continue;
      if (types == NULL && burin_value_get_graph(value) != graph)
        types = burin_analysis_new_types(request->model, NULL, NULL, NULL);
      const char *obstacle = NULL;
      value = burin_value_hoist(value, burin_analysis_get_value_type(types, value), &obstacle);
      if (value == NULL) {
        g_hash_table_insert(self->obstacles, GUINT_TO_POINTER(id), (gpointer)obstacle);
        continue;
      }
      output = burin_declaration_new(value, burin_value_get_stored_type(value));
      has_new_output = TRUE;
    }
    g_ptr_array_add(outputs, output);
    g_hash_table_insert(self->outputs, GUINT_TO_POINTER(id), g_strdup(burin_value_get_name(value)));
  }

  gboolean lacks_output = FALSE;
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    lacks_output |= !g_hash_table_contains(
        self->outputs, GUINT_TO_POINTER(burin_object_get_id(burin_declaration_get_value(output))));
  if (!has_new_output && !lacks_output)
    return FALSE;
  burin_list_assign(burin_graph_get_outputs(graph), outputs);
  self->is_idle = outputs->len == 0;
  return TRUE;
}

static gboolean
is_read(BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) &&
        burin_value_get_n_uses(burin_node_get_output(node, i)) > 0)
      return TRUE;
  return FALSE;
}

/* A runtime refuses a whole model for one node that it cannot run, needed or not. */
static void
prune(BurinGraph *graph)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  for (guint i = nodes->len; i-- > 0;) {
    BurinNode *node = nodes->pdata[i];
    if (!is_read(node))
      burin_list_remove(burin_graph_get_nodes(graph), node);
    for (guint j = 0; is_read(node) && burin_node_get_subgraph(node, j) != NULL; j++)
      prune(burin_node_get_subgraph(node, j));
  }

  g_autoptr(GPtrArray) weights = g_ptr_array_new();
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    if (burin_value_get_n_uses(value) > 0 || burin_value_get_input(value) != NULL)
      g_ptr_array_add(weights, value);
  burin_list_assign(burin_graph_get_initializers(graph), weights);
  g_autoptr(GPtrArray) infos = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, info, burin_graph_get_value_infos(graph))
    if (burin_value_get_graph(burin_declaration_get_value(info)) != NULL)
      g_ptr_array_add(infos, info);
  burin_list_assign(burin_graph_get_value_infos(graph), infos);
}

BurinTailoredModel *
burin_tailored_model_new(const BurinRunRequest *request, GError **error)
{
  g_autoptr(BurinTailoredModel) self = g_new(BurinTailoredModel, 1);
  *self = (BurinTailoredModel){
      .model = burin_model_copy(request->model),
      .feeds = burin_named_data_new(),
      .outputs = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .obstacles = g_hash_table_new(NULL, NULL),
  };
  give_names(self->model);
  tell_namesakes_apart(self->model);
  gboolean has_other_flow = request->skipped->len > 0;
  for (guint i = 0; i < request->skipped->len; i++) {
    BurinNode *node = burin_model_lookup(self->model, g_array_index(request->skipped, guint, i));
    if (node != NULL)
      skip_node(node);
  }
  if (!add_feeds(self, request, &has_other_flow, error))
    return NULL;
  gboolean has_other_outputs = set_outputs(self, request);
  if (has_other_flow)
    forget_shapes(self->model);
  if (has_other_flow || has_other_outputs)
    prune(burin_model_get_graph(self->model));
  return g_steal_pointer(&self);
}
