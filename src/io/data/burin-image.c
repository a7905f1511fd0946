/* Decodes a picture, and resizes, orders and scales its samples into a tensor. */

#include "io/data/burin-image.h"

#include "tensor/burin-format.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_SIDE 32767

static gboolean
parse_size(const char *text, BurinImageOptions *options)
{
  g_auto(GStrv) parts = g_strsplit(text, "x", 2);
  guint64 width;
  guint64 height;
  if (parts[0] == NULL || !g_ascii_string_to_unsigned(parts[0], 10, 1, MAX_SIDE, &width, NULL) ||
      !g_ascii_string_to_unsigned(parts[parts[1] != NULL], 10, 1, MAX_SIDE, &height, NULL))
    return FALSE;
  options->width = (int)width;
  options->height = (int)height;
  return TRUE;
}

static gboolean
parse_fraction(const char *text, double *value)
{
  g_auto(GStrv) parts = g_strsplit(text, "/", 2);
  double divisor = 1;
  if (parts[0] == NULL || !burin_parse_double(g_strstrip(parts[0]), value) ||
      (parts[1] != NULL && !burin_parse_double(g_strstrip(parts[1]), &divisor)))
    return FALSE;
  *value /= divisor;
  return isfinite(*value);
}

static gboolean
parse_channels(const char *text, double *values)
{
  g_auto(GStrv) parts = g_strsplit(text, ":", -1);
  guint count = g_strv_length(parts);
  for (guint i = 0; i < 3; i++)
    if ((count != 1 && count != 3) || !parse_fraction(parts[i % count], &values[i]))
      return FALSE;
  return TRUE;
}

static gboolean
parse_choice(const char *text, const char *no, const char *yes, gboolean *choice)
{
  *choice = g_str_equal(text, yes);
  return *choice || g_str_equal(text, no);
}

static gboolean
parse_option(const char *key, const char *value, BurinImageOptions *options)
{
  gboolean is_last;
  if (g_str_equal(key, "imagenet"))
    return parse_channels("0.485:0.456:0.406", options->mean) &&
           parse_channels("0.229:0.224:0.225", options->deviation);
  if (g_str_equal(key, "size"))
    return parse_size(value, options);
  if (g_str_equal(key, "fit"))
    return parse_choice(value, "stretch", "crop", &options->crop);
  if (g_str_equal(key, "order"))
    return parse_choice(value, "rgb", "bgr", &options->bgr);
  if (g_str_equal(key, "scale"))
    return parse_fraction(value, &options->scale) && options->scale != 0;
  if (g_str_equal(key, "mean"))
    return parse_channels(value, options->mean);
  if (g_str_equal(key, "std"))
    return parse_channels(value, options->deviation) &&
           options->deviation[0] * options->deviation[1] * options->deviation[2] != 0;
  if (!g_str_equal(key, "layout") || !parse_choice(value, "nchw", "nhwc", &is_last))
    return FALSE;
  options->layout = is_last ? BURIN_LAYOUT_NHWC : BURIN_LAYOUT_NCHW;
  return TRUE;
}

gboolean
burin_image_options_parse(const char *text, BurinImageOptions *options, GError **error)
{
  *options = (BurinImageOptions){.deviation = {1, 1, 1}};
  g_autofree char *lower = g_ascii_strdown(text != NULL ? text : "", -1);
  g_auto(GStrv) items = g_strsplit(lower, ",", -1);
  for (char **item = items; *item != NULL; item++) {
    g_auto(GStrv) pair = g_strsplit(g_strstrip(*item), "=", 2);
    if (pair[0] != NULL && !parse_option(pair[0], pair[1] != NULL ? pair[1] : "", options))
      return burin_fail_with(error, BURIN_ERROR_USAGE,
                             _("“%s” is not a picture option. They are size=WxH, fit=stretch|crop, "
                               "layout=nchw|nhwc, order=rgb|bgr, scale=X, mean=R:G:B, std=R:G:B "
                               "and imagenet"),
                             *item);
  }
  return TRUE;
}

typedef struct {
  int rank, channel_axis, row_axis; /* with two axes there is no channel axis: -1 */
  gint64 dims[BURIN_MAX_RANK];
  int channels;
} Target;

static gboolean
is_colour_axis(BurinDim dim)
{
  return burin_dim_is(dim, 1) || burin_dim_is(dim, 3) || burin_dim_is(dim, 4);
}

