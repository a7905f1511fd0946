/* Rewrite with a Pass: shows what a pass would change, and then applies it. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Opens at "dynamic-batch", "set-opset" or a pass that has options, or with NULL for @name at the
 * first pass. */
void burin_passes_dialog_show(BurinDocument *document, GtkWidget *parent, const char *name);

G_END_DECLS
