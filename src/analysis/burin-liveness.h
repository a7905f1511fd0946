/* What needs what: the nodes behind the outputs, and the calls between functions. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Sets @needed[id] for @value and for all the nodes, values and functions behind it. It stops at
 * what is set already. @needed has burin_model_get_n_ids() entries. */
void burin_value_mark_needed(BurinValue *value, guint8 *needed);
/* That table for the outputs of the main graph. */
guint8 *burin_model_dup_needed(BurinModel *model);

/* From each function that is called to a GPtrArray of the nodes that call it. */
GHashTable *burin_model_dup_calls(BurinModel *model);
/* All functions, each before those that it calls, recursion aside. */
GPtrArray *burin_model_dup_functions_callers_first(BurinModel *model);

G_END_DECLS
