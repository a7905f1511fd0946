/* Items through branches and loops. All items take the same way, since a condition or a number of
 * rounds that depends on them is refused. */
#include "edit/batch/burin-batch-rules.h"

#define SCAN_WITHOUT_BATCH_OPSET 9

static BurinGraph *
get_graph(BurinNode *node, const char *name)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  return attribute ? burin_attribute_get_graph(attribute, 0) : NULL;
}

static guint
count_outputs(BurinGraph *graph)
{
  return graph ? burin_list_length(burin_graph_get_outputs(graph)) : 0;
}

static BurinItems
get_output_items(BurinBatch *self, BurinGraph *graph, guint index)
{
  return burin_batch_get_items(self, burin_graph_get_output(graph, index));
}

static void
go_to_end(BurinBatch *self, BurinGraph *graph)
{
  self->graph = graph;
  self->next = NULL;
}

static void
go_before(BurinBatch *self, BurinNode *node)
{
  self->graph = burin_node_get_graph(node);
  self->next = node;
}

static void
feed_output(BurinBatch *self, BurinGraph *graph, guint index, BurinValue *value)
{
  if (value == burin_graph_get_output(graph, index) || burin_batch_has_failed(self))
    return;
  burin_batch_feed(self, burin_list_at(burin_graph_get_outputs(graph), index), value);
  self->mend = _("gives its results for each item");
}

static void
follow_body(BurinBatch *self, BurinGraph *graph)
{
  burin_batch_follow_graph(self, graph);
  for (guint i = 0; i < count_outputs(graph) && !burin_batch_has_failed(self); i++)
    feed_output(self, graph, i, burin_batch_get_for_one(self, burin_graph_get_output(graph, i)));
}

static void
arrange_output(BurinBatch *self, BurinGraph *graph, guint index, BurinItems wanted)
{
  go_to_end(self, graph);
  BurinValue *output = burin_graph_get_output(graph, index);
  feed_output(self, graph, index,
              burin_batch_arrange_like(self, burin_graph_get_owner(graph), output, wanted));
}

/* What is known of a value that outlasts the facts inside the body, which inference renews. */
typedef struct {
  BurinItems items;
  BurinType *type;
} Carried;

static void
clear_carried(gpointer carried)
{
  burin_type_unref(((Carried *)carried)->type);
}

static GArray *
new_carried_array(guint count)
{
  GArray *array = g_array_new(FALSE, TRUE, sizeof(Carried));
  g_array_set_clear_func(array, clear_carried);
  return g_array_set_size(array, count);
}

static void
set_carried_type(Carried *carried, BurinType *taken)
{
  burin_type_unref(carried->type);
  carried->type = taken;
}

static void
describe_as(BurinBatch *self, BurinValue *value, const Carried *carried)
{
  burin_analysis_set_value_type(self->types, value, carried->type);
  burin_batch_set_items(self, value, carried->items);
}

static BurinType *
get_type(BurinBatch *self, BurinValue *value)
{
  return burin_analysis_get_value_type(self->types, value);
}

static void
finish_with(BurinBatch *self, BurinNode *node, GArray *results)
{
  go_before(self, node);
  burin_batch_finish(self, node, (BurinItems){.kind = BURIN_ITEMS_SHARED});
  for (guint i = 0; i < results->len && !burin_batch_has_failed(self); i++) {
    const Carried *carried = &g_array_index(results, Carried, i);
    BurinValue *result = burin_node_get_output(node, i);
    if (!result || !burin_items_are_held(carried->items))
      continue;
    if (carried->type && (carried->type->rank >= 0 || carried->type->item))
      describe_as(self, result, carried);
    else
      burin_batch_set_items(self, result, carried->items);
  }
}

/* A layout that both values can have. */
static BurinItems
find_common_layout(BurinBatch *self, BurinValue *a, BurinValue *b)
{
  BurinItems first = burin_batch_get_items(self, a);
  BurinItems second = burin_batch_get_items(self, b);
  if (!burin_items_are_held(first))
    return burin_items_are_held(second) ? find_common_layout(self, b, a)
                                        : (BurinItems){.kind = BURIN_ITEMS_SHARED};
  return burin_batch_can_lie(self, b, first) ? first : burin_items_stacked();
}

