/* One list of what the user can do. Keys, menus, the shortcuts window and the command palette are
 * all made from it. */
#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef struct {
  const char *action; /* "page.zoom-in", or with a target "page.panel::problems" */
  const char *title;  /* marked with N_() */
  const char *keys;   /* "<Control>plus|<Control>equal", or NULL */
  gboolean on_graph;  /* the keys work only while the canvas or the outline has the focus */
  const char
      *about; /* for the command search, where the title alone may not be what people look for */
} BurinActionInfo;

/* Its texts are static. Describing it again does nothing, so each page may. Each action also needs
 * a place in app/shell/burin-menus.c. */
void burin_actions_describe(const BurinActionInfo *infos, guint count);
/* NULL if it has not been described. */
const BurinActionInfo *burin_actions_find(const char *action);
/* Of BurinActionInfo. */
const GArray *burin_actions_get_all(void);
/* The first of its keys, as GTK writes accelerators; or NULL. */
char *burin_action_info_dup_key(const BurinActionInfo *info);

void burin_actions_add_window_keys(GtkWidget *window);
void burin_actions_add_graph_keys(GtkWidget *widget);

void burin_action_set_enabled(gpointer map, const char *name, gboolean enabled);

G_END_DECLS
