/* Joins a BurinRowList, GTK's sorting and selection models, and a column view or list view. */
#include "app/widgets/burin-table.h"

#include "app/widgets/burin-cells.h"
#include "app/widgets/burin-widgets.h"

#define MAX_TOOLTIP_BYTES 1000
/* GTK makes the widgets of some 200 rows at once, which takes up to half a second in a wide table.
 * So the view is told of the rows a few at a time, until it has all the widgets that it wants. */
#define ROWS_IN_A_TURN 25
#define ROWS_WITH_WIDGETS 225

enum { PROP_LABEL = 1, PROP_PLACEHOLDER, PROP_SELECTS_MANY };

/* What the sorter of one column needs. */
typedef struct {
  BurinOrderFunc order;
  guint column;
  gpointer user_data;
} ColumnOrder;

struct _BurinTable {
  AdwBin parent_instance;

  char *label;
  GPtrArray *columns; /* BurinTableColumn */
  GtkScrolledWindow *window;
  GtkWidget *placeholder;
  gboolean selects_many;

  /* These are NULL until it is bound. */
  BurinRowList *rows;
  GListModel *sorted;           /* the rows as they are shown */
  GtkSliceListModel *offered;   /* those that the view knows of; NULL with selects_many */
  GtkSelectionModel *selection; /* of those */
  GtkWidget *view;

  gboolean is_quiet;     /* the selection is changing, but not at the user's hand */
  gboolean wants_scroll; /* to the selection, once the view has a size */
  guint scroll_source;
  guint offer_source;
  int rising_column; /* as set by burin_table_sort_by(), since GTK 4.8 does not tell; or -1 */
};

static void burin_table_init_buildable(GtkBuildableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE(BurinTable, burin_table, ADW_TYPE_BIN,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_BUILDABLE, burin_table_init_buildable))

BurinTable *
burin_table_new(const char *label)
{
  return g_object_new(BURIN_TYPE_TABLE, "label", label, NULL);
}

void
burin_table_add_column(BurinTable *self, const char *title, int chars, gboolean numeric)
{
  g_ptr_array_add(self->columns, g_object_new(BURIN_TYPE_TABLE_COLUMN, "title", title, "chars",
                                              chars, "numeric", numeric, NULL));
}

static BurinTableRow *
dup_row(BurinTable *self, int position)
{
  return position >= 0 ? g_list_model_get_item(self->sorted, position) : NULL;
}

guint
burin_table_get_count(BurinTable *self)
{
  return g_list_model_get_n_items(self->sorted);
}

gpointer
burin_table_get_record(BurinTable *self, int position)
{
  g_autoptr(BurinTableRow) row = dup_row(self, position);

  return row != NULL ? burin_table_row_get_record(row) : NULL;
}

char *
burin_table_dup_text(BurinTable *self, int position)
{
  g_autoptr(BurinTableRow) row = dup_row(self, position);

  return row != NULL ? burin_table_row_dup_text(row) : NULL;
}

static gboolean
is_sorted(BurinTable *self)
{
  return GTK_IS_COLUMN_VIEW(self->view) &&
         gtk_sorter_get_order(gtk_column_view_get_sorter(GTK_COLUMN_VIEW(self->view))) !=
             GTK_SORTER_ORDER_NONE;
}

static gboolean
withholds_rows(BurinTable *self)
{
  return self->offered != NULL &&
         gtk_slice_list_model_get_size(self->offered) < burin_table_get_count(self);
}

static gboolean
offer_more_rows(gpointer data)
{
  BurinTable *self = data;
  guint size = gtk_slice_list_model_get_size(self->offered);

  if (!withholds_rows(self)) {
    self->offer_source = 0;
    return G_SOURCE_REMOVE;
  }
  gtk_slice_list_model_set_size(self->offered,
                                size < ROWS_WITH_WIDGETS ? size + ROWS_IN_A_TURN : G_MAXINT);
  return G_SOURCE_CONTINUE;
}

