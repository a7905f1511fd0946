/* Attributes, graphs, functions and the model. */
#include "analysis/burin-versions.h"
#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-tidy.h"
#include "edit/text/burin-builder.h"
#include "ops/schema/burin-catalog.h"

/* The oldest that needs no initializer to be an input and that every runtime in use still reads. */
#define LEAST_IR_VERSION 7

static BurinAttribute *
build_item_list(BurinBuilder *self, const BurinKeywordSyntax *keyword, BurinAttributeKind kind)
{
  static const BurinAttributeKind kinds[] = {[BURIN_SYNTAX_TENSOR] = BURIN_ATTRIBUTE_TENSOR,
                                             [BURIN_SYNTAX_TYPE] = BURIN_ATTRIBUTE_TYPE,
                                             [BURIN_SYNTAX_GRAPH] = BURIN_ATTRIBUTE_GRAPH,
                                             [BURIN_SYNTAX_LIST] = BURIN_ATTRIBUTE_UNDEFINED};
  gboolean is_list = keyword->value->kind == BURIN_SYNTAX_LIST;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  kind = kind ? kind : kinds[keyword->value->kind];
  for (guint i = 0; i < (is_list ? keyword->value->items->len : 1); i++) {
    const BurinSyntax *item = is_list ? keyword->value->items->pdata[i] : keyword->value;
    if (kinds[item->kind] != burin_attribute_kind_item(kind)) {
      burin_scanner_fail(self->scanner, item->at, _("“%s” takes %s"), keyword->name,
                         burin_attribute_kind_name(kind));
      return NULL;
    }
    g_ptr_array_add(items, item->graph    ? (gpointer)burin_graph_new(self->model, keyword->name)
                           : item->weight ? (gpointer)item->weight
                                          : item->type);
  }
  return burin_attribute_new(keyword->name, kind, items->len, items->pdata);
}

static BurinTensor *
read_constant(BurinBuilder *self, const BurinSyntax *syntax, BurinAttributeKind kind)
{
  BurinOutcome operand = {NULL};
  if (syntax->kind == BURIN_SYNTAX_QUOTED)
    return burin_builder_read_word(self, syntax);
  if (syntax->kind != BURIN_SYNTAX_NAME)
    return burin_build_expression(self, syntax).literal;
  BurinDType dtype = burin_dtype_from_name(syntax->name);
  if (burin_builder_look_up(self, syntax->name, &operand) && operand.literal)
    return operand.literal;
  if (kind == BURIN_ATTRIBUTE_STRING)
    return burin_builder_read_word(self, &(BurinSyntax){BURIN_SYNTAX_QUOTED, .name = syntax->name});
  if (dtype)
    return burin_scanner_keep(self->scanner, burin_tensor_new_scalar(BURIN_DTYPE_INT64, dtype),
                              (GDestroyNotify)burin_tensor_unref);
  return burin_builder_read_word(self, syntax);
}

BurinAttribute *
burin_build_attribute(BurinBuilder *self, const BurinKeywordSyntax *keyword,
                      const BurinAttributeSpec *spec)
{
  const BurinSyntax *syntax = keyword->value;
  BurinAttributeKind kind = keyword->kind ? keyword->kind : spec->kind;
  GError *error = NULL;
  if (self->scanner->error)
    return NULL;
  if (syntax->kind == BURIN_SYNTAX_REFERENCE) {
    if (self->types && !burin_graph_get_function(self->scope->graph))
      burin_scanner_fail(self->scanner, syntax->at,
                         _("only a function has attributes to refer to"));
    return burin_attribute_new_reference(keyword->name, kind, syntax->name);
  }
  if (syntax->kind == BURIN_SYNTAX_TENSOR || syntax->kind > BURIN_SYNTAX_INDEX)
    return build_item_list(self, keyword, kind);

  BurinTensor *literal = read_constant(self, syntax, kind);
  if (!literal) {
    burin_scanner_fail(self->scanner, syntax->at,
                       spec->kind && burin_attribute_spec_is_dtype(spec)
                           ? _("“%s” takes an element type, such as float")
                           : _("“%s” is an attribute, and takes a constant"),
                       keyword->name);
    return NULL;
  }
  gboolean narrows = literal->dtype == BURIN_DTYPE_FLOAT64 &&
                     (kind == BURIN_ATTRIBUTE_TENSOR || (!kind && literal->rank > 1));
  g_autoptr(BurinTensor) typed =
      burin_tensor_convert(literal, narrows ? BURIN_DTYPE_FLOAT32 : literal->dtype, &error);
  BurinAttribute *attribute =
      typed ? burin_attribute_new_from_tensor(keyword->name, kind, typed, &error) : NULL;
  if (!attribute)
    burin_scanner_fail_from(self->scanner, syntax->at, error);
  return attribute;
}

