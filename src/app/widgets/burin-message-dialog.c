/* Builds message dialogs from text that may be any bytes, of any length. */
#include "app/widgets/burin-message-dialog.h"

#include "app/widgets/burin-labels.h"

#include <glib/gi18n-lib.h>

#define MAX_BODY_BYTES 1500

/* An answer may close the parent, to which GTK 4.8 would keep a stale pointer. */
static void
leave_parent(GtkWindow *dialog)
{
  gtk_window_set_transient_for(dialog, NULL);
}

AdwMessageDialog *
burin_dialog_new(GtkWidget *widget, const char *heading, const char *body, const char *cancel)
{
  g_autofree char *valid_heading = burin_dup_shortened(heading, MAX_BODY_BYTES);
  g_autofree char *valid_body = body != NULL ? burin_dup_shortened(body, MAX_BODY_BYTES) : NULL;
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), valid_heading, valid_body));

  g_signal_connect(dialog, "response", G_CALLBACK(leave_parent), NULL);
  adw_message_dialog_add_response(dialog, "cancel", cancel);
  adw_message_dialog_set_close_response(dialog, "cancel");
  return dialog;
}

void
burin_dialog_add(AdwMessageDialog *dialog, const char *response, const char *label,
                 AdwResponseAppearance appearance)
{
  adw_message_dialog_add_response(dialog, response, label);
  adw_message_dialog_set_response_appearance(dialog, response, appearance);
  if (appearance == ADW_RESPONSE_SUGGESTED)
    adw_message_dialog_set_default_response(dialog, response);
}

void
burin_show_error(GtkWidget *widget, const char *heading, const char *message)
{
  gboolean is_list = strchr(message, '\n') != NULL;
  AdwMessageDialog *dialog =
      burin_dialog_new(widget, heading, is_list ? NULL : message, _("_Close"));

  if (is_list)
    adw_message_dialog_set_extra_child(
        dialog,
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child",
                     g_object_new(GTK_TYPE_VIEWPORT, "child", burin_label_new(message, NULL),
                                  "vscroll-policy", GTK_SCROLL_NATURAL, NULL),
                     "hscrollbar-policy", GTK_POLICY_NEVER, "width-request", 480,
                     "propagate-natural-height", TRUE, "max-content-height", 320, NULL));
  gtk_window_present(GTK_WINDOW(dialog));
}
