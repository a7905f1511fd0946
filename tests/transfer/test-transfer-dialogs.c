/* The dialogs that split a model, move its weights and trim its inputs tell first, and then act. */
#include "burin-debug-testing.h"

static void
await_text(const char *text)
{
  BURIN_WAIT_FOR(burin_test_find_text(text) != NULL);
}

static gboolean
can_confirm(void)
{
  return gtk_widget_get_sensitive(burin_test_find("confirm"));
}

static void
confirm(BurinFixture *f)
{
  BURIN_WAIT_FOR(can_confirm());
  g_signal_emit_by_name(burin_test_find("confirm"), "clicked");
  BURIN_WAIT_FOR(burin_test_find_text("What will happen") == NULL);
}

static void
assert_has_nodes(const char *path, guint count)
{
  BURIN_WAIT_FOR(g_file_test(path, G_FILE_TEST_EXISTS));

  g_autoptr(BurinModel) model = burin_model_load(path, NULL, NULL);

  g_assert_cmpuint(burin_model_count_nodes(model), ==, count);
}

static void
test_split(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_select(f, "scale");
  burin_test_activate(f, "edit.split");
  await_text("First model: 1 node");
  g_signal_emit_by_name(burin_test_find("remove-value"), "clicked");
  await_text("Choose a value to cut at");
  g_assert_false(can_confirm());
  g_signal_emit_by_name(burin_test_find("add-value"), "clicked");
  burin_test_enter(f, "query", "active");
  await_text("First model: 2 nodes");
  confirm(f);
  burin_test_choose_file(f, burin_test_path(f, "a.onnx"));
  burin_test_choose_file(f, burin_test_path(f, "b.onnx"));
  assert_has_nodes(burin_test_path(f, "a.onnx"), 2);
  assert_has_nodes(burin_test_path(f, "b.onnx"), 1);
  g_assert_false(burin_document_is_modified(f->document));
}

static void
test_weights_out_and_in(BurinFixture *f)
{
  enum { NPZ = 1 };
  const char *path = burin_test_path(f, "w.npz");
  g_autofree char *line = burin_words_join("import-weights", path, NULL);

  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "edit.export-weights");
  burin_test_choose(f, "weights-format", NPZ);
  await_text("1 weight, 16");
  confirm(f);
  burin_test_choose_file(f, path);
  BURIN_WAIT_FOR(g_file_test(path, G_FILE_TEST_EXISTS));

  burin_test_edit(f, "reshape-weight w [1,4]");
  burin_test_activate(f, "edit.import-weights");
  burin_test_choose_file(f, path);
  await_text("“w” is float32[4] in the file");
  g_assert_false(can_confirm());

  /* The dialog follows the model. */
  burin_test_edit(f, "reshape-weight w [4]\nset-weight w 77");
  await_text("Sets 1 of 1 weight.");
  confirm(f);
  burin_assert_step(f, line);
}

static void
test_inputs(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_edit(f, "add-input idle float32[1]");
  burin_test_activate(f, "edit.prune-inputs");
  await_text("Removes 1 unused input: “idle”.");
  g_assert_nonnull(burin_test_lookup(f, "idle"));
  confirm(f);
  burin_assert_step(f, "prune --inputs");
  g_assert_null(burin_test_lookup(f, "idle"));

  burin_test_activate(f, "edit.freeze-defaults");
  await_text("There is nothing to change.");
  g_assert_false(can_confirm());
  burin_test_edit(f, "set-model ir-version 3\nto-input w\nto-initializer w 2");
  await_text("1 initializer stops being an input: “w”.");
  confirm(f);
  burin_assert_step(f, "freeze-defaults");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/transfer/split", test_split);
  burin_test_add("/transfer/weights", test_weights_out_and_in);
  burin_test_add("/transfer/inputs", test_inputs);
  return burin_test_run();
}
