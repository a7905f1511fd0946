/* The values of a run by id, the weights that it has read, and the memory that they take. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct {
  BurinModel *model;
  guint n_ids;
  BurinDatum **values;
  guint8 *is_weight;   /* the value holds its initializer, which outlasts runs */
  GHashTable *weights; /* BurinWeight -> BurinTensor */
  GHashTable *holders; /* GBytes -> how many values are views of it */
  gsize bytes, peak_bytes, weight_bytes;
} BurinStore;

void burin_store_init(BurinStore *self, BurinModel *model);
void burin_store_clear(BurinStore *self);
/* Takes over the reference. NULL frees the value. */
void burin_store_take(BurinStore *self, guint id, BurinDatum *datum);
/* Makes sure that a value is there, by reading its weight if need be. */
gboolean burin_store_fetch(BurinStore *self, guint id, GError **error);
/* The bytes that fetching a value would have to read. */
gsize burin_store_get_unread_bytes(BurinStore *self, guint id);
/* Reads the weights of these values on several threads. Faults are left for the fetch to report. */
void burin_store_read_ahead(BurinStore *self, GArray *ids);
void burin_store_share_weights(BurinStore *self, BurinStore *other);

G_END_DECLS
