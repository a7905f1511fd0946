/* Opens, edits, saves and crashes documents for the tests, and reads facts off their models. */
#include "burin-document-testing.h"

#include "../burin-test-home.h"

#include "compare/burin-alignment.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "tensor/burin-format.h"

static void
set_up(BurinDocumentFixture *f, gconstpointer data)
{
  f->folder = g_build_filename(g_get_home_dir(), "work", NULL);
  f->path = g_build_filename(f->folder, "a 'model'\n.onnx", NULL);
  f->messages = g_string_new(NULL);
  g_mkdir_with_parents(f->folder, 0700);
}

static void
tear_down(BurinDocumentFixture *f, gconstpointer data)
{
  g_autofree char *journals = burin_test_dup_journal_folder();

  burin_test_close(f);
  burin_remove_tree(journals);
  burin_remove_tree(f->folder);
  g_string_free(f->messages, TRUE);
  g_free(f->path);
  g_free(f->folder);
}

void
burin_test_init(int *argc, char ***argv)
{
  burin_test_init_home(argc, argv);
}

void
burin_test_add(const char *name, void (*test)(BurinDocumentFixture *f, gconstpointer data),
               gconstpointer data)
{
  g_test_add(name, BurinDocumentFixture, data, set_up, test, tear_down);
}

int
burin_test_run(void)
{
  return burin_test_run_in_home();
}

const char *
burin_test_path(BurinDocumentFixture *f, const char *name)
{
  g_autofree char *path = g_build_filename(f->folder, name, NULL);

  return g_intern_string(path);
}

/* Files get their times from a clock that ticks every few milliseconds, and a program that writes
 * twice within one tick could not be told from one that wrote once. */
static void
wait_for_next_tick(void)
{
  g_usleep(12 * G_TIME_SPAN_MILLISECOND);
}

static void
edit_and_save(BurinModel *model, const char *script, const char *path)
{
  g_autoptr(GError) error = NULL;

  burin_edit_apply(model, script, &error);
  g_assert_no_error(error);
  wait_for_next_tick();
  burin_model_save(model, path, NULL, &error);
  g_assert_no_error(error);
}

void
burin_test_write_model(const char *path, const char *script)
{
  g_autoptr(BurinModel) model = burin_model_new_blank();

  edit_and_save(model, script, path);
}

void
burin_test_change_file(const char *path, const char *script)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, &error);

  g_assert_no_error(error);
  edit_and_save(model, script, path);
}

void
burin_test_write_floats(const char *path, const char *values)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_parse(values, BURIN_DTYPE_FLOAT32, NULL);

  g_assert_true(burin_npy_save(tensor, path, NULL));
}

static void
keep_result(GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **)place = g_object_ref(result);
}

static void
wait_for_result(GAsyncResult **result)
{
  while (*result == NULL)
    g_main_context_iteration(NULL, TRUE);
}

static void
keep_message(BurinDocumentFixture *f, const char *text)
{
  g_string_append_printf(f->messages, "%s\n", text);
}

static void
take_document(BurinDocumentFixture *f, BurinDocument *document)
{
  burin_test_close(f);
  f->document = document;
  burin_document_keep_journal(document);
  g_signal_connect_swapped(document, "toast", G_CALLBACK(keep_message), f);
  g_signal_connect_swapped(document, "refused", G_CALLBACK(keep_message), f);
}

void
burin_test_open(BurinDocumentFixture *f)
{
  g_autoptr(GAsyncResult) result = NULL;
  g_autoptr(GError) error = NULL;

  burin_document_load_async(f->path, NULL, keep_result, &result);
  wait_for_result(&result);

  BurinDocument *document = burin_document_load_finish(result, &error);

  g_assert_no_error(error);
  take_document(f, document);
}

/* It waits until the document is freed, so that no thread outlives its test. */
void
burin_test_close(BurinDocumentFixture *f)
{
  BurinDocument *document = f->document;

  if (document == NULL)
    return;
  g_object_add_weak_pointer(G_OBJECT(document), (gpointer *)&f->document);
  burin_document_close(document);
  g_object_unref(document);
  while (f->document != NULL)
    g_main_context_iteration(NULL, TRUE);
}

void
burin_test_settle(BurinDocumentFixture *f)
{
  while (burin_document_get_job(f->document, NULL) != NULL &&
         !g_str_equal(burin_document_get_job(f->document, NULL), "Comparing"))
    g_main_context_iteration(NULL, TRUE);
  while (g_main_context_iteration(NULL, FALSE))
    ;
}

void
burin_test_start_edit(BurinDocumentFixture *f, const char *script)
{
  g_autoptr(BurinCommand) command = burin_command_new_script(script);

  burin_document_edit(f->document, command);
}

void
burin_test_edit(BurinDocumentFixture *f, const char *script)
{
  g_autoptr(BurinCommand) command = burin_command_new_script(script);
  g_autoptr(GAsyncResult) result = NULL;
  g_autoptr(GError) error = NULL;

  burin_document_edit_async(f->document, command, keep_result, &result);
  wait_for_result(&result);
  burin_document_edit_finish(f->document, result, NULL, &error);
  g_assert_no_error(error);
}

