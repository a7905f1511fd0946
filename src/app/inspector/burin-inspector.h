/* Shows and edits what is selected, or else the graph on view. */
#pragma once

#include "app/canvas/burin-canvas.h"
#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_INSPECTOR (burin_inspector_get_type())
G_DECLARE_FINAL_TYPE(BurinInspector, burin_inspector, BURIN, INSPECTOR, BurinPanel)

/* It lets @canvas catch up before it does, and gives it the focus when a field with that goes. */
GtkWidget *burin_inspector_new(BurinDocument *document, BurinCanvas *canvas);

G_END_DECLS
