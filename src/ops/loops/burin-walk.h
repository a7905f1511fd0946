/* Iteration over several strided arrays at once: the loop behind broadcasting and all copying. */

#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

#define BURIN_WALK_MAX_RANK (2 * BURIN_MAX_RANK)
#define BURIN_WALK_MAX_ARRAYS 4

typedef struct {
  int rank, n_arrays;
  gint64 dims[BURIN_WALK_MAX_RANK];
  char *bases[BURIN_WALK_MAX_ARRAYS];
  gint64 strides[BURIN_WALK_MAX_ARRAYS][BURIN_WALK_MAX_RANK]; /* in bytes */
} BurinWalk;

/* Handles @count elements, which lie @steps bytes apart in each array. */
typedef void (*BurinWalkFunc)(char *const *rows, const gint64 *steps, gint64 count, gpointer data);

void burin_walk_init(BurinWalk *self, int rank, const gint64 *dims);
/* @strides count elements; NULL means dense. */
void burin_walk_add(BurinWalk *self, const void *base, gsize size, const gint64 *strides);
void burin_walk_add_broadcast(BurinWalk *self, const BurinTensor *tensor);
/* @cost is that of one element, as for burin_parallel_for(); 0 keeps the rows in order. */
void burin_walk_run(BurinWalk *self, gint64 cost, BurinWalkFunc func, gpointer data);

void burin_dense_strides(int rank, const gint64 *dims, gint64 *strides);
/* Advances @index in row-major order; FALSE after the last. */
gboolean burin_next_index(int rank, const gint64 *dims, gint64 *index);
/* Strides as for burin_walk_add(). */
void burin_copy_strided(void *target, const gint64 *target_strides, const void *source,
                        const gint64 *source_strides, int rank, const gint64 *dims, gsize size);
void burin_copy_broadcast(BurinTensor *target, const BurinTensor *source);
/* With zeros if @element is NULL. */
void burin_fill(BurinTensor *target, const void *element);

G_END_DECLS
