/* Finds the links of subgraphs and functions, and the element types that signatures imply. */
#include "edit/precision/burin-flow.h"

#include "edit/precision/burin-operator-roles.h"

gboolean
burin_node_is_holder(BurinNode *node)
{
  return burin_node_get_callee(node) || burin_node_is(node, "If") || burin_node_is(node, "Loop") ||
         burin_node_is(node, "Scan") || burin_node_is(node, "SequenceMap");
}

static const BurinSignature *
get_signature(BurinNode *node)
{
  return burin_signature_lookup_any(burin_node_get_domain(node), burin_node_get_op_type(node),
                                    burin_node_get_opset(node));
}

gboolean
burin_node_is_understood(BurinNode *node)
{
  const BurinSignature *signature = get_signature(node);
  if (!signature || burin_node_runs_graphs(node))
    return FALSE;
  if (signature->is_runtime)
    return *burin_node_get_operator_traits(node)->op_type != '\0';
  return !*burin_node_get_domain(node);
}

guint
burin_node_get_n_slots(BurinNode *node)
{
  return burin_node_get_n_inputs(node) + burin_node_get_n_outputs(node);
}

BurinValue *
burin_node_get_slot_value(BurinNode *node, guint slot)
{
  guint n_inputs = burin_node_get_n_inputs(node);
  return slot < n_inputs ? burin_node_get_input(node, slot)
                         : burin_node_get_output(node, slot - n_inputs);
}

const BurinParam *
burin_node_get_slot_param(BurinNode *node, guint slot)
{
  const BurinSignature *signature = get_signature(node);
  guint n_inputs = burin_node_get_n_inputs(node);
  return slot < n_inputs ? burin_signature_get_input(signature, slot)
                         : burin_signature_get_output(signature, slot - n_inputs);
}

BurinType *
burin_type_dup_with_elements(const BurinType *type, BurinDType dtype)
{
  if (!type)
    return NULL;
  if (burin_type_is_tensor(type))
    return burin_type_new_tensor(dtype, type->rank, type->dims);
  g_autoptr(BurinType) item = burin_type_dup_with_elements(type->item, dtype);
  return burin_type_new(type->kind, type->dtype, item, type->rank, type->dims);
}

BurinType *
burin_flow_get_value_type(const BurinFlow *self, BurinValue *value)
{
  return value ? self->types[burin_object_get_id(value)] : NULL;
}

BurinDType
burin_flow_get_dtype(const BurinFlow *self, BurinValue *value)
{
  const BurinType *type = burin_flow_get_value_type(self, value);
  while (type && (type->kind == BURIN_KIND_SEQUENCE || type->kind == BURIN_KIND_OPTIONAL))
    type = type->item;
  return burin_type_is_tensor(type) ? type->dtype : BURIN_DTYPE_UNDEFINED;
}

const BurinFlowLink *
burin_flow_get_link(const BurinFlow *self, gpointer object, guint index)
{
  GArray *links = self->links[burin_object_get_id(object)];
  return links && index < links->len ? &g_array_index(links, BurinFlowLink, index) : NULL;
}

static void
file_link(BurinFlow *self, gpointer object, const BurinFlowLink *link)
{
  GArray **links = &self->links[burin_object_get_id(object)];
  if (!*links)
    *links = g_array_new(FALSE, FALSE, sizeof(BurinFlowLink));
  g_array_append_vals(*links, link, 1);
}

static void
add_link(BurinFlow *self, BurinFlowLinkKind kind, BurinNode *holder, BurinUse use, BurinValue *to)
{
  BurinValue *from = use.node ? burin_node_get_input(use.node, use.index)
                              : burin_declaration_get_value(use.output);
  BurinFlowLink link = {.kind = kind, .holder = holder, .from = from, .use = use, .to = to};
  if (from && to) {
    file_link(self, holder, &link);
    file_link(self, to, &link);
  }
}

static void
link_body(BurinFlow *self, BurinNode *holder, BurinGraph *body)
{
  gboolean is_loop = burin_node_is(holder, "Loop");
  gboolean is_scan = burin_node_is(holder, "Scan");
  /* Scan 8 takes the lengths first. A Loop's body takes the count and the condition, and gives the
   * condition, before the state. */
  guint first_slot = is_scan && burin_node_get_opset(holder) < 9;
  guint n_extra_outputs = is_loop;
  gint64 n_returning = 0;
  if (is_loop || is_scan)
    n_returning = (gint64)burin_list_length(burin_graph_get_inputs(body)) -
                  MAX(burin_node_get_int(holder, "num_scan_inputs", 1), 0);

  for (guint i = first_slot; i < burin_node_get_n_inputs(holder); i++)
    add_link(self, BURIN_FLOW_ENTERS, holder, (BurinUse){.node = holder, .index = i},
             burin_graph_get_input(body, i - first_slot));
  BurinList *outputs = burin_graph_get_outputs(body);
  for (guint i = n_extra_outputs; i < burin_list_length(outputs); i++) {
    BurinUse use = {.output = burin_list_at(outputs, i)};
    add_link(self, BURIN_FLOW_LEAVES, holder, use,
             burin_node_get_output(holder, i - n_extra_outputs));
    if (i < n_returning)
      add_link(self, BURIN_FLOW_RETURNS, holder, use,
               burin_graph_get_input(body, i + n_extra_outputs));
  }
}

