/* Small codes packed into words. */

#include "ops/kernels/burin-kernels.h"

/* @group codes below @radix make one number of @width bits. */
typedef struct {
  gint64 radix;
  gint64 group;
  gint64 width;
} Packing;

static Packing
read_packing(BurinCall *c)
{
  gboolean by_bits = burin_setting(c, "bits") != NULL;
  gint64 bits = burin_setting_int(c, "bits");
  gint64 limit = 1;
  Packing p = {
      .radix = burin_setting_int(c, "radix"),
      .group = burin_setting_int(c, "group_size"),
  };
  gboolean sound = by_bits ? bits >= 1 && bits <= 8 && !p.radix && !p.group
                           : p.radix >= 2 && p.radix <= 256 && p.group > 0;
  if (sound && by_bits)
    p = (Packing){.radix = (gint64)1 << bits, .group = 1};
  for (gint64 i = 0; sound && i < p.group; i++)
    sound = !__builtin_mul_overflow(limit, p.radix, &limit);
  burin_require(c, sound,
                _("either bits must be 1 to 8, or radix and group_size must fit in 63 bits"));
  p.width = 64 - __builtin_clzll(limit - 1);
  return p;
}

static BurinDim
count_words(BurinCall *c, BurinDim n_codes, BurinDType word)
{
  Packing p = read_packing(c);
  return burin_dim_ceil_div(
      burin_dim_mul(burin_dim_ceil_div(n_codes, burin_dim(p.group)), burin_dim(p.width)),
      word ? burin_dim(burin_dtype_bits(word)) : burin_dim_unknown());
}

static int
packed_axis(BurinCall *c)
{
  return burin_axis(c, burin_setting_int(c, "axis"), burin_shaped(c, 0)->rank);
}

static void
pack_rule(BurinCall *c)
{
  burin_set_dtype(c, 0, burin_setting_dtype_or(c, "output_type", BURIN_DTYPE_UINT8));
  int axis = packed_axis(c);
  burin_set_shape(c, 0, c->in[0].rank, c->in[0].dims)[axis] =
      count_words(c, c->in[0].dims[axis], c->out[0].dtype);
}

static void
unpack_rule(BurinCall *c)
{
  int axis = packed_axis(c);
  BurinDim count = burin_scalar_dim(c, 1);
  burin_match_sizes(c, c->in[0].dims[axis], count_words(c, count, c->in[0].dtype),
                    N_("the numbers of words given and needed"));
  burin_set_shape(c, 0, c->in[0].rank, c->in[0].dims)[axis] = count;
}

static void
move_codes(BurinCall *c)
{
  gboolean packing = c->variant;
  Packing p = read_packing(c);
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_UINT32);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_UINT32);
  int axis = packed_axis(c);
  gint64 inner = burin_count_between_axes(y, axis + 1, y->rank);
  gint64 n_codes = (packing ? x : y)->dims[axis];
  gint64 n_words = (packing ? y : x)->dims[axis];
  gint64 word_bits = burin_dtype_bits(packing ? c->out[0].dtype : c->in[0].dtype);
  burin_fill(y, NULL);
  for (gint64 line = 0; line < y->count / y->dims[axis]; line++) {
    guint32 *codes =
        (guint32 *)(packing ? x : y)->data + line / inner * n_codes * inner + line % inner;
    guint32 *words =
        (guint32 *)(packing ? y : x)->data + line / inner * n_words * inner + line % inner;
    for (gint64 first = 0, bit = 0; first < n_codes; first += p.group) {
      gint64 end = MIN(first + p.group, n_codes);
      guint64 number = 0;
      for (gint64 i = end; packing && i-- > first;) {
        burin_require(c, codes[i * inner] < p.radix, _("code %u is too large"), codes[i * inner]);
        number = number * p.radix + codes[i * inner];
      }
      for (int i = 0; i < p.width; i++, bit++)
        if (packing)
          words[bit / word_bits * inner] |= (number >> i & 1) << bit % word_bits;
        else
          number |= (guint64)(words[bit / word_bits * inner] >> bit % word_bits & 1) << i;
      for (gint64 i = first; !packing && i < end; i++, number /= p.radix)
        codes[i * inner] = number % p.radix;
    }
  }
}

const BurinOperator burin_packing_operators[] = {
    {"Pack", pack_rule, move_codes, 0, TRUE},
    {"Unpack", unpack_rule, move_codes, 0, FALSE},
    {NULL},
};
