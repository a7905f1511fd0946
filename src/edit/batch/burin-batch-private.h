/* What the files of this folder share. Start reading here.
 *
 * The original graph says what one item gives. A walk in the order of flow notes for each value how
 * it holds the items now, and mends each node that would not keep them apart. Most nodes have a
 * lane: an axis of their operands that they carry into the result without looking along it. Items
 * that lie in a lane need no mending. Others are stacked on a new first axis, and the node is
 * rewritten for operands of one more axis. */
#pragma once

#include "edit/batch/burin-batch.h"
#include "edit/surgery/burin-operands.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

/* Moving the items takes up to three axes more than a value has. */
#define BURIN_MAX_ITEM_RANK (BURIN_MAX_RANK - 3)

typedef enum {
  BURIN_ITEMS_SHARED,  /* It is the same for all items, and as in the original. */
  BURIN_ITEMS_COUNTED, /* It is computed from the number of items, as a shape is. */
  BURIN_ITEMS_MERGED,  /* The items lie along an axis that the original has too. */
  BURIN_ITEMS_STACKED, /* They lie along a first axis that the original lacks. */
} BurinItemsKind;

/* How a value holds the items. For a sequence, it describes each element. */
typedef struct {
  BurinItemsKind kind;
  int axis;
  /* Each item has @size entries of the axis, in @runs runs that take turns with the other items'.
   * So [batch*heads] has one run, and [seq*batch] has seq runs. */
  BurinDim size;
  BurinDim runs;
  gboolean is_for_one; /* it comes from sizes that were computed for a single item */
  gboolean is_empty;   /* a shared sequence without elements */
  guint depth;         /* of a counted value: how many nodes lead to it from a Shape */
  BurinValue *for_one; /* of a counted value: what it is with a single item, once needed */
} BurinItems;

/* A shape, or the content of a vector of sizes. The rank is -1 if it is not known. */
typedef struct {
  int rank;
  BurinDim dims[BURIN_MAX_RANK];
} BurinSizes;

typedef struct {
  BurinValue *value;
  int axis;
} BurinBatchInput;

typedef struct {
  BurinModel *model;
  GCancellable *cancellable;
  gboolean force;
  GArray *inputs;    /* of BurinBatchInput; the first one gives the number of items */
  gint64 old_count;  /* the batch size that the constants were made for */
  gboolean was_open; /* the batch size was not fixed, so the graph may mix items on purpose */

  BurinAnalysis *types; /* proven, of the mended graph, as far as the walk has come */
  BurinDim count;       /* the number of items in those types */
  GHashTable *with_one; /* for burin_dim_substitute() */
  GHashTable *with_old;
  BurinValue *count_value; /* the number as a vector of one element, once needed */
  GArray *items;           /* of BurinItems, by id */
  GPtrArray *loose;        /* values that may have lost their last use */
  gint64 visits_left;
  guint depth; /* of calls */
  guint64 n_mends;

  BurinGraph *graph; /* new nodes go here, before @next or else last */
  BurinNode *next;
  const char *mend; /* what was done to the node being visited */
  char *cause;      /* why it cannot be followed */

  GPtrArray *changes;
  GPtrArray *notices;
  GError *error;
} BurinBatch;

/* burin-batch-inputs.c: fills in the inputs, the old count and whether it was open. */
gboolean burin_batch_choose_inputs(BurinBatch *self, const BurinBatchOptions *options,
                                   GError **error);

/* burin-batch-values.c: what is known of values. */

static inline gboolean
burin_items_are_held(BurinItems items)
{
  return items.kind == BURIN_ITEMS_MERGED || items.kind == BURIN_ITEMS_STACKED;
}

BurinItems burin_items_merged(int axis, BurinDim size, BurinDim runs);
BurinItems burin_items_stacked(void);
BurinItems burin_items_on_axis(BurinItems items, int axis);
gboolean burin_items_lie_alike(BurinItems a, BurinItems b);
/* Whether the two sizes are sure to be equal, and the quotient if it is sure to be whole. */
gboolean burin_sizes_match(BurinDim a, BurinDim b);
BurinDim burin_size_divide_exactly(BurinDim a, BurinDim b);
BurinDim burin_sizes_multiply(const BurinSizes *sizes, int from, int to);
BurinSizes burin_sizes_unknown(int rank);
/* The position of @axis among the @axes of an operand of that rank, or -1. */
int burin_axes_find(const BurinSizes *axes, int rank, int axis);
/* How many axes before @axis are not among them. */
int burin_axes_count_others(const BurinSizes *axes, int rank, int axis);
BurinSizes burin_axes_remove(const BurinSizes *axes, int rank, int axis);

