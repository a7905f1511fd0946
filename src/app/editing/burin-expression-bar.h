/* An entry under the canvas, in which statements of the text form are tried and added. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_EXPRESSION_BAR (burin_expression_bar_get_type())
G_DECLARE_FINAL_TYPE(BurinExpressionBar, burin_expression_bar, BURIN, EXPRESSION_BAR, BurinPanel)

/* Takes the focus. An empty bar starts with the selected value's name. */
void burin_expression_bar_begin(BurinExpressionBar *self);

G_END_DECLS
