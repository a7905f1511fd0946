/* Operators that copy elements in a regular pattern, whatever their type. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

static gsize
size_of(const BurinTensor *tensor)
{
  return burin_dtype_size(tensor->dtype);
}

static void
get_permutation(BurinCall *c, int rank, int *order)
{
  BurinInts given = burin_setting_ints(c, "perm");
  burin_require(c, given.n == 0 || given.n == rank, _("the permutation has %d entries for rank %d"),
                given.n, rank);
  burin_axis_set(c, given, rank);
  for (int i = 0; i < rank; i++)
    order[i] = given.n ? burin_axis(c, given.at[i], rank) : rank - 1 - i;
}

static void
transpose_rule(BurinCall *c)
{
  int rank = c->in[0].rank < 0 && burin_setting_ints(c, "perm").n ? burin_setting_ints(c, "perm").n
                                                                  : burin_shaped(c, 0)->rank;
  int order[BURIN_MAX_RANK];
  get_permutation(c, rank, order);
  BurinDim *dims = burin_set_shape(c, 0, rank, NULL);
  const BurinDim *own = burin_dims(c, 0, rank);
  for (int i = 0; i < rank; i++)
    dims[i] = own[order[i]];
}

static void
transpose(BurinCall *c)
{
  int order[BURIN_MAX_RANK];
  get_permutation(c, c->in[0].rank, order);
  burin_output_datum(c, 0, burin_permuted(c, burin_tensor(c, 0), order));
}

static void
expand_rule(BurinCall *c)
{
  BurinContent target = burin_dims_argument(c, "shape", 1);
  BurinShape shape;
  shape.rank = 0;
  burin_broadcast(c, &shape, burin_shaped(c, 0)->rank, c->in[0].dims);
  burin_broadcast(c, &shape, target.n, target.at);
  burin_set_shape(c, 0, shape.rank, shape.dims);
}

static void
expand(BurinCall *c)
{
  if (burin_dim_is(burin_product(c->out[0].rank, c->out[0].dims), burin_tensor(c, 0)->count))
    burin_kernel_view(c);
  else
    burin_copy_broadcast(burin_output(c, 0), burin_tensor(c, 0));
}

static void
tile_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  BurinDim *dims = burin_set_shape(c, 0, x->rank, NULL);
  int only = c->version < 6 ? burin_axis(c, burin_index_or(c, 2, 0), x->rank) : -1;
  BurinContent repeats = burin_dims_argument(c, "repeats", 1);
  burin_require(c, repeats.n == (only < 0 ? x->rank : 1),
                _("there are %d repeat counts for rank %d"), repeats.n, x->rank);
  for (int i = 0; i < x->rank; i++)
    dims[i] = burin_dim_mul(x->dims[i], only < 0    ? repeats.at[i]
                                        : i == only ? repeats.at[0]
                                                    : burin_dim(1));
}

static void
tile(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  gint64 own[BURIN_MAX_RANK];
  gint64 dims[BURIN_WALK_MAX_RANK];
  gint64 strides[BURIN_WALK_MAX_RANK];
  burin_dense_strides(x->rank, x->dims, own);
  for (int i = 0; i < x->rank; i++) {
    dims[2 * i] = y->dims[i] / x->dims[i];
    dims[2 * i + 1] = x->dims[i];
    strides[2 * i] = 0;
    strides[2 * i + 1] = own[i];
  }
  burin_copy_strided(y->data, NULL, x->data, strides, 2 * x->rank, dims, size_of(x));
}

/* ONNX Runtime passes over an empty part whatever its sizes, as empty caches often rely on. So a
 * proof cannot take the word of either of two sizes that it does not know to be equal. */
static BurinDim
match_off_axis(BurinCall *c, BurinDim a, BurinDim b)
{
  BurinDim size = burin_match_sizes(c, a, b, N_("the sizes of the inputs off the axis"));
  gboolean is_certain = burin_dim_is_constant(size) || burin_dim_same(a, b);
  return is_certain || !burin_is_proving(c) ? size : burin_dim_unknown();
}

