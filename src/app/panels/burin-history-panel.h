/* The History panel: the edits as commands, a way to any earlier state, and a command line. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_HISTORY_PANEL (burin_history_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinHistoryPanel, burin_history_panel, BURIN, HISTORY_PANEL, BurinPanel)

G_END_DECLS
