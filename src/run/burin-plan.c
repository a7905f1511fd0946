/* Chooses the nodes that a run needs, orders them, and finds each value's last use. */

#include "run/burin-plan.h"

#include "run/burin-unknown-operators.h"

static guint
id_of(gpointer object)
{
  return object ? burin_object_get_id(object) : 0;
}

static void require_callers(GPtrArray *graphs, BurinFunction *function, guint8 *marks);

static void
require_node(GPtrArray *graphs, BurinNode *node, guint8 *marks)
{
  for (; node && !(marks[id_of(node)] & BURIN_PLAN_REQUIRED);
       node = burin_graph_get_owner(burin_node_get_graph(node))) {
    marks[id_of(node)] |= BURIN_PLAN_REQUIRED;
    if (burin_graph_get_owner(burin_node_get_graph(node)) == NULL)
      require_callers(graphs, burin_graph_get_function(burin_node_get_graph(node)), marks);
  }
}

static void
require_callers(GPtrArray *graphs, BurinFunction *function, guint8 *marks)
{
  for (guint i = 0; function && i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      if (burin_node_get_callee(node) == function)
        require_node(graphs, node, marks);
}

void
burin_plan_mark_required(BurinModel *model, guint8 *marks)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  guint n_ids = burin_model_get_n_ids(model);
  for (guint id = 0; id < n_ids; id++)
    marks[id] &= ~BURIN_PLAN_REQUIRED;
  for (guint id = 0; id < n_ids; id++) {
    if ((marks[id] & (BURIN_PLAN_WANTED | BURIN_PLAN_GIVEN)) != BURIN_PLAN_WANTED)
      continue;
    BurinValue *value = burin_model_lookup(model, id);
    BurinGraph *graph = value ? burin_value_get_graph(value) : NULL;
    if (graph == NULL)
      continue;
    if (burin_value_get_producer(value))
      require_node(graphs, burin_value_get_producer(value), marks);
    else if (burin_graph_get_owner(graph))
      require_node(graphs, burin_graph_get_owner(graph), marks);
    else
      require_callers(graphs, burin_graph_get_function(graph), marks);
  }
}

static gboolean holds_unknown(BurinNode *node, GHashTable *functions, int depth);

static gboolean
graph_holds_unknown(BurinGraph *graph, GHashTable *functions, int depth)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (holds_unknown(node, functions, depth + 1))
      return TRUE;
  return FALSE;
}

/* @functions remembers the answer for each function, which also ends recursion. */
static gboolean
holds_unknown(BurinNode *node, GHashTable *functions, int depth)
{
  BurinFunction *callee = burin_node_get_callee(node);
  BurinGraph *graph;
  for (guint i = 0; (graph = burin_node_get_subgraph(node, i)); i++)
    if (graph_holds_unknown(graph, functions, depth))
      return TRUE;
  if (callee == NULL)
    return burin_node_is_unknown(node);
  if (depth < BURIN_MAX_NESTING && !g_hash_table_contains(functions, callee)) {
    g_hash_table_insert(functions, callee, NULL);
    if (graph_holds_unknown(burin_function_get_body(callee), functions, depth))
      g_hash_table_insert(functions, callee, callee);
  }
  return g_hash_table_lookup(functions, callee) != NULL;
}

enum { NEEDED = 1 << 0, BLOCKED = 1 << 1, ON_CYCLE = 1 << 2, HELD = 1 << 3 };

static void
need(guint8 *state, const guint8 *marks, BurinValue *value)
{
  if (value && !(marks[id_of(value)] & BURIN_PLAN_GIVEN))
    state[id_of(burin_value_get_producer(value))] |= NEEDED;
}

