/* The sentence for a language model, its tokens and its tokenizer. It hides for other models. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_SENTENCE_FORM (burin_sentence_form_get_type())
G_DECLARE_FINAL_TYPE(BurinSentenceForm, burin_sentence_form, BURIN, SENTENCE_FORM, BurinPanel)

G_END_DECLS
