/* Inlines functions and resolved Ifs as ONNX Runtime does, and with the names that it gives. */

#include "profile/placing/burin-flat-graph.h"

/* Past these, calls stay whole. No runtime would have opened such a model. */
#define MOST_INLINED_NODES 500000
#define DEEPEST_INLINING 64

typedef struct {
  BurinFlatGraph *flat;
  BurinAnalysis *analysis;
  GHashTable *ifs;           /* the names of the If kernels */
  GHashTable *op_types;      /* of all kernels */
  gboolean has_inlined_if;   /* one of the If kernels is none of the graphs' own nodes */
  gboolean inlines_branches; /* a kernel is named after a branch */
  guint n_inlined;
} Flattener;

/* One call of a function, or the graphs themselves. */
typedef struct {
  GHashTable *wires; /* BurinValue → BurinWire */
  const char *branch;
  guint depth;
} Frame;

gboolean
burin_word_is_among(const char *word, const char *list)
{
  gsize length = strlen(word);
  while (*list != '\0') {
    gsize span = strcspn(list, " |");
    if (span == length && strncmp(list, word, length) == 0)
      return TRUE;
    list += span + (list[span] != '\0');
  }
  return FALSE;
}

static void
add_to_table(GHashTable *table, const char *key, gpointer item)
{
  if (!g_hash_table_contains(table, key))
    g_hash_table_insert(table, g_strdup(key), g_ptr_array_new());
  g_ptr_array_add(g_hash_table_lookup(table, key), item);
}

static void
add_name(GHashTable *table, BurinGraph *graph, const char *branch, const char *name, gpointer item)
{
  BurinFunction *function = graph != NULL ? burin_graph_get_function(graph) : NULL;
  g_autoptr(GString) key = g_string_new(branch);

  if (function != NULL)
    g_string_append_printf(key, "_inlfunc_%s_", burin_function_get_name(function));
  add_to_table(table, g_string_append(key, name)->str, item);
}

static void
bind_value(Flattener *self, const Frame *frame, BurinValue *value, BurinWire *wire)
{
  g_hash_table_insert(frame->wires, value, wire);
  add_name(self->flat->wires_by_name, burin_value_get_graph(value), frame->branch,
           burin_value_get_name(value), wire);
}

static BurinWire *
add_wire(Flattener *self, const Frame *frame, BurinValue *value)
{
  BurinWire *wire = g_new0(BurinWire, 1);
  wire->readers = g_ptr_array_new();
  wire->type = burin_analysis_get_value_type(self->analysis, value);
  g_ptr_array_add(self->flat->wires, wire);
  bind_value(self, frame, value, wire);
  return wire;
}

/* A value that no site makes is an input, a weight, or one of an outer graph. */
static BurinWire *
get_wire(Flattener *self, const Frame *frame, BurinValue *value)
{
  BurinWire *wire = g_hash_table_lookup(frame->wires, value);
  if (wire == NULL) {
    wire = add_wire(self, &(Frame){.wires = frame->wires}, value);
    wire->is_constant = burin_value_is_initializer(value) ||
                        burin_node_is(burin_value_get_producer(value), "Constant");
    wire->is_static = wire->is_constant;
  }
  return wire;
}

static BurinSite *
add_site(Flattener *self, const Frame *frame, BurinNode *node)
{
  BurinSite *site = g_new(BurinSite, 1);
  *site = (BurinSite){
      .node = node,
      .op_type = burin_node_get_op_type(node),
      .order = self->flat->sites->len,
      .node_index = -1,
      .branch = frame->branch,
      .inputs = g_ptr_array_new(),
      .outputs = g_ptr_array_new(),
  };
  g_ptr_array_add(self->flat->sites, site);
  return site;
}

static void
add_input(BurinSite *site, BurinWire *wire)
{
  g_ptr_array_add(site->inputs, wire);
  if (wire->readers->len == 0 || wire->readers->pdata[wire->readers->len - 1] != site)
    g_ptr_array_add(wire->readers, site);
}

