/* Expressions, statements and graphs of the text form. */
#include "edit/text/burin-syntax.h"

#include "edit/text/burin-data-keywords.h"

#include <string.h>

static BurinSyntax *parse_expression(BurinScanner *scanner, guint level);
static void parse_graph(BurinScanner *scanner, BurinGraphSyntax *graph);

/* A longer token comes before the ones that it starts with. */
static const struct {
  const char *token, *op_type;
  guint level;
} infixes[] = {
    {"or", "Or", 1},    {"and", "And", 2},        {"==", "Equal", 4},
    {"!=", "Equal", 4}, {"<=", "LessOrEqual", 4}, {">=", "GreaterOrEqual", 4},
    {"<", "Less", 4},   {">", "Greater", 4},      {"+", "Add", 5},
    {"-", "Sub", 5},    {"**", "Pow", 8},         {"*", "Mul", 6},
    {"/", "Div", 6},    {"@", "MatMul", 6},       {"%", "Mod", 6},
};
enum { NOT_LEVEL = 3, COMPARISON_LEVEL = 4, SIGN_LEVEL = 7, POWER_LEVEL = 8 };

static BurinSyntax *
new_syntax(BurinScanner *scanner, BurinSyntaxKind kind, const char *at)
{
  BurinSyntax *syntax = burin_scanner_new0(scanner, BurinSyntax);
  syntax->kind = kind;
  syntax->at = at;
  if (kind == BURIN_SYNTAX_CALL || kind == BURIN_SYNTAX_INDEX || kind == BURIN_SYNTAX_LIST)
    syntax->items = burin_scanner_new_array(scanner);
  return syntax;
}

static void
note_height(BurinScanner *scanner, BurinSyntax *parent, BurinSyntax *child)
{
  parent->height = MAX(parent->height, child->height + 1);
  if (parent->height > BURIN_MAX_TEXT_NESTING)
    burin_scanner_fail(scanner, parent->at, _("this nests deeper than the limit of %d"),
                       BURIN_MAX_TEXT_NESTING);
}

static void
add_item(BurinScanner *scanner, BurinSyntax *parent, BurinSyntax *child)
{
  g_ptr_array_add(parent->items, child);
  note_height(scanner, parent, child);
}

static BurinSyntax *
new_operation(BurinScanner *scanner, const char *at, const char *op_type, BurinSyntax *first)
{
  BurinSyntax *call = new_syntax(scanner, BURIN_SYNTAX_CALL, at);
  call->name = op_type;
  call->domain = "";
  add_item(scanner, call, first);
  scanner->is_extended = TRUE;
  return call;
}

/* Whether `name =` or `name:` stands at @at. */
static gboolean
is_keyword(const char *at)
{
  const char *end = burin_skip_name(at), *next = burin_skip_space(end);
  return end > at &&
         (*next == ':' ? *burin_skip_space(burin_skip_name(burin_skip_space(next + 1))) == '='
                       : *next == '=' && next[1] != '=');
}

static gboolean
sees_attributes(BurinScanner *scanner)
{
  const char *at = burin_scanner_next(scanner);
  return *at == '<' && (at[1] == '>' || is_keyword(burin_skip_space(at + 1)));
}

/* The place after the brackets that open at @at. */
static const char *
skip_brackets(const char *at)
{
  guint depth = 0;
  do {
    const char *end = burin_skip_name(at);
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    at = burin_skip_space(end > at ? end : at + 1);
  } while (*at && depth > 0);
  return at;
}

static gboolean
sees_graph(BurinScanner *scanner)
{
  const char *at = burin_skip_space(burin_skip_name(burin_scanner_next(scanner)));
  return *at == '(' && g_str_has_prefix(skip_brackets(at), "=>");
}

/* float[2] {1, 2}, with a name before the braces or without. */
static gboolean
sees_tensor(BurinScanner *scanner)
{
  const char *at = burin_skip_space(burin_skip_name(burin_scanner_next(scanner)));
  return burin_scanner_sees_type(scanner) && *(*at == '[' ? skip_brackets(at) : at) == '{';
}

