/* Runs plans step by step on an explicit stack, with a frame for each graph entered. */

#include "run/burin-runner.h"

#include "ops/loops/burin-parallel.h"
#include "run/burin-plan.h"
#include "run/burin-store.h"

#include <glib/gi18n-lib.h>
#include <time.h>

#define MAX_FRAMES 1000

typedef struct {
  BurinPlan *plan;
  guint position;
  gint64 iteration;
  guint64 serial;
  GPtrArray *bindings;
  /* Of the current step. The inputs are references, since an override may replace the values. */
  BurinCall *call;
  GPtrArray *inputs, *outputs;
  gint64 start, inner_duration;
} RunFrame;

/* No graph is on the stack twice, so one table of values serves all frames, and a subgraph finds
 * the values that it captures where they are. */
struct _BurinRunner {
  BurinStore store;
  guint8 *marks;
  BurinPlan *plan;
  gboolean plan_is_stale, run_all, keep_all;
  guint n_threads;
  BurinRunObserver observer;
  gpointer observer_data;
  BurinStandInFunc stand_in;
  gpointer stand_in_data;

  GPtrArray *frames; /* kept beyond the depth, for their memory */
  guint depth;
  guint64 n_entered;
  gint64 clock_origin, stopped_at;
  gboolean pause_asked, announced;
};

static void
frame_end_step(RunFrame *frame)
{
  for (guint i = 0; i < frame->inputs->len; i++)
    g_clear_pointer((BurinDatum **)&frame->inputs->pdata[i], burin_datum_unref);
}

static void
frame_free(gpointer data)
{
  RunFrame *frame = data;
  burin_call_free(frame->call);
  frame_end_step(frame);
  g_ptr_array_unref(frame->inputs);
  g_ptr_array_unref(frame->outputs);
  g_free(frame);
}

static RunFrame *
top(BurinRunner *self)
{
  return self->frames->pdata[self->depth - 1];
}

static BurinStep *
current_step(RunFrame *frame)
{
  return frame->position < frame->plan->n_steps ? &frame->plan->steps[frame->position] : NULL;
}

static gint64
nanoseconds(void)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT(1000000000) + now.tv_nsec;
}

/* The clock runs only between these two, and only for an observer. */
static void
start_clock(BurinRunner *self)
{
  if (self->observer.after)
    self->clock_origin = nanoseconds() - self->stopped_at;
}

static void
stop_clock(BurinRunner *self)
{
  if (self->observer.after)
    self->stopped_at = nanoseconds() - self->clock_origin;
}

static void (*after_large_run)(void);

void
burin_set_after_large_run(void (*func)(void))
{
  after_large_run = func;
}

BurinRunner *
burin_runner_new(BurinModel *snapshot)
{
  BurinRunner *self = g_new0(BurinRunner, 1);
  burin_store_init(&self->store, snapshot);
  self->marks = g_new0(guint8, self->store.n_ids);
  self->frames = g_ptr_array_new_with_free_func(frame_free);
  burin_runner_set_wanted(self, NULL, 0);
  return self;
}

void
burin_runner_free(BurinRunner *self)
{
  gboolean was_large = self->store.peak_bytes + self->store.weight_bytes > 16 << 20;
  g_ptr_array_unref(self->frames);
  g_clear_pointer(&self->plan, burin_plan_free);
  burin_store_clear(&self->store);
  g_free(self->marks);
  g_free(self);
  if (was_large && after_large_run != NULL)
    after_large_run();
}

BurinModel *
burin_runner_get_model(BurinRunner *self)
{
  return self->store.model;
}

void
burin_runner_share_weights(BurinRunner *self, BurinRunner *other)
{
  burin_store_share_weights(&self->store, &other->store);
}

void
burin_runner_set_threads(BurinRunner *self, guint n_threads)
{
  self->n_threads = n_threads;
}

guint
burin_runner_get_threads(BurinRunner *self)
{
  burin_parallel_set_threads(self->n_threads);
  return burin_parallel_get_threads();
}

static void
set_mark(BurinRunner *self, guint id, BurinPlanMark mark, gboolean set)
{
  guint8 marks = set ? self->marks[id] | mark : self->marks[id] & ~mark;
  self->plan_is_stale |= marks != self->marks[id];
  self->marks[id] = marks;
}

