/* Commands on the inputs and outputs of graphs, and on stored types. */

#include "edit/commands/burin-request.h"
#include "edit/files/burin-name-list.h"
#include "edit/surgery/burin-tidy.h"

/* The value's entry among the inputs or outputs. */
static BurinDeclaration *
find_entry(BurinRequest *request, const char *word, gboolean is_output)
{
  BurinValue *value = burin_request_value(request, word);
  if (!value)
    return NULL;
  BurinDeclaration *entry =
      is_output ? burin_value_get_output(value) : burin_value_get_input(value);
  if (!entry)
    burin_fail(request->error, is_output ? _("“%s” is not an output") : _("“%s” is not an input"),
               word);
  return entry;
}

static BurinList *
list_of(BurinDeclaration *entry, gboolean is_output)
{
  BurinGraph *graph = burin_declaration_get_graph(entry);
  return is_output ? burin_graph_get_outputs(graph) : burin_graph_get_inputs(graph);
}

static gboolean
remove_entry(BurinRequest *request, gboolean is_output)
{
  BurinDeclaration *entry = find_entry(request, request->words[0], is_output);
  if (entry)
    burin_list_remove(list_of(entry, is_output), entry);
  return entry != NULL;
}

static gboolean
move_entry(BurinRequest *request, gboolean is_output)
{
  BurinDeclaration *entry = find_entry(request, request->words[0], is_output);
  BurinList *list = entry ? list_of(entry, is_output) : NULL;
  gint64 position;
  if (!list ||
      !burin_request_int(request, request->words[1], 0, burin_list_length(list) - 1, &position))
    return FALSE;
  if (burin_list_find(list, entry) != position) {
    burin_list_remove(list, entry);
    burin_list_insert(list, position, entry);
  }
  return TRUE;
}

static gboolean
remove_input(BurinRequest *request)
{
  return remove_entry(request, FALSE);
}

static gboolean
remove_output(BurinRequest *request)
{
  return remove_entry(request, TRUE);
}

static gboolean
move_input(BurinRequest *request)
{
  return move_entry(request, FALSE);
}

static gboolean
move_output(BurinRequest *request)
{
  return move_entry(request, TRUE);
}

static gboolean
add_input(BurinRequest *request)
{
  BurinGraph *graph = burin_request_graph(request, NULL);
  BurinValue *value = burin_request_new_value(request, graph, request->words[0]);
  g_autofree char *text = burin_request_dup_rest(request, 1);
  g_autoptr(BurinType) type = value ? burin_type_parse(text, request->error) : NULL;
  if (type)
    burin_list_append(burin_graph_get_inputs(graph), burin_declaration_new(value, type));
  return type != NULL;
}

static gboolean
check_visible(BurinRequest *request, BurinValue *value, BurinGraph *graph)
{
  BurinGraph *home = burin_value_get_graph(value);
  BurinNode *owner = burin_graph_get_owner(graph);
  if (!home || !burin_graph_contains(home, graph))
    return burin_fail(request->error, _("“%s” is not defined in that graph"),
                      burin_value_get_name(value));
  return home == graph || burin_request_check_link(request, value, owner);
}

static gboolean
add_output(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  BurinGraph *graph = burin_request_graph(request, value ? burin_value_get_graph(value) : NULL);
  if (!graph || !check_visible(request, value, graph))
    return FALSE;
  if (burin_value_get_output(value) && burin_value_get_graph(value) == graph)
    return burin_fail(request->error, _("“%s” is an output already"), request->words[0]);

  BurinType *type = burin_analysis_get_value_type(burin_model_get_types(request->model), value);
  if (burin_value_get_graph(value) != graph)
    value = burin_node_get_output(burin_graph_add_node(graph, NULL, "Identity", 1, &value), 0);
  BurinDeclaration *output = burin_declaration_new(value, burin_value_get_stored_type(value));
  burin_output_store_type(output, type);
  burin_list_append(burin_graph_get_outputs(graph), output);
  return TRUE;
}

static gboolean
connect_output(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  BurinDeclaration *output = find_entry(request, request->words[1], TRUE);
  if (!output || !check_visible(request, value, burin_declaration_get_graph(output)))
    return FALSE;
  BurinAnalysis *types = burin_model_get_types(request->model);
  BurinType *type = burin_analysis_get_value_type(types, value);
  BurinType *former = burin_analysis_get_value_type(types, burin_declaration_get_value(output));
  if (!burin_type_is_resolved(type) || !burin_type_equal(type, former))
    burin_output_store_type(output, type);
  burin_output_feed(output, value);
  return TRUE;
}

