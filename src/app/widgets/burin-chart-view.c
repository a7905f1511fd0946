/* Draws a chart in the window's theme, and passes the pointer and the keys on to it. */
#include "app/widgets/burin-chart-view.h"

#include "app/widgets/burin-widgets.h"
#include "charts/burin-chart-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define ZOOM_STEP 1.3
#define PAN_STEP 0.1
#define LONGEST_CLICK 4
#define N_PAGES 10 /* that Page Down takes to cross a chart */
#define RING_RADIUS 6
#define CAPTION_PADDING 5
#define MAX_CAPTION_BYTES 300

struct _BurinChartView {
  GtkDrawingArea parent_instance;
  BurinChart *chart;
  double pointer_x;
  double dragged;
  gint64 spot; /* that the keyboard is on, or -1 */
};

G_DEFINE_FINAL_TYPE(BurinChartView, burin_chart_view, GTK_TYPE_DRAWING_AREA)

static BurinSheet
make_sheet(BurinChartView *self, cairo_t *cr)
{
  return (BurinSheet){cr, burin_get_screen_theme(), gtk_widget_get_width(GTK_WIDGET(self)),
                      gtk_widget_get_height(GTK_WIDGET(self))};
}

/* Its text is valid UTF-8. */
static BurinSpot
dup_spot(BurinChartView *self)
{
  BurinSheet sheet = make_sheet(self, NULL);
  BurinSpot spot = self->chart->describe_spot(self->chart, &sheet, self->spot);
  g_autofree char *text = spot.text;

  spot.text = burin_dup_shortened(text, MAX_CAPTION_BYTES);
  return spot;
}

/* What a tooltip is to the pointer. */
static void
draw_spot(BurinChartView *self, const BurinSheet *sheet)
{
  BurinSpot spot = dup_spot(self);
  g_autofree char *text = g_strdelimit(spot.text, "\n", ' ');
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
  int text_width, text_height;

  pango_layout_set_width(layout, (int)(sheet->width - 2 * CAPTION_PADDING) * PANGO_SCALE);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_get_pixel_size(layout, &text_width, &text_height);

  double width = text_width + 2 * CAPTION_PADDING;
  double height = text_height + CAPTION_PADDING;
  double left = CLAMP(spot.x - width / 2, 0, MAX(sheet->width - width, 0));
  double below = spot.y + 2 * RING_RADIUS;
  double top = below + height <= sheet->height ? below : spot.y - 2 * RING_RADIUS - height;

  cairo_new_path(sheet->cr);
  cairo_arc(sheet->cr, spot.x, spot.y, RING_RADIUS, 0, 2 * G_PI);
  burin_colour_use(sheet->cr, sheet->theme->background, 1);
  cairo_set_line_width(sheet->cr, 4);
  cairo_stroke_preserve(sheet->cr);
  burin_colour_use(sheet->cr, sheet->theme->text, 1);
  cairo_set_line_width(sheet->cr, 2);
  cairo_stroke(sheet->cr);
  burin_sheet_fill(sheet, left, top, width, height, sheet->theme->text, 0.9);
  burin_colour_use(sheet->cr, sheet->theme->background, 1);
  cairo_move_to(sheet->cr, left + CAPTION_PADDING, top + CAPTION_PADDING / 2.0);
  pango_cairo_show_layout(sheet->cr, layout);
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
  if (self->spot >= 0 && gtk_widget_is_focus(GTK_WIDGET(self)))
    draw_spot(self, &sheet);
}

static char *
pick(BurinChartView *self, double x, double y, gint64 *target)
{
  BurinSheet sheet = make_sheet(self, NULL);

  *target = -1;
  return self->chart != NULL ? burin_chart_pick(self->chart, &sheet, x, y, target) : NULL;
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

static void
bring_into_sight(BurinChartView *self, const BurinSpot *spot)
{
  GtkWidget *viewport = gtk_widget_get_parent(GTK_WIDGET(self));
  double range = self->chart->to - self->chart->from;

  if (self->chart->zooms && (spot->place < self->chart->from || spot->place > self->chart->to))
    burin_chart_pan(self->chart, (spot->place - self->chart->from) / range - 0.5);
  if (GTK_IS_VIEWPORT(viewport))
    gtk_adjustment_clamp_page(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(viewport)),
                              spot->y - 2 * BURIN_CHART_LINE, spot->y + 2 * BURIN_CHART_LINE);
}

static void
go_to_spot(BurinChartView *self, gint64 index)
{
  self->spot = CLAMP(index, 0, self->chart->n_spots - 1);

  BurinSpot spot = dup_spot(self);
  g_autofree char *text = g_strdelimit(spot.text, "\n", ' ');

  bring_into_sight(self, &spot);
  /* A screen reader speaks the new name of what has the focus. */
  burin_set_accessible_name(self, text);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* How many spots @key goes forward; 0 if it is no such key. */
static gint64
get_stride(const BurinChart *chart, guint key)
{
  gint64 row = MAX(chart->spots_per_row, 1);
  gint64 page = MAX(chart->n_spots / row / N_PAGES, 1) * row;

  return (key == GDK_KEY_Right) - (key == GDK_KEY_Left) +
         ((key == GDK_KEY_Down) - (key == GDK_KEY_Up)) * row +
         ((key == GDK_KEY_Page_Down) - (key == GDK_KEY_Page_Up)) * page;
}

static void
pick_spot(BurinChartView *self)
{
  BurinSpot spot = dup_spot(self);

  g_free(spot.text);
  if (spot.target >= 0)
    g_signal_emit_by_name(self, "picked", spot.target);
}

static gboolean
on_key(BurinChartView *self, guint key, guint code, GdkModifierType state)
{
  if (self->chart == NULL || self->chart->n_spots == 0 ||
      (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return GDK_EVENT_PROPAGATE;

  gboolean is_zoomed = self->chart->to - self->chart->from < 1;
  gint64 stride = get_stride(self->chart, key);

  if (is_zoomed && (key == GDK_KEY_Left || key == GDK_KEY_Right))
    return move(self, 1, 0, key == GDK_KEY_Left ? -PAN_STEP : PAN_STEP);
  if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus)
    return move(self, key == GDK_KEY_minus ? 1 / ZOOM_STEP : ZOOM_STEP, 0.5, 0);
  if (key == GDK_KEY_Home || key == GDK_KEY_End)
    go_to_spot(self, key == GDK_KEY_Home ? 0 : self->chart->n_spots);
  else if (stride != 0)
    go_to_spot(self, self->spot < 0 ? 0 : self->spot + stride);
  else if (self->spot >= 0 &&
           (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space))
    pick_spot(self);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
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
  self->spot = -1;
  gtk_widget_set_focusable(GTK_WIDGET(self), chart != NULL);
  burin_set_accessible_name(self, chart != NULL ? chart->title : _("Chart"));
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
  gtk_widget_add_css_class(GTK_WIDGET(self), "chart");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 _("The arrows read its figures, and Enter goes to one."), -1);
  burin_chart_view_take(self, NULL);
  g_signal_connect(self, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
  add_controller(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
  add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
  add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                 "scroll", G_CALLBACK(on_scroll));
  g_signal_connect_swapped(
      add_controller(self, gtk_gesture_drag_new(), "drag-update", G_CALLBACK(on_drag)), "drag-end",
      G_CALLBACK(on_release), self);
  burin_follow_screen_theme(self, G_CALLBACK(gtk_widget_queue_draw));
}
