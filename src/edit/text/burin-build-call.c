/* From a call to a node: which operator it means, where each operand goes, and which type each
 * literal takes. */
#include "analysis/burin-early-broadcast.h"
#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-operands.h"
#include "edit/text/burin-builder.h"
#include "edit/text/burin-expansions.h"

#include <math.h>

#define MAX_OUTPUTS 65536

typedef struct {
  BurinBuilder *builder;
  const BurinSyntax *syntax;
  const char *domain;
  int opset;
  const BurinSignature *signature; /* NULL for functions and unknown operators */
  gboolean needs_expansion;        /* @signature is of a later opset */
  GArray *operands;
  GPtrArray *keywords; /* those that are attributes */
  GPtrArray *attributes;
} Call;

static BurinOutcome *
operand_at(Call *call, guint slot)
{
  if (slot >= call->operands->len)
    g_array_set_size(call->operands, slot + 1);
  return &g_array_index(call->operands, BurinOutcome, slot);
}

static gboolean
is_number(BurinTensor *literal)
{
  return literal && literal->dtype != BURIN_DTYPE_STRING && literal->dtype != BURIN_DTYPE_BOOL;
}

BurinTensor *
burin_fold_literals(BurinScanner *scanner, const BurinSyntax *call, BurinTensor *a, BurinTensor *b)
{
  static const char *const foldable[] = {"Neg", "Add", "Sub", "Mul", "Div", "Pow", NULL};
  const char *name = call->name;
  gboolean is_negation = g_str_equal(name, "Neg");
  if (!call->domain || *call->domain || !g_strv_contains(foldable, name) ||
      call->items->len != (is_negation ? 1 : 2))
    return NULL;
  if (!is_number(a) || !is_number(b) || (!is_negation && b->rank > 0))
    return NULL;
  gboolean whole = a->dtype == BURIN_DTYPE_INT64 && b->dtype == a->dtype && *name != 'D' &&
                   !(*name == 'P' && burin_tensor_get_int(b, 0) < 0);
  BurinTensor *result =
      burin_tensor_new(whole ? BURIN_DTYPE_INT64 : BURIN_DTYPE_FLOAT64, a->rank, a->dims, NULL);
  burin_scanner_keep(scanner, result, (GDestroyNotify)burin_tensor_unref);
  for (gint64 i = 0; result && i < a->count; i++) {
    long double x = whole ? (long double)burin_tensor_get_int(a, i) : burin_tensor_get_double(a, i);
    long double y = is_negation ? 0
                    : whole     ? (long double)burin_tensor_get_int(b, 0)
                                : burin_tensor_get_double(b, 0);
    long double z = is_negation    ? -x
                    : *name == 'A' ? x + y
                    : *name == 'S' ? x - y
                    : *name == 'M' ? x * y
                    : *name == 'D' ? x / y
                                   : powl(x, y);
    if (!whole)
      burin_tensor_set_double(result, i, (double)z);
    else if (z >= (long double)G_MININT64 && z <= (long double)G_MAXINT64)
      burin_tensor_set_int(result, i, (gint64)z);
    else
      burin_scanner_fail(scanner, call->at, _("the result is too large"));
  }
  return result;
}

static void
find_operator(Call *call)
{
  BurinBuilder *builder = call->builder;
  const BurinSyntax *syntax = call->syntax;
  const char *domain = burin_domain_normalize(call->domain);
  GError *error = NULL;
  if (builder->types)
    burin_graph_import_operator(builder->scope->graph, domain, syntax->name);
  call->opset = burin_graph_get_opset(builder->scope->graph, domain);
  if (burin_model_find_function(builder->model, domain, syntax->name, syntax->overload))
    return;
  const BurinSignature *known =
      burin_signature_lookup_for_new_node(domain, syntax->name, call->opset);
  if (builder->types && known && known->is_runtime && !known->deprecated) {
    call->signature = known;
    return;
  }
  if (call->opset > burin_domain_get_newest_opset(domain))
    return;
  call->signature = burin_signature_lookup(domain, syntax->name, call->opset);
  if (!builder->types || burin_signature_require(domain, syntax->name, call->opset, &error))
    return;
  call->needs_expansion =
      !*domain && !builder->keeps_to_opset && burin_expansion_find(syntax->name);
  call->signature = burin_signature_lookup(domain, syntax->name, G_MAXINT);
  if (!call->needs_expansion)
    burin_scanner_fail(builder->scanner, syntax->at, "%s", error->message);
  g_error_free(error);
}

