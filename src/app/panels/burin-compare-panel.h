/* The Compare panel, which sets the document against another model, reference values or
 * another runtime. It asks for the views "compare" and "graph" through the action "page.view". */
#pragma once

#include "app/panels/burin-compare-view.h"

G_BEGIN_DECLS

#define BURIN_TYPE_COMPARE_PANEL (burin_compare_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinComparePanel, burin_compare_panel, BURIN, COMPARE_PANEL, BurinPanel)

/* With the file as it was last saved. */
void burin_compare_panel_compare_with_saved(BurinComparePanel *self);
/* Asks for a file to compare with. */
void burin_compare_panel_choose_file(BurinComparePanel *self);
/* Asks for a runtime to compare the document's with. */
void burin_compare_panel_choose_runtime(BurinComparePanel *self);
/* Where to show the two models. The panel keeps no reference. */
void burin_compare_panel_set_view(BurinComparePanel *self, BurinCompareView *view);

G_END_DECLS
