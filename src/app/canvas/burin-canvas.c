/* The widget, and where it looks. */
#include "app/canvas/burin-canvas-private.h"

#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-widgets.h"

#include <math.h>

#define MAX_ZOOM 4.0
#define USUAL_MIN_ZOOM 0.1
#define LEAST_IN_SIGHT 60 /* pixels of the scene that cannot be panned away */
#define COMFORT 72        /* pixels kept around what is scrolled to */

enum { PROP_HADJUSTMENT = 1, PROP_VADJUSTMENT, PROP_HSCROLL_POLICY, PROP_VSCROLL_POLICY };

G_DEFINE_FINAL_TYPE_WITH_CODE(BurinCanvas, burin_canvas, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

static double
clamp_axis(BurinCanvas *self, GtkOrientation axis, double position)
{
  BurinRect bounds = self->scene != NULL ? burin_scene_get_bounds(self->scene) : (BurinRect){0};
  double page = gtk_widget_get_size(GTK_WIDGET(self), axis);
  double extent = (axis == GTK_ORIENTATION_HORIZONTAL ? bounds.width : bounds.height) * self->zoom;
  double kept = MIN(LEAST_IN_SIGHT, MIN(page, extent));
  double lower = kept - page;
  double upper = extent - kept;

  position = CLAMP(position, lower, upper);
  if (self->adjustments[axis] != NULL) {
    self->adjusting = TRUE;
    gtk_adjustment_configure(self->adjustments[axis], position, lower, upper + page, 40, 0.9 * page,
                             page);
    self->adjusting = FALSE;
  }
  return position;
}

static void
announce_move(BurinCanvas *self)
{
  burin_canvas_request_painting(self, FALSE);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit_by_name(self, "moved");
}

void
burin_canvas_move_to(BurinCanvas *self, double x, double y, double zoom)
{
  self->zoom = zoom;
  self->x = clamp_axis(self, GTK_ORIENTATION_HORIZONTAL, x);
  self->y = clamp_axis(self, GTK_ORIENTATION_VERTICAL, y);
  announce_move(self);
}

static void
on_scrolled(BurinCanvas *self, GtkAdjustment *adjustment)
{
  if (self->adjusting)
    return;
  *(adjustment == self->adjustments[GTK_ORIENTATION_HORIZONTAL] ? &self->x : &self->y) =
      gtk_adjustment_get_value(adjustment);
  burin_canvas_clear_hover(self);
  announce_move(self);
}

static double
zoom_to_fit(BurinCanvas *self, const BurinRect *area)
{
  return MIN(MAX(1, gtk_widget_get_width(GTK_WIDGET(self))) / MAX(1.0, area->width),
             MAX(1, gtk_widget_get_height(GTK_WIDGET(self))) / MAX(1.0, area->height));
}

double
burin_canvas_get_zoom(BurinCanvas *self)
{
  return self->zoom;
}

void
burin_canvas_zoom_at(BurinCanvas *self, double zoom, double x, double y)
{
  if (self->scene == NULL)
    return;

  BurinRect bounds = burin_scene_get_bounds(self->scene);

  zoom = CLAMP(zoom, MIN(USUAL_MIN_ZOOM, zoom_to_fit(self, &bounds) * 0.8), MAX_ZOOM);
  burin_canvas_move_to(self, (self->x + x) * zoom / self->zoom - x,
                       (self->y + y) * zoom / self->zoom - y, zoom);
}

void
burin_canvas_zoom_to(BurinCanvas *self, double zoom)
{
  burin_canvas_zoom_at(self, zoom, gtk_widget_get_width(GTK_WIDGET(self)) / 2.0,
                       gtk_widget_get_height(GTK_WIDGET(self)) / 2.0);
}

void
burin_canvas_centre_on(BurinCanvas *self, BurinPoint point)
{
  burin_canvas_move_to(self, point.x * self->zoom - gtk_widget_get_width(GTK_WIDGET(self)) / 2.0,
                       point.y * self->zoom - gtk_widget_get_height(GTK_WIDGET(self)) / 2.0,
                       self->zoom);
}

void
burin_canvas_fit(BurinCanvas *self, const BurinRect *area)
{
  self->zoom = MIN(1, zoom_to_fit(self, area));
  burin_canvas_centre_on(self, burin_rect_centre(area));
}

void
burin_canvas_pan(BurinCanvas *self, double dx, double dy)
{
  burin_canvas_move_to(self, self->x + dx, self->y + dy, self->zoom);
}

/* How far to scroll along one axis: a little for what is near, and to the middle for what is far.
 */
static double
distance_to_show(double start, double size, double page)
{
  double margin = MIN(COMFORT, page / 4);

  if (size > page - 2 * margin)
    return start >= 0 && start < page / 2 ? 0 : start - margin;
  if (start + size < -page / 4 || start > page * 1.25)
    return start + (size - page) / 2;
  return start < margin ? start - margin : MAX(0, start + size + margin - page);
}

void
burin_canvas_scroll_to(BurinCanvas *self, const BurinRect *rect)
{
  graphene_rect_t shown = burin_canvas_from_scene(self, rect);
  BurinRect view = burin_rect_grow(burin_canvas_get_visible_area(self), 1);
  BurinRect all = burin_scene_get_bounds(self->scene);

  if (burin_rect_contains(&view, &all))
    return;

  burin_canvas_pan(
      self,
      distance_to_show(shown.origin.x, shown.size.width, gtk_widget_get_width(GTK_WIDGET(self))),
      distance_to_show(shown.origin.y, shown.size.height, gtk_widget_get_height(GTK_WIDGET(self))));
}

BurinRect
burin_canvas_get_visible_area(BurinCanvas *self)
{
  return (BurinRect){self->x / self->zoom, self->y / self->zoom,
                     gtk_widget_get_width(GTK_WIDGET(self)) / self->zoom,
                     gtk_widget_get_height(GTK_WIDGET(self)) / self->zoom};
}

BurinPoint
burin_canvas_to_scene(BurinCanvas *self, double x, double y)
{
  return (BurinPoint){(self->x + x) / self->zoom, (self->y + y) / self->zoom};
}

graphene_rect_t
burin_canvas_from_scene(BurinCanvas *self, const BurinRect *rect)
{
  return GRAPHENE_RECT_INIT(rect->x * self->zoom - self->x, rect->y * self->zoom - self->y,
                            rect->width * self->zoom, rect->height * self->zoom);
}

BurinDocument *
burin_canvas_get_document(BurinCanvas *self)
{
  return self->document;
}

BurinScene *
burin_canvas_get_scene(BurinCanvas *self)
{
  return self->scene;
}

BurinView *
burin_canvas_get_view(BurinCanvas *self)
{
  return self->view;
}

const BurinTheme *
burin_canvas_get_theme(BurinCanvas *self)
{
  return burin_get_screen_theme();
}

static void
repaint(BurinCanvas *self)
{
  burin_canvas_request_painting(self, TRUE);
}

void
burin_canvas_set_document(BurinCanvas *self, BurinDocument *document)
{
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "typed", G_CALLBACK(burin_canvas_update), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "arranged", G_CALLBACK(burin_canvas_update), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "marks-changed", G_CALLBACK(repaint), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "reveal", G_CALLBACK(burin_canvas_reveal_selection), self,
                          G_CONNECT_SWAPPED);
  burin_canvas_init_accessible(self);
  burin_canvas_update(self);
}