static const BurinMovedOperand *
find_moved(Call *call, const char *attribute, guint slot)
{
  const BurinMovedOperand *moved = NULL;
  for (guint i = 0; call->signature && call->builder->types && !*call->signature->domain &&
                    (moved = burin_moved_operand_at(call->syntax->name, i));
       i++)
    if (attribute ? g_str_equal(moved->attribute, attribute) : moved->slot == slot)
      break;
  return moved;
}

/* The input that a keyword stands for, or -1 if it is an attribute. */
static int
find_slot(Call *call, const BurinKeywordSyntax *keyword)
{
  const BurinSignature *signature = call->signature;
  const BurinMovedOperand *moved = find_moved(call, keyword->name, 0);
  if (!signature || !call->builder->types || keyword->value->kind > BURIN_SYNTAX_INDEX)
    return -1;
  if (moved)
    return moved->slot;
  for (int i = 0;
       !burin_signature_find_attribute(signature, keyword->name) && i < signature->n_inputs; i++)
    if (g_str_equal(signature->inputs[i].name, keyword->name))
      return i;
  return -1;
}

static void
sort_keywords(Call *call)
{
  BurinScanner *scanner = call->builder->scanner;
  GPtrArray *keywords = call->syntax->keywords;
  g_autoptr(GHashTable) seen = keywords ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
  for (guint i = 0; keywords && i < keywords->len && !scanner->error; i++) {
    const BurinKeywordSyntax *keyword = keywords->pdata[i];
    int slot = find_slot(call, keyword);
    if (!g_hash_table_add(seen, (gpointer)keyword->name) ||
        (slot >= 0 && (operand_at(call, slot)->value || operand_at(call, slot)->literal))) {
      burin_scanner_fail(scanner, keyword->at, _("“%s” is given twice"), keyword->name);
    } else if (slot >= 0) {
      BurinOutcome operand = burin_build_expression(call->builder, keyword->value);
      *operand_at(call, slot) = operand;
    } else {
      g_ptr_array_add(call->keywords, (gpointer)keyword);
    }
  }
}

static const BurinAttributeSpec *
find_spec(Call *call, const BurinKeywordSyntax *keyword, BurinAttributeSpec *made)
{
  BurinFunction *callee = burin_model_find_function(call->builder->model, call->domain,
                                                    call->syntax->name, call->syntax->overload);
  BurinAttribute *fallback = callee ? burin_function_find_default(callee, keyword->name) : NULL;
  const BurinMovedOperand *moved = find_moved(call, keyword->name, 0);
  GError *error = NULL;
  *made = (BurinAttributeSpec){keyword->name, moved ? moved->kind : BURIN_ATTRIBUTE_UNDEFINED};
  if (fallback)
    made->kind = burin_attribute_get_kind(fallback);
  if (callee && call->builder->scanner->is_extended && !fallback &&
      !burin_entries_find(burin_function_get_parameters(callee), keyword->name))
    burin_scanner_fail(call->builder->scanner, keyword->at, _("%s has no attribute “%s”"),
                       call->syntax->name, keyword->name);
  if (!call->signature || moved ||
      (g_str_equal(call->syntax->name, "Split") && g_str_equal(keyword->name, "num_outputs")))
    return made;
  const BurinAttributeSpec *spec = burin_signature_require_attribute(
      call->signature, keyword->name,
      call->builder->types && !call->signature->is_runtime ? &error : NULL);
  if (error)
    burin_scanner_fail_from(call->builder->scanner, keyword->at, error);
  return spec ? spec : made;
}

