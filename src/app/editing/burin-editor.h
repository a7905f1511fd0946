/* The editing actions of one document: the groups "edit" and "compose".
 *
 * Signals, for what only its owner can do:
 *   "show-values"       show the grid of the selected weight
 *   "write-expression"  put the focus in the expression bar
 *   "extracted" (model) open this new model
 */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_EDITOR (burin_editor_get_type())
G_DECLARE_FINAL_TYPE(BurinEditor, burin_editor, BURIN, EDITOR, GObject)

/* Dialogs open over the window of @widget, which owns the editor. */
BurinEditor *burin_editor_new(BurinDocument *document, GtkWidget *widget);
GActionGroup *burin_editor_get_edit_actions(BurinEditor *self);
GActionGroup *burin_editor_get_compose_actions(BurinEditor *self);

G_END_DECLS
