/* The table behind a lookup, which a node builds once and keeps from run to run. */

#include "ops/kernels/burin-lookup.h"

struct _BurinLookup {
  GHashTable *positions; /* GString -> position + 1 */
  GString *key;
};

static void
free_key(gpointer key)
{
  g_string_free(key, TRUE);
}

static void
lookup_free(gpointer data)
{
  BurinLookup *self = data;
  g_hash_table_unref(self->positions);
  free_key(self->key);
  g_free(self);
}

BurinLookup *
burin_lookup_keep(BurinCall *c)
{
  BurinLookup *self = g_new(BurinLookup, 1);
  self->positions =
      g_hash_table_new_full((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal, free_key, NULL);
  self->key = g_string_new(NULL);
  return burin_keep_for_next_run(c, self, lookup_free);
}

static GString *
spell_key(BurinLookup *self, const BurinTensor *keys, gint64 first, gint64 count, gint64 step)
{
  g_string_truncate(self->key, 0);
  for (gint64 i = 0, at = first; i < count; i++, at += step) {
    const BurinString *text =
        keys->dtype == BURIN_DTYPE_STRING ? burin_tensor_get_string(keys, at) : NULL;
    union {
      gint64 integer;
      double real;
    } head = {text ? (gint64)text->length : burin_tensor_get_int(keys, at)};
    if (burin_dtype_is_float(keys->dtype)) {
      double value = burin_tensor_get_double(keys, at);
      if (isnan(value))
        head.real = NAN;
      else if (value == 0)
        head.real = 0;
      else
        head.real = value;
    }
    g_string_append_len(self->key, (char *)&head, sizeof head);
    if (text)
      g_string_append_len(self->key, text->text, text->length);
  }
  return self->key;
}

void
burin_lookup_add(BurinLookup *self, const BurinTensor *keys, gint64 first, gint64 count,
                 gint64 position)
{
  GString *key = spell_key(self, keys, first, count, 1);
  g_hash_table_insert(self->positions, g_string_new_len(key->str, key->len),
                      GSIZE_TO_POINTER(position + 1));
}

gint64
burin_lookup_find(BurinLookup *self, const BurinTensor *keys, gint64 first, gint64 count,
                  gint64 step)
{
  GString *key = spell_key(self, keys, first, count, step);
  return (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(self->positions, key)) - 1;
}

gint64 *
burin_lookup_positions(BurinCall *c, const BurinTensor *keys, const BurinTensor *x)
{
  BurinLookup *self = c->operation->cache;
  if (self == NULL) {
    self = burin_lookup_keep(c);
    for (gint64 i = 0; i < keys->count; i++)
      burin_lookup_add(self, keys, i, 1, i);
  }
  gint64 *positions = burin_new(c, gint64, x->count);
  for (gint64 i = 0; i < x->count; i++)
    positions[i] = burin_lookup_find(self, x, i, 1, 1);
  return positions;
}
