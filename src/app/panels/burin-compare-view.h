/* Two models side by side. Each canvas follows the other's selection and
 * movements. */
#pragma once

#include "app/widgets/burin-panel.h"
#include "compare/burin-alignment.h"

G_BEGIN_DECLS

#define BURIN_TYPE_COMPARE_VIEW (burin_compare_view_get_type())
G_DECLARE_FINAL_TYPE(BurinCompareView, burin_compare_view, BURIN, COMPARE_VIEW, BurinPanel)

/* There is a document and a title for each side. With a NULL @alignment it shows only a hint. */
void burin_compare_view_show(BurinCompareView *self, BurinAlignment *alignment,
                             BurinDocument *const *documents, const char *const *titles);
/* Marks the changes on the document of one side, as its layer of marks @layer. */
void burin_mark_changes(const BurinAlignment *alignment, int side, BurinDocument *document,
                        const char *layer);

G_END_DECLS
