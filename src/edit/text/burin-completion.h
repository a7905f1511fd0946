/* What may be typed next in a statement. */
#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

typedef struct {
  char *text; /* takes the place of the word at the cursor */
  char *note; /* a value's type, or what an operator does */
} BurinCandidate;

typedef struct {
  gsize start;        /* of that word, in bytes */
  GArray *candidates; /* BurinCandidate, the best first */
  char *signature;    /* of the call around the cursor, or NULL */
} BurinCompletion;

/* @text is the statement up to the cursor. @types may be NULL. */
BurinCompletion *burin_completion_new(BurinGraph *graph, BurinAnalysis *types, const char *text);
void burin_completion_free(BurinCompletion *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCompletion, burin_completion_free)

G_END_DECLS
