/* Finds the new target of a Reshape, by dealing the factors of its input's axes out to its own. */
#include "edit/jobs/burin-resize-private.h"

#include <string.h>

#define MAX_FACTORS 64
#define MAX_STEPS 4096
#define BOX_SIZE 4 /* detectors group what they have selected by this */

typedef struct {
  BurinSizeList sizes;
  const BurinExtent *axes[BURIN_MAX_RANK];
} Deal;

typedef struct {
  BurinResize *resize;
  const BurinSizeOperand *target;
  const BurinExtents *input;
  gint64 old[BURIN_MAX_RANK]; /* the shape of the result */
  gboolean copies_zeros;
  const BurinExtent *const *factors;
  guint n_factors;
  guint steps_left;
  GArray *sure, *guessed; /* of Deal */
} Dealing;

/* How far one way of dealing has come. */
typedef struct {
  Deal deal;
  int axis;                /* being filled */
  const BurinExtent *held; /* what it has so far */
  guint next;              /* factor */
  const BurinExtent *rest; /* of the factor before that, if it was split */
  gboolean guesses;        /* a written size is changed, though it might have been meant as it is */
} Hand;

static gboolean
is_written(const Dealing *self, int axis)
{
  return !self->target->is_computed[axis] && self->target->old.at[axis] > 0;
}

static gboolean
fits_target(const Dealing *self, int axis, gint64 size)
{
  gint64 entry = self->target->now.at[axis];
  if (entry == 0 && self->copies_zeros)
    return axis < self->input->rank && self->input->axes[axis]->now == size;
  return is_written(self, axis) || entry < 0 || entry == size;
}

static void
add_deal(GArray *deals, const Deal *deal)
{
  for (guint i = 0; i < deals->len; i++)
    if (memcmp(g_array_index(deals, Deal, i).sizes.at, deal->sizes.at,
               deal->sizes.count * sizeof(gint64)) == 0)
      return;
  g_array_append_vals(deals, deal, 1);
}

static void deal(Dealing *self, Hand hand);

static void
close_axis(Dealing *self, Hand hand)
{
  if (!fits_target(self, hand.axis, hand.held->now))
    return;
  hand.deal.sizes.at[hand.axis] = hand.held->now;
  hand.deal.axes[hand.axis++] = hand.held;
  hand.held = burin_extent_new(self->resize, 1, 1);
  deal(self, hand);
}

/* Gives the axis @part of the factor on top, and leaves @rest, which may be NULL. */
static void
take(Dealing *self, Hand hand, const BurinExtent *part, const BurinExtent *rest)
{
  const BurinExtent *parts[] = {hand.held, part};
  hand.next += hand.rest == NULL;
  hand.rest = rest;
  hand.held = burin_extent_combine(self->resize, BURIN_EXTENT_PRODUCT, parts, 2);
  deal(self, hand);
}

/* A height of 56 becomes [8,7]. Either of those may be the part that grows, or the graph says. */
static void
split_changing(Dealing *self, Hand hand, const BurinExtent *factor, gint64 outer)
{
  BurinResize *resize = self->resize;
  gint64 inner = factor->old / outer, entry = self->target->now.at[hand.axis];
  gint64 sizes[] = {factor->now % inner == 0 ? factor->now / inner : 0, outer, 0};
  if (self->target->is_computed[hand.axis] && entry > 0 && hand.held->now > 0)
    sizes[2] = entry / hand.held->now;
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    if (sizes[i] == 0 || factor->now % sizes[i] != 0)
      continue;
    Hand next = hand;
    next.guesses |= sizes[i] != outer && is_written(self, hand.axis);
    take(self, next, burin_extent_new(resize, outer, sizes[i]),
         burin_extent_new(resize, inner, factor->now / sizes[i]));
  }
}

static void
deal(Dealing *self, Hand hand)
{
  const BurinExtent *factor = hand.rest;
  if (!factor && hand.next < self->n_factors)
    factor = self->factors[hand.next];
  if (self->steps_left == 0 || hand.held->old < 1)
    return;
  self->steps_left--;
  if (hand.axis == hand.deal.sizes.count) {
    if (!factor)
      add_deal(hand.guesses ? self->guessed : self->sure, &hand.deal);
    return;
  }
  gint64 wanted = self->old[hand.axis] / hand.held->old;
  if (wanted == 1)
    close_axis(self, hand);
  if (!factor)
    return;
  if (wanted % factor->old == 0) {
    hand.guesses |= hand.rest && burin_extent_changes(factor) && is_written(self, hand.axis);
    take(self, hand, factor, NULL);
  } else if (wanted > 1 && factor->old % wanted == 0 && !burin_extent_changes(factor)) {
    take(self, hand, burin_extent_new(self->resize, wanted, wanted),
         burin_extent_new(self->resize, factor->old / wanted, factor->old / wanted));
  } else if (wanted > 1 && factor->old % wanted == 0 && !burin_extent_hides_axes(factor)) {
    split_changing(self, hand, factor, wanted);
  }
}

