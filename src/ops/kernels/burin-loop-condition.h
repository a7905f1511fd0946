/* A fact about a Loop's body that both its shape rule and the estimate of cost rely on. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Whether the body only hands its condition on to the next iteration. */
gboolean burin_loop_passes_condition_on(BurinGraph *body);

G_END_DECLS
