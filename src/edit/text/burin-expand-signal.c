/* Expansions of windows and Fourier transforms. */
#include "edit/text/burin-expansions.h"

static void
cosine_window(BurinLowering *self, const char *formula)
{
  burin_lower_bind_float(self, "turn", 2 * G_PI);
  burin_lower_finally(self,
                      "count = Cast(X, to=float)\n"
                      "angle = Range(0, count, 1) * turn / (count - %d)\n"
                      "Y = Cast(%s, to=output_datatype)",
                      !burin_lower_get_int(self, "periodic", 1), formula);
}

static void
blackman_window(BurinLowering *self)
{
  cosine_window(self, "0.42 - 0.5 * Cos(angle) + 0.08 * Cos(angle * 2)");
}

static void
hamming_window(BurinLowering *self)
{
  if (!burin_lower_has(self, "alpha"))
    burin_lower(self, "alpha = 25 / 46\n beta = 21 / 46");
  cosine_window(self, "alpha - beta * Cos(angle)");
}

static void
hann_window(BurinLowering *self)
{
  cosine_window(self, "0.5 - 0.5 * Cos(angle)");
}

/* Binds `cosines` and `sines`, with a row for each of `n_given` and a column for each of
 * `n_results`. Rows past `length` are 0, which cuts the signal there. */
static void
build_basis(BurinLowering *self, gboolean is_inverse, gboolean is_from_half)
{
  burin_lower_bind_float(self, "turn", is_inverse ? 2 * G_PI : -2 * G_PI);
  burin_lower(self, "row = Unsqueeze(Range(0, n_given, 1), [1])\n"
                    "phase = (row * Range(0, n_results, 1) + length / 2) %% length - length / 2\n"
                    "angle = CastLike(phase, X) * turn / CastLike(length, X)");
  /* In half a spectrum, each row but the first and the middle one stands for its mirror too. */
  burin_lower(self, "gain = %s",
              is_from_half
                  ? "CastLike(row * 2 <= length, X) + CastLike(row > 0 and row * 2 < length, X)"
                  : "CastLike(row < length, X)");
  if (is_inverse)
    burin_lower(self, "gain = gain / CastLike(length, X)");
  /* The sine of a rounded half turn is not quite 0. */
  burin_lower(self, "cosines = Cos(angle) * gain\n"
                    "sines = Where(phase * -2 == length, 0, Sin(angle)) * gain");
}

static void
fourier_transform(BurinLowering *self)
{
  int last = burin_lower_require_rank(self, "X") - 1;
  int axis = burin_lower_has(self, "axis") ? burin_lower_get_axis(self) : last - 1;
  gboolean is_complex = !burin_dim_is(burin_lower_get_size(self, "X", -1), 1);
  gboolean is_inverse = burin_lower_get_int(self, "inverse", 0) != 0;
  gboolean is_half = burin_lower_get_int(self, "onesided", 0) != 0;
  gboolean is_from_half = is_half && is_inverse;
  gint64 swap[BURIN_MAX_RANK];
  for (int i = 0; i <= last; i++)
    swap[i] = i;
  if (axis < 0 || axis >= last) {
    burin_lower_refuse_operand(self, "axis");
    return;
  }
  swap[axis] = last - 1;
  swap[last - 1] = axis;
  burin_lower_bind_ints(self, "swap", last + 1, swap);
  burin_lower(self, "n_given = Gather(Shape(X), %d)\n length = %s", axis,
              is_from_half ? "n_given * 2 - 2" : "n_given");
  if (burin_lower_has(self, "dft_length"))
    burin_lower(self, "length = Squeeze(Reshape(Cast(dft_length, to=int64), [1]), [0])");
  burin_lower(self, "n_results = %s", is_half && !is_inverse ? "length / 2 + 1" : "length");
  burin_lower_widen(self, "X");
  if (!burin_dim_is_constant(burin_lower_get_size(self, "X", -1)))
    burin_lower(self, "X = Concat(X, Expand(CastLike(0, X), Shape(X)), axis=%d)", last);
  build_basis(self, is_inverse, is_from_half);
  burin_lower(self,
              "X = Transpose(X, perm=swap)\n"
              "part = Gather(X, 0, axis=%d)\n"
              "real = part @ cosines\n"
              "imaginary = part @ sines",
              last);
  if (is_complex)
    burin_lower(self,
                "part = Gather(X, 1, axis=%d)\n"
                "real = real - part @ sines\n"
                "imaginary = imaginary + part @ cosines",
                last);
  burin_lower(self, "Y = Unsqueeze(real, [%d])", last);
  if (!is_from_half)
    burin_lower(self, "Y = Concat(Y, Unsqueeze(imaginary, [%d]), axis=%d)", last, last);
  burin_lower_finally(self, "Y = CastLike(Transpose(Y, perm=swap), x0)");
}

static void
short_time_transform(BurinLowering *self)
{
  gboolean has_window = burin_lower_has(self, "window");
  burin_lower(self, "width = %s",
              has_window ? "Gather(Shape(window), 0)"
                         : "Squeeze(Reshape(Cast(frame_length, to=int64), [1]), [0])");
  if (burin_lower_get_rank(self, "X") == 2)
    burin_lower(self, "X = Unsqueeze(X, [2])");
  burin_lower(self, "step = Squeeze(Reshape(Cast(frame_step, to=int64), [1]), [0])\n"
                    "starts = Range(0, Gather(Shape(X), 1) - width + 1, step)\n"
                    "frames = Gather(X, Unsqueeze(starts, [1]) + Range(0, width, 1), axis=1)");
  burin_lower_finally(self, "Y = DFT(frames%s, axis=2, onesided=onesided)",
                      has_window ? " * Unsqueeze(window, [1])" : "");
}

const BurinExpansion burin_signal_expansions[] = {
    {"BlackmanWindow", .lower = blackman_window}, {"DFT", .lower = fourier_transform},
    {"HammingWindow", .lower = hamming_window},   {"HannWindow", .lower = hann_window},
    {"STFT", .lower = short_time_transform},      {NULL},
};
