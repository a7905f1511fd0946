/* Fourier transforms, and the windows and filter banks that go with them. */

#include "ops/kernels/burin-kernels.h"

#include <complex.h>

typedef double complex Complex;

/* Lengths other than powers of two become a convolution with a chirp (Bluestein's method). */
typedef struct {
  gint64 n;
  gint64 size;
  Complex *values;
  Complex *roots;
  Complex *chirp;
  Complex *filter;
} Transform;

static void
transform_power_of_two(const Transform *t, Complex *x)
{
  for (gint64 i = 1, j = 0; i < t->size; i++) {
    gint64 bit = t->size / 2;
    for (; j & bit; bit /= 2)
      j ^= bit;
    j ^= bit;
    if (i < j) {
      Complex other = x[i];
      x[i] = x[j];
      x[j] = other;
    }
  }
  for (gint64 half = 1, step = t->size / 2; half < t->size; half *= 2, step /= 2)
    for (gint64 start = 0; start < t->size; start += 2 * half)
      for (gint64 i = 0; i < half; i++) {
        Complex odd = x[start + half + i] * t->roots[i * step];
        x[start + half + i] = x[start + i] - odd;
        x[start + i] += odd;
      }
}

static Transform
plan_transform(BurinCall *c, gint64 n)
{
  Transform t = {.n = burin_checked_product(c, n, 1), .size = 1};
  while (t.size < (n & (n - 1) ? 2 * n : n))
    t.size *= 2;
  t.values = burin_new(c, Complex, t.size);
  t.roots = burin_new(c, Complex, t.size / 2);
  for (gint64 i = 0; i < t.size / 2; i++)
    t.roots[i] = cexp(-2 * G_PI * I * (double)i / (double)t.size);
  if (t.size == n)
    return t;
  t.chirp = burin_new(c, Complex, n);
  t.filter = burin_new0(c, Complex, t.size);
  for (gint64 i = 0, square = 0; i < n; square = (square + 2 * i + 1) % (2 * n), i++) {
    t.chirp[i] = cexp(-G_PI * I * (double)square / (double)n);
    t.filter[i] = t.filter[(t.size - i) % t.size] = conj(t.chirp[i]) / (double)t.size;
  }
  transform_power_of_two(&t, t.filter);
  return t;
}

static void
run_transform(const Transform *t)
{
  for (gint64 i = 0; t->chirp && i < t->size; i++)
    t->values[i] = i < t->n ? t->values[i] * t->chirp[i] : 0;
  transform_power_of_two(t, t->values);
  if (t->chirp == NULL)
    return;
  for (gint64 i = 0; i < t->size; i++)
    t->values[i] = conj(t->values[i] * t->filter[i]);
  transform_power_of_two(t, t->values);
  for (gint64 i = 0; i < t->n; i++)
    t->values[i] = conj(t->values[i]) * t->chirp[i];
}

static Complex
read_number(const double *x, gint64 index, gint64 n_parts)
{
  return n_parts == 2 ? __builtin_complex(x[2 * index], x[2 * index + 1]) : x[index];
}

static void
check_parts(BurinCall *c, BurinDim n_parts)
{
  burin_require(c, !burin_dim_is_constant(n_parts) || n_parts.value == 1 || n_parts.value == 2,
                _("the last axis must have size 1 for real numbers, or 2 for complex ones"));
}

static BurinDim
positive(BurinCall *c, BurinDim size)
{
  burin_require(c, burin_dim_less(burin_dim(0), size) != BURIN_NO,
                _("lengths and steps must be positive"));
  return size;
}

static BurinDim
count_bins(BurinDim length, gboolean one_sided)
{
  return one_sided ? burin_dim_add(burin_dim_floor_div(length, burin_dim(2)), burin_dim(1))
                   : length;
}

static int
signal_axis(BurinCall *c)
{
  int rank = c->in[0].rank;
  int axis = burin_axis(c, burin_index_or(c, 2, burin_setting_int_or(c, "axis", -2)), rank);
  burin_require(c, axis < rank - 1, _("the last axis holds no signal"));
  return axis;
}

static gboolean
gives_reals(BurinCall *c)
{
  return burin_setting_int(c, "onesided") && burin_setting_int(c, "inverse");
}

static BurinDim
dft_length(BurinCall *c)
{
  BurinDim given = c->in[0].dims[signal_axis(c)];
  return positive(c, burin_has_input(c, 1) ? burin_scalar_dim(c, 1)
                     : gives_reals(c)
                         ? burin_dim_mul(burin_dim(2), burin_dim_sub(given, burin_dim(1)))
                         : given);
}

static void
dft_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  check_parts(c, x->dims[x->rank - 1]);
  burin_set_shape(c, 0, x->rank, NULL);
  int axis = signal_axis(c);
  BurinDim *y = burin_set_shape(c, 0, x->rank, x->dims);
  y[axis] = count_bins(dft_length(c), burin_setting_int(c, "onesided") && !gives_reals(c));
  y[x->rank - 1] = burin_dim(gives_reals(c) ? 1 : 2);
}

