/* The ranges of sums, products, quotients and powers. */
#include "edit/precision/burin-range-arithmetic.h"

#define USUAL BURIN_USUAL_MAGNITUDE
/* Bounds stop here, so that their products stay finite. */
#define LIMIT 1e150
/* What a quotient may reach when nothing keeps its divisor from zero. */
#define QUOTIENT_MAGNITUDE 1e6
/* An exponent that is only estimated is taken to stay below this. */
#define USUAL_EXPONENT 30
/* Up to this gain, a layer is taken to keep its results at the usual size. */
#define USUAL_GAIN 16
/* A factor up to this, or its inverse, may be there to convert 16-bit samples. */
#define SAMPLE_SCALE 0x1p16

static gboolean
has(const BurinValueRange *range, BurinRangeTraits traits)
{
  return (range->traits & traits) == traits;
}

static BurinValueRange
with_bounds(BurinValueRange range, double low, double high)
{
  range.low = CLAMP(low, -LIMIT, LIMIT);
  range.high = CLAMP(high, -LIMIT, LIMIT);
  range.gain = 0;
  range.finest = 0;
  if (range.low > 0 || range.high < 0)
    range.finest = fmin(fabs(range.low), fabs(range.high));
  return range;
}

/* The same signs at another magnitude. */
static BurinValueRange
with_magnitude(BurinValueRange range, double magnitude)
{
  return with_bounds(range, range.low < 0 ? -magnitude : 0, range.high > 0 ? magnitude : 0);
}

/* For a result whose bounds are reached only by unusual inputs. */
static BurinValueRange
feared(BurinValueRange range)
{
  if (!has(&range, BURIN_RANGE_FIXED))
    range.belief = MAX(range.belief, BURIN_BELIEF_FEARED);
  return range;
}

/* For the result of a step that brings its operands back to the usual size. */
static BurinValueRange
normalized(BurinValueRange range)
{
  range.traits = BURIN_RANGE_ESTIMATED;
  range.belief = BURIN_BELIEF_FIRM;
  return with_magnitude(range, USUAL);
}

BurinValueRange
burin_value_range_negate(BurinValueRange a)
{
  double low = a.low;
  a.low = -a.high;
  a.high = -low;
  return a;
}

BurinValueRange
burin_value_range_absolute(BurinValueRange a)
{
  double magnitude = burin_value_range_magnitude(&a);
  a.low = fmax(0, fmax(a.low, -a.high));
  a.high = magnitude;
  return a;
}

static BurinValueRange
blend_with_guard(const BurinValueRange *a, const BurinValueRange *b, const BurinFloatFormat *format)
{
  BurinValueRange both = burin_value_range_blend(a, b);
  if (burin_value_range_is_too_fine(a, format) || burin_value_range_is_too_fine(b, format))
    both.traits |= BURIN_RANGE_GUARDED;
  return both;
}

/* Beside a term that the format holds, it no longer matters that this one is tiny. */
static BurinValueRange
lift_beside(BurinValueRange term, const BurinValueRange *other, const BurinFloatFormat *format)
{
  if (has(&term, BURIN_RANGE_ESTIMATED) && !has(other, BURIN_RANGE_ESTIMATED) &&
      burin_value_range_find_misfit(&term, format) == BURIN_MISFIT_UNDERFLOW &&
      burin_value_range_magnitude(other) >= USUAL * format->smallest)
    return with_magnitude(term, USUAL);
  return term;
}

BurinValueRange
burin_value_range_add(BurinValueRange a, BurinValueRange b, const BurinFloatFormat *format)
{
  BurinValueRange sum = blend_with_guard(&a, &b, format);
  if ((has(&a, BURIN_RANGE_RAW) && !has(&b, BURIN_RANGE_FIXED)) ||
      (has(&b, BURIN_RANGE_RAW) && !has(&a, BURIN_RANGE_FIXED)))
    sum.traits |= BURIN_RANGE_MASKED;
  if (!(sum.traits & (BURIN_RANGE_FIXED | BURIN_RANGE_WHOLE)) &&
      ((burin_value_range_swamps(&a, format) && !has(&b, BURIN_RANGE_FIXED)) ||
       (burin_value_range_swamps(&b, format) && !has(&a, BURIN_RANGE_FIXED))))
    sum.traits |= BURIN_RANGE_OFFSET;
  if (has(&a, BURIN_RANGE_ESTIMATED) && has(&b, BURIN_RANGE_ESTIMATED))
    return with_bounds(sum, fmin(a.low, b.low), fmax(a.high, b.high));
  a = lift_beside(a, &b, format);
  b = lift_beside(b, &a, format);
  return with_bounds(sum, a.low + b.low, a.high + b.high);
}

