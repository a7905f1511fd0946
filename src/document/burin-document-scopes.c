/* A document's trees of scopes. Each is built when it is first needed, and that of a large model's
 * main graph on a thread. */
#include "document/burin-document-private.h"

#include "base/burin-disposal.h"

typedef struct {
  BurinDocument *document;
  BurinModel *model; /* the live one */
  BurinModel *snapshot;
  GPtrArray *objects; /* the live ones, by id */
  GPtrArray *groups;
  BurinScopes *scopes;
} ScopeSearch;

static void
free_scopes(gpointer scopes)
{
  burin_dispose_of(scopes, (GDestroyNotify)burin_scopes_free, burin_scopes_get_count(scopes));
}

static void
free_search(ScopeSearch *search)
{
  g_clear_pointer(&search->scopes, free_scopes);
  g_ptr_array_unref(search->groups);
  g_ptr_array_unref(search->objects);
  g_object_unref(search->snapshot);
  g_object_unref(search->model);
  g_object_unref(search->document);
  g_free(search);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScopeSearch, free_search)

/* NULL unless they have been built since the last change. */
static BurinScopes *
look_up(BurinDocument *self, BurinGraph *graph)
{
  if (self->scopes_revision != burin_model_get_revision(self->model))
    g_hash_table_remove_all(self->scopes);
  self->scopes_revision = burin_model_get_revision(self->model);
  return g_hash_table_lookup(self->scopes, graph);
}

BurinScopes *
burin_document_get_scopes(BurinDocument *self, BurinGraph *graph)
{
  BurinScopes *scopes = look_up(self, graph);

  if (scopes == NULL) {
    scopes = burin_scopes_new(graph, self->groups);
    g_hash_table_insert(self->scopes, graph, scopes);
  }
  return scopes;
}

BurinScope *
burin_document_find_scope(BurinDocument *self, const char *key)
{
  guint id = burin_scope_key_get_graph(key);
  gpointer graph =
      id == 0 ? burin_model_get_graph(self->model) : burin_model_lookup(self->model, id);

  return BURIN_IS_GRAPH(graph) ? burin_scopes_find(burin_document_get_scopes(self, graph), key)
                               : NULL;
}

static void
search_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ScopeSearch *search = data;

  search->scopes = burin_scopes_new(burin_model_get_graph(search->snapshot), search->groups);
  burin_scopes_move(search->scopes, search->objects);
  g_task_return_boolean(task, TRUE);
}

static void
on_searched(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(ScopeSearch) search = data;
  BurinDocument *self = search->document;
  BurinGraph *graph = burin_model_get_graph(self->model);

  self->is_searching_scopes = FALSE;
  if (look_up(self, graph) == NULL && search->model == self->model &&
      search->groups == self->groups &&
      burin_model_get_revision(search->snapshot) == burin_model_get_revision(self->model))
    g_hash_table_insert(self->scopes, graph, g_steal_pointer(&search->scopes));
  if (!self->closed && !burin_document_request_scopes(self))
    return;
  self->awaits_scopes = FALSE;
  if (self->closed)
    return;
  burin_document_resume_selection(self);
  g_signal_emit_by_name(self, "scoped");
}

void
burin_document_search_scopes(BurinDocument *self)
{
  if (!self->awaits_scopes || self->is_searching_scopes || self->stage == BURIN_COPYING)
    return;

  ScopeSearch *search = g_new(ScopeSearch, 1);
  /* Its thread may be the last to hold the task, so the task does not hold the document. */
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_searched, search);

  *search = (ScopeSearch){.document = g_object_ref(self),
                          .model = g_object_ref(self->model),
                          .snapshot = burin_model_snapshot(self->model),
                          .objects = burin_model_dup_objects(self->model),
                          .groups = g_ptr_array_ref(self->groups)};
  self->is_searching_scopes = TRUE;
  g_task_set_task_data(task, search, NULL);
  g_task_run_in_thread(task, search_in_thread);
}

gboolean
burin_document_request_scopes(BurinDocument *self)
{
  if (!burin_document_is_large(self) || look_up(self, burin_model_get_graph(self->model)) != NULL)
    return TRUE;
  self->awaits_scopes = TRUE;
  burin_document_search_scopes(self);
  return FALSE;
}

gboolean
burin_document_awaits_scopes(BurinDocument *self)
{
  return self->awaits_scopes;
}

static gboolean
are_groups_equal(const GPtrArray *first, const GPtrArray *second)
{
  if (first->len != second->len)
    return FALSE;
  for (guint i = 0; i < first->len; i++) {
    const BurinNodeGroup *a = first->pdata[i];
    const BurinNodeGroup *b = second->pdata[i];

    if (a->serial != b->serial || g_strcmp0(a->label, b->label) != 0 ||
        a->ids->len != b->ids->len ||
        (a->ids->len > 0 && memcmp(a->ids->data, b->ids->data, a->ids->len * sizeof(guint)) != 0))
      return FALSE;
  }
  return TRUE;
}

void
burin_document_update_groups(BurinDocument *self)
{
  g_autoptr(GPtrArray) groups = burin_arrangement_dup_groups(self->arrangement);

  if (are_groups_equal(groups, self->groups))
    return;
  g_ptr_array_unref(self->groups);
  self->groups = g_steal_pointer(&groups);
  g_hash_table_remove_all(self->scopes);
}

void
burin_document_init_scopes(BurinDocument *self)
{
  self->groups = g_ptr_array_new();
  self->scopes = g_hash_table_new_full(NULL, NULL, NULL, free_scopes);
}

void
burin_document_clear_scopes(BurinDocument *self)
{
  g_hash_table_unref(self->scopes);
  g_ptr_array_unref(self->groups);
}
