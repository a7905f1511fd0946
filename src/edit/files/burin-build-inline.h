/* inline(), for a builder's build_inline. */
#pragma once

#include "edit/text/burin-builder.h"

G_BEGIN_DECLS

BurinOutcome burin_build_inline(BurinBuilder *self, const BurinSyntax *call,
                                const BurinStatementSyntax *statement, gint64 index);

G_END_DECLS
