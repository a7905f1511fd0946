/* Operators that read or change a shape and leave the elements where they are. */

#include "ops/kernels/burin-kernels.h"

static void
identity_rule(BurinCall *c)
{
  burin_set_type(c, 0, burin_type_ref(burin_type_of(c, &c->in[0])));
  c->out[0].fact = c->in[0].fact;
}

static void
identity(BurinCall *c)
{
  burin_output_datum(c, 0, c->in[0].datum);
}

static int
shape_bound(BurinCall *c, const char *name, gint64 fallback)
{
  gint64 rank = c->in[0].rank;
  gint64 bound = burin_setting_int_or(c, name, fallback);
  return bound < 0 ? MAX(bound + rank, 0) : MIN(bound, rank);
}

static void
shape_rule(BurinCall *c)
{
  if (c->in[0].rank < 0)
    burin_set_shape(c, 0, 1, NULL);
  const BurinOperand *x = burin_shaped(c, 0);
  int start = shape_bound(c, "start", 0);
  int end = shape_bound(c, "end", x->rank);
  burin_set_shape(c, 0, BURIN_DIMS(burin_dim(MAX(end - start, 0))));
  if (!c->running)
    burin_set_content(c, 0, x->dims + start);
}

static void
shape(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  memcpy(y->data, burin_tensor(c, 0)->dims + shape_bound(c, "start", 0), y->count * sizeof(gint64));
}

static void
size_rule(BurinCall *c)
{
  burin_set_shape(c, 0, 0, NULL);
  if (!c->running)
    burin_set_content(c, 0, (BurinDim[]){burin_product(burin_shaped(c, 0)->rank, c->in[0].dims)});
}

static void
size(BurinCall *c)
{
  *(gint64 *)burin_output(c, 0)->data = burin_tensor(c, 0)->count;
}

/* Whether a symbolic entry of Reshape's target is a size, and so not the wildcard -1. */
static gboolean
is_size(const BurinOperand *x, BurinDim entry)
{
  for (int i = 0; i < x->rank; i++)
    if (burin_dim_same(x->dims[i], entry))
      return TRUE;
  return burin_dim_less(entry, burin_dim(0)) == BURIN_NO;
}

/* A symbolic entry that turns out to be 0 copies the input's size, which may be another. */
static gboolean
may_copy_other_size(BurinCall *c, int axis, BurinDim entry)
{
  const BurinOperand *x = &c->in[0];
  if (!burin_is_proving(c) || burin_setting_int(c, "allowzero") ||
      (x->rank >= 0 && axis >= x->rank))
    return FALSE;
  return !burin_dim_zero_implies(entry, x->rank < 0 ? burin_dim_unknown() : x->dims[axis]);
}

/* Whether the count of elements settles the one open size to @share, in a proof. Beside a size of 0
 * it says nothing. A -1 then fails, except with allowzero, where ONNX Runtime divides as if the
 * zeros on both sides were ones. */
static gboolean
count_proves(BurinCall *c, const BurinDim *dims, BurinDim rest, gboolean is_wildcard,
             BurinDim share)
{
  if (burin_dim_equal(rest, burin_dim(0)) == BURIN_NO)
    return TRUE;
  if (!is_wildcard || !burin_setting_int(c, "allowzero"))
    return is_wildcard;
  for (int i = 0; i < c->out[0].rank; i++) {
    gboolean stays = i < c->in[0].rank && burin_dim_same(dims[i], c->in[0].dims[i]);
    if (burin_dim_is_known(dims[i]) && !burin_dim_is_constant(dims[i]) && !stays)
      return FALSE;
  }
  return burin_dim_is_constant(share);
}

