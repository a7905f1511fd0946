/* ONNX Runtime's operators that the standard later took in, and that run as those do. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

extern const BurinOperator burin_gather_operators[], burin_generator_operators[],
    burin_image_operators[], burin_layout_operators[], burin_shape_operators[];

static const BurinOperator *
borrow(BurinCall *c)
{
  const BurinLender *lender = c->operation->operator->data;
  const BurinOperator *row = lender->table;
  while (!g_str_equal(row->name, lender->name))
    row++;
  c->version = lender->version;
  c->variant = row->variant;
  return row;
}

void
burin_rule_borrowed(BurinCall *c)
{
  borrow(c)->rule(c);
}

void
burin_kernel_borrowed(BurinCall *c)
{
  borrow(c)->kernel(c);
}

static void
grid_sample_rule(BurinCall *c)
{
  if (burin_dtype_is_float(c->in[0].dtype))
    burin_set_dtype(c, 0, c->in[0].dtype);
  burin_require_supported(c, burin_dtype_is_float(c->in[0].dtype), "X: %s",
                          burin_dtype_name(c->in[0].dtype));
  burin_rule_borrowed(c);
}

const BurinOperator burin_borrowed_operators[] = {
    {"GatherND", burin_rule_borrowed, burin_kernel_borrowed, BURIN_MOVES_ELEMENTS,
     BURIN_BORROWS(burin_gather_operators, "GatherND", 11)},
    {"GridSample", grid_sample_rule, burin_kernel_borrowed,
     BURIN_BORROWS(burin_image_operators, "GridSample", 16)},
    {"Pad", burin_rule_borrowed, burin_kernel_borrowed,
     BURIN_BORROWS(burin_layout_operators, "Pad", 11)},
    {"Range", burin_rule_borrowed, burin_kernel_borrowed,
     BURIN_BORROWS(burin_generator_operators, "Range", 11)},
    {"Trilu", burin_rule_borrowed, burin_kernel_borrowed,
     BURIN_BORROWS(burin_layout_operators, "Trilu", 14)},
    {NULL},
};

const BurinOperator burin_borrowed_default_operators[] = {
    {"DynamicSlice", burin_rule_borrowed, burin_kernel_borrowed, BURIN_MOVES_ELEMENTS,
     BURIN_BORROWS(burin_layout_operators, "Slice", 10)},
    {"MemcpyFromHost", burin_rule_borrowed, burin_kernel_borrowed, BURIN_OWN_OUTPUTS,
     BURIN_BORROWS(burin_shape_operators, "Identity", 14)},
    {"MemcpyToHost", burin_rule_borrowed, burin_kernel_borrowed, BURIN_OWN_OUTPUTS,
     BURIN_BORROWS(burin_shape_operators, "Identity", 14)},
    {NULL},
};
