/* Checks and evaluates the expressions about a match. */
#include "edit/patterns/burin-pattern-private.h"

#include "edit/surgery/burin-address.h"

#include <math.h>

struct _BurinCondition {
  BurinScanner scanner;
  const BurinSyntax *syntax;
};

/* A size or another integer, which may be symbolic or unknown; or a float. */
typedef struct {
  BurinDim whole;
  double real;
  BurinDType real_dtype; /* in which the float is stored; undefined for an integer */
} FormulaItem;

/* A number, a list or a text. With neither @items nor @text, nothing is known. A truth is 0 or 1.
 */
typedef struct {
  FormulaItem *items;
  guint count;
  gboolean is_list;
  const char *text;
} FormulaValue;

typedef struct {
  const BurinMatch *match;
  BurinAnalysis *types;
  BurinScanner arena; /* only keeps what is made on the way */
} FormulaRun;

typedef struct {
  const char *name;
  /* A letter for each argument: n for a name of the pattern, e for any expression. */
  const char *arguments;
  FormulaValue (*evaluate)(FormulaRun *self, const BurinSyntax *call);
} FormulaFunction;

static const FormulaValue unknown = {NULL};

static FormulaValue evaluate(FormulaRun *self, const BurinSyntax *syntax);

static FormulaValue
new_items(FormulaRun *self, guint count, gboolean is_list)
{
  return (FormulaValue){burin_scanner_keep(&self->arena, g_new0(FormulaItem, count + 1), g_free),
                        count, is_list};
}

static FormulaValue
from_dim(FormulaRun *self, BurinDim dim)
{
  FormulaValue value = new_items(self, 1, FALSE);
  value.items->whole = dim;
  return value;
}

static FormulaValue
from_truth(FormulaRun *self, BurinTruth truth)
{
  return truth == BURIN_MAYBE ? unknown : from_dim(self, burin_dim(truth == BURIN_YES));
}

static FormulaValue
from_tensor(FormulaRun *self, const BurinTensor *tensor)
{
  if (tensor && tensor->dtype == BURIN_DTYPE_STRING && tensor->count == 1)
    return (FormulaValue){.text = burin_tensor_get_string(tensor, 0)->text};
  if (!tensor || burin_dtype_class(tensor->dtype) > BURIN_CLASS_BOOL || tensor->count > G_MAXINT)
    return unknown;
  FormulaValue value = new_items(self, tensor->count, tensor->rank > 0);
  for (guint i = 0; i < value.count; i++) {
    double number = burin_tensor_get_double(tensor, i);
    if (burin_dtype_is_float(tensor->dtype))
      value.items[i] = (FormulaItem){.real = number, .real_dtype = tensor->dtype};
    else if (tensor->dtype == BURIN_DTYPE_UINT64 && burin_tensor_get_int(tensor, i) < 0)
      value.items[i] = (FormulaItem){.real = number, .real_dtype = BURIN_DTYPE_FLOAT64};
    else
      value.items[i].whole = burin_dim(burin_tensor_get_int(tensor, i));
  }
  return value;
}

static gboolean
is_fixed(FormulaItem item)
{
  return item.real_dtype || burin_dim_is_constant(item.whole);
}

static gboolean
are_fixed(FormulaValue value)
{
  for (guint i = 0; i < value.count; i++)
    if (!is_fixed(value.items[i]))
      return FALSE;
  return value.items || value.text;
}

static double
to_double(FormulaItem item)
{
  return item.real_dtype ? item.real : (double)item.whole.value;
}

static BurinTruth
both(BurinTruth a, BurinTruth b)
{
  return a == BURIN_NO || b == BURIN_NO ? BURIN_NO : a == BURIN_YES ? b : BURIN_MAYBE;
}

static BurinTruth
negate(BurinTruth truth)
{
  return truth == BURIN_MAYBE ? truth : truth == BURIN_YES ? BURIN_NO : BURIN_YES;
}

