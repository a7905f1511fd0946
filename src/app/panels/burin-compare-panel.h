/* The Compare panel, which sets the document against another model, reference values or
 * another runtime. It asks for the views "compare" and "graph" through the action "page.show-view".
 */
#pragma once

#include "app/panels/burin-compare-view.h"

G_BEGIN_DECLS

#define BURIN_TYPE_COMPARE_PANEL (burin_compare_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinComparePanel, burin_compare_panel, BURIN, COMPARE_PANEL, BurinPanel)

/* Where to show the two models. The panel keeps no reference. */
void burin_compare_panel_set_view(BurinComparePanel *self, BurinCompareView *view);

G_END_DECLS
