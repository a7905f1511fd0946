/* The tabs, the header that follows the current one, and closing. */
#include "app/shell/burin-window-private.h"

#include "app/canvas/burin-canvas.h"
#include "app/widgets/burin-settings.h"
#include "app/shell/burin-menus.h"
#include "app/shell/burin-welcome.h"

#include <glib/gi18n-lib.h>

#define LEAST_WIDTH_FOR_BOTH_SIDES 940

G_DEFINE_FINAL_TYPE(BurinWindow, burin_window, ADW_TYPE_APPLICATION_WINDOW)

BurinWindow *
burin_window_new(GtkApplication *application)
{
  return g_object_new(BURIN_TYPE_WINDOW, "application", application, NULL);
}

BurinPage *
burin_window_get_page(BurinWindow *self)
{
  AdwTabPage *tab = adw_tab_view_get_selected_page(self->tabs);

  return tab != NULL ? BURIN_PAGE(adw_tab_page_get_child(tab)) : NULL;
}

static BurinDocument *
get_document(AdwTabPage *tab)
{
  return burin_page_get_document(BURIN_PAGE(adw_tab_page_get_child(tab)));
}

static char *
dup_title(BurinDocument *document)
{
  return g_strconcat(burin_document_get_title(document),
                     burin_document_is_modified(document) ? " •" : "", NULL);
}

static void
update_tab(AdwTabPage *tab)
{
  const char *path = burin_document_get_path(get_document(tab));
  g_autofree char *title = dup_title(get_document(tab));
  g_autofree char *place = g_filename_display_name(path != NULL ? path : "");
  g_autofree char *markup = g_markup_escape_text(place, -1);

  adw_tab_page_set_title(tab, title);
  adw_tab_page_set_tooltip(tab, markup);
}

void
burin_window_update(BurinWindow *self)
{
  BurinPage *page = burin_window_get_page(self);
  const char *path = page != NULL ? burin_document_get_path(burin_page_get_document(page)) : NULL;
  g_autofree char *title = page ? dup_title(burin_page_get_document(page)) : g_strdup("Burin");
  g_autofree char *folder = path != NULL ? burin_dup_folder_label(path) : g_strdup("");
  gboolean welcomes = page == NULL && !burin_window_is_loading(self) && !self->closing;

  gtk_window_set_title(GTK_WINDOW(self), title);
  adw_window_title_set_title(self->title, title);
  adw_window_title_set_subtitle(self->title, folder);
  gtk_widget_set_visible(self->save_button, page != NULL);
  gtk_widget_set_visible(self->find_button, page != NULL);
  gtk_widget_set_visible(self->run_button, page != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->welcome), welcomes);
  if (welcomes != (adw_bin_get_child(self->welcome) != NULL))
    adw_bin_set_child(self->welcome, welcomes ? burin_welcome_new() : NULL);
}

static void
lend_actions(gpointer prefix, gpointer actions, gpointer self)
{
  gtk_widget_insert_action_group(self, prefix, actions);
  g_ptr_array_add(BURIN_WINDOW(self)->prefixes, g_strdup(prefix));
}

static gboolean
is_narrow(BurinWindow *self)
{
  int width = gtk_widget_get_width(GTK_WIDGET(self));
  int height;

  if (width == 0)
    gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
  return width < LEAST_WIDTH_FOR_BOTH_SIDES;
}

static gboolean
suit_page_to_width(gpointer data)
{
  BurinWindow *self = data;

  self->width_source = 0;
  if (burin_window_get_page(self) != NULL)
    burin_page_set_narrow(burin_window_get_page(self), is_narrow(self));
  return G_SOURCE_REMOVE;
}

/* Nothing may be shown or hidden while the window is being laid out. */
static void
burin_window_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  BurinWindow *self = BURIN_WINDOW(widget);

  GTK_WIDGET_CLASS(burin_window_parent_class)->size_allocate(widget, width, height, baseline);
  if (self->width_source == 0)
    self->width_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, suit_page_to_width, self, NULL);
}

static void
on_page_selected(BurinWindow *self)
{
  BurinPage *page = burin_window_get_page(self);

  for (guint i = 0; i < self->prefixes->len; i++)
    gtk_widget_insert_action_group(GTK_WIDGET(self), self->prefixes->pdata[i], NULL);
  g_ptr_array_set_size(self->prefixes, 0);
  burin_menu_attach(self->menu_button, page != NULL ? "main" : "welcome");
  if (page != NULL) {
    g_hash_table_foreach(burin_page_get_actions(page), lend_actions, self);
    burin_page_set_narrow(page, is_narrow(self));
  }
  burin_window_update(self);
}

