/* Reads every strip or tile of a TIFF file with libtiff, and keeps samples of more than 8 bits. */

#include "io/pictures/burin-picture-formats.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <tiffio.h>

#define MAX_BLOCK_BYTES ((tmsize_t)G_MAXINT32)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TIFF, TIFFClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TIFFOpenOptions, TIFFOpenOptionsFree)

typedef struct {
  GBytes *bytes;
  toff_t position;
  char fault[200]; /* the first that libtiff reported since this was emptied */
} TiffSource;

/* A block is a strip or a tile, with all channels or with one. */
typedef struct {
  guint32 width, height, block_width, block_height;
  guint16 bits, n_samples, sample_format, photometric, planar;
} TiffLayout;

static tmsize_t
source_read(thandle_t handle, void *out, tmsize_t size)
{
  TiffSource *source = handle;
  gsize length;
  const guint8 *data = g_bytes_get_data(source->bytes, &length);

  if (size <= 0 || source->position >= length)
    return 0;
  size = (tmsize_t)MIN((gsize)size, length - source->position);
  memcpy(out, data + source->position, size);
  source->position += size;
  return size;
}

static tmsize_t
source_write(thandle_t handle, void *data, tmsize_t size)
{
  return -1;
}

static toff_t
source_get_size(thandle_t handle)
{
  return g_bytes_get_size(((TiffSource *)handle)->bytes);
}

static toff_t
source_seek(thandle_t handle, toff_t offset, int whence)
{
  TiffSource *source = handle;
  toff_t start = whence == SEEK_END ? source_get_size(handle) : 0;

  return source->position = (whence == SEEK_CUR ? source->position : start) + offset;
}

static int
source_close(thandle_t handle)
{
  return 0;
}

static int
on_error(TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  TiffSource *source = data;

  if (source->fault[0] == '\0')
    g_vsnprintf(source->fault, sizeof source->fault, format, arguments);
  return TRUE;
}

/* Most warnings are about tags, but these decoders only warn when they make pixels up. */
static int
on_warning(TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  if (module != NULL && (g_str_equal(module, "JPEGLib") || g_str_has_prefix(module, "Fax")))
    on_error(tiff, data, module, format, arguments);
  return TRUE;
}

static TIFF *
open_source(TiffSource *source)
{
  g_autoptr(TIFFOpenOptions) options = TIFFOpenOptionsAlloc();

  TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, source);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, source);
  return TIFFClientOpenExt("TIFF", "rm", source, source_read, source_write, source_seek,
                           source_close, source_get_size, NULL, NULL, options);
}

static TiffLayout
read_layout(TIFF *tiff)
{
  TiffLayout layout = {.photometric = PHOTOMETRIC_MINISBLACK};

  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout.width);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout.height);
  TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &layout.photometric);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout.bits);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout.n_samples);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &layout.sample_format);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &layout.planar);
  if (TIFFIsTiled(tiff)) {
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout.block_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout.block_height);
  } else {
    layout.block_width = layout.width;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout.block_height);
    layout.block_height = MIN(layout.block_height, layout.height);
  }
  return layout;
}

static BurinDType
find_dtype(const TiffLayout *layout)
{
  static const struct {
    int format, bits;
    BurinDType dtype;
  } types[] = {
      {SAMPLEFORMAT_UINT, 10, BURIN_DTYPE_UINT16},
      {SAMPLEFORMAT_UINT, 12, BURIN_DTYPE_UINT16},
      {SAMPLEFORMAT_UINT, 14, BURIN_DTYPE_UINT16},
      {SAMPLEFORMAT_UINT, 16, BURIN_DTYPE_UINT16},
      {SAMPLEFORMAT_UINT, 32, BURIN_DTYPE_UINT32},
      {SAMPLEFORMAT_INT, 16, BURIN_DTYPE_INT16},
      {SAMPLEFORMAT_INT, 32, BURIN_DTYPE_INT32},
      {SAMPLEFORMAT_IEEEFP, 16, BURIN_DTYPE_FLOAT16},
      {SAMPLEFORMAT_IEEEFP, 32, BURIN_DTYPE_FLOAT32},
      {SAMPLEFORMAT_IEEEFP, 64, BURIN_DTYPE_FLOAT64},
  };

  for (guint i = 0; i < G_N_ELEMENTS(types); i++)
    if (types[i].format == layout->sample_format && types[i].bits == layout->bits)
      return types[i].dtype;
  return BURIN_DTYPE_UNDEFINED;
}

static BurinTensor *
new_deep_pixels(const TiffLayout *layout, GError **error)
{
  BurinDType dtype = find_dtype(layout);
  gboolean is_grey = layout->photometric == PHOTOMETRIC_MINISBLACK ||
                     (layout->photometric == PHOTOMETRIC_MINISWHITE && dtype == BURIN_DTYPE_UINT16);

  /* Scientific programs often call three or four bands grey. */
  if (dtype != BURIN_DTYPE_UNDEFINED && layout->n_samples <= 4 &&
      (is_grey || (layout->photometric == PHOTOMETRIC_RGB && layout->n_samples >= 3)))
    return burin_pixels_new(dtype, layout->width, layout->height, layout->n_samples, error);
  burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                  _("this TIFF has %u channels of %u bits. Beyond 8 bits, Burin reads grey and RGB "
                    "with or without alpha, as integers of up to 32 bits or as floats"),
                  layout->n_samples, layout->bits);
  return NULL;
}

