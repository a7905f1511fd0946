/* The actions that work a canvas. They are described as being in the group "page". */
#pragma once

#include "app/canvas/burin-canvas.h"

G_BEGIN_DECLS

/* Zooming, the details on show, and exporting. It also sets the view up from the settings, so call
 * it before the canvas gets its document. */
void burin_canvas_add_view_actions(BurinCanvas *canvas, GActionMap *map);
/* Moving through the graph and the selections. Call it after the canvas has its document. */
void burin_canvas_add_navigation_actions(BurinCanvas *canvas, GActionMap *map);
/* Notes, groups and the way back to the automatic layout. The same holds. */
void burin_canvas_add_arrange_actions(BurinCanvas *canvas, GActionMap *map);

G_END_DECLS