static BurinTruth
are_equal(FormulaItem a, FormulaItem b)
{
  if (!a.real_dtype && !b.real_dtype)
    return burin_dim_equal(a.whole, b.whole);
  if (!is_fixed(a) || !is_fixed(b))
    return BURIN_MAYBE;
  /* Two stored numbers are equal or not. A written one has the widest type, and is rounded. */
  gboolean is_a_written = !a.real_dtype || a.real_dtype == BURIN_DTYPE_FLOAT64;
  gboolean is_b_written = !b.real_dtype || b.real_dtype == BURIN_DTYPE_FLOAT64;
  gboolean are_same =
      to_double(a) == to_double(b) ||
      (is_b_written && burin_number_is_written_as(to_double(a), a.real_dtype, to_double(b))) ||
      (is_a_written && burin_number_is_written_as(to_double(b), b.real_dtype, to_double(a)));
  return are_same ? BURIN_YES : BURIN_NO;
}

static BurinTruth
is_less(FormulaItem a, FormulaItem b, gboolean or_equal)
{
  if (!a.real_dtype && !b.real_dtype)
    return or_equal ? burin_dim_less_equal(a.whole, b.whole) : burin_dim_less(a.whole, b.whole);
  BurinTruth equality = are_equal(a, b);
  if (equality == BURIN_MAYBE)
    return BURIN_MAYBE;
  return (equality == BURIN_YES ? or_equal : to_double(a) < to_double(b)) ? BURIN_YES : BURIN_NO;
}

static BurinTruth
to_truth(FormulaValue value)
{
  BurinTruth truth = value.items ? BURIN_YES : BURIN_MAYBE;
  for (guint i = 0; i < value.count; i++)
    truth = both(truth, negate(are_equal(value.items[i], (FormulaItem){burin_dim(0)})));
  return truth;
}

static FormulaValue
argument(FormulaRun *self, const BurinSyntax *call, guint index)
{
  return evaluate(self, call->items->pdata[index]);
}

/* A single number goes with every item of a list. */
static FormulaItem
item_at(FormulaValue value, guint index)
{
  return value.items[value.is_list ? index : 0];
}

static gboolean
differ_in_length(FormulaValue a, FormulaValue b)
{
  return a.is_list && b.is_list && a.count != b.count;
}

/* A text equals another, or the element type or the size that has it for a name. */
static BurinTruth
equals_text(FormulaValue value, const char *text)
{
  if (value.text)
    return g_str_equal(value.text, text) ? BURIN_YES : BURIN_NO;
  if (value.items && !value.is_list && burin_dtype_from_name(text))
    return are_equal(*value.items, (FormulaItem){burin_dim(burin_dtype_from_name(text))});
  if (!value.items || value.is_list || is_fixed(*value.items))
    return value.items ? BURIN_NO : BURIN_MAYBE;
  return g_strcmp0(burin_dim_get_symbol(value.items->whole), text) == 0 ? BURIN_YES : BURIN_MAYBE;
}

static FormulaValue
compare(FormulaRun *self, const BurinSyntax *call)
{
  gboolean is_equality = g_str_equal(call->name, "Equal");
  gboolean is_reversed = g_str_has_prefix(call->name, "Greater");
  FormulaValue a = argument(self, call, is_reversed), b = argument(self, call, !is_reversed);
  if (is_equality && (a.text || b.text))
    return from_truth(self, a.text ? equals_text(b, a.text) : equals_text(a, b.text));
  if (!a.items || !b.items)
    return unknown;
  /* An empty list is not a number. */
  guint count = a.is_list ? a.count : b.count;
  BurinTruth truth =
      differ_in_length(a, b) || (count == 0 && a.is_list != b.is_list) ? BURIN_NO : BURIN_YES;
  for (guint i = 0; truth != BURIN_NO && i < count; i++)
    truth = both(truth, is_equality ? are_equal(item_at(a, i), item_at(b, i))
                                    : is_less(item_at(a, i), item_at(b, i),
                                              g_str_has_suffix(call->name, "OrEqual")));
  return from_truth(self, truth);
}

static FormulaValue
combine_truths(FormulaRun *self, const BurinSyntax *call)
{
  BurinTruth a = to_truth(argument(self, call, 0));
  if (g_str_equal(call->name, "Not"))
    return from_truth(self, negate(a));
  BurinTruth b = to_truth(argument(self, call, 1));
  return from_truth(self, g_str_equal(call->name, "And") ? both(a, b)
                                                         : negate(both(negate(a), negate(b))));
}

