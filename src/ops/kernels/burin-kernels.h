/* What the files of kernels share with each other. */

#pragma once

#include "ops/call/burin-call.h"
#include "ops/loops/burin-gemm.h"
#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-row-loops.h"
#include "ops/loops/burin-walk.h"

G_BEGIN_DECLS

/* burin-layout.c. The results belong to the call, and may be views. */
BurinTensor *burin_permuted(BurinCall *c, BurinTensor *x, const int *order);
/* With the axes in the set @axes moved to the end, and the way back into @target. */
BurinTensor *burin_axes_last(BurinCall *c, BurinTensor *x, guint64 axes);
void burin_restore_axes(BurinTensor *target, const BurinTensor *moved, guint64 axes);
BurinTensor *burin_sliced(BurinCall *c, BurinTensor *x, int axis, gint64 start, gint64 count);
/* @parts must agree in all but @axis, and fill @target. */
void burin_concatenate(BurinTensor *target, int axis, int n_parts, BurinTensor *const *parts);
/* The parts of a sequence or of a loop's output, joined or stacked; there is at least one. */
BurinTensor *burin_joined(BurinCall *c, int n_parts, BurinTensor *const *parts, gint64 axis,
                          gboolean stack);

/* burin-gather.c: an index along an axis of @size, counted from the end if negative. */
gint64 burin_position(BurinCall *c, gint64 index, gint64 size);
BurinTensor *burin_gathered(BurinCall *c, BurinTensor *x, int axis, gint64 count,
                            const gint64 *positions);
/* For GatherElements and GatherND and their Scatter forms: where each slice lies in input 0. */
gint64 *burin_element_offsets(BurinCall *c);
gint64 *burin_tuple_offsets(BurinCall *c, int n_batch_axes, gint64 *count, gint64 *length);
void burin_tuple_shape(BurinCall *c, int n_batch_axes, BurinShape *shape);
void burin_check_element_indices(BurinCall *c);

/* burin-binary.c */
typedef enum { BURIN_ADD, BURIN_MULTIPLY, BURIN_MAXIMUM, BURIN_MINIMUM } BurinCombination;
/* The loop for a working type, with the target first and then the two operands. */
BurinRowFunc burin_combination_loop(BurinCombination combination, BurinDType dtype);
/* y = a ∘ b with broadcasting, all of one working type. @y may be @a. */
void burin_combine(BurinCombination combination, BurinTensor *y, const BurinTensor *a,
                   const BurinTensor *b);
/* The rule of operators that broadcast all their inputs together. */
void burin_rule_broadcast(BurinCall *c);

/* burin-unary.c: a function of one element on a working type, which may work in place. */
typedef struct {
  BurinRowFunc loop;
  int n_parameters;
  double parameters[2];
} BurinActivation;

/* By the names that recurrent layers use, with the default parameters. */
BurinActivation burin_find_activation(BurinCall *c, const char *name, BurinDType dtype);
BurinActivation burin_clipping(BurinDType dtype, double low, double high);
void burin_activate(BurinActivation activation, void *y, const void *x, gint64 count);

/* burin-resize.c */
double burin_cubic_weight(double distance, double a);
/* An input that is to be interpolated. */
BurinTensor *burin_real_input(BurinCall *c, int input, BurinDType dtype);

/* burin-reduction.c: the axes that a Reduce operator works on, and the rule that they share. */
guint64 burin_reduced_axes(BurinCall *c);
void burin_reduced_shape(BurinCall *c, guint64 axes);
void burin_rule_reduce(BurinCall *c);

/* burin-normalization.c: one axis from version 13 on, and before that all from it to the end. */
guint64 burin_softmax_axes(BurinCall *c);

/* burin-matrix.c: MatMul's rule and product, for any two inputs and tensors of a working type. */
void burin_matmul_shape(BurinCall *c, int a, int b);
void burin_matmul(BurinTensor *y, BurinTensor *a, BurinTensor *b);

/* burin-sequence.c: one slice, without the axis. */
BurinTensor *burin_slice_at(BurinCall *c, BurinTensor *x, int axis, gint64 position);

/* burin-control.c: the graph in an attribute, checked for its numbers of inputs and outputs, and
 * the facts of its outputs. */
BurinGraph *burin_body(BurinCall *c, const char *name, int n_inputs, int n_outputs);
BurinFact **burin_infer_body(BurinCall *c, BurinGraph *graph, BurinType *const *input_types);

/* burin-cast.c: as Cast does it. */
void burin_cast_floats(BurinCall *c, BurinTensor *target, BurinTensor *source, gboolean saturate);
void burin_cast(BurinCall *c, BurinTensor *target, BurinTensor *source);

G_END_DECLS