static void
link_holder(BurinFlow *self, BurinNode *holder)
{
  BurinFunction *callee = burin_node_get_callee(holder);
  if (callee)
    link_body(self, holder, burin_function_get_body(callee));
  for (guint i = 0; !callee && burin_node_get_subgraph(holder, i); i++)
    link_body(self, holder, burin_node_get_subgraph(holder, i));
}

/* The element type that another input, of the same type variable, gives to the slot. */
static BurinDType
find_implied_dtype(BurinFlow *self, BurinNode *node, guint slot)
{
  const BurinSignature *signature = get_signature(node);
  const BurinParam *param = burin_node_get_slot_param(node, slot);
  if (!param || !param->variable || param->arity == BURIN_PARAM_MIXED)
    return BURIN_DTYPE_UNDEFINED;
  /* One past the parameters, to see two of a variadic one. */
  for (int i = 0; i <= signature->n_inputs; i++) {
    const BurinParam *other = burin_signature_get_input(signature, i);
    const BurinType *type = burin_flow_get_value_type(self, burin_node_get_input(node, i));
    if (other && g_strcmp0(other->variable, param->variable) == 0 && burin_type_is_tensor(type) &&
        type->dtype)
      return type->dtype;
  }
  return BURIN_DTYPE_UNDEFINED;
}

static void
imply_types(BurinFlow *self, BurinNode *node)
{
  for (guint slot = 0; slot < burin_node_get_n_slots(node); slot++) {
    BurinValue *value = burin_node_get_slot_value(node, slot);
    if (!value || burin_flow_get_dtype(self, value))
      continue;
    BurinDType dtype = find_implied_dtype(self, node, slot);
    BurinType **type = &self->types[burin_object_get_id(value)];
    if (dtype) {
      g_clear_pointer(type, burin_type_unref);
      *type = burin_type_new_tensor(dtype, -1, NULL);
    }
  }
}

BurinFlow *
burin_flow_new(BurinModel *model, BurinAnalysis *analysis)
{
  BurinFlow *self = g_new0(BurinFlow, 1);
  self->model = model;
  self->analysis = burin_analysis_ref(analysis);
  self->n_ids = burin_model_get_n_ids(model);
  self->nodes = g_ptr_array_new();
  self->values = burin_model_dup_values(model);
  self->sorted_nodes = g_new0(GPtrArray *, self->n_ids);
  self->links = g_new0(GArray *, self->n_ids);
  self->types = g_new0(BurinType *, self->n_ids);

  for (guint i = 0; i < self->values->len; i++) {
    BurinValue *value = self->values->pdata[i];
    BurinType **type = &self->types[burin_object_get_id(value)];
    if (!*type)
      *type = burin_type_ref(burin_analysis_get_value_type(analysis, value));
  }
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    GPtrArray *nodes = burin_graph_dup_sorted_nodes(graphs->pdata[i], NULL);
    self->sorted_nodes[burin_object_get_id(graphs->pdata[i])] = nodes;
    g_ptr_array_extend(self->nodes, nodes, NULL, NULL);
  }
  for (guint i = 0; i < self->nodes->len; i++) {
    BurinNode *node = self->nodes->pdata[i];
    if (burin_node_is_holder(node))
      link_holder(self, node);
    else if (burin_node_is_understood(node))
      imply_types(self, node);
  }
  return self;
}

void
burin_flow_free(BurinFlow *self)
{
  for (guint id = 0; id < self->n_ids; id++) {
    g_clear_pointer(&self->sorted_nodes[id], g_ptr_array_unref);
    g_clear_pointer(&self->links[id], g_array_unref);
    g_clear_pointer(&self->types[id], burin_type_unref);
  }
  g_free(self->sorted_nodes);
  g_free(self->links);
  g_free(self->types);
  g_ptr_array_unref(self->nodes);
  g_ptr_array_unref(self->values);
  burin_analysis_unref(self->analysis);
  g_free(self);
}
