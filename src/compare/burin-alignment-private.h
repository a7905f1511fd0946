/* The pairing of nodes and values, which burin-alignment.c turns into a list of changes. */
#pragma once

#include "compare/burin-alignment.h"

G_BEGIN_DECLS

BurinAlignment *burin_alignment_new_unpaired(BurinModel *first, BurinModel *second);
/* @first and @second are the object in each model, or NULL. */
void burin_alignment_add_change(BurinAlignment *self, BurinChangeKind kind, const char *subject,
                                gpointer first, gpointer second, const char *name,
                                const char *detail);

/* Does nothing, and gives FALSE, if either is NULL or has a partner already. */
gboolean burin_alignment_pair(BurinAlignment *self, gpointer first, gpointer second);
/* Pairs the inputs and nodes of two graphs, and of the subgraphs of paired nodes. */
void burin_alignment_match_graphs(BurinAlignment *self, BurinGraph *first, BurinGraph *second);
/* For each output of @second, its place among those of @first, or -1. */
int *burin_graphs_match_outputs(BurinGraph *first, BurinGraph *second);

G_END_DECLS