static void
reshape_rule(BurinCall *c)
{
  const BurinOperand *x = &c->in[0];
  BurinContent target = burin_dims_argument(c, "shape", 1);
  BurinDim *dims = burin_set_shape(c, 0, target.n, target.at);
  BurinDim rest = burin_dim(1);
  guint64 copied = 0;
  int open = -1;
  int n_open = 0;
  int n_wildcards = 0;
  for (int i = 0; i < target.n; i++) {
    BurinDim entry = dims[i];
    if (burin_dim_is(entry, 0) && !burin_setting_int(c, "allowzero")) {
      burin_require(c, x->rank < 0 || i < x->rank,
                    _("entry %d of the shape is 0, but the input has no such axis"), i);
      dims[i] = x->rank < 0 ? burin_dim_unknown() : x->dims[i];
      /* An unknown size that is copied stands on both sides, and cancels. */
      if (burin_dim_is_known(dims[i]))
        rest = burin_dim_mul(rest, dims[i]);
      else
        copied |= (guint64)1 << i;
    } else if (burin_dim_is_constant(entry) ? entry.value >= 0
                                            : burin_dim_is_known(entry) && is_size(x, entry) &&
                                                  !may_copy_other_size(c, i, entry)) {
      rest = burin_dim_mul(rest, entry);
    } else {
      burin_require(c, !burin_dim_is_constant(entry) || entry.value == -1,
                    _("entry %d of the shape is %" PRId64), i, entry.value);
      n_wildcards += burin_dim_is(entry, -1);
      dims[i] = burin_dim_unknown();
      open = i;
      n_open++;
    }
  }
  burin_require(c, n_wildcards <= 1, _("the shape holds -1 more than once"));

  BurinDim total = x->rank < 0 ? burin_dim_unknown() : burin_dim(1);
  for (int i = 0; i < x->rank; i++)
    if (!(copied >> i & 1))
      total = burin_dim_mul(total, x->dims[i]);
  if (c->running) {
    total = burin_dim(burin_tensor(c, 0)->count);
    rest = n_open ? rest : burin_product(target.n, dims);
    burin_require(c, burin_dim_is_constant(rest), _("the shape has too many elements"));
  }
  if (n_open == 0 && !copied)
    burin_match_sizes(c, total, rest, N_("the element counts of the input and of the new shape"));
  if (n_open != 1 || (!n_wildcards && burin_dim_is(rest, 0)))
    return;
  BurinDim share = burin_divide_exactly(c, total, rest, N_("the elements"));
  if (!burin_is_proving(c) ||
      count_proves(c, dims, copied ? burin_dim_unknown() : rest, n_wildcards > 0, share))
    dims[open] = share;
}

static void
flatten_rule(BurinCall *c)
{
  burin_set_shape(c, 0, 2, NULL);
  const BurinOperand *x = burin_shaped(c, 0);
  int axis = burin_setting_int(c, "axis") == x->rank
                 ? x->rank
                 : burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  burin_set_shape(
      c, 0,
      BURIN_DIMS(burin_product(axis, x->dims), burin_product(x->rank - axis, x->dims + axis)));
}

static void
squeeze_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  BurinInts axes = burin_ints_argument(c, "axes", 1);
  guint64 set = 0;
  for (int i = 0; i < axes.n; i++)
    set |= (guint64)1 << burin_axis(c, axes.at[i], x->rank);
  BurinShape kept;
  kept.rank = 0;
  for (int i = 0; i < x->rank; i++) {
    BurinTruth one = burin_dim_equal(x->dims[i], burin_dim(1));
    if (axes.n == 0 && one == BURIN_MAYBE)
      burin_give_up(c);
    if (axes.n ? set >> i & 1 : one == BURIN_YES)
      burin_require(c, one != BURIN_NO, _("axis %d does not have size 1"), i);
    else
      burin_shape_append(c, &kept, x->dims[i]);
  }
  burin_set_shape(c, 0, kept.rank, kept.dims);
}

static void
unsqueeze_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  BurinInts axes = burin_ints_argument(c, "axes", 1);
  int rank = x->rank + MIN(axes.n, BURIN_MAX_RANK + 1);
  int next = 0;
  guint64 set = burin_axis_set(c, axes, rank);
  BurinDim *dims = burin_set_shape(c, 0, rank, NULL);
  for (int i = 0; i < rank; i++)
    dims[i] = set >> i & 1 ? burin_dim(1) : x->dims[next++];
}

const BurinOperator burin_shape_operators[] = {
    {"Identity", identity_rule, identity, BURIN_OWN_OUTPUTS},
    {"Shape", shape_rule, shape},
    {"Size", size_rule, size},
    {"Reshape", reshape_rule, burin_kernel_view, BURIN_MOVES_ELEMENTS},
    {"Flatten", flatten_rule, burin_kernel_view, BURIN_MOVES_ELEMENTS},
    {"Squeeze", squeeze_rule, burin_kernel_view, BURIN_MOVES_ELEMENTS},
    {"Unsqueeze", unsqueeze_rule, burin_kernel_view, BURIN_MOVES_ELEMENTS},
    {NULL},
};
