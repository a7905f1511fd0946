/* GroupQueryAttention's cache, which may grow, fill a longer buffer or keep only a window, and may
 * be quantized. Rows that hold no token are zeros. */

#include "ops/kernels/microsoft/attention/burin-group-query.h"

static int
past_input(int part)
{
  return GQA_PAST_KEY + part - GQA_KEY;
}

static int
scale_input(int part)
{
  return GQA_KEY_SCALE + part - GQA_KEY;
}

static gboolean
is_windowed(BurinCall *c)
{
  return burin_setting_int(c, "sliding_window_cache") == 1;
}

/* The bits of an element, or 0 if the cache is not quantized. */
static gint64
count_bits(BurinCall *c, int part)
{
  const char *name = part == GQA_KEY ? "k_quant_type" : "v_quant_type";
  if (burin_setting_choice(c, name, "NONE PER_TENSOR PER_CHANNEL") == 0)
    return 0;
  return burin_setting_int(c, "kv_cache_bit_width") == 4 ? 4 : 8;
}

static void
check_storage(BurinCall *c, int part, const BurinDim *sizes)
{
  gint64 bits = count_bits(c, part);
  BurinDType dtype = c->in[GQA_QUERY].dtype;
  if (bits)
    dtype = bits == 4 ? BURIN_DTYPE_UINT8 : BURIN_DTYPE_INT8;
  if (!burin_has_input(c, past_input(part)))
    c->out[part].dtype = dtype;
  burin_require_supported(c, c->out[part].dtype == dtype, "T_CACHE: %s",
                          burin_dtype_name(c->out[part].dtype));
  if (!bits)
    return;
  burin_require_input(c, scale_input(part));
  burin_require_supported(c, burin_setting_int(c, "kv_cache_bit_width") == bits,
                          "kv_cache_bit_width=%" PRId64,
                          burin_setting_int(c, "kv_cache_bit_width"));
  burin_require_supported(c, !is_windowed(c) || bits == 8,
                          "sliding_window_cache=1, kv_cache_bit_width=4");
  burin_require_supported(c, bits == 8 || sizes[BURIN_AXIS_WIDTH].value % 2 == 0,
                          "kv_cache_bit_width=4, head_size=%" PRId64,
                          sizes[BURIN_AXIS_WIDTH].value);
  const BurinOperand *scale = &c->in[scale_input(part)];
  BurinDim count = scale->rank < 0 ? burin_dim_unknown() : burin_product(scale->rank, scale->dims);
  if (burin_dim_equal(count, burin_dim(1)) == BURIN_NO)
    burin_match_sizes(c, count, burin_dim_mul(sizes[BURIN_AXIS_HEADS], sizes[BURIN_AXIS_WIDTH]),
                      N_("the channels"));
}

void
burin_cache_rule(BurinCall *c, int part, const BurinDim *sizes, BurinDim total)
{
  gboolean has_past = burin_has_input(c, GQA_PAST_KEY);
  burin_require(c, has_past == burin_has_input(c, GQA_PAST_VALUE),
                _("past keys and past values must be given together"));
  BurinDim *dims = burin_set_shape(c, part, 4, sizes);
  BurinDim capacity = has_past ? burin_dims(c, GQA_PAST_KEY, 4)[BURIN_AXIS_LENGTH] : burin_dim(0);
  if (count_bits(c, part) == 4)
    dims[BURIN_AXIS_WIDTH] = burin_dim_ceil_div(dims[BURIN_AXIS_WIDTH], burin_dim(2));
  dims[BURIN_AXIS_LENGTH] = is_windowed(c) ? capacity : burin_dim_max(capacity, total);
  burin_expect(
      c, past_input(part),
      BURIN_DIMS(dims[BURIN_AXIS_BATCH], dims[BURIN_AXIS_HEADS], capacity, dims[BURIN_AXIS_WIDTH]));
  if (has_past && !burin_dim_is_constant(dims[BURIN_AXIS_WIDTH]))
    dims[BURIN_AXIS_WIDTH] = burin_dims(c, past_input(part), 4)[BURIN_AXIS_WIDTH];
  check_storage(c, part, sizes);
  gint64 window = burin_setting_int(c, "local_window_size");
  burin_require(c,
                !is_windowed(c) ||
                    (window > 0 && burin_dim_less(capacity, burin_dim(window)) != BURIN_YES),
                _("the cache cannot hold a window of %" PRId64 " tokens"), window);
}

/* A full window drops all but the tokens that the next one needs, so that it seldom has to. */
gint64
burin_cache_count_rows(BurinCall *c, gint64 n_tokens)
{
  if (!is_windowed(c))
    return n_tokens;
  gint64 capacity = c->in[GQA_PAST_KEY].dims[BURIN_AXIS_LENGTH].value;
  gint64 dropped_at_once = capacity - burin_setting_int(c, "local_window_size") + 1;
  gint64 excess = MAX(n_tokens - capacity, 0);
  return n_tokens - (excess + dropped_at_once - 1) / dropped_at_once * dropped_at_once;
}

/* Four-bit elements are stored with this added, the first of two in the low half of a byte. */
#define NIBBLE_OFFSET 8

typedef enum { TO_REALS, TO_CODES } Direction;

