/* Layer normalizations of a sum: of a residual and a bias, or of a token's embeddings. */

#include "ops/kernels/microsoft/attention/burin-transformer.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"
#include "ops/kernels/onnx/layers/burin-normalization.h"

enum { X, SKIP, SKIP_GAINS, SKIP_SHIFTS };
enum { SKIP_SUM_OUTPUT = 3 };
enum { CENTERED, UNCENTERED };

static void
skip_rule(BurinCall *c)
{
  for (int i = 1; i < MIN(c->n_outputs, SKIP_SUM_OUTPUT); i++)
    burin_set_dtype(c, i, BURIN_DTYPE_FLOAT32);
  const BurinOperand *x = burin_ranked(c, X, 2, 3);
  BurinDim *y = burin_set_shape(c, 0, x->rank, x->dims);
  BurinDim *width = y + x->rank - 1;
  for (int i = SKIP_GAINS; i < c->n_inputs; i++)
    if (burin_has_input(c, i))
      *width = burin_match_sizes(c, burin_dims(c, i, 1)[0], *width, N_("the channels"));
  for (int i = 1; i < c->n_outputs; i++)
    burin_set_shape(c, i, x->rank, y)[x->rank - 1] = i == SKIP_SUM_OUTPUT ? *width : burin_dim(1);
  if (c->in[SKIP].rank > x->rank)
    burin_expect(c, SKIP, BURIN_DIMS(burin_dim(1), y[0], y[1]));
  else
    burin_expect_broadcast(c, SKIP, x->rank, y);
}

static void
skip_norm(BurinCall *c)
{
  gboolean is_centered = c->variant == CENTERED;
  BurinTensor *x = burin_working_input(c, X);
  BurinTensor *skip = burin_working_input(c, SKIP);
  BurinTensor *bias = burin_working_input(c, is_centered ? SKIP_SHIFTS + 1 : SKIP_SHIFTS);
  BurinTensor *sum =
      burin_write(c, burin_wants_output(c, SKIP_SUM_OUTPUT) ? SKIP_SUM_OUTPUT : 0, x->dtype);
  if (skip->rank > x->rank)
    skip = burin_viewed(c, skip, 0, x->rank, x->dims);
  burin_combine(BURIN_ADD, sum, x, skip);
  if (bias)
    burin_combine(BURIN_ADD, sum, sum, bias);
  burin_normalize_layer(c, (BurinLayerNorm){
                               .x = sum,
                               .y = burin_write(c, 0, x->dtype),
                               .gains = burin_working_input(c, SKIP_GAINS),
                               .shifts = is_centered ? burin_working_input(c, SKIP_SHIFTS) : NULL,
                               .is_centered = is_centered,
                               .gives_statistics = TRUE,
                           });
}

enum { WORD_IDS, SEGMENT_IDS, WORDS, POSITIONS, SEGMENTS, GAINS, SHIFTS, MASK, POSITION_IDS };
/* The quantized form has no position ids, but a scale and a zero point for each weight. */
enum { FIRST_SCALE = MASK + 1, FIRST_ZERO_POINT = FIRST_SCALE + MASK - WORDS };
enum { LENGTHS_OUTPUT = 1, EMBEDDING_SUM_OUTPUT };
enum { PLAIN, QUANTIZED };

static void
expect_quantization(BurinCall *c, int weight)
{
  const int parameters[] = {FIRST_SCALE + weight - WORDS, FIRST_ZERO_POINT + weight - WORDS};
  for (gsize i = 0; i < G_N_ELEMENTS(parameters); i++) {
    burin_require_input(c, parameters[i]);
    burin_expect_broadcast(c, parameters[i], BURIN_DIMS(burin_dim(1)));
  }
}

static void
embed_rule(BurinCall *c)
{
  const BurinDim *ids = burin_dims(c, WORD_IDS, 2);
  BurinDim width = burin_dims(c, WORDS, 2)[1];
  burin_set_shape(c, 0, BURIN_DIMS(ids[0], ids[1], width));
  if (c->n_outputs > LENGTHS_OUTPUT)
    burin_set_shape(c, LENGTHS_OUTPUT, 1, ids);
  if (c->n_outputs > EMBEDDING_SUM_OUTPUT)
    burin_set_shape(c, EMBEDDING_SUM_OUTPUT, 3, c->out[0].dims);
  if (burin_has_input(c, SEGMENT_IDS))
    burin_require_input(c, SEGMENTS);
  burin_expect(c, SEGMENT_IDS, 2, ids);
  burin_expect(c, MASK, 2, ids);
  burin_expect(c, POSITIONS, BURIN_DIMS(burin_dim_unknown(), width));
  burin_expect(c, SEGMENTS, BURIN_DIMS(burin_dim_unknown(), width));
  burin_expect(c, GAINS, 1, &width);
  burin_expect(c, SHIFTS, 1, &width);
  if (c->variant == PLAIN)
    burin_expect_broadcast(c, POSITION_IDS, 2, ids);
  for (int i = WORDS; c->variant == QUANTIZED && i <= SHIFTS; i++)
    if (burin_has_input(c, i))
      expect_quantization(c, i);
}

