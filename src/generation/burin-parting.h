/* Where two decoders, or one on two runtimes, first choose different tokens. */
#pragma once

#include "base/burin-json.h"
#include "generation/burin-generation-loop.h"

G_BEGIN_DECLS

typedef struct {
  guint n_agreed;      /* the tokens that both chose */
  gboolean has_parted; /* at the token after those */
  gboolean has_ended;  /* both came to an end token */
  GArray *tokens[2];   /* BurinToken, as far as the one at which they part */
  char *texts[2];
  GPtrArray *notices;
} BurinParting;

/* Steps both in turn, for at most @count tokens. */
BurinParting *burin_parting_find(BurinGeneration *const sides[2], BurinRuntime *const runtimes[2],
                                 guint count, BurinTokenProgress progress, GError **error);
void burin_parting_free(BurinParting *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinParting, burin_parting_free)

/* For people. @names are what the two sides are called. */
char *burin_parting_dup_verdict(const BurinParting *self, const char *const names[2]);
/* The members "same", "first_different_token" and "sides". */
void burin_parting_add_json(const BurinParting *self, JsonBuilder *json);
/* The members "tokens", "text" and "probabilities". */
void burin_tokens_add_json(const GArray *tokens, const char *text, JsonBuilder *json);

G_END_DECLS
