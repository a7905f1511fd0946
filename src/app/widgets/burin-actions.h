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
  const char *group;  /* filled in by burin_actions_describe() */
} BurinActionInfo;

/* @infos is static. Describing it again does nothing, so each page may. @group is marked with N_()
 * and heads these in the shortcuts window. */
void burin_actions_describe(const char *group, const BurinActionInfo *infos, guint count);
/* Of BurinActionInfo. */
const GArray *burin_actions_get_all(void);
/* The first of its keys, as GTK writes accelerators; or NULL. */
char *burin_action_info_dup_key(const BurinActionInfo *info);

void burin_actions_add_window_keys(GtkWidget *window);
void burin_actions_add_graph_keys(GtkWidget *widget);

/* A menu of described actions, separated by spaces, in which "|" starts a section. With @brief,
 * those that are disabled are left out. */
GMenu *burin_menu_new(const char *actions, gboolean brief);

void burin_action_set_enabled(gpointer map, const char *name, gboolean enabled);

G_END_DECLS