static gboolean
is_id(BurinRunner *self, guint id)
{
  return id > 0 && id < self->store.n_ids;
}

void
burin_runner_set_value(BurinRunner *self, guint value_id, BurinDatum *datum)
{
  g_return_if_fail(is_id(self, value_id));
  set_mark(self, value_id, BURIN_PLAN_GIVEN, datum != NULL);
  burin_store_take(&self->store, value_id, datum ? burin_datum_ref(datum) : NULL);
}

BurinDatum *
burin_runner_get_value(BurinRunner *self, guint value_id)
{
  return is_id(self, value_id) ? self->store.values[value_id] : NULL;
}

void
burin_runner_set_wanted(BurinRunner *self, const guint *value_ids, guint count)
{
  g_autofree guint8 *wanted = g_new0(guint8, self->store.n_ids);
  for (guint i = 0; value_ids && i < count; i++)
    if (is_id(self, value_ids[i]) &&
        BURIN_IS_VALUE(burin_model_lookup(self->store.model, value_ids[i])))
      wanted[value_ids[i]] = TRUE;
  if (value_ids == NULL)
    BURIN_FOR_EACH (BurinDeclaration, output,
                    burin_graph_get_outputs(burin_model_get_graph(self->store.model)))
      wanted[burin_object_get_id(burin_declaration_get_value(output))] = TRUE;
  for (guint id = 0; id < self->store.n_ids; id++)
    set_mark(self, id, BURIN_PLAN_WANTED, wanted[id]);
}

void
burin_runner_set_run_all(BurinRunner *self, gboolean run_all)
{
  self->plan_is_stale |= self->run_all != run_all;
  self->run_all = run_all;
}

void
burin_runner_set_keep_all(BurinRunner *self, gboolean keep_all)
{
  self->keep_all = keep_all;
}

void
burin_runner_set_skipped(BurinRunner *self, guint node_id, gboolean skipped)
{
  g_return_if_fail(is_id(self, node_id));
  set_mark(self, node_id, BURIN_PLAN_SKIPPED, skipped);
}

void
burin_runner_set_observer(BurinRunner *self, const BurinRunObserver *observer, gpointer data)
{
  self->observer = observer ? *observer : (BurinRunObserver){0};
  self->observer_data = data;
}

void
burin_runner_set_stand_in(BurinRunner *self, BurinStandInFunc stand_in, gpointer data)
{
  self->stand_in = stand_in;
  self->stand_in_data = data;
}

/* Takes over the reference, and leaves a given value as it is. */
static void
assign(BurinRunner *self, guint id, BurinDatum *datum)
{
  if (id != 0 && !(self->marks[id] & BURIN_PLAN_GIVEN))
    burin_store_take(&self->store, id, datum);
  else if (datum)
    burin_datum_unref(datum);
}

static void
release(BurinRunner *self, guint id)
{
  if (!self->keep_all && !self->store.is_weight[id] &&
      !(self->marks[id] & (BURIN_PLAN_GIVEN | BURIN_PLAN_WANTED)))
    burin_store_take(&self->store, id, NULL);
}

static void
push_frame(BurinRunner *self, BurinPlan *plan, GPtrArray *bindings, gint64 iteration)
{
  if (self->depth == self->frames->len) {
    RunFrame *fresh = g_new(RunFrame, 1);
    *fresh = (RunFrame){
        .call = burin_call_new(), .inputs = g_ptr_array_new(), .outputs = g_ptr_array_new()};
    g_ptr_array_add(self->frames, fresh);
  }
  RunFrame *frame = self->frames->pdata[self->depth++];
  frame->plan = plan;
  frame->position = 0;
  frame->iteration = iteration;
  frame->serial = ++self->n_entered;
  frame->bindings = bindings;
}

void
burin_runner_start(BurinRunner *self)
{
  if (self->depth > 0)
    g_ptr_array_set_size(self->frames, 0);
  self->depth = 0;
  for (guint id = 0; id < self->store.n_ids; id++)
    if (self->store.values[id] && !self->store.is_weight[id])
      assign(self, id, NULL);
  self->store.peak_bytes = self->store.bytes;
  if (self->plan_is_stale || self->plan == NULL) {
    g_clear_pointer(&self->plan, burin_plan_free);
    burin_plan_mark_required(self->store.model, self->marks);
    self->plan =
        burin_plan_new(burin_model_get_graph(self->store.model), self->marks, self->run_all);
    self->plan_is_stale = FALSE;
  }
  self->stopped_at = 0;
  self->announced = FALSE;
  push_frame(self, self->plan, NULL, -1);
}

