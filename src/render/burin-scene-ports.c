/* Adds a graph's inputs and outputs to a scene, with one port for each family of them. */
#include "analysis/scopes/burin-port-families.h"
#include "render/burin-scene-builder.h"

typedef struct {
  BurinSceneBuilder *builder;
  int parent;
  BurinItemKind kind;
  GHashTable *family_of; /* value -> BurinPortFamily */
  GHashTable *item_of;   /* closed family -> its item + 1 */
} Ports;

static int
add_family(Ports *self, const BurinPortFamily *family, const char *key)
{
  BurinScene *scene = self->builder->scene;
  BurinItem item = {
      .kind = self->kind,
      .id = burin_object_get_id(family->values->pdata[0]),
      .key = key,
      .members = g_ptr_array_ref(family->values),
  };
  BurinPoint size = burin_card_fill_family(scene, &item, family->title);
  int index = burin_scene_builder_add_item(self->builder, self->parent, &item, size);

  g_ptr_array_add(scene->lists, item.members);
  g_hash_table_insert(self->item_of, (gpointer)family, GINT_TO_POINTER(index + 1));
  return index;
}

static int
ensure_port(Ports *self, BurinValue *value)
{
  BurinScene *scene = self->builder->scene;
  const BurinPortFamily *family = g_hash_table_lookup(self->family_of, value);

  if (family == NULL)
    return burin_scene_builder_add_value(self->builder, self->parent, self->kind, value);
  if (g_hash_table_contains(self->item_of, family))
    return GPOINTER_TO_INT(g_hash_table_lookup(self->item_of, family)) - 1;

  g_autofree char *own_key = g_strdup_printf("*%d%s", self->kind, family->title);
  const char *key = g_string_chunk_insert_const(scene->text, own_key);

  if (!burin_view_is_open(self->builder->view, key, FALSE))
    return add_family(self, family, key);

  int index = burin_scene_builder_add_value(self->builder, self->parent, self->kind, value);

  burin_scene_item(scene, index)->family_key = key;
  return index;
}

static void
add_ports(BurinSceneBuilder *builder, BurinGraph *graph, int parent, gboolean outputs)
{
  BurinList *entries = outputs ? burin_graph_get_outputs(graph) : burin_graph_get_inputs(graph);
  g_autoptr(GHashTable) family_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) item_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) families = NULL;
  Ports ports = {
      .builder = builder,
      .parent = parent,
      .kind = outputs ? BURIN_ITEM_OUTPUT : BURIN_ITEM_INPUT,
      .family_of = family_of,
      .item_of = item_of,
  };

  if (builder->folds && burin_list_length(entries) > 1)
    families = burin_graph_dup_port_families(
        graph, outputs, burin_scene_builder_get_scopes(builder, graph), builder->scene->analysis);
  for (guint f = 0; families != NULL && f < families->len; f++) {
    const BurinPortFamily *family = families->pdata[f];

    for (guint i = 0; i < family->values->len; i++)
      g_hash_table_insert(family_of, family->values->pdata[i], (gpointer)family);
  }
  for (guint i = 0; i < burin_list_length(entries); i++) {
    BurinDeclaration *entry = burin_list_at(entries, i);
    BurinValue *value = burin_declaration_get_value(entry);

    if (!outputs && burin_value_is_initializer(value))
      continue;

    int item = ensure_port(&ports, value);

    burin_scene_builder_locate(builder, entry, item);
    if (outputs)
      burin_scene_builder_wire(builder, value, item, NULL, i);
    else
      burin_scene_builder_define(builder, value, item);
  }
}

void
burin_scene_builder_add_inputs(BurinSceneBuilder *self, BurinGraph *graph, int parent)
{
  add_ports(self, graph, parent, FALSE);
}

void
burin_scene_builder_add_outputs(BurinSceneBuilder *self, BurinGraph *graph, int parent)
{
  add_ports(self, graph, parent, TRUE);
}
