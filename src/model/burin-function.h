/* A function that a model defines for its own nodes to call. */
#pragma once

#include "model/burin-graph.h"

G_BEGIN_DECLS

#define BURIN_TYPE_FUNCTION (burin_function_get_type())
G_DECLARE_FINAL_TYPE(BurinFunction, burin_function, BURIN, FUNCTION, BurinObject)

BurinFunction *burin_function_new(BurinModel *model, const char *domain, const char *name);
const char *burin_function_get_name(BurinFunction *self);
/* Its inputs and outputs are declarations without a type, and it has no initializers. */
BurinGraph *burin_function_get_body(BurinFunction *self);

BurinEntries *burin_function_get_opsets(BurinFunction *self);
void burin_function_set_opsets(BurinFunction *self, BurinEntries *opsets);
/* The names of the attributes that have no default, as keys. */
BurinEntries *burin_function_get_parameters(BurinFunction *self);
void burin_function_set_parameters(BurinFunction *self, BurinEntries *parameters);
/* The attributes that have one. */
guint burin_function_get_n_defaults(BurinFunction *self);
BurinAttribute *burin_function_get_default(BurinFunction *self, guint index);
BurinAttribute *burin_function_find_default(BurinFunction *self, const char *name);
void burin_function_set_defaults(BurinFunction *self, guint count, BurinAttribute *const *defaults);

G_END_DECLS
