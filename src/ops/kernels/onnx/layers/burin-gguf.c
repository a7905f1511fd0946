/* DequantizePacked: the block formats of GGUF files. Each is a formula for element i of block b. */

#include "ops/kernels/burin-kernels.h"

/* Rows of @width entries, each a digit that picks one of the levels. */
typedef struct {
  int width;
  gint8 levels[8];
  const char *digits;
} Codebook;

#include "ops/kernels/onnx/layers/burin-gguf-codebooks.inc"

static const gint8 nonlinear_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                         1,    13,   25,  38,  53,  69,  89,  113};

static guint32
word(const guint8 *at, int size)
{
  guint32 value = 0;
  while (size-- > 0)
    value = value << 8 | at[size];
  return value;
}

static float
half(const guint8 *at)
{
  return burin_narrow_float_decode(BURIN_DTYPE_FLOAT16, word(at, 2));
}

/* Runs of @span bytes hold their lowest fields first, then the next higher ones, and so on. */
static int
field(const guint8 *at, int bits, int span, int i)
{
  int per_run = span * 8 / bits;
  return at[i / per_run * span + i % span] >> (i % per_run / span * bits) & ((1 << bits) - 1);
}

static float
entry(const Codebook *book, int row, int i)
{
  return book->levels[book->digits[row * book->width + i % book->width] - '0'];
}

static float
sign(guint bits, int i)
{
  return bits >> i % 8 & 1 ? -1 : 1;
}

/* Seven signs are stored, and the eighth makes the negative ones even in number. */
static float
even_sign(guint bits, int i)
{
  return sign((bits & 127) | __builtin_parity(bits & 127) << 7, i);
}

static float
doubled_fp4(int code)
{
  return code == 8 ? 0 : 2 * burin_narrow_float_decode(BURIN_DTYPE_FLOAT4E2M1, code);
}

/* The scales and minimums of Q4_K and Q5_K take six bits each. */
static float
scaled_k(const guint8 *b, int code, int i)
{
  int six[2];
  int group = i / 32;
  for (int k = 0; k < 2; k++)
    six[k] = group < 4 ? b[4 + 4 * k + group] & 63
                       : (b[8 + group] >> 4 * k & 15) | b[4 * k + group] >> 6 << 4;
  return half(b) * six[0] * code - half(b + 2) * six[1];
}

static float
single(const guint8 *at)
{
  union {
    guint32 bits;
    float real;
  } value = {word(at, 4)};
  return value.real;
}

static int
trit(const guint8 *b, int i)
{
  static const int powers[] = {1, 3, 9, 27, 81};
  int run = i < 160 ? 0 : i < 240 ? 32 : 48;
  int span = run == 0 ? 32 : run == 32 ? 16 : 4;
  i -= 5 * run;
  return (guint8)(b[run + i % span] * powers[i / span]) * 3 / 256 - 1;
}

static float
iq1_m(const guint8 *b, int i)
{
  guint scale_bits = 0;
  guint high = field(b + 32, 4, 1, i / 8);
  for (int k = 0; k < 4; k++)
    scale_bits |= b[49 + 2 * k] >> 4 << 4 * k;
  return burin_narrow_float_decode(BURIN_DTYPE_FLOAT16, scale_bits) *
         (2 * (word(b + 48 + i / 64 * 2, 2) >> i / 16 % 4 * 3 & 7) + 1) *
         (entry(&iq1s_grid, b[i / 8] | (high & 7) << 8, i) + (high & 8 ? -0.125f : 0.125f));
}

static float
iq1_s(const guint8 *b, int i)
{
  guint high = word(b + 34 + i / 32 * 2, 2);
  return half(b) * (2 * (high >> 12 & 7) + 1) *
         (entry(&iq1s_grid, b[2 + i / 8] | (high >> i / 8 % 4 * 3 & 7) << 8, i) +
          (high >> 15 ? -0.125f : 0.125f));
}

