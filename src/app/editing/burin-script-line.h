/* The foot of a dialog, which shows the line of script that the dialog will run. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_SCRIPT_LINE (burin_script_line_get_type())
G_DECLARE_FINAL_TYPE(BurinScriptLine, burin_script_line, BURIN, SCRIPT_LINE, GtkBox)

/* @command has no blanks, or is NULL. */
void burin_script_line_show(BurinScriptLine *self, BurinDocument *document, BurinCommand *command);

G_END_DECLS
