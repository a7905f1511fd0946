/* The ways in which a document could lose or repeat an edit, or replace another program's work. */
#include "burin-document-testing.h"

#include "io/burin-output-file.h"

#include <glib/gstdio.h>
#include <sys/resource.h>

#define LARGE_WEIGHT_BYTES 400000

static const char chain[] = "add-input x float32[2]\n"
                            "add-initializer w float32[2] 1\n"
                            "add-initializer large float32[100000] 3\n"
                            "t = x * w\n"
                            "y = t + ReduceMax(large)\nrename-node y last\n"
                            "add-output y";

static void
open_chain(BurinDocumentFixture *f)
{
  burin_test_write_model(f->path, chain);
  burin_test_open(f);
}

static void
reload(BurinDocumentFixture *f, gboolean replay)
{
  burin_document_reload(f->document, replay);
  burin_test_settle(f);
}

static void
crash_and_recover(BurinDocumentFixture *f)
{
  burin_test_crash(f);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, NULL);
}

static void
assert_file_has(const char *path, const char *key, const char *text)
{
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, NULL);

  g_assert_cmpstr(burin_test_read_metadata(model, key), ==, text);
}

static void
assert_save_asks(BurinDocumentFixture *f)
{
  g_autoptr(GError) error = NULL;

  burin_test_start_save(f, NULL, &error);
  burin_test_settle(f);
  g_assert_error(error, BURIN_DOCUMENT_ERROR, BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK);
}

static void
edit_save_undo_edit(BurinDocumentFixture *f)
{
  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");
  burin_test_edit(f, "add-node Abs --on t");
  burin_test_save(f);
  burin_document_undo(f->document);
  burin_test_edit(f, "add-node Relu --on t");
}

static void
assert_each_edit_once(BurinModel *model)
{
  g_assert_cmpuint(burin_test_count_op(model, "Neg"), ==, 1);
  g_assert_cmpuint(burin_test_count_op(model, "Abs"), ==, 0);
  g_assert_cmpuint(burin_test_count_op(model, "Relu"), ==, 1);
}

static void
test_replay_after_undoing_a_save(BurinDocumentFixture *f, gconstpointer outside_edit)
{
  edit_save_undo_edit(f);
  burin_test_change_file(f->path, outside_edit);
  reload(f, TRUE);
  g_assert_cmpstr(f->messages->str, ==, "");
  assert_each_edit_once(burin_test_model(f));
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "w"), ==,
                    *(const char *)outside_edit != '\0' ? 7 : 1);
  g_assert_true(burin_document_is_modified(f->document));

  reload(f, TRUE);
  assert_each_edit_once(burin_test_model(f));
}

static void
test_replay_refuses_a_conflict(BurinDocumentFixture *f, gconstpointer outside_edit)
{
  edit_save_undo_edit(f);

  g_autoptr(GBytes) before = burin_test_dup_bytes(burin_test_model(f));

  burin_test_change_file(f->path, outside_edit);
  reload(f, TRUE);
  g_assert_nonnull(strstr(f->messages->str, "was not reloaded"));
  burin_test_assert_bytes(burin_test_model(f), before);
  assert_save_asks(f);
}

typedef struct {
  const char *mine[3];
  const char *theirs;
} Clash;

static void
make_edits(BurinDocumentFixture *f, const Clash *clash)
{
  open_chain(f);
  for (guint i = 0; i < G_N_ELEMENTS(clash->mine) && clash->mine[i] != NULL; i++)
    burin_test_edit(f, clash->mine[i]);
}

static void
assert_neither_replays_nor_recovers(BurinDocumentFixture *f, const char *outside_edit)
{
  g_autoptr(GBytes) before = burin_test_dup_bytes(burin_test_model(f));
  g_autoptr(GError) shortfall = NULL;

  burin_test_change_file(f->path, outside_edit);
  reload(f, TRUE);
  g_assert_nonnull(strstr(f->messages->str, "was not reloaded"));
  burin_test_assert_bytes(burin_test_model(f), before);
  burin_test_crash(f);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, &shortfall);
  g_assert_nonnull(shortfall);
}

