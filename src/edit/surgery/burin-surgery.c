/* The small changes to graphs from which commands and passes are made. */
#include "edit/surgery/burin-surgery.h"

#include "analysis/burin-liveness.h"
#include "analysis/burin-versions.h"

/* Runtimes lag behind the standard, and a new model should run in those that people have. */
#define BLANK_OPSET 21

static gboolean
is_current(BurinAnalysis *types, BurinModel *model)
{
  return types && burin_analysis_get_revision(types) == burin_model_get_revision(model);
}

static BurinAnalysis *
remember(BurinModel *model, const char *key, BurinAnalysis *types)
{
  g_object_set_data_full(G_OBJECT(model), key, types, (GDestroyNotify)burin_analysis_unref);
  return types;
}

BurinAnalysis *
burin_model_get_types(BurinModel *model)
{
  BurinAnalysis *types = g_object_get_data(G_OBJECT(model), "burin-types");
  if (is_current(types, model) || g_object_get_data(G_OBJECT(model), "burin-holds-types"))
    return types;
  return remember(model, "burin-types", burin_analysis_new_types(model, types, NULL, NULL));
}

BurinAnalysis *
burin_model_get_proven_types(BurinModel *model)
{
  BurinAnalysis *types = g_object_get_data(G_OBJECT(model), "burin-proof");
  if (is_current(types, model))
    return types;
  return remember(model, "burin-proof", burin_analysis_new_proven(model, types, NULL, NULL));
}

void
burin_model_hold_types(BurinModel *model, gboolean holds)
{
  if (holds)
    burin_model_get_types(model);
  g_object_set_data(G_OBJECT(model), "burin-holds-types", GINT_TO_POINTER(holds));
}

void
burin_model_forget_types(BurinModel *model)
{
  remember(model, "burin-types", NULL);
  remember(model, "burin-proof", NULL);
}

void
burin_graph_collect_values(BurinGraph *graph, GPtrArray *values)
{
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph))
    g_ptr_array_add(values, burin_declaration_get_value(input));
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    if (!burin_value_get_input(value))
      g_ptr_array_add(values, value);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
      if (burin_node_get_output(node, i))
        g_ptr_array_add(values, burin_node_get_output(node, i));
}

GPtrArray *
burin_graph_dup_visible_values(BurinGraph *graph)
{
  BurinGraph *outer = burin_graph_get_outer(graph);
  GPtrArray *values = outer ? burin_graph_dup_visible_values(outer) : g_ptr_array_new();
  burin_graph_collect_values(graph, values);
  return values;
}

GPtrArray *
burin_model_dup_values(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  GPtrArray *values = g_ptr_array_new();
  for (guint i = 0; i < graphs->len; i++)
    burin_graph_collect_values(graphs->pdata[i], values);
  return values;
}

GPtrArray *
burin_model_dup_nodes(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  GPtrArray *nodes = g_ptr_array_new();
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      g_ptr_array_add(nodes, node);
  return nodes;
}

BurinValue *
burin_value_new_unique(BurinModel *model, const char *stem)
{
  g_autofree char *name = burin_model_dup_unique_name(model, stem);
  return burin_value_new(model, name);
}

void
burin_value_rename_unique(BurinValue *value)
{
  const char *stem = burin_value_get_name(value);
  g_autofree char *name =
      burin_model_dup_unique_name(burin_object_get_model(value), *stem ? stem : "value");
  burin_object_set_text(value, BURIN_TEXT_NAME, name);
}

gboolean
burin_graph_has_name_in_reach(BurinGraph *graph, const char *name)
{
  g_autoptr(GPtrArray) values = burin_model_dup_values_named(burin_object_get_model(graph), name);
  for (guint i = 0; i < values->len; i++) {
    BurinGraph *home = burin_value_get_graph(values->pdata[i]);
    if (home && (burin_graph_contains(graph, home) || burin_graph_contains(home, graph)))
      return TRUE;
  }
  return FALSE;
}

BurinWeight *
burin_value_dup_constant(BurinValue *value)
{
  if (!value)
    return NULL;
  BurinNode *producer = burin_value_get_producer(value);
  if (!producer) {
    gboolean fixed = !burin_value_get_input(value) ||
                     burin_model_get_ir_version(burin_object_get_model(value)) < 4;
    BurinWeight *weight = burin_value_is_initializer(value) ? burin_value_get_weight(value) : NULL;
    return weight && fixed ? g_object_ref(weight) : NULL;
  }

  BurinAttribute *attribute = burin_node_get_attribute(producer, 0);
  if (!burin_node_is(producer, "Constant") || !attribute ||
      burin_attribute_get_reference(attribute) || burin_node_get_n_outputs(producer) != 1)
    return NULL;
  if (burin_attribute_get_weight(attribute, 0))
    return g_object_ref(burin_attribute_get_weight(attribute, 0));
  g_autoptr(BurinDatum) datum = NULL;
  if (burin_node_get_n_inputs(producer) > 0 || !burin_evaluate_node(producer, NULL, &datum, NULL))
    return NULL;
  return burin_weight_new(burin_datum_as_tensor(datum));
}

