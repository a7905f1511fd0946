/* MultiHeadAttention, and Attention and QAttention, which first project their input. */

#include "ops/kernels/microsoft/attention/burin-transformer.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

enum { Q, K, V, N_PARTS };

BurinDim
burin_setting_heads(BurinCall *c, const char *name)
{
  gint64 n_heads = burin_setting_int(c, name);
  burin_require(c, n_heads > 0 && n_heads <= G_MAXINT,
                _("attribute “%s” holds %" PRId64 ", which is out of range"), name, n_heads);
  return burin_dim(n_heads);
}

double
burin_setting_scale(BurinCall *c, const BurinTensor *queries)
{
  double scale = burin_setting_float(c, "scale");
  return scale != 0 ? scale : 1 / sqrt((double)MAX(queries->dims[BURIN_AXIS_WIDTH], 1));
}

void
burin_expect_score_bias(BurinCall *c, int input, const BurinDim *scores)
{
  burin_expect(c, input,
               BURIN_DIMS(burin_dim_unknown(), burin_dim_unknown(), scores[BURIN_AXIS_LENGTH],
                          scores[BURIN_AXIS_WIDTH]));
  burin_expect_broadcast(c, input, 4, scores);
}

BurinTensor *
burin_less_zero_point(BurinCall *c, BurinTensor *x, int zero_point)
{
  BurinTensor *y = burin_temporary(c, BURIN_DTYPE_FLOAT32, x->rank, x->dims);
  burin_dtype_convert(x->dtype, x->data, y->dtype, y->data, x->count);
  if (burin_has_input(c, zero_point)) {
    /* A copy, since zero points are integers. */
    BurinTensor *shifts = burin_converted(c, burin_tensor(c, zero_point), y->dtype);
    burin_rows_for(y->dtype)->affine(shifts->data, shifts->data, shifts->count, 0, -1, 0);
    burin_combine(BURIN_ADD, y, y, shifts);
  }
  return y;
}

/* A mask of one axis has each sample's number of keys. After them may come each one's first key,
 * or 2 × samples + 2 offsets that say nothing more. Other masks have a flag for each key. */
static void
expect_mask(BurinCall *c, int input, const BurinDim *scores)
{
  if (!burin_has_input(c, input) || c->in[input].rank < 0)
    return;
  const BurinOperand *mask = burin_ranked(c, input, 1, 4);
  BurinDim batch = scores[BURIN_AXIS_BATCH];
  BurinDim twice = burin_dim_add(batch, batch);
  BurinDim with_offsets = burin_dim_add(burin_dim_add(twice, batch), burin_dim(2));
  burin_require_supported(c, mask->rank < 4, "rank(mask)=4");
  if (mask->rank == 1 && burin_dim_equal(mask->dims[0], twice) == BURIN_NO &&
      burin_dim_equal(mask->dims[0], with_offsets) == BURIN_NO)
    burin_expect(c, input, 1, &batch);
  if (mask->rank == 2)
    burin_expect_broadcast(c, input, BURIN_DIMS(batch, scores[BURIN_AXIS_WIDTH]));
  if (mask->rank == 3)
    burin_expect(c, input, BURIN_DIMS(batch, scores[BURIN_AXIS_LENGTH], scores[BURIN_AXIS_WIDTH]));
}

/* The mask as numbers to add. Masked keys keep a finite score, so that a sample without any others
 * attends to them. */
static BurinTensor *
read_mask(BurinCall *c, int input, gint64 n_samples, gint64 n_keys)
{
  BurinTensor *mask = burin_converted(c, burin_tensor(c, input), BURIN_DTYPE_INT64);
  /* One flag for all keys moves all scores alike. */
  if (mask == NULL || (mask->rank == 2 && mask->dims[1] == 1))
    return NULL;
  const gint64 *entries = mask->data;
  float penalty = (float)burin_setting_float_or(c, "mask_filter_value", -10000);
  gint64 dims[] = {mask->rank == 1 ? n_samples : mask->dims[0], 1,
                   mask->rank == 3 ? mask->dims[1] : 1, n_keys};
  BurinTensor *bias = burin_temporary(c, BURIN_DTYPE_FLOAT32, 4, dims);
  gboolean has_starts = mask->count == 2 * n_samples;
  for (gint64 i = 0; i < bias->count; i++) {
    gint64 sample = i / n_keys;
    gint64 key = i % n_keys;
    gboolean is_seen = mask->rank > 1 ? entries[i] > 0
                                      : key < entries[sample] &&
                                            (!has_starts || key >= entries[n_samples + sample]);
    ((float *)bias->data)[i] = is_seen ? 0 : penalty;
  }
  return bias;
}