static void
test_name_stands_for_another(BurinDocumentFixture *f, gconstpointer clash)
{
  make_edits(f, clash);
  assert_neither_replays_nor_recovers(f, ((const Clash *)clash)->theirs);
  g_assert_nonnull(strstr(f->messages->str, "stands for another"));
}

static void
test_names_that_still_fit(BurinDocumentFixture *f, gconstpointer clash)
{
  make_edits(f, clash);
  burin_test_change_file(f->path, ((const Clash *)clash)->theirs);
  reload(f, TRUE);
  g_assert_cmpstr(f->messages->str, ==, "");
  burin_test_change_file(f->path, "set-metadata theirs again");
  crash_and_recover(f);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Sigmoid"), ==, 1);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Exp"), ==, 1);
}

static void
test_undo_over_their_change(BurinDocumentFixture *f, gconstpointer clash)
{
  make_edits(f, clash);
  burin_test_save(f);
  burin_document_undo(f->document);
  assert_neither_replays_nor_recovers(f, ((const Clash *)clash)->theirs);
}

static void
test_replayed_history_saves_as_a_script(BurinDocumentFixture *f, gconstpointer data)
{
  const char *script = burin_test_path(f, "edits.txt");
  g_autoptr(GError) error = NULL;

  edit_save_undo_edit(f);
  reload(f, TRUE);
  burin_document_save_script(f->document, script, burin_test_keep_error, &error);
  burin_test_settle(f);

  g_autoptr(BurinModel) model = burin_model_load(f->path, NULL, NULL);

  burin_edit_apply_file(model, script, &(BurinScriptOptions){NULL}, &error);
  g_assert_no_error(error);
  assert_each_edit_once(model);
}

static void
test_change_during_a_job(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);
  burin_test_edit(f, "set-metadata mine yes");

  BurinTestGate *gate = burin_test_start_comparing(f);

  g_assert_false(burin_document_has_changed_on_disk(f->document));
  burin_test_change_file(f->path, "set-metadata theirs yes");
  g_assert_true(burin_document_has_changed_on_disk(f->document));
  assert_save_asks(f);
  burin_test_open_gate(gate);

  burin_document_ignore_change_on_disk(f->document);
  g_assert_false(burin_document_has_changed_on_disk(f->document));
  assert_save_asks(f);
  assert_file_has(f->path, "theirs", "yes");

  burin_test_start_save(f, f->path, NULL);
  burin_test_settle(f);
  assert_file_has(f->path, "mine", "yes");
  g_assert_false(burin_document_has_changed_on_disk(f->document));
}

/* The edit holds the save back until the main loop runs again. */
static void
test_change_while_a_save_waits(BurinDocumentFixture *f, gconstpointer name)
{
  const char *chosen = name != NULL ? burin_test_path(f, name) : NULL;
  const char *target = name != NULL ? chosen : f->path;
  g_autoptr(GError) error = NULL;

  open_chain(f);
  burin_test_start_edit(f, "z = -x");
  burin_test_start_save(f, chosen, &error);
  burin_test_write_model(target, "set-metadata theirs yes");
  burin_test_settle(f);
  g_assert_error(error, BURIN_DOCUMENT_ERROR, BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK);
  assert_file_has(target, "theirs", "yes");
}

static void
test_change_of_a_saved_text_file(BurinDocumentFixture *f, gconstpointer data)
{
  const char *path = burin_test_path(f, "model.onnxtxt");
  g_autofree char *text = NULL;

  open_chain(f);
  burin_test_edit(f, "set-doc last Sums");
  burin_test_edit(f, "set-op last Sub");
  burin_test_start_save(f, path, NULL);
  burin_test_settle(f);
  burin_document_undo(f->document);
  reload(f, TRUE);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Sub"), ==, 0);
  g_assert_cmpuint(burin_model_get_n_steps(burin_test_model(f)), ==, 1);

  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
  assert_save_asks(f);
}

