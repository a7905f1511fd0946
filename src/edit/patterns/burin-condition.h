/* Expressions about a match, on its shapes, types, constants and attributes. They serve --where,
 * and give the attributes of a replacement. Only what is proven counts, so a test has three
 * outcomes. */
#pragma once

#include "edit/patterns/burin-pattern.h"
#include "edit/text/burin-syntax.h"

G_BEGIN_DECLS

typedef struct _BurinCondition BurinCondition;

/* It counts its uses of the names of @pattern, which no other thread may have yet. */
BurinCondition *burin_condition_new(BurinPattern *pattern, const char *text, GError **error);
void burin_condition_free(BurinCondition *self);
BurinTruth burin_condition_test(const BurinCondition *self, const BurinMatch *match,
                                BurinAnalysis *types);

/* Whether @name is that of a function such as rank(). Operators have capitals. */
gboolean burin_formula_has_test(const char *name);
/* Fails in @scanner, which has read @syntax, unless that is such an expression. */
void burin_formula_check(BurinScanner *scanner, BurinPattern *pattern, const BurinSyntax *syntax);
/* What a checked one comes to; NULL unless all of it is known. */
BurinTensor *burin_formula_evaluate(const BurinSyntax *syntax, const BurinMatch *match,
                                    BurinAnalysis *types);

G_END_DECLS
