/* Carries out a plan: values change their type in place, and a Cast goes wherever a value has one
 * type and a reader wants the other. */
#include "edit/precision/burin-precision-private.h"
#include "edit/surgery/burin-derived-weight.h"

/* For a model of other domains alone. Cast knows each target by then, and so do runtimes. */
#define CAST_OPSET 13

/* The change to one value. All are worked out before the first is made, as that alters the graph
 * which the plan describes. */
typedef struct {
  BurinValue *value;
  BurinDType former;
  gboolean converts;
  gboolean is_copied; /* it is a constant, whose twin is another constant rather than a Cast */
  GArray *others;     /* BurinUse: those that want the type which the value will not have */
} Retyping;

static void
clear_retyping(gpointer retyping)
{
  g_array_unref(((Retyping *)retyping)->others);
}

/* A fused node that stays, other than a layer, has only biases and tables, which save little. */
static gboolean
keeps_its_weights(BurinPrecisionPlan *self, BurinNode *node)
{
  return node && !burin_node_get_signature(node) && !burin_node_is_holder(node) &&
         !burin_node_is_layer(node, self->flow, self->ranges);
}

static gboolean
constant_converts(BurinPrecisionPlan *self, BurinValue *value, BurinWeight *weight)
{
  gboolean is_storable = burin_precision_plan_is_storable(self, value);
  gboolean is_wanted = FALSE;
  if (burin_weight_is_sparse(weight))
    return FALSE;
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    BurinCause cause = burin_precision_plan_get_use_verdict(self, use)->cause;
    if (burin_precision_plan_use_takes_target(self, use) ||
        (is_storable && cause >= BURIN_CAUSE_MEASURED && !keeps_its_weights(self, use->node)))
      is_wanted = TRUE;
    else if (!use->node || burin_node_get_role(use->node) != BURIN_ROLE_SIZE ||
             !burin_precision_plan_use_is_indifferent(self, use))
      return FALSE;
  }
  return is_wanted;
}

static void
plan_retyping(BurinPrecisionPlan *self, BurinValue *value, GArray *retypings)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  Retyping retyping = {.value = value,
                       .former = burin_flow_get_dtype(self->flow, value),
                       .converts =
                           weight ? constant_converts(self, value, weight)
                                  : !burin_precision_plan_get_value_verdict(self, value)->cause,
                       .is_copied = weight && !burin_weight_is_sparse(weight) &&
                                    !burin_precision_plan_is_storable(self, value),
                       .others = g_array_new(FALSE, FALSE, sizeof(BurinUse))};
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    gboolean wants_target = !burin_precision_plan_get_use_verdict(self, use)->cause;
    if (wants_target != retyping.converts && !burin_precision_plan_use_is_indifferent(self, use))
      g_array_append_vals(retyping.others, use, 1);
  }
  g_array_append_val(retypings, retyping);
}

static BurinAttribute *
new_weight_attribute(const char *name, BurinWeight *base, BurinDType dtype)
{
  g_autoptr(BurinWeight) weight = burin_weight_new_cast(base, dtype);
  return burin_attribute_new(name, BURIN_ATTRIBUTE_TENSOR, 1, &weight);
}

static BurinAttribute *
new_type_attribute(BurinNode *node, const char *name, BurinDType dtype)
{
  BurinAttribute *former = burin_node_find_attribute(node, name);
  if (burin_node_is(node, "ConstantOfShape")) {
    if (former && burin_attribute_get_weight(former, 0))
      return new_weight_attribute(name, burin_attribute_get_weight(former, 0), dtype);
    g_autoptr(BurinTensor) zero = burin_tensor_new_vector(dtype, 1, &(double){0});
    return burin_attribute_new_tensor(name, zero);
  }
  if (burin_node_is(node, "Optional")) {
    g_autoptr(BurinType) type =
        burin_type_dup_with_elements(burin_attribute_get_value_type(former, 0), dtype);
    return burin_attribute_new(name, BURIN_ATTRIBUTE_TYPE, 1, &type);
  }
  if (burin_node_is(node, "Cast") && burin_node_get_opset(node) < 6) {
    g_autofree char *word = g_ascii_strup(burin_dtype_onnx_name(dtype), -1);
    return burin_attribute_new_string(name, word);
  }
  return burin_attribute_new_int(name, dtype);
}

