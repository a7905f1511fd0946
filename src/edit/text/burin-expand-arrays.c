/* Expansions of the operators that make, pick and move elements. */
#include "edit/text/burin-expansions.h"

#define MAX_LISTED_RANGE 4096

static void
constant_of_shape(BurinLowering *self)
{
  BurinAttribute *attribute = burin_node_find_attribute(self->node, "value");
  BurinWeight *weight = attribute ? burin_attribute_get_weight(attribute, 0) : NULL;
  g_autoptr(BurinTensor) given =
      weight ? burin_weight_load(weight, NULL) : burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, 0);
  if (!given || given->count != 1) {
    burin_lower_refuse_operand(self, "value");
    return;
  }
  burin_lower_bind_tensor(self, "item", burin_tensor_new_view(given, 0, 0, NULL));
  BurinOutcome item = {.literal = burin_lower_get_tensor(self, "item")};
  item = (BurinOutcome){.value = burin_builder_materialize(&self->builder, item, given->dtype)};
  burin_builder_bind(&self->builder, "item", item);
  burin_lower_finally(self, "Y = Expand(item, X)");
}

static void
expand(BurinLowering *self)
{
  int rank = burin_lower_require_size(self, "shape", 0);
  if (rank == 0) {
    burin_lower_finally(self, "Y = X");
    return;
  }
  burin_lower_bind_range(self, "all", 0, MIN(rank, BURIN_MAX_RANK + 1));
  burin_lower(self, "ones = Tile(Unsqueeze(float {1}, all), shape)");
  if (burin_lower_get_dtype(self, "X") == BURIN_DTYPE_BOOL)
    burin_lower_finally(self, "Y = X and ones > 0");
  else
    burin_lower_finally(self, "Y = X * CastLike(ones, X)");
}

/* Binds `steps` to the integers below the scalar `count`, of which there are none if it is less. */
static void
count_up(BurinLowering *self)
{
  gint64 count = burin_lower_get_int(self, "count", G_MAXINT64);
  if (count <= MAX_LISTED_RANGE) {
    burin_lower_bind_range(self, "steps", 0, (int)MAX(count, 0));
    return;
  }
  burin_lower(self, "count = (count + Abs(count)) / 2");
  if (self->final_opset >= 9)
    burin_lower(self, "steps = Squeeze(NonZero(Expand(true, Unsqueeze(count, [0]))), [0])");
  else
    burin_lower(self,
                "steps = Loop(count, true, 0.0, body=(int64 step, bool going, float kept) =>\n"
                "                                   (bool on, float same, int64 item) {\n"
                "  on = Identity(going)\n same = Identity(kept)\n item = Identity(step)\n"
                "})[1]\n"
                "steps = Reshape(steps, [-1])");
}

static void
range(BurinLowering *self)
{
  gboolean is_whole = burin_dtype_is_integer(burin_lower_get_dtype(self, "start"));
  gboolean has_unit_step = is_whole && burin_lower_get_int(self, "delta", 0) == 1;
  if (has_unit_step && burin_lower_get_int(self, "start", 1) == 0) {
    burin_lower(self, "count = Cast(limit, to=int64)");
    count_up(self);
    burin_lower_finally(self, "Y = CastLike(steps, start)");
    return;
  }
  if (is_whole)
    burin_lower(self, "step = Cast(delta, to=int64)\n"
                      "count = (Cast(limit - start, to=int64) + step - step / Abs(step)) / step");
  else /* Runtimes count in float64, where 1.2 / 0.1 of float32 is more than 12. */
    burin_lower(self, "span = Cast(limit, to=double) - Cast(start, to=double)\n"
                      "share = span / Cast(delta, to=double)\n"
                      "count = Cast(share, to=int64)\n"
                      "count = count + Cast(Cast(count, to=double) < share, to=int64)");
  count_up(self);
  burin_lower_finally(self, "Y = start + CastLike(steps, start) * delta");
}

/* Binds `offset` to each element's column less its row. */
static void
find_diagonals(BurinLowering *self)
{
  int rank = MAX(burin_lower_get_rank(self, "X"), 0);
  burin_lower(self,
              "offset = Range(0, Gather(Shape(X), %d), 1)\n"
              "offset = offset - Unsqueeze(Range(0, Gather(Shape(X), %d), 1), [1])",
              rank - 1, rank - 2);
}

static void
trilu(BurinLowering *self)
{
  find_diagonals(self);
  burin_lower(self, "kept = not (offset %s %s)", burin_lower_get_int(self, "upper", 1) ? "<" : ">",
              burin_lower_has(self, "k") ? "k" : "0");
  if (burin_lower_require_dtype(self, "X") == BURIN_DTYPE_BOOL)
    burin_lower_finally(self, "Y = kept and X");
  else
    burin_lower_finally(self, "Y = Where(kept, X, 0)");
}