void
burin_graph_add_constant_node(BurinGraph *graph, BurinValue *value, BurinWeight *weight)
{
  BurinNode *node = burin_node_new(burin_object_get_model(graph), "", "Constant");
  gboolean sparse = burin_weight_is_sparse(weight);
  burin_node_take_attribute(
      node, burin_attribute_new(sparse ? "sparse_value" : "value",
                                sparse ? BURIN_ATTRIBUTE_SPARSE_TENSOR : BURIN_ATTRIBUTE_TENSOR, 1,
                                &weight));
  burin_node_set_output(node, 0, value);
  burin_list_insert(burin_graph_get_nodes(graph), 0, node);
  burin_graph_import_domain(graph, "", 0);
}

void
burin_graph_define_constant(BurinGraph *graph, BurinValue *value, BurinWeight *weight)
{
  BurinModel *model = burin_object_get_model(graph);
  if (burin_graph_get_function(graph)) {
    burin_graph_add_constant_node(graph, value, weight);
    return;
  }
  /* Before IR version 4 an initializer must be an input, and a body's inputs are its holder's. */
  if (burin_model_get_ir_version(model) < 4) {
    graph = burin_model_get_graph(model);
    burin_list_append(burin_graph_get_inputs(graph),
                      burin_declaration_new(value, burin_weight_get_tensor_type(weight)));
  }
  burin_value_set_weight(value, weight);
  burin_list_append(burin_graph_get_initializers(graph), value);
}

BurinValue *
burin_graph_add_constant(BurinGraph *graph, const char *stem, BurinTensor *tensor)
{
  g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
  BurinValue *value = burin_value_new_unique(burin_object_get_model(graph), stem);
  burin_graph_define_constant(graph, value, weight);
  return value;
}

BurinValue *
burin_graph_add_ints(BurinGraph *graph, const char *stem, guint count, const gint64 *ints)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_new_vector(BURIN_DTYPE_INT64, count, ints);
  return burin_graph_add_constant(graph, stem, tensor);
}

BurinValue *
burin_graph_add_body_input(BurinGraph *body, const char *stem, BurinDType scalar_dtype)
{
  BurinValue *value = burin_value_new_unique(burin_object_get_model(body), stem);
  g_autoptr(BurinType) type = scalar_dtype ? burin_type_new_tensor(scalar_dtype, 0, NULL) : NULL;
  burin_list_append(burin_graph_get_inputs(body), burin_declaration_new(value, type));
  return value;
}

void
burin_value_remove_source(BurinValue *value)
{
  BurinGraph *graph = burin_value_get_graph(value);
  if (burin_value_get_input(value))
    burin_list_remove(burin_graph_get_inputs(graph), burin_value_get_input(value));
  if (burin_value_is_initializer(value))
    burin_list_remove(burin_graph_get_initializers(graph), value);
  burin_value_set_weight(value, NULL);
}

BurinNode *
burin_graph_add_node(BurinGraph *graph, BurinNode *next, const char *op_type, guint n_inputs,
                     BurinValue *const *inputs)
{
  BurinModel *model = burin_object_get_model(graph);
  BurinList *nodes = burin_graph_get_nodes(graph);
  BurinNode *node = burin_node_new(model, "", op_type);
  g_autofree char *stem = g_ascii_strdown(op_type, -1);
  burin_node_set_inputs(node, n_inputs, inputs);
  burin_node_set_output(node, 0, burin_value_new_unique(model, stem));
  burin_list_insert(nodes, next ? (guint)burin_list_find(nodes, next) : burin_list_length(nodes),
                    node);
  burin_graph_import_domain(graph, "", 0);
  return node;
}

void
burin_node_remove(BurinNode *node)
{
  burin_list_remove(burin_graph_get_nodes(burin_node_get_graph(node)), node);
}

