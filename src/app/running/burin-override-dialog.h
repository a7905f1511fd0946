/* Asks for the content that runs are to use in place of one value. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* @parent is a widget that lasts as long as the document is on show. */
void burin_show_override_dialog(GtkWidget *parent, BurinDocument *document, BurinValue *value);

G_END_DECLS
