/* Operators that pick elements by index or by condition. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

gint64
burin_checked_index(BurinCall *c, gint64 index, gint64 size)
{
  burin_require(c, index >= -size && index < size,
                _("index %" PRId64 " is out of range for size %" PRId64), index, size);
  return index < 0 ? index + size : index;
}

static void
copy_slices(char *target, const char *source, gint64 count, const gint64 *offsets, gint64 unit,
            gint64 bytes)
{
  if (bytes == 4)
    for (gint64 i = 0; i < count; i++)
      memcpy(target + i * 4, source + offsets[i] * unit, 4);
  else
    for (gint64 i = 0; i < count; i++)
      memcpy(target + i * bytes, source + offsets[i] * unit, bytes);
}

static void
gather_into(BurinTensor *y, const BurinTensor *x, int axis, gint64 count, const gint64 *positions)
{
  gint64 bytes = burin_count_between_axes(x, axis + 1, x->rank) * burin_dtype_size(x->dtype);
  gint64 outer = y->count ? burin_count_between_axes(x, 0, axis) : 0;
  for (gint64 i = 0; i < outer; i++)
    copy_slices((char *)y->data + i * count * bytes, (char *)x->data + i * x->dims[axis] * bytes,
                count, positions, bytes, bytes);
}

BurinTensor *
burin_gathered(BurinCall *c, BurinTensor *x, int axis, gint64 count, const gint64 *positions)
{
  gint64 dims[BURIN_MAX_RANK];
  for (int i = 0; i < x->rank; i++)
    dims[i] = i == axis ? count : x->dims[i];
  BurinTensor *y = burin_temporary(c, x->dtype, x->rank, dims);
  gather_into(y, x, axis, count, positions);
  burin_tensor_own_strings(y);
  return y;
}

BurinTensor *
burin_checked_rows(BurinCall *c, BurinTensor *x, gint64 count, const gint64 *positions)
{
  for (gint64 i = 0; i < count; i++)
    burin_require(c, positions[i] >= 0 && positions[i] < x->dims[0],
                  _("index %" PRId64 " is out of range for size %" PRId64), positions[i],
                  x->dims[0]);
  return burin_gathered(c, x, 0, count, positions);
}

static void
gather_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 1, BURIN_MAX_RANK);
  const BurinOperand *indices = burin_shaped(c, 1);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  int rank = x->rank + indices->rank - 1;
  BurinDim *dims = burin_set_shape(c, 0, rank, NULL);
  for (int i = 0; i < rank; i++) {
    if (i < axis)
      dims[i] = x->dims[i];
    else if (i < axis + indices->rank)
      dims[i] = indices->dims[i - axis];
    else
      dims[i] = x->dims[i - indices->rank + 1];
  }
}

static void
gather(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  const gint64 *indices = burin_read(c, 1, BURIN_DTYPE_INT64);
  gint64 count = burin_tensor(c, 1)->count;
  gint64 *positions = burin_new(c, gint64, count);
  for (gint64 i = 0; i < count; i++)
    positions[i] = burin_checked_index(c, indices[i], x->dims[axis]);
  gather_into(burin_output(c, 0), x, axis, count, positions);
}

void
burin_check_element_indices(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 1, BURIN_MAX_RANK);
  const BurinDim *indices = burin_dims(c, 1, x->rank);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  for (int i = 0; i < x->rank; i++)
    burin_require(c, i == axis || burin_dim_less(x->dims[i], indices[i]) != BURIN_YES,
                  _("the indices reach past the data on axis %d"), i);
}

gint64 *
burin_element_offsets(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *indices = burin_converted(c, burin_tensor(c, 1), BURIN_DTYPE_INT64);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  int last = x->rank - 1;
  gint64 strides[BURIN_MAX_RANK];
  gint64 index[BURIN_MAX_RANK] = {0};
  gint64 *offsets = burin_new(c, gint64, indices->count);
  burin_dense_strides(x->rank, x->dims, strides);
  for (gint64 i = 0; i < indices->count; burin_next_index(last, indices->dims, index)) {
    gint64 base = 0;
    for (int j = 0; j < last; j++)
      base += j == axis ? 0 : index[j] * strides[j];
    for (gint64 column = 0; column < indices->dims[last]; column++, i++)
      offsets[i] =
          base + (axis == last ? 0 : column) +
          burin_checked_index(c, ((gint64 *)indices->data)[i], x->dims[axis]) * strides[axis];
  }
  return offsets;
}

static void
gather_elements_rule(BurinCall *c)
{
  burin_set_shape(c, 0, burin_shaped(c, 1)->rank, c->in[1].dims);
  burin_check_element_indices(c);
}

static void
gather_elements(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  gsize size = burin_dtype_size(y->dtype);
  copy_slices(y->data, burin_tensor(c, 0)->data, y->count, burin_element_offsets(c), size, size);
}

void
burin_tuple_shape(BurinCall *c, int n_batch_axes, BurinShape *shape)
{
  const BurinOperand *x = burin_shaped(c, 0);
  const BurinOperand *indices = burin_ranked(c, 1, n_batch_axes + 1, BURIN_MAX_RANK);
  BurinDim depth = indices->dims[indices->rank - 1];
  if (!burin_dim_is_constant(depth))
    burin_give_up(c);
  burin_require(c, depth.value <= x->rank - n_batch_axes,
                _("the index tuples have %" PRId64 " entries, more than the data has axes"),
                depth.value);
  shape->rank = 0;
  burin_shape_append_all(c, shape, indices->rank - 1, indices->dims);
  burin_shape_append_all(c, shape, x->rank - n_batch_axes - depth.value,
                         x->dims + n_batch_axes + depth.value);
  for (int i = 0; i < n_batch_axes; i++)
    shape->dims[i] = burin_match_sizes(c, x->dims[i], indices->dims[i], N_("the batch sizes"));
}

gint64 *
burin_tuple_offsets(BurinCall *c, int n_batch_axes, gint64 *count, gint64 *length)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *indices = burin_converted(c, burin_tensor(c, 1), BURIN_DTYPE_INT64);
  int depth = indices->dims[indices->rank - 1];
  gint64 strides[BURIN_MAX_RANK];
  gint64 per_batch = burin_count_between_axes(indices, n_batch_axes, indices->rank - 1);
  gint64 batch_size = burin_count_between_axes(x, n_batch_axes, x->rank);
  burin_dense_strides(x->rank, x->dims, strides);
  *count = burin_count_between_axes(indices, 0, indices->rank - 1);
  *length = burin_count_between_axes(x, n_batch_axes + depth, x->rank);
  gint64 *offsets = burin_new(c, gint64, *count);
  for (gint64 i = 0; i < *count; i++) {
    offsets[i] = n_batch_axes ? i / per_batch * batch_size : 0;
    for (int j = 0; j < depth; j++)
      offsets[i] += burin_checked_index(c, ((gint64 *)indices->data)[i * depth + j],
                                        x->dims[n_batch_axes + j]) *
                    strides[n_batch_axes + j];
  }
  return offsets;
}

static void
gather_nd_rule(BurinCall *c)
{
  BurinShape shape;
  gint64 n_batch_axes = burin_setting_int(c, "batch_dims");
  burin_require(c, n_batch_axes >= 0 && n_batch_axes < BURIN_MAX_RANK, _("batch_dims is %" PRId64),
                n_batch_axes);
  burin_tuple_shape(c, n_batch_axes, &shape);
  burin_set_shape(c, 0, shape.rank, shape.dims);
}

static void
gather_nd(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  gint64 count;
  gint64 length;
  gint64 size = burin_dtype_size(y->dtype);
  gint64 *offsets = burin_tuple_offsets(c, burin_setting_int(c, "batch_dims"), &count, &length);
  copy_slices(y->data, burin_tensor(c, 0)->data, count, offsets, size, length * size);
}

static void
compress_rule(BurinCall *c)
{
  burin_dims(c, 1, 1);
  if (burin_setting(c, "axis"))
    burin_set_shape(
        c, 0, burin_shaped(c, 0)->rank,
        c->in[0].dims)[burin_axis(c, burin_setting_int(c, "axis"), burin_shaped(c, 0)->rank)] =
        burin_dim_unknown();
  else
    burin_set_shape(c, 0, 1, NULL);
}

static void
compress(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *condition = burin_tensor(c, 1);
  if (!burin_setting(c, "axis"))
    x = burin_viewed(c, x, 0, 1, &x->count);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  gint64 count = 0;
  gint64 *positions = burin_new(c, gint64, condition->count);
  for (gint64 i = 0; i < MIN(condition->count, x->dims[axis]); i++)
    if (((guint8 *)condition->data)[i])
      positions[count++] = i;
  burin_output_datum(c, 0, burin_gathered(c, x, axis, count, positions));
}

static void
non_zero_rule(BurinCall *c)
{
  /* Runtimes disagree on whether a scalar has no coordinate or one. */
  burin_set_shape(c, 0,
                  BURIN_DIMS(c->in[0].rank > 0 ? burin_dim(c->in[0].rank) : burin_dim_unknown(),
                             burin_dim_unknown()));
}

