/* Reads the text of a pattern into terms, and refuses what could never match. */
#include "edit/patterns/burin-pattern-private.h"

#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-operands.h"
#include "edit/text/burin-builder.h"

/* The matcher takes some stack for each. */
#define MAX_CALLS 500
#define MAX_OPERANDS 2000

typedef struct {
  BurinPattern *pattern;
  BurinScanner *scanner;
  guint n_operands;
} PatternReader;

static const BurinPatternTerm *read_term(PatternReader *reader, const BurinSyntax *syntax);

GPtrArray *
burin_pattern_parse(BurinScanner *scanner, const char *text, const char *what)
{
  char *copy = g_strdup(text);
  burin_scanner_init(scanner, copy, what, NULL);
  burin_scanner_keep(scanner, copy, g_free);
  scanner->is_pattern = TRUE;
  GPtrArray *statements = burin_scanner_new_array(scanner);
  do {
    g_ptr_array_add(statements, burin_parse_statement(scanner, TRUE));
    if (!burin_scanner_accept(scanner, ";"))
      burin_parse_line_end(scanner);
  } while (*burin_scanner_next(scanner));
  for (guint i = 0; i + 1 < statements->len; i++) {
    const BurinStatementSyntax *statement = statements->pdata[i];
    if (statement->targets->len == 0)
      burin_scanner_fail(scanner, statement->at, _("only the last expression may lack a name"));
  }
  return statements;
}

BurinPatternName *
burin_pattern_find_name(const BurinPattern *self, const char *text)
{
  for (guint i = 0; text && i < self->names->len; i++)
    if (g_str_equal(((BurinPatternName *)self->names->pdata[i])->text, text))
      return self->names->pdata[i];
  return NULL;
}

BurinTensor *
burin_pattern_read_word(BurinScanner *scanner, const BurinSyntax *word)
{
  BurinDType dtype = word->kind == BURIN_SYNTAX_NAME ? burin_dtype_from_name(word->name) : 0;
  if (!dtype)
    return burin_builder_read_word(&(BurinBuilder){.scanner = scanner}, word);
  return burin_scanner_keep(scanner, burin_tensor_new_scalar(BURIN_DTYPE_INT64, dtype),
                            (GDestroyNotify)burin_tensor_unref);
}

static BurinPatternTerm *
new_term(PatternReader *reader, BurinPatternTerm content)
{
  return burin_scanner_keep(reader->scanner, g_memdup2(&content, sizeof content), g_free);
}

static BurinPatternName *
add_name(PatternReader *reader, const char *text, const char *at, BurinNameRole role)
{
  if (burin_pattern_find_name(reader->pattern, text))
    burin_scanner_fail(reader->scanner, at, _("the name “%s” is taken"), text);
  BurinPatternName *name = burin_scanner_new0(reader->scanner, BurinPatternName);
  *name = (BurinPatternName){reader->pattern->names->len, text, at, role};
  g_ptr_array_add(reader->pattern->names, name);
  return name;
}

static const BurinPatternTerm *
read_name(PatternReader *reader, const BurinSyntax *syntax)
{
  BurinPatternName *name = burin_pattern_find_name(reader->pattern, syntax->name);
  if (g_str_equal(syntax->name, "_"))
    return new_term(reader, (BurinPatternTerm){BURIN_TERM_ANY});
  if (syntax->kind == BURIN_SYNTAX_NAME && !name) {
    BurinTensor *word = burin_pattern_read_word(reader->scanner, syntax);
    if (word)
      return new_term(reader, (BurinPatternTerm){BURIN_TERM_CONSTANT, .constant = word});
    if (g_str_equal(syntax->name, "none"))
      return new_term(reader, (BurinPatternTerm){BURIN_TERM_NONE});
  }
  if (!name || name->role > BURIN_NAME_DEFINED)
    name = add_name(reader, syntax->name, syntax->at, BURIN_NAME_FREE);
  name->n_uses++;
  return new_term(reader, (BurinPatternTerm){BURIN_TERM_NAME, .name = name});
}

static const BurinPatternTerm *
read_either(PatternReader *reader, const BurinSyntax *syntax)
{
  GPtrArray *choices = burin_scanner_new_array(reader->scanner);
  if (syntax->items->len < 2 || syntax->keywords || syntax->rest_inputs || syntax->rest_attributes)
    burin_scanner_fail(reader->scanner, syntax->at, _("either() takes two or more patterns"));
  for (guint i = 0; i < syntax->items->len; i++)
    g_ptr_array_add(choices, (gpointer)read_term(reader, syntax->items->pdata[i]));
  return new_term(reader, (BurinPatternTerm){BURIN_TERM_EITHER, .choices = choices});
}

