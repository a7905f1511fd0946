/* Compiles the row loops once for float32 and once for float64. */

#include "ops/loops/burin-row-loops.h"

#include "ops/loops/burin-simd.h"

/* Long sums are taken in blocks, so that rounding errors do not grow with the length. */
#define SUM_BLOCK 1024
#define LANES 16

#define Real float
#define NAMED(name) name##_float
#define REAL_DTYPE BURIN_DTYPE_FLOAT32
#define EXP_NEGATIVE burin_exp_negativef
#include "ops/loops/burin-row-loops.inc"

#define Real double
#define NAMED(name) name##_double
#define REAL_DTYPE BURIN_DTYPE_FLOAT64
#define EXP_NEGATIVE exp
#include "ops/loops/burin-row-loops.inc" // NOLINT(readability-duplicate-include)

const BurinRowLoops *
burin_rows_for(BurinDType dtype)
{
  return burin_dtype_is_float(dtype) && dtype != BURIN_DTYPE_FLOAT64 ? &rows_float : &rows_double;
}
