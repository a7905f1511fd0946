/* Rules for the nodes that join axes, cut them, or pick from them by position. */
#include "edit/jobs/burin-resize-private.h"

/* A cut at a half, a third or a quarter may have been computed from the size. */
#define MAX_PIECES 4

void
burin_resize_concat(BurinResize *self)
{
  int axis = burin_resize_get_axis(self, burin_node_get_int(self->node, "axis", 1));
  guint count = burin_node_get_n_inputs(self->node);
  g_autofree const BurinExtent **parts = g_new(const BurinExtent *, count + 1);
  for (guint slot = 0; slot < count; slot++) {
    const BurinExtents *input = burin_resize_get_input(self, slot);
    if (axis < 0 || axis >= input->rank)
      return;
    parts[slot] = input->axes[axis];
  }
  burin_resize_set_extent(self, 0, axis,
                          burin_extent_combine(self, BURIN_EXTENT_SUM, parts, count));
}

/* Where a border at @position, counted from the start, lies at the new size. A position that was
 * written from the end, and one near the start, were not computed from the size. */
static gint64
move_border(BurinResize *self, const BurinExtent *extent, gint64 position, gboolean is_from_end)
{
  gint64 old = extent->old, now = extent->now, from_end = old - position;
  if (position == 0 || from_end == 0)
    return position == 0 ? 0 : now;
  const BurinExtent *before = burin_extent_cut(self, extent, 0, position);
  if (before)
    return before->now;
  if (extent->kind == BURIN_EXTENT_OPAQUE && MIN(position, from_end) > 1)
    burin_resize_refuse(self, "%s", _("it cuts an axis whose parts can no longer be told apart"));

  g_autoptr(GArray) candidates = burin_candidates_new();
  burin_candidates_add_size(candidates, is_from_end ? now - from_end : position);
  if (!is_from_end && position > from_end)
    burin_candidates_add_size(candidates, now - from_end);
  gboolean is_first = (is_from_end ? from_end : position) == 1 && old > 2;
  for (gint64 pieces = 2; !is_first && pieces <= MAX_PIECES; pieces++)
    for (gint64 taken = 1; taken < pieces; taken++)
      if (old * taken / pieces == position && (old % pieces == 0 || pieces == 2))
        burin_candidates_add_size(candidates, now * taken / pieces);
  /* As far into the same part. */
  gint64 passed = 0, start = 0;
  for (guint i = 0; extent->kind == BURIN_EXTENT_SUM && !is_from_end; i++) {
    if (position < passed + extent->parts[i]->old) {
      burin_candidates_add_size(candidates, start + position - passed);
      break;
    }
    passed += extent->parts[i]->old;
    start += extent->parts[i]->now;
  }
  /* Whole rows of a flattened map. */
  const BurinExtent *row =
      extent->kind == BURIN_EXTENT_PRODUCT
          ? burin_extent_combine(self, BURIN_EXTENT_PRODUCT, extent->parts + 1, extent->n_parts - 1)
          : NULL;
  if (row && position % row->old == 0)
    burin_candidates_add_size(candidates, position / row->old * row->now);
  return burin_resize_choose_size(self, candidates);
}

static gint64
locate(const BurinExtent *extent, gint64 bound)
{
  return CLAMP(bound < 0 ? bound + extent->old : bound, 0, extent->old);
}

static gint64
move_bound(BurinResize *self, const BurinExtent *extent, gint64 bound)
{
  if (bound > extent->old || bound < -extent->old)
    return bound;
  gint64 position = move_border(self, extent, locate(extent, bound), bound < 0);
  if (bound >= 0)
    return MAX(position, 0);
  return position < extent->now ? position - extent->now : extent->now;
}

/* Going backwards, a bound is an element, and the border lies after it. */
static gint64
move_index(BurinResize *self, const BurinExtent *extent, gint64 index)
{
  if (index < 0 || index >= extent->old)
    return index;
  return index == extent->old - 1 && index > 0 ? extent->now - 1
                                               : move_border(self, extent, index, FALSE);
}

