#include "app/widgets/burin-rows.h"

#include "app/widgets/burin-widgets.h"
#include "render/burin-font.h"

#define INDENT 14
#define MAX_CELL_CHARS 400
#define MAX_TOOLTIP_BYTES 1000
#define FAINT_ALPHA 0x9800

/* A list model of blank items: rows are told apart by position alone. */
#define BURIN_TYPE_BLANKS (burin_blanks_get_type())
G_DECLARE_FINAL_TYPE(BurinBlanks, burin_blanks, BURIN, BLANKS, GObject)

struct _BurinBlanks {
  GObject parent_instance;
  guint count;
};

static GType
blanks_get_item_type(GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
blanks_get_n_items(GListModel *model)
{
  return BURIN_BLANKS(model)->count;
}

static gpointer
blanks_get_item(GListModel *model, guint position)
{
  return position < BURIN_BLANKS(model)->count ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void
blanks_init_model(GListModelInterface *iface)
{
  iface->get_item_type = blanks_get_item_type;
  iface->get_n_items = blanks_get_n_items;
  iface->get_item = blanks_get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(BurinBlanks, burin_blanks, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, blanks_init_model))

static void
burin_blanks_class_init(BurinBlanksClass *klass)
{
}

static void
burin_blanks_init(BurinBlanks *self)
{
}

struct _BurinRows {
  AdwBin parent_instance;

  const BurinColumn *columns;
  guint n_columns;
  BurinRowFunc fill;
  gpointer data;

  BurinBlanks *blanks;
  GtkSingleSelection *selection;
  GtkWidget *view, *placeholder;
  GHashTable *bound; /* of GtkListItem */
  gboolean quiet;
};

G_DEFINE_FINAL_TYPE(BurinRows, burin_rows, ADW_TYPE_BIN)

static void
clear_content(BurinRowContent *content)
{
  for (int i = 0; i < BURIN_MAX_COLUMNS; i++)
    g_free(content->cells[i]);
  g_free(content->note);
  g_free(content->tooltip);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinRowContent, clear_content)

static char *
dup_row_text(const BurinRowContent *content)
{
  g_autoptr(GString) text = g_string_new(content->cells[0]);

  if (content->note != NULL)
    g_string_append_printf(text, " %s", content->note);
  for (int i = 1; i < BURIN_MAX_COLUMNS && content->cells[i] != NULL; i++)
    g_string_append_printf(text, ", %s", content->cells[i]);
  return burin_text_for_display(text->str, MAX_CELL_CHARS);
}

char *
burin_rows_dup_text(BurinRows *self, guint position)
{
  g_auto(BurinRowContent) content = {0};

  self->fill(self->data, position, &content);
  return dup_row_text(&content);
}

static void
set_cell(GtkInscription *cell, const char *text, const char *note, const BurinRowContent *content)
{
  g_autofree char *start = burin_text_for_display(text != NULL ? text : "", MAX_CELL_CHARS);
  g_autofree char *end = burin_text_for_display(note != NULL ? note : "", MAX_CELL_CHARS);
  g_autofree char *whole = g_strconcat(start, note != NULL ? "  " : "", end, NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoAttribute *faint = pango_attr_foreground_alpha_new(FAINT_ALPHA);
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
emit_for_item(GtkListItem *item, const char *signal)
{
  g_signal_emit_by_name(gtk_widget_get_ancestor(gtk_list_item_get_child(item), BURIN_TYPE_ROWS),
                        signal, gtk_list_item_get_position(item));
}

static void
on_button_clicked(GtkListItem *item)
{
  emit_for_item(item, "button-clicked");
}

static void
on_icon_pressed(GtkGesture *gesture, int n_presses, double x, double y, GtkListItem *item)
{
  emit_for_item(item, "icon-clicked");
}

static void
set_button(GtkListItem *item, GtkWidget *button, const char *label)
{
  if (button == NULL && label != NULL) {
    button = gtk_button_new();
    gtk_widget_add_css_class(button, "small");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_button_clicked), item);
    gtk_box_append(GTK_BOX(gtk_list_item_get_child(item)), button);
  }
  if (label != NULL)
    gtk_button_set_label(GTK_BUTTON(button), label);
  if (button != NULL)
    gtk_widget_set_visible(button, label != NULL);
}

static void
fill_item(BurinRows *self, GtkListItem *item)
{
  GtkWidget *box = gtk_list_item_get_child(item), *icon = gtk_widget_get_first_child(box);
  GtkWidget *cell = gtk_widget_get_next_sibling(icon);
  g_auto(BurinRowContent) content = {0};

  if (gtk_list_item_get_position(item) >= self->blanks->count)
    return;
  self->fill(self->data, gtk_list_item_get_position(item), &content);

  g_autofree char *text = dup_row_text(&content);

  gtk_widget_set_margin_start(icon, content.indent * INDENT);
  if (g_strcmp0(gtk_image_get_icon_name(GTK_IMAGE(icon)), content.icon) != 0)
    gtk_image_set_from_icon_name(GTK_IMAGE(icon), content.icon);
  if (content.icon_class != NULL)
    gtk_widget_set_css_classes(icon, (const char *[]){content.icon_class, NULL});
  burin_set_accessible_name(box, text);
  for (guint i = 0; i < self->n_columns; i++, cell = gtk_widget_get_next_sibling(cell))
    set_cell(GTK_INSCRIPTION(cell), content.cells[i], i == 0 ? content.note : NULL, &content);
  set_button(item, cell, content.button);
}

static void
on_setup(BurinRows *self, GtkListItem *item)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4), *icon = gtk_image_new();
  GtkGesture *click = gtk_gesture_click_new();

  g_signal_connect(click, "pressed", G_CALLBACK(on_icon_pressed), item);
  gtk_widget_add_controller(icon, GTK_EVENT_CONTROLLER(click));
  gtk_box_append(GTK_BOX(box), icon);
  for (guint i = 0; i < self->n_columns; i++) {
    const BurinColumn *column = &self->columns[i];

    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_INSCRIPTION, "hexpand", column->width == 0, "nat-chars",
                                column->width, "xalign", column->numeric ? 1.0 : 0.0, "valign",
                                GTK_ALIGN_CENTER, "text-overflow",
                                GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL));
  }
  gtk_list_item_set_child(item, box);
}