/* @parts are the queries, and the keys and values with their past. */
static BurinAttention
describe_attention(BurinCall *c, BurinTensor *const *parts, int mask, BurinTensor *bias)
{
  gint64 n_samples = parts[Q]->dims[BURIN_AXIS_BATCH];
  gint64 n_keys = parts[K]->dims[BURIN_AXIS_LENGTH];
  BurinKeySpan span = {.n_keys = n_keys, .position = n_keys - parts[Q]->dims[BURIN_AXIS_LENGTH]};
  return (BurinAttention){
      .queries = parts[Q],
      .keys = parts[K],
      .values = parts[V],
      .scale = burin_setting_scale(c, parts[Q]),
      .biases = {read_mask(c, mask, n_samples, n_keys), bias},
      .spans = burin_equal_spans(c, n_samples, span),
      .before = BURIN_NO_BOUND,
      .after = burin_setting_int(c, "unidirectional") == 1 ? 0 : BURIN_NO_BOUND,
  };
}

static BurinTensor *
after_past(BurinCall *c, BurinTensor *past, BurinTensor *x)
{
  return past ? burin_joined(c, 2, (BurinTensor *[]){past, x}, BURIN_AXIS_LENGTH, FALSE) : x;
}

enum { BIAS = N_PARTS, KEY_MASK, SCORE_BIAS, PAST_KEY, PAST_VALUE, PAST_LENGTH, BEAMS };
enum { SCORES_OUTPUT = 3 };

/* The sizes of the queries, keys or values by head, from the input that holds them. */
static void
measure_part(BurinCall *c, int part, BurinDim dims[4])
{
  int input = part;
  while (!burin_has_input(c, input))
    input--;
  const BurinOperand *x = &c->in[input];
  BurinDim heads = burin_setting_heads(c, "num_heads");
  int rank = x->rank < 0 ? 3 : burin_ranked(c, input, 3, 5)->rank;
  const BurinDim *sizes = burin_dims(c, input, rank);
  if (rank < 5 && x->rank >= 0)
    burin_require_input(c, part);
  burin_require_supported(c, rank < 5, "rank(%s)=5", input == Q ? "query" : "key");
  dims[BURIN_AXIS_BATCH] = sizes[0];
  dims[BURIN_AXIS_HEADS] = heads;
  dims[BURIN_AXIS_LENGTH] = sizes[rank == 4 ? 2 : 1];
  dims[BURIN_AXIS_WIDTH] =
      rank == 3 ? burin_divide_exactly(c, sizes[2], heads, N_("the hidden size")) : sizes[rank - 1];
  if (rank == 4)
    burin_expect(c, input, 4, dims);
}

