/* The rules by which items pass through operators. An operator without one stops them. */
#pragma once

#include "edit/batch/burin-batch-private.h"

G_BEGIN_DECLS

/* What may be given in a slot. A digit stands for an operand whose only lane is that axis. */
typedef enum {
  BURIN_ROLE_DATA = 'x',        /* items, of a known rank */
  BURIN_ROLE_ANY_RANK = 'a',    /* items */
  BURIN_ROLE_THIRD_LAST = 'T',  /* items, whose only lane is the third axis from the end */
  BURIN_ROLE_FOURTH_LAST = 'F', /* the same for the fourth */
  BURIN_ROLE_SHARED = '-',      /* no items */
  BURIN_ROLE_SIZES = 's',       /* no items, and the rule sees to their number in it */
  BURIN_ROLE_IGNORED = '*',     /* anything, as only its element type counts */
} BurinRole;

/* Called for a node that reads items. It ends in burin_batch_finish() or burin_batch_refuse(). */
typedef void BurinFollowFunc(BurinBatch *self, BurinNode *node);

/* In each of the last three texts, the last letter also stands for all further slots. */
typedef struct {
  const char *op_types; /* parted by spaces */
  BurinFollowFunc *follow;
  const char *roles;
  const char *result_lanes; /* for fixed lanes; '-' for a result that mixes items. NULL for "0". */
  const char *result_ranks; /* for an operator that inference lacks; NULL for its operands' */
} BurinBatchRule;

const BurinBatchRule *burin_node_get_batch_rule(BurinNode *node);
char burin_letter_for_slot(const char *letters, guint slot);
/* Any rank, for an operator without a rule. */
char burin_node_get_batch_role(BurinNode *node, guint slot);
/* Such an operator may have no shape rule, and may take only the ranks that its makers meant. */
gboolean burin_node_is_microsoft(BurinNode *node);
/* Whether an operand of that rank is one first position for all items, and no list for each. */
gboolean burin_node_reads_offset(BurinNode *node, guint slot, int rank);
gboolean burin_role_takes_items(char role);
/* For an operator with fixed lanes; -1 for a result that mixes items. */
int burin_node_get_result_lane(BurinNode *node, guint index);

/* burin-batch-counted.c */
BurinFollowFunc burin_follow_shape;
/* burin-follow-layers.c */
BurinFollowFunc burin_follow_unary, burin_follow_broadcast, burin_follow_fixed_lanes,
    burin_follow_rows, burin_follow_shared_scale, burin_follow_selection,
    burin_follow_reverse_sequence, burin_follow_fourier;
/* burin-follow-products.c */
BurinFollowFunc burin_follow_matmul, burin_follow_gemm, burin_follow_einsum;
/* burin-follow-axes.c */
BurinFollowFunc burin_follow_along_axis, burin_follow_softmax, burin_follow_from_axis,
    burin_follow_elements, burin_follow_scan_sum, burin_follow_reduce, burin_follow_arg_reduce,
    burin_follow_quantize, burin_follow_one_hot, burin_follow_matrices, burin_follow_compress,
    burin_follow_standardize;
/* burin-follow-reshape.c */
BurinFollowFunc burin_follow_reshape;
/* burin-follow-ranks.c */
BurinFollowFunc burin_follow_flatten, burin_follow_squeeze, burin_follow_unsqueeze,
    burin_follow_transpose;
/* burin-follow-extents.c */
BurinFollowFunc burin_follow_expand, burin_follow_tile, burin_follow_slice, burin_follow_pad,
    burin_follow_resize, burin_follow_affine_grid;
/* burin-follow-indices.c */
BurinFollowFunc burin_follow_gather, burin_follow_gather_nd, burin_follow_scatter_nd,
    burin_follow_roi_align;
/* burin-follow-sequences.c */
BurinFollowFunc burin_follow_sequence_building, burin_follow_sequence_length,
    burin_follow_split_to_sequence, burin_follow_concat_from_sequence;
/* burin-follow-control.c */
BurinFollowFunc burin_follow_if, burin_follow_loop, burin_follow_scan;

G_END_DECLS
