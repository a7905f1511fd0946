/* The debugger in a generation. An argument names another runtime to debug on. */
#include "burin-counting-decoder.h"
#include "debug/burin-debugger.h"
#include "edit/commands/burin-edit.h"
#include "tensor/burin-datum.h"

#define N_SEEDS 12
#define N_MOVES 40

static BurinRuntimeChoice *runtime;

typedef struct {
  BurinModel *model;
  BurinDebugger *debugger;
} TokenFixture;

static void
edit(TokenFixture *f, const char *script)
{
  g_autoptr(GError) error = NULL;
  burin_edit_apply(f->model, script, &error);
  g_assert_no_error(error);
}

static void
set_up(TokenFixture *f, gconstpointer data)
{
  BurinInputSetup *setup = burin_input_setup_new();
  burin_input_setup_set(setup, "input_ids", BURIN_INPUT_TYPED, COUNTING_PROMPT);
  f->model = burin_model_new_blank();
  edit(f, counting_decoder);
  f->debugger = burin_debugger_new(f->model, setup);
  burin_debugger_set_runtime(f->debugger, runtime);
}

static void
tear_down(TokenFixture *f, gconstpointer data)
{
  g_assert_finalize_object(f->debugger);
  g_object_unref(f->model);
}

static BurinSessionView *
wait_for_view(TokenFixture *f)
{
  while (burin_debugger_is_busy(f->debugger))
    g_main_context_iteration(NULL, TRUE);
  return burin_debugger_get_view(f->debugger);
}

static BurinValue *
get_value(TokenFixture *f, const char *name)
{
  return burin_graph_find_value(burin_model_get_graph(f->model), name);
}

