/* Adds a graph's inputs, outputs and idle weights to a scene, with one port for each family of
 * them. */
#include "analysis/scopes/burin-port-families.h"
#include "render/burin-scene-builder.h"

typedef struct {
  BurinSceneBuilder *builder;
  int parent;
  BurinItemKind kind;
  GPtrArray *families;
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

/* Those of @candidates may join families. */
static Ports
begin_ports(BurinSceneBuilder *builder, BurinGraph *graph, int parent, BurinItemKind kind,
            GPtrArray *candidates)
{
  if (!builder->folds)
    g_ptr_array_set_size(candidates, 0);

  Ports ports = {
      .builder = builder,
      .parent = parent,
      .kind = kind,
      .families = burin_values_dup_port_families(candidates, kind == BURIN_ITEM_OUTPUT,
                                                 burin_scene_builder_get_scopes(builder, graph),
                                                 builder->scene->analysis),
      .family_of = g_hash_table_new(NULL, NULL),
      .item_of = g_hash_table_new(NULL, NULL),
  };

  for (guint f = 0; f < ports.families->len; f++) {
    BurinPortFamily *family = ports.families->pdata[f];

    for (guint i = 0; i < family->values->len; i++)
      g_hash_table_insert(ports.family_of, family->values->pdata[i], family);
  }
  return ports;
}

static void
end_ports(Ports *self)
{
  g_hash_table_unref(self->item_of);
  g_hash_table_unref(self->family_of);
  g_ptr_array_unref(self->families);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ports, end_ports)

/* What is undefined, or listed twice, is a fault that has to stay in sight. */
static GPtrArray *
dup_sound_values(BurinList *entries, BurinDeclaration *(*get_entry)(BurinValue *value))
{
  GPtrArray *values = g_ptr_array_new();

  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinValue *value = burin_declaration_get_value(entry);

    if (!burin_value_is_initializer(value) && burin_value_get_graph(value) != NULL &&
        entry == get_entry(value))
      g_ptr_array_add(values, value);
  }
  return values;
}

void
burin_scene_builder_add_inputs(BurinSceneBuilder *self, BurinGraph *graph, int parent)
{
  g_autoptr(GPtrArray) values =
      dup_sound_values(burin_graph_get_inputs(graph), burin_value_get_input);
  g_auto(Ports) ports = begin_ports(self, graph, parent, BURIN_ITEM_INPUT, values);

  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(entry);

    if (burin_value_is_initializer(value))
      continue;

    int item = ensure_port(&ports, value);

    burin_scene_builder_locate(self, entry, item);
    burin_scene_builder_define(self, value, item);
  }
}

void
burin_scene_builder_add_weights(BurinSceneBuilder *self, BurinGraph *graph, int parent,
                                GPtrArray *weights)
{
  g_autoptr(GPtrArray) idle = g_ptr_array_new();

  for (guint i = 0; i < weights->len; i++)
    if (burin_value_get_n_uses(weights->pdata[i]) == 0)
      g_ptr_array_add(idle, weights->pdata[i]);

  g_auto(Ports) ports = begin_ports(self, graph, parent, BURIN_ITEM_WEIGHT, idle);

  for (guint i = 0; i < weights->len; i++)
    burin_scene_builder_define(self, weights->pdata[i], ensure_port(&ports, weights->pdata[i]));
}

void
burin_scene_builder_add_outputs(BurinSceneBuilder *self, BurinGraph *graph, int parent)
{
  BurinList *entries = burin_graph_get_outputs(graph);
  g_autoptr(GPtrArray) values = dup_sound_values(entries, burin_value_get_output);
  g_auto(Ports) ports = begin_ports(self, graph, parent, BURIN_ITEM_OUTPUT, values);

  for (guint i = 0; i < burin_list_length(entries); i++) {
    BurinValue *value = burin_graph_get_output(graph, i);
    int item = ensure_port(&ports, value);

    burin_scene_builder_locate(self, burin_list_at(entries, i), item);
    burin_scene_builder_wire(self, value, item, NULL, i);
  }
}
