/* inline("model.onnx", inputs...): another model as a part of the graph. */
#include "edit/files/burin-build-inline.h"

#include "edit/files/burin-insert-model.h"
#include "edit/files/burin-text-form.h"

#include <string.h>

static const char *
get_path_word(const BurinSyntax *call)
{
  const BurinSyntax *first = call->items->len > 0 ? call->items->pdata[0] : NULL;
  if (first && first->kind == BURIN_SYNTAX_QUOTED)
    return first->name;
  if (first && first->literal && first->literal->dtype == BURIN_DTYPE_STRING &&
      first->literal->rank == 0)
    return burin_tensor_get_string(first->literal, 0)->text;
  return NULL;
}

static const BurinSyntax *
find_keyword(const BurinSyntax *call, const char *name)
{
  for (guint i = 0; call->keywords && i < call->keywords->len; i++)
    if (g_str_equal(((BurinKeywordSyntax *)call->keywords->pdata[i])->name, name))
      return ((BurinKeywordSyntax *)call->keywords->pdata[i])->value;
  return NULL;
}

static BurinValue *
build_argument(BurinBuilder *self, const BurinSyntax *syntax, BurinDeclaration *input)
{
  g_autoptr(BurinType) wanted =
      burin_type_interpret(burin_declaration_get_stored_type(input), NULL);
  BurinValue *value = burin_builder_materialize(self, burin_build_expression(self, syntax),
                                                wanted ? wanted->dtype : 0);
  BurinType *given = burin_builder_get_type(self, value);
  g_autofree char *wanted_text = burin_type_to_string(wanted),
                  *given_text = burin_type_to_string(given);
  if (!value)
    burin_scanner_fail(self->scanner, syntax->at, _("expected %s"), _("a value"));
  else if (!burin_input_accepts(input, given))
    burin_scanner_fail(self->scanner, syntax->at, _("the input “%s” takes %s, and this is %s"),
                       burin_value_get_name(burin_declaration_get_value(input)), wanted_text,
                       given_text);
  return value;
}

/* By position for the inputs without a default, and by name for any. */
static GPtrArray *
build_arguments(BurinBuilder *self, const BurinSyntax *call, BurinGraph *graph)
{
  GPtrArray *values = g_ptr_array_new();
  guint next = 1, n_named = 0;
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    const BurinSyntax *syntax = find_keyword(call, burin_value_get_name(value));
    n_named += syntax != NULL;
    if (!syntax && !burin_value_is_initializer(value) && next < call->items->len)
      syntax = call->items->pdata[next++];
    if (!syntax && !burin_value_is_initializer(value))
      burin_scanner_fail(self->scanner, call->at, _("nothing is given for the input “%s”"),
                         burin_value_get_name(value));
    g_ptr_array_add(values, syntax ? build_argument(self, syntax, input) : NULL);
  }
  if (next < call->items->len || n_named < (call->keywords ? call->keywords->len : 0))
    burin_scanner_fail(self->scanner, call->at,
                       _("that model has no input for one of these values"));
  return values;
}

static void
name_results(BurinBuilder *self, GPtrArray *targets, GPtrArray *results, guint first_new_id)
{
  const BurinEntrySyntax *first = targets->len == 1 ? targets->pdata[0] : NULL;
  for (guint i = 0; i < (first ? results->len : targets->len); i++) {
    g_autofree char *name = first && i > 0 ? g_strdup_printf("%s[%u]", first->name, i) : NULL;
    BurinEntrySyntax further = {first ? first->at : NULL, name};
    burin_builder_assign(self, name ? &further : targets->pdata[i],
                         (BurinOutcome){results->pdata[i]}, first_new_id);
  }
}

static char *
dup_prefix(const char *path)
{
  g_autofree char *name = g_path_get_basename(path);
  const char *dot = strrchr(name, '.');
  return g_strdup_printf("/%.*s/", (int)(dot ? (gsize)(dot - name) : strlen(name)), name);
}

static BurinModel *
read_source(BurinBuilder *self, const BurinSyntax *call, const char *word, GError **error)
{
  BurinScanner *scanner = self->scanner;
  g_autofree char *path = burin_imports_dup_path(scanner->imports, scanner->folder, word);
  if (scanner->imports && !g_str_equal(path, word))
    burin_scanner_respell(scanner, ((const BurinSyntax *)call->items->pdata[0])->at, path);
  BurinModel *kept = burin_imports_dup_model(scanner->imports, path);
  if (kept)
    return kept;
  g_autoptr(BurinModel) source =
      burin_model_open_within(path, self->sources, TRUE, scanner->cancellable, error);
  if (!source)
    return NULL;
  return burin_imports_keep_model(scanner->imports, path, source, scanner->cancellable, error);
}

BurinOutcome
burin_build_inline(BurinBuilder *self, const BurinSyntax *call,
                   const BurinStatementSyntax *statement, gint64 index)
{
  const char *word = get_path_word(call);
  BurinOutcome none = {NULL};
  GError *error = NULL;
  if (!word) {
    burin_scanner_fail(self->scanner, call->at,
                       _("inline takes a file name in quotes, then the inputs"));
    return none;
  }
  g_autoptr(BurinModel) source = read_source(self, call, word, &error);
  if (!source) {
    burin_scanner_fail_from(self->scanner, call->at, error);
    return none;
  }
  g_autoptr(GPtrArray) inputs = build_arguments(self, call, burin_model_get_graph(source));
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  g_autofree char *prefix = dup_prefix(word);
  guint first_new_id = burin_model_get_n_ids(self->model);
  if (!self->scanner->error &&
      !burin_graph_insert_model(self->scope->graph, source, inputs, prefix, results, &error))
    burin_scanner_fail_from(self->scanner, call->at, error);
  if (MAX(index + 1, statement ? statement->targets->len : 0) > results->len)
    burin_scanner_fail(self->scanner, call->at,
                       ngettext("%s has %d output", "%s has %d outputs", results->len), word,
                       results->len);
  if (self->scanner->error)
    return none;

  burin_analysis_add_new(self->types, self->scope->graph, first_new_id);
  burin_builder_adopt_names(self, first_new_id);
  if (statement)
    name_results(self, statement->targets, results, first_new_id);
  return statement ? none : (BurinOutcome){results->pdata[index]};
}