BurinPage *
burin_window_add_document(BurinWindow *self, BurinDocument *document)
{
  BurinPage *page = burin_page_new(document);
  AdwTabPage *tab = adw_tab_view_append(self->tabs, GTK_WIDGET(page));

  g_signal_connect_object(document, "state-changed", G_CALLBACK(update_tab), tab,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "state-changed", G_CALLBACK(burin_window_update), self,
                          G_CONNECT_SWAPPED);
  burin_document_keep_journal(document);
  update_tab(tab);
  adw_tab_view_set_selected_page(self->tabs, tab);
  gtk_widget_grab_focus(GTK_WIDGET(burin_page_get_canvas(page)));
  return page;
}

static void
close_page(BurinPage *page)
{
  BurinWindow *self = BURIN_WINDOW(gtk_widget_get_root(GTK_WIDGET(page)));
  gboolean closes_window = g_object_get_data(G_OBJECT(page), "closes-window") != NULL;

  g_object_set_data(G_OBJECT(page), "may-close", page);
  adw_tab_view_close_page(self->tabs, adw_tab_view_get_page(self->tabs, GTK_WIDGET(page)));
  if (closes_window)
    gtk_window_close(GTK_WINDOW(self));
}

static void ask_to_save(BurinWindow *self, AdwTabPage *tab, gboolean closes_window);

/* Edits that were made while it was being saved are not in the file. */
static void
close_saved_page(BurinPage *page)
{
  BurinWindow *self = BURIN_WINDOW(gtk_widget_get_root(GTK_WIDGET(page)));

  if (burin_document_is_modified(burin_page_get_document(page)))
    ask_to_save(self, adw_tab_view_get_page(self->tabs, GTK_WIDGET(page)),
                g_object_get_data(G_OBJECT(page), "closes-window") != NULL);
  else
    close_page(page);
}

static void
on_close_response(BurinPage *page, const char *response)
{
  if (g_str_equal(response, "save"))
    burin_page_save(page, FALSE, BURIN_STORAGE_KEEP, close_saved_page);
  else if (g_str_equal(response, "discard"))
    close_page(page);
}

static void
ask_to_save(BurinWindow *self, AdwTabPage *tab, gboolean closes_window)
{
  GtkWidget *page = adw_tab_page_get_child(tab);
  g_autofree char *body =
      g_strdup_printf(_("“%s” has changes that will be lost unless they are saved."),
                      burin_document_get_title(get_document(tab)));
  AdwMessageDialog *dialog = burin_dialog_new(page, _("Save Changes?"), body, _("_Cancel"));

  adw_tab_view_set_selected_page(self->tabs, tab);
  g_object_set_data(G_OBJECT(page), "closes-window", GINT_TO_POINTER(closes_window));
  burin_dialog_add(dialog, "discard", _("_Discard"), ADW_RESPONSE_DESTRUCTIVE);
  burin_dialog_add(dialog, "save", _("_Save"), ADW_RESPONSE_SUGGESTED);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_close_response), page,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static gboolean
on_close_page(BurinWindow *self, AdwTabPage *tab)
{
  gboolean closes = !burin_document_is_modified(get_document(tab)) ||
                    g_object_get_data(G_OBJECT(adw_tab_page_get_child(tab)), "may-close") != NULL;

  if (closes)
    burin_document_close(get_document(tab));
  adw_tab_view_close_page_finish(self->tabs, tab, closes);
  if (!closes)
    ask_to_save(self, tab, FALSE);
  return GDK_EVENT_STOP;
}

static gboolean
burin_window_close_request(GtkWindow *window)
{
  BurinWindow *self = BURIN_WINDOW(window);
  int width, height;

  for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++) {
    AdwTabPage *tab = adw_tab_view_get_nth_page(self->tabs, i);
    if (burin_document_is_modified(get_document(tab))) {
      ask_to_save(self, tab, TRUE);
      return GDK_EVENT_STOP;
    }
  }
  gtk_window_get_default_size(window, &width, &height);
  g_settings_set(burin_settings_get(), "window-size", "(ii)", width, height);
  g_settings_set_boolean(burin_settings_get(), "window-maximized", gtk_window_is_maximized(window));
  self->closing = TRUE;
  while (adw_tab_view_get_n_pages(self->tabs) > 0)
    adw_tab_view_close_page(self->tabs, adw_tab_view_get_nth_page(self->tabs, 0));
  return GTK_WINDOW_CLASS(burin_window_parent_class)->close_request(window);
}

