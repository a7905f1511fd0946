/* Names the parts that GTK 4.8 and libadwaita 1.2 give the focus to, but leave without a name. */
#include "app/widgets/burin-inner-names.h"

#include "app/widgets/burin-table.h"
#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

static void
describe_choice(GtkDropDown *drop_down)
{
  gpointer item = gtk_drop_down_get_selected_item(drop_down);
  const char *text = GTK_IS_STRING_OBJECT(item) ? gtk_string_object_get_string(item) : "";

  gtk_accessible_update_property(GTK_ACCESSIBLE(gtk_widget_get_first_child(GTK_WIDGET(drop_down))),
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void
name_drop_down_button(GtkDropDown *drop_down)
{
  gtk_accessible_update_relation(GTK_ACCESSIBLE(gtk_widget_get_first_child(GTK_WIDGET(drop_down))),
                                 GTK_ACCESSIBLE_RELATION_LABELLED_BY, drop_down, NULL, -1);
  g_signal_handlers_disconnect_by_func(drop_down, describe_choice, NULL);
  g_signal_connect(drop_down, "notify::selected-item", G_CALLBACK(describe_choice), NULL);
  describe_choice(drop_down);
}

/* A button's label names it too, so it would be read as "_Open Open". */
static void
forget_own_name(GtkAccessible *button)
{
  gtk_accessible_reset_property(button, GTK_ACCESSIBLE_PROPERTY_LABEL);
}

static gboolean
has_css_name(GtkWidget *widget, const char *name)
{
  return widget != NULL && g_str_equal(gtk_widget_get_css_name(widget), name);
}

static GtkWidget *
find_label(GtkWidget *widget)
{
  GtkWidget *label = GTK_IS_LABEL(widget) ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && label == NULL;
       child = gtk_widget_get_next_sibling(child))
    label = find_label(child);
  return label;
}

/* Those of drop-downs. The rows of a BurinTable name themselves. */
static void
name_choice_row(GtkWidget *row)
{
  if (gtk_widget_get_ancestor(row, BURIN_TYPE_TABLE) == NULL && find_label(row) != NULL)
    gtk_accessible_update_relation(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                   find_label(row), NULL, -1);
}

static gboolean
on_realize(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  gpointer widget = g_value_get_object(values);
  GtkWidget *parent = gtk_widget_get_parent(widget);

  if (GTK_IS_DROP_DOWN(widget)) {
    name_drop_down_button(widget);
  } else if (GTK_IS_BUTTON(widget) && gtk_button_get_use_underline(widget)) {
    forget_own_name(widget);
    g_signal_connect(widget, "notify::label", G_CALLBACK(forget_own_name), NULL);
  } else if (GTK_IS_CHECK_BUTTON(widget) && gtk_check_button_get_use_underline(widget)) {
    burin_set_accessible_name(widget,
                              gtk_label_get_text(GTK_LABEL(gtk_widget_get_last_child(widget))));
  } else if (ADW_IS_EXPANDER_ROW(widget)) {
    burin_set_accessible_name(widget, adw_preferences_row_get_title(widget));
  } else if (GTK_IS_LIST_VIEW(parent)) {
    name_choice_row(widget);
  } else if (GTK_IS_COLUMN_VIEW(widget)) {
    burin_set_accessible_name(gtk_widget_get_first_child(widget), _("Column titles"));
  } else if (GTK_IS_BUTTON(widget) && has_css_name(parent, "tab")) {
    burin_set_accessible_name(widget, _("Close Tab"));
  }
  return TRUE;
}

void
burin_name_inner_widgets(void)
{
  g_type_class_ref(GTK_TYPE_WIDGET);
  g_signal_add_emission_hook(g_signal_lookup("realize", GTK_TYPE_WIDGET), 0, on_realize, NULL,
                             NULL);
}
