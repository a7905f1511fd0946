/* Searchable lists from which one word of an edit command is picked. Each takes @script, fills its
 * blanks and runs it. */
#pragma once

#include "app/editing/burin-script.h"

G_BEGIN_DECLS

/* The operators of @graph's opsets, the model's functions, and any "domain.Operator" that is typed.
 * The blank is for several words: the operator, and its --domain. */
void burin_pick_operator(BurinPage *page, BurinGraph *graph, const char *title, char *script);
/* The values that @graph can see. */
void burin_pick_value(BurinPage *page, BurinGraph *graph, const char *title, char *script);

G_END_DECLS
