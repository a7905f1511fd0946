/* A dialog that builds a command, shows its script, and stays open until the edit is made. By
 * itself it has a field for each blank of a command. A subclass adds rows of its own. */
#pragma once

#include "app/editing/burin-question.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PROMPT (burin_prompt_get_type())
G_DECLARE_DERIVABLE_TYPE(BurinPrompt, burin_prompt, BURIN, PROMPT, GtkWindow)

struct _BurinPromptClass {
  GtkWindowClass parent_class;

  /* From the rows as they are. An error says what is lacking. */
  BurinCommand *(*make_command)(BurinPrompt *self, GError **error);
  /* Calls burin_prompt_answer() in the end. Unless overridden, it edits the document. */
  void (*submit)(BurinPrompt *self, BurinCommand *command, GCancellable *closing);
};

/* Shows one over the window of @parent, with @fields for the blanks of @command. */
void burin_prompt_show(BurinDocument *document, gpointer parent, const char *heading,
                       BurinCommand *command, const BurinQuestionInfo *fields);

/* For subclasses: make one, add rows, and present it. It closes if the model is reloaded. */
gpointer burin_prompt_new(GType type, BurinDocument *document, gpointer parent, const char *heading,
                          const char *confirmation);
BurinDocument *burin_prompt_get_document(gpointer prompt);
/* Both texts may be NULL. Hiding the list hides them too. */
GtkListBox *burin_prompt_add_list(gpointer prompt, const char *title, const char *description);
/* The prompt owns it, and follows it. */
BurinQuestion *burin_prompt_add_field(gpointer prompt, GtkListBox *list,
                                      const BurinQuestionInfo *info, const char *name);
/* Call when a row has changed. */
void burin_prompt_refresh(gpointer prompt);
void burin_prompt_present(gpointer prompt);
/* Closes it, or shows @error. Returns whether it is still on screen. */
gboolean burin_prompt_answer(gpointer prompt, const GError *error);

G_END_DECLS