static void
multi_head_rule(BurinCall *c)
{
  BurinDim q[4];
  BurinDim k[4];
  BurinDim v[4];
  measure_part(c, Q, q);
  measure_part(c, K, k);
  measure_part(c, V, v);
  for (int i = 0; i < BURIN_AXIS_WIDTH; i++)
    k[i] = burin_match_sizes(c, k[i], v[i], N_("the sizes of the keys and the values"));
  q[BURIN_AXIS_BATCH] =
      burin_match_sizes(c, q[BURIN_AXIS_BATCH], k[BURIN_AXIS_BATCH], N_("the batch sizes"));
  k[BURIN_AXIS_WIDTH] = burin_match_sizes(c, q[BURIN_AXIS_WIDTH], k[BURIN_AXIS_WIDTH],
                                          N_("the head sizes of the queries and the keys"));
  burin_set_shape(c, 0,
                  BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_LENGTH],
                             burin_dim_mul(q[BURIN_AXIS_HEADS], v[BURIN_AXIS_WIDTH])));
  burin_require(c, burin_has_input(c, PAST_KEY) == burin_has_input(c, PAST_VALUE),
                _("past keys and past values must be given together"));
  gboolean has_past = burin_has_input(c, PAST_KEY);
  gboolean shares_buffer = has_past && burin_has_input(c, PAST_LENGTH);
  BurinDim past = has_past ? burin_dims(c, PAST_KEY, 4)[BURIN_AXIS_LENGTH] : burin_dim(0);
  BurinDim total =
      burin_dim_add(shares_buffer ? burin_scalar_dim(c, PAST_LENGTH) : past, k[BURIN_AXIS_LENGTH]);
  for (int i = 0; i < 2; i++) {
    BurinDim width = i ? v[BURIN_AXIS_WIDTH] : k[BURIN_AXIS_WIDTH];
    burin_expect(c, PAST_KEY + i,
                 BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_HEADS], past, width));
    burin_set_shape(
        c, K + i,
        BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_HEADS], shares_buffer ? past : total, width));
  }
  const BurinDim *scores = burin_set_shape(
      c, SCORES_OUTPUT,
      BURIN_DIMS(q[BURIN_AXIS_BATCH], q[BURIN_AXIS_HEADS], q[BURIN_AXIS_LENGTH], total));
  c->out[SCORES_OUTPUT].dtype = c->in[Q].dtype;
  BurinDim widths = burin_dim_add(k[BURIN_AXIS_WIDTH], v[BURIN_AXIS_WIDTH]);
  c->multiply_adds = burin_dim_mul(burin_product(4, scores), widths);
  burin_require_supported(c,
                          !burin_has_input(c, BEAMS) ||
                              (c->in[BEAMS].rank == 3 && burin_dim_is(c->in[BEAMS].dims[1], 1)),
                          "cache_indirection, beam_width>1");
  burin_require_supported(c, !has_past || c->in[K].rank == 3, "past_key, rank(key)=4");
  /* ONNX Runtime then overlooks the past, which cannot be what the author meant. */
  burin_require_supported(c, !has_past || (burin_wants_output(c, 1) && burin_wants_output(c, 2)),
                          "past_key, present_key=\"\"");
  /* Nothing says where the queries lie among keys of another sequence. */
  burin_require_supported(c,
                          burin_setting_int(c, "unidirectional") != 1 ||
                              burin_dim_is(q[BURIN_AXIS_LENGTH], 1) ||
                              burin_dim_same(q[BURIN_AXIS_LENGTH], k[BURIN_AXIS_LENGTH]),
                          "unidirectional=1, kv_sequence_length≠sequence_length");
  burin_expect(
      c, BIAS,
      BURIN_DIMS(burin_dim_mul(q[BURIN_AXIS_HEADS], burin_dim_add(widths, k[BURIN_AXIS_WIDTH]))));
  expect_mask(c, KEY_MASK, scores);
  burin_expect_score_bias(c, SCORE_BIAS, scores);
}

/* Returns the keys or values to attend to, and writes the present. With a past length the past is a
 * buffer, whose other rows stay. */
static BurinTensor *
extend_cache(BurinCall *c, int part, BurinTensor *rows)
{
  BurinTensor *past = burin_working_input(c, PAST_KEY + part - K);
  BurinTensor *rest = NULL;
  if (past && burin_has_input(c, PAST_LENGTH)) {
    gint64 n_old = burin_index_or(c, PAST_LENGTH, 0);
    gint64 end = n_old + rows->dims[BURIN_AXIS_LENGTH];
    gint64 capacity = past->dims[BURIN_AXIS_LENGTH];
    burin_require(c, n_old >= 0 && end <= capacity,
                  _("index %" PRId64 " is out of range for size %" PRId64),
                  n_old < 0 ? n_old : end - 1, capacity);
    rest = burin_sliced(c, past, BURIN_AXIS_LENGTH, end, capacity - end);
    past = burin_sliced(c, past, BURIN_AXIS_LENGTH, 0, n_old);
  }
  BurinTensor *whole = after_past(c, past, rows);
  if (burin_wants_output(c, part))
    burin_output_datum(
        c, part, burin_converted(c, rest ? after_past(c, whole, rest) : whole, c->out[part].dtype));
  return whole;
}