static void
concat_rule(BurinCall *c)
{
  int rank = -1;
  for (int i = 0; i < c->n_inputs; i++)
    rank = rank < 0 ? c->in[i].rank : rank;
  if (rank < 0)
    burin_give_up(c);
  int axis = burin_axis(c, burin_setting_int_or(c, "axis", 1), rank);
  BurinDim *dims = burin_set_shape(c, 0, rank, burin_dims(c, 0, rank));
  for (int i = 1; i < c->n_inputs; i++) {
    const BurinDim *part = burin_dims(c, i, rank);
    for (int j = 0; j < rank; j++)
      dims[j] = j == axis ? burin_dim_add(dims[j], part[j]) : match_off_axis(c, dims[j], part[j]);
  }
}

void
burin_concatenate(BurinTensor *target, int axis, int n_parts, BurinTensor *const *parts)
{
  gint64 outer = burin_count_between_axes(target, 0, axis);
  gint64 offset = 0;
  for (int i = 0; target->count > 0 && i < n_parts; i++) {
    gint64 length = parts[i]->count / outer;
    if (outer == 1 && length < 4096)
      memcpy(burin_element(target, offset), parts[i]->data, length * size_of(target));
    else
      burin_copy_strided(burin_element(target, offset), (gint64[]){target->count / outer, 1},
                         parts[i]->data, NULL, 2, (gint64[]){outer, length}, size_of(target));
    offset += length;
  }
}

static void
concat(BurinCall *c)
{
  BurinTensor **parts = burin_new(c, BurinTensor *, c->n_inputs);
  BurinTensor *y = burin_output(c, 0);
  for (int i = 0; i < c->n_inputs; i++)
    parts[i] = burin_tensor(c, i);
  burin_concatenate(y, burin_axis(c, burin_setting_int_or(c, "axis", 1), y->rank), c->n_inputs,
                    parts);
}

BurinTensor *
burin_joined(BurinCall *c, int n_parts, BurinTensor *const *parts, gint64 given_axis,
             gboolean stack)
{
  const BurinTensor *first = parts[0];
  int rank = first->rank + (stack != 0);
  int axis = burin_axis(c, given_axis, rank);
  gint64 dims[BURIN_MAX_RANK + 1];
  gint64 total = 0;
  for (int i = 0; i < n_parts; i++) {
    gboolean fits = parts[i]->dtype == first->dtype && parts[i]->rank == first->rank;
    for (int j = 0; fits && j < first->rank; j++)
      fits = parts[i]->dims[j] == first->dims[j] || (j == axis && !stack);
    burin_require(
        c, fits, _("part %d is %s%s, which does not fit the first, %s%s"), i,
        burin_dtype_name(parts[i]->dtype),
        (char *)burin_own(c, burin_dims_to_string(parts[i]->rank, parts[i]->dims), g_free),
        burin_dtype_name(first->dtype),
        (char *)burin_own(c, burin_dims_to_string(first->rank, first->dims), g_free));
    total += stack ? 1 : burin_checked_product(c, parts[i]->dims[axis], 1);
  }
  for (int i = 0; i < rank; i++)
    dims[i] = i == axis ? total : first->dims[i - (stack && i > axis)];
  BurinTensor *y = burin_temporary(c, first->dtype, rank, dims);
  burin_concatenate(y, axis, n_parts, parts);
  burin_tensor_own_strings(y);
  return y;
}

