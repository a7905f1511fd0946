/* Reads a TIFF file with libtiff: the samples as they are stored, and then their colours. */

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
  gboolean has_run_out;
  char fault[200]; /* the first that libtiff reported since this was emptied */
} TiffSource;

/* A block is a strip or a tile, with all channels or with one. */
typedef struct {
  guint32 width, height, block_width, block_height;
  guint16 bits, n_samples, sample_format, photometric, planar;
  int n_colours;          /* the samples that give the colour, which come first */
  int n_kept;             /* those, and the next if it is alpha */
  gboolean is_multiplied; /* by alpha */
  const guint16 *palette[3];
  int palette_shift;
} TiffLayout;

static tmsize_t
source_read(thandle_t handle, void *out, tmsize_t size)
{
  TiffSource *source = handle;
  gsize length;
  const guint8 *data = g_bytes_get_data(source->bytes, &length);

  source->has_run_out |= source->position + size > length;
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

static gboolean
fail_damaged(const TiffSource *source, GError **error)
{
  return burin_picture_fail_damaged(error, source->fault[0] != '\0' ? source->fault : "TIFF");
}

static guint64
read_number(TIFF *tiff, toff_t offset, int size)
{
  guint8 bytes[8] = {0};
  guint64 number = 0;

  source_seek(TIFFClientdata(tiff), offset, SEEK_SET);
  source_read(TIFFClientdata(tiff), bytes, size);
  for (int i = 0; i < size; i++)
    number = number << 8 | bytes[TIFFIsBigEndian(tiff) ? i : size - 1 - i];
  return number;
}

/* libtiff calls a picture grey if its palette is missing, so this asks the file itself. An entry
 * has a tag and a type of two bytes each, then a count and a value. */
static gboolean
has_lost_palette(TIFF *tiff, const TiffLayout *layout)
{
  int count_size = TIFFIsBigTIFF(tiff) ? 8 : 2;
  int field_size = TIFFIsBigTIFF(tiff) ? 8 : 4;
  guint64 n_entries = read_number(tiff, TIFFCurrentDirOffset(tiff), count_size);

  for (guint64 i = 0; i < n_entries && layout->palette[0] == NULL; i++) {
    toff_t entry = TIFFCurrentDirOffset(tiff) + count_size + i * (4 + 2 * field_size);

    if (read_number(tiff, entry, 2) == TIFFTAG_PHOTOMETRIC)
      return read_number(tiff, entry + 4 + field_size,
                         TIFFDataWidth((TIFFDataType)read_number(tiff, entry + 2, 2))) ==
             PHOTOMETRIC_PALETTE;
  }
  return FALSE;
}

/* Its colours have 16 bits, but some old programs wrote 8. */
static void
read_palette(TIFF *tiff, TiffLayout *layout)
{
  const guint16 **palette = layout->palette;

  if (layout->bits > 16 ||
      !TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
    return;
  for (int i = 0; layout->bits <= 8 && i < 1 << layout->bits; i++)
    if ((palette[0][i] | palette[1][i] | palette[2][i]) > G_MAXUINT8)
      layout->palette_shift = 8;
}

/* Leaves n_colours 0 if the samples are not grey, RGB, CMYK or the indices of a palette. */
static void
read_channels(TIFF *tiff, TiffLayout *layout)
{
  gboolean is_unsigned = layout->sample_format == SAMPLEFORMAT_UINT && layout->bits <= 16;
  guint16 inks = INKSET_CMYK;
  guint16 n_extra = 0;
  guint16 *extras = NULL;

  TIFFGetField(tiff, TIFFTAG_INKSET, &inks);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &n_extra, &extras);
  if (layout->photometric == PHOTOMETRIC_PALETTE)
    read_palette(tiff, layout);

  if (layout->photometric == PHOTOMETRIC_MINISBLACK ||
      (layout->photometric == PHOTOMETRIC_MINISWHITE && is_unsigned)) {
    /* Scientific programs often call three or four bands grey. */
    if (layout->n_samples < 3 ||
        (n_extra == layout->n_samples - 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED))
      layout->n_colours = 1;
    else if (layout->n_samples <= 4)
      layout->n_colours = 3;
  } else if (layout->photometric == PHOTOMETRIC_RGB && layout->n_samples >= 3) {
    layout->n_colours = 3;
  } else if (layout->photometric == PHOTOMETRIC_SEPARATED && inks == INKSET_CMYK &&
             layout->n_samples >= 4 && is_unsigned) {
    layout->n_colours = 4;
  } else if (layout->palette[0] != NULL && is_unsigned) {
    layout->n_colours = 1;
  }

  int alpha = layout->n_colours - (layout->n_samples - n_extra);
  int kind = alpha >= 0 && alpha < n_extra ? extras[alpha] : EXTRASAMPLE_UNSPECIFIED;

  /* Many programs do not mark the alpha of RGBA. */
  layout->n_kept = layout->n_colours + (kind != EXTRASAMPLE_UNSPECIFIED ||
                                        (layout->n_colours == 3 && layout->n_samples > 3));
  layout->is_multiplied = kind == EXTRASAMPLE_ASSOCALPHA;
}

static TiffLayout
read_layout(TIFF *tiff)
{
  TiffLayout layout = {0};
  guint16 compression = COMPRESSION_NONE;

  /* A fax is black on white, unless it says otherwise. */
  TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
  layout.photometric = compression >= COMPRESSION_CCITTRLE && compression <= COMPRESSION_CCITTFAX4
                           ? PHOTOMETRIC_MINISWHITE
                           : PHOTOMETRIC_MINISBLACK;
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
  if (layout.sample_format == SAMPLEFORMAT_VOID)
    layout.sample_format = SAMPLEFORMAT_UINT;
  read_channels(tiff, &layout);
  return layout;
}

static BurinDType
find_dtype(const TiffLayout *layout)
{
  static const struct {
    int format, bits;
    BurinDType dtype;
  } types[] = {
      {SAMPLEFORMAT_UINT, 32, BURIN_DTYPE_UINT32},
      {SAMPLEFORMAT_INT, 8, BURIN_DTYPE_INT8},
      {SAMPLEFORMAT_INT, 16, BURIN_DTYPE_INT16},
      {SAMPLEFORMAT_INT, 32, BURIN_DTYPE_INT32},
      {SAMPLEFORMAT_IEEEFP, 16, BURIN_DTYPE_FLOAT16},
      {SAMPLEFORMAT_IEEEFP, 32, BURIN_DTYPE_FLOAT32},
      {SAMPLEFORMAT_IEEEFP, 64, BURIN_DTYPE_FLOAT64},
  };

  if (layout->sample_format == SAMPLEFORMAT_UINT && layout->bits <= 16)
    return layout->bits <= 8 ? BURIN_DTYPE_UINT8 : BURIN_DTYPE_UINT16;
  for (guint i = 0; i < G_N_ELEMENTS(types); i++)
    if (types[i].format == layout->sample_format && types[i].bits == layout->bits)
      return types[i].dtype;
  return BURIN_DTYPE_UNDEFINED;
}

/* Samples that do not fill their bytes are packed from the highest bit on. */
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
  gint64 n_columns = MIN(layout->block_width, layout->width - left);

  for (gint64 y = top; y < MIN(top + layout->block_height, layout->height); y++) {
    const guint8 *row = block + (y - top) * row_size;

    for (gint64 x = 0; x < n_columns; x++) {
      for (int channel = 0; channel < MIN(n_channels, layout->n_kept); channel++) {
        gint64 from = x * n_channels + channel;
        gint64 to = (y * layout->width + left + x) * layout->n_kept + plane + channel;

        if (size == 1)
          ((guint8 *)pixels->data)[to] =
              layout->bits == 8 ? row[from] : unpack(row, from, layout->bits);
        else if (layout->bits % 8 == 0)
          memcpy((guint8 *)pixels->data + to * size, row + from * size, size);
        else
          ((guint16 *)pixels->data)[to] = unpack(row, from, layout->bits);
      }
    }
  }
}

