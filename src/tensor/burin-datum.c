/* Makes sequences, optionals and maps, and counts references to any datum. */

#include "tensor/burin-datum.h"

static BurinDatum *
container_new(BurinDatumKind kind, BurinType *item_type, guint n_items, BurinDatum *const *items)
{
  BurinContainer *self = g_malloc(sizeof *self + (gsize)n_items * sizeof *items);
  self->datum.kind = kind;
  g_atomic_ref_count_init(&self->datum.references);
  self->item_type = burin_type_ref(item_type);
  self->n_items = n_items;
  for (guint i = 0; i < n_items; i++)
    self->items[i] = burin_datum_ref(items[i]);
  return &self->datum;
}

BurinDatum *
burin_sequence_new(BurinType *item_type, guint n_items, BurinDatum *const *items)
{
  return container_new(BURIN_DATUM_SEQUENCE, item_type, n_items, items);
}

BurinDatum *
burin_optional_new(BurinType *item_type, BurinDatum *item)
{
  return container_new(BURIN_DATUM_OPTIONAL, item_type, item != NULL, &item);
}

BurinDatum *
burin_map_new(BurinTensor *keys, BurinDatum *values)
{
  return container_new(BURIN_DATUM_MAP, NULL, 2, (BurinDatum *[]){BURIN_DATUM(keys), values});
}

BurinDatum *
burin_datum_ref(BurinDatum *self)
{
  if (self)
    g_atomic_ref_count_inc(&self->references);
  return self;
}

void
burin_datum_unref(BurinDatum *self)
{
  BurinContainer *container = burin_datum_as_container(self);
  if (!container) {
    burin_tensor_unref((BurinTensor *)self);
  } else if (g_atomic_ref_count_dec(&self->references)) {
    for (guint i = 0; i < container->n_items; i++)
      burin_datum_unref(container->items[i]);
    burin_type_unref(container->item_type);
    g_free(container);
  }
}

gsize
burin_datum_get_bytes(BurinDatum *self)
{
  BurinContainer *container = burin_datum_as_container(self);
  if (!container)
    return self ? burin_tensor_get_bytes((BurinTensor *)self) : 0;
  gsize bytes = 0;
  for (guint i = 0; i < container->n_items; i++)
    bytes += burin_datum_get_bytes(container->items[i]);
  return bytes;
}

static BurinType *
dup_item_type(BurinContainer *self)
{
  if (self->n_items == 0)
    return burin_type_ref(self->item_type);
  BurinType *common = burin_datum_dup_type(self->items[0]);
  for (guint i = 1; i < self->n_items; i++) {
    g_autoptr(BurinType) before = common;
    g_autoptr(BurinType) next = burin_datum_dup_type(self->items[i]);
    common = burin_type_either(before, next);
  }
  return common;
}

BurinType *
burin_datum_dup_type(BurinDatum *self)
{
  BurinTensor *tensor = burin_datum_as_tensor(self);
  if (tensor)
    return burin_type_new_fixed(tensor->dtype, tensor->rank, tensor->dims);
  BurinContainer *container = burin_datum_as_container(self);
  if (!container)
    return NULL;

  if (self->kind == BURIN_DATUM_MAP) {
    BurinTensor *values = burin_datum_as_tensor(container->items[1]);
    g_autoptr(BurinType) item = values ? burin_type_new_tensor(values->dtype, 0, NULL)
                                       : dup_item_type((BurinContainer *)container->items[1]);
    return burin_type_new(BURIN_KIND_MAP, ((BurinTensor *)container->items[0])->dtype, item, -1,
                          NULL);
  }
  g_autoptr(BurinType) item = dup_item_type(container);
  return burin_type_new(self->kind == BURIN_DATUM_SEQUENCE ? BURIN_KIND_SEQUENCE
                                                           : BURIN_KIND_OPTIONAL,
                        BURIN_DTYPE_UNDEFINED, item, -1, NULL);
}

gboolean
burin_datum_equal(BurinDatum *a, BurinDatum *b)
{
  if (a == b || a == NULL || b == NULL || a->kind != b->kind)
    return a == b;
  if (a->kind == BURIN_DATUM_TENSOR)
    return burin_tensor_equal(burin_datum_as_tensor(a), burin_datum_as_tensor(b));
  BurinContainer *first = burin_datum_as_container(a);
  BurinContainer *second = burin_datum_as_container(b);
  for (guint i = 0; first->n_items == second->n_items && i < first->n_items; i++)
    if (!burin_datum_equal(first->items[i], second->items[i]))
      return FALSE;
  return first->n_items == second->n_items;
}
