/* Rewrite with a Pass: shows what a pass would change, and then applies it. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void burin_passes_dialog_show(BurinDocument *document, GtkWidget *parent);

G_END_DECLS
