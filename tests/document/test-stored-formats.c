/* What release 0.1 stored opens whole. That release wrote the files in release-0.1, or in
 * journal-batch their form, for a model that it had at OLD_PATH, and they are never to be renewed.
 */
#include "burin-document-testing.h"

#include "inputs/burin-inputs.h"

#define OLD_PATH "/srv/models/chain.onnx"

static const char *
get_stored(const char *name)
{
  return g_test_get_filename(G_TEST_DIST, "document", "release-0.1", name, NULL);
}

static void
copy_file(const char *from, const char *folder)
{
  g_autofree char *name = g_path_get_basename(from);
  g_autoptr(GFile) source = g_file_new_for_path(from);
  g_autoptr(GFile) target = g_file_new_build_filename(folder, name, NULL);

  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_copy(source, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, NULL));
}

static void
copy_stored_folder(const char *name, const char *folder)
{
  g_autoptr(GPtrArray) paths = burin_test_list_tree(get_stored(name));

  g_assert_cmpuint(paths->len, >, 0);
  for (guint i = 0; i < paths->len; i++)
    copy_file(paths->pdata[i], folder);
}

/* The model is put into the fixture's folder, where a user would have to locate it. */
static void
recover(BurinDocumentFixture *f, const char *journal)
{
  g_autofree char *folder = burin_test_dup_journal_folder();

  copy_stored_folder(journal, folder);
  copy_file(get_stored("chain.onnx"), f->folder);
  copy_file(get_stored("chain.onnx.data"), f->folder);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  if (burin_recovery_get_path(recovery) != NULL) {
    g_assert_cmpstr(burin_recovery_get_path(recovery), ==, OLD_PATH);
    burin_recovery_set_path(recovery, burin_test_path(f, "chain.onnx"));
  }
  burin_test_recover(f, recovery, NULL);
  g_assert_true(burin_document_is_modified(f->document));
}

static void
assert_as_edited_then(BurinModel *model)
{
  g_autoptr(GMappedFile) file = g_mapped_file_new(get_stored("edited.onnx"), FALSE, NULL);
  g_autoptr(GBytes) expected = g_mapped_file_get_bytes(file);

  burin_test_assert_bytes(model, expected);
}

static void
test_journal_of_steps(BurinDocumentFixture *f, gconstpointer data)
{
  recover(f, "journal-steps");
  assert_as_edited_then(burin_test_model(f));
}

static void
test_journal_of_a_new_model(BurinDocumentFixture *f, gconstpointer data)
{
  recover(f, "journal-blank");
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
}

static void
test_journal_with_an_unproven_batch(BurinDocumentFixture *f, gconstpointer data)
{
  recover(f, "journal-batch");
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
}

/* Such a journal has a whole copy of the model, and does not tell how the file looked. */
static void
test_journal_with_a_copy(BurinDocumentFixture *f, gconstpointer data)
{
  g_autofree char *folder = burin_test_dup_journal_folder();
  g_autoptr(GError) error = NULL;

  recover(f, "journal-undone-save");
  burin_test_crash(f);

  BurinRecovery *recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, NULL);
  burin_recovery_unref(recovery);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Abs"), ==, 0);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Relu"), ==, 1);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "large"), ==, 3);
  g_assert_false(burin_document_can_replay(f->document));

  burin_test_start_save(f, NULL, &error);
  burin_test_settle(f);
  g_assert_error(error, BURIN_DOCUMENT_ERROR, BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK);

  burin_test_close(f);

  g_autoptr(GPtrArray) left = burin_test_list_tree(folder);

  g_assert_cmpuint(left->len, ==, 0);
}

static void
test_script(void)
{
  g_autoptr(BurinModel) model = burin_model_load(get_stored("chain.onnx"), NULL, NULL);
  g_autoptr(GError) error = NULL;

  burin_edit_apply_file(model, get_stored("edits.txt"), &(BurinScriptOptions){NULL}, &error);
  g_assert_no_error(error);
  assert_as_edited_then(model);
}

static void
test_remembered_inputs(void)
{
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "burin", "inputs", NULL);

  copy_stored_folder("inputs", folder);

  g_autoptr(BurinInputSetup) setup = burin_input_setup_recall(OLD_PATH);

  g_assert_cmpint(burin_input_setup_get(setup, "x")->kind, ==, BURIN_INPUT_TYPED);
  g_assert_cmpstr(burin_input_setup_get(setup, "x")->text, ==, "[[1, 2]]");
  g_assert_cmpint(*(const gint64 *)g_hash_table_lookup(setup->sizes, "n"), ==, 5);
  g_assert_cmpuint(setup->seed, ==, 7);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/release-0.1/journal/steps", test_journal_of_steps, NULL);
  burin_test_add("/release-0.1/journal/new-model", test_journal_of_a_new_model, NULL);
  burin_test_add("/release-0.1/journal/batch", test_journal_with_an_unproven_batch, NULL);
  burin_test_add("/release-0.1/journal/copy", test_journal_with_a_copy, NULL);
  g_test_add_func("/release-0.1/script", test_script);
  g_test_add_func("/release-0.1/inputs", test_remembered_inputs);
  return burin_test_run();
}
