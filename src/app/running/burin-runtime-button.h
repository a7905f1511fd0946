/* Shows the runtime that a document runs on, and opens the dialog that changes it. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_RUNTIME_BUTTON (burin_runtime_button_get_type())
G_DECLARE_FINAL_TYPE(BurinRuntimeButton, burin_runtime_button, BURIN, RUNTIME_BUTTON, BurinPanel)

/* What a click does, for an action. The dialog opens over the window of @widget. */
void burin_choose_document_runtime(GtkWidget *widget, BurinDocument *document);

G_END_DECLS
