/* Keeps each value's statistics, and drops contents to stay within the memory budget. */

#include "debug/burin-records.h"

#include "inputs/burin-run-watch.h"

#define DEFAULT_BUDGET ((gsize)512 * 1000 * 1000)

/* The session's thread alone writes a record's datum, so it reads without this. */
G_LOCK_DEFINE_STATIC(datum);

BurinRecord *
burin_record_ref(BurinRecord *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
record_clear(gpointer data)
{
  BurinRecord *self = data;
  g_free(self->place);
  g_clear_pointer(&self->type, burin_type_unref);
}

void
burin_record_unref(BurinRecord *self)
{
  g_atomic_rc_box_release_full(self, record_clear);
}

BurinDatum *
burin_record_dup_datum(BurinRecord *self)
{
  G_LOCK(datum);
  BurinDatum *datum = self->datum != NULL ? burin_datum_ref(self->datum) : NULL;
  G_UNLOCK(datum);
  return datum;
}

/* A view keeps the whole of its storage alive. */
static gsize
count_bytes(BurinDatum *datum)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  return MAX(burin_datum_get_bytes(datum),
             tensor != NULL && tensor->storage != NULL ? g_bytes_get_size(tensor->storage) : 0);
}

static void
drop(BurinRecords *self, BurinRecord *record)
{
  G_LOCK(datum);
  g_autoptr(BurinDatum) datum = g_steal_pointer(&record->datum);
  G_UNLOCK(datum);
  if (record->link.data != NULL) {
    g_queue_unlink(&self->droppable, &record->link);
    record->link.data = NULL;
    self->bytes -= count_bytes(datum);
  }
}

static void
keep(BurinRecords *self, BurinRecord *record, BurinDatum *datum, gboolean pinned)
{
  if (!pinned && count_bytes(datum) > self->budget)
    return;
  G_LOCK(datum);
  record->datum = burin_datum_ref(datum);
  G_UNLOCK(datum);
  if (pinned)
    return;
  record->link.data = record;
  g_queue_push_tail_link(&self->droppable, &record->link);
  self->bytes += count_bytes(datum);
  burin_records_set_budget(self, self->budget);
}

void
burin_records_set_budget(BurinRecords *self, gsize budget)
{
  self->budget = budget;
  while (self->bytes > budget)
    drop(self, g_queue_peek_head(&self->droppable));
}

static void
list_free(gpointer list)
{
  if (list != NULL)
    g_ptr_array_unref(list);
}

void
burin_records_init(BurinRecords *self)
{
  *self = (BurinRecords){
      .lists = g_ptr_array_new_with_free_func(list_free),
      .shared = g_byte_array_new(),
      .budget = DEFAULT_BUDGET,
  };
}

void
burin_records_clear(BurinRecords *self)
{
  burin_records_forget(self, NULL, NULL);
  g_ptr_array_unref(self->lists);
  g_byte_array_unref(self->shared);
}

void
burin_records_grow(BurinRecords *self, guint n_ids)
{
  while (self->lists->len < n_ids) {
    g_ptr_array_add(self->lists, NULL);
    g_byte_array_append(self->shared, &(guint8){FALSE}, 1);
  }
}

static GPtrArray *
get_writable_list(BurinRecords *self, guint id)
{
  if (self->lists->pdata[id] != NULL && !self->shared->data[id])
    return self->lists->pdata[id];
  g_autoptr(GPtrArray) old = self->lists->pdata[id];
  GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)burin_record_unref);
  for (guint i = 0; old != NULL && i < old->len; i++)
    g_ptr_array_add(list, burin_record_ref(old->pdata[i]));
  self->shared->data[id] = FALSE;
  return self->lists->pdata[id] = list;
}

BurinRecord *
burin_records_add(BurinRecords *self, guint value_id, guint owner_id, guint64 occurrence,
                  char *place, BurinDatum *datum, gboolean pinned)
{
  BurinRecord *record = g_atomic_rc_box_new(BurinRecord);
  *record = (BurinRecord){
      .value_id = value_id,
      .owner_id = owner_id,
      .occurrence = occurrence,
      .place = place,
      .type = burin_datum_dup_type(datum),
  };
  burin_datum_compute_stats(datum, &record->stats);

  GPtrArray *list = get_writable_list(self, value_id);
  if (list->len == BURIN_MAX_PASSES) {
    drop(self, list->pdata[0]);
    g_ptr_array_remove_index(list, 0);
  }
  g_ptr_array_add(list, record);
  keep(self, record, datum, pinned);
  return record;
}

void
burin_records_refill(BurinRecords *self, BurinRecord *record, BurinDatum *datum)
{
  if (record->datum == NULL)
    keep(self, record, datum, FALSE);
}

BurinRecord *
burin_records_get_latest(BurinRecords *self, guint value_id)
{
  GPtrArray *list = value_id < self->lists->len ? self->lists->pdata[value_id] : NULL;
  return list != NULL && list->len > 0 ? list->pdata[list->len - 1] : NULL;
}

gboolean
burin_records_contain(BurinRecords *self, BurinRecord *record)
{
  return burin_records_get_latest(self, record->value_id) != NULL &&
         g_ptr_array_find(self->lists->pdata[record->value_id], record, NULL);
}

void
burin_records_forget(BurinRecords *self, BurinRecordTest is_outdated, gpointer data)
{
  for (guint id = 0; id < self->lists->len; id++) {
    GPtrArray *list = self->lists->pdata[id];
    for (guint i = list != NULL ? list->len : 0; i-- > 0;) {
      if (is_outdated != NULL && !is_outdated(list->pdata[i], data))
        continue;
      drop(self, list->pdata[i]);
      list = get_writable_list(self, id);
      g_ptr_array_remove_index(list, i);
    }
  }
}

GPtrArray *
burin_records_dup_lists(BurinRecords *self)
{
  GPtrArray *lists = g_ptr_array_new_full(self->lists->len, list_free);
  for (guint id = 0; id < self->lists->len; id++) {
    GPtrArray *list = self->lists->pdata[id];
    g_ptr_array_add(lists, list != NULL && list->len > 0 ? g_ptr_array_ref(list) : NULL);
    self->shared->data[id] = TRUE;
  }
  return lists;
}
