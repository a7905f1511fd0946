/* Makes models of parts of a model, fed with the values that reach those parts in the whole. */
#pragma once

#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

typedef struct _BurinCutter BurinCutter;

/* The values come from the first of @sources, of BurinRuntime, that can compute them. */
BurinCutter *burin_cutter_new(const BurinRunRequest *whole, GPtrArray *sources);
void burin_cutter_free(BurinCutter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCutter, burin_cutter_free)

/* @nodes are of one graph of the whole. The part keeps their ids. It is NULL, without an error, if
 * a value at the cut cannot be had, or is of a kind that an .npz does not hold. */
gboolean burin_cutter_cut(BurinCutter *self, GPtrArray *nodes, BurinRunRequest **part,
                          GError **error);

/* Whether it is a tensor of a type that NumPy has. Accepts NULL. */
gboolean burin_datum_fits_npz(BurinDatum *datum);

G_END_DECLS
