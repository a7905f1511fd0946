/* Measures how far one value is from another. */
#include "compare/burin-deviation.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define BLOCK 1024
#define MAX_SAMPLED 4099

typedef struct {
  BurinTolerance tolerance;
  double allowed; /* for the present tensor, beside the relative part */
  double absolute;
  double relative;
  double magnitude;
  double unmasked_absolute, unmasked_magnitude;
  double product;
  double squares[2];
  BurinFidelity fidelity;
  gboolean is_far;
  gboolean has_other_type;
  gboolean has_nan;
  gboolean has_number;
} Sums;

static void
add_numbers(Sums *sums, double a, double b)
{
  gboolean are_nan = isnan(a) && isnan(b);

  sums->has_nan |= are_nan;
  sums->has_number |= !are_nan;
  if (!isfinite(a) || !isfinite(b)) {
    if (a != b && !are_nan) {
      sums->absolute = sums->relative = INFINITY;
      sums->is_far = TRUE;
    }
    return;
  }

  double gap = fabs(a - b);

  sums->absolute = MAX(sums->absolute, gap);
  sums->magnitude = MAX(sums->magnitude, fabs(a));
  if (a > -BURIN_MASK_MAGNITUDE) {
    sums->unmasked_absolute = MAX(sums->unmasked_absolute, gap);
    sums->unmasked_magnitude = MAX(sums->unmasked_magnitude, fabs(a));
  }
  if (a != 0 && gap > sums->relative * fabs(a))
    sums->relative = gap / fabs(a);
  sums->is_far |= gap > sums->allowed + sums->tolerance.relative * fabs(a);
  sums->product += a * b;
  sums->squares[0] += a * a;
  sums->squares[1] += b * b;
}

static void
add_strings(Sums *sums, BurinTensor *a, BurinTensor *b)
{
  gboolean are_equal = burin_tensor_equal(a, b);

  add_numbers(sums, 1, are_equal);
  sums->is_far |= !are_equal;
}

static gboolean
is_whole(BurinDType dtype)
{
  return burin_dtype_is_integer(dtype) || dtype == BURIN_DTYPE_BOOL;
}

/* The root mean square of a sample, without the masks that would swamp it. */
static double
find_typical_magnitude(const BurinTensor *tensor)
{
  gint64 n_sampled = MIN(tensor->count, MAX_SAMPLED);
  gint64 n_counted = 0;
  double squares = 0;
  for (gint64 i = 0; i < n_sampled; i++) {
    double size = fabs(burin_tensor_get_double(tensor, i * tensor->count / n_sampled));
    if (size < BURIN_MASK_MAGNITUDE) {
      squares += size * size;
      n_counted++;
    }
  }
  return n_counted > 0 ? sqrt(squares / (double)n_counted) : 0;
}

static void
add_tensors(Sums *sums, BurinTensor *const *tensors)
{
  gboolean are_whole = is_whole(tensors[0]->dtype) && is_whole(tensors[1]->dtype);
  gboolean are_complex = burin_dtype_class(tensors[0]->dtype) == BURIN_CLASS_COMPLEX ||
                         burin_dtype_class(tensors[1]->dtype) == BURIN_CLASS_COMPLEX;

  sums->allowed = sums->tolerance.absolute;
  if (sums->tolerance.of_typical > 0)
    sums->allowed += sums->tolerance.of_typical * find_typical_magnitude(tensors[0]);

  double numbers[2][2 * BLOCK];
  gint64 integers[2][BLOCK];
  for (gint64 start = 0; start < tensors[0]->count; start += BLOCK) {
    gsize count = MIN(BLOCK, tensors[0]->count - start);
    for (int side = 0; side < 2; side++) {
      BurinDType dtype = tensors[side]->dtype;
      const char *source = (const char *)tensors[side]->data + start * burin_dtype_size(dtype);
      burin_dtype_convert(dtype, source, are_complex ? BURIN_DTYPE_COMPLEX128 : BURIN_DTYPE_FLOAT64,
                          numbers[side], count);
      if (are_whole)
        burin_dtype_convert(dtype, source, BURIN_DTYPE_INT64, integers[side], count);
    }
    for (gsize i = 0; i < count << are_complex; i++)
      add_numbers(sums, numbers[0][i], numbers[1][i]);
    burin_fidelity_add_numbers(&sums->fidelity, numbers[0], numbers[1], count << are_complex,
                               tensors[0]->dtype);
    sums->is_far |= are_whole && memcmp(integers[0], integers[1], count * sizeof(gint64)) != 0;
  }
}