static gboolean
is_non_zero(const BurinTensor *x, gint64 index)
{
  if (x->dtype == BURIN_DTYPE_STRING)
    return burin_tensor_get_string(x, index)->length > 0;
  if (x->dtype == BURIN_DTYPE_COMPLEX64)
    return ((float *)x->data)[2 * index] != 0 || ((float *)x->data)[2 * index + 1] != 0;
  if (x->dtype == BURIN_DTYPE_COMPLEX128)
    return ((double *)x->data)[2 * index] != 0 || ((double *)x->data)[2 * index + 1] != 0;
  return ((guint8 *)x->data)[index];
}

static void
non_zero(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  if (x->dtype != BURIN_DTYPE_STRING && burin_dtype_class(x->dtype) != BURIN_CLASS_COMPLEX)
    x = burin_converted(c, x, BURIN_DTYPE_BOOL);
  gint64 count = 0;
  gint64 found = 0;
  gint64 index[BURIN_MAX_RANK] = {0};
  for (gint64 i = 0; i < x->count; i++)
    count += is_non_zero(x, i);
  gint64 *y = burin_output_shaped(c, 0, 2, (gint64[]){x->rank, count})->data;
  for (gint64 i = 0; found < count; i++, burin_next_index(x->rank, x->dims, index))
    if (is_non_zero(x, i)) {
      for (int axis = 0; axis < x->rank; axis++)
        y[axis * count + found] = index[axis];
      found++;
    }
}

