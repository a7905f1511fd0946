/* The shape arithmetic that rules share. */

#include "ops/call/burin-call.h"

void
burin_shape_append(BurinCall *c, BurinShape *shape, BurinDim dim)
{
  burin_require(c, shape->rank < BURIN_MAX_RANK, _("the result would have more than %d axes"),
                BURIN_MAX_RANK);
  shape->dims[shape->rank++] = dim;
}

void
burin_shape_append_all(BurinCall *c, BurinShape *shape, int count, const BurinDim *dims)
{
  for (int i = 0; i < count; i++)
    burin_shape_append(c, shape, dims[i]);
}

BurinDim
burin_product(int count, const BurinDim *dims)
{
  BurinDim product = burin_dim(1);
  for (int i = 0; i < count; i++) {
    if (burin_dim_is(dims[i], 0))
      return dims[i];
    product = burin_dim_mul(product, dims[i]);
  }
  return product;
}

gint64
burin_count_between_axes(const BurinTensor *tensor, int begin, int end)
{
  /* Unsigned, because the other sizes of an empty tensor may be of any magnitude. */
  guint64 product = 1;
  for (int i = begin; i < end; i++)
    product *= (guint64)tensor->dims[i];
  return (gint64)product;
}

int
burin_axis(BurinCall *c, gint64 axis, int rank)
{
  burin_require(c, axis >= -rank && axis < rank, _("axis %" PRId64 " is out of range for rank %d"),
                axis, rank);
  return axis < 0 ? axis + rank : axis;
}

guint64
burin_axis_set(BurinCall *c, BurinInts axes, int rank)
{
  guint64 set = 0;
  burin_require(c, rank <= BURIN_MAX_RANK, _("the result would have more than %d axes"),
                BURIN_MAX_RANK);
  for (int i = 0; i < axes.n; i++) {
    guint64 bit = (guint64)1 << burin_axis(c, axes.at[i], rank);
    burin_require(c, !(set & bit), _("axis %" PRId64 " is given twice"), axes.at[i]);
    set |= bit;
  }
  return set;
}

static const char *
spell(BurinCall *c, BurinDim dim)
{
  return burin_own(c, burin_dim_to_string(dim), g_free);
}

BurinDim
burin_match_sizes(BurinCall *c, BurinDim a, BurinDim b, const char *what)
{
  BurinDim result = a;
  burin_require(c, burin_dim_same(a, b) || burin_dim_unify(a, b, &result),
                _("%s differ: %s and %s"), _(what), spell(c, a), spell(c, b));
  return result;
}

BurinDim
burin_divide_exactly(BurinCall *c, BurinDim size, BurinDim parts, const char *what)
{
  gboolean constant = burin_dim_is_constant(size) && burin_dim_is_constant(parts);
  burin_require(c,
                burin_dim_less(burin_dim(0), parts) != BURIN_NO &&
                    (!constant || size.value % parts.value == 0),
                _("%s cannot be divided evenly: %s by %s"), _(what), spell(c, size),
                spell(c, parts));
  return burin_dim_floor_div(size, parts);
}

void
burin_broadcast(BurinCall *c, BurinShape *shape, int rank, const BurinDim *dims)
{
  burin_require(c, rank <= BURIN_MAX_RANK, _("the result would have more than %d axes"),
                BURIN_MAX_RANK);
  int extra = MAX(rank - shape->rank, 0);
  if (extra > 0) {
    memmove(shape->dims + extra, shape->dims, shape->rank * sizeof *dims);
    memcpy(shape->dims, dims, extra * sizeof *dims);
    shape->rank = rank;
  }
  for (int i = extra; i < rank; i++) {
    BurinDim *target = &shape->dims[shape->rank - rank + i];
    BurinDim before = *target;
    burin_require(
        c, burin_dim_same(before, dims[i]) || burin_dim_broadcast(before, dims[i], target),
        _("sizes %s and %s cannot be broadcast together"), spell(c, before), spell(c, dims[i]));
  }
}
