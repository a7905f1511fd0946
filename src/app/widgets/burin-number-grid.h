/* The numbers of a slice, of any size: only the cells in sight are formatted. The slice's index on
 * its running axes is the cursor.
 *
 * Signals, each with a flat index as a gint64: "cursor-moved", and "activated" on Enter or a double
 * click. */

#pragma once

#include "app/widgets/burin-axis-labels.h"
#include "charts/burin-slice.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_NUMBER_GRID (burin_number_grid_get_type())
G_DECLARE_FINAL_TYPE(BurinNumberGrid, burin_number_grid, BURIN, NUMBER_GRID, GtkGrid)

/* Copies it, with its own reference to the tensor, and scrolls to the cursor. Accepts NULL. */
void burin_number_grid_set_slice(BurinNumberGrid *self, const BurinSlice *slice);
/* For the headers of the next slice. It borrows them, and accepts NULL. */
void burin_number_grid_set_labels(BurinNumberGrid *self, const BurinAxisLabels *labels);
const BurinSlice *burin_number_grid_get_slice(BurinNumberGrid *self);
/* -1 when there is no element. */
gint64 burin_number_grid_get_cursor(BurinNumberGrid *self);

G_END_DECLS
