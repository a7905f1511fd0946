/* The range of a node's result, by the role of its operator. */
#include "edit/precision/burin-operator-roles.h"
#include "edit/precision/burin-range-arithmetic.h"
#include "edit/precision/burin-ranges.h"

/* What a size that is not known may reach. */
#define USUAL_SIZE 0x1p24
/* How many elements a sum is taken to have when their number is not known. */
#define USUAL_COUNT 4096

typedef struct {
  BurinNode *node;
  const BurinFlow *flow;
  const BurinFloatFormat *format;
  const BurinValueRange *ranges;
  BurinValueRange usual; /* for the result's element type */
} RangeStep;

typedef BurinValueRange (*RangeOperation)(BurinValueRange a, BurinValueRange b,
                                          const BurinFloatFormat *format);

gboolean
burin_node_input_is_data(BurinNode *node, const BurinFlow *flow, guint slot)
{
  const BurinOperatorTraits *traits = burin_node_get_operator_traits(node);
  BurinValue *input = burin_node_get_input(node, slot);
  if (!input || (traits->role == BURIN_ROLE_CAST && slot > 0))
    return FALSE;
  if (traits->purpose == BURIN_PURPOSE_COORDINATE && slot >= traits->first_slot)
    return FALSE;
  if (burin_node_is(node, "OneHot"))
    return slot == 2;
  if (burin_node_is(node, "Where"))
    return slot > 0;
  if (slot == 0 || burin_dtype_is_float(burin_flow_get_dtype(flow, input)))
    return TRUE;
  const BurinParam *param = burin_node_get_slot_param(node, slot);
  const BurinParam *first = burin_node_get_slot_param(node, 0);
  return param && param->variable && g_strcmp0(param->variable, first->variable) == 0;
}

static BurinValueRange
get_input(const RangeStep *step, guint slot)
{
  BurinValue *input = burin_node_get_input(step->node, slot);
  return input ? step->ranges[burin_object_get_id(input)] : step->usual;
}

/* An operand that older versions hold in an attribute. FALSE if it is not given. */
static gboolean
find_operand(const RangeStep *step, guint slot, const char *attribute, BurinValueRange *range)
{
  if (burin_node_get_input(step->node, slot))
    *range = get_input(step, slot);
  else if (burin_node_find_attribute(step->node, attribute))
    *range = burin_value_range_of_number(burin_node_get_float(step->node, attribute, 0));
  else
    return FALSE;
  burin_value_range_mark_nearly_whole(range, step->format);
  return TRUE;
}

static BurinValueRange
join_data(const RangeStep *step)
{
  BurinValueRange all = step->usual;
  gboolean is_first = TRUE;
  gboolean is_fixed = TRUE;
  for (guint i = 0; i < burin_node_get_n_inputs(step->node); i++) {
    BurinValueRange range = get_input(step, i);
    is_fixed &= !burin_node_get_input(step->node, i) || range.traits & BURIN_RANGE_FIXED;
    if (burin_node_input_is_data(step->node, step->flow, i)) {
      all = is_first ? range : burin_value_range_join(&all, &range);
      is_first = FALSE;
    }
  }
  BurinValueRange filling;
  if (burin_node_is(step->node, "Pad") && find_operand(step, 2, "value", &filling))
    all = burin_value_range_join(&all, &filling);
  /* A lookup varies with its indices, but a constant in another shape is still that constant. */
  if (!is_fixed && g_str_has_prefix(burin_node_get_op_type(step->node), "Gather"))
    all.traits &= ~BURIN_RANGE_FIXED;
  return all;
}

static BurinValueRange
follow(const RangeStep *step)
{
  BurinValueRange range = join_data(step);
  if (!burin_node_is(step->node, "Range"))
    range.traits &= ~BURIN_RANGE_WHOLE;
  range.high = burin_value_range_magnitude(&range);
  range.low = -range.high;
  range.finest = 0;
  return range;
}

static BurinValueRange
fold(const RangeStep *step, RangeOperation operation)
{
  BurinValueRange result = get_input(step, 0);
  for (guint i = 1; i < burin_node_get_n_inputs(step->node); i++)
    result = operation(result, get_input(step, i), step->format);
  return result;
}

static BurinValueRange
clip(const RangeStep *step)
{
  BurinValueRange result = get_input(step, 0);
  BurinValueRange low;
  BurinValueRange high;
  gboolean has_low = find_operand(step, 1, "min", &low);
  gboolean has_high = find_operand(step, 2, "max", &high);
  if (has_low)
    result = burin_value_range_maximum(result, low, step->format);
  if (has_high)
    result = burin_value_range_minimum(result, high, step->format);
  /* Between two bounds that both take effect, nothing is left of an estimate. */
  if (has_low && has_high && result.low == low.low && result.high == high.high &&
      !((low.traits | high.traits) & BURIN_RANGE_ESTIMATED))
    result.traits &= ~(BURIN_RANGE_ESTIMATED | BURIN_RANGE_UNSCALED);
  return result;
}

