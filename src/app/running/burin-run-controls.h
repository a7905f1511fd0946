/* The buttons in the header bar that run, step and stop. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_RUN_CONTROLS (burin_run_controls_get_type())
G_DECLARE_FINAL_TYPE(BurinRunControls, burin_run_controls, BURIN, RUN_CONTROLS, BurinPanel)

G_END_DECLS
