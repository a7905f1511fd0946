/* Another model and the document side by side. Each canvas follows the other's selection and
 * movements. */
#pragma once

#include "app/widgets/burin-panel.h"
#include "compare/burin-alignment.h"

G_BEGIN_DECLS

#define BURIN_TYPE_COMPARE_VIEW (burin_compare_view_get_type())
G_DECLARE_FINAL_TYPE(BurinCompareView, burin_compare_view, BURIN, COMPARE_VIEW, BurinPanel)

/* @other is the alignment's first side, and the view's own document its second. With a NULL
 * @alignment it shows only a hint. */
void burin_compare_view_show(BurinCompareView *self, BurinAlignment *alignment,
                             BurinDocument *other, const char *const *titles);

G_END_DECLS
