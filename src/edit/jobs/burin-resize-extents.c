/* Keeps, for each axis of each value, its old and its new size and what it is made of. */
#include "edit/jobs/burin-resize-private.h"

/* A product that is split and merged again and again must not grow without end. */
#define MAX_PARTS 256

static gpointer
allocate(BurinResize *self, gsize bytes)
{
  gpointer block = g_malloc0(bytes);
  g_ptr_array_add(self->memory, block);
  return block;
}

static BurinExtent *
new_extent(BurinResize *self, BurinExtentKind kind, gint64 old, gint64 now, guint room)
{
  BurinExtent *extent = allocate(self, sizeof *extent + room * sizeof(gpointer));
  extent->kind = kind;
  extent->old = old;
  extent->now = now;
  return extent;
}

const BurinExtent *
burin_extent_new(BurinResize *self, gint64 old, gint64 now)
{
  return new_extent(self, old == now ? BURIN_EXTENT_FIXED : BURIN_EXTENT_PLAIN, old, now, 0);
}

static void
append_part(BurinResize *self, BurinExtent *whole, const BurinExtent *part)
{
  const BurinExtent *last = whole->n_parts > 0 ? whole->parts[whole->n_parts - 1] : NULL;
  gboolean is_fixed_factor = whole->kind == BURIN_EXTENT_PRODUCT && !burin_extent_changes(part);
  if (is_fixed_factor && part->old == 1)
    return;
  if (is_fixed_factor && last && !burin_extent_changes(last))
    whole->parts[whole->n_parts - 1] =
        burin_extent_new(self, last->old * part->old, last->old * part->old);
  else
    whole->parts[whole->n_parts++] = part;
}

const BurinExtent *
burin_extent_combine(BurinResize *self, BurinExtentKind kind, const BurinExtent *const *parts,
                     guint n_parts)
{
  BurinDim (*combine)(BurinDim, BurinDim) =
      kind == BURIN_EXTENT_SUM ? burin_dim_add : burin_dim_mul;
  BurinDim old = burin_dim(kind == BURIN_EXTENT_PRODUCT), now = old;
  gboolean changes = FALSE;
  guint room = 0;
  for (guint i = 0; i < n_parts; i++) {
    old = combine(old, parts[i]->old < 0 ? burin_dim_unknown() : burin_dim(parts[i]->old));
    now = combine(now, parts[i]->now < 0 ? burin_dim_unknown() : burin_dim(parts[i]->now));
    changes |= burin_extent_changes(parts[i]);
    room += parts[i]->kind == kind ? parts[i]->n_parts : 1;
  }
  if (!burin_dim_is_constant(old) || !burin_dim_is_constant(now))
    return burin_extent_new(self, -1, -1);
  if (!changes || old.value == 0)
    return burin_extent_new(self, old.value, now.value);
  if (room > MAX_PARTS)
    return new_extent(self, BURIN_EXTENT_OPAQUE, old.value, now.value, 0);

  BurinExtent *whole = new_extent(self, kind, old.value, now.value, room);
  for (guint i = 0; i < n_parts; i++) {
    if (parts[i]->kind != kind)
      append_part(self, whole, parts[i]);
    for (guint j = 0; parts[i]->kind == kind && j < parts[i]->n_parts; j++)
      append_part(self, whole, parts[i]->parts[j]);
  }
  return whole->n_parts == 1 ? whole->parts[0] : whole;
}

const BurinExtent *
burin_extent_cut(BurinResize *self, const BurinExtent *sum, gint64 start, gint64 end)
{
  gint64 position = 0;
  int first = -1;
  for (guint i = 0; sum->kind == BURIN_EXTENT_SUM && i < sum->n_parts; i++) {
    if (position == start && first < 0)
      first = (int)i;
    position += sum->parts[i]->old;
    if (position == end && first >= 0)
      return burin_extent_combine(self, BURIN_EXTENT_SUM, sum->parts + first, i + 1 - first);
  }
  return NULL;
}

static gboolean
are_equal(const BurinExtent *a, const BurinExtent *b)
{
  gboolean equal =
      a->kind == b->kind && a->old == b->old && a->now == b->now && a->n_parts == b->n_parts;
  for (guint i = 0; equal && a != b && i < a->n_parts; i++)
    equal = are_equal(a->parts[i], b->parts[i]);
  return equal;
}

static gint64
get_size(const BurinType *type, int axis)
{
  return type && axis < type->rank && burin_dim_is_constant(type->dims[axis])
             ? type->dims[axis].value
             : -1;
}

/* Its axes are NULL until they are found. */
static BurinExtents *
get_record(BurinResize *self, BurinValue *value)
{
  BurinExtents *extents = g_hash_table_lookup(self->extents, value);
  if (!extents) {
    const BurinType *type = burin_analysis_get_value_type(self->old, value);
    extents = allocate(self, sizeof *extents);
    extents->rank = type ? type->rank : -1;
    g_hash_table_insert(self->extents, value, extents);
  }
  return extents;
}

/* One that the walk has not made is a constant, and has its old shape. */
const BurinExtents *
burin_resize_get_extents(BurinResize *self, BurinValue *value)
{
  BurinExtents *extents = get_record(self, value);
  const BurinType *type = burin_analysis_get_value_type(self->old, value);
  for (int axis = 0; axis < extents->rank; axis++)
    if (!extents->axes[axis])
      extents->axes[axis] = burin_extent_new(self, get_size(type, axis), get_size(type, axis));
  return extents;
}

const BurinExtents *
burin_resize_get_input(BurinResize *self, guint slot)
{
  return burin_resize_get_extents(self, burin_node_get_input(self->node, slot));
}

