/* The tabs of a page: those of the bottom panel, and the views beside "Graph". Their widgets are
 * made when first needed, which keeps opening a model quick. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

/* Its texts are marked with N_(). */
typedef struct {
  const char *name; /* the target of the action "page.panel" or "page.view" */
  const char *title;
  GType (*get_type)(void); /* of a BurinPanel */

  /* With a command, the action is in the command palette and, under its group, the shortcuts. */
  const char *command;
  const char *keys;
  const char *group;

  gboolean starts_hidden; /* it has no button until it is first shown */
  void (*on_made)(BurinPage *page, GtkWidget *widget);
} BurinTabInfo;

/* @info is static. */
void burin_page_add_panel_tab(BurinPage *self, const BurinTabInfo *info);
void burin_page_add_view_tab(BurinPage *self, const BurinTabInfo *info);
/* The tab's widget, without showing it. */
GtkWidget *burin_page_get_panel(BurinPage *self, const char *name);
/* The name of the tab on show, or NULL if the bottom panel is closed. */
const char *burin_page_get_open_panel(BurinPage *self);

/* With @urgent, the title shows as an error. */
void burin_page_set_panel_title(BurinPage *self, const char *name, const char *title,
                                gboolean urgent);

G_END_DECLS
