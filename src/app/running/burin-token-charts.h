/* Charts of a tensor that say its tokens. */
#pragma once

#include "app/running/burin-token-axes.h"

G_BEGIN_DECLS

/* Whether the slice runs along the vocabulary, and along nothing else. */
gboolean burin_slice_is_one_prediction(const BurinSlice *slice, const BurinTokenAxes *axes);
/* For such a slice: its @count likeliest words, with their probabilities. Make it on a thread. */
BurinChart *burin_word_chart_new(const BurinSlice *slice, const BurinTokenAxes *axes, guint count);

/* Takes over @picture, which shows @slice, and adds the tokens to the text of its spots. With
 * @has_margins it also writes them beside its rows and columns. */
BurinChart *burin_picture_add_tokens(BurinChart *picture, const BurinSlice *slice,
                                     BurinTokenAxes *axes, gboolean has_margins);

G_END_DECLS
