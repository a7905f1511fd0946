/* Rules for the nodes that are told how large their result is to be, as Resize and Expand are. Such
 * a size is most often that of another value, which was read from it when the model was exported.
 */
#include "edit/jobs/burin-resize-private.h"

/* Beyond this, a ratio of two sizes is as likely to be chance as to be meant. */
#define MAX_PLAIN_RATIO 4

/* The entries of an operand, as the axes of the result. */
typedef struct {
  BurinSizeOperand operand;
  int rank;                 /* of the result */
  int axes[BURIN_MAX_RANK]; /* for each entry */
  gboolean
      is_open[BURIN_MAX_RANK]; /* the entry is written out, and the input does not explain it */
  int n_open;
  BurinSizeList wanted;
} SizeTarget;

static gboolean
read_target(BurinResize *self, guint slot, SizeTarget *target)
{
  const BurinType *type =
      burin_analysis_get_value_type(self->old, burin_node_get_output(self->node, 0));
  *target = (SizeTarget){.rank = type ? type->rank : -1};
  if (!burin_resize_read(self, slot, NULL, &target->operand) ||
      target->operand.old.count > target->rank)
    return FALSE;
  target->wanted = target->operand.now;
  for (int i = 0; i < target->wanted.count; i++)
    target->axes[i] = target->rank - target->wanted.count + i;
  return TRUE;
}

/* NULL where @input, which may be NULL, has no such axis. */
static const BurinExtent *
get_input_axis(const SizeTarget *target, const BurinExtents *input, int entry)
{
  int axis = input ? target->axes[entry] - (target->rank - input->rank) : -1;
  return axis >= 0 && axis < input->rank ? input->axes[axis] : NULL;
}

/* An entry that repeats the size of the input goes on doing so. */
static void
follow_input(SizeTarget *target, const BurinExtents *input, gint64 least_open)
{
  for (int i = 0; i < target->wanted.count; i++) {
    const BurinExtent *own = get_input_axis(target, input, i);
    gint64 entry = target->operand.old.at[i];
    if (target->operand.is_computed[i])
      continue;
    if (own && own->old == entry)
      target->wanted.at[i] = own->now;
    else
      target->is_open[i] = entry >= least_open;
    target->n_open += target->is_open[i];
  }
}

/* Adds the new sizes of each value so far that had the target's on all its open axes. */
static void
add_twins(BurinResize *self, const SizeTarget *target, GArray *candidates)
{
  for (guint m = 0; m < self->maps->len; m++) {
    const BurinExtents *map = self->maps->pdata[m];
    BurinSizeList list = target->wanted;
    gboolean fits = map->rank == target->rank;
    for (int i = 0; fits && i < list.count; i++) {
      if (!target->is_open[i])
        continue;
      fits = map->axes[target->axes[i]]->old == target->operand.old.at[i];
      list.at[i] = map->axes[target->axes[i]]->now;
    }
    if (fits)
      burin_candidates_add(candidates, &list);
  }
}

static void
write_choice(BurinResize *self, const SizeTarget *target, GArray *candidates)
{
  guint index = burin_resize_choose(self, candidates);
  burin_resize_write(self, &target->operand, &g_array_index(candidates, BurinSizeList, index));
}

/* Resize. */

static gint64
find_common_divisor(gint64 a, gint64 b)
{
  return b == 0 ? a : find_common_divisor(b, a % b);
}

typedef enum { RATIO_NONE, RATIO_POSSIBLE, RATIO_PLAIN } Ratio;

/* Whether the target may be a multiple of the input's size. If so, @list gets that multiple. */
static Ratio
scale(const SizeTarget *target, const BurinExtents *input, BurinSizeList *list)
{
  Ratio ratio = RATIO_PLAIN;
  gboolean changes = FALSE;
  *list = target->wanted;
  for (int i = 0; i < list->count; i++) {
    const BurinExtent *own = get_input_axis(target, input, i);
    if (!target->is_open[i])
      continue;
    if (!own || own->old < 1)
      return RATIO_NONE;
    gint64 common = find_common_divisor(target->operand.old.at[i], own->old);
    gint64 top = target->operand.old.at[i] / common, bottom = own->old / common;
    BurinDim product = burin_dim_mul(burin_dim(own->now), burin_dim(top));
    if (!burin_dim_is_constant(product) || (top != 1 && bottom != 1 && bottom > MAX_PLAIN_RATIO))
      return RATIO_NONE;
    if (bottom != 1 || top > MAX_PLAIN_RATIO)
      ratio = RATIO_POSSIBLE;
    list->at[i] = product.value / bottom;
    changes |= burin_extent_changes(own);
  }
  return changes ? ratio : RATIO_NONE;
}

