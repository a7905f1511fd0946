/* Opening, saving, exporting and closing. */
#include "burin-app-testing.h"

#include "app/widgets/burin-settings.h"

#include <glib/gstdio.h>

static GBytes *
read_file(const char *path)
{
  char *content;
  gsize size;

  g_assert_true(g_file_get_contents(path, &content, &size, NULL));
  return g_bytes_new_take(content, size);
}

static float
read_alpha(const char *path)
{
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, NULL);

  return burin_node_get_float(burin_list_at(burin_graph_get_nodes(burin_model_get_graph(model)), 1),
                              "alpha", -1);
}

static void
edit(BurinFixture *f)
{
  burin_test_edit(f, "set-attr leaky alpha 0.5");
  burin_test_settle(f);
}

static void
test_open(BurinFixture *f)
{
  burin_test_find("welcome");
  burin_test_activate(f, "win.open");
  burin_test_choose_file(f, burin_test_write_model(f, "a <b> & c.onnx", burin_test_chain));
  g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(f->window)), ==, "a <b> & c.onnx");

  BurinPage *first = burin_window_get_page(f->window);

  g_assert_cmpuint(burin_canvas_get_scene(burin_page_get_canvas(first))->items->len, ==, 5);
  burin_test_open(f, burin_test_chain);
  g_assert_true(f->page != first);
  burin_test_open_file(f, burin_test_path(f, "a <b> & c.onnx"));
  g_assert_true(f->page == first);

  burin_test_input(f, "mousemove 600 400 key ctrl+w ctrl+w");
  g_assert_null(burin_window_get_page(f->window));
  burin_test_click(f, burin_test_find("model.onnx"));
  g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(f->window)), ==, "model.onnx");
}

static void
test_bad_files(BurinFixture *f)
{
  static const char *const names[] = {"missing.onnx", "words.onnx", "."};

  g_assert_true(g_file_set_contents(burin_test_path(f, names[1]), "<html>hello</html>", -1, NULL));
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(GFile) file = g_file_new_for_path(burin_test_path(f, names[i]));
    g_autofree char *name = g_file_get_basename(file);

    burin_window_open_file(f->window, file);
    g_assert_nonnull(
        strstr(adw_message_dialog_get_body(burin_test_find_window(ADW_TYPE_MESSAGE_DIALOG)), name));
    burin_test_respond(f, "cancel");
    g_assert_null(burin_window_get_page(f->window));
  }
  burin_test_open(f, burin_test_chain);
}

static void
test_undo_and_save(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);

  g_autoptr(GBytes) original = read_file(f->path);

  edit(f);
  g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(f->window)), ==, "model.onnx •");
  burin_test_click(f, burin_test_find("save"));
  g_assert_cmpfloat(read_alpha(f->path), ==, 0.5);
  g_assert_false(burin_document_is_modified(f->document));

  burin_test_input(f, "key ctrl+z ctrl+s");

  g_autoptr(GBytes) restored = read_file(f->path);

  g_assert_true(g_bytes_equal(original, restored));
  burin_test_click(f, burin_test_find("redo"));
  burin_test_activate(f, "page.save-as");
  burin_test_choose_file(f, burin_test_path(f, "other.onnx"));
  g_assert_cmpfloat(read_alpha(burin_test_path(f, "other.onnx")), ==, 0.5);
  g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(f->window)), ==, "other.onnx");
}

static void
test_text_form(BurinFixture *f)
{
  static const char source[] = "# kept\ng (float[N] x) => (y)\n{\n  y = Relu(x) * 2\n}\n";
  const char *path = burin_test_path(f, "source.onnxtxt");

  g_assert_true(g_file_set_contents(path, source, -1, NULL));
  burin_test_open_file(f, path);
  burin_test_edit(f, "rename y doubled");
  burin_test_activate(f, "page.save");
  burin_test_choose_file(f, burin_test_path(f, "plain.onnxtxt"));

  g_autoptr(GBytes) kept = read_file(path), plain = read_file(burin_test_path(f, "plain.onnxtxt"));

  g_assert_cmpstr(g_bytes_get_data(kept, NULL), ==, source);
  g_assert_nonnull(strstr(g_bytes_get_data(plain, NULL), "doubled = Mul"));
}

