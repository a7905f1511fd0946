/* A pass that measures on samples leaves a line that does the same without them. */
#include "../burin-test-home.h"

#include "edit/commands/burin-draft.h"
#include "edit/files/burin-text-form.h"
#include "io/onnx/burin-model-file.h"

/* Nothing in it tells that the first product may overflow. */
static const char source[] =
    "<opset_import: [\"\": 20]> g (float[1,2] x, bool c) => (float[1,2] y) {\n"
    "  y = If(c, else_branch=() => (e) { e = Abs(x) }, then_branch=() => (t) {\n"
    "    big = x @ [[90.0, 80.0], [70.0, 60.0]]\n"
    "    t = Tanh(big) @ [[1.0, 2.0], [3.0, 4.0]]\n"
    "  })\n"
    "}";

static BurinModel *
new_model(void)
{
  g_autoptr(GError) error = NULL;
  BurinModel *model = burin_model_build_text(source, NULL, &error);
  g_assert_no_error(error);
  return model;
}

static BurinDraft *
new_draft(BurinModel *model, BurinInputKind kind, const char *x, GError **error)
{
  g_autoptr(BurinInputSetup) samples = burin_input_setup_new();
  burin_input_setup_set(samples, "x", kind, x);
  burin_input_setup_set(samples, "c", BURIN_INPUT_CONSTANT, "1");
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(model);
  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_PASS, BURIN_ARG_WORD("float16"));
  return burin_draft_new(snapshot, command, &(BurinScriptOptions){.samples = samples}, error);
}

static GBytes *
dup_replayed(const char *script)
{
  g_autoptr(BurinModel) model = new_model();
  g_assert_true(burin_edit_apply(model, script, NULL));
  return burin_model_save_bytes(model, BURIN_STORAGE_KEEP, NULL);
}

static void
assert_records(const char *x, const char *expected)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = new_model();
  g_autoptr(BurinDraft) draft = new_draft(model, BURIN_INPUT_TYPED, x, &error);
  g_assert_no_error(error);
  burin_draft_apply(draft, model);
  const char *line = burin_model_get_step(model, burin_model_get_position(model) - 1);
  g_assert_cmpstr(line, ==, expected);

  g_autoptr(GBytes) measured = burin_model_save_bytes(model, BURIN_STORAGE_KEEP, NULL);
  g_autoptr(GBytes) replayed = dup_replayed(line);
  g_autoptr(GBytes) unmeasured = dup_replayed("pass float16");
  g_assert_true(g_bytes_equal(measured, replayed));
  g_assert_cmpint(g_bytes_equal(measured, unmeasured), ==, g_str_equal(line, "pass float16"));
}

static void
test_the_line_carries_the_outcome(void)
{
  assert_records("[[0.5, 1.5]]", "pass float16");
  assert_records("[[900.5, 0.5]]", "pass float16 --keep big");
  assert_records("[[200.5, 0.5]]", "pass float16 --keep big");
  assert_records("[[1e-5, 2e-5]]", "pass float16 --keep x");
}

static void
test_unreadable_samples_are_refused(void)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = new_model();
  g_assert_null(new_draft(model, BURIN_INPUT_FILE, "absent.npy", &error));
  g_assert_nonnull(error);
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  g_test_add_func("/measured-precision/line", test_the_line_carries_the_outcome);
  g_test_add_func("/measured-precision/unreadable", test_unreadable_samples_are_refused);
  return burin_test_run_in_home();
}
