/* Where a set-up's sentence goes, and the tokenizer that takes it there. */
#pragma once

#include "inputs/burin-inputs.h"
#include "run/runtimes/burin-tokenizer.h"

G_BEGIN_DECLS

/* The path of the chosen tokenizer, else of the one beside the model, else NULL. */
char *burin_input_setup_dup_tokenizer(const BurinInputSetup *setup, const char *model_path);
/* The input that takes a sentence's token ids, or NULL. */
BurinInput *burin_inputs_find_sentence_input(const BurinInputs *inputs);
/* Whether a table of that size has a row for each token, and not many more. */
gboolean burin_tokenizer_suits_table(BurinTokenizer *tokenizer, gint64 n_rows);

G_END_DECLS
