/* GroupQueryAttention's inputs, and its cache of keys and values. */

#pragma once

#include "ops/kernels/microsoft/attention/burin-transformer.h"

G_BEGIN_DECLS

enum {
  GQA_QUERY,
  GQA_KEY,
  GQA_VALUE,
  GQA_PAST_KEY,
  GQA_PAST_VALUE,
  GQA_LAST_POSITIONS,
  GQA_TOTAL_LENGTH,
  GQA_COSINES,
  GQA_SINES,
  GQA_POSITIONS,
  GQA_BIAS,
  GQA_SINKS,
  GQA_KEY_SCALE,
  GQA_VALUE_SCALE,
  GQA_QUERY_GAINS,
  GQA_KEY_GAINS,
  GQA_QUERY_LENGTHS,
};

/* What one run does to one sample's cache. */
typedef struct {
  gint64 n_old;    /* rows of the past that count */
  gint64 n_new;    /* rows that go after them */
  gint64 n_tokens; /* of the whole sequence so far, without padding */
} BurinCacheStep;

/* burin-group-query-cache.c, where @part is GQA_KEY or GQA_VALUE, and so is its output's index. */

/* Checks the past against the four @sizes of the new rows, and shapes the present. */
void burin_cache_rule(BurinCall *c, int part, const BurinDim *sizes, BurinDim total);
/* How many of a sequence's last tokens the cache holds. */
gint64 burin_cache_count_rows(BurinCall *c, gint64 n_tokens);
/* Writes the present, and returns the first @length rows to attend to: the old, then the new. */
BurinTensor *burin_cache_extend(BurinCall *c, int part, BurinTensor *rows,
                                const BurinCacheStep *steps, gint64 length);

G_END_DECLS
