/* Shows some neighbouring cells of a BurinTableRow: one in a column view, and all in a list view.
 * The first column has the row's icon, and the last its button.
 *
 * Clicks on those activate the actions "table.click-icon" and "table.click-button", with the
 * row's position. */
#pragma once

#include "app/widgets/burin-row-list.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_CELLS (burin_cells_get_type())
G_DECLARE_FINAL_TYPE(BurinCells, burin_cells, BURIN, CELLS, GtkBox)

/* Makes BurinCells for @count of the BurinTableColumns in @columns, from @first on. */
GtkListItemFactory *burin_cells_factory_new(GPtrArray *columns, guint first, guint count);
/* That of its row in the view, or GTK_INVALID_LIST_POSITION. */
guint burin_cells_get_position(BurinCells *self);

G_END_DECLS
