/* Running, profiling, comparing and reducing on ONNX Runtime, from the window. */
#include "burin-debug-testing.h"

#include "app/canvas/burin-canvas-private.h"
#include "edit/files/burin-text-form.h"

enum { NODE_TABLE = 4, NODE_CHANGES = 7 };

/* ONNX Runtime makes one kernel of the first three. */
static const char perceptron[] =
    "<ir_version: 10, opset_import: [\"\" : 18]> g (float[2,2] x) => (float[2,2] y)\n"
    "<float[2,2] w = {1, 2, 3, 4}, float[2] b = {1, -9}> {\n"
    "[product] p = MatMul(x, w)\n [bias] q = Add(p, b)\n [active] r = Relu(q)\n"
    "[wave] s = Sin(r)\n [last] y = Cos(s) }";

static const char out_of_range[] =
    "<ir_version: 10, opset_import: [\"\" : 18]> g (float[3] x) => (float[3] y)\n"
    "<float far = {70}> {\n"
    "[wave] s = Sin(x)\n [move] m = Add(s, far)\n [round] i = Cast<to = 7>(m)\n"
    "[pick] p = Gather(x, i)\n [last] y = Cos(p) }";

static void
open_text(BurinFixture *f, const char *text)
{
  g_autoptr(BurinModel) model = burin_model_build_text(text, NULL, NULL);

  g_assert_true(
      burin_model_write(model, burin_test_path(f, "model.onnx"), &(BurinSaveOptions){0}, NULL));
  /* The tests share this path, and so what is remembered for it. */
  g_assert_true(burin_runtime_choice_remember(&(BurinRuntimeChoice){0},
                                              burin_test_path(f, "model.onnx"), NULL));
  burin_test_open_file(f, burin_test_path(f, "model.onnx"));
}

static void
accept_runtime(BurinFixture *f)
{
  BURIN_WAIT_FOR(strstr(burin_test_label("runtime-status"), "ONNX Runtime 1.") != NULL);
  burin_test_click(f, burin_test_find("runtime-accept"));
  burin_test_finish(f);
}

static void
choose_onnxruntime(BurinFixture *f)
{
  burin_test_activate(f, "run.runtime");
  adw_combo_row_set_selected(burin_test_find("runtime-kind"), BURIN_RUNTIME_ONNXRUNTIME);
  accept_runtime(f);
}

static void
assert_group_is_selected(BurinFixture *f)
{
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 3);
  for (const char *const *name = (const char *[]){"product", "bias", "active", NULL}; *name; name++)
    g_assert_true(
        burin_document_is_selected(f->document, burin_object_get_id(burin_test_lookup(f, *name))));
}

static void
test_nan_out_of_sight(BurinFixture *f)
{
  open_text(f, "<ir_version: 10, opset_import: [\"\" : 18, \"local\" : 1]>\n"
               "g (float[2] x) => (bool[2] y) { y = local.Hide(x) }\n"
               "<domain: \"local\", opset_import: [\"\" : 18]> Hide (v) => (u) {\n"
               "a = Abs(v)\n n = Neg(a)\n s = Sqrt(n)\n u = IsNaN(s) }");
  choose_onnxruntime(f);
  burin_test_activate(f, "run.find-nan");
  BURIN_WAIT_FOR(burin_test_find_text("No NaN in the main graph") != NULL);
}

static void
test_inner_value(BurinFixture *f)
{
  open_text(f, perceptron);
  choose_onnxruntime(f);

  g_autoptr(BurinRuntimeChoice) remembered = burin_runtime_choice_recall(f->path);

  g_assert_cmpint(remembered->kind, ==, BURIN_RUNTIME_ONNXRUNTIME);
  burin_test_edit(f, "set-weight w 0");
  burin_test_press(f, "F5");
  g_assert_cmpint(burin_test_get_view(f)->state, ==, BURIN_SESSION_FINISHED);
  burin_test_select(f, "q");
  burin_test_finish(f);

  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat(burin_tensor_get_double(burin_test_get_shown(), i), ==, i % 2 == 0 ? 1 : -9);
}

static int
find_row(const char *table, const char *part)
{
  for (guint i = 0; i < burin_table_get_count(burin_test_find(table)); i++) {
    g_autofree char *text = burin_test_dup_row(table, i);
    if (strstr(text, part) != NULL)
      return (int)i;
  }
  g_error("No row of %s has %s", table, part);
}

