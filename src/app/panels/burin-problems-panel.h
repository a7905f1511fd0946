/* The Problems panel: the errors and warnings of the model, with their fixes. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PROBLEMS_PANEL (burin_problems_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinProblemsPanel, burin_problems_panel, BURIN, PROBLEMS_PANEL, BurinPanel)

/* For its tab, which counts the problems even before the panel is made. */
char *burin_problems_panel_dup_title(BurinAnalysis *analysis);

G_END_DECLS
