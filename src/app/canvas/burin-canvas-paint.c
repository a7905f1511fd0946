/* A thread paints the view and a margin around it into a texture, and frames only place that. */
#include "app/canvas/burin-canvas-private.h"

#include <math.h>

#define MARGIN 280 /* pixels painted beyond each side */
#define SLACK 120  /* of which this many are always kept in reserve */

typedef struct {
  BurinScene *scene;
  BurinMarks *marks;
  const BurinTheme *theme;
  BurinPainting painting;
  int width;
  int height;
  int scale;
  int canvas_width;
  int canvas_height;
  GdkTexture *legend; /* a result */
} PaintOrder;

GdkRGBA
burin_colour_to_rgba(BurinColour colour, float alpha)
{
  return (GdkRGBA){(colour >> 16 & 0xff) / 255.f, (colour >> 8 & 0xff) / 255.f,
                   (colour & 0xff) / 255.f, alpha};
}

static void
free_order(gpointer data)
{
  PaintOrder *order = data;

  burin_scene_unref(order->scene);
  burin_marks_unref(order->marks);
  g_clear_object(&order->legend);
  g_free(order);
}

static void
paint_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  PaintOrder *order = data;
  int width = order->width * order->scale;
  int height = order->height * order->scale;
  gsize size = (gsize)width * height * 4;
  guchar *pixels = g_malloc(size);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, width * 4);

  cairo_surface_set_device_scale(surface, order->scale, order->scale);

  cairo_t *cr = cairo_create(surface);

  burin_scene_draw(order->scene, cr, &order->painting.area, order->painting.zoom, FALSE,
                   order->theme, order->marks);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);

  g_autoptr(BurinLegend) legend =
      burin_scene_dup_legend(order->scene, NULL, order->theme, order->marks);

  order->legend =
      burin_canvas_paint_legend(legend, order->canvas_width, order->canvas_height, order->scale);
  g_task_return_pointer(task, g_bytes_new_take(pixels, size), (GDestroyNotify)g_bytes_unref);
}

static void
on_painted(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinCanvas) self = data;
  g_autoptr(GBytes) pixels = g_task_propagate_pointer(G_TASK(result), NULL);
  const PaintOrder *order = g_task_get_task_data(G_TASK(result));
  int width = order->width * order->scale;

  self->painting_runs = FALSE;
  if (self->scene == NULL)
    return;
  if (!isnan(self->drift.x)) {
    g_set_object(&self->legend, order->legend);
    g_clear_object(&self->painting.texture);
    self->painting = order->painting;
    self->painting.area.x += self->drift.x;
    self->painting.area.y += self->drift.y;
    self->painting.texture = gdk_memory_texture_new(width, order->height * order->scale,
                                                    GDK_MEMORY_DEFAULT, pixels, (gsize)width * 4);
  }
  self->frame_due = TRUE;
  burin_canvas_request_painting(self, FALSE);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The part of the scene within @margin pixels of the view. There is nothing to paint beyond. */
static BurinRect
get_wanted_area(BurinCanvas *self, double margin)
{
  BurinRect view = burin_rect_grow(burin_canvas_get_visible_area(self), margin / self->zoom);
  BurinRect all = burin_rect_grow(burin_scene_get_bounds(self->scene), 24 / self->zoom);

  return burin_rect_between((BurinPoint){MAX(view.x, all.x), MAX(view.y, all.y)},
                            (BurinPoint){MIN(view.x + view.width, all.x + all.width),
                                         MIN(view.y + view.height, all.y + all.height)});
}

static gboolean
covers_view(BurinCanvas *self)
{
  if (self->painting.texture == NULL)
    return FALSE;

  BurinRect wanted = get_wanted_area(self, SLACK);
  BurinRect painted = burin_rect_grow(self->painting.area, 2 + 2 / self->zoom);

  return self->painting.zoom == self->zoom && burin_rect_contains(&painted, &wanted);
}

gboolean
burin_canvas_painting_is_current(BurinCanvas *self)
{
  return !self->painting_stale && !self->painting_runs && covers_view(self);
}

