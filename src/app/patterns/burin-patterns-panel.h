/* Find and replace: a pattern, its matches, and a preview of their replacement. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PATTERNS_PANEL (burin_patterns_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinPatternsPanel, burin_patterns_panel, BURIN, PATTERNS_PANEL, BurinPanel)

G_END_DECLS