void
burin_table_set_records(BurinTable *self, GPtrArray *records)
{
  /* A view that had few rows has few widgets. */
  if (self->offered != NULL && !withholds_rows(self) &&
      burin_table_get_count(self) < ROWS_WITH_WIDGETS)
    gtk_slice_list_model_set_size(self->offered, MAX(burin_table_get_count(self), ROWS_IN_A_TURN));
  self->is_quiet = TRUE;
  burin_row_list_set_records(self->rows, records, is_sorted(self));
  self->is_quiet = FALSE;
  if (withholds_rows(self) && self->offer_source == 0)
    self->offer_source = g_idle_add(offer_more_rows, self);
  gtk_widget_set_visible(self->placeholder, burin_table_get_count(self) == 0);
}

void
burin_table_refresh(BurinTable *self)
{
  burin_table_set_records(self, burin_row_list_get_records(self->rows));
}

int
burin_table_get_selected(BurinTable *self)
{
  g_autoptr(GtkBitset) selected = gtk_selection_model_get_selection(self->selection);
  guint position = gtk_bitset_get_minimum(selected);

  return position < burin_table_get_count(self) ? (int)position : -1;
}

gboolean
burin_table_is_selected(BurinTable *self, int position)
{
  return position >= 0 && gtk_selection_model_is_selected(self->selection, position);
}

gpointer
burin_table_get_selected_record(BurinTable *self)
{
  return burin_table_get_record(self, burin_table_get_selected(self));
}

static GtkWidget *
get_list_view(BurinTable *self)
{
  GtkWidget *list =
      GTK_IS_COLUMN_VIEW(self->view) ? gtk_widget_get_first_child(self->view) : self->view;

  while (!GTK_IS_LIST_VIEW(list))
    list = gtk_widget_get_next_sibling(list);
  return list;
}

static void
scroll_to(BurinTable *self, guint position)
{
  /* Asked before it has a size, a list view would show only one row. */
  self->wants_scroll =
      gtk_adjustment_get_page_size(gtk_scrolled_window_get_vadjustment(self->window)) == 0;
  if (self->wants_scroll)
    return;
  /* In GTK 4.8, only the list view inside a column view has the action. */
  gtk_widget_activate_action(get_list_view(self), "list.scroll-to-item", "u", position);
}

static gboolean
scroll_to_selection(gpointer data)
{
  BurinTable *self = data;

  self->scroll_source = 0;
  self->wants_scroll = FALSE;
  if (burin_table_get_selected(self) >= 0)
    scroll_to(self, burin_table_get_selected(self));
  return G_SOURCE_REMOVE;
}

/* This comes in the midst of allocation, when the view may not be scrolled. */
static void
on_page_size_changed(BurinTable *self)
{
  if (self->wants_scroll && self->scroll_source == 0)
    self->scroll_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, scroll_to_selection, self, NULL);
}

void
burin_table_select(BurinTable *self, int position)
{
  if (position >= (int)burin_table_get_count(self))
    position = -1;
  if (position == burin_table_get_selected(self))
    return;
  if (position >= (int)gtk_slice_list_model_get_size(self->offered))
    gtk_slice_list_model_set_size(self->offered, G_MAXINT);
  self->is_quiet = TRUE;
  gtk_single_selection_set_selected(GTK_SINGLE_SELECTION(self->selection),
                                    position < 0 ? GTK_INVALID_LIST_POSITION : (guint)position);
  self->is_quiet = FALSE;
  if (position >= 0)
    scroll_to(self, position);
}

void
burin_table_select_record(BurinTable *self, gconstpointer record)
{
  guint position = 0;

  if (!g_ptr_array_find(burin_row_list_get_records(self->rows), record, &position)) {
    burin_table_select(self, -1);
    return;
  }
  if (is_sorted(self)) {
    position = 0;
    while (burin_table_get_record(self, (int)position) != record)
      position++;
  }
  burin_table_select(self, (int)position);
}

/* That of the row around @widget, which may be NULL. */
static int
find_position(GtkWidget *widget)
{
  /* It may be the row's padding, so go up to GTK's row and down again to its first cells. */
  while (widget != NULL && !g_str_equal(gtk_widget_get_css_name(widget), "row"))
    widget = gtk_widget_get_parent(widget);
  while (widget != NULL && !BURIN_IS_CELLS(widget))
    widget = gtk_widget_get_first_child(widget);
  return widget != NULL ? (int)burin_cells_get_position(BURIN_CELLS(widget)) : -1;
}