static BurinValueRange
power(const RangeStep *step)
{
  BurinValueRange exponent = get_input(step, 1);
  if (exponent.traits & BURIN_RANGE_FIXED && exponent.low == exponent.high)
    return burin_value_range_raise(get_input(step, 0), exponent.high);
  BurinValueRange result = burin_value_range_exponential(step->usual);
  result.traits |= get_input(step, 0).traits & BURIN_RANGE_NEARLY_WHOLE;
  return result;
}

static BurinValueRange
multiply(const RangeStep *step)
{
  if (burin_node_get_input(step->node, 0) == burin_node_get_input(step->node, 1))
    return burin_value_range_raise(get_input(step, 0), 2);
  return burin_value_range_multiply(get_input(step, 0), get_input(step, 1));
}

static BurinValueRange
exponential(const RangeStep *step)
{
  BurinValueRange input = get_input(step, 0);
  if (burin_node_is(step->node, "Exp"))
    return burin_value_range_exponential(input);
  BurinValueRange result = burin_value_range_exponential(burin_value_range_absolute(input));
  result.low = -result.high;
  return result;
}

static BurinValueRange
bounded(const RangeStep *step, double low)
{
  BurinValueRange input = get_input(step, 0);
  return (BurinValueRange){.low = low, .high = 1, .traits = input.traits & BURIN_RANGE_RAW};
}

/* -1 if it is not known. */
static double
count_elements(const RangeStep *step, BurinValue *value)
{
  gint64 dims[BURIN_MAX_RANK];
  const BurinType *type = burin_flow_get_value_type(step->flow, value);
  if (!burin_type_get_fixed(type, dims))
    return -1;
  double count = 1;
  for (int i = 0; i < type->rank; i++)
    count *= (double)dims[i];
  return count;
}

static BurinValueRange
total(const RangeStep *step)
{
  BurinNode *node = step->node;
  BurinValueRange term = get_input(step, 0);
  double n_terms = count_elements(step, burin_node_get_input(node, 0));
  double n_results = count_elements(step, burin_node_get_output(node, 0));
  double count = n_results > 0 && n_terms > n_results ? n_terms / n_results : USUAL_COUNT;
  if (burin_node_is(node, "ReduceSumSquare"))
    term = burin_value_range_raise(term, 2);
  else if (burin_node_is(node, "ReduceL2") || burin_node_is(node, "GlobalLpPool"))
    count = sqrt(count);
  else if (burin_node_is(node, "ReduceProd") || burin_node_is(node, "CumProd") ||
           burin_node_is(node, "Det"))
    count = USUAL_SIZE;
  return burin_value_range_total(term, count);
}

static BurinValueRange
product(const RangeStep *step)
{
  BurinValueRange scale = burin_value_range_of_number(burin_node_get_float(step->node, "alpha", 1));
  BurinValueRange result =
      burin_value_range_contract(get_input(step, 0), get_input(step, 1), step->format);
  if (scale.high != 1)
    result = burin_value_range_multiply(result, scale);
  for (guint i = 2; i < burin_node_get_n_inputs(step->node); i++) {
    BurinValueRange bias = get_input(step, i);
    if (!burin_node_get_input(step->node, i) || bias.belief != BURIN_BELIEF_FIRM)
      continue;
    result = burin_value_range_add(result, bias, step->format);
    /* A product is not kept wide for its bias, unless that overflows. */
    result.traits = BURIN_RANGE_ESTIMATED;
  }
  return result;
}

/* The scale and the bias of a normalisation show only where they are far from the usual. */
static BurinValueRange
normalize(const RangeStep *step)
{
  BurinValueRange scale =
      get_input(step, burin_node_get_operator_traits(step->node)->adds_residual ? 2 : 1);
  if (!(scale.traits & BURIN_RANGE_FIXED))
    return step->usual;
  scale.gain = 0;
  return burin_value_range_contract(step->usual, scale, step->format);
}

static BurinValueRange
dequantize(const RangeStep *step)
{
  BurinValueRange steps = get_input(step, 0);
  if (!(steps.traits & BURIN_RANGE_FIXED))
    return step->usual;
  steps.high -= steps.low;
  steps.low = -steps.high;
  return burin_value_range_multiply(steps, get_input(step, 1));
}