gboolean
burin_extents_change(const BurinExtents *extents)
{
  for (int axis = 0; axis < extents->rank; axis++)
    if (burin_extent_changes(extents->axes[axis]))
      return TRUE;
  return FALSE;
}

void
burin_resize_set_extent(BurinResize *self, guint slot, int axis, const BurinExtent *extent)
{
  BurinValue *value = burin_node_get_output(self->node, slot);
  if (value && axis >= 0 && axis < BURIN_MAX_RANK)
    get_record(self, value)->axes[axis] = extent;
}

gboolean
burin_extent_hides_axes(const BurinExtent *extent)
{
  guint n_changing = 0;
  for (guint i = 0; i < extent->n_parts; i++) {
    if (burin_extent_hides_axes(extent->parts[i]))
      return TRUE;
    n_changing += burin_extent_changes(extent->parts[i]);
  }
  return extent->kind == BURIN_EXTENT_OPAQUE ||
         (extent->kind == BURIN_EXTENT_PRODUCT && n_changing > 1);
}

/* What the axes of @sources with these two sizes agree on; NULL if there is none. With @from_end
 * above 0, only the axes at that place count. */
static const BurinExtent *
find_common(BurinResize *self, gint64 old, gint64 now, GPtrArray *sources, int from_end)
{
  const BurinExtent *found = NULL;
  for (guint i = 0; i < sources->len; i++) {
    const BurinExtents *source = burin_resize_get_extents(self, sources->pdata[i]);
    for (int axis = 0; axis < source->rank; axis++) {
      const BurinExtent *extent = source->axes[axis];
      if (extent->old != old || extent->now != now ||
          (from_end > 0 && source->rank - axis != from_end))
        continue;
      if (!found || are_equal(found, extent))
        found = extent;
      else if (burin_extent_hides_axes(found) || burin_extent_hides_axes(extent))
        found = new_extent(self, BURIN_EXTENT_OPAQUE, old, now, 0);
      else
        found = burin_extent_new(self, old, now);
    }
  }
  return found;
}

/* Most nodes that keep the rank leave each axis in its place. Transpose has a rule. */
static gboolean
keeps_places(BurinResize *self, int rank)
{
  static const char *const others[] = {"Einsum", "FusedMatMul", "Gather", "Gemm", "If",
                                       "Loop",   "Reshape",     "Scan",   NULL};
  return self->node && !burin_node_get_callee(self->node) &&
         !g_strv_contains(others, burin_node_get_op_type(self->node)) &&
         burin_resize_get_input(self, 0)->rank == rank;
}

static gboolean
has_axis(const BurinType *before, const BurinType *after, const BurinExtent *extent)
{
  for (int axis = 0; axis < before->rank; axis++)
    if (get_size(before, axis) == extent->old && get_size(after, axis) == extent->now)
      return TRUE;
  return FALSE;
}

/* A new axis may come from merged ones that the result no longer has. */
static const BurinExtent *
new_unexplained(BurinResize *self, const BurinType *before, const BurinType *after, int place,
                GPtrArray *sources)
{
  gint64 old = get_size(before, place), now = old < 0 ? -1 : get_size(after, place);
  for (guint i = 0; i < sources->len; i++) {
    const BurinExtents *source = burin_resize_get_extents(self, sources->pdata[i]);
    for (int axis = 0; axis < source->rank; axis++) {
      const BurinExtent *extent = source->axes[axis];
      if (burin_extent_hides_axes(extent) && !has_axis(before, after, extent) &&
          (old != now || (extent->old == extent->now && old > 1)))
        return new_extent(self, BURIN_EXTENT_OPAQUE, old, now, 0);
    }
  }
  return burin_extent_new(self, old, now);
}

static void
remember_map(BurinResize *self, BurinExtents *extents)
{
  for (guint i = self->maps->len; i-- > 0;) {
    const BurinExtents *other = self->maps->pdata[i];
    gboolean is_same = other->rank == extents->rank;
    for (int axis = 0; is_same && axis < other->rank; axis++)
      is_same = other->axes[axis]->old == extents->axes[axis]->old &&
                other->axes[axis]->now == extents->axes[axis]->now;
    if (is_same)
      return;
  }
  g_ptr_array_add(self->maps, extents);
}

void
burin_resize_inherit(BurinResize *self, BurinValue *value, GPtrArray *sources)
{
  const BurinType *before = burin_analysis_get_value_type(self->old, value);
  const BurinType *after = burin_analysis_get_value_type(self->now, value);
  BurinExtents *extents = get_record(self, value);
  gboolean is_in_place = keeps_places(self, extents->rank);
  gboolean is_followed = extents->rank < 0 || (after && after->rank == extents->rank);
  for (int axis = 0; axis < extents->rank; axis++) {
    gint64 old = get_size(before, axis), now = old < 0 ? -1 : get_size(after, axis);
    const BurinExtent *found = extents->axes[axis];
    is_followed &= old < 0 || now >= 0;
    if (!found || found->old != old || found->now != now)
      found = is_in_place ? find_common(self, old, now, sources, extents->rank - axis) : NULL;
    if (!found)
      found = find_common(self, old, now, sources, 0);
    extents->axes[axis] = found ? found : new_unexplained(self, before, after, axis, sources);
    if (old > 0 && now == 0 && self->node)
      burin_resize_refuse(self, _("“%s” would be empty"), burin_value_get_name(value));
  }
  if (!is_followed && self->node) {
    g_autofree char *was = burin_type_to_string(before), *is = burin_type_to_string(after);
    burin_resize_refuse(self, _("“%s” was %s, and would be %s"), burin_value_get_name(value), was,
                        is);
  }
  if (g_hash_table_contains(self->live, value))
    remember_map(self, extents);
}
