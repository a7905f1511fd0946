/* The whole scene in small, with the canvas's view on it. Dragging moves the view. */
#pragma once

#include "app/canvas/burin-canvas.h"

G_BEGIN_DECLS

#define BURIN_TYPE_MINIMAP (burin_minimap_get_type())
G_DECLARE_FINAL_TYPE(BurinMinimap, burin_minimap, BURIN, MINIMAP, GtkWidget)

void burin_minimap_set_canvas(BurinMinimap *self, BurinCanvas *canvas);

G_END_DECLS
