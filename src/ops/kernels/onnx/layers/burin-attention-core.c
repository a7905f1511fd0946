/* Scaled dot-product attention, as every operator that attends computes it. */

#include "ops/kernels/onnx/layers/burin-attention.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

BurinTensor *
burin_split_heads(BurinCall *c, BurinTensor *x, gint64 n_heads)
{
  if (x->rank == 4)
    return x;
  gint64 dims[] = {x->dims[0], x->dims[1], n_heads, x->dims[2] / n_heads};
  return burin_permuted(c, burin_viewed(c, x, 0, 4, dims), (int[]){0, 2, 1, 3});
}

BurinKeySpan *
burin_equal_spans(BurinCall *c, gint64 n_samples, BurinKeySpan span)
{
  BurinKeySpan *spans = burin_new(c, BurinKeySpan, n_samples);
  for (gint64 i = 0; i < n_samples; i++)
    spans[i] = span;
  return spans;
}

typedef struct {
  BurinTensor *y;
  BurinTensor *a;
  BurinTensor *b;
  gboolean transposed;
} HeadProduct;

static void
multiply_heads(gint64 begin, gint64 end, gpointer data)
{
  const HeadProduct *job = data;
  gint64 m = job->y->dims[BURIN_AXIS_LENGTH];
  gint64 n = job->y->dims[BURIN_AXIS_WIDTH];
  gint64 k = job->a->dims[BURIN_AXIS_WIDTH];
  gint64 group = job->a->dims[BURIN_AXIS_HEADS] / job->b->dims[BURIN_AXIS_HEADS];
  for (gint64 head = begin; head < end; head++)
    burin_gemm((BurinGemm){
        .dtype = job->y->dtype,
        .m = m,
        .n = n,
        .k = k,
        .a = burin_element(job->a, head * m * k),
        .b = burin_element(job->b, head / group * n * k),
        .c = burin_element(job->y, head * m * n),
        .transpose_b = job->transposed,
    });
}

/* Each head of @a times the head of @b that its group shares. */
static BurinTensor *
multiply(BurinCall *c, BurinTensor *a, BurinTensor *b, gboolean transposed)
{
  gint64 dims[] = {a->dims[BURIN_AXIS_BATCH], a->dims[BURIN_AXIS_HEADS], a->dims[BURIN_AXIS_LENGTH],
                   b->dims[transposed ? BURIN_AXIS_LENGTH : BURIN_AXIS_WIDTH]};
  HeadProduct job = {
      .y = burin_temporary(c, a->dtype, 4, dims),
      .a = a,
      .b = burin_converted(c, b, a->dtype),
      .transposed = transposed,
  };
  if (job.y->count > 0)
    burin_parallel_for(dims[BURIN_AXIS_BATCH] * dims[BURIN_AXIS_HEADS],
                       dims[BURIN_AXIS_LENGTH] * dims[BURIN_AXIS_WIDTH] *
                           (a->dims[BURIN_AXIS_WIDTH] / 16 + 1),
                       multiply_heads, &job);
  return job.y;
}

BurinTensor *
burin_score_keys(BurinCall *c, BurinTensor *queries, BurinTensor *keys, double scale)
{
  BurinTensor *scores =
      multiply(c, burin_converted(c, queries, burin_working_type(queries->dtype)), keys, TRUE);
  burin_rows_for(scores->dtype)->affine(scores->data, scores->data, scores->count, 0, scale, 0);
  return scores;
}

void
burin_weigh_values(BurinCall *c, BurinTensor *probabilities, BurinTensor *values)
{
  BurinTensor *y = burin_converted(c, multiply(c, probabilities, values, FALSE), c->out[0].dtype);
  if (c->out[0].rank == 4)
    burin_output_datum(c, 0, y);
  else
    burin_output_view(c, 0, burin_permuted(c, y, (int[]){0, 2, 1, 3}), 0);
}

static void
for_each_row(const BurinTensor *scores, BurinRangeFunc func, gpointer data)
{
  if (scores->count > 0)
    burin_parallel_for(scores->count / scores->dims[BURIN_AXIS_WIDTH],
                       4 * scores->dims[BURIN_AXIS_WIDTH], func, data);
}

typedef struct {
  BurinTensor *scores;
  BurinAttention attention; /* with the biases in the type of the scores */
} Masking;

/* Adds the bias's row at @index to @n_keys scores, and returns how many of them it reaches. */
static gint64
add_bias(char *scores, gint64 n_keys, const BurinTensor *bias, const gint64 *index,
         gint64 first_column)
{
  gint64 row = 0;
  gint64 length = CLAMP(bias->dims[BURIN_AXIS_WIDTH] - first_column, 0, n_keys);
  for (int i = 0; i < BURIN_AXIS_WIDTH; i++)
    row = row * bias->dims[i] + index[i] % bias->dims[i];
  if (length > 0)
    burin_rows_for(bias->dtype)
        ->add(scores, burin_element(bias, row * bias->dims[BURIN_AXIS_WIDTH] + first_column), 1,
              length, 1);
  return length;
}

