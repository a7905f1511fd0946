/* The run that a document keeps: its marks, its profile, and what edits, reloads and closing do to
 * it. There is no display. */
#include "../burin-test-home.h"

#include "document/burin-document-run.h"
#include "edit/commands/burin-edit.h"
#include "edit/files/burin-text-form.h"

#include <math.h>

#define WAIT_FOR(condition)                                                                        \
  while (!(condition))                                                                             \
  g_main_context_iteration(NULL, TRUE)

enum { NEGATE, MAGNITUDE, DOUBLE };

static const char model_text[] = "<opset_import: [\"\" : 18]>\n"
                                 "g (float[3] x) => (float[3] y) {\n"
                                 "  [negate] a = Neg(x)\n"
                                 "  [magnitude] b = Abs(a)\n"
                                 "  [twice] y = Add(b, b)\n"
                                 "}";

typedef struct {
  char *folder;
  char *path;
  BurinDocument *document;
  BurinDocumentRun *run;
  guint n_arrivals;
  char *failure;
} RunFixture;

static void
on_loaded(GObject *source, GAsyncResult *result, gpointer data)
{
  RunFixture *f = data;
  g_autoptr(GError) error = NULL;

  f->document = burin_document_load_finish(result, &error);
  g_assert_no_error(error);
}

static void
on_arrived(RunFixture *f)
{
  f->n_arrivals++;
}

static void
on_profile_failed(RunFixture *f, const char *message)
{
  f->failure = g_strdup(message);
}

static BurinDebugger *
get_debugger(RunFixture *f)
{
  return burin_document_run_get_debugger(f->run);
}

static void
open_document(RunFixture *f)
{
  burin_document_load_async(f->path, NULL, on_loaded, f);
  WAIT_FOR(f->document != NULL);
  f->run = burin_document_get_run(f->document);
  g_signal_connect_swapped(f->run, "arrived", G_CALLBACK(on_arrived), f);
  g_signal_connect_swapped(f->run, "profile-failed", G_CALLBACK(on_profile_failed), f);
}

/* The run goes with its document, so neither holds the other alive. */
static void
drop_document(RunFixture *f)
{
  g_object_add_weak_pointer(G_OBJECT(f->run), (gpointer *)&f->run);
  g_clear_object(&f->document);
  WAIT_FOR(f->run == NULL);
}

static void
set_up(RunFixture *f, gconstpointer data)
{
  g_autoptr(BurinModel) model = burin_model_build_text(model_text, NULL, NULL);

  f->folder = g_dir_make_tmp("burin-run-XXXXXX", NULL);
  f->path = g_build_filename(f->folder, "model.onnx", NULL);
  g_assert_true(burin_model_write(model, f->path, &(BurinSaveOptions){0}, NULL));
  open_document(f);
  burin_input_setup_set(burin_debugger_get_setup(get_debugger(f)), "x", BURIN_INPUT_TYPED,
                        "[1, 2, -3]");
  burin_document_run_commit_inputs(f->run);
}

static void
tear_down(RunFixture *f, gconstpointer data)
{
  drop_document(f);
  burin_test_remove_tree(f->folder);
  g_free(f->path);
  g_free(f->folder);
  g_free(f->failure);
}

static guint
get_id(RunFixture *f, guint position)
{
  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(f->document));

  return burin_object_get_id(burin_list_at(burin_graph_get_nodes(graph), position));
}

static gboolean
has_mark(RunFixture *f, guint position, BurinMark mark)
{
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);

  return (marks->flags[get_id(f, position)] & mark) != 0;
}

static void
run_on(RunFixture *f)
{
  burin_debugger_advance(burin_document_run_follow(f->run), BURIN_STEP_CONTINUE);
  WAIT_FOR(!burin_document_run_is_following(f->run));
}

static void
finish_jobs(RunFixture *f)
{
  WAIT_FOR(burin_document_get_job(f->document, NULL) == NULL);
}

static void
test_breakpoints(RunFixture *f, gconstpointer data)
{
  g_assert_true(burin_document_get_run(f->document) == f->run);
  burin_document_run_toggle_breakpoint(f->run, get_id(f, MAGNITUDE));
  burin_document_run_toggle_operator_breakpoint(f->run, "Add");
  g_assert_true(has_mark(f, MAGNITUDE, BURIN_MARK_BREAKPOINT));
  g_assert_true(has_mark(f, DOUBLE, BURIN_MARK_BREAKPOINT));
  g_assert_false(has_mark(f, NEGATE, BURIN_MARK_BREAKPOINT));

  run_on(f);
  g_assert_cmpuint(f->n_arrivals, ==, 1);
  g_assert_true(has_mark(f, NEGATE, BURIN_MARK_DONE));
  g_assert_true(has_mark(f, MAGNITUDE, BURIN_MARK_CURRENT));
  g_assert_true(burin_document_is_selected(f->document, get_id(f, MAGNITUDE)));

  burin_document_run_toggle_operator_breakpoint(f->run, "Add");
  g_assert_false(has_mark(f, DOUBLE, BURIN_MARK_BREAKPOINT));
  run_on(f);
  g_assert_cmpint(burin_document_run_get_view(f->run)->state, ==, BURIN_SESSION_FINISHED);
  g_assert_cmpstr(burin_value_get_name(burin_document_get_selected(f->document, 0)), ==, "y");
}

static void
test_unfollowed_move(RunFixture *f, gconstpointer data)
{
  burin_debugger_advance(get_debugger(f), BURIN_STEP_CONTINUE);
  WAIT_FOR(!burin_debugger_is_busy(get_debugger(f)));
  g_assert_true(has_mark(f, DOUBLE, BURIN_MARK_DONE));
  g_assert_cmpuint(f->n_arrivals, ==, 0);
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 0);
}

