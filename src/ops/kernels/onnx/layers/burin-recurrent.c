/* RNN, GRU and LSTM. The input's share of every step is one matrix product, made beforehand. */

#include "ops/kernels/onnx/layers/burin-recurrent.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

/* Each kind is its number of gates. */
enum { RNN = 1, GRU = 3, LSTM = 4 };
enum { X, W, R, BIAS, LENGTHS, INITIAL_H, INITIAL_C, PEEPHOLES };
enum { FORWARD, REVERSE, BIDIRECTIONAL };

static int
get_direction(BurinCall *c)
{
  /* The default of GRU's first version is misspelt. */
  return burin_setting_text_is(c, "direction", "foward")
             ? FORWARD
             : burin_setting_choice(c, "direction", "forward reverse bidirectional");
}

static void
recurrent_rule(BurinCall *c)
{
  int by_batch = burin_setting_int(c, "layout") != 0;
  const BurinDim *x = burin_dims(c, X, 3);
  BurinDim steps = x[by_batch];
  BurinDim batch = x[!by_batch];
  BurinDim hidden = burin_dims(c, R, 3)[2];
  BurinDim directions = burin_dim(get_direction(c) == BIDIRECTIONAL ? 2 : 1);
  if (burin_setting(c, "hidden_size"))
    hidden = burin_match_sizes(c, burin_dim(burin_setting_int(c, "hidden_size")), hidden,
                               N_("hidden_size and the width of R"));
  BurinDim gates = burin_dim_mul(hidden, burin_dim(c->variant));
  BurinDim state[] = {by_batch ? batch : directions, by_batch ? directions : batch, hidden};
  burin_expect(c, W, BURIN_DIMS(directions, gates, x[2]));
  burin_expect(c, R, BURIN_DIMS(directions, gates, hidden));
  burin_expect(c, BIAS, BURIN_DIMS(directions, burin_dim_add(gates, gates)));
  burin_expect(c, LENGTHS, 1, &batch);
  burin_expect(c, INITIAL_H, 3, state);
  burin_expect(c, INITIAL_C, 3, state);
  burin_expect(c, PEEPHOLES, BURIN_DIMS(directions, burin_dim_mul(hidden, burin_dim(3))));
  burin_set_shape(
      c, 0, BURIN_DIMS(x[0], by_batch ? steps : directions, by_batch ? directions : batch, hidden));
  for (int i = 1; i < c->n_outputs; i++)
    burin_set_shape(c, i, 3, state);
  c->multiply_adds =
      burin_product(BURIN_DIMS(steps, batch, directions, gates, burin_dim_add(x[2], hidden)));
}

typedef struct {
  BurinDType dtype;
  const BurinRowLoops *rows;
  gint64 hidden;
  gint64 batch;
  double clip;
  BurinActivation activations[3];
  BurinCall *call;
  BurinGateProduct product;
  /* Of one direction. */
  int direction;
  const char *recurrence;
  const char *recurrent_bias;
  const char *peepholes;
  /* One row for each sample. */
  char *h;
  char *cell;
  char *gates;
  char *spare;
} Layer;

static void
read_activations(BurinCall *c, int direction, BurinActivation *activations)
{
  BurinAttribute *names = burin_setting_attribute(c, "activations");
  int n = c->variant == RNN ? 1 : c->variant - 1;
  int n_used[2] = {0};
  burin_require(c, !names || burin_attribute_get_count(names) >= (guint)(n * (direction + 1)),
                _("attribute “%s” has too few entries"), "activations");
  for (int i = 0; i < n * (direction + 1); i++) {
    const char *name;
    if (names)
      name = burin_attribute_get_string(names, i)->text;
    else if (n > 1 && i % n == 0)
      name = "Sigmoid";
    else
      name = "Tanh";
    BurinActivation *activation = &activations[i % n];
    *activation = burin_find_activation(c, name, burin_working_type(c->in[0].dtype));
    /* Only the functions that take parameters use up entries of these lists. */
    for (int k = 0; k < activation->n_parameters; k++) {
      const BurinSetting *list = burin_setting(c, k ? "activation_beta" : "activation_alpha");
      if (list && n_used[k] < list->count)
        activation->parameters[k] = list->floats[n_used[k]++];
    }
  }
}