static gboolean
has_operand(const BurinSignature *signature, const char *name)
{
  for (int i = 0; i < signature->n_inputs; i++)
    if (g_str_equal(signature->inputs[i].name, name))
      return TRUE;
  return burin_signature_find_attribute(signature, name) != NULL;
}

/* A pattern serves every opset, so any version of the operator that has the keyword will do. */
static const BurinAttributeSpec *
check_keyword(PatternReader *reader, const BurinSyntax *call, const BurinKeywordSyntax *keyword)
{
  const char *domain = call->domain ? burin_domain_normalize(call->domain) : "";
  const BurinSignature *newest = burin_signature_lookup(domain, call->name, G_MAXINT);
  const BurinSignature *signature = newest;
  while (signature && !has_operand(signature, keyword->name))
    signature = burin_signature_lookup(domain, call->name, signature->since - 1);
  GError *error = NULL;
  if (newest && !signature && !burin_signature_require_attribute(newest, keyword->name, &error))
    burin_scanner_fail_from(reader->scanner, keyword->at, error);
  signature = newest ? signature : burin_signature_lookup_any(domain, call->name, G_MAXINT);
  return signature ? burin_signature_find_attribute(signature, keyword->name) : NULL;
}

static void
read_keyword(PatternReader *reader, BurinCallTerm *call, const BurinKeywordSyntax *keyword)
{
  const BurinAttributeSpec *spec = check_keyword(reader, call->syntax, keyword);
  for (guint i = 0; i < call->keywords->len; i++)
    if (g_str_equal(((BurinKeywordTerm *)call->keywords->pdata[i])->name, keyword->name))
      burin_scanner_fail(reader->scanner, keyword->at, _("“%s” is given twice"), keyword->name);
  BurinKeywordTerm *term = burin_scanner_new0(reader->scanner, BurinKeywordTerm);
  *term = (BurinKeywordTerm){keyword->name, read_term(reader, keyword->value)};
  g_ptr_array_add(call->keywords, term);
  if (spec && spec->kind == BURIN_ATTRIBUTE_STRING && term->term->name &&
      keyword->value->kind == BURIN_SYNTAX_NAME)
    burin_pattern_find_name(reader->pattern, keyword->value->name)->could_be_text = TRUE;
}

static void
read_rest(PatternReader *reader, const BurinCallTerm *call, const char *text, BurinNameRole role)
{
  if (text && !g_str_equal(text, "_"))
    add_name(reader, text, call->syntax->at, role)->call = call;
}

static BurinTensor *
fold(PatternReader *reader, const BurinCallTerm *call)
{
  const BurinPatternTerm *first = call->inputs->len > 0 ? call->inputs->pdata[0] : NULL;
  const BurinPatternTerm *last = first ? call->inputs->pdata[call->inputs->len - 1] : NULL;
  if (!first || first->is_typed || last->is_typed)
    return NULL;
  return burin_fold_literals(reader->scanner, call->syntax, first->constant, last->constant);
}

static const BurinPatternTerm *
read_call(PatternReader *reader, const BurinSyntax *syntax)
{
  BurinCallTerm *call = burin_scanner_new0(reader->scanner, BurinCallTerm);
  call->syntax = syntax;
  call->inputs = burin_scanner_new_array(reader->scanner);
  call->keywords = burin_scanner_new_array(reader->scanner);
  for (guint i = 0; i < syntax->items->len; i++)
    g_ptr_array_add(call->inputs, (gpointer)read_term(reader, syntax->items->pdata[i]));
  BurinTensor *folded = fold(reader, call);
  if (folded)
    return new_term(reader, (BurinPatternTerm){BURIN_TERM_CONSTANT, .constant = folded});
  for (guint i = 0; syntax->keywords && i < syntax->keywords->len; i++)
    read_keyword(reader, call, syntax->keywords->pdata[i]);
  read_rest(reader, call, syntax->rest_inputs, BURIN_NAME_INPUTS);
  read_rest(reader, call, syntax->rest_attributes, BURIN_NAME_ATTRIBUTES);
  call->index = reader->pattern->calls->len;
  g_ptr_array_add(reader->pattern->calls, call);
  return new_term(reader, (BurinPatternTerm){BURIN_TERM_OUTPUT, .call = call});
}