/* A graph that was passed to a function as an attribute keeps the bindings of where it stands. */
static GPtrArray *
find_bindings(BurinRunner *self, BurinGraph *graph)
{
  for (guint i = self->depth; i-- > 0;) {
    RunFrame *frame = self->frames->pdata[i];
    if (frame->plan->graph == burin_graph_get_outer(graph))
      return frame->bindings;
  }
  return NULL;
}

static gboolean
enter_graph(BurinRunner *self, const BurinGraphRequest *request, guint n_inputs, GError **error)
{
  BurinStep *step = current_step(top(self));
  for (guint i = 0; i < self->depth; i++)
    if (((RunFrame *)self->frames->pdata[i])->plan->graph == request->graph)
      return burin_fail(error, _("function %s is recursive"), burin_node_get_op_type(step->node));
  if (self->depth >= MAX_FRAMES)
    return burin_fail_with(error, BURIN_ERROR_LIMIT, _("calls are nested more than %d deep"),
                           MAX_FRAMES);

  BurinPlan *plan = NULL;
  if (step->bodies == NULL)
    step->bodies = g_ptr_array_new_with_free_func((GDestroyNotify)burin_plan_free);
  for (guint i = 0; i < step->bodies->len; i++)
    if (((BurinPlan *)step->bodies->pdata[i])->graph == request->graph)
      plan = step->bodies->pdata[i];
  if (plan == NULL)
    g_ptr_array_add(step->bodies,
                    plan = burin_plan_new(request->graph, self->marks, self->run_all));

  BurinValue *input;
  for (guint i = 0; (input = burin_graph_get_input(request->graph, i)); i++)
    assign(self, burin_object_get_id(input),
           i < n_inputs && request->inputs[i] ? burin_datum_ref(request->inputs[i]) : NULL);
  push_frame(self, plan, step->callee ? step->bindings : find_bindings(self, request->graph),
             request->iteration);
  return TRUE;
}

static void
finish_step(BurinRunner *self, RunFrame *frame, BurinStep *step)
{
  BurinDatum **outputs = (BurinDatum **)frame->outputs->pdata;
  for (guint i = 0; i < step->n_outputs; i++)
    assign(self, step->outputs[i], outputs[i]);
  if (self->observer.after) {
    for (guint i = 0; i < step->n_outputs; i++)
      outputs[i] = self->store.values[step->outputs[i]];
    gint64 duration = self->stopped_at - frame->start;
    BurinNodeEvent event = {
        .node = step->node,
        .inputs = (BurinDatum **)frame->inputs->pdata,
        .outputs = outputs,
        .depth = self->depth - 1,
        .start = frame->start,
        .duration = duration,
        .own_duration = duration - frame->inner_duration,
    };
    if (self->depth > 1)
      ((RunFrame *)self->frames->pdata[self->depth - 2])->inner_duration += duration;
    self->pause_asked |= self->observer.after(self, &event, self->observer_data);
  }
}

static void
leave_step(BurinRunner *self, RunFrame *frame, BurinStep *step)
{
  frame_end_step(frame);
  for (guint i = 0; i < step->n_released; i++)
    release(self, step->released[i]);
  frame->position++;
}

static gboolean
follow_call(BurinRunner *self, RunFrame *frame, BurinCallState state, GError **error)
{
  if (state == BURIN_CALL_NEEDS_GRAPH)
    return enter_graph(self, burin_call_get_request(frame->call), G_MAXUINT, error);
  if (state == BURIN_CALL_DONE) {
    finish_step(self, frame, current_step(frame));
    leave_step(self, frame, current_step(frame));
  }
  return state == BURIN_CALL_DONE;
}

