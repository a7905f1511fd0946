/* What all forms of attention share: the computation itself, and rotary embeddings. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

/* The axes of queries, keys and values. Scores have the keys in the place of the width. */
enum { BURIN_AXIS_BATCH, BURIN_AXIS_HEADS, BURIN_AXIS_LENGTH, BURIN_AXIS_WIDTH };

/* The keys of one sample. */
typedef struct {
  gint64 n_keys;       /* those after them are padding */
  gint64 position;     /* of the first query among the keys */
  gint64 first_column; /* the column of the biases that belongs to the first key */
} BurinKeySpan;

typedef enum {
  BURIN_SCORES_SCALED,
  BURIN_SCORES_CAPPED,
  BURIN_SCORES_MASKED,
  BURIN_SCORES_NORMALIZED,
} BurinScoreStage;

#define BURIN_NO_BOUND (-1)

typedef struct {
  BurinTensor *queries;
  BurinTensor *keys;
  BurinTensor *values;
  double scale;
  double cap; /* 0 for none */
  /* Each is NULL, or has four axes of which the first three broadcast. Keys past the end of the
   * last are hidden. */
  BurinTensor *biases[2];
  const BurinKeySpan *spans; /* one for each sample */
  /* How many keys a query sees before and after its own position, or BURIN_NO_BOUND. */
  gint64 before;
  gint64 after;
  /* Whether queries in the padding take the position of the last key. */
  gboolean clamps_positions;
  /* NULL, or for each head a score that takes part in the softmax but has no value. */
  const double *sinks;
  /* NULL, or where to copy the scores at @shown_stage. */
  BurinTensor *shown;
  BurinScoreStage shown_stage;
} BurinAttention;

/* burin-attention-core.c: writes the first output, which has the heads side by side if its rank is
 * 3. A query that sees no key gives zeros. */
void burin_attend(BurinCall *c, const BurinAttention *attention);
/* Its steps, for those who come between them. */
BurinTensor *burin_score_keys(BurinCall *c, BurinTensor *queries, BurinTensor *keys, double scale);
void burin_normalize_scores(BurinTensor *scores, const double *sinks);
void burin_weigh_values(BurinCall *c, BurinTensor *probabilities, BurinTensor *values);
/* From [batch, length, heads × width] to four axes, unless it has them. */
BurinTensor *burin_split_heads(BurinCall *c, BurinTensor *x, gint64 n_heads);
/* The same span for each of @n_samples. */
BurinKeySpan *burin_equal_spans(BurinCall *c, gint64 n_samples, BurinKeySpan span);

/* burin-rotary.c */
typedef struct {
  /* Float32, with a row for each token of each sample, and a column for each pair. */
  BurinTensor *cosines;
  BurinTensor *sines;
  gboolean interleaved;
} BurinRotation;

/* The rows of the input @table, of cosines or sines, at @positions, which this checks. */
BurinTensor *burin_angles_at(BurinCall *c, int table, gint64 count, const gint64 *positions);
/* On float32, with the heads on the second of four axes or side by side on the last of three. */
void burin_rotate(BurinTensor *y, const BurinTensor *x, gint64 n_heads,
                  const BurinRotation *rotation);

G_END_DECLS
