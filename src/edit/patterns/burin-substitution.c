/* Reads a replacement against its pattern, and works out which attributes go over to it. */
#include "edit/patterns/burin-substitution-private.h"

#include "base/burin-quoting.h"
#include "edit/surgery/burin-operands.h"

static void read_expression(BurinSubstitution *self, BurinSyntax *syntax, GHashTable *locals);

static void
keep_term(BurinSubstitution *self, const BurinPatternTerm *term, GHashTable *seen)
{
  if (!term || !g_hash_table_add(seen, (gpointer)term))
    return;
  if (term->name)
    keep_term(self, term->name->definition, seen);
  for (guint i = 0; term->choices && i < term->choices->len; i++)
    keep_term(self, term->choices->pdata[i], seen);
  if (!term->call)
    return;
  self->is_kept[term->call->index] = TRUE;
  for (guint i = 0; i < term->call->inputs->len; i++)
    keep_term(self, term->call->inputs->pdata[i], seen);
  for (guint i = 0; i < term->call->keywords->len; i++)
    keep_term(self, ((BurinKeywordTerm *)term->call->keywords->pdata[i])->term, seen);
}

static void
read_name(BurinSubstitution *self, const BurinSyntax *syntax, GHashTable *locals)
{
  BurinPatternName *name = burin_pattern_find_name(self->pattern, syntax->name);
  if (g_hash_table_contains(locals, syntax->name))
    return;
  if (name && name->role <= BURIN_NAME_DEFINED) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    name->n_uses++;
    self->is_read[name->index] = TRUE;
    keep_term(self, name->definition, seen);
  } else if (name || !burin_builder_read_word(&(BurinBuilder){&self->scanner}, syntax)) {
    burin_scanner_fail(&self->scanner, syntax->at,
                       _("the pattern has no value “%s”; put the name of one of the model’s values "
                         "in quotes"),
                       syntax->name);
  }
}

static gboolean
uses_pattern(BurinSubstitution *self, const BurinSyntax *syntax, GHashTable *locals)
{
  if (syntax->kind == BURIN_SYNTAX_NAME)
    return !g_hash_table_contains(locals, syntax->name) &&
           burin_pattern_find_name(self->pattern, syntax->name);
  for (guint i = 0; syntax->items && i < syntax->items->len; i++)
    if (uses_pattern(self, syntax->items->pdata[i], locals))
      return TRUE;
  return FALSE;
}

static gboolean
is_input(const BurinSyntax *call, const char *keyword)
{
  const char *domain = call->domain ? burin_domain_normalize(call->domain) : "";
  const BurinSignature *signature = burin_signature_lookup_any(domain, call->name, G_MAXINT);
  if (!signature || burin_signature_find_attribute(signature, keyword))
    return FALSE;
  const BurinMovedOperand *moved;
  for (guint i = 0; !*domain && (moved = burin_moved_operand_at(call->name, i)); i++)
    if (g_str_equal(moved->attribute, keyword))
      return TRUE;
  for (int i = 0; i < signature->n_inputs; i++)
    if (g_str_equal(signature->inputs[i].name, keyword))
      return TRUE;
  return FALSE;
}

static void read_statements(BurinSubstitution *self, GPtrArray *statements, GHashTable *locals);

static void
read_graph(BurinSubstitution *self, const BurinGraphSyntax *graph, GHashTable *outer)
{
  g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree gpointer *names = g_hash_table_get_keys_as_array(outer, NULL);
  for (gpointer *name = names; *name; name++)
    g_hash_table_add(locals, *name);
  for (guint i = 0; i < graph->inputs->len; i++)
    g_hash_table_add(locals, (gpointer)((BurinEntrySyntax *)graph->inputs->pdata[i])->name);
  for (guint i = 0; i < graph->extras->len; i++)
    g_hash_table_add(locals, (gpointer)((BurinEntrySyntax *)graph->extras->pdata[i])->name);
  read_statements(self, graph->statements, locals);
}

