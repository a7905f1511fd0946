/* Keeps the types that a model stores true while it is edited. */

#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

/* @before is the types from before an edit, and @edited_revision the model's right after it. */
void burin_model_renew_stored_types(BurinModel *model, BurinAnalysis *before,
                                    guint64 edited_revision, gboolean keeps_meaning);
/* Stores the inferred type in an output's entry, keeping what it says beyond that and still may. */
void burin_output_store_type(BurinDeclaration *output, BurinType *inferred);

G_END_DECLS
