/* Asks for a runtime and its settings, and shows what the interpreters have.
 *
 * Signal "chosen" (BurinRuntimeChoice *, borrowed) comes unless the user cancels. */
#pragma once

#include "run/runtimes/burin-runtime-choice.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_RUNTIME_DIALOG (burin_runtime_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinRuntimeDialog, burin_runtime_dialog, BURIN, RUNTIME_DIALOG, AdwWindow)

/* Not yet presented. It lies over the window of @widget, and @verb labels its button. */
GtkWindow *burin_runtime_dialog_new(GtkWidget *widget, const char *title, const char *verb,
                                    const BurinRuntimeChoice *choice);

G_END_DECLS
