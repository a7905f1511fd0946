/* Asks which part of the model is to become a model of its own. The document does not change.
 *
 * Signal: "extracted" (model). */
#pragma once

#include "app/editing/burin-prompt.h"

G_BEGIN_DECLS

#define BURIN_TYPE_EXTRACT_DIALOG (burin_extract_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinExtractDialog, burin_extract_dialog, BURIN, EXTRACT_DIALOG, BurinPrompt)

BurinExtractDialog *burin_extract_dialog_show(BurinDocument *document, GtkWidget *parent);

G_END_DECLS
