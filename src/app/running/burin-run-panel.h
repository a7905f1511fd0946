/* The Run panel. It asks for the Tensor panel through the action "page.panel". */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_RUN_PANEL (burin_run_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinRunPanel, burin_run_panel, BURIN, RUN_PANEL, BurinPanel)

G_END_DECLS