/* Call it after the inputs are added. */
static void
add_output(Flattener *self, const Frame *frame, BurinSite *site, BurinValue *value)
{
  /* The runtime leaves a weight's DequantizeLinear in place, to fuse it with what follows. */
  gboolean folds =
      !g_str_equal(site->op_type, "DequantizeLinear") && !g_str_has_prefix(site->op_type, "Random");
  BurinWire *wire = add_wire(self, frame, value);

  wire->producer = site;
  wire->is_constant = wire->is_static = folds;
  for (guint i = 0; i < site->inputs->len; i++) {
    const BurinWire *input = site->inputs->pdata[i];
    wire->is_constant = wire->is_constant && input->is_constant;
    wire->is_static = wire->is_static && input->is_static;
  }
  site->is_static = wire->is_static =
      wire->is_static || burin_word_is_among(site->op_type, "Shape Size");
  g_ptr_array_add(site->outputs, wire);
}

static void
add_node(Flattener *self, const Frame *frame, BurinNode *node, gint64 node_index)
{
  BurinSite *site = add_site(self, frame, node);
  g_autoptr(GPtrArray) reads = burin_node_dup_reads(node);

  site->node_index = node_index;
  self->flat->n_numbered = MAX(self->flat->n_numbered, node_index + 1);
  site->is_transparent = burin_node_is(node, "Identity") || burin_node_is(node, "Dropout");
  for (guint i = 0; i < reads->len; i++)
    add_input(site, get_wire(self, frame, reads->pdata[i]));
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) != NULL)
      add_output(self, frame, site, burin_node_get_output(node, i));

  add_to_table(self->flat->sites_by_op_type, site->op_type, site);
  if (burin_node_get_name(node)[0] != '\0' && frame->branch == NULL) {
    add_name(self->flat->sites_by_name, burin_node_get_graph(node), NULL, burin_node_get_name(node),
             site);
  } else if (node_index >= 0) {
    g_autofree char *name = g_strdup_printf("%s_%" G_GINT64_FORMAT, site->op_type, node_index);
    add_to_table(self->flat->sites_by_name, name, site);
  }
}

static void add_graph(Flattener *self, const Frame *frame, BurinGraph *graph);

static void
inline_call(Flattener *self, const Frame *frame, BurinNode *node)
{
  BurinGraph *body = burin_function_get_body(burin_node_get_callee(node));
  g_autoptr(GHashTable) wires = g_hash_table_new(NULL, NULL);
  Frame inner = {.wires = wires, .branch = frame->branch, .depth = frame->depth + 1};

  for (guint i = 0; burin_graph_get_input(body, i) != NULL; i++)
    if (burin_node_get_input(node, i) != NULL)
      g_hash_table_insert(wires, burin_graph_get_input(body, i),
                          get_wire(self, frame, burin_node_get_input(node, i)));
  add_graph(self, &inner, body);
  for (guint i = 0; burin_graph_get_output(body, i) != NULL; i++)
    if (burin_node_get_output(node, i) != NULL)
      bind_value(self, frame, burin_node_get_output(node, i),
                 get_wire(self, &inner, burin_graph_get_output(body, i)));
}

/* 0 or 1 if the condition is a stored one, and else -1. */
static int
get_condition(BurinNode *node)
{
  BurinValue *value = burin_node_get_input(node, 0);
  if (value == NULL)
    return -1;

  BurinNode *producer = burin_value_get_producer(value);
  BurinWeight *weight = burin_value_get_weight(value);
  BurinAttribute *stored =
      burin_node_is(producer, "Constant") ? burin_node_find_attribute(producer, "value") : NULL;
  if (stored != NULL && burin_attribute_get_kind(stored) == BURIN_ATTRIBUTE_TENSOR &&
      burin_attribute_get_count(stored) == 1)
    weight = burin_attribute_get_weight(stored, 0);
  if (weight == NULL || burin_weight_get_dtype(weight) != BURIN_DTYPE_BOOL ||
      burin_weight_get_count(weight) != 1)
    return -1;

  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);
  return tensor != NULL ? burin_tensor_get_int(tensor, 0) != 0 : -1;
}