static void
test_recovery_keeps_a_newer_file(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");
  burin_test_save(f);
  burin_document_undo(f->document);
  burin_test_crash(f);
  burin_test_change_file(f->path, "set-metadata theirs yes");

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  g_assert_cmpint(burin_recovery_check_file(recovery), ==, BURIN_RECOVERY_FILE_CHANGED);
  burin_test_recover(f, recovery, NULL);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 0);
  burin_test_save(f);
  assert_file_has(f->path, "theirs", "yes");
}

static void
test_recovery_that_falls_short_is_kept(BurinDocumentFixture *f, gconstpointer data)
{
  g_autoptr(GError) shortfall = NULL;

  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");
  burin_test_edit(f, "set-op last Sub");
  burin_test_crash(f);
  burin_test_change_file(f->path, "rename-node last other");

  BurinRecovery *recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, &shortfall);
  burin_recovery_unref(recovery);
  g_assert_true(g_str_has_prefix(shortfall->message, "Edit 2 of 2"));
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
  burin_test_close(f);

  g_autoptr(BurinRecovery) again = burin_test_find_recovery();

  burin_test_change_file(f->path, "rename-node other last");
  burin_test_recover(f, again, NULL);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Sub"), ==, 1);
}

static void
test_recovered_edit_is_not_offered_again(BurinDocumentFixture *f, gconstpointer crashes)
{
  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");
  burin_test_edit(f, "set-op last Sub");
  burin_test_crash(f);
  burin_test_change_file(f->path, "rename-node last other");

  g_autoptr(GError) shortfall = NULL;
  BurinRecovery *recovery = burin_test_find_recovery();

  burin_test_recover(f, recovery, &shortfall);
  burin_recovery_unref(recovery);
  burin_test_save(f);
  if (crashes != NULL)
    burin_test_crash(f);
  burin_test_close(f);
  burin_test_change_file(f->path, "rename-node other last");

  g_autoptr(BurinRecovery) rest = burin_test_find_recovery();

  burin_test_recover(f, rest, NULL);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Sub"), ==, 1);
}

static void
test_edit_during_a_reload(BurinDocumentFixture *f, gconstpointer replay)
{
  open_chain(f);
  burin_test_edit(f, "add-node Abs --on t");
  burin_test_change_file(f->path, "set-metadata theirs yes");
  burin_document_reload(f->document, replay != NULL);
  burin_test_start_edit(f, "add-node Neg --on t");
  burin_test_start_edit(f, "z = Relu(x)");
  burin_test_settle(f);

  BurinModel *model = burin_test_model(f);

  g_assert_cmpstr(burin_test_read_metadata(model, "theirs"), ==, "yes");
  g_assert_cmpuint(burin_test_count_op(model, "Abs"), ==, replay != NULL);
  g_assert_cmpuint(burin_test_count_op(model, "Neg"), ==, 1);
  g_assert_cmpuint(burin_test_count_op(model, "Relu"), ==, 1);
}

static void
test_edit_that_outlasts_a_reload(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);
  burin_test_change_file(f->path, "rename t other");
  burin_document_reload(f->document, FALSE);
  burin_test_start_edit(f, "add-node Neg --on t");
  burin_test_settle(f);
  g_assert_nonnull(strstr(f->messages->str, "was not reloaded"));
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, 1);
}

static void
overwrite_in_place(const char *path)
{
  FILE *file = fopen(path, "w");

  g_assert_nonnull(file);
  fputs("no longer what it was", file);
  fclose(file);
}

static void
assert_script_replays_elsewhere(BurinDocumentFixture *f, GBytes *expected)
{
  const char *script = burin_test_path(f, "elsewhere/edits.txt");
  g_autoptr(BurinModel) model = burin_model_load(f->path, NULL, NULL);
  g_autoptr(GError) error = NULL;

  g_mkdir(burin_test_path(f, "elsewhere"), 0700);
  burin_document_save_script(f->document, script, burin_test_keep_error, &error);
  burin_test_settle(f);
  g_assert_cmpstr(f->messages->str, ==, "");
  burin_edit_apply_file(model, script, &(BurinScriptOptions){NULL}, &error);
  g_assert_no_error(error);
  burin_test_assert_bytes(model, expected);
}

