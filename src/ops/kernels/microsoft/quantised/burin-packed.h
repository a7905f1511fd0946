/* Matrices whose elements take a few bits each, and products with them. */

#pragma once

#include "ops/kernels/onnx/math/burin-math-kernels.h"

G_BEGIN_DECLS

/* One row for each column of a product. A row's codes come in blocks that share a scale and a zero
 * point, and fill each byte from its lowest bit. */
typedef struct {
  gint64 n_rows;
  gint64 depth;
  int bits;
  const guint8 *codes;
  gint64 row_bytes;
  gint64 block;
  gint64 n_blocks; /* in a row */
  const float *scales;
  /* Without either kind, the zero point is the middle code. */
  const float *float_zeros;
  const guint8 *packed_zeros;
  gint64 zero_row_bits;
  /* If given, the block that each element of a row belongs to. */
  const gint32 *groups;
  /* If given, the layout is that of bitsandbytes: a code picks one of these 16 values, the high
   * half of a byte comes first, and blocks run on from row to row. */
  const float *codebook;
} BurinPackedMatrix;

/* The code of up to eight @bits that starts at @first_bit. */
static inline int
burin_packed_code(const guint8 *bytes, gint64 first_bit, int bits)
{
  int shift = (int)(first_bit & 7);
  const guint8 *first = bytes + (first_bit >> 3);
  int both = first[0] | (shift + bits > 8 ? first[1] << 8 : 0);
  return both >> shift & ((1 << bits) - 1);
}

/* y = x × matrixᵀ for @n_rows of @x. The matrix is unpacked a few rows at a time. */
void burin_packed_multiply(const BurinPackedMatrix *matrix, float *y, const float *x,
                           gint64 n_rows);
/* A copy of @x with each block of a row rounded to 255 levels: what accuracy_level=4 allows. */
const float *burin_round_to_bytes(BurinCall *c, const BurinPackedMatrix *matrix, const float *x,
                                  gint64 n_rows);

/* For rules. The first requires an input, if it is there, to have @count elements in any shape. */
void burin_expect_count(BurinCall *c, int input, BurinDim count);
gint64 burin_setting_within(BurinCall *c, const char *name, gint64 least, gint64 most);
BurinDim burin_packed_bytes(BurinDim n_codes, gint64 bits);

G_END_DECLS
