/* The tabs of the bottom panel, and those beside "Graph". */
#include "app/shell/burin-page-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
  char *name;
  GtkWidget *button;
  BurinPageWidgetFunc make;
  gpointer data;
} Tab;

static void
free_tab(gpointer tab)
{
  g_free(((Tab *)tab)->name);
  g_free(tab);
}

static Tab *
find_tab(const BurinTabSet *set, const char *name)
{
  for (guint i = 0; i < set->tabs->len; i++)
    if (g_str_equal(((Tab *)set->tabs->pdata[i])->name, name))
      return set->tabs->pdata[i];
  return NULL;
}

static void
add_tab(BurinTabSet *set, const char *name, const char *title, BurinPageWidgetFunc make,
        gpointer data)
{
  g_autofree char *action = g_strdup_printf("page.%s::%s", set->action, name);
  g_autofree char *id = g_strconcat(name, "-tab", NULL);
  Tab *tab = g_new(Tab, 1);

  *tab = (Tab){
      g_strdup(name),
      g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", title, "has-frame", FALSE, "name", id, NULL),
      make, data};
  gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(tab->button), action);
  gtk_box_append(set->buttons, tab->button);
  g_ptr_array_add(set->tabs, tab);
}

static void
set_state(BurinPage *self, const BurinTabSet *set, const char *name)
{
  g_simple_action_set_state(
      G_SIMPLE_ACTION(g_action_map_lookup_action(self->own_actions, set->action)),
      g_variant_new_string(name));
}

static GtkWidget *
show_tab(BurinPage *self, BurinTabSet *set, const char *name)
{
  const Tab *tab = find_tab(set, name);
  GtkWidget *child = gtk_stack_get_child_by_name(set->stack, name);

  g_return_val_if_fail(tab != NULL, NULL);
  if (child == NULL)
    gtk_stack_add_named(set->stack, child = tab->make(self, tab->data), name);
  gtk_stack_set_visible_child(set->stack, child);
  gtk_widget_set_visible(GTK_WIDGET(set->stack), TRUE);
  set_state(self, set, name);
  return child;
}

void
burin_page_add_panel(BurinPage *self, const char *name, const char *title, BurinPageWidgetFunc make,
                     gpointer user_data)
{
  add_tab(&self->panels, name, title, make, user_data);
}

GtkWidget *
burin_page_show_panel(BurinPage *self, const char *name)
{
  return show_tab(self, &self->panels, name);
}

void
burin_page_set_panel_title(BurinPage *self, const char *name, const char *title, gboolean urgent)
{
  GtkWidget *button = find_tab(&self->panels, name)->button;

  gtk_button_set_label(GTK_BUTTON(button), title);
  (urgent ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(button, "error");
}

void
burin_page_add_view(BurinPage *self, const char *name, const char *title, BurinPageWidgetFunc make,
                    gpointer user_data)
{
  add_tab(&self->views, name, title, make, user_data);
}

GtkWidget *
burin_page_show_view(BurinPage *self, const char *name)
{
  gtk_widget_set_visible(self->graph_tools, g_str_equal(name, "graph"));
  gtk_widget_set_opacity(GTK_WIDGET(self->whereabouts), g_str_equal(name, "graph"));
  return show_tab(self, &self->views, name);
}

static void
on_panel(GSimpleAction *action, GVariant *name, gpointer data)
{
  BurinPage *self = data;
  g_autoptr(GVariant) state = g_action_get_state(G_ACTION(action));

  if (!g_variant_equal(state, name)) {
    burin_page_show_panel(self, g_variant_get_string(name, NULL));
    return;
  }
  gtk_widget_set_visible(GTK_WIDGET(self->panels.stack), FALSE);
  set_state(self, &self->panels, "");
}

static void
on_view(GSimpleAction *action, GVariant *name, gpointer self)
{
  GtkWidget *view = burin_page_show_view(self, g_variant_get_string(name, NULL));

  if (gtk_widget_is_ancestor(GTK_WIDGET(BURIN_PAGE(self)->canvas), view))
    gtk_widget_grab_focus(GTK_WIDGET(BURIN_PAGE(self)->canvas));
}

void
burin_page_init_tabs(BurinPage *self)
{
  static const GActionEntry entries[] = {{"panel", on_panel, "s", "''"},
                                         {"view", on_view, "s", "'graph'"}};

  self->panels.tabs = g_ptr_array_new_with_free_func(free_tab);
  self->views.tabs = g_ptr_array_new_with_free_func(free_tab);
  self->panels.action = "panel";
  self->views.action = "view";
  burin_page_add_entries(self, "page", entries, G_N_ELEMENTS(entries), self);
  burin_page_add_view(self, "graph", _("Graph"), NULL, NULL);
}