/* Each command is run from a script file, so its path is relative to a folder that is not ours. */
static void
test_files_that_an_edit_read(BurinDocumentFixture *f, gconstpointer command)
{
  static const char *const files[] = {"values.npy", "part.onnx", "raw.bin", "edits.txt"};
  const float raw[] = {5, 6};

  open_chain(f);
  burin_test_write_floats(burin_test_path(f, "values.npy"), "[5, 6]");
  burin_test_write_model(burin_test_path(f, "part.onnx"),
                         "add-input x float32[2]\nadd-initializer k float32[100000] 9\n"
                         "r = x * ReduceMin(k)\nadd-output r");
  g_assert_true(burin_write_file(burin_test_path(f, "raw.bin"), raw, sizeof raw, NULL));
  g_assert_true(g_file_set_contents(burin_test_path(f, "edits.txt"), command, -1, NULL));

  g_autoptr(BurinCommand) script = burin_command_new_script_file(burin_test_path(f, "edits.txt"));

  burin_document_edit(f->document, script);
  burin_test_settle(f);
  g_assert_cmpstr(f->messages->str, ==, "");

  g_autoptr(GBytes) edited = burin_test_dup_bytes(burin_test_model(f));

  /* The text form allows no whole path to the data of a tensor. */
  if (strstr(command, "raw.bin") == NULL)
    assert_script_replays_elsewhere(f, edited);
  for (guint i = 0; i < G_N_ELEMENTS(files); i++)
    overwrite_in_place(burin_test_path(f, files[i]));
  burin_test_assert_bytes(burin_test_model(f), edited);
  reload(f, TRUE);
  g_assert_cmpstr(f->messages->str, ==, "");
  burin_test_assert_bytes(burin_test_model(f), edited);

  for (guint i = 0; i < G_N_ELEMENTS(files); i++)
    g_unlink(burin_test_path(f, files[i]));
  for (int crashes = 0; crashes < 2; crashes++) {
    crash_and_recover(f);
    burin_test_assert_bytes(burin_test_model(f), edited);
  }
  burin_document_save_script(f->document, burin_test_path(f, "again.txt"), burin_test_keep_error,
                             NULL);
  burin_test_settle(f);
  g_assert_nonnull(strstr(f->messages->str, "may not find there"));
}

static void
test_large_paste(BurinDocumentFixture *f, gconstpointer data)
{
  g_autoptr(BurinModel) fragment = burin_model_new_blank();

  g_assert_true(burin_edit_apply(
      fragment, "add-initializer k float32[300000] 9\nr = -k\nadd-output r", NULL));
  open_chain(f);

  g_autoptr(BurinCommand) paste =
      burin_command_new_paste(fragment, burin_model_get_graph(burin_test_model(f)));

  burin_document_edit(f->document, paste);
  burin_test_settle(f);
  g_assert_cmpuint(strlen(burin_model_get_step(burin_test_model(f), 0)), <, 100);
  crash_and_recover(f);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "k"), ==, 9);
}

/* Also checks that all of it is private. */
static goffset
measure_journals(BurinDocumentFixture *f)
{
  g_autofree char *folder = burin_test_dup_journal_folder();
  goffset total = 0;

  g_assert_true(f->document == NULL || burin_document_flush_journal(f->document));

  g_autoptr(GPtrArray) paths = burin_test_list_tree(folder);

  for (guint i = 0; i < paths->len; i++) {
    GStatBuf status;

    g_assert_cmpint(g_stat(paths->pdata[i], &status), ==, 0);
    g_assert_cmpint(status.st_mode & 0077, ==, 0);
    total += S_ISDIR(status.st_mode) ? 1 : status.st_size + 1;
  }
  return total;
}

