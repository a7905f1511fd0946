/* Works the debugging panels for tests, and reads what they show. */
#include "burin-debug-testing.h"

#include "io/data/burin-tensor-file.h"

#include <math.h>

#define TOLERANCE 1e-5

static void
copy_references(BurinFixture *f)
{
  const char *folder = g_getenv("BURIN_REFERENCES");
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; (name = g_dir_read_name(dir)) != NULL;) {
    g_autoptr(GFile) from = g_file_new_build_filename(folder, name, NULL);
    g_autoptr(GFile) to = g_file_new_for_path(burin_test_path(f, name));
    g_assert_true(g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
  }
}

void
burin_test_open_reference(BurinFixture *f, const char *model, const char *name, const char *input)
{
  copy_references(f);
  const char *path = burin_test_path(f, model);
  g_autoptr(BurinInputSetup) blank = burin_input_setup_new();
  g_autofree char *entry = g_strconcat("input-text-", name, NULL);
  g_assert_true(burin_input_setup_remember(blank, path, NULL));
  burin_test_open_file(f, path);
  burin_test_press(f, "ctrl+i");
  burin_test_enter(f, entry, burin_test_path(f, input));
  burin_test_finish(f);
}

GtkWindow *
burin_test_show_alone(BurinFixture *f, GtkWidget *widget)
{
  GtkWindow *window = g_object_new(GTK_TYPE_WINDOW, "child", widget, "default-width", 1100,
                                   "default-height", 400, NULL);

  gtk_window_present(window);
  burin_test_settle(f);
  return window;
}

BurinSessionView *
burin_test_get_view(BurinFixture *f)
{
  return burin_document_run_get_view(burin_document_get_run(f->document));
}

void
burin_test_finish(BurinFixture *f)
{
  BURIN_WAIT_FOR(!burin_debugger_is_busy(
      burin_document_run_get_debugger(burin_document_get_run(f->document))));
  burin_test_settle(f);
}

void
burin_test_press(BurinFixture *f, const char *keys)
{
  g_auto(GStrv) list = g_strsplit(keys, " ", -1);
  burin_test_point_at(f, f->window, 640, 8);
  for (char **key = list; *key != NULL; key++) {
    burin_test_input(f, "key %s", *key);
    burin_test_finish(f);
  }
}

void
burin_test_select(BurinFixture *f, const char *name)
{
  burin_document_reveal(f->document, burin_object_get_id(burin_test_lookup(f, name)));
  burin_test_finish(f);
}

void
burin_test_choose(BurinFixture *f, const char *name, guint position)
{
  gtk_drop_down_set_selected(burin_test_find(name), position);
  burin_test_finish(f);
}

const char *
burin_test_label(const char *name)
{
  return gtk_label_get_text(burin_test_find(name));
}

char *
burin_test_dup_row(const char *name, guint position)
{
  BurinTable *rows = burin_test_find(name);
  g_assert_cmpuint(position, <, burin_table_get_count(rows));
  return burin_table_dup_text(rows, position);
}

void
burin_test_assert_row(const char *name, guint position, const char *part)
{
  g_autofree char *text = burin_test_dup_row(name, position);
  burin_assert_contains(text, part);
}

void
burin_test_assert_operand(int position, const char *part)
{
  gpointer row = gtk_list_box_get_row_at_index(burin_test_find("run-values"), position);
  g_autofree char *text =
      g_strconcat(adw_preferences_row_get_title(row), ", ", adw_action_row_get_subtitle(row), NULL);
  burin_assert_contains(text, part);
}

BurinTensor *
burin_test_get_shown(void)
{
  return burin_number_grid_get_slice(burin_test_find("tensor-grid"))->tensor;
}

void
burin_test_assert_shown(BurinFixture *f, const char *file, const char *name, gint64 index)
{
  g_autoptr(GPtrArray) arrays = burin_npz_load(burin_test_path(f, file), NULL);
  BurinTensor *expected = burin_datum_as_tensor(burin_named_data_find(arrays, name));
  BurinTensor *shown = burin_test_get_shown();
  int skipped = index >= 0;
  g_assert_cmpmem(shown->dims, shown->rank * sizeof(gint64), expected->dims + skipped,
                  (expected->rank - skipped) * sizeof(gint64));
  for (gint64 i = 0; i < shown->count; i++) {
    double ours = burin_tensor_get_double(shown, i);
    double theirs = burin_tensor_get_double(expected, MAX(index, 0) * shown->count + i);
    if (!isnan(ours) || !isnan(theirs))
      g_assert_cmpfloat_with_epsilon(ours, theirs, TOLERANCE);
  }
}

char *
burin_test_pick(gpointer chart_view, double x, double y, gint64 *target)
{
  BURIN_WAIT_FOR(burin_chart_view_get_chart(chart_view) != NULL &&
                 gtk_widget_get_width(chart_view) > 0);
  BurinChart *chart = burin_chart_view_get_chart(chart_view);
  BurinSheet sheet = {NULL, burin_theme_get(FALSE), gtk_widget_get_width(chart_view),
                      gtk_widget_get_height(chart_view)};
  gint64 unused;
  char *text = burin_chart_pick(chart, &sheet, x, y, target != NULL ? target : &unused);
  g_assert_nonnull(text);
  return text;
}
