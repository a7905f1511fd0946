/* The legend in the canvas's corner: painted on the painting's thread, and placed by each frame. */
#include "app/canvas/burin-canvas-private.h"

#include "app/widgets/burin-settings.h"

#include <math.h>

#define PADDING 8
#define GAP 14 /* to the edges of the canvas */
#define LEAST_CANVAS_WIDTH 480
#define LEAST_CANVAS_HEIGHT 200

/* A column while that is short enough to leave the minimap its room, and else wider lines.
 */
static double
choose_width(const BurinLegend *legend, int canvas_width, int canvas_height)
{
  gboolean is_short = burin_legend_measure(legend, 0).y <= canvas_height / 2.0;

  return is_short ? 0 : MAX(burin_legend_measure(legend, 0).x, canvas_width / 3.0);
}

GdkTexture *
burin_canvas_paint_legend(const BurinLegend *legend, int canvas_width, int canvas_height, int scale)
{
  if (legend->entries->len == 0)
    return NULL;

  double room = choose_width(legend, canvas_width, canvas_height);
  BurinPoint size = burin_legend_measure(legend, room);
  BurinRect plate = {0.5f, 0.5f, size.x + 2 * PADDING - 1, size.y + PADDING - 1};
  int width = (int)ceilf(plate.width + 1) * scale;
  int height = (int)ceilf(plate.height + 1) * scale;
  gsize n_bytes = (gsize)width * height * 4;
  guchar *pixels = g_malloc0(n_bytes);
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, n_bytes);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, width * 4);
  cairo_t *cr = cairo_create(surface);

  cairo_scale(cr, scale, scale);
  burin_add_rounded_rect(cr, &plate, PADDING);
  burin_colour_use(cr, legend->theme->card, 0.9);
  cairo_fill_preserve(cr);
  burin_colour_use(cr, legend->theme->border, 0.7);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
  burin_legend_draw(legend, cr, PADDING, PADDING / 2.0, room);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, (gsize)width * 4);
}

int
burin_canvas_get_legend_bottom(BurinCanvas *self)
{
  GtkWidget *widget = GTK_WIDGET(self);

  if (self->legend == NULL || gtk_widget_get_width(widget) < LEAST_CANVAS_WIDTH ||
      gtk_widget_get_height(widget) < LEAST_CANVAS_HEIGHT ||
      !g_settings_get_boolean(burin_settings_get(), "show-legend"))
    return 0;
  return GAP + gdk_texture_get_height(self->legend) / gtk_widget_get_scale_factor(widget);
}

void
burin_canvas_snapshot_legend(BurinCanvas *self, GtkSnapshot *snapshot)
{
  int canvas_width = gtk_widget_get_width(GTK_WIDGET(self));
  int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));

  if (burin_canvas_get_legend_bottom(self) == 0)
    return;

  int width = gdk_texture_get_width(self->legend) / scale;
  int height = gdk_texture_get_height(self->legend) / scale;

  /* On the right, as the titles of groups and the steppers of folds are on the left. */
  gtk_snapshot_append_texture(snapshot, self->legend,
                              &GRAPHENE_RECT_INIT(canvas_width - GAP - width, GAP, width, height));
}
