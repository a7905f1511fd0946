/* Paints the minimap, and moves the canvas when it is dragged. */
#include "app/canvas/burin-minimap.h"

#include <math.h>

#define SHORT_SIDE 96
#define LONG_SIDE 210
#define LONGEST_PICTURE 12000
#define MAX_ZOOM 0.09
#define DELAY_MS 120

/* A long graph would be a hairline if it had to fit, so its picture slides with the view. */
struct _BurinMinimap {
  GtkWidget parent_instance;
  BurinCanvas *canvas;
  cairo_surface_t *picture;
  BurinRect bounds;
  GCancellable *cancellable;
  guint source;
};

G_DEFINE_FINAL_TYPE(BurinMinimap, burin_minimap, GTK_TYPE_WIDGET)

typedef struct {
  BurinScene *scene;
  const BurinTheme *theme;
  int scale;
} MinimapOrder;

static double
zoom_for(const BurinRect *bounds)
{
  return MIN(MAX_ZOOM, MIN(SHORT_SIDE / MIN(bounds->width, bounds->height),
                           LONGEST_PICTURE / MAX(bounds->width, bounds->height)));
}

static void
free_order(gpointer order)
{
  burin_scene_unref(((MinimapOrder *)order)->scene);
  g_free(order);
}

static void
paint_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const MinimapOrder *order = data;
  BurinRect bounds = burin_scene_get_bounds(order->scene);
  double zoom = zoom_for(&bounds);
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, ceil(bounds.width * zoom) * order->scale,
                                 ceil(bounds.height * zoom) * order->scale);

  cairo_surface_set_device_scale(surface, order->scale, order->scale);

  cairo_t *cr = cairo_create(surface);

  burin_scene_draw(order->scene, cr, &bounds, zoom, FALSE, order->theme, NULL);
  cairo_destroy(cr);
  g_task_return_pointer(task, surface, (GDestroyNotify)cairo_surface_destroy);
}

static void
on_painted(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinMinimap) self = data;
  cairo_surface_t *picture = g_task_propagate_pointer(G_TASK(result), NULL);
  const MinimapOrder *order = g_task_get_task_data(G_TASK(result));

  if (picture == NULL)
    return;
  g_clear_pointer(&self->picture, cairo_surface_destroy);
  self->picture = picture;
  self->bounds = burin_scene_get_bounds(order->scene);

  gboolean tall = self->bounds.height >= self->bounds.width;
  double extent = MAX(self->bounds.width, self->bounds.height) * zoom_for(&self->bounds);
  int length = CLAMP(extent, SHORT_SIDE, LONG_SIDE);

  gtk_widget_set_size_request(GTK_WIDGET(self), tall ? SHORT_SIDE : length,
                              tall ? length : SHORT_SIDE);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean
start_painting(gpointer data)
{
  BurinMinimap *self = data;
  BurinScene *scene = burin_canvas_get_scene(self->canvas);

  self->source = 0;
  if (scene == NULL)
    return G_SOURCE_REMOVE;
  g_cancellable_cancel(self->cancellable);
  g_clear_object(&self->cancellable);
  self->cancellable = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_painted, g_object_ref(self));
  MinimapOrder *order = g_new(MinimapOrder, 1);

  *order = (MinimapOrder){.scene = burin_scene_ref(scene),
                          .theme = burin_canvas_get_theme(self->canvas),
                          .scale = MIN(2, gtk_widget_get_scale_factor(GTK_WIDGET(self)))};
  g_task_set_task_data(task, order, free_order);
  g_task_run_in_thread(task, paint_in_thread);
  return G_SOURCE_REMOVE;
}

/* It waits, so as not to take a core from the canvas's own painting. */
static void
on_scene_changed(BurinMinimap *self)
{
  g_clear_handle_id(&self->source, g_source_remove);
  self->source = g_timeout_add(DELAY_MS, start_painting, self);
}

