/* The list of what a rewrite did. */
#include "edit/surgery/burin-watcher.h"

static void
free_change(gpointer change)
{
  g_free(((BurinPassChange *)change)->text);
  g_free(change);
}

GPtrArray *
burin_pass_changes_new(void)
{
  return g_ptr_array_new_with_free_func(free_change);
}

guint
burin_pass_changes_count(const GPtrArray *changes)
{
  guint count = 0;
  for (guint i = 0; i < changes->len; i++)
    count += !((const BurinPassChange *)changes->pdata[i])->is_kept;
  return count;
}

char *
burin_node_dup_remark(BurinNode *node, const char *what)
{
  return g_strdup_printf("%s (%s): %s", burin_node_get_label(node), burin_node_get_op_type(node),
                         what);
}

void
burin_watcher_note(const BurinPassWatcher *self, BurinNode *node, const char *what,
                   gboolean is_kept)
{
  if (!self->changes)
    return;
  BurinPassChange change = {node ? burin_object_get_id(node) : 0,
                            node ? burin_node_dup_remark(node, what) : g_strdup(what), is_kept};
  g_ptr_array_add(self->changes, g_memdup2(&change, sizeof change));
}
