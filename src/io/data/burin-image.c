/* Decodes a picture, and resizes, orders and scales its samples into a tensor. */

#include "io/data/burin-image.h"

#include "io/data/burin-axis-names.h"
#include "io/pictures/burin-picture.h"
#include "tensor/burin-format.h"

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

/* By the fixed sizes, or else by the names of the open ones. Automatic if nothing tells. */
static BurinImageLayout
find_layout(const BurinType *type)
{
  if (type == NULL || type->rank < 0)
    return BURIN_LAYOUT_AUTOMATIC;
  if (type->rank < 3)
    return BURIN_LAYOUT_NCHW;

  BurinDim first = type->dims[type->rank - 3];
  BurinDim last = type->dims[type->rank - 1];
  if (is_colour_axis(last) &&
      (!is_colour_axis(first) ||
       (type->rank == 3 && burin_dim_is(first, 1) && burin_dim_is(last, 3))))
    return BURIN_LAYOUT_NHWC;
  if (is_colour_axis(first) || burin_dim_is_constant(last))
    return BURIN_LAYOUT_NCHW;

  BurinAxisMeaning of_first = burin_axis_guess_meaning(first);
  BurinAxisMeaning of_last = burin_axis_guess_meaning(last);
  if (of_last == BURIN_AXIS_CHANNELS)
    return BURIN_LAYOUT_NHWC;
  /* Of three axes, the one before the height and width could also be a batch. */
  if (of_first == BURIN_AXIS_CHANNELS || of_first == BURIN_AXIS_BATCH ||
      (of_last == BURIN_AXIS_SPACE && type->rank > 3))
    return BURIN_LAYOUT_NCHW;
  if (of_last != BURIN_AXIS_SPACE && (of_first == BURIN_AXIS_SPACE || burin_dim_is_constant(first)))
    return BURIN_LAYOUT_NHWC;
  return BURIN_LAYOUT_AUTOMATIC;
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
    /* [batch,height,width] takes grey pictures. */
    if (*size == 0 && is_ranked &&
        burin_axis_guess_meaning(type->dims[target->channel_axis]) == BURIN_AXIS_BATCH)
      *size = 1;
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

/* Of the pixel whose first element is @first, as the target's @channel of @channels. */
static double
sample(const BurinPicture *picture, gint64 first, int channel, int channels, gboolean bgr)
{
  const BurinTensor *pixels = picture->pixels;
  gint64 stored = pixels->dims[2];
  if (channel == 3)
    return stored % 2 == 0 ? burin_tensor_get_double(pixels, first + stored - 1)
                           : burin_picture_get_white(picture);
  if (stored < 3)
    return burin_tensor_get_double(pixels, first);
  if (channels > 1)
    return burin_tensor_get_double(pixels, first + (bgr ? 2 - channel : channel));
  double grey = 0.299 * burin_tensor_get_double(pixels, first) +
                0.587 * burin_tensor_get_double(pixels, first + 1) +
                0.114 * burin_tensor_get_double(pixels, first + 2);
  return burin_dtype_is_float(pixels->dtype) ? grey : round(grey);
}

static double
choose_scale(const BurinPicture *picture, BurinDType dtype, const BurinImageOptions *options,
             GPtrArray *notices)
{
  double white = burin_picture_get_white(picture);
  gboolean has_16_bits = white == G_MAXUINT16;
  gboolean is_whole = burin_dtype_is_integer(dtype);
  if (options->scale != 0) {
    /* Most scales were meant for pictures of 8 bits. */
    if (has_16_bits && !is_whole && options->scale * white > 256)
      burin_add_notice(notices,
                       _("The picture has 16 bits, so with this scale white is %g, and not %g."),
                       options->scale * white, options->scale * G_MAXUINT8);
    return options->scale;
  }
  if (has_16_bits && dtype == BURIN_DTYPE_UINT8) {
    burin_add_notice(notices, _("The picture’s 16 bits were reduced to the 8 of uint8."));
    return G_MAXUINT8 / white;
  }
  if (white == 1 && !is_whole)
    burin_add_notice(notices, _("The picture holds %s values, which are not scaled."),
                     burin_dtype_name(picture->pixels->dtype));
  return is_whole ? 1 : 1 / white;
}

/* The picture fills every sample of a fixed batch. */
static void
fill(BurinTensor *tensor, const BurinPicture *picture, const Target *target,
     const BurinImageOptions *options, double scale, gboolean rounds)
{
  const gint64 *stored = picture->pixels->dims;
  gint64 area = stored[0] * stored[1];
  gboolean is_interleaved = target->channel_axis == target->rank - 1;
  for (gint64 i = 0; i < tensor->count; i++) {
    int channel = (int)((is_interleaved ? i : i / area) % target->channels);
    gint64 at = (is_interleaved ? i / target->channels : i) % area;
    double value = scale * sample(picture, at * stored[2], channel, target->channels, options->bgr);
    if (channel < 3)
      value = (value - options->mean[channel]) / options->deviation[channel];
    ((double *)tensor->data)[i] = rounds ? round(value) : value;
  }
}

BurinTensor *
burin_image_decode(GBytes *bytes, BurinType *type, const BurinImageOptions *options,
                   GPtrArray *notices, GError **error)
{
  Target target;
  g_auto(BurinPicture) picture = {0};
  BurinImageLayout layout =
      options->layout != BURIN_LAYOUT_AUTOMATIC ? options->layout : find_layout(type);
  if (!find_target(type, layout, &target, error) ||
      !burin_picture_decode(bytes, &picture, notices, error) ||
      !burin_picture_turn_upright(&picture, error))
    return NULL;
  if (layout == BURIN_LAYOUT_AUTOMATIC)
    burin_add_notice(
        notices,
        _("The input does not say where its channels are, so they come before the height and width (NCHW). The picture option layout=nhwc puts them last."));
  gint64 *size = &target.dims[target.row_axis];
  if (options->height != 0)
    size[0] = options->height;
  else if (size[0] == 0)
    size[0] = picture.pixels->dims[0];
  if (options->width != 0)
    size[1] = options->width;
  else if (size[1] == 0)
    size[1] = picture.pixels->dims[1];
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new(BURIN_DTYPE_FLOAT64, target.rank, target.dims, error);
  if (tensor == NULL ||
      !burin_picture_resize(&picture, (int)size[1], (int)size[0], options->crop, error))
    return NULL;
  BurinDType dtype = type != NULL ? type->dtype : BURIN_DTYPE_UNDEFINED;
  /* Unscaled floats would round to 0 and 1. They stay, for the conversion to refuse. */
  gboolean rounds = burin_dtype_is_integer(dtype) &&
                    (options->scale != 0 || !burin_dtype_is_float(picture.pixels->dtype));
  fill(tensor, &picture, &target, options, choose_scale(&picture, dtype, options, notices), rounds);
  return dtype == BURIN_DTYPE_UNDEFINED ? burin_tensor_convert(tensor, BURIN_DTYPE_FLOAT32, error)
                                        : g_steal_pointer(&tensor);
}
