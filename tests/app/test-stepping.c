/* Steps through a model in the window, and holds what it shows against ONNX Runtime's values. */
#include "burin-debug-testing.h"

#include "app/widgets/burin-settings.h"
#include "tensor/burin-format.h"

static guint
id_of(BurinFixture *f, const char *name)
{
  return burin_object_get_id(burin_test_lookup(f, name));
}

static gboolean
has_mark(BurinFixture *f, const char *name, BurinMark mark)
{
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  return (marks->flags[id_of(f, name)] & mark) != 0;
}

static void
assert_paused_at(BurinFixture *f, const char *name)
{
  BurinSessionView *view = burin_test_get_view(f);
  g_assert_cmpint(view->state, ==, BURIN_SESSION_PAUSED);
  g_assert_cmpstr(burin_node_get_name(burin_model_lookup(view->model, view->current_id)), ==, name);
  g_assert_true(has_mark(f, name, BURIN_MARK_CURRENT));
}

static void
test_find_and_fix_a_nan(BurinFixture *f)
{
  burin_test_open_reference(f, "faulty.onnx", "x", "x.npy");
  burin_test_press(f, "F10");
  assert_paused_at(f, "/encoder/LSTM");
  burin_test_press(f, "F10 F10");
  assert_paused_at(f, "/encoder/Shape");
  burin_test_assert_shown(f, "faulty.npz", "steps", -1);
  g_assert_true(has_mark(f, "/encoder/Squeeze", BURIN_MARK_DONE));
  g_assert_false(has_mark(f, "loop", BURIN_MARK_DONE));

  burin_test_press(f, "F10 F10 F11 F10 F10 F10 F10 F11");
  assert_paused_at(f, "keep");
  burin_test_assert_shown(f, "faulty.npz", "all_mixed", 0);
  burin_test_press(f, "ctrl+F11 ctrl+F11 F10 F10 F10 F10 F11");
  assert_paused_at(f, "halve");
  burin_test_assert_shown(f, "faulty.npz", "all_mixed", 2);
  BurinScene *scene = burin_canvas_get_scene(f->canvas);
  g_assert_cmpuint(burin_scene_item(scene, burin_scene_find(scene, id_of(f, "halve")))->id, ==,
                   id_of(f, "halve"));

  gtk_spin_button_set_value(burin_test_find("tensor-pass"), 1);
  g_assert_cmpstr(burin_test_label("tensor-place"), ==, "iteration 1");
  burin_test_assert_shown(f, "faulty.npz", "all_mixed", 1);

  burin_test_assert_row("stack", 0, "If, then_branch");
  burin_test_assert_row("stack", 1, "Loop, iteration 2");
  burin_test_click(f, burin_test_find("break-at-nan"));
  burin_test_press(f, "F5");
  g_assert_cmpstr(burin_test_label("run-status"), ==, "“root” (Sqrt) gave a NaN, iteration 2");
  g_assert_true(has_mark(f, "root", BURIN_MARK_FAILED));
  burin_test_assert_operand(0, "halved");
  burin_test_assert_operand(1, "nan");

  guint64 n_before = burin_test_get_view(f)->n_evaluated;
  burin_test_activate(f, "edit.bypass");
  burin_test_finish(f);
  g_assert_null(burin_test_lookup(f, "root"));
  assert_paused_at(f, "loop");
  g_assert_cmpuint(burin_test_get_view(f)->n_evaluated, ==, n_before);

  burin_test_press(f, "F5 F4");
  g_assert_cmpstr(burin_test_label("run-status"), ==, "Finished");
  burin_test_assert_shown(f, "sound.npz", "y", -1);
  burin_test_select(f, "next");
  for (int iteration = 0; iteration < 5; iteration++) {
    gtk_spin_button_set_value(burin_test_find("tensor-pass"), iteration);
    burin_test_assert_shown(f, "sound.npz", "all_next", iteration);
  }
}

static void
test_breakpoints_and_going_back(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_select(f, "halve");
  burin_test_press(f, "F9 F5 F5");
  assert_paused_at(f, "halve");
  g_assert_true(has_mark(f, "halve", BURIN_MARK_BREAKPOINT));
  burin_test_assert_shown(f, "sound.npz", "all_mixed", 3);

  burin_test_press(f, "F9 F7 F7");
  assert_paused_at(f, "test");
  burin_assert_contains(burin_test_label("run-status"), "iteration 3");
  burin_test_press(f, "F7");
  assert_paused_at(f, "squash");
  burin_test_press(f, "shift+F11");
  assert_paused_at(f, "scale");
  burin_test_press(f, "F7 F7");
  assert_paused_at(f, "/encoder/count");

  burin_test_press(f, "shift+F9 ctrl+shift+F5 F5");
  assert_paused_at(f, "/encoder/Squeeze");
  burin_test_press(f, "shift+F9");
  burin_test_select(f, "scale");
  burin_test_press(f, "ctrl+F10");
  assert_paused_at(f, "scale");
  burin_test_press(f, "shift+F5");
  g_assert_cmpint(burin_test_get_view(f)->state, ==, BURIN_SESSION_STOPPED);
  g_assert_false(has_mark(f, "loop", BURIN_MARK_DONE));
}

static void
test_evaluate_one_value(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_select(f, "steps");
  burin_test_press(f, "F8");
  burin_test_assert_shown(f, "sound.npz", "steps", -1);
  g_assert_cmpuint(burin_test_get_view(f)->n_evaluated, ==, 3);
}

