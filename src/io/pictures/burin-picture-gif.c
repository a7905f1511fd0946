/* Checks with giflib that the first picture of a GIF file has all its pixels. */

#include "io/pictures/burin-picture-formats.h"

#include <gif_lib.h>

typedef struct {
  const guint8 *rest;
  gsize n_left;
  gboolean has_run_out;
} GifSource;

static int
read_bytes(GifFileType *gif, GifByteType *out, int size)
{
  GifSource *source = gif->UserData;

  source->has_run_out |= (gsize)size > source->n_left;
  if (source->has_run_out)
    return 0;
  memcpy(out, source->rest, size);
  source->rest += size;
  source->n_left -= size;
  return size;
}

static gboolean
skip_extension(GifFileType *gif)
{
  GifByteType *block;
  int code;
  int status = DGifGetExtension(gif, &code, &block);

  while (status == GIF_OK && block != NULL)
    status = DGifGetExtensionNext(gif, &block);
  return status == GIF_OK;
}

static gboolean
read_first_picture(GifFileType *gif)
{
  GifRecordType record;

  do {
    if (DGifGetRecordType(gif, &record) != GIF_OK || record == TERMINATE_RECORD_TYPE ||
        (record == EXTENSION_RECORD_TYPE && !skip_extension(gif)))
      return FALSE;
  } while (record != IMAGE_DESC_RECORD_TYPE);
  if (DGifGetImageDesc(gif) != GIF_OK || gif->Image.Width <= 0)
    return FALSE;

  g_autofree GifPixelType *row = g_new0(GifPixelType, gif->Image.Width);
  for (int i = 0; i < gif->Image.Height; i++)
    if (DGifGetLine(gif, row, gif->Image.Width) != GIF_OK)
      return FALSE;
  return TRUE;
}

gboolean
burin_gif_check(GBytes *bytes, GError **error)
{
  GifSource source = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
  int code = 0;
  GifFileType *gif = DGifOpen(&source, read_bytes, &code);

  if (gif != NULL) {
    gboolean is_intact = read_first_picture(gif);
    gint64 width = gif->SWidth;
    gint64 height = gif->SHeight;

    code = gif->Error;
    DGifCloseFile(gif, NULL);
    if (is_intact)
      return burin_picture_check_size(width, height, error);
  }
  if (source.has_run_out)
    return burin_picture_fail_truncated(error);
  return burin_picture_fail_damaged(error,
                                    GifErrorString(code) != NULL ? GifErrorString(code) : "GIF");
}
