/* `each` and `pass lower` in a document: one step each, which needs its files no more. */
#include "burin-document-testing.h"

#include "document/burin-document-device.h"

#include <glib/gstdio.h>

static const char gates[] = "add-input x float32[4]\n"
                            "a = HardSigmoid(x)\n"
                            "b = HardSigmoid(a, alpha=0.5)\n"
                            "y = Sin(b)\n"
                            "add-output y\n";

static void
open_model(BurinDocumentFixture *f, const char *script)
{
  burin_test_write_model(f->path, script);
  burin_test_open(f);
}

static const char *
write_text(BurinDocumentFixture *f, const char *name, const char *text)
{
  const char *path = burin_test_path(f, name);

  g_assert_true(g_file_set_contents(path, text, -1, NULL));
  return path;
}

/* Its paths are relative to its own folder, which a replay does not know. */
static void
run_script_file(BurinDocumentFixture *f, const char *script)
{
  g_autoptr(BurinCommand) command =
      burin_command_new_script_file(write_text(f, "edits.txt", script));

  burin_document_edit(f->document, command);
  burin_test_settle(f);
}

static void
assert_one_step_that_recovers(BurinDocumentFixture *f, GBytes *before)
{
  g_autoptr(GBytes) after = burin_test_dup_bytes(burin_test_model(f));

  g_assert_cmpuint(burin_model_get_n_steps(burin_test_model(f)), ==, 1);
  burin_document_undo(f->document);
  burin_test_assert_bytes(burin_test_model(f), before);
  burin_document_redo(f->document);
  burin_test_crash(f);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, NULL);
  burin_test_assert_bytes(burin_test_model(f), after);
}

static void
test_lowering_without_its_files(BurinDocumentFixture *f, gconstpointer script)
{
  const char *list = write_text(f, "npu, v2.txt", "Mul\nAdd\nClip\nCos\n");
  const char *patterns = write_text(f, "own.txt", "substitute 'Sin(x)' 'Cos(x - 1.5707964)'\n");

  open_model(f, gates);

  g_autoptr(GBytes) before = burin_test_dup_bytes(burin_test_model(f));

  run_script_file(f, script);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Clip"), ==, 2);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Cos"), ==, 1);
  g_assert_cmpint(g_unlink(list), ==, 0);
  g_assert_cmpint(g_unlink(patterns), ==, 0);
  assert_one_step_that_recovers(f, before);
}

static void
test_each_without_its_files(BurinDocumentFixture *f, gconstpointer data)
{
  open_model(f, "add-initializer p float32[1] 0\nadd-initializer q float32[1] 0\n"
                "y = p + q\nadd-output y\nto-constant p\nto-constant q\n");
  burin_test_write_floats(burin_test_path(f, "p.npy"), "[1]");
  burin_test_write_floats(burin_test_path(f, "q.npy"), "[2]");

  g_autoptr(GBytes) before = burin_test_dup_bytes(burin_test_model(f));

  run_script_file(f, "each op:Constant set-weight {} --file {}.npy");
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "q"), ==, 2);
  g_assert_cmpint(g_unlink(burin_test_path(f, "p.npy")), ==, 0);
  g_assert_cmpint(g_unlink(burin_test_path(f, "q.npy")), ==, 0);
  assert_one_step_that_recovers(f, before);
}

static void
test_a_refusal_changes_nothing(BurinDocumentFixture *f, gconstpointer data)
{
  open_model(f, gates);

  g_autoptr(GBytes) before = burin_test_dup_bytes(burin_test_model(f));

  burin_test_start_edit(f, "each --nodes b a --do remove-attr {} alpha");
  burin_test_settle(f);
  g_assert_nonnull(strstr(f->messages->str, "at a (HardSigmoid)"));
  burin_test_assert_bytes(burin_test_model(f), before);
}

static void
test_typed_braces_stay(BurinDocumentFixture *f, gconstpointer data)
{
  open_model(f, gates);

  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(burin_test_model(f));
  g_autoptr(BurinCommand) command = burin_command_new_for_each(BURIN_VERB_SET_DOC, nodes);

  burin_command_append(command, BURIN_ARG_BLANK);

  g_autoptr(BurinCommand) filled = burin_command_fill(command, (const char *[]){"{} {{}}"});

  burin_document_edit(f->document, filled);
  burin_test_settle(f);
  g_assert_cmpstr(burin_object_get_text(nodes->pdata[2], BURIN_TEXT_DOC), ==, "{} {{}}");
}

static guint
count_errors(BurinDocumentFixture *f)
{
  burin_test_settle(f);
  while (!burin_document_is_analysed(f->document))
    g_main_context_iteration(NULL, TRUE);
  return burin_analysis_get_n_errors(burin_document_get_analysis(f->document));
}

static void
test_the_device_follows_changes(BurinDocumentFixture *f, gconstpointer data)
{
  g_autoptr(BurinTarget) target = burin_target_parse("Sin\nRelu", "npu.txt", NULL);

  open_model(f, gates);
  burin_document_set_device(f->document, target);
  g_assert_cmpuint(count_errors(f), ==, 2);
  burin_test_edit(f, "set-op a Relu");
  g_assert_cmpuint(count_errors(f), ==, 1);
  burin_document_reload(f->document, FALSE);
  g_assert_cmpuint(count_errors(f), ==, 2);
  burin_document_set_device(f->document, NULL);
  g_assert_cmpuint(count_errors(f), ==, 0);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/target/lowering-without-its-files", test_lowering_without_its_files,
                 "pass 'lower:target=npu, v2.txt,patterns=own.txt'");
  burin_test_add("/target/each-lowering-without-its-files", test_lowering_without_its_files,
                 "each op:/./ pass 'lower:target=npu, v2.txt,patterns=own.txt' --nodes {}");
  burin_test_add("/target/each-without-its-files", test_each_without_its_files, NULL);
  burin_test_add("/target/a-refusal-changes-nothing", test_a_refusal_changes_nothing, NULL);
  burin_test_add("/target/typed-braces-stay", test_typed_braces_stay, NULL);
  burin_test_add("/target/the-device-follows-changes", test_the_device_follows_changes, NULL);
  return burin_test_run();
}