static void
set_result_type(BurinNode *node, BurinDType dtype)
{
  const char *name = burin_node_get_type_attribute(node);
  if (name)
    burin_node_take_attribute(node, new_type_attribute(node, name, dtype));
}

static void
store_dtype(BurinDeclaration *entry, BurinDType dtype)
{
  if (!entry)
    return;
  g_autoptr(BurinType) type =
      burin_type_dup_with_elements(burin_declaration_get_stored_type(entry), dtype);
  burin_declaration_set_stored_type(entry, type);
}

static void
convert_in_place(BurinValue *value, BurinDType dtype)
{
  BurinNode *producer = burin_value_get_producer(value);
  if (burin_node_is(producer, "Constant")) {
    g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
    g_autoptr(BurinAttribute) attribute = new_weight_attribute("value", weight, dtype);
    burin_node_set_attributes(producer, 1, &attribute);
  } else if (producer) {
    set_result_type(producer, dtype);
  } else if (burin_value_get_weight(value)) {
    g_autoptr(BurinWeight) weight = burin_weight_new_cast(burin_value_get_weight(value), dtype);
    burin_value_set_weight(value, weight);
  }
  store_dtype(burin_value_get_input(value), dtype);
  store_dtype(burin_value_get_info(value), dtype);
}

/* The first node of @graph that is or holds one of @uses, or NULL. */
static BurinNode *
find_first_user(BurinGraph *graph, GArray *uses)
{
  BurinList *nodes = burin_graph_get_nodes(graph);
  BurinNode *first = NULL;
  for (guint i = 0; i < uses->len; i++) {
    BurinNode *user = g_array_index(uses, BurinUse, i).node;
    user = user ? burin_node_get_ancestor_in(user, graph) : NULL;
    if (user && (!first || burin_list_find(nodes, user) < burin_list_find(nodes, first)))
      first = user;
  }
  return first;
}

/* It stands in the value's own graph, so that a loop does not cast an outer value each time. */
static BurinValue *
add_twin(const Retyping *retyping, BurinDType dtype)
{
  BurinValue *value = retyping->value;
  BurinGraph *graph = burin_value_get_graph(value);
  g_autofree char *name =
      g_strconcat(burin_value_get_name(value), "_", burin_dtype_name(dtype), NULL);
  BurinValue *twin = burin_value_new_unique(burin_object_get_model(value), name);
  if (retyping->is_copied) {
    g_autoptr(BurinWeight) former = burin_value_dup_constant(value);
    g_autoptr(BurinWeight) weight = burin_weight_new_cast(former, dtype);
    burin_graph_define_constant(graph, twin, weight);
    return twin;
  }
  if (!burin_graph_get_function(graph))
    burin_graph_import_domain(graph, "", CAST_OPSET);
  BurinNode *cast =
      burin_graph_add_node(graph, find_first_user(graph, retyping->others), "Cast", 1, &value);
  set_result_type(cast, dtype);
  burin_node_set_output(cast, 0, twin);
  return twin;
}

/* The model's outputs are known by name, so the twin takes that of the value. */
static void
hand_over_name(BurinValue *value, BurinValue *twin, BurinDType value_dtype)
{
  g_autofree char *name = g_strdup(burin_value_get_name(value));
  g_autofree char *stem = g_strconcat(name, "_", burin_dtype_name(value_dtype), NULL);
  g_autofree char *other = burin_model_dup_unique_name(burin_object_get_model(value), stem);
  burin_object_set_text(value, BURIN_TEXT_NAME, other);
  burin_object_set_text(twin, BURIN_TEXT_NAME, name);
}

