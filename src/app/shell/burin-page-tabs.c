/* Keeps the buttons of jobs, panels and views, their stacks and their actions in step. */
#include "app/shell/burin-page-tabs.h"

#include "app/shell/burin-page-private.h"
#include "app/widgets/burin-columns.h"
#include "app/widgets/burin-panel.h"

#include <glib/gi18n-lib.h>

typedef struct PageTab PageTab;

struct PageTab {
  const BurinTabInfo *info;
  BurinPage *page;
  GtkWidget *widget; /* NULL until it is made */
  GtkWidget *button;

  /* The first panel of a job keeps these for all of them. */
  PageTab *first;
  GtkWidget *job_button;
  PageTab *last_shown;
};

static PageTab *
find_tab(BurinPage *self, const char *name, gboolean is_view)
{
  for (guint i = 0; i < self->tabs->len; i++) {
    PageTab *tab = self->tabs->pdata[i];

    if (g_str_equal(tab->info->name, name) && (tab->info->job == NULL) == is_view)
      return tab;
  }
  g_assert_not_reached();
}

static const char *
get_own_name(const BurinTabAction *action)
{
  return strchr(action->info.action, '.') + 1;
}

static void
make_widget(PageTab *tab)
{
  BurinPage *self = tab->page;
  GActionMap *stand_ins = g_hash_table_lookup(self->actions, tab->info->name);

  tab->widget = burin_panel_new(tab->info->get_type(), self->document);
  for (const BurinTabAction *action = tab->info->actions; action && action->info.action; action++)
    g_object_bind_property(
        g_action_map_lookup_action(burin_panel_get_actions(tab->widget), get_own_name(action)),
        "enabled", g_action_map_lookup_action(stand_ins, get_own_name(action)), "enabled",
        G_BINDING_SYNC_CREATE);
  if (tab->info->on_made != NULL)
    tab->info->on_made(self, tab->widget);
}

static void
make_columns(BurinPage *self, const BurinJobInfo *job)
{
  BurinColumns *columns = g_object_new(BURIN_TYPE_COLUMNS, NULL);

  for (guint i = 0; i < self->tabs->len; i++) {
    PageTab *tab = self->tabs->pdata[i];

    if (tab->info->job != job)
      continue;
    make_widget(tab);
    burin_columns_add(columns, g_object_new(BURIN_TYPE_COLUMN, "title", _(tab->info->title),
                                            "child", tab->widget, "hexpand",
                                            gtk_widget_get_hexpand(tab->widget), NULL));
  }
  gtk_stack_add_child(self->panel_stack, GTK_WIDGET(columns));
}

static GtkStack *
get_stack(const PageTab *tab)
{
  return tab->info->job != NULL ? tab->page->panel_stack : tab->page->view_stack;
}

static GtkWidget *
get_widget(PageTab *tab)
{
  if (tab->widget != NULL)
    return tab->widget;
  if (tab->info->job != NULL && tab->info->job->side_by_side) {
    make_columns(tab->page, tab->info->job);
  } else {
    make_widget(tab);
    gtk_stack_add_child(get_stack(tab), tab->widget);
  }
  return tab->widget;
}

GtkWidget *
burin_page_get_panel(BurinPage *self, const char *name)
{
  return get_widget(find_tab(self, name, FALSE));
}

const char *
burin_page_get_open_panel(BurinPage *self)
{
  return gtk_widget_get_visible(GTK_WIDGET(self->panel_stack)) ? self->last_panel : NULL;
}

gboolean
burin_page_shows_job_of(BurinPage *self, const char *name)
{
  const char *open = burin_page_get_open_panel(self);

  return open != NULL && find_tab(self, open, FALSE)->first == find_tab(self, name, FALSE)->first;
}

static void
set_state(BurinPage *self, const char *action, GVariant *state)
{
  g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(self->own_actions, action)),
                            state);
}