/* Samples of 10 to 14 bits are packed from the highest bit on. */
static guint16
unpack(const guint8 *row, gint64 index, int bits)
{
  guint value = 0;

  for (gint64 bit = index * bits; bit < (index + 1) * bits; bit++)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return (guint16)value;
}

static void
copy_block(BurinTensor *pixels, const TiffLayout *layout, const guint8 *block, gint64 left,
           gint64 top, int plane)
{
  gsize size = burin_dtype_size(pixels->dtype);
  gint64 n_channels = layout->planar == PLANARCONFIG_SEPARATE ? 1 : layout->n_samples;
  gint64 row_size = (layout->block_width * n_channels * layout->bits + 7) / 8;
  gint64 n_in_row = MIN(layout->block_width, layout->width - left) * n_channels;

  for (gint64 y = top; y < MIN(top + layout->block_height, layout->height); y++) {
    const guint8 *row = block + (y - top) * row_size;
    gint64 first = (y * layout->width + left) * layout->n_samples + plane;

    for (gint64 i = 0; i < n_in_row; i++) {
      gint64 to = first + i * (layout->n_samples / n_channels);

      if (layout->bits % 8 == 0)
        memcpy((guint8 *)pixels->data + to * size, row + i * size, size);
      else
        ((guint16 *)pixels->data)[to] = unpack(row, i, layout->bits);
    }
  }
}

/* @pixels may be NULL. */
static gboolean
read_blocks(TIFF *tiff, const TiffLayout *layout, BurinTensor *pixels, const TiffSource *source)
{
  tmsize_t size = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  g_autofree guint8 *block = size > 0 && size <= MAX_BLOCK_BYTES ? g_try_malloc0(size) : NULL;
  int n_planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->n_samples : 1;

  if (block == NULL || layout->block_width == 0 || layout->block_height == 0)
    return FALSE;
  for (int plane = 0; plane < n_planes; plane++) {
    for (gint64 top = 0; top < layout->height; top += layout->block_height) {
      for (gint64 left = 0; left < layout->width; left += layout->block_width) {
        tmsize_t n_read =
            TIFFIsTiled(tiff)
                ? TIFFReadTile(tiff, block, left, top, 0, plane)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, size);

        if (n_read < 0 || source->fault[0] != '\0')
          return FALSE;
        if (pixels != NULL)
          copy_block(pixels, layout, block, left, top, plane);
      }
    }
  }
  return TRUE;
}

static gboolean
is_multiplied_by_alpha(TIFF *tiff, const TiffLayout *layout)
{
  guint16 n_extra = 0;
  guint16 *kinds = NULL;

  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &n_extra, &kinds);
  return layout->n_samples % 2 == 0 && n_extra > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

/* Makes 0 black, and the colours independent of alpha. */
static void
normalise_colours(BurinTensor *pixels, const TiffLayout *layout, gboolean is_multiplied)
{
  gboolean is_float = burin_dtype_is_float(pixels->dtype);
  double white =
      is_float ? 1 : exp2(layout->bits - (layout->sample_format == SAMPLEFORMAT_INT)) - 1;
  int n_colours = layout->n_samples >= 3 ? 3 : 1;

  for (gint64 pixel = 0; pixel < pixels->count; pixel += layout->n_samples) {
    double alpha = is_multiplied ? burin_tensor_get_double(pixels, pixel + n_colours) / white : 1;

    for (gint64 i = pixel; i < pixel + n_colours; i++) {
      double value = burin_tensor_get_double(pixels, i) / (alpha > 0 ? alpha : 1);

      if (!is_float)
        value = CLAMP(round(value), -white, white);
      if (layout->photometric == PHOTOMETRIC_MINISWHITE)
        value = white - value;
      burin_tensor_set_double(pixels, i, value);
    }
  }
}

gboolean
burin_tiff_decode_if_deep(GBytes *bytes, BurinPicture *picture, GError **error)
{
  TiffSource source = {.bytes = bytes};
  g_autoptr(TIFF) tiff = open_source(&source);

  if (tiff == NULL)
    return burin_picture_fail_damaged(error, source.fault[0] != '\0' ? source.fault : "TIFF");

  TiffLayout layout = read_layout(tiff);
  if (!burin_picture_check_size(layout.width, layout.height, error) ||
      (layout.bits > 8 && (picture->pixels = new_deep_pixels(&layout, error)) == NULL))
    return FALSE;

  /* What it said of tags, and went on, does not concern the pixels. */
  source.fault[0] = '\0';
  if (!read_blocks(tiff, &layout, picture->pixels, &source))
    return burin_picture_fail_damaged(error, source.fault[0] != '\0' ? source.fault : "TIFF");
  if (picture->pixels == NULL)
    return TRUE;

  gboolean is_multiplied = is_multiplied_by_alpha(tiff, &layout);
  guint16 orientation = 1;

  if (is_multiplied || layout.photometric == PHOTOMETRIC_MINISWHITE)
    normalise_colours(picture->pixels, &layout, is_multiplied);
  TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
  picture->orientation = orientation;
  return TRUE;
}
