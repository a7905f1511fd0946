/* What other kernels borrow from those that join, gather, cast and run subgraphs. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

/* burin-rearranging.c: @parts must agree in all but @axis, and fill @target. */
void burin_concatenate(BurinTensor *target, int axis, int n_parts, BurinTensor *const *parts);
/* The parts of a sequence or of a loop's output, joined or stacked; there is at least one. */
BurinTensor *burin_joined(BurinCall *c, int n_parts, BurinTensor *const *parts, gint64 axis,
                          gboolean stack);

/* burin-gather.c: an index along an axis of @size, counted from the end if negative. */
gint64 burin_checked_index(BurinCall *c, gint64 index, gint64 size);
BurinTensor *burin_gathered(BurinCall *c, BurinTensor *x, int axis, gint64 count,
                            const gint64 *positions);
/* Along the first axis, by positions that do not count from the end. */
BurinTensor *burin_checked_rows(BurinCall *c, BurinTensor *x, gint64 count,
                                const gint64 *positions);
/* For GatherElements and GatherND and their Scatter forms: where each slice lies in input 0. */
gint64 *burin_element_offsets(BurinCall *c);
gint64 *burin_tuple_offsets(BurinCall *c, int n_batch_axes, gint64 *count, gint64 *length);
void burin_tuple_shape(BurinCall *c, int n_batch_axes, BurinShape *shape);
void burin_check_element_indices(BurinCall *c);

/* burin-sequence.c: one slice, without the axis. */
BurinTensor *burin_slice_at(BurinCall *c, BurinTensor *x, int axis, gint64 position);

/* burin-control.c: the graph in an attribute, checked for its numbers of inputs and outputs, and
 * the facts of its outputs. */
BurinGraph *burin_setting_graph(BurinCall *c, const char *name, int n_inputs, int n_outputs);
BurinFact **burin_infer_body(BurinCall *c, BurinGraph *graph, BurinType *const *input_types);

/* burin-cast.c: as Cast does it. */
void burin_cast_floats(BurinCall *c, BurinTensor *target, BurinTensor *source, gboolean saturate);
void burin_cast(BurinCall *c, BurinTensor *target, BurinTensor *source);

G_END_DECLS
