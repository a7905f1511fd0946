/* Translates between the rows of the outline and the document's selection. In a selection of
 * several things, the row of a scope stands for its nodes. */
#pragma once

#include "app/panels/burin-outline-tree.h"
#include "app/widgets/burin-row-list.h"

G_BEGIN_DECLS

/* Whether all of its nodes that can have a row are selected. */
gboolean burin_outline_is_scope_covered(BurinDocument *document, const BurinScope *scope);
/* The positions of the selection among @rows, of BurinOutlineRow. */
GtkBitset *burin_outline_find_selection(BurinDocument *document, const GPtrArray *rows);
/* Makes @row alone the selection. A heading stands for nothing. */
void burin_outline_select_row(BurinDocument *document, const BurinOutlineRow *row);
/* Changes the selection by the nodes and values that the rows at @positions stand for. */
void burin_outline_choose_rows(BurinDocument *document, const GPtrArray *rows, GtkBitset *positions,
                               BurinChoice choice);

G_END_DECLS
