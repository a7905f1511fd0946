/* Items through operators that make axes longer or shorter. */
#include "edit/batch/burin-batch-rules.h"

static BurinDim
get_old_size(BurinBatch *self, BurinItems items)
{
  return burin_dim_mul(items.size, burin_dim(self->old_count));
}

static gboolean
is_new_size(BurinBatch *self, BurinDim size, BurinItems items)
{
  return burin_sizes_match(size, burin_dim_mul(items.size, self->count));
}

static gboolean
is_old_size(BurinBatch *self, BurinDim size, BurinItems items)
{
  return burin_sizes_match(burin_dim_substitute(size, self->with_old), get_old_size(self, items));
}

void
burin_follow_expand(BurinBatch *self, BurinNode *node)
{
  BurinValue *data = burin_node_get_input(node, 0);
  BurinValue *sizes = burin_node_get_input(node, 1);
  BurinItems items = burin_batch_get_items(self, data);
  BurinSizes target = burin_batch_read_vector(self, sizes);
  int rank = burin_batch_get_rank(self, node, 0);
  int place = items.axis + target.rank - rank;
  BurinDim entry = place < 0 ? burin_dim(1) : target.dims[place];
  if (target.rank < 0 || target.rank > BURIN_MAX_ITEM_RANK) {
    burin_batch_refuse(self, _("the shape of “%s” is not known"), burin_value_get_name(sizes));
    return;
  }

  gboolean is_right = burin_dim_is(entry, 1) || is_new_size(self, entry, items);
  if (items.kind == BURIN_ITEMS_MERGED && (is_right || is_old_size(self, entry, items))) {
    if (place < 0)
      burin_batch_use_for_one(self, node, 1);
    else if (!is_right || !burin_batch_is_only_at(self, sizes, place))
      burin_batch_set_entry(self, node, 1, place, 1);
    burin_batch_finish(self, node, burin_items_on_axis(items, MAX(place, items.axis)));
  } else if (burin_batch_may_separate(self, node)) {
    burin_batch_use_for_one(self, node, 1);
    burin_batch_set_input(self, node, 0, burin_batch_stack_to_rank(self, data, target.rank));
    burin_batch_finish(self, node, burin_items_stacked());
  }
}

static BurinValue *
put_first(BurinBatch *self, gint64 entry, BurinValue *vector)
{
  return burin_batch_add_along(self, "Concat", 0, burin_batch_add_ints(self, 1, &entry), vector);
}

void
burin_follow_tile(BurinBatch *self, BurinNode *node)
{
  BurinValue *repeats = burin_node_get_input(node, 1);
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  BurinDim times = burin_batch_read_vector(self, repeats).dims[items.axis];
  if (items.kind == BURIN_ITEMS_MERGED && burin_dim_is_constant(times) && times.value > 0) {
    items.size = burin_dim_mul(items.size, times);
    items.runs = burin_dim_mul(items.runs, times);
    burin_batch_finish(self, node, items);
  } else if (burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL)) {
    burin_batch_set_input(self, node, 1, put_first(self, 1, repeats));
    burin_batch_finish(self, node, burin_items_stacked());
  }
}

enum { SLICE_STARTS = 1, SLICE_ENDS, SLICE_AXES, SLICE_STEPS };

static BurinSizes
list_first_axes(int count)
{
  BurinSizes axes = burin_sizes_unknown(count);
  for (int i = 0; i < axes.rank; i++)
    axes.dims[i] = burin_dim(i);
  return axes;
}

static void
set_bound(BurinBatch *self, BurinNode *node, guint slot, int index, gint64 bound)
{
  const char *name = slot == SLICE_STARTS ? "starts" : "ends";
  BurinSizes bounds = burin_batch_read_operand(self, node, name);
  bounds.dims[index] = burin_dim(bound);
  if (burin_node_get_input(node, slot))
    burin_batch_set_entry(self, node, slot, index, bound);
  else
    burin_batch_set_operand(self, node, name, &bounds);
  self->mend = _("passes all items on");
}