static BurinSessionView *
expect_tokens(TokenFixture *f, BurinSessionState state, guint token_number, guint count)
{
  BurinSessionView *view = wait_for_view(f);
  g_assert_no_error(view->generation_error);
  g_assert_cmpint(view->state, ==, state);
  g_assert_cmpuint(view->token_number, ==, token_number);
  g_assert_cmpuint(view->tokens->len, ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpint(g_array_index(view->tokens, BurinToken, i).id, ==,
                    count_token(i + 1, &(gint64){0}));
  return view;
}

static void
expect_total_of(TokenFixture *f, guint number)
{
  gint64 total;
  guint id = burin_object_get_id(get_value(f, "total"));
  count_token(number, &total);
  burin_debugger_evaluate(f->debugger, id);
  g_assert_cmpfloat(burin_session_view_get_latest(wait_for_view(f), id)->stats.maximum, ==, total);
}

static void
test_breakpoints(TokenFixture *f, gconstpointer data)
{
  burin_debugger_generate(f->debugger, NULL, 3);
  expect_tokens(f, BURIN_SESSION_FINISHED, 3, 3);
  expect_total_of(f, 3);

  g_hash_table_add(burin_debugger_lock_breakpoints(f->debugger)->op_types, g_strdup("Abs"));
  burin_debugger_unlock_breakpoints(f->debugger);
  burin_debugger_generate(f->debugger, NULL, 2);
  expect_tokens(f, BURIN_SESSION_PAUSED, 4, 3);
  expect_total_of(f, 4);
  burin_debugger_advance(f->debugger, BURIN_STEP_CONTINUE);
  expect_tokens(f, BURIN_SESSION_PAUSED, 5, 4);
  burin_debugger_advance(f->debugger, BURIN_STEP_CONTINUE);
  expect_tokens(f, BURIN_SESSION_FINISHED, 5, 5);

  burin_debugger_step_back(f->debugger);
  expect_tokens(f, BURIN_SESSION_PAUSED, 5, 4);
  burin_debugger_advance(f->debugger, BURIN_STEP_OVER);
  expect_tokens(f, BURIN_SESSION_FINISHED, 5, 5);
  burin_debugger_advance(f->debugger, BURIN_STEP_OVER);
  g_assert_cmpuint(expect_tokens(f, BURIN_SESSION_PAUSED, 6, 5)->n_done, ==, 0);

  burin_debugger_go_to_token(f->debugger, NULL, 2);
  expect_tokens(f, BURIN_SESSION_PAUSED, 2, 1);
  expect_total_of(f, 2);
}

static void
test_override(TokenFixture *f, gconstpointer data)
{
  guint total = burin_object_get_id(get_value(f, "total"));
  g_autoptr(BurinTensor) nine =
      burin_tensor_new_copy(BURIN_DTYPE_FLOAT32, 3, (gint64[]){1, 1, 1}, &(float){9});
  burin_debugger_generate(f->debugger, NULL, 2);
  wait_for_view(f);
  burin_debugger_override(f->debugger, total, BURIN_DATUM(nine));
  expect_tokens(f, BURIN_SESSION_PAUSED, 2, 1);
  burin_debugger_generate(f->debugger, NULL, 1);
  burin_debugger_advance(f->debugger, BURIN_STEP_OVER);
  wait_for_view(f);
  burin_debugger_override(f->debugger, total, NULL);
  burin_debugger_generate(f->debugger, NULL, 1);

  gint64 before;
  GArray *tokens = wait_for_view(f)->tokens;
  count_token(2, &before);
  g_assert_cmpint(g_array_index(tokens, BurinToken, 1).id, ==, 9);
  g_assert_cmpint(g_array_index(tokens, BurinToken, 2).id, ==,
                  (before + 9L * 9 + 1) % COUNTING_VOCABULARY);
}

static void
test_edit_and_end(TokenFixture *f, gconstpointer data)
{
  burin_debugger_generate(f->debugger, NULL, 4);
  wait_for_view(f);
  burin_debugger_read_inputs(f->debugger);
  expect_tokens(f, BURIN_SESSION_FINISHED, 4, 4);

  edit(f, "twice = total * 2\nadd-output twice");
  g_assert_null(wait_for_view(f)->tokens);
  g_assert_cmpuint(wait_for_view(f)->n_done, ==, 0);
  burin_debugger_get_setup(f->debugger)->end_tokens =
      g_strdup_printf("%d", (int)count_token(2, &(gint64){0}));
  burin_debugger_generate(f->debugger, NULL, 9);
  g_assert_true(expect_tokens(f, BURIN_SESSION_FINISHED, 2, 2)->has_ended);
  burin_debugger_generate(f->debugger, NULL, 1);
  expect_tokens(f, BURIN_SESSION_FINISHED, 2, 2);

  burin_debugger_advance(f->debugger, BURIN_STEP_CONTINUE);
  g_assert_null(wait_for_view(f)->tokens);
  expect_total_of(f, 1);
}

static void
make_a_move(TokenFixture *f, GRand *rand)
{
  BurinDebugger *debugger = f->debugger;
  switch (g_rand_int_range(rand, 0, 14)) {
  case 0:
    burin_debugger_step_back(debugger);
    break;
  case 1:
    burin_debugger_advance(debugger, BURIN_STEP_OVER);
    break;
  case 2:
    burin_debugger_advance(debugger, BURIN_STEP_CONTINUE);
    break;
  case 3:
    burin_debugger_set_budget(debugger, g_rand_int_range(rand, 0, 100));
    break;
  case 4:
    burin_debugger_go_to_token(debugger, NULL, g_rand_int_range(rand, 1, 7));
    break;
  case 5:
    burin_debugger_run_to(debugger,
                          burin_object_get_id(burin_value_get_producer(get_value(f, "total"))));
    break;
  case 6:
    burin_debugger_evaluate(debugger, burin_object_get_id(get_value(f, "logits")));
    break;
  case 7:
    burin_debugger_pause(debugger);
    break;
  case 8:
    burin_debugger_read_inputs(debugger);
    break;
  case 9:
    edit(f, "spare = total * 2");
    edit(f, "prune");
    break;
  case 10:
    wait_for_view(f);
    break;
  default:
    burin_debugger_generate(debugger, NULL, g_rand_int_range(rand, 1, 4));
  }
}

static void
test_random_moves(TokenFixture *f, gconstpointer seed)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  for (int move = 1; move <= N_MOVES; move++) {
    make_a_move(f, rand);
    if (move % 8 != 0)
      continue;
    guint count = wait_for_view(f)->tokens != NULL ? wait_for_view(f)->tokens->len : 0;
    burin_debugger_generate(f->debugger, NULL, 2);
    expect_tokens(f, BURIN_SESSION_FINISHED, count + 2, count + 2);
    expect_total_of(f, count + 2);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  runtime = burin_runtime_choice_parse(argc > 1 ? argv[1] : "burin", NULL);
  g_test_add("/tokens/breakpoints", TokenFixture, NULL, set_up, test_breakpoints, tear_down);
  g_test_add("/tokens/override", TokenFixture, NULL, set_up, test_override, tear_down);
  g_test_add("/tokens/edit-and-end", TokenFixture, NULL, set_up, test_edit_and_end, tear_down);
  for (guint seed = 0; seed < (argc > 1 ? 2 : N_SEEDS); seed++) {
    g_autofree char *path = g_strdup_printf("/tokens/random-moves/%u", seed);
    g_test_add(path, TokenFixture, GUINT_TO_POINTER(seed), set_up, test_random_moves, tear_down);
  }
  return g_test_run();
}
