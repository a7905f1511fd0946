/* Names, constants and statements. */
#include "edit/text/burin-builder.h"

#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-attribute-text.h"

#include <math.h>

#define CONSTANT_STEM "const"
/* Larger constants from earlier edits are not read in search of an equal. */
#define MAX_SHARED_ELEMENTS 4096

void
burin_builder_init_with_types(BurinBuilder *self, BurinModel *model, BurinAnalysis *types)
{
  *self = (BurinBuilder){.model = model, .types = types};
  self->constants = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
  self->unnamed = g_hash_table_new(NULL, NULL);
  self->undefined = g_hash_table_new(g_str_hash, g_str_equal);
}

void
burin_builder_init(BurinBuilder *self, BurinScanner *scanner, BurinModel *model, gboolean checked)
{
  BurinAnalysis *types =
      checked ? burin_analysis_new_types(model, burin_model_get_types(model), NULL, NULL) : NULL;
  burin_builder_init_with_types(self, model, types);
  self->scanner = scanner;
}

void
burin_builder_clear(BurinBuilder *self)
{
  g_clear_pointer(&self->types, burin_analysis_unref);
  g_clear_pointer(&self->constants, g_hash_table_unref);
  g_clear_pointer(&self->unnamed, g_hash_table_unref);
  g_clear_pointer(&self->undefined, g_hash_table_unref);
}

void
burin_builder_push(BurinBuilder *self, BurinNamespace *scope, BurinGraph *graph, gboolean is_new)
{
  *scope = (BurinNamespace){graph, NULL, self->scope};
  if (is_new)
    scope->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->scope = scope;
}

void
burin_builder_pop(BurinBuilder *self)
{
  g_clear_pointer(&self->scope->names, g_hash_table_unref);
  self->scope = self->scope->outer;
}

gboolean
burin_builder_look_up(BurinBuilder *self, const char *name, BurinOutcome *operand)
{
  for (BurinNamespace *scope = self->scope; scope; scope = scope->outer) {
    BurinOutcome *bound = scope->names ? g_hash_table_lookup(scope->names, name) : NULL;
    BurinValue *value = scope->names ? NULL : burin_graph_find_value(scope->graph, name);
    burin_imports_note_target(self->scanner->imports, value);
    if (bound || value) {
      *operand = bound ? *bound : (BurinOutcome){value};
      return TRUE;
    }
  }
  return FALSE;
}

void
burin_builder_bind(BurinBuilder *self, const char *name, BurinOutcome operand)
{
  if (self->scope->names)
    g_hash_table_insert(self->scope->names, g_strdup(name), g_memdup2(&operand, sizeof operand));
}

BurinValue *
burin_builder_new_value(BurinBuilder *self, const char *stem)
{
  BurinValue *value = burin_value_new_unique(self->model, stem);
  g_hash_table_add(self->unnamed, value);
  return value;
}

void
burin_builder_adopt_names(BurinBuilder *self, guint first_id)
{
  BurinFunction *function = burin_graph_get_function(self->scope->graph);
  for (guint id = first_id; id < burin_model_get_n_ids(self->model); id++) {
    gpointer object = burin_model_lookup(self->model, id);
    BurinGraph *home = BURIN_IS_VALUE(object) ? burin_value_get_graph(object) : NULL;
    if (home && burin_graph_get_function(home) == function)
      g_hash_table_add(self->unnamed, object);
  }
}

/* A command between two statements may have renamed the value, or made it a port of the model. */
static gboolean
has_made_up_name(BurinBuilder *self, BurinValue *value)
{
  gpointer id = GUINT_TO_POINTER(burin_object_get_id(value));
  const char *name = self->earlier_names ? g_hash_table_lookup(self->earlier_names, id) : NULL;
  gboolean is_port = burin_value_get_graph(value) == burin_model_get_graph(self->model) &&
                     (burin_value_get_input(value) || burin_value_get_output(value));
  return g_hash_table_contains(self->unnamed, value) ||
         (g_strcmp0(name, burin_value_get_name(value)) == 0 && !is_port);
}

/* Whether @name is free in a graph that was there before, once made-up names have given way. */
static gboolean
vacate(BurinBuilder *self, const char *name)
{
  BurinGraph *graph = self->scope->graph;
  if (!burin_graph_has_name_in_reach(graph, name))
    return TRUE;
  g_autoptr(GPtrArray) holders = burin_model_dup_values_named(self->model, name);
  for (guint i = 0; i < holders->len; i++) {
    if (has_made_up_name(self, holders->pdata[i])) {
      burin_value_rename_unique(holders->pdata[i]);
      g_hash_table_add(self->unnamed, holders->pdata[i]);
    }
  }
  return !burin_graph_has_name_in_reach(graph, name);
}

