/* Holds nodes of a snapshot, and turns them into a model on demand. */
#include "app/editing/burin-clipping.h"

#include "edit/commands/burin-edit.h"
#include "edit/surgery/burin-excerpt.h"

struct _BurinClipping {
  GObject parent_instance;

  GMutex lock;
  /* The snapshot and its nodes give way to the fragment. */
  BurinModel *snapshot;
  GPtrArray *nodes;
  BurinModel *fragment; /* frozen */
};

G_DEFINE_FINAL_TYPE(BurinClipping, burin_clipping, G_TYPE_OBJECT)

BurinClipping *
burin_clipping_new(GPtrArray *nodes, GError **error)
{
  /* Cut removes the nodes at once, so it must know now whether they can be pasted. */
  if (burin_excerpt_find_graph(nodes, error) == NULL)
    return NULL;

  BurinClipping *self = g_object_new(BURIN_TYPE_CLIPPING, NULL);

  self->snapshot = burin_model_snapshot(burin_object_get_model(nodes->pdata[0]));
  self->nodes = g_ptr_array_sized_new(nodes->len);
  for (guint i = 0; i < nodes->len; i++)
    g_ptr_array_add(self->nodes,
                    burin_model_lookup(self->snapshot, burin_object_get_id(nodes->pdata[i])));
  return self;
}

BurinClipping *
burin_clipping_new_for_snapshot(BurinModel *snapshot)
{
  BurinClipping *self = g_object_new(BURIN_TYPE_CLIPPING, NULL);

  self->fragment = g_object_ref(snapshot);
  return self;
}

BurinModel *
burin_clipping_dup_snapshot(BurinClipping *self, GError **error)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  if (self->fragment == NULL) {
    g_autoptr(BurinModel) fragment = burin_fragment_new(self->nodes, error);

    if (fragment == NULL)
      return NULL;
    self->fragment = burin_model_snapshot(fragment);
    g_clear_pointer(&self->nodes, g_ptr_array_unref);
    g_clear_object(&self->snapshot);
  }
  return g_object_ref(self->fragment);
}

static void
work_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr(BurinModel) snapshot = burin_clipping_dup_snapshot(self, &error);

  if (snapshot == NULL)
    g_task_return_error(task, error);
  else if (g_task_get_source_tag(task) == burin_clipping_dup_model_async)
    g_task_return_pointer(task, burin_model_copy(snapshot), g_object_unref);
  else
    g_task_return_pointer(task, g_steal_pointer(&snapshot), g_object_unref);
}

void
burin_clipping_dup_snapshot_async(BurinClipping *self, GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  g_autoptr(GTask) task = g_task_new(self, NULL, callback, user_data);

  g_task_run_in_thread(task, work_in_thread);
}

void
burin_clipping_dup_model_async(BurinClipping *self, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  g_autoptr(GTask) task = g_task_new(self, NULL, callback, user_data);

  g_task_set_source_tag(task, burin_clipping_dup_model_async);
  g_task_run_in_thread(task, work_in_thread);
}

BurinModel *
burin_clipping_finish(BurinClipping *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail(g_task_is_valid(result, self), NULL);

  return g_task_propagate_pointer(G_TASK(result), error);
}

static void
burin_clipping_finalize(GObject *object)
{
  BurinClipping *self = BURIN_CLIPPING(object);

  g_clear_pointer(&self->nodes, g_ptr_array_unref);
  g_clear_object(&self->snapshot);
  g_clear_object(&self->fragment);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(burin_clipping_parent_class)->finalize(object);
}

static void
burin_clipping_class_init(BurinClippingClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_clipping_finalize;
}

static void
burin_clipping_init(BurinClipping *self)
{
  g_mutex_init(&self->lock);
}