static BurinSyntax *
parse_type_or_tensor(BurinScanner *scanner, BurinAttributeKind kind)
{
  BurinSyntax *syntax = new_syntax(scanner, BURIN_SYNTAX_TYPE, burin_scanner_next(scanner));
  syntax->type = burin_parse_type(scanner);
  if (kind == BURIN_ATTRIBUTE_TYPE || strchr(",>)]", *burin_scanner_next(scanner)))
    return syntax;
  burin_scanner_accept_name(scanner);
  burin_scanner_accept(scanner, "=");
  syntax->kind = BURIN_SYNTAX_TENSOR;
  syntax->weight = burin_parse_weight(scanner, syntax->type);
  return syntax;
}

static BurinSyntax *
parse_literal(BurinScanner *scanner)
{
  BurinSyntax *syntax = new_syntax(scanner, BURIN_SYNTAX_LITERAL, burin_scanner_next(scanner));
  syntax->literal = burin_parse_literal(scanner);
  return syntax;
}

static BurinSyntax *
parse_attribute_value(BurinScanner *scanner, BurinAttributeKind kind, gboolean in_angles)
{
  const char *at = burin_scanner_next(scanner);
  BurinAttributeKind item = burin_attribute_kind_item(kind);
  gboolean holds_data = item == BURIN_ATTRIBUTE_TENSOR || item == BURIN_ATTRIBUTE_TYPE;
  BurinSyntax *syntax;
  if (burin_scanner_accept(scanner, "@")) {
    syntax = new_syntax(scanner, BURIN_SYNTAX_REFERENCE, at);
    syntax->name = burin_scanner_expect_name(scanner);
  } else if (item != kind && (holds_data || item == BURIN_ATTRIBUTE_GRAPH)) {
    syntax = new_syntax(scanner, BURIN_SYNTAX_LIST, at);
    burin_scanner_expect(scanner, "[");
    while (burin_scanner_has_item(scanner, syntax->items->len, "]"))
      add_item(scanner, syntax, parse_attribute_value(scanner, item, TRUE));
  } else if (sees_graph(scanner)) {
    syntax = new_syntax(scanner, BURIN_SYNTAX_GRAPH, at);
    syntax->graph = burin_scanner_new0(scanner, BurinGraphSyntax);
    parse_graph(scanner, syntax->graph);
    for (guint i = 0; i < syntax->graph->statements->len; i++)
      note_height(scanner, syntax,
                  ((BurinStatementSyntax *)syntax->graph->statements->pdata[i])->value);
  } else if (burin_scanner_sees_type(scanner) &&
             (holds_data || !strchr(",>)", *burin_skip_space(burin_skip_name(at))))) {
    syntax = parse_type_or_tensor(scanner, kind);
  } else if (!in_angles) {
    syntax = parse_expression(scanner, 0);
  } else if (g_ascii_isalpha(*at)) {
    syntax = new_syntax(scanner, BURIN_SYNTAX_NAME, at);
    syntax->name = burin_scanner_expect_name(scanner);
  } else {
    syntax = parse_literal(scanner);
  }
  return syntax;
}

static BurinKeywordSyntax *
parse_keyword(BurinScanner *scanner, gboolean in_angles, gboolean needs_value)
{
  BurinKeywordSyntax *keyword = burin_scanner_new0(scanner, BurinKeywordSyntax);
  keyword->at = burin_scanner_next(scanner);
  keyword->name = burin_scanner_expect_name(scanner);
  if (burin_scanner_accept(scanner, ":")) {
    const char *at = burin_scanner_next(scanner), *word = burin_scanner_expect_name(scanner);
    if (!(keyword->kind = burin_attribute_kind_from_name(word)))
      burin_scanner_fail(scanner, at, _("“%s” is not a kind of attribute such as int or floats"),
                         word);
  }
  if (needs_value || burin_scanner_sees(scanner, "=")) {
    burin_scanner_expect(scanner, "=");
    keyword->value = parse_attribute_value(scanner, keyword->kind, in_angles);
  }
  return keyword;
}