void
burin_build_bodies(BurinBuilder *self, BurinAttribute *attribute, const BurinSyntax *syntax)
{
  BurinGraph *graph;
  for (guint i = 0; (graph = burin_attribute_get_graph(attribute, i)); i++)
    burin_build_graph(self, graph,
                      syntax->graph ? syntax->graph
                                    : ((BurinSyntax *)syntax->items->pdata[i])->graph);
}

static BurinType *
dup_without_axis(BurinType *type, gint64 axis)
{
  BurinDim dims[BURIN_MAX_RANK];
  if (!burin_type_is_tensor(type) || axis < -type->rank || axis >= type->rank)
    return type ? burin_type_new(type->kind, type->dtype, type->item, -1, NULL) : NULL;
  axis += axis < 0 ? type->rank : 0;
  for (int i = 0; i < type->rank - 1; i++)
    dims[i] = type->dims[i + (i >= axis)];
  return burin_type_new_tensor(type->dtype, type->rank - 1, dims);
}

/* What the node that holds a body hands to its input @index. */
static BurinType *
dup_body_input_type(BurinBuilder *self, BurinNode *owner, guint index)
{
  BurinType *given = burin_builder_get_type(self, burin_node_get_input(owner, index));
  if (burin_node_is(owner, "Loop") && index < 2)
    return burin_type_new_tensor(index == 0 ? BURIN_DTYPE_INT64 : BURIN_DTYPE_BOOL, 0, NULL);
  if (burin_node_is(owner, "Loop"))
    return given ? burin_type_new(given->kind, given->dtype, given->item, -1, NULL) : NULL;
  if (burin_node_is(owner, "SequenceMap"))
    return burin_type_ref(given && given->item ? given->item : given);
  if (!burin_node_is(owner, "Scan"))
    return NULL;
  gint64 scanned = (gint64)index - burin_node_get_n_inputs(owner) +
                   CLAMP(burin_node_get_int(owner, "num_scan_inputs", 0), 0, G_MAXINT);
  BurinAttribute *axes = burin_node_find_attribute(owner, "scan_input_axes");
  if (scanned < 0)
    return burin_type_ref(given);
  gboolean has_axis = burin_attribute_get_ints(axes) && scanned < burin_attribute_get_count(axes);
  return dup_without_axis(given, has_axis ? burin_attribute_get_ints(axes)[scanned] : 0);
}

static void
add_initializer(BurinBuilder *self, BurinGraph *graph, BurinValue *value,
                const BurinEntrySyntax *entry)
{
  if (burin_graph_get_function(graph) && !burin_graph_get_owner(graph)) {
    burin_scanner_fail(self->scanner, entry->at, _("a function cannot have initializers"));
    return;
  }
  burin_value_set_weight(value, entry->weight);
  burin_list_append(burin_graph_get_initializers(graph), value);
}

static void
declare_sources(BurinBuilder *self, BurinGraph *graph, const BurinGraphSyntax *syntax)
{
  BurinNode *owner = burin_graph_get_owner(graph);
  for (guint i = 0; i < syntax->inputs->len + syntax->extras->len; i++) {
    gboolean is_input = i < syntax->inputs->len;
    const BurinEntrySyntax *entry =
        is_input ? syntax->inputs->pdata[i] : syntax->extras->pdata[i - syntax->inputs->len];
    if (!is_input && !entry->weight)
      continue;
    BurinOutcome *same = is_input ? NULL : g_hash_table_lookup(self->scope->names, entry->name);
    BurinValue *value = same && !burin_value_is_initializer(same->value)
                            ? same->value
                            : burin_builder_define(self, entry);
    value = value ? value : burin_value_new(self->model, "");
    g_autoptr(BurinType) type = !entry->type && owner && self->scanner->is_extended
                                    ? dup_body_input_type(self, owner, i)
                                    : burin_type_ref(entry->type);
    if (is_input && !type && self->types && graph == burin_model_get_graph(self->model))
      burin_scanner_fail(self->scanner, entry->at,
                         _("the input “%s” needs a type, as in float[N,3]"), entry->name);
    if (is_input && syntax->parameters && type)
      burin_list_append(burin_graph_get_value_infos(graph), burin_declaration_new(value, type));
    if (is_input)
      burin_list_append(burin_graph_get_inputs(graph), burin_declaration_new(value, type));
    if (entry->weight)
      add_initializer(self, graph, value, entry);
    if (self->types)
      burin_analysis_add_source(self->types, value);
  }
}

