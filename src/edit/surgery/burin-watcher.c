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
