/* Operators that compare elements. They work on unsigned keys in the order of the elements, which
 * makes them the same for every type. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

enum { LARGEST, SMALLEST };

#define SIGN_BIT ((guint64)1 << 63)
#define NAN_KEY G_MAXUINT64

static int
compare_strings(gconstpointer a, gconstpointer b, gpointer tensor)
{
  const BurinString *left = burin_tensor_get_string(tensor, *(gint64 *)a);
  const BurinString *right = burin_tensor_get_string(tensor, *(gint64 *)b);
  int order = memcmp(left->text, right->text, MIN(left->length, right->length));
  return order ? order : (left->length > right->length) - (left->length < right->length);
}

/* A stable sort of the numbers below @count. */
static gint64 *
sorted_indices(BurinCall *c, gint64 count, GCompareDataFunc compare, gpointer data)
{
  burin_require(c, count <= G_MAXINT, _("%" PRId64 " items are too many to sort"), count);
  gint64 *order = burin_new(c, gint64, count);
  for (gint64 i = 0; i < count; i++)
    order[i] = i;
  g_qsort_with_data(order, count, sizeof *order, compare, data);
  return order;
}

/* NaN comes after infinity. With @reverse the order turns round, and @nan_last holds NaN there. */
static guint64 *
make_keys(BurinCall *c, BurinTensor *x, gboolean reverse, gboolean nan_last)
{
  guint64 *keys = burin_new(c, guint64, x->count);
  guint64 flip = reverse ? G_MAXUINT64 : 0;
  if (x->dtype == BURIN_DTYPE_STRING) {
    const gint64 *order = sorted_indices(c, x->count, compare_strings, x);
    for (gint64 i = 0; i < x->count; i++)
      keys[order[i]] = i > 0 && compare_strings(&order[i - 1], &order[i], x) == 0
                           ? keys[order[i - 1]]
                           : (guint64)i;
    return keys;
  }
  gboolean real = burin_dtype_is_float(x->dtype);
  burin_dtype_convert(x->dtype, x->data,
                      real                             ? BURIN_DTYPE_FLOAT64
                      : x->dtype == BURIN_DTYPE_UINT64 ? BURIN_DTYPE_UINT64
                                                       : BURIN_DTYPE_INT64,
                      keys, x->count);
  for (gint64 i = 0; i < x->count; i++) {
    guint64 bits = keys[i];
    guint64 magnitude = bits & ~SIGN_BIT;
    if (!real)
      keys[i] = (x->dtype == BURIN_DTYPE_UINT64 ? bits : bits ^ SIGN_BIT) ^ flip;
    else if (magnitude > (guint64)0x7ff << 52)
      keys[i] = nan_last ? NAN_KEY : NAN_KEY ^ flip;
    else
      keys[i] = (bits & SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude) ^ flip;
  }
  return keys;
}

/* For each of @count rows of @x, the position of its extreme. */
static gint64 *
find_extremes(BurinCall *c, BurinTensor *x, gint64 count)
{
  const guint64 *keys = make_keys(c, x, c->variant == SMALLEST, TRUE);
  gboolean last = burin_setting_int(c, "select_last_index") != 0;
  gint64 n = x->count / count;
  gint64 *best = burin_new0(c, gint64, count);
  for (gint64 row = 0; row < count; row++, keys += n)
    for (gint64 i = 0; i < n; i++)
      if (last ? keys[i] >= keys[best[row]] : keys[i] > keys[best[row]])
        best[row] = i;
  return best;
}

static void
extreme(BurinCall *c)
{
  BurinTensor *x = burin_axes_last(c, burin_tensor(c, 0), burin_reduced_axes(c));
  BurinTensor *y = burin_output(c, 0);
  gsize size = burin_dtype_size(y->dtype);
  if (x->count > 0) {
    const gint64 *best = find_extremes(c, x, y->count);
    for (gint64 i = 0; i < y->count; i++)
      memcpy(burin_element(y, i), burin_element(x, i * (x->count / y->count) + best[i]), size);
    return;
  }
  double bound =
      c->variant == LARGEST ? burin_dtype_lowest(y->dtype) : burin_dtype_highest(y->dtype);
  for (gint64 i = 0; i < y->count; i++)
    burin_tensor_set_double(y, i, burin_dtype_is_float(y->dtype) ? bound * INFINITY : bound);
}

static guint64
chosen_axis(BurinCall *c)
{
  return (guint64)1 << burin_axis(c, burin_setting_int(c, "axis"), burin_shaped(c, 0)->rank);
}

