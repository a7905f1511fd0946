/* Hands a command from a widget to its document, and brings the answer back. If the command changes
 * a weight that several nodes share, or a layer of a fold, the user is first asked for which. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Hears the answer, by when @widget may have left the screen. @error is NULL if the edit was made.
 * Returns whether the user can now see @error; if not, the document tells of it. */
typedef gboolean (*BurinAnswerFunc)(gpointer widget, const GError *error);

/* With @on_answer, @widget is kept alive for it, and is busy until then. */
void burin_submit(BurinDocument *document, gpointer widget, BurinCommand *command,
                  BurinAnswerFunc on_answer);
/* The same for a command that has been previewed. */
void burin_submit_draft(BurinDocument *document, gpointer widget, BurinDraft *draft,
                        BurinAnswerFunc on_answer);
/* The same for a command that was typed in @entry. That is emptied for the next one at once, and
 * is never busy. If the edit is not made, its text comes back, unless more has been typed. */
void burin_submit_typed(BurinDocument *document, gpointer widget, GtkEditable *entry,
                        BurinCommand *command, BurinAnswerFunc on_answer);
/* Whether @widget waits for an answer. Submitting more from it then does nothing, so that a second
 * Enter cannot make an edit twice. */
gboolean burin_submit_is_busy(gpointer widget);
/* Closing @dialog gives up the edit that it waits for, as it blocks the page's Cancel button. */
void burin_submit_cancel_on_close(GtkWindow *dialog);

/* Whether the user gave the edit up, which needs no telling. */
gboolean burin_error_is_cancellation(const GError *error);
/* A message about a single line, without the place, the line and the caret under it. */
char *burin_error_dup_cause(const GError *error, int *column);

G_END_DECLS
