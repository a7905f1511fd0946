/* Shows the rows of a BurinOutlineTree, and keeps their selection in step with the document's. */
#include "app/panels/burin-outline.h"

#include "app/panels/burin-outline-selection.h"
#include "app/widgets/burin-actions.h"
#include "app/widgets/burin-table.h"
#include "render/burin-scene.h"

/* Where the menu opens in a row, when a key asks for it. */
#define MENU_X 40
#define MENU_Y 20

struct _BurinOutline {
  BurinPanel parent_instance;

  BurinTable *list;
  BurinOutlineTree *tree;
  GPtrArray *rows;   /* BurinOutlineRow; NULL until it is first shown */
  gboolean is_stale; /* they are to be made again */
  gboolean follows;  /* the selection is yet to be opened */
  gboolean is_picking;

  BurinScheduleFunc schedule;
  gpointer scheduler;
  guint source;
};

G_DEFINE_FINAL_TYPE(BurinOutline, burin_outline, BURIN_TYPE_PANEL)

/* What tells a node from others of its operator; or NULL. */
static char *
dup_short_name(BurinNode *node)
{
  const char *op_type = burin_node_get_op_type(node);
  const char *name = burin_node_get_label(node);
  const char *slash = strrchr(name, '/');

  if (slash == NULL)
    return name[0] == '\0' || g_str_equal(name, op_type) ? NULL : g_strdup(name);
  name = slash + 1;
  /* Exporters name a node after its operator, which the row shows already. */
  if (g_str_has_prefix(name, op_type))
    name += strlen(op_type);
  if (name[0] == '_' && g_ascii_isdigit(name[1]))
    return g_strconcat("#", name + 1, NULL);
  return name[0] != '\0' ? g_strdup(name) : NULL;
}

static void
describe_row(gpointer record, BurinRowContent *content, gpointer self)
{
  const BurinOutlineRow *row = record;
  BurinDocument *document = burin_panel_get_document(self);
  gpointer object = burin_model_lookup(burin_document_get_model(document), row->id);

  content->indent = row->depth;
  if (row->key != NULL)
    content->icon = row->open ? "pan-down-symbolic" : "pan-end-symbolic";
  if (row->kind != BURIN_OUTLINE_OBJECT) {
    content->cells[0] = g_strdup(row->label);
    content->note = g_strdup_printf("%u", row->count);
    content->bold = row->kind == BURIN_OUTLINE_HEADING;
  } else if (BURIN_IS_NODE(object)) {
    content->cells[0] = g_strdup(burin_node_get_op_type(object));
    content->tooltip = g_strdup(burin_node_get_label(object));
    content->note = row->label != NULL ? g_strdup(row->label) : dup_short_name(object);
  } else if (BURIN_IS_VALUE(object)) {
    content->cells[0] = g_strdup(burin_value_get_name(object));
    content->tooltip = g_strdup(content->cells[0]);
    content->note = burin_type_dup_label(
        burin_analysis_get_value_type(burin_document_get_analysis(document), object));
  } else if (BURIN_IS_FUNCTION(object)) {
    content->cells[0] = g_strconcat(burin_function_get_name(object), "()", NULL);
  } else if (BURIN_IS_GRAPH(object)) {
    content->cells[0] = g_strdup(burin_graph_get_attribute_name(object));
  }
}

static void
make_rows(BurinOutline *self)
{
  g_clear_pointer(&self->rows, g_ptr_array_unref);
  self->rows = burin_outline_tree_make_rows(self->tree);
  self->is_stale = FALSE;
  burin_table_set_records(self->list, self->rows);
}

static void
mark_selection(BurinOutline *self)
{
  g_autoptr(GtkBitset) positions =
      burin_outline_find_selection(burin_panel_get_document(self), self->rows);

  burin_table_mark(self->list, positions);
}

static gboolean
update(gpointer data)
{
  BurinOutline *self = data;

  self->source = 0;
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)) ||
      !burin_document_request_scopes(burin_panel_get_document(self)))
    return G_SOURCE_REMOVE;

  gboolean has_opened = self->follows && burin_outline_tree_open_selection(self->tree);
  int first = burin_table_get_selected(self->list);

  self->follows = FALSE;
  if (has_opened || self->is_stale)
    make_rows(self);
  mark_selection(self);
  if (burin_table_get_selected(self->list) != first)
    burin_table_go_to(self->list, burin_table_get_selected(self->list));
  return G_SOURCE_REMOVE;
}

static void
schedule(BurinOutline *self)
{
  if (self->source != 0)
    return;
  /* They are then found while the canvas goes first. */
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    burin_document_request_scopes(burin_panel_get_document(self));
  if (self->schedule != NULL)
    self->source = self->schedule(self->scheduler, update, self);
  else
    self->source = g_idle_add(update, self);
}

void
burin_outline_set_scheduler(BurinOutline *self, BurinScheduleFunc func, gpointer scheduler)
{
  self->schedule = func;
  self->scheduler = scheduler;
}

