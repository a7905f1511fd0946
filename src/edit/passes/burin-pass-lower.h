/* The pass that rewrites a model for a device's list of operators. */
#pragma once

#include "edit/passes/burin-rewrite.h"

G_BEGIN_DECLS

void burin_rewrite_lower(BurinRewrite *self);

G_END_DECLS