int
burin_table_get_position_at(BurinTable *self, double x, double y)
{
  return find_position(gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT));
}

int
burin_table_get_focused(BurinTable *self)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));

  return focus != NULL && gtk_widget_is_ancestor(focus, self->view) ? find_position(focus) : -1;
}

void
burin_table_mark(BurinTable *self, GtkBitset *positions)
{
  burin_row_list_mark(self->rows, positions);
}

/* FALSE if that row has no widget. */
static gboolean
focus_row(BurinTable *self, int position)
{
  for (GtkWidget *row = gtk_widget_get_first_child(get_list_view(self));
       row != NULL && position >= 0; row = gtk_widget_get_next_sibling(row))
    if (find_position(row) == position)
      return gtk_widget_grab_focus(row);
  return FALSE;
}

void
burin_table_go_to(BurinTable *self, int position)
{
  gboolean has_focus = burin_table_get_focused(self) >= 0;

  if (position < 0)
    return;
  /* GTK starts a range at the row that it last asked for, and keeps a widget for that row. */
  self->is_quiet = TRUE;
  gtk_widget_activate_action(self->view, "list.select-item", "(ubb)", position, FALSE, FALSE);
  self->is_quiet = FALSE;
  if (has_focus)
    focus_row(self, position);
  scroll_to(self, position);
}

static GtkColumnViewColumn *
dup_column(BurinTable *self, guint column)
{
  return g_list_model_get_item(gtk_column_view_get_columns(GTK_COLUMN_VIEW(self->view)), column);
}

void
burin_table_sort_by(BurinTable *self, guint column, GtkSortType direction)
{
  g_autoptr(GtkColumnViewColumn) header = dup_column(self, column);

  gtk_column_view_sort_by_column(GTK_COLUMN_VIEW(self->view), header, direction);
  self->rising_column = direction == GTK_SORT_ASCENDING ? (int)column : -1;
}

void
burin_table_set_title(BurinTable *self, guint column, const char *title)
{
  g_autoptr(GtkColumnViewColumn) header = dup_column(self, column);

  gtk_column_view_column_set_title(header, title);
}

void
burin_table_set_placeholder(BurinTable *self, const char *text)
{
  gtk_label_set_text(GTK_LABEL(self->placeholder), text);
}

static void
emit_for_row(BurinTable *self, const char *signal, guint position)
{
  if (position < burin_table_get_count(self))
    g_signal_emit_by_name(self, signal, burin_table_get_record(self, (int)position));
}

/* Sorting moves the selected row, but does not emit this. */
static void
on_selection_changed(BurinTable *self)
{
  if (!self->is_quiet)
    emit_for_row(self, "picked", burin_table_get_selected(self));
}

static void
on_chosen(BurinTable *self, GtkBitset *positions, BurinChoice choice)
{
  if (!self->is_quiet)
    g_signal_emit_by_name(self, "chosen", positions, choice);
}

static void
on_activated(BurinTable *self, guint position)
{
  emit_for_row(self, "activated", position);
}

static void
on_released(BurinTable *self, int n_presses, double x, double y)
{
  if (n_presses == 1)
    emit_for_row(self, "activated", burin_table_get_position_at(self, x, y));
}

/* GTK's own way also selects whatever row comes to lie under a resting pointer, which Enter would
 * then take in place of what was typed. */
void
burin_table_activate_on_click(BurinTable *self)
{
  GtkGesture *click = gtk_gesture_click_new();

  g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}

static void
on_icon_clicked(GtkWidget *widget, const char *action, GVariant *position)
{
  emit_for_row(BURIN_TABLE(widget), "icon-clicked", g_variant_get_uint32(position));
}

/* Keeps the click from the row, which would become the whole selection. */
static void
claim_icon_press(BurinTable *self, int n_presses, double x, double y, GtkGesture *click)
{
  GtkWidget *widget = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);

  if (!GTK_IS_IMAGE(widget) || gtk_image_get_icon_name(GTK_IMAGE(widget)) == NULL)
    return;
  gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
  emit_for_row(self, "icon-clicked", find_position(widget));
}

static void
on_button_clicked(GtkWidget *widget, const char *action, GVariant *position)
{
  emit_for_row(BURIN_TABLE(widget), "button-clicked", g_variant_get_uint32(position));
}