static void
mend_scaled_target(BurinResize *self, SizeTarget *target)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  g_autoptr(GArray) candidates = burin_candidates_new();
  BurinSizeList scaled;
  follow_input(target, input, 1);
  if (target->n_open > 0)
    add_twins(self, target, candidates);
  Ratio ratio = scale(target, input, &scaled);
  if (candidates->len == 0 && ratio != RATIO_PLAIN)
    burin_candidates_add(candidates, &target->wanted);
  if (ratio != RATIO_NONE)
    burin_candidates_add(candidates, &scaled);
  write_choice(self, target, candidates);
}

void
burin_resize_resize(BurinResize *self)
{
  SizeTarget target;
  BurinAttribute *axes = burin_node_find_attribute(self->node, "axes");
  if (!read_target(self, 3, &target))
    return;
  for (int i = 0; axes && burin_attribute_get_ints(axes) && i < target.wanted.count; i++) {
    if ((guint)i >= burin_attribute_get_count(axes))
      return;
    target.axes[i] = burin_resize_get_axis(self, burin_attribute_get_ints(axes)[i]);
    if (target.axes[i] < 0)
      return;
  }
  mend_scaled_target(self, &target);
}

void
burin_resize_max_unpool(BurinResize *self)
{
  SizeTarget target;
  if (read_target(self, 2, &target))
    mend_scaled_target(self, &target);
}

/* Broadcasting. */

/* With no value of the whole shape to go by, each size may be any axis's that had it, or fixed. */
static void
choose_each_size(BurinResize *self, SizeTarget *target)
{
  for (int i = 0; i < target->wanted.count; i++) {
    g_autoptr(GArray) candidates = burin_candidates_new();
    for (guint m = 0; target->is_open[i] && m < self->maps->len; m++) {
      const BurinExtents *map = self->maps->pdata[m];
      for (int axis = 0; axis < map->rank; axis++)
        if (map->axes[axis]->old == target->operand.old.at[i])
          burin_candidates_add_size(candidates, map->axes[axis]->now);
    }
    burin_candidates_add_size(candidates, target->wanted.at[i]);
    target->wanted.at[i] = burin_resize_choose_size(self, candidates);
  }
  burin_resize_write(self, &target->operand, &target->wanted);
}

/* A leading 1 may be the batch, as where a class token is repeated for each picture. */
static void
choose_batch(BurinResize *self, SizeTarget *target)
{
  if (target->wanted.count == 0 || target->axes[0] != 0 || target->operand.is_computed[0] ||
      target->wanted.at[0] != 1)
    return;
  g_autoptr(GArray) candidates = burin_candidates_new();
  for (guint i = 0; i < self->inputs->len; i++) {
    const BurinExtents *input = self->inputs->pdata[i];
    if (input->rank > 0 && input->axes[0]->old == 1)
      burin_candidates_add_size(candidates, input->axes[0]->now);
  }
  burin_candidates_add_size(candidates, 1);
  target->wanted.at[0] = burin_resize_choose_size(self, candidates);
}

static void
mend_broadcast_target(BurinResize *self, SizeTarget *target)
{
  g_autoptr(GArray) candidates = burin_candidates_new();
  if (target->n_open > 1)
    add_twins(self, target, candidates);
  if (candidates->len > 0)
    write_choice(self, target, candidates);
  else
    choose_each_size(self, target);
}

void
burin_resize_expand(BurinResize *self)
{
  SizeTarget target;
  if (!read_target(self, 1, &target))
    return;
  follow_input(&target, burin_resize_get_input(self, 0), 2);
  choose_batch(self, &target);
  mend_broadcast_target(self, &target);
}

/* Only the repeats of an axis of 1 are sizes. */
void
burin_resize_tile(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  SizeTarget target;
  if (!read_target(self, 1, &target) || target.wanted.count != input->rank)
    return;
  for (int i = 0; i < input->rank; i++) {
    target.is_open[i] = !target.operand.is_computed[i] && target.operand.old.at[i] > 1 &&
                        input->axes[i]->old == 1 && !burin_extent_changes(input->axes[i]);
    target.n_open += target.is_open[i];
  }
  mend_broadcast_target(self, &target);
}

void
burin_resize_constant_of_shape(BurinResize *self)
{
  SizeTarget target;
  if (!read_target(self, 0, &target))
    return;
  follow_input(&target, NULL, 2);
  if (target.rank > 1)
    choose_batch(self, &target);
  mend_broadcast_target(self, &target);
}

/* Its operand is the shape of a picture, which the grid that it gives has not. */
void
burin_resize_affine_grid(BurinResize *self)
{
  const BurinExtents *theta = burin_resize_get_input(self, 0);
  SizeTarget target;
  if (!read_target(self, 1, &target) || theta->rank < 1 || target.wanted.count < 1)
    return;
  follow_input(&target, NULL, 2);
  target.n_open -= target.is_open[0];
  target.is_open[0] = FALSE;
  target.wanted.at[0] = theta->axes[0]->now;
  mend_broadcast_target(self, &target);
}