static float
extra_small(const guint8 *b, guint32 extra, float unit, float level, int i)
{
  return half(b) * (0.5f + (extra >> 28)) * unit * level * even_sign(extra >> i / 8 % 4 * 7, i);
}

#define FORMULA(name, formula)                                                                     \
  static float name(const guint8 *b, int i)                                                        \
  {                                                                                                \
    return formula;                                                                                \
  }

/* clang-format off */
FORMULA(q1_0, -half(b) * sign(b[2 + i / 8], i))
FORMULA(q2_0, half(b) * (field(b + 2, 2, 1, i) - 1))
FORMULA(q4_0, half(b) * (field(b + 2, 4, 16, i) - 8))
FORMULA(q4_1, half(b) * field(b + 4, 4, 16, i) + half(b + 2))
FORMULA(q5_0, half(b) * ((field(b + 6, 4, 16, i) | field(b + 2, 1, 1, i) << 4) - 16))
FORMULA(q5_1, half(b) * (field(b + 8, 4, 16, i) | field(b + 4, 1, 1, i) << 4) + half(b + 2))
FORMULA(q8_0, half(b) * (gint8)b[2 + i])
FORMULA(q8_1, half(b) * (gint8)b[4 + i])
FORMULA(q2_k, half(b + 80) * (b[i / 16] & 15) * field(b + 16, 2, 32, i) -
              half(b + 82) * (b[i / 16] >> 4))
FORMULA(q3_k, half(b + 108) *
              ((field(b + 96, 4, 8, i / 16) | field(b + 104, 2, 4, i / 16) << 4) - 32) *
              ((field(b + 32, 2, 32, i) | field(b, 1, 32, i) << 2) - 4))
FORMULA(q4_k, scaled_k(b, field(b + 16, 4, 32, i), i))
FORMULA(q5_k, scaled_k(b, field(b + 48, 4, 32, i) | field(b + 16, 1, 32, i) << 4, i))
FORMULA(q6_k, half(b + 208) * (gint8)b[192 + i / 16] *
              ((field(b, 4, 64, i) | field(b + 128, 2, 32, i) << 4) - 32))
FORMULA(q8_k, single(b) * (gint8)b[4 + i])
FORMULA(iq2_xxs, extra_small(b, word(b + 6 + i / 32 * 8, 4), 0.25f,
                             entry(&iq2xxs_grid, b[2 + i / 32 * 8 + i / 8 % 4], i), i))
FORMULA(iq2_xs, half(b) * (0.5f + field(b + 66, 4, 1, i / 16)) * 0.25f *
                entry(&iq2xs_grid, word(b + 2 + i / 8 * 2, 2) & 511, i) *
                even_sign(b[3 + i / 8 * 2] >> 1, i))
FORMULA(iq2_s, half(b) * (0.5f + field(b + 74, 4, 1, i / 16)) * 0.25f * sign(b[34 + i / 8], i) *
               entry(&iq2s_grid, b[2 + i / 8] | field(b + 66, 2, 1, i / 8) << 8, i))
FORMULA(iq3_xxs, extra_small(b, word(b + 66 + i / 32 * 4, 4), 0.5f,
                             entry(&iq3xxs_grid, b[2 + i / 4], i), i))
FORMULA(iq3_s, half(b) * (2 * field(b + 106, 4, 1, i / 32) + 1) * sign(b[74 + i / 8], i) *
               entry(&iq3s_grid, b[2 + i / 4] | field(b + 66, 1, 1, i / 4) << 8, i))
FORMULA(iq4_nl, half(b) * nonlinear_levels[field(b + 2, 4, 16, i)])
FORMULA(iq4_xs, half(b) * ((field(b + 4, 4, 1, i / 32) | field(b + 2, 2, 1, i / 32) << 4) - 32) *
                nonlinear_levels[field(b + 8, 4, 16, i)])
