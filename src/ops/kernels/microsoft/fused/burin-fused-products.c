/* Matrix products with a transposition, a factor or an activation folded in. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

extern const BurinOperator burin_matrix_operators[];

BurinTensor *
burin_working_input(BurinCall *c, int input)
{
  return burin_converted(c, burin_tensor(c, input), burin_working_type(c->in[0].dtype));
}

const BurinDim *
burin_reorder_input(BurinCall *c, int input, const int *order)
{
  BurinOperand *operand = &c->in[input];
  const BurinDim *own = operand->dims;
  BurinDim *dims = burin_new(c, BurinDim, MAX(operand->rank, 0));
  /* A message gives the type as the model has it. */
  burin_type_of(c, operand);
  for (int i = 0; i < operand->rank; i++)
    dims[i] = own[order[i]];
  operand->dims = dims;
  return own;
}

BurinActivation
burin_fused_activation(BurinCall *c, BurinDType dtype)
{
  const char *name = burin_setting_text(c, "activation");
  BurinActivation activation = burin_lookup_activation(name, dtype);
  if (*name && !activation.loop)
    burin_decline(c, "activation=%s", name);
  return activation;
}

/* Applies the node's activation, if it has one, in place. */
static void
activate(BurinCall *c, BurinTensor *y)
{
  BurinActivation activation = burin_fused_activation(c, y->dtype);
  gboolean is_selu = burin_setting_text_is(c, "activation", "Selu");
  const char *const parameters[] = {"activation_alpha",
                                    is_selu ? "activation_gamma" : "activation_beta"};
  if (!activation.loop)
    return;
  for (int i = 0; i < activation.n_parameters; i++) {
    burin_require(c, burin_setting(c, parameters[i]), _("attribute “%s” is missing"),
                  parameters[i]);
    activation.parameters[i] = burin_setting_float(c, parameters[i]);
  }
  burin_activate_tensor(activation, y, y);
}

static void
fused_gemm(BurinCall *c)
{
  if (!burin_dtype_is_float(c->in[0].dtype))
    burin_decline(c, "A: %s", burin_dtype_name(c->in[0].dtype));
  burin_kernel_borrowed(c);
  activate(c, burin_write(c, 0, burin_working_type(c->in[0].dtype)));
}

/* The order of an operand's axes in the product. Transposing the batch moves the first axis in
 * front of the last, and a vector is never transposed. */
static const int *
operand_order(BurinCall *c, int input)
{
  gboolean moves_batch = burin_setting_int(c, input ? "transBatchB" : "transBatchA") != 0;
  int rank = burin_ranked(c, input, moves_batch ? 3 : 1, BURIN_MAX_RANK)->rank;
  int *order = burin_new(c, int, rank);
  for (int i = 0; i < rank; i++)
    order[i] = moves_batch && i < rank - 1 ? (i + 1) % (rank - 1) : i;
  if (rank > 1 && burin_setting_int(c, input ? "transB" : "transA")) {
    order[rank - 1] = order[rank - 2];
    order[rank - 2] = rank - 1;
  }
  return order;
}

static void
matmul_rule(BurinCall *c)
{
  const int *a_order = operand_order(c, 0);
  const int *b_order = operand_order(c, 1);
  /* ONNX Runtime then reads the matrix as if it were transposed already. */
  burin_require_supported(
      c, c->in[0].rank == 1 || c->in[1].rank > 1 || !burin_setting_int(c, "transA"),
      "transA=1, rank(B)=1");
  const BurinDim *a = burin_reorder_input(c, 0, a_order);
  const BurinDim *b = burin_reorder_input(c, 1, b_order);
  burin_matmul_shape(c, 0, 1);
  c->in[0].dims = a;
  c->in[1].dims = b;
}

static void
fused_matmul(BurinCall *c)
{
  BurinTensor *a = burin_permuted(c, burin_working_input(c, 0), operand_order(c, 0));
  BurinTensor *b = burin_working_input(c, 1);
  BurinTensor *y = burin_write(c, 0, a->dtype);
  double alpha = burin_setting_float(c, "alpha");
  /* A single matrix is mostly a weight, and too large to copy in every run. */
  if (b->rank == 2 && burin_setting_int(c, "transB"))
    burin_gemm((BurinGemm){
        .dtype = y->dtype,
        .m = y->count / b->dims[0],
        .n = b->dims[0],
        .k = b->dims[1],
        .a = a->data,
        .b = b->data,
        .c = y->data,
        .transpose_b = TRUE,
        .b_is_cold = TRUE,
    });
  else
    burin_matmul(y, a, burin_permuted(c, b, operand_order(c, 1)));
  if (alpha != 1)
    burin_rows_for(y->dtype)->affine(y->data, y->data, y->count, 0, alpha, 0);
  activate(c, y);
}

const BurinOperator burin_fused_product_operators[] = {
    {"FusedGemm", burin_rule_borrowed, fused_gemm, BURIN_MULTIPLIES,
     BURIN_BORROWS(burin_matrix_operators, "Gemm", 13)},
    {"FusedMatMul", matmul_rule, fused_matmul, BURIN_MULTIPLIES},
    {"FusedMatMulActivation", matmul_rule, fused_matmul, BURIN_MULTIPLIES},
    {"TransposeMatMul", matmul_rule, fused_matmul, BURIN_MULTIPLIES},
    {NULL},
};
