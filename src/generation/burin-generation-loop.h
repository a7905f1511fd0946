/* Runs a generation on any runtime. */
#pragma once

#include "generation/burin-generation.h"
#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

typedef struct {
  void (*func)(double fraction, gpointer data); /* may be NULL */
  gpointer data;
} BurinTokenProgress;

/* Runs the next pass, and chooses its token. @milliseconds receives the time of the evaluation
 * alone. Errors name the token. */
gboolean burin_generation_step(BurinGeneration *self, BurinRuntime *runtime, double *milliseconds,
                               GError **error);

/* Steps until there are @count tokens, or to an end token. @tokens_per_second is of the passes
 * after the prompt's, and NaN without any. */
gboolean burin_generation_run(BurinGeneration *self, BurinRuntime *runtime, guint count,
                              BurinTokenProgress progress, double *tokens_per_second,
                              GError **error);

G_END_DECLS
