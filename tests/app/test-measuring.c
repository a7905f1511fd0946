/* The Profile and Compare panels. */
#include "burin-debug-testing.h"

#include "app/canvas/burin-canvas-private.h"
#include "compare/burin-comparison.h"

/* Under the header of a table. */
#define FIRST_ROW_Y 36

enum { OPERATORS, NODES, SCOPES, TIMELINE, NODE_TABLE, OPERATOR_TABLE, SCOPE_TABLE };
enum { STRUCTURE, VALUES, TIME };

static void
click_at(BurinFixture *f, const char *name, double x, double y)
{
  burin_test_point_at(f, burin_test_find(name), x, y);
  burin_test_input(f, "click 1");
}

static void
assert_exports(BurinFixture *f, const char *action, const char *name, const char *part)
{
  g_autofree char *content = NULL;
  gtk_widget_activate_action(burin_test_find("profile-export"), action, NULL);
  burin_test_choose_file(f, burin_test_path(f, name));
  g_assert_true(g_file_get_contents(burin_test_path(f, name), &content, NULL, NULL));
  burin_assert_contains(content, part);
}

static void
test_profile(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_press(f, "ctrl+F5");
  burin_assert_contains(burin_test_label("profile-summary"), "BLAS kernel");
  const BurinProfile *profile = burin_document_run_get_profile(burin_document_get_run(f->document));
  const BurinProfileRow *slowest = profile->rows[BURIN_BY_NODE]->pdata[0];

  burin_test_choose(f, "profile-mode", NODES);
  click_at(f, "profile-chart", 200, 36);
  g_assert_true(burin_document_is_selected(f->document, slowest->node_id));
  burin_test_click(f, burin_test_find("profile-heat"));
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  g_assert_cmpfloat(marks->heat[slowest->node_id], ==, (float)slowest->time);

  burin_test_choose(f, "profile-mode", SCOPES);
  click_at(f, "profile-chart", 200, 36);
  g_autoptr(GPtrArray) selected = burin_document_dup_selected_nodes(f->document);
  g_assert_true(g_ptr_array_find(selected, burin_test_lookup(f, "/encoder/LSTM"), NULL));
  g_assert_true(g_ptr_array_find(selected, burin_test_lookup(f, "/encoder/Shape"), NULL));
  g_assert_false(g_ptr_array_find(selected, burin_test_lookup(f, "scale"), NULL));

  burin_test_choose(f, "profile-mode", TIMELINE);
  burin_test_point_at(f, burin_test_find("profile-chart"), 300, 40);
  burin_test_input(f, "click 4");
  const BurinChart *timeline = burin_chart_view_get_chart(burin_test_find("profile-chart"));
  g_assert_cmpfloat(timeline->to - timeline->from, <, 1);

  burin_test_choose(f, "profile-mode", OPERATOR_TABLE);
  burin_test_click_header(f, "profile-table", 0);
  burin_test_assert_row("profile-table", 0, "Constant");
  burin_test_click_header(f, "profile-table", 0);
  burin_test_assert_row("profile-table", 0, "Tanh");

  assert_exports(f, "profile.export-chart", "chart.svg", "<svg");
  assert_exports(f, "profile.export-table", "table.csv", "/encoder/LSTM");
  assert_exports(f, "profile.export-trace", "trace.json", "traceEvents");
  burin_test_edit(f, "bypass scale");
  burin_assert_contains(burin_test_label("profile-summary"), "edited since");
}

static void
test_import(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_activate(f, "profile.import");
  burin_test_choose_file(f, burin_test_path(f, "config.json"));
  g_assert_nonnull(burin_test_find_text("config.json"));
  burin_test_respond(f, "cancel");
  g_assert_null(burin_document_run_get_profile(burin_document_get_run(f->document)));

  burin_test_activate(f, "profile.import");
  burin_test_choose_file(f, burin_test_path(f, "profile.json"));
  burin_assert_contains(burin_test_label("profile-summary"), "ONNX Runtime");
  burin_test_choose(f, "profile-mode", NODE_TABLE);
  burin_test_click_header(f, "profile-table", 0);
  click_at(f, "profile-table", 100, FIRST_ROW_Y);
  g_assert_true(burin_document_get_selected(f->document, 0) ==
                burin_test_lookup(f, "/encoder/LSTM"));
}

static gpointer
get_selected(const char *canvas)
{
  return burin_document_get_selected(BURIN_CANVAS(burin_test_find(canvas))->document, 0);
}