static gboolean
read_blocks(TIFF *tiff, const TiffLayout *layout, BurinTensor *pixels, const TiffSource *source)
{
  tmsize_t size = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  g_autofree guint8 *block = size > 0 && size <= MAX_BLOCK_BYTES ? g_try_malloc0(size) : NULL;
  int n_planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->n_kept : 1;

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
        copy_block(pixels, layout, block, left, top, plane);
      }
    }
  }
  return TRUE;
}

static double
get_sample(const BurinTensor *samples, gint64 index)
{
  return samples->dtype == BURIN_DTYPE_UINT8 ? ((const guint8 *)samples->data)[index]
                                             : burin_tensor_get_double(samples, index);
}

static void
set_sample(BurinTensor *pixels, gint64 index, double value)
{
  if (pixels->dtype == BURIN_DTYPE_UINT8)
    ((guint8 *)pixels->data)[index] = (guint8)lrint(MIN(value, G_MAXUINT8));
  else
    burin_tensor_set_double(pixels, index,
                            burin_dtype_is_float(pixels->dtype) ? value : round(value));
}

/* Of the pixel whose first sample is @first. @full is the value of a sample at its strongest, and
 * @white that of the result. */
static double
find_colour(const BurinTensor *samples, const TiffLayout *layout, gint64 first, int channel,
            double full, double white)
{
  double value = get_sample(samples, first + (layout->n_colours > 1 ? channel : 0));

  if (layout->palette[0] != NULL)
    return layout->palette[channel][(int)value] >> layout->palette_shift;

  double alpha = layout->is_multiplied ? get_sample(samples, first + layout->n_colours) / full : 1;
  if (alpha > 0 && alpha != 1)
    value =
        burin_dtype_is_float(samples->dtype) ? value / alpha : CLAMP(value / alpha, -full, full);
  if (layout->photometric == PHOTOMETRIC_MINISWHITE) {
    value = full - value;
  } else if (layout->photometric == PHOTOMETRIC_SEPARATED) {
    double black = MIN(get_sample(samples, first + 3) / (alpha > 0 ? alpha : 1), full);

    value = floor((full - value) * (full - black) / full);
  }
  return white == full ? value : value * white / full;
}

