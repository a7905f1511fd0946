/* What follows every edit, so that no command has to think of it. */

#pragma once

#include "edit/surgery/burin-stored-types.h"

G_BEGIN_DECLS

/* @before is the types from before the edit, and @first_new_id the first id that it gave out. Sorts
 * the graphs that it touched, keeps names meaning what the links say, and drops what is stored
 * about values that are gone or changed. @keeps_meaning says that the outputs are what they were.
 */
void burin_model_tidy(BurinModel *model, BurinAnalysis *before, guint first_new_id,
                      gboolean keeps_meaning);

void burin_graph_sort(BurinGraph *graph);
/* Numbers the later of two nodes with one name, if its id is at least @first_id. */
void burin_graph_number_nodes(BurinGraph *graph, guint first_id);

G_END_DECLS
