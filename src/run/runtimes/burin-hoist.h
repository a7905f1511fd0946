/* Brings a value out of the subgraphs and functions that it lies in, by giving each of them one
 * more output. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* The shape of the empty tensor that comes out where the value was never computed. */
#define BURIN_STAND_IN_DIMS                                                                        \
  {                                                                                                \
    0, 7919, 0                                                                                     \
  }

/* A value of the main graph that holds the latest content of @value, which has the type @type as
 * far as that is known. If that cannot be done, the model is as it was, and @obstacle says why. */
BurinValue *burin_value_hoist(BurinValue *value, BurinType *type, const char **obstacle);

/* Adds an Identity of @value at the end of @graph, and gives its output. */
BurinValue *burin_graph_pass_on(BurinGraph *graph, BurinValue *value);

G_END_DECLS