static const BurinPatternTerm *
pick_output(PatternReader *reader, const BurinPatternTerm *source, gint64 slot, const char *at)
{
  while (source->name && source->name->definition)
    source = source->name->definition;
  if (source->call && source->slot == 0 && slot >= 0 && slot <= G_MAXINT)
    return new_term(reader,
                    (BurinPatternTerm){BURIN_TERM_OUTPUT, .call = source->call, .slot = slot});
  burin_scanner_fail(reader->scanner, at,
                     _("[ ] picks an output of a node; Gather and Slice pick elements"));
  return source;
}

static const BurinPatternTerm *
read_tensor(PatternReader *reader, const BurinSyntax *syntax)
{
  GError *error = NULL;
  BurinTensor *tensor = burin_weight_load(syntax->weight, &error);
  if (!tensor)
    burin_scanner_fail_from(reader->scanner, syntax->at, error);
  burin_scanner_keep(reader->scanner, tensor, (GDestroyNotify)burin_tensor_unref);
  return new_term(reader,
                  (BurinPatternTerm){BURIN_TERM_CONSTANT, .constant = tensor, .is_typed = TRUE});
}

static const BurinPatternTerm *
read_term(PatternReader *reader, const BurinSyntax *syntax)
{
  if (++reader->n_operands > MAX_OPERANDS || reader->pattern->calls->len >= MAX_CALLS)
    burin_scanner_fail(reader->scanner, syntax->at,
                       _("a pattern has at most %d operators and %d operands"), MAX_CALLS,
                       MAX_OPERANDS);
  switch (reader->scanner->error ? BURIN_SYNTAX_EMPTY : syntax->kind) {
  case BURIN_SYNTAX_EMPTY:
    break;
  case BURIN_SYNTAX_NAME:
  case BURIN_SYNTAX_REFERENCE:
    return read_name(reader, syntax);
  case BURIN_SYNTAX_QUOTED:
    return new_term(
        reader, (BurinPatternTerm){BURIN_TERM_CONSTANT, .text = syntax->name,
                                   .constant = burin_pattern_read_word(reader->scanner, syntax)});
  case BURIN_SYNTAX_LITERAL:
    return new_term(reader, (BurinPatternTerm){BURIN_TERM_CONSTANT, .constant = syntax->literal});
  case BURIN_SYNTAX_TENSOR:
    return read_tensor(reader, syntax);
  case BURIN_SYNTAX_CALL:
    return !syntax->domain && g_str_equal(syntax->name, "either") ? read_either(reader, syntax)
                                                                  : read_call(reader, syntax);
  case BURIN_SYNTAX_INDEX:
    return pick_output(reader, read_term(reader, syntax->items->pdata[0]), syntax->index,
                       syntax->at);
  default:
    burin_scanner_fail(
        reader->scanner, syntax->at,
        _("a pattern cannot hold a graph, a type or a list of names; put one name in its place"));
  }
  return new_term(reader, (BurinPatternTerm){BURIN_TERM_NONE});
}

/* Gives a term that matches any of the statement's results. */
static const BurinPatternTerm *
read_statement(PatternReader *reader, const BurinStatementSyntax *statement, GPtrArray *results)
{
  const BurinPatternTerm *value = read_term(reader, statement->value);
  GPtrArray *choices = burin_scanner_new_array(reader->scanner);
  g_ptr_array_set_size(results, 0);
  if (value->call && statement->targets->len > 1)
    ((BurinCallTerm *)reader->pattern->calls->pdata[value->call->index])->n_outputs =
        statement->targets->len;
  for (guint i = 0; i < statement->targets->len; i++) {
    const BurinEntrySyntax *target = statement->targets->pdata[i];
    BurinPatternName *name = *target->name && !g_str_equal(target->name, "_")
                                 ? add_name(reader, target->name, target->at, BURIN_NAME_DEFINED)
                                 : NULL;
    g_ptr_array_add(results, name);
    if (!name)
      continue;
    name->definition = i == 0 ? value : pick_output(reader, value, i, target->at);
    g_ptr_array_add(choices, new_term(reader, (BurinPatternTerm){BURIN_TERM_NAME, .name = name}));
  }
  return choices->len > 0
             ? new_term(reader, (BurinPatternTerm){BURIN_TERM_EITHER, .choices = choices})
             : value;
}

