/* The rule for arithmetic, whose constants may be sizes too: the count of a mean, or the width by
 * which a detector multiplies its boxes. */
#include "edit/jobs/burin-resize-private.h"

#include <math.h>

#define MAX_NUMBERS 4 /* as many as a box has */
/* A smaller number, such as the 6 of a ReLU6, too often equals a size by chance. */
#define LEAST_TELLING_SIZE 32
#define MAX_WARNINGS 8
#define HALF_PRECISION 1e-3

static gboolean
is_inverse(BurinTensor *tensor, double number, gint64 size)
{
  double precision = burin_dtype_bits(tensor->dtype) < 32 ? HALF_PRECISION : 1e-6;
  return size > 1 && fabs(number * (double)size - 1) < precision;
}

/* How many elements a ReduceSum has added up for each one of @value; or NULL. */
static const BurinExtent *
find_count_of_sum(BurinResize *self, BurinValue *value)
{
  BurinNode *sum = value ? burin_value_get_producer(value) : NULL;
  if (!burin_node_is(sum, "ReduceSum"))
    return NULL;
  const BurinExtents *terms = burin_resize_get_extents(self, burin_node_get_input(sum, 0));
  const BurinExtents *sums = burin_resize_get_extents(self, value);
  if (terms->rank < 0 || sums->rank < 0)
    return NULL;
  const BurinExtent *all =
      burin_extent_combine(self, BURIN_EXTENT_PRODUCT, terms->axes, terms->rank);
  const BurinExtent *left =
      burin_extent_combine(self, BURIN_EXTENT_PRODUCT, sums->axes, sums->rank);
  return all->old > 0 && left->old > 0 && left->now > 0
             ? burin_extent_new(self, all->old / left->old, all->now / left->now)
             : NULL;
}

static gboolean
mend_mean(BurinResize *self, guint slot, BurinTensor *tensor)
{
  gboolean divides = burin_node_is(self->node, "Div") && slot == 1;
  if (tensor->count != 1 || !(divides || burin_node_is(self->node, "Mul")) || slot > 1)
    return FALSE;
  const BurinExtent *count = find_count_of_sum(self, burin_node_get_input(self->node, 1 - slot));
  double number = burin_tensor_get_double(tensor, 0);
  if (!count || !(divides ? number == (double)count->old : is_inverse(tensor, number, count->old)))
    return FALSE;
  if (!burin_extent_changes(count))
    return TRUE;
  double wanted = divides ? (double)count->now : 1 / (double)count->now;
  if (wanted > burin_dtype_highest(tensor->dtype))
    burin_resize_refuse(self, _("%s cannot hold the new count of its mean"),
                        burin_dtype_name(tensor->dtype));
  g_autoptr(BurinTensor) mended =
      burin_tensor_new_copy(tensor->dtype, tensor->rank, tensor->dims, tensor->data);
  burin_tensor_set_double(mended, 0, wanted);
  burin_job_note(self->changes, self->node, _("“%s” changes from %g to %g"),
                 burin_value_get_name(burin_node_get_input(self->node, slot)), number, wanted);
  burin_resize_replace_constant(self, self->node, slot, mended);
  return TRUE;
}

/* The old size of an axis that changes, if @tensor holds it or its inverse; or 0. */
static gint64
find_size_among(BurinTensor *tensor, GPtrArray *maps, gint64 least)
{
  for (gint64 i = 0; i < tensor->count; i++) {
    double number = burin_tensor_get_double(tensor, i);
    for (guint m = 0; m < maps->len; m++) {
      const BurinExtents *map = maps->pdata[m];
      for (int axis = 0; axis < map->rank; axis++) {
        gint64 old = map->axes[axis]->old;
        if (old >= least && old != map->axes[axis]->now &&
            (number == (double)old || is_inverse(tensor, number, old)))
          return old;
      }
    }
  }
  return 0;
}

static gboolean
holds_number_or_inverse(BurinTensor *tensor, double wanted)
{
  double precision = burin_dtype_bits(tensor->dtype) < 32 ? HALF_PRECISION : 1e-6;
  for (gint64 i = 0; i < tensor->count; i++) {
    double number = fabs(burin_tensor_get_double(tensor, i));
    if (fabs(number / wanted - 1) < precision || fabs(number * wanted - 1) < precision)
      return TRUE;
  }
  return FALSE;
}

/* As the last index or the centre of an axis is, or the count of a map's elements, or its root. */
static gboolean
is_made_from_sizes(BurinTensor *tensor, const BurinExtents *map)
{
  double old_count = 1, new_count = 1;
  for (int axis = map->rank; axis-- > 0 && map->axes[axis]->old > 0;) {
    double old = (double)map->axes[axis]->old, now = (double)map->axes[axis]->now;
    old_count *= old;
    new_count *= now;
    if (old != now && old >= LEAST_TELLING_SIZE / 2.0 &&
        (holds_number_or_inverse(tensor, old - 1) ||
         holds_number_or_inverse(tensor, (old - 1) / 2)))
      return TRUE;
    if (old_count != new_count && old_count >= 2 * LEAST_TELLING_SIZE &&
        (holds_number_or_inverse(tensor, old_count) ||
         holds_number_or_inverse(tensor, sqrt(old_count))))
      return TRUE;
  }
  return FALSE;
}

static void
warn_if_made_from_sizes(BurinResize *self, BurinValue *value, BurinTensor *tensor)
{
  for (guint i = 0; i < self->maps->len; i++) {
    if (is_made_from_sizes(tensor, self->maps->pdata[i])) {
      burin_add_notice(self->notices,
                       _("“%s” at %s stays as it is, though it may have been worked out from the "
                         "old sizes. Check that it was not."),
                       burin_value_get_name(value), burin_node_get_label(self->node));
      return;
    }
  }
}

void
burin_resize_arithmetic(BurinResize *self)
{
  /* Sums of sizes follow by themselves. */
  const BurinFact *result =
      burin_analysis_get_fact(self->old, burin_node_get_output(self->node, 0));
  if (!g_hash_table_contains(self->resized, burin_node_get_output(self->node, 0)) ||
      (result && (result->tensor || result->content || result->ratios)))
    return;
  for (guint slot = 0; slot < burin_node_get_n_inputs(self->node); slot++) {
    BurinValue *value = burin_node_get_input(self->node, slot);
    g_autoptr(BurinTensor) tensor =
        burin_fact_dup_tensor(burin_analysis_get_fact(self->old, value), MAX_NUMBERS);
    if (!tensor || tensor->dtype == BURIN_DTYPE_STRING ||
        g_hash_table_contains(self->live, value) || mend_mean(self, slot, tensor))
      continue;
    gint64 size = find_size_among(tensor, self->inputs, LEAST_TELLING_SIZE);
    if (size > 0)
      burin_resize_refuse(self, _("“%s” may stand for the old size %ld; --keep says it does not"),
                          burin_value_get_name(value), (long)size);
    size = find_size_among(tensor, self->maps, LEAST_TELLING_SIZE / 4);
    if (self->notices->len >= MAX_WARNINGS)
      continue;
    if (size == 0)
      warn_if_made_from_sizes(self, value, tensor);
    else
      burin_add_notice(self->notices,
                       _("“%s” at %s stays as it is, though it matches the old size %ld of an "
                         "axis. Check that it is no size."),
                       burin_value_get_name(value), burin_node_get_label(self->node), (long)size);
  }
}
