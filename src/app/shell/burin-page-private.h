/* The page's state, for the files that make up the page. */
#pragma once

#include "app/canvas/burin-breadcrumb.h"
#include "app/editing/burin-editor.h"
#include "app/shell/burin-page.h"

struct _BurinPage {
  GtkBox parent_instance;

  BurinDocument *document;
  GHashTable *actions; /* prefix -> GActionGroup */
  GActionMap *own_actions;
  BurinEditor *editor;
  GPtrArray *tabs; /* of its panels and views */
  const char *last_panel;
  gboolean is_narrow;
  GtkWidget *lone_side; /* the side pane that shows while it is narrow, or NULL */
  gint64 busy_since;
  guint busy_source;
  guint disk_source;
  guint zoom_source;

  BurinCanvas *canvas;
  GtkWidget *minimap;
  GtkWidget *notice;
  GtkWidget *busy;
  GtkWidget *empty_hint;
  GtkWidget *spare_buttons; /* that a narrow page leaves to the menus */
  AdwToastOverlay *toasts;
  GtkPaned *outline_pane;
  GtkPaned *inspector_pane;
  GtkPaned *panel_pane;
  AdwBin *outline_bin;
  AdwBin *search_bin;
  GtkWidget *inspector_window;
  GtkViewport *inspector_viewport;
  AdwBin *expression_bin;
  AdwBin *run_bar_bin;
  GtkBox *menu_buttons;
  GtkBox *view_buttons;
  GtkBox *panel_buttons;
  GtkStack *view_stack;
  GtkStack *panel_stack;
  BurinBreadcrumb *breadcrumb;
  GtkLabel *busy_label;
  GtkLabel *notice_label;
  GtkProgressBar *busy_progress;
  GtkButton *zoom_button;
};

/* The actions work anywhere in the window while this is its current page. Give them titles and keys
 * with burin_actions_describe(). The page adds its own reference. */
void burin_page_add_actions(BurinPage *self, const char *prefix, GActionGroup *actions);
/* The same for @entries, whose callbacks get @user_data. Returns their map, borrowed. */
GActionMap *burin_page_add_entries(BurinPage *self, const char *prefix, const GActionEntry *entries,
                                   guint count, gpointer user_data);
/* Opens the context menu of the selection at a point of @widget. */
void burin_page_pop_up_menu(BurinPage *self, GtkWidget *widget, double x, double y);

/* Each adds one feature to a new page. */
void burin_page_init_file(BurinPage *self);
void burin_page_init_tabs(BurinPage *self);
void burin_page_init_canvas(BurinPage *self);
void burin_page_init_panes(BurinPage *self);
void burin_page_init_editing(BurinPage *self);

/* Gives the focus to the graph, or to the view that stands in its place. */
void burin_page_focus_view(BurinPage *self);

/* Stores the sizes of the panes for the next page. */
void burin_page_remember_panes(BurinPage *self);
