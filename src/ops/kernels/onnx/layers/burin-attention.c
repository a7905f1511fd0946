/* Scaled dot-product attention, plain and with subgraphs that change its scores. */

#include "ops/kernels/onnx/layers/burin-attention.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

enum { Q, K, V, MASK, PAST_KEY, PAST_VALUE, VALID_KEYS };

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
  dims[BURIN_AXIS_BATCH] = x[0];
  dims[BURIN_AXIS_HEADS] = burin_dim(burin_setting_int(c, name));
  dims[BURIN_AXIS_LENGTH] = x[1];
  dims[BURIN_AXIS_WIDTH] =
      burin_divide_exactly(c, x[2], dims[BURIN_AXIS_HEADS], N_("the hidden size"));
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
  for (int i = 0; i < BURIN_AXIS_WIDTH; i++)
    k[i] = v[i] = burin_match_sizes(c, k[i], v[i], N_("the sizes of the keys and the values"));
  q[BURIN_AXIS_BATCH] =
      burin_match_sizes(c, q[BURIN_AXIS_BATCH], k[BURIN_AXIS_BATCH], N_("the batch sizes"));
  burin_match_sizes(c, q[BURIN_AXIS_WIDTH], k[BURIN_AXIS_WIDTH],
                    N_("the head sizes of the queries and the keys"));
  burin_divide_exactly(c, q[BURIN_AXIS_HEADS], k[BURIN_AXIS_HEADS], N_("the query heads"));
  burin_require(c, burin_has_input(c, PAST_KEY) == burin_has_input(c, PAST_VALUE),
                _("past keys and past values must be given together"));
  BurinDim past =
      burin_has_input(c, PAST_KEY) ? burin_dims(c, PAST_KEY, 4)[BURIN_AXIS_LENGTH] : burin_dim(0);
  BurinDim total = burin_dim_add(past, k[BURIN_AXIS_LENGTH]);
  for (int i = 0; i < 2; i++) {
    BurinDim width = i ? v[BURIN_AXIS_WIDTH] : k[BURIN_AXIS_WIDTH];
    burin_expect(c, PAST_KEY + i,
                 BURIN_DIMS(k[BURIN_AXIS_BATCH], k[BURIN_AXIS_HEADS], past, width));
    if (1 + i < c->n_outputs)
      burin_set_shape(c, 1 + i, BURIN_DIMS(k[BURIN_AXIS_BATCH], k[BURIN_AXIS_HEADS], total, width));
  }
  if (rank == 4)
    burin_set_shape(c, 0,
                    BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_HEADS], q[BURIN_AXIS_LENGTH],
                               v[BURIN_AXIS_WIDTH]));
  else
    burin_set_shape(c, 0,
                    BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_LENGTH],
                               burin_dim_mul(q[BURIN_AXIS_HEADS], v[BURIN_AXIS_WIDTH])));
  memcpy(scores, q, sizeof q);
  scores[BURIN_AXIS_WIDTH] = total;
  c->multiply_adds = burin_dim_mul(burin_product(4, scores),
                                   burin_dim_add(k[BURIN_AXIS_WIDTH], v[BURIN_AXIS_WIDTH]));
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
      burin_dim_less(scores[BURIN_AXIS_WIDTH], mask->dims[mask->rank - 1]) != BURIN_YES)
    scores[BURIN_AXIS_WIDTH] = mask->dims[mask->rank - 1];
  burin_expect_broadcast(c, MASK, 4, scores);
}

static BurinTensor *
by_head(BurinCall *c, int input)
{
  return burin_split_heads(c, burin_tensor(c, input),
                           burin_setting_int(c, input == Q ? "q_num_heads" : "kv_num_heads"));
}

static BurinTensor *
with_past(BurinCall *c, int input)
{
  BurinTensor *parts[] = {burin_tensor(c, PAST_KEY + input - K), by_head(c, input)};
  BurinTensor *whole = parts[0] ? burin_joined(c, 2, parts, BURIN_AXIS_LENGTH, FALSE) : parts[1];
  if (input < c->n_outputs)
    burin_output_datum(c, input, whole);
  return whole;
}

static double
get_scale(BurinCall *c, const BurinTensor *keys)
{
  return burin_setting_float_or(c, "scale", 1 / sqrt((double)MAX(keys->dims[BURIN_AXIS_WIDTH], 1)));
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

static const BurinKeySpan *
find_spans(BurinCall *c, const BurinTensor *queries, gint64 n_keys)
{
  gboolean has_past = burin_has_input(c, PAST_KEY);
  const gint64 *valid_keys = burin_read(c, VALID_KEYS, BURIN_DTYPE_INT64);
  BurinKeySpan whole = {.n_keys = n_keys,
                        .position = has_past ? c->in[PAST_KEY].dims[BURIN_AXIS_LENGTH].value : 0};
  BurinKeySpan *spans = burin_equal_spans(c, queries->dims[BURIN_AXIS_BATCH], whole);
  for (gint64 i = 0; valid_keys && i < queries->dims[BURIN_AXIS_BATCH]; i++) {
    spans[i].n_keys = CLAMP(valid_keys[i], 0, n_keys);
    if (!has_past)
      spans[i].position = spans[i].n_keys - queries->dims[BURIN_AXIS_LENGTH];
  }
  return spans;
}

static gint64
window_size(BurinCall *c, const char *name)
{
  return MIN(burin_setting_int_or(c, name, BURIN_NO_BOUND), BURIN_MAX_ELEMENTS);
}

static void
attention(BurinCall *c)
{
  BurinTensor *queries = by_head(c, Q);
  BurinTensor *keys = with_past(c, K);
  gint64 stage = burin_setting_int(c, "qk_matmul_output_mode");
  gboolean shows = burin_wants_output(c, 3) && stage >= 0 && stage <= BURIN_SCORES_NORMALIZED;
  burin_attend(
      c,
      &(BurinAttention){
          .queries = queries,
          .keys = keys,
          .values = with_past(c, V),
          .scale = get_scale(c, keys),
          .cap = burin_setting_float(c, "softcap"),
          .biases = {read_mask(c, burin_rows_for(queries->dtype), keys->dims[BURIN_AXIS_LENGTH])},
          .spans = find_spans(c, queries, keys->dims[BURIN_AXIS_LENGTH]),
          .before = window_size(c, "left_window_size"),
          .after = burin_setting_int(c, "is_causal") ? 0 : window_size(c, "right_window_size"),
          .shown = shows ? burin_output(c, 3) : NULL,
          .shown_stage = (BurinScoreStage)stage,
      });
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
    BurinTensor *keys = burin_tensor(c, K);
    *state = (Flex){.scores = burin_score_keys(c, burin_tensor(c, Q), keys, get_scale(c, keys))};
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
      burin_normalize_scores(state->scores, NULL);
    const char *name = modifiers[state->stage++];
    if (burin_setting(c, name)) {
      state->scores = burin_converted(c, state->scores, score_type(c));
      burin_enter_graph(c, burin_setting_graph(c, name, 1, 1), (BurinDatum **)&state->scores, -1);
      return;
    }
  }
  burin_weigh_values(c, state->scores, burin_tensor(c, V));
}

const BurinOperator burin_attention_operators[] = {
    {"Attention", attention_rule, attention, BURIN_MULTIPLIES},
    {"FlexAttention", flex_rule, flex, BURIN_MULTIPLIES | BURIN_RUNS_GRAPHS},
    {NULL},
};