static void
split_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  int n = c->n_outputs;
  BurinDim **dims = burin_new(c, BurinDim *, n);
  BurinDim whole = x->dims[axis];
  BurinDim total = burin_dim(0);
  for (int i = 0; i < n; i++) {
    dims[i] = burin_set_shape(c, i, x->rank, x->dims);
    dims[i][axis] = burin_dim_unknown();
    c->out[i].dtype = x->dtype;
  }
  BurinContent sizes = burin_dims_argument(c, "split", 1);
  burin_require(c, (sizes.n == 0 || sizes.n == n) && burin_setting_int_or(c, "num_outputs", n) == n,
                _("the number of parts is not that of the outputs, %d"), n);
  BurinDim share;
  if (sizes.n)
    share = burin_dim_unknown();
  else if (burin_setting(c, "num_outputs"))
    share = burin_dim_ceil_div(whole, burin_dim(n));
  else
    share = burin_divide_exactly(c, whole, burin_dim(n), N_("the axis"));
  for (int i = 0; i < n; i++) {
    if (sizes.n)
      dims[i][axis] = sizes.at[i];
    else if (i + 1 < n || !burin_setting(c, "num_outputs"))
      dims[i][axis] = share;
    else
      dims[i][axis] = burin_dim_sub(whole, total);
    total = burin_dim_add(total, dims[i][axis]);
  }
  burin_require(c, !c->running || burin_dim_is_constant(total), _("the parts are too large"));
  burin_match_sizes(c, total, whole, N_("the sum of the parts and the size of the axis"));
}

static void
split(BurinCall *c)
{
  int axis = burin_axis(c, burin_setting_int(c, "axis"), c->in[0].rank);
  gint64 start = 0;
  for (int i = 0; i < c->n_outputs; i++) {
    burin_output_datum(
        c, i, burin_sliced(c, burin_tensor(c, 0), axis, start, c->out[i].dims[axis].value));
    start += c->out[i].dims[axis].value;
  }
}

/* A bound of a slice, within [low, size + low] where low is -1 for the end of a backward one. */
static BurinDim
slice_bound(BurinDim bound, BurinDim size, gint64 low, gint64 from_top)
{
  BurinDim high = burin_dim_add(size, burin_dim(from_top));
  /* Exporters write "to the end" as a huge number. */
  if (burin_dim_is_constant(bound) && !burin_dim_is_constant(size) &&
      (bound.value >= G_MAXINT32 || bound.value <= -G_MAXINT32))
    return bound.value > 0 ? high : burin_dim(low);
  if (burin_dim_is(bound, 0) && from_top == 0)
    return bound;
  BurinTruth negative = burin_dim_less(bound, burin_dim(0));
  if (negative == BURIN_MAYBE)
    return burin_dim_unknown();
  return negative == BURIN_YES
             ? burin_dim_min(burin_dim_max(burin_dim_add(bound, size), burin_dim(low)), high)
             : burin_dim_min(bound, high);
}

typedef struct {
  gint64 starts[BURIN_MAX_RANK];
  gint64 steps[BURIN_MAX_RANK];
} Ranges;

static void
measure_slice(BurinCall *c, Ranges *ranges)
{
  const BurinOperand *x = burin_shaped(c, 0);
  burin_set_shape(c, 0, x->rank, NULL);
  BurinInts axes = burin_ints_argument(c, "axes", 3);
  BurinInts steps = burin_ints_argument(c, "steps", 4);
  BurinContent starts = burin_dims_argument(c, "starts", 1);
  BurinContent ends = burin_dims_argument(c, "ends", 2);
  burin_require(c,
                ends.n == starts.n && (!axes.given || axes.n == starts.n) &&
                    (!steps.given || steps.n == starts.n),
                _("starts, ends, axes and steps differ in length"));
  burin_axis_set(c, axes, x->rank);
  BurinDim *dims = burin_set_shape(c, 0, x->rank, x->dims);
  for (int i = 0; i < x->rank; i++) {
    ranges->starts[i] = 0;
    ranges->steps[i] = 1;
  }
  for (int i = 0; i < starts.n; i++) {
    int axis = burin_axis(c, axes.given ? axes.at[i] : i, x->rank);
    gint64 step = steps.given ? CLAMP(steps.at[i], -BURIN_MAX_ELEMENTS, BURIN_MAX_ELEMENTS) : 1;
    gint64 back = step < 0 ? -1 : 0;
    burin_require(c, step != 0, _("a step is 0"));
    BurinDim start = slice_bound(starts.at[i], x->dims[axis], 0, back);
    BurinDim end = slice_bound(ends.at[i], x->dims[axis], back, back);
    BurinDim length =
        burin_dim_max(back ? burin_dim_sub(start, end) : burin_dim_sub(end, start), burin_dim(0));
    dims[axis] = burin_dim_ceil_div(length, burin_dim(ABS(step)));
    ranges->starts[axis] = start.value;
    ranges->steps[axis] = dims[axis].value > 1 ? step : 1;
    /* ONNX Runtime reads these two as "to the start", where the standard gives nothing. */
    if (back && (burin_dim_is(ends.at[i], G_MAXINT32) || burin_dim_is(ends.at[i], G_MAXINT64))) {
      c->is_disputed = TRUE;
      dims[axis] = burin_is_proving(c) ? burin_dim_unknown() : dims[axis];
    }
  }
}