static void
eye_like(BurinLowering *self)
{
  find_diagonals(self);
  burin_lower_finally(self, "Y = %s",
                      burin_lower_has(self, "dtype") ? "Cast(offset == k, to=dtype)"
                                                     : "CastLike(offset == k, X)");
}

static void
one_hot(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X") + 1;
  int axis = burin_lower_require_axis(self, burin_lower_get_int(self, "axis", -1), rank);
  burin_lower(self, "classes = Range(0, Squeeze(Cast(Reshape(depth, [1]), to=int64), [0]), 1)");
  burin_lower_append_axes(self, "classes", rank - 1 - axis);
  burin_lower_finally(self,
                      "is_hot = Unsqueeze(Cast(X, to=int64), [%d]) == classes\n"
                      "Y = Gather(values, Cast(is_hot, to=int64))",
                      axis);
}

/* Takes `place`, an index on @axis of `X` that may count from the end, into the flat `index`. */
static void
add_to_flat_index(BurinLowering *self, int axis, gboolean may_be_negative)
{
  burin_lower(self, "size = Gather(Shape(X), %d)", axis);
  if (may_be_negative)
    burin_lower(self,
                "place = Cast(place, to=int64)\n place = Where(place < 0, place + size, place)");
  burin_lower(self, "index = %s", axis == 0 ? "place" : "index * size + place");
}

/* The same for the positions along @axis of `indices`, as in a tensor of @rank. */
static void
add_own_position(BurinLowering *self, int axis, int rank)
{
  burin_lower(self, "place = Range(0, Gather(Shape(indices), %d), 1)", axis);
  burin_lower_append_axes(self, "place", rank - 1 - axis);
  add_to_flat_index(self, axis, FALSE);
}

static void
gather_elements(BurinLowering *self)
{
  int rank = MAX(burin_lower_get_rank(self, "X"), burin_lower_get_rank(self, "indices"));
  int chosen = burin_lower_require_axis(self, burin_lower_get_int(self, "axis", 0), rank);
  if (rank < 0)
    burin_lower_require_rank(self, "X");
  for (int axis = 0; axis < rank; axis++) {
    if (axis == chosen) {
      burin_lower(self, "place = indices");
      add_to_flat_index(self, axis, TRUE);
    } else {
      add_own_position(self, axis, rank);
    }
  }
  burin_lower_finally(self, "Y = Gather(Reshape(X, [-1]), index)");
}

/* Binds `index` to the rows of `rows`, which is `X` flattened, that the tuples of `indices` mean.
 * Returns how many axes of `X` a row number stands for. */
static int
find_rows(BurinLowering *self)
{
  int last = burin_lower_require_rank(self, "indices") - 1;
  int n_shared = (int)CLAMP(burin_lower_get_int(self, "batch_dims", 0), 0, BURIN_MAX_RANK);
  int n_given = MIN(burin_lower_require_size(self, "indices", -1), BURIN_MAX_RANK);
  for (int axis = 0; axis < n_shared; axis++)
    add_own_position(self, axis, last);
  for (int i = 0; i < n_given; i++) {
    burin_lower(self, "place = Gather(indices, %d, axis=%d)", i, last);
    add_to_flat_index(self, n_shared + i, TRUE);
  }
  burin_lower(self, "rows = Flatten(X, axis=%d)", n_shared + n_given);
  return n_shared + n_given;
}