static gboolean
is_passed_over(BurinRunner *self, BurinStep *step)
{
  gboolean any = FALSE;
  for (guint i = 0; i < step->n_outputs; i++)
    any |= (self->marks[step->outputs[i]] & BURIN_PLAN_GIVEN) != 0;
  if (!any)
    return FALSE;
  for (guint i = 0; i < step->n_outputs; i++) {
    guint id = step->outputs[i];
    if (id && !(self->marks[id] & BURIN_PLAN_GIVEN) &&
        ((self->marks[id] & BURIN_PLAN_WANTED) ||
         burin_value_get_n_uses(burin_node_get_output(step->node, i)) > 0))
      return FALSE;
  }
  /* A value inside may be wanted, though the outputs are all there. */
  gboolean has_inside = step->callee || burin_node_get_subgraph(step->node, 0);
  return !(has_inside && (self->marks[step->node_id] & BURIN_PLAN_REQUIRED) &&
           !self->plan_is_stale);
}

/* An input of a function that its caller left out, which is then left out inside too. */
static gboolean
is_omitted(BurinRunner *self, guint id)
{
  BurinValue *value = burin_model_lookup(self->store.model, id);
  BurinGraph *graph = burin_value_get_input(value) ? burin_value_get_graph(value) : NULL;
  return graph && burin_graph_get_owner(graph) == NULL && burin_graph_get_function(graph);
}

static gboolean
call_function(BurinRunner *self, RunFrame *frame, BurinStep *step, GError **error)
{
  BurinGraph *body = burin_function_get_body(step->callee);
  if (step->n_inputs > burin_list_length(burin_graph_get_inputs(body)) ||
      step->n_outputs > burin_list_length(burin_graph_get_outputs(body)))
    return burin_fail(error, _("it has more inputs or outputs than the function that it calls"));
  if (step->bindings == NULL)
    step->bindings = burin_bindings_new(step->node, step->callee, frame->bindings);
  return enter_graph(self,
                     &(BurinGraphRequest){
                         .graph = body,
                         .inputs = (BurinDatum **)frame->inputs->pdata,
                         .iteration = -1,
                     },
                     step->n_inputs, error);
}

/* Reads the weights of the next steps together, as many as will still be in the cache when used. */
static void
read_ahead(BurinRunner *self, RunFrame *frame)
{
  enum { MAX_BYTES = 16 << 20, MAX_WEIGHTS = 128 };
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));
  gsize total = 0;
  for (guint at = frame->position;
       at < frame->plan->n_steps && total < MAX_BYTES && ids->len < MAX_WEIGHTS; at++) {
    const BurinStep *step = &frame->plan->steps[at];
    for (guint i = 0; i < step->n_inputs && ids->len < MAX_WEIGHTS; i++) {
      gsize bytes = burin_store_get_unread_bytes(&self->store, step->inputs[i]);
      total += bytes;
      if (bytes > 0)
        g_array_append_val(ids, step->inputs[i]);
    }
  }
  burin_store_read_ahead(&self->store, ids);
}

static gboolean
stand_in_for_step(BurinRunner *self, RunFrame *frame, BurinStep *step, GError **error)
{
  BurinDatum **inputs = (BurinDatum **)frame->inputs->pdata;
  BurinDatum **outputs = (BurinDatum **)frame->outputs->pdata;
  for (guint i = 0; i < step->n_inputs; i++)
    if (self->store.values[step->inputs[i]] != NULL)
      inputs[i] = burin_datum_ref(self->store.values[step->inputs[i]]);
  for (guint i = 0; i < step->n_outputs; i++)
    outputs[i] = NULL;
  if (self->stand_in(step->node, outputs, self->stand_in_data, error))
    return follow_call(self, frame, BURIN_CALL_DONE, error);
  for (guint i = 0; i < step->n_outputs; i++)
    g_clear_pointer(&outputs[i], burin_datum_unref);
  return FALSE;
}