/* GTK would follow the row that was on top, but people sort to see what comes first. */
static void
on_sorted(BurinTable *self)
{
  self->rising_column = -1;
  if (is_sorted(self) && burin_table_get_count(self) > 0)
    scroll_to(self, 0);
}

/* The headers of GTK 4.8 take no focus, so the digits stand in for them. */
static gboolean
on_sort_key(BurinTable *self, guint key, guint code, GdkModifierType state)
{
  int column = (int)key - GDK_KEY_1;

  if (column < 0 || column >= (int)self->columns->len ||
      (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return GDK_EVENT_PROPAGATE;
  burin_table_sort_by(self, column,
                      column == self->rising_column ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
  return GDK_EVENT_STOP;
}

/* A column has no property for this, so it is set on the content of GTK's header buttons. */
static void
align_titles(BurinTable *self, GtkColumnView *view)
{
  GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(view));
  GtkWidget *title = gtk_widget_get_first_child(header);

  for (guint i = 0; i < self->columns->len && title != NULL; i++) {
    GtkWidget *box = gtk_widget_get_first_child(title);

    if (BURIN_TABLE_COLUMN(self->columns->pdata[i])->numeric && GTK_IS_BOX(box)) {
      gtk_widget_set_halign(box, GTK_ALIGN_END);
      /* The arrow goes before the title, which then ends where the numbers do. */
      gtk_box_reorder_child_after(GTK_BOX(box), gtk_widget_get_last_child(box), NULL);
    }
    title = gtk_widget_get_next_sibling(title);
  }
}

static int
compare_rows(gconstpointer first, gconstpointer second, gpointer data)
{
  const ColumnOrder *order = data;

  return order->order(burin_table_row_get_record((BurinTableRow *)first),
                      burin_table_row_get_record((BurinTableRow *)second), order->column,
                      order->user_data);
}

static GtkColumnViewColumn *
make_column(BurinTable *self, guint index, BurinOrderFunc order, gpointer user_data)
{
  const BurinTableColumn *declared = self->columns->pdata[index];
  GtkColumnViewColumn *column =
      gtk_column_view_column_new(declared->title, burin_cells_factory_new(self->columns, index, 1));

  gtk_column_view_column_set_expand(column, declared->chars == 0);
  gtk_column_view_column_set_resizable(column, TRUE);
  if (order != NULL) {
    ColumnOrder *data = g_new(ColumnOrder, 1);
    g_autoptr(GtkCustomSorter) sorter = NULL;

    *data = (ColumnOrder){.order = order, .column = index, .user_data = user_data};
    sorter = gtk_custom_sorter_new(compare_rows, data, g_free);
    gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
  }
  return column;
}

static void
select_one_of(BurinTable *self, GListModel *rows)
{
  self->selection =
      g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  self->sorted = g_object_ref(rows);
  self->offered = gtk_slice_list_model_new(g_object_ref(rows), 0, ROWS_IN_A_TURN);
  gtk_single_selection_set_model(GTK_SINGLE_SELECTION(self->selection),
                                 G_LIST_MODEL(self->offered));
  BURIN_FOLLOW(self->selection, "selection-changed", on_selection_changed, self);
}

static void
select_many(BurinTable *self)
{
  GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());

  self->sorted = g_object_ref(G_LIST_MODEL(self->rows));
  self->selection = g_object_ref(GTK_SELECTION_MODEL(self->rows));
  BURIN_FOLLOW(self->rows, "chosen", on_chosen, self);
  gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
  BURIN_FOLLOW(click, "pressed", claim_icon_press, self);
  gtk_widget_add_controller(GTK_WIDGET(self), click);
}

static GtkWidget *
make_column_view(BurinTable *self, BurinOrderFunc order, gpointer user_data)
{
  GtkColumnView *view = GTK_COLUMN_VIEW(gtk_column_view_new(NULL));
  GtkSorter *sorter = gtk_column_view_get_sorter(view);
  g_autoptr(GtkSortListModel) sorted =
      gtk_sort_list_model_new(g_object_ref(G_LIST_MODEL(self->rows)), g_object_ref(sorter));

  gtk_column_view_set_reorderable(view, FALSE);
  for (guint i = 0; i < self->columns->len; i++) {
    g_autoptr(GtkColumnViewColumn) column = make_column(self, i, order, user_data);

    gtk_column_view_append_column(view, column);
  }
  align_titles(self, view);
  if (order != NULL) {
    GtkEventController *keys = gtk_event_controller_key_new();

    BURIN_FOLLOW(keys, "key-pressed", on_sort_key, self);
    gtk_widget_add_controller(GTK_WIDGET(view), keys);
  }
  select_one_of(self, G_LIST_MODEL(sorted));
  gtk_column_view_set_model(view, self->selection);
  g_signal_connect_object(sorter, "changed", G_CALLBACK(on_sorted), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return GTK_WIDGET(view);
}

static GtkWidget *
make_list_view(BurinTable *self)
{
  if (self->selects_many)
    select_many(self);
  else
    select_one_of(self, G_LIST_MODEL(self->rows));
  return gtk_list_view_new(g_object_ref(self->selection),
                           burin_cells_factory_new(self->columns, 0, self->columns->len));
}

void
burin_table_bind(BurinTable *self, BurinDescribeFunc describe, BurinOrderFunc order,
                 gpointer user_data)
{
  g_return_if_fail(self->view == NULL);
  g_return_if_fail(self->columns->len <= BURIN_MAX_COLUMNS);

  if (self->columns->len == 0)
    burin_table_add_column(self, NULL, 0, FALSE);
  self->rows = burin_row_list_new(describe, user_data);
  if (BURIN_TABLE_COLUMN(self->columns->pdata[0])->title != NULL)
    self->view = make_column_view(self, order, user_data);
  else
    self->view = make_list_view(self);
  gtk_widget_add_css_class(self->view, "rows");
  burin_set_accessible_name(self->view, self->label);
  BURIN_FOLLOW(self->view, "activate", on_activated, self);
  gtk_scrolled_window_set_child(self->window, self->view);
  BURIN_FOLLOW(gtk_scrolled_window_get_vadjustment(self->window), "notify::page-size",
               on_page_size_changed, self);
}

/* Setting a tooltip on each row would ask the display server for the pointer each time. */
static gboolean
burin_table_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  BurinTable *self = BURIN_TABLE(widget);
  int position =
      keyboard ? burin_table_get_selected(self) : burin_table_get_position_at(self, x, y);
  g_autoptr(BurinTableRow) row = dup_row(self, position);

  if (row == NULL || burin_table_row_get_content(row)->tooltip == NULL)
    return FALSE;

  g_autofree char *text =
      burin_dup_shortened(burin_table_row_get_content(row)->tooltip, MAX_TOOLTIP_BYTES);

  gtk_tooltip_set_text(tooltip, text);
  gtk_tooltip_set_tip_area(tooltip,
                           &(GdkRectangle){.x = x - 40, .y = y - 6, .width = 80, .height = 12});
  return TRUE;
}

static gboolean
burin_table_grab_focus(GtkWidget *widget)
{
  BurinTable *self = BURIN_TABLE(widget);
  int in_sight = burin_table_get_position_at(self, 0, gtk_widget_get_height(widget) / 2.0);

  return focus_row(self, burin_table_get_selected(self)) ||
         (gtk_adjustment_get_value(gtk_scrolled_window_get_vadjustment(self->window)) > 0 &&
          focus_row(self, in_sight)) ||
         focus_row(self, 0);
}

static GtkWidget *
find_button(GtkWidget *widget)
{
  GtkWidget *button = GTK_IS_BUTTON(widget) && gtk_widget_get_visible(widget) ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && button == NULL;
       child = gtk_widget_get_next_sibling(child))
    button = find_button(child);
  return button;
}

