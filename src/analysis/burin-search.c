/* Matches a query against nodes and values, and traces what is connected to them. */

#include "analysis/burin-search.h"

#include "analysis/burin-node-scope.h"
#include "analysis/burin-constants.h"

#include <glib/gi18n-lib.h>

#define MAX_LIST_ITEMS 32

typedef enum { FIELD_OP, FIELD_NAME, FIELD_ATTRIBUTE, FIELD_SHAPE, N_FIELDS } SearchField;

typedef struct {
  SearchField field; /* N_FIELDS for any */
  GRegex *regex;
  gboolean denies; /* an expression that says how a text does not start */
  gboolean excludes;
} SearchTerm;

static void
clear_term(gpointer term)
{
  g_regex_unref(((SearchTerm *)term)->regex);
}

static gboolean
is_expression(const char *text)
{
  gsize length = strlen(text);

  return length > 2 && text[0] == '/' && text[length - 1] == '/';
}

/* Shapes are shown as 1×3 and written as [1,3] or 1x3, so all three match. */
static char *
dup_pattern(const char *text, SearchField field)
{
  if (is_expression(text))
    return g_strndup(text + 1, strlen(text) - 2);

  g_autofree char *escaped = g_regex_escape_string(text, -1);

  if (field == FIELD_OP)
    return g_strconcat("^", escaped, NULL);

  GString *pattern = g_string_new(escaped);

  if (field == FIELD_SHAPE)
    g_string_replace(pattern, "x", "[x,]", 0);
  return g_string_free(pattern, FALSE);
}

static gboolean
parse_terms(const char *query, GArray *terms, GError **error)
{
  static const char *const prefixes[N_FIELDS] = {"op:", "name:", "attr:", "shape:"};
  g_auto(GStrv) words = g_strsplit_set(query, " \t", -1);

  for (char **word = words; *word != NULL; word++) {
    SearchTerm term = {.excludes = (*word)[0] == '-' && (*word)[1] != '\0'};
    const char *text = *word + term.excludes;

    while (term.field < N_FIELDS && !g_str_has_prefix(text, prefixes[term.field]))
      term.field++;
    text += term.field < N_FIELDS ? strlen(prefixes[term.field]) : 0;
    if (text[0] == '\0')
      continue;

    g_autofree char *pattern = dup_pattern(text, term.field);

    /* After any flags such as (?i), it starts with ^(?! or ^[^. */
    term.denies = g_regex_match_simple("^(\\(\\?[a-z-]+\\))?\\^(\\(+\\?!|\\[\\^)", pattern, 0, 0);
    term.regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    if (term.regex == NULL)
      return burin_fail(error, _("%s is not a valid regular expression"), text);
    g_array_append_val(terms, term);
  }
  return TRUE;
}

static gboolean
matches_text(const SearchTerm *term, const char *text)
{
  if (text == NULL || text[0] == '\0')
    return FALSE;

  g_autofree char *valid = g_utf8_make_valid(text, -1);

  return g_regex_match(term->regex, valid, 0, NULL);
}

static gboolean
looks_in(const SearchTerm *term, SearchField field)
{
  return term->field == field || term->field == N_FIELDS;
}

static gboolean
matches_value(const SearchTerm *term, BurinAnalysis *analysis, BurinValue *value)
{
  if (value == NULL)
    return FALSE;
  if (looks_in(term, FIELD_NAME) && matches_text(term, burin_value_get_name(value)))
    return TRUE;
  if (!looks_in(term, FIELD_SHAPE))
    return FALSE;

  const BurinType *type = burin_analysis_get_value_type(analysis, value);
  g_autofree char *label = burin_type_dup_label(type);
  g_autofree char *written = burin_type_to_string(type);

  return matches_text(term, label) || matches_text(term, written);
}

static gboolean
matches_attribute(const SearchTerm *term, BurinAttribute *attribute)
{
  g_autofree char *value = burin_attribute_to_string(attribute, MAX_LIST_ITEMS);
  g_autoptr(GString) text = g_string_new(burin_attribute_get_name(attribute));

  g_string_append_c(text, '=');
  for (const char *at = value; *at != '\0'; at++)
    if (*at != ' ' && *at != '"')
      g_string_append_c(text, *at);
  return matches_text(term, text->str);
}

static gboolean
matches_scope(const SearchTerm *term, BurinNode *node)
{
  g_auto(GStrv) scope = burin_node_dup_scope(node);
  g_autofree char *path = g_strjoinv("/", scope);

  return matches_text(term, path);
}

/* The node's own, or else that of its first output. */
static const char *
get_sole_name(BurinNode *node)
{
  const char *name = burin_node_get_name(node);

  for (guint i = 0; name[0] == '\0' && i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) != NULL)
      name = burin_value_get_name(burin_node_get_output(node, i));
  return name;
}