static void
build_attributes(Call *call)
{
  for (guint i = 0; i < call->keywords->len; i++) {
    BurinAttributeSpec made;
    const BurinAttributeSpec *spec = find_spec(call, call->keywords->pdata[i], &made);
    BurinAttribute *attribute =
        burin_build_attribute(call->builder, call->keywords->pdata[i], spec);
    if (attribute)
      g_ptr_array_add(call->attributes, attribute);
  }
}

static BurinDType
dtype_of(Call *call, BurinValue *value)
{
  BurinType *type = burin_builder_get_type(call->builder, value);
  while (type && type->item)
    type = type->item;
  return type ? type->dtype : BURIN_DTYPE_UNDEFINED;
}

static gboolean
share_type(const BurinParam *a, const BurinParam *b)
{
  return a && b && a->variable && a->arity != BURIN_PARAM_MIXED &&
         g_strcmp0(a->variable, b->variable) == 0;
}

/* Sets @like to a value whose type the literal must have, if that is not known. */
static BurinDType
choose_dtype(Call *call, guint slot, BurinValue **like)
{
  static const BurinDType whole[] = {BURIN_DTYPE_INT64, BURIN_DTYPE_INT32, BURIN_DTYPE_FLOAT32,
                                     BURIN_DTYPE_UINT8, BURIN_DTYPE_BOOL};
  const BurinParam *param =
      call->signature ? burin_signature_get_input(call->signature, slot) : NULL;
  BurinDType written = operand_at(call, slot)->literal->dtype;
  for (guint i = 0; param && i < call->operands->len; i++) {
    BurinOutcome *other = operand_at(call, i);
    if (!share_type(param, burin_signature_get_input(call->signature, i)))
      continue;
    if (dtype_of(call, other->value))
      return *like = NULL, dtype_of(call, other->value);
    *like = *like ? *like : other->value;
    if (written == BURIN_DTYPE_INT64 && other->literal &&
        other->literal->dtype == BURIN_DTYPE_FLOAT64)
      written = BURIN_DTYPE_FLOAT64;
  }
  if (!param || written == BURIN_DTYPE_STRING || written == BURIN_DTYPE_BOOL)
    return BURIN_DTYPE_UNDEFINED;
  guint32 allowed = param->types->tensors;
  BurinDType first = dtype_of(call, operand_at(call, 0)->value);
  gboolean takes_integers =
      allowed >> BURIN_DTYPE_INT64 & 1 && !g_str_equal(call->syntax->name, "Pow");
  if (burin_dtype_is_float(first) && allowed >> first & 1 && param->arity != BURIN_PARAM_MIXED &&
      (written == BURIN_DTYPE_FLOAT64 || !takes_integers))
    return first;
  if (written == BURIN_DTYPE_FLOAT64 && allowed >> BURIN_DTYPE_FLOAT32 & 1)
    return *like ? BURIN_DTYPE_FLOAT64 : BURIN_DTYPE_FLOAT32;
  for (guint i = 0; i < G_N_ELEMENTS(whole); i++)
    if (allowed >> whole[i] & 1)
      return whole[i];
  return allowed ? (BurinDType)g_bit_nth_lsf(allowed, -1) : BURIN_DTYPE_UNDEFINED;
}

static void
turn_into_attribute(Call *call, const BurinMovedOperand *moved, BurinOutcome *operand)
{
  GError *error = NULL;
  BurinAttribute *attribute =
      burin_attribute_new_from_tensor(moved->attribute, moved->kind, operand->literal, &error);
  if (attribute)
    g_ptr_array_add(call->attributes, attribute);
  else
    burin_scanner_fail_from(call->builder->scanner, operand->at, error);
}

