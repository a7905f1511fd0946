/* Draws the cells of a slice that are in sight, and moves a cursor over them. */
#include "app/widgets/burin-number-grid.h"

#include "app/widgets/burin-widgets.h"
#include "charts/burin-chart-private.h"
#include "render/burin-font.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_SPOKEN_BYTES 200
#define ROW_HEIGHT 20
#define HEADER_WIDTH 70
#define LABELLED_HEADER_WIDTH 140
#define PADDING 7
#define WHEEL_CELLS 3

struct _BurinNumberGrid {
  GtkGrid parent_instance;
  GtkWidget *area;
  GtkAdjustment *places[2]; /* in cells, by direction */
  BurinSlice slice;
  const BurinAxisLabels *labels;
};

G_DEFINE_FINAL_TYPE(BurinNumberGrid, burin_number_grid, GTK_TYPE_GRID)

static int
cell_width(BurinNumberGrid *self)
{
  BurinDType dtype = self->slice.tensor != NULL ? self->slice.tensor->dtype : BURIN_DTYPE_FLOAT32;

  if (dtype == BURIN_DTYPE_STRING || burin_dtype_class(dtype) == BURIN_CLASS_COMPLEX)
    return 220;
  return burin_dtype_size(dtype) == 8 ? 140 : burin_dtype_is_float(dtype) ? 98 : 70;
}

static int
header_width(BurinNumberGrid *self)
{
  return burin_axis_labels_cover(self->labels, self->slice.axes[BURIN_DOWN]) ? LABELLED_HEADER_WIDTH
                                                                             : HEADER_WIDTH;
}

static gint64
get_place(BurinNumberGrid *self, int direction)
{
  return self->slice.axes[direction] >= 0 ? self->slice.index[self->slice.axes[direction]] : 0;
}

static gint64
get_first(BurinNumberGrid *self, int direction)
{
  return (gint64)gtk_adjustment_get_value(self->places[direction]);
}

gint64
burin_number_grid_get_cursor(BurinNumberGrid *self)
{
  if (burin_slice_get_size(&self->slice, BURIN_DOWN) == 0)
    return -1;
  return burin_slice_locate(&self->slice, get_place(self, BURIN_DOWN),
                            get_place(self, BURIN_ACROSS));
}

static void
draw_cell(BurinNumberGrid *self, const BurinSheet *sheet, gint64 flat, double right, double top)
{
  BurinTensor *tensor = self->slice.tensor;
  gboolean is_text = tensor->dtype == BURIN_DTYPE_STRING;
  double value = is_text ? 1 : burin_tensor_get_double(tensor, flat);
  double width = cell_width(self);

  if (!isfinite(value))
    burin_sheet_fill(sheet, right - width, top, width, ROW_HEIGHT, sheet->theme->error, 0.25);
  if (flat == burin_number_grid_get_cursor(self))
    burin_sheet_fill(sheet, right - width, top, width, ROW_HEIGHT, sheet->theme->accent,
                     gtk_widget_has_focus(self->area) ? 0.35 : 0.18);

  g_autoptr(GString) text = g_string_new(NULL);

  burin_tensor_append_element(tensor, flat, text);
  burin_sheet_text(sheet, text->str, is_text ? right - width + PADDING : right - PADDING,
                   top + ROW_HEIGHT / 2.0, !is_text, width - PADDING,
                   value == 0 ? sheet->theme->faint_text : sheet->theme->text);
}

/* The name that holds for a whole row or column, or NULL. */
static char *
dup_label(BurinNumberGrid *self, int direction, gint64 index)
{
  BurinSlice place = self->slice;

  if (place.axes[!direction] >= 0)
    place.index[place.axes[!direction]] = -1;
  place.index[place.axes[direction]] = index;
  return burin_axis_labels_dup(self->labels, place.index, place.axes[direction]);
}

static void
draw_index(BurinNumberGrid *self, const BurinSheet *sheet, int direction, gint64 index,
           double right, double top)
{
  g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, index);
  g_autofree char *label = dup_label(self, direction, index);
  double room = (direction == BURIN_DOWN ? header_width(self) : cell_width(self)) - PADDING;
  double middle = top + ROW_HEIGHT / 2.0;

  burin_sheet_text(sheet, text, right - PADDING, middle, 1, room, sheet->theme->faint_text);
  if (label != NULL) {
    double taken = burin_font_measure(BURIN_FONT_ROW, text) + PADDING;

    burin_sheet_text(sheet, label, right - PADDING - taken, middle, 1, room - taken,
                     sheet->theme->text);
  }
}

