/* Scaled dot-product attention, plain and with subgraphs that change its scores. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

enum { Q, K, V, MASK, PAST_KEY, PAST_VALUE, VALID_KEYS };
enum { BATCH, HEADS, LENGTH, WIDTH };

/* The sizes of Q, K or V with the heads on their own axis. */
static void
get_head_dims(BurinCall *c, int input, int rank, BurinDim dims[4])
{
  const BurinDim *x = burin_dims(c, input, rank);
  if (rank == 4) {
    memcpy(dims, x, 4 * sizeof *dims);
    return;
  }
  const char *name = input == Q ? "q_num_heads" : "kv_num_heads";
  burin_require(c, burin_setting(c, name), _("attribute “%s” is missing"), name);
  dims[BATCH] = x[0];
  dims[HEADS] = burin_dim(burin_setting_int(c, name));
  dims[LENGTH] = x[1];
  dims[WIDTH] = burin_divide_exactly(c, x[2], dims[HEADS], N_("the hidden size"));
}

/* Gives the first output its shape, and leaves that of the scores in @scores. */
static void
measure_attention(BurinCall *c, int rank, BurinDim scores[4])
{
  BurinDim q[4];
  BurinDim k[4];
  BurinDim v[4];
  get_head_dims(c, Q, rank, q);
  get_head_dims(c, K, rank, k);
  get_head_dims(c, V, rank, v);
  for (int i = 0; i < WIDTH; i++)
    k[i] = v[i] = burin_match_sizes(c, k[i], v[i], N_("the sizes of the keys and the values"));
  q[BATCH] = burin_match_sizes(c, q[BATCH], k[BATCH], N_("the batch sizes"));
  burin_match_sizes(c, q[WIDTH], k[WIDTH], N_("the head sizes of the queries and the keys"));
  burin_divide_exactly(c, q[HEADS], k[HEADS], N_("the query heads"));
  burin_require(c, burin_has_input(c, PAST_KEY) == burin_has_input(c, PAST_VALUE),
                _("past keys and past values must be given together"));
  BurinDim past = burin_has_input(c, PAST_KEY) ? burin_dims(c, PAST_KEY, 4)[LENGTH] : burin_dim(0);
  BurinDim total = burin_dim_add(past, k[LENGTH]);
  for (int i = 0; i < 2; i++) {
    BurinDim width = i ? v[WIDTH] : k[WIDTH];
    burin_expect(c, PAST_KEY + i, BURIN_DIMS(k[BATCH], k[HEADS], past, width));
    if (1 + i < c->n_outputs)
      burin_set_shape(c, 1 + i, BURIN_DIMS(k[BATCH], k[HEADS], total, width));
  }
  if (rank == 4)
    burin_set_shape(c, 0, BURIN_DIMS(q[BATCH], q[HEADS], q[LENGTH], v[WIDTH]));
  else
    burin_set_shape(c, 0, BURIN_DIMS(q[BATCH], q[LENGTH], burin_dim_mul(q[HEADS], v[WIDTH])));
  memcpy(scores, q, sizeof q);
  scores[WIDTH] = total;
  c->multiply_adds = burin_dim_mul(burin_product(4, scores), burin_dim_add(k[WIDTH], v[WIDTH]));
}

static void
attention_rule(BurinCall *c)
{
  BurinDim scores[4];
  measure_attention(c, burin_ranked(c, Q, 3, 4)->rank, scores);
  burin_set_shape(c, 3, 4, scores);
  burin_expect(c, VALID_KEYS, 1, scores);
  const BurinOperand *mask = &c->in[MASK];
  /* A mask may be shorter than the keys. */
  if (mask->present && mask->rank > 0 &&
      burin_dim_less(scores[WIDTH], mask->dims[mask->rank - 1]) != BURIN_YES)
    scores[WIDTH] = mask->dims[mask->rank - 1];
  burin_expect_broadcast(c, MASK, 4, scores);
}

static BurinTensor *
by_head(BurinCall *c, int input)
{
  BurinTensor *x = burin_tensor(c, input);
  if (x->rank == 4)
    return x;
  gint64 heads = burin_setting_int(c, input == Q ? "q_num_heads" : "kv_num_heads");
  return burin_permuted(
      c, burin_viewed(c, x, 0, 4, (gint64[]){x->dims[0], x->dims[1], heads, x->dims[2] / heads}),
      (int[]){0, 2, 1, 3});
}

