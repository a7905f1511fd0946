/* Spells out, in the text form, the operators that an older opset lacks. */
#include "edit/text/burin-expansions.h"

#include "edit/surgery/burin-attribute-text.h"

typedef struct {
  const char *op_type;
  const char *variant; /* the attribute `approximate`, or the last input that must be there */
  /* In terms of the signature's inputs and attributes, `axes` (all from `axis` on) and `dtype` (of
   * the last input). The last statement gives `result`. */
  const char *text;
} Expansion;

#define CENTRED "d = X - ReduceMean(X, axes)\n"
#define NORMALIZED "d / Sqrt(ReduceMean(d * d, axes) + epsilon)"

static const Expansion expansions[] = {
    {"CastLike", NULL, "result = Cast(input, to=dtype)"},
    {"Celu", NULL, "result = Elu(X / alpha) * alpha"},
    {"Gelu", "none", "result = X * (Erf(X / 2 ** 0.5) + 1) * 0.5"},
    {"Gelu", "tanh",
     "result = X * (Tanh((X + X * X * X * 0.044715) * 0.7978845608028654) + 1) * 0.5"},
    {"GreaterOrEqual", NULL, "result = A > B or A == B"},
    {"HardSwish", NULL, "result = X * HardSigmoid(X, alpha=1 / 6, beta=0.5)"},
    {"LayerNormalization", "B", CENTRED "result = " NORMALIZED " * Scale + B"},
    {"LayerNormalization", NULL, CENTRED "result = " NORMALIZED " * Scale"},
    {"LessOrEqual", NULL, "result = A < B or A == B"},
    {"Mish", NULL, "result = X * Tanh(Softplus(X))"},
    {"RMSNormalization", NULL, "result = X / Sqrt(ReduceMean(X * X, axes) + epsilon) * scale"},
    {"Swish", NULL, "result = X * Sigmoid(X * alpha)"},
    {"ThresholdedRelu", NULL, "result = Where(X > alpha, X, 0)"},
};

gboolean
burin_operator_has_expansion(const char *op_type)
{
  for (guint i = 0; i < G_N_ELEMENTS(expansions); i++)
    if (g_str_equal(expansions[i].op_type, op_type))
      return TRUE;
  return FALSE;
}

static void
bind_literal(BurinBuilder *builder, const char *name, BurinTensor *owned)
{
  g_autoptr(BurinTensor) tensor = owned;
  if (!tensor || tensor->dtype == BURIN_DTYPE_STRING)
    return;
  BurinTensor *literal = burin_tensor_convert(
      tensor, burin_dtype_is_float(tensor->dtype) ? BURIN_DTYPE_FLOAT64 : tensor->dtype, NULL);
  burin_scanner_keep(builder->scanner, literal, (GDestroyNotify)burin_tensor_unref);
  burin_builder_bind(builder, name, (BurinOutcome){NULL, literal});
}

/* What is left unbound makes the expansion fail, and so the node stay in the way. */
static void
bind_operands(BurinBuilder *builder, BurinNode *node, const BurinSignature *signature)
{
  for (int i = 0; i < signature->n_inputs; i++)
    if (burin_node_get_input(node, i))
      burin_builder_bind(builder, signature->inputs[i].name,
                         (BurinOutcome){burin_node_get_input(node, i)});
  for (int i = 0; i < signature->n_attributes; i++) {
    const char *name = signature->attributes[i].name;
    g_autoptr(BurinAttribute) fallback =
        burin_attribute_spec_dup_default(&signature->attributes[i]);
    BurinAttribute *given = burin_node_find_attribute(node, name);
    if (given && burin_attribute_get_reference(given))
      return;
    if (given || fallback)
      bind_literal(builder, name, burin_attribute_dup_tensor(given ? given : fallback));
  }
  BurinType *last =
      burin_builder_get_type(builder, burin_node_get_input(node, signature->n_inputs - 1));
  if (last && last->dtype && burin_node_get_int(node, "saturate", 1))
    bind_literal(builder, "dtype", burin_tensor_new_scalar(BURIN_DTYPE_INT64, last->dtype));

  /* Narrower types are normalised in float32, which these expansions do not do. */
  BurinType *first = burin_builder_get_type(builder, burin_node_get_input(node, 0));
  gint64 axes[BURIN_MAX_RANK], axis = burin_node_get_int(node, "axis", -1), count = 0;
  if (!first || burin_dtype_bits(first->dtype) < 32 || axis < -first->rank || axis >= first->rank)
    return;
  for (axis += axis < 0 ? first->rank : 0; axis < first->rank; axis++)
    axes[count++] = axis;
  bind_literal(builder, "axes", burin_tensor_new_vector(BURIN_DTYPE_INT64, count, axes));
}

static const Expansion *
choose(BurinBuilder *builder, BurinNode *node)
{
  BurinOutcome operand;
  BurinAttribute *approximate = burin_node_find_attribute(node, "approximate");
  for (guint i = 1; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) &&
        burin_value_get_n_uses(burin_node_get_output(node, i)) > 0)
      return NULL;
  if (approximate && burin_attribute_get_reference(approximate))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS(expansions); i++) {
    const char *variant = expansions[i].variant;
    if (burin_node_is(node, expansions[i].op_type) &&
        (!variant || g_str_equal(variant, burin_node_get_string(node, "approximate", "none")) ||
         burin_builder_look_up(builder, variant, &operand)))
      return &expansions[i];
  }
  return NULL;
}

static BurinValue *
build(BurinBuilder *builder, BurinNode *node, const BurinSignature *signature)
{
  BurinScanner *scanner = builder->scanner;
  BurinValue *result = NULL;
  bind_operands(builder, node, signature);
  const Expansion *expansion = choose(builder, node);
  scanner->text = scanner->at = expansion ? expansion->text : "";
  while (*burin_scanner_next(scanner)) {
    BurinStatementSyntax *statement = burin_parse_statement(scanner, FALSE);
    BurinOutcome operand = burin_build_expression(builder, statement->value);
    burin_builder_bind(builder, ((BurinEntrySyntax *)statement->targets->pdata[0])->name, operand);
    result = operand.value;
  }
  return scanner->error ? NULL : result;
}

gboolean
burin_node_expand(BurinNode *node, const BurinSignature *signature, BurinBuilder *builder,
                  GError **error)
{
  g_auto(BurinScanner) scanner = {NULL};
  BurinBuilder own = *builder;
  BurinNamespace scope;
  burin_scanner_init(&scanner, "", NULL, NULL);
  own.scanner = &scanner;
  own.scope = NULL;
  burin_builder_push(&own, &scope, burin_node_get_graph(node), TRUE);
  BurinValue *result = build(&own, node, signature);
  burin_builder_pop(&own);
  if (!result)
    return burin_fail(error, _("opset %d does not have this operator"), burin_node_get_opset(node));
  BurinNode *last = burin_value_get_producer(result);
  burin_node_remove(node);
  burin_node_set_output(last, 0, burin_node_get_output(node, 0));
  burin_object_set_text(last, BURIN_TEXT_NAME, burin_node_get_name(node));
  burin_analysis_add_node(builder->types, last);
  return TRUE;
}