static void
multi_head(BurinCall *c)
{
  gint64 n_heads = burin_setting_int(c, "num_heads");
  BurinTensor *bias = burin_working_input(c, BIAS);
  BurinTensor *parts[N_PARTS];
  gint64 offset = 0;
  for (int i = 0; i < N_PARTS; i++) {
    BurinTensor *x = burin_working_input(c, i);
    gint64 width = x->rank == 3 ? x->dims[2] : n_heads * x->dims[BURIN_AXIS_WIDTH];
    /* Keys and values that come by head are a cache, which has had its bias. */
    if (bias && x->rank == 3) {
      BurinTensor *sum = burin_temporary(c, x->dtype, x->rank, x->dims);
      burin_combine(BURIN_ADD, sum, x, burin_sliced(c, bias, 0, offset, width));
      x = sum;
    }
    offset += width;
    parts[i] = burin_split_heads(c, x, n_heads);
  }
  for (int i = K; i <= V; i++)
    parts[i] = extend_cache(c, i, parts[i]);
  BurinAttention attention = describe_attention(c, parts, KEY_MASK, burin_tensor(c, SCORE_BIAS));
  attention.shown = burin_wants_output(c, SCORES_OUTPUT) ? burin_output(c, SCORES_OUTPUT) : NULL;
  attention.shown_stage = BURIN_SCORES_MASKED;
  burin_attend(c, &attention);
}

enum { X, WEIGHTS, PROJECTION_BIAS };
enum { X_SCALE = 3, WEIGHT_SCALE, X_ZERO_POINT = 6, WEIGHT_ZERO_POINT };
enum { PLAIN, QUANTIZED };

static const struct {
  int mask;
  int past;
} projecting_inputs[] = {[PLAIN] = {.mask = 3, .past = 4}, [QUANTIZED] = {.mask = 5, .past = 8}};

enum { PLAIN_SCORE_BIAS = 5 };

/* How many columns of the weights make the queries, the keys and the values. */
static void
measure_projections(BurinCall *c, BurinDim widths[N_PARTS])
{
  BurinDim columns = burin_dims(c, WEIGHTS, 2)[1];
  BurinInts sizes = burin_setting_ints(c, "qkv_hidden_sizes");
  burin_require(c, sizes.n == 0 || sizes.n == N_PARTS,
                _("attribute “%s” has %d entries, but needs %d"), "qkv_hidden_sizes", sizes.n,
                N_PARTS);
  for (int i = 0; i < sizes.n; i++)
    burin_require(c, sizes.at[i] > 0 && sizes.at[i] <= G_MAXINT,
                  _("attribute “%s” holds %" PRId64 ", which is out of range"), "qkv_hidden_sizes",
                  sizes.at[i]);
  for (int i = 0; i < N_PARTS; i++)
    widths[i] = sizes.n
                    ? burin_dim(sizes.at[i])
                    : burin_divide_exactly(c, columns, burin_dim(N_PARTS), N_("the hidden size"));
  burin_match_sizes(c, widths[Q], widths[K], N_("the head sizes of the queries and the keys"));
  if (sizes.n)
    burin_match_sizes(c, columns, burin_dim(sizes.at[Q] + sizes.at[K] + sizes.at[V]),
                      N_("the channels"));
}

static void
projecting_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, X, 3);
  const BurinDim *weights = burin_dims(c, WEIGHTS, 2);
  BurinDim heads = burin_setting_heads(c, "num_heads");
  BurinDim widths[N_PARTS];
  measure_projections(c, widths);
  burin_set_shape(c, 0, BURIN_DIMS(x[0], x[1], widths[V]));
  BurinDim inner = burin_match_sizes(c, weights[0], x[2], N_("the inner sizes"));
  BurinDim key_width = burin_divide_exactly(c, widths[K], heads, N_("the hidden size"));
  BurinDim value_width = burin_divide_exactly(c, widths[V], heads, N_("the hidden size"));
  burin_expect(c, PROJECTION_BIAS, 1, weights + 1);

  int past_input = projecting_inputs[c->variant].past;
  gboolean has_past = burin_has_input(c, past_input);
  gboolean shares_buffer = has_past && burin_setting_int(c, "past_present_share_buffer");
  BurinDim past = has_past ? burin_dims(c, past_input, 5)[1 + BURIN_AXIS_LENGTH] : burin_dim(0);
  BurinDim total = shares_buffer ? burin_dim_unknown() : burin_dim_add(past, x[1]);
  burin_set_shape(c, 1,
                  BURIN_DIMS(burin_dim(2), x[0], heads, shares_buffer ? past : total, key_width));
  burin_expect(c, past_input, BURIN_DIMS(burin_dim(2), x[0], heads, past, key_width));
  if (has_past || burin_wants_output(c, 1))
    burin_match_sizes(c, key_width, value_width, N_("the sizes of the keys and the values"));

  BurinDim scores[] = {x[0], heads, x[1], total};
  c->multiply_adds =
      burin_dim_add(burin_product(BURIN_DIMS(x[0], x[1], inner, weights[1])),
                    burin_dim_mul(burin_product(4, scores), burin_dim_add(key_width, value_width)));
  burin_require_supported(c, !shares_buffer, "past_present_share_buffer=1");
  burin_require_supported(c, !burin_setting_int(c, "do_rotary"), "do_rotary=1");
  expect_mask(c, projecting_inputs[c->variant].mask, scores);
  if (c->variant == PLAIN) {
    burin_expect_score_bias(c, PLAIN_SCORE_BIAS, scores);
    return;
  }
  burin_expect_broadcast(c, X_SCALE, BURIN_DIMS(burin_dim(1)));
  burin_expect_broadcast(c, X_ZERO_POINT, BURIN_DIMS(burin_dim(1)));
  burin_expect_broadcast(c, WEIGHT_SCALE, 1, weights + 1);
  burin_expect_broadcast(c, WEIGHT_ZERO_POINT, 1, weights + 1);
}

