/* Sampling images on a grid, and decoding them. */

#include "io/pictures/burin-picture.h"
#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/layers/burin-interpolation.h"

enum { LINEAR, NEAREST, CUBIC };
enum { ZEROS, BORDER, REFLECTION };

static void
grid_sample_rule(BurinCall *c)
{
  int rank = burin_ranked(c, c->in[0].rank < 0 ? 1 : 0, 3, BURIN_MAX_RANK)->rank;
  const BurinDim *x = burin_dims(c, 0, rank);
  const BurinDim *grid = burin_dims(c, 1, rank);
  burin_match_sizes(c, grid[rank - 1], burin_dim(rank - 2),
                    N_("the numbers of coordinates and of spatial axes"));
  BurinDim *y = burin_set_shape(c, 0, rank, x);
  y[0] = burin_match_sizes(c, x[0], grid[0], N_("the batch sizes"));
  memcpy(y + 2, grid + 1, (rank - 2) * sizeof *y);
}

typedef struct {
  int mode;
  int padding;
  gboolean on_corners;
} Sampling;

/* The pixels on one axis that make up a sample. */
typedef struct {
  int n;
  gint64 at[4];
  double weights[4];
} Taps;

static double
bring_inside(const Sampling *how, double at, double size)
{
  double low = how->on_corners ? 0 : -0.5;
  double span = how->on_corners ? size - 1 : size;
  if (how->padding == BORDER)
    return fmin(fmax(at, 0), size - 1);
  if (how->padding == ZEROS)
    return at;
  double turn = span > 0 ? fmod(fabs(at - low), 2 * span) : 0;
  return low + (turn > span ? 2 * span - turn : turn);
}

static Taps
find_taps(const Sampling *how, double coordinate, double size)
{
  double at =
      how->on_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
  at = how->mode == NEAREST ? nearbyint(at) : at;
  Taps taps = {0};
  int reach = how->mode == CUBIC ? 2 : 1;
  for (int i = 1 - reach; i <= reach; i++) {
    double pixel = floor(at) + i;
    double inside = bring_inside(how, pixel, size);
    double weight = reach == 2 ? burin_cubic_weight(pixel - at, -0.75) : 1 - fabs(pixel - at);
    if (weight != 0 && inside >= 0 && inside < size) {
      taps.at[taps.n] = (gint64)inside;
      taps.weights[taps.n++] = weight;
    }
  }
  return taps;
}

static double
sum_taps(const double *image, int rank, const gint64 *strides, const Taps *taps)
{
  double sum = 0;
  for (int i = 0; i < taps->n; i++) {
    const double *at = image + taps->at[i] * *strides;
    sum += taps->weights[i] * (rank > 1 ? sum_taps(at, rank - 1, strides + 1, taps + 1) : *at);
  }
  return sum;
}

static void
copy_nearest(BurinTensor *y, gint64 target, const BurinTensor *x, gint64 source,
             const gint64 *strides, const Taps *taps)
{
  for (int i = 0; i < x->rank - 2; i++) {
    if (taps[i].n == 0)
      return;
    source += taps[i].at[0] * strides[i];
  }
  memcpy(burin_element(y, target), burin_element(x, source), burin_dtype_size(x->dtype));
}

static void
grid_sample(BurinCall *c)
{
  Sampling how = {
      .mode = burin_setting_choice(c, "mode", "linear nearest cubic bilinear nearest bicubic") % 3,
      .padding = burin_setting_choice(c, "padding_mode", "zeros border reflection"),
      .on_corners = burin_setting_int(c, "align_corners") != 0,
  };
  BurinTensor *x =
      how.mode == NEAREST ? burin_tensor(c, 0) : burin_real_input(c, 0, BURIN_DTYPE_FLOAT64);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  const double *grid = burin_read(c, 1, BURIN_DTYPE_FLOAT64);
  int rank = x->rank - 2;
  gint64 strides[BURIN_MAX_RANK];
  gint64 n_points = burin_count_between_axes(y, 2, y->rank);
  gint64 channels = y->dims[1];
  Taps taps[BURIN_MAX_RANK];
  burin_dense_strides(x->rank, x->dims, strides);
  burin_fill(y, NULL);
  for (gint64 point = 0; x->count > 0 && point < y->dims[0] * n_points; point++, grid += rank) {
    burin_check_cancelled(c);
    for (int i = 0; i < rank; i++)
      taps[i] = find_taps(&how, grid[rank - 1 - i], (double)x->dims[2 + i]);
    for (gint64 i = 0, plane = point / n_points * channels; i < channels; i++, plane++) {
      gint64 target = plane * n_points + point % n_points;
      if (how.mode == NEAREST)
        copy_nearest(y, target, x, plane * strides[1], strides + 2, taps);
      else
        ((double *)y->data)[target] =
            sum_taps((double *)x->data + plane * strides[1], rank, strides + 2, taps);
    }
  }
}

