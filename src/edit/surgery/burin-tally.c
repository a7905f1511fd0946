/* Keeps the counts of a tally, and orders its names by them. */
#include "edit/surgery/burin-tally.h"

#include <string.h>

#define MAX_LISTED_NAMES 12

struct _BurinTally {
  GHashTable *counts;
};

BurinTally *
burin_tally_new(void)
{
  BurinTally *self = g_new(BurinTally, 1);
  self->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
burin_tally_free(BurinTally *self)
{
  g_hash_table_unref(self->counts);
  g_free(self);
}

void
burin_tally_add(BurinTally *self, const char *name)
{
  g_hash_table_insert(self->counts, g_strdup(name),
                      GUINT_TO_POINTER(burin_tally_get_count(self, name) + 1));
}

guint
burin_tally_get_count(BurinTally *self, const char *name)
{
  return GPOINTER_TO_UINT(g_hash_table_lookup(self->counts, name));
}

static int
compare_names(gconstpointer a, gconstpointer b, gpointer self)
{
  const char *first = *(const char *const *)a, *second = *(const char *const *)b;
  guint n_first = burin_tally_get_count(self, first);
  guint n_second = burin_tally_get_count(self, second);
  if (n_first == n_second)
    return strcmp(first, second);
  return n_first > n_second ? -1 : 1;
}

GPtrArray *
burin_tally_dup_names(BurinTally *self)
{
  GPtrArray *names = g_ptr_array_new();
  GHashTableIter iter;
  gpointer name;
  g_hash_table_iter_init(&iter, self->counts);
  while (g_hash_table_iter_next(&iter, &name, NULL))
    g_ptr_array_add(names, name);
  g_ptr_array_sort_with_data(names, compare_names, self);
  return names;
}

char *
burin_tally_to_string(BurinTally *self)
{
  g_autoptr(GPtrArray) names = burin_tally_dup_names(self);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < MIN(names->len, MAX_LISTED_NAMES); i++)
    g_string_append_printf(text, "%s%u %s", i > 0 ? ", " : "",
                           burin_tally_get_count(self, names->pdata[i]),
                           (const char *)names->pdata[i]);
  if (names->len > MAX_LISTED_NAMES)
    g_string_append(text, ", …");
  return g_string_free(text, FALSE);
}