/* Where the runtime has computed the condition, both branches are offered to the kernels. A site
 * for each output then joins them. */
static void
inline_if(Flattener *self, const Frame *frame, BurinNode *node)
{
  int condition = get_condition(node);
  g_autoptr(GPtrArray) branches = g_ptr_array_new();

  for (guint i = 0; burin_node_get_subgraph(node, i) != NULL; i++) {
    BurinGraph *graph = burin_node_get_subgraph(node, i);
    gboolean is_then = g_str_equal(burin_graph_get_attribute_name(graph), "then_branch");
    const char *prefix = is_then ? "_if_then_branch_" : "_if_else_branch_";
    if (condition >= 0 && condition != is_then)
      continue;
    add_graph(self, &(Frame){.wires = frame->wires, .branch = prefix, .depth = frame->depth + 1},
              graph);
    g_ptr_array_add(branches, graph);
  }
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    if (burin_node_get_output(node, i) == NULL)
      continue;
    BurinSite *join = add_site(self, frame, node);
    join->is_transparent = TRUE;
    for (guint j = 0; j < branches->len; j++)
      if (burin_graph_get_output(branches->pdata[j], i) != NULL)
        add_input(join, get_wire(self, frame, burin_graph_get_output(branches->pdata[j], i)));
    add_output(self, frame, join, burin_node_get_output(node, i));
  }
}

/* Whether it is an If that ran under its name, or else under its number. */
static gboolean
ran_as_if(Flattener *self, BurinNode *node, gint64 node_index)
{
  g_autofree char *numbered = g_strdup_printf("If_%" G_GINT64_FORMAT, node_index);
  const char *name = burin_node_get_name(node);
  return burin_node_is(node, "If") &&
         g_hash_table_contains(self->ifs, name[0] != '\0' ? name : numbered);
}

static gboolean
is_resolved_if(Flattener *self, BurinNode *node, gint64 node_index)
{
  if (!burin_node_is(node, "If"))
    return FALSE;
  if (node_index >= 0 && burin_graph_get_function(burin_node_get_graph(node)) == NULL &&
      !g_hash_table_contains(self->ifs, ""))
    return !ran_as_if(self, node, node_index);
  /* The names do not tell, so it has stayed if there is a kernel that could be it. */
  return !self->has_inlined_if || (self->inlines_branches && get_condition(node) >= 0);
}

/* The runtime turns Constant nodes into weights, and numbers the others in the file's order. */
static GHashTable *
number_nodes(BurinGraph *graph)
{
  GHashTable *numbers = g_hash_table_new(NULL, NULL);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (!burin_node_is(node, "Constant"))
      g_hash_table_insert(numbers, node, GUINT_TO_POINTER(g_hash_table_size(numbers)));
  return numbers;
}

static guint
count_own_ifs(Flattener *self, GPtrArray *graphs)
{
  guint count = 0;
  for (guint i = 0; i < graphs->len; i++) {
    gint64 node_index = 0;
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      count +=
          burin_graph_get_function(graphs->pdata[i]) == NULL && ran_as_if(self, node, node_index);
      node_index += !burin_node_is(node, "Constant");
    }
  }
  return count;
}

static void
add_graph(Flattener *self, const Frame *frame, BurinGraph *graph)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  g_autoptr(GHashTable) numbers = number_nodes(graph);

  self->n_inlined += frame->depth > 0 ? nodes->len : 0;
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    gboolean is_numbered = frame->depth == 0 && g_hash_table_contains(numbers, node);
    gint64 node_index =
        is_numbered ? (gint64)GPOINTER_TO_UINT(g_hash_table_lookup(numbers, node)) : -1;
    gboolean has_room = self->n_inlined < MOST_INLINED_NODES && frame->depth < DEEPEST_INLINING;

    /* A runtime that has a kernel for the function, or runs it whole, logs the call itself. */
    if (has_room && burin_node_get_callee(node) != NULL &&
        !g_hash_table_contains(self->op_types, burin_node_get_op_type(node)))
      inline_call(self, frame, node);
    else if (has_room && is_resolved_if(self, node, node_index))
      inline_if(self, frame, node);
    else
      add_node(self, frame, node, node_index);
  }
}

