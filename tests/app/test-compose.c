/* The expression bar, Insert Model, functions and the passes dialog, worked through the widgets. */
#include "burin-app-testing.h"

#include "document/burin-document-run.h"
#include "app/widgets/burin-table.h"

static const char scaled_sum[] = "add-input x float32[N,3]\n"
                                 "\"a/b\" = x * 1\n"
                                 "y = Neg(\"a/b\") + 0\n"
                                 "add-output y\n";

static const char doubling_loop[] =
    "total = Loop(3, true, [1.0, 2.0], body=(i, on, sum) => (on, next) { next = sum * 2 })\n"
    "add-output total\n";

static const char *
get_typed(void)
{
  return gtk_editable_get_text(burin_test_find("expression"));
}

static void
wait_for_text(const char *text)
{
  BURIN_WAIT_FOR(burin_test_find_text(text) != NULL);
}

static void
try_text(const char *typed, const char *expected)
{
  gtk_editable_set_text(burin_test_find("expression"), typed);
  wait_for_text(expected);
}

static guint
count_nodes(BurinFixture *f)
{
  BurinModel *model = burin_document_get_model(f->document);
  return burin_list_length(burin_graph_get_nodes(burin_model_get_graph(model)));
}

static void
test_typing(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_test_input(f, "key ctrl+e type z=Transp");
  burin_test_input(f, "key Tab");
  g_assert_cmpstr(get_typed(), ==, "z=Transpose(");
  wait_for_text("Transpose(data, perm=?)");
  burin_test_input(f, "key quotedbl b Tab");
  burin_test_input(f, "type ,pe");
  burin_test_input(f, "key Down Return");
  burin_test_input(f, "type [1,0])*2");
  wait_for_text("z: float32[3,N]");
  g_assert_cmpuint(count_nodes(f), ==, 3);

  burin_test_input(f, "key Return");
  burin_assert_step(f, "z=Transpose(\"a/b\",perm=[1,0])*2");
  g_assert_cmpstr(get_typed(), ==, "");
  g_assert_true(burin_document_get_selected_value(f->document) == burin_test_lookup(f, "z"));
  burin_test_input(f, "type w=-z");
  burin_test_input(f, "key shift+Return");
  burin_assert_step(f, "w=-z\nadd-output w");
  burin_test_input(f, "key Escape ctrl+z ctrl+z");
  g_assert_cmpuint(count_nodes(f), ==, 3);
}

static void
test_runtime_operators(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_test_activate(f, "compose.expression");
  try_text("QuickGelu(x)", "but there is in com.microsoft");
  gtk_editable_set_text(burin_test_find("expression"), "");
  burin_test_input(f, "key ctrl+e type z=QuickG");
  burin_test_input(f, "key Tab");
  g_assert_cmpstr(get_typed(), ==, "z=com.microsoft.QuickGelu(");
  wait_for_text("QuickGelu(X, alpha=1.702)");
  burin_test_input(f, "type x,alpha=2)");
  wait_for_text("z: float32[N,3]");
}

static void
test_refusals(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_test_activate(f, "compose.expression");
  try_text("Rellu(x)", "did you mean “Relu”");
  try_text("<b>", "expected");
  burin_test_enter(f, "expression", "y = x + 1");
  wait_for_text("“y” is taken");
  g_assert_cmpstr(get_typed(), ==, "y = x + 1");
  g_assert_false(burin_document_is_modified(f->document));
}

static void
test_values(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_test_activate(f, "compose.expression");
  try_text("Sqrt([4.0, 9.0])", "[2, 3]");
  try_text("y", "Set the inputs");

  BurinDocumentRun *control = burin_document_get_run(f->document);
  burin_input_setup_set(burin_debugger_get_setup(burin_document_run_get_debugger(control)), "x",
                        BURIN_INPUT_TYPED, "[[1, 2, 3]]");
  burin_document_run_commit_inputs(control);
  wait_for_text("[[-1, -2, -3]]");
  try_text("best, place = TopK(y * x, 1)", "best: float32[N,1] → float32[1,1] = [[-1]]");
  try_text("TopK(x, 1)[1]", "[[2]]");
  try_text("p = x + 1\nq = p * p", "q: float32[N,3] → float32[1,3] = [[4, 9, 16]]");
  try_text("Gather(x, 7, axis=1)", "7");
  burin_test_edit(f, "set-op y Mul");
  try_text("Abs(y)", "[[0, 0, 0]]");
}

