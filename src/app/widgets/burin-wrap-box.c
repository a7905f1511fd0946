/* Breaks a row of widgets into lines. */
#include "app/widgets/burin-wrap-box.h"

#define GAP 6
#define LINE_GAP 3

struct _BurinWrapBox {
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE(BurinWrapBox, burin_wrap_box, GTK_TYPE_WIDGET)

typedef struct {
  GtkWidget *end; /* the first child of the next line, or NULL */
  int spare;      /* width */
  int n_expanding;
} WrappedLine;

static GtkWidget *
skip_hidden(GtkWidget *child)
{
  while (child != NULL && !gtk_widget_should_layout(child))
    child = gtk_widget_get_next_sibling(child);
  return child;
}

static GtkWidget *
next_child(GtkWidget *child)
{
  return skip_hidden(gtk_widget_get_next_sibling(child));
}

static gboolean
expands(GtkWidget *child)
{
  return gtk_widget_compute_expand(child, GTK_ORIENTATION_HORIZONTAL);
}

static int
get_wanted_width(GtkWidget *child, int room)
{
  int least, natural;

  gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &least, &natural, NULL, NULL);
  return expands(child) ? least : MAX(least, MIN(natural, room));
}

static WrappedLine
fill_line(GtkWidget *first, int width)
{
  WrappedLine line = {.end = first, .spare = width + GAP};

  do {
    line.spare -= GAP + get_wanted_width(line.end, width);
    line.n_expanding += expands(line.end);
    line.end = next_child(line.end);
  } while (line.end != NULL && GAP + get_wanted_width(line.end, width) <= line.spare);
  return line;
}

static int
get_width_in(const WrappedLine *line, GtkWidget *child, int width)
{
  return get_wanted_width(child, width) +
         (expands(child) ? MAX(line->spare, 0) / MAX(line->n_expanding, 1) : 0);
}

static int
measure_line(GtkWidget *first, const WrappedLine *line, int width)
{
  int height = 0;

  for (GtkWidget *child = first; child != line->end; child = next_child(child)) {
    int least;

    gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, get_width_in(line, child, width), &least,
                       NULL, NULL, NULL);
    height = MAX(height, least);
  }
  return height;
}

/* Returns the height that the lines take. */
static int
lay_out(GtkWidget *self, int width, gboolean allocates)
{
  gboolean is_mirrored = gtk_widget_get_direction(self) == GTK_TEXT_DIR_RTL;
  GtkWidget *child = skip_hidden(gtk_widget_get_first_child(self));
  int y = 0;

  while (child != NULL) {
    WrappedLine line = fill_line(child, width);
    int height = measure_line(child, &line, width);

    for (int x = 0; allocates && child != line.end; child = next_child(child)) {
      int own = get_width_in(&line, child, width);

      gtk_widget_size_allocate(
          child, &(GtkAllocation){is_mirrored ? width - x - own : x, y, own, height}, -1);
      x += own + GAP;
    }
    child = line.end;
    y += height + (child != NULL ? LINE_GAP : 0);
  }
  return y;
}

static void
burin_wrap_box_measure(GtkWidget *self, GtkOrientation orientation, int for_size, int *least,
                       int *natural, int *least_baseline, int *natural_baseline)
{
  int widest = 0;
  int whole = 0;

  for (GtkWidget *child = skip_hidden(gtk_widget_get_first_child(self)); child != NULL;
       child = next_child(child)) {
    int own_least, own_natural;

    gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &own_least, &own_natural, NULL, NULL);
    widest = MAX(widest, own_least);
    whole += (whole > 0 ? GAP : 0) + own_natural;
  }
  if (orientation == GTK_ORIENTATION_VERTICAL) {
    *least = *natural = lay_out(self, for_size < 0 ? whole : for_size, FALSE);
  } else {
    *least = widest;
    *natural = whole;
  }
}

static void
burin_wrap_box_size_allocate(GtkWidget *self, int width, int height, int baseline)
{
  lay_out(self, width, TRUE);
}

static GtkSizeRequestMode
burin_wrap_box_get_request_mode(GtkWidget *self)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
burin_wrap_box_dispose(GObject *object)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child(GTK_WIDGET(object))) != NULL)
    gtk_widget_unparent(child);
  G_OBJECT_CLASS(burin_wrap_box_parent_class)->dispose(object);
}

static void
burin_wrap_box_class_init(BurinWrapBoxClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = burin_wrap_box_dispose;
  widget_class->measure = burin_wrap_box_measure;
  widget_class->size_allocate = burin_wrap_box_size_allocate;
  widget_class->get_request_mode = burin_wrap_box_get_request_mode;
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
burin_wrap_box_init(BurinWrapBox *self)
{
}