static void
rewire_others(const Retyping *retyping, BurinDType target)
{
  BurinValue *value = retyping->value;
  BurinDType twin_dtype = retyping->converts ? retyping->former : target;
  BurinValue *twin = add_twin(retyping, twin_dtype);
  BurinGraph *main_graph = burin_model_get_graph(burin_object_get_model(value));
  gboolean is_model_output = FALSE;
  for (guint i = 0; i < retyping->others->len; i++) {
    const BurinUse *use = &g_array_index(retyping->others, BurinUse, i);
    if (use->node) {
      burin_node_set_input(use->node, use->index, twin);
    } else {
      burin_declaration_set_value(use->output, twin);
      is_model_output |= burin_declaration_get_graph(use->output) == main_graph;
    }
  }
  if (is_model_output)
    hand_over_name(value, twin, retyping->converts ? target : retyping->former);
}

static void
store_output_types(BurinPrecisionPlan *self)
{
  for (guint id = 0; id < self->flow->n_ids; id++) {
    BurinDeclaration *output =
        self->unit_of_output[id] ? burin_model_lookup(self->flow->model, id) : NULL;
    if (output && !burin_precision_plan_get_use_verdict(self, &(BurinUse){.output = output})->cause)
      store_dtype(output, self->format.dtype);
  }
}

/* Whether it is a Cast between two types that the plan makes the same. */
static gboolean
becomes_idle(BurinPrecisionPlan *self, BurinNode *node, const guint8 *converts)
{
  BurinValue *input = burin_node_get_input(node, 0);
  BurinValue *result = burin_node_get_output(node, 0);
  if (!burin_node_is(node, "Cast") || !input || !result ||
      !self->goal.is_chosen(node, self->goal.chosen_data))
    return FALSE;
  BurinDType from = burin_flow_get_dtype(self->flow, input);
  BurinDType to = burin_flow_get_dtype(self->flow, result);
  if (converts[burin_object_get_id(input)])
    return converts[burin_object_get_id(result)] || to == self->format.dtype;
  return converts[burin_object_get_id(result)] && from == self->format.dtype;
}

static void
remove_idle_casts(BurinPrecisionPlan *self, const guint8 *converts)
{
  g_autoptr(GPtrArray) idle = g_ptr_array_new();
  for (guint i = 0; i < self->flow->nodes->len; i++)
    if (becomes_idle(self, self->flow->nodes->pdata[i], converts))
      g_ptr_array_add(idle, self->flow->nodes->pdata[i]);
  for (guint i = 0; i < idle->len; i++) {
    BurinValue *input = burin_node_get_input(idle->pdata[i], 0);
    BurinValue *result = burin_node_get_output(idle->pdata[i], 0);
    if (burin_value_can_replace_freely(result, input)) {
      burin_value_replace(result, input);
      burin_node_remove(idle->pdata[i]);
    }
  }
}

guint
burin_precision_plan_apply(BurinPrecisionPlan *self)
{
  g_autoptr(GArray) retypings = g_array_new(FALSE, FALSE, sizeof(Retyping));
  g_autofree guint8 *converts = g_new0(guint8, self->flow->n_ids);
  g_array_set_clear_func(retypings, clear_retyping);
  for (guint i = 0; i < self->flow->values->len; i++)
    if (burin_precision_plan_takes(self, self->flow->values->pdata[i]))
      plan_retyping(self, self->flow->values->pdata[i], retypings);

  guint n_converted = 0;
  store_output_types(self);
  for (guint i = 0; i < retypings->len; i++) {
    const Retyping *retyping = &g_array_index(retypings, Retyping, i);
    if (retyping->converts)
      convert_in_place(retyping->value, self->format.dtype);
    if (retyping->others->len > 0)
      rewire_others(retyping, self->format.dtype);
    converts[burin_object_get_id(retyping->value)] = retyping->converts;
    n_converted += retyping->converts || retyping->others->len > 0;
  }
  remove_idle_casts(self, converts);
  return n_converted;
}
