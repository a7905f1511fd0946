/* An import of weights is one step, which outlives its file: in the history, Reload and recovery.
 */
#include "../document/burin-document-testing.h"

#include "edit/files/burin-weight-export.h"

#include <stdio.h>

/* One weight is large enough to stay on disk, one is widened in the file, one is a Constant's. */
static void
write_model(const char *path, int number)
{
  g_autofree char *script = g_strdup_printf("add-initializer large float32[100000] %d\n"
                                            "add-initializer narrow int4[3] %d\n"
                                            "add-initializer held float32[2] %d\n"
                                            "to-constant held\n",
                                            number, number, number);

  burin_test_write_model(path, script);
}

static void
write_weights(BurinDocumentFixture *f, const char *path, int number)
{
  const char *donor_path = burin_test_path(f, "donor.onnx");
  BurinWeightFormat format;

  write_model(donor_path, number);
  g_assert_true(burin_weight_format_from_path(path, &format, NULL));

  g_autoptr(BurinModel) donor = burin_model_load(donor_path, NULL, NULL);
  g_autoptr(BurinWeightExport) export = burin_weight_export_new(donor, format, FALSE, NULL);

  g_assert_true(burin_weight_export_save(export, path, &(BurinSaveOptions){0}, NULL));
}

static void
assert_weights(BurinDocumentFixture *f, int number)
{
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "large"), ==, number);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "narrow"), ==, number);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "held"), ==, number);
}

static void
start_import(BurinDocumentFixture *f, const char *path)
{
  g_autofree char *line = burin_words_join("import-weights", path, NULL);

  burin_test_start_edit(f, line);
  burin_test_settle(f);
}

static void
test_outlives_its_file(BurinDocumentFixture *f, gconstpointer name)
{
  const char *path = burin_test_path(f, name);

  write_model(f->path, 1);
  write_weights(f, path, 2);
  burin_test_open(f);
  start_import(f, path);
  g_assert_cmpstr(f->messages->str, ==, "Sets 3 of 3 weights.\n");
  g_assert_cmpuint(burin_model_get_n_steps(burin_test_model(f)), ==, 1);

  /* In place, as a training script would, so that holding the file open does not help. */
  g_assert_cmpint(fclose(fopen(path, "w")), ==, 0);
  assert_weights(f, 2);
  burin_document_undo(f->document);
  assert_weights(f, 1);
  burin_document_redo(f->document);

  write_weights(f, path, 3);
  write_model(f->path, 4);
  burin_document_reload(f->document, TRUE);
  burin_test_settle(f);
  assert_weights(f, 2);

  burin_test_crash(f);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, NULL);
  assert_weights(f, 2);
  start_import(f, path);
  assert_weights(f, 3);
}

static void
test_refusal_changes_nothing(BurinDocumentFixture *f, gconstpointer data)
{
  const char *path = burin_test_path(f, "w.npz");

  write_model(f->path, 1);
  burin_test_change_file(f->path, "reshape-weight held [2,1]");
  write_weights(f, path, 2);
  burin_test_open(f);
  start_import(f, path);
  g_assert_nonnull(strstr(f->messages->str, "“held” is float32[2] in the file"));
  g_assert_false(burin_document_is_modified(f->document));
  assert_weights(f, 1);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/imported-weights/safetensors", test_outlives_its_file, "w.safetensors");
  burin_test_add("/imported-weights/npz", test_outlives_its_file, "w.npz");
  burin_test_add("/imported-weights/refusal", test_refusal_changes_nothing, NULL);
  return burin_test_run();
}
