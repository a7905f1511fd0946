/* Builds the replacement of one match, checks its type, and wires it in. */
#include "edit/patterns/burin-substitution-private.h"

#include "analysis/burin-liveness.h"
#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-clone.h"
#include "edit/text/burin-lowering.h"

typedef struct {
  const BurinSubstitution *substitution;
  const BurinMatch *match;
  BurinLowering lowering;
  GPtrArray *spent;
} Replacing;

static void
bind_attribute(Replacing *self, const BurinPatternName *name, const BurinBinding *binding)
{
  BurinLowering *lowering = &self->lowering;
  BurinTensor *tensor = burin_binding_dup_tensor(binding, NULL);
  if (tensor && tensor->dtype != BURIN_DTYPE_STRING) {
    burin_lower_bind_tensor(lowering, name->text, tensor);
  } else if (tensor) {
    burin_scanner_keep(&lowering->scanner, tensor, (GDestroyNotify)burin_tensor_unref);
    burin_builder_bind(&lowering->builder, name->text, (BurinOutcome){.literal = tensor});
  } else {
    burin_lower_refuse(lowering,
                       burin_attribute_get_reference(binding->attribute)
                           ? _("its attribute “%s” comes from the caller")
                           : _("its attribute “%s” cannot serve as a value"),
                       burin_attribute_get_name(binding->attribute));
  }
}

static void
bind_model_value(Replacing *self, const BurinSyntax *quoted)
{
  BurinNode *root = self->match->root;
  BurinValue *value = burin_graph_find_value(burin_node_get_graph(root), quoted->name);
  if (!value)
    return;
  if (burin_pattern_find_name(self->match->pattern, quoted->name))
    burin_scanner_fail(&self->lowering.scanner, quoted->at,
                       _("“%s” is also a name in the pattern; choose another there"), quoted->name);
  else if (burin_value_depends_on(value, root))
    burin_scanner_fail(&self->lowering.scanner, quoted->at,
                       _("“%s” depends on %s, so this would make a cycle"), quoted->name,
                       burin_node_get_label(root));
  burin_builder_bind(&self->lowering.builder, quoted->name, (BurinOutcome){value});
}

static void
bind_formula(Replacing *self, const BurinSyntax *formula)
{
  BurinLowering *lowering = &self->lowering;
  BurinTensor *tensor = burin_formula_evaluate(formula, self->match, lowering->builder.types);
  if (!tensor)
    burin_scanner_fail(&lowering->scanner, formula->at,
                       _("this is not a fixed number here; Shape gives sizes as the model runs"));
  g_autofree char *name = burin_formula_dup_stand_in(formula);
  burin_lower_bind_tensor(lowering, name, tensor);
}

static void
bind_names(Replacing *self)
{
  const BurinSubstitution *substitution = self->substitution;
  /* A lowering starts with names for the node's operands, which the pattern has not given. */
  g_hash_table_remove_all(self->lowering.scope.names);
  for (guint i = 0; i < substitution->literals->len; i++)
    bind_formula(self, substitution->literals->pdata[i]);
  for (guint i = 0; i < substitution->quoted->len; i++)
    bind_model_value(self, substitution->quoted->pdata[i]);
  for (guint i = 0; i < substitution->pattern->names->len; i++) {
    const BurinPatternName *name = substitution->pattern->names->pdata[i];
    const BurinBinding *binding = &self->match->bindings[i];
    if (substitution->is_read[i] && binding->attribute)
      bind_attribute(self, name, binding);
    else if (substitution->is_read[i])
      burin_builder_bind(&self->lowering.builder, name->text, (BurinOutcome){binding->value});
  }
}

static BurinNode *
find_holder(const BurinMatch *match, BurinAttribute *attribute)
{
  for (guint i = 0; i < match->pattern->calls->len; i++)
    if (match->nodes[i] && burin_node_find_attribute(
                               match->nodes[i], burin_attribute_get_name(attribute)) == attribute)
      return match->nodes[i];
  return NULL;
}

/* Where a caller leaves an attribute out, the operator's own default applies, and another operator
 * may have another. */
