/* GroupQueryAttention: a decoder's attention, with its cache and its rotary embedding. */

#include "ops/kernels/microsoft/attention/burin-group-query.h"

enum { SCORES_OUTPUT = 3 };
enum { SHOW_NOTHING, SHOW_SCORES, SHOW_PROBABILITIES };

/* The sizes of the queries and of the new keys, by head. */
static void
measure_heads(BurinCall *c, BurinDim queries[4], BurinDim keys[4])
{
  const BurinDim *x = burin_dims(c, GQA_QUERY, 3);
  BurinDim heads = burin_setting_heads(c, "num_heads");
  BurinDim key_heads = burin_setting_heads(c, "kv_num_heads");
  gboolean is_packed = !burin_has_input(c, GQA_KEY);
  burin_divide_exactly(c, heads, key_heads, N_("the query heads"));
  if (is_packed == burin_has_input(c, GQA_VALUE))
    burin_require_input(c, is_packed ? GQA_KEY : GQA_VALUE);
  BurinDim width = burin_divide_exactly(
      c, x[2], is_packed ? burin_dim(heads.value + 2 * key_heads.value) : heads,
      N_("the hidden size"));
  BurinDim n_keys = is_packed ? x[1] : burin_dims(c, GQA_KEY, 3)[1];
  for (int i = GQA_KEY; i <= GQA_VALUE; i++)
    burin_expect(c, i, BURIN_DIMS(x[0], n_keys, burin_dim_mul(key_heads, width)));
  /* A layer that shares the cache of another brings no keys. */
  burin_require_supported(c, burin_dim_same(n_keys, x[1]) || burin_dim_is(n_keys, 0),
                          "kv_sequence_length≠sequence_length");
  memcpy(queries, (BurinDim[]){x[0], heads, x[1], width}, 4 * sizeof *queries);
  memcpy(keys, (BurinDim[]){x[0], key_heads, n_keys, width}, 4 * sizeof *keys);
}

static void
expect_rotation(BurinCall *c, const BurinDim *queries)
{
  for (int i = GQA_COSINES; i <= GQA_SINES; i++)
    burin_require_input(c, i);
  BurinDim n_pairs = burin_dims(c, GQA_COSINES, 2)[1];
  burin_expect(c, GQA_SINES, BURIN_DIMS(burin_dim_unknown(), n_pairs));
  burin_require(
      c, burin_dim_less(queries[BURIN_AXIS_WIDTH], burin_dim_add(n_pairs, n_pairs)) != BURIN_YES,
      _("more elements are to be rotated than a head has"));
  burin_expect(c, GQA_POSITIONS, BURIN_DIMS(queries[BURIN_AXIS_BATCH], burin_dim_unknown()));
}

static void
decline_other_forms(BurinCall *c)
{
  gint64 shown = burin_setting_int(c, "qk_output");
  gboolean is_windowed = burin_setting_int(c, "sliding_window_cache") == 1;
  burin_require_supported(c, !burin_has_input(c, GQA_QUERY_GAINS), "q_norm_weight");
  burin_require_supported(c, !burin_has_input(c, GQA_KEY_GAINS), "k_norm_weight");
  burin_require_supported(
      c,
      !burin_wants_output(c, SCORES_OUTPUT) ||
          (!is_windowed && (shown == SHOW_SCORES || shown == SHOW_PROBABILITIES)),
      "output_qk, qk_output=%" PRId64 ", sliding_window_cache=%d", shown, is_windowed);
  burin_require_supported(
      c, burin_setting_int(c, "causal") || burin_setting_int(c, "local_window_size") < 0,
      "causal=0, local_window_size");
  burin_require_supported(c, burin_setting_int(c, "local_window_size") != 0, "local_window_size=0");
}

static void
group_query_rule(BurinCall *c)
{
  BurinDim q[4];
  BurinDim k[4];
  measure_heads(c, q, k);
  burin_set_shape(c, 0,
                  BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_LENGTH],
                             burin_dim_mul(q[BURIN_AXIS_HEADS], q[BURIN_AXIS_WIDTH])));
  BurinDim total = burin_scalar_dim(c, GQA_TOTAL_LENGTH);
  burin_require(c, burin_dim_less(total, burin_dim(0)) != BURIN_YES,
                _("the total length is less than that of the queries"));
  burin_cache_rule(c, GQA_KEY, k, total);
  burin_cache_rule(c, GQA_VALUE, k, total);
  const BurinDim *scores = burin_set_shape(
      c, SCORES_OUTPUT,
      BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_HEADS], q[BURIN_AXIS_LENGTH], total));
  c->multiply_adds = burin_dim_mul(burin_product(4, scores),
                                   burin_dim_add(q[BURIN_AXIS_WIDTH], q[BURIN_AXIS_WIDTH]));
  decline_other_forms(c);
  /* Older builders give these lengths a second axis. */
  const BurinOperand *lengths = &c->in[GQA_LAST_POSITIONS];
  if (lengths->rank >= 0)
    burin_match_sizes(c, burin_product(lengths->rank, lengths->dims), q[BURIN_AXIS_BATCH],
                      N_("the batch sizes"));
  burin_expect(c, GQA_QUERY_LENGTHS, 1, q);
  burin_expect(c, GQA_SINKS, 1, q + BURIN_AXIS_HEADS);
  /* The bias may be as wide as the cache's buffer. */
  if (burin_has_input(c, GQA_BIAS)) {
    BurinDim columns = burin_dim_max(burin_dims(c, GQA_BIAS, 4)[BURIN_AXIS_WIDTH], total);
    burin_expect_score_bias(
        c, GQA_BIAS,
        (BurinDim[]){q[BURIN_AXIS_BATCH], q[BURIN_AXIS_HEADS], q[BURIN_AXIS_LENGTH], columns});
  }
  if (burin_setting_int(c, "do_rotary") == 1)
    expect_rotation(c, q);
}