static gboolean
store_type(BurinRequest *request, BurinValue *value, BurinType *type)
{
  BurinGraph *graph = burin_value_get_graph(value);
  BurinDeclaration *entries[] = {burin_value_get_input(value), burin_value_get_output(value),
                                 burin_value_get_info(value)};
  if (!graph)
    return burin_fail(request->error, _("“%s” is not defined"), burin_value_get_name(value));
  for (guint i = 0; i < G_N_ELEMENTS(entries); i++)
    if (entries[i])
      burin_declaration_set_stored_type(entries[i], type);
  if (!entries[0] && !entries[1] && !entries[2])
    burin_list_append(burin_graph_get_value_infos(graph), burin_declaration_new(value, type));

  BurinWeight *weight = burin_value_get_weight(value);
  BurinType *actual =
      weight ? burin_weight_get_tensor_type(weight)
             : burin_analysis_get_value_type(burin_model_get_types(request->model), value);
  g_autoptr(BurinType) meant = burin_type_interpret(type, NULL);
  g_autoptr(BurinType) both = NULL;
  g_autofree char *text = burin_type_to_string(actual);
  return burin_type_unify(meant, actual, &both) ||
         burin_fail(request->error, _("“%s” is %s, which that type contradicts"),
                    burin_value_get_name(value), text);
}

static gboolean
set_type(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  g_autofree char *text = burin_request_dup_rest(request, 1);
  g_autoptr(BurinType) type = value ? burin_type_parse(text, request->error) : NULL;
  return type && store_type(request, value, type);
}

static gboolean
set_dim(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  const BurinType *old = value ? burin_value_get_stored_type(value) : NULL;
  const char *word = request->words[2];
  gint64 axis, size;
  if (value && (!old || old->rank <= 0))
    return burin_fail(request->error, _("“%s” has no stored axes; use set-type"),
                      request->words[0]);
  if (!value || !burin_request_int(request, request->words[1], -old->rank, old->rank - 1, &axis))
    return FALSE;

  g_autoptr(BurinType) type = burin_type_new(old->kind, old->dtype, NULL, old->rank, old->dims);
  BurinDim *dim = &type->dims[axis < 0 ? axis + old->rank : axis];
  if (!*word || g_str_equal(word, "?") || g_str_equal(word, "-1"))
    *dim = burin_dim_unknown();
  else if (word[strspn(word, "0123456789+-.,")] != '\0')
    *dim = burin_dim_symbol(word);
  else if (burin_request_int(request, word, 0, BURIN_MAX_ELEMENTS, &size))
    *dim = burin_dim(size);
  return !*request->error && store_type(request, value, type);
}

static gboolean
is_worth_storing(const BurinType *type)
{
  return type && (burin_type_is_tensor(type) ? type->dtype != 0 : is_worth_storing(type->item));
}

static gboolean
store_types(BurinRequest *request)
{
  g_autoptr(BurinAnalysis) types =
      burin_request_option(request, "--name-unknown")
          ? burin_analysis_new_named(request->model, NULL, NULL, FALSE, NULL)
          : burin_analysis_ref(burin_model_get_types(request->model));
  g_autoptr(GPtrArray) values = burin_model_dup_values(request->model);
  for (guint i = 0; i < values->len; i++) {
    BurinValue *value = values->pdata[i];
    BurinGraph *graph = burin_value_get_graph(value);
    BurinType *type = burin_analysis_get_value_type(types, value);
    BurinDeclaration *output = burin_value_get_output(value);
    BurinDeclaration *entry = output ? output : burin_value_get_info(value);
    /* A function's types hold for the calls that there are now, not for the function. */
    if (!is_worth_storing(type) || burin_graph_get_function(graph) ||
        (!output &&
         (burin_request_option(request, "--outputs") || !burin_value_get_producer(value))))
      continue;
    if (!entry) {
      entry = burin_declaration_new(value, NULL);
      burin_list_append(burin_graph_get_value_infos(graph), entry);
    }
    burin_output_store_type(entry, type);
  }
  return TRUE;
}

static gboolean
is_wrong(BurinAnalysis *types, BurinDeclaration *entry, BurinType **actual)
{
  BurinValue *value = burin_declaration_get_value(entry);
  BurinWeight *weight = burin_value_get_weight(value);
  g_autoptr(BurinType) stored =
      burin_type_interpret(burin_declaration_get_stored_type(entry), NULL);
  g_autoptr(BurinType) both = NULL;
  *actual =
      weight ? burin_weight_get_tensor_type(weight) : burin_analysis_get_value_type(types, value);
  return !burin_type_unify(stored, *actual, &both);
}

static void
correct_entries(BurinAnalysis *types, BurinList *entries)
{
  BurinType *actual;
  BURIN_FOR_EACH (BurinDeclaration, entry, entries)
    if (is_wrong(types, entry, &actual))
      burin_output_store_type(entry, actual);
}