static void
check_reference(Replacing *self, BurinAttribute *attribute, const BurinSyntax *call,
                const char *name)
{
  BurinNode *holder = find_holder(self->match, attribute);
  BurinFunction *function = burin_graph_get_function(burin_node_get_graph(self->match->root));
  const char *referred = burin_attribute_get_reference(attribute);
  if (!function || !holder || burin_function_find_default(function, referred) ||
      (burin_call_names_operator(call, holder) &&
       g_str_equal(name, burin_attribute_get_name(attribute))))
    return;
  g_autoptr(GHashTable) calls = burin_model_dup_calls(burin_object_get_model(holder));
  GPtrArray *callers = g_hash_table_lookup(calls, function);
  for (guint i = 0; callers && i < callers->len; i++) {
    BurinAttribute *given = burin_node_find_attribute(callers->pdata[i], referred);
    if (!given || burin_attribute_get_reference(given))
      burin_lower_refuse(
          &self->lowering, _("its attribute “%s” comes from the caller, and %s may leave it out"),
          burin_attribute_get_name(attribute), burin_node_get_label(callers->pdata[i]));
  }
}

/* A graph has one holder, so a new node gets a copy, which reads the same values around it. */
static BurinAttribute *
copy_attribute(Replacing *self, BurinAttribute *attribute, const BurinSyntax *call,
               const char *name)
{
  if (burin_attribute_get_reference(attribute))
    check_reference(self, attribute, call, name);
  if (!burin_attribute_get_graph(attribute, 0))
    return burin_attribute_new_renamed(attribute, name);
  BurinNode *holder = find_holder(self->match, attribute);
  g_autoptr(GPtrArray) reads = burin_node_dup_reads(holder);
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, burin_object_get_model(holder));
  for (guint i = 0; i < reads->len; i++)
    g_hash_table_insert(cloner.twins, reads->pdata[i], reads->pdata[i]);
  BurinNode *copy = burin_cloner_copy_node(&cloner, holder);
  BurinAttribute *renamed = burin_attribute_new_renamed(
      burin_node_find_attribute(copy, burin_attribute_get_name(attribute)), name);
  burin_node_set_attributes(copy, 0, NULL);
  return renamed;
}

/* NULL for an attribute that is to be left out, or after a failure. */
static BurinAttribute *
build_formula(Replacing *self, const BurinSyntax *call, const BurinKeywordSyntax *keyword,
              const BurinSignature *signature)
{
  BurinScanner *scanner = &self->lowering.scanner;
  GError *error = NULL;
  /* The builder takes num_outputs at any opset. */
  const BurinAttributeSpec *spec =
      signature && !g_str_equal(keyword->name, "num_outputs")
          ? burin_signature_require_attribute(signature, keyword->name,
                                              signature->is_runtime ? NULL : &error)
          : NULL;
  BurinAttributeKind kind = keyword->kind ? keyword->kind : spec ? spec->kind : 0;
  const BurinPatternName *name =
      keyword->value->kind == BURIN_SYNTAX_NAME
          ? burin_pattern_find_name(self->match->pattern, keyword->value->name)
          : NULL;
  const BurinBinding *binding = name ? &self->match->bindings[name->index] : NULL;
  if (binding && !binding->value && !binding->attribute) {
    g_clear_error(&error);
    return NULL;
  }
  if (error) {
    burin_scanner_fail_from(scanner, keyword->at, error);
    return NULL;
  }
  if (binding && binding->attribute &&
      (!kind || kind == burin_attribute_get_kind(binding->attribute)))
    return copy_attribute(self, binding->attribute, call, keyword->name);

  BurinAnalysis *types = self->lowering.builder.types;
  g_autoptr(BurinTensor) tensor = binding && kind == BURIN_ATTRIBUTE_TENSOR
                                      ? burin_binding_dup_tensor(binding, types)
                                      : burin_formula_evaluate(keyword->value, self->match, types);
  BurinAttribute *attribute =
      tensor ? burin_attribute_new_from_tensor(keyword->name, kind, tensor, &error) : NULL;
  if (error)
    burin_scanner_fail_from(scanner, keyword->value->at, error);
  else if (!tensor)
    burin_scanner_fail(scanner, keyword->value->at, _("“%s” is an attribute, and takes a constant"),
                       keyword->name);
  return attribute;
}