static BurinTensor *
with_past(BurinCall *c, int input)
{
  BurinTensor *parts[] = {burin_tensor(c, PAST_KEY + input - K), by_head(c, input)};
  BurinTensor *whole = parts[0] ? burin_joined(c, 2, parts, LENGTH, FALSE) : parts[1];
  if (input < c->n_outputs)
    burin_output_datum(c, input, whole);
  return whole;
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
  gint64 m = job->y->dims[LENGTH];
  gint64 n = job->y->dims[WIDTH];
  gint64 k = job->a->dims[WIDTH];
  gint64 group = job->a->dims[HEADS] / job->b->dims[HEADS];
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
  gint64 dims[] = {a->dims[BATCH], a->dims[HEADS], a->dims[LENGTH],
                   b->dims[transposed ? LENGTH : WIDTH]};
  HeadProduct job = {
      .y = burin_temporary(c, a->dtype, 4, dims),
      .a = a,
      .b = burin_converted(c, b, a->dtype),
      .transposed = transposed,
  };
  if (job.y->count > 0)
    burin_parallel_for(dims[BATCH] * dims[HEADS],
                       dims[LENGTH] * dims[WIDTH] * (a->dims[WIDTH] / 16 + 1), multiply_heads,
                       &job);
  return job.y;
}

static BurinTensor *
score(BurinCall *c, BurinTensor *keys)
{
  BurinTensor *queries = burin_converted(c, by_head(c, Q), burin_working_type(c->in[Q].dtype));
  BurinTensor *scores = multiply(c, queries, keys, TRUE);
  burin_rows_for(scores->dtype)
      ->affine(scores->data, scores->data, scores->count, 0,
               burin_setting_float_or(c, "scale", 1 / sqrt((double)MAX(keys->dims[WIDTH], 1))), 0);
  return scores;
}

static void
weigh_values(BurinCall *c, BurinTensor *probabilities, BurinTensor *values)
{
  BurinTensor *y = burin_converted(c, multiply(c, probabilities, values, FALSE), c->in[Q].dtype);
  if (c->in[Q].rank == 4)
    burin_output_datum(c, 0, y);
  else
    burin_output_view(c, 0, burin_permuted(c, y, (int[]){0, 2, 1, 3}), 0);
}

/* The mask as numbers to add, with four axes. */
static BurinTensor *
read_mask(BurinCall *c, const BurinRowLoops *rows, gint64 n_keys)
{
  BurinTensor *mask = burin_tensor(c, MASK);
  if (mask == NULL)
    return NULL;
  gint64 dims[4] = {1, 1, 1, n_keys};
  memcpy(dims + 4 - mask->rank, mask->dims, mask->rank * sizeof *dims);
  BurinTensor *bias = burin_converted(c, mask, rows->dtype);
  for (gint64 i = 0; mask->dtype == BURIN_DTYPE_BOOL && i < mask->count; i++)
    rows->fill(burin_element(bias, i), 1, ((guint8 *)mask->data)[i] ? 0 : -INFINITY);
  if (mask->rank > 0)
    return burin_viewed(c, bias, 0, 4, dims);
  BurinTensor *row = burin_temporary(c, rows->dtype, 4, dims);
  burin_fill(row, bias->data);
  return row;
}

typedef struct {
  BurinTensor *scores;
  BurinTensor *bias;
  const gint64 *valid_keys;
  gint64 past, left, right; /* past is -1 without a cache; a negative window has no bound */
} Masking;

static void
mask_rows(gint64 begin, gint64 end, gpointer data)
{
  const Masking *job = data;
  const BurinRowLoops *rows = burin_rows_for(job->scores->dtype);
  const gint64 *dims = job->scores->dims;
  const gint64 n = dims[WIDTH];
  for (gint64 row = begin; row < end; row++) {
    gint64 index[] = {row / dims[LENGTH] / dims[HEADS], row / dims[LENGTH] % dims[HEADS],
                      row % dims[LENGTH]};
    gint64 last = job->valid_keys ? CLAMP(job->valid_keys[index[BATCH]], 0, n) : n;
    gint64 position = index[LENGTH] + (job->past >= 0    ? job->past
                                       : job->valid_keys ? last - dims[LENGTH]
                                                         : 0);
    char *x = burin_element(job->scores, row * n);
    if (job->bias) {
      gint64 offset = 0;
      gint64 length = MIN(job->bias->dims[WIDTH], n);
      for (int i = 0; i < WIDTH; i++)
        offset = offset * job->bias->dims[i] + index[i] % job->bias->dims[i];
      rows->add(x, burin_element(job->bias, offset * length), 1, length, 1);
      last = MIN(last, length);
    }
    if (job->right >= 0)
      last = CLAMP(position + job->right + 1, 0, last);
    rows->fill(x, job->left >= 0 ? CLAMP(position - job->left, 0, n) : 0, -INFINITY);
    rows->fill(x + last * rows->size, n - last, -INFINITY);
  }
}

