/* The initializers of all graphs as a sortable list, beside the editor of the selected one. */
#include "app/shell/burin-page-editing.h"
#include "app/widgets/burin-rows.h"
#include "app/editing/burin-weight-use.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_INITIALIZERS (burin_initializers_get_type())
G_DECLARE_FINAL_TYPE(BurinInitializers, burin_initializers, BURIN, INITIALIZERS, GtkBox)

#define LIST_WIDTH 600

typedef enum { BY_NAME, BY_TYPE, BY_SIZE, BY_USERS, N_COLUMNS, AS_IN_THE_FILE } Order;

static const BurinColumn columns[N_COLUMNS] = {{0}, {17}, {8, TRUE}, {10, TRUE}};
static const char *const titles[N_COLUMNS] = {N_("Name"), N_("Type"), N_("Size"), N_("Users")};

struct _BurinInitializers {
  GtkBox parent_instance;

  BurinDocument *document;
  BurinRows *list;
  GtkInscription *headings[N_COLUMNS];
  GArray *ids;
  Order order;
  gboolean descending;
};

G_DEFINE_FINAL_TYPE(BurinInitializers, burin_initializers, GTK_TYPE_BOX)

static BurinValue *
get_value(BurinInitializers *self, guint id)
{
  gpointer value = burin_model_lookup(burin_document_get_model(self->document), id);

  return BURIN_IS_VALUE(value) && burin_value_get_weight(value) != NULL ? value : NULL;
}

static char *
dup_users(BurinValue *value)
{
  guint n = burin_value_get_n_uses(value);

  if (n == 0)
    return g_strdup(_("unused"));
  if (n == 1 && burin_value_get_uses(value)->node != NULL)
    return g_strdup(burin_node_get_op_type(burin_value_get_uses(value)->node));
  return g_strdup_printf(ngettext("%u user", "%u users", n), n);
}

static void
fill_row(gpointer data, guint position, BurinRowContent *content)
{
  BurinInitializers *self = data;
  BurinValue *value = get_value(self, g_array_index(self->ids, guint, position));

  if (value == NULL)
    return;

  BurinWeight *weight = burin_value_get_weight(value);

  content->cells[BY_NAME] = g_strdup(burin_value_get_name(value));
  content->cells[BY_TYPE] = burin_type_dup_label(burin_weight_get_tensor_type(weight));
  content->cells[BY_SIZE] = g_format_size(burin_weight_get_bytes(weight));
  content->cells[BY_USERS] = dup_users(value);
  content->tooltip = g_strdup(content->cells[BY_NAME]);
}

static gint64
get_sort_key(BurinValue *value, Order order)
{
  BurinWeight *weight = burin_value_get_weight(value);

  return order == BY_TYPE   ? burin_weight_get_dtype(weight)
         : order == BY_SIZE ? burin_weight_get_bytes(weight)
                            : burin_value_get_n_uses(value);
}

static int
compare_rows(gconstpointer a, gconstpointer b, gpointer data)
{
  BurinInitializers *self = data;
  BurinValue *first = get_value(self, *(const guint *)(self->descending ? b : a));
  BurinValue *second = get_value(self, *(const guint *)(self->descending ? a : b));

  if (self->order == BY_NAME)
    return strverscmp(burin_value_get_name(first), burin_value_get_name(second));

  gint64 difference = get_sort_key(first, self->order) - get_sort_key(second, self->order);

  return (difference > 0) - (difference < 0);
}

static void
follow_selection(BurinInitializers *self)
{
  BurinValue *value = burin_weight_use_of_selection(self->document).value;
  int position = -1;

  for (guint i = 0; value != NULL && i < self->ids->len; i++)
    if (g_array_index(self->ids, guint, i) == burin_object_get_id(value))
      position = (int)i;
  burin_rows_select(self->list, position);
}

