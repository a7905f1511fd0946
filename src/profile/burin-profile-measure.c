/* Times runs of one or more models on Burin's own runner, as a whole and node by node. */

#include "profile/burin-profile-private.h"

#include "inputs/burin-run-watch.h"
#include "ops/loops/burin-gemm.h"

#include <time.h>

typedef struct {
  BurinRunner *runner;
  BurinProfile *profile;
  BurinProfileRow **row_of; /* by node id */
  GArray *samples, *overheads;
} Subject;

static void
subject_clear(gpointer data)
{
  Subject *subject = data;
  burin_runner_free(subject->runner);
  burin_profile_unref(subject->profile);
  g_free(subject->row_of);
  g_array_unref(subject->samples);
  g_array_unref(subject->overheads);
}

static BurinProfileRow *
get_row(Subject *subject, BurinNode *node)
{
  guint id = burin_object_get_id(node);
  if (subject->row_of[id] == NULL) {
    subject->row_of[id] = burin_profile_add_row(
        subject->profile, BURIN_BY_NODE, burin_node_get_label(node), burin_node_get_op_type(node));
    burin_profile_row_add_node(subject->row_of[id], node);
  }
  return subject->row_of[id];
}

static gboolean
count_operations(BurinRunner *runner, const BurinNodeEvent *event, gpointer subject)
{
  guint n_inputs = burin_node_get_n_inputs(event->node);
  g_autofree BurinFact **facts = g_new0(BurinFact *, n_inputs);
  for (guint i = 0; i < n_inputs; i++) {
    g_autoptr(BurinType) type = event->inputs[i] ? burin_datum_dup_type(event->inputs[i]) : NULL;
    facts[i] = type != NULL ? burin_fact_new(type) : NULL;
  }
  BurinDim count = burin_count_multiply_adds(event->node, NULL, facts);
  if (burin_dim_is_constant(count))
    get_row(subject, event->node)->operations += 2 * (double)count.value;
  for (guint i = 0; i < n_inputs; i++)
    g_clear_pointer(&facts[i], burin_fact_unref);
  return FALSE;
}

static gboolean
time_node(BurinRunner *runner, const BurinNodeEvent *event, gpointer data)
{
  Subject *subject = data;
  BurinProfileRow *row = get_row(subject, event->node);
  row->time += (double)event->own_duration / 1e6;
  row->calls++;
  BurinProfileSpan span = {
      .row = row,
      .depth = event->depth,
      .start = (double)event->start / 1e6,
      .duration = (double)event->duration / 1e6,
  };
  if (subject->profile->spans->len < BURIN_MAX_SPANS || event->depth == 0)
    g_array_append_val(subject->profile->spans, span);
  return FALSE;
}

static double
milliseconds(void)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Evaluates @number times, and gives the mean time if asked. */
static gboolean
evaluate(Subject *subject, gboolean (*after)(BurinRunner *, const BurinNodeEvent *, gpointer),
         guint number, double *time, GCancellable *cancellable, GError **error)
{
  burin_runner_set_observer(subject->runner, &(BurinRunObserver){.after = after}, subject);
  double start = milliseconds();
  for (guint i = 0; i < number; i++) {
    if (!burin_runner_run(subject->runner, cancellable, error)) {
      burin_runner_explain_failure(subject->runner, error);
      return FALSE;
    }
  }
  if (time != NULL)
    *time = (milliseconds() - start) / number;
  return TRUE;
}

gboolean
burin_profile_measure_in_turn(guint count, BurinModel *const *snapshots, BurinInputs *const *inputs,
                              const BurinProfileOptions *options, BurinProfile **profiles,
                              GError **error)
{
  if (options->runtime != NULL && options->runtime->kind != BURIN_RUNTIME_OWN)
    return burin_profile_measure_on_runtime(count, snapshots, inputs, options, profiles, error);

  GCancellable *cancellable = options->cancellable;
  g_autoptr(GArray) array = g_array_sized_new(FALSE, FALSE, sizeof(Subject), count);
  g_array_set_clear_func(array, subject_clear);
  Subject *subjects = (Subject *)array->data;

  double slowest = 0;
  for (guint i = 0; i < count; i++) {
    Subject fresh = {
        .runner = burin_runner_new(snapshots[i]),
        .profile = burin_profile_new(),
        .row_of = g_new0(BurinProfileRow *, burin_model_get_n_ids(snapshots[i])),
        .samples = g_array_new(FALSE, FALSE, sizeof(double)),
        .overheads = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    g_array_append_val(array, fresh);
    burin_runner_set_threads(fresh.runner, options->n_threads);
    burin_runner_set_inputs(fresh.runner, inputs[i]);
    double warm;
    if (!evaluate(&subjects[i], NULL, 1, &fresh.profile->warm_up, cancellable, error) ||
        !evaluate(&subjects[i], count_operations, 1, NULL, cancellable, error) ||
        !evaluate(&subjects[i], NULL, 1, &warm, cancellable, error))
      return FALSE;
    slowest = MAX(slowest, warm);
  }

  guint repeat = burin_profile_options_get_repeat(options);
  guint number = burin_profile_options_get_number(options, slowest);
  for (guint round = 0; round < repeat; round++) {
    if (options->on_progress != NULL)
      options->on_progress((double)round / repeat, options->progress_data);
    for (guint i = 0; i < count; i++) {
      Subject *subject = &subjects[round % 2 == 0 ? i : count - 1 - i];
      double sample;
      double timed;
      g_array_set_size(subject->profile->spans, 0);
      if (!evaluate(subject, NULL, number, &sample, cancellable, error) ||
          !evaluate(subject, time_node, 1, &timed, cancellable, error))
        return FALSE;
      g_array_append_val(subject->samples, sample);
      g_array_append_vals(subject->overheads, &(double){timed / MAX(sample, 1e-9) - 1}, 1);
    }
  }

  for (guint i = 0; i < count; i++) {
    BurinProfile *profile = profiles[i] = burin_profile_ref(subjects[i].profile);
    profile->timer_overhead = burin_timing_summarize(subjects[i].overheads, 1).median;
    profile->peak_bytes = burin_runner_get_peak_bytes(subjects[i].runner);
    profile->weight_bytes = burin_runner_get_weight_bytes(subjects[i].runner);
    profile->n_threads = burin_runner_get_threads(subjects[i].runner);
    profile->blas_kernel = burin_get_blas_kernel();
    burin_profile_finish(profile, snapshots[i], repeat, subjects[i].samples, number);
  }
  return TRUE;
}

BurinProfile *
burin_profile_measure(BurinModel *snapshot, BurinInputs *inputs, const BurinProfileOptions *options,
                      GError **error)
{
  BurinProfile *profile = NULL;
  burin_profile_measure_in_turn(1, &snapshot, &inputs, options, &profile, error);
  return profile;
}
