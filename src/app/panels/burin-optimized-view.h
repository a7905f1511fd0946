/* The document's graph beside the one that ONNX Runtime makes of it. While it is on show, it
 * follows edits and the choice of runtime. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_OPTIMIZED_VIEW (burin_optimized_view_get_type())
G_DECLARE_FINAL_TYPE(BurinOptimizedView, burin_optimized_view, BURIN, OPTIMIZED_VIEW, BurinPanel)

G_END_DECLS
