/* Turns the uses of values into a scene's edges. Many between the same two boxes become one bundle,
 * and those that would only repeat what the open layer of a fold shows are left out. */
#include "render/burin-badges.h"
#include "render/burin-scene-builder.h"

#define NONE BURIN_LAYOUT_NONE
#define MAX_LABELS_PER_BOX 5
#define MIN_LAYERS_FOR_CONNECTORS 3

#define item_at(self, i) burin_scene_item((self)->scene, i)
#define use_at(self, i) (&g_array_index((self)->pending, BurinPendingUse, i))

/* The distinct values that run from one box to another. */
typedef struct {
  gint64 key;
  GPtrArray *values;
  gboolean is_drawn;
} Bundle;

void
burin_scene_builder_wire(BurinSceneBuilder *self, BurinValue *value, int sink, BurinNode *node,
                         int slot)
{
  BurinPendingUse pending = {
      .value = value,
      .sink = sink,
      .use = {node != NULL ? burin_object_get_id(node) : 0, slot},
  };

  g_array_append_val(self->pending, pending);
}

static int
source_of(const BurinSceneBuilder *self, BurinValue *value)
{
  return self->source_of[burin_object_get_id(burin_scene_get_origin(self->scene, value))];
}

static void
ensure_source(BurinSceneBuilder *self, BurinValue *value, int parent)
{
  BurinValue *origin = burin_scene_get_origin(self->scene, value);
  BurinItemKind kind = BURIN_ITEM_MISSING;

  if (source_of(self, value) != NONE)
    return;
  if (burin_value_is_initializer(origin))
    kind = BURIN_ITEM_WEIGHT;
  else if (burin_value_get_graph(origin) != NULL)
    kind = BURIN_ITEM_OUTER;
  burin_scene_builder_define(self, origin,
                             burin_scene_builder_add_value(self, parent, kind, origin));
}

static gboolean
hides_nodes(const BurinItem *item)
{
  return item->kind == BURIN_ITEM_SCOPE || item->kind == BURIN_ITEM_LAYERS;
}

static gint64
pair_of(int first, int second)
{
  return (gint64)((guint64)(guint32)first << 32 | (guint32)second);
}

static gboolean
is_inside(const BurinSceneBuilder *self, int item, int frame)
{
  while (item != NONE && item != frame)
    item = burin_scene_parent(self->scene, item);
  return item != NONE;
}

/* A family counts as one value, whichever member is meant. */
static int
identify(const BurinSceneBuilder *self, const BurinPendingUse *use)
{
  int source = source_of(self, use->value);

  if (item_at(self, use->sink)->members != NULL)
    return -1 - use->sink;
  return item_at(self, source)->members != NULL ? -1 - source
                                                : (int)burin_object_get_id(use->value);
}

/* The end of an edge that may be in a fold: its sink, unless that is a family of outputs. */
static int
get_inner_end(const BurinSceneBuilder *self, const BurinPendingUse *use)
{
  return item_at(self, use->sink)->members != NULL ? source_of(self, use->value) : use->sink;
}

/* The pairs of an open fold and of what its open layer takes from, or gives to, the outside. */
static GHashTable *
dup_shown_in_folds(const BurinSceneBuilder *self, guint from)
{
  GHashTable *shown = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

  for (guint i = from; i < self->pending->len; i++) {
    const BurinPendingUse *use = use_at(self, i);
    int inner = get_inner_end(self, use);
    int outer = inner == use->sink ? source_of(self, use->value) : use->sink;

    for (int frame = burin_scene_parent(self->scene, inner); frame != NONE;
         inner = frame, frame = burin_scene_parent(self->scene, frame)) {
      gint64 pair = pair_of(frame, identify(self, use));

      if (item_at(self, frame)->folds && item_at(self, inner)->kind != BURIN_ITEM_LAYERS &&
          (!is_inside(self, outer, frame) || item_at(self, outer)->kind == BURIN_ITEM_LAYERS))
        g_hash_table_add(shown, g_memdup2(&pair, sizeof pair));
    }
  }
  return shown;
}

/* Drops the uses that stay inside one box, and those of hidden layers that the open one shows too.
 * The layers before it keep one edge at least, or they would seem to come from nowhere. */
static void
drop_needless_uses(BurinSceneBuilder *self, guint from)
{
  g_autoptr(GHashTable) shown = self->folds ? dup_shown_in_folds(self, from) : NULL;
  g_autofree guint8 *is_fed = g_new0(guint8, self->scene->items->len + 1);
  g_autoptr(GArray) repeated = g_array_new(FALSE, FALSE, sizeof(BurinPendingUse));
  guint n_kept = from;

  for (guint i = from; i < self->pending->len; i++) {
    BurinPendingUse use = *use_at(self, i);
    int inner = get_inner_end(self, &use);
    gint64 pair = pair_of(burin_scene_parent(self->scene, inner), identify(self, &use));

    if (hides_nodes(item_at(self, use.sink)) && source_of(self, use.value) == use.sink)
      continue;
    if (item_at(self, inner)->kind == BURIN_ITEM_LAYERS && g_hash_table_contains(shown, &pair)) {
      g_array_append_val(repeated, use);
      continue;
    }
    is_fed[use.sink] = TRUE;
    *use_at(self, n_kept++) = use;
  }
  g_array_set_size(self->pending, n_kept);
  for (guint i = 0; i < repeated->len; i++) {
    const BurinPendingUse *use = &g_array_index(repeated, BurinPendingUse, i);

    if (!is_fed[use->sink])
      g_array_append_vals(self->pending, use, 1);
    is_fed[use->sink] = TRUE;
  }
}