static void
test_journal_is_small_and_private(BurinDocumentFixture *f, gconstpointer data)
{
  mode_t mask = umask(0022);

  burin_test_write_model(f->path, chain);

  g_autoptr(BurinModel) model = burin_model_load(f->path, NULL, NULL);

  g_assert_true(burin_model_save(model, f->path,
                                 &(BurinSaveOptions){.storage = BURIN_STORAGE_EXTERNAL}, NULL));
  burin_test_open(f);
  burin_test_edit(f, "set-weight large 4");
  burin_test_edit(f, "rename large big\nto-constant big\nadd-node Neg --on t");
  burin_test_save(f);
  g_assert_cmpint(measure_journals(f), ==, 0);

  burin_document_undo(f->document);
  g_assert_cmpint(measure_journals(f), >, 0);
  g_assert_cmpint(measure_journals(f), <, LARGE_WEIGHT_BYTES / 100);

  /* The saved file has lost the first values, so only the journal can hold them. */
  burin_document_undo(f->document);
  g_assert_cmpint(measure_journals(f), >, LARGE_WEIGHT_BYTES);
  burin_document_redo(f->document);
  g_assert_cmpint(measure_journals(f), <, LARGE_WEIGHT_BYTES / 100);
  burin_document_undo(f->document);
  crash_and_recover(f);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "large"), ==, 3);
  burin_test_close(f);
  g_assert_cmpint(measure_journals(f), ==, 0);
  umask(mask);
}

static void
test_leftovers_are_swept(BurinDocumentFixture *f, gconstpointer data)
{
  static const char *const names[] = {"gone.journal.lock", "gone.journal.1.onnx",
                                      "other.journal.d/1/model.onnx", "weights.bin"};
  g_autofree char *folder = burin_test_dup_journal_folder();

  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");

  goffset in_use = measure_journals(f);

  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_build_filename(folder, names[i], NULL);
    g_autofree char *parent = g_path_get_dirname(path);

    g_mkdir_with_parents(parent, 0700);
    g_assert_true(g_file_set_contents(path, "left", -1, NULL));
  }
  g_assert_null(burin_test_find_recovery());
  g_assert_cmpint(measure_journals(f), ==, in_use);
}

static void
test_later_format_is_left_alone(BurinDocumentFixture *f, gconstpointer data)
{
  g_autofree char *folder = burin_test_dup_journal_folder();
  g_autofree char *file = g_build_filename(folder, "new.journal", NULL);

  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_set_contents(file, "burin-journal 3\nstep sort\n", -1, NULL));
  g_assert_null(burin_test_find_recovery());
  g_assert_true(g_file_test(file, G_FILE_TEST_EXISTS));
}

static void
test_moved_model(BurinDocumentFixture *f, gconstpointer data)
{
  const char *moved = burin_test_path(f, "moved.onnx");

  edit_save_undo_edit(f);
  burin_test_crash(f);
  g_assert_cmpint(g_rename(f->path, moved), ==, 0);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  g_assert_cmpint(burin_recovery_check_file(recovery), ==, BURIN_RECOVERY_FILE_MISSING);
  burin_recovery_set_path(recovery, moved);
  g_assert_cmpint(burin_recovery_check_file(recovery), ==, BURIN_RECOVERY_FILE_SAME);
  burin_test_recover(f, recovery, NULL);
  assert_each_edit_once(burin_test_model(f));
  g_assert_cmpstr(burin_document_get_path(f->document), ==, moved);
}

/* Nothing here ignores SIGXFSZ, as a program that uses the library need not either. */
static void
test_file_size_limit(BurinDocumentFixture *f, gconstpointer data)
{
  g_autoptr(GError) error = NULL;
  struct rlimit limit;

  open_chain(f);
  burin_test_edit(f, "set-metadata mine yes");
  g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &limit), ==, 0);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGE_WEIGHT_BYTES / 2, limit.rlim_max});
  burin_test_start_save(f, NULL, &error);
  burin_test_settle(f);
  setrlimit(RLIMIT_FSIZE, &limit);
  g_assert_nonnull(error);
  g_assert_nonnull(strstr(error->message, g_strerror(EFBIG)));
  g_assert_true(burin_document_is_modified(f->document));
  assert_file_has(f->path, "mine", "");
  burin_test_save(f);
  assert_file_has(f->path, "mine", "yes");
}

