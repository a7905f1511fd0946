/* Tells a node's precision from its operands, and from the quantise nodes around it. */
#include "analysis/burin-arithmetic.h"

#include "analysis/burin-quantise-pair.h"
#include "analysis/burin-quantised-weight.h"
#include "analysis/burin-constants.h"
#include "ops/schema/burin-catalog.h"

#include <glib/gi18n-lib.h>

static const struct {
  const char *label;
  const char *symbol;
} names[BURIN_N_ARITHMETICS] = {
    [BURIN_ARITHMETIC_NONE] = {N_("Sizes, indices, masks"), NULL},
    [BURIN_ARITHMETIC_UNKNOWN] = {N_("Unknown type"), "?"},
    [BURIN_ARITHMETIC_CONVERSION] = {N_("Conversion"), NULL},
    [BURIN_ARITHMETIC_INT4] = {N_("4 bits or fewer (q4)"), "q4"},
    [BURIN_ARITHMETIC_INT8] = {N_("8 bits (q8)"), "q8"},
    [BURIN_ARITHMETIC_INT16] = {N_("16-bit integers (q16)"), "q16"},
    [BURIN_ARITHMETIC_WEIGHTS4] = {N_("Weights of 4 bits or fewer (w4)"), "w4"},
    [BURIN_ARITHMETIC_WEIGHTS8] = {N_("8-bit weights only (w8)"), "w8"},
    [BURIN_ARITHMETIC_FLOAT16] = {N_("16-bit floats (f16)"), "f16"},
    [BURIN_ARITHMETIC_FLOAT32] = {N_("32-bit floats (f32)"), "f32"},
    [BURIN_ARITHMETIC_FLOAT64] = {N_("64-bit floats (f64)"), "f64"},
};

const char *
burin_arithmetic_get_label(BurinArithmetic self)
{
  return _(names[self].label);
}

const char *
burin_arithmetic_get_symbol(BurinArithmetic self)
{
  return names[self].symbol;
}

gboolean
burin_node_multiplies_matrices(BurinNode *node)
{
  const char *op_type = burin_node_get_op_type(node);

  return burin_operator_get_category(burin_node_get_domain(node), op_type) !=
             BURIN_CATEGORY_CUSTOM &&
         (strstr(op_type, "Conv") || strstr(op_type, "Gemm") || strstr(op_type, "MatMul"));
}

static BurinArithmetic
arithmetic_of(BurinAnalysis *analysis, BurinValue *value)
{
  const BurinType *type = burin_analysis_get_value_type(analysis, value);

  while (type != NULL && type->item != NULL)
    type = type->item;
  if (type == NULL || burin_dtype_class(type->dtype) == BURIN_CLASS_NONE)
    return BURIN_ARITHMETIC_UNKNOWN;

  gboolean is_complex = burin_dtype_class(type->dtype) == BURIN_CLASS_COMPLEX;
  gboolean is_float = is_complex || burin_dtype_is_float(type->dtype);
  guint bits = burin_dtype_bits(type->dtype) / (is_complex ? 2 : 1);

  if (!is_float && (!burin_dtype_is_integer(type->dtype) || bits > 16))
    return BURIN_ARITHMETIC_NONE;
  if (bits <= 8)
    return bits <= 4 ? BURIN_ARITHMETIC_INT4 : BURIN_ARITHMETIC_INT8;
  if (bits == 16)
    return is_float ? BURIN_ARITHMETIC_FLOAT16 : BURIN_ARITHMETIC_INT16;
  return bits == 32 ? BURIN_ARITHMETIC_FLOAT32 : BURIN_ARITHMETIC_FLOAT64;
}

static gboolean
is_quantised(BurinArithmetic arithmetic)
{
  return arithmetic >= BURIN_ARITHMETIC_INT4 && arithmetic <= BURIN_ARITHMETIC_INT16;
}

/* Runtimes fold these into the quantised node before them. */
static gboolean
only_clamps(BurinNode *node)
{
  return burin_node_is(node, "Relu") || burin_node_is(node, "Clip");
}

static gboolean
is_quantised_again(BurinValue *value, gboolean may_clamp)
{
  for (guint i = 0; value != NULL && i < burin_value_get_n_uses(value); i++) {
    BurinNode *user = burin_value_get_uses(value)[i].node;

    if (!burin_node_quantises(user) && !(may_clamp && only_clamps(user) &&
                                         is_quantised_again(burin_node_get_output(user, 0), FALSE)))
      return FALSE;
  }
  return value != NULL && burin_value_get_n_uses(value) > 0;
}

