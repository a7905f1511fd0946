/* The page's state, for the files that make up the page. */
#pragma once

#include "app/canvas/burin-breadcrumb.h"
#include "app/editing/burin-editor.h"
#include "app/editing/burin-expression-bar.h"
#include "app/shell/burin-page.h"

/* A row of toggle buttons over a stack whose children are made when first shown. */
typedef struct {
  GtkBox *buttons;
  GtkStack *stack;
  GPtrArray *tabs;
  const char *action;
} BurinTabSet;

struct _BurinPage {
  GtkBox parent_instance;

  BurinDocument *document;
  GHashTable *actions; /* prefix -> GActionGroup */
  GActionMap *own_actions;
  GMenu *context_menu;
  GMenu *model_menu;
  BurinEditor *editor;
  BurinExpressionBar *expression_bar;
  GtkWidget *controls;
  BurinTabSet panels;
  BurinTabSet views;
  gint64 busy_since;
  guint busy_source;
  guint disk_source;
  guint zoom_source;

  BurinCanvas *canvas;
  GtkWidget *minimap;
  GtkWidget *notice;
  GtkWidget *busy;
  GtkWidget *empty_hint;
  GtkWidget *graph_tools;
  AdwToastOverlay *toasts;
  GtkPaned *outline_pane;
  GtkPaned *inspector_pane;
  GtkPaned *panel_pane;
  AdwBin *outline_bin;
  AdwBin *search_bin;
  GtkWidget *inspector_window;
  GtkViewport *inspector_viewport;
  GtkBox *bars;
  BurinBreadcrumb *breadcrumb;
  GtkLabel *busy_label;
  GtkLabel *notice_label;
  GtkProgressBar *busy_progress;
  GtkMenuButton *model_button;
  GtkMenuButton *view_button;
  GtkButton *zoom_button;
};

/* The actions work anywhere in the window while this is its current page. Give them titles and keys
 * with burin_actions_describe(). The page adds its own reference. */
void burin_page_add_actions(BurinPage *self, const char *prefix, GActionGroup *actions);
/* The same for @entries, whose callbacks get @user_data. Returns their map, borrowed. */
GActionMap *burin_page_add_entries(BurinPage *self, const char *prefix, const GActionEntry *entries,
                                   guint count, gpointer user_data);
/* A section of the context menu of nodes and values, on the canvas and in the outline. */
void burin_page_add_context_section(BurinPage *self, GMenuModel *section);

/* A section of the Model menu, above the canvas. */
void burin_page_add_menu_section(BurinPage *self, GMenuModel *section);

/* Opens the context menu of the selection at a point of @widget. */
void burin_page_pop_up_menu(BurinPage *self, GtkWidget *widget, double x, double y);

/* Each adds one feature to a new page. */
void burin_page_init_file(BurinPage *self);
void burin_page_init_tabs(BurinPage *self);
void burin_page_init_canvas(BurinPage *self);
void burin_page_init_panes(BurinPage *self);
void burin_page_init_editing(BurinPage *self);

/* Stores the sizes of the panes for the next page. */
void burin_page_remember_panes(BurinPage *self);
