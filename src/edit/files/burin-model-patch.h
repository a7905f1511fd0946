/* The difference between two states of a model, in a form that applies to a file.
 *
 * Commands lead only forwards. Once edits have been saved and then undone, no script leads from the
 * file to the document, and a patch bridges that gap. It goes by names and content, not by ids or
 * bytes. So it also applies after another program has changed other parts of the file, and refuses
 * where that program has changed the same parts.
 *
 * A patch is itself a small model. Its lists hold the items to add, with those weights alone that
 * the patched model does not have. Its description holds the instructions, as a GVariant. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* @from and @to are snapshots of one model. */
BurinModel *burin_model_patch_new(BurinModel *from, BurinModel *to);
/* It needs an open transaction, which the caller rolls back if it fails. */
gboolean burin_model_patch_apply(BurinModel *patch, BurinModel *model, GError **error);

G_END_DECLS
