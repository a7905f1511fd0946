/* What is known or expected of the numbers in a value, and whether a float type can hold them. */
#pragma once

#include "model/burin-weight.h"

#include <math.h>

G_BEGIN_DECLS

/* Nothing bounds a model's float inputs, or the results of its layers. They are taken to stay
 * within this, so that one may be scaled by 255 in float16, but not squared. */
#define BURIN_USUAL_MAGNITUDE 256.0

typedef struct {
  BurinDType dtype;
  double highest;
  double smallest;      /* the smallest normal number: below it, digits are lost */
  double highest_whole; /* up to here it holds every whole number */
  /* It is what models usually compute in, so only evidence speaks against it, and no precaution. */
  gboolean is_roomy;
} BurinFloatFormat;

/* Of float16, bfloat16 or float32. */
BurinFloatFormat burin_float_format(BurinDType dtype);
/* Whether a pass to this format converts values of @dtype, and whether they lose by that. */
gboolean burin_float_format_takes(const BurinFloatFormat *self, BurinDType dtype);
gboolean burin_float_format_narrows(const BurinFloatFormat *self, BurinDType dtype);

typedef enum {
  /* These two hold of a result if they hold of all its operands. */
  BURIN_RANGE_FIXED = 1 << 0, /* it does not depend on the model's inputs */
  BURIN_RANGE_WHOLE = 1 << 1,
  /* The others hold if they hold of any. */
  BURIN_RANGE_ESTIMATED = 1 << 2, /* the bounds rest on BURIN_USUAL_MAGNITUDE */
  BURIN_RANGE_RAW = 1 << 3,       /* no layer lies between it and an input or a loop's state */
  BURIN_RANGE_MASKED = 1 << 4,    /* something raw was added to it, which may be a mask */
  BURIN_RANGE_OFFSET = 1 << 5,    /* something was added that is large enough to swamp its digits */
  BURIN_RANGE_GUARDED = 1 << 6,   /* a constant too small for the format keeps it from zero */
  BURIN_RANGE_REDUCED = 1 << 7, /* it is a sum, a norm or the like, so it normalises as a divisor */
  BURIN_RANGE_UNSCALED = 1 << 8, /* it awaits the factor that brings it back to the usual size */
  BURIN_RANGE_INFINITE = 1 << 9, /* it comes of a constant that has infinities */
  BURIN_RANGE_NEARLY_WHOLE = 1 << 10, /* it comes of a constant such as 1 - 1e-7 */
} BurinRangeTraits;

/* How far bounds that do not fit are believed. Keeping a cheap node wide costs little, but a mere
 * possibility must not keep all the products behind it wide. */
typedef enum {
  BURIN_BELIEF_FIRM,   /* constants are the cause */
  BURIN_BELIEF_FEARED, /* the next product heeds them */
  BURIN_BELIEF_FAINT,  /* no product does */
} BurinBelief;

/* Infinities and NaNs are left out, since every format holds them. */
typedef struct {
  double low;
  double high;
  double finest; /* of constants: the least magnitude but zero. 0 if there is none or not known. */
  double gain;   /* of constants: about how much a product with them magnifies */
  BurinRangeTraits traits;
  BurinBelief belief;
} BurinValueRange;

static inline double
burin_value_range_magnitude(const BurinValueRange *self)
{
  return fmax(fabs(self->low), fabs(self->high));
}

/* Of a value about which nothing is known but its element type. */
BurinValueRange burin_value_range_usual(BurinDType dtype);
BurinValueRange burin_value_range_of_number(double number);
BurinValueRange burin_value_range_of_tensor(const BurinTensor *tensor);
/* FALSE if it cannot be read. */
gboolean burin_value_range_of_weight(BurinWeight *weight, BurinValueRange *range);
/* Of a value that holds elements of both. */
BurinValueRange burin_value_range_join(const BurinValueRange *a, const BurinValueRange *b);
/* The traits and the belief of a value that is computed from both, without bounds. */
BurinValueRange burin_value_range_blend(const BurinValueRange *a, const BurinValueRange *b);
gboolean burin_value_range_equal(const BurinValueRange *a, const BurinValueRange *b);

typedef enum {
  BURIN_MISFIT_NONE,
  BURIN_MISFIT_OVERFLOW,
  BURIN_MISFIT_UNDERFLOW,
  BURIN_MISFIT_WHOLE,
  BURIN_MISFIT_OFFSET,
} BurinMisfit;

BurinMisfit burin_value_range_find_misfit(const BurinValueRange *self,
                                          const BurinFloatFormat *format);
/* Whether some of its constants are too small to keep their digits. */
gboolean burin_value_range_is_too_fine(const BurinValueRange *self, const BurinFloatFormat *format);
/* Gives that trait to a constant whose distance from a whole number rounding would spoil. */
void burin_value_range_mark_nearly_whole(BurinValueRange *self, const BurinFloatFormat *format);
/* Whether adding it rounds away much of a usual value. */
gboolean burin_value_range_swamps(const BurinValueRange *self, const BurinFloatFormat *format);

G_END_DECLS