static BurinOutcome
find_named(BurinBuilder *self, const BurinEntrySyntax *entry)
{
  return burin_build_expression(self, &(BurinSyntax){BURIN_SYNTAX_NAME, entry->at, entry->name});
}

static void
declare_output(BurinBuilder *self, BurinGraph *graph, const BurinEntrySyntax *entry)
{
  BurinOutcome operand = find_named(self, entry);
  BurinValue *value =
      burin_builder_materialize(self, operand, entry->type ? entry->type->dtype : 0);
  gboolean is_main = graph == burin_model_get_graph(self->model);
  if (!value) {
    burin_scanner_fail(self->scanner, entry->at, _("expected %s"), _("a name"));
    return;
  }
  if (operand.literal && is_main)
    burin_builder_make_way(self, entry->name);
  /* Runtimes want each output of a body to be made by one of its nodes. */
  if (operand.literal || (self->scanner->is_extended && !is_main &&
                          (burin_value_get_graph(value) != graph ||
                           !burin_value_get_producer(value) || burin_value_get_output(value))))
    value = burin_builder_add_node(self, "Identity", value, NULL,
                                   is_main ? burin_value_new(self->model, entry->name) : NULL);
  BurinDeclaration *output = burin_declaration_new(value, entry->type);
  burin_list_append(burin_graph_get_outputs(graph), output);

  BurinType *inferred = burin_builder_get_type(self, value);
  g_autoptr(BurinType) stored = burin_type_interpret(entry->type, NULL);
  g_autoptr(BurinType) both = NULL;
  g_autofree char *text = burin_type_to_string(inferred);
  if (!burin_type_unify(stored, inferred, &both))
    burin_scanner_fail(self->scanner, entry->at, _("“%s” is %s, which that type contradicts"),
                       entry->name, text);
  if (!entry->type && (is_main || (self->scanner->is_extended && burin_graph_get_owner(graph))))
    burin_declaration_set_stored_type(output, inferred);
  if (!entry->type && is_main && self->types && !inferred)
    burin_scanner_fail(self->scanner, entry->at,
                       _("the type of “%s” cannot be inferred, so give it"), entry->name);
}

void
burin_build_graph(BurinBuilder *self, BurinGraph *graph, const BurinGraphSyntax *syntax)
{
  BurinNamespace scope;
  guint depth = 0;
  for (BurinGraph *outer = graph; (outer = burin_graph_get_outer(outer));)
    depth++;
  if (depth > BURIN_MAX_NESTING)
    burin_scanner_fail(self->scanner, syntax->at, _("this nests deeper than the limit of %d"),
                       BURIN_MAX_NESTING);
  if (self->scanner->error)
    return;
  if (syntax->name && !syntax->parameters)
    burin_object_set_text(graph, BURIN_TEXT_NAME, syntax->name);
  burin_builder_push(self, &scope, graph, TRUE);
  declare_sources(self, graph, syntax);

  g_autoptr(GHashTable) hints = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < syntax->extras->len; i++) {
    BurinEntrySyntax *entry = syntax->extras->pdata[i];
    if (!entry->weight)
      g_hash_table_insert(hints, (gpointer)entry->name, entry);
  }
  for (guint i = 0; i < syntax->statements->len && !self->scanner->error; i++) {
    const BurinStatementSyntax *statement = syntax->statements->pdata[i];
    burin_build_statement(self, statement);
    /* A stored type tells what an unknown operator gives, which later statements need. */
    for (guint j = 0; j < statement->targets->len; j++) {
      const char *name = ((BurinEntrySyntax *)statement->targets->pdata[j])->name;
      BurinEntrySyntax *hint = g_hash_table_lookup(hints, name);
      BurinOutcome *defined = hint ? g_hash_table_lookup(scope.names, name) : NULL;
      if (!defined || !defined->value || !g_hash_table_remove(hints, name))
        continue;
      burin_list_append(burin_graph_get_value_infos(graph),
                        burin_declaration_new(defined->value, hint->type));
      if (self->types && burin_value_get_producer(defined->value))
        burin_analysis_add_node(self->types, burin_value_get_producer(defined->value));
    }
  }
  for (guint i = 0; i < syntax->outputs->len; i++)
    declare_output(self, graph, syntax->outputs->pdata[i]);
  for (guint i = 0; i < syntax->extras->len; i++) {
    BurinEntrySyntax *entry = syntax->extras->pdata[i];
    BurinOutcome operand = {NULL};
    if (entry->weight || !g_hash_table_contains(hints, entry->name))
      continue;
    if (!burin_builder_look_up(self, entry->name, &operand) || !operand.value)
      operand.value = burin_value_new(self->model, entry->name);
    burin_list_append(burin_graph_get_value_infos(graph),
                      burin_declaration_new(operand.value, entry->type));
  }
  burin_builder_pop(self);
}