static void
test_compare_with_saved(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_activate(f, "compare.saved");
  burin_assert_contains(burin_test_label("compare-verdict"), "are the same");

  burin_test_edit(f, "set-weight gain 6");
  burin_assert_contains(burin_test_label("compare-verdict"), "Before the latest edit");
  burin_test_click(f, burin_test_find("compare-again"));
  burin_test_assert_row("compare-list", 0, "gain");
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  g_assert_true(marks->flags[burin_object_get_id(burin_test_lookup(f, "scale"))] &
                BURIN_MARK_CHANGED);

  burin_test_click(f, burin_test_find("first-divergence"));
  burin_assert_contains(burin_test_label("compare-verdict"), "diverges is “scale”");
  burin_test_assert_row("compare-list", 0, "1.0000000");
  g_assert_cmpstr(burin_node_get_name(get_selected("second-canvas")), ==, "scale");
  g_assert_cmpstr(burin_node_get_name(get_selected("first-canvas")), ==, "scale");
  burin_canvas_zoom_to(burin_test_find("second-canvas"), 0.5);
  burin_test_settle(f);
  g_assert_cmpfloat(burin_canvas_get_zoom(burin_test_find("first-canvas")), ==, 0.5);

  /* Twice the value is off by as much as the value itself. */
  burin_test_enter(f, "rtol", "0.99");
  burin_assert_contains(burin_test_label("compare-verdict"), "differ");
  burin_test_enter(f, "rtol", "1.01");
  burin_assert_contains(burin_test_label("compare-verdict"), "agree");

  burin_test_choose(f, "compare-mode", TIME);
  burin_test_assert_row("compare-list", 0, "Average");
  burin_test_assert_row("compare-list", 4, "10");
  g_autofree char *tip = burin_test_pick(burin_test_find("compare-chart"), 100, 36, NULL);
  burin_assert_contains(tip, "The saved model");
  burin_test_click(f, burin_test_find("compare-close"));
  g_assert_true(gtk_widget_get_mapped(GTK_WIDGET(f->canvas)));
}

static const BurinDeviation *
get_deviation(BurinTable *table, int position)
{
  return burin_table_get_record(table, position);
}

static void
test_sort_differences(BurinFixture *f)
{
  enum { ABSOLUTE = 1 };

  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_edit(f, "set-weight gain 6");
  burin_test_activate(f, "compare.saved");
  burin_test_choose(f, "compare-mode", VALUES);

  BurinTable *table = burin_test_find("compare-list");
  int last = (int)burin_table_get_count(table) - 1;

  burin_test_click_header(f, "compare-list", ABSOLUTE);
  burin_test_click_header(f, "compare-list", ABSOLUTE);
  for (int i = 0; i < last; i++)
    g_assert_cmpfloat(get_deviation(table, i)->absolute, >=, get_deviation(table, i + 1)->absolute);
  g_assert_cmpfloat(get_deviation(table, 0)->absolute, >, get_deviation(table, last)->absolute);

  /* Rows lead to their own nodes, wherever sorting has put them. */
  burin_test_click(f, burin_test_find("first-divergence"));
  g_assert_cmpuint(get_deviation(table, burin_table_get_selected(table))->node_id, ==,
                   burin_object_get_id(burin_test_lookup(f, "scale")));
}

static void
test_reload_while_comparing(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_edit(f, "set-weight gain 6");
  gtk_widget_activate_action(GTK_WIDGET(f->window), "compare.saved", NULL);
  burin_document_reload(f->document, FALSE);
  burin_test_finish(f);
  burin_test_find("compare-saved");
  g_assert_true(gtk_widget_get_mapped(GTK_WIDGET(f->canvas)));

  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);

  g_assert_false(marks->flags[burin_object_get_id(burin_test_lookup(f, "scale"))] &
                 BURIN_MARK_CHANGED);
}

static void
test_failed_export(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  burin_test_activate(f, "profile.measure");
  gtk_widget_activate_action(burin_test_find("profile-export"), "profile.export-chart", NULL);
  burin_test_choose_file(f, burin_test_path(f, "chart.txt"));
  g_assert_nonnull(burin_test_find_text("Cannot Export"));
  burin_test_respond(f, "cancel");
  g_assert_false(g_file_test(burin_test_path(f, "chart.txt"), G_FILE_TEST_EXISTS));
}

static void
compare_with(BurinFixture *f, const char *name)
{
  burin_test_activate(f, "compare.file");
  burin_test_choose_file(f, burin_test_path(f, name));
}

static void
test_compare_with_files(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  compare_with(f, "faulty.onnx");
  burin_assert_contains(burin_test_label("compare-verdict"), "1 removed, 0 added");
  compare_with(f, "sound.npz");
  burin_assert_contains(burin_test_label("compare-verdict"), "outputs agree");
  compare_with(f, "faulty.npz");
  burin_assert_contains(burin_test_label("compare-verdict"), "outputs differ");
  compare_with(f, "classifier.onnx");
  burin_assert_contains(burin_test_label("compare-verdict"), "“image”");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/measuring/profile", test_profile);
  burin_test_add("/measuring/import", test_import);
  burin_test_add("/measuring/compare-with-saved", test_compare_with_saved);
  burin_test_add("/measuring/compare-with-files", test_compare_with_files);
  burin_test_add("/measuring/sort-differences", test_sort_differences);
  burin_test_add("/measuring/reload-while-comparing", test_reload_while_comparing);
  burin_test_add("/measuring/failed-export", test_failed_export);
  return burin_test_run();
}
