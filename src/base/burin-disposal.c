/* One thread that frees what the main loop has no time to. */
#include "base/burin-disposal.h"

/* Freeing these takes a few milliseconds. */
#define MOST_PARTS_AT_ONCE 10000

typedef struct {
  gpointer data;
  GDestroyNotify free_data;
} Disposal;

static void
dispose_in_thread(gpointer data, gpointer unused)
{
  g_autofree Disposal *disposal = data;

  disposal->free_data(disposal->data);
}

gboolean
burin_would_dispose_later(gsize n_parts)
{
  return n_parts > MOST_PARTS_AT_ONCE && g_main_context_is_owner(g_main_context_default());
}

void
burin_dispose_of(gpointer data, GDestroyNotify free_data, gsize n_parts)
{
  static GThreadPool *pool;
  Disposal disposal = {.data = data, .free_data = free_data};

  if (!burin_would_dispose_later(n_parts)) {
    free_data(data);
    return;
  }
  if (g_once_init_enter(&pool))
    g_once_init_leave(&pool, g_thread_pool_new(dispose_in_thread, NULL, 1, FALSE, NULL));
  g_thread_pool_push(pool, g_memdup2(&disposal, sizeof disposal), NULL);
}

void
burin_dispose_of_array(GPtrArray *array)
{
  burin_dispose_of(array, (GDestroyNotify)g_ptr_array_unref, array->len);
}
