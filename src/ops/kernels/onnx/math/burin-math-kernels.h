/* The arithmetic that other kernels borrow: combining, activating and multiplying. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

/* burin-binary.c */
typedef enum { BURIN_ADD, BURIN_MULTIPLY, BURIN_MAXIMUM, BURIN_MINIMUM } BurinCombination;
/* The loop for a working type, with the target first and then the two operands. */
BurinWalkFunc burin_combination_loop(BurinCombination combination, BurinDType dtype);
/* y = a ∘ b with broadcasting, all of one working type. @y may be @a. */
void burin_combine(BurinCombination combination, BurinTensor *y, const BurinTensor *a,
                   const BurinTensor *b);
/* The rule of operators that broadcast all their inputs together. */
void burin_rule_broadcast(BurinCall *c);

/* burin-unary.c: a function of one element on a working type, which may work in place. */
typedef struct {
  BurinWalkFunc loop;
  int n_parameters;
  double parameters[2];
} BurinActivation;

/* By the names that recurrent layers use, with the default parameters. */
BurinActivation burin_find_activation(BurinCall *c, const char *name, BurinDType dtype);
/* Those, and the ones that fused operators name, such as Gelu. The loop is NULL for any other. */
BurinActivation burin_lookup_activation(const char *name, BurinDType dtype);
BurinActivation burin_clipping(BurinDType dtype, double low, double high);
void burin_activate(BurinActivation activation, void *y, const void *x, gint64 count);
/* The same on all threads. */
void burin_activate_tensor(BurinActivation activation, BurinTensor *y, const BurinTensor *x);

/* burin-matrix.c: MatMul's rule and product, for any two inputs and tensors of a working type. */
void burin_matmul_shape(BurinCall *c, int a, int b);
void burin_matmul(BurinTensor *y, BurinTensor *a, BurinTensor *b);

G_END_DECLS