static void
burin_canvas_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  BurinCanvas *self = BURIN_CANVAS(widget);

  /* Opening a side panel keeps the middle of the view in the middle. */
  self->x += self->width > 0 ? (self->width - width) / 2.0 : 0;
  /* And a bottom panel first takes the empty room above the graph. */
  if (self->y < 0 && height < self->height)
    self->y = MIN(0, self->y + (self->height - height) / 2.0);
  /* The legend takes another shape in a lower canvas. */
  if (height < self->height)
    burin_canvas_request_painting(self, TRUE);
  self->width = width;
  self->height = height;
  burin_canvas_place_view(self);
  burin_canvas_allocate_stand_ins(self);
  burin_canvas_move_to(self, self->x, self->y, self->zoom);
}

static void
set_adjustment(BurinCanvas *self, GtkOrientation axis, GtkAdjustment *adjustment)
{
  if (self->adjustments[axis] != NULL)
    g_signal_handlers_disconnect_by_data(self->adjustments[axis], self);
  g_clear_object(&self->adjustments[axis]);
  if (adjustment == NULL)
    return;
  self->adjustments[axis] = g_object_ref_sink(adjustment);
  g_signal_connect_swapped(adjustment, "value-changed", G_CALLBACK(on_scrolled), self);
}

static void
burin_canvas_set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment(BURIN_CANVAS(object), id - PROP_HADJUSTMENT, g_value_get_object(value));
}