static gboolean
start_painting(gpointer data)
{
  BurinCanvas *self = data;

  self->paint_source = 0;
  /* New marks alone can wait for the scene that is on its way. */
  if (self->laying_out != NULL && covers_view(self))
    return G_SOURCE_REMOVE;
  if (!self->placed || self->painting_runs || burin_canvas_painting_is_current(self))
    return G_SOURCE_REMOVE;

  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_painted, g_object_ref(self));
  BurinRect area = get_wanted_area(self, MARGIN);
  PaintOrder *order = g_new(PaintOrder, 1);

  *order = (PaintOrder){.scene = burin_scene_ref(self->scene),
                        .marks = burin_document_dup_marks(self->document),
                        .theme = burin_canvas_get_theme(self),
                        .width = ceil(area.width * self->zoom) + 1,
                        .height = ceil(area.height * self->zoom) + 1,
                        .canvas_width = self->width,
                        .canvas_height = self->height,
                        .scale = gtk_widget_get_scale_factor(GTK_WIDGET(self))};
  /* Paintings start on a grid of pixels, so that one lies exactly over another. */
  order->painting = (BurinPainting){.area = {floor(area.x * self->zoom) / self->zoom,
                                             floor(area.y * self->zoom) / self->zoom,
                                             order->width / self->zoom, order->height / self->zoom},
                                    .zoom = self->zoom};
  self->painting_runs = TRUE;
  self->painting_stale = FALSE;
  self->drift = (BurinPoint){0, 0};
  g_task_set_task_data(task, order, free_order);
  g_task_run_in_thread(task, paint_in_thread);
  return G_SOURCE_REMOVE;
}

void
burin_canvas_request_painting(BurinCanvas *self, gboolean stale)
{
  self->painting_stale |= stale;
  if (self->paint_source == 0 && self->scene != NULL)
    self->paint_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, start_painting, self, NULL);
}

void
burin_canvas_append_outline(GtkSnapshot *snapshot, graphene_rect_t rect, float radius, float width,
                            GdkRGBA colour)
{
  static const graphene_rect_t reach = GRAPHENE_RECT_INIT(-100, -100, 16000, 16000);
  GskRoundedRect outline;

  if (!graphene_rect_intersection(&rect, &reach, &rect))
    return;
  gsk_rounded_rect_init_from_rect(&outline, &rect, radius);
  gtk_snapshot_append_border(snapshot, &outline, (float[]){width, width, width, width},
                             (GdkRGBA[]){colour, colour, colour, colour});
}

static void
append_painting(BurinCanvas *self, GtkSnapshot *snapshot)
{
  graphene_rect_t rect = burin_canvas_from_scene(self, &self->painting.area);

  if (self->painting.zoom == self->zoom)
    rect = GRAPHENE_RECT_INIT(roundf(rect.origin.x), roundf(rect.origin.y), roundf(rect.size.width),
                              roundf(rect.size.height));
  else if (self->zoom > 12 * self->painting.zoom)
    return;
  gtk_snapshot_append_texture(snapshot, self->painting.texture, &rect);
}

void
burin_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  BurinCanvas *self = BURIN_CANVAS(widget);
  const BurinTheme *theme = burin_canvas_get_theme(self);
  GdkRGBA background = burin_colour_to_rgba(theme->background, 1);

  self->frame_due = FALSE;
  gtk_snapshot_append_color(
      snapshot, &background,
      &GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)));
  if (self->painting.texture == NULL)
    return;
  append_painting(self, snapshot);
  if (self->hover.item >= 0 && self->drag == BURIN_DRAG_NONE) {
    graphene_rect_t rect =
        burin_canvas_from_scene(self, burin_scene_rect(self->scene, self->hover.item));
    graphene_rect_inset(&rect, -3, -3);
    burin_canvas_append_outline(snapshot, rect, 8 * self->zoom + 1, 2,
                                burin_colour_to_rgba(theme->accent, 0.45));
  }
  if (self->drag == BURIN_DRAG_BOX && self->drag_moved) {
    graphene_rect_t box = GRAPHENE_RECT_INIT(self->drag_start.x, self->drag_start.y,
                                             self->pointer_x - self->drag_start.x,
                                             self->pointer_y - self->drag_start.y);
    GdkRGBA tint = burin_colour_to_rgba(theme->accent, 0.15);

    graphene_rect_normalize(&box);
    gtk_snapshot_append_color(snapshot, &tint, &box);
    burin_canvas_append_outline(snapshot, box, 0, 1, burin_colour_to_rgba(theme->accent, 1));
  }
  burin_canvas_snapshot_legend(self, snapshot);
  burin_canvas_snapshot_editing(self, snapshot);
  if (burin_canvas_is_settled(self))
    g_signal_emit_by_name(self, "painted");
}
