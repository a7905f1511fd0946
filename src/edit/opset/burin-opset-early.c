/* Rules for the way up from the opsets before 7. Nothing converts down to those. */
#include "edit/opset/burin-opset-rules.h"

#include <math.h>

static void
rename_paddings(BurinLowering *self)
{
  BurinAttribute *paddings = burin_node_find_attribute(self->node, "paddings");
  if (paddings)
    burin_node_take_attribute(self->node, burin_attribute_new_renamed(paddings, "pads"));
  burin_node_remove_attribute(self->node, "paddings");
}

static void
make_norm_whole(BurinLowering *self)
{
  float norm = burin_node_get_float(self->node, "p", 2);
  if (norm == floorf(norm) && fabsf(norm) < (float)G_MAXINT)
    burin_lower_set_int(self, "p", (gint64)norm);
  else
    burin_lower_refuse_operand(self, "p");
}

/* Version 1 could take the sizes as an input, of the type of the data. */
static void
split_up(BurinLowering *self)
{
  BurinTensor *given =
      burin_lower_has(self, "x1") ? burin_lower_require_tensor(self, "split") : NULL;
  g_autoptr(BurinTensor) sizes =
      given ? burin_tensor_convert(given, BURIN_DTYPE_INT64, NULL) : NULL;
  if (sizes)
    burin_node_set_ints(self->node, "split", (guint)sizes->count, sizes->data);
  burin_node_drop_input(self->node, 1);
}

/* The default had a slip of the pen. */
static void
mend_direction(BurinLowering *self)
{
  if (burin_lower_is_choice(self, "direction", "foward"))
    burin_node_remove_attribute(self->node, "direction");
}

static void
concat_up(BurinLowering *self)
{
  burin_lower_set_int(self, "axis", burin_node_get_int(self->node, "axis", 1));
}

static void
cast_up(BurinLowering *self)
{
  /* Some exporters wrote the number before the standard did. */
  gint64 dtype = burin_node_get_int(
      self->node, "to", burin_dtype_from_name(burin_node_get_string(self->node, "to", "")));
  if (dtype)
    burin_lower_set_int(self, "to", dtype);
  else
    burin_lower_refuse_operand(self, "to");
}

/* Version 1 repeats along one axis, and later ones along all. */
static void
tile_up(BurinLowering *self)
{
  if (!burin_lower_has(self, "axis"))
    return;
  int rank = burin_lower_require_rank(self, "X");
  int axis = burin_lower_get_axis(self);
  gint64 places[BURIN_MAX_RANK] = {0};
  places[MAX(axis, 0)] = 1;
  burin_lower_bind_ints(self, "places", MAX(rank, 0), places);
  burin_lower_input(self, 1,
                    "Gather(Concat([1], Reshape(Cast(tiles, to=int64), [1]), axis=0), places)");
  burin_node_drop_input(self->node, 2);
}

/* Lines the second input up with the first from @axis on, by axes of size 1 at its end. */
static void
line_up_second(BurinLowering *self, gint64 axis)
{
  int rank = burin_lower_get_rank(self, "x0");
  int own_rank = burin_lower_get_rank(self, "x1");
  axis = CLAMP(axis, -BURIN_MAX_RANK, BURIN_MAX_RANK);
  if (burin_dim_is(burin_type_count(burin_lower_get_type(self, "x1")), 1))
    return;
  if (own_rank >= 0 && (rank >= 0 || axis < 0)) {
    int covered = (int)(axis < 0 ? -axis : rank - axis);
    burin_lower_bind_range(self, "added", own_rank, covered);
    if (covered > own_rank)
      burin_lower_input(self, 1, "Unsqueeze(x1, added)");
    return;
  }
  burin_lower_bind_int(self, "axis", axis);
  burin_lower(self, "missing = %s - Shape(Shape(x1))",
              axis < 0 ? "-axis" : "Shape(Shape(x0)) - axis");
  burin_lower_input(
      self, 1, "Reshape(x1, Concat(Shape(x1), Tile([1], (missing + Abs(missing)) / 2), axis=0))");
}

static void
broadcast_up(BurinLowering *self)
{
  if (!burin_signature_find_attribute(self->signature, "broadcast"))
    return;
  if (burin_lower_get_int(self, "broadcast", 0) && burin_lower_has(self, "axis"))
    line_up_second(self, burin_lower_get_int(self, "axis", 0));
  burin_node_remove_attribute(self->node, "broadcast");
  burin_node_remove_attribute(self->node, "axis");
}

/* A vector of slopes had one for each channel. */
static void
prelu_up(BurinLowering *self)
{
  BurinDim channels = burin_lower_get_size(self, "X", 1);
  if (burin_lower_require_rank(self, "slope") == 1 &&
      burin_dim_equal(burin_lower_get_size(self, "slope", 0), channels) != BURIN_NO)
    line_up_second(self, 1);
}

/* From version 7 on, the number of outputs tells training from testing. */
static void
batch_normalization_up(BurinLowering *self)
{
  if (burin_lower_get_int(self, "is_test", 0))
    burin_lower_drop_outputs(self, 1);
  burin_node_remove_attribute(self->node, "is_test");
}

static void
dropout_up(BurinLowering *self)
{
  if (!burin_lower_get_int(self, "is_test", 0) && burin_node_get_float(self->node, "ratio", 1) != 0)
    burin_lower_refuse_operand(self, "is_test");
  burin_node_remove_attribute(self->node, "is_test");
}

static void
upsample_up(BurinLowering *self)
{
  float scales[] = {1, 1, burin_node_get_float(self->node, "height_scale", 1),
                    burin_node_get_float(self->node, "width_scale", 1)};
  if (!burin_node_find_attribute(self->node, "scales"))
    burin_node_take_attribute(self->node, burin_attribute_new("scales", BURIN_ATTRIBUTE_FLOATS,
                                                              G_N_ELEMENTS(scales), scales));
  burin_node_remove_attribute(self->node, "height_scale");
  burin_node_remove_attribute(self->node, "width_scale");
  if (burin_lower_is_choice(self, "mode", "bilinear"))
    burin_lower_set_string(self, "mode", "linear");
}

const BurinOpsetRule burin_early_opset_rules[] = {
    {"*LpPool", 2, .up = make_norm_whole},
    {"Pad", 2, .up = rename_paddings},
    {"Split", 2, .up = split_up},
    {"GRU", 3, .up = mend_direction},
    {"Concat", 4, .up = concat_up},
    {"Cast", 6, .up = cast_up},
    {"Tile", 6, .up = tile_up},
    {"*", 7, .up = broadcast_up},
    {"BatchNormalization", 7, .up = batch_normalization_up},
    {"Dropout", 7, .up = dropout_up},
    {"PRelu", 7, .up = prelu_up},
    {"Upsample", 7, .up = upsample_up},
    {NULL},
};