static void
burin_canvas_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object(value, BURIN_CANVAS(object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum(value, GTK_SCROLL_MINIMUM);
}

static void
burin_canvas_dispose(GObject *object)
{
  BurinCanvas *self = BURIN_CANVAS(object);

  g_cancellable_cancel(self->laying_out);
  g_clear_object(&self->laying_out);
  g_clear_handle_id(&self->paint_source, g_source_remove);
  burin_canvas_dispose_accessible(self);
  set_adjustment(self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment(self, GTK_ORIENTATION_VERTICAL, NULL);
  g_clear_object(&self->painting.texture);
  g_clear_object(&self->legend);
  g_clear_pointer(&self->dependents, burin_marks_unref);
  g_clear_pointer(&self->misfits, g_hash_table_unref);
  g_clear_pointer(&self->moving, g_array_unref);
  g_clear_pointer(&self->scene, burin_scene_unref);
  g_clear_pointer(&self->view, burin_view_free);
  g_clear_object(&self->document);
  G_OBJECT_CLASS(burin_canvas_parent_class)->dispose(object);
}

static void
burin_canvas_class_init(BurinCanvasClass *klass)
{
  static const char *const plain[] = {"view-changed", "scene-changed", "moved", "painted"};
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  object_class->dispose = burin_canvas_dispose;
  object_class->set_property = burin_canvas_set_property;
  object_class->get_property = burin_canvas_get_property;
  widget_class->size_allocate = burin_canvas_size_allocate;
  widget_class->snapshot = burin_canvas_snapshot;
  widget_class->query_tooltip = burin_canvas_query_tooltip;
  g_object_class_override_property(object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property(object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property(object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property(object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  for (guint i = 0; i < G_N_ELEMENTS(plain); i++)
    g_signal_new(plain[i], BURIN_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
  g_signal_new("context-menu", BURIN_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  g_signal_new("wire-dropped", BURIN_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new("edit", BURIN_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               BURIN_TYPE_COMMAND);
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

/* With automatic scrollbars, each change of zoom would have the whole window laid out again. */
static void
on_parent_changed(GtkWidget *self)
{
  if (GTK_IS_SCROLLED_WINDOW(gtk_widget_get_parent(self)))
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(gtk_widget_get_parent(self)),
                                   GTK_POLICY_ALWAYS, GTK_POLICY_ALWAYS);
}

static void
burin_canvas_init(BurinCanvas *self)
{
  self->view = burin_view_new();
  self->zoom = 1;
  self->anchor = self->cursor = -1;
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  gtk_widget_add_css_class(GTK_WIDGET(self), "graph");
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
  burin_canvas_init_input(self);
  burin_canvas_init_keys(self);
  burin_canvas_clear_hover(self);
  g_signal_connect(self, "notify::parent", G_CALLBACK(on_parent_changed), NULL);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(repaint), NULL);
  g_signal_connect_object(burin_settings_get(), "changed::show-legend",
                          G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  burin_follow_screen_theme(self, G_CALLBACK(repaint));
}