static GBytes *
dup_key(const BurinTensor *keys, gint64 index)
{
  if (keys->dtype == BURIN_DTYPE_STRING) {
    const BurinString *text = ((const BurinString *const *)keys->data)[index];
    return g_bytes_new(text->text, text->length);
  }

  gint64 number = burin_tensor_get_int(keys, index);
  return g_bytes_new(&number, sizeof number);
}

/* Runtimes differ in the order of a map's entries. FALSE unless both have floats for the same keys.
 */
static gboolean
add_maps_by_key(Sums *sums, BurinContainer *first, BurinContainer *second)
{
  const BurinTensor *keys[] = {burin_datum_as_tensor(first->items[0]),
                               burin_datum_as_tensor(second->items[0])};
  const BurinTensor *values[] = {burin_datum_as_tensor(first->items[1]),
                                 burin_datum_as_tensor(second->items[1])};
  for (int side = 0; side < 2; side++)
    if (values[side] == NULL || !burin_dtype_is_float(values[side]->dtype) ||
        values[side]->count != keys[0]->count || keys[side]->count != keys[0]->count)
      return FALSE;

  g_autoptr(GHashTable) places =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  Sums with_map = *sums;
  with_map.allowed =
      sums->tolerance.absolute + sums->tolerance.of_typical * find_typical_magnitude(values[0]);
  for (gint64 i = 0; i < keys[1]->count; i++)
    g_hash_table_insert(places, dup_key(keys[1], i), GSIZE_TO_POINTER(i));
  for (gint64 i = 0; i < keys[0]->count; i++) {
    g_autoptr(GBytes) key = dup_key(keys[0], i);
    gpointer place;
    if (!g_hash_table_lookup_extended(places, key, NULL, &place))
      return FALSE;
    g_hash_table_remove(places, key);
    double a = burin_tensor_get_double(values[0], i);
    double b = burin_tensor_get_double(values[1], (gint64)GPOINTER_TO_SIZE(place));
    add_numbers(&with_map, a, b);
    burin_fidelity_add_numbers(&with_map.fidelity, &a, &b, 1, values[0]->dtype);
  }
  *sums = with_map;
  return TRUE;
}

static gboolean
are_codes_of(const BurinTensor *codes, const BurinTensor *numbers)
{
  return burin_dtype_is_integer(codes->dtype) && burin_dtype_size(codes->dtype) <= 2 &&
         burin_dtype_is_float(numbers->dtype);
}

/* FALSE if the two are not of one shape. */
static gboolean
add_data(Sums *sums, BurinDatum *a, BurinDatum *b)
{
  if (a->kind != b->kind)
    return FALSE;

  BurinContainer *first = burin_datum_as_container(a);
  BurinContainer *second = burin_datum_as_container(b);

  if (a->kind == BURIN_DATUM_MAP && add_maps_by_key(sums, first, second))
    return TRUE;
  if (first != NULL) {
    for (guint i = 0; first->n_items == second->n_items && i < first->n_items; i++)
      if (!add_data(sums, first->items[i], second->items[i]))
        return FALSE;
    return first->n_items == second->n_items;
  }

  BurinTensor *tensors[] = {burin_datum_as_tensor(a), burin_datum_as_tensor(b)};
  gboolean is_text = tensors[0]->dtype == BURIN_DTYPE_STRING;

  if (tensors[0]->rank != tensors[1]->rank ||
      is_text != (tensors[1]->dtype == BURIN_DTYPE_STRING) ||
      memcmp(tensors[0]->dims, tensors[1]->dims, tensors[0]->rank * sizeof(gint64)) != 0)
    return FALSE;
  sums->has_other_type |=
      tensors[0]->dtype != tensors[1]->dtype &&
      !(burin_dtype_is_float(tensors[0]->dtype) && burin_dtype_is_float(tensors[1]->dtype));
  if (is_text)
    add_strings(sums, tensors[0], tensors[1]);
  else
    add_tensors(sums, tensors);
  /* Without their scale, codes say nothing of the noise in the numbers that they stand for. */
  if (are_codes_of(tensors[0], tensors[1]) || are_codes_of(tensors[1], tensors[0]))
    sums->fidelity.has_numbers = FALSE;
  return TRUE;
}

static void
derive_figures(BurinDeviation *self)
{
  double norms = sqrt(self->squares[0]) * sqrt(self->squares[1]);

  self->scaled = self->magnitude > 0 ? self->absolute / self->magnitude : self->absolute;
  self->cosine = norms > 0 ? CLAMP(self->product / norms, -1, 1) : self->absolute == 0;
}

