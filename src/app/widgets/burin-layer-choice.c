/* Lists layers by their paths, and finds them again by their keys. */
#include "app/widgets/burin-layer-choice.h"

#include "analysis/scopes/burin-layer-range.h"
#include "app/widgets/burin-rows.h"
#include "render/burin-font.h"

#define MAX_PATH_CHARS 40

static GPtrArray *
dup_layers(BurinDocument *document)
{
  return burin_scopes_dup_layers(
      burin_document_get_scopes(document, burin_document_get_graph_on_view(document)));
}

GtkDropDown *
burin_layer_choice_new(BurinDocument *document, const char *name)
{
  g_autoptr(GPtrArray) layers = dup_layers(document);
  g_autoptr(GPtrArray) selected = burin_document_dup_selected_nodes(document);
  GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
  GtkStringList *paths = gtk_string_list_new(NULL);
  guint start = 0;

  for (guint i = 0; i < layers->len; i++) {
    BurinScope *layer = layers->pdata[i];

    gtk_string_list_take(paths, burin_text_for_display(layer->path, MAX_PATH_CHARS));
    g_ptr_array_add(keys, g_strdup(layer->key));
    if (selected->len > 0 && g_ptr_array_find(layer->nodes, selected->pdata[0], NULL))
      start = i;
  }

  GtkDropDown *choice = burin_drop_down_new(paths);

  g_object_set(choice, "name", name, "selected", start, NULL);
  g_object_set_data_full(G_OBJECT(choice), "keys", keys, (GDestroyNotify)g_ptr_array_unref);
  return choice;
}

GPtrArray *
burin_layer_choice_dup_layers(GtkDropDown *choice, BurinDocument *document)
{
  g_autoptr(GPtrArray) layers = dup_layers(document);
  GPtrArray *keys = g_object_get_data(G_OBJECT(choice), "keys");
  gboolean are_same = layers->len == keys->len;

  for (guint i = 0; are_same && i < keys->len; i++)
    are_same = g_str_equal(((BurinScope *)layers->pdata[i])->key, keys->pdata[i]);
  return are_same ? g_steal_pointer(&layers) : NULL;
}
