/* Whatever is done to a debugger, and however soon after the last thing, the values that it ends
 * with are those of a fresh run. An argument names another runtime to debug on. */
#include "edit/commands/burin-edit.h"
#include "edit/files/burin-text-form.h"
#include "debug/burin-debugger.h"
#include "inputs/burin-run-watch.h"

#define N_NODES 14
#define N_MOVES 60
#define N_SEEDS 40
#define N_SEEDS_ELSEWHERE 5

static BurinRuntimeChoice *runtime;

typedef struct {
  GRand *rand;
  BurinModel *model;
  BurinDebugger *debugger;
  BurinDatum *overrides[N_NODES + 1]; /* for v1, v2 and so on */
  gboolean skipped[N_NODES + 1];
} Fixture;

G_GNUC_PRINTF(2, 3)
static void
edit(Fixture *f, const char *format, ...)
{
  g_autoptr(GError) error = NULL;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *script = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  burin_edit_apply(f->model, script, &error);
  g_assert_no_error(error);
}

static int
roll(Fixture *f, int count)
{
  return g_rand_int_range(f->rand, 0, count);
}

static void
append_node(Fixture *f, GString *text, int index)
{
  int first = roll(f, index), second = roll(f, index);
  g_string_append_printf(text, "[n%d] v%d = ", index, index);
  if (index % 5 == 0)
    g_string_append_printf(text,
                           "Loop(count, \"\", v%d) <body = body (int64 i, bool go, float[3] h) => "
                           "(bool go, float[3] r) {\n k = Constant<value = float {0.5}>()\n"
                           " m = Mul(h, k)\n r = Add(m, v%d)\n}>\n",
                           first, second);
  else if (index % 3 == 0)
    g_string_append_printf(text, "Sub(v%d, w)\n", first);
  else
    g_string_append_printf(text, "Add(v%d, v%d)\n", first, second);
}

static void
set_up(Fixture *f, gconstpointer seed)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  f->rand = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  g_string_printf(text,
                  "<opset_import: [\"\" : 18]>\ng (float[3] v0) => (float[3] v%d)\n"
                  "<float[3] w = {1, 2, 3}, int64 count = {3}> {\n",
                  N_NODES);
  for (int index = 1; index <= N_NODES; index++)
    append_node(f, text, index);
  f->model = burin_model_build_text(g_string_append(text, "}")->str, NULL, &error);
  g_assert_no_error(error);
  f->debugger = burin_debugger_new(f->model, burin_input_setup_new());
  burin_debugger_set_runtime(f->debugger, runtime);
}

static void
tear_down(Fixture *f, gconstpointer seed)
{
  for (int index = 0; index <= N_NODES; index++)
    g_clear_pointer(&f->overrides[index], burin_datum_unref);
  g_assert_finalize_object(f->debugger);
  g_object_unref(f->model);
  g_rand_free(f->rand);
}

static BurinValue *
get_value(Fixture *f, int index)
{
  g_autofree char *name = g_strdup_printf("v%d", index);
  return burin_graph_find_value(burin_model_get_graph(f->model), name);
}

static guint
value_id(Fixture *f, int index)
{
  return burin_object_get_id(get_value(f, index));
}

static guint
node_id(Fixture *f, int index)
{
  return burin_object_get_id(burin_value_get_producer(get_value(f, index)));
}

static BurinSessionView *
wait_for_view(Fixture *f)
{
  while (burin_debugger_is_busy(f->debugger))
    g_main_context_iteration(NULL, TRUE);
  return burin_debugger_get_view(f->debugger);
}

static void
toggle_override(Fixture *f, int index)
{
  const float numbers[] = {(float)roll(f, 9), 1, -2};
  if (f->overrides[index] != NULL)
    g_clear_pointer(&f->overrides[index], burin_datum_unref);
  else
    f->overrides[index] = BURIN_DATUM(burin_tensor_new_vector(BURIN_DTYPE_FLOAT32, 3, numbers));
  burin_debugger_override(f->debugger, value_id(f, index), f->overrides[index]);
}