/* Tab stops at one row and at its button. GTK 4.8 would visit every row, and going backwards would
 * never leave the first two. */
static gboolean
burin_table_focus(GtkWidget *widget, GtkDirectionType direction)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));

  if (!burin_holds_focus(widget))
    return burin_table_grab_focus(widget);
  if (direction == GTK_DIR_TAB_BACKWARD)
    return GTK_IS_BUTTON(focus) && focus_row(BURIN_TABLE(widget), find_position(focus));
  if (direction == GTK_DIR_TAB_FORWARD)
    return !GTK_IS_BUTTON(focus) && find_button(focus) != NULL &&
           gtk_widget_grab_focus(find_button(focus));
  return GTK_WIDGET_CLASS(burin_table_parent_class)->focus(widget, direction);
}

static void
burin_table_add_child(GtkBuildable *buildable, GtkBuilder *builder, GObject *child,
                      const char *type)
{
  g_return_if_fail(BURIN_IS_TABLE_COLUMN(child));

  g_ptr_array_add(BURIN_TABLE(buildable)->columns, g_object_ref(child));
}

static void
burin_table_init_buildable(GtkBuildableIface *iface)
{
  iface->add_child = burin_table_add_child;
}

static void
burin_table_set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  BurinTable *self = BURIN_TABLE(object);

  if (id == PROP_LABEL)
    self->label = g_value_dup_string(value);
  else if (id == PROP_PLACEHOLDER)
    burin_table_set_placeholder(self, g_value_get_string(value));
  else if (id == PROP_SELECTS_MANY)
    self->selects_many = g_value_get_boolean(value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, pspec);
}

