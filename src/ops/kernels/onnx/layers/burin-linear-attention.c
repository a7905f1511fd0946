/* Attention as a recurrence over one state matrix for each head. */

#include "ops/kernels/burin-kernels.h"

enum { QUERY, KEY, VALUE, PAST, DECAY, BETA };
enum { GATED = 1, DELTA = 2 };
enum { OF_STANDARD, OF_RUNTIME };

typedef struct {
  gint64 queries;
  gint64 keys; /* 0 if unknown */
  gint64 values;
  gint64 outputs;
} Heads;

/* In ONNX Runtime's form either count may be the larger, and the keys' width tells their heads. */
static Heads
count_runtime_heads(BurinCall *c)
{
  gint64 queries = burin_setting_int(c, "q_num_heads");
  gint64 values = burin_setting_int(c, "kv_num_heads");
  burin_require(c, queries > 0 && values > 0 && (queries % values == 0 || values % queries == 0),
                _("the numbers of heads do not fit each other"));
  BurinDim width =
      burin_divide_exactly(c, burin_dims(c, QUERY, 3)[2], burin_dim(queries), N_("the queries"));
  BurinDim keys = burin_divide_exactly(c, burin_dims(c, KEY, 3)[2], width, N_("the keys"));
  gboolean is_known = burin_dim_is_constant(keys);
  burin_require(c, !is_known || (keys.value > 0 && values % keys.value == 0),
                _("the numbers of heads do not fit each other"));
  return (Heads){
      .queries = queries,
      .keys = is_known ? keys.value : 0,
      .values = values,
      .outputs = MAX(queries, values),
  };
}

static Heads
count_heads(BurinCall *c)
{
  if (c->variant == OF_RUNTIME)
    return count_runtime_heads(c);
  gint64 queries = burin_setting_int(c, "q_num_heads");
  gint64 keys = burin_setting_int(c, "kv_num_heads");
  gint64 values = burin_setting_int(c, "v_num_heads");
  burin_require(c,
                queries > 0 && keys > 0 && values >= 0 && queries % keys == 0 &&
                    (values == 0 || (queries == keys && values % keys == 0)),
                _("the numbers of heads do not fit each other"));
  return (Heads){
      .queries = queries,
      .keys = keys,
      .values = values ? values : keys,
      .outputs = values ? values : queries,
  };
}

static void
expect_rates(BurinCall *c, int input, gboolean needed, const BurinDim *x, BurinDim width,
             BurinDim other_width)
{
  burin_require(c, burin_has_input(c, input) == needed, _("input %d does not fit the update rule"),
                input);
  if (!needed)
    return;
  BurinDim actual = burin_dims(c, input, 3)[2];
  burin_expect(
      c, input,
      BURIN_DIMS(x[0], x[1], burin_dim_equal(actual, other_width) == BURIN_NO ? width : actual));
}

static void
linear_rule(BurinCall *c)
{
  Heads heads = count_heads(c);
  int rule = burin_setting_choice(c, "update_rule", "linear gated delta gated_delta");
  c->out[1].dtype = c->in[burin_has_input(c, PAST) ? PAST : QUERY].dtype;
  const BurinDim *q = burin_dims(c, QUERY, 3);
  const BurinDim *v = burin_dims(c, VALUE, 3);
  BurinDim n = burin_dim(heads.values);
  BurinDim key_width = burin_divide_exactly(c, q[2], burin_dim(heads.queries), N_("the queries"));
  BurinDim value_width = burin_divide_exactly(c, v[2], n, N_("the values"));
  if (heads.keys > 0)
    burin_expect(c, KEY, BURIN_DIMS(q[0], q[1], burin_dim_mul(key_width, burin_dim(heads.keys))));
  burin_expect(c, VALUE, BURIN_DIMS(q[0], q[1], v[2]));
  expect_rates(c, DECAY, (rule & GATED) != 0, q, n, burin_dim_mul(n, key_width));
  expect_rates(c, BETA, (rule & DELTA) != 0, q, n, burin_dim(1));
  burin_set_shape(c, 0,
                  BURIN_DIMS(q[0], q[1], burin_dim_mul(value_width, burin_dim(heads.outputs))));
  gint64 window = burin_setting_int(c, "state_window");
  burin_require_supported(c, window == 0, "state_window=%" PRId64, window);
  if (window > 0)
    burin_set_shape(c, 1, BURIN_DIMS(burin_dim(window), q[0], n, key_width, value_width));
  else
    burin_set_shape(c, 1, BURIN_DIMS(q[0], n, key_width, value_width));
  burin_expect(c, PAST, c->out[1].rank, c->out[1].dims);
  if (c->n_outputs > 2) {
    c->out[2].dtype = c->out[1].dtype;
    burin_set_shape(c, 2, BURIN_DIMS(q[0], q[1], n, key_width, value_width));
  }
  BurinDim passes =
      burin_dim_add(burin_dim_mul(n, burin_dim(rule & DELTA ? 2 : 1)), burin_dim(heads.outputs));
  c->multiply_adds = burin_product(BURIN_DIMS(q[0], q[1], key_width, value_width, passes));
}