static void
affine_grid_rule(BurinCall *c)
{
  BurinContent size = burin_dims_argument(c, "size", 1);
  burin_require(c, size.n == 4 || size.n == 5, _("the size has %d entries, but needs 4 or 5"),
                size.n);
  burin_expect(c, 0, BURIN_DIMS(size.at[0], burin_dim(size.n - 2), burin_dim(size.n - 1)));
  BurinDim *y = burin_set_shape(c, 0, size.n, size.at);
  memcpy(y + 1, size.at + 2, (size.n - 2) * sizeof *y);
  y[size.n - 1] = burin_dim(size.n - 2);
}

static void
affine_grid(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *theta = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  gboolean on_corners = burin_setting_int(c, "align_corners") != 0;
  int rank = y->rank - 2;
  gint64 index[5] = {0};
  for (gint64 i = 0; i < y->count; i++, burin_next_index(y->rank, y->dims, index)) {
    const double *row = theta + (index[0] * rank + index[rank + 1]) * (rank + 1);
    double sum = row[rank];
    for (int k = 0; k < rank; k++) {
      double at = (double)index[rank - k];
      double size = (double)y->dims[rank - k];
      sum += row[k] * ((on_corners ? 2 * at / fmax(size - 1, 1) : (2 * at + 1) / size) - 1);
    }
    ((double *)y->data)[i] = sum;
  }
}

enum { RGB, BGR, GRAY };

static int
get_pixel_format(BurinCall *c)
{
  return burin_setting_choice(c, "pixel_format", "RGB BGR Grayscale");
}

static void
decoder_rule(BurinCall *c)
{
  burin_dims(c, 0, 1);
  burin_set_shape(c, 0, 3, NULL)[2] = burin_dim(get_pixel_format(c) == GRAY ? 1 : 3);
}

static const BurinTensor *
decode_pixels(BurinCall *c)
{
  const BurinTensor *x = burin_tensor(c, 0);
  GBytes *bytes =
      burin_own(c, g_bytes_new_static(x->data, x->count), (GDestroyNotify)g_bytes_unref);
  BurinPicture picture;
  GError *error = NULL;
  /* The standard asks for an empty result here, but the format may only lack a loader. */
  if (!burin_picture_decode(bytes, &picture, NULL, &error))
    burin_refuse(c, _("cannot decode the image: %s"),
                 ((GError *)burin_own(c, error, (GDestroyNotify)g_error_free))->message);
  burin_own(c, picture.pixels, (GDestroyNotify)burin_tensor_unref);
  if (burin_picture_get_white(&picture) == 1)
    burin_refuse(c, _("the image holds %s values, which uint8 cannot stand for"),
                 burin_dtype_name(picture.pixels->dtype));
  return picture.pixels;
}

static void
decode(BurinCall *c)
{
  const BurinTensor *pixels = decode_pixels(c);
  int format = get_pixel_format(c);
  gint64 step = pixels->dims[2];
  gint64 dims[] = {pixels->dims[0], pixels->dims[1], format == GRAY ? 1 : 3};
  guint8 *y = burin_output_shaped(c, 0, 3, dims)->data;
  for (gint64 at = 0; at < pixels->count; at += step) {
    guint8 rgb[3];
    for (int i = 0; i < 3; i++) {
      gint64 from = step >= 3 ? at + i : at;
      rgb[i] = pixels->dtype == BURIN_DTYPE_UINT8 ? ((const guint8 *)pixels->data)[from]
                                                  : ((const guint16 *)pixels->data)[from] >> 8;
    }
    if (format == GRAY)
      *y++ = (guint8)(0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] + 0.5);
    else
      for (int i = 0; i < 3; i++)
        *y++ = rgb[format == BGR ? 2 - i : i];
  }
}

const BurinOperator burin_image_operators[] = {
    {"GridSample", grid_sample_rule, grid_sample},
    {"AffineGrid", affine_grid_rule, affine_grid},
    {"ImageDecoder", decoder_rule, decode},
    {NULL},
};