void
burin_node_trim_inputs(BurinNode *node)
{
  guint count = burin_node_get_n_inputs(node);
  while (count > 0 && !burin_node_get_input(node, count - 1))
    count--;
  g_autofree BurinValue **inputs = g_new(BurinValue *, count + 1);
  for (guint i = 0; i < count; i++)
    inputs[i] = burin_node_get_input(node, i);
  burin_node_set_inputs(node, count, inputs);
}

void
burin_node_rewire(BurinNode *node, guint slot, BurinValue *value)
{
  BurinValue *former = burin_node_get_input(node, slot);
  burin_node_set_input(node, slot, value);
  burin_value_remove_if_unused(former);
}

void
burin_node_drop_input(BurinNode *node, guint slot)
{
  BurinValue *value = burin_node_get_input(node, slot);
  if (value)
    burin_node_set_input(node, slot, NULL);
  burin_node_trim_inputs(node);
  burin_value_remove_if_unused(value);
}

void
burin_analysis_add_constant(BurinAnalysis *types, BurinValue *value)
{
  if (burin_value_get_producer(value))
    burin_analysis_add_node(types, burin_value_get_producer(value));
  else
    burin_analysis_add_source(types, value);
}

void
burin_analysis_add_new(BurinAnalysis *types, BurinGraph *graph, guint first_id)
{
  BurinModel *model = burin_object_get_model(graph);
  for (guint id = first_id; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_VALUE(object) && burin_value_is_initializer(object))
      burin_analysis_add_source(types, object);
  }
  for (guint id = first_id; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(object) && burin_node_get_graph(object) == graph)
      burin_analysis_add_node(types, object);
  }
}

void
burin_node_set_ints(BurinNode *node, const char *name, guint count, const gint64 *ints)
{
  burin_node_take_attribute(node, burin_attribute_new(name, BURIN_ATTRIBUTE_INTS, count, ints));
}

const BurinSignature *
burin_node_get_signature(BurinNode *node)
{
  return burin_signature_lookup(burin_node_get_domain(node), burin_node_get_op_type(node),
                                burin_node_get_opset(node));
}

gboolean
burin_value_depends_on(BurinValue *value, BurinNode *node)
{
  BurinGraph *home = burin_value_get_graph(value);
  BurinNode *rival = home ? burin_node_get_ancestor_in(node, home) : NULL;
  if (!rival || !burin_value_get_producer(value))
    return FALSE;
  /* So it is with each new node, which thus costs no walk over the graph. */
  if (!burin_node_is_used(rival))
    return burin_value_get_producer(value) == rival;

  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, value);
  while (pending->len > 0) {
    BurinNode *producer =
        burin_value_get_producer(g_ptr_array_steal_index_fast(pending, pending->len - 1));
    if (producer == rival)
      return TRUE;
    if (!producer || !g_hash_table_add(seen, producer))
      continue;
    g_ptr_array_extend_and_steal(pending, burin_node_dup_reads(producer));
  }
  return FALSE;
}

void
burin_value_replace_in_nodes(BurinValue *value, BurinValue *other, BurinNode *except)
{
  /* Dropping a use moves the last one into its place, which this order has passed already. */
  for (guint i = burin_value_get_n_uses(value); value != other && i-- > 0;) {
    BurinUse use = burin_value_get_uses(value)[i];
    if (use.node && use.node != except)
      burin_node_set_input(use.node, use.index, other);
  }
}

static gboolean
can_take_name(BurinValue *source, BurinGraph *graph)
{
  return burin_value_get_producer(source) && burin_value_get_graph(source) == graph &&
         !burin_value_get_output(source);
}

void
burin_output_feed(BurinDeclaration *output, BurinValue *source)
{
  BurinValue *former = burin_declaration_get_value(output);
  BurinGraph *graph = burin_declaration_get_graph(output);
  if (former == source)
    return;
  /* Only the model's outputs are known by name, and an input cannot give its own up. */
  gboolean keeps_name = graph == burin_model_get_graph(burin_object_get_model(graph)) &&
                        !burin_value_get_input(former);
  if (!can_take_name(source, graph))
    source = burin_node_get_output(burin_graph_add_node(graph, NULL, "Identity", 1, &source), 0);
  burin_declaration_set_value(output, source);
  if (keeps_name && !burin_value_get_output(former)) {
    g_autofree char *name = g_strdup(burin_value_get_name(former));
    burin_value_rename_unique(former);
    burin_object_set_text(source, BURIN_TEXT_NAME, name);
  }
}

void
burin_value_replace(BurinValue *value, BurinValue *other)
{
  burin_value_replace_in_nodes(value, other, NULL);
  while (value != other && burin_value_get_output(value))
    burin_output_feed(burin_value_get_output(value), other);
}