static char *
part(const Layer *layer, const void *base, gint64 index)
{
  return (char *)base + index * layer->hidden * layer->rows->size;
}

static void
activate(const Layer *layer, int which, char *y, const char *x, gboolean clipped)
{
  if (clipped && layer->clip < INFINITY) {
    burin_activate(burin_clipping(layer->dtype, -layer->clip, layer->clip), y, x, layer->hidden);
    x = y;
  }
  burin_activate(layer->activations[which], y, x, layer->hidden);
}

static void
combine(const Layer *layer, BurinCombination combination, char *y, const char *a, const char *b)
{
  gint64 size = layer->rows->size;
  burin_combination_loop(combination, layer->dtype)(
      (char *[]){y, (char *)a, (char *)b}, (gint64[]){size, size, size}, layer->hidden, NULL);
}

/* Adds @state × Rᵀ, for @count gates from @first on, to rows that are @n_gates wide. */
static void
recur(const Layer *layer, char *target, int n_gates, const char *state, int first, int count)
{
  burin_gemm((BurinGemm){
      .dtype = layer->dtype,
      .m = layer->batch,
      .n = count * layer->hidden,
      .k = layer->hidden,
      .a = state,
      .b = part(layer, layer->recurrence, first * layer->hidden),
      .c = target,
      .c_pitch = n_gates * layer->hidden,
      .transpose_b = TRUE,
      .accumulate = TRUE,
  });
}

static void
peep(const Layer *layer, char *gates, int gate, const char *cell)
{
  if (layer->peepholes) {
    combine(layer, BURIN_MULTIPLY, layer->spare, part(layer, layer->peepholes, gate), cell);
    combine(layer, BURIN_ADD, part(layer, gates, gate), part(layer, gates, gate), layer->spare);
  }
  activate(layer, 0, part(layer, gates, gate), part(layer, gates, gate), TRUE);
}

static void
step_lstm(const Layer *layer, gboolean coupled)
{
  enum { INPUT, OUTPUT, FORGET, CANDIDATE };
  if (layer->product)
    layer->product(layer->call, R, layer->direction, (float *)layer->gates, (float *)layer->h,
                   layer->batch);
  else
    recur(layer, layer->gates, LSTM, layer->h, 0, LSTM);
  for (gint64 b = 0; b < layer->batch; b++) {
    char *gates = part(layer, layer->gates, b * LSTM);
    char *cell = part(layer, layer->cell, b);
    char *h = part(layer, layer->h, b);
    char *candidate = part(layer, gates, CANDIDATE);
    peep(layer, gates, INPUT, cell);
    if (coupled)
      layer->rows->affine(part(layer, gates, FORGET), gates, layer->hidden, 1, -1, 0);
    else
      peep(layer, gates, FORGET, cell);
    activate(layer, 1, candidate, candidate, TRUE);
    combine(layer, BURIN_MULTIPLY, candidate, candidate, gates);
    combine(layer, BURIN_MULTIPLY, cell, cell, part(layer, gates, FORGET));
    combine(layer, BURIN_ADD, cell, cell, candidate);
    peep(layer, gates, OUTPUT, cell);
    activate(layer, 2, h, cell, FALSE);
    combine(layer, BURIN_MULTIPLY, h, h, part(layer, gates, OUTPUT));
  }
}

static void
step_gru(const Layer *layer, gboolean linear_first)
{
  enum { UPDATE, RESET, CANDIDATE };
  recur(layer, layer->gates, GRU, layer->h, 0, 2);
  for (gint64 b = 0; b < layer->batch; b++) {
    char *gates = part(layer, layer->gates, b * GRU);
    char *spare = part(layer, layer->spare, b);
    for (int gate = UPDATE; gate <= RESET; gate++)
      activate(layer, 0, part(layer, gates, gate), part(layer, gates, gate), TRUE);
    if (linear_first)
      layer->rows->copy(spare, part(layer, layer->recurrent_bias, CANDIDATE), 1, layer->hidden);
    else
      combine(layer, BURIN_MULTIPLY, spare, part(layer, gates, RESET), part(layer, layer->h, b));
  }
  if (linear_first)
    recur(layer, layer->spare, 1, layer->h, CANDIDATE, 1);
  else
    recur(layer, part(layer, layer->gates, CANDIDATE), GRU, layer->spare, CANDIDATE, 1);
  for (gint64 b = 0; b < layer->batch; b++) {
    char *gates = part(layer, layer->gates, b * GRU);
    char *spare = part(layer, layer->spare, b);
    char *h = part(layer, layer->h, b);
    char *candidate = part(layer, gates, CANDIDATE);
    if (linear_first) {
      combine(layer, BURIN_MULTIPLY, spare, spare, part(layer, gates, RESET));
      combine(layer, BURIN_ADD, candidate, candidate, spare);
    }
    activate(layer, 1, candidate, candidate, TRUE);
    layer->rows->add(h, candidate, 1, layer->hidden, -1);
    combine(layer, BURIN_MULTIPLY, h, h, gates);
    combine(layer, BURIN_ADD, h, h, candidate);
  }
}

