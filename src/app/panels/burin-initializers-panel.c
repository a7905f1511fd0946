/* Lists the initializers of all graphs, and keeps the list's selection and the document's alike. */
#include "app/panels/burin-initializers-panel.h"

#include "app/editing/burin-weight-editor.h"
#include "app/editing/burin-weight-use.h"
#include "app/widgets/burin-table.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

enum { COLUMN_NAME, COLUMN_TYPE, COLUMN_SIZE, COLUMN_USERS };

struct _BurinInitializersPanel {
  BurinPanel parent_instance;

  GtkWidget *columns;
  AdwBin *values;
  BurinTable *table; /* its records are the values' ids, which are safe to keep through any edit */
};

G_DEFINE_FINAL_TYPE(BurinInitializersPanel, burin_initializers_panel, BURIN_TYPE_PANEL)

/* NULL if an edit has taken it away since the list was made. */
static BurinValue *
find_value(BurinInitializersPanel *self, gpointer id)
{
  BurinModel *model = burin_document_get_model(burin_panel_get_document(self));
  gpointer value = burin_model_lookup(model, GPOINTER_TO_UINT(id));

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
describe_initializer(gpointer id, BurinRowContent *content, gpointer self)
{
  BurinValue *value = find_value(self, id);

  if (value == NULL)
    return;

  BurinWeight *weight = burin_value_get_weight(value);

  content->cells[COLUMN_NAME] = g_strdup(burin_value_get_name(value));
  content->cells[COLUMN_TYPE] = burin_type_dup_label(burin_weight_get_tensor_type(weight));
  content->cells[COLUMN_SIZE] = g_format_size(burin_weight_get_bytes(weight));
  content->cells[COLUMN_USERS] = dup_users(value);
  content->tooltip = g_strdup(content->cells[COLUMN_NAME]);
}

static int
order_initializers(gpointer first, gpointer second, guint column, gpointer self)
{
  BurinValue *a = find_value(self, first);
  BurinValue *b = find_value(self, second);

  if (a == NULL || b == NULL)
    return BURIN_ORDER(a != NULL, b != NULL);
  switch (column) {
  case COLUMN_NAME:
    return strverscmp(burin_value_get_name(a), burin_value_get_name(b));
  case COLUMN_TYPE:
    return BURIN_ORDER(burin_weight_get_dtype(burin_value_get_weight(a)),
                       burin_weight_get_dtype(burin_value_get_weight(b)));
  case COLUMN_SIZE:
    return BURIN_ORDER(burin_weight_get_bytes(burin_value_get_weight(a)),
                       burin_weight_get_bytes(burin_value_get_weight(b)));
  default:
    return BURIN_ORDER(burin_value_get_n_uses(a), burin_value_get_n_uses(b));
  }
}

static void
follow_selection(BurinInitializersPanel *self)
{
  BurinValue *value = burin_weight_use_of_selection(burin_panel_get_document(self)).value;

  if (value == NULL)
    burin_table_select(self->table, -1);
  else if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    burin_table_select_record(self->table, GUINT_TO_POINTER(burin_object_get_id(value)));
}

static void
refresh(BurinInitializersPanel *self)
{
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;

  BurinModel *model = burin_document_get_model(burin_panel_get_document(self));
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  g_autoptr(GPtrArray) ids = g_ptr_array_new();

  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[i]))
      if (burin_value_get_weight(value) != NULL)
        g_ptr_array_add(ids, GUINT_TO_POINTER(burin_object_get_id(value)));
  burin_table_set_records(self->table, ids);
  gtk_widget_set_visible(self->columns, ids->len > 0);
  follow_selection(self);
}

static void
on_picked(BurinInitializersPanel *self, gpointer id)
{
  burin_document_reveal(burin_panel_get_document(self), GPOINTER_TO_UINT(id));
}

static void
burin_initializers_panel_constructed(GObject *object)
{
  BurinInitializersPanel *self = BURIN_INITIALIZERS_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_initializers_panel_parent_class)->constructed(object);
  adw_bin_set_child(self->values, burin_panel_new(BURIN_TYPE_WEIGHT_EDITOR, document));
  BURIN_FOLLOW(document, "changed", refresh, self);
  BURIN_FOLLOW(document, "selection-changed", follow_selection, self);
  g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
}

static void
burin_initializers_panel_class_init(BurinInitializersPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_initializers_panel_constructed;
  BURIN_SET_TEMPLATE(klass, "panels/initializers-panel.ui");
  BURIN_BIND(klass, BurinInitializersPanel, columns);
  BURIN_BIND(klass, BurinInitializersPanel, values);
  BURIN_BIND(klass, BurinInitializersPanel, table);
  BURIN_BIND_CALLBACK(klass, on_picked);
}

static void
burin_initializers_panel_init(BurinInitializersPanel *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->table, describe_initializer, order_initializers, self);
}
