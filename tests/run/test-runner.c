/* Drives the runner directly: stepping, overriding, cancelling and the freeing of values. */

#include "run/burin-runner.h"

typedef struct {
  BurinModel *model;
  BurinGraph *graph;
  GHashTable *values;
  BurinRunner *runner;
} Fixture;

static BurinValue *
value(Fixture *f, const char *name)
{
  if (*name != '-' && !g_hash_table_contains(f->values, name))
    g_hash_table_insert(f->values, g_strdup(name), burin_value_new(f->model, name));
  return g_hash_table_lookup(f->values, name);
}

/* "OUTPUT OPERATOR INPUT...", with "-" for an input that is left out. */
static BurinNode *
add(Fixture *f, BurinGraph *graph, const char *line)
{
  g_auto(GStrv) words = g_strsplit(line, " ", -1);
  BurinNode *node = burin_node_new(f->model, "", words[1]);
  burin_node_set_output(node, 0, value(f, words[0]));
  for (guint i = 2; words[i]; i++)
    burin_node_set_input(node, i - 2, value(f, words[i]));
  burin_list_append(burin_graph_get_nodes(graph), node);
  return node;
}

static void
declare(Fixture *f, BurinList *list, const char *names)
{
  g_auto(GStrv) words = g_strsplit(names, " ", -1);
  for (guint i = 0; words[i]; i++)
    burin_list_append(list, burin_declaration_new(value(f, words[i]), NULL));
}

static void
set_up(Fixture *f, gconstpointer data)
{
  f->model = burin_model_new();
  f->graph = burin_model_get_graph(f->model);
  f->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  burin_model_begin(f->model);
  BurinEntries *opsets = burin_entries_new(1, &(BurinEntry){"", .number = 18});
  burin_model_set_opsets(f->model, opsets);
  burin_entries_unref(opsets);
  declare(f, burin_graph_get_inputs(f->graph), "x count");
  declare(f, burin_graph_get_outputs(f->graph), "y");
}

static void
tear_down(Fixture *f, gconstpointer data)
{
  burin_runner_free(f->runner);
  g_hash_table_unref(f->values);
  g_object_unref(f->model);
}

static void
give(Fixture *f, const char *name, BurinTensor *tensor)
{
  burin_runner_set_value(f->runner, burin_object_get_id(value(f, name)), BURIN_DATUM(tensor));
  burin_tensor_unref(tensor);
}

static BurinTensor *
get(Fixture *f, const char *name)
{
  return burin_datum_as_tensor(
      burin_runner_get_value(f->runner, burin_object_get_id(value(f, name))));
}

static void
prepare(Fixture *f, BurinTensor *x, gint64 count)
{
  burin_model_commit(f->model, "build");
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(f->model);
  f->runner = burin_runner_new(snapshot);
  give(f, "x", x);
  give(f, "count", burin_tensor_new_vector(BURIN_DTYPE_INT64, 1, &count));
}

static BurinTensor *
ramp(int rank, const gint64 *dims)
{
  BurinTensor *x = burin_tensor_new(BURIN_DTYPE_FLOAT32, rank, dims, NULL);
  for (gint64 i = 0; i < x->count; i++)
    ((float *)x->data)[i] = (float)(i * 7 % 11 - 3);
  return x;
}

/* y is x, doubled in each pass. */
static void
add_loop(Fixture *f, const char *line)
{
  BurinGraph *body = burin_graph_new(f->model, "body");
  declare(f, burin_graph_get_inputs(body), "i go carried");
  add(f, body, "doubled Add carried carried");
  declare(f, burin_graph_get_outputs(body), "go doubled");
  burin_node_take_attribute(add(f, f->graph, line), burin_attribute_new_graph("body", body));
}

static gpointer
cancel_soon(gpointer cancellable)
{
  g_usleep(50000);
  g_cancellable_cancel(cancellable);
  return NULL;
}

static void
assert_can_be_cancelled(Fixture *f)
{
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  GThread *thread = g_thread_new("cancel", cancel_soon, cancellable);
  g_assert_false(burin_runner_run(f->runner, cancellable, &error));
  g_thread_join(thread);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_null(get(f, "y"));
}

static void
test_endless_loop(Fixture *f, gconstpointer data)
{
  add_loop(f, "y Loop - - x");
  prepare(f, ramp(1, (gint64[]){3}), 0);
  assert_can_be_cancelled(f);
}

/* The one node would take many minutes. */
static void
test_long_kernel(Fixture *f, gconstpointer data)
{
  BurinNode *node = add(f, f->graph, "y Conv x x");
  burin_node_take_attribute(
      node, burin_attribute_new("pads", BURIN_ATTRIBUTE_INTS, 4, (gint64[]){700, 700, 700, 700}));
  prepare(f, ramp(4, (gint64[]){4, 64, 200, 200}), 0);
  assert_can_be_cancelled(f);
}