static gboolean
claim_name(BurinBuilder *self, const BurinEntrySyntax *entry)
{
  GHashTable *names = self->scope->names;
  if (self->types &&
      (names ? g_hash_table_contains(names, entry->name) : !vacate(self, entry->name)))
    return burin_scanner_fail(self->scanner, entry->at, _("the name “%s” is taken"), entry->name);
  return TRUE;
}

void
burin_builder_make_way(BurinBuilder *self, const char *name)
{
  g_autoptr(GPtrArray) holders =
      g_hash_table_size(self->unnamed) ? burin_model_dup_values_named(self->model, name) : NULL;
  for (guint i = 0; holders && i < holders->len; i++)
    if (g_hash_table_contains(self->unnamed, holders->pdata[i]))
      burin_value_rename_unique(holders->pdata[i]);
}

static void
give_name(BurinBuilder *self, BurinValue *value, const char *name)
{
  BurinOutcome hidden;
  burin_object_set_text(value, BURIN_TEXT_NAME, name);
  g_hash_table_remove(self->unnamed, value);
  /* The names in a lowering's text are made up too, and it makes them unique when it ends. */
  if (self->scope->names && !self->is_lowering)
    burin_builder_make_way(self, name);
  if (self->scope->names && self->scanner->is_extended &&
      burin_builder_look_up(self, name, &hidden)) {
    burin_value_rename_unique(value);
    g_hash_table_add(self->unnamed, value);
  }
  burin_builder_bind(self, name, (BurinOutcome){value});
}

BurinValue *
burin_builder_define(BurinBuilder *self, const BurinEntrySyntax *entry)
{
  gpointer value = NULL;
  if (!*entry->name)
    return NULL;
  claim_name(self, entry);
  if (!g_hash_table_steal_extended(self->undefined, entry->name, NULL, &value))
    value = burin_value_new(self->model, "");
  give_name(self, value, entry->name);
  return value;
}

BurinType *
burin_builder_get_type(BurinBuilder *self, BurinValue *value)
{
  return burin_analysis_get_value_type(self->types, value);
}

static void
note_constant(GHashTable *constants, BurinValue *value)
{
  if (!value || !g_str_has_prefix(burin_value_get_name(value), CONSTANT_STEM))
    return;
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  BurinTensor *tensor = weight && burin_weight_get_count(weight) <= MAX_SHARED_ELEMENTS
                            ? burin_weight_load(weight, NULL)
                            : NULL;
  if (tensor)
    g_hash_table_insert(constants, tensor, value);
}

static GHashTable *
get_constants(BurinBuilder *self, BurinGraph *graph)
{
  GHashTable *constants = g_hash_table_lookup(self->constants, graph);
  if (constants)
    return constants;
  constants = g_hash_table_new_full((GHashFunc)burin_tensor_hash, (GEqualFunc)burin_tensor_equal,
                                    (GDestroyNotify)burin_tensor_unref, NULL);
  g_hash_table_insert(self->constants, graph, constants);
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    note_constant(constants, value);
  return constants;
}

static BurinTensor *
dup_typed(BurinBuilder *self, BurinOutcome operand, BurinDType dtype)
{
  GError *error = NULL;
  if (!dtype)
    dtype = operand.literal->dtype == BURIN_DTYPE_FLOAT64 ? BURIN_DTYPE_FLOAT32
                                                          : operand.literal->dtype;
  BurinTensor *tensor = burin_tensor_convert_exactly(operand.literal, dtype, &error);
  if (!tensor)
    burin_scanner_fail_from(self->scanner, operand.at, error);
  return tensor;
}

static BurinValue *
share_constant(BurinBuilder *self, BurinTensor *tensor)
{
  BurinGraph *graph = self->scope->graph;
  while (burin_graph_get_outer(graph) && !burin_constant_stays_local(tensor->dtype, tensor->count))
    graph = burin_graph_get_outer(graph);
  GHashTable *constants = get_constants(self, graph);
  BurinValue *value = g_hash_table_lookup(constants, tensor);
  if (value && burin_value_get_graph(value))
    return value;
  g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
  value = burin_builder_new_value(self, CONSTANT_STEM);
  burin_graph_define_constant(graph, value, weight);
  if (self->types)
    burin_analysis_add_constant(self->types, value);
  g_hash_table_insert(constants, burin_tensor_ref(tensor), value);
  return value;
}

BurinValue *
burin_builder_materialize(BurinBuilder *self, BurinOutcome operand, BurinDType dtype)
{
  g_autoptr(BurinTensor) tensor = operand.literal ? dup_typed(self, operand, dtype) : NULL;
  return tensor ? share_constant(self, tensor) : operand.value;
}

