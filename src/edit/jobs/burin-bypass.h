/* Dropping whole scopes, such as the layers of a decoder. */
#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

/* Joins the outputs of each scope that @words name to its like inputs, and removes what only it
 * needed. A failure leaves the work half done, for the caller to roll back. */
gboolean burin_model_bypass_scopes(BurinModel *model, char **words, const BurinPassWatcher *watcher,
                                   GError **error);

G_END_DECLS
