/* Finds the layer that a command is about, and its objects' counterparts in the other layers. */
#include "document/burin-layer-edit.h"

#include "analysis/scopes/burin-counterparts.h"

/* The node that an object belongs to: a weight or an input goes with its first reader. */
static BurinNode *
find_host(gpointer object)
{
  if (!BURIN_IS_VALUE(object))
    return BURIN_IS_NODE(object) ? object : NULL;
  if (burin_value_get_producer(object) != NULL && burin_value_find_constant(object) == NULL)
    return burin_value_get_producer(object);
  return burin_value_get_n_uses(object) > 0 ? burin_value_get_uses(object)->node : NULL;
}

/* The innermost around @node, in its own graph or in one further out. */
static const BurinScope *
find_layer(BurinDocument *document, BurinNode *node, BurinScopes **scopes)
{
  for (; node != NULL; node = burin_graph_get_owner(burin_node_get_graph(node))) {
    *scopes = burin_document_get_scopes(document, burin_node_get_graph(node));

    const BurinScope *layer = burin_scopes_find_layer(*scopes, node);

    if (layer != NULL)
      return layer;
  }
  return NULL;
}

static gboolean
is_in_fold(BurinScopes *scopes, BurinNode *node, const BurinScope *fold)
{
  return burin_scope_is_within(burin_scopes_find_layer(scopes, node), fold);
}

/* Whether @weight of another layer has a reader that the user has not been shown: one that is not
 * the counterpart of a reader of @shown. */
static gboolean
serves_others(BurinScopes *scopes, const BurinScope *from, BurinValue *shown, BurinValue *weight)
{
  for (guint u = 0; u < burin_value_get_n_uses(weight); u++) {
    const BurinUse *use = &burin_value_get_uses(weight)[u];
    const BurinScope *layer = burin_scopes_find_layer(scopes, use->node);

    if (layer == NULL || layer->parent != from->parent)
      return TRUE;

    g_autoptr(BurinCounterparts) back = burin_counterparts_new(scopes, layer, from);
    BurinNode *twin = burin_counterparts_find(back, use->node);

    if (twin == NULL || burin_node_get_input(twin, use->index) != shown)
      return TRUE;
  }
  return FALSE;
}

/* Whether @other may change along with @weight. @verdicts remembers, as many layers may share it.
 */
static gboolean
is_safe(BurinScopes *scopes, const BurinScope *from, BurinValue *weight, BurinValue *other,
        GHashTable *verdicts)
{
  if (!g_hash_table_contains(verdicts, other))
    g_hash_table_insert(
        verdicts, other,
        GINT_TO_POINTER(other == weight || !serves_others(scopes, from, weight, other)));
  return GPOINTER_TO_INT(g_hash_table_lookup(verdicts, other));
}

/* What stands for each of @objects in the other layer; NULL if that lacks any. A value from outside
 * the fold stands for itself. */
static GPtrArray *
dup_counterparts(BurinScopes *scopes, const BurinScope *from, const BurinScope *to,
                 GPtrArray *objects)
{
  g_autoptr(BurinCounterparts) counterparts = burin_counterparts_new(scopes, from, to);
  g_autoptr(GPtrArray) found = g_ptr_array_new();

  for (guint i = 0; i < objects->len; i++) {
    gpointer object = objects->pdata[i];
    gpointer other = burin_counterparts_find(counterparts, object);

    if (!burin_counterparts_knows(counterparts, object) && !BURIN_IS_NODE(object) &&
        !(BURIN_IS_VALUE(object) &&
          is_in_fold(scopes, burin_value_get_producer(object), from->parent)))
      other = object;
    if (other == NULL)
      return NULL;
    g_ptr_array_add(found, other);
  }
  return g_steal_pointer(&found);
}

static GBytes *
dup_identity(GPtrArray *objects)
{
  return g_bytes_new(objects->pdata, objects->len * sizeof(gpointer));
}

/* Nodes say more than values, which the layers on both sides of them know. */
static gpointer
find_subject(GPtrArray *objects)
{
  for (guint i = 0; i < objects->len; i++)
    if (BURIN_IS_NODE(objects->pdata[i]))
      return objects->pdata[i];
  return objects->pdata[0];
}

BurinLayerEdit *
burin_layer_edit_new(BurinDocument *document, BurinCommand *command)
{
  gboolean is_current = burin_command_get_model(command) == burin_document_get_model(document);
  g_autoptr(GPtrArray) objects = is_current ? burin_command_dup_repeatable_objects(command) : NULL;
  BurinScopes *scopes = NULL;
  const BurinScope *layer =
      objects != NULL ? find_layer(document, find_host(find_subject(objects)), &scopes) : NULL;

  if (layer == NULL)
    return NULL;

  g_autoptr(GHashTable) done =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  g_autoptr(GPtrArray) versions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  guint n_reached = 1;
  guint own = 0;
  BurinNode *user;
  guint slot;
  guint place = 0;
  BurinValue *weight = burin_command_get_weight(command, &user, &slot);
  gboolean has_weight = weight != NULL && g_ptr_array_find(objects, weight, &place);
  g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);

  g_hash_table_add(done, dup_identity(objects));
  for (guint i = 0; i < layer->parent->children->len; i++) {
    const BurinScope *other = layer->parent->children->pdata[i];
    g_autoptr(GPtrArray) found =
        other != layer ? dup_counterparts(scopes, layer, other, objects) : NULL;

    if (other == layer) {
      own = versions->len;
      g_ptr_array_add(versions, g_ptr_array_ref(objects));
    }
    if (found != NULL && has_weight &&
        !is_safe(scopes, layer, weight, found->pdata[place], verdicts))
      g_clear_pointer(&found, g_ptr_array_unref);
    n_reached += found != NULL;
    if (found != NULL && g_hash_table_add(done, dup_identity(found)))
      g_ptr_array_add(versions, g_steal_pointer(&found));
  }
  if (versions->len == 1)
    return NULL;

  BurinLayerEdit *self = g_new(BurinLayerEdit, 1);

  *self = (BurinLayerEdit){
      .layer = g_strdup(layer->label),
      .n_layers = layer->parent->children->len,
      .n_reached = n_reached,
      .for_all = burin_command_new_repeated(command, versions, own),
  };
  return self;
}

void
burin_layer_edit_free(BurinLayerEdit *self)
{
  g_free(self->layer);
  burin_command_unref(self->for_all);
  g_free(self);
}