static void
add_keyword(BurinScanner *scanner, BurinSyntax *call, gboolean in_angles)
{
  BurinKeywordSyntax *keyword = parse_keyword(scanner, in_angles, TRUE);
  call->keywords = call->keywords ? call->keywords : burin_scanner_new_array(scanner);
  g_ptr_array_add(call->keywords, keyword);
  note_height(scanner, call, keyword->value);
}

static void
parse_angles(BurinScanner *scanner, BurinSyntax *call)
{
  if (sees_attributes(scanner) && burin_scanner_accept(scanner, "<"))
    for (guint i = 0; burin_scanner_has_item(scanner, i, ">"); i++)
      add_keyword(scanner, call, TRUE);
}

static gboolean
accept_rest(BurinScanner *scanner, BurinSyntax *call)
{
  const char *at = burin_scanner_next(scanner);
  if (!scanner->is_pattern || *at != '*')
    return FALSE;
  const char **name = at[1] == '*' ? &call->rest_attributes : &call->rest_inputs;
  burin_scanner_accept(scanner, at[1] == '*' ? "**" : "*");
  if (*name)
    burin_scanner_fail(scanner, at, _("a call has only one such rest"));
  *name = burin_scanner_expect_name(scanner);
  return TRUE;
}

static BurinSyntax *
parse_call(BurinScanner *scanner, const char *at, const char *name)
{
  BurinSyntax *call = new_syntax(scanner, BURIN_SYNTAX_CALL, at);
  const char *dot = *at == '"' ? NULL : strrchr(name, '.');
  call->name = dot ? dot + 1 : name;
  call->domain = dot ? burin_scanner_keep(scanner, g_strndup(name, dot - name), g_free) : NULL;
  while (burin_scanner_accept(scanner, ".")) {
    char *domain =
        call->domain ? g_strconcat(call->domain, ".", call->name, NULL) : g_strdup(call->name);
    call->domain = burin_scanner_keep(scanner, domain, g_free);
    call->name = burin_scanner_expect_name(scanner);
  }
  if (burin_scanner_accept(scanner, ":"))
    call->overload = burin_scanner_expect_name(scanner);
  parse_angles(scanner, call);
  burin_scanner_expect(scanner, "(");
  scanner->brackets++;
  for (guint i = 0; burin_scanner_has_item(scanner, i, ")"); i++) {
    const char *next = burin_scanner_next(scanner);
    if (accept_rest(scanner, call))
      continue;
    if (is_keyword(next)) {
      scanner->is_extended = TRUE;
      add_keyword(scanner, call, FALSE);
      continue;
    }
    if (call->rest_inputs && *next != ')')
      burin_scanner_fail(scanner, next, _("no input may follow *%s"), call->rest_inputs);
    BurinSyntax *item = *next == ',' || *next == ')' ? new_syntax(scanner, BURIN_SYNTAX_EMPTY, next)
                                                     : parse_expression(scanner, 0);
    scanner->is_extended |= item->kind > BURIN_SYNTAX_QUOTED;
    if (*next != ')')
      add_item(scanner, call, item);
  }
  scanner->brackets--;
  parse_angles(scanner, call);
  scanner->is_extended |= g_str_equal(name, "inline");
  return call;
}

/* Whether the brackets at @at hold more than a literal can: a name, as in [axis, -1]. */
static gboolean
holds_names(const char *at)
{
  static const char *const words[] = {"true", "false", "inf", "infinity", "nan", NULL};
  for (const char *end = skip_brackets(at); at < end; at++) {
    const char *after = burin_skip_name(at);
    if (after == at)
      continue;
    g_autofree char *word = g_ascii_strdown(at, after - at);
    gboolean is_exponent = g_ascii_isdigit(at[-1]) || at[-1] == '.';
    if (*at != '"' && *at != '\'' && !is_exponent && !g_strv_contains(words, word))
      return TRUE;
    at = after - 1;
  }
  return FALSE;
}

