/* Picks the format of an export, and writes the scene as a picture. */

#include "render/burin-export.h"

#include "io/burin-output-file.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <png.h>

#define MAX_PNG_PIXELS 200e6
#define MAX_PNG_SIDE 1e6 /* what libpng reads by default */
#define STRIP_PIXELS (4 << 20)
#define TILE_WIDTH 16384 /* cairo's images end at 32,767 */
#define MAX_STRIP_HEIGHT 4096
#define MAX_PDF_SIDE 14400.0
#define MAX_SVG_SIDE 4e6

typedef struct {
  const BurinScene *scene;
  const BurinExportOptions *options;
  BurinRect area;
  BurinOutputFile *file;
  GCancellable *cancellable;
} SceneExport;

const char *
burin_export_format_get_extension(BurinExportFormat format)
{
  static const char *const extensions[] = {"png", "svg", "pdf", "dot"};

  return extensions[format];
}

gboolean
burin_export_format_from_path(const char *path, BurinExportFormat *format, GError **error)
{
  for (*format = 0; *format < BURIN_N_EXPORT_FORMATS; (*format)++) {
    g_autofree char *ending = g_strconcat(".", burin_export_format_get_extension(*format), NULL);
    if (burin_path_has_extension(path, ending))
      return TRUE;
  }

  g_autofree char *name = g_filename_display_name(path);

  return burin_fail_with(error, BURIN_ERROR_USAGE,
                         _("The name “%s” should end in .png, .svg, .pdf or .dot"), name);
}

static gboolean
draw_on(const SceneExport *self, cairo_surface_t *surface, const BurinRect *area, double zoom,
        GError **error)
{
  cairo_t *cr = cairo_create(surface);
  gboolean vector = cairo_surface_get_type(surface) != CAIRO_SURFACE_TYPE_IMAGE;

  burin_scene_draw(self->scene, cr, area, zoom, vector, burin_theme_get(self->options->dark),
                   self->options->marks);

  cairo_status_t status = cairo_status(cr);

  cairo_destroy(cr);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS)
    return burin_fail(error, _("The picture cannot be drawn: %s"), cairo_status_to_string(status));
  return !g_cancellable_set_error_if_cancelled(self->cancellable, error);
}

static gboolean
draw_strip(const SceneExport *self, guint32 *pixels, int width, int top, int height, double zoom,
           GError **error)
{
  for (int left = 0; left < width; left += TILE_WIDTH) {
    int tile_width = MIN(TILE_WIDTH, width - left);
    BurinRect area = {self->area.x + left / zoom, self->area.y + top / zoom, tile_width / zoom,
                      height / zoom};

    if (!draw_on(self,
                 cairo_image_surface_create_for_data((guchar *)(pixels + left), CAIRO_FORMAT_RGB24,
                                                     tile_width, height, width * 4),
                 &area, zoom, error))
      return FALSE;
  }
  return TRUE;
}

/* A failed write is remembered by the file, and reported when it is committed. */
static void
write_png_data(png_structp png, png_bytep data, size_t size)
{
  burin_output_file_write(png_get_io_ptr(png), data, size, NULL);
}

static void
flush_nothing(png_structp png)
{
}

static gboolean
write_png(const SceneExport *self, double zoom, GError **error)
{
  int width = MAX(1, ceil(self->area.width * zoom));
  int height = MAX(1, ceil(self->area.height * zoom));
  int strip_height = CLAMP(STRIP_PIXELS / width, 1, MAX_STRIP_HEIGHT);
  g_autofree guint32 *pixels = g_new(guint32, (gsize)width * strip_height);
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct(png);
  gboolean little_endian = G_BYTE_ORDER == G_LITTLE_ENDIAN;
  gboolean drawn = TRUE;

  png_set_write_fn(png, self->file, write_png_data, flush_nothing);
  png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_filter(png, 0, PNG_FILTER_NONE);
  png_set_compression_level(png, 3);
  png_write_info(png, info);
  png_set_filler(png, 0, little_endian ? PNG_FILLER_AFTER : PNG_FILLER_BEFORE);
  if (little_endian)
    png_set_bgr(png);
  for (int top = 0; drawn && top < height; top += strip_height) {
    int rows = MIN(strip_height, height - top);

    drawn = draw_strip(self, pixels, width, top, rows, zoom, error);
    for (int y = 0; drawn && y < rows; y++)
      png_write_row(png, (png_bytep)(pixels + (gsize)y * width));
  }
  if (drawn)
    png_write_end(png, NULL);
  png_destroy_write_struct(&png, &info);
  return drawn;
}

static cairo_status_t
write_stream(void *file, const unsigned char *data, unsigned int size)
{
  burin_output_file_write(file, data, size, NULL);
  return CAIRO_STATUS_SUCCESS;
}

static gboolean
write_picture(const SceneExport *self, BurinExportFormat format, char **notice, GError **error)
{
  double width = self->area.width;
  double height = self->area.height;
  double side = MAX(width, height);
  double wanted = format == BURIN_EXPORT_PNG && self->options->scale > 0 ? self->options->scale : 1;
  double limit;
  if (format == BURIN_EXPORT_PDF)
    limit = MAX_PDF_SIDE / side;
  else if (format == BURIN_EXPORT_SVG)
    limit = MAX_SVG_SIDE / side;
  else
    limit = MIN(sqrt(MAX_PNG_PIXELS / (width * height)), (MAX_PNG_SIDE - 1) / side);
  double zoom = MIN(wanted, limit);

  if (zoom < wanted)
    *notice = g_strdup_printf(
        format == BURIN_EXPORT_PNG
            ? _("The picture was scaled to %.3g%% to stay readable by other programs. SVG and PDF "
                "keep every detail.")
            : _("The page was scaled to %.3g%% to stay readable by other programs. Zoom in to see "
                "every detail."),
        100 * zoom / wanted);
  if (format == BURIN_EXPORT_PNG)
    return write_png(self, zoom, error);
  return draw_on(self,
                 (format == BURIN_EXPORT_PDF ? cairo_pdf_surface_create_for_stream
                                             : cairo_svg_surface_create_for_stream)(
                     write_stream, self->file, width * zoom, height * zoom),
                 &self->area, zoom, error);
}

gboolean
burin_scene_export(const BurinScene *scene, const char *path, const BurinExportOptions *options,
                   char **notice, GCancellable *cancellable, GError **error)
{
  BurinExportFormat format;

  if (!burin_export_format_from_path(path, &format, error))
    return FALSE;

  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  SceneExport export = {
      .scene = scene,
      .options = options,
      .area = options->area,
      .file = file,
      .cancellable = cancellable,
  };

  if (file == NULL)
    return FALSE;
  if (export.area.width <= 0 || export.area.height <= 0)
    export.area = burin_scene_get_bounds(scene);
  if (format == BURIN_EXPORT_DOT) {
    g_autoptr(GString) text = burin_scene_to_dot(scene, options);
    burin_output_file_write(file, text->str, text->len, NULL);
  } else if (!write_picture(&export, format, notice, error)) {
    return FALSE;
  }
  return burin_output_file_commit(file, error);
}