static BurinValueRange
fill(const RangeStep *step)
{
  BurinAttribute *attribute = burin_node_find_attribute(step->node, "value");
  BurinWeight *weight = attribute ? burin_attribute_get_weight(attribute, 0) : NULL;
  BurinValueRange range = burin_value_range_of_number(0);
  if (attribute && !(weight && burin_value_range_of_weight(weight, &range)))
    return step->usual;
  return range;
}

static BurinValueRange
with_traits(BurinValueRange range, BurinRangeTraits traits)
{
  range.traits |= traits;
  return range;
}

static BurinValueRange
apply_role(const RangeStep *step, BurinOperatorRole role)
{
  BurinValueRange first = get_input(step, 0);
  switch (role) {
  case BURIN_ROLE_MOVE:
  case BURIN_ROLE_CAST:
    return join_data(step);
  case BURIN_ROLE_FOLLOW:
    return follow(step);
  case BURIN_ROLE_ADD:
    return fold(step, burin_value_range_add);
  case BURIN_ROLE_SUBTRACT:
    return burin_value_range_add(first, burin_value_range_negate(get_input(step, 1)), step->format);
  case BURIN_ROLE_MULTIPLY:
    return multiply(step);
  case BURIN_ROLE_DIVIDE:
    return burin_value_range_divide(first, get_input(step, 1));
  case BURIN_ROLE_RECIPROCAL:
    return burin_value_range_invert(first);
  case BURIN_ROLE_POWER:
    return power(step);
  case BURIN_ROLE_ROOT:
    return burin_value_range_raise(first, 0.5);
  case BURIN_ROLE_EXPONENTIAL:
    return exponential(step);
  case BURIN_ROLE_NEGATE:
    return burin_value_range_negate(first);
  case BURIN_ROLE_ABSOLUTE:
    return burin_value_range_absolute(first);
  case BURIN_ROLE_MAXIMUM:
    return fold(step, burin_value_range_maximum);
  case BURIN_ROLE_MINIMUM:
    return fold(step, burin_value_range_minimum);
  case BURIN_ROLE_CLIP:
    return clip(step);
  case BURIN_ROLE_RECTIFY:
    return burin_value_range_maximum(first, burin_value_range_of_number(0), step->format);
  case BURIN_ROLE_UNIT:
  case BURIN_ROLE_SOFTMAX:
    return bounded(step, 0);
  case BURIN_ROLE_SIGNED_UNIT:
    return bounded(step, -1);
  case BURIN_ROLE_SUMMARY:
    return with_traits(first, BURIN_RANGE_REDUCED);
  case BURIN_ROLE_TOTAL:
    return total(step);
  case BURIN_ROLE_NORMALIZE:
    return normalize(step);
  case BURIN_ROLE_PRODUCT:
    return product(step);
  case BURIN_ROLE_INTEGER_PRODUCT:
    return with_traits(step->usual, BURIN_RANGE_UNSCALED);
  case BURIN_ROLE_DEQUANTIZE:
    return dequantize(step);
  case BURIN_ROLE_SIZE:
    return (BurinValueRange){
        .high = USUAL_SIZE, .traits = BURIN_RANGE_WHOLE, .belief = BURIN_BELIEF_FEARED};
  case BURIN_ROLE_FILL:
    return fill(step);
  case BURIN_ROLE_LAYER:
  case BURIN_ROLE_OTHER:
    break;
  }
  return step->usual;
}

/* An integer stays within its type, and is no estimate even if it was cast from one. */
static BurinValueRange
confine_to_integers(BurinValueRange range, const BurinValueRange *usual)
{
  if (range.traits & BURIN_RANGE_ESTIMATED ||
      (!(range.traits & BURIN_RANGE_FIXED) && (range.low < usual->low || range.high > usual->high)))
    return with_traits(*usual, range.traits & BURIN_RANGE_RAW);
  range.low = floor(range.low);
  range.high = ceil(range.high);
  return with_traits(range, BURIN_RANGE_WHOLE);
}

BurinValueRange
burin_node_infer_range(BurinNode *node, const BurinFlow *flow, const BurinFloatFormat *format,
                       const BurinValueRange *ranges)
{
  BurinValue *result = burin_node_get_output(node, 0);
  BurinDType dtype = burin_flow_get_dtype(flow, result);
  RangeStep step = {.node = node,
                    .flow = flow,
                    .format = format,
                    .ranges = ranges,
                    .usual = burin_value_range_usual(dtype)};
  const BurinFact *fact = burin_analysis_get_fact(flow->analysis, result);
  if (dtype == BURIN_DTYPE_BOOL)
    return step.usual;
  if (!burin_dtype_is_integer(dtype))
    return apply_role(&step, burin_node_get_role(node));
  if (fact && fact->tensor)
    return burin_value_range_of_tensor(fact->tensor);
  return confine_to_integers(apply_role(&step, burin_node_get_role(node)), &step.usual);
}