static BurinValue *
place_literal(Call *call, guint slot)
{
  BurinBuilder *builder = call->builder;
  BurinOutcome operand = *operand_at(call, slot);
  const BurinMovedOperand *moved = find_moved(call, NULL, slot);
  BurinValue *like = NULL;
  if (moved && call->opset < moved->since) {
    turn_into_attribute(call, moved, &operand);
    return NULL;
  }
  g_autoptr(BurinTensor) list = moved && moved->is_list && operand.literal->rank == 0
                                    ? burin_tensor_new_view(operand.literal, 0, 1, (gint64[]){1})
                                    : NULL;
  operand.literal = list ? list : operand.literal;
  const BurinParam *param =
      call->signature ? burin_signature_get_input(call->signature, slot) : NULL;
  BurinDType dtype = choose_dtype(call, slot, &like);
  if (operand.literal->dtype == BURIN_DTYPE_STRING && operand.at && *operand.at == '"' && param &&
      (dtype ? dtype != BURIN_DTYPE_STRING : !(param->types->tensors >> BURIN_DTYPE_STRING & 1)))
    burin_scanner_fail(builder->scanner, operand.at, _("there is no value “%s”%s"),
                       burin_tensor_get_string(operand.literal, 0)->text, "");
  gboolean casts = like && (burin_graph_get_opset(builder->scope->graph, "") >= 15 ||
                            builder->final_opset >= 15 || builder->has_only_floats);
  if (like && !casts)
    burin_scanner_fail(builder->scanner, operand.at,
                       _("the type of “%s” is not known, so give this one, as in float {1}"),
                       burin_value_get_name(like));
  BurinValue *value = burin_builder_materialize(builder, operand, dtype);
  return casts && value ? burin_builder_add_node(builder, "CastLike", value, like, NULL) : value;
}

static guint
count_graph_outputs(BurinGraph *graph)
{
  return graph ? burin_list_length(burin_graph_get_outputs(graph)) : 0;
}

static gint64
count_outputs(Call *call, BurinNode *node)
{
  BurinFunction *callee = burin_node_get_callee(node);
  if (callee)
    return count_graph_outputs(burin_function_get_body(callee));
  if (call->signature && burin_node_get_subgraph(node, 0))
    return (gint64)count_graph_outputs(burin_node_get_subgraph(node, 0)) -
           burin_node_is(node, "Loop");
  if (!burin_node_is(node, "Split"))
    return call->signature ? call->signature->min_outputs : 1;
  g_autoptr(GArray) parts = burin_node_dup_operand_ints(node, "split", call->builder->types);
  return burin_node_get_int(node, "num_outputs", parts ? parts->len : 1);
}

static BurinValue *
new_further_output(BurinBuilder *builder, BurinNode *node, guint index)
{
  BurinValue *first = burin_node_get_output(node, 0);
  g_autofree char *stem = g_ascii_strdown(burin_node_get_op_type(node), -1);
  if (index == 0) {
    g_autofree char *prefixed =
        g_strconcat(builder->name_prefix ? builder->name_prefix : "", *stem ? stem : "value", NULL);
    return burin_builder_new_value(builder, prefixed);
  }
  g_autofree char *name =
      g_strdup_printf("%s[%u]", first ? burin_value_get_name(first) : stem, index);
  return burin_builder_new_value(builder, name);
}