BurinItems burin_batch_get_items(BurinBatch *self, BurinValue *value);
BurinItems burin_batch_get_operand_items(BurinBatch *self, BurinNode *node, guint slot);
/* One item's shape; and the rank of that for an operand. */
BurinSizes burin_batch_get_shape(BurinBatch *self, BurinValue *value);
int burin_batch_get_rank(BurinBatch *self, BurinNode *node, guint slot);
/* Both also put the number of items into the value's type. The second states one item's shape. */
void burin_batch_set_items(BurinBatch *self, BurinValue *value, BurinItems items);
void burin_batch_describe(BurinBatch *self, BurinValue *value, BurinItems items,
                          const BurinSizes *shape);
void burin_batch_describe_like(BurinBatch *self, BurinValue *value, BurinValue *model);
gboolean burin_batch_is_in_size(BurinBatch *self, BurinDim size);
BurinSizes burin_batch_read_vector(BurinBatch *self, BurinValue *value);
/* The same for an operand that is an attribute in older opsets. An absent one is empty. */
BurinSizes burin_batch_read_operand(BurinBatch *self, BurinNode *node, const char *name);
/* Refuses unless all entries are constants. */
gboolean burin_batch_require_constants(BurinBatch *self, const BurinSizes *sizes);

/* burin-batch-build.c: new nodes and operands. */

/* A size as a constant, or else as a vector of one element that the graph computes. */
typedef struct {
  gint64 constant;
  BurinValue *value;
} BurinEntrySize;

BurinValue *burin_batch_add(BurinBatch *self, const char *op_type, BurinValue *a, BurinValue *b);
/* With the attribute `axis`. */
BurinValue *burin_batch_add_along(BurinBatch *self, const char *op_type, int axis, BurinValue *a,
                                  BurinValue *b);
/* With the operand `axes` or `perm`. */
BurinValue *burin_batch_add_with_axes(BurinBatch *self, const char *op_type, BurinValue *data,
                                      int count, const gint64 *axes);
BurinValue *burin_batch_add_cast(BurinBatch *self, BurinValue *value, BurinDType dtype);
BurinValue *burin_batch_add_reshape(BurinBatch *self, BurinValue *data, int rank,
                                    const BurinEntrySize *sizes);
BurinValue *burin_batch_add_constant(BurinBatch *self, BurinTensor *tensor);
BurinValue *burin_batch_add_ints(BurinBatch *self, int count, const gint64 *ints);
BurinValue *burin_batch_join(BurinBatch *self, int count, const BurinEntrySize *sizes);
BurinEntrySize burin_batch_count_items(BurinBatch *self);
/* The size of an axis of one item. */
BurinEntrySize burin_batch_measure(BurinBatch *self, BurinValue *value, int axis);
BurinEntrySize burin_batch_multiply(BurinBatch *self, BurinEntrySize a, BurinEntrySize b);
BurinEntrySize burin_batch_divide(BurinBatch *self, BurinEntrySize a, BurinEntrySize b);
/* Ones, but for the number of items at @place. */
BurinValue *burin_batch_add_factors(BurinBatch *self, int count, int place);

void burin_batch_set_input(BurinBatch *self, BurinNode *node, guint slot, BurinValue *value);
void burin_batch_set_operand(BurinBatch *self, BurinNode *node, const char *name,
                             const BurinSizes *constants);
void burin_batch_become_identity(BurinBatch *self, BurinNode *node);
/* To go on computing a result after its node: the first gives the node another value in its place,
 * and the second makes @result stand for what was computed from that. */
BurinValue *burin_batch_detach(BurinBatch *self, BurinValue *result);
void burin_batch_define(BurinBatch *self, BurinValue *result, BurinValue *computed);
void burin_batch_feed(BurinBatch *self, BurinDeclaration *output, BurinValue *value);

/* burin-batch-layout.c: the same items, laid out otherwise. A shared value is repeated for each. */

BurinValue *burin_batch_arrange(BurinBatch *self, BurinValue *value, BurinItems wanted);
BurinValue *burin_batch_stack(BurinBatch *self, BurinValue *value);
/* Stacked, and with axes of size 1 before each item's own, up to @rank. */
BurinValue *burin_batch_stack_to_rank(BurinBatch *self, BurinValue *value, int rank);
/* Along @axis, one item after the other. */
BurinValue *burin_batch_merge(BurinBatch *self, BurinValue *value, int axis);
/* For a result whose node leaves the axis of stacked items at @position. */
void burin_batch_bring_forward(BurinBatch *self, BurinValue *result, int position);