static BurinSyntax *
parse_list(BurinScanner *scanner)
{
  BurinSyntax *list = new_syntax(scanner, BURIN_SYNTAX_LIST, burin_scanner_next(scanner));
  burin_scanner_expect(scanner, "[");
  scanner->brackets++;
  while (burin_scanner_has_item(scanner, list->items->len, "]"))
    add_item(scanner, list, parse_expression(scanner, 0));
  scanner->brackets--;
  return list;
}

static BurinSyntax *
parse_primary(BurinScanner *scanner)
{
  const char *at = burin_scanner_next(scanner);
  if (burin_scanner_accept(scanner, "(")) {
    scanner->brackets++;
    BurinSyntax *inner = parse_expression(scanner, 0);
    scanner->brackets--;
    burin_scanner_expect(scanner, ")");
    return inner;
  }
  if (*at == '[' && scanner->is_pattern && holds_names(at))
    return parse_list(scanner);
  if (g_ascii_isdigit(*at) || *at == '.' || *at == '[' || *at == '\'')
    return parse_literal(scanner);
  if (sees_tensor(scanner))
    return parse_type_or_tensor(scanner, BURIN_ATTRIBUTE_TENSOR);

  const char *name = burin_scanner_accept_name(scanner);
  if (!name) {
    burin_scanner_fail_expected(scanner, _("a value"));
    return new_syntax(scanner, BURIN_SYNTAX_EMPTY, at);
  }
  const char *next = burin_scanner_next(scanner);
  if ((*next && strchr("(:.", *next)) || sees_attributes(scanner))
    return parse_call(scanner, at, name);
  BurinSyntax *syntax =
      new_syntax(scanner, *at == '"' ? BURIN_SYNTAX_QUOTED : BURIN_SYNTAX_NAME, at);
  syntax->name = name;
  return syntax;
}

static gboolean
goes_on(BurinScanner *scanner)
{
  const char *next = burin_scanner_next(scanner);
  gsize gap = next - scanner->at;
  return *next && (scanner->brackets > 0 ||
                   (!memchr(scanner->at, '\n', gap) && !memchr(scanner->at, '\r', gap)));
}

/* A bracket that holds a name starts the next statement, and names its node. */
static gboolean
sees_index(BurinScanner *scanner)
{
  if (!goes_on(scanner) || !burin_scanner_sees(scanner, "["))
    return FALSE;
  char first = *burin_skip_space(burin_scanner_next(scanner) + 1);
  return g_ascii_isdigit(first) || (first == '-' && scanner->is_pattern);
}

static BurinSyntax *
parse_operand(BurinScanner *scanner)
{
  const char *at = burin_scanner_next(scanner);
  if (burin_scanner_sees(scanner, "not") && !strchr(",)", *burin_skip_space(at + strlen("not")))) {
    burin_scanner_accept(scanner, "not");
    return new_operation(scanner, at, "Not", parse_expression(scanner, NOT_LEVEL));
  }
  if (burin_scanner_accept(scanner, "-"))
    return new_operation(scanner, at, "Neg", parse_expression(scanner, SIGN_LEVEL));

  BurinSyntax *syntax = parse_primary(scanner);
  while (sees_index(scanner)) {
    BurinSyntax *index = new_syntax(scanner, BURIN_SYNTAX_INDEX, burin_scanner_next(scanner));
    burin_scanner_accept(scanner, "[");
    index->index = burin_scanner_expect_int(scanner);
    burin_scanner_expect(scanner, "]");
    add_item(scanner, index, syntax);
    scanner->is_extended = TRUE;
    syntax = index;
  }
  return syntax;
}

