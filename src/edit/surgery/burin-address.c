/* Finds the object that a word names, and the word that names an object. */
#include "edit/surgery/burin-address.h"

#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define MAX_COMPARED 200
/* An index costs as much as several searches, and any change voids it. */
#define SEARCHES_BEFORE_INDEX 16

typedef enum { NODE, VALUE, GRAPH } Kind;

static guint
edit_distance(const char *a, const char *b)
{
  guint rows[3][MAX_COMPARED + 1];
  gsize n = strlen(a), m = strlen(b);
  if (n > MAX_COMPARED || m > MAX_COMPARED)
    return G_MAXUINT;
  for (gsize i = 0; i <= n; i++) {
    guint *row = rows[i % 3], *above = rows[(i + 2) % 3], *second = rows[(i + 1) % 3];
    for (gsize j = 0; j <= m; j++) {
      if (i == 0 || j == 0) {
        row[j] = i + j;
        continue;
      }
      gboolean differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
      row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differs);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = MIN(row[j], second[j - 2] + 1);
    }
  }
  return rows[n % 3][m];
}

char *
burin_dup_suggestion(const char *word, GPtrArray *names)
{
  guint best = MIN(strlen(word) / 3 + 2, strlen(word));
  const char *nearest = NULL;
  for (guint i = 0; i < names->len; i++) {
    guint distance = edit_distance(word, names->pdata[i]);
    if (distance < best && !g_str_equal(word, names->pdata[i])) {
      best = distance;
      nearest = names->pdata[i];
    }
  }
  return nearest ? g_strdup_printf(_("; did you mean “%s”?"), nearest) : g_strdup("");
}

/* Kept on a graph, so that a command which names all of its nodes does not search it for each. */
typedef struct {
  guint64 revision;
  guint n_searches;
  GHashTable *by_name; /* name -> its node, or NULL if several have it; made when it pays */
} NodeIndex;

static void
free_index(gpointer data)
{
  NodeIndex *index = data;
  g_clear_pointer(&index->by_name, g_hash_table_unref);
  g_free(index);
}

static NodeIndex *
get_index(BurinGraph *graph)
{
  guint64 revision = burin_model_get_revision(burin_object_get_model(graph));
  NodeIndex *index = g_object_get_data(G_OBJECT(graph), "burin-node-index");
  if (!index || index->revision != revision) {
    index = g_new0(NodeIndex, 1);
    index->revision = revision;
    g_object_set_data_full(G_OBJECT(graph), "burin-node-index", index, free_index);
  }
  if (!index->by_name && ++index->n_searches > SEARCHES_BEFORE_INDEX) {
    index->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      if (!g_hash_table_insert(index->by_name, (char *)burin_node_get_name(node), node))
        g_hash_table_insert(index->by_name, (char *)burin_node_get_name(node), NULL);
  }
  return index;
}

/* Returns FALSE if the index cannot tell. */
static gboolean
add_indexed_node(BurinGraph *graph, const char *name, GPtrArray *found)
{
  /* Several threads may be reading one snapshot. */
  static GMutex lock;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  GHashTable *by_name = get_index(graph)->by_name;
  gpointer node;
  if (!by_name || !g_hash_table_lookup_extended(by_name, name, NULL, &node))
    return by_name != NULL;
  if (node)
    g_ptr_array_add(found, node);
  return node != NULL;
}

static void
add_nodes_named(BurinGraph *graph, const char *name, GPtrArray *found)
{
  if (*name && add_indexed_node(graph, name, found))
    return;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (!*name || g_str_equal(burin_node_get_name(node), name))
      g_ptr_array_add(found, node);
}

/* An undefined value belongs to the graphs that use it. */
static gboolean
belongs_to(BurinValue *value, BurinGraph *graph)
{
  if (burin_value_get_graph(value))
    return burin_value_get_graph(value) == graph;
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    if (graph ==
        (use->node ? burin_node_get_graph(use->node) : burin_declaration_get_graph(use->output)))
      return TRUE;
  }
  return FALSE;
}

/* What @name means in @graph; for a node, "" means them all. */
static GPtrArray *
dup_matches(BurinGraph *graph, Kind kind, const char *name)
{
  GPtrArray *found = g_ptr_array_new();
  if (kind == NODE)
    add_nodes_named(graph, name, found);
  if (found->len > 0)
    return found;
  g_autoptr(GPtrArray) values = burin_model_dup_values_named(burin_object_get_model(graph), name);
  for (guint i = 0; i < values->len; i++) {
    gpointer object =
        kind == NODE ? (gpointer)burin_value_get_producer(values->pdata[i]) : values->pdata[i];
    if (object && belongs_to(values->pdata[i], graph))
      g_ptr_array_add(found, object);
  }
  return found;
}

static gboolean
split_number(char *word, guint64 *number)
{
  char *mark = strrchr(word, '#');
  if (!mark || !g_ascii_string_to_unsigned(mark + 1, 10, 1, G_MAXUINT, number, NULL))
    return FALSE;
  *mark = '\0';
  return TRUE;
}