static void
spread_inputs(Replacing *self, const BurinSyntax *call, GArray *operands)
{
  const BurinPatternName *rest = burin_pattern_find_name(self->match->pattern, call->rest_inputs);
  GPtrArray *values = rest ? self->match->bindings[rest->index].values : NULL;
  for (guint i = 0; values && i < values->len; i++) {
    guint slot = call->items->len + i;
    g_array_set_size(operands, MAX(operands->len, slot + 1));
    BurinOutcome *operand = &g_array_index(operands, BurinOutcome, slot);
    /* A keyword has the last word. */
    if (!operand->value && !operand->literal)
      operand->value = values->pdata[i];
  }
  /* Names that stand for nothing leave no empty slots at the end. */
  while (operands->len > 0) {
    const BurinOutcome *last = &g_array_index(operands, BurinOutcome, operands->len - 1);
    if (last->value || last->literal)
      break;
    g_array_set_size(operands, operands->len - 1);
  }
}

/* A rest also stands for what its node leaves to the defaults, if the new operator has others. */
static void
spread_defaults(Replacing *self, const BurinSyntax *call, const BurinSignature *signature,
                GPtrArray *attributes)
{
  const BurinPatternName *rest =
      burin_pattern_find_name(self->match->pattern, call->rest_attributes);
  BurinNode *source = rest ? self->match->nodes[rest->call->index] : NULL;
  if (!source || burin_call_names_operator(call, source))
    return;
  for (guint i = 0; !signature && i < burin_node_get_n_attributes(source); i++) {
    BurinAttribute *written = burin_node_get_attribute(source, i);
    const char *name = burin_attribute_get_name(written);
    if (burin_node_has_usual_attribute(source, written) && !burin_call_has_keyword(call, name) &&
        !burin_call_term_names_attribute(rest->call, source, name))
      g_ptr_array_add(attributes, g_object_ref(written));
  }
  for (int i = 0; signature && i < signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &signature->attributes[i];
    BurinAttribute *written = burin_node_find_attribute(source, spec->name);
    if ((written && !burin_node_has_usual_attribute(source, written)) ||
        burin_call_has_keyword(call, spec->name) ||
        burin_call_term_names_attribute(rest->call, source, spec->name))
      continue;
    g_autoptr(BurinAttribute) theirs = burin_attribute_spec_dup_default(spec);
    g_autoptr(BurinAttribute) ours =
        written
            ? g_object_ref(written)
            : burin_node_dup_default_attribute(source, spec->name, self->lowering.builder.types);
    if (ours && !(theirs && burin_attribute_equal(ours, theirs)))
      g_ptr_array_add(attributes, g_steal_pointer(&ours));
  }
}

static void
complete_call(BurinBuilder *builder, const BurinSyntax *call, const BurinSignature *signature,
              GArray *operands, GPtrArray *keywords, GPtrArray *attributes)
{
  Replacing *self = builder->call_data;
  spread_inputs(self, call, operands);
  spread_defaults(self, call, signature, attributes);
  for (guint i = 0; i < keywords->len;) {
    if (!g_hash_table_contains(self->substitution->formulas, keywords->pdata[i])) {
      i++;
      continue;
    }
    BurinAttribute *attribute =
        build_formula(self, call, g_ptr_array_remove_index(keywords, i), signature);
    if (attribute)
      g_ptr_array_add(attributes, attribute);
  }
  g_autoptr(GPtrArray) carried =
      burin_substitution_dup_carried(self->substitution, self->match, call);
  for (guint i = 0; carried && i < carried->len; i++) {
    const char *name = burin_attribute_get_name(carried->pdata[i]);
    if (!burin_call_has_keyword(call, name))
      g_ptr_array_add(attributes, copy_attribute(self, carried->pdata[i], call, name));
  }
}