static int
find_infix(BurinScanner *scanner)
{
  const char *at = burin_scanner_next(scanner);
  if (!goes_on(scanner) || *at == ',' || *at == ')' || is_keyword(at))
    return -1;
  for (guint i = 0; i < G_N_ELEMENTS(infixes); i++)
    if (burin_scanner_sees(scanner, infixes[i].token))
      return i;
  return -1;
}

/* Takes the operators of @level and above. */
static BurinSyntax *
parse_expression(BurinScanner *scanner, guint level)
{
  BurinSyntax *left = burin_scanner_enter(scanner) ? parse_operand(scanner)
                                                   : new_syntax(scanner, BURIN_SYNTAX_EMPTY, NULL);
  guint last_level = 0;
  for (int i; (i = find_infix(scanner)) >= 0 && infixes[i].level >= level;) {
    const char *at = burin_scanner_next(scanner);
    if (infixes[i].level == COMPARISON_LEVEL && last_level == COMPARISON_LEVEL)
      burin_scanner_fail(scanner, at, _("comparisons do not chain; join them with “and”"));
    last_level = infixes[i].level;
    burin_scanner_accept(scanner, infixes[i].token);
    if (!goes_on(scanner))
      burin_scanner_fail(scanner, scanner->at, _("expected a value before the line's end"));
    left = new_operation(scanner, at, infixes[i].op_type, left);
    add_item(scanner, left,
             parse_expression(scanner, last_level == POWER_LEVEL ? SIGN_LEVEL : last_level + 1));
    if (*infixes[i].token == '!')
      left = new_operation(scanner, at, "Not", left);
  }
  burin_scanner_leave(scanner);
  return left;
}

static gboolean
sees_targets(BurinScanner *scanner)
{
  const char *at = burin_skip_space(burin_skip_name(burin_scanner_next(scanner)));
  return *at == ',' || (*at == '=' && at[1] != '=');
}

BurinStatementSyntax *
burin_parse_statement(BurinScanner *scanner, gboolean bare)
{
  BurinStatementSyntax *statement = burin_scanner_new0(scanner, BurinStatementSyntax);
  guint brackets = scanner->brackets;
  statement->at = burin_scanner_next(scanner);
  statement->targets = burin_scanner_new_array(scanner);
  if (!bare && burin_scanner_accept(scanner, "[")) {
    statement->node_name = burin_scanner_accept_name(scanner);
    burin_scanner_expect(scanner, "]");
  }
  while ((!bare || statement->targets->len > 0 || sees_targets(scanner)) &&
         burin_scanner_has_item(scanner, statement->targets->len, "=")) {
    BurinEntrySyntax *target = burin_scanner_new0(scanner, BurinEntrySyntax);
    target->at = burin_scanner_next(scanner);
    target->name = strchr(",=", *target->at) ? "" : burin_scanner_expect_name(scanner);
    g_ptr_array_add(statement->targets, target);
  }
  scanner->brackets = 0;
  statement->value = parse_expression(scanner, 0);
  scanner->brackets = brackets;
  scanner->is_extended |= statement->value->kind != BURIN_SYNTAX_CALL;
  return statement;
}

void
burin_parse_line_end(BurinScanner *scanner)
{
  if (!strchr("#\r\n", scanner->at[strspn(scanner->at, " \t")]))
    burin_scanner_fail_expected(scanner, _("an operator or the end"));
}

GPtrArray *
burin_parse_statements(BurinScanner *scanner)
{
  GPtrArray *statements = burin_scanner_new_array(scanner);
  do {
    g_ptr_array_add(statements, burin_parse_statement(scanner, TRUE));
    burin_parse_line_end(scanner);
  } while (*burin_scanner_next(scanner));
  return statements;
}