static void
make_a_move(Fixture *f)
{
  int index = 1 + roll(f, N_NODES);
  switch (roll(f, 16)) {
  case 0:
    burin_debugger_step_back(f->debugger);
    break;
  case 1:
    burin_debugger_run_to(f->debugger, node_id(f, index));
    break;
  case 2:
    burin_debugger_evaluate(f->debugger, value_id(f, index));
    break;
  case 3:
    burin_debugger_set_budget(f->debugger, (gsize)roll(f, 200));
    break;
  case 4:
    edit(f, "set-weight w %d", roll(f, 9));
    break;
  case 5:
    if (index % 5 != 0)
      edit(f, "connect v%d n%d %d", roll(f, index), index, roll(f, 2));
    break;
  case 6:
    burin_model_jump(f->model, roll(f, (int)burin_model_get_position(f->model) + 1));
    break;
  case 7:
    toggle_override(f, index);
    break;
  case 8:
    if (index % 5 != 0)
      burin_debugger_skip(f->debugger, node_id(f, index), f->skipped[index] = !f->skipped[index]);
    break;
  case 9:
    burin_debugger_get_setup(f->debugger)->seed++;
    burin_debugger_read_inputs(f->debugger);
    break;
  case 10:
    (roll(f, 3) == 0 ? burin_debugger_stop : burin_debugger_pause)(f->debugger);
    break;
  default:
    burin_debugger_advance(f->debugger, roll(f, BURIN_STEP_ITERATION + 1));
  }
}

static void
on_recalled(GObject *source, GAsyncResult *result, gpointer datum)
{
  g_autoptr(GError) error = NULL;
  *(BurinDatum **)datum = burin_debugger_recall_finish(result, &error);
  g_assert_no_error(error);
}

/* Returns how many values the debugger had. */
static int
check_values(Fixture *f)
{
  g_autoptr(BurinSessionView) view = burin_session_view_ref(wait_for_view(f));
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(f->model);
  g_autoptr(BurinInputs) inputs =
      burin_inputs_resolve(burin_debugger_get_setup(f->debugger), snapshot);
  g_assert_cmpint(view->state, !=, BURIN_SESSION_FAILED);

  int n_checked = 0;
  for (int index = 1; index <= N_NODES; index++) {
    BurinRecord *record = burin_session_view_get_latest(view, value_id(f, index));
    if (record == NULL)
      continue;
    g_autoptr(BurinRunner) runner = burin_runner_new(snapshot);
    burin_runner_set_inputs(runner, inputs);
    for (int other = 1; other <= N_NODES; other++) {
      burin_runner_set_value(runner, value_id(f, other), f->overrides[other]);
      burin_runner_set_skipped(runner, node_id(f, other), f->skipped[other]);
    }
    burin_runner_set_wanted(runner, &record->value_id, 1);
    g_assert_true(burin_runner_run(runner, NULL, NULL));

    g_autoptr(BurinDatum) datum = NULL;
    burin_debugger_recall_async(f->debugger, record, NULL, on_recalled, &datum);
    while (datum == NULL)
      g_main_context_iteration(NULL, TRUE);
    g_assert_true(burin_tensor_equal(
        burin_datum_as_tensor(datum),
        burin_datum_as_tensor(burin_runner_get_value(runner, record->value_id))));
    n_checked++;
  }
  return n_checked;
}

static void
test_random_moves(Fixture *f, gconstpointer seed)
{
  for (int move = 0; move < N_MOVES; move++) {
    make_a_move(f);
    if (roll(f, 4) == 0)
      check_values(f);
  }
  if (wait_for_view(f)->state != BURIN_SESSION_FINISHED)
    burin_debugger_advance(f->debugger, BURIN_STEP_CONTINUE);
  g_assert_cmpint(wait_for_view(f)->state, ==, BURIN_SESSION_FINISHED);
  g_assert_nonnull(burin_session_view_get_latest(wait_for_view(f), value_id(f, N_NODES)));
  g_assert_cmpint(check_values(f), >, 0);
}

static void
test_only_downstream_runs_again(Fixture *f, gconstpointer seed)
{
  edit(f, "connect v13 n14 0\nconnect v1 n13 0");
  burin_debugger_advance(f->debugger, BURIN_STEP_CONTINUE);
  guint64 n_before = wait_for_view(f)->n_evaluated;
  edit(f, "set-op n13 Mul");
  g_assert_cmpuint(wait_for_view(f)->current_id, ==, node_id(f, 13));
  burin_debugger_advance(f->debugger, BURIN_STEP_CONTINUE);
  g_assert_cmpuint(wait_for_view(f)->n_evaluated, ==, n_before + 2);
  g_assert_cmpint(check_values(f), ==, N_NODES);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  runtime = burin_runtime_choice_parse(argc > 1 ? argv[1] : "burin", NULL);
  if (runtime->kind == BURIN_RUNTIME_OWN)
    g_test_add("/debugger/only-downstream-runs-again", Fixture, NULL, set_up,
               test_only_downstream_runs_again, tear_down);
  for (guint seed = 0; seed < (argc > 1 ? N_SEEDS_ELSEWHERE : N_SEEDS); seed++) {
    g_autofree char *path = g_strdup_printf("/debugger/random-moves/%u", seed);
    g_test_add(path, Fixture, GUINT_TO_POINTER(seed), set_up, test_random_moves, tear_down);
  }
  return g_test_run();
}
