/* Saving, undoing, and noticing that another program has changed the file. */
#include "app/shell/burin-page-private.h"

#include "app/widgets/burin-settings.h"
#include "app/shell/burin-welcome.h"

#include <glib/gi18n-lib.h>

#define DISK_CHECK_MS 1000

typedef struct {
  BurinPage *page; /* weak */
  char *path;      /* NULL for the document's own file */
  BurinStorage storage;
  void (*saved)(BurinPage *page);
} SaveRequest;

static const BurinActionInfo infos[] = {
    {"page.save", N_("Save"), "<Control>s"},
    {"page.save-as", N_("Save As…"), "<Control><Shift>s"},
    {"page.save-embedded", N_("Save with Weights Embedded…")},
    {"page.save-external", N_("Save with External Data…")},
    {"page.reload", N_("Reload"), "<Control>r"},
    {"page.undo", N_("Undo"), "<Control>z"},
    {"page.redo", N_("Redo"), "<Control><Shift>z|<Control>y"},
};

static void on_saved(BurinDocument *document, gpointer data, const GError *error);

static void
free_request(SaveRequest *request)
{
  g_clear_weak_pointer(&request->page);
  g_free(request->path);
  g_free(request);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SaveRequest, free_request)

/* With the storage and the callback of @pattern, which is a SaveRequest. */
static void
save_to(GtkWidget *page, const char *path, gpointer pattern)
{
  SaveRequest *request = g_memdup2(pattern, sizeof(SaveRequest));

  request->page = NULL;
  request->path = g_strdup(path);
  g_set_weak_pointer(&request->page, BURIN_PAGE(page));
  g_application_hold(g_application_get_default());
  burin_document_save(request->page->document, path, request->storage, on_saved, request);
}

static void
on_overwrite(GtkWidget *dialog, const char *response, BurinPage *self)
{
  SaveRequest *request = g_object_get_data(G_OBJECT(dialog), "request");

  save_to(GTK_WIDGET(self),
          request->path != NULL ? request->path : burin_document_get_path(self->document), request);
}

