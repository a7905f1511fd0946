/* Carries ranges through graphs, loops and calls. The rules are in burin-range-rules.c. */
#include "edit/precision/burin-ranges.h"

#include "edit/precision/burin-operator-roles.h"
#include "edit/precision/burin-range-arithmetic.h"

#include <glib/gi18n-lib.h>

/* Calls inside calls, and loops inside loops, multiply the work. */
#define VISITS_PER_OBJECT 64
#define MIN_VISITS 4000000
/* A state that still grows after this many iterations is taken to grow to RUNAWAY_MAGNITUDE. */
#define LOOP_ROUNDS 2
#define RUNAWAY_MAGNITUDE 1e12

typedef struct {
  const BurinFlow *flow;
  const BurinFloatFormat *format;
  GCancellable *cancellable;
  gint64 visits_left;
  int depth;
  /* By id. */
  BurinValueRange *current; /* in this call or iteration */
  BurinValueRange *overall;
  guint8 *is_visited; /* of values and graphs */
} RangeWalk;

static BurinValueRange *
current_of(RangeWalk *self, BurinValue *value)
{
  return &self->current[burin_object_get_id(value)];
}

/* Returns whether that is news. */
static gboolean
set_range(RangeWalk *self, BurinValue *value, BurinValueRange range)
{
  guint id = burin_object_get_id(value);
  burin_value_range_mark_nearly_whole(&range, self->format);
  gboolean is_news = !self->is_visited[id] || !burin_value_range_equal(&self->current[id], &range);
  self->current[id] = range;
  self->overall[id] =
      self->is_visited[id] ? burin_value_range_join(&self->overall[id], &range) : range;
  self->is_visited[id] = TRUE;
  return is_news;
}

static BurinValueRange
get_usual_range(RangeWalk *self, BurinValue *value)
{
  return burin_value_range_usual(burin_flow_get_dtype(self->flow, value));
}

/* @weight is NULL for a constant that a function's caller gives. */
static BurinValueRange
get_constant_range(RangeWalk *self, BurinValue *value, BurinWeight *weight)
{
  BurinValueRange range = get_usual_range(self, value);
  if (weight && burin_dtype_is_integer(burin_weight_get_dtype(weight)) &&
      burin_dtype_bits(burin_weight_get_dtype(weight)) <= 8) {
    range.traits |= BURIN_RANGE_FIXED; /* Quantised weights are not worth reading. */
  } else if (!weight || !burin_value_range_of_weight(weight, &range)) {
    range.low = -RUNAWAY_MAGNITUDE;
    range.high = RUNAWAY_MAGNITUDE;
    range.belief = BURIN_BELIEF_FAINT;
  }
  return range;
}

static void
visit_plain_node(RangeWalk *self, BurinNode *node)
{
  BurinValue *first = burin_node_get_output(node, 0);
  if (first && burin_node_is(node, "Constant")) {
    g_autoptr(BurinWeight) weight = burin_value_dup_constant(first);
    set_range(self, first, get_constant_range(self, first, weight));
    return;
  }
  gboolean has_rule = burin_node_is_understood(node) && first;
  if (has_rule)
    set_range(self, first, burin_node_infer_range(node, self->flow, self->format, self->current));
  for (guint i = has_rule; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    if (!output)
      continue;
    BurinValue *term = burin_node_get_input(node, 0);
    BurinValue *residual = burin_node_get_input(node, 1);
    if (burin_node_get_operator_traits(node)->adds_residual && term && residual) {
      set_range(self, output,
                burin_value_range_add(*current_of(self, term), *current_of(self, residual),
                                      self->format));
      continue;
    }
    gboolean is_like_first =
        has_rule && (burin_node_is(node, "Split") || burin_node_get_role(node) == BURIN_ROLE_LAYER);
    set_range(self, output,
              is_like_first ? *current_of(self, first) : get_usual_range(self, output));
  }
}

static void visit_graph(RangeWalk *self, BurinGraph *graph);

/* For a graph whose inputs come from outside the model, or from an unknown operator. */
static void
visit_open_graph(RangeWalk *self, BurinGraph *graph)
{
  BurinValue *input;
  for (guint i = 0; (input = burin_graph_get_input(graph, i)); i++) {
    BurinValueRange range = get_usual_range(self, input);
    range.traits |= BURIN_RANGE_RAW;
    set_range(self, input, range);
  }
  visit_graph(self, graph);
}

/* Returns whether the body gets anything that it did not get the last time. */
static gboolean
enter(RangeWalk *self, BurinNode *holder)
{
  gboolean is_news = FALSE;
  const BurinFlowLink *link;
  for (guint i = 0; (link = burin_flow_get_link(self->flow, holder, i)); i++) {
    if (link->kind != BURIN_FLOW_ENTERS)
      continue;
    gboolean is_count = burin_node_is(holder, "Loop") && link->use.index < 2;
    is_news |= set_range(
        self, link->to, is_count ? get_usual_range(self, link->to) : *current_of(self, link->from));
  }
  return is_news;
}

