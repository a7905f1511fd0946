/* Checks a JPEG file with libjpeg, whose warnings alone tell that it has made pixels up. */

#include "io/pictures/burin-picture-formats.h"

#include <glib/gi18n-lib.h>
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>
/* It needs the one above. */
#include <jerror.h>

typedef struct {
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr handlers;
  jmp_buf escape;
  gboolean has_run_out;
  gboolean has_stray_bytes; /* among the pixels */
  GError **error;
} JpegChecker;

G_NORETURN static void
on_error(j_common_ptr jpeg)
{
  JpegChecker *self = jpeg->client_data;
  char message[JMSG_LENGTH_MAX];

  jpeg->err->format_message(jpeg, message);
  if (self->has_run_out)
    burin_picture_fail_truncated(self->error);
  else
    burin_picture_fail_damaged(self->error, message);
  longjmp(self->escape, 1);
}

static void
on_message(j_common_ptr jpeg, int level)
{
  JpegChecker *self = jpeg->client_data;

  switch (jpeg->err->msg_code) {
  case JWRN_JPEG_EOF:
    self->has_run_out = TRUE;
    break;
  case JWRN_EXTRANEOUS_DATA:
    self->has_stray_bytes |= self->jpeg.input_scan_number > 0;
    break;
  case JWRN_ADOBE_XFORM:
  case JWRN_JFIF_MAJOR:
  case JWRN_NOT_SEQUENTIAL:
    break;
  default:
    if (level < 0)
      on_error(jpeg);
  }
}

static gboolean
read_through(JpegChecker *self, GBytes *bytes)
{
  struct jpeg_decompress_struct *jpeg = &self->jpeg;

  if (setjmp(self->escape) != 0)
    return FALSE;

  jpeg_create_decompress(jpeg);
  jpeg_mem_src(jpeg, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  jpeg_read_header(jpeg, TRUE);
  if (!burin_picture_check_size(jpeg->image_width, jpeg->image_height, self->error))
    return FALSE;

  /* Only in one Huffman-coded scan does libjpeg warn of each block that is missing. Such a file may
   * lack its end mark and still have all its pixels. */
  gboolean needs_end_mark = jpeg_has_multiple_scans(jpeg) || jpeg->arith_code;

  /* The smallest scale reads every bit, and does the least with it. */
  jpeg->scale_num = 1;
  jpeg->scale_denom = 8;
  jpeg_start_decompress(jpeg);

  JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                           jpeg->output_width * jpeg->output_components, 1);
  while (jpeg->output_scanline < jpeg->output_height)
    jpeg_read_scanlines(jpeg, row, 1);
  jpeg_finish_decompress(jpeg);
  return !(self->has_run_out && needs_end_mark) || burin_picture_fail_truncated(self->error);
}

gboolean
burin_jpeg_check(GBytes *bytes, GPtrArray *notices, GError **error)
{
  JpegChecker self = {.error = error};

  self.jpeg.client_data = &self;
  self.jpeg.err = jpeg_std_error(&self.handlers);
  self.handlers.error_exit = on_error;
  self.handlers.emit_message = on_message;

  gboolean is_intact = read_through(&self, bytes);
  jpeg_destroy_decompress(&self.jpeg);
  /* Some cameras pad their files so. JPEG has no checksum that would tell that from damage. */
  if (is_intact && self.has_stray_bytes)
    burin_add_notice(notices, _("The JPEG file has stray bytes, so the picture may be damaged."));
  return is_intact;
}
