/* Decodes a WebP file with libwebp, whether it is lossy, lossless or animated. */

#include "io/pictures/burin-picture-formats.h"

#include <webp/demux.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPAnimDecoder, WebPAnimDecoderDelete)

/* 0 past the end. */
static guint32
read_exif_number(WebPData exif, guint64 offset, guint size)
{
  guint32 number = 0;

  for (guint i = 0; i < size && offset + size <= exif.size; i++)
    number = number << 8 | exif.bytes[offset + (exif.bytes[0] == 'M' ? i : size - 1 - i)];
  return number;
}

static int
find_orientation(WebPData exif)
{
  enum { PREFIX_SIZE = 6, ENTRY_SIZE = 12, ORIENTATION_TAG = 0x112 };

  if (exif.size > PREFIX_SIZE && memcmp(exif.bytes, "Exif", 4) == 0)
    exif = (WebPData){exif.bytes + PREFIX_SIZE, exif.size - PREFIX_SIZE};

  guint64 table = read_exif_number(exif, 4, 4);
  for (guint64 i = 0; i < read_exif_number(exif, table, 2); i++) {
    guint64 entry = table + 2 + i * ENTRY_SIZE;

    if (read_exif_number(exif, entry, 2) == ORIENTATION_TAG)
      return (int)read_exif_number(exif, entry + 8, 2);
  }
  return 1;
}

gboolean
burin_webp_decode(GBytes *bytes, BurinPicture *picture, GError **error)
{
  WebPData data = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
  WebPBitstreamFeatures features;
  guint32 promised;

  memcpy(&promised, data.bytes + 4, sizeof promised);
  if (GUINT32_FROM_LE(promised) > data.size - 8)
    return burin_picture_fail_truncated(error);
  if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK)
    return burin_picture_fail_damaged(error, "WebP");
  picture->pixels = burin_pixels_new(BURIN_DTYPE_UINT8, features.width, features.height, 4, error);
  if (picture->pixels == NULL)
    return FALSE;

  /* This decoder takes still pictures too, and gives RGBA. */
  g_autoptr(WebPAnimDecoder) decoder = WebPAnimDecoderNew(&data, NULL);
  WebPAnimInfo info;
  guint8 *frame;
  int time;

  if (decoder == NULL || !WebPAnimDecoderGetInfo(decoder, &info) ||
      info.canvas_width != (guint)features.width || info.canvas_height != (guint)features.height ||
      !WebPAnimDecoderGetNext(decoder, &frame, &time))
    return burin_picture_fail_damaged(error, "WebP");
  memcpy(picture->pixels->data, frame, burin_tensor_get_bytes(picture->pixels));

  WebPChunkIterator chunk;
  if (WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(decoder), "EXIF", 1, &chunk))
    picture->orientation = find_orientation(chunk.chunk);
  WebPDemuxReleaseChunkIterator(&chunk);
  return TRUE;
}