static GPtrArray *
parse_entries(BurinScanner *scanner, const char *start, const char *end)
{
  GPtrArray *entries = burin_scanner_new_array(scanner);
  burin_scanner_expect(scanner, start);
  while (burin_scanner_has_item(scanner, entries->len, end)) {
    BurinEntrySyntax *entry = burin_scanner_new0(scanner, BurinEntrySyntax);
    const char *after = burin_skip_space(burin_skip_name(burin_scanner_next(scanner)));
    if (!strchr(",)>=", *after))
      entry->type = burin_parse_type(scanner);
    entry->at = burin_scanner_next(scanner);
    entry->name = burin_scanner_expect_name(scanner);
    if (burin_scanner_accept(scanner, "="))
      entry->weight = burin_parse_weight(scanner, entry->type);
    g_ptr_array_add(entries, entry);
  }
  return entries;
}

static void
parse_graph(BurinScanner *scanner, BurinGraphSyntax *graph)
{
  graph->at = burin_scanner_next(scanner);
  graph->name = burin_scanner_accept_name(scanner);
  if (graph->parameters && burin_scanner_accept(scanner, "<"))
    while (burin_scanner_has_item(scanner, graph->parameters->len, ">"))
      g_ptr_array_add(graph->parameters, parse_keyword(scanner, TRUE, FALSE));
  graph->inputs = parse_entries(scanner, "(", ")");
  burin_scanner_expect(scanner, "=>");
  graph->outputs = parse_entries(scanner, "(", ")");
  graph->extras = burin_scanner_sees(scanner, "<") ? parse_entries(scanner, "<", ">")
                                                   : burin_scanner_new_array(scanner);
  graph->statements = burin_scanner_new_array(scanner);
  burin_scanner_expect(scanner, "{");
  while (!scanner->error && !burin_scanner_accept(scanner, "}")) {
    if (!*burin_scanner_next(scanner))
      burin_scanner_expect(scanner, "}");
    g_ptr_array_add(graph->statements, burin_parse_statement(scanner, FALSE));
  }
}

static void
parse_header_field(BurinScanner *scanner, BurinGraphSyntax *graph)
{
  const char *at = burin_scanner_next(scanner), *key = burin_scanner_expect_name(scanner);
  burin_scanner_expect(scanner, ":");
  for (BurinText text = 0; text < BURIN_N_TEXTS; text++) {
    if (g_strcmp0(key, burin_text_get_header_word(text)) == 0) {
      graph->texts[text] = burin_scanner_expect_name(scanner);
      return;
    }
  }
  if (g_str_equal(key, "opset_import"))
    graph->opsets = burin_parse_entries(scanner, TRUE);
  else if (g_str_equal(key, "metadata_props"))
    graph->metadata = burin_parse_entries(scanner, FALSE);
  else if (g_str_equal(key, "ir_version"))
    graph->ir_version = burin_scanner_expect_int(scanner);
  else if (g_str_equal(key, "model_version"))
    graph->model_version = burin_scanner_expect_int(scanner);
  else
    burin_scanner_fail(scanner, at, _("“%s” is not a header field such as opset_import"), key);
}

GPtrArray *
burin_parse_model(BurinScanner *scanner)
{
  GPtrArray *graphs = burin_scanner_new_array(scanner);
  do {
    BurinGraphSyntax *graph = burin_scanner_new0(scanner, BurinGraphSyntax);
    gboolean has_header = burin_scanner_accept(scanner, "<");
    for (guint i = 0; has_header && burin_scanner_has_item(scanner, i, ">"); i++)
      parse_header_field(scanner, graph);
    graph->parameters = graphs->len > 0 ? burin_scanner_new_array(scanner) : NULL;
    parse_graph(scanner, graph);
    if (graphs->len > 0 && !graph->name)
      burin_scanner_fail(scanner, graph->at, _("a function needs a name"));
    scanner->is_extended |= !has_header;
    for (guint i = 0; graphs->len == 0 && i < graph->outputs->len; i++)
      scanner->is_extended |= !((BurinEntrySyntax *)graph->outputs->pdata[i])->type;
    g_ptr_array_add(graphs, graph);
  } while (*burin_scanner_next(scanner));
  return scanner->error ? NULL : graphs;
}
