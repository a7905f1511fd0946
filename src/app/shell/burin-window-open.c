/* The ways in which a model gets into a window: by path or by a drop. */
#include "app/shell/burin-window-private.h"

#include "app/widgets/burin-settings.h"
#include "app/shell/burin-welcome.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_DELAY_MS 300

typedef struct {
  BurinWindow *window;
  char *path; /* owned by the window's list */
  guint turn;
} Opening;

gboolean
burin_window_is_loading(BurinWindow *self)
{
  return self->loading->len > 0;
}

static gboolean
show_progress(gpointer data)
{
  BurinWindow *self = data;
  g_autofree char *name = g_filename_display_basename(self->loading->pdata[0]);
  g_autofree char *text = g_strdup_printf(_("Opening “%s”"), name);

  self->loading_source = 0;
  gtk_label_set_text(self->loading_label, text);
  gtk_widget_set_visible(self->loading_bar, TRUE);
  return G_SOURCE_REMOVE;
}

char *
burin_window_begin_loading(BurinWindow *self, const char *name)
{
  char *entry = g_strdup(name);

  g_ptr_array_add(self->loading, entry);
  if (self->loading_source == 0)
    self->loading_source = g_timeout_add(PROGRESS_DELAY_MS, show_progress, self);
  return entry;
}

void
burin_window_end_loading(BurinWindow *self, char *entry)
{
  g_ptr_array_remove(self->loading, entry);
  if (self->loading->len == 0) {
    g_clear_handle_id(&self->loading_source, g_source_remove);
    gtk_widget_set_visible(self->loading_bar, FALSE);
  }
  burin_window_update(self);
}

/* Files are read side by side, but their tabs stand in the order in which they were asked for. */
static void
add_in_turn(BurinWindow *self, BurinDocument *document, guint turn)
{
  GtkWidget *page = GTK_WIDGET(burin_window_add_document(self, document));

  g_object_set_data(G_OBJECT(page), "turn", GUINT_TO_POINTER(turn));
  for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++) {
    GtkWidget *other = adw_tab_page_get_child(adw_tab_view_get_nth_page(self->tabs, i));

    if (GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(other), "turn")) > turn) {
      adw_tab_view_reorder_page(self->tabs, adw_tab_view_get_page(self->tabs, page), i);
      return;
    }
  }
}

static void
on_loaded(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Opening *opening = data;
  g_autoptr(BurinWindow) self = opening->window;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinDocument) document = burin_document_load_finish(result, &error);

  if (self->closing || self->tabs == NULL)
    return;
  if (document != NULL && burin_is_sample(opening->path))
    burin_document_set_read_only(document);
  else if (document != NULL)
    burin_settings_add_recent(opening->path);
  if (document != NULL)
    add_in_turn(self, document, opening->turn);
  else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    burin_show_error(GTK_WIDGET(self), _("The Model Cannot Be Opened"), error->message);
  burin_window_end_loading(self, opening->path);
}

static AdwTabPage *
find_tab(BurinWindow *self, const char *path, BurinDocument **document)
{
  for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++) {
    AdwTabPage *tab = adw_tab_view_get_nth_page(self->tabs, i);

    *document = burin_page_get_document(BURIN_PAGE(adw_tab_page_get_child(tab)));
    if (g_strcmp0(burin_document_get_path(*document), path) == 0)
      return tab;
  }
  return NULL;
}

void
burin_window_close_untouched(BurinWindow *self, const char *path)
{
  BurinDocument *document;
  AdwTabPage *tab = find_tab(self, path, &document);

  if (tab != NULL && !burin_document_is_modified(document))
    adw_tab_view_close_page(self->tabs, tab);
}

static gboolean
go_to_path(BurinWindow *self, const char *path)
{
  BurinDocument *document;
  AdwTabPage *tab = find_tab(self, path, &document);

  if (tab != NULL)
    adw_tab_view_set_selected_page(self->tabs, tab);
  return tab != NULL || g_ptr_array_find_with_equal_func(self->loading, path, g_str_equal, NULL);
}

void
burin_window_open_file(BurinWindow *self, GFile *file)
{
  const char *path = g_file_peek_path(file);

  if (path == NULL) {
    burin_show_error(GTK_WIDGET(self), _("The Model Cannot Be Opened"),
                     _("Only files on this computer can be used."));
    return;
  }
  if (go_to_path(self, path))
    return;

  Opening *opening = g_new(Opening, 1);

  *opening = (Opening){.window = g_object_ref(self),
                       .path = burin_window_begin_loading(self, path),
                       .turn = ++self->n_openings};
  burin_document_load_async(path, self->cancellable, on_loaded, opening);
}

static gboolean
on_drop(BurinWindow *self, const GValue *value)
{
  for (GSList *l = g_value_get_boxed(value); l != NULL; l = l->next)
    burin_window_open_file(self, l->data);
  return TRUE;
}

void
burin_window_init_opening(BurinWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