static void
test_close(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  edit(f);
  burin_test_activate(f, "win.close-tab");
  burin_test_respond(f, "cancel");
  g_assert_true(burin_window_get_page(f->window) == f->page);
  burin_test_activate(f, "win.close-tab");
  burin_test_respond(f, "discard");
  g_assert_null(burin_window_get_page(f->window));
  g_assert_cmpfloat(read_alpha(f->path), ==, -1);

  burin_test_open_file(f, f->path);
  edit(f);
  burin_test_activate(f, "win.quit");
  burin_test_respond(f, "save");
  BURIN_WAIT_FOR(f->window == NULL);
  g_assert_cmpfloat(read_alpha(f->path), ==, 0.5);
}

static void
test_export(BurinFixture *f)
{
  static const char *const files[][2] = {
      {"a.png", "\x89PNG"}, {"a.svg", "<?xml"}, {"a.pdf", "%PDF"}, {"a.dot", "digraph"}};

  burin_test_open(f, burin_test_chain);
  for (guint i = 0; i < G_N_ELEMENTS(files); i++) {
    burin_test_activate(f, "page.export");
    adw_combo_row_set_selected(burin_test_find("format"), i);
    adw_combo_row_set_selected(burin_test_find("extent"), i % 2);
    burin_test_respond(f, "export");
    burin_test_choose_file(f, burin_test_path(f, files[i][0]));

    g_autoptr(GBytes) content = read_file(burin_test_path(f, files[i][0]));

    g_assert_true(g_str_has_prefix(g_bytes_get_data(content, NULL), files[i][1]));
  }

  burin_test_click_object(f, "leaky");
  burin_test_activate(f, "page.export");
  adw_combo_row_set_selected(burin_test_find("format"), 3);
  adw_combo_row_set_selected(burin_test_find("extent"), 2);
  burin_test_respond(f, "export");
  burin_test_choose_file(f, burin_test_path(f, "part.dot"));

  g_autoptr(GBytes) part = read_file(burin_test_path(f, "part.dot"));

  g_assert_nonnull(strstr(g_bytes_get_data(part, NULL), "LeakyRelu"));
  g_assert_null(strstr(g_bytes_get_data(part, NULL), "Softmax"));
}

static void
test_changed_on_disk(BurinFixture *f)
{
  g_autofree char *longer = g_strconcat(burin_test_chain, "add-output scaled", NULL);

  burin_test_open(f, burin_test_chain);
  edit(f);
  burin_canvas_zoom_to(f->canvas, 2);
  burin_test_write_model(f, "model.onnx", longer);
  burin_test_find("disk-notice");
  burin_test_activate(f, "page.save");
  burin_test_respond(f, "cancel");
  burin_test_activate(f, "page.reload");
  burin_test_respond(f, "replay");
  g_assert_nonnull(burin_value_get_output(burin_test_lookup(f, "scaled")));
  g_assert_cmpfloat(burin_node_get_float(burin_test_lookup(f, "leaky"), "alpha", -1), ==, 0.5);
  g_assert_true(burin_document_is_modified(f->document));
  g_assert_cmpfloat(burin_canvas_get_zoom(f->canvas), ==, 2);
}

static gboolean
file_has_output(const char *path, const char *name)
{
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, NULL);

  return burin_value_get_output(burin_graph_find_value(burin_model_get_graph(model), name)) != NULL;
}

static void
test_overwriting_takes_a_yes(BurinFixture *f)
{
  g_autofree char *longer = g_strconcat(burin_test_chain, "add-output scaled", NULL);

  burin_test_open(f, burin_test_chain);
  edit(f);
  burin_test_write_model(f, "model.onnx", longer);
  burin_test_find("disk-notice");
  burin_test_activate(f, "page.keep");
  burin_test_activate(f, "page.save");
  burin_test_respond(f, "cancel");
  g_assert_true(file_has_output(f->path, "scaled"));
  burin_test_activate(f, "page.save");
  burin_test_respond(f, "overwrite");
  g_assert_false(file_has_output(f->path, "scaled"));
  g_assert_false(burin_document_is_modified(f->document));
}

