/* Compares layers: roughly by their operators, and exactly by fingerprints of their wiring. */
#include "analysis/scopes/burin-likeness.h"

#define join burin_fingerprint_join
#define layer_at(layers, i) ((BurinLayer *)(layers)->pdata[i])

BurinLayer *
burin_layer_new(const BurinNodeFlow *whole, GPtrArray *nodes)
{
  BurinLayer *self = g_new0(BurinLayer, 1);

  self->nodes = g_ptr_array_ref(nodes);
  self->flow = burin_node_flow_new_part(whole, nodes);
  return self;
}

BurinLayer *
burin_layer_new_pair(const BurinNodeFlow *whole, const BurinLayer *first, const BurinLayer *second)
{
  g_autoptr(GPtrArray) nodes = g_ptr_array_copy(first->nodes, NULL, NULL);

  g_ptr_array_extend(nodes, second->nodes, NULL, NULL);

  BurinLayer *self = burin_layer_new(whole, nodes);

  self->is_pair = TRUE;
  return self;
}

void
burin_layer_free(BurinLayer *self)
{
  g_ptr_array_unref(self->nodes);
  burin_node_flow_free(self->flow);
  g_free(self);
}

/* The last bias or norm tells how wide the layer's result is, without any inference. */
static gint64
get_width(const BurinLayer *layer)
{
  for (int i = layer->flow->boxes->len - 1; i >= 0; i--)
    if (burin_flow_box(layer->flow, i)->width > 0)
      return burin_flow_box(layer->flow, i)->width;
  return 0;
}

gboolean
burin_layers_are_alike(const BurinLayer *a, const BurinLayer *b)
{
  g_autofree int *counts = g_new0(int, a->flow->n_ops);
  guint common = 0;

  if (get_width(a) != get_width(b) && get_width(a) > 0 && get_width(b) > 0)
    return FALSE;
  for (guint i = 0; i < a->flow->boxes->len; i++)
    counts[burin_flow_box(a->flow, i)->op]++;
  for (guint i = 0; i < b->flow->boxes->len; i++)
    common += counts[burin_flow_box(b->flow, i)->op]-- > 0;
  return 3 * common >= 2 * MAX(a->flow->boxes->len, b->flow->boxes->len);
}

/* The values that several layers read from outside. Layers that read different masks differ. */
static GHashTable *
dup_shared_values(GPtrArray *layers)
{
  GHashTable *shared = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) reader_of = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < layers->len; i++) {
    const GArray *reads = layer_at(layers, i)->flow->reads;

    for (guint r = 0; r < reads->len; r++) {
      const BurinFlowRead *read = &g_array_index(reads, BurinFlowRead, r);

      if (read->producer >= 0)
        continue;

      gpointer reader = g_hash_table_lookup(reader_of, read->value);

      if (reader == NULL)
        g_hash_table_insert(reader_of, read->value, layers->pdata[i]);
      else if (reader != layers->pdata[i])
        g_hash_table_add(shared, read->value);
    }
  }
  return shared;
}

/* Sums, so that the order of the nodes does not count. */
static void
take_fingerprints(const BurinLayer *layer, GHashTable *shared, guint64 *wiring, guint64 *scalars)
{
  const BurinNodeFlow *flow = layer->flow;
  g_autofree guint64 *prints = burin_node_flow_dup_ancestries(flow, shared);

  burin_node_flow_add_descendants(flow, prints);
  *wiring = *scalars = 0;
  for (guint i = 0; i < flow->boxes->len; i++) {
    *wiring += prints[i];
    *scalars += join(prints[i], burin_flow_box(flow, i)->scalars);
  }
}

/* print -> how many of @prints equal it. */
static GHashTable *
dup_tally(guint64 *prints, guint n)
{
  GHashTable *tally = g_hash_table_new(g_int64_hash, g_int64_equal);

  for (guint i = 0; i < n; i++)
    g_hash_table_insert(
        tally, &prints[i],
        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(tally, &prints[i])) + 1));
  return tally;
}

/* The first of those that occur the most often. */
static guint
find_commonest(guint64 *prints, guint n, guint *count)
{
  g_autoptr(GHashTable) tally = dup_tally(prints, n);
  guint commonest = 0;

  *count = 0;
  for (guint i = 0; i < n; i++) {
    guint own = GPOINTER_TO_UINT(g_hash_table_lookup(tally, &prints[i]));

    if (own > *count) {
      *count = own;
      commonest = i;
    }
  }
  return commonest;
}

void
burin_layers_tell_apart(GPtrArray *layers)
{
  guint n = layers->len;
  g_autoptr(GHashTable) shared = dup_shared_values(layers);
  g_autofree guint64 *wirings = g_new0(guint64, n);
  g_autofree guint64 *scalars = g_new0(guint64, n);
  g_autoptr(GHashTable) variants = g_hash_table_new(g_int64_hash, g_int64_equal);
  guint n_agreeing;

  for (guint i = 0; i < n; i++)
    take_fingerprints(layers->pdata[i], shared, &wirings[i], &scalars[i]);
  find_commonest(scalars, n, &n_agreeing);

  /* Single numbers on which layers agree are settings. Where each has its own, they are scales. */
  guint64 *prints = n_agreeing >= MAX(2, n / 3) ? scalars : wirings;

  g_hash_table_insert(variants, &prints[find_commonest(prints, n, &n_agreeing)], NULL);
  for (guint i = 0; i < n; i++) {
    if (!g_hash_table_contains(variants, &prints[i]))
      g_hash_table_insert(variants, &prints[i], GUINT_TO_POINTER(g_hash_table_size(variants)));
    layer_at(layers, i)->variant = GPOINTER_TO_UINT(g_hash_table_lookup(variants, &prints[i]));
  }
}

gboolean
burin_layers_alternate(GPtrArray *layers)
{
  guint n_turns = 0;

  if (layers->len < 4)
    return FALSE;
  for (guint i = 2; i < layers->len; i++)
    n_turns += layer_at(layers, i)->variant == layer_at(layers, i - 2)->variant &&
               layer_at(layers, i)->variant != layer_at(layers, i - 1)->variant;
  return 3 * n_turns >= 2 * (layers->len - 2);
}