static void
test_profile(BurinFixture *f)
{
  open_text(f, perceptron);
  choose_onnxruntime(f);
  burin_test_press(f, "ctrl+F5");
  burin_assert_contains(burin_test_label("profile-summary"), "ONNX Runtime");
  burin_test_choose(f, "profile-mode", NODE_TABLE);

  int fused = find_row("profile-table", "product + Add + Relu");

  burin_test_assert_row("profile-table", fused, "FusedGemm · CPU");
  burin_test_click_row(f, burin_test_find("profile-table"), fused);
  assert_group_is_selected(f);

  gtk_widget_activate_action(burin_test_find("profile-export"), "profile.export-table", NULL);
  burin_test_choose_file(f, burin_test_path(f, "before.json"));
  burin_test_edit(f, "bypass wave");
  burin_test_activate(f, "profile.measure");
  burin_assert_contains(burin_test_label("profile-summary"), "baseline");
  burin_test_choose(f, "profile-mode", NODE_CHANGES);
  burin_test_assert_row("profile-changes", find_row("profile-changes", "wave"), "Sin → none");

  burin_test_activate(f, "profile.measure");
  g_assert_cmpuint(burin_table_get_count(burin_test_find("profile-changes")), ==, 2);
  gtk_widget_activate_action(burin_test_find("profile-baseline"), "profile.load-baseline", NULL);
  burin_test_settle(f);
  burin_test_choose_file(f, burin_test_path(f, "before.json"));
  burin_test_activate(f, "profile.measure");
  g_assert_cmpuint(burin_table_get_count(burin_test_find("profile-changes")), ==, 3);
  gtk_widget_activate_action(burin_test_find("profile-baseline"), "profile.forget-baseline", NULL);
  g_assert_null(strstr(burin_test_label("profile-summary"), "baseline"));
}

static void
test_optimized_graph(BurinFixture *f)
{
  open_text(f, perceptron);
  burin_test_activate(f, "page.view::optimized");
  burin_assert_contains(burin_test_label("optimized-summary"), "Choose ONNX Runtime");
  choose_onnxruntime(f);
  burin_assert_contains(burin_test_label("optimized-summary"),
                        "as they are: 2. Fused or replaced: 3.");

  BurinDocument *optimized = BURIN_CANVAS(burin_test_find("second-canvas"))->document;
  BurinValue *result =
      burin_graph_find_value(burin_model_get_graph(burin_document_get_model(optimized)), "r");

  burin_document_select(optimized, burin_object_get_id(burin_value_get_producer(result)));
  assert_group_is_selected(f);

  burin_test_edit(f, "bypass wave");
  burin_test_finish(f);
  burin_assert_contains(burin_test_label("optimized-summary"), "as they are: 1.");
  burin_test_click(f, burin_test_find("optimized-save"));
  burin_test_choose_file(f, burin_test_path(f, "fused.onnx"));

  g_autoptr(BurinModel) saved = burin_model_open(burin_test_path(f, "fused.onnx"), NULL, NULL);

  g_assert_cmpuint(burin_list_length(burin_graph_get_nodes(burin_model_get_graph(saved))), ==, 2);
  burin_test_activate(f, "page.view::graph");

  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);

  g_assert_false(marks->flags[burin_object_get_id(burin_test_lookup(f, "bias"))] &
                 BURIN_MARK_CHANGED);
}

static void
test_compare(BurinFixture *f)
{
  open_text(f, perceptron);
  burin_test_activate(f, "compare.runtime");
  accept_runtime(f);
  burin_assert_contains(burin_test_label("compare-verdict"), "ONNX Runtime:  The outputs agree");
}

static void
test_failure(BurinFixture *f)
{
  open_text(f, out_of_range);
  choose_onnxruntime(f);
  burin_test_activate(f, "profile.measure");
  g_assert_true(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, "pick"));
  burin_test_respond(f, "cancel");
  burin_test_select(f, "wave");
  burin_test_activate(f, "run.continue");
  burin_test_finish(f);
  g_assert_true(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, "pick"));

  burin_test_activate(f, "run.reduce");
  burin_test_choose_file(f, burin_test_path(f, "small.onnx"));
  BURIN_WAIT_FOR(burin_test_find_text("The Model Is Reduced") != NULL);
  burin_test_respond(f, "cancel");

  g_autoptr(BurinModel) part = burin_model_open(burin_test_path(f, "small.onnx"), NULL, NULL);

  g_assert_cmpuint(burin_list_length(burin_graph_get_nodes(burin_model_get_graph(part))), ==, 1);
  g_assert_true(g_file_test(burin_test_path(f, "small.npz"), G_FILE_TEST_EXISTS));
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/elsewhere/inner-value", test_inner_value);
  burin_test_add("/elsewhere/profile", test_profile);
  burin_test_add("/elsewhere/optimized-graph", test_optimized_graph);
  burin_test_add("/elsewhere/compare", test_compare);
  burin_test_add("/elsewhere/failure", test_failure);
  burin_test_add("/elsewhere/nan-out-of-sight", test_nan_out_of_sight);
  return burin_test_run();
}