static void
arg_extreme_rule(BurinCall *c)
{
  burin_reduced_shape(c, chosen_axis(c));
}

static void
arg_extreme(BurinCall *c)
{
  BurinTensor *x = burin_axes_last(c, burin_tensor(c, 0), chosen_axis(c));
  BurinTensor *y = burin_output(c, 0);
  burin_require(c, x->count > 0, _("an empty axis has no largest or smallest element"));
  memcpy(y->data, find_extremes(c, x, y->count), y->count * sizeof(gint64));
}

static void
hardmax_rule(BurinCall *c)
{
  burin_rule_same(c);
  chosen_axis(c);
}

static void
hardmax(BurinCall *c)
{
  guint64 axes = burin_softmax_axes(c);
  BurinTensor *x = burin_axes_last(c, burin_tensor(c, 0), axes);
  BurinTensor *marks = burin_temporary(c, x->dtype, x->rank, x->dims);
  gint64 n = burin_count_between_axes(x, x->rank - __builtin_popcountll(axes), x->rank);
  gint64 *best = find_extremes(c, x, x->count / n);
  burin_fill(marks, NULL);
  for (gint64 row = 0; row < x->count / n; row++)
    burin_tensor_set_int(marks, row * n + best[row], 1);
  burin_restore_axes(burin_output(c, 0), marks, axes);
}

static void
top_k_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  BurinDim k =
      burin_has_input(c, 1) ? burin_scalar_dim(c, 1) : burin_dim(burin_setting_int(c, "k"));
  burin_require(c, burin_dim_less(x->dims[axis], k) != BURIN_YES,
                _("k is %s, more than the axis holds"),
                (char *)burin_own(c, burin_dim_to_string(k), g_free));
  for (int i = 0; i < 2; i++)
    burin_set_shape(c, i, x->rank, x->dims)[axis] = k;
}

static gboolean
ranks_below(const guint64 *keys, gint64 a, gint64 b)
{
  return keys[a] < keys[b] || (keys[a] == keys[b] && a > b);
}

/* The heap has its lowest-ranking index on top. */
static void
sift_down(const guint64 *keys, gint64 *heap, gint64 size, gint64 at)
{
  gint64 item = heap[at];
  for (gint64 child; (child = 2 * at + 1) < size; at = child) {
    child += child + 1 < size && ranks_below(keys, heap[child + 1], heap[child]);
    if (!ranks_below(keys, heap[child], item))
      break;
    heap[at] = heap[child];
  }
  heap[at] = item;
}

static void
select_top(const guint64 *keys, gint64 n, gint64 *heap, gint64 k)
{
  for (gint64 i = 0; i < k; i++)
    heap[i] = i;
  for (gint64 i = k / 2; i-- > 0;)
    sift_down(keys, heap, k, i);
  for (gint64 i = k; i < n; i++)
    if (ranks_below(keys, heap[0], i)) {
      heap[0] = i;
      sift_down(keys, heap, k, 0);
    }
  for (gint64 size = k - 1; size > 0; size--) {
    gint64 lowest = heap[0];
    heap[0] = heap[size];
    heap[size] = lowest;
    sift_down(keys, heap, size, 0);
  }
}

static void
top_k(BurinCall *c)
{
  guint64 axes = chosen_axis(c);
  BurinTensor *x = burin_axes_last(c, burin_tensor(c, 0), axes);
  gint64 dims[BURIN_MAX_RANK];
  gint64 n = x->dims[x->rank - 1];
  gint64 k = c->out[0].dims[__builtin_ctzll(axes)].value;
  for (int i = 0; i < x->rank; i++)
    dims[i] = i + 1 < x->rank ? x->dims[i] : k;
  BurinTensor *values = burin_temporary(c, x->dtype, x->rank, dims);
  BurinTensor *indices = burin_temporary(c, BURIN_DTYPE_INT64, x->rank, dims);
  const guint64 *keys = make_keys(c, x, !burin_setting_int_or(c, "largest", 1), FALSE);
  for (gint64 row = 0; row < x->count / n; row++) {
    gint64 *top = (gint64 *)indices->data + row * k;
    select_top(keys + row * n, n, top, k);
    for (gint64 i = 0; i < k; i++)
      memcpy(burin_element(values, row * k + i), burin_element(x, row * n + top[i]),
             burin_dtype_size(x->dtype));
  }
  burin_restore_axes(burin_output(c, 0), values, axes);
  burin_restore_axes(burin_output(c, 1), indices, axes);
}

/* The variant is the number of Unique's last output: ONNX Runtime's form has no first positions. */
enum { WITHOUT_FIRSTS = 2, WITH_FIRSTS = 3 };