static void
normalize_rows(gint64 begin, gint64 end, gpointer data)
{
  const BurinTensor *scores = data;
  const BurinRowLoops *rows = burin_rows_for(scores->dtype);
  gint64 n = scores->dims[WIDTH];
  for (gint64 row = begin; row < end; row++) {
    char *x = burin_element(scores, row * n);
    gint64 n_hidden = 0;
    while (n_hidden < n && rows->get(x, n_hidden) == -INFINITY)
      n_hidden++;
    if (n_hidden == n)
      rows->fill(x, n, 0);
    else
      rows->softmax(x, x, n, FALSE);
  }
}

static void
for_each_row(BurinTensor *scores, BurinRangeFunc func, gpointer data)
{
  if (scores->count > 0)
    burin_parallel_for(scores->count / scores->dims[WIDTH], 4 * scores->dims[WIDTH], func, data);
}

static void
show_stage(BurinCall *c, const BurinTensor *scores, int stage)
{
  if (burin_wants_output(c, 3) && burin_setting_int(c, "qk_matmul_output_mode") == stage)
    burin_dtype_convert(scores->dtype, scores->data, c->out[3].dtype, burin_output(c, 3)->data,
                        scores->count);
}

static void
attention(BurinCall *c)
{
  enum { PRODUCT, CAPPED, MASKED, NORMALIZED };
  BurinTensor *scores = score(c, with_past(c, K));
  const BurinRowLoops *rows = burin_rows_for(scores->dtype);
  show_stage(c, scores, PRODUCT);
  double cap = burin_setting_float(c, "softcap");
  if (cap != 0) {
    BurinActivation capping = burin_find_activation(c, "ScaledTanh", scores->dtype);
    capping.parameters[0] = cap;
    capping.parameters[1] = 1 / cap;
    burin_activate(capping, scores->data, scores->data, scores->count);
  }
  show_stage(c, scores, CAPPED);
  for_each_row(
      scores, mask_rows,
      &(Masking){
          .scores = scores,
          .bias = read_mask(c, rows, scores->dims[WIDTH]),
          .valid_keys = burin_read(c, VALID_KEYS, BURIN_DTYPE_INT64),
          .past = burin_has_input(c, PAST_KEY) ? c->in[PAST_KEY].dims[LENGTH].value : -1,
          .left = MIN(burin_setting_int_or(c, "left_window_size", -1), BURIN_MAX_ELEMENTS),
          .right = burin_setting_int(c, "is_causal")
                       ? 0
                       : MIN(burin_setting_int_or(c, "right_window_size", -1), BURIN_MAX_ELEMENTS),
      });
  show_stage(c, scores, MASKED);
  for_each_row(scores, normalize_rows, scores);
  show_stage(c, scores, NORMALIZED);
  weigh_values(c, scores, with_past(c, V));
}

static const char *const modifiers[] = {"score_mod", "prob_mod"};

static BurinDType
score_type(BurinCall *c)
{
  BurinDType dtype =
      burin_setting_dtype_or(c, "softmax_precision", burin_working_type(c->in[Q].dtype));
  burin_require(c, !dtype || burin_dtype_is_float(dtype), _("the output cannot be of type %s"),
                burin_dtype_name(dtype));
  return dtype;
}

static void
flex_rule(BurinCall *c)
{
  BurinDim scores[4];
  measure_attention(c, 4, scores);
  BurinType *type = burin_own_type(c, burin_type_new_tensor(score_type(c), 4, scores));
  for (int i = 0; i < 2; i++)
    if (burin_setting(c, modifiers[i]))
      burin_infer_body(c, burin_setting_graph(c, modifiers[i], 1, 1), &type);
}

typedef struct {
  int stage;
  BurinTensor *scores;
} Flex;