/* With the main loop held, the file gets replaced while the journal still has the saved edit. */
static void
test_crash_at_the_end_of_a_save(BurinDocumentFixture *f, gconstpointer later_edit)
{
  GStatBuf before;
  GStatBuf now;

  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");
  g_assert_cmpint(g_stat(f->path, &before), ==, 0);
  burin_test_start_save(f, NULL, NULL);
  if (later_edit != NULL)
    burin_test_start_edit(f, later_edit);
  while (g_stat(f->path, &now) == 0 && now.st_ino == before.st_ino)
    g_usleep(1000);
  burin_test_crash(f);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  if (later_edit == NULL) {
    g_assert_null(recovery);
    return;
  }
  burin_test_recover(f, recovery, NULL);
  assert_each_edit_once(burin_test_model(f));
}

static void
test_model_without_a_file(BurinDocumentFixture *f, gconstpointer start)
{
  g_autoptr(BurinModel) model = burin_model_new_blank();

  if (start != NULL)
    g_assert_true(burin_edit_apply(model, start, NULL));
  f->document = start != NULL ? burin_document_new(model) : burin_document_new_blank();
  g_assert_cmpint(burin_document_is_modified(f->document), ==, start != NULL);
  burin_document_keep_journal(f->document);
  burin_test_edit(f, "add-input z float32[2]\nq = -z");

  g_autoptr(GBytes) edited = burin_test_dup_bytes(burin_test_model(f));

  crash_and_recover(f);
  burin_test_assert_bytes(burin_test_model(f), edited);
  g_assert_null(burin_document_get_path(f->document));
}