static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  BurinNumberGrid *self = data;
  const BurinTheme *theme = burin_get_screen_theme();
  BurinSheet sheet = {cr, theme, width, height};

  burin_sheet_fill(&sheet, 0, 0, width, height, theme->background, 1);
  burin_sheet_fill(&sheet, 0, 0, width, ROW_HEIGHT, theme->border, 0.3);
  burin_sheet_fill(&sheet, 0, ROW_HEIGHT, header_width(self), height, theme->border, 0.3);

  gint64 first_row = get_first(self, BURIN_DOWN);
  gint64 first_column = get_first(self, BURIN_ACROSS);
  gint64 n_rows =
      MIN(burin_slice_get_size(&self->slice, BURIN_DOWN) - first_row, height / ROW_HEIGHT);
  gint64 n_columns = MIN(burin_slice_get_size(&self->slice, BURIN_ACROSS) - first_column,
                         (width - header_width(self)) / cell_width(self) + 1);

  for (int column = 0; column < n_columns && self->slice.axes[BURIN_ACROSS] >= 0; column++)
    draw_index(self, &sheet, BURIN_ACROSS, first_column + column,
               header_width(self) + (column + 1) * cell_width(self), 0);
  for (int row = 0; row < n_rows; row++) {
    double top = (row + 1) * ROW_HEIGHT;
    if (self->slice.axes[BURIN_DOWN] >= 0)
      draw_index(self, &sheet, BURIN_DOWN, first_row + row, header_width(self), top);
    for (int column = 0; column < n_columns; column++)
      draw_cell(self, &sheet,
                burin_slice_locate(&self->slice, first_row + row, first_column + column),
                header_width(self) + (column + 1) * cell_width(self), top);
  }
}

/* A screen reader speaks the new name of what has the focus. */
static void
name_cursor(BurinNumberGrid *self)
{
  gint64 flat = burin_number_grid_get_cursor(self);
  g_autoptr(GString) text = g_string_new(_("Numbers"));

  if (flat >= 0) {
    g_autofree char *position = burin_tensor_dup_position(self->slice.tensor, flat);

    g_string_append_printf(text, ": %s = ", position);
    burin_tensor_append_element(self->slice.tensor, flat, text);
    for (int direction = 0; direction < 2; direction++) {
      g_autofree char *label =
          burin_axis_labels_dup(self->labels, self->slice.index, self->slice.axes[direction]);

      if (label != NULL)
        g_string_append_printf(text, ", %s", label);
    }
  }

  g_autofree char *spoken = burin_dup_shortened(text->str, MAX_SPOKEN_BYTES);

  burin_set_accessible_name(self->area, spoken);
}

static void
scroll_to_cursor(BurinNumberGrid *self)
{
  int pages[] = {gtk_widget_get_height(self->area) / ROW_HEIGHT - 1,
                 (gtk_widget_get_width(self->area) - header_width(self)) / cell_width(self)};

  for (int direction = 0; direction < 2; direction++) {
    gint64 place = get_place(self, direction);
    gint64 page = MAX(pages[direction], 1);
    gint64 size = burin_slice_get_size(&self->slice, direction);
    gint64 first = CLAMP(get_first(self, direction), place - page + 1, place);
    gtk_adjustment_configure(self->places[direction], (double)MAX(0, MIN(first, size - page)), 0,
                             (double)MAX(size, page), 1, (double)page, (double)page);
  }
  name_cursor(self);
  gtk_widget_queue_draw(self->area);
}

static void
move_cursor(BurinNumberGrid *self, gint64 row, gint64 column)
{
  if (burin_number_grid_get_cursor(self) < 0)
    return;

  const gint64 places[] = {row, column};

  for (int direction = 0; direction < 2; direction++)
    if (self->slice.axes[direction] >= 0)
      self->slice.index[self->slice.axes[direction]] =
          CLAMP(places[direction], 0, burin_slice_get_size(&self->slice, direction) - 1);
  scroll_to_cursor(self);
  g_signal_emit_by_name(self, "cursor-moved", burin_number_grid_get_cursor(self));
}

static void
activate(BurinNumberGrid *self)
{
  if (burin_number_grid_get_cursor(self) >= 0)
    g_signal_emit_by_name(self, "activated", burin_number_grid_get_cursor(self));
}

static void
on_pressed(BurinNumberGrid *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus(self->area);
  if (x < header_width(self) || y < ROW_HEIGHT)
    return;
  move_cursor(self, get_first(self, BURIN_DOWN) + (int)y / ROW_HEIGHT - 1,
              get_first(self, BURIN_ACROSS) + ((int)x - header_width(self)) / cell_width(self));
  if (n_presses == 2)
    activate(self);
}

static void
copy_cell(BurinNumberGrid *self)
{
  g_autoptr(GString) text = g_string_new(NULL);

  if (burin_number_grid_get_cursor(self) >= 0)
    burin_tensor_append_element(self->slice.tensor, burin_number_grid_get_cursor(self), text);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(self->area), text->str);
}

