/* The shapes of the operators that keep channels in blocks. They have no kernels: the weights are
 * ordered for the block size of the processor that saved the model, and the file does not give it.
 */

#include "ops/kernels/microsoft/fused/burin-fused.h"
#include "ops/kernels/onnx/layers/burin-sliding-window.h"

extern const BurinOperator burin_pool_operators[];

/* Every processor's block size divides this. */
#define LARGEST_BLOCK 16

static void
convolution_rule(BurinCall *c)
{
  burin_convolution_shape(c, 0, 1, 2);
}

static void
reorder_input_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 4);
  BurinDim *y = burin_setting_int(c, "channels_last")
                    ? burin_set_shape(c, 0, BURIN_DIMS(x[0], x[3], x[1], x[2]))
                    : burin_set_shape(c, 0, 4, x);
  if (!burin_dim_is(burin_dim_mod(y[1], burin_dim(LARGEST_BLOCK)), 0))
    y[1] = burin_dim_unknown();
}

static void
reorder_output_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 4);
  BurinDim channels = burin_dim(burin_setting_int(c, "channels"));
  if (burin_setting_int(c, "channels_last"))
    burin_set_shape(c, 0, BURIN_DIMS(x[0], x[2], x[3], channels));
  else
    burin_set_shape(c, 0, BURIN_DIMS(x[0], channels, x[2], x[3]));
}

static void
upsample_rule(BurinCall *c)
{
  BurinInts scales = burin_setting_ints(c, "scales");
  burin_require(c, scales.n == 4, _("attribute “%s” has %d entries, but needs %d"), "scales",
                scales.n, 4);
  BurinDim *y = burin_set_shape(c, 0, 4, burin_dims(c, 0, 4));
  for (int i = 0; i < 4; i++)
    y[i] = burin_dim_mul(y[i], burin_dim(scales.at[i]));
}

const BurinOperator burin_blocked_layout_operators[] = {
    {"AveragePool", burin_rule_borrowed, BURIN_BORROWS(burin_pool_operators, "AveragePool", 19)},
    {"Conv", convolution_rule, NULL, BURIN_MULTIPLIES},
    {"GlobalAveragePool", burin_rule_borrowed,
     BURIN_BORROWS(burin_pool_operators, "GlobalAveragePool", 1)},
    {"GlobalMaxPool", burin_rule_borrowed, BURIN_BORROWS(burin_pool_operators, "GlobalMaxPool", 1)},
    {"MaxPool", burin_rule_borrowed, BURIN_BORROWS(burin_pool_operators, "MaxPool", 12)},
    {"ReorderInput", reorder_input_rule},
    {"ReorderOutput", reorder_output_rule},
    {"Upsample", upsample_rule},
    {NULL},
};
