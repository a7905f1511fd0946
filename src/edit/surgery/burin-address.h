/* The words that name nodes, values and graphs in commands; burin_address_dup() makes them. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

BurinNode *burin_address_find_node(BurinModel *model, const char *word, GError **error);
BurinValue *burin_address_find_value(BurinModel *model, const char *word, GError **error);
BurinGraph *burin_address_find_graph(BurinModel *model, const char *word, GError **error);

/* "; did you mean “x”?" for the nearest of @names, or "" if none is near. */
char *burin_dup_suggestion(const char *word, GPtrArray *names);

G_END_DECLS
