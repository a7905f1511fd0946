/* Completion for an entry in which the text form is typed. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Offers values, operators and attributes above @entry, and the signature in @signature. */
void burin_completer_attach(BurinDocument *document, GtkEntry *entry, GtkLabel *signature);

G_END_DECLS
