/* The dialogs that belong to no document. */
#pragma once

#include "app/shell/burin-window.h"

G_BEGIN_DECLS

void burin_show_about(BurinWindow *window);
void burin_show_preferences(BurinWindow *window);
void burin_show_shortcuts(BurinWindow *window);
/* The command palette. */
void burin_show_commands(BurinWindow *window);

G_END_DECLS
