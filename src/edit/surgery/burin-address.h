/* The words that name nodes, values and graphs in commands. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* The word that names a node, a value or a graph in a command, wherever it is and whatever it is
 * called. It is not quoted. */
char *burin_address_dup(gpointer object);

BurinNode *burin_address_find_node(BurinModel *model, const char *word, GError **error);
BurinValue *burin_address_find_value(BurinModel *model, const char *word, GError **error);
BurinGraph *burin_address_find_graph(BurinModel *model, const char *word, GError **error);

/* Until this is called with NULL, that very string, and no copy of it, names @node: as a value its
 * first output, and as a graph the one that it stands in. It takes no search, and works whatever
 * the node is called. */
void burin_address_pin(BurinModel *model, const char *word, BurinNode *node);

/* "; did you mean “x”?" for the nearest of @names, or "" if none is near. */
char *burin_dup_suggestion(const char *word, GPtrArray *names);

G_END_DECLS
