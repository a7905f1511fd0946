/* ONNX Runtime's forms of Gelu. */

#include "ops/kernels/onnx/math/burin-math-kernels.h"

static void
gelu(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  BurinTensor *y = burin_write(c, 0, dtype);
  burin_activate(burin_gelu_activation(dtype, FALSE), y->data, burin_read(c, 0, dtype), y->count);
}

const BurinOperator burin_gelu_operators[] = {
    {"Gelu", burin_rule_same, gelu},
    {NULL},
};