static gboolean
run_step(BurinRunner *self, RunFrame *frame, BurinStep *step, GCancellable *cancellable,
         GError **error)
{
  frame_end_step(frame);
  g_ptr_array_set_size(frame->inputs, step->n_inputs);
  g_ptr_array_set_size(frame->outputs, step->n_outputs);
  if (self->stand_in)
    return stand_in_for_step(self, frame, step, error);
  BurinDatum **inputs = (BurinDatum **)frame->inputs->pdata;
  BurinDatum **outputs = (BurinDatum **)frame->outputs->pdata;
  gboolean skipped = self->marks[step->node_id] & BURIN_PLAN_SKIPPED;
  guint n_needed = skipped ? MIN(step->n_inputs, 1) : step->n_inputs;
  for (guint i = 0; i < n_needed; i++) {
    guint id = step->inputs[i];
    if (id == 0 || (self->store.values[id] == NULL && is_omitted(self, id)))
      continue;
    if (step->on_cycle && self->store.values[id] == NULL &&
        burin_value_get_producer(burin_node_get_input(step->node, i)))
      return burin_fail(error, _("it lies on a cycle, or depends on one"));
    if (burin_store_get_unread_bytes(&self->store, id) > 0)
      read_ahead(self, frame);
    if (!burin_store_fetch(&self->store, id, error))
      return FALSE;
    inputs[i] = burin_datum_ref(self->store.values[id]);
  }
  frame->start = self->stopped_at;
  frame->inner_duration = 0;

  if (skipped) {
    for (guint i = 0; i < step->n_outputs; i++)
      outputs[i] = i == 0 && step->n_inputs && inputs[0] ? burin_datum_ref(inputs[0]) : NULL;
    return follow_call(self, frame, BURIN_CALL_DONE, error);
  }
  if (step->callee)
    return call_function(self, frame, step, error);
  if (step->operation == NULL)
    step->operation = burin_operation_new(step->node, frame->bindings, error);
  if (step->operation == NULL)
    return FALSE;
  start_clock(self);
  BurinCallState state =
      burin_call_start(frame->call, step->operation, inputs, outputs, cancellable, error);
  stop_clock(self);
  return follow_call(self, frame, state, error);
}

static gboolean
finish_run(BurinRunner *self, GError **error)
{
  for (guint id = 0; !self->stand_in && id < self->store.n_ids; id++) {
    if (!(self->marks[id] & BURIN_PLAN_WANTED) || self->store.values[id])
      continue;
    /* A value in a branch that was not taken simply has no content. */
    BurinValue *value = burin_model_lookup(self->store.model, id);
    BurinGraph *graph = burin_value_get_graph(value);
    if ((graph == NULL || graph == self->plan->graph || burin_value_get_weight(value)) &&
        !burin_store_fetch(&self->store, id, error))
      return FALSE;
  }
  self->depth = 0;
  return TRUE;
}

/* Hands the results of the finished graph to the step that entered it. */
static gboolean
leave_graph(BurinRunner *self, GCancellable *cancellable, GError **error)
{
  RunFrame *inner = top(self);
  BurinGraph *graph = inner->plan->graph;
  guint n_results = burin_list_length(burin_graph_get_outputs(graph));
  self->depth--;
  RunFrame *frame = top(self);
  BurinStep *step = current_step(frame);

  frame_end_step(inner);
  g_ptr_array_set_size(inner->inputs, n_results + 1);
  BurinDatum **results = (BurinDatum **)inner->inputs->pdata;
  BurinDatum **outputs = (BurinDatum **)frame->outputs->pdata;
  for (guint i = 0; i < n_results; i++) {
    guint id = burin_object_get_id(burin_graph_get_output(graph, i));
    if (!burin_store_fetch(&self->store, id, error))
      return FALSE;
    results[i] = burin_datum_ref(self->store.values[id]);
  }
  for (guint i = 0; i < n_results; i++)
    if (burin_value_get_graph(burin_graph_get_output(graph, i)) == graph)
      release(self, burin_object_get_id(burin_graph_get_output(graph, i)));

  BurinCallState state = BURIN_CALL_DONE;
  if (step->callee) {
    for (guint i = 0; i < step->n_outputs; i++)
      outputs[i] = burin_datum_ref(results[i]);
  } else {
    start_clock(self);
    state = burin_call_resume(frame->call, results, outputs, cancellable, error);
    stop_clock(self);
  }
  frame_end_step(inner);
  return follow_call(self, frame, state, error);
}

