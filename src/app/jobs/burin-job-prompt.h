/* A prompt that shows, under its rows, what its command would change or why it cannot. */
#pragma once

#include "app/editing/burin-prompt.h"

G_BEGIN_DECLS

#define BURIN_TYPE_JOB_PROMPT (burin_job_prompt_get_type())
G_DECLARE_DERIVABLE_TYPE(BurinJobPrompt, burin_job_prompt, BURIN, JOB_PROMPT, BurinPrompt)

struct _BurinJobPromptClass {
  BurinPromptClass parent_class;

  /* From the rows as they are. An error says what is lacking. */
  BurinCommand *(*make_job)(BurinJobPrompt *self, GError **error);
};

/* In place of burin_prompt_present(), once the rows are there. */
void burin_job_prompt_present(gpointer prompt);

/* The inputs of the main graph that are tensors and have no default. */
GPtrArray *burin_document_dup_fed_inputs(BurinDocument *document);

void burin_resize_prompt_show(BurinDocument *document, gpointer parent);
void burin_preprocessing_prompt_show(BurinDocument *document, gpointer parent);
void burin_bypass_prompt_show(BurinDocument *document, gpointer parent);

G_END_DECLS
