/* The bar above the canvas that finds nodes and values. Signal: "dismissed", just before it hides
 * itself, so that its owner can move the focus. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_SEARCH_BAR (burin_search_bar_get_type())
G_DECLARE_FINAL_TYPE(BurinSearchBar, burin_search_bar, BURIN, SEARCH_BAR, BurinPanel)

/* Shows it, with the focus and its last query selected. */
void burin_search_bar_open(BurinSearchBar *self);
/* To the next match with 1, and the one before with -1. Both open the bar if it is closed. */
void burin_search_bar_step(BurinSearchBar *self, int by);
void burin_search_bar_select_all(BurinSearchBar *self);

G_END_DECLS