BurinValue *
burin_builder_add_node(BurinBuilder *self, const char *op_type, BurinValue *first,
                       BurinValue *second, BurinValue *result)
{
  BurinNode *node = burin_graph_add_node(self->scope->graph, NULL, op_type, second ? 2 : 1,
                                         (BurinValue *[]){first, second});
  if (result)
    burin_node_set_output(node, 0, result);
  else
    g_hash_table_add(self->unnamed, burin_node_get_output(node, 0));
  if (self->types)
    burin_analysis_add_node(self->types, node);
  return burin_node_get_output(node, 0);
}

BurinTensor *
burin_builder_read_word(BurinBuilder *self, const BurinSyntax *syntax)
{
  const char *word = syntax->name;
  BurinTensor *tensor = NULL;
  if (syntax->kind == BURIN_SYNTAX_QUOTED) {
    tensor = burin_tensor_new(BURIN_DTYPE_STRING, 0, NULL, NULL);
    burin_tensor_set_string(tensor, 0, word, -1);
  } else if (!g_ascii_strcasecmp(word, "true") || !g_ascii_strcasecmp(word, "false")) {
    tensor = burin_tensor_new_scalar(BURIN_DTYPE_BOOL, g_ascii_tolower(*word) == 't');
  } else if (!g_ascii_strcasecmp(word, "inf") || !g_ascii_strcasecmp(word, "infinity") ||
             !g_ascii_strcasecmp(word, "nan")) {
    tensor = burin_tensor_new_scalar(BURIN_DTYPE_FLOAT64,
                                     g_ascii_tolower(*word) == 'n' ? NAN : INFINITY);
  }
  return burin_scanner_keep(self->scanner, tensor, (GDestroyNotify)burin_tensor_unref);
}

static void
fail_unknown_name(BurinBuilder *self, const BurinSyntax *syntax)
{
  g_autoptr(GPtrArray) names = burin_model_dup_values(self->model);
  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer)burin_value_get_name(names->pdata[i]);
  g_autofree char *hint = burin_dup_suggestion(syntax->name, names);
  burin_scanner_fail(self->scanner, syntax->at, _("there is no value “%s”%s"), syntax->name, hint);
}

/* A graph that was there before may be held by a node that the value comes after. */
static void
check_no_cycle(BurinBuilder *self, const BurinSyntax *syntax, BurinValue *value)
{
  BurinNamespace *scope = self->scope;
  while (scope->outer)
    scope = scope->outer;
  BurinNode *owner = scope->names ? NULL : burin_graph_get_owner(scope->graph);
  if (owner && value && burin_value_depends_on(value, owner))
    burin_scanner_fail(self->scanner, syntax->at,
                       _("“%s” depends on %s, so this would make a cycle"), syntax->name,
                       burin_node_get_label(owner));
}

static BurinOutcome
build_name(BurinBuilder *self, const BurinSyntax *syntax)
{
  BurinOutcome operand = {NULL};
  if (!*syntax->name || burin_builder_look_up(self, syntax->name, &operand)) {
    check_no_cycle(self, syntax, operand.value);
  } else if (!self->types) {
    if (!g_hash_table_contains(self->undefined, syntax->name))
      g_hash_table_insert(self->undefined, (gpointer)syntax->name,
                          burin_value_new(self->model, syntax->name));
    operand.value = g_hash_table_lookup(self->undefined, syntax->name);
  } else if (!(operand.literal = burin_builder_read_word(self, syntax))) {
    fail_unknown_name(self, syntax);
  }
  return operand;
}

static BurinOutcome
build_index(BurinBuilder *self, const BurinSyntax *syntax)
{
  const BurinSyntax *source = syntax->items->pdata[0];
  BurinOutcome operand = {NULL};
  if (source->kind == BURIN_SYNTAX_CALL)
    return burin_build_call(self, source, NULL, syntax->index);
  g_autofree char *name =
      source->name ? g_strdup_printf("%s[%lld]", source->name, (long long)syntax->index) : NULL;
  if (name && burin_builder_look_up(self, name, &operand))
    return operand;
  BurinValue *first = burin_build_expression(self, source).value;
  if (first && syntax->index == 0)
    operand.value = first;
  else if (first && burin_value_get_producer(first) && burin_value_get_producer_index(first) == 0)
    operand.value =
        burin_builder_pick_output(self, burin_value_get_producer(first), syntax->index, syntax->at);
  else
    burin_scanner_fail(self->scanner, syntax->at,
                       _("[ ] picks an output of a node; Gather and Slice pick elements"));
  return operand;
}

