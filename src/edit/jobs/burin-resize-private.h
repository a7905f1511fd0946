/* What the files of resize-input share. Start reading here.
 *
 * One analysis has the shapes at the old size. A walk in the order of flow builds another at the
 * new size, and on its way a rule mends each node whose constants hold sizes. For that it knows of
 * each axis what it is made of, as [C,H*W] is, and not only how long it is.
 *
 * Where a constant can be read in several ways, the rule calls burin_resize_choose(). The walk is
 * repeated for each reading, and the job is done only if exactly one gives a model that fits. */
#pragma once

#include "edit/jobs/burin-job-report.h"
#include "edit/jobs/burin-resize-input.h"
#include "edit/surgery/burin-operands.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

typedef enum {
  BURIN_EXTENT_FIXED,   /* it does not depend on the input's size */
  BURIN_EXTENT_PLAIN,   /* it does, as a height does */
  BURIN_EXTENT_PRODUCT, /* merged axes, the outermost first */
  BURIN_EXTENT_SUM,     /* concatenated parts */
  BURIN_EXTENT_OPAQUE,  /* it comes from merged axes, whose borders have been lost */
} BurinExtentKind;

/* An axis before and after. One of merged axes has changed even if their product has not. */
typedef struct _BurinExtent BurinExtent;
struct _BurinExtent {
  BurinExtentKind kind;
  gint64 old, now; /* -1 if not known */
  guint n_parts;
  const BurinExtent *parts[];
};

typedef struct {
  int rank; /* -1 if not known */
  const BurinExtent *axes[BURIN_MAX_RANK];
} BurinExtents;

#define BURIN_MAX_SIZE_LIST BURIN_MAX_SYMBOLIC_CONTENT
#define BURIN_UNKNOWN_ENTRY (G_MININT64 + 2)

typedef struct {
  int count;
  gint64 at[BURIN_MAX_SIZE_LIST];
} BurinSizeList;

/* The integers that an input or an attribute of the node holds. */
typedef struct {
  guint slot;
  const char *attribute; /* NULL if it is the input */
  BurinSizeList old, now;
  gboolean is_computed[BURIN_MAX_SIZE_LIST]; /* from the model's inputs, so it follows by itself */
} BurinSizeOperand;

typedef struct {
  guint taken, count;
  char *place;   /* the node */
  char *reading; /* what was taken */
} BurinSizeChoice;

/* One walk. */
typedef struct {
  BurinModel *model;
  BurinAnalysis *old, *now;
  GPtrArray *kept_nodes;
  GHashTable *resized;  /* the set of values that are computed from a resized input */
  GHashTable *live;     /* and of those from any input */
  GArray *choices;      /* of BurinSizeChoice: those to repeat, and then new ones */
  guint n_choices_made; /* so far */
  guint n_visits;

  GPtrArray *memory;   /* owns the extents */
  GHashTable *extents; /* from each value to its BurinExtents */
  GPtrArray *maps;     /* those of the live values so far, one for each pair of shapes */
  GPtrArray *inputs;   /* those of the resized inputs */
  GHashTable *copies;  /* the constants that were made, by what they replace and hold */
  GPtrArray *replaced; /* each former constant, followed by its replacement */

  BurinNode *node; /* being visited */
  GPtrArray *changes;
  GPtrArray *notices;
  GError *error;
} BurinResize;

/* burin-resize-doubts.c */

/* After the walk that is taken. */
void burin_resize_tell_doubts(BurinResize *self);

/* burin-resize-extents.c */

static inline gboolean
burin_extent_changes(const BurinExtent *extent)
{
  return extent->kind != BURIN_EXTENT_FIXED;
}

/* Whether several axes that change are merged in it. A rolled or upscaled one is still one. */
gboolean burin_extent_hides_axes(const BurinExtent *extent);
/* Fixed if the two are equal, and else plain. */
const BurinExtent *burin_extent_new(BurinResize *self, gint64 old, gint64 now);
/* A product or a sum of these. It is simpler where the parts allow that. */
const BurinExtent *burin_extent_combine(BurinResize *self, BurinExtentKind kind,
                                        const BurinExtent *const *parts, guint n_parts);
/* What lies between two old positions, if both are borders between parts; or NULL. */
const BurinExtent *burin_extent_cut(BurinResize *self, const BurinExtent *sum, gint64 start,
                                    gint64 end);
/* @value may be NULL. */
const BurinExtents *burin_resize_get_extents(BurinResize *self, BurinValue *value);
const BurinExtents *burin_resize_get_input(BurinResize *self, guint slot);
gboolean burin_extents_change(const BurinExtents *extents);
/* For a rule that knows what an axis of an output is made of. @extent may be NULL. */
void burin_resize_set_extent(BurinResize *self, guint slot, int axis, const BurinExtent *extent);
/* Gives each other axis of @value what an axis of @sources with the same two sizes is made of. */
void burin_resize_inherit(BurinResize *self, BurinValue *value, GPtrArray *sources);

/* burin-resize-operands.c */

/* FALSE if it is absent, or if nothing is known of it. @attribute is for early opsets, or NULL. */
gboolean burin_resize_read(BurinResize *self, guint slot, const char *attribute,
                           BurinSizeOperand *operand);
/* Changes the entries that are not computed, for this node alone. */
void burin_resize_write(BurinResize *self, const BurinSizeOperand *operand,
                        const BurinSizeList *wanted);
void burin_resize_replace_constant(BurinResize *self, BurinNode *node, guint slot,
                                   BurinTensor *tensor);
void burin_resize_remove_replaced(BurinResize *self);

/* Candidates are a GArray of BurinSizeList, each there once. */
GArray *burin_candidates_new(void);
void burin_candidates_add(GArray *candidates, const BurinSizeList *list);
void burin_candidates_add_size(GArray *candidates, gint64 size);
/* The index of the one to try in this walk. There must be at least one. */
guint burin_resize_choose(BurinResize *self, GArray *candidates);
gint64 burin_resize_choose_size(BurinResize *self, GArray *candidates);

/* burin-resize-walk.c */

void burin_resize_walk(BurinResize *self, BurinGraph *graph);
/* Whether a rule may change a constant of this operator that says how long an axis is. */
gboolean burin_node_may_hold_sizes(BurinNode *node);
void burin_resize_refuse(BurinResize *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An axis of the node's first input counted from the start, or -1. */
int burin_resize_get_axis(BurinResize *self, gint64 axis);

/* The rules, in groups: burin-resize-reshape.c, -targets.c, -positions.c, -windows.c, -numbers.c */

void burin_resize_reshape(BurinResize *self);
void burin_resize_flatten(BurinResize *self);
void burin_resize_transpose(BurinResize *self);

void burin_resize_resize(BurinResize *self);
void burin_resize_expand(BurinResize *self);
void burin_resize_tile(BurinResize *self);
void burin_resize_constant_of_shape(BurinResize *self);
void burin_resize_affine_grid(BurinResize *self);
void burin_resize_max_unpool(BurinResize *self);

void burin_resize_concat(BurinResize *self);
void burin_resize_slice(BurinResize *self);
void burin_resize_split(BurinResize *self);
void burin_resize_gather(BurinResize *self);
void burin_resize_indexed(BurinResize *self);
void burin_resize_top_k(BurinResize *self);

void burin_resize_pool(BurinResize *self);
void burin_resize_conv(BurinResize *self);
void burin_resize_conv_transpose(BurinResize *self);
void burin_resize_pad(BurinResize *self);

void burin_resize_arithmetic(BurinResize *self);

G_END_DECLS
