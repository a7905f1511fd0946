/* The parts of a page that attach through burin-page.h alone. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

/* All of them, in the order of their panels and menu sections. */
void burin_features_attach(BurinPage *page);

void burin_clipboard_attach(BurinPage *page);
void burin_edit_actions_attach(BurinPage *page);
void burin_export_attach(BurinPage *page);
void burin_history_attach(BurinPage *page);
void burin_initializers_attach(BurinPage *page);
void burin_inspector_attach(BurinPage *page);
void burin_job_actions_attach(BurinPage *page);
void burin_problems_attach(BurinPage *page);
void burin_search_attach(BurinPage *page);
void burin_weights_attach(BurinPage *page);

/* Where new things go: the graph of the selection, or else the one on view. */
BurinGraph *burin_page_get_target_graph(BurinPage *page);

G_END_DECLS