/* Where a run's tokens lie in each sample. */
typedef struct {
  /* Whether they begin their sequences, and so may be padded on the right. */
  gboolean is_prompt;
  gint64 n_columns; /* of the scores */
  BurinCacheStep *steps;
  BurinKeySpan *spans;
} Layout;

static Layout
lay_out(BurinCall *c, gint64 n_samples, gint64 n_queries, gint64 n_keys)
{
  const gint64 *last_positions = burin_read(c, GQA_LAST_POSITIONS, BURIN_DTYPE_INT64);
  const gint64 *query_lengths = burin_read(c, GQA_QUERY_LENGTHS, BURIN_DTYPE_INT64);
  gint64 total = burin_index_or(c, GQA_TOTAL_LENGTH, 0);
  gint64 capacity =
      burin_has_input(c, GQA_PAST_KEY) ? c->in[GQA_PAST_KEY].dims[BURIN_AXIS_LENGTH].value : 0;
  gboolean is_windowed = burin_setting_int(c, "sliding_window_cache") == 1;
  burin_require(c, total >= n_queries || query_lengths,
                _("the total length is less than that of the queries"));
  Layout layout = {
      .is_prompt = total == n_queries && !query_lengths,
      .n_columns = is_windowed ? 0 : total,
      .steps = burin_new(c, BurinCacheStep, n_samples),
      .spans = burin_new(c, BurinKeySpan, n_samples),
  };
  for (gint64 i = 0; i < n_samples; i++) {
    gint64 n_tokens = last_positions[i] + 1;
    gint64 n_own = layout.is_prompt ? n_tokens : n_queries;
    if (query_lengths)
      n_own = query_lengths[i];
    gint64 n_cached = n_keys > 0 ? n_tokens - n_own : n_tokens;
    burin_require(
        c, n_own >= 0 && n_own <= MIN(n_queries, n_tokens) && n_tokens <= total,
        _("sample %" PRId64 " cannot have %" PRId64 " tokens, of which %" PRId64 " are new"), i,
        n_tokens, n_own);
    gint64 n_old = burin_cache_count_rows(c, n_cached);
    gint64 n_dropped = n_cached - n_old;
    burin_require(c, n_old <= capacity,
                  _("sample %" PRId64 " needs %" PRId64 " past tokens, but the cache has %" PRId64),
                  i, n_old, capacity);
    /* A prompt's padding goes into the cache too, unless that would push tokens out. */
    gint64 n_new = layout.is_prompt && !is_windowed ? n_keys : MIN(n_own, n_keys);
    layout.steps[i] = (BurinCacheStep){.n_old = n_old, .n_new = n_new, .n_tokens = n_tokens};
    layout.spans[i] = (BurinKeySpan){
        .n_keys = n_tokens - n_dropped,
        .position = n_tokens - n_own - n_dropped,
        .first_column = n_dropped,
    };
    layout.n_columns = MAX(layout.n_columns, layout.spans[i].n_keys);
  }
  return layout;
}

static const gint64 *
find_positions(BurinCall *c, const Layout *layout, gint64 n_samples, gint64 length)
{
  BurinTensor *given = burin_tensor(c, GQA_POSITIONS);
  if (given && !layout->is_prompt) {
    burin_expect(c, GQA_POSITIONS, BURIN_DIMS(burin_dim(n_samples), burin_dim(length)));
    return given->data;
  }
  /* Of a prompt's positions only the very first counts. */
  gint64 start = given && given->count > 0 ? MIN(burin_tensor_get_int(given, 0), G_MAXINT) : 0;
  gint64 *positions = burin_new(c, gint64, n_samples * length);
  for (gint64 i = 0; i < n_samples * length; i++) {
    BurinKeySpan span = layout->spans[i / length];
    gint64 place = span.position + i % length;
    /* Padding after a cache may reach past the end of the tables. */
    gboolean is_used = layout->is_prompt || place < span.n_keys;
    positions[i] = is_used ? start + span.first_column + place : 0;
  }
  return positions;
}

