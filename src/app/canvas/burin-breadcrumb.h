/* The way from the main graph to what a canvas shows, as buttons that lead back. After them it
 * names the open groups that the view is in. */
#pragma once

#include "app/canvas/burin-canvas.h"

G_BEGIN_DECLS

#define BURIN_TYPE_BREADCRUMB (burin_breadcrumb_get_type())
G_DECLARE_FINAL_TYPE(BurinBreadcrumb, burin_breadcrumb, BURIN, BREADCRUMB, GtkBox)

void burin_breadcrumb_set_canvas(BurinBreadcrumb *self, BurinCanvas *canvas);
/* The open groups mean nothing while the canvas is out of sight. */
void burin_breadcrumb_show_open_groups(BurinBreadcrumb *self, gboolean shown);

G_END_DECLS