static gboolean
matches_node(const SearchTerm *term, BurinAnalysis *analysis, BurinNode *node)
{
  /* One of a node's several names would nearly always satisfy a denial. */
  if (term->field == FIELD_NAME && term->denies)
    return matches_text(term, get_sole_name(node));
  if (looks_in(term, FIELD_OP) && (matches_text(term, burin_node_get_op_type(node)) ||
                                   matches_text(term, burin_node_get_domain(node))))
    return TRUE;
  if (looks_in(term, FIELD_NAME) &&
      (matches_text(term, burin_node_get_name(node)) || matches_scope(term, node)))
    return TRUE;
  for (guint i = 0; looks_in(term, FIELD_ATTRIBUTE) && i < burin_node_get_n_attributes(node); i++)
    if (matches_attribute(term, burin_node_get_attribute(node, i)))
      return TRUE;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (matches_value(term, analysis, burin_node_get_output(node, i)))
      return TRUE;
  return FALSE;
}

static gboolean
satisfies(const SearchTerm *term, BurinAnalysis *analysis, gpointer object)
{
  gboolean matches = BURIN_IS_NODE(object) ? matches_node(term, analysis, object)
                                           : matches_value(term, analysis, object);

  return term->excludes ? !matches : matches;
}

static GPtrArray *
dup_candidates(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  GPtrArray *objects = g_ptr_array_new();

  for (guint g = 0; g < graphs->len; g++) {
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graphs->pdata[g]))
      if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
        g_ptr_array_add(objects, burin_declaration_get_value(entry));
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[g]))
      if (!burin_node_is_mere_constant(node))
        g_ptr_array_add(objects, node);
  }
  /* Constants are rarely what is meant, so they come last. */
  for (guint g = 0; g < graphs->len; g++) {
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[g]))
      g_ptr_array_add(objects, value);
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[g]))
      if (burin_node_is_mere_constant(node))
        g_ptr_array_add(objects, node);
  }
  return objects;
}

GArray *
burin_search(BurinModel *model, BurinAnalysis *analysis, const char *query,
             GCancellable *cancellable, GError **error)
{
  g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(SearchTerm));
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));

  g_array_set_clear_func(terms, clear_term);
  if (!parse_terms(query, terms, error))
    return NULL;

  g_autoptr(GPtrArray) objects = dup_candidates(model);

  for (guint i = 0; terms->len > 0 && i < objects->len; i++) {
    guint id = burin_object_get_id(objects->pdata[i]);
    guint t = 0;

    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    while (t < terms->len &&
           satisfies(&g_array_index(terms, SearchTerm, t), analysis, objects->pdata[i]))
      t++;
    if (t == terms->len)
      g_array_append_val(found, id);
  }
  return g_steal_pointer(&found);
}

static void
push_graph_ends(GPtrArray *stack, BurinNode *node, gboolean downstream)
{
  BurinGraph *graph;

  for (guint g = 0; (graph = burin_node_get_subgraph(node, g)) != NULL; g++)
    BURIN_FOR_EACH (BurinDeclaration, entry,
                    downstream ? burin_graph_get_inputs(graph) : burin_graph_get_outputs(graph))
      g_ptr_array_add(stack, burin_declaration_get_value(entry));
}

static void
push_neighbours(GPtrArray *stack, gpointer object, gboolean downstream)
{
  if (BURIN_IS_NODE(object)) {
    guint n = downstream ? burin_node_get_n_outputs(object) : burin_node_get_n_inputs(object);

    for (guint i = 0; i < n; i++)
      g_ptr_array_add(stack,
                      (downstream ? burin_node_get_output : burin_node_get_input)(object, i));
    push_graph_ends(stack, object, downstream);
  } else if (BURIN_IS_VALUE(object) && downstream) {
    for (guint u = 0; u < burin_value_get_n_uses(object); u++) {
      const BurinUse *use = &burin_value_get_uses(object)[u];
      g_ptr_array_add(stack, use->node != NULL
                                 ? use->node
                                 : burin_graph_get_owner(burin_declaration_get_graph(use->output)));
    }
  } else if (BURIN_IS_VALUE(object)) {
    g_ptr_array_add(stack, burin_value_get_input(object) != NULL
                               ? burin_graph_get_owner(burin_value_get_graph(object))
                               : burin_value_get_producer(object));
  }
}

GArray *
burin_trace(BurinModel *model, GPtrArray *starts, gboolean downstream)
{
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autofree guint8 *seen = g_malloc0(burin_model_get_n_ids(model));
  g_autoptr(GPtrArray) stack = g_ptr_array_copy(starts, NULL, NULL);

  while (stack->len > 0) {
    gpointer object = g_ptr_array_remove_index(stack, stack->len - 1);

    if (object == NULL)
      continue;

    guint id = burin_object_get_id(object);

    if (!seen[id]) {
      seen[id] = TRUE;
      g_array_append_val(ids, id);
      push_neighbours(stack, object, downstream);
    }
  }
  return ids;
}