static void
update_panel_buttons(BurinPage *self)
{
  const char *open = burin_page_get_open_panel(self);
  const BurinJobInfo *job = open != NULL ? find_tab(self, open, FALSE)->info->job : NULL;
  guint n_shown = 0;

  for (guint i = 0; i < self->tabs->len; i++) {
    PageTab *tab = self->tabs->pdata[i];

    if (tab->info->job == NULL)
      continue;
    if (tab->job_button != NULL)
      gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(tab->job_button), tab->info->job == job);
    if (tab->job_button != NULL && tab->info->job->suits != NULL)
      gtk_widget_set_visible(tab->job_button,
                             tab->info->job == job ||
                                 tab->info->job->suits(burin_document_get_model(self->document)));
    gtk_widget_set_visible(tab->button, tab->info->job == job && !tab->info->job->side_by_side);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(tab->button),
                                 g_strcmp0(tab->info->name, open) == 0);
    n_shown += gtk_widget_get_visible(tab->button);
  }
  gtk_widget_set_visible(GTK_WIDGET(self->panel_buttons), n_shown > 1);
  set_state(self, "show-panel", g_variant_new_boolean(open != NULL));
}

static GtkWidget *
show_tab(PageTab *tab)
{
  BurinPage *self = tab->page;
  GtkWidget *widget = get_widget(tab);
  GtkWidget *in_stack = widget;

  while (gtk_widget_get_parent(in_stack) != GTK_WIDGET(get_stack(tab)))
    in_stack = gtk_widget_get_parent(in_stack);

  gboolean takes_focus = tab->info->job != NULL &&
                         burin_holds_focus(GTK_WIDGET(self->panel_stack)) &&
                         !burin_holds_focus(in_stack);

  burin_columns_reveal(widget);
  gtk_stack_set_visible_child(get_stack(tab), in_stack);
  gtk_widget_set_visible(GTK_WIDGET(get_stack(tab)), TRUE);
  if (takes_focus)
    burin_focus_first(widget);
  if (tab->info->job != NULL) {
    self->last_panel = tab->info->name;
    tab->first->last_shown = tab;
    update_panel_buttons(self);
  } else {
    gtk_widget_set_visible(tab->button, TRUE);
    burin_breadcrumb_show_open_groups(self->breadcrumb, g_str_equal(tab->info->name, "graph"));
    set_state(self, "view", g_variant_new_string(tab->info->name));
  }
  return widget;
}

GtkWidget *
burin_page_show_panel(BurinPage *self, const char *name)
{
  return show_tab(find_tab(self, name, FALSE));
}

GtkWidget *
burin_page_show_view(BurinPage *self, const char *name)
{
  return show_tab(find_tab(self, name, TRUE));
}

/* Who asks for a panel is about to type in it. On the canvas, those letters would be edits. */
static void
enter_panel(PageTab *tab)
{
  burin_focus_first(show_tab(tab));
}

static void
hide_panel(BurinPage *self)
{
  if (burin_holds_focus(GTK_WIDGET(self->panel_stack)))
    burin_page_focus_view(self);
  gtk_widget_set_visible(GTK_WIDGET(self->panel_stack), FALSE);
  update_panel_buttons(self);
}

static void
on_panel(GSimpleAction *action, GVariant *name, gpointer self)
{
  PageTab *tab = find_tab(self, g_variant_get_string(name, NULL), FALSE);

  if (tab->widget != NULL && gtk_widget_get_mapped(tab->widget) && burin_holds_focus(tab->widget))
    hide_panel(self);
  else
    enter_panel(tab);
}

static void
on_show_panel(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinPage *self = data;

  if (burin_page_get_open_panel(self) != NULL)
    hide_panel(self);
  else
    enter_panel(find_tab(self, self->last_panel, FALSE));
}

static void
on_job_clicked(PageTab *first)
{
  if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(first->job_button)))
    enter_panel(first->last_shown);
  else
    hide_panel(first->page);
}

/* For a panel with a result to show, which may come while the user is typing. */
static void
on_show_view(GSimpleAction *action, GVariant *name, gpointer self)
{
  burin_page_show_view(self, g_variant_get_string(name, NULL));
}

static void
on_view(GSimpleAction *action, GVariant *name, gpointer self)
{
  burin_page_show_view(self, g_variant_get_string(name, NULL));
  burin_page_focus_view(self);
}

static void
on_stand_in(GSimpleAction *action, GVariant *parameter, gpointer tab)
{
  g_action_group_activate_action(G_ACTION_GROUP(burin_panel_get_actions(show_tab(tab))),
                                 g_action_get_name(G_ACTION(action)), NULL);
}

