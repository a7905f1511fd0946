/* Holds the options of a view, and which of its groups are open. */

#include "render/burin-view.h"

BurinView *
burin_view_new(void)
{
  BurinView *self = g_new0(BurinView, 1);

  self->show = BURIN_SHOW_DEFAULT;
  self->choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->layers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

static void
copy_entry(gpointer key, gpointer number, gpointer table)
{
  g_hash_table_insert(table, g_strdup(key), number);
}

BurinView *
burin_view_copy(const BurinView *self)
{
  BurinView *copy = burin_view_new();
  GHashTable *choices = copy->choices;
  GHashTable *layers = copy->layers;

  *copy = *self;
  copy->choices = choices;
  copy->layers = layers;
  copy->scope = g_strdup(self->scope);
  if (self->only != NULL)
    g_hash_table_ref(self->only);
  if (self->arrangement != NULL)
    burin_arrangement_ref(self->arrangement);
  g_hash_table_foreach(self->choices, copy_entry, choices);
  g_hash_table_foreach(self->layers, copy_entry, layers);
  return copy;
}

void
burin_view_free(BurinView *self)
{
  g_clear_pointer(&self->only, g_hash_table_unref);
  g_hash_table_unref(self->choices);
  g_hash_table_unref(self->layers);
  g_clear_pointer(&self->arrangement, burin_arrangement_unref);
  g_free(self->scope);
  g_free(self);
}

char *
burin_view_dup_node_key(guint id)
{
  return g_strdup_printf("#%u", id);
}

guint
burin_view_parse_node_key(const char *key)
{
  return key[0] == '#' ? g_ascii_strtoull(key + 1, NULL, 10) : 0;
}

void
burin_view_set_open(BurinView *self, const char *key, gboolean open)
{
  g_hash_table_insert(self->choices, g_strdup(key), GINT_TO_POINTER(open));
}

gboolean
burin_view_is_open(const BurinView *self, const char *key, gboolean by_default)
{
  gpointer open;

  if (g_hash_table_lookup_extended(self->choices, key, NULL, &open))
    return GPOINTER_TO_INT(open);
  return by_default;
}

gboolean
burin_view_folds(const BurinView *self)
{
  return (self->show & BURIN_SHOW_SCOPES) && !(self->show & BURIN_SHOW_EVERY_LAYER) &&
         self->open_scopes != BURIN_OPEN_ALL;
}

void
burin_view_show_layer(BurinView *self, const BurinScope *layer)
{
  burin_view_set_open(self, layer->parent->key, TRUE);
  burin_view_set_open(self, layer->key, TRUE);
  g_hash_table_insert(self->layers, g_strdup(layer->parent->key), GINT_TO_POINTER(layer->layer));
}

guint
burin_view_get_layer(const BurinView *self, const BurinScope *fold)
{
  guint layer = GPOINTER_TO_UINT(g_hash_table_lookup(self->layers, fold->key));

  return MIN(layer, fold->children->len - 1);
}

void
burin_view_set_arrangement(BurinView *self, BurinArrangement *arrangement)
{
  if (arrangement != NULL)
    burin_arrangement_ref(arrangement);
  g_clear_pointer(&self->arrangement, burin_arrangement_unref);
  self->arrangement = arrangement;
}