static void
ask_to_overwrite(BurinPage *self, SaveRequest *request, const char *reason)
{
  AdwMessageDialog *dialog =
      burin_dialog_new(GTK_WIDGET(self), _("Overwrite the Changed File?"), reason, _("_Cancel"));

  burin_dialog_add(dialog, "overwrite", _("_Overwrite"), ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full(G_OBJECT(dialog), "request", request, (GDestroyNotify)free_request);
  g_signal_connect_object(dialog, "response::overwrite", G_CALLBACK(on_overwrite), self, 0);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void
on_saved(BurinDocument *document, gpointer data, const GError *error)
{
  g_autoptr(SaveRequest) saving = data;
  BurinPage *self = saving->page;
  guint n_errors = burin_analysis_get_n_errors(burin_document_get_analysis(document));

  g_application_release(g_application_get_default());
  if (error == NULL)
    burin_settings_add_recent(burin_document_get_path(document));
  if (self == NULL || g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (g_error_matches(error, BURIN_DOCUMENT_ERROR, BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK)) {
    ask_to_overwrite(self, g_steal_pointer(&saving), error->message);
    return;
  }
  if (error != NULL) {
    burin_show_error(GTK_WIDGET(self), _("The Model Was Not Saved"), error->message);
    return;
  }
  gtk_widget_set_visible(self->notice, FALSE);
  if (n_errors > 0)
    burin_document_toast(document,
                         ngettext("Saved, but the model has %u error. See Problems.",
                                  "Saved, but the model has %u errors. See Problems.", n_errors),
                         n_errors);
  if (saving->saved != NULL)
    saving->saved(self);
}

/* A field applies what was typed into it when it loses the focus. */
static void
finish_typing(BurinPage *self)
{
  GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));

  if (GTK_IS_TEXT(gtk_root_get_focus(root)))
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

void
burin_page_save(BurinPage *self, gboolean ask, BurinStorage storage, void (*saved)(BurinPage *page))
{
  const char *path = burin_document_get_path(self->document);
  SaveRequest request = {.storage = storage, .saved = saved};

  finish_typing(self);
  if (ask || path == NULL || burin_document_is_read_only(self->document)) {
    g_autofree char *name = burin_document_dup_suggested_path(self->document, ".onnx");
    g_autofree char *base = g_path_get_basename(name);

    burin_choose_file(GTK_WIDGET(self), _("Save Model"), "*.onnx;*.onnxtxt",
                      path != NULL && burin_is_sample(path) ? base : name, save_to,
                      g_memdup2(&request, sizeof request), g_free);
  } else {
    save_to(GTK_WIDGET(self), NULL, &request);
  }
}

static void
on_save(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const char *name = g_action_get_name(G_ACTION(action));

  burin_page_save(self, !g_str_equal(name, "save"),
                  g_str_equal(name, "save-embedded")   ? BURIN_STORAGE_EMBED
                  : g_str_equal(name, "save-external") ? BURIN_STORAGE_EXTERNAL
                                                       : BURIN_STORAGE_KEEP,
                  NULL);
}

static void
on_reload_response(BurinPage *self, const char *response)
{
  if (!g_str_equal(response, "cancel"))
    burin_document_reload(self->document, g_str_equal(response, "replay"));
}

static void
on_reload(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinPage *self = data;

  finish_typing(self);
  if (!burin_document_is_modified(self->document)) {
    burin_document_reload(self->document, FALSE);
    return;
  }

  gboolean can_replay = burin_document_can_replay(self->document);
  AdwMessageDialog *dialog = burin_dialog_new(
      GTK_WIDGET(self), _("Reload the Model?"),
      can_replay ? _("Your unsaved edits can be made again on the file as it is now.")
                 : _("Your unsaved edits will be lost."),
      _("_Cancel"));

  burin_dialog_add(dialog, "discard", _("_Discard Edits"), ADW_RESPONSE_DESTRUCTIVE);
  if (can_replay)
    burin_dialog_add(dialog, "replay", _("_Replay Edits"), ADW_RESPONSE_SUGGESTED);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_reload_response), self,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void
on_keep(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinPage *self = data;

  burin_document_ignore_change_on_disk(self->document);
  gtk_widget_set_visible(self->notice, FALSE);
}

static gboolean
check_disk(gpointer data)
{
  BurinPage *self = data;

  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return G_SOURCE_CONTINUE;

  gboolean changed = burin_document_has_changed_on_disk(self->document);

  if (changed)
    gtk_label_set_text(self->notice_label,
                       g_file_test(burin_document_get_path(self->document), G_FILE_TEST_EXISTS)
                           ? _("Another program has changed this model or its data.")
                           : _("This model’s file has been moved or deleted."));
  gtk_widget_set_visible(self->notice, changed);
  return G_SOURCE_CONTINUE;
}

static void
on_undo(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_document_undo(BURIN_PAGE(self)->document);
}

static void
on_redo(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_document_redo(BURIN_PAGE(self)->document);
}

static void
update_actions(BurinPage *self)
{
  burin_action_set_enabled(self->own_actions, "undo", burin_document_can_undo(self->document));
  burin_action_set_enabled(self->own_actions, "redo", burin_document_can_redo(self->document));
  burin_action_set_enabled(self->own_actions, "reload",
                           burin_document_get_path(self->document) != NULL);
}

void
burin_page_init_file(BurinPage *self)
{
  static const GActionEntry entries[] = {
      {"save", on_save},          {"save-as", on_save},  {"save-embedded", on_save},
      {"save-external", on_save}, {"reload", on_reload}, {"keep", on_keep},
      {"undo", on_undo},          {"redo", on_redo},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(self, "page", entries, G_N_ELEMENTS(entries), self);
  g_signal_connect_object(self->document, "state-changed", G_CALLBACK(update_actions), self,
                          G_CONNECT_SWAPPED);
  update_actions(self);
  self->disk_source = g_timeout_add(DISK_CHECK_MS, check_disk, self);
}