/* The input @weight, or a @part of it, as float32. */
static BurinTensor *
real_weight(BurinCall *c, int weight, BurinTensor *part)
{
  if (c->variant == PLAIN)
    return burin_converted(c, part, BURIN_DTYPE_FLOAT32);
  BurinTensor *y = burin_less_zero_point(c, part, FIRST_ZERO_POINT + weight - WORDS);
  burin_rows_for(y->dtype)->affine(y->data, y->data, y->count, 0,
                                   burin_scalar_or(c, FIRST_SCALE + weight - WORDS, 1), 0);
  return y;
}

static void
add_embeddings(BurinCall *c, BurinTensor *sum, int table, BurinTensor *ids)
{
  BurinTensor *rows = burin_tensor(c, table);
  const gint64 *positions = burin_converted(c, ids, BURIN_DTYPE_INT64)->data;
  gint64 dims[BURIN_MAX_RANK];
  memcpy(dims, ids->dims, ids->rank * sizeof *dims);
  dims[ids->rank] = rows->dims[1];
  rows = real_weight(c, table, burin_checked_rows(c, rows, ids->count, positions));
  burin_combine(BURIN_ADD, sum, sum, burin_viewed(c, rows, 0, ids->rank + 1, dims));
}

static BurinTensor *
position_ids(BurinCall *c, gint64 length)
{
  if (c->variant == PLAIN && burin_has_input(c, POSITION_IDS))
    return burin_tensor(c, POSITION_IDS);
  BurinTensor *ids = burin_temporary(c, BURIN_DTYPE_INT64, 1, &length);
  for (gint64 i = 0; i < length; i++)
    ((gint64 *)ids->data)[i] = i;
  return ids;
}

/* ONNX Runtime counts the ones of each sample's mask wherever they are, and none without a mask. */
static void
count_tokens(BurinCall *c, gint64 length)
{
  BurinTensor *counts = burin_write(c, LENGTHS_OUTPUT, BURIN_DTYPE_INT64);
  const gint64 *mask = burin_read(c, MASK, BURIN_DTYPE_INT64);
  burin_fill(counts, NULL);
  for (gint64 i = 0; mask && i < counts->count * length; i++)
    ((gint64 *)counts->data)[i / length] += mask[i] == 1;
}

static void
embed(BurinCall *c)
{
  BurinTensor *ids = burin_tensor(c, WORD_IDS);
  BurinTensor *sum =
      burin_write(c, burin_wants_output(c, EMBEDDING_SUM_OUTPUT) ? EMBEDDING_SUM_OUTPUT : 0,
                  BURIN_DTYPE_FLOAT32);
  burin_fill(sum, NULL);
  add_embeddings(c, sum, WORDS, ids);
  add_embeddings(c, sum, POSITIONS, position_ids(c, ids->dims[1]));
  if (burin_has_input(c, SEGMENT_IDS))
    add_embeddings(c, sum, SEGMENTS, burin_tensor(c, SEGMENT_IDS));
  burin_normalize_layer(c, (BurinLayerNorm){
                               .x = sum,
                               .y = burin_write(c, 0, sum->dtype),
                               .gains = real_weight(c, GAINS, burin_tensor(c, GAINS)),
                               .shifts = real_weight(c, SHIFTS, burin_tensor(c, SHIFTS)),
                               .is_centered = TRUE,
                           });
  if (burin_wants_output(c, LENGTHS_OUTPUT))
    count_tokens(c, ids->dims[1]);
}

const BurinOperator burin_summing_norm_operators[] = {
    {"EmbedLayerNormalization", embed_rule, embed, 0, PLAIN},
    {"QEmbedLayerNormalization", embed_rule, embed, 0, QUANTIZED},
    {"SkipLayerNormalization", skip_rule, skip_norm, 0, CENTERED},
    {"SkipSimplifiedLayerNormalization", skip_rule, skip_norm, 0, UNCENTERED},
    {NULL},
};