static void
test_watch(BurinFixture *f)
{
  burin_test_open(f, doubling_loop);
  burin_test_activate(f, "compose.expression");
  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(f->document));
  guint inner = burin_object_get_id(burin_value_get_producer(burin_test_lookup(f, "next")));
  burin_document_reveal(f->document, inner);
  burin_test_settle(f);
  try_text("sum + 0.5", "Step past “sum”");
  burin_debugger_run_to(debugger, inner);
  wait_for_text("[1.5, 2.5]");
  burin_debugger_advance(debugger, BURIN_STEP_ITERATION);
  wait_for_text("[2.5, 4.5]");
  try_text("next", "Step past “next”");

  burin_test_enter(f, "expression", "Abs(next)");
  burin_assert_step(f, "let Abs(next) --in total.body");
}

static void
test_insert_model(BurinFixture *f)
{
  const char *part = burin_test_write_model(
      f, "a \"part\".onnx",
      "add-input left float32[M,3]\nadd-input x float32[M,3]\ny = left - x\nadd-output y");
  const char *misfit =
      burin_test_write_model(f, "misfit.onnx", "add-input n int64[7]\nadd-output n");
  burin_test_open(f, scaled_sum);
  burin_test_activate(f, "compose.insert-model");
  burin_test_choose_file(f, misfit);
  wait_for_text("No value here fits the input “n”");
  gtk_window_close(GTK_WINDOW(gtk_widget_get_root(burin_test_find("confirm"))));

  burin_test_activate(f, "compose.insert-model");
  burin_test_choose_file(f, part);
  gtk_editable_set_text(burin_test_find("insert-output-0"), "x");
  burin_test_click(f, burin_test_find("confirm"));
  wait_for_text("“x” is taken");
  gtk_editable_set_text(burin_test_find("insert-output-0"), "gap");
  burin_test_click(f, burin_test_find("confirm"));
  BurinNode *node = burin_value_get_producer(burin_test_lookup(f, "gap"));
  g_assert_true(burin_node_get_input(node, 0) == burin_test_lookup(f, "y"));
  g_assert_true(burin_node_get_input(node, 1) == burin_test_lookup(f, "x"));
}

static void
test_functions(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  guint ids[] = {burin_object_get_id(burin_test_lookup(f, "leaky")),
                 burin_object_get_id(burin_test_lookup(f, "soft"))};
  burin_document_select_many(f->document, ids, G_N_ELEMENTS(ids));
  burin_test_activate(f, "compose.make-function");
  burin_test_enter(f, "answer-0", "Head");
  burin_assert_step(f, "make-function Head leaky soft");
  g_assert_cmpuint(count_nodes(f), ==, 2);

  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(f->document));
  burin_document_select(f->document,
                        burin_object_get_id(burin_list_at(burin_graph_get_nodes(graph), 1)));
  burin_test_activate(f, "compose.inline-call");
  g_assert_cmpuint(count_nodes(f), ==, 3);
}

static void
test_passes(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_document_select(f->document,
                        burin_object_get_id(burin_value_get_producer(burin_test_lookup(f, "a/b"))));
  burin_test_activate(f, "compose.passes");
  wait_for_text("Nodes: 3 before, 1 after");
  g_assert_cmpuint(burin_table_get_count(burin_test_find("pass-changes")), ==, 2);
  g_assert_false(burin_document_is_modified(f->document));
  gtk_editable_set_text(burin_test_find("max-growth"), "much");
  wait_for_text("takes a whole number");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("confirm")));

  burin_test_click(f, burin_test_find("resolve-if"));
  wait_for_text("resolve-if changes nothing");
  burin_test_click(f, burin_test_find("remove-no-ops"));
  burin_test_click(f, burin_test_find("only-selected"));
  wait_for_text("Nodes: 3 before, 2 after");
  burin_test_click(f, burin_test_find("confirm"));
  burin_assert_step(f, "pass remove-no-ops --nodes a/b");
  g_assert_cmpuint(count_nodes(f), ==, 2);
}

