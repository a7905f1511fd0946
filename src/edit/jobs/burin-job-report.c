/* Words what a whole job has changed, and passes that on to whoever asked for the job. */
#include "edit/jobs/burin-job-report.h"

char *
burin_job_dup_about(gpointer object, const char *text)
{
  if (BURIN_IS_VALUE(object))
    return g_strdup_printf("%s: %s", burin_value_get_name(object), text);
  return g_strdup_printf("%s (%s): %s", burin_node_get_label(object),
                         burin_node_get_op_type(object), text);
}

void
burin_job_note(GPtrArray *changes, gpointer object, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  BurinPassChange change = {
      .node_id = BURIN_IS_NODE(object) ? burin_object_get_id(object) : 0,
      .text = object ? burin_job_dup_about(object, text) : g_steal_pointer(&text),
  };
  g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
}

void
burin_job_hand_over(GPtrArray *changes, const BurinPassWatcher *watcher)
{
  if (!watcher->changes) {
    for (guint i = 0; i < changes->len; i++)
      burin_add_notice(watcher->notices, "%s", ((BurinPassChange *)changes->pdata[i])->text);
    return;
  }
  gsize count;
  g_autofree gpointer *stolen = g_ptr_array_steal(changes, &count);
  for (gsize i = 0; i < count; i++)
    g_ptr_array_add(watcher->changes, stolen[i]);
}
