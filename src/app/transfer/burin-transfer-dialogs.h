/* The dialogs of the transfer actions. Each opens over the window of @parent. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void burin_split_dialog_show(BurinDocument *document, GtkWidget *parent);
void burin_weight_export_dialog_show(BurinDocument *document, GtkWidget *parent);

/* Shows what @verb would do, and then makes that edit. @word, its one argument, may be NULL. */
void burin_draft_dialog_show(BurinDocument *document, GtkWidget *parent, const char *heading,
                             const char *description, BurinVerb verb, const char *word);

G_END_DECLS
