/* The recurrent kernel, for operators that multiply by their weights in a way of their own. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

extern const BurinOperator burin_recurrent_operators[];

/* Adds to @sums all gates' products of @rows with one direction of the weights in @input. */
typedef void (*BurinGateProduct)(BurinCall *c, int input, int direction, float *sums,
                                 const float *rows, gint64 n_rows);

/* @product is NULL for weights of floats, and otherwise only for a float32 LSTM with time first. */
void burin_run_recurrent(BurinCall *c, BurinGateProduct product);

G_END_DECLS