/* One that was 1, and so fits on either side of a border between two axes. */
static gboolean
has_loose_factor(const BurinExtent *extent)
{
  for (guint i = 0; extent->kind == BURIN_EXTENT_PRODUCT && i < extent->n_parts; i++)
    if (extent->parts[i]->old == 1)
      return TRUE;
  return FALSE;
}

/* The leading axes that the Reshape leaves alone. Among several axes of 1, that needs them all. */
static int
count_untouched_axes(const Dealing *self, int rank)
{
  const BurinExtents *input = self->input;
  int axis = 0;
  while (axis < MIN(rank, input->rank) && input->axes[axis]->old == self->old[axis] &&
         fits_target(self, axis, input->axes[axis]->now) && !has_loose_factor(input->axes[axis])) {
    int given = axis, made = axis;
    while (given < input->rank && input->axes[given]->old == 1)
      given++;
    while (made < rank && self->old[made] == 1)
      made++;
    if (given != made && !(axis == 0 && given == 1 && input->rank > 1))
      break;
    axis++;
  }
  /* The last of them may have to take a factor of 1 that follows it. */
  const BurinExtent *next = burin_extent_combine(self->resize, BURIN_EXTENT_PRODUCT,
                                                 input->axes + axis, input->rank - axis);
  next = next->kind == BURIN_EXTENT_PRODUCT ? next->parts[0] : next;
  return axis > 0 && next->old == 1 && burin_extent_changes(next) ? axis - 1 : axis;
}

static void
find_deals(Dealing *self, int rank)
{
  BurinResize *resize = self->resize;
  int untouched = count_untouched_axes(self, rank);
  const BurinExtent *all = burin_extent_combine(
      resize, BURIN_EXTENT_PRODUCT, self->input->axes + untouched, self->input->rank - untouched);
  Hand hand = {.deal.sizes.count = rank, .axis = untouched, .held = burin_extent_new(resize, 1, 1)};
  for (int axis = 0; axis < untouched; axis++) {
    hand.deal.axes[axis] = self->input->axes[axis];
    hand.deal.sizes.at[axis] = self->input->axes[axis]->now;
  }
  self->factors = all->kind == BURIN_EXTENT_PRODUCT ? all->parts : &all;
  self->n_factors =
      all->kind == BURIN_EXTENT_PRODUCT ? all->n_parts : all->old != 1 || burin_extent_changes(all);
  if (all->old > 0 && self->n_factors <= MAX_FACTORS)
    deal(self, hand);
  self->factors = NULL;
}

/* Whether all the sizes that the target spells out can come from axes that stay as they are. */
static gboolean
writes_only_fixed_sizes(const Dealing *self)
{
  BurinDim fixed = burin_dim(1), written = burin_dim(1);
  for (int axis = 0; axis < self->input->rank; axis++)
    if (!burin_extent_changes(self->input->axes[axis]) && self->input->axes[axis]->old > 0)
      fixed = burin_dim_mul(fixed, burin_dim(self->input->axes[axis]->old));
  for (int axis = 0; axis < self->target->old.count; axis++)
    if (is_written(self, axis))
      written = burin_dim_mul(written, burin_dim(self->target->old.at[axis]));
  return burin_dim_is(burin_dim_mod(fixed, written), 0);
}

/* For an input of which little is known: whether a written size is a multiple of one that changes.
 */
static gboolean
may_write_old_size(const Dealing *self)
{
  const BurinSizeList *target = &self->target->old;
  gboolean is_elastic = FALSE;
  for (int i = 0; i < target->count; i++)
    is_elastic |= !is_written(self, i);
  if (!is_elastic || burin_extents_change(self->input))
    return TRUE;
  for (guint m = 0; m < self->resize->maps->len; m++) {
    const BurinExtents *map = self->resize->maps->pdata[m];
    for (int axis = 0; axis < map->rank; axis++)
      for (int i = 0; burin_extent_changes(map->axes[axis]) && i < target->count; i++)
        if (target->at[i] > BOX_SIZE && is_written(self, i) && map->axes[axis]->old > 1 &&
            target->at[i] % map->axes[axis]->old == 0)
          return TRUE;
  }
  return FALSE;
}

