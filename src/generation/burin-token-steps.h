/* The inputs of a generation's passes. */
#pragma once

#include "generation/burin-generation.h"

G_BEGIN_DECLS

/* Sets the prompt from @inputs, of which what is made up gives way to an empty cache. */
gboolean burin_generation_set_prompt(BurinGeneration *self, const BurinInputs *inputs,
                                     GError **error);
/* The place of the last token among the present pass's ids, and how many places those have. */
gint64 burin_generation_find_last_place(const BurinGeneration *self, gint64 *n_places);
BurinInputs *burin_generation_make_next_inputs(BurinGeneration *self, gint64 token,
                                               BurinFetchFunc fetch, gpointer data, GError **error);

G_END_DECLS
