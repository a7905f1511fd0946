/* The placing of one sequence of kernels on one flat graph, which takes these steps:
 *
 * 1. Anchors. A kernel stands for the producer of each value that it writes under the model's name.
 *    That needs the optimised graph. Failing that, it stands for the node that it is named after.
 * 2. Order. Each kernel that is left takes a free node of a fitting operator, which can run at that
 *    moment and, in the optimised graph, reads the same values.
 * 3. Groups. A fused kernel also takes the free nodes between its inputs and its outputs. Where the
 *    runtime has renamed those, or there is no graph, the table of fusions sets the bounds.
 * 4. Additions. A copy, cast or change of layout that stands for no node serves a neighbour.
 * 5. Evidence. A kernel whose sizes or operator contradict its nodes counts as a guess. */

#pragma once

#include "profile/placing/burin-fusions.h"

G_BEGIN_DECLS

typedef struct {
  BurinFlatGraph *flat;
  GPtrArray *kernels;
  GPtrArray **groups;    /* by a kernel's position: its sites, the head first */
  GHashTable *kernel_of; /* a node of the optimised graph → its kernel */
  GHashTable *n_spare; /* an operator → its free sites, less the kernels that are yet to take one */
} BurinPlacing;

static inline GPtrArray *
burin_placing_get_group(const BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  return self->groups[kernel->position];
}

/* The model's wire of that name, for a value of the optimised graph; NULL for the runtime's own. */
static inline BurinWire *
burin_placing_find_wire(const BurinPlacing *self, BurinValue *value)
{
  return value != NULL ? burin_flat_graph_find_wire(self->flat, burin_value_get_name(value)) : NULL;
}

/* The kernel that writes a value of the optimised graph, or NULL. */
static inline BurinLoggedKernel *
burin_placing_get_writer(const BurinPlacing *self, BurinValue *value)
{
  return value != NULL ? g_hash_table_lookup(self->kernel_of, burin_value_get_producer(value))
                       : NULL;
}

/* burin-place-evidence.c */
/* Whether the kernel may have read or written it, as far as sizes tell. */
gboolean burin_wire_is_seen_by(const BurinWire *wire, const BurinLoggedKernel *kernel);
gboolean burin_site_has_sizes_of(const BurinSite *site, const BurinLoggedKernel *kernel);
/* Whether the kernel has the site's operator, and its name or its number. */
gboolean burin_site_runs_unchanged_as(const BurinSite *site, const BurinLoggedKernel *kernel);
/* Whether the kernel cannot have done the work of its group, whatever the names say. */
gboolean burin_placing_is_misfit(BurinPlacing *self, const BurinLoggedKernel *kernel);

/* burin-place-nameless.c */
void burin_placing_pair_nameless(BurinPlacing *self);

/* burin-place-anchors.c */
void burin_placing_anchor(BurinPlacing *self);
/* The sites that the kernel's name points to: several for a node of a function. */
GPtrArray *burin_placing_dup_named_sites(BurinPlacing *self, const BurinLoggedKernel *kernel);

/* burin-place-order.c */
void burin_placing_find_windows(BurinPlacing *self);
void burin_placing_match_by_order(BurinPlacing *self, BurinLoggedKernel *kernel);

/* burin-place-groups.c */
void burin_placing_take(BurinPlacing *self, BurinLoggedKernel *kernel, BurinSite *site);
void burin_placing_count_spare(BurinPlacing *self, const char *op_type, int change);
/* For kernels that are named after a later member, before any without a name can take their head.
 */
void burin_placing_take_heads(BurinPlacing *self);
void burin_placing_grow_group(BurinPlacing *self, BurinLoggedKernel *kernel);

/* burin-place-additions.c */
void burin_placing_assign_additions(BurinPlacing *self);

G_END_DECLS