/* Where the picture starts along one axis, when the view is @fraction of its way. */
static double
slide(double picture, double widget, double fraction)
{
  return round((widget - picture) * (picture <= widget ? 0.5 : CLAMP(fraction, 0, 1)));
}

static void
burin_minimap_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  BurinMinimap *self = BURIN_MINIMAP(widget);

  if (self->picture == NULL)
    return;

  const BurinTheme *theme = burin_canvas_get_theme(self->canvas);
  BurinRect view = burin_canvas_get_visible_area(self->canvas);
  BurinRect all = self->bounds;
  int width = gtk_widget_get_width(widget);
  int height = gtk_widget_get_height(widget);
  BurinRect frame = {0, 0, width, height};
  double zoom = zoom_for(&all);
  double x = slide(all.width * zoom, width, view.x / MAX(1, all.width - view.width));
  double y = slide(all.height * zoom, height, view.y / MAX(1, all.height - view.height));

  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, width, height));

  burin_add_rounded_rect(cr, &frame, 8);
  cairo_clip(cr);
  burin_colour_use(cr, theme->background, 1);
  cairo_paint(cr);
  cairo_set_source_surface(cr, self->picture, x, y);
  cairo_paint(cr);
  cairo_rectangle(cr, round(x + view.x * zoom) + 0.5, round(y + view.y * zoom) + 0.5,
                  MAX(3, round(view.width * zoom)), MAX(3, round(view.height * zoom)));
  burin_colour_use(cr, theme->accent, 0.14);
  cairo_fill_preserve(cr);
  burin_colour_use(cr, theme->accent, 0.9);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
  burin_add_rounded_rect(cr, &frame, 8);
  burin_colour_use(cr, theme->border, 1);
  cairo_set_line_width(cr, 2);
  cairo_stroke(cr);
  cairo_destroy(cr);
}

/* The inverse of slide(): the view's middle comes under the pointer. */
static double
position_at(double pointer, double extent, double zoom, double widget)
{
  double fraction =
      extent * zoom > widget ? pointer / widget : 0.5 + (pointer - widget / 2) / (extent * zoom);

  return CLAMP(fraction, 0, 1) * extent;
}

static void
on_drag(GtkGestureDrag *gesture, double unused_x, double unused_y, BurinMinimap *self)
{
  double x;
  double y;
  double zoom = zoom_for(&self->bounds);

  if (self->picture == NULL || !gtk_gesture_get_point(GTK_GESTURE(gesture), NULL, &x, &y))
    return;
  burin_canvas_centre_on(
      self->canvas,
      (BurinPoint){
          position_at(x, self->bounds.width, zoom, gtk_widget_get_width(GTK_WIDGET(self))),
          position_at(y, self->bounds.height, zoom, gtk_widget_get_height(GTK_WIDGET(self)))});
}

void
burin_minimap_set_canvas(BurinMinimap *self, BurinCanvas *canvas)
{
  self->canvas = g_object_ref(canvas);
  g_signal_connect_object(canvas, "scene-changed", G_CALLBACK(on_scene_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(canvas, "moved", G_CALLBACK(gtk_widget_queue_draw), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(on_scene_changed), self, G_CONNECT_SWAPPED);
}

static void
burin_minimap_dispose(GObject *object)
{
  BurinMinimap *self = BURIN_MINIMAP(object);

  g_cancellable_cancel(self->cancellable);
  g_clear_object(&self->cancellable);
  g_clear_handle_id(&self->source, g_source_remove);
  g_clear_pointer(&self->picture, cairo_surface_destroy);
  g_clear_object(&self->canvas);
  G_OBJECT_CLASS(burin_minimap_parent_class)->dispose(object);
}

static void
burin_minimap_class_init(BurinMinimapClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_minimap_dispose;
  GTK_WIDGET_CLASS(klass)->snapshot = burin_minimap_snapshot;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
burin_minimap_init(BurinMinimap *self)
{
  GtkGesture *drag = gtk_gesture_drag_new();

  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag), self);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