static void
convert_codes(BurinCall *c, int part, BurinTensor *reals, BurinTensor *codes, Direction direction)
{
  const float *all_scales = burin_read(c, scale_input(part), BURIN_DTYPE_FLOAT32);
  gint64 step = burin_tensor(c, scale_input(part))->count > 1;
  gboolean is_packed = count_bits(c, part) == 4;
  float limit = is_packed ? NIBBLE_OFFSET : -G_MININT8;
  gint64 width = reals->dims[BURIN_AXIS_WIDTH];
  float *x = reals->data;
  guint8 *bytes = codes->data;
  for (gint64 start = 0; start < reals->count; start += width) {
    gint64 head = start / width / reals->dims[BURIN_AXIS_LENGTH] % reals->dims[BURIN_AXIS_HEADS];
    const float *scale = all_scales + head * width * step;
    for (gint64 i = start; i < start + width; i++, scale += step) {
      if (direction == TO_REALS) {
        int code = is_packed ? (bytes[i / 2] >> i % 2 * 4 & 15) - NIBBLE_OFFSET : (gint8)bytes[i];
        x[i] = (float)code * *scale;
        continue;
      }
      float rounded = *scale == 0 ? 0 : rintf(x[i] / *scale);
      int code = (int)fminf(fmaxf(rounded, -limit), limit - 1);
      if (!is_packed)
        bytes[i] = (guint8)code;
      else if (i % 2 == 0)
        bytes[i / 2] = code + NIBBLE_OFFSET;
      else
        bytes[i / 2] |= (code + NIBBLE_OFFSET) << 4;
    }
  }
}

/* Like @x, with another size on one axis. */
static BurinTensor *
resized(BurinCall *c, const BurinTensor *x, BurinDType dtype, int axis, gint64 size)
{
  gint64 dims[4];
  memcpy(dims, x->dims, sizeof dims);
  dims[axis] = size;
  return burin_temporary(c, dtype, 4, dims);
}

/* From float32 to the form in which the cache is stored, and back. */
static BurinTensor *
encode(BurinCall *c, int part, BurinTensor *reals)
{
  if (!count_bits(c, part))
    return burin_converted(c, reals, c->out[part].dtype);
  BurinTensor *codes = resized(c, reals, c->out[part].dtype, BURIN_AXIS_WIDTH,
                               c->out[part].dims[BURIN_AXIS_WIDTH].value);
  convert_codes(c, part, reals, codes, TO_CODES);
  return codes;
}

static BurinTensor *
decode(BurinCall *c, int part, BurinTensor *codes, gint64 width)
{
  if (!count_bits(c, part))
    return codes;
  BurinTensor *reals = resized(c, codes, BURIN_DTYPE_FLOAT32, BURIN_AXIS_WIDTH, width);
  convert_codes(c, part, reals, codes, TO_REALS);
  return reals;
}

/* Within one head of one sample, counted together as @unit. */
static void
copy_rows(BurinTensor *target, gint64 to, const BurinTensor *source, gint64 from, gint64 unit,
          gint64 count)
{
  gint64 width = target->dims[BURIN_AXIS_WIDTH];
  if (count > 0)
    memcpy(burin_element(target, (unit * target->dims[BURIN_AXIS_LENGTH] + to) * width),
           burin_element(source, (unit * source->dims[BURIN_AXIS_LENGTH] + from) * width),
           count * width * burin_dtype_size(target->dtype));
}

static BurinTensor *
empty_cache(BurinCall *c, const BurinTensor *rows, gint64 length)
{
  BurinTensor *cache = resized(c, rows, rows->dtype, BURIN_AXIS_LENGTH, length);
  burin_fill(cache, NULL);
  return cache;
}

static BurinTensor *
keep_window(BurinCall *c, const BurinTensor *whole, const BurinCacheStep *steps, gint64 capacity)
{
  BurinTensor *window = empty_cache(c, whole, capacity);
  for (gint64 unit = 0; unit < whole->dims[BURIN_AXIS_BATCH] * whole->dims[BURIN_AXIS_HEADS];
       unit++) {
    BurinCacheStep step = steps[unit / whole->dims[BURIN_AXIS_HEADS]];
    gint64 n_kept = burin_cache_count_rows(c, step.n_tokens);
    copy_rows(window, 0, whole, step.n_old + step.n_new - n_kept, unit, n_kept);
  }
  return window;
}

BurinTensor *
burin_cache_extend(BurinCall *c, int part, BurinTensor *rows, const BurinCacheStep *steps,
                   gint64 length)
{
  BurinTensor *past = burin_tensor(c, past_input(part));
  BurinTensor *added = encode(c, part, rows);
  gint64 capacity = c->out[part].dims[BURIN_AXIS_LENGTH].value;
  BurinTensor *whole = empty_cache(c, added, is_windowed(c) ? length : capacity);
  for (gint64 unit = 0; unit < whole->dims[BURIN_AXIS_BATCH] * whole->dims[BURIN_AXIS_HEADS];
       unit++) {
    BurinCacheStep step = steps[unit / whole->dims[BURIN_AXIS_HEADS]];
    copy_rows(whole, 0, past, 0, unit, step.n_old);
    copy_rows(whole, step.n_old, added, 0, unit, step.n_new);
  }
  if (burin_wants_output(c, part))
    burin_output_datum(c, part, is_windowed(c) ? keep_window(c, whole, steps, capacity) : whole);
  return decode(c, part, burin_sliced(c, whole, BURIN_AXIS_LENGTH, 0, length),
                rows->dims[BURIN_AXIS_WIDTH]);
}