void
burin_follow_if(BurinBatch *self, BurinNode *node)
{
  BurinGraph *branches[] = {get_graph(node, "then_branch"), get_graph(node, "else_branch")};
  guint n_results = burin_node_get_n_outputs(node);
  if (count_outputs(branches[0]) != n_results || count_outputs(branches[1]) != n_results) {
    burin_batch_refuse(self, _("its inputs or outputs do not fit its operator"));
    return;
  }
  follow_body(self, branches[0]);
  follow_body(self, branches[1]);
  g_autoptr(GArray) results = new_carried_array(n_results);
  for (guint i = 0; i < n_results && !burin_batch_has_failed(self); i++) {
    Carried *result = &g_array_index(results, Carried, i);
    result->items = find_common_layout(self, burin_graph_get_output(branches[0], i),
                                       burin_graph_get_output(branches[1], i));
    arrange_output(self, branches[0], i, result->items);
    arrange_output(self, branches[1], i, result->items);
    result->type = burin_type_either(get_type(self, burin_graph_get_output(branches[0], i)),
                                     get_type(self, burin_graph_get_output(branches[1], i)));
  }
  finish_with(self, node, results);
}

/* A Loop or a Scan. */
typedef struct {
  BurinNode *node;
  BurinGraph *body;
  guint first_state;  /* among the inputs of the node and of the body */
  guint first_result; /* among the outputs of the body */
  guint n_states;
  GArray *results; /* of Carried: what is supposed of each state, and then the gathered outputs */
} Repetition;

static void
enter_states(BurinBatch *self, const Repetition *loop)
{
  for (guint i = 0; i < loop->n_states && !burin_batch_has_failed(self); i++) {
    Carried *state = &g_array_index(loop->results, Carried, i);
    guint slot = loop->first_state + i;
    go_before(self, loop->node);
    BurinValue *initial = burin_batch_arrange_like(
        self, loop->node, burin_node_get_input(loop->node, slot), state->items);
    burin_batch_set_input(self, loop->node, slot, initial);
    if (!state->type)
      state->type = burin_type_ref(get_type(self, initial));
    describe_as(self, burin_graph_get_input(loop->body, slot), state);
  }
}

/* Returns whether the body gives the state as was supposed. If not, it supposes less. */
static gboolean
confirm_state(BurinBatch *self, const Repetition *loop, guint index)
{
  Carried *state = &g_array_index(loop->results, Carried, index);
  BurinValue *initial = burin_node_get_input(loop->node, loop->first_state + index);
  BurinValue *next = burin_graph_get_output(loop->body, loop->first_result + index);
  BurinItems given = burin_batch_get_items(self, next);
  gboolean was_empty = state->items.is_empty;
  if (was_empty && !given.is_empty) {
    state->items = given;
    set_carried_type(state, burin_type_ref(get_type(self, next)));
    return FALSE;
  }
  gboolean was_held = burin_items_are_held(state->items);
  if (was_held ? !burin_batch_can_lie(self, next, state->items) : burin_items_are_held(given)) {
    state->items = was_held ? burin_items_stacked() : find_common_layout(self, initial, next);
    set_carried_type(state, NULL);
    return FALSE;
  }
  arrange_output(self, loop->body, loop->first_result + index, state->items);
  next = burin_graph_get_output(loop->body, loop->first_result + index);
  BurinType *common = burin_type_either(state->type, get_type(self, next));
  if (state->type && !common)
    common = burin_type_new(state->type->kind, state->type->dtype, NULL, -1, NULL);
  gboolean holds = burin_type_equal(common, state->type);
  set_carried_type(state, common);
  return holds;
}

/* A state that starts shared may come to hold items, and its sizes may change from round to round.
 * So the body is followed on a supposition, which is weakened until the body bears it out. */
