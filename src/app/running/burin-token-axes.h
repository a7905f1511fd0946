/* Which axes of a run's tensor count its tokens, and which one counts the vocabulary. */
#pragma once

#include "analysis/burin-analysis.h"
#include "app/widgets/burin-axis-labels.h"
#include "charts/burin-slice.h"
#include "inputs/burin-sentence.h"

G_BEGIN_DECLS

/* It never changes, so threads may share it. */
typedef struct {
  BurinAxisLabels labels;
  BurinTokenizer *tokenizer;

  BurinTensor *ids; /* int64: for each row of the batch, the known ids to the last */
  gint64 n_unknown[BURIN_MAX_RANK]; /* on an axis of tokens, the index of the first of those */
  int batch_axis;                   /* -1 if all rows are the same */

  int vocabulary_axis; /* of logits; else -1 */
  int position_axis;   /* of logits that have one; else -1 */
  gint64 position;     /* the one whose likeliest words are of most interest */
  gboolean holds_probabilities;
} BurinTokenAxes;

/* For @tensor, which @value took on in a run on @inputs; NULL if it has no such axis. @analysis is
 * of @model, with all sizes named and none tried. @tokenizer has its labels loaded. */
BurinTokenAxes *burin_token_axes_new(BurinModel *model, BurinAnalysis *analysis,
                                     const BurinInputs *inputs, BurinTokenizer *tokenizer,
                                     BurinValue *value, const BurinTensor *tensor);
BurinTokenAxes *burin_token_axes_ref(BurinTokenAxes *self);
void burin_token_axes_unref(BurinTokenAxes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTokenAxes, burin_token_axes_unref)

/* Adds the element's tokens, as in "  (the → ␣cat)", if it has any. @self may be NULL. */
void burin_token_axes_describe(const BurinTokenAxes *self, const BurinSlice *slice, gint64 flat,
                               GString *out);

G_END_DECLS