/* Hands the state to the next iteration, and returns whether it has changed. */
static gboolean
carry_state(RangeWalk *self, BurinNode *holder, gboolean is_last)
{
  gboolean is_news = FALSE;
  const BurinFlowLink *link;
  for (guint i = 0; (link = burin_flow_get_link(self->flow, holder, i)); i++) {
    if (link->kind != BURIN_FLOW_RETURNS)
      continue;
    const BurinValueRange *before = current_of(self, link->to);
    BurinValueRange state = burin_value_range_join(before, current_of(self, link->from));
    double magnitude = burin_value_range_magnitude(&state);
    state.traits = (state.traits | BURIN_RANGE_RAW) & ~BURIN_RANGE_FIXED;
    if (is_last && magnitude > burin_value_range_magnitude(before) &&
        magnitude < RUNAWAY_MAGNITUDE) {
      state.low = -RUNAWAY_MAGNITUDE;
      state.high = RUNAWAY_MAGNITUDE;
      state.traits |= BURIN_RANGE_ESTIMATED;
      state.belief = BURIN_BELIEF_FAINT;
    }
    is_news |= set_range(self, link->to, state);
  }
  return is_news;
}

static void
leave(RangeWalk *self, BurinNode *holder)
{
  for (guint i = 0; i < burin_node_get_n_outputs(holder); i++) {
    BurinValue *output = burin_node_get_output(holder, i);
    if (!output)
      continue;
    BurinValueRange range = get_usual_range(self, output);
    const BurinFlowLink *link;
    for (guint j = 0; (link = burin_flow_get_link(self->flow, output, j)); j++) {
      const BurinValueRange *given = current_of(self, link->from);
      range = j == 0 ? *given : burin_value_range_join(&range, given);
    }
    /* A loop that never runs gives its first state. */
    BurinValue *start = burin_node_is(holder, "Loop") ? burin_node_get_input(holder, i + 2) : NULL;
    set_range(self, output,
              start ? burin_value_range_join(&range, current_of(self, start)) : range);
  }
}

static void
visit_holder(RangeWalk *self, BurinNode *holder)
{
  BurinFunction *callee = burin_node_get_callee(holder);
  BurinGraph *body = callee ? burin_function_get_body(callee) : NULL;
  gboolean is_news = enter(self, holder);
  if (body && (is_news || !self->is_visited[burin_object_get_id(body)]))
    visit_graph(self, body);
  for (guint i = 0; !callee && (body = burin_node_get_subgraph(holder, i)); i++) {
    visit_graph(self, body);
    for (int round = 0; round <= LOOP_ROUNDS && carry_state(self, holder, round == LOOP_ROUNDS);
         round++)
      visit_graph(self, body);
  }
  leave(self, holder);
}

static void
visit_graph(RangeWalk *self, BurinGraph *graph)
{
  GPtrArray *nodes = self->flow->sorted_nodes[burin_object_get_id(graph)];
  self->visits_left = self->depth < 2 * BURIN_MAX_NESTING ? self->visits_left - nodes->len : 0;
  self->depth++;
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph)) {
    if (g_cancellable_is_cancelled(self->cancellable))
      break;
    set_range(self, value, get_constant_range(self, value, burin_value_get_weight(value)));
  }
  for (guint i = 0; i < nodes->len && self->visits_left > 0; i++) {
    BurinNode *node = nodes->pdata[i];
    if (g_cancellable_is_cancelled(self->cancellable))
      break;
    if (burin_node_is_holder(node)) {
      visit_holder(self, node);
      continue;
    }
    for (guint j = 0; burin_node_get_subgraph(node, j); j++)
      visit_open_graph(self, burin_node_get_subgraph(node, j));
    visit_plain_node(self, node);
  }
  self->depth--;
  self->is_visited[burin_object_get_id(graph)] = TRUE;
}

BurinValueRange *
burin_flow_dup_ranges(const BurinFlow *flow, const BurinFloatFormat *format,
                      GCancellable *cancellable, GError **error)
{
  g_autofree BurinValueRange *current = g_new(BurinValueRange, flow->n_ids);
  g_autofree BurinValueRange *overall = g_new(BurinValueRange, flow->n_ids);
  g_autofree guint8 *is_visited = g_new0(guint8, flow->n_ids);
  RangeWalk self = {.flow = flow,
                    .format = format,
                    .cancellable = cancellable,
                    .visits_left = MIN_VISITS + (gint64)flow->n_ids * VISITS_PER_OBJECT,
                    .current = current,
                    .overall = overall,
                    .is_visited = is_visited};
  for (guint id = 0; id < flow->n_ids; id++)
    current[id] = overall[id] =
        burin_value_range_usual(flow->types[id] ? flow->types[id]->dtype : 0);

  visit_open_graph(&self, burin_model_get_graph(flow->model));
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(flow->model))
    if (!is_visited[burin_object_get_id(burin_function_get_body(function))])
      visit_open_graph(&self, burin_function_get_body(function));

  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  if (self.visits_left <= 0) {
    burin_fail(error, _("the model’s calls and loops go too deep to follow"));
    return NULL;
  }
  return g_steal_pointer(&overall);
}
