/* Choosing the axes that an operator works along, and moving them to where a loop wants them. */

#include "ops/kernels/burin-kernels.h"

BurinTensor *
burin_strided(BurinCall *c, BurinTensor *x, gint64 offset, int rank, const gint64 *dims,
              const gint64 *strides)
{
  gint64 dense[BURIN_MAX_RANK];
  gboolean in_order = TRUE;
  gboolean empty = FALSE;
  burin_dense_strides(rank, dims, dense);
  for (int i = 0; i < rank; i++) {
    in_order &= dims[i] == 1 || strides[i] == dense[i];
    empty |= dims[i] == 0;
  }
  if (in_order || empty)
    return burin_viewed(c, x, offset, rank, dims);
  BurinTensor *y = burin_temporary(c, x->dtype, rank, dims);
  burin_copy_strided(y->data, NULL, burin_element(x, offset), strides, rank, dims,
                     burin_dtype_size(x->dtype));
  burin_tensor_own_strings(y);
  return y;
}

BurinTensor *
burin_permuted(BurinCall *c, BurinTensor *x, const int *order)
{
  gint64 own[BURIN_MAX_RANK];
  gint64 dims[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK];
  burin_dense_strides(x->rank, x->dims, own);
  for (int i = 0; i < x->rank; i++) {
    dims[i] = x->dims[order[i]];
    strides[i] = own[order[i]];
  }
  return burin_strided(c, x, 0, x->rank, dims, strides);
}

static void
order_axes_last(int rank, guint64 axes, int *order)
{
  for (guint last = 0; last < 2; last++)
    for (int i = 0; i < rank; i++)
      if ((axes >> i & 1) == last)
        *order++ = i;
}

BurinTensor *
burin_axes_last(BurinCall *c, BurinTensor *x, guint64 axes)
{
  int order[BURIN_MAX_RANK];
  order_axes_last(x->rank, axes, order);
  return burin_permuted(c, x, order);
}

void
burin_restore_axes(BurinTensor *target, const BurinTensor *moved, guint64 axes)
{
  int order[BURIN_MAX_RANK];
  gint64 own[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK];
  order_axes_last(target->rank, axes, order);
  burin_dense_strides(moved->rank, moved->dims, own);
  for (int i = 0; i < target->rank; i++)
    strides[order[i]] = own[i];
  burin_copy_strided(target->data, NULL, moved->data, strides, target->rank, target->dims,
                     burin_dtype_size(target->dtype));
}

BurinTensor *
burin_sliced(BurinCall *c, BurinTensor *x, int axis, gint64 start, gint64 count)
{
  gint64 dims[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK];
  burin_dense_strides(x->rank, x->dims, strides);
  for (int i = 0; i < x->rank; i++)
    dims[i] = i == axis ? count : x->dims[i];
  return burin_strided(c, x, x->count ? start * strides[axis] : 0, x->rank, dims, strides);
}

guint64
burin_reduced_axes(BurinCall *c)
{
  int rank = burin_shaped(c, 0)->rank;
  BurinInts axes = burin_ints_argument(c, "axes", 1);
  guint64 set =
      axes.n || burin_setting_int(c, "noop_with_empty_axes") ? 0 : ((guint64)1 << rank) - 1;
  for (int i = 0; i < axes.n; i++)
    set |= (guint64)1 << burin_axis(c, axes.at[i], rank);
  return set;
}

void
burin_reduced_shape(BurinCall *c, guint64 axes)
{
  const BurinOperand *x = burin_shaped(c, 0);
  gboolean keep = burin_setting_int(c, "keepdims") != 0;
  BurinShape shape;
  shape.rank = 0;
  for (int i = 0; i < x->rank; i++)
    if (keep || !(axes >> i & 1))
      burin_shape_append(c, &shape, axes >> i & 1 ? burin_dim(1) : x->dims[i]);
  burin_set_shape(c, 0, shape.rank, shape.dims);
}

void
burin_rule_reduce(BurinCall *c)
{
  if (burin_setting_int(c, "keepdims"))
    burin_set_shape(c, 0, burin_shaped(c, 0)->rank, NULL);
  else if (!burin_has_input(c, 1) && !burin_setting_ints(c, "axes").n &&
           !burin_setting_int(c, "noop_with_empty_axes"))
    burin_set_shape(c, 0, 0, NULL);
  burin_reduced_shape(c, burin_reduced_axes(c));
}

guint64
burin_softmax_axes(BurinCall *c)
{
  int rank = burin_shaped(c, 0)->rank;
  guint64 chosen = (guint64)1 << burin_axis(c, burin_setting_int(c, "axis"), rank);
  guint64 from_chosen_to_end = ((guint64)1 << rank) - chosen;
  return c->version < 13 ? from_chosen_to_end : chosen;
}