static void
add_outputs(Call *call, BurinNode *node, GPtrArray *targets)
{
  BurinBuilder *builder = call->builder;
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  for (guint i = 0; targets && i < targets->len; i++) {
    g_ptr_array_add(outputs, burin_builder_define(builder, targets->pdata[i]));
    /* A graph that was there before knows a name only once its value is in it. */
    if (!builder->scope->names)
      burin_node_set_output(node, i, outputs->pdata[i]);
  }
  burin_node_set_outputs(node, outputs->len, (BurinValue **)outputs->pdata);
  gint64 count = builder->scanner->is_extended ? MAX(count_outputs(call, node), 1) : 0;
  if (count > MAX_OUTPUTS)
    burin_scanner_fail(builder->scanner, call->syntax->at, _("a node may have %d outputs at most"),
                       MAX_OUTPUTS);
  for (guint i = outputs->len; i < count && !builder->scanner->error; i++)
    burin_node_set_output(node, i, new_further_output(builder, node, i));

  if (!builder->types || !burin_node_is(node, "Split"))
    return;
  if (call->opset < 18)
    burin_node_remove_attribute(node, "num_outputs");
  else if (!burin_node_get_input(node, 1) && !burin_node_find_attribute(node, "num_outputs"))
    burin_node_take_attribute(
        node, burin_attribute_new_int("num_outputs", burin_node_get_n_outputs(node)));
}

static void
check_node(BurinBuilder *builder, BurinNode *node, const char *at)
{
  burin_analysis_add_node(builder->types, node);
  const GError *failure = burin_analysis_get_failure(builder->types, node);
  /* A function may call one whose body comes later in the text. */
  gboolean is_early =
      burin_node_get_callee(node) && burin_graph_get_function(builder->scope->graph);
  if (failure && failure->code != BURIN_ERROR_UNSUPPORTED && !is_early)
    burin_scanner_fail(builder->scanner, at, "%s: %s", burin_node_get_op_type(node),
                       failure->message);
  int needed_opset =
      builder->keeps_to_opset ? burin_node_find_broadcast_need(node, builder->types, TRUE) : 0;
  if (needed_opset > 0)
    burin_scanner_fail(builder->scanner, at, _("%s needs opset %d to broadcast"),
                       burin_node_get_op_type(node), needed_opset);
}

BurinValue *
burin_builder_pick_output(BurinBuilder *self, BurinNode *node, gint64 index, const char *at)
{
  const BurinSignature *signature = burin_node_get_signature(node);
  guint count = burin_node_get_n_outputs(node);
  gint64 most =
      signature ? MAX(signature->max_outputs == G_MAXINT ? 0 : signature->max_outputs, (int)count)
                : MAX_OUTPUTS;
  if (index >= most) {
    burin_scanner_fail(self->scanner, at, ngettext("%s has %d output", "%s has %d outputs", most),
                       burin_node_get_op_type(node), (int)most);
    return NULL;
  }
  if (!burin_node_get_output(node, index)) {
    burin_node_set_output(node, index, new_further_output(self, node, index));
    check_node(self, node, at);
  }
  return burin_node_get_output(node, index);
}

static BurinNode *
add_node(Call *call, const BurinStatementSyntax *statement)
{
  BurinBuilder *builder = call->builder;
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  for (guint i = 0; i < call->operands->len; i++)
    g_ptr_array_add(inputs, operand_at(call, i)->literal ? place_literal(call, i)
                                                         : operand_at(call, i)->value);
  if (builder->scanner->error)
    return NULL;
  BurinNode *node = burin_node_new(builder->model, call->domain, call->syntax->name);
  if (statement && statement->node_name)
    burin_object_set_text(node, BURIN_TEXT_NAME, statement->node_name);
  if (call->syntax->overload)
    burin_object_set_text(node, BURIN_TEXT_OVERLOAD, call->syntax->overload);
  burin_node_set_inputs(node, inputs->len, (BurinValue **)inputs->pdata);
  burin_node_set_attributes(node, call->attributes->len,
                            (BurinAttribute **)call->attributes->pdata);
  burin_list_append(burin_graph_get_nodes(builder->scope->graph), node);
  for (guint i = 0; i < call->keywords->len; i++)
    burin_build_bodies(builder, call->attributes->pdata[i],
                       ((BurinKeywordSyntax *)call->keywords->pdata[i])->value);
  add_outputs(call, node, statement ? statement->targets : NULL);
  return builder->scanner->error ? NULL : node;
}