static void
rotate(BurinCall *c, const Layout *layout, BurinTensor **parts)
{
  const gint64 *dims = parts[GQA_QUERY]->dims;
  gint64 count = dims[BURIN_AXIS_BATCH] * dims[BURIN_AXIS_LENGTH];
  const gint64 *positions =
      find_positions(c, layout, dims[BURIN_AXIS_BATCH], dims[BURIN_AXIS_LENGTH]);
  BurinRotation rotation = {
      .cosines = burin_angles_at(c, GQA_COSINES, count, positions),
      .sines = burin_angles_at(c, GQA_SINES, count, positions),
      .interleaved = burin_setting_int(c, "rotary_interleaved") == 1,
  };
  for (int i = GQA_QUERY; i <= GQA_KEY; i++) {
    BurinTensor *turned = burin_temporary(c, parts[i]->dtype, 4, parts[i]->dims);
    burin_rotate(turned, parts[i], turned->dims[BURIN_AXIS_HEADS], &rotation);
    parts[i] = turned;
  }
}

/* The queries, keys or values of this run, by head. */
static BurinTensor *
read_part(BurinCall *c, int part)
{
  gint64 n_queries = burin_setting_int(c, "num_heads");
  gint64 n_keys = burin_setting_int(c, "kv_num_heads");
  gint64 n_heads = part == GQA_QUERY ? n_queries : n_keys;
  if (burin_has_input(c, GQA_KEY))
    return burin_split_heads(c, burin_working_input(c, part), n_heads);
  BurinTensor *packed = burin_tensor(c, GQA_QUERY);
  gint64 width = packed->dims[2] / (n_queries + 2 * n_keys);
  gint64 first = part == GQA_QUERY ? 0 : n_queries + (part - GQA_KEY) * n_keys;
  BurinTensor *x = burin_sliced(c, packed, 2, first * width, n_heads * width);
  return burin_split_heads(c, burin_converted(c, x, BURIN_DTYPE_FLOAT32), n_heads);
}

static const double *
read_sinks(BurinCall *c, gint64 n_heads)
{
  if (!burin_has_input(c, GQA_SINKS) && burin_setting_int(c, "smooth_softmax") == 1)
    return burin_new0(c, double, n_heads);
  return burin_read(c, GQA_SINKS, BURIN_DTYPE_FLOAT64);
}

static void
zero_hidden_scores(BurinTensor *shown)
{
  float *scores = shown->data;
  for (gint64 i = 0; i < shown->count; i++)
    scores[i] = scores[i] == -INFINITY ? 0 : scores[i];
}

static void
group_query(BurinCall *c)
{
  BurinTensor *parts[] = {read_part(c, GQA_QUERY), read_part(c, GQA_KEY), read_part(c, GQA_VALUE)};
  const gint64 *dims = parts[GQA_QUERY]->dims;
  Layout layout = lay_out(c, dims[BURIN_AXIS_BATCH], dims[BURIN_AXIS_LENGTH],
                          parts[GQA_KEY]->dims[BURIN_AXIS_LENGTH]);
  gint64 window = MIN(burin_setting_int(c, "local_window_size"), BURIN_MAX_ELEMENTS);
  if (burin_setting_int(c, "do_rotary") == 1)
    rotate(c, &layout, parts);
  BurinAttention attention = {
      .queries = parts[GQA_QUERY],
      .keys = burin_cache_extend(c, GQA_KEY, parts[GQA_KEY], layout.steps, layout.n_columns),
      .values = burin_cache_extend(c, GQA_VALUE, parts[GQA_VALUE], layout.steps, layout.n_columns),
      .scale = burin_setting_scale(c, parts[GQA_QUERY]),
      .cap = MAX(burin_setting_float(c, "softcap"), 0),
      .biases = {burin_tensor(c, GQA_BIAS)},
      .spans = layout.spans,
      .before = window > 0 ? window - 1 : BURIN_NO_BOUND,
      .after = burin_setting_int(c, "causal") ? 0 : BURIN_NO_BOUND,
      .sinks = read_sinks(c, dims[BURIN_AXIS_HEADS]),
      .shown = burin_wants_output(c, SCORES_OUTPUT)
                   ? burin_write(c, SCORES_OUTPUT, BURIN_DTYPE_FLOAT32)
                   : NULL,
      .shown_stage = burin_setting_int(c, "qk_output") == SHOW_SCORES ? BURIN_SCORES_MASKED
                                                                      : BURIN_SCORES_NORMALIZED,
  };
  /* What a window shows to padding is not defined. ONNX Runtime has one way for plain float32
   * attention and one for the rest, and following it lets whole outputs be compared. */
  attention.clamps_positions = attention.cap > 0 || attention.sinks || attention.shown ||
                               c->in[GQA_QUERY].dtype != BURIN_DTYPE_FLOAT32;
  burin_attend(c, &attention);
  if (attention.shown)
    zero_hidden_scores(attention.shown);
}

const BurinOperator burin_group_query_operators[] = {
    {"GroupQueryAttention", group_query_rule, group_query, BURIN_MULTIPLIES},
    {NULL},
};
