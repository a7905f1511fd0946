/* A weight that is stored as integer codes, and the numbers that those stand for. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* It holds no object of the model but weights, so any thread may use it. */
typedef struct {
  BurinType *type; /* of the numbers: float32, and unpacked */
  int bits;
  gint64 blocks[BURIN_MAX_RANK]; /* by axis: how many numbers in a row share a scale */
  guint scale_id;
  guint zero_point_id; /* or 0 */

  BurinWeight *codes;
  BurinWeight *scales;
  BurinWeight *zero_points; /* or NULL */
  BurinWeight *groups;      /* or NULL: for each place on the last axis, its block */
  double default_zero_point;
  /* If not 0, the entries in each row, which are packed into bytes from the low bits on. */
  gint64 packed_codes_per_row;
  gint64 packed_zero_points_per_row;
  gboolean has_private_layout; /* which only its runtime can read */
} BurinQuantisedWeight;

/* Goes by the first node that dequantises it. NULL if none does, or if the scale is no constant. */
BurinQuantisedWeight *burin_value_dup_quantised_weight(BurinValue *value);
BurinQuantisedWeight *burin_quantised_weight_ref(BurinQuantisedWeight *self);
void burin_quantised_weight_unref(BurinQuantisedWeight *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinQuantisedWeight, burin_quantised_weight_unref)

/* Whether a node takes it as a scale or a zero point, of a weight or of an activation. */
gboolean burin_value_describes_codes(BurinValue *value);

/* Whether they have the same content for certain, without reading it. Either may be NULL. */
gboolean burin_quantised_weight_same(const BurinQuantisedWeight *a, const BurinQuantisedWeight *b);
/* "4 bits, a scale for each block of 32" */
char *burin_quantised_weight_describe(const BurinQuantisedWeight *self);
BurinTensor *burin_quantised_weight_load(const BurinQuantisedWeight *self, GError **error);

G_END_DECLS