static void
test_journal_failure_is_told(BurinDocumentFixture *f, gconstpointer data)
{
  g_autofree char *folder = burin_test_dup_journal_folder();
  g_autofree char *parent = g_path_get_dirname(folder);

  g_mkdir_with_parents(parent, 0700);
  g_assert_true(g_file_set_contents(folder, "not a folder", -1, NULL));
  open_chain(f);
  burin_test_edit(f, "add-node Neg --on t");
  g_assert_false(burin_document_flush_journal(f->document));
  burin_test_settle(f);
  g_assert_nonnull(strstr(f->messages->str, "would not survive a crash"));
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/replay/undone-save", test_replay_after_undoing_a_save, "");
  burin_test_add("/replay/undone-save-on-a-changed-file", test_replay_after_undoing_a_save,
                 "set-weight w 7\nq = Exp(x)");
  burin_test_add("/replay/conflict/node", test_replay_refuses_a_conflict, "set-op abs Exp");
  burin_test_add("/replay/conflict/note", test_replay_refuses_a_conflict, "set-doc abs Theirs");
  burin_test_add("/replay/conflict/reader", test_replay_refuses_a_conflict, "q = Exp(abs)");
  burin_test_add("/replay/conflict/weight", test_undo_over_their_change,
                 &(Clash){{"set-element w 0 5"}, "set-weight w 9"});
  burin_test_add("/replay/conflict/field", test_undo_over_their_change,
                 &(Clash){{"set-model doc mine"}, "set-model doc theirs"});
  burin_test_add("/replay/conflict/metadata", test_undo_over_their_change,
                 &(Clash){{"set-metadata by me"}, "set-metadata by them"});
  burin_test_add("/replay/conflict/opset", test_undo_over_their_change,
                 &(Clash){{"set-opset 22"}, "q = Exp(x)"});
  burin_test_add("/replay/names/made-up", test_name_stands_for_another,
                 &(Clash){{"add-node Abs --on t", "set-op abs Sigmoid"}, "add-node Abs --on x"});
  burin_test_add("/replay/names/in-a-statement", test_name_stands_for_another,
                 &(Clash){{"add-node Abs --on t", "z = -abs"}, "add-node Abs --on x"});
  burin_test_add("/replay/names/shifted", test_name_stands_for_another,
                 &(Clash){{"add-node Abs --on t\nadd-node Abs --on w", "set-op abs_1 Sigmoid"},
                          "add-node Abs --on x"});
  burin_test_add("/replay/names/by-place", test_name_stands_for_another,
                 &(Clash){{"set-op '#1' Div"}, "add-node Sin --on x"});
  burin_test_add("/replay/names/still-fit", test_names_that_still_fit,
                 &(Clash){{"add-node Abs --on t", "set-op abs Sigmoid", "set-op last Sub"},
                          "add-node Exp --on x"});
  burin_test_add("/recovery/partial-and-saved", test_recovered_edit_is_not_offered_again, NULL);
  burin_test_add("/recovery/partial-saved-and-crashed", test_recovered_edit_is_not_offered_again,
                 "");
  burin_test_add("/replay/as-a-script", test_replayed_history_saves_as_a_script, NULL);
  burin_test_add("/overwrite/during-a-job", test_change_during_a_job, NULL);
  burin_test_add("/overwrite/while-waiting", test_change_while_a_save_waits, NULL);
  burin_test_add("/overwrite/chosen-file", test_change_while_a_save_waits, "new.onnx");
  burin_test_add("/overwrite/text-form", test_change_of_a_saved_text_file, NULL);
  burin_test_add("/recovery/newer-file", test_recovery_keeps_a_newer_file, NULL);
  burin_test_add("/recovery/falls-short", test_recovery_that_falls_short_is_kept, NULL);
  burin_test_add("/recovery/moved-model", test_moved_model, NULL);
  burin_test_add("/recovery/end-of-a-save", test_crash_at_the_end_of_a_save, NULL);
  burin_test_add("/recovery/edit-during-a-save", test_crash_at_the_end_of_a_save,
                 "add-node Relu --on t");
  burin_test_add("/recovery/blank", test_model_without_a_file, NULL);
  burin_test_add("/recovery/extracted", test_model_without_a_file, chain);
  burin_test_add("/recovery/extracted-without-nodes", test_model_without_a_file,
                 "add-input x float32[2]");
  burin_test_add("/reload/edit-while-replaying", test_edit_during_a_reload, "");
  burin_test_add("/reload/edit-while-discarding", test_edit_during_a_reload, NULL);
  burin_test_add("/reload/edit-that-no-longer-applies", test_edit_that_outlasts_a_reload, NULL);
  burin_test_add("/imports/set-weight", test_files_that_an_edit_read,
                 "set-weight w --file values.npy");
  burin_test_add("/imports/add-initializer", test_files_that_an_edit_read,
                 "add-initializer v --file values.npy");
  burin_test_add("/imports/paste", test_files_that_an_edit_read, "paste --file part.onnx");
  burin_test_add("/imports/inline", test_files_that_an_edit_read, "z = inline(\"part.onnx\", t)");
  burin_test_add("/imports/let", test_files_that_an_edit_read, "let 'inline(\"part.onnx\", t)'");
  burin_test_add("/imports/external-tensor", test_files_that_an_edit_read,
                 "z = Constant<value = float[2] v = [\"location\": \"raw.bin\"]>()");
  burin_test_add("/imports/large-paste", test_large_paste, NULL);
  burin_test_add("/journal/small-and-private", test_journal_is_small_and_private, NULL);
  burin_test_add("/journal/leftovers", test_leftovers_are_swept, NULL);
  burin_test_add("/journal/later-format", test_later_format_is_left_alone, NULL);
  burin_test_add("/journal/failure", test_journal_failure_is_told, NULL);
  burin_test_add("/save/file-size-limit", test_file_size_limit, NULL);
  return burin_test_run();
}
