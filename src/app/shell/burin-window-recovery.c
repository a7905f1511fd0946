/* Offers back the edits that were unsaved when Burin last stopped, one model at a time. */
#include "app/shell/burin-window-private.h"

#include "app/shell/burin-welcome.h"

#include <glib/gi18n-lib.h>

/* The window keeps those that are still to be offered; the first is the one in hand. */
static BurinRecovery *
get_recovery(BurinWindow *self)
{
  return self->recoveries->pdata[0];
}

static void ask(BurinWindow *self);

static void
go_on(BurinWindow *self)
{
  g_ptr_array_remove_index(self->recoveries, 0);
  ask(self);
}

/* A journal that could not be replayed in full is kept, until the user discards it. */
static void
on_recovered(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinWindow) self = data;
  g_autoptr(GError) shortfall = NULL;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinDocument) document = burin_document_recover_finish(result, &shortfall, &error);
  const char *path = burin_recovery_get_path(get_recovery(self));

  if (self->tabs == NULL)
    return;
  if (document != NULL) {
    if (path != NULL)
      burin_window_close_untouched(self, path);
    if (path != NULL && burin_is_sample(path))
      burin_document_set_read_only(document);
    burin_window_add_document(self, document);
  }
  burin_window_end_loading(self, g_steal_pointer(&self->recovering));
  go_on(self);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (document == NULL || shortfall != NULL)
    burin_show_error(GTK_WIDGET(self), _("Not All Edits Were Recovered"),
                     document == NULL ? error->message : shortfall->message);
}

static void
recover(BurinWindow *self)
{
  const char *path = burin_recovery_get_path(get_recovery(self));

  self->recovering = burin_window_begin_loading(self, path != NULL ? path : _("Untitled"));
  /* Cancelling this, or closing the window, leaves the journal for the next start. */
  burin_document_recover_async(get_recovery(self), self->cancellable, on_recovered,
                               g_object_ref(self));
}

static void
on_located(GtkWidget *window, const char *path, gpointer data)
{
  burin_recovery_set_path(get_recovery(BURIN_WINDOW(window)), path);
}

/* Whether or not a file was chosen, the question comes again, now about that file. */
static void
after_locating(gpointer data)
{
  g_autoptr(BurinWindow) self = data;

  ask(self);
}

static void
on_response(BurinWindow *self, const char *response)
{
  if (g_str_equal(response, "recover")) {
    recover(self);
  } else if (g_str_equal(response, "locate")) {
    burin_choose_file(GTK_WIDGET(self), _("Locate the Model"), "*.onnx;*.onnxtxt", NULL, on_located,
                      g_object_ref(self), after_locating);
  } else {
    if (g_str_equal(response, "discard"))
      burin_recovery_discard(get_recovery(self));
    go_on(self);
  }
}

static char *
dup_question(const char *path, BurinRecoveryFileState state)
{
  g_autofree char *name = g_filename_display_name(path != NULL ? path : _("Untitled"));

  switch (state) {
  case BURIN_RECOVERY_FILE_CHANGED:
    return g_strdup_printf(
        _("Burin stopped before the edits to “%s” were saved. The file has changed since, so they may no longer apply."),
        name);
  case BURIN_RECOVERY_FILE_MISSING:
    return g_strdup_printf(
        _("Burin stopped before the edits to “%s” were saved. The file has been moved or deleted since."),
        name);
  default:
    return g_strdup_printf(_("Burin stopped before the edits to “%s” were saved."), name);
  }
}

static void
ask(BurinWindow *self)
{
  if (self->recoveries->len == 0 || self->tabs == NULL)
    return;

  BurinRecoveryFileState state = burin_recovery_check_file(get_recovery(self));
  g_autofree char *question = dup_question(burin_recovery_get_path(get_recovery(self)), state);
  AdwMessageDialog *dialog =
      burin_dialog_new(GTK_WIDGET(self), _("Recover Unsaved Edits?"), question, _("_Later"));

  burin_dialog_add(dialog, "discard", _("_Discard"), ADW_RESPONSE_DESTRUCTIVE);
  if (state != BURIN_RECOVERY_FILE_SAME)
    burin_dialog_add(dialog, "locate", _("L_ocate…"),
                     state == BURIN_RECOVERY_FILE_MISSING ? ADW_RESPONSE_SUGGESTED
                                                          : ADW_RESPONSE_DEFAULT);
  if (state != BURIN_RECOVERY_FILE_MISSING)
    burin_dialog_add(dialog, "recover", _("_Recover"), ADW_RESPONSE_SUGGESTED);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), self, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

void
burin_window_offer_recovery(BurinWindow *self)
{
  g_clear_pointer(&self->recoveries, g_ptr_array_unref);
  self->recoveries = burin_recoveries_dup();
  ask(self);
}