static void
step(BurinCall *c, const Layer *layer)
{
  if (c->variant == LSTM) {
    step_lstm(layer, burin_setting_int(c, "input_forget") != 0);
  } else if (c->variant == GRU) {
    step_gru(layer, burin_setting_int(c, "linear_before_reset") != 0);
  } else {
    recur(layer, layer->gates, RNN, layer->h, 0, RNN);
    for (gint64 b = 0; b < layer->batch; b++)
      activate(layer, 0, part(layer, layer->h, b), part(layer, layer->gates, b), TRUE);
  }
}

static const gint64 *
read_lengths(BurinCall *c, gint64 batch, gint64 steps)
{
  const gint64 *given = burin_read(c, LENGTHS, BURIN_DTYPE_INT64);
  gint64 *lengths = burin_new(c, gint64, batch);
  for (gint64 b = 0; b < batch; b++) {
    lengths[b] = given ? given[b] : steps;
    burin_require(c, lengths[b] >= 0 && lengths[b] <= steps,
                  _("sequence length %" PRId64 " is out of range"), lengths[b]);
  }
  return lengths;
}

static char *
zero_rows(BurinCall *c, const Layer *layer, gint64 count)
{
  BurinTensor *rows = burin_temporary(c, layer->dtype, 2, (gint64[]){count, layer->hidden});
  burin_fill(rows, NULL);
  return rows->data;
}

/* Returns X × Wᵀ with the biases, and points @layer at the other weights of the direction. */
static char *
project(BurinCall *c, Layer *layer, int direction, gint64 n_rows)
{
  gint64 n_gates = c->variant;
  gint64 width = n_gates * layer->hidden;
  gint64 depth = c->in[X].dims[2].value;
  const char *biases = burin_read(c, BIAS, layer->dtype);
  const char *peepholes = burin_read(c, PEEPHOLES, layer->dtype);
  const char *bias =
      biases ? part(layer, biases, 2 * n_gates * direction) : zero_rows(c, layer, 2 * n_gates);
  layer->direction = direction;
  layer->recurrent_bias = part(layer, bias, n_gates);
  layer->peepholes = peepholes ? part(layer, peepholes, 3 * direction) : NULL;
  char *sums = zero_rows(c, layer, burin_checked_product(c, n_rows, n_gates));
  for (gint64 i = 0; i < n_rows; i++) {
    layer->rows->copy(part(layer, sums, i * n_gates), bias, 1, width);
    layer->rows->add(part(layer, sums, i * n_gates), layer->recurrent_bias, 1,
                     burin_setting_int(c, "linear_before_reset") ? 2 * layer->hidden : width, 1);
  }
  if (layer->product) {
    layer->product(c, W, direction, (float *)sums, burin_read(c, X, layer->dtype), n_rows);
    return sums;
  }
  layer->recurrence = part(layer, burin_read(c, R, layer->dtype), direction * width);
  burin_gemm((BurinGemm){
      .dtype = layer->dtype,
      .m = n_rows,
      .n = width,
      .k = depth,
      .a = burin_read(c, X, layer->dtype),
      .b = part(layer, burin_read(c, W, layer->dtype), direction * n_gates * depth),
      .c = sums,
      .transpose_b = TRUE,
      .accumulate = TRUE,
  });
  return sums;
}