static void
slice_rule(BurinCall *c)
{
  measure_slice(c, c->state = burin_new(c, Ranges, 1));
}

static void
slice(BurinCall *c)
{
  const Ranges *ranges = c->state;
  BurinTensor *x = burin_tensor(c, 0);
  gint64 dims[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK];
  gint64 offset = 0;
  burin_dense_strides(x->rank, x->dims, strides);
  for (int i = 0; i < x->rank; i++) {
    dims[i] = c->out[0].dims[i].value;
    offset += ranges->starts[i] * strides[i];
    strides[i] *= ranges->steps[i];
  }
  burin_output_datum(c, 0, burin_strided(c, x, offset, x->rank, dims, strides));
}

/* Leaves in the call's state how many elements each axis gains at its start. */
static void
pad_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  burin_set_shape(c, 0, x->rank, NULL);
  burin_setting_choice(c, "mode", "constant reflect edge wrap");
  BurinInts axes = burin_ints_argument(c, "axes", 3);
  BurinContent pads = burin_dims_argument(c, c->version < 2 ? "paddings" : "pads", 1);
  int n = axes.given ? axes.n : x->rank;
  burin_axis_set(c, axes, x->rank);
  burin_require(c, pads.n == 2 * n, _("there are %d pads for %d axes"), pads.n, n);
  BurinDim *dims = burin_set_shape(c, 0, x->rank, x->dims);
  gint64 *before = c->state = burin_new0(c, gint64, x->rank);
  for (int i = 0; i < n; i++) {
    int axis = axes.given ? burin_axis(c, axes.at[i], x->rank) : i;
    before[axis] = pads.at[i].value;
    burin_require(c, before[axis] >= -BURIN_MAX_ELEMENTS && before[axis] <= BURIN_MAX_ELEMENTS,
                  _("a pad of %" PRId64 " is out of range"), before[axis]);
    dims[axis] = burin_dim_add(dims[axis], burin_dim_add(pads.at[i], pads.at[n + i]));
  }
}

static void
pad_with(BurinCall *c, const void *element)
{
  const gint64 *before = c->state;
  BurinTensor *x = burin_tensor(c, 0);
  gint64 dims[BURIN_MAX_RANK];
  gint64 from[BURIN_MAX_RANK];
  gint64 to[BURIN_MAX_RANK];
  gint64 source = 0;
  gint64 target = 0;
  gboolean unchanged = TRUE;
  for (int i = 0; i < x->rank; i++)
    unchanged &= before[i] == 0 && burin_dim_is(c->out[0].dims[i], x->dims[i]);
  if (unchanged) {
    burin_kernel_view(c);
    return;
  }
  BurinTensor *y = burin_output(c, 0);
  burin_fill(y, element);
  burin_dense_strides(x->rank, x->dims, from);
  burin_dense_strides(y->rank, y->dims, to);
  for (int i = 0; i < x->rank; i++) {
    dims[i] = MIN(x->dims[i] + MIN(before[i], 0), y->dims[i] - MAX(before[i], 0));
    if (dims[i] <= 0 || x->count == 0)
      return;
    source += MAX(-before[i], 0) * from[i];
    target += MAX(before[i], 0) * to[i];
  }
  burin_copy_strided(burin_element(y, target), to, burin_element(x, source), from, x->rank, dims,
                     size_of(x));
}

