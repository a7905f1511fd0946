#pragma once

#include "app/canvas/burin-canvas.h"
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
  GMenu *context_menu, *model_menu;
  GtkWidget *controls;
  BurinTabSet panels, views;
  gint64 busy_since;
  guint n_waiting; /* calls that wait for the canvas */
  guint busy_source, disk_source, zoom_source;

  BurinCanvas *canvas;
  GtkWidget *minimap, *notice, *busy, *empty_hint, *graph_tools;
  AdwToastOverlay *toasts;
  GtkPaned *outline_pane, *inspector_pane, *panel_pane;
  AdwBin *outline_bin, *search_bin;
  GtkWidget *inspector_window;
  GtkBox *inspector_box, *bars, *breadcrumb;
  GtkLabel *whereabouts, *busy_label, *notice_label;
  GtkProgressBar *busy_progress;
  GtkMenuButton *model_button, *view_button;
  GtkButton *zoom_button;
};

/* Each adds one feature to a new page. */
void burin_page_init_file(BurinPage *self);
void burin_page_init_tabs(BurinPage *self);
void burin_page_init_view(BurinPage *self);