static void
on_bind(BurinRows *self, GtkListItem *item)
{
  g_hash_table_add(self->bound, item);
  fill_item(self, item);
}

static void
on_unbind(BurinRows *self, GtkListItem *item)
{
  g_hash_table_remove(self->bound, item);
  /* GTK 4.8 does not free these with the cell. */
  for (GtkWidget *cell = gtk_widget_get_first_child(gtk_list_item_get_child(item)); cell != NULL;
       cell = gtk_widget_get_next_sibling(cell))
    if (GTK_IS_INSCRIPTION(cell))
      gtk_inscription_set_attributes(GTK_INSCRIPTION(cell), NULL);
}

static void
on_selected(BurinRows *self)
{
  if (!self->quiet && burin_rows_get_selected(self) >= 0)
    g_signal_emit_by_name(self, "picked", burin_rows_get_selected(self));
}

static void
on_activated(BurinRows *self, guint position)
{
  g_signal_emit_by_name(self, "activated", position);
}

void
burin_rows_set_count(BurinRows *self, guint count)
{
  guint old = self->blanks->count, common = MIN(old, count);
  GHashTableIter iter;
  gpointer item;

  self->blanks->count = count;
  g_hash_table_iter_init(&iter, self->bound);
  while (g_hash_table_iter_next(&iter, &item, NULL))
    fill_item(self, item);
  self->quiet = TRUE;
  if (old != count)
    g_list_model_items_changed(G_LIST_MODEL(self->blanks), common, old - common, count - common);
  self->quiet = FALSE;
  gtk_widget_set_visible(self->placeholder, count == 0);
}

guint
burin_rows_get_count(BurinRows *self)
{
  return self->blanks->count;
}

void
burin_rows_select(BurinRows *self, int position)
{
  if (position == burin_rows_get_selected(self) || position >= (int)self->blanks->count)
    return;
  self->quiet = TRUE;
  gtk_single_selection_set_selected(self->selection,
                                    position < 0 ? GTK_INVALID_LIST_POSITION : (guint)position);
  self->quiet = FALSE;
  if (position >= 0)
    gtk_widget_activate_action(self->view, "list.scroll-to-item", "u", position);
}

int
burin_rows_get_selected(BurinRows *self)
{
  guint position = gtk_single_selection_get_selected(self->selection);

  return position == GTK_INVALID_LIST_POSITION ? -1 : (int)position;
}

