/* The order in which a graph's nodes can run. */

#include "model/burin-model-private.h"

#include <string.h>

typedef enum { UNSEEN, OPEN, PLACED, STUCK } Mark;

typedef struct {
  BurinNode *node;
  GPtrArray *captures;
  guint next;
  gboolean stuck;
} NodeVisit;

/* A depth-first walk with its own stack, since a chain of nodes may be very long. */
typedef struct {
  BurinList *nodes;
  guint8 *marks;
  GArray *stack;
  GPtrArray *placed, *cycle;
} Walk;

static guint8 *
mark_of(Walk *walk, BurinNode *node)
{
  return &walk->marks[burin_list_find(walk->nodes, node)];
}

static void
open_node(Walk *walk, BurinNode *node)
{
  NodeVisit visit = {node, burin_node_get_subgraph(node, 0) ? g_ptr_array_new() : NULL};
  if (visit.captures)
    burin_node_collect_captures(node, visit.captures);
  *mark_of(walk, node) = OPEN;
  g_array_append_val(walk->stack, visit);
}

static void
note_cycle(Walk *walk, BurinNode *start)
{
  if (walk->cycle)
    return;
  /* The stack runs from consumers to producers, against the flow. */
  walk->cycle = g_ptr_array_new();
  g_ptr_array_add(walk->cycle, start);
  for (guint i = walk->stack->len - 1; g_array_index(walk->stack, NodeVisit, i).node != start; i--)
    g_ptr_array_add(walk->cycle, g_array_index(walk->stack, NodeVisit, i).node);
}

static void
advance(Walk *walk)
{
  NodeVisit *visit = &g_array_index(walk->stack, NodeVisit, walk->stack->len - 1);
  guint n_inputs = burin_node_get_n_inputs(visit->node);
  for (; visit->next < n_inputs + (visit->captures ? visit->captures->len : 0); visit->next++) {
    BurinNode *producer = burin_value_get_producer(
        visit->next < n_inputs ? burin_node_get_input(visit->node, visit->next)
                               : visit->captures->pdata[visit->next - n_inputs]);
    Mark mark =
        producer && producer->object.list == walk->nodes ? *mark_of(walk, producer) : PLACED;
    if (mark == UNSEEN) {
      open_node(walk, producer);
      return;
    }
    if (mark == OPEN)
      note_cycle(walk, producer);
    visit->stuck |= mark != PLACED;
  }
  *mark_of(walk, visit->node) = visit->stuck ? STUCK : PLACED;
  if (!visit->stuck)
    g_ptr_array_add(walk->placed, visit->node);
  g_clear_pointer(&visit->captures, g_ptr_array_unref);
  g_array_set_size(walk->stack, walk->stack->len - 1);
}

static GPtrArray *
sort(BurinGraph *graph, guint *n_sorted, GPtrArray **cycle)
{
  BurinList *nodes = burin_graph_get_nodes(graph);
  /* An edit and its analyses ask about ten times, and nearly every graph is in order. */
  guint64 stamp = graph->object.model->revision + 1;
  if (graph->in_order_at == stamp) {
    if (n_sorted)
      *n_sorted = nodes->items->len;
    *cycle = NULL;
    GPtrArray *copy = g_ptr_array_sized_new(nodes->items->len);
    g_ptr_array_extend(copy, nodes->items, NULL, NULL);
    return copy;
  }
  g_autofree guint8 *marks = g_new0(guint8, burin_list_length(nodes) + 1);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(NodeVisit));
  Walk walk = {nodes, marks, stack, g_ptr_array_sized_new(burin_list_length(nodes))};

  BURIN_FOR_EACH (BurinNode, node, nodes) {
    if (*mark_of(&walk, node) == UNSEEN)
      open_node(&walk, node);
    while (stack->len > 0)
      advance(&walk);
  }
  if (n_sorted)
    *n_sorted = walk.placed->len;
  for (guint i = 0; walk.cycle && i < burin_list_length(nodes); i++)
    if (marks[i] == STUCK)
      g_ptr_array_add(walk.placed, burin_list_at(nodes, i));
  if (!walk.cycle && walk.placed->len > 0 &&
      memcmp(walk.placed->pdata, nodes->items->pdata, walk.placed->len * sizeof(gpointer)) == 0)
    graph->in_order_at = stamp;
  *cycle = walk.cycle;
  return walk.placed;
}

GPtrArray *
burin_graph_dup_sorted_nodes(BurinGraph *self, guint *n_sorted)
{
  g_autoptr(GPtrArray) cycle = NULL;
  return sort(self, n_sorted, &cycle);
}

GPtrArray *
burin_graph_dup_cycle(BurinGraph *self)
{
  GPtrArray *cycle;
  g_ptr_array_unref(sort(self, NULL, &cycle));
  return cycle;
}
