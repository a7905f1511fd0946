/* Opens a window for each test, finds its widgets, and sends it input through xdotool. */
#include "burin-app-testing.h"

#include "../burin-test-home.h"
#include "burin-display-testing.h"

#include "app/shell/burin-application.h"
#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-table.h"
#include "edit/commands/burin-edit.h"
#include "document/burin-journal.h"
#include "run/burin-process.h"

#include <glib/gstdio.h>

#define PATIENCE (60 * G_TIME_SPAN_SECOND)

const char burin_test_chain[] = "set-opset 18\n"
                                "add-input x float32[N,4]\n"
                                "add-initializer w float32[4] [1,2,3,4]\n"
                                "add-node Mul --name scale --inputs x w --outputs scaled\n"
                                "add-node LeakyRelu --name leaky --inputs scaled --outputs active\n"
                                "add-node Softmax --name soft --inputs active --outputs y\n"
                                "add-output y\n";

static BurinApplication *application;
static GStringChunk *paths;

gint64
burin_test_get_deadline(void)
{
  return g_get_monotonic_time() + PATIENCE;
}

void
burin_test_iterate(gint64 deadline, const char *what)
{
  if (g_get_monotonic_time() > deadline)
    g_error("gave up waiting at %s", what);
  if (!g_main_context_iteration(NULL, FALSE))
    g_usleep(500);
}

static gboolean
is_idle(BurinFixture *fixture)
{
  if (g_main_context_pending(NULL))
    return FALSE;
  if (fixture->window == NULL)
    return TRUE;

  BurinPage *page = burin_window_get_page(fixture->window);

  return !burin_window_is_loading(fixture->window) && (page == NULL || burin_page_is_settled(page));
}

typedef struct {
  GtkWidget *window; /* NULL once it is gone */
  gint64 frame;
} AskedFrame;

static gboolean
is_painted(const AskedFrame *asked)
{
  return asked->window == NULL || !gtk_widget_get_mapped(asked->window) ||
         gdk_frame_clock_get_frame_counter(gtk_widget_get_frame_clock(asked->window)) >
             asked->frame;
}

/* Each window has a clock of its own, which a compositor may hold back. Under X11 only the main one
 * is awaited, as with no window manager that of a dialog may stand still for good. */
static void
wait_for_frames(BurinFixture *fixture)
{
  GListModel *windows = gtk_window_get_toplevels();
  guint count = g_list_model_get_n_items(windows);
  g_autofree AskedFrame *asked = g_new0(AskedFrame, count);

  for (guint i = 0; i < count; i++) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);

    if (!gtk_widget_get_mapped(window) ||
        (!burin_test_is_wayland() && window != GTK_WIDGET(fixture->window)))
      continue;
    g_set_weak_pointer(&asked[i].window, window);
    asked[i].frame = gdk_frame_clock_get_frame_counter(gtk_widget_get_frame_clock(window));
    gdk_frame_clock_request_phase(gtk_widget_get_frame_clock(window), GDK_FRAME_CLOCK_PHASE_PAINT);
  }
  for (guint i = 0; i < count; i++) {
    BURIN_WAIT_FOR(is_painted(&asked[i]));
    g_clear_weak_pointer(&asked[i].window);
  }
}

void
burin_test_settle(BurinFixture *fixture)
{
  burin_test_sync_display();
  BURIN_WAIT_FOR(is_idle(fixture));
  wait_for_frames(fixture);
  /* A compositor gives a window the keyboard in answer to its first frame. */
  burin_test_sync_display();
  BURIN_WAIT_FOR(is_idle(fixture));
}

const char *
burin_test_path(BurinFixture *fixture, const char *name)
{
  g_autofree char *path = g_build_filename(fixture->folder, name, NULL);

  return g_string_chunk_insert(paths, path);
}

const char *
burin_test_write_model(BurinFixture *fixture, const char *name, const char *script)
{
  g_autoptr(BurinModel) model = burin_model_new_blank();
  g_autoptr(GError) error = NULL;
  const char *path = burin_test_path(fixture, name);

  if (burin_edit_apply(model, script, &error))
    burin_model_save(model, path, NULL, &error);
  g_assert_no_error(error);
  return path;
}