static void
read_keyword(BurinSubstitution *self, const BurinSyntax *call, BurinKeywordSyntax *keyword,
             GHashTable *locals)
{
  BurinSyntax *value = keyword->value;
  if (value->kind == BURIN_SYNTAX_REFERENCE && burin_pattern_find_name(self->pattern, value->name))
    value->kind = BURIN_SYNTAX_NAME;
  if (value->graph) {
    read_graph(self, value->graph, locals);
  } else if (is_input(call, keyword->name)) {
    read_expression(self, value, locals);
  } else if (uses_pattern(self, value, locals)) {
    burin_formula_check(&self->scanner, self->pattern, value);
    g_hash_table_add(self->formulas, keyword);
  }
}

static void
check_rest(BurinSubstitution *self, const BurinSyntax *call, const char *text, BurinNameRole role)
{
  const BurinPatternName *name = burin_pattern_find_name(self->pattern, text);
  if (text && (!name || name->role != role))
    burin_scanner_fail(&self->scanner, call->at, _("the pattern has no %s%s"),
                       role == BURIN_NAME_INPUTS ? "*" : "**", text);
}

static void
read_call(BurinSubstitution *self, BurinSyntax *call, GHashTable *locals)
{
  if (!call->domain && (g_str_equal(call->name, "inline") || g_str_equal(call->name, "either")))
    burin_scanner_fail(&self->scanner, call->at, _("a replacement cannot use %s()"), call->name);
  check_rest(self, call, call->rest_inputs, BURIN_NAME_INPUTS);
  check_rest(self, call, call->rest_attributes, BURIN_NAME_ATTRIBUTES);
  for (guint i = 0; call->keywords && i < call->keywords->len; i++)
    read_keyword(self, call, call->keywords->pdata[i], locals);
  g_ptr_array_add(self->calls, call);
}

char *
burin_formula_dup_stand_in(const BurinSyntax *formula)
{
  return g_strdup_printf("[%p]", (const void *)formula);
}

static gboolean
is_formula(const BurinSyntax *syntax)
{
  if (syntax->kind == BURIN_SYNTAX_INDEX)
    return is_formula(syntax->items->pdata[0]);
  return syntax->kind == BURIN_SYNTAX_LIST ||
         (syntax->kind == BURIN_SYNTAX_CALL && !syntax->domain &&
          burin_formula_has_test(syntax->name));
}

/* The builder knows no formulas, so it gets a name, which each match binds to a literal. */
static void
set_formula_aside(BurinSubstitution *self, BurinSyntax *syntax)
{
  BurinSyntax *formula =
      burin_scanner_keep(&self->scanner, g_memdup2(syntax, sizeof *syntax), g_free);
  burin_formula_check(&self->scanner, self->pattern, formula);
  g_ptr_array_add(self->literals, formula);
  *syntax = (BurinSyntax){
      BURIN_SYNTAX_NAME, formula->at,
      burin_scanner_keep(&self->scanner, burin_formula_dup_stand_in(formula), g_free)};
}

static void
read_expression(BurinSubstitution *self, BurinSyntax *syntax, GHashTable *locals)
{
  if (is_formula(syntax))
    set_formula_aside(self, syntax);
  else if (syntax->kind == BURIN_SYNTAX_NAME)
    read_name(self, syntax, locals);
  else if (syntax->kind == BURIN_SYNTAX_QUOTED)
    g_ptr_array_add(self->quoted, syntax);
  else if (syntax->kind == BURIN_SYNTAX_CALL)
    read_call(self, syntax, locals);
  else if (syntax->kind == BURIN_SYNTAX_INDEX && syntax->index < 0)
    burin_scanner_fail(&self->scanner, syntax->at,
                       _("[ ] picks an output of a node; Gather and Slice pick elements"));
  for (guint i = 0; syntax->items && i < syntax->items->len; i++)
    read_expression(self, syntax->items->pdata[i], locals);
}

