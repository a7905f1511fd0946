/* Dialogs that ask a question or tell of a failure, in plain text. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Not yet presented. Its response "cancel", labelled @cancel, is that of Escape. */
AdwMessageDialog *burin_dialog_new(GtkWidget *widget, const char *heading, const char *body,
                                   const char *cancel);
void burin_dialog_add(AdwMessageDialog *dialog, const char *response, const char *label,
                      AdwResponseAppearance appearance);
/* For a failure too long or too grave for a toast. */
void burin_show_error(GtkWidget *widget, const char *heading, const char *message);

G_END_DECLS
