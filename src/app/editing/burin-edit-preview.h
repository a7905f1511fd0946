/* Shows what a command would change, and verifies that on request. The model stays as it is.
 *
 * Signals: "changed" when the draft comes or goes, or a verification ends. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_EDIT_PREVIEW (burin_edit_preview_get_type())
G_DECLARE_FINAL_TYPE(BurinEditPreview, burin_edit_preview, BURIN, EDIT_PREVIEW, GtkBox)

/* Drops what is on show, and previews @command in the background. */
void burin_edit_preview_start(BurinEditPreview *self, BurinDocument *document,
                              BurinCommand *command);
/* Drops what is on show, and says why. */
void burin_edit_preview_show_refusal(BurinEditPreview *self, const char *message);
/* NULL until it is ready, and if it would change nothing. */
BurinDraft *burin_edit_preview_get_draft(BurinEditPreview *self);
/* Gives the button that applies the draft its label and its colour, which depend on whether a
 * verification has found other results. */
void burin_edit_preview_update_button(BurinEditPreview *self, GtkButton *button, const char *label,
                                      const char *label_if_different);
/* For an owner that lists the draft's changes itself. The texts get the room. */
void burin_edit_preview_hide_changes(BurinEditPreview *self);
/* For an edit that is meant to change the results. */
void burin_edit_preview_hide_verify(BurinEditPreview *self);

G_END_DECLS
