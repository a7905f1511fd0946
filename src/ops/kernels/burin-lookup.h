/* Finding runs of numbers or strings in a list: vocabularies, categories and n-grams. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

typedef struct _BurinLookup BurinLookup;

/* An empty table that the node keeps from run to run, where it is `c->operation->cache`. */
BurinLookup *burin_lookup_keep(BurinCall *c);
/* The key is @count elements, @step apart. Integers of any width match each other, as do floats,
 * and NaN matches itself. A later entry replaces an earlier one. */
void burin_lookup_add(BurinLookup *self, const BurinTensor *keys, gint64 first, gint64 count,
                      gint64 position);
/* -1 if it is not there. */
gint64 burin_lookup_find(BurinLookup *self, const BurinTensor *keys, gint64 first, gint64 count,
                         gint64 step);
/* Where each element of @x stands in @keys, which must be the same in every run of the node. */
gint64 *burin_lookup_positions(BurinCall *c, const BurinTensor *keys, const BurinTensor *x);

G_END_DECLS
