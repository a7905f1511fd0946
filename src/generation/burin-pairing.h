/* Which output of a decoder feeds which input at the next token. */
#pragma once

#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

/* The failure that the user can mend by stating pairs. It has one code, 0. */
#define BURIN_PAIRING_ERROR (burin_pairing_error_quark())
GQuark burin_pairing_error_quark(void);

typedef enum {
  BURIN_FEED_UNCLEAR, /* the user has to say */
  BURIN_FEED_TOKEN,   /* the token that the output's logits choose */
  BURIN_FEED_OUTPUT,  /* the output as it is */
  BURIN_FEED_ROLE,    /* a mask, a position or the like, which follows the tokens */
  BURIN_FEED_SAME,    /* it stays as it is */
} BurinFeedKind;

typedef struct {
  BurinFeedKind kind;
  guint output_id; /* for a token or an output */
  GArray *choices; /* the ids of the outputs that would fit */
} BurinFeed;

/* A quick guess, by which to offer generation: it takes ids, and has a cache or scores its tokens.
 */
gboolean burin_model_looks_like_decoder(BurinModel *model);

/* One BurinFeed for each of @inputs. In @stated, the set-up's pairs, "" stands for no output. It
 * fails if a stated pair cannot be, or if the model is no decoder. */
GArray *burin_pairing_new(BurinModel *model, const BurinInputs *inputs, GHashTable *stated,
                          GError **error);
/* Fails with BURIN_PAIRING_ERROR if any feed is unclear. */
gboolean burin_pairing_check(GArray *feeds, BurinModel *model, const BurinInputs *inputs,
                             GError **error);

G_END_DECLS
