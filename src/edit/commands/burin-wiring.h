/* The checked ways to wire a node, which add-node shares with the wiring commands. */

#pragma once

#include "edit/commands/burin-request.h"

G_BEGIN_DECLS

/* What --on VALUE [--for NODE SLOT] names. Without --on, @value is NULL. */
typedef struct {
  BurinValue *value;
  BurinNode *user; /* NULL for all of them */
  guint slot;
  BurinGraph *graph; /* where a node on this edge belongs */
} BurinSplice;

gboolean burin_request_edge(BurinRequest *request, BurinSplice *edge);
/* Gives the edge's users the first output of @node, which reads the edge's value. */
gboolean burin_request_splice(BurinRequest *request, const BurinSplice *edge, BurinNode *node);
gboolean burin_request_set_inputs(BurinRequest *request, BurinNode *node, GPtrArray *values);
gboolean burin_request_set_outputs(BurinRequest *request, BurinNode *node, char **names);

G_END_DECLS