void
burin_test_open_file(BurinFixture *fixture, const char *path)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);

  burin_window_open_file(fixture->window, file);
  burin_test_settle(fixture);
  fixture->path = g_string_chunk_insert(paths, path);
  fixture->page = burin_window_get_page(fixture->window);
  g_assert_nonnull(fixture->page);
  fixture->document = burin_page_get_document(fixture->page);
  fixture->canvas = burin_page_get_canvas(fixture->page);
  g_assert_cmpstr(burin_document_get_path(fixture->document), ==, path);
}

void
burin_test_open(BurinFixture *fixture, const char *script)
{
  burin_test_open_file(fixture, burin_test_write_model(fixture, "model.onnx", script));
}

static void
on_edited(GObject *document, GAsyncResult *result, gpointer is_made)
{
  g_autoptr(GError) error = NULL;

  *(gboolean *)is_made = burin_document_edit_finish(BURIN_DOCUMENT(document), result, NULL, &error);
  g_assert_no_error(error);
}

void
burin_test_edit_document(BurinDocument *document, const char *script)
{
  g_autoptr(BurinCommand) command = burin_command_new_script(script);
  gboolean is_made = FALSE;

  burin_document_edit_async(document, command, on_edited, &is_made);
  BURIN_WAIT_FOR(is_made);
}

void
burin_test_edit(BurinFixture *fixture, const char *script)
{
  burin_test_edit_document(fixture->document, script);
}

gpointer
burin_test_lookup(BurinFixture *fixture, const char *name)
{
  BurinModel *model = burin_document_get_model(fixture->document);
  g_autoptr(GPtrArray) values = burin_model_dup_values_named(model, name);

  for (guint id = 1; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(object) && g_str_equal(burin_node_get_name(object), name))
      return object;
  }
  return values->len > 0 ? values->pdata[0] : NULL;
}

const char *
burin_test_last_step(BurinFixture *fixture)
{
  BurinModel *model = burin_document_get_model(fixture->document);
  guint position = burin_model_get_position(model);

  return position == 0
             ? ""
             : g_strchomp(g_string_chunk_insert(paths, burin_model_get_step(model, position - 1)));
}

typedef gboolean (*Matcher)(GtkWidget *widget, gconstpointer wanted);

static gpointer
search(GtkWidget *widget, Matcher matches, gconstpointer wanted)
{
  if (!gtk_widget_get_mapped(widget))
    return NULL;

  gpointer found = matches(widget, wanted) ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = search(child, matches, wanted);
  return found;
}

static gpointer
search_windows(Matcher matches, gconstpointer wanted)
{
  GListModel *windows = gtk_window_get_toplevels();
  gpointer found = NULL;

  for (guint i = g_list_model_get_n_items(windows); i-- > 0 && found == NULL;) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
    found = search(window, matches, wanted);
  }
  return found;
}

static gboolean
has_name(GtkWidget *widget, gconstpointer name)
{
  return g_str_equal(gtk_widget_get_name(widget), name);
}

static gboolean
has_text(GtkWidget *widget, gconstpointer text)
{
  return GTK_IS_LABEL(widget) && strstr(gtk_label_get_text(GTK_LABEL(widget)), text) != NULL;
}

static gboolean
has_type(GtkWidget *widget, gconstpointer type)
{
  return G_TYPE_CHECK_INSTANCE_TYPE(widget, *(const GType *)type);
}

static gpointer
wait_for_widget(Matcher matches, gconstpointer wanted, const char *what)
{
  for (gint64 deadline = burin_test_get_deadline(); search_windows(matches, wanted) == NULL;)
    burin_test_iterate(deadline, what);
  return search_windows(matches, wanted);
}

gpointer
burin_test_find(const char *name)
{
  return wait_for_widget(has_name, name, name);
}

GtkLabel *
burin_test_find_text(const char *text)
{
  return search_windows(has_text, text);
}

static gboolean
is_menu_item(GtkWidget *widget, gconstpointer text)
{
  g_autofree char *label = NULL;

  if (g_str_equal(G_OBJECT_TYPE_NAME(widget), "GtkModelButton"))
    g_object_get(widget, "text", &label, NULL);
  return label != NULL && g_str_has_prefix(label, text);
}