static void
free_bundle(gpointer data)
{
  g_ptr_array_unref(((Bundle *)data)->values);
  g_free(data);
}

static gboolean
is_family_edge(const BurinSceneBuilder *self, int source, int sink)
{
  return item_at(self, source)->members != NULL || item_at(self, sink)->members != NULL;
}

static gboolean
may_bundle(const BurinSceneBuilder *self, int source, int sink)
{
  return self->folds && (is_family_edge(self, source, sink) ||
                         (hides_nodes(item_at(self, source)) && hides_nodes(item_at(self, sink))));
}

static GHashTable *
dup_bundles(const BurinSceneBuilder *self, guint from)
{
  GHashTable *bundles = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_bundle);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

  for (guint i = from; i < self->pending->len; i++) {
    const BurinPendingUse *use = use_at(self, i);
    gint64 key = pair_of(source_of(self, use->value), use->sink);
    gint64 arrival = pair_of(burin_object_get_id(use->value), use->sink);

    if (!may_bundle(self, source_of(self, use->value), use->sink) ||
        !g_hash_table_add(seen, g_memdup2(&arrival, sizeof arrival)))
      continue;

    Bundle *bundle = g_hash_table_lookup(bundles, &key);

    if (bundle == NULL) {
      bundle = g_new(Bundle, 1);
      *bundle = (Bundle){.key = key, .values = g_ptr_array_new()};
      g_hash_table_insert(bundles, &bundle->key, bundle);
    }
    g_ptr_array_add(bundle->values, use->value);
  }
  return bundles;
}

static void
add_edge(BurinSceneBuilder *self, int net, int sink, BurinEdge use)
{
  burin_layout_add_edge(self->scene->layout, net, sink);
  g_array_append_val(self->scene->edges, use);
}

/* Returns whether @use is part of a bundle. Between groups it takes more values than have labels.
 */
static gboolean
add_to_bundle(BurinSceneBuilder *self, GHashTable *bundles, const BurinPendingUse *use)
{
  int source = source_of(self, use->value);
  gint64 key = pair_of(source, use->sink);
  Bundle *bundle = g_hash_table_lookup(bundles, &key);

  if (bundle == NULL ||
      bundle->values->len <= (is_family_edge(self, source, use->sink) ? 1 : MAX_LABELS_PER_BOX))
    return FALSE;
  if (!bundle->is_drawn)
    add_edge(self, burin_card_add_bundle(self->scene, bundle->values, source), use->sink,
             (BurinEdge){.node = 0, .slot = -1});
  bundle->is_drawn = TRUE;
  return TRUE;
}

/* Whether the layers of a stack, all on view, read the value: a mask, or a table of positions. */
static gboolean
feeds_unfolded_layers(BurinSceneBuilder *self, const BurinPendingUse *use)
{
  if (self->folds || use->use.node == 0 ||
      burin_value_get_n_uses(use->value) < MIN_LAYERS_FOR_CONNECTORS)
    return FALSE;

  BurinNode *node = burin_model_lookup(self->scene->model, use->use.node);
  BurinScopes *scopes = burin_scene_builder_get_scopes(self, burin_node_get_graph(node));
  const BurinScope *layer = burin_scopes_find_layer(scopes, node);

  return layer != NULL && burin_scopes_count_reading_layers(scopes, layer->parent, use->value) >=
                              MIN_LAYERS_FOR_CONNECTORS;
}

static void
add_use(BurinSceneBuilder *self, const BurinPendingUse *use)
{
  BurinLayout *layout = self->scene->layout;
  int source = source_of(self, use->value);
  guint id = burin_object_get_id(use->value);

  /* A badge in a function has another source in each open call. */
  if (self->net_of[id] == NONE || burin_layout_net(layout, self->net_of[id])->source != source) {
    gboolean labelled = g_array_index(self->n_nets, int, source)++ < MAX_LABELS_PER_BOX;

    self->net_of[id] = burin_card_add_net(self->scene, use->value, source, labelled,
                                          self->roles[id] == BURIN_ROLE_SHAPE);
    burin_layout_net(layout, self->net_of[id])->is_popular = feeds_unfolded_layers(self, use);
    g_array_set_size(self->last_sinks, self->scene->nets->len);
  }

  int *last_sink = &g_array_index(self->last_sinks, int, self->net_of[id]);

  if (hides_nodes(item_at(self, use->sink)) && *last_sink == use->sink + 1)
    return;
  *last_sink = use->sink + 1;
  add_edge(self, self->net_of[id], use->sink, use->use);
}

void
burin_scene_builder_resolve(BurinSceneBuilder *self, guint from, int parent)
{
  for (guint i = from; i < self->pending->len; i++)
    ensure_source(self, use_at(self, i)->value, parent);
  drop_needless_uses(self, from);

  g_autoptr(GHashTable) bundles = dup_bundles(self, from);

  for (guint i = from; i < self->pending->len; i++)
    if (!add_to_bundle(self, bundles, use_at(self, i)))
      add_use(self, use_at(self, i));
  g_array_set_size(self->pending, from);
}
