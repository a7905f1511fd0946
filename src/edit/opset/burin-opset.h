/* Moving nodes from one version of their operators to another. */

#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

/* Before this one, operators broadcast by other rules, and runtimes no longer take them. */
#define BURIN_OLDEST_USABLE_OPSET 7

/* Converts every node of @domain, in subgraphs and functions too, and has the IR version follow.
 * @watcher may be NULL. On failure, which lists the nodes in the way, the caller rolls back. */
gboolean burin_model_convert_opset(BurinModel *model, const char *domain, int version,
                                   const BurinPassWatcher *watcher, GError **error);
/* The same for BURIN_OLDEST_USABLE_OPSET, but operators that the standard lacks stay. */
gboolean burin_model_leave_early_opsets(BurinModel *model, GCancellable *cancellable,
                                        GError **error);
/* The version of the default domain. Before IR version 3 a model had no imports, and meant 1. */
int burin_model_get_standard_opset(BurinModel *model);
/* Imports that version in the model and in the functions that use the domain, and no more. */
void burin_model_set_opset_number(BurinModel *model, const char *domain, int version);

G_END_DECLS