static void
follow_rounds(BurinBatch *self, const Repetition *loop)
{
  for (guint i = 0; i < loop->n_states; i++)
    g_array_index(loop->results, Carried, i).items =
        burin_batch_get_operand_items(self, loop->node, loop->first_state + i);
  for (gboolean holds = FALSE; !holds && !burin_batch_has_failed(self);) {
    BurinBatchTrial trial = burin_batch_begin_trial(self);
    enter_states(self, loop);
    follow_body(self, loop->body);
    holds = TRUE;
    for (guint i = 0; i < loop->n_states && !burin_batch_has_failed(self); i++)
      holds &= confirm_state(self, loop, i);
    burin_batch_end_trial(self, trial, holds);
  }
}

/* What the body gives in each round, gathered along a new axis at @position. */
static void
describe_gathered(BurinBatch *self, const Repetition *loop, guint index, int position)
{
  BurinValue *each = burin_graph_get_output(loop->body, loop->first_result + index);
  BurinItems items = burin_batch_get_items(self, each);
  if (burin_items_are_held(items))
    g_array_index(loop->results, Carried, index).items =
        burin_items_on_axis(items, items.axis + (position <= items.axis));
}

static void
finish_repetition(BurinBatch *self, const Repetition *loop)
{
  guint n_results = loop->results->len;
  g_autofree gboolean *is_stacked = g_new0(gboolean, n_results + 1);
  for (guint i = loop->n_states; i < n_results; i++)
    is_stacked[i] =
        get_output_items(self, loop->body, loop->first_result + i).kind == BURIN_ITEMS_STACKED;
  finish_with(self, loop->node, loop->results);
  for (guint i = 0; i < n_results && !burin_batch_has_failed(self); i++)
    if (is_stacked[i] && burin_node_get_output(loop->node, i))
      burin_batch_bring_forward(self, burin_node_get_output(loop->node, i),
                                g_array_index(loop->results, Carried, i).items.axis);
}

static gboolean
check_repetition(BurinBatch *self, const Repetition *loop)
{
  guint n_inputs = MAX(burin_node_get_n_inputs(loop->node), loop->first_state);
  gboolean fits = loop->body && burin_list_length(burin_graph_get_inputs(loop->body)) == n_inputs &&
                  loop->n_states <= MIN(loop->results->len, n_inputs) &&
                  count_outputs(loop->body) == loop->first_result + loop->results->len;
  for (guint i = loop->first_state; i < n_inputs; i++)
    fits = fits && burin_node_get_input(loop->node, i);
  return fits || burin_batch_refuse(self, _("its inputs or outputs do not fit its operator"));
}

void
burin_follow_loop(BurinBatch *self, BurinNode *node)
{
  g_autoptr(GArray) results = new_carried_array(burin_node_get_n_outputs(node));
  Repetition loop = {
      .node = node,
      .body = get_graph(node, "body"),
      .first_state = 2,
      .first_result = 1,
      .n_states = MAX(burin_node_get_n_inputs(node), 2) - 2,
      .results = results,
  };
  if (!check_repetition(self, &loop))
    return;
  /* Gives the number of the round and the condition their types. */
  burin_analysis_add_node(self->types, node);
  follow_rounds(self, &loop);
  if (burin_items_are_held(get_output_items(self, loop.body, 0)) && !self->error)
    burin_batch_refuse(self, _("it takes one “%s” for all items, but that depends on them"),
                       burin_value_get_name(burin_graph_get_output(loop.body, 0)));
  for (guint i = loop.n_states; i < results->len; i++)
    describe_gathered(self, &loop, i, 0);
  finish_repetition(self, &loop);
}

/* One of a Scan's lists of axes, which are all 0 if it is absent. */
static gint64 *
dup_scan_axes(BurinNode *node, const char *name, guint count)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  const gint64 *given = attribute ? burin_attribute_get_ints(attribute) : NULL;
  gint64 *axes = g_new0(gint64, count + 1);
  for (guint i = 0; given && i < MIN(count, burin_attribute_get_count(attribute)); i++)
    axes[i] = CLAMP(given[i], -BURIN_MAX_RANK, BURIN_MAX_RANK);
  return axes;
}