/* The node needs all its outputs from the start, and they need names that the model lacks. */
static void
build_several_outputs(Replacing *self, const BurinStatementSyntax *statement)
{
  BurinBuilder *builder = &self->lowering.builder;
  BurinScanner *scanner = builder->scanner;
  BurinStatementSyntax renamed = *statement;
  renamed.targets = burin_scanner_new_array(scanner);
  for (guint i = 0; i < statement->targets->len; i++) {
    BurinEntrySyntax *target = burin_scanner_new0(scanner, BurinEntrySyntax);
    g_autofree char *stem = g_strdup_printf("%spart%u", builder->name_prefix, i);
    target->name =
        burin_scanner_keep(scanner, burin_model_dup_unique_name(builder->model, stem), g_free);
    g_ptr_array_add(renamed.targets, target);
  }
  burin_build_statement(builder, &renamed);
  for (guint i = 0; i < statement->targets->len; i++) {
    BurinOutcome outcome = {NULL};
    burin_builder_look_up(builder, ((BurinEntrySyntax *)renamed.targets->pdata[i])->name, &outcome);
    burin_builder_bind(builder, ((BurinEntrySyntax *)statement->targets->pdata[i])->name, outcome);
  }
}

/* Returns what a statement of one result gives. A name may be bound anew. */
static BurinOutcome
build_statement(Replacing *self, const BurinStatementSyntax *statement)
{
  BurinBuilder *builder = &self->lowering.builder;
  if (statement->targets->len > 1) {
    build_several_outputs(self, statement);
    return (BurinOutcome){NULL};
  }
  BurinOutcome outcome = burin_build_expression(builder, statement->value);
  if (statement->targets->len == 1)
    burin_builder_bind(builder, ((BurinEntrySyntax *)statement->targets->pdata[0])->name, outcome);
  return outcome;
}

/* Sizes with names may be any numbers, so two that are known have to be the same. */
static gboolean
can_stand_for(BurinType *after, BurinType *before)
{
  g_autoptr(BurinType) both = NULL;
  if (!burin_type_unify(before, after, &both))
    return FALSE;
  for (int i = 0; before && after && i < MIN(before->rank, after->rank); i++)
    if (burin_dim_is_known(before->dims[i]) && burin_dim_is_known(after->dims[i]) &&
        burin_dim_equal(before->dims[i], after->dims[i]) != BURIN_YES)
      return FALSE;
  return TRUE;
}

static BurinValue *
check_result(Replacing *self, BurinOutcome outcome, BurinValue *output)
{
  BurinBuilder *builder = &self->lowering.builder;
  BurinType *before = burin_builder_get_type(builder, output);
  BurinValue *result = burin_builder_materialize(builder, outcome, before ? before->dtype : 0);
  BurinType *after = burin_builder_get_type(builder, result);
  if (!result) {
    burin_lower_refuse(&self->lowering, _("nothing is given for “%s”"),
                       burin_value_get_name(output));
  } else if (!can_stand_for(after, before)) {
    g_autofree char *given = burin_type_to_string(after), *wanted = burin_type_to_string(before);
    burin_lower_refuse(&self->lowering, _("the replacement gives %s in place of %s"), given,
                       wanted);
  }
  return result;
}

/* New nodes stay in the root's scope, which goes by names and metadata. */
static void
describe_new_nodes(Replacing *self, BurinNode *heir)
{
  BurinNode *root = self->match->root;
  BurinModel *model = burin_object_get_model(root);
  for (guint id = self->lowering.first_new_id; id < burin_model_get_n_ids(model); id++) {
    gpointer node = burin_model_lookup(model, id);
    if (!BURIN_IS_NODE(node) || node == heir || burin_node_is(node, "Constant") ||
        burin_node_get_graph(node) != burin_node_get_graph(root))
      continue;
    g_autofree char *name =
        g_strconcat(burin_node_get_name(root), "_", burin_node_get_op_type(node), NULL);
    burin_object_set_text(node, BURIN_TEXT_NAME, *burin_node_get_name(root) ? name : "");
    burin_object_set_metadata(node, burin_object_get_metadata(root));
  }
  burin_node_inherit_description(heir, root);
}