static void
read_statements(BurinSubstitution *self, GPtrArray *statements, GHashTable *locals)
{
  for (guint i = 0; i < statements->len; i++) {
    const BurinStatementSyntax *statement = statements->pdata[i];
    read_expression(self, statement->value, locals);
    for (guint j = 0; j < statement->targets->len; j++)
      g_hash_table_add(locals, (gpointer)((BurinEntrySyntax *)statement->targets->pdata[j])->name);
  }
}

static void
read_replacement(BurinSubstitution *self)
{
  const BurinPattern *pattern = self->pattern;
  const BurinStatementSyntax *last = self->statements->pdata[self->statements->len - 1];
  g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
  read_statements(self, self->statements, locals);
  for (guint i = 0; pattern->results && i < pattern->results->len; i++) {
    const BurinPatternName *name = pattern->results->pdata[i];
    if (name && !g_hash_table_contains(locals, name->text))
      burin_scanner_fail(&self->scanner, last->at,
                         _("the pattern has several results, so give “%s” its new value"),
                         name->text);
  }
  if (!pattern->results && last->targets->len > 1)
    burin_scanner_fail(&self->scanner, last->at, _("the pattern has one result, not %u"),
                       last->targets->len);
  for (guint i = 0; i < pattern->root_calls->len; i++)
    if (self->is_kept[((BurinCallTerm *)pattern->root_calls->pdata[i])->index])
      burin_scanner_fail(&self->scanner, last->at,
                         _("a replacement cannot read the result that it replaces; write the "
                           "operator again"));
}

BurinSubstitution *
burin_substitution_new(const char *pattern, const char *replacement, const char *condition,
                       GError **error)
{
  g_autoptr(BurinSubstitution) self = g_new0(BurinSubstitution, 1);
  BurinScanner *scanner = &self->scanner;
  if (!(self->pattern = burin_pattern_compile(pattern, condition, error)))
    return NULL;
  self->statements = burin_pattern_parse(scanner, replacement, _("replacement"));
  self->calls = burin_scanner_new_array(scanner);
  self->literals = burin_scanner_new_array(scanner);
  self->quoted = burin_scanner_new_array(scanner);
  self->formulas =
      burin_scanner_keep(scanner, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
  self->is_read =
      burin_scanner_keep(scanner, g_new0(guint8, self->pattern->names->len + 1), g_free);
  self->is_kept = burin_scanner_keep(scanner, g_new0(guint8, self->pattern->calls->len), g_free);
  if (!scanner->error)
    read_replacement(self);
  if (!burin_scanner_finish(scanner, error) || !burin_pattern_check_names(self->pattern, error))
    return NULL;
  return g_steal_pointer(&self);
}

void
burin_substitution_free(BurinSubstitution *self)
{
  g_clear_pointer(&self->pattern, burin_pattern_free);
  burin_scanner_clear(&self->scanner);
  g_free(self);
}

BurinPattern *
burin_substitution_get_pattern(const BurinSubstitution *self)
{
  return self->pattern;
}

static gboolean
parse_line(const char *line, GPtrArray *substitutions, GError **error)
{
  g_auto(GStrv) words = burin_words_split(line, error);
  if (!words || !words[0])
    return words != NULL;
  guint count = g_strv_length(words);
  gboolean has_condition = count == 5 && g_str_equal(words[3], "--where");
  if (!g_str_equal(words[0], "substitute") || (count != 3 && !has_condition))
    return burin_fail(error, _("the form is: %s %s"), "substitute",
                      "PATTERN REPLACEMENT [--where CONDITION]");
  BurinSubstitution *substitution =
      burin_substitution_new(words[1], words[2], has_condition ? words[4] : NULL, error);
  if (substitution)
    g_ptr_array_add(substitutions, substitution);
  return substitution != NULL;
}

GPtrArray *
burin_substitutions_parse(const char *text, const char *name, GError **error)
{
  g_autoptr(GPtrArray) substitutions =
      g_ptr_array_new_with_free_func((GDestroyNotify)burin_substitution_free);
  g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text, G_REGEX_RAW, 0);
  for (guint i = 0; lines[i]; i++) {
    if (!parse_line(lines[i], substitutions, error)) {
      g_prefix_error(error, "%s:%u: ", name, i + 1);
      return NULL;
    }
  }
  return g_steal_pointer(&substitutions);
}