static BurinTensor *
product_scales(BurinCall *c)
{
  BurinTensor *columns = burin_converted(c, burin_tensor(c, WEIGHT_SCALE), BURIN_DTYPE_FLOAT32);
  BurinTensor *scales = burin_temporary(c, columns->dtype, columns->rank, columns->dims);
  burin_rows_for(scales->dtype)
      ->affine(scales->data, columns->data, scales->count, 0, burin_scalar_or(c, X_SCALE, 1), 0);
  return scales;
}

/* The queries, keys and values side by side. */
static BurinTensor *
project(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, X);
  BurinTensor *weights = burin_tensor(c, WEIGHTS);
  if (c->variant == QUANTIZED) {
    x = burin_less_zero_point(c, x, X_ZERO_POINT);
    weights = burin_less_zero_point(c, weights, WEIGHT_ZERO_POINT);
  }
  BurinTensor *y = burin_temporary(c, BURIN_DTYPE_FLOAT32, 3,
                                   (gint64[]){x->dims[0], x->dims[1], weights->dims[1]});
  if (y->count > 0)
    burin_matmul(y, burin_converted(c, x, y->dtype), burin_converted(c, weights, y->dtype));
  /* Scaling last keeps the sums whole numbers, as an integer product has them. */
  if (c->variant == QUANTIZED)
    burin_combine(BURIN_MULTIPLY, y, y, product_scales(c));
  if (burin_has_input(c, PROJECTION_BIAS))
    burin_combine(BURIN_ADD, y, y, burin_converted(c, burin_tensor(c, PROJECTION_BIAS), y->dtype));
  return y;
}

static void
projecting(BurinCall *c)
{
  BurinTensor *all = project(c);
  BurinTensor *past =
      burin_converted(c, burin_tensor(c, projecting_inputs[c->variant].past), all->dtype);
  BurinTensor *parts[N_PARTS];
  BurinDim widths[N_PARTS];
  gint64 offset = 0;
  measure_projections(c, widths);
  for (int i = 0; i < N_PARTS; i++) {
    parts[i] = burin_split_heads(c, burin_sliced(c, all, 2, offset, widths[i].value),
                                 burin_setting_int(c, "num_heads"));
    offset += widths[i].value;
    if (past && i != Q)
      parts[i] = after_past(c, burin_slice_at(c, past, 0, i - K), parts[i]);
  }
  if (burin_wants_output(c, 1))
    burin_output_datum(c, 1,
                       burin_converted(c, burin_joined(c, 2, parts + K, 0, TRUE), c->out[1].dtype));
  BurinAttention attention =
      describe_attention(c, parts, projecting_inputs[c->variant].mask,
                         c->variant == PLAIN ? burin_tensor(c, PLAIN_SCORE_BIAS) : NULL);
  burin_attend(c, &attention);
}

const BurinOperator burin_multi_head_operators[] = {
    {"Attention", projecting_rule, projecting, BURIN_MULTIPLIES, PLAIN},
    {"MultiHeadAttention", multi_head_rule, multi_head, BURIN_MULTIPLIES},
    {"QAttention", projecting_rule, projecting, BURIN_MULTIPLIES, QUANTIZED},
    {NULL},
};