static void
dft(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  int axis = signal_axis(c);
  int last = y->rank - 1;
  gboolean inverse = burin_setting_int(c, "inverse") != 0;
  gboolean reals = gives_reals(c);
  gint64 inner = burin_count_between_axes(y, axis + 1, last);
  gint64 given = c->in[0].dims[axis].value;
  Transform t = plan_transform(c, dft_length(c).value);
  for (gint64 line = 0; line < burin_count_between_axes(y, 0, axis) * inner; line++) {
    burin_check_cancelled(c);
    for (gint64 i = 0; i < t.n; i++) {
      gint64 source = reals ? MIN(i, t.n - i) : i;
      Complex value = source >= given
                          ? 0
                          : read_number(x, (line / inner * given + source) * inner + line % inner,
                                        c->in[0].dims[last].value);
      t.values[i] = inverse && source == i ? conj(value) : value;
    }
    run_transform(&t);
    for (gint64 i = 0; i < y->dims[axis]; i++) {
      Complex value = inverse ? conj(t.values[i]) / (double)t.n : t.values[i];
      memcpy(burin_element(y, ((line / inner * y->dims[axis] + i) * inner + line % inner) *
                                  y->dims[last]),
             &value, y->dims[last] * sizeof(double));
    }
  }
}

static BurinDim
frame_length(BurinCall *c)
{
  return positive(c, burin_has_input(c, 3)   ? burin_scalar_dim(c, 3)
                     : burin_has_input(c, 2) ? burin_dims(c, 2, 1)[0]
                                             : c->in[0].dims[1]);
}

static void
stft_rule(BurinCall *c)
{
  /* PyTorch leaves out the last axis of a real signal. */
  const BurinOperand *x = burin_ranked(c, 0, 2, 3);
  check_parts(c, x->rank == 3 ? x->dims[2] : burin_dim(1));
  BurinDim length = frame_length(c);
  BurinDim step = positive(c, burin_scalar_dim(c, 1));
  burin_expect(c, 2, 1, &length);
  burin_set_shape(
      c, 0,
      BURIN_DIMS(
          x->dims[0],
          burin_dim_add(burin_dim_floor_div(burin_dim_sub(x->dims[1], length), step), burin_dim(1)),
          count_bins(length, burin_setting_int(c, "onesided") != 0), burin_dim(2)));
}

static void
stft(BurinCall *c)
{
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_FLOAT64);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *window = burin_read(c, 2, BURIN_DTYPE_FLOAT64);
  Transform t = plan_transform(c, frame_length(c).value);
  for (gint64 frame = 0; frame < y->dims[0] * y->dims[1]; frame++) {
    burin_check_cancelled(c);
    gint64 start = frame / y->dims[1] * x->dims[1] + frame % y->dims[1] * burin_index_or(c, 1, 1);
    for (gint64 i = 0; i < t.n; i++)
      t.values[i] = read_number(x->data, start + i, burin_count_between_axes(x, 2, x->rank)) *
                    (window ? window[i] : 1);
    run_transform(&t);
    memcpy(burin_element(y, 2 * frame * y->dims[2]), t.values, y->dims[2] * sizeof(Complex));
  }
}

static void
window_rule(BurinCall *c)
{
  burin_set_dtype(c, 0, burin_setting_dtype_or(c, "output_datatype", BURIN_DTYPE_FLOAT32));
  burin_set_shape(c, 0, BURIN_DIMS(burin_scalar_dim(c, 0)));
}

static void
cosine_window(BurinCall *c)
{
  const double *terms = c->operation->operator->data;
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  double step = 2 * G_PI / (double)MAX(y->count - !burin_setting_int(c, "periodic"), 1);
  for (gint64 i = 0; i < y->count; i++)
    ((double *)y->data)[i] = burin_setting_float_or(c, "alpha", terms[0]) -
                             burin_setting_float_or(c, "beta", terms[1]) * cos(step * (double)i) +
                             terms[2] * cos(2 * step * (double)i);
}

static void
mel_rule(BurinCall *c)
{
  burin_set_dtype(c, 0, burin_setting_dtype_or(c, "output_datatype", BURIN_DTYPE_FLOAT32));
  burin_set_shape(c, 0,
                  BURIN_DIMS(count_bins(burin_scalar_dim(c, 1), TRUE), burin_scalar_dim(c, 0)));
}

static void
mel(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  gint64 n_bands = y->dims[1];
  gint64 *edges = burin_new(c, gint64, n_bands + 2);
  double low = log1p(burin_scalar_or(c, 3, 0) / 700);
  double high = log1p(burin_scalar_or(c, 4, 0) / 700);
  for (gint64 i = 0; i < n_bands + 2; i++) {
    double hertz = 700 * expm1(low + (high - low) * (double)i / (double)(n_bands + 2));
    double bin = floor((burin_scalar_or(c, 1, 0) + 1) * hertz / burin_scalar_or(c, 2, 1));
    burin_require(c, bin >= 0 && bin < (double)y->dims[0], _("%g Hz lies outside the spectrum"),
                  hertz);
    edges[i] = (gint64)bin;
  }
  burin_fill(y, NULL);
  for (gint64 band = 0; band < n_bands; band++, edges++)
    for (gint64 bin = edges[0]; bin <= edges[2]; bin++) {
      gint64 foot = edges[bin < edges[1] ? 0 : 2];
      ((double *)y->data)[bin * n_bands + band] =
          bin == edges[1] ? 1 : fabs((double)(bin - foot) / (double)(edges[1] - foot));
    }
}

const BurinOperator burin_signal_operators[] = {
    {"DFT", dft_rule, dft},
    {"STFT", stft_rule, stft},
    {"HannWindow", window_rule, cosine_window, .data = (const double[]){0.5, 0.5, 0}},
    {"HammingWindow", window_rule, cosine_window,
     .data = (const double[]){25.0 / 46, 21.0 / 46, 0}},
    {"BlackmanWindow", window_rule, cosine_window, .data = (const double[]){0.42, 0.5, 0.08}},
    {"MelWeightMatrix", mel_rule, mel},
    {NULL},
};