static FormulaItem
calculate_item(const char *op_type, FormulaItem a, FormulaItem b)
{
  static const struct {
    const char *op_type;
    BurinDim (*apply)(BurinDim a, BurinDim b);
  } exact[] = {{"Add", burin_dim_add},
               {"Sub", burin_dim_sub},
               {"Mul", burin_dim_mul},
               {"Mod", burin_dim_mod}};
  for (guint i = 0; !a.real_dtype && !b.real_dtype && i < G_N_ELEMENTS(exact); i++)
    if (g_str_equal(op_type, exact[i].op_type))
      return (FormulaItem){exact[i].apply(a.whole, b.whole)};
  if (!is_fixed(a) || !is_fixed(b))
    return (FormulaItem){burin_dim_unknown()};
  double x = to_double(a), y = to_double(b);
  FormulaItem result = {.real = pow(x, y), .real_dtype = BURIN_DTYPE_FLOAT64};
  if (g_str_equal(op_type, "Add"))
    result.real = x + y;
  else if (g_str_equal(op_type, "Sub"))
    result.real = x - y;
  else if (g_str_equal(op_type, "Mul"))
    result.real = x * y;
  else if (g_str_equal(op_type, "Div"))
    result.real = x / y;
  else if (g_str_equal(op_type, "Mod"))
    result.real = x - y * floor(x / y);
  /* It has no more digits than the stored number that it comes from. */
  if (a.real_dtype == BURIN_DTYPE_FLOAT32 || b.real_dtype == BURIN_DTYPE_FLOAT32)
    result = (FormulaItem){.real = (float)result.real, .real_dtype = BURIN_DTYPE_FLOAT32};
  return result;
}

static FormulaValue
calculate(FormulaRun *self, const BurinSyntax *call)
{
  FormulaValue a = argument(self, call, 0), b = argument(self, call, 1);
  if (!a.items || !b.items || differ_in_length(a, b))
    return unknown;
  FormulaValue result = new_items(self, a.is_list ? a.count : b.count, a.is_list || b.is_list);
  for (guint i = 0; i < result.count; i++)
    result.items[i] = calculate_item(call->name, item_at(a, i), item_at(b, i));
  return result;
}

/* For Neg and abs. */
static FormulaValue
change_signs(FormulaRun *self, const BurinSyntax *call)
{
  FormulaValue value = argument(self, call, 0);
  gboolean is_negation = g_str_equal(call->name, "Neg");
  for (guint i = 0; i < value.count; i++) {
    FormulaItem *item = &value.items[i];
    BurinDim opposite = burin_dim_sub(burin_dim(0), item->whole);
    item->whole = is_negation ? opposite : burin_dim_max(item->whole, opposite);
    item->real = is_negation ? -item->real : fabs(item->real);
  }
  return value;
}

static const BurinBinding *
find_binding(FormulaRun *self, const BurinSyntax *syntax)
{
  const BurinPatternName *name = burin_pattern_find_name(self->match->pattern, syntax->name);
  return name && syntax->kind != BURIN_SYNTAX_QUOTED ? &self->match->bindings[name->index] : NULL;
}

static BurinType *
find_type(FormulaRun *self, const BurinSyntax *name)
{
  const BurinBinding *binding = find_binding(self, name);
  if (binding->value) {
    BurinType *type = burin_analysis_get_value_type(self->types, binding->value);
    return burin_type_is_tensor(type) ? type : NULL;
  }
  g_autoptr(BurinTensor) tensor = burin_binding_dup_tensor(binding, self->types);
  BurinType *type = tensor ? burin_type_new_fixed(tensor->dtype, tensor->rank, tensor->dims) : NULL;
  return burin_scanner_keep(&self->arena, type, (GDestroyNotify)burin_type_unref);
}

static FormulaValue
get_dtype(FormulaRun *self, const BurinSyntax *call)
{
  BurinType *type = find_type(self, call->items->pdata[0]);
  return type && type->dtype ? from_dim(self, burin_dim(type->dtype)) : unknown;
}