static void
mask_rows(gint64 begin, gint64 end, gpointer data)
{
  const Masking *job = data;
  const BurinAttention *attention = &job->attention;
  const BurinRowLoops *rows = burin_rows_for(job->scores->dtype);
  const gint64 *dims = job->scores->dims;
  const gint64 n = dims[BURIN_AXIS_WIDTH];
  for (gint64 row = begin; row < end; row++) {
    gint64 index[] = {row / dims[BURIN_AXIS_LENGTH] / dims[BURIN_AXIS_HEADS],
                      row / dims[BURIN_AXIS_LENGTH] % dims[BURIN_AXIS_HEADS],
                      row % dims[BURIN_AXIS_LENGTH]};
    BurinKeySpan span = attention->spans[index[BURIN_AXIS_BATCH]];
    gint64 last = span.n_keys;
    gint64 position = span.position + index[BURIN_AXIS_LENGTH];
    char *x = burin_element(job->scores, row * n);
    if (attention->clamps_positions)
      position = MIN(position, last - 1);
    for (gsize i = 0; i < G_N_ELEMENTS(attention->biases); i++)
      if (attention->biases[i])
        last = add_bias(x, last, attention->biases[i], index, span.first_column);
    if (attention->after >= 0)
      last = CLAMP(position + attention->after + 1, 0, last);
    if (attention->before >= 0)
      rows->fill(x, CLAMP(position - attention->before, 0, n), -INFINITY);
    rows->fill(x + last * rows->size, n - last, -INFINITY);
  }
}

/* The largest probability tells how large the softmax's sum was, and so what the sink takes. */
static void
softmax_with_sink(const BurinRowLoops *rows, char *x, gint64 n, double sink)
{
  gint64 best = 0;
  double largest = -INFINITY;
  for (gint64 i = 0; i < n; i++) {
    double score = rows->get(x, i);
    if (score > largest) {
      largest = score;
      best = i;
    }
  }
  rows->softmax(x, x, n, FALSE);
  rows->affine(x, x, n, 0, 1 / (1 + exp(sink - largest) * rows->get(x, best)), 0);
}

typedef struct {
  BurinTensor *scores;
  const double *sinks;
} Normalizing;

static void
normalize_rows(gint64 begin, gint64 end, gpointer data)
{
  const Normalizing *job = data;
  const BurinRowLoops *rows = burin_rows_for(job->scores->dtype);
  const gint64 *dims = job->scores->dims;
  gint64 n = dims[BURIN_AXIS_WIDTH];
  for (gint64 row = begin; row < end; row++) {
    char *x = burin_element(job->scores, row * n);
    gint64 n_hidden = 0;
    while (n_hidden < n && rows->get(x, n_hidden) == -INFINITY)
      n_hidden++;
    if (n_hidden == n)
      rows->fill(x, n, 0);
    else if (job->sinks)
      softmax_with_sink(rows, x, n,
                        job->sinks[row / dims[BURIN_AXIS_LENGTH] % dims[BURIN_AXIS_HEADS]]);
    else
      rows->softmax(x, x, n, FALSE);
  }
}

void
burin_normalize_scores(BurinTensor *scores, const double *sinks)
{
  for_each_row(scores, normalize_rows, &(Normalizing){.scores = scores, .sinks = sinks});
}

static void
finish_stage(BurinCall *c, const BurinAttention *attention, const BurinTensor *scores,
             BurinScoreStage stage)
{
  burin_check_cancelled(c);
  if (attention->shown && attention->shown_stage == stage)
    burin_dtype_convert(scores->dtype, scores->data, attention->shown->dtype,
                        attention->shown->data, scores->count);
}

void
burin_attend(BurinCall *c, const BurinAttention *attention)
{
  BurinTensor *scores = burin_score_keys(c, attention->queries, attention->keys, attention->scale);
  finish_stage(c, attention, scores, BURIN_SCORES_SCALED);
  if (attention->cap != 0) {
    BurinActivation capping = burin_find_activation(c, "ScaledTanh", scores->dtype);
    capping.parameters[0] = attention->cap;
    capping.parameters[1] = 1 / attention->cap;
    burin_activate_tensor(capping, scores, scores);
  }
  finish_stage(c, attention, scores, BURIN_SCORES_CAPPED);
  Masking masking = {.scores = scores, .attention = *attention};
  for (gsize i = 0; i < G_N_ELEMENTS(attention->biases); i++)
    masking.attention.biases[i] = burin_converted(c, attention->biases[i], scores->dtype);
  for_each_row(scores, mask_rows, &masking);
  finish_stage(c, attention, scores, BURIN_SCORES_MASKED);
  burin_normalize_scores(scores, attention->sinks);
  finish_stage(c, attention, scores, BURIN_SCORES_NORMALIZED);
  burin_weigh_values(c, scores, attention->values);
}
