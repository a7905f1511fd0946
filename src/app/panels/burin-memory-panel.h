/* The panel that charts the live bytes along a run, and lists the values at one step. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_MEMORY_PANEL (burin_memory_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinMemoryPanel, burin_memory_panel, BURIN, MEMORY_PANEL, BurinPanel)

G_END_DECLS