/* Gives the channels that a BurinPicture has, in which 0 is black. */
static BurinTensor *
convert_to_colours(BurinTensor *samples, const TiffLayout *layout, GError **error)
{
  gboolean is_shallow = samples->dtype == BURIN_DTYPE_UINT8;
  gboolean has_alpha = layout->n_kept > layout->n_colours;
  int n_colours = is_shallow || layout->n_colours > 1 || layout->palette[0] != NULL ? 3 : 1;
  double full = burin_dtype_is_float(samples->dtype)
                    ? 1
                    : exp2(layout->bits - (layout->sample_format == SAMPLEFORMAT_INT)) - 1;
  double white = is_shallow ? G_MAXUINT8 : full;

  if (n_colours == layout->n_colours && white == full && !layout->is_multiplied &&
      layout->photometric != PHOTOMETRIC_MINISWHITE)
    return burin_tensor_ref(samples);

  BurinTensor *pixels =
      burin_pixels_new(samples->dtype, layout->width, layout->height, n_colours + has_alpha, error);
  gint64 index = 0;

  for (gint64 first = 0; pixels != NULL && first < samples->count; first += layout->n_kept) {
    for (int channel = 0; channel < n_colours; channel++)
      set_sample(pixels, index++, find_colour(samples, layout, first, channel, full, white));
    if (has_alpha)
      set_sample(pixels, index++, get_sample(samples, first + layout->n_colours) * (white / full));
  }
  return pixels;
}

static BurinTensor *
read_samples(TIFF *tiff, const TiffLayout *layout, const TiffSource *source, GPtrArray *notices,
             GError **error)
{
  g_autoptr(BurinTensor) samples =
      burin_pixels_new(find_dtype(layout), layout->width, layout->height, layout->n_kept, error);

  if (samples == NULL)
    return NULL;
  if (!read_blocks(tiff, layout, samples, source)) {
    fail_damaged(source, error);
    return NULL;
  }
  if (layout->n_kept < layout->n_samples)
    burin_add_notice(notices, _("Burin reads only the first %d of the picture’s %d channels."),
                     layout->n_kept, layout->n_samples);
  return convert_to_colours(samples, layout, error);
}

/* For YCbCr, Lab and the like, which libtiff turns into RGB of 8 bits. */
static BurinTensor *
read_converted(TIFF *tiff, const TiffLayout *layout, const TiffSource *source, GError **error)
{
  gint64 area = (gint64)layout->width * layout->height;
  char cause[1024];
  TIFFRGBAImage image;

  if (layout->n_colours > 0 || layout->photometric <= PHOTOMETRIC_SEPARATED ||
      !TIFFRGBAImageBegin(&image, tiff, TRUE, cause)) {
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                    _("this TIFF has %u channels of %u bits, of a kind that Burin does not read"),
                    layout->n_samples, layout->bits);
    return NULL;
  }

  g_autofree guint32 *packed = g_try_new0(guint32, area);
  /* It would flip the picture, but not turn it. */
  image.req_orientation = image.orientation;
  gboolean is_read =
      packed != NULL && TIFFRGBAImageGet(&image, packed, layout->width, layout->height);

  TIFFRGBAImageEnd(&image);
  if (!is_read || source->fault[0] != '\0') {
    fail_damaged(source, error);
    return NULL;
  }

  BurinTensor *pixels =
      burin_pixels_new(BURIN_DTYPE_UINT8, layout->width, layout->height, 3, error);
  for (gint64 i = 0; pixels != NULL && i < pixels->count; i++)
    ((guint8 *)pixels->data)[i] = (guint8)(packed[i / 3] >> (i % 3 * 8));
  return pixels;
}

gboolean
burin_tiff_decode(GBytes *bytes, BurinPicture *picture, GPtrArray *notices, GError **error)
{
  TiffSource source = {.bytes = bytes};
  g_autoptr(TIFF) tiff = open_source(&source);

  if (tiff == NULL)
    return fail_damaged(&source, error);

  TiffLayout layout = read_layout(tiff);
  gboolean is_plain = layout.n_colours > 0 && find_dtype(&layout) != BURIN_DTYPE_UNDEFINED;
  guint16 orientation = 1;

  if (!burin_picture_check_size(layout.width, layout.height, error))
    return FALSE;
  /* libtiff goes on without a tag that was cut off, but tags say how to convert colours. */
  if (source.has_run_out && !is_plain)
    return burin_picture_fail_truncated(error);
  if (has_lost_palette(tiff, &layout))
    return burin_picture_fail_damaged(error, _("its palette is missing"));

  /* What else it said of tags does not concern the pixels. */
  source.fault[0] = '\0';
  picture->pixels = is_plain ? read_samples(tiff, &layout, &source, notices, error)
                             : read_converted(tiff, &layout, &source, error);
  /* In TIFF it is the order in which the pixels are stored, and no mere hint as in EXIF. */
  TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
  picture->orientation = orientation;
  return picture->pixels != NULL && burin_picture_turn_upright(picture, error);
}
