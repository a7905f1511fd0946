/* The fields of a window, and what its files ask of each other. */
#pragma once

#include "app/shell/burin-window.h"

struct _BurinWindow {
  AdwApplicationWindow parent_instance;

  GPtrArray *prefixes;   /* of the current page's actions */
  GPtrArray *loading;    /* the paths being read */
  GPtrArray *recoveries; /* that are still to be offered; may be NULL */
  GCancellable *cancellable;
  guint loading_source, n_openings;
  gboolean closing;

  AdwTabView *tabs;
  AdwWindowTitle *title;
  AdwBin *controls, *welcome;
  GtkWidget *history_buttons, *page_buttons, *loading_bar;
  GtkLabel *loading_label;
  GtkMenuButton *menu_button, *recent_button;
};

void burin_window_init_actions(BurinWindow *self);
void burin_window_init_opening(BurinWindow *self);
/* Closes the tab of this file, unless it has unsaved edits. */
void burin_window_close_untouched(BurinWindow *self, const char *path);
void burin_window_update(BurinWindow *self);
