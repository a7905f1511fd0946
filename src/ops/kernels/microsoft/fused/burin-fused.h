/* What the fused and the old operators share: standard operators to borrow, and activations. */

#pragma once

#include "ops/kernels/onnx/math/burin-math-kernels.h"

G_BEGIN_DECLS

/* burin-borrowed.c: a version of a standard operator, by the table that holds it. */
typedef struct {
  const BurinOperator *table;
  const char *name;
  int version;
} BurinLender;

#define BURIN_BORROWS(table, name, version) .data = (&(const BurinLender){table, name, version})

/* The rule and the kernel of the operator that the row's BURIN_BORROWS() names. */
void burin_rule_borrowed(BurinCall *c);
void burin_kernel_borrowed(BurinCall *c);
/* The lender's rule for @count of the inputs: every @step-th from @first on. */
void burin_rule_delegated(BurinCall *c, BurinLender lender, int first, int step, int count);
/* The lender's result of type @dtype for other @inputs, with the node's attributes. Its kernel must
 * not need the `data` of its row. */
BurinTensor *burin_delegate(BurinCall *c, BurinLender lender, BurinDType dtype, int count,
                            BurinTensor *const *inputs);
#define BURIN_TENSORS(...)                                                                         \
  (int)G_N_ELEMENTS(((BurinTensor *[]){__VA_ARGS__})), (BurinTensor *[])                           \
  {                                                                                                \
    __VA_ARGS__                                                                                    \
  }

/* burin-fused-products.c: an input in the working type of the first, or NULL if it is absent. */
BurinTensor *burin_working_input(BurinCall *c, int input);
/* What the attribute `activation` names, with no loop if it is absent. */
BurinActivation burin_fused_activation(BurinCall *c, BurinDType dtype);
/* For rules: lets an input appear with its axes in another @order, and returns its own sizes, which
 * the caller puts back. */
const BurinDim *burin_reorder_input(BurinCall *c, int input, const int *order);

/* burin-fused-convolution.c: the orders of axes that move the channels to the second or last place.
 */
const int *burin_order_channels_first(BurinCall *c, int rank);
const int *burin_order_channels_last(BurinCall *c, int rank);
/* For rules that have shaped the first output with its channels second. */
void burin_move_output_channels_last(BurinCall *c);

G_END_DECLS