static gboolean
is_silent_about_rest(const BurinSubstitution *self, const BurinMatch *match,
                     const BurinCallTerm *call)
{
  return match->nodes[call->index] && !call->syntax->rest_attributes && !self->is_kept[call->index];
}

static gboolean
is_same_attribute(gconstpointer a, gconstpointer b)
{
  return burin_attribute_equal((BurinAttribute *)a, (BurinAttribute *)b);
}

static gboolean
has_attribute(GPtrArray *attributes, BurinAttribute *attribute)
{
  return g_ptr_array_find_with_equal_func(attributes, attribute, is_same_attribute, NULL);
}

/* Without a rest, they come from the nodes of the same operator, as far as those agree. */
GPtrArray *
burin_substitution_dup_carried(const BurinSubstitution *self, const BurinMatch *match,
                               const BurinSyntax *call)
{
  const BurinPatternName *rest = burin_pattern_find_name(self->pattern, call->rest_attributes);
  if (rest)
    return burin_match_dup_unnamed_attributes(match, rest->call);
  GPtrArray *common = NULL;
  for (guint i = 0; i < self->pattern->calls->len; i++) {
    const BurinCallTerm *matched = self->pattern->calls->pdata[i];
    if (!is_silent_about_rest(self, match, matched) ||
        !burin_call_names_operator(call, match->nodes[i]))
      continue;
    g_autoptr(GPtrArray) own = burin_match_dup_unnamed_attributes(match, matched);
    common = common ? common : g_ptr_array_ref(own);
    for (guint j = common->len; j-- > 0;)
      if (!has_attribute(own, common->pdata[j]))
        g_ptr_array_remove_index(common, j);
  }
  return common;
}

gboolean
burin_call_has_keyword(const BurinSyntax *call, const char *name)
{
  for (guint i = 0; call->keywords && i < call->keywords->len; i++)
    if (g_str_equal(((BurinKeywordSyntax *)call->keywords->pdata[i])->name, name))
      return TRUE;
  return FALSE;
}

/* Whether a call of the replacement takes the attribute over, or sets it anew. */
static gboolean
is_provided_for(const BurinSubstitution *self, const BurinMatch *match, BurinNode *node,
                BurinAttribute *attribute)
{
  for (guint i = 0; i < self->calls->len; i++) {
    const BurinSyntax *call = self->calls->pdata[i];
    if (!burin_call_names_operator(call, node))
      continue;
    g_autoptr(GPtrArray) carried = burin_substitution_dup_carried(self, match, call);
    if (burin_call_has_keyword(call, burin_attribute_get_name(attribute)) ||
        (carried && has_attribute(carried, attribute)))
      return TRUE;
  }
  return FALSE;
}

char *
burin_substitution_dup_loss(const BurinSubstitution *self, const BurinMatch *match)
{
  for (guint i = 0; i < self->pattern->calls->len; i++) {
    const BurinCallTerm *call = self->pattern->calls->pdata[i];
    if (!is_silent_about_rest(self, match, call))
      continue;
    g_autoptr(GPtrArray) unnamed = burin_match_dup_unnamed_attributes(match, call);
    for (guint j = 0; j < unnamed->len; j++) {
      if (is_provided_for(self, match, match->nodes[i], unnamed->pdata[j]))
        continue;
      const char *name = burin_attribute_get_name(unnamed->pdata[j]);
      g_autofree char *content = burin_attribute_to_string(unnamed->pdata[j], 8);
      return g_strdup_printf(_("the replacement would lose %s=%s of the %s; write %s=NAME in the "
                               "pattern to use it, or %s=_ to drop it"),
                             name, content, call->syntax->name, name, name);
    }
  }
  return NULL;
}
