/* Rules for the operators that only read or change a shape. */
#include "edit/opset/burin-opset-rules.h"

/* The place of the -1 in the shape; -1 if it has none, and G_MAXINT if that is not known. */
static int
find_free_axis(BurinLowering *self, gboolean *may_have_zero)
{
  BurinTensor *constant = burin_lower_get_tensor(self, "shape");
  BurinFact *fact =
      burin_analysis_get_fact(self->builder.types, burin_lower_get_value(self, "shape"));
  *may_have_zero = !constant && !(fact && fact->content);
  if (*may_have_zero)
    return G_MAXINT;
  int found = -1;
  for (int i = 0; i < (constant ? constant->count : burin_type_count(fact->type).value); i++) {
    BurinDim size = constant ? burin_dim(burin_tensor_get_int(constant, i)) : fact->content[i];
    *may_have_zero = *may_have_zero || burin_dim_equal(size, burin_dim(0)) != BURIN_NO;
    if (burin_dim_is(size, -1))
      found = i;
    else if (found < 0 && burin_dim_equal(size, burin_dim(-1)) != BURIN_NO)
      found = G_MAXINT;
  }
  return found;
}

/* The standard forbids -1 beside a 0, but exports have it for an empty batch, and ONNX Runtime then
 * works it out from the other sizes. It does so only with `allowzero`. */
static void
work_out_free_size(BurinLowering *self)
{
  gboolean may_have_zero;
  int axis = find_free_axis(self, &may_have_zero);
  BurinDim count = burin_type_count(burin_lower_get_type(self, "data"));
  if (axis < 0 || !may_have_zero || burin_dim_equal(count, burin_dim(0)) == BURIN_NO)
    return;
  BurinType *result = burin_builder_get_type(&self->builder, burin_node_get_output(self->node, 0));
  if (result && axis < result->rank && burin_dim_is_constant(result->dims[axis])) {
    gint64 raise[BURIN_MAX_RANK] = {0};
    raise[axis] = result->dims[axis].value + 1;
    burin_lower_bind_ints(self, "raise", result->rank, raise);
    burin_lower_input(self, 1, "shape + raise");
    return;
  }
  burin_lower(self, "free = ReduceProd(Max(Shape(data), 1)) / ReduceProd(Max(shape, 1))");
  burin_lower_input(self, 1, "Where(shape == -1 and ReduceProd(shape) == 0, free, shape)");
}

static void
reshape_down(BurinLowering *self)
{
  if (!burin_lower_get_int(self, "allowzero", 0))
    return;
  gboolean is_plain = burin_lower_can_reshape_plainly(self, "data", "shape");
  work_out_free_size(self);
  if (is_plain) {
    burin_node_remove_attribute(self->node, "allowzero");
    return;
  }
  burin_lower_reshape(self, "Y", "data", "shape");
  burin_lower_finally(self, "Y = Y");
}

static void
flatten_by_reshaping(BurinLowering *self)
{
  burin_lower_bind_ints(self, "cut", 1, (gint64[]){burin_lower_get_int(self, "axis", 1)});
  burin_lower(self, "sizes = Concat([1], Shape(X), [1], axis=0)");
  burin_lower_reshape(self, "Y", "X",
                      "Concat(ReduceProd(Slice(sizes, [0], cut + 1)),\n"
                      "       ReduceProd(Slice(sizes, cut + 1, [64])), axis=0)");
  burin_lower_finally(self, "Y = Y");
}

static void
shape_by_slicing(BurinLowering *self)
{
  burin_lower_bind_int(self, "end", burin_lower_get_int(self, "end", G_MAXINT64));
  burin_lower_finally(self, "Y = Slice(Shape(X), start, end)");
}

static void
squeeze_by_reshaping(BurinLowering *self)
{
  burin_lower_spread_over_axes(self, "is_kept", "axes * 0", "1");
  burin_lower_reshape(self, "Y", "X", "Compress(Shape(X), is_kept > 0, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

static void
unsqueeze_by_reshaping(BurinLowering *self)
{
  burin_lower(self, "axes = Reshape(axes, [-1])\n"
                    "rank = Shape(Shape(X)) + Shape(axes)\n"
                    "is_old = ScatterElements(Expand(1, rank), (axes + rank) %% rank, axes * 0)");
  burin_lower_reshape(self, "Y", "X",
                      "Gather(Concat([1], Shape(X), axis=0), CumSum(is_old, 0) * is_old)");
  burin_lower_finally(self, "Y = Y");
}

const BurinOpsetRule burin_shape_opset_rules[] = {
    {"Flatten", 9, .instead = flatten_by_reshaping},
    {"Squeeze", 13, .instead = squeeze_by_reshaping},
    {"Unsqueeze", 13, .instead = unsqueeze_by_reshaping},
    {"Reshape", 14, .down = reshape_down},
    {"Shape", 15, .instead = shape_by_slicing},
    {NULL},
};
