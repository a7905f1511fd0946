/* The model as a tree, which offers by keyboard and to screen readers all that the canvas shows.
 *
 * Signal: "context-menu" (x, y) asks for the menu of the selection at a point of the outline. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_OUTLINE (burin_outline_get_type())
G_DECLARE_FINAL_TYPE(BurinOutline, burin_outline, BURIN, OUTLINE, BurinPanel)

/* Calls @func once, later. Returns a source, which the outline removes if it goes away first. */
typedef guint (*BurinScheduleFunc)(gpointer scheduler, GSourceFunc func, gpointer data);
/* Lets something more urgent go first. Without this, the outline catches up when idle. */
void burin_outline_set_scheduler(BurinOutline *self, BurinScheduleFunc func, gpointer scheduler);

G_END_DECLS