FORMULA(tq1_0, half(b + 52) * trit(b, i))
FORMULA(tq2_0, half(b + 64) * (field(b, 2, 32, i) - 1))
FORMULA(mxfp4, ldexpf(1, b[0] - 128) * doubled_fp4(field(b + 1, 4, 16, i)))
FORMULA(nvfp4, doubled_fp4(field(b + 4, 4, 8, i)) *
               (b[i / 16] == 127 ? 0 : b[i / 16] == 255 ? 240 :
                burin_narrow_float_decode(BURIN_DTYPE_FLOAT8E4M3FN, b[i / 16] & 127) / 2))
/* clang-format on */

typedef struct {
  const char *name;
  float (*element)(const guint8 *b, int i);
  int n_elements;
  int n_bytes;
} Format;

#define FORMAT(name, n_elements, n_bytes)                                                          \
  {                                                                                                \
    "gguf:" #name, name, n_elements, n_bytes                                                       \
  }

static const Format formats[] = {
    FORMAT(q1_0, 128, 18),  FORMAT(q2_0, 64, 18),     FORMAT(q4_0, 32, 18),
    FORMAT(q4_1, 32, 20),   FORMAT(q5_0, 32, 22),     FORMAT(q5_1, 32, 24),
    FORMAT(q8_0, 32, 34),   FORMAT(q8_1, 32, 36),     FORMAT(q2_k, 256, 84),
    FORMAT(q3_k, 256, 110), FORMAT(q4_k, 256, 144),   FORMAT(q5_k, 256, 176),
    FORMAT(q6_k, 256, 210), FORMAT(q8_k, 256, 292),   FORMAT(iq1_s, 256, 50),
    FORMAT(iq1_m, 256, 56), FORMAT(iq2_xxs, 256, 66), FORMAT(iq2_xs, 256, 74),
    FORMAT(iq2_s, 256, 82), FORMAT(iq3_xxs, 256, 98), FORMAT(iq3_s, 256, 110),
    FORMAT(iq4_nl, 32, 18), FORMAT(iq4_xs, 256, 136), FORMAT(tq1_0, 256, 54),
    FORMAT(tq2_0, 256, 66), FORMAT(mxfp4, 32, 17),    FORMAT(nvfp4, 64, 36),
};

static const Format *
find_format(BurinCall *c)
{
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
    if (burin_setting_text_is(c, "format", formats[i].name))
      return &formats[i];
  burin_refuse(c, _("“%s” is not a packed format"), burin_setting_text(c, "format"));
}

static void
packed_rule(BurinCall *c)
{
  const Format *format = find_format(c);
  BurinContent shape = burin_dims_argument(c, "shape", G_MAXINT);
  burin_set_dtype(c, 0, burin_setting_dtype_or(c, "output_dtype", BURIN_DTYPE_FLOAT32));
  burin_require(c, shape.n > 0, _("attribute “%s” has too few entries"), "shape");
  burin_set_shape(c, 0, shape.n, shape.at);
  BurinDim per_row = burin_divide_exactly(c, shape.at[shape.n - 1], burin_dim(format->n_elements),
                                          N_("the last axis"));
  burin_expect(c, 0,
               BURIN_DIMS(burin_product(BURIN_DIMS(burin_product(shape.n - 1, shape.at), per_row,
                                                   burin_dim(format->n_bytes)))));
}

typedef struct {
  const Format *format;
  const guint8 *x;
  float *y;
} GgufJob;

static void
decode_blocks(gint64 begin, gint64 end, gpointer data)
{
  const GgufJob *job = data;
  const Format *format = job->format;
  for (gint64 block = begin; block < end; block++)
    for (int i = 0; i < format->n_elements; i++)
      job->y[block * format->n_elements + i] = format->element(job->x + block * format->n_bytes, i);
}

static void
decode(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  GgufJob job = {.format = find_format(c), .x = burin_tensor(c, 0)->data, .y = y->data};
  burin_parallel_for(y->count / job.format->n_elements, 16 * job.format->n_elements, decode_blocks,
                     &job);
}

const BurinOperator burin_gguf_operators[] = {
    {"DequantizePacked", packed_rule, decode},
    {NULL},
};
