/* Learns what goes wrong with a model, and tells whether the same goes wrong with a part of it. */
#pragma once

#include "reduce/burin-reducer.h"

G_BEGIN_DECLS

typedef struct _BurinFault BurinFault;

/* It borrows @options. */
BurinFault *burin_fault_new(const BurinReduceOptions *options);
void burin_fault_free(BurinFault *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinFault, burin_fault_free)

/* One trial. The first learns the fault, and fails if there is none. @seen receives what has gone
 * wrong, or NULL if that is nothing or something else. An error means that nothing can be told. */
gboolean burin_fault_try(BurinFault *self, const BurinRunRequest *request, char **seen,
                         GPtrArray *notices, GError **error);
/* The node that the last trial has blamed, or 0. */
guint burin_fault_get_culprit(BurinFault *self);
/* Of BurinRuntime: who can compute the values at a cut, the one with the fault first. */
GPtrArray *burin_fault_get_sources(BurinFault *self);

/* Whether an error tells of the machinery, and so nothing of a model. */
gboolean burin_error_ends_reduction(const GError *error);

G_END_DECLS
