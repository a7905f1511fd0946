/* Arithmetic on ranges. It is interval arithmetic, except that two estimates do not make a larger
 * one: else every deep model would seem to overflow. */
#pragma once

#include "edit/precision/burin-value-range.h"

G_BEGIN_DECLS

BurinValueRange burin_value_range_negate(BurinValueRange a);
BurinValueRange burin_value_range_absolute(BurinValueRange a);
BurinValueRange burin_value_range_add(BurinValueRange a, BurinValueRange b,
                                      const BurinFloatFormat *format);
BurinValueRange burin_value_range_maximum(BurinValueRange a, BurinValueRange b,
                                          const BurinFloatFormat *format);
BurinValueRange burin_value_range_minimum(BurinValueRange a, BurinValueRange b,
                                          const BurinFloatFormat *format);
BurinValueRange burin_value_range_multiply(BurinValueRange a, BurinValueRange b);
BurinValueRange burin_value_range_invert(BurinValueRange a);
BurinValueRange burin_value_range_divide(BurinValueRange a, BurinValueRange b);
BurinValueRange burin_value_range_raise(BurinValueRange base, double exponent);
BurinValueRange burin_value_range_exponential(BurinValueRange a);
/* A sum of @count elements. */
BurinValueRange burin_value_range_total(BurinValueRange a, double count);
/* A matrix product or a convolution. */
BurinValueRange burin_value_range_contract(BurinValueRange a, BurinValueRange b,
                                           const BurinFloatFormat *format);

G_END_DECLS
