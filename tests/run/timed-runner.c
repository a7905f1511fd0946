/* The Burin side of bench-runner.py: timed-runner MODEL INPUTS.npz THREADS
 *
 * It prints the seconds from file to first result, and then answers each line of standard input:
 * "run" and "observed" with the seconds of one more run, without and with the per-node timers. */

#include "io/onnx/burin-model-file.h"
#include "io/data/burin-tensor-file.h"
#include "run/burin-runner.h"
#include "run/burin-process.h"

#include <stdio.h>

static gboolean
add_time(BurinRunner *runner, const BurinNodeEvent *event, gpointer total)
{
  *(gint64 *)total += event->own_duration;
  return FALSE;
}

static void
run_and_report(BurinRunner *runner, gint64 start)
{
  g_autoptr(GError) error = NULL;
  burin_runner_run(runner, NULL, &error);
  g_assert_no_error(error);
  printf("%.6f\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
  fflush(stdout);
}

int
main(int argc, char **argv)
{
  burin_tune_process();
  g_assert_cmpint(argc, ==, 4);
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) inputs = burin_npz_load(argv[2], &error);
  g_assert_no_error(error);
  gint64 start = g_get_monotonic_time(), total = 0;
  g_autoptr(BurinModel) model = burin_model_load(argv[1], NULL, &error);
  g_assert_no_error(error);
  g_autoptr(BurinRunner) runner = burin_runner_new(model);
  burin_runner_set_threads(runner, g_ascii_strtoull(argv[3], NULL, 10));
  BurinValue *input;
  for (guint i = 0; (input = burin_graph_get_input(burin_model_get_graph(model), i)); i++)
    burin_runner_set_value(runner, burin_object_get_id(input),
                           burin_named_data_find(inputs, burin_value_get_name(input)));
  run_and_report(runner, start);

  for (char line[64]; fgets(line, sizeof line, stdin);) {
    BurinRunObserver observer = {.after = g_str_has_prefix(line, "observed") ? add_time : NULL};
    burin_runner_set_observer(runner, &observer, &total);
    run_and_report(runner, g_get_monotonic_time());
  }
  return 0;
}
