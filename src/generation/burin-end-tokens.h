/* The tokens at which a decoder's text ends. */
#pragma once

#include "run/runtimes/burin-tokenizer.h"

G_BEGIN_DECLS

/* Their gint64 ids: those in @stated, which is "none" or has commas between them; or else what the
 * files beside the model or the tokenizer say. All that is given may be NULL. */
GArray *burin_end_tokens_find(const char *stated, const char *model_path,
                              const char *tokenizer_path, BurinTokenizer *tokenizer,
                              GPtrArray *notices, GError **error);

G_END_DECLS