/* A pass that ran again would do so in a job, and be done only later. */
static void
test_pass_from_preview(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_test_activate(f, "compose.passes");
  wait_for_text("Nodes: 3 before, 1 after");
  g_signal_emit_by_name(burin_test_find("confirm"), "clicked");
  g_assert_null(burin_document_get_job(f->document, NULL));
  g_assert_cmpuint(count_nodes(f), ==, 1);
  burin_assert_step(f, "pass simplify");
}

/* The dialog previews anew, and never applies what it found for the earlier model. */
static void
test_pass_after_change(BurinFixture *f)
{
  burin_test_open(f, scaled_sum);
  burin_test_activate(f, "compose.passes");
  wait_for_text("Nodes: 3 before, 1 after");
  burin_test_edit(f, "z = Abs(x) * 1\nadd-output z");
  wait_for_text("Nodes: 5 before, 2 after");
  burin_test_click(f, burin_test_find("confirm"));
  burin_assert_step(f, "pass simplify");
  g_assert_cmpuint(count_nodes(f), ==, 2);
  g_assert_true(burin_node_is(burin_value_get_producer(burin_test_lookup(f, "z")), "Abs"));
  g_assert_null(burin_test_find_text("Nodes: 5 before"));
  burin_test_activate(f, "page.undo");
  g_assert_cmpuint(count_nodes(f), ==, 5);
}

static void
test_verify(BurinFixture *f)
{
  burin_test_open(
      f, "add-input rows float32[N,S]\ny = Unsqueeze(Unsqueeze(rows, [1]), [3])\nadd-output y");
  burin_test_activate(f, "compose.passes");
  wait_for_text("would go with the option assume=N >= 1");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("verify")));
  gtk_editable_set_text(burin_test_find("assume"), "N >= 1");
  wait_for_text("Nodes: 2 before, 1 after");
  burin_test_click(f, burin_test_find("verify"));
  wait_for_text("Verified: the results agree");
  g_assert_cmpuint(burin_table_get_count(burin_test_find("verify-trials")), >, 2);

  /* A verdict goes with its preview. */
  gtk_editable_set_text(burin_test_find("assume"), "N >= 2");
  g_assert_null(burin_test_find_text("Verified"));
  wait_for_text("right only where N >= 2");
  burin_test_click(f, burin_test_find("confirm"));
  burin_assert_step(f, "pass 'simplify:assume=N >= 2'");
}

static void
test_verify_a_difference(BurinFixture *f)
{
  burin_test_open(f, "add-input row float32[1,4]\nmixed = Softmax(row, axis=0)\nadd-output mixed");
  burin_test_activate(f, "edit.dynamic-batch");
  wait_for_text("(Softmax)");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("confirm")));
  burin_test_click(f, burin_test_find("force"));
  BURIN_WAIT_FOR(gtk_widget_get_sensitive(burin_test_find("verify")));
  burin_test_click(f, burin_test_find("verify"));
  wait_for_text("does not give what it gives alone");
  g_assert_cmpstr(gtk_button_get_label(burin_test_find("confirm")), ==, "_Apply Anyway");
  g_assert_false(burin_document_is_modified(f->document));

  burin_test_click(f, burin_test_find("set-opset"));
  gtk_editable_set_text(burin_test_find("opset-version"), "11");
  BURIN_WAIT_FOR(gtk_widget_get_sensitive(burin_test_find("verify")));
  burin_test_click(f, burin_test_find("verify"));
  wait_for_text("Verified: the results agree");
  burin_test_click(f, burin_test_find("confirm"));
  burin_assert_step(f, "set-opset 11");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/compose/typing", test_typing);
  burin_test_add("/compose/runtime-operators", test_runtime_operators);
  burin_test_add("/compose/refusals", test_refusals);
  burin_test_add("/compose/values", test_values);
  burin_test_add("/compose/watch", test_watch);
  burin_test_add("/compose/insert-model", test_insert_model);
  burin_test_add("/compose/functions", test_functions);
  burin_test_add("/compose/passes", test_passes);
  burin_test_add("/compose/verify", test_verify);
  burin_test_add("/compose/verify-a-difference", test_verify_a_difference);
  burin_test_add("/compose/pass-from-preview", test_pass_from_preview);
  burin_test_add("/compose/pass-after-change", test_pass_after_change);
  return burin_test_run();
}
