/* Keeps the buttons of the tabs, their stacks and their actions in step. */
#include "app/shell/burin-page-tabs.h"

#include "app/shell/burin-page-private.h"
#include "app/widgets/burin-actions.h"
#include "app/widgets/burin-panel.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinTabInfo info;
  GtkWidget *button;
} PageTab;

static PageTab *
find_tab(const BurinTabSet *set, const char *name)
{
  for (guint i = 0; i < set->tabs->len; i++) {
    PageTab *tab = set->tabs->pdata[i];

    if (g_str_equal(tab->info.name, name))
      return tab;
  }
  return NULL;
}

static void
add_tab(BurinTabSet *set, const BurinTabInfo *info)
{
  g_autofree char *action = g_strdup_printf("page.%s::%s", set->action, info->name);
  g_autofree char *id = g_strconcat(info->name, "-tab", NULL);
  PageTab *tab = g_new0(PageTab, 1);

  tab->info = *info;
  tab->button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(info->title), "has-frame", FALSE,
                             "name", id, "visible", !info->starts_hidden, NULL);
  gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(tab->button), action);
  gtk_box_append(set->buttons, tab->button);
  g_ptr_array_add(set->tabs, tab);
  if (info->command != NULL) {
    BurinActionInfo described = {
        .action = g_intern_string(action), .title = info->command, .keys = info->keys};

    burin_actions_describe(info->group, &described, 1);
  }
}

void
burin_page_add_panel_tab(BurinPage *self, const BurinTabInfo *info)
{
  add_tab(&self->panels, info);
}

void
burin_page_add_view_tab(BurinPage *self, const BurinTabInfo *info)
{
  add_tab(&self->views, info);
}

static GtkWidget *
get_widget(BurinPage *self, BurinTabSet *set, const PageTab *tab)
{
  GtkWidget *widget = gtk_stack_get_child_by_name(set->stack, tab->info.name);

  if (widget != NULL)
    return widget;
  widget = burin_panel_new(tab->info.get_type(), self->document);
  gtk_stack_add_named(set->stack, widget, tab->info.name);
  if (tab->info.on_made != NULL)
    tab->info.on_made(self, widget);
  return widget;
}

GtkWidget *
burin_page_get_panel(BurinPage *self, const char *name)
{
  return get_widget(self, &self->panels, find_tab(&self->panels, name));
}

const char *
burin_page_get_open_panel(BurinPage *self)
{
  if (!gtk_widget_get_visible(GTK_WIDGET(self->panels.stack)))
    return NULL;
  return gtk_stack_get_visible_child_name(self->panels.stack);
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
  const PageTab *tab = find_tab(set, name);

  g_return_val_if_fail(tab != NULL, NULL);

  GtkWidget *child = get_widget(self, set, tab);

  gtk_widget_set_visible(tab->button, TRUE);
  gtk_stack_set_visible_child(set->stack, child);
  gtk_widget_set_visible(GTK_WIDGET(set->stack), TRUE);
  set_state(self, set, name);
  return child;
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
  if (urgent)
    gtk_widget_add_css_class(button, "error");
  else
    gtk_widget_remove_css_class(button, "error");
}

GtkWidget *
burin_page_show_view(BurinPage *self, const char *name)
{
  gtk_widget_set_visible(self->graph_tools, g_str_equal(name, "graph"));
  burin_breadcrumb_show_open_groups(self->breadcrumb, g_str_equal(name, "graph"));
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
  /* Its widget is part of the page's template. */
  static const BurinTabInfo graph = {.name = "graph", .title = N_("Graph")};

  self->panels.tabs = g_ptr_array_new_with_free_func(g_free);
  self->views.tabs = g_ptr_array_new_with_free_func(g_free);
  self->panels.action = "panel";
  self->views.action = "view";
  burin_page_add_entries(self, "page", entries, G_N_ELEMENTS(entries), self);
  add_tab(&self->views, &graph);
}