static void
pad(BurinCall *c)
{
  enum {
    CONSTANT,
    REFLECT,
    EDGE,
    WRAP
  } mode = burin_setting_choice(c, "mode", "constant reflect edge wrap");
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *value = burin_has_input(c, 2)
                           ? burin_tensor(c, 2)
                           : burin_converted(c, burin_setting_tensor(c, "value"), x->dtype);
  if (mode == CONSTANT) {
    pad_with(c, value && value->count > 0 ? value->data : NULL);
    return;
  }
  const gint64 *before = c->state;
  for (int axis = 0; axis < x->rank; axis++) {
    gint64 length = c->out[0].dims[axis].value;
    gint64 first = MAX(-before[axis], 0);
    if (before[axis] == 0 && length == x->dims[axis])
      continue;
    /* Negative pads crop first, and the border continues what is left. */
    gint64 n = MIN(x->dims[axis], length - before[axis]) - first;
    gint64 *positions = burin_new(c, gint64, length);
    burin_require(c, n > 0, _("axis %d has no elements to make a border from"), (int)axis);
    gint64 period = mode == WRAP ? n : MAX(2 * n - 2, 1);
    for (gint64 i = 0; i < length; i++) {
      gint64 at = i - before[axis] - first;
      gint64 turn = (at % period + period) % period;
      positions[i] = first + (mode == EDGE ? CLAMP(at, 0, n - 1) : turn < n ? turn : period - turn);
    }
    x = burin_gathered(c, x, axis, length, positions);
  }
  burin_output_datum(c, 0, x);
}

static void
center_crop_pad_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  burin_set_shape(c, 0, x->rank, NULL);
  BurinInts axes = burin_setting_ints(c, "axes");
  BurinContent sizes = burin_dims_argument(c, "shape", 1);
  burin_axis_set(c, axes, x->rank);
  burin_require(c, sizes.n == (axes.given ? axes.n : x->rank),
                _("the shape has %d entries, which is not one for each axis"), sizes.n);
  BurinDim *dims = burin_set_shape(c, 0, x->rank, x->dims);
  gint64 *before = c->state = burin_new0(c, gint64, x->rank);
  for (int i = 0; i < sizes.n; i++) {
    int axis = axes.given ? burin_axis(c, axes.at[i], x->rank) : i;
    before[axis] = burin_dim_sub(sizes.at[i], dims[axis]).value / 2;
    dims[axis] = sizes.at[i];
  }
}

static void
center_crop_pad(BurinCall *c)
{
  pad_with(c, NULL);
}

enum { TO_SPACE, TO_DEPTH };

static void
blocks_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 4);
  BurinDim block = burin_dim(burin_setting_int(c, "blocksize"));
  BurinDim area = burin_dim_mul(block, block);
  burin_require(c, block.value > 0 && block.value <= G_MAXINT, _("the block size is %" PRId64),
                block.value);
  if (c->variant == TO_SPACE)
    burin_set_shape(c, 0,
                    BURIN_DIMS(x[0], burin_divide_exactly(c, x[1], area, N_("the channels")),
                               burin_dim_mul(x[2], block), burin_dim_mul(x[3], block)));
  else
    burin_set_shape(c, 0,
                    BURIN_DIMS(x[0], burin_dim_mul(x[1], area),
                               burin_divide_exactly(c, x[2], block, N_("the height")),
                               burin_divide_exactly(c, x[3], block, N_("the width"))));
}