static void
test_dropped_values_come_back(BurinFixture *f)
{
  g_settings_set_int(burin_settings_get(), "run-budget", 0);
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_press(f, "F5");
  g_assert_cmpuint(burin_test_get_view(f)->kept_bytes, ==, 0);
  burin_test_select(f, "mixed");
  gtk_spin_button_set_value(burin_test_find("tensor-pass"), 2);
  burin_assert_contains(adw_status_page_get_description(burin_test_find("tensor-hint")), "again");
  burin_test_finish(f);
  burin_test_assert_shown(f, "sound.npz", "all_mixed", 2);
}

static void
assert_shown_text(const char *expected)
{
  g_autofree char *text = burin_tensor_to_string(burin_test_get_shown(), -1);
  g_assert_cmpstr(text, ==, expected);
}

static void
test_past_a_custom_operator(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-input x float32[2]\n"
                     "add-node Plugin --domain org.example --name plugin --inputs x --outputs p\n"
                     "add-node Neg --inputs p --outputs y\nadd-output y");
  burin_test_press(f, "ctrl+i");
  burin_test_enter(f, "input-text-x", "[1, 2]");
  burin_test_press(f, "F5");
  g_assert_true(has_mark(f, "plugin", BURIN_MARK_FAILED));
  burin_assert_contains(burin_test_label("run-error"), "Plugin");
  burin_test_assert_operand(0, "[1, 2]");

  burin_test_activate(f, "run.override");
  gtk_editable_set_text(burin_test_find("override-text"), "[3.5, -4]");
  burin_test_respond(f, "apply");
  burin_test_finish(f);
  burin_test_assert_row("breakpoints", 0, "overridden");
  burin_test_press(f, "F5 F4");
  assert_shown_text("[-3.5, 4]");

  burin_test_select(f, "plugin");
  burin_test_activate(f, "run.remove-override");
  burin_test_activate(f, "run.skip");
  burin_test_finish(f);
  burin_test_press(f, "F5");
  assert_shown_text("[-1, -2]");
}

static void
test_function_and_infinity(BurinFixture *f)
{
  const char *path = burin_test_path(f, "calls.onnxtxt");
  g_assert_true(g_file_set_contents(
      path,
      "<ir_version: 10, opset_import: [\"\" : 18, \"local\" : 1]>\n"
      "g () => (float[2] y) <float[2] x = {1, 0}, float[2] mask = {0, -inf}> {\n"
      "  [masking] masked = Add(x, mask)\n  [first] a = local.Invert(masked)\n"
      "  [second] y = local.Invert(x)\n}\n"
      "<domain: \"local\", opset_import: [\"\" : 18]>\n"
      "Invert (v) => (r) {\n  [negate] n = Neg(v)\n  [invert] r = Reciprocal(n)\n}\n",
      -1, NULL));
  burin_test_open_file(f, path);
  burin_test_press(f, "F10 F10 F11 F10");
  assert_paused_at(f, "invert");
  assert_shown_text("[-1, inf]");
  burin_test_press(f, "shift+F11");
  assert_paused_at(f, "second");

  /* The mask's infinity is no news. */
  burin_test_activate(f, "run.break-at-infinity");
  burin_test_press(f, "ctrl+shift+F5 F5");
  g_assert_cmpstr(burin_test_label("run-status"), ==,
                  "“invert” (Reciprocal) gave a new infinity, second");
  assert_shown_text("[-1, -inf]");
}

static void
start_endless_run(BurinFixture *f)
{
  gtk_widget_activate_action(GTK_WIDGET(f->window), "run.continue", NULL);
  BURIN_WAIT_FOR(burin_test_get_view(f)->state == BURIN_SESSION_RUNNING);
}

static void
test_endless_run(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-initializer n int64[] 9000000000000\n"
                     "add-initializer c bool[] true\nadd-input x float32[2]\n"
                     "add-node Loop --name loop --inputs n c x --outputs y\n"
                     "add-output y");
  start_endless_run(f);
  burin_test_click(f, burin_test_find("pause"));
  burin_test_finish(f);
  g_assert_cmpint(burin_test_get_view(f)->state, ==, BURIN_SESSION_PAUSED);
  start_endless_run(f);
  burin_test_click(f, burin_test_find("stop"));
  burin_test_finish(f);
  g_assert_cmpint(burin_test_get_view(f)->state, ==, BURIN_SESSION_STOPPED);

  start_endless_run(f);
  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(f->document));
  g_object_add_weak_pointer(G_OBJECT(debugger), (gpointer *)&debugger);
  burin_test_activate(f, "win.close-tab");
  BURIN_WAIT_FOR(debugger == NULL);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/stepping/find-and-fix-a-nan", test_find_and_fix_a_nan);
  burin_test_add("/stepping/breakpoints-and-going-back", test_breakpoints_and_going_back);
  burin_test_add("/stepping/evaluate-one-value", test_evaluate_one_value);
  burin_test_add("/stepping/dropped-values-come-back", test_dropped_values_come_back);
  burin_test_add("/stepping/past-a-custom-operator", test_past_a_custom_operator);
  burin_test_add("/stepping/function-and-infinity", test_function_and_infinity);
  burin_test_add("/stepping/endless-run", test_endless_run);
  return burin_test_run();
}