static gboolean
drop_types(BurinRequest *request)
{
  g_autoptr(BurinAnalysis) types = burin_analysis_ref(burin_model_get_types(request->model));
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(request->model);
  for (guint i = 0; i < graphs->len; i++) {
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    BurinType *actual;
    BURIN_FOR_EACH (BurinDeclaration, info, burin_graph_get_value_infos(graphs->pdata[i]))
      if (!burin_request_option(request, "--all") && !is_wrong(types, info, &actual))
        g_ptr_array_add(kept, info);
    burin_list_assign(burin_graph_get_value_infos(graphs->pdata[i]), kept);
    correct_entries(types, burin_graph_get_inputs(graphs->pdata[i]));
    correct_entries(types, burin_graph_get_outputs(graphs->pdata[i]));
  }
  return TRUE;
}

/* Takes those from the graph's inputs for which @goes holds, and adds their values to @removed. */
static void
remove_inputs(BurinGraph *graph, gboolean (*goes)(BurinValue *value), GPtrArray *removed)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    if (goes(value))
      g_ptr_array_add(removed, value);
    else
      g_ptr_array_add(kept, input);
  }
  burin_list_assign(burin_graph_get_inputs(graph), kept);
}

static gboolean
is_unused(BurinValue *value)
{
  return burin_value_get_n_uses(value) == 0;
}

static gboolean
prune(BurinRequest *request)
{
  burin_model_prune(request->model);
  if (!burin_request_option(request, "--inputs"))
    return TRUE;
  g_autoptr(GPtrArray) removed = g_ptr_array_new();
  remove_inputs(burin_model_get_graph(request->model), is_unused, removed);
  g_autofree char *names = burin_values_dup_name_list(removed, BURIN_NAMES_IN_SENTENCE);
  if (removed->len > 0)
    burin_request_notice(
        request,
        ngettext("Removes %u unused input: %s.", "Removes %u unused inputs: %s.", removed->len),
        removed->len, names);
  return TRUE;
}

static gboolean
freeze_defaults(BurinRequest *request)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(request->model);
  g_autoptr(GPtrArray) frozen = g_ptr_array_new();
  /* Before IR version 4 every initializer has to be an input, in subgraphs too. From then on a
   * subgraph's inputs are just those that its node feeds. */
  gboolean is_old = burin_model_get_ir_version(request->model) < 4;
  for (guint i = 0; i < (is_old ? graphs->len : 1); i++)
    remove_inputs(graphs->pdata[i], burin_value_is_initializer, frozen);
  if (frozen->len == 0)
    return TRUE;

  g_autofree char *names = burin_values_dup_name_list(frozen, BURIN_NAMES_IN_SENTENCE);
  burin_request_notice(request,
                       ngettext("%u initializer stops being an input: %s.",
                                "%u initializers stop being inputs: %s.", frozen->len),
                       frozen->len, names);
  if (is_old)
    burin_request_notice(request, _("The IR version becomes 4, the first that allows this."));
  burin_model_raise_ir_version(request->model, 4);
  return TRUE;
}

const BurinVerbSpec burin_interface_verbs[] = {
    {"add-input", "NAME TYPE... [--in GRAPH]", add_input, BURIN_VERB_ADD_INPUT,
     BURIN_VERB_IS_SHORT | BURIN_VERB_SELECTS_NEW},
    {"remove-input", "VALUE", remove_input, BURIN_VERB_REMOVE_INPUT, BURIN_VERB_IS_SHORT},
    {"move-input", "VALUE POSITION", move_input, BURIN_VERB_MOVE_INPUT, BURIN_VERB_IS_SHORT},
    {"add-output", "VALUE [--in GRAPH]", add_output, BURIN_VERB_ADD_OUTPUT, BURIN_VERB_IS_SHORT},
    {"remove-output", "VALUE", remove_output, BURIN_VERB_REMOVE_OUTPUT, BURIN_VERB_IS_SHORT},
    {"move-output", "VALUE POSITION", move_output, BURIN_VERB_MOVE_OUTPUT, BURIN_VERB_IS_SHORT},
    {"connect-output", "VALUE OUTPUT", connect_output, BURIN_VERB_CONNECT_OUTPUT,
     BURIN_VERB_IS_SHORT},
    {"set-type", "VALUE TYPE...", set_type, BURIN_VERB_SET_TYPE, BURIN_VERB_IS_SHORT},
    {"set-dim", "INPUT AXIS SIZE_OR_NAME", set_dim, BURIN_VERB_SET_DIM, BURIN_VERB_IS_SHORT},
    {"store-types", "[--outputs] [--name-unknown]", store_types, BURIN_VERB_STORE_TYPES},
    {"drop-types", "[--all]", drop_types, BURIN_VERB_DROP_TYPES},
    {"prune", "[--inputs]", prune, BURIN_VERB_PRUNE},
    {"freeze-defaults", "", freeze_defaults, BURIN_VERB_FREEZE_DEFAULTS, BURIN_VERB_KEEPS_MEANING},
    {NULL},
};
