/* The ranges of constants, how two ranges combine, and what the float formats hold. */
#include "edit/precision/burin-value-range.h"

#include <float.h>

#define BLOCK 1024
#define TRAITS_OF_ALL (BURIN_RANGE_FIXED | BURIN_RANGE_WHOLE)
/* An estimate is an upper bound, and most elements lie this far below it. */
#define ESTIMATE_SPREAD (16 * BURIN_USUAL_MAGNITUDE)
/* An offset swamps once the numbers around it are further apart than this. */
#define COARSE_STEP (1.0 / 32)
#define RANGE_KEY "burin-value-range"

BurinFloatFormat
burin_float_format(BurinDType dtype)
{
  BurinFloatFormat format = {
      .dtype = dtype, .highest = burin_dtype_highest(dtype), .smallest = FLT_MIN};
  if (dtype == BURIN_DTYPE_FLOAT16) {
    format.smallest = 0x1p-14;
    format.highest_whole = 0x1p11;
  } else if (dtype == BURIN_DTYPE_BFLOAT16) {
    format.highest_whole = 0x1p8;
  } else {
    format.highest_whole = 0x1p24;
    format.is_roomy = TRUE;
  }
  return format;
}

gboolean
burin_float_format_narrows(const BurinFloatFormat *self, BurinDType dtype)
{
  return dtype == (self->is_roomy ? BURIN_DTYPE_FLOAT64 : BURIN_DTYPE_FLOAT32);
}

gboolean
burin_float_format_takes(const BurinFloatFormat *self, BurinDType dtype)
{
  return burin_float_format_narrows(self, dtype) ||
         (self->is_roomy && (dtype == BURIN_DTYPE_FLOAT16 || dtype == BURIN_DTYPE_BFLOAT16));
}

BurinValueRange
burin_value_range_usual(BurinDType dtype)
{
  if (dtype == BURIN_DTYPE_BOOL)
    return (BurinValueRange){.high = 1, .traits = BURIN_RANGE_WHOLE};
  if (!burin_dtype_is_integer(dtype))
    return (BurinValueRange){.low = -BURIN_USUAL_MAGNITUDE,
                             .high = BURIN_USUAL_MAGNITUDE,
                             .traits = BURIN_RANGE_ESTIMATED};
  return (BurinValueRange){.low = fmax(burin_dtype_lowest(dtype), G_MININT32),
                           .high = fmin(burin_dtype_highest(dtype), G_MAXINT32),
                           .traits = BURIN_RANGE_WHOLE,
                           .belief = burin_dtype_bits(dtype) > 8 ? BURIN_BELIEF_FEARED
                                                                 : BURIN_BELIEF_FIRM};
}

BurinValueRange
burin_value_range_of_number(double number)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_new_scalar(BURIN_DTYPE_FLOAT64, number);
  return burin_value_range_of_tensor(tensor);
}

static gboolean
are_whole(const double *numbers, int count)
{
  for (int i = 0; i < count; i++)
    if (numbers[i] != floor(numbers[i]))
      return FALSE;
  return TRUE;
}

/* Widens @range, and returns the sum of the squares. */
static double
take_in_block(BurinValueRange *range, const double *numbers, int count)
{
  double low = range->low;
  double high = range->high;
  double finest = range->finest;
  double squares = 0;
  double n_infinite = 0;
#pragma omp simd reduction(+ : squares, n_infinite) reduction(min : low, finest) reduction(max : high)
  for (int i = 0; i < count; i++) {
    double size = fabs(numbers[i]);
    double for_low = size <= DBL_MAX ? numbers[i] : INFINITY;
    double for_high = size <= DBL_MAX ? numbers[i] : -INFINITY;
    double for_finest = size > 0 ? size : INFINITY;
    low = for_low < low ? for_low : low;
    high = for_high > high ? for_high : high;
    finest = for_finest < finest ? for_finest : finest;
    squares += size <= DBL_MAX ? size * size : 0;
    n_infinite += size <= DBL_MAX ? 0.0 : 1.0;
  }
  range->low = low;
  range->high = high;
  range->finest = finest;
  if (n_infinite > 0)
    range->traits |= BURIN_RANGE_INFINITE;
  if (range->traits & BURIN_RANGE_WHOLE && !are_whole(numbers, count))
    range->traits &= ~BURIN_RANGE_WHOLE;
  return squares;
}

