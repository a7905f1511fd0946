/* The panels under the graph, which are grouped by job, and the views that stand in its place. Each
 * is a BurinPanel that is made when it is first shown. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

/* It has a button in the bar at the bottom. Its texts are marked with N_(). */
typedef struct {
  const char *name;
  const char *title;
  const char *icon;
  const char *purpose;
  gboolean side_by_side;                /* its panels are columns, and else they take turns */
  gboolean (*suits)(BurinModel *model); /* whether its button shows unasked; NULL for always */
} BurinJobInfo;

/* One of a panel's own actions, as the menus offer it. */
typedef struct {
  BurinActionInfo info;
  gboolean starts; /* it is enabled before the panel has been made */
} BurinTabAction;

typedef struct {
  const char *name;
  const char *title;
  const BurinJobInfo *job; /* NULL for a view */
  GType (*get_type)(void);
  BurinActionInfo command;       /* that shows it */
  const BurinTabAction *actions; /* ends in an empty one; may be NULL */
  gboolean starts_hidden;        /* its button, until it is first shown */
  void (*on_made)(BurinPage *page, GtkWidget *widget);
} BurinTabInfo;

/* @info is static. The panels of a job come one after another. */
void burin_page_add_tab(BurinPage *self, const BurinTabInfo *info);

/* Makes it if need be, without showing it. */
GtkWidget *burin_page_get_panel(BurinPage *self, const char *name);
/* The name of the one that was last shown, or NULL while all are hidden. */
const char *burin_page_get_open_panel(BurinPage *self);
/* Whether the job of that panel is the one on show. */
gboolean burin_page_shows_job_of(BurinPage *self, const char *name);
/* Changes the button of that panel's job. */
void burin_page_set_job_title(BurinPage *self, const char *name, const char *title,
                              const char *icon, gboolean urgent);

G_END_DECLS
