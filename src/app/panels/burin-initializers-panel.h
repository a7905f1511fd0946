/* The Initializers panel: the weights of all graphs, beside the editor of the selected one. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_INITIALIZERS_PANEL (burin_initializers_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinInitializersPanel, burin_initializers_panel, BURIN, INITIALIZERS_PANEL,
                     BurinPanel)

G_END_DECLS