/* Biases, bounds and scales stay wide in a quantised node, and say nothing against it. */
static gboolean
is_operand(BurinNode *node, guint slot)
{
  BurinValue *input = burin_node_get_input(node, slot);

  if (input == NULL || slot == 0)
    return input != NULL;
  if (burin_node_is(node, "Conv") || burin_node_is(node, "ConvTranspose") ||
      burin_node_is(node, "Gemm"))
    return slot == 1;
  return !burin_node_is(node, "Clip") && !burin_node_is(node, "Pad") &&
         !burin_node_is(node, "Resize") && !burin_node_is(node, "Upsample");
}

/* The widest of each kind of operand; BURIN_ARITHMETIC_NONE where there is none. */
typedef struct {
  BurinArithmetic types;       /* as the node sees them */
  BurinArithmetic codes;       /* integers that it reads as they are, zero points aside */
  BurinArithmetic dequantised; /* the codes behind its activations */
  BurinArithmetic weights;     /* the codes behind its weights */
  gboolean has_plain_floats;
} Operands;

static void
add_operand(Operands *self, BurinAnalysis *analysis, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  BurinArithmetic own = arithmetic_of(analysis, value);
  gboolean is_weight = burin_value_stands_for_weight(value);

  self->types = MAX(self->types, own);
  if (burin_node_dequantises(producer)) {
    BurinArithmetic *kind = is_weight ? &self->weights : &self->dequantised;
    BurinArithmetic codes = arithmetic_of(analysis, burin_node_get_input(producer, 0));

    *kind = MAX(*kind, codes);
  } else if (!is_quantised(own)) {
    self->has_plain_floats |= own >= BURIN_ARITHMETIC_FLOAT16;
  } else if (!is_weight) {
    self->codes = MAX(self->codes, own);
  } else if (!burin_value_describes_codes(value)) {
    g_autoptr(BurinQuantisedWeight) packed = burin_value_dup_quantised_weight(value);

    own = packed != NULL && packed->bits <= 4 ? BURIN_ARITHMETIC_INT4 : own;
    self->weights = MAX(self->weights, own);
  }
}

static gboolean
converts(BurinNode *node)
{
  return burin_node_quantises(node) || burin_node_dequantises(node) ||
         burin_node_is(node, "DynamicQuantizeLinear") || burin_node_is(node, "Cast") ||
         burin_node_is(node, "CastLike");
}

static BurinArithmetic
judge_operands(BurinNode *node, BurinAnalysis *analysis)
{
  BurinValue *result = burin_node_get_output(node, 0);
  Operands operands = {0};

  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++)
    if (is_operand(node, slot))
      add_operand(&operands, analysis, burin_node_get_input(node, slot));

  gboolean is_all_coded = !operands.has_plain_floats && is_quantised(operands.dequantised);
  BurinArithmetic made = arithmetic_of(analysis, result);

  if (is_quantised(operands.codes))
    return operands.codes;
  if (is_all_coded && (burin_node_multiplies_matrices(node) || is_quantised_again(result, TRUE)))
    return MAX(operands.dequantised, operands.weights);
  if (is_quantised(operands.weights)) {
    /* These quantise their float input themselves, or never leave the codes. */
    if (g_str_has_prefix(burin_node_get_op_type(node), "DynamicQuantize") || is_quantised(made))
      return operands.weights;
    if (operands.weights != BURIN_ARITHMETIC_INT16)
      return operands.weights == BURIN_ARITHMETIC_INT4 ? BURIN_ARITHMETIC_WEIGHTS4
                                                       : BURIN_ARITHMETIC_WEIGHTS8;
  }
  return MAX(operands.types, made);
}

BurinArithmetic
burin_node_get_arithmetic(BurinNode *node, BurinAnalysis *analysis)
{
  if (burin_node_is(node, "Shape") || burin_node_is(node, "Size") ||
      burin_node_is_mere_constant(node))
    return BURIN_ARITHMETIC_NONE;
  if (converts(node))
    return BURIN_ARITHMETIC_CONVERSION;

  BurinValue *input = burin_node_get_input(node, 0);
  BurinNode *before = only_clamps(node) && input != NULL ? burin_value_get_producer(input) : NULL;

  if (before != NULL && !converts(before) && is_quantised_again(input, TRUE)) {
    BurinArithmetic shared = judge_operands(before, analysis);

    if (is_quantised(shared))
      return shared;
  }
  return judge_operands(node, analysis);
}