static FormulaValue
get_rank(FormulaRun *self, const BurinSyntax *call)
{
  BurinType *type = find_type(self, call->items->pdata[0]);
  return type && type->rank >= 0 ? from_dim(self, burin_dim(type->rank)) : unknown;
}

static FormulaValue
get_size(FormulaRun *self, const BurinSyntax *call)
{
  return from_dim(self, burin_type_count(find_type(self, call->items->pdata[0])));
}

static FormulaValue
find_shape(FormulaRun *self, const BurinSyntax *name)
{
  BurinType *type = find_type(self, name);
  FormulaValue shape = type && type->rank >= 0 ? new_items(self, type->rank, TRUE) : unknown;
  for (guint i = 0; i < shape.count; i++)
    shape.items[i].whole = type->dims[i];
  return shape;
}

static FormulaValue
get_shape(FormulaRun *self, const BurinSyntax *call)
{
  return find_shape(self, call->items->pdata[0]);
}

static FormulaValue
count_uses(FormulaRun *self, const BurinSyntax *call)
{
  BurinValue *value = find_binding(self, call->items->pdata[0])->value;
  return from_dim(self, burin_dim(value ? burin_value_get_n_uses(value) : 0));
}

static FormulaValue
is_given(FormulaRun *self, const BurinSyntax *call)
{
  const BurinBinding *binding = find_binding(self, call->items->pdata[0]);
  return from_dim(self, burin_dim(binding->value || binding->attribute));
}

static FormulaValue
is_constant(FormulaRun *self, const BurinSyntax *call)
{
  const BurinSyntax *syntax = call->items->pdata[0];
  const BurinBinding *binding =
      syntax->kind == BURIN_SYNTAX_NAME ? find_binding(self, syntax) : NULL;
  BurinFact *fact = binding ? burin_analysis_get_fact(self->types, binding->value) : NULL;
  return from_dim(self, burin_dim((fact && (fact->weight || fact->tensor)) ||
                                  are_fixed(evaluate(self, syntax))));
}

/* For ends_with(a, b) and broadcasts(b, a): holds the sizes of b against the last ones of a. */
static FormulaValue
compare_ends(FormulaRun *self, const BurinSyntax *call)
{
  gboolean allows_ones = g_ascii_strcasecmp(call->name, "broadcasts") == 0;
  FormulaValue large = find_shape(self, call->items->pdata[allows_ones]);
  FormulaValue small = find_shape(self, call->items->pdata[!allows_ones]);
  if (!large.items || !small.items)
    return unknown;
  BurinTruth truth = small.count <= large.count ? BURIN_YES : BURIN_NO;
  for (guint i = 1; truth != BURIN_NO && i <= small.count; i++) {
    FormulaItem size = small.items[small.count - i];
    BurinTruth is_one = allows_ones ? burin_dim_equal(size.whole, burin_dim(1)) : BURIN_NO;
    BurinTruth is_same = are_equal(size, large.items[large.count - i]);
    truth = both(truth, negate(both(negate(is_one), negate(is_same))));
  }
  return from_truth(self, truth);
}

/* How many of the last axes of a value a list of axes names; 0 if it names any other. */
static FormulaValue
count_last_axes(FormulaRun *self, const BurinSyntax *call)
{
  FormulaValue axes = argument(self, call, 0), shape = find_shape(self, call->items->pdata[1]);
  guint64 seen = 0;
  if (!axes.items || !shape.items || !are_fixed(axes))
    return unknown;
  for (guint i = 0; i < axes.count; i++) {
    double axis = to_double(axes.items[i]);
    double from_end = axis < 0 ? -1 - axis : shape.count - 1.0 - axis;
    seen |= G_GUINT64_CONSTANT(1) << (from_end >= 0 && from_end < shape.count ? (int)from_end : 63);
  }
  gboolean are_last =
      axes.count <= shape.count && seen == (G_GUINT64_CONSTANT(1) << axes.count) - 1;
  return from_dim(self, burin_dim(are_last ? axes.count : 0));
}

