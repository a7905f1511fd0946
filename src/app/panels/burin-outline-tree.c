/* Walks a model and its scopes, and lists the rows of the outline that are not folded away. */
#include "app/panels/burin-outline-tree.h"

#include "app/panels/burin-outline-selection.h"

#include <glib/gi18n-lib.h>

#define MOST_ENTRIES_OPEN 8

struct _BurinOutlineTree {
  BurinDocument *document;
  GHashTable *choices; /* key -> whether it is open, where that is not left to the default */
  GPtrArray *rows;     /* while they are being made */
  gboolean has_opened;
};

static void add_graph(BurinOutlineTree *self, BurinGraph *graph, int depth);

BurinOutlineTree *
burin_outline_tree_new(BurinDocument *document)
{
  BurinOutlineTree *self = g_new0(BurinOutlineTree, 1);

  self->document = document;
  self->choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
burin_outline_tree_free(BurinOutlineTree *self)
{
  g_hash_table_unref(self->choices);
  g_free(self);
}

static void
free_row(gpointer data)
{
  BurinOutlineRow *row = data;

  g_free(row->key);
  g_free(row->label);
  g_free(row);
}

static char *
dup_key(gpointer object, const char *part)
{
  return g_strdup_printf("#%u%s", burin_object_get_id(object), part);
}

/* Takes over the texts of @row. Returns whether what is under it shows. */
static gboolean
add_row(BurinOutlineTree *self, BurinOutlineRow row)
{
  gpointer open;

  if (row.key != NULL && g_hash_table_lookup_extended(self->choices, row.key, NULL, &open))
    row.open = GPOINTER_TO_INT(open);
  g_ptr_array_add(self->rows, g_memdup2(&row, sizeof row));
  return row.open;
}

static gboolean
add_object(BurinOutlineTree *self, gpointer object, int depth, gboolean opens, const char *caption)
{
  BurinOutlineRow row = {
      .kind = BURIN_OUTLINE_OBJECT,
      .depth = depth,
      .id = burin_object_get_id(object),
      .key = opens ? dup_key(object, "") : NULL,
      .label = g_strdup(caption),
  };

  return add_row(self, row);
}

static void
add_node(BurinOutlineTree *self, BurinNode *node, int depth, const char *caption)
{
  BurinGraph *graph;

  if (!add_object(self, node, depth, burin_node_get_subgraph(node, 0) != NULL, caption))
    return;
  for (guint g = 0; (graph = burin_node_get_subgraph(node, g)) != NULL; g++)
    if (add_object(self, graph, depth + 1, TRUE, NULL))
      add_graph(self, graph, depth + 2);
}

static gboolean
add_scope_row(BurinOutlineTree *self, const BurinScope *scope, int depth)
{
  BurinOutlineRow row = {
      .kind = BURIN_OUTLINE_SCOPE,
      .depth = depth,
      .count = scope->nodes->len,
      .key = g_strdup(scope->key),
      .label = burin_scope_dup_title(scope),
      .open = scope->opens && scope->children->len > 1,
  };

  return add_row(self, row);
}

/* The last of @nodes, from @index on, up to which all are sure to be in @part, which has the one at
 * @index. Both are in the order of their graph, so the nodes of most scopes need not be looked at.
 */
static guint
find_end_of_run(const GPtrArray *nodes, guint index, GPtrArray *part)
{
  guint start = 0;

  g_ptr_array_find(part, nodes->pdata[index], &start);

  guint end = index + part->len - 1 - start;

  return nodes->pdata[end] == part->pdata[part->len - 1] ? end : index;
}

static void
add_scope(BurinOutlineTree *self, BurinScopes *scopes, const BurinScope *scope, int depth)
{
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < scope->nodes->len; i++) {
    BurinNode *node = scope->nodes->pdata[i];
    int position = burin_list_find(burin_graph_get_nodes(burin_node_get_graph(node)), node);
    BurinScope *inner = burin_scopes_get_scope(scopes, position);

    if (burin_node_is_mere_constant(node))
      continue;
    if (inner == scope) {
      add_node(self, node, depth, burin_scopes_get_caption(scopes, position));
      continue;
    }
    while (inner->parent != scope)
      inner = inner->parent;
    if (!g_hash_table_add(done, inner))
      continue;
    if (add_scope_row(self, inner, depth))
      add_scope(self, scopes, inner, depth + 1);
    i = find_end_of_run(scope->nodes, i, inner->nodes);
  }
}

static gboolean
add_heading(BurinOutlineTree *self, gpointer owner, const char *part, const char *label,
            guint count, int depth, gboolean open)
{
  if (count == 0)
    return FALSE;

  BurinOutlineRow row = {
      .kind = BURIN_OUTLINE_HEADING,
      .depth = depth,
      .count = count,
      .key = dup_key(owner, part),
      .label = g_strdup(label),
      .open = open,
  };

  return add_row(self, row);
}