static void
run_direction(BurinCall *c, Layer *layer, int direction, int n_directions)
{
  int by_batch = burin_setting_int(c, "layout") != 0;
  int n_gates = c->variant;
  gint64 steps = c->in[X].dims[by_batch].value;
  gint64 batch = layer->batch;
  gint64 bytes = layer->hidden * layer->rows->size;
  gboolean backward = direction == 1 || get_direction(c) == REVERSE;
  const gint64 *lengths = read_lengths(c, batch, steps);
  /* With time first, the steps that no sample reaches come last, and are left out. */
  gint64 n_reached = by_batch ? steps : 0;
  for (gint64 b = 0; b < batch; b++)
    n_reached = MAX(n_reached, lengths[b]);
  const char *sums = project(c, layer, direction, burin_checked_product(c, n_reached, batch));
  char *states[] = {layer->h, layer->cell};
  char *y = burin_write(c, 0, layer->dtype)->data;
  gint64 state_step = by_batch ? n_directions : 1;
  gint64 first_state = direction * (by_batch ? 1 : batch);
  read_activations(c, direction, layer->activations);
  for (int i = 0; i < 2; i++) {
    const char *initial = burin_read(c, INITIAL_H + i, layer->dtype);
    memset(states[i], 0, batch * bytes);
    for (gint64 b = 0; initial && b < batch; b++)
      memcpy(part(layer, states[i], b), part(layer, initial, first_state + b * state_step), bytes);
  }

  /* Samples that have ended are computed along with the others, and their results dropped. */
  for (gint64 n = 0; n < n_reached; n++) {
    burin_check_cancelled(c);
    for (gint64 b = 0; b < batch; b++) {
      gint64 t = backward ? MAX(lengths[b] - 1 - n, 0) : n;
      memcpy(part(layer, layer->gates, b * n_gates),
             part(layer, sums, (by_batch ? b * steps + t : t * batch + b) * n_gates),
             n_gates * bytes);
    }
    step(c, layer);
    for (gint64 b = 0; b < batch; b++) {
      gint64 t = backward ? lengths[b] - 1 - n : n;
      if (n < lengths[b])
        memcpy(part(layer, y,
                    by_batch ? (b * steps + t) * n_directions + direction
                             : (t * n_directions + direction) * batch + b),
               part(layer, layer->h, b), bytes);
      for (int i = 1; n == lengths[b] - 1 && i < c->n_outputs; i++)
        memcpy(part(layer, burin_write(c, i, layer->dtype)->data, first_state + b * state_step),
               part(layer, states[i - 1], b), bytes);
      /* A product that quantizes would else take its range from these too. */
      if (n >= lengths[b])
        memset(part(layer, layer->h, b), 0, bytes);
    }
  }
}

void
burin_run_recurrent(BurinCall *c, BurinGateProduct product)
{
  BurinDType dtype = burin_working_type(c->in[X].dtype);
  Layer layer = {
      .dtype = dtype,
      .rows = burin_rows_for(dtype),
      .call = c,
      .product = product,
      .hidden = c->out[0].dims[3].value,
      .batch = c->in[X].dims[!burin_setting_int(c, "layout")].value,
      .clip = burin_setting_float_or(c, "clip", INFINITY),
  };
  layer.h = zero_rows(c, &layer, layer.batch);
  layer.cell = zero_rows(c, &layer, layer.batch);
  layer.spare = zero_rows(c, &layer, layer.batch);
  layer.gates = zero_rows(c, &layer, layer.batch * c->variant);
  for (int i = 0; i < c->n_outputs; i++)
    burin_fill(burin_write(c, i, dtype), NULL);
  int n_directions = get_direction(c) == BIDIRECTIONAL ? 2 : 1;
  for (int direction = 0; direction < n_directions; direction++)
    run_direction(c, &layer, direction, n_directions);
}

static void
recurrent(BurinCall *c)
{
  burin_run_recurrent(c, NULL);
}

const BurinOperator burin_recurrent_operators[] = {
    {"RNN", recurrent_rule, recurrent, BURIN_MULTIPLIES, RNN},
    {"GRU", recurrent_rule, recurrent, BURIN_MULTIPLIES, GRU},
    {"LSTM", recurrent_rule, recurrent, BURIN_MULTIPLIES, LSTM},
    {NULL},
};
