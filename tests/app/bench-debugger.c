/* How quickly the window steps, stops and shows a tensor. BURIN_MODELS holds bert_base.onnx. */
#include "burin-debug-testing.h"

#include "app/widgets/burin-settings.h"
#include "io/data/burin-tensor-file.h"

#include <time.h>

#define SEQUENCE 128
#define BUDGET_MB 100
#define SIDE 10000

enum { HEATMAP = 1, HISTOGRAM = 4 };

static double
now(void)
{
  return (double)g_get_monotonic_time() / 1000;
}

static void
report(const char *label, double figure, double limit)
{
  g_print("# %s: %.1f (at most %g)\n", label, figure, limit);
  if (figure > limit)
    g_test_fail();
}

static void
open_bert(BurinFixture *f)
{
  g_autofree char *path = g_build_filename(g_getenv("BURIN_MODELS"), "bert_base.onnx", NULL);
  burin_test_open_file(f, path);
  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(f->document));
  g_autoptr(GPtrArray) symbols = burin_model_dup_size_names(burin_document_get_model(f->document));
  burin_input_setup_set_size(burin_debugger_get_setup(debugger), symbols->pdata[1], SEQUENCE);
}

/* Until every panel holds the result. */
static double
time_action(BurinFixture *f, const char *action)
{
  double start = now();
  gtk_widget_activate_action(GTK_WIDGET(f->window), action, NULL);
  while (
      burin_debugger_is_busy(burin_document_run_get_debugger(burin_document_get_run(f->document))))
    g_main_context_iteration(NULL, TRUE);
  return now() - start;
}

static double
get_thread_time(void)
{
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

static int
compare_times(gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double
get_quantile(GArray *times, double share)
{
  g_array_sort(times, compare_times);
  return g_array_index(times, double, (guint)(share * (times->len - 1)));
}

static void
bench_steps(BurinFixture *f)
{
  g_settings_set_int(burin_settings_get(), "run-budget", BUDGET_MB);
  open_bert(f);
  burin_test_activate(f, "profile.measure");
  GPtrArray *rows =
      burin_document_run_get_profile(burin_document_get_run(f->document))->rows[BURIN_BY_NODE];
  g_autofree double *own =
      g_new0(double, burin_model_get_n_ids(burin_document_get_model(f->document)));
  for (guint i = 0; i < rows->len; i++)
    own[((BurinProfileRow *)rows->pdata[i])->node_id] = ((BurinProfileRow *)rows->pdata[i])->time;

  /* The first run reads the weights. */
  burin_page_show_panel(f->page, "tensor");
  time_action(f, "run.continue");
  time_action(f, "run.restart");
  g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) painting = g_array_new(FALSE, FALSE, sizeof(double));
  gsize most_kept = 0;
  while (burin_test_get_view(f)->state == BURIN_SESSION_PAUSED) {
    double node_time = own[burin_test_get_view(f)->current_id];
    g_array_append_vals(added, &(double){time_action(f, "run.step") - node_time}, 1);
    double start = get_thread_time();
    burin_test_settle(f);
    g_array_append_vals(painting, &(double){get_thread_time() - start}, 1);
    most_kept = MAX(most_kept, burin_test_get_view(f)->kept_bytes);
  }
  g_assert_cmpint(burin_test_get_view(f)->state, ==, BURIN_SESSION_FINISHED);
  g_print("# %u steps; painting each takes a median of %.1f ms more\n", added->len,
          get_quantile(painting, 0.5));
  report("ms that a step adds, median", get_quantile(added, 0.5), 20);
  report("ms that a step adds, 95th percentile", get_quantile(added, 0.95), 20);
  report("MB of values kept", (double)most_kept / 1e6, BUDGET_MB);
}

static void
bench_stop(BurinFixture *f)
{
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  open_bert(f);
  for (int i = 0; i < 9; i++) {
    gtk_widget_activate_action(GTK_WIDGET(f->window), "run.continue", NULL);
    BURIN_WAIT_FOR(burin_test_get_view(f)->state != BURIN_SESSION_STOPPED);
    burin_test_settle(f);
    if (burin_test_get_view(f)->state == BURIN_SESSION_RUNNING)
      g_array_append_vals(times, &(double){time_action(f, "run.stop")}, 1);
    else
      time_action(f, "run.stop");
  }
  g_assert_cmpuint(times->len, >, 0);
  g_print("# ms from Stop until all is freed, median: %.1f\n", get_quantile(times, 0.5));
}

static void
bench_large_tensor(BurinFixture *f)
{
  BurinTensor *tensor = burin_tensor_new(BURIN_DTYPE_FLOAT32, 2, (gint64[]){SIDE, SIDE}, NULL);
  for (gint64 i = 0; i < tensor->count; i++)
    ((float *)tensor->data)[i] = (float)(i * 7919 % 1000);
  g_assert_true(burin_npy_save(tensor, burin_test_path(f, "w.npy"), NULL));
  burin_tensor_unref(tensor);
  g_autofree char *script = g_strdup_printf(
      "add-initializer w --file %s\nadd-node Neg --inputs w --outputs y\nadd-output y",
      burin_test_path(f, "w.npy"));
  burin_test_open(f, script);
  burin_test_press(f, "F4");

  double start = now();
  burin_test_select(f, "w");
  burin_test_get_shown();
  burin_test_settle(f);
  report("ms to show a weight of 100 million elements, from its file", now() - start, 500);
  burin_test_find("Mean");
  report("with its statistics", now() - start, 500);

  burin_test_press(f, "F5");
  burin_document_select(f->document, 0);
  start = now();
  burin_test_select(f, "y");
  burin_test_find("Mean");
  report("ms to show a computed one, with its statistics", now() - start, 500);
  start = now();
  burin_test_choose(f, "tensor-mode", HEATMAP);
  report("ms for its heatmap", now() - start, 500);
  start = now();
  burin_test_choose(f, "tensor-mode", HISTOGRAM);
  g_free(burin_test_pick(burin_test_find("tensor-chart"), 100, 50, NULL));
  report("ms for its histogram", now() - start, 500);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/large-tensor", bench_large_tensor);
  if (g_getenv("BURIN_MODELS") != NULL) {
    burin_test_add("/steps", bench_steps);
    burin_test_add("/stop", bench_stop);
  }
  return burin_test_run();
}
