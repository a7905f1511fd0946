/* Draws a chart in the window's theme, and passes the pointer and the keys on to it. */
#include "app/widgets/burin-chart-view.h"

#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define ZOOM_STEP 1.3
#define PAN_STEP 0.1
#define LONGEST_CLICK 4

struct _BurinChartView {
  GtkDrawingArea parent_instance;
  BurinChart *chart;
  double pointer_x;
  double dragged;
};

G_DEFINE_FINAL_TYPE(BurinChartView, burin_chart_view, GTK_TYPE_DRAWING_AREA)

static BurinSheet
make_sheet(BurinChartView *self, cairo_t *cr)
{
  return (BurinSheet){
      cr, burin_theme_get(adw_style_manager_get_dark(adw_style_manager_get_default())),
      gtk_widget_get_width(GTK_WIDGET(self)), gtk_widget_get_height(GTK_WIDGET(self))};
}

static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  BurinChartView *self = BURIN_CHART_VIEW(area);
  BurinSheet sheet = make_sheet(self, cr);

  burin_colour_use(cr, sheet.theme->background, 1);
  cairo_paint(cr);
  if (self->chart != NULL)
    self->chart->draw(self->chart, &sheet);
}

static char *
pick(BurinChartView *self, double x, double y, gint64 *target)
{
  BurinSheet sheet = make_sheet(self, NULL);

  *target = -1;
  return self->chart != NULL ? self->chart->pick(self->chart, &sheet, x, y, target) : NULL;
}

static gboolean
query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  gint64 target;
  g_autofree char *tip = by_keyboard ? NULL : pick(BURIN_CHART_VIEW(widget), x, y, &target);
  g_autofree char *valid = tip != NULL ? g_utf8_make_valid(tip, -1) : NULL;

  gtk_tooltip_set_text(tooltip, valid);
  return valid != NULL;
}

static gboolean
move(BurinChartView *self, double zoom, double at, double pan)
{
  if (self->chart == NULL || !self->chart->zooms)
    return FALSE;
  burin_chart_zoom(self->chart, zoom, at);
  burin_chart_pan(self->chart, pan);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  return TRUE;
}

static void
on_motion(BurinChartView *self, double x, double y)
{
  self->pointer_x = x;
}

static gboolean
on_scroll(BurinChartView *self, double dx, double dy)
{
  return move(self, pow(ZOOM_STEP, -dy), self->pointer_x / gtk_widget_get_width(GTK_WIDGET(self)),
              dx * PAN_STEP);
}

static gboolean
on_key(BurinChartView *self, guint key)
{
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    return move(self, 1, 0, key == GDK_KEY_Left ? -PAN_STEP : PAN_STEP);
  if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus)
    return move(self, key == GDK_KEY_minus ? 1 / ZOOM_STEP : ZOOM_STEP, 0.5, 0);
  return FALSE;
}

static void
on_drag(BurinChartView *self, double dx, double dy)
{
  move(self, 1, 0, (self->dragged - dx) / gtk_widget_get_width(GTK_WIDGET(self)));
  self->dragged = dx;
}

static void
on_release(BurinChartView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x;
  double y;
  gint64 target;

  self->dragged = 0;
  if (!gtk_gesture_drag_get_start_point(gesture, &x, &y) || hypot(dx, dy) > LONGEST_CLICK)
    return;
  if (self->chart != NULL && self->chart->zooms)
    gtk_widget_grab_focus(GTK_WIDGET(self));
  g_free(pick(self, x, y, &target));
  if (target >= 0)
    g_signal_emit_by_name(self, "picked", target);
}

void
burin_chart_view_take(BurinChartView *self, BurinChart *chart)
{
  g_clear_pointer(&self->chart, burin_chart_free);
  self->chart = chart;
  gtk_drawing_area_set_content_height(GTK_DRAWING_AREA(self), chart ? (int)chart->height : 0);
  gtk_widget_set_focusable(GTK_WIDGET(self), chart != NULL && chart->zooms);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

BurinChart *
burin_chart_view_get_chart(BurinChartView *self)
{
  return self->chart;
}

void
burin_chart_view_select(BurinChartView *self, gint64 target)
{
  if (self->chart != NULL)
    self->chart->selected = target;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void
burin_chart_view_pass_on_state(BurinChartView *self, BurinChart *chart)
{
  chart->from = self->chart->from;
  chart->to = self->chart->to;
  chart->selected = self->chart->selected;
}

static void
burin_chart_view_finalize(GObject *object)
{
  g_clear_pointer(&BURIN_CHART_VIEW(object)->chart, burin_chart_free);
  G_OBJECT_CLASS(burin_chart_view_parent_class)->finalize(object);
}

static void
burin_chart_view_class_init(BurinChartViewClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_chart_view_finalize;
  GTK_WIDGET_CLASS(klass)->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new("picked", BURIN_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_INT64);
}

static gpointer
add_controller(BurinChartView *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped(controller, signal, callback, self);
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

static void
burin_chart_view_init(BurinChartView *self)
{
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  burin_set_accessible_name(self, _("Chart"));
  add_controller(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
  add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
  add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                 "scroll", G_CALLBACK(on_scroll));
  g_signal_connect_swapped(
      add_controller(self, gtk_gesture_drag_new(), "drag-update", G_CALLBACK(on_drag)), "drag-end",
      G_CALLBACK(on_release), self);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}
