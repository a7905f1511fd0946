/* What all charts have in common: their lifetime, text, round figures and export. */

#include "charts/burin-chart-private.h"

#include "io/burin-output-file.h"
#include "render/burin-font.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#define EXPORT_WIDTH 900
#define EXPORT_HEIGHT 320
#define EXPORT_SCALE 2
#define TALLEST_PNG 32000
#define LONGEST_TEXT 120
#define DEEPEST_ZOOM 1e-7

gpointer
burin_chart_alloc(gsize size, BurinChart methods)
{
  BurinChart *self = g_malloc0(size);
  *self = methods;
  self->to = 1;
  self->selected = -1;
  return self;
}

void
burin_chart_free(BurinChart *self)
{
  if (self->clear != NULL)
    self->clear(self);
  g_free(self);
}

char *
burin_chart_pick(BurinChart *self, const BurinSheet *sheet, double x, double y, gint64 *target)
{
  gint64 index = self->find_spot(self, sheet, x, y);
  BurinSpot spot = index >= 0 ? self->describe_spot(self, sheet, index) : (BurinSpot){.target = -1};
  *target = spot.target;
  return spot.text;
}

void
burin_chart_pan(BurinChart *self, double distance)
{
  double range = self->to - self->from;
  self->from = CLAMP(self->from + distance * range, 0, 1 - range);
  self->to = self->from + range;
}

void
burin_chart_zoom(BurinChart *self, double factor, double at)
{
  double range = self->to - self->from;
  double narrowed = CLAMP(range / factor, DEEPEST_ZOOM, 1);
  self->from += at * (range - narrowed);
  self->to = self->from + narrowed;
  burin_chart_pan(self, 0);
}

void
burin_sheet_text(const BurinSheet *self, const char *text, double x, double y, double align,
                 double room, BurinColour colour)
{
  g_autofree char *shown = burin_text_for_display(text, LONGEST_TEXT);
  double width = burin_font_measure(BURIN_FONT_ROW, shown);
  while (width > room) {
    glong length = g_utf8_strlen(shown, -1);
    int fewer = (int)MIN(length - 1, (double)length * room / width);
    if (fewer < 3)
      return;
    g_free(shown);
    shown = burin_text_for_display(text, fewer);
    width = burin_font_measure(BURIN_FONT_ROW, shown);
  }
  burin_colour_use(self->cr, colour, 1);
  burin_font_draw(BURIN_FONT_ROW, self->cr, x - align * width, y, 1, shown);
}

void
burin_sheet_fill(const BurinSheet *self, double x, double y, double width, double height,
                 BurinColour colour, double alpha)
{
  burin_colour_use(self->cr, colour, alpha);
  cairo_rectangle(self->cr, x, y, width, height);
  cairo_fill(self->cr);
}

double
burin_round_step(double range, double count)
{
  double rough = range / MAX(count, 1);
  double power = pow(10, floor(log10(rough)));
  return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
}

char *
burin_format_figure(double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean is_whole = value == floor(value) && fabs(value) < 1e9;
  return g_strdup(g_ascii_formatd(text, sizeof text, is_whole ? "%.0f" : "%.4g", value));
}

gboolean
burin_chart_check_path(const char *path, GError **error)
{
  return burin_path_has_extension(path, ".png") || burin_path_has_extension(path, ".svg") ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("A chart’s name must end in .png or .svg"));
}

static cairo_status_t
write_piece(void *file, const unsigned char *data, unsigned int size)
{
  burin_output_file_write(file, data, size, NULL);
  return CAIRO_STATUS_SUCCESS;
}

gboolean
burin_chart_save(BurinChart *self, const char *path, GError **error)
{
  g_autoptr(BurinOutputFile) file =
      burin_chart_check_path(path, error) ? burin_output_file_new(path, error) : NULL;
  if (file == NULL)
    return FALSE;

  gboolean is_png = burin_path_has_extension(path, ".png");
  double height = self->height > 0 ? self->height : EXPORT_HEIGHT;
  double scale = is_png ? MIN(EXPORT_SCALE, TALLEST_PNG / height) : 1;
  cairo_surface_t *surface =
      is_png ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(EXPORT_WIDTH * scale),
                                          (int)(height * scale))
             : cairo_svg_surface_create_for_stream(write_piece, file, EXPORT_WIDTH, height);
  BurinSheet sheet = {
      .cr = cairo_create(surface),
      .theme = burin_theme_get(FALSE),
      .width = EXPORT_WIDTH,
      .height = height,
  };
  cairo_scale(sheet.cr, scale, scale);
  burin_sheet_fill(&sheet, 0, 0, sheet.width, sheet.height, sheet.theme->card, 1);
  self->draw(self, &sheet);
  cairo_destroy(sheet.cr);

  cairo_status_t status = is_png ? cairo_surface_write_to_png_stream(surface, write_piece, file)
                                 : cairo_surface_status(surface);
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS)
    return burin_fail(error, _("Cannot draw the chart: %s"), cairo_status_to_string(status));
  return burin_output_file_commit(file, error);
}