typedef struct {
  Heads heads;
  const float *inputs[BETA + 1];
  BurinTensor *y;
  BurinTensor *state;
  BurinTensor *history;
  gint64 n_decays;
  gint64 n_betas;
  float *updates;
  double scale;
} LinearAttentionJob;

static void
run_head(const LinearAttentionJob *job, gint64 unit)
{
  const BurinRowLoops *rows = burin_rows_for(BURIN_DTYPE_FLOAT32);
  const Heads heads = job->heads;
  gint64 height = job->state->dims[2];
  gint64 width = job->state->dims[3];
  gint64 length = job->y->dims[1];
  gint64 head = unit % heads.values;
  gint64 n_readers = heads.outputs / heads.values;
  float *state = (float *)job->state->data + unit * height * width;
  float *update = job->updates + unit * width;
  for (gint64 t = 0, token = unit / heads.values * length; t < length; t++, token++) {
    gint64 slot = token * heads.values + head;
    const float *key = job->inputs[KEY] + slot / (heads.values / heads.keys) * height;
    for (gint64 i = 0; job->inputs[DECAY] && i < height; i++)
      rows->affine(
          state + i * width, state + i * width, width, 0,
          expf(job->inputs[DECAY][job->n_decays == heads.values ? slot : slot * height + i]), 0);
    rows->copy(update, job->inputs[VALUE] + slot * width, 1, width);
    for (gint64 i = 0; job->inputs[BETA] && i < height; i++)
      rows->add(update, state + i * width, 1, width, -key[i]);
    double rate = job->inputs[BETA] ? job->inputs[BETA][job->n_betas == 1 ? token : slot] : 1;
    for (gint64 i = 0; i < height; i++)
      rows->add(state + i * width, update, 1, width, rate * key[i]);
    for (gint64 reader = slot * n_readers; reader < (slot + 1) * n_readers; reader++) {
      const float *query = job->inputs[QUERY] + reader / (heads.outputs / heads.queries) * height;
      for (gint64 i = 0; i < height; i++)
        rows->add(burin_element(job->y, reader * width), state + i * width, 1, width,
                  job->scale * query[i]);
    }
    if (job->history)
      rows->copy(burin_element(job->history, slot * height * width), state, 1, height * width);
  }
}

static void
run_heads(gint64 begin, gint64 end, gpointer job)
{
  for (gint64 unit = begin; unit < end; unit++)
    run_head(job, unit);
}

static void
linear(BurinCall *c)
{
  LinearAttentionJob job = {
      .heads = count_heads(c),
      .y = burin_write(c, 0, BURIN_DTYPE_FLOAT32),
      .state = burin_write(c, 1, BURIN_DTYPE_FLOAT32),
      .history = burin_wants_output(c, 2) ? burin_write(c, 2, BURIN_DTYPE_FLOAT32) : NULL,
      .n_decays = burin_has_input(c, DECAY) ? c->in[DECAY].dims[2].value : 0,
      .n_betas = burin_has_input(c, BETA) ? c->in[BETA].dims[2].value : 0,
  };
  for (int i = 0; i <= BETA; i++)
    job.inputs[i] = burin_read(c, i, BURIN_DTYPE_FLOAT32);
  const gint64 *dims = job.state->dims;
  job.scale = burin_setting_float(c, "scale") != 0 ? burin_setting_float(c, "scale")
                                                   : 1 / sqrt((double)dims[2]);
  burin_fill(job.y, NULL);
  burin_fill(job.state, NULL);
  if (job.state->count == 0)
    return;
  if (job.inputs[PAST])
    memcpy(job.state->data, job.inputs[PAST], burin_tensor_get_bytes(job.state));
  job.updates = burin_new(c, float, dims[0] * dims[1] * dims[3]);
  burin_parallel_for(dims[0] * dims[1], job.y->dims[1] * dims[2] * dims[3], run_heads, &job);
}

const BurinOperator burin_linear_attention_operators[] = {
    {"LinearAttention", linear_rule, linear, BURIN_MULTIPLIES},
    {NULL},
};

const BurinOperator burin_microsoft_linear_attention_operators[] = {
    {"LinearAttention", linear_rule, linear, BURIN_MULTIPLIES, OF_RUNTIME},
    {NULL},
};