BurinOutcome
burin_build_expression(BurinBuilder *self, const BurinSyntax *syntax)
{
  BurinOutcome operand = {NULL, syntax->literal};
  if (self->scanner->error)
    return (BurinOutcome){NULL};
  if (syntax->kind == BURIN_SYNTAX_NAME || syntax->kind == BURIN_SYNTAX_QUOTED) {
    operand = build_name(self, syntax);
  } else if (syntax->kind == BURIN_SYNTAX_CALL) {
    operand = burin_build_call(self, syntax, NULL, 0);
  } else if (syntax->kind == BURIN_SYNTAX_INDEX) {
    operand = build_index(self, syntax);
  } else if (syntax->kind == BURIN_SYNTAX_TENSOR) {
    GError *error = NULL;
    g_autoptr(BurinTensor) tensor = burin_weight_load(syntax->weight, &error);
    if (tensor)
      operand.value = share_constant(self, tensor);
    else
      burin_scanner_fail_from(self->scanner, syntax->at, error);
  } else if (syntax->kind > BURIN_SYNTAX_INDEX) {
    burin_scanner_fail(self->scanner, syntax->at, _("expected %s"), _("a value"));
  }
  operand.at = syntax->at;
  return operand;
}

void
burin_builder_assign(BurinBuilder *self, const BurinEntrySyntax *target, BurinOutcome operand,
                     guint first_new_id)
{
  BurinValue *value = operand.value;
  if (!*target->name || self->scanner->error || !claim_name(self, target))
    return;
  if (operand.literal && self->scope->names) {
    burin_builder_bind(self, target->name, operand);
  } else if (operand.literal) {
    g_autoptr(BurinTensor) tensor = dup_typed(self, operand, BURIN_DTYPE_UNDEFINED);
    g_autoptr(BurinWeight) weight = tensor ? burin_weight_new(tensor) : NULL;
    if (!weight)
      return;
    value = burin_builder_define(self, target);
    burin_graph_define_constant(self->scope->graph, value, weight);
    burin_analysis_add_constant(self->types, value);
  } else if (!value) {
    burin_scanner_fail(self->scanner, target->at, _("nothing is given for “%s”"), target->name);
  } else if (burin_object_get_id(value) >= first_new_id &&
             g_hash_table_contains(self->unnamed, value) &&
             burin_value_get_graph(value) == self->scope->graph) {
    give_name(self, value, target->name);
  } else {
    burin_builder_add_node(self, "Identity", value, NULL, burin_builder_define(self, target));
  }
}

void
burin_build_statement(BurinBuilder *self, const BurinStatementSyntax *statement)
{
  guint first_new_id = burin_model_get_n_ids(self->model), n_targets = statement->targets->len;
  gboolean is_call = statement->value->kind == BURIN_SYNTAX_CALL;
  BurinOutcome operand = is_call ? burin_build_call(self, statement->value, statement, 0)
                                 : burin_build_expression(self, statement->value);
  /* A call names its own outputs, unless it was arithmetic on literals. */
  if (is_call && !operand.literal)
    return;
  if (n_targets > 1)
    burin_scanner_fail(self->scanner, statement->at, _("this gives one value, not %u"), n_targets);
  else if (n_targets == 1)
    burin_builder_assign(self, statement->targets->pdata[0], operand, first_new_id);
  else
    burin_builder_materialize(self, operand, BURIN_DTYPE_UNDEFINED);
}

static void
remember_made_up_names(BurinBuilder *self)
{
  GHashTableIter iter;
  gpointer value;
  g_hash_table_iter_init(&iter, self->unnamed);
  while (g_hash_table_iter_next(&iter, &value, NULL))
    g_hash_table_insert(self->earlier_names, GUINT_TO_POINTER(burin_object_get_id(value)),
                        g_strdup(burin_value_get_name(value)));
}

gboolean
burin_graph_add_statements(BurinGraph *graph, BurinScanner *scanner, GPtrArray *statements,
                           BurinInlineFunc build_inline, GHashTable *made_up_names, GError **error)
{
  BurinModel *model = burin_object_get_model(graph);
  g_auto(BurinBuilder) builder = {NULL};
  BurinNamespace scope;
  scanner->is_extended = TRUE;
  burin_builder_init(&builder, scanner, model, TRUE);
  builder.build_inline = build_inline;
  builder.earlier_names = made_up_names;
  burin_builder_push(&builder, &scope, graph, FALSE);
  for (guint i = 0; i < statements->len && !scanner->error; i++) {
    if (g_cancellable_set_error_if_cancelled(scanner->cancellable, &scanner->error))
      break;
    burin_model_release_names(model);
    burin_build_statement(&builder, statements->pdata[i]);
  }
  remember_made_up_names(&builder);
  burin_builder_pop(&builder);
  return burin_scanner_finish(scanner, error);
}