static const FormulaFunction functions[] = {
    {"dtype", "n", get_dtype},
    {"rank", "n", get_rank},
    {"shape", "n", get_shape},
    {"size", "n", get_size},
    {"uses", "n", count_uses},
    {"given", "n", is_given},
    {"constant", "e", is_constant},
    {"abs", "e", change_signs},
    {"ends_with", "nn", compare_ends},
    {"broadcasts", "nn", compare_ends},
    {"last_axes", "en", count_last_axes},
    /* The parser gives these for the infix operators. */
    {"Neg", "e", change_signs},
    {"Not", "e", combine_truths},
    {"And", "ee", combine_truths},
    {"Or", "ee", combine_truths},
    {"Equal", "ee", compare},
    {"Less", "ee", compare},
    {"LessOrEqual", "ee", compare},
    {"Greater", "ee", compare},
    {"GreaterOrEqual", "ee", compare},
    {"Add", "ee", calculate},
    {"Sub", "ee", calculate},
    {"Mul", "ee", calculate},
    {"Div", "ee", calculate},
    {"Mod", "ee", calculate},
    {"Pow", "ee", calculate},
};

/* Shape(x) is as good as shape(x). */
static const FormulaFunction *
find_function(const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS(functions); i++)
    if (g_str_equal(functions[i].name, name) ||
        (g_ascii_islower(*functions[i].name) && g_ascii_strcasecmp(functions[i].name, name) == 0))
      return &functions[i];
  return NULL;
}

gboolean
burin_formula_has_test(const char *name)
{
  return g_ascii_islower(*name) && find_function(name);
}

/* An item that is a list itself gives all its numbers. */
static FormulaValue
join_items(FormulaRun *self, const BurinSyntax *list)
{
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(FormulaItem));
  for (guint i = 0; i < list->items->len; i++) {
    FormulaValue part = argument(self, list, i);
    if (!part.items)
      return unknown;
    g_array_append_vals(items, part.items, part.count);
  }
  FormulaValue joined = new_items(self, items->len, TRUE);
  for (guint i = 0; i < items->len; i++)
    joined.items[i] = g_array_index(items, FormulaItem, i);
  return joined;
}

static FormulaValue
evaluate_word(FormulaRun *self, const BurinSyntax *syntax)
{
  const BurinBinding *binding = find_binding(self, syntax);
  if (!binding)
    return from_tensor(self, burin_pattern_read_word(&self->arena, syntax));
  BurinTensor *tensor = burin_binding_dup_tensor(binding, self->types);
  return from_tensor(self,
                     burin_scanner_keep(&self->arena, tensor, (GDestroyNotify)burin_tensor_unref));
}

static FormulaValue
evaluate(FormulaRun *self, const BurinSyntax *syntax)
{
  if (syntax->kind == BURIN_SYNTAX_CALL)
    return find_function(syntax->name)->evaluate(self, syntax);
  if (syntax->kind == BURIN_SYNTAX_LITERAL)
    return from_tensor(self, syntax->literal);
  if (syntax->kind == BURIN_SYNTAX_LIST)
    return join_items(self, syntax);
  if (syntax->kind != BURIN_SYNTAX_INDEX)
    return evaluate_word(self, syntax);
  FormulaValue list = argument(self, syntax, 0);
  gint64 index = syntax->index < 0 ? syntax->index + list.count : syntax->index;
  return index >= 0 && index < list.count ? (FormulaValue){&list.items[index], 1} : unknown;
}

static void
check_word(BurinScanner *scanner, BurinPattern *pattern, const BurinSyntax *syntax)
{
  BurinPatternName *name = burin_pattern_find_name(pattern, syntax->name);
  if (name && name->role <= BURIN_NAME_DEFINED) {
    name->n_uses++;
  } else if (name || !burin_pattern_read_word(scanner, syntax)) {
    burin_scanner_fail(scanner, syntax->at,
                       _("the pattern has no value or attribute “%s”; put text in quotes"),
                       syntax->name);
  }
}

