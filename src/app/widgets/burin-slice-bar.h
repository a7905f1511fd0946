/* Chooses a slice's two axes, and the index on each of the others. It emits "changed" when the user
 * has changed the slice. */

#pragma once

#include "app/widgets/burin-axis-labels.h"
#include "charts/burin-slice.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_SLICE_BAR (burin_slice_bar_get_type())
G_DECLARE_FINAL_TYPE(BurinSliceBar, burin_slice_bar, BURIN, SLICE_BAR, GtkBox)

/* It changes @slice in place. Call this again after changing it yourself, or with NULL. */
void burin_slice_bar_show(BurinSliceBar *self, BurinSlice *slice);
/* For the held indices of the next slice. It borrows them, and accepts NULL. */
void burin_slice_bar_set_labels(BurinSliceBar *self, const BurinAxisLabels *labels);

G_END_DECLS
