/* Sums the flat list of a profile's events up into a tree of kernels. */

#include "profile/placing/burin-kernel-log.h"

#include "base/burin-error.h"
#include "profile/placing/burin-log-events.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static BurinKernelSequence *
sequence_new(void)
{
  BurinKernelSequence *self = g_new(BurinKernelSequence, 1);
  self->kernels = g_ptr_array_new();
  self->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

static void
sequence_free(gpointer data)
{
  BurinKernelSequence *self = data;
  g_ptr_array_unref(self->kernels);
  g_hash_table_unref(self->by_key);
  g_free(self);
}

static void
kernel_free(gpointer data)
{
  BurinLoggedKernel *kernel = data;
  g_free(kernel->name);
  g_free(kernel->op_type);
  g_free(kernel->provider);
  g_strfreev(kernel->input_types);
  g_strfreev(kernel->output_types);
  g_clear_pointer(&kernel->bodies, g_hash_table_unref);
  g_ptr_array_unref(kernel->nodes);
  g_free(kernel);
}

static BurinKernelLog *
log_new(void)
{
  BurinKernelLog *self = g_new(BurinKernelLog, 1);
  *self = (BurinKernelLog){
      .main = sequence_new(),
      .kernels = g_ptr_array_new_with_free_func(kernel_free),
      .run_times = g_array_new(FALSE, FALSE, sizeof(double)),
      .warm_up = NAN,
      .calls = g_array_new(FALSE, FALSE, sizeof(BurinKernelCall)),
  };
  return self;
}

void
burin_kernel_log_free(BurinKernelLog *self)
{
  sequence_free(self->main);
  g_ptr_array_unref(self->kernels);
  g_array_unref(self->run_times);
  g_array_unref(self->calls);
  g_free(self);
}

static BurinLoggedKernel *
add_kernel(BurinKernelLog *self, BurinKernelSequence *sequence, const char *name,
           const char *op_type)
{
  BurinLoggedKernel *kernel = g_new(BurinLoggedKernel, 1);
  *kernel = (BurinLoggedKernel){
      .name = g_strdup(name),
      .op_type = g_strdup(op_type),
      .provider = g_strdup(""),
      .node_index = -1,
      .input_types = g_new0(char *, 1),
      .output_types = g_new0(char *, 1),
      .position = sequence->kernels->len,
      .nodes = g_ptr_array_new(),
  };
  g_ptr_array_add(sequence->kernels, kernel);
  g_ptr_array_add(self->kernels, kernel);
  return kernel;
}

static BurinKernelSequence *
get_body(BurinLoggedKernel *kernel, guint branch)
{
  if (kernel->bodies == NULL)
    kernel->bodies = g_hash_table_new_full(NULL, NULL, NULL, sequence_free);
  if (!g_hash_table_contains(kernel->bodies, GUINT_TO_POINTER(branch)))
    g_hash_table_insert(kernel->bodies, GUINT_TO_POINTER(branch), sequence_new());
  return g_hash_table_lookup(kernel->bodies, GUINT_TO_POINTER(branch));
}

static gboolean
has_subgraphs(const char *op_type)
{
  return g_strv_contains((const char *[]){"If", "Loop", "Scan", "SequenceMap", "BeamSearch",
                                          "WhisperBeamSearch", "GreedySearch", "Sampling", NULL},
                         op_type);
}

/* Only the times tell that a kernel ran inside another. @open holds those that have not ended. */
static void
find_parent(BurinLogEvent *event, GPtrArray *open)
{
  for (guint i = open->len; i-- > 0;) {
    BurinLogEvent *outer = open->pdata[i];
    if (outer->end < event->end && outer->end <= event->start) {
      g_ptr_array_remove_index(open, i);
    } else if (outer->thread == event->thread && outer->end > event->start) {
      event->parent = event->parent != NULL ? event->parent : outer;
      event->depth++;
    }
  }
  if (event->parent != NULL && g_str_equal(event->parent->op_type, "If"))
    event->parent->branch = event->parent->branch * 31 + g_str_hash(event->name);
  if (has_subgraphs(event->op_type))
    g_ptr_array_add(open, event);
}

static BurinLoggedKernel *
get_kernel(BurinKernelLog *self, const BurinLogEvent *event)
{
  BurinKernelSequence *sequence =
      event->parent != NULL ? get_body(event->parent->kernel, event->parent->branch) : self->main;
  g_autofree char *key = g_strjoin(":", event->node_index, event->op_type, event->name, NULL);
  BurinLoggedKernel *kernel = g_hash_table_lookup(sequence->by_key, key);

  if (kernel == NULL) {
    kernel = add_kernel(self, sequence, event->name, event->op_type);
    burin_log_event_describe_kernel(event, kernel);
    g_hash_table_insert(sequence->by_key, g_steal_pointer(&key), kernel);
  }
  return kernel;
}

/* @devices gives the time of the device's kernels by an event's name, as a double *. */
static void
count_call(BurinKernelLog *self, BurinLogEvent *event, GHashTable *devices)
{
  double duration = event->end - event->start;

  event->kernel = get_kernel(self, event);
  event->kernel->calls++;
  if (event->parent != NULL)
    event->parent->kernel->time -= duration;
  /* For a node on a GPU, the event itself times only the launch. */
  double *device_time = g_hash_table_lookup(devices, event->name);
  event->kernel->time += device_time != NULL ? *device_time : duration;
  if (device_time != NULL)
    *device_time = 0;
}

static void
add_device_event(GHashTable *devices, const BurinLogEvent *event)
{
  if (!g_hash_table_contains(devices, event->name))
    g_hash_table_insert(devices, (gpointer)event->name, g_new0(double, 1));
  *(double *)g_hash_table_lookup(devices, event->name) += event->end - event->start;
}

static void
add_events(BurinKernelLog *self, BurinLogEvent *events, guint count, guint most_calls)
{
  g_autoptr(GHashTable) devices = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  for (BurinLogEvent *event = events; event < events + count; event++) {
    if (event->kind == BURIN_LOG_DEVICE)
      add_device_event(devices, event);
    else if (event->kind == BURIN_LOG_NODE)
      find_parent(event, open);
  }

  double run_start = 0;
  for (BurinLogEvent *event = events; event < events + count; event++) {
    double duration = event->end - event->start;
    if (event->kind == BURIN_LOG_RUN) {
      run_start = event->start;
      g_array_append_val(self->run_times, duration);
      g_array_set_size(self->calls, 0);
    } else if (event->kind == BURIN_LOG_NODE) {
      count_call(self, event, devices);
      BurinKernelCall call = {
          .kernel = event->kernel,
          .depth = event->depth,
          .start = event->start - run_start,
          .duration = duration,
      };
      if (self->calls->len < most_calls)
        g_array_append_val(self->calls, call);
    }
  }

  /* Times are whole microseconds, so the parts can add up to more than what encloses them. */
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    kernel->time = MAX(kernel->time, 0);
  }
}

