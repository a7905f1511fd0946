/* Turns the codes of a quantised weight into its numbers, and says in words how. */
#include "analysis/burin-quantised-weight.h"

#include "base/burin-error.h"

#include <glib/gi18n-lib.h>

gboolean
burin_quantised_weight_same(const BurinQuantisedWeight *a, const BurinQuantisedWeight *b)
{
  if (!a || !b)
    return a == b;
  return a->codes == b->codes && a->scales == b->scales && a->zero_points == b->zero_points &&
         a->groups == b->groups && a->bits == b->bits && burin_type_equal(a->type, b->type) &&
         memcmp(a->blocks, b->blocks, sizeof a->blocks) == 0;
}

char *
burin_quantised_weight_describe(const BurinQuantisedWeight *self)
{
  gint64 n_sharing = 1;
  gboolean has_blocks = FALSE;
  for (int axis = 0; axis < self->type->rank; axis++) {
    n_sharing *= MIN(self->blocks[axis], self->type->dims[axis].value);
    has_blocks |= self->blocks[axis] > 1 && self->blocks[axis] < self->type->dims[axis].value;
  }
  if (burin_weight_get_count(self->scales) == 1)
    return g_strdup_printf(_("%d bits, with one scale"), self->bits);
  if (!has_blocks)
    return g_strdup_printf(_("%d bits, with a scale for each channel"), self->bits);
  return g_strdup_printf(_("%d bits, with a scale for each block of %lld"), self->bits,
                         (long long)n_sharing);
}

/* Entries in rows, which may be packed. */
typedef struct {
  BurinTensor *tensor;
  int bits;
  gint64 packed_per_row; /* 0 if each entry is an element */
  gint64 row_bytes;
} EntryRows;

static void
clear_entries(EntryRows *self)
{
  g_clear_pointer(&self->tensor, burin_tensor_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EntryRows, clear_entries)

/* Fails unless it holds @count entries. With @may_be_single, one entry may stand for all. */
static gboolean
load_entries(EntryRows *self, BurinWeight *weight, int bits, gint64 packed_per_row, gint64 count,
             gboolean may_be_single, GError **error)
{
  self->tensor = burin_weight_load(weight, error);
  if (!self->tensor)
    return FALSE;
  self->bits = bits;
  self->packed_per_row = self->tensor->dtype == BURIN_DTYPE_UINT8 ? packed_per_row : 0;
  self->row_bytes = (self->packed_per_row * bits + 7) / 8;
  gint64 needed = self->packed_per_row ? count / self->packed_per_row * self->row_bytes : count;
  gboolean fits =
      self->tensor->count == needed && (!self->packed_per_row || count % self->packed_per_row == 0);
  if (burin_dtype_class(self->tensor->dtype) > BURIN_CLASS_BOOL ||
      !(fits || (may_be_single && !self->packed_per_row && self->tensor->count == 1)))
    return burin_fail(error, _("the codes, the scales and the zero points do not fit each other"));
  return TRUE;
}

static double
get_entry(const EntryRows *self, gint64 index)
{
  if (!self->packed_per_row)
    return burin_tensor_get_double(self->tensor, self->tensor->count == 1 ? 0 : index);
  gint64 first_bit = index % self->packed_per_row * self->bits;
  const guint8 *at = (const guint8 *)self->tensor->data +
                     index / self->packed_per_row * self->row_bytes + first_bit / 8;
  int shift = first_bit % 8;
  guint pair = at[0] | (shift + self->bits > 8 ? at[1] << 8 : 0);
  return pair >> shift & ((1U << self->bits) - 1);
}

static gint64
count_blocks(const BurinQuantisedWeight *self, int axis)
{
  gint64 size = self->type->dims[axis].value;
  return size / self->blocks[axis] + (size % self->blocks[axis] != 0);
}

/* The index of the scale at the start of a row of the last axis. */
static gint64
find_first_block(const BurinQuantisedWeight *self, gint64 row)
{
  gint64 block = 0;
  gint64 stride = self->type->rank > 0 ? count_blocks(self, self->type->rank - 1) : 1;
  for (int axis = self->type->rank - 2; axis >= 0; axis--) {
    gint64 size = self->type->dims[axis].value;
    block += row % size / self->blocks[axis] * stride;
    stride *= count_blocks(self, axis);
    row /= size;
  }
  return block;
}

/* For each place in a row, which of the row's blocks it is in. */
static gint64 *
dup_blocks_of_row(const BurinQuantisedWeight *self, gint64 length, GError **error)
{
  int last = self->type->rank - 1;
  g_auto(EntryRows) groups = {NULL};
  if (self->groups && !load_entries(&groups, self->groups, 0, 0, length, FALSE, error))
    return NULL;
  g_autofree gint64 *blocks = g_new0(gint64, length + 1);
  for (gint64 i = 0; last >= 0 && i < length; i++) {
    blocks[i] = self->groups ? burin_tensor_get_int(groups.tensor, i) : i / self->blocks[last];
    if (blocks[i] < 0 || blocks[i] >= count_blocks(self, last)) {
      burin_fail(error, _("the codes, the scales and the zero points do not fit each other"));
      return NULL;
    }
  }
  return g_steal_pointer(&blocks);
}

BurinTensor *
burin_quantised_weight_load(const BurinQuantisedWeight *self, GError **error)
{
  if (self->has_private_layout) {
    burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("its codes are in a form that Burin cannot unpack, so it can only be shown raw"));
    return NULL;
  }
  int rank = self->type->rank;
  gint64 dims[BURIN_MAX_RANK];
  gint64 n_rows = 1;
  gint64 n_blocks = 1;
  burin_type_get_fixed(self->type, dims);
  for (int axis = 0; axis < rank; axis++) {
    n_rows *= axis < rank - 1 ? dims[axis] : 1;
    n_blocks *= count_blocks(self, axis);
  }
  gint64 length = rank > 0 ? dims[rank - 1] : 1;
  gint64 stored_length = self->packed_codes_per_row ? self->packed_codes_per_row : length;

  g_auto(EntryRows) codes = {NULL};
  g_auto(EntryRows) scales = {NULL};
  g_auto(EntryRows) zero_points = {NULL};
  if (!load_entries(&codes, self->codes, self->bits, self->packed_codes_per_row,
                    n_rows * stored_length, FALSE, error) ||
      !load_entries(&scales, self->scales, 0, 0, n_blocks, FALSE, error) ||
      (self->zero_points && !load_entries(&zero_points, self->zero_points, self->bits,
                                          self->packed_zero_points_per_row, n_blocks, TRUE, error)))
    return NULL;
  g_autofree gint64 *blocks = dup_blocks_of_row(self, length, error);
  BurinTensor *numbers = blocks ? burin_tensor_new(BURIN_DTYPE_FLOAT32, rank, dims, error) : NULL;
  for (gint64 row = 0; numbers && row < n_rows; row++) {
    gint64 first_block = find_first_block(self, row);
    double scale = 0;
    double zero = self->default_zero_point;
    for (gint64 i = 0; i < length; i++) {
      if (i == 0 || blocks[i] != blocks[i - 1]) {
        scale = get_entry(&scales, first_block + blocks[i]);
        zero = self->zero_points ? get_entry(&zero_points, first_block + blocks[i]) : zero;
      }
      ((float *)numbers->data)[row * length + i] =
          (float)((get_entry(&codes, row * stored_length + i) - zero) * scale);
    }
  }
  return numbers;
}
