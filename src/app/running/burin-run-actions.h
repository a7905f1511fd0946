/* The actions that drive a document's debugger. They are described for the prefix "run". */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_RUN_ACTIONS (burin_run_actions_get_type())
G_DECLARE_FINAL_TYPE(BurinRunActions, burin_run_actions, BURIN, RUN_ACTIONS, GSimpleActionGroup)

/* Dialogs open over @parent. */
BurinRunActions *burin_run_actions_new(BurinDocument *document, GtkWidget *parent);

G_END_DECLS
