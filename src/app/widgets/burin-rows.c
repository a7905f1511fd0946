/* Makes the rows of forms, with labels and units. */
#include "app/widgets/burin-rows.h"

#include "app/widgets/burin-widgets.h"

#define MAX_TITLE_BYTES 200
#define LEAST_CHOICE_CHARS 12
#define MOST_CHOICES_UNSEARCHED 12

GtkWidget *
burin_row_new(const char *title, const char *note, gpointer control, const char *unit)
{
  g_autofree char *shown_title = burin_dup_shortened(title, MAX_TITLE_BYTES);
  g_autofree char *shown_note = burin_dup_shortened(note != NULL ? note : "", MAX_TITLE_BYTES);
  AdwActionRow *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "focusable", FALSE, NULL);

  g_object_set(row, "title", shown_title, "subtitle", shown_note, NULL);
  if (control != NULL) {
    gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
    burin_set_accessible_name(control, shown_title);
    adw_action_row_add_suffix(row, control);
  }
  if (unit != NULL)
    adw_action_row_add_suffix(row, g_object_new(GTK_TYPE_LABEL, "label", unit, "css-classes",
                                                (const char *[]){"dim-label", NULL}, NULL));
  return GTK_WIDGET(row);
}

GtkWidget *
burin_entry_row_new(const char *title, const char *text)
{
  g_autofree char *shown = burin_dup_shortened(title, MAX_TITLE_BYTES);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GtkWidget *row = g_object_new(ADW_TYPE_ENTRY_ROW, "use-markup", FALSE, "text", valid, NULL);

  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), shown);
  return row;
}

static void
on_setup(GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, "width-chars", LEAST_CHOICE_CHARS, NULL);

  gtk_list_item_set_child(item, label);
}

static void
on_bind(GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                     gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

void
burin_drop_down_shorten(GtkDropDown *self)
{
  g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();

  g_signal_connect(factory, "setup", G_CALLBACK(on_setup), NULL);
  g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
  gtk_drop_down_set_factory(self, factory);
}

GtkDropDown *
burin_drop_down_new(GtkStringList *choices)
{
  gboolean is_long = g_list_model_get_n_items(G_LIST_MODEL(choices)) > MOST_CHOICES_UNSEARCHED;
  GtkDropDown *self = GTK_DROP_DOWN(gtk_drop_down_new(
      G_LIST_MODEL(choices), gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string")));

  burin_drop_down_shorten(self);
  gtk_drop_down_set_enable_search(self, is_long);
  return self;
}

void
burin_list_box_clear(GtkListBox *list)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index(list, 0)) != NULL)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}