BurinValueRange
burin_value_range_maximum(BurinValueRange a, BurinValueRange b, const BurinFloatFormat *format)
{
  /* An infinity is not within the bounds of its range, and may let all of the other through. */
  double low =
      (a.traits | b.traits) & BURIN_RANGE_INFINITE ? fmin(a.low, b.low) : fmax(a.low, b.low);
  return with_bounds(blend_with_guard(&a, &b, format), low, fmax(a.high, b.high));
}

BurinValueRange
burin_value_range_minimum(BurinValueRange a, BurinValueRange b, const BurinFloatFormat *format)
{
  return burin_value_range_negate(
      burin_value_range_maximum(burin_value_range_negate(a), burin_value_range_negate(b), format));
}

static BurinValueRange
multiply_bounds(const BurinValueRange *a, const BurinValueRange *b)
{
  double corners[] = {a->low * b->low, a->low * b->high, a->high * b->low, a->high * b->high};
  return with_bounds(burin_value_range_blend(a, b),
                     fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                     fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])));
}

static gboolean
rescales(const BurinValueRange *factor, const BurinValueRange *other)
{
  return has(other, BURIN_RANGE_UNSCALED) && !has(factor, BURIN_RANGE_FIXED);
}

static gboolean
is_drastic(const BurinValueRange *factor)
{
  double magnitude = burin_value_range_magnitude(factor);
  return has(factor, BURIN_RANGE_FIXED) &&
         (magnitude > SAMPLE_SCALE || magnitude < 1 / SAMPLE_SCALE);
}

BurinValueRange
burin_value_range_multiply(BurinValueRange a, BurinValueRange b)
{
  BurinValueRange product = multiply_bounds(&a, &b);
  double magnitude = burin_value_range_magnitude(&product);
  if (rescales(&a, &b) || rescales(&b, &a))
    return normalized(product);
  if (has(&a, BURIN_RANGE_ESTIMATED) && has(&b, BURIN_RANGE_ESTIMATED)) {
    /* Inputs may be widths and heights, whereas the results of layers gate each other. */
    if (has(&a, BURIN_RANGE_RAW) && has(&b, BURIN_RANGE_RAW))
      return feared(product);
    magnitude /= USUAL;
    product = with_magnitude(product, magnitude);
  }
  if (has(&product, BURIN_RANGE_ESTIMATED) && (is_drastic(&a) || is_drastic(&b))) {
    product.belief = BURIN_BELIEF_FIRM;
    return product;
  }
  return magnitude < 1 ? feared(product) : product;
}

static gboolean
is_apart_from_zero(const BurinValueRange *a)
{
  if (has(a, BURIN_RANGE_FIXED))
    return a->finest > 0;
  return !has(a, BURIN_RANGE_ESTIMATED) && !has(a, BURIN_RANGE_REDUCED) &&
         (a->low > 0 || a->high < 0);
}

BurinValueRange
burin_value_range_invert(BurinValueRange a)
{
  a.traits &= ~(BURIN_RANGE_WHOLE | BURIN_RANGE_OFFSET);
  if (is_apart_from_zero(&a) && (a.low > 0 || a.high < 0))
    return with_bounds(a, 1 / a.high, 1 / a.low);
  if (is_apart_from_zero(&a))
    return with_magnitude(a, 1 / a.finest);
  a.traits = (a.traits | BURIN_RANGE_ESTIMATED | BURIN_RANGE_UNSCALED) & ~BURIN_RANGE_FIXED;
  a.belief = BURIN_BELIEF_FAINT;
  return with_magnitude(a, QUOTIENT_MAGNITUDE);
}

