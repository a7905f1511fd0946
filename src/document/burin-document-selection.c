/* The selection that all views of a document share, and the way back through earlier ones. */
#include "document/burin-document-private.h"

#define MAX_REMEMBERED 100

static void
free_selection(gpointer data)
{
  BurinSelection *selection = data;

  g_array_unref(selection->ids);
  g_free(selection->scope);
  g_free(selection);
}

static BurinSelection *
new_selection(const guint *ids, guint count)
{
  BurinSelection *selection = g_new0(BurinSelection, 1);

  selection->ids = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint)), ids, count);
  return selection;
}

static BurinSelection *
get_current(BurinDocument *self)
{
  return self->selections->pdata[self->current];
}

void
burin_document_reset_selection(BurinDocument *self)
{
  g_clear_pointer(&self->selections, g_ptr_array_unref);
  self->selections = g_ptr_array_new_with_free_func(free_selection);
  g_ptr_array_add(self->selections, new_selection(NULL, 0));
  self->current = 0;
  self->is_scope_suspended = self->owes_reveal = FALSE;
  g_hash_table_remove_all(self->selected);
}

/* Drops repeats, and what the model no longer has. Returns whether that, or the wait for scopes,
 * has changed the selection. */
static gboolean
index_current(BurinDocument *self)
{
  BurinSelection *selection = get_current(self);
  guint *ids = (guint *)selection->ids->data, n = selection->ids->len, kept = 0;
  gboolean was_suspended = self->is_scope_suspended;

  self->is_scope_suspended = selection->scope != NULL && !burin_document_request_scopes(self);

  gboolean lost_scope = selection->scope != NULL && !self->is_scope_suspended &&
                        !burin_document_get_selected_scope(self);

  g_hash_table_remove_all(self->selected);
  for (guint i = 0; i < n; i++)
    if (ids[i] != 0 && burin_model_lookup(self->model, ids[i]) != NULL &&
        g_hash_table_add(self->selected, GUINT_TO_POINTER(ids[i])))
      ids[kept++] = ids[i];
  g_array_set_size(selection->ids, kept);
  if (lost_scope)
    g_clear_pointer(&selection->scope, g_free);
  return kept < n || lost_scope || was_suspended != self->is_scope_suspended;
}

static void
announce(BurinDocument *self)
{
  g_signal_emit_by_name(self, "selection-changed");
  g_signal_emit_by_name(self, "marks-changed");
}

void
burin_document_prune_selection(BurinDocument *self)
{
  if (index_current(self))
    announce(self);
}

void
burin_document_resume_selection(BurinDocument *self)
{
  if (self->is_scope_suspended)
    burin_document_prune_selection(self);
  if (self->owes_reveal)
    burin_document_reveal_selection(self);
}

static gboolean
selections_equal(const BurinSelection *a, const BurinSelection *b)
{
  return a->ids->len == b->ids->len && g_strcmp0(a->scope, b->scope) == 0 &&
         a->use_node == b->use_node && a->use_slot == b->use_slot &&
         (a->ids->len == 0 || memcmp(a->ids->data, b->ids->data, a->ids->len * sizeof(guint)) == 0);
}

static void
push_selection(BurinDocument *self, BurinSelection *selection)
{
  const BurinSelection *current = get_current(self);

  if (selections_equal(selection, current)) {
    free_selection(selection);
    return;
  }

  /* Going back never stops at an empty selection. */
  gboolean worth_keeping = current->ids->len > 0 || current->scope != NULL;

  g_ptr_array_set_size(self->selections, self->current + worth_keeping);
  if (self->selections->len >= MAX_REMEMBERED)
    g_ptr_array_remove_index(self->selections, 0);
  self->current = self->selections->len;
  g_ptr_array_add(self->selections, selection);
  index_current(self);
  announce(self);
}

guint
burin_document_get_n_selected(BurinDocument *self)
{
  return get_current(self)->ids->len;
}

gpointer
burin_document_get_selected(BurinDocument *self, guint index)
{
  const GArray *ids = get_current(self)->ids;

  return index < ids->len ? burin_model_lookup(self->model, g_array_index(ids, guint, index))
                          : NULL;
}

gboolean
burin_document_is_selected(BurinDocument *self, guint id)
{
  return g_hash_table_contains(self->selected, GUINT_TO_POINTER(id));
}

BurinScope *
burin_document_get_selected_scope(BurinDocument *self)
{
  const char *key = get_current(self)->scope;

  return key != NULL && !self->is_scope_suspended ? burin_document_find_scope(self, key) : NULL;
}

