/* The order in which one graph's nodes run, and when each value can go. */

#pragma once

#include "ops/call/burin-operation.h"

G_BEGIN_DECLS

typedef struct _BurinPlan BurinPlan;

typedef struct {
  BurinNode *node;
  guint node_id;
  /* Value ids, 0 for an empty slot. */
  guint n_inputs, n_outputs, n_released;
  guint *inputs, *outputs, *released;
  gboolean on_cycle;
  /* These are made on first use. */
  BurinOperation *operation;
  BurinFunction *callee;
  GPtrArray *bindings;
  GPtrArray *bodies; /* of BurinPlan; here, as a function's plan depends on its caller */
} BurinStep;

struct _BurinPlan {
  BurinGraph *graph;
  guint n_steps;
  BurinStep *steps;
  GArray *ids;
};

/* What a run is asked for, by id. */
typedef enum {
  BURIN_PLAN_GIVEN = 1 << 0,
  BURIN_PLAN_WANTED = 1 << 1,
  BURIN_PLAN_REQUIRED = 1 << 2, /* a node that is, holds or calls the producer of a wanted value */
  BURIN_PLAN_SKIPPED = 1 << 3,
} BurinPlanMark;

void burin_plan_mark_required(BurinModel *model, guint8 *marks);
BurinPlan *burin_plan_new(BurinGraph *graph, const guint8 *marks, gboolean run_all);
void burin_plan_free(BurinPlan *self);

G_END_DECLS