static void
gather_nd(BurinLowering *self)
{
  burin_lower(self, "rest = Slice(Shape(X), [%d], [%d])", find_rows(self), BURIN_MAX_RANK);
  burin_lower_reshape(self, "Y", "Gather(rows, index)", "Concat(Shape(index), rest, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

static void
scatter_nd(BurinLowering *self)
{
  if (burin_node_find_attribute(self->node, "reduction") || self->opset >= 11) {
    burin_lower_refuse_operand(self, "reduction");
    return;
  }
  find_rows(self);
  burin_lower(self,
              "updates = Flatten(updates, axis=%d)\n"
              "index = Expand(Reshape(index, [-1, 1]), Shape(updates))",
              burin_lower_get_rank(self, "indices") - 1);
  burin_lower_reshape(self, "Y", "Scatter(rows, index, updates)", "Shape(X)");
  burin_lower_finally(self, "Y = Y");
}

static void
reverse_sequence(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  int time = burin_lower_get_int(self, "time_axis", 0) != 0;
  burin_lower(self, "time = Range(0, Gather(Shape(X), %d), 1)", time);
  burin_lower_append_axes(self, "time", rank - 1 - time);
  burin_lower_append_axes(self, "sequence_lens", rank - 2 + time);
  burin_lower_finally(self,
                      "source = Where(time < sequence_lens, sequence_lens - 1 - time, time)\n"
                      "Y = GatherElements(X, Expand(source, Shape(X)), axis=%d)",
                      time);
}

static void
tensor_scatter(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  int axis = burin_lower_get_axis(self);
  burin_lower(self, "place = Range(0, Gather(Shape(update), %d), 1)", axis);
  burin_lower_append_axes(self, "place", rank - 1 - axis);
  if (burin_lower_has(self, "write_indices")) {
    burin_lower_append_axes(self, "write_indices", rank - 1);
    burin_lower(self, "place = place + write_indices");
  }
  if (burin_lower_is_choice(self, "mode", "circular"))
    burin_lower(self, "place = place %% Gather(Shape(X), %d)", axis);
  burin_lower_finally(self, "Y = ScatterElements(X, Expand(place, Shape(update)), update, axis=%d)",
                      axis);
}

/* Runtimes cannot scan an empty axis, so it gets a neutral slice that is dropped again. */
static void
accumulate_along(BurinLowering *self, int axis)
{
  gboolean is_sum = burin_node_is(self->node, "CumSum");
  int backward = burin_lower_get_int(self, "reverse", 0) != 0;
  burin_lower_bind_ints(self, "along", 1, (gint64[]){axis});
  burin_lower_bind_ints(self, "direction", 1, (gint64[]){backward});
  burin_lower(
      self,
      "neutral = Expand(CastLike(%d, X), Shape(ReduceSum(Cast(X, to=float), along)))\n"
      "totals = Scan(Squeeze(neutral, along), Concat(neutral, X, axis=%d), num_scan_inputs=1,\n"
      "              scan_input_axes=along, scan_input_directions=direction,\n"
      "              scan_output_axes=along, scan_output_directions=direction,\n"
      "              body=(before, item) => (after, total) {\n"
      "                after = before %s item\n"
      "                total = Identity(%s)\n"
      "              })[1]\n"
      "Y = Slice(totals, [1], [9223372036854775807], along)",
      !is_sum, axis, is_sum ? "+" : "*",
      burin_lower_get_int(self, "exclusive", 0) ? "before" : "after");
}

/* Nor can they scan empty slices, so each other axis that may be empty grows by one meanwhile. */
static void
accumulate_padded(BurinLowering *self, int rank, int axis)
{
  gint64 padded[BURIN_MAX_RANK];
  int n_padded = 0;
  for (int i = 0; i < rank; i++)
    if (i != axis && burin_dim_equal(burin_lower_get_size(self, "X", i), burin_dim(0)) != BURIN_NO)
      padded[n_padded++] = i;
  burin_lower_bind_range(self, "all_axes", 0, rank);
  for (int i = 0; i < n_padded; i++)
    burin_lower(self,
                "is_other = Cast(all_axes != %d, to=int64)\n"
                "X = Concat(X, Expand(CastLike(0, X), (Shape(X) - 1) * is_other + 1), axis=%d)",
                (int)padded[i], (int)padded[i]);
  accumulate_along(self, axis);
  for (int i = 0; i < n_padded; i++)
    burin_lower(self, "Y = Slice(Y, [0], [-1], [%d])", (int)padded[i]);
}

/* If the axis or the rank is only known in a run, the axis becomes the middle one of three. */
static void
accumulate(BurinLowering *self)
{
  int rank = burin_lower_get_rank(self, "X");
  if (rank >= 0 && burin_lower_get_tensor(self, "axis")) {
    accumulate_padded(self, rank, burin_lower_get_axis(self));
  } else {
    burin_lower(self, "sizes = Shape(X)\n"
                      "rank = Shape(sizes)\n"
                      "at = (Reshape(Cast(axis, to=int64), [1]) + rank) %% rank\n"
                      "padded = Concat([1], sizes, [1], axis=0)");
    burin_lower_reshape(self, "X", "X",
                        "Concat(ReduceProd(Slice(padded, [0], at + 1)), Gather(sizes, at),\n"
                        "       ReduceProd(Slice(padded, at + 2, rank + 2)), axis=0)");
    accumulate_padded(self, 3, 1);
    burin_lower_reshape(self, "Y", "Y", "sizes");
  }
  burin_lower_finally(self, "Y = Y");
}

const BurinExpansion burin_array_expansions[] = {
    {"ConstantOfShape", .lower = constant_of_shape},
    {"CumProd", .lower = accumulate},
    {"CumSum", .lower = accumulate},
    {"Einsum", .lower = burin_lower_einsum},
    {"Expand", .lower = expand},
    {"EyeLike", .lower = eye_like},
    {"GatherElements", .lower = gather_elements},
    {"GatherND", .lower = gather_nd},
    {"OneHot", .lower = one_hot},
    {"Range", .lower = range},
    {"ReverseSequence", .lower = reverse_sequence},
    {"ScatterND", .lower = scatter_nd},
    {"TensorScatter", .lower = tensor_scatter},
    {"Trilu", .lower = trilu},
    {NULL},
};
