/* Many samples in the window: running, comparing, and the way from a row to the debugger. */
#include "burin-debug-testing.h"

#include "app/widgets/burin-columns.h"
#include "app/widgets/burin-widgets.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gstdio.h>

static const char model[] = "add-input x float32[2]\ny = Sqrt(x)\nadd-output y";

static void
write_sample(BurinFixture *f, const char *name, float first, float second)
{
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new_vector(BURIN_DTYPE_FLOAT32, 2, (float[]){first, second});

  g_assert_true(burin_npy_save(tensor, burin_test_path(f, name), NULL));
}

static void
wait_for(BurinFixture *f, const char *label, const char *part)
{
  BURIN_WAIT_FOR(burin_document_get_job(f->document, NULL) == NULL);
  burin_test_finish(f);
  burin_assert_contains(burin_test_label(label), part);
}

static void
assert_debugs(BurinFixture *f, const char *table, guint row, double first_of_y)
{
  BurinTable *rows = burin_test_find(table);

  g_signal_emit_by_name(rows, "button-clicked", burin_table_get_record(rows, (int)row));
  burin_test_finish(f);
  g_assert_cmpint(burin_test_get_view(f)->state, ==, BURIN_SESSION_FINISHED);
  BURIN_WAIT_FOR(burin_tensor_get_double(burin_test_get_shown(), 0) == first_of_y);
}

static void
test_run_and_compare(BurinFixture *f)
{
  burin_test_open(f, model);
  g_mkdir(burin_test_path(f, "set"), 0700);
  write_sample(f, "set/clear.npy", 81, 1);
  write_sample(f, "set/close.npy", 4, 9);
  write_sample(f, "set/nan.npy", 25, -1);
  g_assert_true(g_file_set_contents(burin_test_path(f, "set/bad.npy"), "", 0, NULL));

  burin_test_activate(f, "samples.folder");
  burin_test_choose_file(f, burin_test_path(f, "set"));
  wait_for(f, "samples-verdict", "Over 3 samples. 1 other could not be used. 1 gives a NaN");
  burin_test_assert_row("samples-list", 0, "bad.npy");
  burin_test_assert_row("samples-list", 1, "nan.npy");
  burin_test_assert_row("samples-list", 2, "top 1 at 3, ahead by 1");
  assert_debugs(f, "samples-list", 3, 9);

  g_autoptr(BurinInputSetup) kept = burin_input_setup_recall(burin_document_get_path(f->document));

  g_assert_cmpstr(kept->samples, ==, burin_test_path(f, "set"));

  /* The sample that is now in the debugger must not stand for all of them. */
  burin_test_edit(f, "z = Min(y, 6.0)\nremove-output y\nadd-output z");
  burin_test_activate(f, "compare.on-samples");
  burin_test_activate(f, "compare.saved");
  wait_for(f, "compare-verdict", "1 is beyond the tolerance");
  /* 10 log10((82 + 13 + 25) / 9) */
  burin_assert_contains(burin_test_label("compare-verdict"), "SQNR 11.2 dB, top-1 100.0%");
  burin_columns_reveal(burin_find_widget(f->window, "compare-samples"));
  burin_test_settle(f);
  burin_test_assert_row("compare-samples", 1, "clear.npy");
  assert_debugs(f, "compare-samples", 2, 2);
}

static gboolean
do_nothing(BurinJob *job, gpointer data, GError **error)
{
  return TRUE;
}

static void
cancel_next(BurinDocument *document, gpointer data, const GError *error)
{
  burin_document_cancel_job(document);
}

static void
test_cancel(BurinFixture *f)
{
  burin_test_open(f, model);
  g_mkdir(burin_test_path(f, "set"), 0700);
  write_sample(f, "set/a.npy", 1, 4);

  BurinInputSetup *setup = burin_debugger_get_setup(
      burin_document_run_get_debugger(burin_document_get_run(f->document)));

  g_free(setup->samples);
  setup->samples = g_strdup(burin_test_path(f, "set"));
  burin_test_activate(f, "page.panel::samples");

  /* A job that comes first keeps the samples from starting before they are cancelled. */
  GtkWidget *button = burin_test_find("samples-remembered");

  burin_document_run_job(f->document, "", do_nothing, cancel_next, NULL, NULL);
  gtk_widget_activate_action(button, "samples.again", NULL);
  wait_for(f, "samples-verdict", "cancelled");
  burin_test_activate(f, "samples.again");
  wait_for(f, "samples-verdict", "Over 1 sample.");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/samples/run-and-compare", test_run_and_compare);
  burin_test_add("/samples/cancel", test_cancel);
  return burin_test_run();
}