/* Returns the axis to scan along now. */
static int
enter_scanned(BurinBatch *self, const Repetition *loop, guint slot, int axis)
{
  BurinValue *whole = burin_node_get_input(loop->node, slot);
  BurinSizes shape = burin_batch_get_shape(self, whole);
  BurinItems items = burin_batch_get_items(self, whole);
  int own = axis < 0 ? axis + shape.rank : axis;
  if (!burin_items_are_held(items))
    return axis;
  if (own < 0 || own >= shape.rank) {
    burin_batch_refuse(self, _("the shape of “%s” is not known"), burin_value_get_name(whole));
    return axis;
  }
  if (items.kind == BURIN_ITEMS_MERGED && items.axis != own) {
    items.axis -= items.axis > own;
  } else if (burin_batch_may_separate(self, loop->node)) {
    burin_batch_set_input(self, loop->node, slot, burin_batch_stack(self, whole));
    items = burin_items_stacked();
    axis = own + 1;
  }
  shape.rank--;
  for (int i = own; i < shape.rank; i++)
    shape.dims[i] = shape.dims[i + 1];
  burin_batch_describe(self, burin_graph_get_input(loop->body, slot), items, &shape);
  return axis;
}

static void
enter_all_scanned(BurinBatch *self, const Repetition *loop)
{
  guint count = burin_node_get_n_inputs(loop->node) - loop->n_states;
  g_autofree gint64 *axes = dup_scan_axes(loop->node, "scan_input_axes", count);
  gboolean changed = FALSE;
  for (guint i = 0; i < count; i++) {
    int axis = enter_scanned(self, loop, loop->n_states + i, axes[i]);
    changed |= axis != axes[i];
    axes[i] = axis;
  }
  if (changed) {
    burin_node_set_ints(loop->node, "scan_input_axes", count, axes);
    self->mend = _("works on each item");
  }
}

static void
describe_all_gathered(BurinBatch *self, const Repetition *loop)
{
  guint count = loop->results->len - loop->n_states;
  g_autofree gint64 *axes = dup_scan_axes(loop->node, "scan_output_axes", count);
  gboolean changed = FALSE;
  for (guint i = 0; i < count; i++) {
    BurinValue *each = burin_graph_get_output(loop->body, loop->n_states + i);
    int rank = burin_batch_get_shape(self, each).rank;
    if (axes[i] < 0 && rank < 0)
      burin_batch_refuse(self, _("the shape of “%s” is not known"), burin_value_get_name(each));
    axes[i] += axes[i] < 0 ? rank + 1 : 0;
    if (burin_batch_get_items(self, each).kind == BURIN_ITEMS_STACKED) {
      axes[i]++;
      changed = TRUE;
    }
    describe_gathered(self, loop, loop->n_states + i, axes[i]);
  }
  if (changed)
    burin_node_set_ints(loop->node, "scan_output_axes", count, axes);
}

void
burin_follow_scan(BurinBatch *self, BurinNode *node)
{
  g_autoptr(GArray) results = new_carried_array(burin_node_get_n_outputs(node));
  guint n_inputs = burin_node_get_n_inputs(node);
  Repetition loop = {
      .node = node,
      .body = get_graph(node, "body"),
      .n_states = n_inputs - CLAMP(burin_node_get_int(node, "num_scan_inputs", 0), 0, n_inputs),
      .results = results,
  };
  if (burin_node_get_opset(node) < SCAN_WITHOUT_BATCH_OPSET)
    burin_batch_refuse(self, _("mending it needs opset %d; use set-opset first"),
                       SCAN_WITHOUT_BATCH_OPSET);
  if (burin_batch_has_failed(self) || !check_repetition(self, &loop))
    return;
  /* Gives the shared inputs of the body their types. */
  burin_analysis_add_node(self->types, node);
  enter_all_scanned(self, &loop);
  follow_rounds(self, &loop);
  describe_all_gathered(self, &loop);
  finish_repetition(self, &loop);
}