gboolean
burin_deviation_measure(BurinDeviation *self, BurinDatum *first, BurinDatum *second,
                        BurinTolerance tolerance)
{
  Sums sums = {.tolerance = tolerance};
  if (!add_data(&sums, first, second))
    return FALSE;
  self->is_close = !sums.is_far;
  self->has_other_type = sums.has_other_type;
  self->is_all_nan = sums.has_nan && !sums.has_number;
  self->is_too_small = self->is_close && sums.magnitude < tolerance.absolute &&
                       sums.absolute > (tolerance.relative + tolerance.of_typical) * sums.magnitude;
  self->magnitude = sums.magnitude;
  self->absolute = sums.absolute;
  self->relative = sums.relative;
  self->scaled_unmasked = sums.unmasked_magnitude > 0
                              ? sums.unmasked_absolute / sums.unmasked_magnitude
                              : sums.unmasked_absolute;
  self->product = sums.product;
  memcpy(self->squares, sums.squares, sizeof self->squares);
  self->fidelity = sums.fidelity;
  derive_figures(self);
  return TRUE;
}

void
burin_deviation_merge(BurinDeviation *self, const BurinDeviation *other)
{
  if (self->mismatch != NULL)
    return;
  if (other->mismatch != NULL) {
    char *name = self->name;
    *self = *other;
    self->name = name;
    self->mismatch = g_strdup(other->mismatch);
    return;
  }

  /* Only the run with the largest numbers can show that they are not all too small. */
  if (other->magnitude > self->magnitude)
    self->is_too_small = other->is_too_small;
  self->is_close &= other->is_close;
  self->is_too_small &= self->is_close;
  self->has_other_type |= other->has_other_type;
  self->is_all_nan &= other->is_all_nan;
  self->magnitude = MAX(self->magnitude, other->magnitude);
  self->absolute = MAX(self->absolute, other->absolute);
  self->relative = MAX(self->relative, other->relative);
  self->scaled_unmasked = MAX(self->scaled_unmasked, other->scaled_unmasked);
  self->product += other->product;
  self->squares[0] += other->squares[0];
  self->squares[1] += other->squares[1];
  burin_fidelity_add(&self->fidelity, &other->fidelity);
  derive_figures(self);
}

/* NULL unless the map has scores, and no NaN among them. */
static GBytes *
dup_top_key(const BurinContainer *map)
{
  const BurinTensor *scores = burin_datum_as_tensor(map->items[1]);
  gint64 top = scores != NULL && scores->count > 1 && burin_dtype_is_float(scores->dtype)
                   ? burin_tensor_find_top(scores, 0, scores->count)
                   : -1;

  return top >= 0 ? dup_key(burin_datum_as_tensor(map->items[0]), top) : NULL;
}

void
burin_deviation_count_rows(BurinDeviation *self, BurinDatum *first, BurinDatum *second,
                           const BurinTensor *mask)
{
  const BurinContainer *a = burin_datum_as_container(first);
  const BurinContainer *b = burin_datum_as_container(second);

  if (a == NULL) {
    burin_fidelity_add_rows(&self->fidelity, burin_datum_as_tensor(first),
                            burin_datum_as_tensor(second), mask);
  } else if (first->kind == BURIN_DATUM_MAP) {
    g_autoptr(GBytes) first_top = dup_top_key(a);
    g_autoptr(GBytes) second_top = dup_top_key(b);
    self->fidelity.n_rows += first_top != NULL || second_top != NULL;
    self->fidelity.n_agreeing +=
        first_top != NULL && second_top != NULL && g_bytes_equal(first_top, second_top);
  } else {
    for (guint i = 0; i < a->n_items; i++)
      burin_deviation_count_rows(self, a->items[i], b->items[i], mask);
  }
}

gboolean
burin_deviation_is_above(const BurinDeviation *self, double least)
{
  /* Where the shapes differ, the share is NaN. */
  return !self->is_close && (!(self->scaled < least) || self->scaled_unmasked >= least);
}

char *
burin_dup_shape_mismatch(BurinDatum *first, BurinDatum *second)
{
  g_autoptr(BurinType) first_type = burin_datum_dup_type(first);
  g_autoptr(BurinType) second_type = burin_datum_dup_type(second);
  g_autofree char *before = burin_type_to_string(first_type);
  g_autofree char *after = burin_type_to_string(second_type);
  return g_strdup_printf(_("the shapes differ: %s and %s"), before, after);
}
