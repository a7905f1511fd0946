/* How long the main thread is held by a pass, against the time of the pass; how soon Cancel frees
 * the document; and how large the journal is after an undo past a save. It takes models as
 * arguments, or else those below from the folder BURIN_MODELS. */
#include "burin-document-testing.h"

#include "run/burin-process.h"

#include <glib/gstdio.h>

#define SKIPPED 77
#define MAX_HELD_SHARE 0.25
#define MAX_JOURNAL_SHARE 0.01

static const char *const default_models[] = {"llama32_tiny", "swin_t", "bert_base"};

typedef struct {
  gint64 last_tick;
  gint64 longest_gap;
} Heartbeat;

static gboolean
beat(gpointer data)
{
  Heartbeat *heartbeat = data;
  gint64 now = g_get_monotonic_time();

  heartbeat->longest_gap = MAX(heartbeat->longest_gap, now - heartbeat->last_tick);
  heartbeat->last_tick = now;
  return G_SOURCE_CONTINUE;
}

static double
milliseconds_since(gint64 start)
{
  return (g_get_monotonic_time() - start) / 1e3;
}

static void
time_pass(BurinDocumentFixture *f)
{
  gint64 start = g_get_monotonic_time();
  Heartbeat heartbeat = {.last_tick = start};
  guint source = g_timeout_add(1, beat, &heartbeat);

  burin_test_start_edit(f, "pass simplify");
  burin_test_settle(f);
  beat(&heartbeat);
  g_source_remove(source);

  double whole = milliseconds_since(start);
  double held = heartbeat.longest_gap / 1e3;

  g_assert_true(burin_document_is_modified(f->document));
  g_print("# simplify takes %.0f ms, and holds the main thread for at most %.1f ms (%.2f)\n", whole,
          held, held / whole);
  if (held > MAX_HELD_SHARE * whole)
    g_test_fail();
}

static void
time_cancel(BurinDocumentFixture *f)
{
  burin_test_start_edit(f, "pass simplify");
  g_usleep(20 * G_TIME_SPAN_MILLISECOND);

  gint64 start = g_get_monotonic_time();

  burin_document_cancel_job(f->document);
  burin_test_settle(f);
  g_print("# Cancel frees the document after %.2f ms\n", milliseconds_since(start));
  g_assert_false(burin_document_is_modified(f->document));
}

static goffset
get_size(const char *path)
{
  GStatBuf status;

  return g_stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

static void
measure_journal(BurinDocumentFixture *f)
{
  const char *copy = burin_test_path(f, "copy.onnx");
  g_autofree char *folder = burin_test_dup_journal_folder();
  goffset size = 0;

  burin_test_edit(f, "rename-node '#5' renamed");
  burin_test_start_save(f, copy, NULL);
  burin_test_settle(f);
  burin_document_undo(f->document);
  g_assert_true(burin_document_flush_journal(f->document));

  g_autoptr(GPtrArray) paths = burin_test_list_tree(folder);

  for (guint i = 0; i < paths->len; i++)
    size += get_size(paths->pdata[i]);
  g_print("# An undo past a save leaves %" G_GOFFSET_FORMAT
          " bytes in the journal, for a model of %" G_GOFFSET_FORMAT "\n",
          size, get_size(copy));
  if (size == 0 || size > MAX_JOURNAL_SHARE * get_size(copy))
    g_test_fail();
}

static void
measure(BurinDocumentFixture *f, gconstpointer path)
{
  g_free(f->path);
  f->path = g_strdup(path);
  burin_test_open(f);
  time_cancel(f);
  burin_test_open(f);
  time_pass(f);
  burin_test_open(f);
  measure_journal(f);
}

static void
add_model(const char *path)
{
  g_autofree char *base = g_path_get_basename(path);
  g_autofree char *name = g_strconcat("/long-edits/", base, NULL);

  burin_test_add(name, measure, g_intern_string(path));
}

int
main(int argc, char **argv)
{
  const char *folder = g_getenv("BURIN_MODELS");

  burin_tune_process();
  if (argc < 2 && folder == NULL)
    return SKIPPED;
  burin_test_init(&argc, &argv);
  for (int i = 1; i < argc; i++)
    add_model(argv[i]);
  for (guint i = 0; argc < 2 && i < G_N_ELEMENTS(default_models); i++) {
    g_autofree char *path = g_strdup_printf("%s/%s.onnx", folder, default_models[i]);

    add_model(path);
  }
  return burin_test_run();
}