void
burin_test_keep_error(BurinDocument *document, gpointer place, const GError *error)
{
  if (error != NULL)
    g_propagate_error(place, g_error_copy(error));
}

void
burin_test_start_save(BurinDocumentFixture *f, const char *path, GError **error)
{
  wait_for_next_tick();
  burin_document_save(f->document, path, BURIN_STORAGE_KEEP, burin_test_keep_error, error);
}

void
burin_test_save(BurinDocumentFixture *f)
{
  g_autoptr(GError) error = NULL;

  burin_test_start_save(f, NULL, &error);
  burin_test_settle(f);
  g_assert_no_error(error);
}

struct _BurinTestGate {
  BurinModel *snapshot;
  GAsyncQueue *openings;
};

static gboolean
compare_behind_gate(BurinJob *job, gpointer data, GError **error)
{
  BurinTestGate *gate = data;

  g_async_queue_pop(gate->openings);
  burin_alignment_unref(burin_alignment_new(gate->snapshot, gate->snapshot));
  return TRUE;
}

static void
ignore_outcome(BurinDocument *document, gpointer data, const GError *error)
{
}

static void
free_gate(gpointer data)
{
  BurinTestGate *gate = data;

  g_async_queue_unref(gate->openings);
  g_object_unref(gate->snapshot);
  g_free(gate);
}

BurinTestGate *
burin_test_start_comparing(BurinDocumentFixture *f)
{
  BurinTestGate *gate = g_new(BurinTestGate, 1);

  gate->snapshot = burin_model_snapshot(burin_test_model(f));
  gate->openings = g_async_queue_new();
  burin_document_run_job(f->document, "Comparing", compare_behind_gate, ignore_outcome, gate,
                         free_gate);
  return gate;
}

void
burin_test_open_gate(BurinTestGate *gate)
{
  g_async_queue_push(gate->openings, gate);
}

char *
burin_test_dup_journal_folder(void)
{
  return g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
}

GPtrArray *
burin_test_list_tree(const char *folder)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    char *path = g_build_filename(folder, name, NULL);

    g_ptr_array_add(paths, path);
    g_ptr_array_extend_and_steal(paths, burin_test_list_tree(path));
  }
  return paths;
}

/* The folder is moved aside, so that closing finds nothing to remove. */
void
burin_test_crash(BurinDocumentFixture *f)
{
  g_autofree char *folder = burin_test_dup_journal_folder();
  g_autofree char *aside = g_strconcat(folder, "-aside", NULL);

  g_assert_true(burin_document_flush_journal(f->document));
  g_mkdir_with_parents(folder, 0700);
  g_assert_cmpint(g_rename(folder, aside), ==, 0);
  burin_test_close(f);
  g_assert_cmpint(g_rename(aside, folder), ==, 0);
}

BurinRecovery *
burin_test_find_recovery(void)
{
  g_autoptr(GPtrArray) recoveries = burin_recoveries_dup();

  g_assert_cmpuint(recoveries->len, <=, 1);
  return recoveries->len > 0 ? burin_recovery_ref(recoveries->pdata[0]) : NULL;
}

void
burin_test_recover(BurinDocumentFixture *f, BurinRecovery *recovery, GError **shortfall)
{
  g_autoptr(GAsyncResult) result = NULL;
  g_autoptr(GError) error = NULL;

  g_assert_nonnull(recovery);
  burin_document_recover_async(recovery, NULL, keep_result, &result);
  wait_for_result(&result);

  BurinDocument *document =
      burin_document_recover_finish(result, shortfall != NULL ? shortfall : &error, &error);

  g_assert_no_error(error);
  take_document(f, document);
  g_assert_true(burin_document_flush_journal(document));
}

guint
burin_test_count_op(BurinModel *model, const char *op_type)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  guint count = 0;

  for (guint i = 0; i < nodes->len; i++)
    count += burin_node_is(nodes->pdata[i], op_type);
  return count;
}

double
burin_test_read_weight(BurinModel *model, const char *name)
{
  BurinValue *value = burin_graph_find_value(burin_model_get_graph(model), name);
  g_autoptr(GError) error = NULL;

  g_assert_nonnull(value);

  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, &error);

  g_assert_no_error(error);
  return burin_tensor_get_double(tensor, 0);
}

const char *
burin_test_read_metadata(BurinModel *model, const char *key)
{
  const BurinEntry *entry = burin_entries_find(burin_object_get_metadata(model), key);

  return entry != NULL ? entry->text : "";
}

GBytes *
burin_test_dup_bytes(BurinModel *model)
{
  g_autoptr(GError) error = NULL;
  GBytes *bytes = burin_model_save_bytes(model, BURIN_STORAGE_EMBED, &error);

  g_assert_no_error(error);
  return bytes;
}

void
burin_test_assert_bytes(BurinModel *model, GBytes *expected)
{
  g_autoptr(GBytes) bytes = burin_test_dup_bytes(model);

  g_assert_true(g_bytes_equal(bytes, expected));
}
