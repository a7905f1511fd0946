/* The state of a scene that is being built, and the parts of that work that have files of their
 * own. */
#pragma once

#include "render/burin-scene-private.h"

/* A use that waits for its graph's end, by when all that it can refer to has a box. */
typedef struct {
  BurinValue *value;
  int sink;
  BurinEdge use;
} BurinPendingUse;

typedef enum { BURIN_ROLE_UNKNOWN, BURIN_ROLE_DATA, BURIN_ROLE_SHAPE } BurinValueRole;

typedef struct {
  BurinScene *scene;
  const BurinView *view;
  gboolean folds;
  GPtrArray *groups; /* BurinNodeGroup */
  int *source_of;    /* by value id: the item that it comes from */
  int *net_of;
  guint8 *roles;      /* by value id */
  GArray *pending;    /* BurinPendingUse */
  GArray *last_sinks; /* by net: the latest box that it entered */
  GArray *n_nets;     /* by item */
  GPtrArray *calls;   /* the functions that are open around the current graph */
  int depth;
} BurinSceneBuilder;

/* burin-scene-build.c */

int burin_scene_builder_add_item(BurinSceneBuilder *self, int parent, const BurinItem *item,
                                 BurinPoint size);
int burin_scene_builder_add_value(BurinSceneBuilder *self, int parent, BurinItemKind kind,
                                  BurinValue *value);
/* Says which item shows or hides @object, which may be NULL. */
void burin_scene_builder_locate(BurinSceneBuilder *self, gpointer object, int item);
/* The same for a value that comes out of that item. */
void burin_scene_builder_define(BurinSceneBuilder *self, BurinValue *value, int item);
BurinScopes *burin_scene_builder_get_scopes(BurinSceneBuilder *self, BurinGraph *graph);

/* burin-scene-wires.c */

void burin_scene_builder_wire(BurinSceneBuilder *self, BurinValue *value, int sink, BurinNode *node,
                              int slot);
/* Turns the pending uses from @from on into edges. Values without a source get one in @parent. */
void burin_scene_builder_resolve(BurinSceneBuilder *self, guint from, int parent);

/* burin-scene-ports.c */

void burin_scene_builder_add_inputs(BurinSceneBuilder *self, BurinGraph *graph, int parent);
/* @weights are the initializers that have boxes of their own. */
void burin_scene_builder_add_weights(BurinSceneBuilder *self, BurinGraph *graph, int parent,
                                     GPtrArray *weights);
void burin_scene_builder_add_outputs(BurinSceneBuilder *self, BurinGraph *graph, int parent);

/* burin-scene-notes.c */

/* Call it last. */
void burin_scene_builder_arrange(BurinSceneBuilder *self);