/* A name that is used many times is looked into once. */
static void
collect_root_calls(PatternReader *reader, const BurinPatternTerm *term, const char *at,
                   GHashTable *seen)
{
  if (!g_hash_table_add(seen, (gpointer)term))
    return;
  if (term->call)
    g_ptr_array_add(reader->pattern->root_calls, (gpointer)term->call);
  else if (term->name && term->name->definition)
    collect_root_calls(reader, term->name->definition, at, seen);
  else if (!term->choices)
    burin_scanner_fail(reader->scanner, at, _("a pattern must end in an operator"));
  for (guint i = 0; term->choices && i < term->choices->len; i++)
    collect_root_calls(reader, term->choices->pdata[i], at, seen);
}

static void
check_is_used(PatternReader *reader, const BurinStatementSyntax *statement)
{
  for (guint i = 0; i < statement->targets->len; i++) {
    const BurinEntrySyntax *target = statement->targets->pdata[i];
    const BurinPatternName *name = burin_pattern_find_name(reader->pattern, target->name);
    if (name && name->n_uses > 0)
      return;
  }
  burin_scanner_fail(reader->scanner, statement->at, _("nothing after this statement uses it"));
}

static void
read_statements(PatternReader *reader, GPtrArray *statements)
{
  BurinPattern *self = reader->pattern;
  GPtrArray *results = burin_scanner_new_array(reader->scanner);
  for (guint i = 0; i < statements->len; i++)
    self->root = read_statement(reader, statements->pdata[i], results);
  self->results = results->len > 1 ? results : NULL;
  for (guint i = 0; i + 1 < statements->len; i++)
    check_is_used(reader, statements->pdata[i]);
  const BurinStatementSyntax *last = statements->pdata[statements->len - 1];
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  collect_root_calls(reader, self->root, last->at, seen);
}

BurinPattern *
burin_pattern_compile(const char *text, const char *condition, GError **error)
{
  g_autoptr(BurinPattern) self = g_new0(BurinPattern, 1);
  GPtrArray *statements = burin_pattern_parse(&self->scanner, text, _("pattern"));
  self->names = burin_scanner_new_array(&self->scanner);
  self->calls = burin_scanner_new_array(&self->scanner);
  self->root_calls = burin_scanner_new_array(&self->scanner);
  if (!self->scanner.error)
    read_statements(&(PatternReader){self, &self->scanner}, statements);
  if (!burin_scanner_finish(&self->scanner, error))
    return NULL;
  if (condition && !(self->condition = burin_condition_new(self, condition, error)))
    return NULL;
  return g_steal_pointer(&self);
}

gboolean
burin_pattern_check_names(BurinPattern *self, GError **error)
{
  for (guint i = 0; i < self->names->len; i++) {
    const BurinPatternName *name = self->names->pdata[i];
    if (name->could_be_text && name->n_uses == 1)
      burin_scanner_fail(&self->scanner, name->at,
                         _("write \"%s\" in quotes to match that text, or _ to match any"),
                         name->text);
  }
  return burin_scanner_finish(&self->scanner, error);
}

BurinPattern *
burin_pattern_new(const char *text, const char *condition, GError **error)
{
  g_autoptr(BurinPattern) self = burin_pattern_compile(text, condition, error);
  return self && burin_pattern_check_names(self, error) ? g_steal_pointer(&self) : NULL;
}

void
burin_pattern_free(BurinPattern *self)
{
  g_clear_pointer(&self->condition, burin_condition_free);
  burin_scanner_clear(&self->scanner);
  g_free(self);
}

gboolean
burin_call_names_operator(const BurinSyntax *call, BurinNode *node)
{
  if (!g_str_equal(call->name, burin_node_get_op_type(node)) ||
      (call->overload &&
       !g_str_equal(call->overload, burin_object_get_text(node, BURIN_TEXT_OVERLOAD))))
    return FALSE;
  const char *domain = call->domain
                           ? call->domain
                           : burin_model_guess_domain(burin_object_get_model(node), call->name);
  return g_str_equal(burin_domain_normalize(domain), burin_node_get_domain(node));
}

gboolean
burin_pattern_may_end_in(const BurinPattern *self, BurinNode *node)
{
  for (guint i = 0; i < self->root_calls->len; i++)
    if (burin_call_names_operator(((BurinCallTerm *)self->root_calls->pdata[i])->syntax, node))
      return TRUE;
  return FALSE;
}
