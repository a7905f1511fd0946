/* A decoder's text as it grows, token by token and greedily. It evaluates nothing itself: whoever
 * runs the model on its inputs, be it a loop or the debugger, lets it fetch the outputs.
 *
 * The first pass takes the prompt, and chooses token 1. Every call blocks, and is for one thread at
 * a time. */
#pragma once

#include "generation/burin-pairing.h"
#include "run/runtimes/burin-tokenizer.h"

G_BEGIN_DECLS

typedef struct {
  gint64 id;
  double probability;
  gint64 runner_up; /* -1 in a vocabulary of one */
  double lead;      /* of its logit over the runner-up's */
  char *word;       /* as the tokenizer writes it, or else the id; a GRefString */
} BurinToken;

/* An array of those. */
GArray *burin_tokens_new(void);
GArray *burin_tokens_copy(const GArray *tokens);

/* The fields are there to be read. */
typedef struct {
  BurinModel *model;
  GArray *feeds;       /* BurinFeed, one for each input */
  guint ids_index;     /* among the inputs */
  BurinInputs *prompt; /* the inputs of the first pass */
  guint n_prompt_tokens;
  BurinInputs *inputs; /* of the present pass */
  guint pass;          /* from 0 */
  GArray *tokens;      /* one for each earlier pass, and for the present one once it has chosen */
  GArray *end_tokens;  /* gint64 */
  BurinTokenizer *tokenizer; /* or NULL */
  GPtrArray *notices;
} BurinGeneration;

/* @inputs are those of @setup for @model, which must not change. @model_path may be NULL. */
BurinGeneration *burin_generation_new(BurinModel *model, const char *model_path,
                                      const BurinInputSetup *setup, const BurinInputs *inputs,
                                      GCancellable *cancellable, GError **error);
void burin_generation_free(BurinGeneration *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinGeneration, burin_generation_free)

/* Gives a new reference to an output of the present pass. */
typedef BurinDatum *(*BurinFetchFunc)(gpointer data, guint value_id, GError **error);

/* After a pass: chooses its token, in place of any that it had. */
gboolean burin_generation_choose(BurinGeneration *self, BurinFetchFunc fetch, gpointer data,
                                 GError **error);
/* Takes that choice back, for a pass that is to run again. */
void burin_generation_reopen(BurinGeneration *self);
/* Whether the present pass has chosen an end token. */
gboolean burin_generation_has_ended(const BurinGeneration *self);
/* After the choice: makes the inputs of the next pass. */
gboolean burin_generation_advance(BurinGeneration *self, BurinFetchFunc fetch, gpointer data,
                                  GError **error);
/* Goes back to before the first pass. */
void burin_generation_rewind(BurinGeneration *self);

/* The new tokens as text, without special ones; "" without a tokenizer. */
char *burin_generation_dup_text(BurinGeneration *self);
/* One token, special or not; its id without a tokenizer. */
char *burin_generation_dup_word(BurinGeneration *self, gint64 id);

G_END_DECLS