static void
flex(BurinCall *c)
{
  Flex *state = c->state;
  if (state == NULL) {
    BurinDim dims[4];
    measure_attention(c, 4, dims);
    state = c->state = burin_new(c, Flex, 1);
    *state = (Flex){.stage = 0, .scores = score(c, burin_tensor(c, K))};
  } else {
    BurinTensor *result = burin_datum_as_tensor(c->results[0]);
    burin_require(c,
                  result && result->dtype == state->scores->dtype && result->rank == 4 &&
                      memcmp(result->dims, state->scores->dims, 4 * sizeof(gint64)) == 0,
                  _("“%s” must keep the type and shape of its input"), modifiers[state->stage - 1]);
    state->scores = burin_temporary(c, burin_working_type(result->dtype), 4, result->dims);
    burin_dtype_convert(result->dtype, result->data, state->scores->dtype, state->scores->data,
                        result->count);
  }
  while (state->stage < 2) {
    if (state->stage == 1)
      for_each_row(state->scores, normalize_rows, state->scores);
    const char *name = modifiers[state->stage++];
    if (burin_setting(c, name)) {
      state->scores = burin_converted(c, state->scores, score_type(c));
      burin_enter_graph(c, burin_setting_graph(c, name, 1, 1), (BurinDatum **)&state->scores, -1);
      return;
    }
  }
  weigh_values(c, state->scores, burin_tensor(c, V));
}

static void
rotary_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, 0, 3, 4);
  BurinDim width = x->rank == 4 ? x->dims[3]
                                : burin_divide_exactly(c, x->dims[2],
                                                       burin_dim(burin_setting_int(c, "num_heads")),
                                                       N_("the hidden size"));
  BurinDim turned = burin_setting_int(c, "rotary_embedding_dim")
                        ? burin_dim(burin_setting_int(c, "rotary_embedding_dim"))
                        : width;
  burin_require(c, burin_dim_less(width, turned) != BURIN_YES,
                _("more elements are to be rotated than a head has"));
  BurinDim half = burin_divide_exactly(c, turned, burin_dim(2), N_("the rotated elements"));
  BurinDim places[] = {x->dims[0], x->dims[x->rank - 2], half};
  int rank = burin_has_input(c, 3) ? 2 : 3;
  burin_match_sizes(c, burin_dims(c, 1, rank)[rank - 1], half,
                    N_("the width of the caches and half that of the rotation"));
  burin_expect(c, 2, rank, burin_dims(c, 1, rank));
  burin_expect_broadcast(c, rank == 2 ? 3 : 1, rank, places);
}

static void
rotary(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  BurinTensor *cache = burin_tensor(c, 1);
  BurinTensor *places = burin_has_input(c, 3) ? burin_tensor(c, 3) : cache;
  const float *x = burin_read(c, 0, BURIN_DTYPE_FLOAT32);
  const float *cosines = burin_read(c, 1, BURIN_DTYPE_FLOAT32);
  const float *sines = burin_read(c, 2, BURIN_DTYPE_FLOAT32);
  gint64 heads = y->rank == 4 ? y->dims[1] : burin_setting_int(c, "num_heads");
  gint64 length = y->dims[y->rank - 2];
  gint64 width = y->count / y->dims[0] / heads / length;
  gint64 half = cache->dims[cache->rank - 1];
  gint64 step = burin_setting_int(c, "interleaved") ? 2 : 1;
  gint64 gap = step == 2 ? 1 : half;
  gint64 n_samples = places->rank > 1 ? places->dims[0] : 1;
  gint64 n_places = places->rank ? places->dims[places->rank > 1] : 1;
  float *target = memcpy(y->data, x, y->count * sizeof *x);
  for (gint64 row = 0; row < y->count / width; row++, x += width, target += width) {
    gint64 t = (y->rank == 4 ? row : row / heads) % length;
    gint64 place = row / heads / length % n_samples * n_places + t % n_places;
    if (places != cache)
      place = burin_checked_index(c, ((gint64 *)places->data)[place], cache->dims[0]);
    for (gint64 i = 0; i < half; i++) {
      float a = x[i * step];
      float b = x[i * step + gap];
      float cosine = cosines[place * half + i];
      float sine = sines[place * half + i];
      target[i * step] = cosine * a - sine * b;
      target[i * step + gap] = sine * a + cosine * b;
    }
  }
}

const BurinOperator burin_attention_operators[] = {
    {"Attention", attention_rule, attention, BURIN_MULTIPLIES},
    {"FlexAttention", flex_rule, flex, BURIN_MULTIPLIES | BURIN_RUNS_GRAPHS},
    {"RotaryEmbedding", rotary_rule, rotary},
    {NULL},
};