static void
test_stepping(Fixture *f, gconstpointer data)
{
  add_loop(f, "y Loop count - x");
  prepare(f, burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, 1), 3);
  burin_runner_start(f->runner);
  for (int pass = 0; pass < 2; pass++) {
    g_assert_cmpint(burin_runner_advance(f->runner, BURIN_STEP_ITERATION, NULL, NULL), ==,
                    BURIN_RUN_PAUSED);
    g_assert_cmpint(burin_runner_get_frame(f->runner, 1).iteration, ==, pass);
    g_assert_cmpfloat(burin_tensor_get_double(get(f, "carried"), 0), ==, 1 << pass);
  }
  g_assert_cmpint(burin_runner_advance(f->runner, BURIN_STEP_OUT, NULL, NULL), ==,
                  BURIN_RUN_FINISHED);
  g_assert_cmpfloat(burin_tensor_get_double(get(f, "y"), 0), ==, 8);
}

static void
test_freeing(Fixture *f, gconstpointer data)
{
  enum { COUNT = 1000 };
  const char *const lines[] = {"a Neg x", "b Abs a", "c Neg b", "d Abs c", "y Add d a"};
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++)
    add(f, f->graph, lines[i]);
  prepare(f, ramp(1, (gint64[]){COUNT}), 0);
  for (int keep = 0; keep < 2; keep++) {
    burin_runner_set_keep_all(f->runner, keep);
    g_assert_true(burin_runner_run(f->runner, NULL, NULL));
    g_assert_cmpuint(burin_runner_get_peak_bytes(f->runner) / (COUNT * sizeof(float)), <=,
                     keep ? 6 : 4);
    g_assert_cmpint(get(f, "b") != NULL, ==, keep);
    g_assert_cmpfloat(burin_tensor_get_double(get(f, "x"), 0), ==, -3);
    g_assert_cmpfloat(burin_tensor_get_double(get(f, "y"), 0), ==, 6);
  }
  g_assert_cmpfloat(burin_tensor_get_double(get(f, "c"), 0), ==, -3);
}

static void
test_unknown_operator(Fixture *f, gconstpointer data)
{
  add(f, f->graph, "a Mystery x");
  add(f, f->graph, "b Neg x");
  add(f, f->graph, "y Add a b");
  prepare(f, burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, 2), 0);
  g_autoptr(GError) error = NULL;
  g_assert_false(burin_runner_run(f->runner, NULL, &error));
  g_assert_error(error, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED);
  g_assert_cmpfloat(burin_tensor_get_double(get(f, "b"), 0), ==, -2);
  give(f, "a", burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, 5));
  g_assert_cmpint(burin_runner_advance(f->runner, BURIN_STEP_CONTINUE, NULL, NULL), ==,
                  BURIN_RUN_FINISHED);
  g_assert_cmpfloat(burin_tensor_get_double(get(f, "y"), 0), ==, 3);
}

static gpointer
run_repeatedly(gpointer runner)
{
  for (int i = 0; i < 5; i++)
    g_assert_true(burin_runner_run(runner, NULL, NULL));
  return NULL;
}

/* The sums are of small integers, so that their order cannot matter. */
static void
test_threads(Fixture *f, gconstpointer data)
{
  const char *const lines[] = {"a MatMul x x", "b Relu a", "c Transpose x", "d Conv x x",
                               "e Add b c"};
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++)
    add(f, f->graph, lines[i]);
  burin_node_take_attribute(
      burin_value_get_producer(value(f, "c")),
      burin_attribute_new("perm", BURIN_ATTRIBUTE_INTS, 4, (gint64[]){0, 1, 3, 2}));
  add(f, f->graph, "y Add e d");
  prepare(f, ramp(4, (gint64[]){5, 5, 70, 70}), 0);
  burin_runner_set_threads(f->runner, 1);
  run_repeatedly(f->runner);

  BurinRunner *runners[3];
  GThread *threads[3];
  for (int i = 0; i < 3; i++) {
    runners[i] = burin_runner_new(burin_runner_get_model(f->runner));
    burin_runner_set_threads(runners[i], 2 + i);
    burin_runner_set_value(runners[i], burin_object_get_id(value(f, "x")),
                           BURIN_DATUM(get(f, "x")));
    threads[i] = g_thread_new("runner", run_repeatedly, runners[i]);
  }
  for (int i = 0; i < 3; i++) {
    g_thread_join(threads[i]);
    BurinDatum *y = burin_runner_get_value(runners[i], burin_object_get_id(value(f, "y")));
    g_assert_true(burin_tensor_equal(burin_datum_as_tensor(y), get(f, "y")));
    burin_runner_free(runners[i]);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/runner/cancel/endless-loop", Fixture, NULL, set_up, test_endless_loop, tear_down);
  g_test_add("/runner/cancel/long-kernel", Fixture, NULL, set_up, test_long_kernel, tear_down);
  g_test_add("/runner/stepping", Fixture, NULL, set_up, test_stepping, tear_down);
  g_test_add("/runner/freeing", Fixture, NULL, set_up, test_freeing, tear_down);
  g_test_add("/runner/unknown-operator", Fixture, NULL, set_up, test_unknown_operator, tear_down);
  g_test_add("/runner/threads", Fixture, NULL, set_up, test_threads, tear_down);
  return g_test_run();
}
