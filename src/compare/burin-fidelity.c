/* Sums the energy of a signal and of its error, and counts the rows whose top class agrees. */
#include "compare/burin-fidelity.h"

#include <float.h>
#include <math.h>

#define BLOCK 1024
#define LOWEST_FLOAT16 (-65504.0)
/* bfloat16's lowest number is a little above float32's. */
#define NEARLY 0.99
/* Between this and its inverse, squares are safe in a double. */
#define LARGEST_TO_SQUARE 1e100

static gboolean
is_lowest_float(double number, BurinDType dtype)
{
  if (dtype == BURIN_DTYPE_FLOAT64)
    return number <= -NEARLY * DBL_MAX || number == -FLT_MAX;
  return number <= -NEARLY * FLT_MAX || (number == LOWEST_FLOAT16 && burin_dtype_is_float(dtype));
}

typedef struct {
  double signal, noise, largest;
  gboolean has_numbers;
} Squares;

static Squares
sum_squares(const double *first, const double *second, gsize count, BurinDType dtype, double scale)
{
  Squares sums = {0};

  for (gsize i = 0; i < count; i++) {
    double a = first[i];
    double b = second[i];

    /* One such element would outweigh all others, and each precision has its own. */
    if (b <= -BURIN_MASK_MAGNITUDE && is_lowest_float(a, dtype))
      continue;
    if (isfinite(a) && isfinite(b)) {
      double gap = a * scale - b * scale;
      sums.signal += (a * scale) * (a * scale);
      sums.noise += gap * gap;
      sums.largest = MAX(sums.largest, MAX(fabs(a), fabs(b)));
      sums.has_numbers = TRUE;
    } else if (a != b && !(isnan(a) && isnan(b))) {
      sums.noise = INFINITY;
      sums.has_numbers = TRUE;
    }
  }
  return sums;
}

void
burin_fidelity_add_numbers(BurinFidelity *self, const double *first, const double *second,
                           gsize count, BurinDType dtype)
{
  double scale = 1;
  Squares sums = sum_squares(first, second, count, dtype, scale);

  if (sums.largest > LARGEST_TO_SQUARE ||
      (sums.largest > 0 && sums.largest < 1 / LARGEST_TO_SQUARE)) {
    scale = ldexp(1, -CLAMP(ilogb(sums.largest), DBL_MIN_EXP, -DBL_MIN_EXP));
    sums = sum_squares(first, second, count, dtype, scale);
  }
  self->signal += (long double)sums.signal / scale / scale;
  self->noise += (long double)sums.noise / scale / scale;
  self->has_numbers |= sums.has_numbers;
}

gint64
burin_tensor_find_top(const BurinTensor *tensor, gint64 start, gint64 count)
{
  const char *row = (const char *)tensor->data + start * burin_dtype_size(tensor->dtype);
  double numbers[BLOCK];
  double largest = -INFINITY;
  gint64 top = 0;

  for (gint64 done = 0; done < count; done += BLOCK) {
    gint64 length = MIN(BLOCK, count - done);

    burin_dtype_convert(tensor->dtype, row + done * burin_dtype_size(tensor->dtype),
                        BURIN_DTYPE_FLOAT64, numbers, length);
    for (gint64 i = 0; i < length; i++) {
      if (isnan(numbers[i]))
        return -1;
      if (numbers[i] > largest) {
        largest = numbers[i];
        top = done + i;
      }
    }
  }
  return top;
}

/* Narrower integers are quantised scores. */
static gboolean
holds_labels(const BurinTensor *tensor)
{
  return tensor->dtype == BURIN_DTYPE_STRING || tensor->dtype == BURIN_DTYPE_BOOL ||
         (burin_dtype_is_integer(tensor->dtype) && burin_dtype_size(tensor->dtype) >= 4);
}

/* The last, except in a convolutional classifier's [batch,classes,1,1]. */
static int
find_class_axis(const BurinTensor *tensor)
{
  return tensor->rank == 4 && tensor->dims[2] == 1 && tensor->dims[3] == 1 ? 1 : tensor->rank - 1;
}

static gboolean
holds_scores(const BurinTensor *tensor)
{
  return tensor->rank > 0 && tensor->dims[find_class_axis(tensor)] > 1 &&
         tensor->dtype != BURIN_DTYPE_STRING &&
         burin_dtype_class(tensor->dtype) != BURIN_CLASS_COMPLEX;
}

static gboolean
have_same_label(const BurinTensor *first, const BurinTensor *second, gint64 index)
{
  if (first->dtype != BURIN_DTYPE_STRING)
    return burin_tensor_get_int(first, index) == burin_tensor_get_int(second, index);

  const BurinString *a = burin_tensor_get_string(first, index);
  const BurinString *b = burin_tensor_get_string(second, index);

  return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* A mask that is added to scores has 0 for the very tokens that count. */
static gboolean
tells_padding(const BurinTensor *mask, int rank, const gint64 *dims)
{
  if (mask == NULL || mask->rank != rank || rank < 2 || mask->dtype == BURIN_DTYPE_STRING ||
      memcmp(mask->dims, dims, rank * sizeof(gint64)) != 0)
    return FALSE;

  gboolean has_one = FALSE;

  for (gint64 i = 0; i < mask->count; i++) {
    double element = burin_tensor_get_double(mask, i);
    if (element != 0 && element != 1)
      return FALSE;
    has_one |= element == 1;
  }
  return has_one;
}

void
burin_fidelity_add_rows(BurinFidelity *self, const BurinTensor *first, const BurinTensor *second,
                        const BurinTensor *mask)
{
  gboolean are_labels = holds_labels(first) && holds_labels(second);

  if (!are_labels && !(holds_scores(first) && holds_scores(second)))
    return;

  int rank = are_labels ? first->rank : find_class_axis(first);
  gint64 width = are_labels ? 1 : first->dims[rank];
  gboolean has_padding = tells_padding(mask, rank, first->dims);

  for (gint64 row = 0; row < first->count / width; row++) {
    if (has_padding && burin_tensor_get_double(mask, row) == 0)
      continue;
    self->n_rows++;
    self->n_agreeing += are_labels ? have_same_label(first, second, row)
                                   : burin_tensor_find_top(first, row * width, width) ==
                                         burin_tensor_find_top(second, row * width, width);
  }
}

void
burin_fidelity_add(BurinFidelity *self, const BurinFidelity *other)
{
  self->signal += other->signal;
  self->noise += other->noise;
  self->has_numbers |= other->has_numbers;
  self->n_rows += other->n_rows;
  self->n_agreeing += other->n_agreeing;
}

double
burin_fidelity_get_sqnr(const BurinFidelity *self)
{
  if (!self->has_numbers)
    return NAN;
  if (self->noise == 0)
    return INFINITY;
  if (self->signal == 0 || isinf(self->noise))
    return -INFINITY;
  return (double)(10 * (log10l(self->signal) - log10l(self->noise)));
}

double
burin_fidelity_get_agreement(const BurinFidelity *self)
{
  return self->n_rows > 0 ? (double)self->n_agreeing / (double)self->n_rows : NAN;
}

char *
burin_format_sqnr(double decibels)
{
  if (isnan(decibels))
    return g_strdup("–");
  if (isinf(decibels))
    return g_strdup(decibels > 0 ? "∞ dB" : "-∞ dB");
  return g_strdup_printf("%.1f dB", decibels);
}

char *
burin_format_agreement(double share)
{
  if (isnan(share))
    return g_strdup("–");
  /* Rounding must not hide the one row in a million that differs. */
  return g_strdup_printf("%.1f%%", share < 1 ? MIN(100 * share, 99.9) : 100);
}
