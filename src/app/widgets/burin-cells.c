/* The widgets inside the rows of a BurinTable, and the factory that binds them to rows. */
#include "app/widgets/burin-cells.h"

#include "app/widgets/burin-table-column.h"
#include "app/widgets/burin-widgets.h"
#include "render/burin-font.h"

#define INDENT 14
#define MAX_CELL_CHARS 400
#define FAINT_ALPHA 0x9800
#define HIGH_CONTRAST_ALPHA 0xe600

typedef struct {
  GPtrArray *columns;
  guint first;
  guint count;
} ColumnRange;

struct _BurinCells {
  GtkBox parent_instance;

  GtkListItem *item; /* not owned; NULL unless it is bound */
  guint first;
  guint count;
  gboolean ends_row;
  GtkWidget *icon;   /* NULL unless it starts the row */
  GtkWidget *button; /* made when a row first has one */
  GtkInscription *texts[BURIN_MAX_COLUMNS];
};

G_DEFINE_FINAL_TYPE(BurinCells, burin_cells, GTK_TYPE_BOX)

guint
burin_cells_get_position(BurinCells *self)
{
  return self->item != NULL ? gtk_list_item_get_position(self->item) : GTK_INVALID_LIST_POSITION;
}

static void
on_icon_pressed(BurinCells *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "table.click-icon", "u",
                             burin_cells_get_position(self));
}

static void
on_button_clicked(BurinCells *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "table.click-button", "u",
                             burin_cells_get_position(self));
}

static void
show_text(GtkInscription *cell, const BurinRowContent *content, guint column)
{
  const char *text = content->cells[column];
  const char *note = column == 0 ? content->note : NULL;
  g_autofree char *start = burin_text_for_display(text != NULL ? text : "", MAX_CELL_CHARS);
  g_autofree char *end = burin_text_for_display(note != NULL ? note : "", MAX_CELL_CHARS);
  g_autofree char *whole = g_strconcat(start, note != NULL ? "  " : "", end, NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoAttribute *faint = pango_attr_foreground_alpha_new(
      burin_get_screen_theme()->high_contrast ? HIGH_CONTRAST_ALPHA : FAINT_ALPHA);
  PangoAttrList *current = gtk_inscription_get_attributes(cell);

  faint->start_index = content->faint ? 0 : strlen(start);
  pango_attr_list_insert(attributes, faint);
  if (content->bold) {
    PangoAttribute *bold = pango_attr_weight_new(PANGO_WEIGHT_BOLD);

    bold->end_index = strlen(start);
    pango_attr_list_insert(attributes, bold);
  }
  gtk_inscription_set_text(cell, whole);
  if (current == NULL || !pango_attr_list_equal(current, attributes))
    gtk_inscription_set_attributes(cell, attributes);
}

static void
show_icon(BurinCells *self, const BurinRowContent *content)
{
  gtk_widget_set_margin_start(self->icon, content->indent * INDENT);
  if (g_strcmp0(gtk_image_get_icon_name(GTK_IMAGE(self->icon)), content->icon) != 0)
    gtk_image_set_from_icon_name(GTK_IMAGE(self->icon), content->icon);
  if (content->icon_class != NULL)
    gtk_widget_set_css_classes(self->icon, (const char *[]){content->icon_class, NULL});
}

static void
show_button(BurinCells *self, const char *label)
{
  if (self->button == NULL && label != NULL) {
    self->button = gtk_button_new();
    gtk_widget_add_css_class(self->button, "small");
    g_signal_connect_swapped(self->button, "clicked", G_CALLBACK(on_button_clicked), self);
    gtk_box_append(GTK_BOX(self), self->button);
  }
  if (label != NULL)
    gtk_button_set_label(GTK_BUTTON(self->button), label);
  if (self->button != NULL)
    gtk_widget_set_visible(self->button, label != NULL);
}

/* GTK's own widget for the row is what takes the focus. */
static GtkWidget *
find_row(BurinCells *self)
{
  GtkWidget *row = GTK_WIDGET(self);

  while (gtk_widget_get_parent(row) != NULL && !g_str_equal(gtk_widget_get_css_name(row), "row"))
    row = gtk_widget_get_parent(row);
  return row;
}

static void
show_row(BurinCells *self, BurinTableRow *row)
{
  const BurinRowContent *content = burin_table_row_get_content(row);

  if (self->icon != NULL) {
    g_autofree char *text = burin_table_row_dup_text(row);

    burin_set_accessible_name(find_row(self), text);
    show_icon(self, content);
  }
  for (guint i = 0; i < self->count; i++)
    show_text(self->texts[i], content, self->first + i);
  if (self->ends_row)
    show_button(self, content->button);
}

static void
on_setup(GtkListItemFactory *factory, GtkListItem *item, const ColumnRange *range)
{
  BurinCells *self = g_object_new(BURIN_TYPE_CELLS, "spacing", 4, NULL);

  self->first = range->first;
  self->count = range->count;
  self->ends_row = range->first + range->count == range->columns->len;
  if (range->first == 0) {
    GtkGesture *click = gtk_gesture_click_new();

    self->icon = gtk_image_new();
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_icon_pressed), self);
    gtk_widget_add_controller(self->icon, GTK_EVENT_CONTROLLER(click));
    gtk_box_append(GTK_BOX(self), self->icon);
  }
  for (guint i = 0; i < range->count; i++) {
    const BurinTableColumn *column = range->columns->pdata[range->first + i];
    GtkInscription *text = GTK_INSCRIPTION(gtk_inscription_new(NULL));

    gtk_inscription_set_nat_chars(text, column->chars);
    gtk_inscription_set_xalign(text, column->numeric ? 1 : 0);
    gtk_inscription_set_text_overflow(text, GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END);
    gtk_widget_set_hexpand(GTK_WIDGET(text), column->chars == 0 || range->count == 1);
    gtk_widget_set_valign(GTK_WIDGET(text), GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(text));
    self->texts[i] = text;
  }
  gtk_list_item_set_child(item, GTK_WIDGET(self));
}

static void
on_bind(GtkListItemFactory *factory, GtkListItem *item)
{
  BurinCells *self = BURIN_CELLS(gtk_list_item_get_child(item));
  BurinTableRow *row = gtk_list_item_get_item(item);

  self->item = item;
  BURIN_FOLLOW(row, "changed", show_row, self);
  show_row(self, row);
}

static void
on_unbind(GtkListItemFactory *factory, GtkListItem *item)
{
  BurinCells *self = BURIN_CELLS(gtk_list_item_get_child(item));

  self->item = NULL;
  g_signal_handlers_disconnect_by_data(gtk_list_item_get_item(item), self);
  /* GTK 4.8 does not free these with the inscription. */
  for (guint i = 0; i < self->count; i++)
    gtk_inscription_set_attributes(self->texts[i], NULL);
}

static void
free_range(gpointer data, GClosure *closure)
{
  ColumnRange *range = data;

  g_ptr_array_unref(range->columns);
  g_free(range);
}

GtkListItemFactory *
burin_cells_factory_new(GPtrArray *columns, guint first, guint count)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  ColumnRange *range = g_new(ColumnRange, 1);

  *range = (ColumnRange){.columns = g_ptr_array_ref(columns), .first = first, .count = count};
  g_signal_connect_data(factory, "setup", G_CALLBACK(on_setup), range, free_range, 0);
  g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
  g_signal_connect(factory, "unbind", G_CALLBACK(on_unbind), NULL);
  return factory;
}

static void
burin_cells_class_init(BurinCellsClass *klass)
{
}

static void
burin_cells_init(BurinCells *self)
{
}
