/* Offers back the edits that were unsaved when Burin last stopped, one model at a time. */
#include "app/shell/burin-window-private.h"

#include "app/shell/burin-welcome.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinWindow *window;
  GPtrArray *recoveries; /* the first is the one in hand */
} Offer;

static void ask(Offer *offer);

static void
go_on(Offer *offer)
{
  g_ptr_array_remove_index(offer->recoveries, 0);
  ask(offer);
}

/* A journal that could not be replayed in full is kept, until the user discards it. */
static void
finish(Offer *offer, BurinDocument *document, GError *error)
{
  const BurinRecovery *recovery = offer->recoveries->pdata[0];

  if (offer->window->tabs != NULL && document != NULL) {
    if (recovery->path != NULL)
      burin_window_close_untouched(offer->window, recovery->path);
    burin_document_recover(document, recovery, &error);
    if (recovery->path != NULL && burin_is_sample(recovery->path))
      burin_document_set_read_only(document);
    burin_window_add_document(offer->window, document);
    if (error == NULL)
      burin_recovery_discard(recovery);
  }
  if (offer->window->tabs != NULL && error != NULL)
    burin_show_error(GTK_WIDGET(offer->window), _("Not All Edits Were Recovered"), error->message);
  g_clear_error(&error);
  go_on(offer);
}

static void
on_base_loaded(GObject *source, GAsyncResult *result, gpointer offer)
{
  GError *error = NULL;
  g_autoptr(BurinDocument) document = burin_document_load_finish(result, &error);

  finish(offer, document, error);
}

static void
on_response(Offer *offer, const char *response)
{
  const BurinRecovery *recovery = offer->recoveries->pdata[0];

  if (g_str_equal(response, "discard"))
    burin_recovery_discard(recovery);
  if (!g_str_equal(response, "recover")) {
    go_on(offer);
  } else if (recovery->base != NULL) {
    burin_document_load_async(recovery->base, NULL, on_base_loaded, offer);
  } else {
    g_autoptr(BurinModel) model = burin_model_new_blank();
    g_autoptr(BurinDocument) document = burin_document_new(model);

    finish(offer, document, NULL);
  }
}

static void
ask(Offer *offer)
{
  if (offer->recoveries->len == 0 || offer->window->tabs == NULL) {
    g_ptr_array_unref(offer->recoveries);
    g_object_unref(offer->window);
    g_free(offer);
    return;
  }

  const BurinRecovery *recovery = offer->recoveries->pdata[0];
  g_autofree char *name =
      g_filename_display_name(recovery->path != NULL ? recovery->path : _("Untitled"));
  g_autofree char *body = g_strdup_printf(
      recovery->model_changed
          ? _("Burin stopped before the edits to “%s” were saved. The file has changed since, so they may no longer apply.")
          : _("Burin stopped before the edits to “%s” were saved."),
      name);
  AdwMessageDialog *dialog =
      burin_dialog_new(GTK_WIDGET(offer->window), _("Recover Unsaved Edits?"), body, _("_Later"));

  burin_dialog_add(dialog, "discard", _("_Discard"), ADW_RESPONSE_DESTRUCTIVE);
  burin_dialog_add(dialog, "recover", _("_Recover"), ADW_RESPONSE_SUGGESTED);
  g_signal_connect_swapped(dialog, "response", G_CALLBACK(on_response), offer);
  gtk_window_present(GTK_WINDOW(dialog));
}

void
burin_window_offer_recovery(BurinWindow *self)
{
  Offer *offer = g_new(Offer, 1);

  *offer = (Offer){g_object_ref(self), burin_recoveries_dup()};
  ask(offer);
}