static void
finish_node(Call *call, BurinNode *node)
{
  BurinBuilder *builder = call->builder;
  guint first_new_id = burin_model_get_n_ids(builder->model);
  GError *error = NULL;
  if (call->needs_expansion ? !burin_node_expand(node, call->signature, builder, &error)
                            : !burin_node_place_operands(node, builder->types, &error)) {
    burin_scanner_fail(builder->scanner, call->syntax->at, "%s: %s", call->syntax->name,
                       error->message);
    g_error_free(error);
  } else if (!call->needs_expansion) {
    burin_analysis_add_new(builder->types, builder->scope->graph, first_new_id);
    check_node(builder, node, call->syntax->at);
  }
  if (!builder->is_lowering)
    burin_builder_adopt_names(builder, first_new_id);
}

/* The result of a Cast or CastLike for which a lowering needs no node, or NULL. */
static BurinValue *
avoid_cast(Call *call)
{
  gboolean is_like = g_str_equal(call->syntax->name, "CastLike");
  gboolean is_cast = g_str_equal(call->syntax->name, "Cast") && call->attributes->len == 1;
  if (!call->builder->is_lowering || call->builder->scanner->error || !(is_like || is_cast))
    return NULL;
  BurinDType dtype = is_like ? dtype_of(call, operand_at(call, 1)->value)
                             : (BurinDType)*burin_attribute_get_ints(call->attributes->pdata[0]);
  BurinOutcome source = *operand_at(call, 0);
  if (!dtype)
    return NULL;
  if (is_like && source.literal)
    return burin_builder_materialize(call->builder, source, dtype);
  call->needs_expansion = is_like; /* a plain Cast will do */
  return dtype_of(call, source.value) == dtype ? source.value : NULL;
}

BurinOutcome
burin_build_call(BurinBuilder *self, const BurinSyntax *syntax,
                 const BurinStatementSyntax *statement, gint64 index)
{
  if (!syntax->domain && g_str_equal(syntax->name, "inline"))
    return self->build_inline(self, syntax, statement, index);
  g_autoptr(GArray) operands = g_array_new(FALSE, TRUE, sizeof(BurinOutcome));
  g_autoptr(GPtrArray) keywords = g_ptr_array_new();
  g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(g_object_unref);
  Call call = {self,
               syntax,
               syntax->domain,
               .operands = operands,
               .keywords = keywords,
               .attributes = attributes};
  if (!call.domain)
    call.domain = self->types ? burin_model_guess_domain(self->model, syntax->name) : "";
  for (guint i = 0; i < syntax->items->len; i++) {
    BurinOutcome operand = burin_build_expression(self, syntax->items->pdata[i]);
    g_array_append_val(operands, operand);
  }
  BurinTensor *folded =
      index == 0 && operands->len > 0
          ? burin_fold_literals(self->scanner, syntax, operand_at(&call, 0)->literal,
                                operand_at(&call, operands->len - 1)->literal)
          : NULL;
  if (folded)
    return (BurinOutcome){NULL, folded, syntax->at};

  find_operator(&call);
  sort_keywords(&call);
  g_autoptr(GPtrArray) completions = g_ptr_array_new();
  if (self->complete_call && !self->scanner->error)
    self->complete_call(self, syntax, call.signature, operands, keywords, completions);
  build_attributes(&call);
  g_ptr_array_extend(attributes, completions, NULL, NULL);
  BurinValue *uncast = statement ? NULL : avoid_cast(&call);
  if (uncast)
    return (BurinOutcome){.value = uncast};
  BurinNode *node = self->scanner->error ? NULL : add_node(&call, statement);
  if (node && call.needs_expansion && index > 0 && index < call.signature->max_outputs)
    burin_node_set_output(node, index, new_further_output(self, node, index));
  if (node && self->types)
    finish_node(&call, node);
  if (self->scanner->error || statement)
    return (BurinOutcome){NULL};
  return (BurinOutcome){burin_builder_pick_output(self, node, index, syntax->at)};
}
