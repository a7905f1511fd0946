/* The Inputs panel, where the user says what a run feeds the model. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_INPUTS_PANEL (burin_inputs_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinInputsPanel, burin_inputs_panel, BURIN, INPUTS_PANEL, BurinPanel)

G_END_DECLS