static void
refresh(BurinInitializers *self)
{
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;

  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(burin_document_get_model(self->document));

  g_array_set_size(self->ids, 0);
  for (guint g = 0; g < graphs->len; g++)
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[g]))
      if (burin_value_get_weight(value) != NULL)
        g_array_append_vals(self->ids, &(guint){burin_object_get_id(value)}, 1);
  if (self->order != AS_IN_THE_FILE)
    g_array_sort_with_data(self->ids, compare_rows, self);
  for (Order column = 0; column < N_COLUMNS; column++) {
    const char *arrow = column != self->order ? "" : self->descending ? " ▾" : " ▴";
    g_autofree char *heading = g_strconcat(_(titles[column]), arrow, NULL);

    gtk_inscription_set_text(self->headings[column], heading);
  }
  burin_rows_set_count(self->list, self->ids->len);
  follow_selection(self);
}

static void
on_heading_clicked(GtkButton *button, BurinInitializers *self)
{
  Order order = 0;

  while (GTK_WIDGET(self->headings[order]) != gtk_button_get_child(button))
    order++;
  self->descending = order == self->order ? !self->descending : columns[order].numeric;
  self->order = order;
  refresh(self);
}

static void
on_picked(BurinInitializers *self, guint position)
{
  burin_document_reveal(self->document, g_array_index(self->ids, guint, position));
}

static void
burin_initializers_finalize(GObject *object)
{
  g_array_unref(BURIN_INITIALIZERS(object)->ids);
  G_OBJECT_CLASS(burin_initializers_parent_class)->finalize(object);
}

static void
burin_initializers_class_init(BurinInitializersClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_initializers_finalize;
}

static GtkWidget *
new_heading(BurinInitializers *self, Order column)
{
  g_autofree char *name = g_strdup_printf("sort-%d", column);

  self->headings[column] = g_object_new(GTK_TYPE_INSCRIPTION, "nat-chars", columns[column].width,
                                        "xalign", columns[column].numeric ? 1.0 : 0.0, NULL);

  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", self->headings[column], "has-frame",
                                   FALSE, "hexpand", column == BY_NAME, "name", name, NULL);

  burin_set_accessible_name(button, _(titles[column]));
  g_signal_connect(button, "clicked", G_CALLBACK(on_heading_clicked), self);
  return button;
}

static void
burin_initializers_init(BurinInitializers *self)
{
  GtkWidget *headings = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);

  self->ids = g_array_new(FALSE, FALSE, sizeof(guint));
  self->order = AS_IN_THE_FILE;
  self->list = burin_rows_new(_("Initializers"), columns, N_COLUMNS, fill_row, self);
  gtk_widget_set_name(GTK_WIDGET(self->list), "initializers");
  burin_rows_set_placeholder(self->list, _("No initializers"));
  gtk_widget_add_css_class(headings, "headings");
  for (Order column = 0; column < N_COLUMNS; column++)
    gtk_box_append(GTK_BOX(headings), new_heading(self, column));
  gtk_box_append(GTK_BOX(self), headings);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->list));
  g_signal_connect_swapped(self->list, "picked", G_CALLBACK(on_picked), self);
  g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
}

static GtkWidget *
make_panel(BurinPage *page, gpointer data)
{
  BurinInitializers *self =
      g_object_new(BURIN_TYPE_INITIALIZERS, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->document = burin_page_get_document(page);
  g_signal_connect_object(self->document, "changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->document, "selection-changed", G_CALLBACK(follow_selection), self,
                          G_CONNECT_SWAPPED);
  return g_object_new(GTK_TYPE_PANED, "start-child", self, "end-child",
                      burin_weight_editor_new(page), "position", LIST_WIDTH, "resize-start-child",
                      FALSE, "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL);
}

void
burin_initializers_attach(BurinPage *page)
{
  static const BurinActionInfo infos[] = {
      {"page.panel::initializers", N_("Initializers"), "<Control><Shift>w"}};

  burin_actions_describe(N_("Panels"), infos, G_N_ELEMENTS(infos));
  burin_page_add_panel(page, "initializers", _("Initializers"), make_panel, NULL);
}