static void
name_place(BurinRunner *self, GError **error)
{
  if (error == NULL || g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  /* A node that misuses its operator is a fault of the model, not a wrong use of the program. */
  if (g_error_matches(*error, BURIN_ERROR, BURIN_ERROR_USAGE))
    (*error)->code = BURIN_ERROR_INVALID;
  for (guint i = self->depth; i-- > 0;) {
    BurinRunFrame frame = burin_runner_get_frame(self, i);
    if (frame.node)
      g_prefix_error(error, _("node “%s” (%s): "), burin_node_get_label(frame.node),
                     burin_node_get_op_type(frame.node));
    if (frame.iteration >= 0)
      g_prefix_error(error, _("iteration %lld: "), (long long)frame.iteration);
  }
}

BurinStepGoal
burin_runner_make_goal(BurinRunner *self, BurinStepKind kind)
{
  if (kind == BURIN_STEP_ITERATION) {
    for (guint i = self->depth; i-- > 0;) {
      RunFrame *frame = self->frames->pdata[i];
      if (frame->iteration >= 0)
        return (BurinStepGoal){.kind = kind, .depth = i + 1, .serial = frame->serial};
    }
    /* Outside any loop, the next iteration is the first of the current node. */
    kind = BURIN_STEP_INTO;
  }
  return (BurinStepGoal){.kind = kind, .depth = self->depth};
}

gboolean
burin_runner_has_reached(BurinRunner *self, const BurinStepGoal *goal)
{
  switch (goal->kind) {
  case BURIN_STEP_INTO:
    return TRUE;
  case BURIN_STEP_OVER:
    return self->depth <= goal->depth;
  case BURIN_STEP_OUT:
    return self->depth < goal->depth;
  case BURIN_STEP_ITERATION:
    return self->depth < goal->depth ||
           ((RunFrame *)self->frames->pdata[goal->depth - 1])->serial != goal->serial;
  default:
    return FALSE;
  }
}

BurinRunState
burin_runner_advance(BurinRunner *self, BurinStepKind kind, GCancellable *cancellable,
                     GError **error)
{
  BurinStepGoal goal = burin_runner_make_goal(self, kind);
  gboolean moved = FALSE;
  gboolean sound = TRUE;
  burin_parallel_set_threads(self->n_threads);
  self->pause_asked = FALSE;
  while (sound && self->depth > 0) {
    RunFrame *frame = top(self);
    BurinStep *step = current_step(frame);
    if (step && is_passed_over(self, step)) {
      leave_step(self, frame, step);
      /* Stepping from a node that has just been overridden ends at the next. */
      moved |= self->announced;
      self->announced = FALSE;
      continue;
    }
    if (step && !self->announced && (moved || kind == BURIN_STEP_CONTINUE)) {
      self->announced = TRUE;
      if (self->observer.before)
        self->pause_asked |= self->observer.before(self, step->node, self->observer_data);
      if (self->pause_asked || (moved && burin_runner_has_reached(self, &goal)))
        return BURIN_RUN_PAUSED;
    }
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return BURIN_RUN_FAILED;
    if (step)
      sound = run_step(self, frame, step, cancellable, error);
    else if (self->depth > 1)
      sound = leave_graph(self, cancellable, error);
    else
      sound = finish_run(self, error);
    self->announced = !sound;
    moved = TRUE;
  }
  if (!sound && !self->stand_in)
    name_place(self, error);
  return sound ? BURIN_RUN_FINISHED : BURIN_RUN_FAILED;
}

gboolean
burin_runner_run(BurinRunner *self, GCancellable *cancellable, GError **error)
{
  BurinRunState state = BURIN_RUN_PAUSED;
  burin_runner_start(self);
  while (state == BURIN_RUN_PAUSED)
    state = burin_runner_advance(self, BURIN_STEP_CONTINUE, cancellable, error);
  return state == BURIN_RUN_FINISHED;
}

BurinNode *
burin_runner_get_node(BurinRunner *self)
{
  return self->depth ? burin_runner_get_frame(self, self->depth - 1).node : NULL;
}

guint
burin_runner_get_n_frames(BurinRunner *self)
{
  return self->depth;
}

BurinRunFrame
burin_runner_get_frame(BurinRunner *self, guint index)
{
  g_return_val_if_fail(index < self->depth, (BurinRunFrame){0});
  RunFrame *frame = self->frames->pdata[index];
  BurinStep *step = current_step(frame);
  return (BurinRunFrame){
      .graph = frame->plan->graph,
      .node = step ? step->node : NULL,
      .iteration = frame->iteration,
      .serial = frame->serial,
  };
}

void
burin_runner_get_progress(BurinRunner *self, guint *done, guint *total)
{
  *total = self->plan ? self->plan->n_steps : 0;
  *done = self->depth ? ((RunFrame *)self->frames->pdata[0])->position : *total;
}

gsize
burin_runner_get_peak_bytes(BurinRunner *self)
{
  return self->store.peak_bytes;
}

gsize
burin_runner_get_weight_bytes(BurinRunner *self)
{
  return self->store.weight_bytes;
}
