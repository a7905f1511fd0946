/* The Profile panel, which shows where a run's time goes. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PROFILE_PANEL (burin_profile_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinProfilePanel, burin_profile_panel, BURIN, PROFILE_PANEL, BurinPanel)

G_END_DECLS