static void
test_colouring(RunFixture *f, gconstpointer data)
{
  run_on(f);
  g_assert_true(isnan(burin_document_run_get_hottest(f->run)));
  burin_document_run_set_colouring(f->run, "maximum");

  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);

  g_assert_cmpfloat(marks->heat[get_id(f, NEGATE)], ==, 3);
  g_assert_cmpfloat(marks->heat[get_id(f, DOUBLE)], ==, 6);
  g_assert_cmpfloat(burin_document_run_get_hottest(f->run), ==, 6);
}

static void
test_remembered_runtime(RunFixture *f, gconstpointer data)
{
  g_autoptr(BurinRuntimeChoice) choice =
      burin_runtime_choice_parse("onnxruntime:optimize=basic,threads=3", NULL);

  choice->library = g_strdup("/odd, \"name\"\n\xff.so");
  burin_document_run_set_runtime(f->run, choice);
  drop_document(f);
  open_document(f);
  g_assert_true(burin_runtime_choice_equal(burin_document_run_get_runtime(f->run), choice));

  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, f->path, -1);
  g_autofree char *path = g_build_filename(g_get_user_state_dir(), "burin", "runtimes", name, NULL);
  const char *version_1 = "burin-runtime 1\n('reference', {'host': b'pi', 'timeout': b'7'})\n";

  g_assert_true(g_file_set_contents(path, version_1, -1, NULL));

  g_autoptr(BurinRuntimeChoice) stored = burin_runtime_choice_recall(f->path);
  g_autofree char *spelt = burin_runtime_choice_to_string(stored);

  g_assert_cmpstr(spelt, ==, "reference:host=pi,timeout=7");
  g_assert_cmpint(remove(path), ==, 0);
}

static void
test_remembered_inputs(RunFixture *f, gconstpointer data)
{
  drop_document(f);
  open_document(f);
  g_assert_cmpstr(burin_input_setup_get(burin_debugger_get_setup(get_debugger(f)), "x")->text, ==,
                  "[1, 2, -3]");
}

static void
test_edit_while_measuring(RunFixture *f, gconstpointer data)
{
  burin_document_run_measure(f->run, 1);
  g_assert_true(burin_edit_apply(burin_document_get_model(f->document), "bypass negate", NULL));
  finish_jobs(f);
  g_assert_cmpuint(burin_document_run_get_profile(f->run)->rows[BURIN_BY_NODE]->len, ==, 3);
  g_assert_true(burin_document_run_is_profile_outdated(f->run));
  burin_model_jump(burin_document_get_model(f->document), 0);
  g_assert_false(burin_document_run_is_profile_outdated(f->run));
}

static void
test_failed_import(RunFixture *f, gconstpointer data)
{
  burin_document_run_import_profile(f->run, f->path, NULL);
  finish_jobs(f);
  g_assert_nonnull(f->failure);
  g_assert_null(burin_document_run_get_profile(f->run));
}

static void
test_reload(RunFixture *f, gconstpointer data)
{
  g_autoptr(BurinModel) old = g_object_ref(burin_document_get_model(f->document));

  burin_document_run_set_budget(f->run, 0);
  burin_document_run_toggle_breakpoint(f->run, get_id(f, MAGNITUDE));
  burin_document_run_toggle_operator_breakpoint(f->run, "Add");
  burin_document_run_set_colouring(f->run, "time");
  burin_document_reload(f->document, FALSE);
  burin_document_run_measure(f->run, 1);
  WAIT_FOR(burin_document_get_model(f->document) != old);
  finish_jobs(f);
  g_assert_null(burin_document_run_get_profile(f->run));
  g_assert_cmpstr(burin_document_run_get_colouring(f->run), ==, "none");
  g_assert_false(has_mark(f, MAGNITUDE, BURIN_MARK_BREAKPOINT));

  run_on(f);
  g_assert_true(has_mark(f, DOUBLE, BURIN_MARK_CURRENT));
  run_on(f);

  gsize kept_without_budget = burin_document_run_get_view(f->run)->kept_bytes;

  burin_document_run_set_budget(f->run, 1000);
  run_on(f);
  run_on(f);
  g_assert_cmpuint(burin_document_run_get_view(f->run)->kept_bytes, >, kept_without_budget);
}

static void
test_close(RunFixture *f, gconstpointer data)
{
  burin_document_run_toggle_operator_breakpoint(f->run, "Add");
  run_on(f);
  burin_document_close(f->document);
  WAIT_FOR(!burin_debugger_is_busy(get_debugger(f)));
  g_assert_cmpint(burin_document_run_get_view(f->run)->state, ==, BURIN_SESSION_STOPPED);
}

static void
add_test(const char *path, void (*test)(RunFixture *f, gconstpointer data))
{
  g_test_add(path, RunFixture, NULL, set_up, test, tear_down);
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  add_test("/document-run/breakpoints", test_breakpoints);
  add_test("/document-run/unfollowed-move", test_unfollowed_move);
  add_test("/document-run/colouring", test_colouring);
  add_test("/document-run/remembered-inputs", test_remembered_inputs);
  add_test("/document-run/remembered-runtime", test_remembered_runtime);
  add_test("/document-run/edit-while-measuring", test_edit_while_measuring);
  add_test("/document-run/failed-import", test_failed_import);
  add_test("/document-run/reload", test_reload);
  add_test("/document-run/close", test_close);
  return burin_test_run_in_home();
}
