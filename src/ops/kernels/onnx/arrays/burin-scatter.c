/* Operators that write into a copy of their input by index. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

#include <complex.h>

enum { REPLACE = -1, MEAN = BURIN_MINIMUM + 1 };

static void
divide_by_counts(BurinCall *c, BurinTensor *y, gint64 count, const gint64 *offsets, gint64 length)
{
  gint64 *extra = burin_new0(c, gint64, y->count / length);
  for (gint64 i = 0; i < count; i++)
    extra[offsets[i] / length]++;
  for (gint64 i = 0; i < y->count; i++) {
    gint64 n = extra[i / length] + 1;
    if (burin_dtype_is_float(y->dtype))
      burin_tensor_set_double(y, i, burin_tensor_get_double(y, i) / (double)n);
    else if (y->dtype == BURIN_DTYPE_UINT64)
      ((guint64 *)y->data)[i] /= n;
    else
      ((gint64 *)y->data)[i] =
          burin_dim_floor_div(burin_dim(((gint64 *)y->data)[i]), burin_dim(n)).value;
  }
}

static void
combine_complex(BurinCall *c, int reduction, gint64 count, const gint64 *offsets, gint64 length)
{
  burin_require(c, reduction <= BURIN_MULTIPLY, _("complex numbers have no such reduction"));
  double complex *y = burin_write(c, 0, BURIN_DTYPE_COMPLEX128)->data;
  const double complex *updates = burin_read(c, 2, BURIN_DTYPE_COMPLEX128);
  memcpy(y, burin_read(c, 0, BURIN_DTYPE_COMPLEX128), burin_tensor(c, 0)->count * sizeof *y);
  for (gint64 i = 0; i < count * length; i++) {
    double complex *target = &y[offsets[i / length] + i % length];
    *target = reduction == BURIN_ADD ? *target + updates[i] : *target * updates[i];
  }
}

/* Puts @count slices of @length elements from input 2 at @offsets. */
static void
scatter(BurinCall *c, gint64 count, const gint64 *offsets, gint64 length)
{
  int reduction = burin_setting_choice(c, "reduction", "none add mul max min mean") - 1;
  BurinDType dtype = c->in[0].dtype;
  if (reduction != REPLACE && burin_dtype_class(dtype) == BURIN_CLASS_COMPLEX) {
    combine_complex(c, reduction, count, offsets, length);
    return;
  }
  burin_require(c,
                reduction == REPLACE || (dtype != BURIN_DTYPE_STRING &&
                                         (reduction != MEAN || dtype != BURIN_DTYPE_BOOL)),
                _("%s has no such reduction"), burin_dtype_name(dtype));
  if (reduction == MEAN && burin_dtype_is_float(dtype))
    dtype = BURIN_DTYPE_FLOAT64;
  else if (reduction != REPLACE)
    dtype = burin_working_type(dtype);
  BurinTensor *y = burin_write(c, 0, dtype);
  burin_copy_broadcast(y, burin_converted(c, burin_tensor(c, 0), dtype));
  gint64 size = burin_dtype_size(dtype);
  char *updates = (char *)burin_read(c, 2, dtype);
  BurinWalkFunc loop =
      reduction == REPLACE
          ? NULL
          : burin_combination_loop(reduction == MEAN ? BURIN_ADD : reduction, dtype);
  for (gint64 i = 0; i < count; i++) {
    char *target = (char *)y->data + offsets[i] * size;
    char *update = updates + i * length * size;
    if (loop)
      loop((char *[]){target, target, update}, (gint64[]){size, size, size}, length, NULL);
    else if (length * size == 4)
      memcpy(target, update, 4);
    else
      memcpy(target, update, length * size);
  }
  if (reduction == MEAN)
    divide_by_counts(c, y, count, offsets, length);
}

/* The kernel checks the indices, but it does not run for empty data. */
static void
require_room(BurinCall *c, BurinDim size)
{
  gboolean has_indices = TRUE;
  for (int i = 0; i < c->in[1].rank; i++)
    has_indices &= burin_dim_is_constant(c->in[1].dims[i]) && c->in[1].dims[i].value > 0;
  burin_require(c, !burin_dim_is(size, 0) || !has_indices,
                _("the indices lead into an axis of size 0"));
}

static void
scatter_elements_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_check_element_indices(c);
  require_room(c, c->in[0].dims[burin_axis(c, burin_setting_int(c, "axis"), c->in[0].rank)]);
  burin_expect(c, 2, burin_shaped(c, 1)->rank, c->in[1].dims);
}

static void
scatter_elements(BurinCall *c)
{
  scatter(c, burin_tensor(c, 1)->count, burin_element_offsets(c), 1);
}

static void
scatter_nd_rule(BurinCall *c)
{
  BurinShape shape;
  burin_rule_same(c);
  burin_tuple_shape(c, 0, &shape);
  for (gint64 axis = 0; axis < c->in[1].dims[c->in[1].rank - 1].value; axis++)
    require_room(c, c->in[0].dims[axis]);
  burin_expect(c, 2, shape.rank, shape.dims);
}

static void
scatter_nd(BurinCall *c)
{
  gint64 count;
  gint64 length;
  gint64 *offsets = burin_tuple_offsets(c, 0, &count, &length);
  scatter(c, count, offsets, length);
}

static void
tensor_scatter_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *cache = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  const BurinDim *update = burin_dims(c, 1, cache->rank);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), cache->rank);
  burin_require(c, axis > 0, _("the axis may not be that of the batch"));
  burin_require(c, burin_dim_less(cache->dims[axis], update[axis]) != BURIN_YES,
                _("the update is longer than the cache"));
  for (int i = 0; i < cache->rank; i++)
    if (i != axis)
      burin_match_sizes(c, cache->dims[i], update[i],
                        N_("the sizes of the cache and of the update"));
  burin_expect(c, 2, 1, cache->dims);
}

static void
tensor_scatter(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *update = burin_tensor(c, 1);
  const gint64 *starts = burin_read(c, 2, BURIN_DTYPE_INT64);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), y->rank);
  gboolean circular = burin_setting_choice(c, "mode", "linear circular");
  gint64 room = y->dims[axis];
  gint64 steps = update->dims[axis];
  gint64 inner = burin_count_between_axes(y, axis + 1, y->rank);
  gint64 per_batch = burin_count_between_axes(y, 1, axis);
  burin_copy_broadcast(y, burin_tensor(c, 0));
  for (gint64 i = 0; i < y->dims[0] * per_batch; i++) {
    gint64 start = starts ? starts[i / per_batch] : 0;
    burin_require(c, start >= 0 && (circular || start <= room - steps),
                  _("writing from index %" PRId64 " on does not fit the cache"), start);
    for (gint64 t = 0; t < steps; t++)
      memcpy(burin_element(y, (i * room + (start % room + t) % room) * inner),
             burin_element(update, (i * steps + t) * inner), inner * burin_dtype_size(y->dtype));
  }
}

const BurinOperator burin_scatter_operators[] = {
    {"Scatter", scatter_elements_rule, scatter_elements},
    {"ScatterElements", scatter_elements_rule, scatter_elements},
    {"ScatterND", scatter_nd_rule, scatter_nd},
    {"TensorScatter", tensor_scatter_rule, tensor_scatter},
    {NULL},
};