static void
blocks(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *deep = c->variant == TO_SPACE ? x : y;
  gint64 block = burin_setting_int(c, "blocksize");
  gint64 channels = deep->dims[1] / (block * block);
  gint64 width = deep->dims[3];
  gint64 plane = deep->dims[2] * width;
  gboolean channel_major = burin_setting_choice(c, "mode", "DCR CRD");
  gint64 within = channel_major ? plane : channels * plane;
  /* The axes of the spatial side in order, and their strides on the deep side. */
  gint64 dims[] = {deep->dims[0], channels, deep->dims[2], block, width, block};
  gint64 strides[] = {deep->dims[1] * plane,
                      channel_major ? block * block * plane : plane,
                      width,
                      block * within,
                      1,
                      within};
  burin_copy_strided(y->data, deep == y ? strides : NULL, x->data, deep == x ? strides : NULL, 6,
                     dims, size_of(x));
}

static void
trilu_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_ranked(c, 0, 2, BURIN_MAX_RANK);
}

static void
trilu(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  gint64 height = x->dims[x->rank - 2];
  gint64 width = x->dims[x->rank - 1];
  gint64 k = burin_index_or(c, 1, 0);
  gboolean upper = burin_setting_int(c, "upper") != 0;
  burin_fill(y, NULL);
  for (gint64 row = 0; row < x->count / width; row++) {
    gint64 edge = row % height + CLAMP(k, -height - 1, width) + !upper;
    gint64 first = upper ? CLAMP(edge, 0, width) : 0;
    gint64 end = upper ? width : CLAMP(edge, 0, width);
    memcpy(burin_element(y, row * width + first), burin_element(x, row * width + first),
           (end - first) * size_of(x));
  }
}

static void
reverse_sequence_rule(BurinCall *c)
{
  burin_rule_same(c);
  gint64 batch = burin_setting_int(c, "batch_axis");
  gint64 time = burin_setting_int(c, "time_axis");
  burin_require(c, (batch == 0 && time == 1) || (batch == 1 && time == 0),
                _("the batch and time axes must be 0 and 1, in either order"));
  burin_expect(c, 1, BURIN_DIMS(burin_ranked(c, 0, 2, BURIN_MAX_RANK)->dims[batch]));
}

static void
reverse_sequence(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  const gint64 *lengths = burin_read(c, 1, BURIN_DTYPE_INT64);
  int time = burin_setting_int(c, "time_axis");
  gint64 inner = burin_count_between_axes(x, 2, x->rank);
  gint64 strides[] = {x->dims[1] * inner, inner};
  for (gint64 b = 0; b < x->dims[!time]; b++) {
    burin_require(c, lengths[b] >= 0 && lengths[b] <= x->dims[time],
                  _("sequence length %" PRId64 " is out of range"), lengths[b]);
    for (gint64 t = 0; t < x->dims[time]; t++)
      memcpy(burin_element(y, b * strides[!time] + t * strides[time]),
             burin_element(x, b * strides[!time] +
                                  (t < lengths[b] ? lengths[b] - 1 - t : t) * strides[time]),
             inner * size_of(x));
  }
}

const BurinOperator burin_layout_operators[] = {
    {"Transpose", transpose_rule, transpose, BURIN_MOVES_ELEMENTS},
    {"Expand", expand_rule, expand, BURIN_MOVES_ELEMENTS},
    {"Tile", tile_rule, tile, BURIN_MOVES_ELEMENTS},
    {"Concat", concat_rule, concat, BURIN_MOVES_ELEMENTS},
    {"Split", split_rule, split, BURIN_MOVES_ELEMENTS},
    {"Slice", slice_rule, slice, BURIN_MOVES_ELEMENTS},
    {"Pad", pad_rule, pad, BURIN_MOVES_ELEMENTS},
    {"CenterCropPad", center_crop_pad_rule, center_crop_pad},
    {"DepthToSpace", blocks_rule, blocks, 0, TO_SPACE},
    {"SpaceToDepth", blocks_rule, blocks, 0, TO_DEPTH},
    {"Trilu", trilu_rule, trilu},
    {"ReverseSequence", reverse_sequence_rule, reverse_sequence},
    {NULL},
};
