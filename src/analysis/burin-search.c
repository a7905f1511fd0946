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
} SearchTerm;

static void
clear_term(gpointer term)
{
  g_regex_unref(((SearchTerm *)term)->regex);
}

/* Shapes are shown as 1×3 and written as [1,3] or 1x3, so all three match. */
static char *
dup_pattern(const char *text, SearchField field)
{
  gsize length = strlen(text);

  if (length > 2 && text[0] == '/' && text[length - 1] == '/')
    return g_strndup(text + 1, length - 2);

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
    SearchTerm term = {0};

    while (term.field < N_FIELDS && !g_str_has_prefix(*word, prefixes[term.field]))
      term.field++;

    const char *text = *word + (term.field < N_FIELDS ? strlen(prefixes[term.field]) : 0);
    g_autofree char *pattern = dup_pattern(text, term.field);

    if (text[0] == '\0')
      continue;
    term.regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    if (term.regex == NULL)
      return burin_fail(error, _("%s is not a valid regular expression"), text);
    g_array_append_val(terms, term);
  }
  return TRUE;
}

static void
add_line(GString *lines, const char *text)
{
  g_string_append_c(g_string_append(lines, text), '\n');
}

static void
describe_value(GString *lines, BurinAnalysis *analysis, BurinValue *value, SearchField field)
{
  if (value != NULL && field == FIELD_NAME)
    add_line(lines, burin_value_get_name(value));
  if (value == NULL || field != FIELD_SHAPE)
    return;

  const BurinType *type = burin_analysis_get_value_type(analysis, value);
  g_autofree char *label = burin_type_dup_label(type);

  if (label != NULL)
    add_line(lines, label);
  burin_type_append(type, lines);
  add_line(lines, "");
}

static void
describe_node(GString *lines, BurinAnalysis *analysis, BurinNode *node, SearchField field)
{
  if (field == FIELD_OP) {
    add_line(lines, burin_node_get_op_type(node));
    add_line(lines, burin_node_get_domain(node));
  } else if (field == FIELD_NAME) {
    g_auto(GStrv) scope = burin_node_dup_scope(node);
    g_autofree char *path = g_strjoinv("/", scope);

    add_line(lines, burin_node_get_name(node));
    add_line(lines, path);
  }
  for (guint i = 0; field == FIELD_ATTRIBUTE && i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    g_autofree char *value = burin_attribute_to_string(attribute, MAX_LIST_ITEMS);

    g_string_append_printf(lines, "%s=", burin_attribute_get_name(attribute));
    for (const char *at = value; *at != '\0'; at++)
      if (*at != ' ' && *at != '"')
        g_string_append_c(lines, *at);
    add_line(lines, "");
  }
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    describe_value(lines, analysis, burin_node_get_output(node, i), field);
}

static gboolean
matches_term(BurinAnalysis *analysis, gpointer object, const SearchTerm *term, GString *lines)
{
  for (SearchField field = 0; field < N_FIELDS; field++) {
    if (term->field != N_FIELDS && term->field != field)
      continue;
    g_string_truncate(lines, 0);
    if (BURIN_IS_NODE(object))
      describe_node(lines, analysis, object, field);
    else
      describe_value(lines, analysis, object, field);

    g_autofree char *valid = g_utf8_make_valid(lines->str, lines->len);

    if (lines->len > 0 && g_regex_match(term->regex, valid, 0, NULL))
      return TRUE;
  }
  return FALSE;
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
  g_autoptr(GString) lines = g_string_new(NULL);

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
           matches_term(analysis, objects->pdata[i], &g_array_index(terms, SearchTerm, t), lines))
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
