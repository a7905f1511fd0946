/* Holds a run's values, reads weights as they are needed, and counts their bytes. */

#include "run/burin-store.h"

#include "ops/loops/burin-parallel.h"

#include <glib/gi18n-lib.h>

void
burin_store_init(BurinStore *self, BurinModel *model)
{
  guint n_ids = burin_model_get_n_ids(model);
  *self = (BurinStore){
      .model = g_object_ref(model),
      .n_ids = n_ids,
      .values = g_new0(BurinDatum *, n_ids),
      .is_weight = g_new0(guint8, n_ids),
      .weights =
          g_hash_table_new_full(NULL, NULL, g_object_unref, (GDestroyNotify)burin_tensor_unref),
      .holders = g_hash_table_new(NULL, NULL),
  };
}

void
burin_store_clear(BurinStore *self)
{
  for (guint id = 0; id < self->n_ids; id++)
    g_clear_pointer(&self->values[id], burin_datum_unref);
  g_free(self->values);
  g_free(self->is_weight);
  g_hash_table_unref(self->weights);
  g_hash_table_unref(self->holders);
  g_object_unref(self->model);
}

/* The bytes that start or cease to be held. Views share storage, which counts once. */
static gsize
count_holder(BurinStore *self, BurinDatum *datum, int change)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  if (tensor == NULL || tensor->storage == NULL)
    return burin_datum_get_bytes(datum);
  int before = GPOINTER_TO_INT(g_hash_table_lookup(self->holders, tensor->storage));
  int after = before + change;
  if (after == 0)
    g_hash_table_remove(self->holders, tensor->storage);
  else
    g_hash_table_insert(self->holders, tensor->storage, GINT_TO_POINTER(after));
  return before == 0 || after == 0 ? g_bytes_get_size(tensor->storage) : 0;
}

void
burin_store_take(BurinStore *self, guint id, BurinDatum *datum)
{
  BurinDatum *old = self->values[id];
  if (datum) {
    self->bytes += count_holder(self, datum, 1);
    self->peak_bytes = MAX(self->peak_bytes, self->bytes);
  }
  if (old) {
    self->bytes -= self->is_weight[id] ? 0 : count_holder(self, old, -1);
    burin_datum_unref(old);
  }
  self->values[id] = datum;
  self->is_weight[id] = FALSE;
}

static void
add_weight(BurinStore *self, BurinWeight *weight, BurinTensor *tensor)
{
  g_hash_table_insert(self->weights, g_object_ref(weight), tensor);
  self->weight_bytes += burin_tensor_get_bytes(tensor);
  /* A holder that never leaves, so that views of weights count as nothing. */
  count_holder(self, BURIN_DATUM(tensor), 1);
}

gboolean
burin_store_fetch(BurinStore *self, guint id, GError **error)
{
  if (self->values[id])
    return TRUE;
  BurinValue *value = burin_model_lookup(self->model, id);
  BurinWeight *weight = burin_value_get_weight(value);
  const char *name = burin_value_get_name(value);
  if (weight == NULL && burin_value_get_graph(value) == NULL)
    return burin_fail(error, _("“%s” is defined nowhere"), name);
  if (weight == NULL && burin_value_get_producer(value) != NULL)
    return burin_fail(error, _("“%s” has not been computed"), name);
  if (weight == NULL)
    return burin_fail(error, _("input “%s” has no value"), name);

  BurinTensor *tensor = g_hash_table_lookup(self->weights, weight);
  if (tensor == NULL) {
    tensor = burin_weight_load(weight, error);
    if (tensor == NULL) {
      g_prefix_error(error, _("cannot read “%s”: "), name);
      return FALSE;
    }
    add_weight(self, weight, tensor);
  }
  self->values[id] = burin_datum_ref(BURIN_DATUM(tensor));
  self->is_weight[id] = TRUE;
  return TRUE;
}

static BurinWeight *
weight_of(BurinStore *self, guint id)
{
  return burin_value_get_weight(burin_model_lookup(self->model, id));
}

gsize
burin_store_get_unread_bytes(BurinStore *self, guint id)
{
  BurinWeight *weight = id && !self->values[id] ? weight_of(self, id) : NULL;
  if (weight == NULL || g_hash_table_contains(self->weights, weight))
    return 0;
  return MAX(burin_weight_get_count(weight), 0) * burin_dtype_size(burin_weight_get_dtype(weight));
}

typedef struct {
  GPtrArray *weights;
  BurinTensor **tensors;
  int next;
} WeightReading;

/* Weights differ in size, so each thread takes the next one that is left. */
static void
read_weights(gint64 begin, gint64 end, gpointer data)
{
  WeightReading *reading = data;
  for (guint i; (i = g_atomic_int_add(&reading->next, 1)) < reading->weights->len;)
    reading->tensors[i] = burin_weight_load(reading->weights->pdata[i], NULL);
}

void
burin_store_read_ahead(BurinStore *self, GArray *ids)
{
  g_autoptr(GPtrArray) weights = g_ptr_array_new();
  for (guint i = 0; i < ids->len; i++) {
    BurinWeight *weight = weight_of(self, g_array_index(ids, guint, i));
    if (!g_ptr_array_find(weights, weight, NULL))
      g_ptr_array_add(weights, weight);
  }
  g_autofree BurinTensor **tensors = g_new0(BurinTensor *, weights->len);
  burin_parallel_for(weights->len, G_MAXINT, read_weights,
                     &(WeightReading){
                         .weights = weights,
                         .tensors = tensors,
                     });
  for (guint i = 0; i < weights->len; i++)
    if (tensors[i])
      add_weight(self, weights->pdata[i], tensors[i]);
}

void
burin_store_share_weights(BurinStore *self, BurinStore *other)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(self->model);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[i])) {
      BurinWeight *weight = burin_value_get_weight(value);
      BurinTensor *tensor = g_hash_table_lookup(other->weights, weight);
      if (tensor && !g_hash_table_contains(self->weights, weight))
        add_weight(self, weight, burin_tensor_ref(tensor));
    }
}