static void
apply_header(gpointer object, const BurinGraphSyntax *syntax)
{
  for (BurinText text = 0; text < BURIN_N_TEXTS; text++)
    if (syntax->texts[text])
      burin_object_set_text(object, text, syntax->texts[text]);
  burin_object_set_metadata(object, syntax->metadata);
}

static void
declare_function(BurinBuilder *self, const BurinGraphSyntax *syntax)
{
  BurinFunction *function =
      burin_function_new(self->model, syntax->opsets ? "" : BURIN_LOCAL_DOMAIN, syntax->name);
  g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  g_autoptr(GPtrArray) defaults = g_ptr_array_new_with_free_func(g_object_unref);
  BurinNamespace scope;
  apply_header(function, syntax);
  if (self->types &&
      burin_model_find_function(self->model, burin_object_get_text(function, BURIN_TEXT_DOMAIN),
                                syntax->name, syntax->texts[BURIN_TEXT_OVERLOAD]))
    burin_scanner_fail(self->scanner, syntax->at, _("the name “%s” is taken"), syntax->name);
  burin_function_set_opsets(function, syntax->opsets);
  burin_list_append(burin_model_get_functions(self->model), function);
  burin_builder_push(self, &scope, burin_function_get_body(function), TRUE);
  for (guint i = 0; i < syntax->parameters->len; i++) {
    const BurinKeywordSyntax *keyword = syntax->parameters->pdata[i];
    BurinAttribute *fallback =
        keyword->value ? burin_build_attribute(self, keyword, &(BurinAttributeSpec){keyword->name})
                       : NULL;
    if (fallback && burin_attribute_get_graph(fallback, 0))
      burin_scanner_fail(self->scanner, keyword->at, _("a graph cannot be a default in text"));
    if (fallback)
      g_ptr_array_add(defaults, fallback);
    else
      g_array_append_vals(names, &(BurinEntry){keyword->name}, 1);
  }
  burin_builder_pop(self);
  g_autoptr(BurinEntries) parameters =
      burin_entries_new(names->len, (BurinEntry *)(gpointer)names->data);
  burin_function_set_parameters(function, parameters);
  burin_function_set_defaults(function, defaults->len, (BurinAttribute **)defaults->pdata);
}

static void
leave_out_the_needless(BurinModel *model)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    BurinValue *source = burin_node_get_input(node, 0), *result = burin_node_get_output(node, 0);
    if (burin_node_is(node, "Identity") && source && result &&
        burin_value_can_replace_freely(result, source))
      burin_value_replace(result, source);
  }
  burin_model_prune(model);
  for (guint i = 0; i < graphs->len; i++) {
    BurinList *infos = burin_graph_get_value_infos(graphs->pdata[i]);
    for (guint j = burin_list_length(infos); j-- > 0;)
      if (!burin_value_get_graph(burin_declaration_get_value(burin_list_at(infos, j))))
        burin_list_remove(infos, burin_list_at(infos, j));
    burin_graph_number_nodes(graphs->pdata[i], 0);
  }
}

void
burin_build_model(BurinBuilder *self, GPtrArray *graphs)
{
  const BurinGraphSyntax *header = graphs->pdata[0];
  BurinModel *model = self->model;
  BurinGraph *graph = burin_model_get_graph(model);
  apply_header(model, header);
  burin_model_set_opsets(model, header->opsets);
  burin_model_set_model_version(model, header->model_version);
  burin_model_set_ir_version(model, header->ir_version ? header->ir_version : LEAST_IR_VERSION);
  burin_object_set_text(graph, BURIN_TEXT_NAME, "main");
  if (!header->opsets)
    burin_graph_import_domain(graph, "", 0);

  for (guint i = 1; i < graphs->len; i++)
    declare_function(self, graphs->pdata[i]);
  for (guint i = 1; i <= graphs->len; i++) {
    BurinFunction *function = burin_list_at(burin_model_get_functions(model), i - 1);
    burin_build_graph(self, function ? burin_function_get_body(function) : graph,
                      graphs->pdata[i % graphs->len]);
    g_hash_table_remove_all(self->undefined);
  }
  if (self->scanner->error)
    return;
  if (self->scanner->is_extended)
    leave_out_the_needless(model);
  if (!header->ir_version) {
    BurinVersionNeed need = burin_model_find_version_need(model);
    g_free(need.reason);
    burin_model_raise_ir_version(model, need.version);
  }
}