/* Only now is it known whether a model is on its way, or the welcome page is needed. */
static void
burin_window_show(GtkWidget *widget)
{
  burin_window_update(BURIN_WINDOW(widget));
  GTK_WIDGET_CLASS(burin_window_parent_class)->show(widget);
}

static void
burin_window_dispose(GObject *object)
{
  BurinWindow *self = BURIN_WINDOW(object);

  g_cancellable_cancel(self->cancellable);
  g_clear_handle_id(&self->loading_source, g_source_remove);
  g_clear_handle_id(&self->width_source, g_source_remove);
  if (self->tabs != NULL)
    g_signal_handlers_disconnect_by_data(self->tabs, self);
  gtk_widget_dispose_template(GTK_WIDGET(self), BURIN_TYPE_WINDOW);
  G_OBJECT_CLASS(burin_window_parent_class)->dispose(object);
}

static void
burin_window_finalize(GObject *object)
{
  BurinWindow *self = BURIN_WINDOW(object);

  g_ptr_array_unref(self->prefixes);
  g_ptr_array_unref(self->loading);
  g_clear_pointer(&self->recoveries, g_ptr_array_unref);
  g_object_unref(self->cancellable);
  G_OBJECT_CLASS(burin_window_parent_class)->finalize(object);
}

static void
burin_window_class_init(BurinWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = burin_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_window_finalize;
  widget_class->show = burin_window_show;
  widget_class->size_allocate = burin_window_size_allocate;
  GTK_WINDOW_CLASS(klass)->close_request = burin_window_close_request;
  gtk_widget_class_set_template_from_resource(widget_class, "/org/burin/Burin/shell/window.ui");
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, tabs);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, title);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, welcome);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, save_button);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, run_button);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, find_button);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, loading_bar);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, loading_label);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, menu_button);
  gtk_widget_class_bind_template_child(widget_class, BurinWindow, recent_button);
}

static void
restore_size(GtkWindow *window)
{
  g_autoptr(GdkMonitor) monitor =
      g_list_model_get_item(gdk_display_get_monitors(gdk_display_get_default()), 0);
  GdkRectangle screen = {0, 0, G_MAXINT, G_MAXINT};
  int width, height;

  if (monitor != NULL)
    gdk_monitor_get_geometry(monitor, &screen);
  g_settings_get(burin_settings_get(), "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size(window, CLAMP(width, 1, screen.width),
                              CLAMP(height, 1, screen.height));
  if (g_settings_get_boolean(burin_settings_get(), "window-maximized"))
    gtk_window_maximize(window);
}

/* GTK 4.8 would show the tooltips from under a modal dialog, and relative to that dialog. */
static void
update_reach(BurinWindow *self)
{
  GListModel *windows = gtk_window_get_toplevels();
  gboolean blocked = FALSE;

  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);

    blocked |= gtk_window_get_modal(window) && gtk_widget_get_visible(GTK_WIDGET(window));
  }
  if (self->tabs != NULL)
    gtk_widget_set_can_target(adw_application_window_get_content(ADW_APPLICATION_WINDOW(self)),
                              !blocked);
}

static void
on_windows_changed(BurinWindow *self, guint position, guint removed, guint added,
                   GListModel *windows)
{
  for (guint i = position; i < position + added; i++) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);

    g_signal_connect_object(window, "notify::visible", G_CALLBACK(update_reach), self,
                            G_CONNECT_SWAPPED);
  }
  update_reach(self);
}

static void
burin_window_init(BurinWindow *self)
{
  self->prefixes = g_ptr_array_new_with_free_func(g_free);
  self->loading = g_ptr_array_new_with_free_func(g_free);
  self->cancellable = g_cancellable_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  /* Text fields and lists have their own use for these keys. */
  adw_tab_view_remove_shortcuts(self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME |
                                                ADW_TAB_VIEW_SHORTCUT_CONTROL_END |
                                                ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME |
                                                ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
  g_signal_connect_swapped(self->tabs, "notify::selected-page", G_CALLBACK(on_page_selected), self);
  g_signal_connect_swapped(self->tabs, "close-page", G_CALLBACK(on_close_page), self);
  g_signal_connect_object(gtk_window_get_toplevels(), "items-changed",
                          G_CALLBACK(on_windows_changed), self, G_CONNECT_SWAPPED);
  burin_window_init_actions(self);
  burin_window_init_opening(self);
  restore_size(GTK_WINDOW(self));
}