static void
unique_rule(BurinCall *c)
{
  for (int i = 0; i <= c->variant; i++)
    burin_set_shape(c, i, 1, NULL);
  gboolean along_axis = burin_setting(c, "axis") != NULL;
  c->out[0].rank = along_axis ? -1 : 1;
  const BurinOperand *x = burin_shaped(c, 0);
  int axis = along_axis ? burin_axis(c, burin_setting_int(c, "axis"), x->rank) : 0;
  if (along_axis)
    burin_set_shape(c, 0, x->rank, x->dims)[axis] = burin_dim_unknown();
  burin_set_shape(c, c->variant - 1,
                  BURIN_DIMS(along_axis ? x->dims[axis] : burin_product(x->rank, x->dims)));
}

typedef struct {
  const guint64 *keys;
  gint64 outer;
  gint64 n;
  gint64 inner;
} Slices;

static int
compare_slices(gconstpointer a, gconstpointer b, gpointer data)
{
  const Slices *s = data;
  for (gint64 i = 0; i < s->outer * s->inner; i++) {
    const guint64 *column = s->keys + i / s->inner * s->n * s->inner + i % s->inner;
    guint64 left = column[*(gint64 *)a * s->inner];
    guint64 right = column[*(gint64 *)b * s->inner];
    if (left != right)
      return left < right ? -1 : 1;
  }
  return 0;
}

static void
unique(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *parts;
  if (!burin_setting(c, "axis"))
    x = burin_viewed(c, x, 0, 1, &x->count);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  Slices slices = {
      .keys = NULL,
      .outer = x->count ? burin_count_between_axes(x, 0, axis) : 0,
      .n = x->dims[axis],
      .inner = burin_count_between_axes(x, axis + 1, x->rank),
  };
  parts = x;
  if (burin_dtype_class(x->dtype) == BURIN_CLASS_COMPLEX) {
    parts = burin_temporary(
        c, x->dtype == BURIN_DTYPE_COMPLEX64 ? BURIN_DTYPE_FLOAT32 : BURIN_DTYPE_FLOAT64, 2,
        (gint64[]){x->count, 2});
    memcpy(parts->data, x->data, burin_tensor_get_bytes(x));
    slices.inner *= 2;
  }
  slices.keys = make_keys(c, parts, FALSE, TRUE);

  gint64 n = slices.n;
  gint64 count = 0;
  gint64 *order = sorted_indices(c, n, compare_slices, &slices);
  gint64 *first_equal = burin_new(c, gint64, n);
  gint64 *firsts = burin_new(c, gint64, n);
  gint64 *inverse = burin_output(c, c->variant - 1)->data;
  for (gint64 i = 0; i < n; i++)
    first_equal[order[i]] = i > 0 && compare_slices(&order[i - 1], &order[i], &slices) == 0
                                ? first_equal[order[i - 1]]
                                : order[i];
  gboolean sorted = burin_setting_int(c, "sorted") != 0;
  for (gint64 i = 0; i < n; i++) {
    gint64 at = sorted ? order[i] : i;
    if (first_equal[at] == at)
      firsts[count++] = at;
    inverse[at] = first_equal[at] == at ? count - 1 : inverse[first_equal[at]];
  }
  burin_output_datum(c, 0, burin_gathered(c, x, axis, count, firsts));
  if (c->variant == WITH_FIRSTS)
    memcpy(burin_output_shaped(c, 1, 1, &count)->data, firsts, count * sizeof *firsts);
  BurinTensor *counts = burin_output_shaped(c, c->variant, 1, &count);
  burin_fill(counts, NULL);
  for (gint64 i = 0; i < n; i++)
    ((gint64 *)counts->data)[inverse[i]]++;
}

const BurinOperator burin_order_operators[] = {
    {"ReduceMax", burin_rule_reduce, extreme, 0, LARGEST},
    {"ReduceMin", burin_rule_reduce, extreme, 0, SMALLEST},
    {"ArgMax", arg_extreme_rule, arg_extreme, 0, LARGEST},
    {"ArgMin", arg_extreme_rule, arg_extreme, 0, SMALLEST},
    {"Hardmax", hardmax_rule, hardmax, 0, LARGEST},
    {"TopK", top_k_rule, top_k},
    {"Unique", unique_rule, unique, 0, WITH_FIRSTS},
    {NULL},
};

const BurinOperator burin_microsoft_order_operators[] = {
    {"Unique", unique_rule, unique, 0, WITHOUT_FIRSTS},
    {NULL},
};
