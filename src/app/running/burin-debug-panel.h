/* The Debug panel. It asks for the Values panel through the action "page.panel". */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_DEBUG_PANEL (burin_debug_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinDebugPanel, burin_debug_panel, BURIN, DEBUG_PANEL, BurinPanel)

G_END_DECLS