/* The place of the first run at or after @from, or the length. */
static guint
find_run(GArray *events, guint from)
{
  while (from < events->len && g_array_index(events, BurinLogEvent, from).kind != BURIN_LOG_RUN)
    from++;
  return from;
}

BurinKernelLog *
burin_kernel_log_parse(const char *text, guint most_calls, GError **error)
{
  g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
  g_autoptr(GArray) events = burin_log_events_read(text, strings, error);
  if (events == NULL)
    return NULL;

  guint first = find_run(events, 0);
  if (first == events->len) {
    burin_fail(error, _("it is not an ONNX Runtime profile, or no run was made before the "
                        "profiling ended"));
    return NULL;
  }

  /* A runtime stops logging when its list is full, which may be in the middle of a run. */
  double end = 0;
  for (guint i = first; i < events->len; i = find_run(events, i + 1))
    end = MAX(end, g_array_index(events, BurinLogEvent, i).end);
  for (guint i = events->len; i-- > 0 && g_array_index(events, BurinLogEvent, i).start > end;)
    if (g_array_index(events, BurinLogEvent, i).kind == BURIN_LOG_NODE)
      g_array_remove_index(events, i);

  BurinKernelLog *self = log_new();
  guint second = find_run(events, first + 1);
  if (second < events->len) {
    const BurinLogEvent *warm_up = &g_array_index(events, BurinLogEvent, first);
    self->warm_up = warm_up->end - warm_up->start;
    first = second;
  }
  add_events(self, &g_array_index(events, BurinLogEvent, first), events->len - first, most_calls);
  return self;
}

static void
add_graph(BurinKernelLog *self, BurinKernelSequence *sequence, BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    BurinLoggedKernel *kernel =
        add_kernel(self, sequence, burin_node_get_name(node), burin_node_get_op_type(node));
    kernel->own = node;
    for (guint i = 0; burin_node_get_subgraph(node, i) != NULL; i++)
      add_graph(self, get_body(kernel, burin_node_is(node, "If") ? i : 0),
                burin_node_get_subgraph(node, i));
  }
}

BurinKernelLog *
burin_kernel_log_new_for_model(BurinModel *optimized)
{
  BurinKernelLog *self = log_new();
  add_graph(self, self->main, burin_model_get_graph(optimized));
  return self;
}