/* If the slice takes the whole axis of the old batch, has it take the whole of any. */
static gboolean
take_all_items(BurinBatch *self, BurinNode *node, int index, BurinItems items)
{
  BurinValue *steps = burin_node_get_input(node, SLICE_STEPS);
  BurinValue *ends = burin_node_get_input(node, SLICE_ENDS);
  BurinDim old_size = get_old_size(self, items);
  BurinDim start = burin_batch_read_operand(self, node, "starts").dims[index];
  BurinDim end = burin_batch_read_operand(self, node, "ends").dims[index];
  gboolean is_endless = burin_dim_is_constant(end) && end.value >= G_MAXINT32;
  gboolean starts_first = burin_dim_is(start, 0) ||
                          (!self->was_open && burin_dim_less_equal(burin_dim_add(start, old_size),
                                                                   burin_dim(0)) == BURIN_YES);
  if (!starts_first ||
      (steps && !burin_dim_is(burin_batch_read_vector(self, steps).dims[index], 1)) ||
      (!is_endless &&
       burin_dim_less_equal(old_size, burin_dim_substitute(end, self->with_old)) != BURIN_YES))
    return FALSE;

  BurinType *type = burin_analysis_get_value_type(self->types, ends);
  if (!burin_dim_is(start, 0))
    set_bound(self, node, SLICE_STARTS, index, 0);
  if (!(is_endless || is_new_size(self, end, items)) || !burin_batch_is_only_at(self, ends, index))
    set_bound(self, node, SLICE_ENDS, index,
              type && type->dtype == BURIN_DTYPE_INT32 ? G_MAXINT32 : G_MAXINT64);
  return TRUE;
}

void
burin_follow_slice(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  BurinSizes axes = burin_batch_read_operand(self, node, "axes");
  if (axes.rank == 0)
    axes = list_first_axes(burin_batch_read_operand(self, node, "starts").rank);
  if (!burin_batch_require_constants(self, &axes))
    return;
  int index = burin_axes_find(&axes, burin_batch_get_rank(self, node, 0), items.axis);
  if (items.kind == BURIN_ITEMS_MERGED && index >= 0 && take_all_items(self, node, index, items)) {
    burin_batch_finish(self, node, items);
    return;
  }
  burin_batch_use_for_one(self, node, SLICE_ENDS);
  if (items.kind == BURIN_ITEMS_MERGED && index < 0) {
    burin_batch_finish(self, node, items);
  } else if (burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL)) {
    burin_batch_shift_axes(self, node, &axes);
    /* All of its vectors must have one element type. */
    BurinType *type = burin_analysis_get_value_type(self->types, burin_node_get_input(node, 1));
    if (type && type->dtype && burin_node_get_input(node, SLICE_AXES))
      burin_batch_set_input(
          self, node, SLICE_AXES,
          burin_batch_add_cast(self, burin_node_get_input(node, SLICE_AXES), type->dtype));
    burin_batch_finish(self, node, burin_items_stacked());
  }
}

enum { PAD_PADS = 1, PAD_AXES = 3 };

static void
pad_stacked(BurinBatch *self, BurinNode *node, BurinSizes axes, const BurinSizes *pads)
{
  if (burin_node_get_input(node, PAD_AXES)) {
    gint64 shifted[BURIN_MAX_RANK] = {0};
    for (int i = 0; i < axes.rank; i++)
      shifted[i] = axes.dims[i].value + (axes.dims[i].value >= 0);
    burin_batch_set_input(self, node, PAD_AXES, burin_batch_add_ints(self, axes.rank, shifted));
    return;
  }
  /* Position 0 is that of the new padding, which is none. */
  gint64 positions[2 * BURIN_MAX_RANK] = {0};
  gint64 constants[2 * BURIN_MAX_RANK] = {0};
  for (int i = 0; i < 2 * axes.rank; i++) {
    positions[i + 1 + (i >= axes.rank)] = i + 1;
    constants[i + 1 + (i >= axes.rank)] = i < pads->rank ? pads->dims[i].value : 0;
  }
  BurinValue *given = burin_node_get_input(node, PAD_PADS);
  if (given)
    burin_batch_set_input(
        self, node, PAD_PADS,
        burin_batch_add(self, "Gather", put_first(self, 0, given),
                        burin_batch_add_ints(self, 2 * axes.rank + 2, positions)));
  else
    burin_node_set_ints(node, "pads", 2 * axes.rank + 2, constants);
}

void
burin_follow_pad(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  int rank = burin_batch_get_rank(self, node, 0);
  BurinValue *given_axes = burin_node_get_input(node, PAD_AXES);
  BurinSizes axes = given_axes ? burin_batch_read_vector(self, given_axes) : list_first_axes(rank);
  BurinSizes pads = burin_batch_read_operand(self, node, "pads");
  if (!burin_batch_require_constants(self, &axes) ||
      (!burin_node_get_input(node, PAD_PADS) && !burin_batch_require_constants(self, &pads)))
    return;
  int index = burin_axes_find(&axes, rank, items.axis);
  gboolean is_spared =
      index < 0 || (pads.rank == 2 * axes.rank && burin_dim_is(pads.dims[index], 0) &&
                    burin_dim_is(pads.dims[index + axes.rank], 0));
  if (items.kind == BURIN_ITEMS_MERGED && is_spared) {
    burin_batch_finish(self, node, items);
  } else if (burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL)) {
    pad_stacked(self, node, axes, &pads);
    burin_batch_finish(self, node, burin_items_stacked());
  }
}

enum { RESIZE_ROI = 1, RESIZE_SCALES, RESIZE_SIZES };

