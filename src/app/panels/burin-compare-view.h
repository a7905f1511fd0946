/* Another model and the document side by side, with their differences marked. Each canvas follows
 * the other's selection and movements. */

#pragma once

#include "app/canvas/burin-canvas.h"
#include "compare/burin-alignment.h"

G_BEGIN_DECLS

#define BURIN_TYPE_COMPARE_VIEW (burin_compare_view_get_type())
G_DECLARE_FINAL_TYPE(BurinCompareView, burin_compare_view, BURIN, COMPARE_VIEW, GtkBox)

/* @documents are the alignment's two sides. With a NULL @alignment it shows nothing. */
void burin_compare_view_show(BurinCompareView *self, BurinAlignment *alignment,
                             BurinDocument *const *documents, const char *const *titles);
/* Sets the layer "compare" on one side's document. */
void burin_alignment_mark(const BurinAlignment *alignment, int side, BurinDocument *document);

G_END_DECLS