gpointer
burin_test_find_menu_item(const char *text)
{
  return search_windows(is_menu_item, text);
}

gpointer
burin_test_find_window(GType type)
{
  return wait_for_widget(has_type, &type, g_type_name(type));
}

void
burin_test_activate(BurinFixture *fixture, const char *action)
{
  g_autoptr(GVariant) target = NULL;
  g_autofree char *name = NULL;

  g_assert_true(g_action_parse_detailed_name(action, &name, &target, NULL));
  if (!burin_window_can_activate(fixture->window, action))
    g_error("%s is not enabled", action);
  gtk_widget_activate_action_variant(GTK_WIDGET(fixture->window), name, target);
  burin_test_settle(fixture);
}

void
burin_test_input(BurinFixture *fixture, const char *format, ...)
{
  g_autoptr(GError) error = NULL;
  va_list arguments;
  int status = 0;

  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);

  g_autofree char *line = g_strconcat("xdotool ", words, NULL);

  g_spawn_command_line_sync(line, NULL, NULL, &status, &error);
  g_assert_no_error(error);
  g_assert_cmpint(status, ==, 0);
  burin_test_settle(fixture);
}

void
burin_test_point_at(BurinFixture *fixture, gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native(widget);
  double left, top;

  gtk_widget_translate_coordinates(widget, GTK_WIDGET(native), x, y, &x, &y);
  gtk_native_get_surface_transform(native, &left, &top);
  burin_test_move_pointer(fixture, gtk_native_get_surface(native), (int)(x + left), (int)(y + top));
}

static void
scroll_into_sight(BurinFixture *fixture, GtkWidget *widget)
{
  GtkWidget *viewport = gtk_widget_get_ancestor(widget, GTK_TYPE_VIEWPORT);
  graphene_rect_t bounds;

  if (viewport != NULL &&
      gtk_widget_compute_bounds(widget, gtk_viewport_get_child(GTK_VIEWPORT(viewport)), &bounds))
    gtk_adjustment_clamp_page(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(viewport)),
                              bounds.origin.y, bounds.origin.y + bounds.size.height + 30);
  burin_test_settle(fixture);
}

void
burin_test_click(BurinFixture *fixture, gpointer widget)
{
  BURIN_WAIT_FOR(gtk_widget_get_width(widget) > 0);
  scroll_into_sight(fixture, widget);
  burin_test_point_at(fixture, widget, gtk_widget_get_width(widget) / 2.0,
                      gtk_widget_get_height(widget) / 2.0);
  burin_test_input(fixture, "click --delay 0 1");
}

void
burin_test_click_object(BurinFixture *fixture, const char *name)
{
  BurinScene *scene = burin_canvas_get_scene(fixture->canvas);
  int item = burin_scene_find(scene, burin_object_get_id(burin_test_lookup(fixture, name)));

  g_assert_cmpint(item, >=, 0);

  graphene_rect_t box = burin_canvas_from_scene(fixture->canvas, burin_scene_rect(scene, item));

  burin_test_point_at(fixture, fixture->canvas, box.origin.x + box.size.width * 0.7,
                      box.origin.y +
                          burin_canvas_get_zoom(fixture->canvas) * BURIN_HEADER_HEIGHT / 2);
  burin_test_input(fixture, "click --delay 0 1");
}

void
burin_test_click_row(BurinFixture *fixture, gpointer table, int position)
{
  const int x = 100;
  int y = 0;

  while (burin_table_get_position_at(table, x, y) != position) {
    y++;
    g_assert_cmpint(y, <, gtk_widget_get_height(table));
  }
  burin_test_point_at(fixture, table, x, y + 8);
  burin_test_input(fixture, "click --delay 0 1");
}

static GtkWidget *
find_header(GtkWidget *widget)
{
  GtkWidget *found = g_str_equal(gtk_widget_get_css_name(widget), "header") ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find_header(child);
  return found;
}

void
burin_test_click_header(BurinFixture *fixture, const char *name, guint column)
{
  GtkWidget *title = gtk_widget_get_first_child(find_header(burin_test_find(name)));

  for (guint i = 0; i < column; i++)
    title = gtk_widget_get_next_sibling(title);
  /* GTK takes two quick clicks on a header for one. */
  g_object_set(gtk_settings_get_default(), "gtk-double-click-time", 0, NULL);
  burin_test_click(fixture, title);
  gtk_settings_reset_property(gtk_settings_get_default(), "gtk-double-click-time");
}