int
burin_rows_get_position_at(BurinRows *self, double x, double y)
{
  GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init(&iter, self->bound);
  while (picked != NULL && g_hash_table_iter_next(&iter, &item, NULL)) {
    GtkWidget *row = gtk_widget_get_parent(gtk_list_item_get_child(item));
    if (picked == row || gtk_widget_is_ancestor(picked, row))
      return gtk_list_item_get_position(item);
  }
  return -1;
}

void
burin_rows_activate_on_click(BurinRows *self)
{
  gtk_list_view_set_single_click_activate(GTK_LIST_VIEW(self->view), TRUE);
}

void
burin_rows_set_placeholder(BurinRows *self, const char *text)
{
  gtk_label_set_text(GTK_LABEL(self->placeholder), text);
}

BurinRows *
burin_rows_new(const char *name, const BurinColumn *columns, guint n_columns, BurinRowFunc fill,
               gpointer user_data)
{
  static const BurinColumn one_column;
  BurinRows *self = g_object_new(BURIN_TYPE_ROWS, NULL);

  self->columns = columns != NULL ? columns : &one_column;
  self->n_columns = MAX(n_columns, 1);
  self->fill = fill;
  self->data = user_data;
  burin_set_accessible_name(self->view, name);
  return self;
}

/* Setting a tooltip on each row would ask the display server for the pointer each time. */
static gboolean
burin_rows_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  BurinRows *self = BURIN_ROWS(widget);
  int position = keyboard ? burin_rows_get_selected(self) : burin_rows_get_position_at(self, x, y);
  g_auto(BurinRowContent) content = {0};

  if (position >= 0)
    self->fill(self->data, position, &content);
  if (content.tooltip == NULL)
    return FALSE;

  g_autofree char *text =
      g_utf8_make_valid(content.tooltip, strnlen(content.tooltip, MAX_TOOLTIP_BYTES));

  gtk_tooltip_set_text(tooltip, text);
  gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 40, y - 6, 80, 12});
  return TRUE;
}

static gboolean
burin_rows_grab_focus(GtkWidget *widget)
{
  return gtk_widget_child_focus(BURIN_ROWS(widget)->view, GTK_DIR_TAB_FORWARD);
}

static void
burin_rows_finalize(GObject *object)
{
  g_hash_table_unref(BURIN_ROWS(object)->bound);
  G_OBJECT_CLASS(burin_rows_parent_class)->finalize(object);
}

static void
burin_rows_class_init(BurinRowsClass *klass)
{
  static const char *const signals[] = {"picked", "activated", "icon-clicked", "button-clicked"};

  G_OBJECT_CLASS(klass)->finalize = burin_rows_finalize;
  GTK_WIDGET_CLASS(klass)->query_tooltip = burin_rows_query_tooltip;
  GTK_WIDGET_CLASS(klass)->grab_focus = burin_rows_grab_focus;
  for (guint i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], BURIN_TYPE_ROWS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_UINT);
}

static void
burin_rows_init(BurinRows *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  GtkWidget *overlay = gtk_overlay_new();

  self->bound = g_hash_table_new(NULL, NULL);
  self->blanks = g_object_new(BURIN_TYPE_BLANKS, NULL);
  self->selection = gtk_single_selection_new(G_LIST_MODEL(self->blanks));
  g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  g_signal_connect_object(factory, "setup", G_CALLBACK(on_setup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(factory, "bind", G_CALLBACK(on_bind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(factory, "unbind", G_CALLBACK(on_unbind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->selection, "notify::selected", G_CALLBACK(on_selected), self,
                          G_CONNECT_SWAPPED);
  self->view = gtk_list_view_new(GTK_SELECTION_MODEL(self->selection), factory);
  g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activated), self);
  gtk_widget_add_css_class(self->view, "rows");
  self->placeholder = burin_label_new("", "dim-label");
  g_object_set(self->placeholder, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_overlay_set_child(GTK_OVERLAY(overlay),
                        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                     "hscrollbar-policy", GTK_POLICY_EXTERNAL, NULL));
  gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->placeholder);
  adw_bin_set_child(ADW_BIN(self), overlay);
  g_object_set(self, "hexpand", TRUE, "vexpand", TRUE, "has-tooltip", TRUE, NULL);
}