static void
add_entries(BurinOutlineTree *self, BurinGraph *graph, gboolean inputs, int depth)
{
  g_autoptr(GPtrArray) values = g_ptr_array_new();

  BURIN_FOR_EACH (BurinDeclaration, entry,
                  inputs ? burin_graph_get_inputs(graph) : burin_graph_get_outputs(graph))
    if (!inputs || !burin_value_is_initializer(burin_declaration_get_value(entry)))
      g_ptr_array_add(values, burin_declaration_get_value(entry));
  if (add_heading(self, graph, inputs ? "i" : "o", inputs ? _("Inputs") : _("Outputs"), values->len,
                  depth, values->len <= MOST_ENTRIES_OPEN))
    for (guint i = 0; i < values->len; i++)
      add_object(self, values->pdata[i], depth, FALSE, NULL);
}

static void
add_graph(BurinOutlineTree *self, BurinGraph *graph, int depth)
{
  BurinList *weights = burin_graph_get_initializers(graph);

  add_entries(self, graph, TRUE, depth);
  add_entries(self, graph, FALSE, depth);
  if (add_heading(self, graph, "n", _("Nodes"), burin_list_length(burin_graph_get_nodes(graph)),
                  depth, TRUE)) {
    BurinScopes *scopes = burin_document_get_scopes(self->document, graph);
    add_scope(self, scopes, burin_scopes_get_root(scopes), depth);
  }
  if (add_heading(self, graph, "w", _("Initializers"), burin_list_length(weights), depth, FALSE))
    BURIN_FOR_EACH (BurinValue, value, weights)
      add_object(self, value, depth, FALSE, NULL);
}

GPtrArray *
burin_outline_tree_make_rows(BurinOutlineTree *self)
{
  BurinModel *model = burin_document_get_model(self->document);
  BurinList *functions = burin_model_get_functions(model);

  self->rows = g_ptr_array_new_with_free_func(free_row);
  add_graph(self, burin_model_get_graph(model), 0);
  if (add_heading(self, model, "f", _("Functions"), burin_list_length(functions), 0, TRUE))
    BURIN_FOR_EACH (BurinFunction, function, functions)
      if (add_object(self, function, 0, TRUE, NULL))
        add_graph(self, burin_function_get_body(function), 1);
  return g_steal_pointer(&self->rows);
}

void
burin_outline_tree_set_open(BurinOutlineTree *self, const char *key, gboolean open)
{
  g_hash_table_insert(self->choices, g_strdup(key), GINT_TO_POINTER(open));
}

/* Takes over @key. */
static void
open_key(BurinOutlineTree *self, char *key)
{
  self->has_opened |= !g_hash_table_lookup(self->choices, key);
  g_hash_table_insert(self->choices, key, GINT_TO_POINTER(TRUE));
}

static void open_way_to(BurinOutlineTree *self, gpointer object);

static void
open_graph(BurinOutlineTree *self, BurinGraph *graph, const char *part, const BurinScope *scope)
{
  BurinNode *owner = burin_graph_get_owner(graph);

  for (; scope != NULL && scope->parent != NULL; scope = scope->parent)
    open_key(self, g_strdup(scope->key));
  open_key(self, dup_key(graph, part));
  if (owner != NULL) {
    open_key(self, dup_key(graph, ""));
    open_key(self, dup_key(owner, ""));
    open_way_to(self, owner);
  } else if (burin_graph_get_function(graph) != NULL) {
    open_key(self, dup_key(burin_graph_get_function(graph), ""));
    open_key(self, dup_key(burin_object_get_model(graph), "f"));
  }
}

static const BurinScope *
get_scope_of(BurinOutlineTree *self, BurinNode *node)
{
  BurinGraph *graph = burin_node_get_graph(node);

  return burin_scopes_get_scope(burin_document_get_scopes(self->document, graph),
                                burin_list_find(burin_graph_get_nodes(graph), node));
}

static void
open_way_to(BurinOutlineTree *self, gpointer object)
{
  if (BURIN_IS_NODE(object)) {
    open_graph(self, burin_node_get_graph(object), "n", get_scope_of(self, object));
  } else if (BURIN_IS_VALUE(object) && burin_value_get_graph(object) != NULL &&
             !burin_value_is_initializer(object) &&
             (burin_value_get_input(object) || burin_value_get_output(object))) {
    open_graph(self, burin_value_get_graph(object), burin_value_get_input(object) ? "i" : "o",
               NULL);
  }
}

/* Opens the way to the row that stands for @node. @seen has the scopes that need no second look. */
static void
open_way_to_member(BurinOutlineTree *self, BurinNode *node, GHashTable *seen)
{
  const BurinScope *scope = get_scope_of(self, node);

  if (burin_node_is_mere_constant(node))
    return;
  for (; g_hash_table_add(seen, (gpointer)scope); scope = scope->parent)
    if (scope->parent == NULL || !burin_outline_is_scope_covered(self->document, scope)) {
      open_graph(self, burin_node_get_graph(node), "n", scope);
      return;
    }
}

gboolean
burin_outline_tree_open_selection(BurinOutlineTree *self)
{
  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  guint n_selected = burin_document_get_n_selected(self->document);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

  self->has_opened = FALSE;
  if (scope != NULL)
    open_graph(self, burin_node_get_graph(scope->nodes->pdata[0]), "n", scope->parent);
  for (guint i = 0; i < n_selected; i++) {
    gpointer object = burin_document_get_selected(self->document, i);

    if (n_selected > 1 && BURIN_IS_NODE(object))
      open_way_to_member(self, object, seen);
    else
      open_way_to(self, object);
  }
  return self->has_opened;
}
