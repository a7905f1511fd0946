/* What a debugging session remembers of the values that it has seen, within a memory budget. */

#pragma once

#include "tensor/burin-datum.h"
#include "tensor/burin-stats.h"

G_BEGIN_DECLS

/* Of a value that is computed again and again, this many of the latest passes are remembered. */
#define BURIN_MAX_PASSES 1000

/* One computation of one value. Any thread may read the fields above the private ones. */
typedef struct {
  guint value_id;
  guint owner_id;     /* the main graph's node that made it or holds its maker; 0 if it was given */
  guint64 occurrence; /* counts the value's computations inside that node */
  char *place;        /* "iteration 3", or NULL in the main graph */
  BurinType *type;
  BurinStats stats;

  /*< private >*/
  BurinDatum *datum;
  GList link;
} BurinRecord;

BurinRecord *burin_record_ref(BurinRecord *self);
void burin_record_unref(BurinRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRecord, burin_record_unref)
/* NULL once it has been dropped. */
BurinDatum *burin_record_dup_datum(BurinRecord *self);

/* For one thread at a time. */
typedef struct {
  GPtrArray *lists;   /* by value id: NULL, or BurinRecord from the earliest on */
  GByteArray *shared; /* by value id: the list has been handed out, so a change copies it */
  GQueue droppable;
  gsize bytes, budget;
} BurinRecords;

void burin_records_init(BurinRecords *self);
void burin_records_clear(BurinRecords *self);
void burin_records_grow(BurinRecords *self, guint n_ids);
void burin_records_set_budget(BurinRecords *self, gsize budget);

/* Takes over @place. A @pinned datum cannot be computed again, and so is never dropped. */
BurinRecord *burin_records_add(BurinRecords *self, guint value_id, guint owner_id,
                               guint64 occurrence, char *place, BurinDatum *datum, gboolean pinned);
/* Gives a record its dropped datum back. */
void burin_records_refill(BurinRecords *self, BurinRecord *record, BurinDatum *datum);
BurinRecord *burin_records_get_latest(BurinRecords *self, guint value_id);
gboolean burin_records_contain(BurinRecords *self, BurinRecord *record);

typedef gboolean (*BurinRecordTest)(const BurinRecord *record, gpointer data);
void burin_records_forget(BurinRecords *self, BurinRecordTest is_outdated, gpointer data);
/* The lists as they are now, by value id. They never change. */
GPtrArray *burin_records_dup_lists(BurinRecords *self);

G_END_DECLS