/* A column view that is taken apart unsorts its rows, and would describe others on the way, though
 * the owner of the records may be half gone. */
static void
burin_table_dispose(GObject *object)
{
  BurinTable *self = BURIN_TABLE(object);

  self->is_quiet = TRUE;
  if (self->rows != NULL)
    burin_row_list_set_records(self->rows, NULL, FALSE);
  self->view = NULL;
  self->wants_scroll = FALSE;
  g_clear_handle_id(&self->scroll_source, g_source_remove);
  g_clear_handle_id(&self->offer_source, g_source_remove);
  G_OBJECT_CLASS(burin_table_parent_class)->dispose(object);
}

static void
burin_table_finalize(GObject *object)
{
  BurinTable *self = BURIN_TABLE(object);

  g_free(self->label);
  g_ptr_array_unref(self->columns);
  g_clear_object(&self->selection);
  g_clear_object(&self->offered);
  g_clear_object(&self->sorted);
  g_clear_object(&self->rows);
  G_OBJECT_CLASS(burin_table_parent_class)->finalize(object);
}

static void
burin_table_class_init(BurinTableClass *klass)
{
  static const char *const signals[] = {"picked", "activated", "icon-clicked", "button-clicked"};
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS;

  object_class->set_property = burin_table_set_property;
  object_class->dispose = burin_table_dispose;
  object_class->finalize = burin_table_finalize;
  widget_class->query_tooltip = burin_table_query_tooltip;
  widget_class->grab_focus = burin_table_grab_focus;
  widget_class->focus = burin_table_focus;
  g_object_class_install_property(
      object_class, PROP_LABEL,
      g_param_spec_string("label", NULL, NULL, "", flags | G_PARAM_CONSTRUCT_ONLY));
  g_object_class_install_property(object_class, PROP_PLACEHOLDER,
                                  g_param_spec_string("placeholder", NULL, NULL, "", flags));
  g_object_class_install_property(
      object_class, PROP_SELECTS_MANY,
      g_param_spec_boolean("selects-many", NULL, NULL, FALSE, flags | G_PARAM_CONSTRUCT_ONLY));
  g_signal_new("chosen", BURIN_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
               GTK_TYPE_BITSET, G_TYPE_INT);
  for (guint i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], BURIN_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_POINTER);
  gtk_widget_class_install_action(widget_class, "table.click-icon", "u", on_icon_clicked);
  gtk_widget_class_install_action(widget_class, "table.click-button", "u", on_button_clicked);
  g_type_ensure(BURIN_TYPE_TABLE_COLUMN);
}

static void
burin_table_init(BurinTable *self)
{
  GtkWidget *overlay = gtk_overlay_new();

  self->rising_column = -1;
  self->columns = g_ptr_array_new_with_free_func(g_object_unref);
  self->window =
      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_EXTERNAL, NULL);
  self->placeholder = burin_label_new("", "dim-label");
  g_object_set(self->placeholder, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_overlay_set_child(GTK_OVERLAY(overlay), GTK_WIDGET(self->window));
  gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->placeholder);
  adw_bin_set_child(ADW_BIN(self), overlay);
  g_object_set(self, "hexpand", TRUE, "vexpand", TRUE, "has-tooltip", TRUE, NULL);
}
