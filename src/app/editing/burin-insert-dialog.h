/* Insert Model: asks for a file, and then for the values that feed the model in it. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void burin_insert_dialog_show(BurinDocument *document, GtkWidget *parent);

G_END_DECLS
