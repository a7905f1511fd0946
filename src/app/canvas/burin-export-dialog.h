/* Export Picture: asks what to draw and how, then where, and writes it in a job. */
#pragma once

#include "app/canvas/burin-canvas.h"

G_BEGIN_DECLS

/* Does nothing while @canvas has no scene. */
void burin_export_dialog_show(BurinCanvas *canvas);

G_END_DECLS