static void
find_in(BurinGraph *graph, Kind kind, const char *word, GPtrArray *found)
{
  if (!*word)
    return;
  g_autofree char *name = g_strdup(word);
  guint64 number = 1;
  if (kind != GRAPH) {
    g_autoptr(GPtrArray) exact = dup_matches(graph, kind, word);
    g_autoptr(GPtrArray) numbered =
        exact->len == 0 && split_number(name, &number) ? dup_matches(graph, kind, name) : NULL;
    g_ptr_array_extend(found, exact, NULL, NULL);
    if (numbered && number <= numbered->len)
      g_ptr_array_add(found, numbered->pdata[number - 1]);
    return;
  }

  char *dot = strrchr(name, '.');
  if (!dot)
    return;
  *dot = '\0';
  split_number(dot + 1, &number);
  g_autoptr(GPtrArray) owners = g_ptr_array_new();
  find_in(graph, NODE, name, owners);
  for (guint i = 0; i < owners->len; i++) {
    BurinGraph *body =
        burin_attribute_get_graph(burin_node_find_attribute(owners->pdata[i], dot + 1), number - 1);
    if (body)
      g_ptr_array_add(found, body);
  }
}

static char *
dup_function_word(BurinFunction *function, gboolean with_domain)
{
  const char *domain = with_domain ? burin_object_get_text(function, BURIN_TEXT_DOMAIN) : "";
  return g_strdup_printf("%s%s%s(%s)", domain, *domain ? "." : "",
                         burin_function_get_name(function),
                         burin_object_get_text(function, BURIN_TEXT_OVERLOAD));
}

static void
find_outermost(BurinModel *model, const char *word, GPtrArray *found)
{
  if (g_str_equal(word, "main"))
    g_ptr_array_add(found, burin_model_get_graph(model));
  if (!g_str_has_suffix(word, ")"))
    return;
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model)) {
    g_autofree char *full = dup_function_word(function, TRUE);
    g_autofree char *brief = dup_function_word(function, FALSE);
    if (g_str_equal(word, full) || g_str_equal(word, brief))
      g_ptr_array_add(found, burin_function_get_body(function));
  }
}

static GPtrArray *
dup_unqualified(BurinModel *model, Kind kind, const char *word)
{
  GPtrArray *found = g_ptr_array_new();
  if (kind == GRAPH)
    find_outermost(model, word, found);
  if (found->len == 0)
    find_in(burin_model_get_graph(model), kind, word, found);
  if (found->len == 0) {
    g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
    for (guint i = 1; i < graphs->len; i++)
      find_in(graphs->pdata[i], kind, word, found);
  }
  return found;
}

/* Names may hold an @ too, so each is tried. @graphs[i] is what the text after an @ at i names. */
static GPtrArray *
dup_found(BurinModel *model, Kind kind, const char *word, BurinGraph **graphs)
{
  GPtrArray *found = dup_unqualified(model, kind, word);
  for (gsize i = 0; found->len == 0 && word[i]; i++) {
    if (graphs[i]) {
      g_autofree char *name = g_strndup(word, i);
      find_in(graphs[i], kind, name, found);
    }
  }
  return found;
}

static GPtrArray *
resolve(BurinModel *model, Kind kind, const char *word)
{
  gsize length = strlen(word);
  g_autofree BurinGraph **graphs = g_new0(BurinGraph *, length + 1);
  for (gsize i = length, tried = 0; i-- > 0 && tried < 2 * BURIN_MAX_NESTING;) {
    if (word[i] != '@')
      continue;
    g_autoptr(GPtrArray) found = dup_found(model, GRAPH, word + i + 1, graphs + i + 1);
    graphs[i] = found->len == 1 ? found->pdata[0] : NULL;
    tried++;
  }
  return dup_found(model, kind, word, graphs);
}

static char *
dup_nearest(BurinModel *model, Kind kind, const char *word)
{
  g_autoptr(GPtrArray) names =
      kind == NODE ? burin_model_dup_nodes(model) : burin_model_dup_values(model);
  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (char *)(kind == NODE ? burin_node_get_label(names->pdata[i])
                                            : burin_value_get_name(names->pdata[i]));
  return kind == GRAPH ? g_strdup("") : burin_dup_suggestion(word, names);
}

typedef struct {
  const char *word;
  BurinNode *node;
} PinnedWord;

void
burin_address_pin(BurinModel *model, const char *word, BurinNode *node)
{
  PinnedWord pinned = {word, node};
  g_object_set_data_full(G_OBJECT(model), "burin-pinned-word",
                         word ? g_memdup2(&pinned, sizeof pinned) : NULL, g_free);
}

