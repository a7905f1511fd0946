/* The fields of a window, and what its files ask of each other. */
#pragma once

#include "app/shell/burin-window.h"

struct _BurinWindow {
  AdwApplicationWindow parent_instance;

  GPtrArray *prefixes;   /* of the current page's actions */
  GPtrArray *loading;    /* the paths being read */
  GPtrArray *recoveries; /* that are still to be offered; may be NULL */
  char *recovering;      /* the entry in @loading of the one in hand */
  GCancellable *cancellable;
  guint loading_source, width_source, n_openings;
  gboolean closing;

  AdwTabView *tabs;
  AdwWindowTitle *title;
  AdwBin *welcome;
  GtkWidget *save_button, *run_button, *find_button, *loading_bar;
  GtkLabel *loading_label;
  GtkMenuButton *menu_button, *recent_button;
};

void burin_window_init_actions(BurinWindow *self);
void burin_window_init_opening(BurinWindow *self);
/* Shows that a model is on its way, with a button that cancels the window's cancellable. The first
 * gives the window's copy of @name, which the second takes back. */
char *burin_window_begin_loading(BurinWindow *self, const char *name);
void burin_window_end_loading(BurinWindow *self, char *entry);
/* Closes the tab of this file, unless it has unsaved edits. */
void burin_window_close_untouched(BurinWindow *self, const char *path);
void burin_window_update(BurinWindow *self);