/* burin-batch-counted.c: values that depend on the number of items. */

void burin_batch_follow_sizes(BurinBatch *self, BurinNode *node);
/* What a counted value is with a single item. Any other is returned as it is. */
BurinValue *burin_batch_get_for_one(BurinBatch *self, BurinValue *value);
void burin_batch_use_for_one(BurinBatch *self, BurinNode *node, guint slot);
/* Whether the number of items is sure to be in no entry of the vector but @place. */
gboolean burin_batch_is_only_at(BurinBatch *self, BurinValue *vector, int place);
/* These start from the vector for one item. The second makes the entry count all items. */
void burin_batch_set_entry(BurinBatch *self, BurinNode *node, guint slot, int place, gint64 entry);
void burin_batch_scale_entry(BurinBatch *self, BurinNode *node, guint slot, int place);

/* burin-batch-lanes.c: what the rules share. */

/* The axis of the first result that this axis of an operand becomes, or -1 if it is no lane. */
typedef int (*BurinLaneFunc)(BurinBatch *self, BurinNode *node, guint slot, int axis);

typedef enum {
  BURIN_FIT_BROADCAST, /* operands have the same size in a lane, or 1 */
  BURIN_FIT_EQUAL,     /* the operator demands the same size */
  BURIN_FIT_ANY,       /* it takes unequal sizes too */
} BurinFit;

/* If all items lie alike in one lane: repeats the shared operands that need it, and finishes. */
gboolean burin_batch_keep_lane(BurinBatch *self, BurinNode *node, BurinLaneFunc lane_of,
                               BurinFit fit);
/* Refuses if the original mixes items here, and did not merely fix their number at one. */
gboolean burin_batch_may_separate(BurinBatch *self, BurinNode *node);
/* If that is allowed. To broadcast, they get one rank; otherwise the shared ones are repeated. */
gboolean burin_batch_stack_operands(BurinBatch *self, BurinNode *node, BurinFit fit);
/* Both ways, for an operator whose attribute `axis` has to move on by one for stacked items. */
void burin_batch_keep_or_shift(BurinBatch *self, BurinNode *node, BurinLaneFunc lane_of,
                               BurinFit fit, int axis);
/* For an operator that cannot take one more axis: if need be, moves all items to that lane. */
void burin_batch_keep_or_enter_lane(BurinBatch *self, BurinNode *node, BurinLaneFunc lane_of,
                                    BurinFit fit, int wanted);
/* Sets the operand `axes` for stacked items. */
void burin_batch_shift_axes(BurinBatch *self, BurinNode *node, const BurinSizes *axes);
/* For values that @node takes as alternatives, or as elements of one sequence. */
gboolean burin_batch_can_lie(BurinBatch *self, BurinValue *value, BurinItems wanted);
BurinValue *burin_batch_arrange_like(BurinBatch *self, BurinNode *node, BurinValue *value,
                                     BurinItems wanted);
/* Among the operands that may hold items. */
int burin_batch_find_highest_rank(BurinBatch *self, BurinNode *node);
/* Infers the mended node, and notes that its results hold the items so. */
void burin_batch_finish(BurinBatch *self, BurinNode *node, BurinItems items);
/* The attribute `axis` or its default, counted from the front of an operand of that rank. */
int burin_node_get_axis(BurinNode *node, int rank);
void burin_node_set_axis(BurinNode *node, int axis);

/* burin-batch-walk.c: the walk. */

void burin_batch_follow_graph(BurinBatch *self, BurinGraph *graph);
/* Gives the cause, unless there is one already, and returns FALSE. */
gboolean burin_batch_refuse(BurinBatch *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean burin_batch_has_failed(BurinBatch *self);
void burin_batch_note(BurinBatch *self, gpointer object, const char *what, gboolean is_kept);

/* Work that may be taken back, along with its notes. */
typedef struct {
  guint n_changes;
  guint n_notices;
} BurinBatchTrial;

BurinBatchTrial burin_batch_begin_trial(BurinBatch *self);
void burin_batch_end_trial(BurinBatch *self, BurinBatchTrial trial, gboolean keep);

G_END_DECLS
