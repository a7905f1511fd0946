/* What is painted over a scene without moving anything: selection, problems, the state of a run.
 * Marks name nodes and values by id. A closed group shows the marks of what is inside it.
 * Fill a set, hand it over, and change it no more: drawing threads share it. */
#pragma once

#include "tensor/burin-type.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_MARK_SELECTED = 1 << 0,
  BURIN_MARK_LIT = 1 << 1, /* once anything is lit, all else fades */
  BURIN_MARK_FOUND = 1 << 2,
  BURIN_MARK_ERROR = 1 << 3,
  BURIN_MARK_WARNING = 1 << 4,
  BURIN_MARK_CURRENT = 1 << 5, /* the run is paused here */
  BURIN_MARK_DONE = 1 << 6,
  BURIN_MARK_FAILED = 1 << 7,
  BURIN_MARK_BREAKPOINT = 1 << 8,
  BURIN_MARK_ADDED = 1 << 9,
  BURIN_MARK_REMOVED = 1 << 10,
  BURIN_MARK_CHANGED = 1 << 11,
} BurinMark;

/* Those that a value passes on to the box that hides it. */
#define BURIN_MARKS_OF_VALUES                                                                      \
  (BURIN_MARK_LIT | BURIN_MARK_FOUND | BURIN_MARK_ERROR | BURIN_MARK_WARNING)

typedef struct {
  guint n_ids;
  guint16 *flags;                      /* BurinMark, by id */
  float *heat;                         /* by id, or NULL */
  const char *heat_title;              /* what the heat measures, as static text; or NULL */
  char *(*format_heat)(double amount); /* NULL for a plain number */
  GHashTable *observed;                /* id -> BurinType, or NULL */
  char *scope;                         /* the key of the selected scope, or NULL */
} BurinMarks;

/* For ids below @n_ids; others are ignored. */
BurinMarks *burin_marks_new(guint n_ids);
/* With @marks on each of @ids, an array of guint. */
BurinMarks *burin_marks_new_for_ids(guint n_ids, GArray *ids, BurinMark marks);
BurinMarks *burin_marks_ref(BurinMarks *self);
void burin_marks_unref(BurinMarks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinMarks, burin_marks_unref)

void burin_marks_add(BurinMarks *self, guint id, BurinMark marks);
/* Any amount from 0, such as a node's time. Groups add theirs up, and the largest on view is the
 * hottest. Once any node has heat, heat replaces the colours of categories. */
void burin_marks_set_heat(BurinMarks *self, guint id, double amount);
char *burin_marks_format_heat(const BurinMarks *self, double amount);
/* Shown on the value's edges in place of its inferred type. Adds its own reference. */
void burin_marks_set_observed(BurinMarks *self, guint id, BurinType *type);
/* Accepts NULL. */
BurinType *burin_marks_get_observed(const BurinMarks *self, guint id);
/* Adds all of @other, which may be NULL. */
void burin_marks_merge(BurinMarks *self, const BurinMarks *other);

G_END_DECLS
