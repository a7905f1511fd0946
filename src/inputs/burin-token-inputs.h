/* The masks, positions, caches and flags that go with a language model's token ids. */
#pragma once

#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

/* The size of the last axis, which is that of the tokens; 1 for a scalar. */
static inline gint64
burin_row_length(const BurinTensor *tensor)
{
  return tensor->rank > 0 ? tensor->dims[tensor->rank - 1] : 1;
}

/* The input of the token ids, or NULL. Where a model has an encoder's too, it is the decoder's. */
BurinInput *burin_inputs_find_ids(const BurinInputs *inputs);
/* Whether @input follows the sequence of @ids, and not that of an encoder beside it. */
gboolean burin_input_goes_with(const BurinInput *input, const BurinInput *ids);

/* The axis of a cache along which it grows, or -1 for a state of fixed size. */
int burin_cache_find_growing_axis(const BurinInput *cache, const BurinInput *ids);
/* Whether the mask's length is that of the places in a cache, be they used or not. */
gboolean burin_mask_spans_fixed_cache(const BurinInput *mask, const BurinInputs *inputs);
/* Gives a cache that has a tensor no tokens: a length of 0, or zeros if its size is fixed. */
gboolean burin_cache_empty(BurinInput *cache, const BurinInput *ids, GError **error);

/* Makes @input anew if its role follows from @ids, which has a tensor, and from the number of
 * cached tokens. Positions skip the zeros at the start of @mask, which may be NULL. FALSE for any
 * other role, and for a shape that the role does not explain. */
gboolean burin_input_follow_tokens(BurinInput *input, const BurinInput *ids, gint64 n_cached,
                                   const BurinTensor *mask);

G_END_DECLS