GPtrArray *
burin_document_dup_selected_nodes(BurinDocument *self)
{
  const BurinScope *scope = burin_document_get_selected_scope(self);

  if (scope != NULL)
    return g_ptr_array_copy(scope->nodes, NULL, NULL);

  GPtrArray *nodes = g_ptr_array_new();

  for (guint i = 0; i < burin_document_get_n_selected(self); i++) {
    gpointer object = burin_document_get_selected(self, i);
    if (BURIN_IS_NODE(object))
      g_ptr_array_add(nodes, object);
  }
  return nodes;
}

BurinValue *
burin_document_get_selected_value(BurinDocument *self)
{
  gpointer object = burin_document_get_selected(self, 0);

  if (burin_document_get_n_selected(self) != 1)
    return NULL;
  if (BURIN_IS_NODE(object))
    return burin_node_get_output(object, 0);
  return BURIN_IS_VALUE(object) ? object : NULL;
}

BurinNode *
burin_document_get_selected_use(BurinDocument *self, guint *slot)
{
  const BurinSelection *selection = get_current(self);
  gpointer node = burin_model_lookup(self->model, selection->use_node);

  *slot = selection->use_slot;
  if (!BURIN_IS_NODE(node) || selection->ids->len != 1 ||
      burin_node_get_input(node, *slot) != burin_document_get_selected(self, 0))
    return NULL;
  return node;
}

void
burin_document_select(BurinDocument *self, guint id)
{
  gpointer object = burin_model_lookup(self->model, id);

  if (BURIN_IS_DECLARATION(object))
    id = burin_object_get_id(burin_declaration_get_value(object));
  burin_document_select_many(self, &id, id != 0);
}

void
burin_document_select_many(BurinDocument *self, const guint *ids, guint count)
{
  push_selection(self, new_selection(ids, count));
}

void
burin_document_select_use(BurinDocument *self, guint value, guint node, guint slot)
{
  BurinSelection *selection = new_selection(&value, 1);

  selection->use_node = node;
  selection->use_slot = slot;
  push_selection(self, selection);
}

void
burin_document_select_scope(BurinDocument *self, const char *key)
{
  BurinSelection *selection = new_selection(NULL, 0);

  selection->scope = g_strdup(key);
  push_selection(self, selection);
}

void
burin_document_toggle_selected(BurinDocument *self, guint id)
{
  const GArray *ids = get_current(self)->ids;
  BurinSelection *selection = new_selection(NULL, 0);

  for (guint i = 0; i < ids->len; i++)
    if (g_array_index(ids, guint, i) != id)
      g_array_append_val(selection->ids, g_array_index(ids, guint, i));
  if (selection->ids->len == ids->len)
    g_array_append_val(selection->ids, id);
  push_selection(self, selection);
}

void
burin_document_reveal_selection(BurinDocument *self)
{
  self->owes_reveal = !burin_document_request_scopes(self);
  if (!self->owes_reveal)
    g_signal_emit_by_name(self, "reveal");
}

void
burin_document_reveal(BurinDocument *self, guint id)
{
  burin_document_select(self, id);
  burin_document_reveal_selection(self);
}

gboolean
burin_document_can_go(BurinDocument *self, int step)
{
  int target = (int)self->current + step;

  return target >= 0 && target < (int)self->selections->len;
}

void
burin_document_go(BurinDocument *self, int step)
{
  if (!burin_document_can_go(self, step))
    return;
  self->current += step;
  index_current(self);
  announce(self);
  burin_document_reveal_selection(self);
}

void
burin_document_set_graph_on_view(BurinDocument *self, guint id)
{
  self->graph_on_view = id;
}

BurinGraph *
burin_document_get_graph_on_view(BurinDocument *self)
{
  gpointer graph = burin_model_lookup(self->model, self->graph_on_view);

  return BURIN_IS_GRAPH(graph) ? graph : burin_model_get_graph(self->model);
}

void
burin_document_set_folds_on_view(BurinDocument *self, gboolean folds)
{
  self->has_folds_on_view = folds;
}

gboolean
burin_document_has_folds_on_view(BurinDocument *self)
{
  return self->has_folds_on_view;
}

BurinGraph *
burin_document_get_target_graph(BurinDocument *self)
{
  gpointer object = burin_document_get_selected(self, 0);
  BurinGraph *on_view = burin_document_get_graph_on_view(self);
  BurinGraph *graph = object;

  if (BURIN_IS_NODE(object))
    graph = burin_node_get_graph(object);
  else if (BURIN_IS_VALUE(object))
    graph = burin_value_get_graph(object);
  else if (BURIN_IS_FUNCTION(object))
    graph = burin_function_get_body(object);
  return graph == NULL || burin_graph_contains(graph, on_view) ? on_view : graph;
}