static void
on_analysed(BurinOutline *self)
{
  self->is_stale = TRUE;
  schedule(self);
}

static void
on_selection_changed(BurinOutline *self)
{
  if (self->is_picking)
    return;
  self->follows = TRUE;
  schedule(self);
}

/* Even a heading is marked then, to show where the arrow keys have come to. */
static void
pick(BurinOutline *self, guint position)
{
  BurinDocument *document = burin_panel_get_document(self);
  g_autoptr(GtkBitset) alone = gtk_bitset_new_range(position, 1);

  self->is_picking = TRUE;
  burin_table_mark(self->list, alone);
  burin_outline_select_row(document, self->rows->pdata[position]);
  burin_document_reveal_selection(document);
  self->is_picking = FALSE;
}

/* Several rows are not revealed, as the canvas would open the scopes among them. */
static void
on_chosen(BurinOutline *self, GtkBitset *positions, BurinChoice choice)
{
  BurinDocument *document = burin_panel_get_document(self);

  if (choice == BURIN_CHOICE_ADD && burin_document_get_n_selected(document) == 0 &&
      burin_document_get_selected_scope(document) == NULL)
    choice = BURIN_CHOICE_ONLY;
  if (choice == BURIN_CHOICE_ONLY && gtk_bitset_get_size(positions) == 1) {
    pick(self, gtk_bitset_get_minimum(positions));
    return;
  }
  self->is_picking = TRUE;
  burin_outline_choose_rows(document, self->rows, positions, choice);
  self->is_picking = FALSE;
  mark_selection(self);
}

static void
toggle(BurinOutline *self, const BurinOutlineRow *row)
{
  if (row->key == NULL)
    return;
  burin_outline_tree_set_open(self->tree, row->key, !row->open);
  make_rows(self);
  mark_selection(self);
}

static void
ask_for_menu_at_focus(BurinOutline *self)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
  double x = 0;
  double y = 0;

  gtk_widget_translate_coordinates(focus, GTK_WIDGET(self), MENU_X, MENU_Y, &x, &y);
  g_signal_emit_by_name(self, "context-menu", x, y);
}

static gboolean
on_key(BurinOutline *self, guint key, guint code, GdkModifierType state)
{
  const BurinOutlineRow *row =
      burin_table_get_record(self->list, burin_table_get_focused(self->list));

  if (row == NULL || (state & (GDK_ALT_MASK | GDK_CONTROL_MASK)))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK))) {
    ask_for_menu_at_focus(self);
    return GDK_EVENT_STOP;
  }
  if (key != GDK_KEY_Left && key != GDK_KEY_Right)
    return GDK_EVENT_PROPAGATE;
  if (key == (row->open ? GDK_KEY_Left : GDK_KEY_Right))
    toggle(self, row);
  return GDK_EVENT_STOP;
}

static void
on_secondary_click(BurinOutline *self, int n_presses, double x, double y)
{
  int position = burin_table_get_position_at(self->list, x, y);

  if (position >= 0 && !burin_table_is_selected(self->list, position)) {
    pick(self, position);
    burin_table_go_to(self->list, position);
  }
  g_signal_emit_by_name(self, "context-menu", x, y);
}

static void
burin_outline_constructed(GObject *object)
{
  BurinOutline *self = BURIN_OUTLINE(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_outline_parent_class)->constructed(object);
  self->tree = burin_outline_tree_new(document);
  BURIN_FOLLOW(document, "analysed", on_analysed, self);
  BURIN_FOLLOW(document, "arranged", on_analysed, self);
  BURIN_FOLLOW(document, "scoped", schedule, self);
  BURIN_FOLLOW(document, "selection-changed", on_selection_changed, self);
}

static void
burin_outline_dispose(GObject *object)
{
  g_clear_handle_id(&BURIN_OUTLINE(object)->source, g_source_remove);
  G_OBJECT_CLASS(burin_outline_parent_class)->dispose(object);
}

static void
burin_outline_finalize(GObject *object)
{
  BurinOutline *self = BURIN_OUTLINE(object);

  g_clear_pointer(&self->rows, g_ptr_array_unref);
  burin_outline_tree_free(self->tree);
  G_OBJECT_CLASS(burin_outline_parent_class)->finalize(object);
}

static void
burin_outline_class_init(BurinOutlineClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_outline_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_outline_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_outline_finalize;
  g_signal_new("context-menu", BURIN_TYPE_OUTLINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  BURIN_SET_TEMPLATE(klass, "panels/outline.ui");
  BURIN_BIND(klass, BurinOutline, list);
  BURIN_BIND_CALLBACK(klass, schedule);
  BURIN_BIND_CALLBACK(klass, on_chosen);
  BURIN_BIND_CALLBACK(klass, toggle);
  BURIN_BIND_CALLBACK(klass, on_key);
  BURIN_BIND_CALLBACK(klass, on_secondary_click);
}

static void
burin_outline_init(BurinOutline *self)
{
  self->is_stale = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->list, describe_row, NULL, self);
  burin_actions_add_graph_keys(GTK_WIDGET(self));
}