/* Looks through the Concat by which exporters put computed scales behind constant ones. */
static gboolean
has_entry(BurinBatch *self, BurinValue *vector, int index, double wanted)
{
  BurinNode *producer = vector ? burin_value_get_producer(vector) : NULL;
  for (guint i = 0; burin_node_is(producer, "Concat") && i < burin_node_get_n_inputs(producer);
       i++) {
    vector = burin_node_get_input(producer, i);
    int length = burin_batch_read_vector(self, vector).rank;
    if (length < 0 || index < length)
      break;
    index -= length;
  }
  g_autoptr(BurinTensor) tensor =
      burin_fact_dup_tensor(burin_analysis_get_fact(self->types, vector), 2 * BURIN_MAX_RANK);
  return tensor && tensor->dtype != BURIN_DTYPE_STRING && index < tensor->count &&
         burin_tensor_get_double(tensor, index) == wanted;
}

static gboolean
has_unit_scale(BurinBatch *self, BurinNode *node, int index)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, "scales");
  if (attribute && burin_attribute_get_floats(attribute))
    return (guint)index < burin_attribute_get_count(attribute) &&
           burin_attribute_get_floats(attribute)[index] == 1;
  /* Before there was a region of interest, the scales came second. */
  guint slot = MIN(burin_node_get_n_inputs(node) - 1, RESIZE_SCALES);
  return has_entry(self, burin_node_get_input(node, slot), index, 1);
}

static gboolean
has_mode(BurinNode *node, const char *name, const char *fallback, const char *mode)
{
  return g_str_equal(burin_node_get_string(node, name, fallback), mode);
}

/* Mends the node if it leaves the axis of the items as it is. */
static gboolean
resize_around(BurinBatch *self, BurinNode *node, BurinItems items)
{
  int rank = burin_batch_get_rank(self, node, 0);
  BurinSizes axes = burin_batch_read_operand(self, node, "axes");
  axes = axes.rank > 0 ? axes : list_first_axes(rank);
  int index = burin_axes_find(&axes, rank, items.axis);
  BurinValue *roi = burin_node_get_input(node, RESIZE_ROI);
  BurinValue *sizes = burin_node_get_input(node, RESIZE_SIZES);
  BurinSizes target = sizes ? burin_batch_read_vector(self, sizes) : burin_sizes_unknown(0);
  if (index < 0) {
    burin_batch_use_for_one(self, node, RESIZE_SIZES);
    return TRUE;
  }
  if (has_mode(node, "coordinate_transformation_mode", "", "tf_crop_and_resize") &&
      !(has_entry(self, roi, index, 0) && has_entry(self, roi, index + axes.rank, 1)))
    return FALSE;
  if (target.rank == 0)
    return has_unit_scale(self, node, index);
  if (!has_mode(node, "keep_aspect_ratio_policy", "stretch", "stretch") ||
      !is_old_size(self, target.dims[index], items))
    return FALSE;
  if (!is_new_size(self, target.dims[index], items) || !burin_batch_is_only_at(self, sizes, index))
    burin_batch_scale_entry(self, node, RESIZE_SIZES, index);
  return TRUE;
}

void
burin_follow_resize(BurinBatch *self, BurinNode *node)
{
  BurinValue *data = burin_node_get_input(node, 0);
  BurinItems items = burin_batch_get_items(self, data);
  if (items.kind == BURIN_ITEMS_STACKED || !resize_around(self, node, items)) {
    if (!burin_batch_may_separate(self, node))
      return;
    burin_batch_set_input(self, node, 0, burin_batch_merge(self, data, 0));
    items = burin_batch_get_operand_items(self, node, 0);
    if (!resize_around(self, node, items))
      burin_batch_refuse(self, _("it mixes the items"));
  }
  burin_batch_finish(self, node, items);
}

void
burin_follow_affine_grid(BurinBatch *self, BurinNode *node)
{
  BurinValue *matrices = burin_node_get_input(node, 0);
  BurinValue *sizes = burin_node_get_input(node, 1);
  BurinItems items = burin_batch_get_items(self, matrices);
  BurinDim count = burin_batch_read_vector(self, sizes).dims[0];
  if ((items.kind == BURIN_ITEMS_STACKED || items.axis > 0) && burin_batch_may_separate(self, node))
    burin_batch_set_input(self, node, 0, burin_batch_merge(self, matrices, 0));
  items = burin_batch_get_operand_items(self, node, 0);
  if (!is_old_size(self, count, items))
    burin_batch_refuse(self, _("what it does with each axis is known only when it runs"));
  else if (!is_new_size(self, count, items) || !burin_batch_is_only_at(self, sizes, 0))
    burin_batch_scale_entry(self, node, 1, 0);
  burin_batch_finish(self, node, items);
}
