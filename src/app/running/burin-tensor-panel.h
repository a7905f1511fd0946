/* The Values panel, which shows the selected value or weight as numbers or as a chart. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_TENSOR_PANEL (burin_tensor_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinTensorPanel, burin_tensor_panel, BURIN, TENSOR_PANEL, BurinPanel)

G_END_DECLS
