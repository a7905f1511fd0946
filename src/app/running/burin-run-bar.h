/* The bar under the canvas that steps a run and tells where it is. It hides when there is nothing
 * to tell. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_RUN_BAR (burin_run_bar_get_type())
G_DECLARE_FINAL_TYPE(BurinRunBar, burin_run_bar, BURIN, RUN_BAR, BurinPanel)

G_END_DECLS