/* Sizes that the model leaves open come out as 0. */
static gboolean
find_target(BurinType *type, BurinImageLayout layout, Target *target, GError **error)
{
  gboolean is_ranked = type != NULL && type->rank >= 0;
  int rank = target->rank = is_ranked ? type->rank : 4;
  for (int i = 0; i < rank; i++)
    target->dims[i] =
        is_ranked && burin_dim_is_constant(type->dims[i]) ? type->dims[i].value : i < rank - 3;
  if (layout == BURIN_LAYOUT_AUTOMATIC && is_ranked && rank >= 3 &&
      is_colour_axis(type->dims[rank - 1]) &&
      (!is_colour_axis(type->dims[rank - 3]) ||
       (rank == 3 && target->dims[0] == 1 && target->dims[2] == 3)))
    layout = BURIN_LAYOUT_NHWC;
  if (rank == 2)
    target->channel_axis = -1;
  else if (layout == BURIN_LAYOUT_NHWC)
    target->channel_axis = rank - 1;
  else
    target->channel_axis = rank - 3;
  target->row_axis = rank > 2 && layout == BURIN_LAYOUT_NHWC ? rank - 3 : rank - 2;
  gint64 channels = 1;
  if (target->channel_axis >= 0) {
    gint64 *size = &target->dims[target->channel_axis];
    channels = *size = *size != 0 ? *size : 3;
  }
  target->channels = (int)channels;
  if (rank >= 2 && is_colour_axis(burin_dim(channels)) &&
      target->dims[target->row_axis] <= MAX_SIDE &&
      target->dims[target->row_axis + 1] <= MAX_SIDE &&
      (type == NULL || (burin_type_is_tensor(type) && type->dtype != BURIN_DTYPE_STRING)))
    return TRUE;
  g_autofree char *expected = burin_type_to_string(type);
  return burin_fail(error,
                    _("a picture cannot be read as %s: that needs 1, 3 or 4 channels before "
                      "(NCHW) or after (NHWC) the height and width"),
                    expected);
}

static GdkPixbuf *
decode(GBytes *bytes, GError **error)
{
  g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(bytes);
  g_autoptr(GdkPixbuf) stored = gdk_pixbuf_new_from_stream(stream, NULL, error);
  return stored != NULL ? gdk_pixbuf_apply_embedded_orientation(stored) : NULL;
}

static GdkPixbuf *
resize(GdkPixbuf *picture, int width, int height, gboolean crop)
{
  int full_width = gdk_pixbuf_get_width(picture);
  int full_height = gdk_pixbuf_get_height(picture);
  double zoom = MAX((double)width / full_width, (double)height / full_height);
  int used_width = crop ? CLAMP((int)round(width / zoom), 1, full_width) : full_width;
  int used_height = crop ? CLAMP((int)round(height / zoom), 1, full_height) : full_height;
  g_autoptr(GdkPixbuf) used =
      gdk_pixbuf_new_subpixbuf(picture, (full_width - used_width) / 2,
                               (full_height - used_height) / 2, used_width, used_height);
  return gdk_pixbuf_scale_simple(used, width, height, GDK_INTERP_BILINEAR);
}

static double
sample(const guint8 *pixel, gboolean has_alpha, int channel, int channels, gboolean bgr)
{
  if (channels == 1)
    return round(0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
  if (channel == 3)
    return has_alpha ? pixel[3] : 255;
  return pixel[bgr ? 2 - channel : channel];
}

/* The picture fills every sample of a fixed batch. */
static void
fill(BurinTensor *tensor, GdkPixbuf *picture, const Target *target,
     const BurinImageOptions *options, gboolean is_whole)
{
  gint64 width = gdk_pixbuf_get_width(picture);
  gint64 area = width * gdk_pixbuf_get_height(picture);
  const guint8 *pixels = gdk_pixbuf_read_pixels(picture);
  int stride = gdk_pixbuf_get_rowstride(picture);
  int step = gdk_pixbuf_get_n_channels(picture);
  double scale;
  if (options->scale != 0)
    scale = options->scale;
  else if (is_whole)
    scale = 1;
  else
    scale = 1.0 / 255;
  gboolean is_interleaved = target->channel_axis == target->rank - 1;
  for (gint64 i = 0; i < tensor->count; i++) {
    int channel = (int)((is_interleaved ? i : i / area) % target->channels);
    gint64 at = (is_interleaved ? i / target->channels : i) % area;
    double value = scale * sample(pixels + at / width * stride + at % width * step, step == 4,
                                  channel, target->channels, options->bgr);
    if (channel < 3)
      value = (value - options->mean[channel]) / options->deviation[channel];
    ((double *)tensor->data)[i] = is_whole ? round(value) : value;
  }
}

BurinTensor *
burin_image_decode(GBytes *bytes, BurinType *type, const BurinImageOptions *options, GError **error)
{
  Target target;
  if (!find_target(type, options->layout, &target, error))
    return NULL;
  g_autoptr(GdkPixbuf) picture = decode(bytes, error);
  if (picture == NULL)
    return NULL;
  gint64 *size = &target.dims[target.row_axis];
  if (options->height != 0)
    size[0] = options->height;
  else if (size[0] == 0)
    size[0] = gdk_pixbuf_get_height(picture);
  if (options->width != 0)
    size[1] = options->width;
  else if (size[1] == 0)
    size[1] = gdk_pixbuf_get_width(picture);
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new(BURIN_DTYPE_FLOAT64, target.rank, target.dims, error);
  if (tensor == NULL)
    return NULL;
  g_autoptr(GdkPixbuf) resized = resize(picture, (int)size[1], (int)size[0], options->crop);
  if (resized == NULL) {
    burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is no memory to resize it"));
    return NULL;
  }
  BurinDType dtype = type != NULL ? type->dtype : BURIN_DTYPE_UNDEFINED;
  fill(tensor, resized, &target, options, burin_dtype_is_integer(dtype));
  return dtype == BURIN_DTYPE_UNDEFINED ? burin_tensor_convert(tensor, BURIN_DTYPE_FLOAT32, error)
                                        : g_steal_pointer(&tensor);
}