static BurinNode *
wire_in(Replacing *self, BurinValue *result, BurinValue *output)
{
  BurinNode *root = self->match->root;
  /* The root stays if another of its outputs is in use, and then needs all of them. */
  BurinValue *vacated =
      burin_node_get_n_outputs(root) > 1
          ? burin_value_new_unique(burin_object_get_model(root), burin_value_get_name(output))
          : NULL;
  BurinNode *producer = burin_value_get_producer(result);
  burin_node_set_output(root, burin_value_get_producer_index(output), vacated);
  BurinNode *heir = burin_lower_hand_over(&self->lowering, result, output);
  if (heir != producer)
    g_ptr_array_add(self->spent, heir);
  return heir;
}

static void
replace_results(Replacing *self, BurinOutcome last)
{
  const BurinMatch *match = self->match;
  GPtrArray *names = match->pattern->results;
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  for (guint i = 0; i < (names ? names->len : 1); i++) {
    const BurinPatternName *name = names ? names->pdata[i] : NULL;
    BurinValue *output = names ? burin_node_get_output(match->root, i) : match->result;
    BurinOutcome outcome = last;
    if (!output || (names && !name))
      continue;
    if (name)
      burin_builder_look_up(&self->lowering.builder, name->text, &outcome);
    BurinValue *result = check_result(self, outcome, output);
    if (result && g_ptr_array_find(results, result, NULL))
      result = burin_builder_add_node(&self->lowering.builder, "Identity", result, NULL, NULL);
    g_ptr_array_add(results, result);
    g_ptr_array_add(outputs, output);
  }
  if (burin_lower_has_failed(&self->lowering))
    return;
  BurinNode *heir = NULL;
  for (guint i = outputs->len; i-- > 0;)
    heir = wire_in(self, results->pdata[i], outputs->pdata[i]);
  describe_new_nodes(self, heir);
}

gboolean
burin_substitution_build(const BurinSubstitution *substitution, const BurinMatch *match,
                         BurinBuilder *builder, GPtrArray *spent, GError **error)
{
  Replacing self = {substitution, match, .spent = spent};
  BurinLowering *lowering = &self.lowering;
  g_autofree char *prefix = g_strconcat(burin_value_get_name(match->result), "_", NULL);
  burin_lowering_begin(lowering, match->root, NULL, builder);
  lowering->scanner.text = substitution->scanner.text;
  lowering->scanner.name = substitution->scanner.name;
  lowering->builder.is_lowering = FALSE;
  lowering->builder.keeps_to_opset = TRUE;
  lowering->builder.name_prefix = prefix;
  lowering->builder.complete_call = complete_call;
  lowering->builder.call_data = &self;
  bind_names(&self);
  BurinOutcome last = {NULL};
  for (guint i = 0; i < substitution->statements->len; i++)
    last = build_statement(&self, substitution->statements->pdata[i]);
  if (!burin_lower_has_failed(lowering))
    replace_results(&self, last);
  g_ptr_array_add(spent, match->root);
  return burin_lowering_end(lowering, error);
}

/* A spent node that still gives a result in use is the Identity through which an old value has
 * taken over, or a root with other outputs. */
void
burin_remove_spent_nodes(GPtrArray *spent)
{
  for (guint i = 0; i < spent->len; i++) {
    BurinNode *node = spent->pdata[i];
    gboolean is_link = burin_object_is_attached(node) && burin_node_is(node, "Identity");
    BurinValue *output = is_link ? burin_node_get_output(node, 0) : NULL;
    if (output && burin_value_can_replace_freely(output, burin_node_get_input(node, 0)))
      burin_value_replace(output, burin_node_get_input(node, 0));
  }
  burin_nodes_remove_if_unused(spent);
}

gboolean
burin_substitution_apply(const BurinSubstitution *self, const BurinMatch *match,
                         BurinBuilder *builder, GError **error)
{
  g_autoptr(GPtrArray) spent = g_ptr_array_new();
  if (!burin_substitution_build(self, match, builder, spent, error))
    return FALSE;
  burin_remove_spent_nodes(spent);
  return TRUE;
}