static void
check_call(BurinScanner *scanner, BurinPattern *pattern, const BurinSyntax *call)
{
  const FormulaFunction *function = find_function(call->name);
  if (!function) {
    burin_scanner_fail(scanner, call->at,
                       _("there is no test “%s”; there are dtype, rank, shape, size, uses, given, "
                         "constant, abs, ends_with, broadcasts and last_axes"),
                       call->name);
    return;
  }
  guint count = strlen(function->arguments);
  if (call->items->len != count || call->keywords || call->rest_inputs || call->rest_attributes)
    burin_scanner_fail(scanner, call->at,
                       ngettext("%s takes %u argument", "%s takes %u arguments", count), call->name,
                       count);
  for (guint i = 0; !scanner->error && i < count; i++) {
    const BurinSyntax *item = call->items->pdata[i];
    burin_formula_check(scanner, pattern, item);
    if (function->arguments[i] == 'n' &&
        (item->kind != BURIN_SYNTAX_NAME || !burin_pattern_find_name(pattern, item->name)))
      burin_scanner_fail(scanner, item->at, _("%s takes a name from the pattern here"), call->name);
  }
}

void
burin_formula_check(BurinScanner *scanner, BurinPattern *pattern, const BurinSyntax *syntax)
{
  if (syntax->kind == BURIN_SYNTAX_CALL)
    check_call(scanner, pattern, syntax);
  else if (syntax->kind == BURIN_SYNTAX_INDEX || syntax->kind == BURIN_SYNTAX_LIST)
    for (guint i = 0; i < syntax->items->len; i++)
      burin_formula_check(scanner, pattern, syntax->items->pdata[i]);
  else if (syntax->kind == BURIN_SYNTAX_NAME)
    check_word(scanner, pattern, syntax);
  else if (syntax->kind != BURIN_SYNTAX_LITERAL && syntax->kind != BURIN_SYNTAX_QUOTED)
    burin_scanner_fail(scanner, syntax->at, _("expected %s"), _("a number, a name or a test"));
}

static BurinTensor *
dup_tensor(FormulaValue value)
{
  gint64 count = value.count;
  BurinDType dtype = value.text ? BURIN_DTYPE_STRING : BURIN_DTYPE_INT64;
  for (guint i = 0; i < value.count; i++)
    dtype = value.items[i].real_dtype ? BURIN_DTYPE_FLOAT64 : dtype;
  BurinTensor *tensor = burin_tensor_new(dtype, value.is_list, &count, NULL);
  if (tensor && value.text)
    burin_tensor_set_string(tensor, 0, value.text, -1);
  for (guint i = 0; tensor && i < value.count; i++) {
    if (dtype == BURIN_DTYPE_INT64)
      burin_tensor_set_int(tensor, i, value.items[i].whole.value);
    else
      burin_tensor_set_double(tensor, i, to_double(value.items[i]));
  }
  return tensor;
}

BurinTensor *
burin_formula_evaluate(const BurinSyntax *syntax, const BurinMatch *match, BurinAnalysis *types)
{
  FormulaRun evaluation = {match, types};
  burin_scanner_init(&evaluation.arena, "", NULL, NULL);
  FormulaValue value = evaluate(&evaluation, syntax);
  BurinTensor *tensor = are_fixed(value) ? dup_tensor(value) : NULL;
  burin_scanner_clear(&evaluation.arena);
  return tensor;
}

BurinTruth
burin_condition_test(const BurinCondition *self, const BurinMatch *match, BurinAnalysis *types)
{
  FormulaRun evaluation = {match, types};
  burin_scanner_init(&evaluation.arena, "", NULL, NULL);
  BurinTruth truth = to_truth(evaluate(&evaluation, self->syntax));
  burin_scanner_clear(&evaluation.arena);
  return truth;
}

BurinCondition *
burin_condition_new(BurinPattern *pattern, const char *text, GError **error)
{
  BurinCondition *self = g_new0(BurinCondition, 1);
  GPtrArray *statements = burin_pattern_parse(&self->scanner, text, _("condition"));
  const BurinStatementSyntax *first = statements->pdata[0];
  self->syntax = first->value;
  if (first->targets->len > 0)
    burin_scanner_fail(&self->scanner, first->at, _("a condition gives no name; compare with =="));
  if (!self->scanner.error)
    burin_formula_check(&self->scanner, pattern, self->syntax);
  if (!burin_scanner_finish(&self->scanner, error))
    g_clear_pointer(&self, burin_condition_free);
  return self;
}

void
burin_condition_free(BurinCondition *self)
{
  burin_scanner_clear(&self->scanner);
  g_free(self);
}
