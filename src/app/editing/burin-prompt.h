/* A dialog with an entry for each blank of a command. It stays open until the edit is made. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_PROMPT (burin_prompt_get_type())
G_DECLARE_FINAL_TYPE(BurinPrompt, burin_prompt, BURIN, PROMPT, GtkWindow)

/* A label and a first text for each blank. */
#define BURIN_FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Shows one over the window of @parent. A handler of its signal "filled" (command, cancellable)
 * that returns TRUE takes the command in place of the document, and calls burin_prompt_answer(). */
BurinPrompt *burin_prompt_show(BurinDocument *document, gpointer parent, const char *heading,
                               BurinCommand *command, const char *const *fields);
/* Closes it, or shows @error. Returns whether it is still on screen. */
gboolean burin_prompt_answer(BurinPrompt *self, const GError *error);

G_END_DECLS