/* [1,7,1,7] is how a map of 7x7 is cut into windows of 7x7, and a larger map has more of them. */
static gboolean
makes_one_window(const Dealing *self, int rank)
{
  int count = 0;
  for (int axis = 1; self->input->rank + 2 <= rank && axis + 1 < rank; axis++) {
    gboolean is_side = FALSE;
    for (int i = 0; i < self->input->rank; i++)
      is_side |= burin_extent_changes(self->input->axes[i]) &&
                 self->input->axes[i]->old == self->old[axis + 1];
    count += self->old[axis] == 1 && self->old[axis + 1] > 1 && is_side;
  }
  return count > 1;
}

static gboolean
follows_by_itself(const BurinSizeOperand *target)
{
  return memcmp(target->old.at, target->now.at, target->old.count * sizeof(gint64)) != 0;
}

static void
apply_deal(Dealing *self, GArray *deals)
{
  g_autoptr(GArray) candidates = burin_candidates_new();
  for (guint i = 0; i < deals->len; i++)
    burin_candidates_add(candidates, &g_array_index(deals, Deal, i).sizes);
  Deal chosen = g_array_index(deals, Deal, burin_resize_choose(self->resize, candidates));
  for (int axis = 0; axis < chosen.sizes.count; axis++) {
    burin_resize_set_extent(self->resize, 0, axis, chosen.axes[axis]);
    if (!is_written(self, axis))
      chosen.sizes.at[axis] = self->target->now.at[axis];
  }
  burin_resize_write(self->resize, self->target, &chosen.sizes);
}

void
burin_resize_reshape(BurinResize *resize)
{
  BurinSizeOperand target;
  if (!g_hash_table_contains(resize->resized, burin_node_get_input(resize->node, 0)) ||
      !burin_resize_read(resize, 1, "shape", &target))
    return;
  g_autoptr(GArray) sure = g_array_new(FALSE, FALSE, sizeof(Deal));
  g_autoptr(GArray) guessed = g_array_new(FALSE, FALSE, sizeof(Deal));
  Dealing self = {.resize = resize,
                  .target = &target,
                  .input = burin_resize_get_input(resize, 0),
                  .copies_zeros = !burin_node_get_int(resize->node, "allowzero", 0),
                  .steps_left = MAX_STEPS,
                  .sure = sure,
                  .guessed = guessed};
  const BurinType *given =
      burin_analysis_get_value_type(resize->old, burin_node_get_input(resize->node, 0));
  const BurinType *made =
      burin_analysis_get_value_type(resize->old, burin_node_get_output(resize->node, 0));
  if (!burin_dim_is_constant(burin_type_count(given)) || !burin_type_get_fixed(made, self.old)) {
    if (!writes_only_fixed_sizes(&self) && may_write_old_size(&self))
      burin_resize_refuse(resize, "%s",
                          _("the shape of its input is not known, so its target may hold old "
                            "sizes"));
    return;
  }
  if (!burin_extents_change(self.input))
    return;
  if (makes_one_window(&self, made->rank)) {
    burin_resize_refuse(
        resize, "%s",
        _("it makes one window of the whole map, which does not show what it would do with another"));
    return;
  }
  find_deals(&self, made->rank);
  if (self.steps_left > 0 && sure->len + guessed->len > 0) {
    apply_deal(&self, sure->len > 0 ? sure : guessed);
  } else if (!follows_by_itself(&target) || !writes_only_fixed_sizes(&self)) {
    g_autofree char *from = burin_type_to_string(given), *to = burin_type_to_string(made);
    g_autofree char *now = burin_type_to_string(
        burin_analysis_get_value_type(resize->now, burin_node_get_input(resize->node, 0)));
    burin_resize_refuse(resize, _("it regroups %s as %s, and %s cannot be grouped in a like way"),
                        from, to, now);
  }
}

void
burin_resize_flatten(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  gint64 axis = burin_node_get_int(self->node, "axis", 1);
  axis += axis < 0 ? input->rank : 0;
  if (axis < 0 || axis > input->rank)
    return;
  burin_resize_set_extent(self, 0, 0,
                          burin_extent_combine(self, BURIN_EXTENT_PRODUCT, input->axes, axis));
  burin_resize_set_extent(
      self, 0, 1,
      burin_extent_combine(self, BURIN_EXTENT_PRODUCT, input->axes + axis, input->rank - axis));
}

void
burin_resize_transpose(BurinResize *self)
{
  const BurinExtents *input = burin_resize_get_input(self, 0);
  BurinSizeOperand order;
  gboolean is_given = burin_resize_read(self, G_MAXUINT, "perm", &order);
  for (int axis = 0; axis < input->rank; axis++) {
    int source = burin_resize_get_axis(self, is_given ? order.old.at[axis] : -1 - axis);
    burin_resize_set_extent(self, 0, axis, source < 0 ? NULL : input->axes[source]);
  }
}