static void
one_hot_rule(BurinCall *c)
{
  const BurinOperand *indices = burin_shaped(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), indices->rank + 1);
  burin_expect(c, 2, BURIN_DIMS(burin_dim(2)));
  BurinDim *dims = burin_set_shape(c, 0, indices->rank + 1, NULL);
  for (int i = 0; i < indices->rank + 1; i++)
    dims[i] = i == axis ? burin_scalar_dim(c, 1) : indices->dims[i - (i > axis)];
}

static void
one_hot(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *values = burin_tensor(c, 2);
  const gint64 *indices = burin_read(c, 0, BURIN_DTYPE_INT64);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), y->rank);
  gint64 depth = y->dims[axis];
  gint64 inner = burin_count_between_axes(y, axis + 1, y->rank);
  burin_fill(y, values->data);
  for (gint64 i = 0; i < y->count / depth; i++) {
    gint64 at = indices[i] < 0 ? indices[i] + depth : indices[i];
    if (at >= 0 && at < depth)
      memcpy(burin_element(y, (i / inner * depth + at) * inner + i % inner),
             burin_element(values, 1), burin_dtype_size(y->dtype));
  }
}

const BurinOperator burin_gather_operators[] = {
    {"Gather", gather_rule, gather, BURIN_MOVES_ELEMENTS},
    {"GatherElements", gather_elements_rule, gather_elements, BURIN_MOVES_ELEMENTS},
    {"GatherND", gather_nd_rule, gather_nd, BURIN_MOVES_ELEMENTS},
    {"Compress", compress_rule, compress},
    {"NonZero", non_zero_rule, non_zero},
    {"OneHot", one_hot_rule, one_hot},
    {NULL},
};