static gpointer
find_in_pinned_node(BurinNode *node, Kind kind, GError **error)
{
  if (kind == NODE)
    return node;
  if (kind == GRAPH)
    return burin_node_get_graph(node);
  if (!burin_node_get_output(node, 0))
    burin_fail(error, _("%s has no output"), burin_node_get_label(node));
  return burin_node_get_output(node, 0);
}

static gpointer
find(BurinModel *model, Kind kind, const char *word, GError **error)
{
  static const char *const missing[] = {N_("there is no node “%s”%s"),
                                        N_("there is no value “%s”%s"),
                                        N_("there is no graph “%s”%s")};
  const PinnedWord *pinned = g_object_get_data(G_OBJECT(model), "burin-pinned-word");
  if (pinned && pinned->word == word)
    return find_in_pinned_node(pinned->node, kind, error);
  g_autoptr(GPtrArray) found = resolve(model, kind, word);
  if (found->len == 1 || !error)
    return found->len == 1 ? found->pdata[0] : NULL;

  if (found->len == 0) {
    g_autofree char *hint = dup_nearest(model, kind, word);
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND, _(missing[kind]), word, hint);
  } else {
    g_autofree char *first = burin_address_dup(found->pdata[0]);
    g_autofree char *second = burin_address_dup(found->pdata[1]);
    burin_fail(error, _("“%s” is ambiguous: it may be “%s” or “%s”"), word, first, second);
  }
  return NULL;
}

BurinNode *
burin_address_find_node(BurinModel *model, const char *word, GError **error)
{
  return find(model, NODE, word, error);
}

BurinValue *
burin_address_find_value(BurinModel *model, const char *word, GError **error)
{
  return find(model, VALUE, word, error);
}

BurinGraph *
burin_address_find_graph(BurinModel *model, const char *word, GError **error)
{
  return find(model, GRAPH, word, error);
}

static gboolean
means_only(BurinGraph *graph, Kind kind, const char *word, gpointer object)
{
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  find_in(graph, kind, word, found);
  return found->len == 1 && found->pdata[0] == object;
}

/* The word for a node or value within its own graph. */
static char *
dup_local_word(BurinGraph *graph, Kind kind, gpointer object)
{
  const char *name = burin_object_get_text(object, BURIN_TEXT_NAME);
  if (means_only(graph, kind, name, object))
    return g_strdup(name);
  for (guint i = 0; kind == NODE && i < burin_node_get_n_outputs(object); i++) {
    BurinValue *output = burin_node_get_output(object, i);
    if (output && means_only(graph, kind, burin_value_get_name(output), object))
      return g_strdup(burin_value_get_name(output));
  }
  guint index = 0;
  g_autoptr(GPtrArray) matches = dup_matches(graph, kind, name);
  g_ptr_array_find(matches, object, &index);
  return g_strdup_printf("%s#%u", name, index + 1);
}

static char *
dup_body_word(BurinGraph *body)
{
  BurinNode *owner = burin_graph_get_owner(body);
  const char *name = burin_graph_get_attribute_name(body);
  g_autofree char *node = dup_local_word(burin_node_get_graph(owner), NODE, owner);
  BurinAttribute *attribute = burin_node_find_attribute(owner, name);
  for (guint i = 1; burin_attribute_get_graph(attribute, i); i++)
    if (burin_attribute_get_graph(attribute, i) == body)
      return g_strdup_printf("%s.%s#%u", node, name, i + 1);
  return g_strconcat(node, ".", name, NULL);
}

static BurinGraph *
home_of(Kind kind, gpointer object)
{
  if (kind != VALUE)
    return kind == NODE ? burin_node_get_graph(object) : burin_graph_get_outer(object);
  if (burin_value_get_graph(object) || burin_value_get_n_uses(object) == 0)
    return burin_value_get_graph(object);
  const BurinUse *use = burin_value_get_uses(object);
  return use->node ? burin_node_get_graph(use->node) : burin_declaration_get_graph(use->output);
}

char *
burin_address_dup(gpointer object)
{
  BurinModel *model = burin_object_get_model(object);
  if (BURIN_IS_FUNCTION(object))
    return dup_function_word(object, TRUE);
  if (BURIN_IS_DECLARATION(object))
    object = burin_declaration_get_value(object);

  Kind kind = BURIN_IS_NODE(object) ? NODE : BURIN_IS_VALUE(object) ? VALUE : GRAPH;
  BurinGraph *home = home_of(kind, object);
  if (!home && kind == GRAPH && burin_graph_get_function(object))
    return dup_function_word(burin_graph_get_function(object), TRUE);
  if (!home)
    return g_strdup(kind == GRAPH ? "main" : burin_object_get_text(object, BURIN_TEXT_NAME));

  g_autofree char *word =
      kind == GRAPH ? dup_body_word(object) : dup_local_word(home, kind, object);
  if (!g_str_has_prefix(word, "--") && find(model, kind, word, NULL) == object)
    return g_steal_pointer(&word);
  g_autofree char *place = burin_address_dup(home);
  return g_strconcat(word, "@", place, NULL);
}