static gboolean
on_key(BurinNumberGrid *self, guint key, guint code, GdkModifierType modifiers)
{
  gint64 page = (gint64)gtk_adjustment_get_page_size(self->places[BURIN_DOWN]);

  const struct {
    guint key;
    gint64 down;
    gint64 across;
  } moves[] = {
      {GDK_KEY_Up, -1},
      {GDK_KEY_Down, 1},
      {GDK_KEY_Left, 0, -1},
      {GDK_KEY_Right, 0, 1},
      {GDK_KEY_Page_Up, -page},
      {GDK_KEY_Page_Down, page},
      {GDK_KEY_Home, -BURIN_MAX_ELEMENTS, -BURIN_MAX_ELEMENTS},
      {GDK_KEY_End, BURIN_MAX_ELEMENTS, BURIN_MAX_ELEMENTS},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(moves); i++) {
    if (moves[i].key == key) {
      move_cursor(self, get_place(self, BURIN_DOWN) + moves[i].down,
                  get_place(self, BURIN_ACROSS) + moves[i].across);
      return GDK_EVENT_STOP;
    }
  }
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    activate(self);
  else if (key == GDK_KEY_c && modifiers & GDK_CONTROL_MASK)
    copy_cell(self);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gboolean
on_scroll(BurinNumberGrid *self, double dx, double dy, GtkEventController *controller)
{
  gboolean swaps = gtk_event_controller_get_current_event_state(controller) & GDK_SHIFT_MASK;
  const double distances[] = {(swaps ? dx : dy) * WHEEL_CELLS, swaps ? dy : dx};

  for (int direction = 0; direction < 2; direction++)
    gtk_adjustment_set_value(self->places[direction],
                             gtk_adjustment_get_value(self->places[direction]) +
                                 distances[direction]);
  return GDK_EVENT_STOP;
}

void
burin_number_grid_set_slice(BurinNumberGrid *self, const BurinSlice *slice)
{
  g_autoptr(BurinTensor) old = self->slice.tensor;

  self->slice = slice != NULL ? *slice : (BurinSlice){NULL, {-1, -1}};
  if (self->slice.tensor != NULL)
    burin_tensor_ref(self->slice.tensor);
  scroll_to_cursor(self);
}

void
burin_number_grid_set_labels(BurinNumberGrid *self, const BurinAxisLabels *labels)
{
  self->labels = labels;
}

const BurinSlice *
burin_number_grid_get_slice(BurinNumberGrid *self)
{
  return &self->slice;
}

static void
burin_number_grid_finalize(GObject *object)
{
  g_clear_pointer(&BURIN_NUMBER_GRID(object)->slice.tensor, burin_tensor_unref);
  G_OBJECT_CLASS(burin_number_grid_parent_class)->finalize(object);
}

static void
burin_number_grid_class_init(BurinNumberGridClass *klass)
{
  static const char *const signals[] = {"cursor-moved", "activated"};

  G_OBJECT_CLASS(klass)->finalize = burin_number_grid_finalize;
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], BURIN_TYPE_NUMBER_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_INT64);
}

static void
add_controller(BurinNumberGrid *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped(controller, signal, callback, self);
  gtk_widget_add_controller(self->area, controller);
}

static void
redraw_on(BurinNumberGrid *self, gpointer source, const char *signal)
{
  g_signal_connect_object(source, signal, G_CALLBACK(gtk_widget_queue_draw), self->area,
                          G_CONNECT_SWAPPED);
}

static void
burin_number_grid_init(BurinNumberGrid *self)
{
  self->slice = (BurinSlice){NULL, {-1, -1}};
  self->area = g_object_new(GTK_TYPE_DRAWING_AREA, "hexpand", TRUE, "vexpand", TRUE, "focusable",
                            TRUE, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  burin_set_accessible_name(self->area, _("Numbers"));
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->area), draw, self, NULL);
  gtk_grid_attach(GTK_GRID(self), self->area, 0, 0, 1, 1);
  for (int direction = 0; direction < 2; direction++) {
    GtkOrientation orientation =
        direction == BURIN_DOWN ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL;
    self->places[direction] = gtk_adjustment_new(0, 0, 1, 1, 1, 1);
    gtk_grid_attach(GTK_GRID(self), gtk_scrollbar_new(orientation, self->places[direction]),
                    direction == BURIN_DOWN, direction == BURIN_ACROSS, 1, 1);
    redraw_on(self, self->places[direction], "value-changed");
  }

  redraw_on(self, self->area, "notify::has-focus");
  burin_follow_screen_theme(self->area, G_CALLBACK(gtk_widget_queue_draw));
  g_signal_connect_swapped(self->area, "resize", G_CALLBACK(scroll_to_cursor), self);
  add_controller(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
  add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
  add_controller(self,
                 gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES |
                                                 GTK_EVENT_CONTROLLER_SCROLL_DISCRETE),
                 "scroll", G_CALLBACK(on_scroll));
}