BurinValueRange
burin_value_range_divide(BurinValueRange a, BurinValueRange b)
{
  BurinValueRange inverse = burin_value_range_invert(b);
  if (is_apart_from_zero(&b) || has(&a, BURIN_RANGE_FIXED))
    return burin_value_range_multiply(a, inverse);
  BurinValueRange quotient = normalized(multiply_bounds(&a, &inverse));
  if (b.traits & (BURIN_RANGE_REDUCED | BURIN_RANGE_WHOLE))
    return quotient;
  quotient.traits |= (a.traits | b.traits) & BURIN_RANGE_RAW;
  if (b.low >= 1) {
    BurinValueRange factor = {.high = 1 / b.low, .traits = b.traits & BURIN_RANGE_RAW};
    return multiply_bounds(&a, &factor);
  }
  quotient.belief = BURIN_BELIEF_FAINT;
  return with_magnitude(quotient, QUOTIENT_MAGNITUDE);
}

BurinValueRange
burin_value_range_raise(BurinValueRange base, double exponent)
{
  if (exponent < 0)
    return burin_value_range_invert(burin_value_range_raise(base, -exponent));
  if (exponent != floor(exponent))
    base.traits &= ~BURIN_RANGE_WHOLE;
  base.traits &= ~BURIN_RANGE_OFFSET;
  BurinValueRange size = burin_value_range_absolute(base);
  double high = pow(size.high, exponent);
  gboolean keeps_sign = base.low < 0 && fmod(exponent, 2) == 1;
  BurinValueRange power = with_bounds(base, keeps_sign ? -high : pow(size.low, exponent), high);
  return exponent > 1 ? feared(power) : power;
}

BurinValueRange
burin_value_range_exponential(BurinValueRange a)
{
  gboolean is_guess = has(&a, BURIN_RANGE_ESTIMATED) || a.belief != BURIN_BELIEF_FIRM;
  double high = is_guess ? fmin(a.high, USUAL_EXPONENT) : a.high;
  a.traits &= BURIN_RANGE_FIXED | BURIN_RANGE_RAW | (a.high > 0 ? BURIN_RANGE_ESTIMATED : 0);
  a.belief = BURIN_BELIEF_FIRM;
  return feared(with_bounds(a, exp(fmin(a.low, high)), exp(high)));
}

BurinValueRange
burin_value_range_total(BurinValueRange a, double count)
{
  a.traits |= BURIN_RANGE_REDUCED;
  return feared(with_magnitude(a, burin_value_range_magnitude(&a) * count));
}

/* Whether a product is to expect that this operand's size shows in its result. */
static gboolean
is_out_of_scale(const BurinValueRange *a, const BurinFloatFormat *format)
{
  BurinMisfit misfit = burin_value_range_find_misfit(a, format);
  return misfit != BURIN_MISFIT_NONE && misfit != BURIN_MISFIT_OFFSET &&
         a->belief != BURIN_BELIEF_FAINT && !has(a, BURIN_RANGE_UNSCALED);
}

static double
get_gain(const BurinValueRange *a)
{
  double magnitude = burin_value_range_magnitude(a);
  if (has(a, BURIN_RANGE_FIXED))
    return fmax(a->gain, magnitude);
  return a->belief == BURIN_BELIEF_FIRM ? fmax(1, magnitude / USUAL) : 1;
}

BurinValueRange
burin_value_range_contract(BurinValueRange a, BurinValueRange b, const BurinFloatFormat *format)
{
  gboolean b_is_signal =
      !has(&b, BURIN_RANGE_FIXED) && (has(&a, BURIN_RANGE_FIXED) || is_out_of_scale(&b, format));
  const BurinValueRange *signal = b_is_signal ? &b : &a;
  double gain = get_gain(b_is_signal ? &a : &b);
  double magnitude = burin_value_range_magnitude(signal);
  BurinValueRange result = burin_value_range_usual(BURIN_DTYPE_FLOAT32);
  if (gain == 0)
    return result;
  if (is_out_of_scale(signal, format)) {
    result.belief = signal->belief == BURIN_BELIEF_FIRM ? BURIN_BELIEF_FIRM : BURIN_BELIEF_FAINT;
    return with_magnitude(result, magnitude > 1 ? fmax(USUAL, magnitude * gain) : magnitude * gain);
  }
  if (gain < USUAL_GAIN * format->smallest)
    return feared(with_magnitude(result, USUAL * gain));
  if (signal->belief != BURIN_BELIEF_FIRM || magnitude < USUAL)
    magnitude = USUAL;
  return with_magnitude(result, fmax(USUAL, magnitude * gain / USUAL_GAIN));
}