gboolean
burin_value_can_replace_freely(BurinValue *value, BurinValue *other)
{
  guint n_outputs = 0;
  for (guint i = 0; burin_value_get_output(value) && i < burin_value_get_n_uses(value); i++)
    n_outputs += burin_value_get_uses(value)[i].output != NULL;
  return n_outputs == 0 ||
         (n_outputs == 1 &&
          can_take_name(other, burin_declaration_get_graph(burin_value_get_output(value))));
}

static BurinEntries *
dup_with_import(BurinEntries *opsets, const char *domain, int version)
{
  if (burin_opsets_find(opsets, domain))
    return burin_entries_ref(opsets);
  return burin_entries_with(opsets, (BurinEntry){domain, NULL, version});
}

void
burin_graph_import_domain(BurinGraph *graph, const char *domain, int version)
{
  BurinModel *model = burin_object_get_model(graph);
  BurinFunction *function = burin_graph_get_function(graph);
  int present = burin_graph_get_opset(graph, domain);
  if (present && !function)
    return;
  if (!present && function)
    present = burin_graph_get_opset(burin_model_get_graph(model), domain);
  domain = burin_domain_normalize(domain);
  version = present ? present : version ? version : MAX(burin_domain_get_newest_opset(domain), 1);

  g_autoptr(BurinEntries) opsets = dup_with_import(burin_model_get_opsets(model), domain, version);
  burin_model_set_opsets(model, opsets);
  if (function) {
    g_autoptr(BurinEntries) own =
        dup_with_import(burin_function_get_opsets(function), domain, version);
    burin_function_set_opsets(function, own);
  }
}

void
burin_graph_import_operator(BurinGraph *graph, const char *domain, const char *op_type)
{
  int version = burin_domain_get_newest_opset(domain);
  const BurinSignature *signature;
  while (version > 1 && (signature = burin_signature_lookup(domain, op_type, version)) &&
         signature->deprecated)
    version--;
  burin_graph_import_domain(graph, domain, version);
}

const char *
burin_model_guess_domain(BurinModel *model, const char *op_type)
{
  if (burin_signature_lookup("", op_type, G_MAXINT))
    return "";
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    if (g_str_equal(burin_function_get_name(function), op_type))
      return burin_object_get_text(function, BURIN_TEXT_DOMAIN);
  return burin_signature_lookup("ai.onnx.ml", op_type, G_MAXINT) ? "ai.onnx.ml" : "";
}

void
burin_model_raise_ir_version(BurinModel *model, int version)
{
  gint64 present = burin_model_get_ir_version(model);
  BurinGraph *graph = burin_model_get_graph(model);
  if (present >= version)
    return;
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph))
    if (present >= 4 || version < 4 ||
        !burin_value_is_initializer(burin_declaration_get_value(input)))
      g_ptr_array_add(inputs, input);
  burin_list_assign(burin_graph_get_inputs(graph), inputs);
  burin_model_set_ir_version(model, version);
}

static guint
keep_needed(BurinList *list, const guint8 *needed)
{
  guint length = burin_list_length(list);
  g_autoptr(GPtrArray) kept = g_ptr_array_sized_new(length);
  BURIN_FOR_EACH (BurinObject, object, list)
    if (needed[burin_object_get_id(object)])
      g_ptr_array_add(kept, object);
  burin_list_assign(list, kept);
  return length - kept->len;
}

guint
burin_model_prune(BurinModel *model)
{
  g_autofree guint8 *needed = burin_model_dup_needed(model);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  guint removed = keep_needed(burin_model_get_functions(model), needed);
  for (guint i = 0; i < graphs->len; i++) {
    BurinGraph *graph = graphs->pdata[i];
    if (!burin_object_is_attached(graph))
      continue;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
      BurinValue *value = burin_declaration_get_value(input);
      if (i > 0 || !burin_value_is_initializer(value) || needed[burin_object_get_id(value)])
        g_ptr_array_add(inputs, input);
    }
    burin_list_assign(burin_graph_get_inputs(graph), inputs);
    removed += keep_needed(burin_graph_get_nodes(graph), needed);
    removed += keep_needed(burin_graph_get_initializers(graph), needed);
  }
  return removed;
}

gboolean
burin_node_is_used(BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) && burin_value_get_n_uses(burin_node_get_output(node, i)))
      return TRUE;
  return FALSE;
}

/* Taking one item out of a list moves all that follow. So a node that is to go only lets go of its
 * inputs at first, and the lists are dealt with at the end. */