static void
test_edit_while_saving_to_close(BurinFixture *f)
{
  g_autoptr(BurinCommand) late = burin_command_new_script("rename active late");

  burin_test_open(f, burin_test_chain);
  edit(f);
  burin_test_activate(f, "win.close-tab");

  GtkWindow *dialog = burin_test_find_window(ADW_TYPE_MESSAGE_DIALOG);

  adw_message_dialog_response(ADW_MESSAGE_DIALOG(dialog), "save");
  burin_document_edit(f->document, late);
  gtk_window_destroy(dialog);
  burin_test_settle(f);
  burin_test_respond(f, "cancel");
  g_assert_true(burin_window_get_page(f->window) == f->page);
  g_assert_nonnull(burin_test_lookup(f, "late"));
}

static void
test_recovering_a_moved_model(BurinFixture *f)
{
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
  g_autofree char *aside = g_strconcat(folder, "-aside", NULL);
  const char *moved = burin_test_path(f, "moved.onnx");

  burin_test_open(f, burin_test_chain);
  edit(f);
  g_assert_true(burin_document_flush_journal(f->document));
  g_assert_cmpint(g_rename(folder, aside), ==, 0);
  burin_test_activate(f, "win.close-tab");
  burin_test_respond(f, "discard");
  g_assert_cmpint(g_rename(aside, folder), ==, 0);
  g_assert_cmpint(g_rename(f->path, moved), ==, 0);

  burin_window_offer_recovery(f->window);
  BURIN_WAIT_FOR(burin_test_find_text("moved or deleted") != NULL);
  burin_test_respond(f, "locate");
  burin_test_choose_file(f, moved);
  burin_test_respond(f, "recover");
  BURIN_WAIT_FOR(burin_window_get_page(f->window) != NULL);
  burin_test_open_file(f, moved);
  g_assert_cmpfloat(burin_node_get_float(burin_test_lookup(f, "leaky"), "alpha", -1), ==, 0.5);
}

static void
test_dialogs(BurinFixture *f)
{
  burin_test_activate(f, "win.shortcuts");
  g_assert_nonnull(burin_test_find_text("Zoom In"));
  gtk_window_destroy(burin_test_find_window(ADW_TYPE_PREFERENCES_WINDOW));
  burin_test_activate(f, "win.about");
  gtk_window_destroy(burin_test_find_window(ADW_TYPE_ABOUT_WINDOW));

  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "win.preferences");
  gtk_switch_set_active(burin_test_find("left-to-right"), TRUE);
  adw_combo_row_set_selected(burin_test_find("scheme"), 2);
  gtk_window_destroy(burin_test_find_window(ADW_TYPE_PREFERENCES_WINDOW));
  burin_test_settle(f);
  g_assert_cmpint(burin_canvas_get_scene(f->canvas)->view->direction, ==, BURIN_DIRECTION_RIGHT);
  g_assert_true(burin_canvas_get_theme(f->canvas)->dark);

  burin_test_activate(f, "win.commands");
  burin_test_enter(f, "query", "names show");
  g_assert_true(g_settings_get_boolean(burin_settings_get(), "show-names"));
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/window/open", test_open);
  burin_test_add("/window/bad-files", test_bad_files);
  burin_test_add("/window/undo-and-save", test_undo_and_save);
  burin_test_add("/window/text-form", test_text_form);
  burin_test_add("/window/close", test_close);
  burin_test_add("/window/export", test_export);
  burin_test_add("/window/changed-on-disk", test_changed_on_disk);
  burin_test_add("/window/overwriting", test_overwriting_takes_a_yes);
  burin_test_add("/window/edit-while-closing", test_edit_while_saving_to_close);
  burin_test_add("/window/moved-model", test_recovering_a_moved_model);
  burin_test_add("/window/dialogs", test_dialogs);
  return burin_test_run();
}
