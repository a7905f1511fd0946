/* Encodes a model with each large weight in a file of its own, and names those files. */

#include "io/onnx/burin-model-parts.h"

#include "io/onnx/burin-encoder.h"

#include <glib/gi18n-lib.h>

#define DIGITS_OF_NAME 64

typedef struct {
  BurinModelParts *parts;
  BurinPartNaming naming;
  GHashTable *separable; /* a set of BurinWeight */
  GHashTable *names;     /* a set of those of the parts */
  GChecksum *checksum;
  GCancellable *cancellable;
} Splitter;

static void
part_free(gpointer data)
{
  BurinModelPart *part = data;
  g_free(part->name);
  burin_rope_free(part->content);
  g_free(part);
}

void
burin_model_parts_free(BurinModelParts *self)
{
  g_clear_pointer(&self->graph, g_bytes_unref);
  g_ptr_array_unref(self->weights);
  g_free(self);
}

/* Runtimes look for external data in initializers and Constant nodes, and not in functions. */
static GHashTable *
find_separable_weights(BurinModel *model)
{
  GHashTable *weights = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(burin_model_get_graph(model), graphs);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[i]))
      g_hash_table_add(weights, burin_value_get_weight(value));
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      BurinAttribute *value = burin_node_find_attribute(node, "value");
      if (burin_node_is(node, "Constant") && value != NULL)
        g_hash_table_add(weights, burin_attribute_get_weight(value, 0));
    }
  }
  return weights;
}

static gboolean
add_to_checksum(const void *data, gsize size, gpointer user_data, GError **error)
{
  Splitter *self = user_data;
  g_checksum_update(self->checksum, data, (gssize)size);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, error);
}

static char *
make_name(Splitter *self, const BurinRope *content, GError **error)
{
  static int n_named;
  if (self->naming == BURIN_PARTS_BY_IDENTITY)
    return g_strdup_printf("weight-%d.data", g_atomic_int_add(&n_named, 1));
  g_checksum_reset(self->checksum);
  if (!burin_rope_write(content, add_to_checksum, self, error))
    return NULL;
  return g_strndup(g_checksum_get_string(self->checksum), DIGITS_OF_NAME);
}

/* A weight never changes, so it keeps its name. Of two threads that name it, the first wins. */
static const char *
get_name(Splitter *self, BurinWeight *weight, const BurinRope *content, GError **error)
{
  const char *key = self->naming == BURIN_PARTS_BY_CONTENT ? "burin-digest" : "burin-serial";
  if (g_object_get_data(G_OBJECT(weight), key) == NULL) {
    char *name = make_name(self, content, error);
    if (name != NULL && !g_object_replace_data(G_OBJECT(weight), key, NULL, name, g_free, NULL))
      g_free(name);
  }
  return g_object_get_data(G_OBJECT(weight), key);
}

static const char *
set_aside(BurinWeight *weight, BurinPayload payload, gpointer data, GError **error)
{
  Splitter *self = data;
  if (!g_hash_table_contains(self->separable, weight))
    return NULL;
  g_autoptr(BurinRope) content = burin_rope_new();
  burin_rope_append_payload(content, payload);
  const char *name = get_name(self, weight, content, error);
  if (name != NULL && g_hash_table_add(self->names, (gpointer)name)) {
    BurinModelPart part = {.name = g_strdup(name), .content = g_steal_pointer(&content)};
    g_ptr_array_add(self->parts->weights, g_memdup2(&part, sizeof part));
  }
  return name;
}

BurinModelParts *
burin_model_parts_new(BurinModel *model, BurinPartNaming naming, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr(BurinModelParts) parts = g_new0(BurinModelParts, 1);
  g_autoptr(GHashTable) separable = find_separable_weights(model);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA512);
  parts->weights = g_ptr_array_new_with_free_func(part_free);
  Splitter splitter = {
      .parts = parts,
      .naming = naming,
      .separable = separable,
      .names = names,
      .checksum = checksum,
      .cancellable = cancellable,
  };
  g_auto(BurinEncoder) encoder = {
      .placement = BURIN_PLACE_PACKED,
      .set_aside = set_aside,
      .set_aside_data = &splitter,
  };
  if (!burin_encoder_run(&encoder, model, error))
    return NULL;
  if (burin_rope_get_size(encoder.model) > G_MAXINT32) {
    burin_fail_with(error, BURIN_ERROR_LIMIT,
                    _("even without its weights, it is past protobuf’s limit of 2 GB"));
    return NULL;
  }
  parts->graph = burin_rope_flatten(encoder.model, G_MAXUINT64, error);
  return parts->graph != NULL ? g_steal_pointer(&parts) : NULL;
}
