/* The values that are not tensors: sequences, optionals and maps. */

#pragma once

#include "tensor/burin-type.h"

G_BEGIN_DECLS

#define BURIN_DATUM(tensor_or_container) ((BurinDatum *)(tensor_or_container))

/* A sequence; an optional, with no item or one; or a map, whose two items are the 1-D tensor of
 * keys and the values, as a 1-D tensor or a sequence. */
typedef struct {
  BurinDatum datum;
  BurinType *item_type; /* what an empty sequence or optional would hold; may be NULL */
  guint n_items;
  BurinDatum *items[];
} BurinContainer;

/* These add their own references to their arguments. @item_type and @item may be NULL. */
BurinDatum *burin_sequence_new(BurinType *item_type, guint n_items, BurinDatum *const *items);
BurinDatum *burin_optional_new(BurinType *item_type, BurinDatum *item);
BurinDatum *burin_map_new(BurinTensor *keys, BurinDatum *values);

BurinDatum *burin_datum_ref(BurinDatum *self);
void burin_datum_unref(BurinDatum *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinDatum, burin_datum_unref)

/* These two give NULL for NULL and for the other kind. */
static inline BurinTensor *
burin_datum_as_tensor(BurinDatum *self)
{
  return self && self->kind == BURIN_DATUM_TENSOR ? (BurinTensor *)self : NULL;
}

static inline BurinContainer *
burin_datum_as_container(BurinDatum *self)
{
  return self && self->kind != BURIN_DATUM_TENSOR ? (BurinContainer *)self : NULL;
}

gsize burin_datum_get_bytes(BurinDatum *self);
/* The actual type. Sizes on which the items of a sequence differ are unknown. */
BurinType *burin_datum_dup_type(BurinDatum *self);
/* Same kinds, types, shapes and bits. Either may be NULL. */
gboolean burin_datum_equal(BurinDatum *a, BurinDatum *b);

G_END_DECLS