static void
site_free(gpointer data)
{
  BurinSite *site = data;
  g_ptr_array_unref(site->inputs);
  g_ptr_array_unref(site->outputs);
  g_free(site);
}

static void
wire_free(gpointer data)
{
  g_ptr_array_unref(((BurinWire *)data)->readers);
  g_free(data);
}

static GHashTable *
table_new(void)
{
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

BurinFlatGraph *
burin_flat_graph_new(GPtrArray *graphs, GPtrArray *kernels, BurinAnalysis *analysis)
{
  BurinFlatGraph *flat = g_new(BurinFlatGraph, 1);
  *flat = (BurinFlatGraph){
      .sites = g_ptr_array_new_with_free_func(site_free),
      .wires = g_ptr_array_new_with_free_func(wire_free),
      .sites_by_name = table_new(),
      .wires_by_name = table_new(),
      .sites_by_op_type = table_new(),
  };
  g_autoptr(GHashTable) ifs = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) op_types = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) wires = g_hash_table_new(NULL, NULL);
  Flattener self = {.flat = flat, .analysis = analysis, .ifs = ifs, .op_types = op_types};
  Frame frame = {.wires = wires};

  for (guint i = 0; i < kernels->len; i++) {
    BurinLoggedKernel *kernel = kernels->pdata[i];
    if (g_str_equal(kernel->op_type, "If"))
      g_hash_table_add(ifs, kernel->name);
    g_hash_table_add(op_types, kernel->op_type);
    self.inlines_branches = self.inlines_branches || g_str_has_prefix(kernel->name, "_if_");
  }
  self.has_inlined_if = count_own_ifs(&self, graphs) < g_hash_table_size(ifs);
  for (guint i = 0; i < graphs->len; i++) {
    add_graph(&self, &frame, graphs->pdata[i]);
    for (guint j = 0; burin_graph_get_output(graphs->pdata[i], j) != NULL; j++)
      get_wire(&self, &frame, burin_graph_get_output(graphs->pdata[i], j))->is_kept = TRUE;
  }
  return flat;
}

void
burin_flat_graph_free(BurinFlatGraph *self)
{
  g_ptr_array_unref(self->sites);
  g_ptr_array_unref(self->wires);
  g_hash_table_unref(self->sites_by_name);
  g_hash_table_unref(self->wires_by_name);
  g_hash_table_unref(self->sites_by_op_type);
  g_free(self);
}

GPtrArray *
burin_flat_graph_look_up(GHashTable *table, const char *name)
{
  GPtrArray *found = g_hash_table_lookup(table, name);
  const char *token = strstr(name, "_token_");
  if (found != NULL || token == NULL || strstr(name, "_inlfunc_") == NULL)
    return found;

  const char *number = token + strlen("_token_");
  g_autoptr(GString) plain = g_string_new_len(name, token - name);
  g_string_append(plain, number + strspn(number, "0123456789"));
  return g_hash_table_lookup(table, plain->str);
}

BurinWire *
burin_flat_graph_find_wire(BurinFlatGraph *self, const char *name)
{
  GPtrArray *wires = burin_flat_graph_look_up(self->wires_by_name, name);
  if (wires == NULL && g_str_has_prefix(name, BURIN_WIDENED_PREFIX))
    wires = burin_flat_graph_look_up(self->wires_by_name, name + strlen(BURIN_WIDENED_PREFIX));
  return wires != NULL && wires->len == 1 ? wires->pdata[0] : NULL;
}

static int
compare_sites(gconstpointer a, gconstpointer b)
{
  guint first = (*(BurinSite *const *)a)->order;
  guint second = (*(BurinSite *const *)b)->order;
  return (first > second) - (first < second);
}

void
burin_sites_sort(GPtrArray *sites)
{
  g_ptr_array_sort(sites, compare_sites);
}
