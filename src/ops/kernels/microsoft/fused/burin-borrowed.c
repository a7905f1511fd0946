/* ONNX Runtime's operators that the standard later took in, and that run as those do. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

extern const BurinOperator burin_gather_operators[], burin_generator_operators[],
    burin_image_operators[], burin_layout_operators[], burin_shape_operators[];

static const BurinOperator *
borrow(BurinCall *c, const BurinLender *lender)
{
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
  borrow(c, c->operation->operator->data)->rule(c);
}

void
burin_kernel_borrowed(BurinCall *c)
{
  borrow(c, c->operation->operator->data)->kernel(c);
}

/* What a call is given back when a lender is done with it. */
typedef struct {
  BurinOperand *in;
  int n_inputs;
  int version;
  int variant;
  gpointer state;
} Loan;

/* Leaves the call with @count inputs that are all absent. */
static Loan
begin_loan(BurinCall *c, int count)
{
  enum { MOST_PARAMETERS = 12 };
  Loan loan = {
      .in = c->in,
      .n_inputs = c->n_inputs,
      .version = c->version,
      .variant = c->variant,
      .state = c->state,
  };
  int n_operands = MAX(count, MOST_PARAMETERS);
  c->in = burin_new(c, BurinOperand, n_operands);
  c->n_inputs = count;
  for (int i = 0; i < n_operands; i++)
    c->in[i] = (BurinOperand){.rank = -1};
  return loan;
}

static void
end_loan(BurinCall *c, Loan loan)
{
  c->in = loan.in;
  c->n_inputs = loan.n_inputs;
  c->version = loan.version;
  c->variant = loan.variant;
  c->state = loan.state;
}

void
burin_rule_delegated(BurinCall *c, BurinLender lender, int first, int step, int count)
{
  Loan loan = begin_loan(c, count);
  for (int i = 0; i < count; i++)
    c->in[i] = loan.in[first + i * step];
  borrow(c, &lender)->rule(c);
  end_loan(c, loan);
}

BurinTensor *
burin_delegate(BurinCall *c, BurinLender lender, BurinDType dtype, int count,
               BurinTensor *const *inputs)
{
  Loan loan = begin_loan(c, count);
  BurinOperand own_output = c->out[0];
  BurinDim own_multiply_adds = c->multiply_adds;
  const BurinOperator *row = borrow(c, &lender);
  for (int i = 0; i < count; i++)
    burin_call_bind_datum(c, i, (BurinDatum *)inputs[i]);
  c->out[0] = (BurinOperand){.present = TRUE, .dtype = dtype, .rank = -1};
  row->rule(c);
  if (!burin_dim_is(burin_product(c->out[0].rank, c->out[0].dims), 0))
    row->kernel(c);
  BurinTensor *result =
      c->out[0].staged ? burin_converted(c, c->out[0].staged, dtype) : burin_output(c, 0);
  c->out[0] = own_output;
  c->multiply_adds = own_multiply_adds;
  end_loan(c, loan);
  return result;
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