BurinValueRange
burin_value_range_of_tensor(const BurinTensor *tensor)
{
  if (tensor->dtype == BURIN_DTYPE_STRING)
    return burin_value_range_usual(tensor->dtype);
  BurinValueRange range = {
      .low = INFINITY, .high = -INFINITY, .finest = INFINITY, .traits = TRAITS_OF_ALL};
  double block[BLOCK];
  double squares = 0;
  for (gint64 start = 0; start < tensor->count; start += BLOCK) {
    int count = MIN(BLOCK, tensor->count - start);
    const char *source = (const char *)tensor->data + start * burin_dtype_size(tensor->dtype);
    burin_dtype_convert(tensor->dtype, source, BURIN_DTYPE_FLOAT64, block, count);
    squares += take_in_block(&range, block, count);
  }
  if (range.low > range.high)
    return (BurinValueRange){.traits = range.traits};
  if (isinf(range.finest))
    range.finest = 0;
  /* The length of one row, were it a square matrix. */
  range.gain = sqrt(squares / sqrt((double)tensor->count));
  return range;
}

gboolean
burin_value_range_of_weight(BurinWeight *weight, BurinValueRange *range)
{
  /* It is kept with the weight, so that another preview reads nothing again. */
  const BurinValueRange *known = g_object_get_data(G_OBJECT(weight), RANGE_KEY);
  if (known) {
    *range = *known;
    return TRUE;
  }
  g_autoptr(BurinTensor) tensor =
      burin_weight_is_sparse(weight) ? NULL : burin_weight_load(weight, NULL);
  if (!tensor)
    return FALSE;
  *range = burin_value_range_of_tensor(tensor);
  BurinValueRange *kept = g_memdup2(range, sizeof *range);
  if (!g_object_replace_data(G_OBJECT(weight), RANGE_KEY, NULL, kept, g_free, NULL))
    g_free(kept);
  return TRUE;
}

BurinValueRange
burin_value_range_blend(const BurinValueRange *a, const BurinValueRange *b)
{
  const BurinValueRange *leader =
      burin_value_range_magnitude(a) >= burin_value_range_magnitude(b) ? a : b;
  if ((a->traits ^ b->traits) & BURIN_RANGE_FIXED)
    leader = a->traits & BURIN_RANGE_FIXED ? b : a;
  return (BurinValueRange){.traits = (a->traits & b->traits & TRAITS_OF_ALL) |
                                     ((a->traits | b->traits) & ~TRAITS_OF_ALL),
                           .belief = leader->belief};
}

BurinValueRange
burin_value_range_join(const BurinValueRange *a, const BurinValueRange *b)
{
  BurinValueRange both = burin_value_range_blend(a, b);
  both.low = fmin(a->low, b->low);
  both.high = fmax(a->high, b->high);
  both.gain = fmax(a->gain, b->gain);
  both.finest =
      a->finest > 0 && b->finest > 0 ? fmin(a->finest, b->finest) : fmax(a->finest, b->finest);
  return both;
}

gboolean
burin_value_range_equal(const BurinValueRange *a, const BurinValueRange *b)
{
  return a->low == b->low && a->high == b->high && a->finest == b->finest && a->gain == b->gain &&
         a->traits == b->traits && a->belief == b->belief;
}

BurinMisfit
burin_value_range_find_misfit(const BurinValueRange *self, const BurinFloatFormat *format)
{
  double magnitude = burin_value_range_magnitude(self);
  double spread = self->traits & BURIN_RANGE_ESTIMATED ? ESTIMATE_SPREAD : 1;
  if (magnitude > format->highest)
    return BURIN_MISFIT_OVERFLOW;
  if (magnitude > 0 && magnitude < format->smallest * spread)
    return BURIN_MISFIT_UNDERFLOW;
  if (self->traits & BURIN_RANGE_WHOLE && magnitude > format->highest_whole)
    return BURIN_MISFIT_WHOLE;
  return self->traits & BURIN_RANGE_OFFSET ? BURIN_MISFIT_OFFSET : BURIN_MISFIT_NONE;
}

gboolean
burin_value_range_is_too_fine(const BurinValueRange *self, const BurinFloatFormat *format)
{
  return self->traits & BURIN_RANGE_FIXED && self->finest > 0 && self->finest < format->smallest;
}

/* Whether its distance from a whole number keeps less than half of the format's digits. */
static gboolean
is_nearly_whole(double number, const BurinFloatFormat *format)
{
  double gap = fabs(number - round(number));
  return round(number) != 0 && gap > 0 && gap * 4 * sqrt(format->highest_whole) < 1;
}

void
burin_value_range_mark_nearly_whole(BurinValueRange *self, const BurinFloatFormat *format)
{
  if (self->traits & BURIN_RANGE_FIXED && is_nearly_whole(self->low, format) &&
      is_nearly_whole(self->high, format))
    self->traits |= BURIN_RANGE_NEARLY_WHOLE;
}

gboolean
burin_value_range_swamps(const BurinValueRange *self, const BurinFloatFormat *format)
{
  return !(self->traits & BURIN_RANGE_ESTIMATED) &&
         burin_value_range_magnitude(self) >= format->highest_whole * COARSE_STEP;
}
