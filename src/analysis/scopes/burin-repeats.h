/* Finds repeated layers in a flow of nodes by its structure alone. */
#pragma once

#include "analysis/scopes/burin-node-flow.h"

G_BEGIN_DECLS

/* Returns, for each box, the number of its layer or -1. Layers that follow each other have
 * consecutive numbers, and a gap parts one stack from the next; all are below @n_numbers. These are
 * candidates: only the main paths through them are known to be alike.
 *
 * @units, unless NULL, gives each box a number below their count, or -1. Boxes of one unit stay
 * together. */
int *burin_find_repeats(const BurinNodeFlow *flow, const int *units, int *n_numbers);

G_END_DECLS
