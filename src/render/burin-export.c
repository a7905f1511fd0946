/* Picks the format of an export, and writes the scene as a picture. */

#include "render/burin-export.h"

#include "io/burin-output-file.h"
#include "render/burin-scene-colours.h"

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
#define LEGEND_MARGIN 12
#define LEAST_LEGEND_WIDTH 280
#define USUAL_SLIDE_WIDTH 1280.0 /* on which the legend has its usual size */
#define MAX_SLIDE_ZOOM 3
#define LEGIBLE_ZOOM 0.5

typedef struct {
  const BurinScene *scene;
  const BurinExportOptions *options;
  BurinRect area;
  BurinOutputFile *file;
  GCancellable *cancellable;
  BurinLegend *legend;

  /* The page, in pixels or points: the picture is centred, and the legend is a band at the foot. */
  double width;
  double height;
  double zoom;
  double legend_zoom;
  double band_height;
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

static double
get_legend_room(const SceneExport *self)
{
  return self->width / self->legend_zoom - 2 * LEGEND_MARGIN;
}

/* @part is the piece of the page that @cr holds. */
static void
draw_page(const SceneExport *self, cairo_t *cr, const BurinRect *part, gboolean all_detail)
{
  const BurinTheme *theme = self->legend->theme;
  double zoom = self->zoom;
  double width = self->area.width * zoom;
  double height = self->area.height * zoom;
  double band_top = self->height - self->band_height - part->y;
  double left = floor((self->width - width) / 2) - part->x;
  double top = floor((self->height - self->band_height - height) / 2) - part->y;
  BurinRect area = {self->area.x - left / zoom, self->area.y - top / zoom, part->width / zoom,
                    part->height / zoom};
  /* Cut to the piece, as cairo's coordinates have only 24 bits. */
  BurinRect picture =
      burin_rect_between((BurinPoint){CLAMP(left, 0, part->width), CLAMP(top, 0, part->height)},
                         (BurinPoint){CLAMP(ceil(left + width), 0, part->width),
                                      CLAMP(ceil(top + height), 0, part->height)});

  burin_colour_use(cr, theme->background, 1);
  cairo_paint(cr);
  cairo_save(cr);
  cairo_rectangle(cr, picture.x, picture.y, picture.width, picture.height);
  cairo_clip(cr);
  burin_scene_draw(self->scene, cr, &area, zoom, all_detail, theme, self->options->marks);
  cairo_restore(cr);
  if (band_top > part->height)
    return;
  cairo_translate(cr, -part->x, band_top);
  cairo_scale(cr, self->legend_zoom, self->legend_zoom);
  burin_legend_draw(self->legend, cr, LEGEND_MARGIN, LEGEND_MARGIN / 2.0, get_legend_room(self));
}

static gboolean
draw_on(const SceneExport *self, cairo_surface_t *surface, const BurinRect *part, GError **error)
{
  cairo_t *cr = cairo_create(surface);
  gboolean vector = cairo_surface_get_type(surface) != CAIRO_SURFACE_TYPE_IMAGE;

  draw_page(self, cr, part, vector);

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
draw_strip(const SceneExport *self, guint32 *pixels, int width, int top, int height, GError **error)
{
  for (int left = 0; left < width; left += TILE_WIDTH) {
    int tile_width = MIN(TILE_WIDTH, width - left);
    BurinRect part = {left, top, tile_width, height};

    if (!draw_on(self,
                 cairo_image_surface_create_for_data((guchar *)(pixels + left), CAIRO_FORMAT_RGB24,
                                                     tile_width, height, width * 4),
                 &part, error))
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
write_png(const SceneExport *self, GError **error)
{
  int width = MAX(1, ceil(self->width));
  int height = MAX(1, ceil(self->height));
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

    drawn = draw_strip(self, pixels, width, top, rows, error);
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

static void
measure_band(SceneExport *self)
{
  double height = burin_legend_measure(self->legend, get_legend_room(self)).y;

  self->band_height = height > 0 ? (height + LEGEND_MARGIN) * self->legend_zoom : 0;
}

static void
set_up_slide(SceneExport *self, gboolean is_png, char **notice)
{
  self->width = self->options->slide_width;
  self->height = self->options->slide_height;
  self->legend_zoom = MIN(self->width, 2 * self->height) / USUAL_SLIDE_WIDTH;
  measure_band(self);
  self->zoom =
      MIN(self->width / self->area.width, (self->height - self->band_height) / self->area.height);
  self->zoom = MIN(self->zoom, MAX_SLIDE_ZOOM * self->legend_zoom);
  if (self->zoom < LEGIBLE_ZOOM && is_png)
    *notice = g_strdup_printf(
        _("The picture was scaled to %.3g%% to fit, at which its small text is left out. "
          "A part of the graph, or another orientation, may fit better."),
        100 * self->zoom);
}

static void
set_up_page(SceneExport *self, BurinExportFormat format, char **notice)
{
  const BurinExportOptions *options = self->options;
  gboolean is_png = format == BURIN_EXPORT_PNG;

  self->zoom = is_png && options->scale > 0 ? options->scale : 1;
  self->legend_zoom = is_png && options->legend_scale > 0 ? options->legend_scale : self->zoom;

  double legend_width = burin_legend_measure(self->legend, LEAST_LEGEND_WIDTH).x;

  self->width =
      MAX(self->area.width * self->zoom, (legend_width + 2 * LEGEND_MARGIN) * self->legend_zoom);
  measure_band(self);
  self->height = self->area.height * self->zoom + self->band_height;

  double side = MAX(self->width, self->height);
  double limit;

  if (is_png)
    limit = MIN(sqrt(MAX_PNG_PIXELS / (self->width * self->height)), (MAX_PNG_SIDE - 1) / side);
  else
    limit = (format == BURIN_EXPORT_PDF ? MAX_PDF_SIDE : MAX_SVG_SIDE) / side;
  if (limit >= 1)
    return;
  *notice = g_strdup_printf(
      is_png ? _("The picture was scaled to %.3g%% to stay readable by other programs. SVG and PDF "
                 "keep every detail.")
             : _("The page was scaled to %.3g%% to stay readable by other programs. Zoom in to see "
                 "every detail."),
      100 * limit);
  self->width *= limit;
  self->height *= limit;
  self->zoom *= limit;
  self->legend_zoom *= limit;
  self->band_height *= limit;
}

static gboolean
write_picture(SceneExport *self, BurinExportFormat format, char **notice, GError **error)
{
  const BurinExportOptions *options = self->options;
  const BurinTheme *theme = burin_theme_get(options->dark);
  g_autoptr(BurinLegend) legend =
      options->omits_legend
          ? burin_legend_new(theme)
          : burin_scene_dup_legend(self->scene, &self->area, theme, options->marks);

  self->legend = legend;
  if (options->slide_width > 0 && options->slide_height > 0)
    set_up_slide(self, format == BURIN_EXPORT_PNG, notice);
  else
    set_up_page(self, format, notice);
  if (format == BURIN_EXPORT_PNG)
    return write_png(self, error);
  return draw_on(self,
                 (format == BURIN_EXPORT_PDF ? cairo_pdf_surface_create_for_stream
                                             : cairo_svg_surface_create_for_stream)(
                     write_stream, self->file, self->width, self->height),
                 &(BurinRect){0, 0, self->width, self->height}, error);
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
