/* A decoder's prompt, the text that the debugger generates from it, and that text's tokens. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_GENERATE_PANEL (burin_generate_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinGeneratePanel, burin_generate_panel, BURIN, GENERATE_PANEL, BurinPanel)

G_END_DECLS