/* The menus need a panel's actions before there is a panel, so the page has one for each. */
static void
add_stand_ins(BurinPage *self, PageTab *tab)
{
  for (const BurinTabAction *action = tab->info->actions; action && action->info.action; action++) {
    GActionEntry entry = {get_own_name(action), on_stand_in};
    GActionMap *map = burin_page_add_entries(self, tab->info->name, &entry, 1, tab);

    burin_action_set_enabled(map, entry.name, action->starts);
    burin_actions_describe(&action->info, 1);
  }
}

static void
add_job_button(BurinPage *self, PageTab *first)
{
  const BurinJobInfo *job = first->info->job;
  g_autofree char *name = g_strconcat(job->name, "-job", NULL);
  GtkWidget *content =
      g_object_new(ADW_TYPE_BUTTON_CONTENT, "icon-name", job->icon, "label", _(job->title), NULL);

  first->last_shown = first;
  first->job_button =
      g_object_new(GTK_TYPE_TOGGLE_BUTTON, "name", name, "child", content, "has-frame", FALSE,
                   "focus-on-click", FALSE, "tooltip-text", _(job->purpose), NULL);
  g_signal_connect_swapped(first->job_button, "clicked", G_CALLBACK(on_job_clicked), first);
  gtk_widget_insert_before(first->job_button,
                           gtk_widget_get_parent(GTK_WIDGET(self->panel_buttons)),
                           GTK_WIDGET(self->panel_buttons));
  if (job->suits == NULL)
    return;
  BURIN_FOLLOW(self->document, "changed", update_panel_buttons, self);
  update_panel_buttons(self);
}

void
burin_page_set_job_title(BurinPage *self, const char *name, const char *title, const char *icon,
                         gboolean urgent)
{
  GtkWidget *button = find_tab(self, name, FALSE)->first->job_button;

  g_object_set(gtk_button_get_child(GTK_BUTTON(button)), "label", title, "icon-name", icon, NULL);
  if (urgent)
    gtk_widget_add_css_class(button, "error");
  else
    gtk_widget_remove_css_class(button, "error");
}

void
burin_page_add_tab(BurinPage *self, const BurinTabInfo *info)
{
  PageTab *before = self->tabs->len > 0 ? self->tabs->pdata[self->tabs->len - 1] : NULL;
  PageTab *tab = g_new0(PageTab, 1);
  g_autofree char *name = g_strconcat(info->name, info->job != NULL ? "-tab" : "-view", NULL);

  tab->info = info;
  tab->page = self;
  tab->first = before != NULL && before->info->job == info->job ? before->first : tab;
  tab->button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(info->title), "name", name,
                             "focus-on-click", FALSE, "has-frame", info->job != NULL, "visible",
                             info->job == NULL && !info->starts_hidden, NULL);
  g_ptr_array_add(self->tabs, tab);
  burin_actions_describe(&info->command, 1);
  add_stand_ins(self, tab);
  if (info->job == NULL) {
    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(tab->button), info->command.action);
    gtk_box_append(self->view_buttons, tab->button);
    return;
  }
  g_signal_connect_swapped(tab->button, "clicked", G_CALLBACK(enter_panel), tab);
  gtk_box_append(self->panel_buttons, tab->button);
  if (tab->first == tab)
    add_job_button(self, tab);
  if (self->last_panel == NULL)
    self->last_panel = info->name;
}

void
burin_page_init_tabs(BurinPage *self)
{
  static const GActionEntry entries[] = {
      {"panel", on_panel, "s"},
      {"show-panel", on_show_panel, NULL, "false"},
      {"view", on_view, "s", "'graph'"},
      {"show-view", on_show_view, "s"},
  };
  static const BurinActionInfo info = {"page.show-panel", N_("Show Panel"), "<Control>j"};
  static const BurinTabInfo graph = {
      .name = "graph",
      .title = N_("Graph"),
      .command = {"page.view::graph", N_("Graph View"), "<Control>g"},
  };

  self->tabs = g_ptr_array_new_with_free_func(g_free);
  burin_page_add_entries(self, "page", entries, G_N_ELEMENTS(entries), self);
  burin_actions_describe(&info, 1);
  burin_page_add_tab(self, &graph);
  /* Its widget is part of the page's template. */
  find_tab(self, "graph", TRUE)->widget = gtk_stack_get_visible_child(self->view_stack);
}
