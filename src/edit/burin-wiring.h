/* The checked ways to wire a node, which add-node shares with the wiring commands. */

#pragma once

#include "edit/burin-call.h"

G_BEGIN_DECLS

/* What --on VALUE [--for NODE SLOT] names. Without --on, @value is NULL. */
typedef struct {
  BurinValue *value;
  BurinNode *user; /* NULL for all of them */
  guint slot;
  BurinGraph *graph; /* where a node on this edge belongs */
} BurinEdge;

gboolean burin_call_edge(BurinCall *call, BurinEdge *edge);
/* Gives the edge's users the first output of @node, which reads the edge's value. */
gboolean burin_call_splice(BurinCall *call, const BurinEdge *edge, BurinNode *node);
gboolean burin_call_set_inputs(BurinCall *call, BurinNode *node, GPtrArray *values);
gboolean burin_call_set_outputs(BurinCall *call, BurinNode *node, char **names);

G_END_DECLS