void
burin_resize_slice(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  BurinSizeOperand starts, ends, axes, steps;
  if (!burin_extents_change(input) || !burin_resize_read(self, 1, "starts", &starts) ||
      !burin_resize_read(self, 2, "ends", &ends) || starts.old.count != ends.old.count)
    return;
  gboolean has_axes = burin_resize_read(self, 3, "axes", &axes);
  gboolean has_steps = burin_resize_read(self, 4, NULL, &steps);
  BurinSizeList first = starts.now, last = ends.now;
  for (int i = 0; i < first.count; i++) {
    int axis = burin_resize_get_axis(self, has_axes ? axes.old.at[i] : i);
    gint64 step = has_steps ? steps.old.at[i] : 1;
    if (axis < 0 || !burin_extent_changes(input->axes[axis]))
      continue;
    const BurinExtent *extent = input->axes[axis];
    if (!starts.is_computed[i] && (first.at[i] >= step || first.at[i] < 0))
      first.at[i] = (step < 0 ? move_index : move_bound)(self, extent, first.at[i]);
    if (!ends.is_computed[i])
      last.at[i] = (step < 0 ? move_index : move_bound)(self, extent, last.at[i]);
    if (step == 1)
      burin_resize_set_extent(self, 0, axis,
                              burin_extent_cut(self, extent, locate(extent, starts.old.at[i]),
                                               locate(extent, ends.old.at[i])));
  }
  burin_resize_write(self, &starts, &first);
  burin_resize_write(self, &ends, &last);
}

static gboolean
are_all_equal(const BurinSizeList *sizes)
{
  for (int i = 1; i < sizes->count; i++)
    if (sizes->at[i] != sizes->at[0])
      return FALSE;
  return TRUE;
}

void
burin_resize_split(BurinResize *self)
{
  int axis = burin_resize_get_axis(self, burin_node_get_int(self->node, "axis", 0));
  const BurinExtent *extent = axis < 0 ? NULL : burin_resize_get_input(self, 0)->axes[axis];
  BurinSizeOperand split;
  if (!extent || !burin_extent_changes(extent) || !burin_resize_read(self, 1, "split", &split))
    return;
  BurinSizeList sizes = split.now;
  gboolean is_even = are_all_equal(&split.old) && extent->kind != BURIN_EXTENT_SUM;
  gint64 old_start = 0, start = 0;
  if (is_even && sizes.count > 0 && !split.is_computed[0] &&
      (extent->now % sizes.count != 0 || (split.old.at[0] == 1 && sizes.count > 1))) {
    burin_resize_refuse(self, _("the number of its outputs, %d, was made for the old size"),
                        sizes.count);
    return;
  }
  for (int i = 0; i < sizes.count && split.old.at[i] != BURIN_UNKNOWN_ENTRY; i++) {
    gint64 old_end = old_start + split.old.at[i];
    if (!split.is_computed[i])
      sizes.at[i] =
          is_even ? extent->now / sizes.count : move_border(self, extent, old_end, FALSE) - start;
    burin_resize_set_extent(self, i, axis, burin_extent_cut(self, extent, old_start, old_end));
    old_start = old_end;
    start += sizes.at[i];
  }
  burin_resize_write(self, &split, &sizes);
}

static void
refuse_positions(BurinResize *self)
{
  burin_resize_refuse(self, _("the positions in “%s” were made for the old size"),
                      burin_value_get_name(burin_node_get_input(self->node, 1)));
}

static gboolean
has_constant_positions(BurinResize *self)
{
  return !g_hash_table_contains(self->live, burin_node_get_input(self->node, 1));
}

void
burin_resize_gather(BurinResize *self)
{
  int axis = burin_resize_get_axis(self, burin_node_get_int(self->node, "axis", 0));
  const BurinExtent *extent = axis < 0 ? NULL : burin_resize_get_input(self, 0)->axes[axis];
  BurinSizeOperand index;
  if (!extent || !burin_extent_changes(extent) || !has_constant_positions(self))
    return;
  if (!burin_resize_read(self, 1, NULL, &index) || index.old.count != 1)
    refuse_positions(self);
  else
    burin_resize_write(self, &index,
                       &(BurinSizeList){1, {move_index(self, extent, index.old.at[0])}});
}

/* A table of positions, or a grid, in the second input. */
void
burin_resize_indexed(BurinResize *self)
{
  if (burin_extents_change(burin_resize_get_input(self, 0)) && has_constant_positions(self))
    refuse_positions(self);
}

/* An exporter leaves min(k, size) as whichever was less, and so loses a k that was more. */
void
burin_resize_top_k(BurinResize *self)
{
  int axis = burin_resize_get_axis(self, burin_node_get_int(self->node, "axis", -1));
  const BurinExtent *extent = axis < 0 ? NULL : burin_resize_get_input(self, 0)->axes[axis];
  BurinSizeOperand k;
  if (extent && burin_resize_read(self, 1, "k", &k) && k.old.count == 1 &&
      k.old.at[0] == extent->old)
    burin_resize_write(self, &k, &(BurinSizeList){1, {extent->now}});
}