void
burin_test_enter(BurinFixture *fixture, const char *name, const char *text)
{
  GtkEditable *entry = burin_test_find(name);

  gtk_widget_grab_focus(GTK_WIDGET(entry));
  gtk_editable_set_text(entry, text);
  g_signal_emit_by_name(gtk_editable_get_delegate(entry), "activate");
  burin_test_settle(fixture);
}

void
burin_test_respond(BurinFixture *fixture, const char *response)
{
  g_autoptr(AdwMessageDialog) dialog =
      g_object_ref(burin_test_find_window(ADW_TYPE_MESSAGE_DIALOG));

  g_assert_true(adw_message_dialog_get_response_enabled(dialog, response));
  gtk_widget_set_visible(GTK_WIDGET(dialog), FALSE);
  adw_message_dialog_response(dialog, response);
  gtk_window_destroy(GTK_WINDOW(dialog));
  burin_test_settle(fixture);
}

static void
reset_settings(void)
{
  g_autoptr(GSettingsSchema) schema = NULL;

  g_object_get(burin_settings_get(), "settings-schema", &schema, NULL);

  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);

  for (char **key = keys; *key != NULL; key++)
    g_settings_reset(burin_settings_get(), *key);
}

static void
on_window_removed(GtkApplication *app, GtkWindow *window, BurinFixture *fixture)
{
  if (window == (GtkWindow *)fixture->window)
    fixture->window = NULL;
}

static void
run_test(gconstpointer test)
{
  BurinFixture fixture = {.folder = g_build_filename(g_get_home_dir(), "work", NULL)};
  GListModel *windows = gtk_window_get_toplevels();

  g_mkdir(fixture.folder, 0700);
  reset_settings();
  fixture.window = burin_window_new(GTK_APPLICATION(application));
  g_signal_connect(application, "window-removed", G_CALLBACK(on_window_removed), &fixture);
  gtk_window_present(GTK_WINDOW(fixture.window));
  BURIN_WAIT_FOR(gtk_widget_get_width(GTK_WIDGET(fixture.window)) > 0);
  burin_test_settle(&fixture);
  ((void (*)(BurinFixture *))test)(&fixture);
  burin_test_settle(&fixture);
  for (guint i = g_list_model_get_n_items(windows); i-- > 0;) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);
    if (window != NULL && gtk_widget_get_visible(GTK_WIDGET(window)))
      gtk_window_destroy(window);
  }
  burin_test_settle(&fixture);
  g_signal_handlers_disconnect_by_data(application, &fixture);
  burin_test_remove_tree(fixture.folder);
  g_free(fixture.folder);
}

void
burin_test_add(const char *path, void (*test)(BurinFixture *fixture))
{
  g_test_add_data_func(path, (gconstpointer)test, run_test);
}

/* GTK's file chooser warns if its path bar is painted before the folder has been read, which on a
 * busy machine it may be. What is transparent is not painted. */
static gboolean
hide_path_bar(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  GtkWidget *widget = g_value_get_object(&values[0]);

  if (g_str_equal(G_OBJECT_TYPE_NAME(widget), "GtkPathBar"))
    gtk_widget_set_opacity(widget, 0);
  return TRUE;
}

void
burin_test_init(int *argc, char ***argv)
{
  burin_tune_process();
  burin_test_init_home(argc, argv);
  paths = g_string_chunk_new(1024);
  application = burin_application_new(G_APPLICATION_NON_UNIQUE);
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  burin_test_assert_backend();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
               FALSE, "gtk-recent-files-enabled", FALSE, "gtk-double-click-time", 150, NULL);

  g_autoptr(GTypeClass) widget_class = g_type_class_ref(GTK_TYPE_WIDGET);

  g_signal_add_emission_hook(g_signal_lookup("realize", G_TYPE_FROM_CLASS(widget_class)), 0,
                             hide_path_bar, NULL, NULL);
}

int
burin_test_run(void)
{
  return burin_test_run_in_home();
}