typedef struct {
  GPtrArray *pending; /* values that have lost a use */
  GHashTable *doomed; /* the set of nodes and initializers */
  GPtrArray *order;   /* the same, as they came */
} Removal;

/* Past this many, one pass over each list is quicker than taking them out one by one. */
#define MAX_SINGLE_REMOVALS 64

static Removal
begin_removal(void)
{
  return (Removal){g_ptr_array_new(), g_hash_table_new(NULL, NULL), g_ptr_array_new()};
}

static void
doom_node(Removal *removal, BurinNode *node)
{
  if (!g_hash_table_add(removal->doomed, node))
    return;
  g_ptr_array_extend_and_steal(removal->pending, burin_node_dup_reads(node));
  /* Its graphs would go on using the values around them. */
  if (burin_node_get_subgraph(node, 0)) {
    burin_node_remove(node);
    return;
  }
  burin_node_set_inputs(node, 0, NULL);
  g_ptr_array_add(removal->order, node);
}

static void
doom_if_unused(Removal *removal, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  if (producer) {
    if (!burin_node_is_used(producer))
      doom_node(removal, producer);
    return;
  }
  g_autoptr(BurinWeight) constant =
      burin_value_get_n_uses(value) == 0 ? burin_value_dup_constant(value) : NULL;
  if (constant && g_hash_table_add(removal->doomed, value))
    g_ptr_array_add(removal->order, value);
}

static void
drop_doomed(Removal *removal, BurinList *list)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_sized_new(burin_list_length(list));
  BURIN_FOR_EACH (BurinObject, object, list)
    if (!g_hash_table_contains(removal->doomed, object))
      g_ptr_array_add(kept, object);
  burin_list_assign(list, kept);
}

static void
finish_removal(Removal *removal)
{
  while (removal->pending->len > 0) {
    BurinValue *value = g_ptr_array_steal_index_fast(removal->pending, removal->pending->len - 1);
    if (value)
      doom_if_unused(removal, value);
  }
  gboolean are_many = removal->order->len > MAX_SINGLE_REMOVALS;
  for (guint i = 0; i < removal->order->len; i++) {
    gpointer object = removal->order->pdata[i];
    BurinGraph *graph =
        BURIN_IS_NODE(object) ? burin_node_get_graph(object) : burin_value_get_graph(object);
    if (BURIN_IS_VALUE(object)) {
      if (graph && are_many && !burin_value_get_input(object))
        drop_doomed(removal, burin_graph_get_initializers(graph));
      burin_value_remove_source(object);
    } else if (graph && are_many) {
      drop_doomed(removal, burin_graph_get_nodes(graph));
    } else if (graph) {
      burin_node_remove(object);
    }
  }
  g_ptr_array_unref(removal->pending);
  g_hash_table_unref(removal->doomed);
  g_ptr_array_unref(removal->order);
}

void
burin_value_remove_if_unused(BurinValue *value)
{
  Removal removal = begin_removal();
  g_ptr_array_add(removal.pending, value);
  finish_removal(&removal);
}

void
burin_node_remove_with_sources(BurinNode *node)
{
  Removal removal = begin_removal();
  doom_node(&removal, node);
  finish_removal(&removal);
}

void
burin_nodes_remove_if_unused(GPtrArray *nodes)
{
  Removal removal = begin_removal();
  for (guint i = 0; i < nodes->len; i++)
    if (burin_object_is_attached(nodes->pdata[i]) && !burin_node_is_used(nodes->pdata[i]))
      doom_node(&removal, nodes->pdata[i]);
  finish_removal(&removal);
}

BurinModel *
burin_model_new_blank(void)
{
  BurinModel *model = burin_model_new();
  int opset = BLANK_OPSET;
  g_autoptr(BurinEntries) opsets = burin_entries_new(1, &(BurinEntry){"", NULL, opset});
  burin_model_set_opsets(model, opsets);
  burin_model_set_ir_version(model, burin_opset_get_ir_version("", opset));
  burin_object_set_text(model, BURIN_TEXT_PRODUCER_NAME, "Burin");
  burin_object_set_text(burin_model_get_graph(model), BURIN_TEXT_NAME, "main");
  return model;
}

BurinNode *
burin_model_find_newest_node(BurinModel *model, guint first_id)
{
  for (guint id = burin_model_get_n_ids(model); id-- > first_id;) {
    gpointer node = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(node) && burin_object_get_id(burin_node_get_graph(node)) < first_id)
      return node;
  }
  return NULL;
}

guint
burin_model_count_nodes(BurinModel *model)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  return nodes->len;
}
