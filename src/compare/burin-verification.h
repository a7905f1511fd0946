/* Runs a model from before an edit and from after it, on the user's inputs and on awkward ones. */
#pragma once

#include "analysis/burin-assumptions.h"
#include "compare/burin-comparison.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_VERDICT_SAME,
  BURIN_VERDICT_DIFFERENT,
  BURIN_VERDICT_UNPROVEN, /* the original fails too, or Burin cannot run one of the two */
} BurinVerdict;

typedef struct {
  BurinVerdict verdict;
  char *inputs;  /* "padded masks (batch=2, seq=3)" */
  char *finding; /* a sentence */
} BurinTrial;

typedef struct {
  /* The same needs one trial that agrees. The trials end at the first that differs. */
  BurinVerdict verdict;
  char *summary;
  GPtrArray *trials;
} BurinVerification;

void burin_verification_free(BurinVerification *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinVerification, burin_verification_free)

typedef struct {
  const BurinInputSetup *setup;
  const BurinAssumptions *assumptions; /* what the edit was told; may be NULL */
  double tolerance; /* a share of each number's size; 0 to go by the narrowest type computed in */
  guint n_threads;
  GCancellable *cancellable;
} BurinVerifyOptions;

/* @after is an edited copy of @before, and neither may change meanwhile. It fails only if it is
 * cancelled. */
BurinVerification *burin_verify(BurinModel *before, BurinModel *after,
                                const BurinVerifyOptions *options, GError **error);

G_END_DECLS
