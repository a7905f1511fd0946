/* Compares the tokens of a document's decoder with those of another, in a job. */
#pragma once

#include "app/widgets/burin-panel.h"
#include "run/runtimes/burin-runtime-choice.h"

G_BEGIN_DECLS

/* @token_number is that at which they part, or 0. */
typedef void (*BurinPartingFunc)(BurinPanel *panel, const char *verdict, guint token_number);

/* With the model at @path, or else with itself on @runtime. @done is not called after a failure,
 * which is shown, nor if the panel has gone or the model has changed. */
void burin_find_parting(BurinPanel *panel, const char *path, const BurinRuntimeChoice *runtime,
                        guint n_tokens, BurinPartingFunc done);

G_END_DECLS
