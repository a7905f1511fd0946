/* What is known of ONNX Runtime's optimisers: the nodes that a kernel can replace, the kernels that
 * they add, and how they name both. It fills in what an optimised graph does not show. */

#pragma once

#include "profile/placing/burin-flat-graph.h"

G_BEGIN_DECLS

/* Each member is a list of operators, for burin_word_is_among(). */
typedef struct {
  const char *kernels;
  const char *heads;  /* the node that does the main work is one of these */
  const char *before; /* any of these may lead up to it */
  const char *after;  /* these may follow it, in this order; "A|B" is either */
} BurinFusion;

/* How a kernel can be built around a node of @head_op_type; NULL if it cannot. */
const BurinFusion *burin_fusion_find(const char *kernel_op_type, const char *head_op_type);
/* Whether the runtime may run it as several simpler kernels, for want of one of its own. */
gboolean burin_site_may_be_expanded(const BurinSite *site);

/* Which way to look for the kernel that an added one serves. */
typedef enum { BURIN_SERVES_EITHER, BURIN_SERVES_NEXT, BURIN_SERVES_PREVIOUS } BurinServes;

typedef struct {
  BurinKernelRole role; /* BURIN_ROLE_WORK if the runtime adds no such kernel */
  BurinServes serves;
  gboolean is_sure; /* or else it may as well stand for a node */
} BurinAddition;

BurinAddition burin_addition_find(const BurinLoggedKernel *kernel);

/* Takes off the last thing that an optimiser added to a name. Returns whether there was one. */
gboolean burin_kernel_name_strip(GString *name);
/* Whether the runtime calls it by its operator and its number, for want of a name. */
gboolean burin_kernel_is_unnamed(const BurinLoggedKernel *kernel);
/* Whether its name is the runtime's own invention, and so cannot be of another model's node. */
gboolean burin_kernel_has_made_up_name(const BurinLoggedKernel *kernel);
/* Whether a provider has compiled a part of the graph into it, as TensorRT does. */
gboolean burin_kernel_is_compiled(const BurinLoggedKernel *kernel);

G_END_DECLS