/* The nodes that have to run, with those that cannot at the end. */
static GPtrArray *
choose_nodes(BurinGraph *graph, const guint8 *marks, gboolean run_all, guint8 *state)
{
  guint n_sorted;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, &n_sorted);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
  gboolean is_main = graph == burin_model_get_graph(burin_object_get_model(graph));
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    if (!is_main)
      need(state, marks, burin_declaration_get_value(output));

  for (guint i = nodes->len; i-- > 0;) {
    guint id = id_of(nodes->pdata[i]);
    if (run_all || (marks[id] & BURIN_PLAN_REQUIRED))
      state[id] |= NEEDED;
    if (i >= n_sorted)
      state[id] |= ON_CYCLE | BLOCKED;
    if (!(state[id] & NEEDED))
      continue;
    burin_node_list_reads(nodes->pdata[i], reads);
    for (guint j = 0; j < reads->len; j++)
      need(state, marks, reads->pdata[j]);
  }

  GPtrArray *chosen = g_ptr_array_new();
  GPtrArray *blocked = g_ptr_array_new();
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    guint8 *own = &state[id_of(node)];
    if (!(*own & NEEDED))
      continue;
    burin_node_list_reads(node, reads);
    for (guint j = 0; j < reads->len; j++)
      if (!(marks[id_of(reads->pdata[j])] & BURIN_PLAN_GIVEN))
        *own |= state[id_of(burin_value_get_producer(reads->pdata[j]))] & BLOCKED;
    if (holds_unknown(node, functions, 0))
      *own |= BLOCKED;
    g_ptr_array_add(*own & BLOCKED ? blocked : chosen, node);
  }
  g_ptr_array_extend_and_steal(chosen, blocked);
  return chosen;
}

static void
append_id(GArray *ids, gpointer object)
{
  guint id = id_of(object);
  g_array_append_val(ids, id);
}

/* Going backwards, the first step to meet a value is its last use. */
static void
release_once(BurinPlan *self, BurinStep *step, BurinValue *value, guint8 *state)
{
  if (value && burin_value_get_graph(value) == self->graph && !(state[id_of(value)] & HELD)) {
    state[id_of(value)] |= HELD;
    append_id(self->ids, value);
    step->n_released++;
  }
}

BurinPlan *
burin_plan_new(BurinGraph *graph, const guint8 *marks, gboolean run_all)
{
  BurinModel *model = burin_object_get_model(graph);
  g_autofree guint8 *state = g_malloc0(burin_model_get_n_ids(model));
  g_autoptr(GPtrArray) nodes = choose_nodes(graph, marks, run_all, state);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  BurinPlan *self = g_new0(BurinPlan, 1);
  self->graph = graph;
  self->n_steps = nodes->len;
  self->steps = g_new0(BurinStep, nodes->len);
  self->ids = g_array_sized_new(FALSE, FALSE, sizeof(guint), 4 * nodes->len + 1);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    if (graph != burin_model_get_graph(model))
      state[id_of(burin_declaration_get_value(output))] |= HELD;

  for (guint i = nodes->len; i-- > 0;) {
    BurinNode *node = nodes->pdata[i];
    BurinStep *step = &self->steps[i];
    *step = (BurinStep){
        .node = node,
        .node_id = id_of(node),
        .n_inputs = burin_node_get_n_inputs(node),
        .n_outputs = burin_node_get_n_outputs(node),
        .on_cycle = (state[id_of(node)] & ON_CYCLE) != 0,
        .callee = burin_node_get_callee(node),
    };
    for (guint j = 0; j < step->n_inputs; j++)
      append_id(self->ids, burin_node_get_input(node, j));
    for (guint j = 0; j < step->n_outputs; j++)
      append_id(self->ids, burin_node_get_output(node, j));
    burin_node_list_reads(node, reads);
    for (guint j = 0; j < reads->len; j++)
      release_once(self, step, reads->pdata[j], state);
    for (guint j = 0; j < step->n_outputs; j++)
      release_once(self, step, burin_node_get_output(node, j), state);
  }
  guint *next = (guint *)self->ids->data;
  for (guint i = nodes->len; i-- > 0;) {
    BurinStep *step = &self->steps[i];
    step->inputs = next;
    step->outputs = step->inputs + step->n_inputs;
    step->released = step->outputs + step->n_outputs;
    next = step->released + step->n_released;
  }
  return self;
}

void
burin_plan_free(BurinPlan *self)
{
  for (guint i = 0; i < self->n_steps; i++) {
    g_clear_pointer(&self->steps[i].bodies, g_ptr_array_unref);
    burin_operation_free(self->steps[i].operation);
    g_clear_pointer(&self->steps[i].bindings, g_ptr_array_unref);
  }
  g_array_unref(self->ids);
  g_free(self->steps);
  g_free(self);
}
