/* The box of a fold: its words, the strip with a cell for each layer, and what those cells show. */
#pragma once

#include "render/burin-marks.h"
#include "render/burin-scene.h"

G_BEGIN_DECLS

#define BURIN_STEPPER_WIDTH 20

/* These fill in an item whose fold and layers are set, and return its size. */
BurinPoint burin_card_fill_fold(BurinScene *scene, BurinItem *item);
BurinPoint burin_card_fill_hidden_layers(BurinScene *scene, BurinItem *item);
/* Once the scene has its items: flags those in which an open layer differs from most. */
void burin_scene_mark_differences(BurinScene *scene);

/* The cells of the fold's item, without the two buttons that an open one has at their ends. */
BurinRect burin_scene_get_strip(const BurinScene *scene, int index);
/* The layer that a click at @point would show; or -1. */
int burin_scene_hit_layer(const BurinScene *scene, int index, BurinPoint point);

/* The marks of all the nodes of a layer together. */
typedef struct {
  guint flags;
  double heat;
} BurinLayerMarks;

/* One for each layer. @marks may be NULL. */
BurinLayerMarks *burin_fold_dup_marks(const BurinScope *fold, const BurinMarks *marks);
/* The sum of the layers' heat, and the range from the least to the most. */
void burin_fold_describe_heat(const BurinScope *fold, const BurinMarks *marks, char **sum,
                              char **spread);
/* A few lines: its name, how it differs from most layers, and its heat. */
char *burin_scene_describe_layer(const BurinScene *scene, const BurinScope *layer,
                                 const BurinMarks *marks);

G_END_DECLS
