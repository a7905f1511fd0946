/* How the builder of a scene has each kind of card filled. */

#pragma once

#include "render/burin-scene.h"

/* What each box says. These fill in an item whose kind and id are set, and return its size. */
BurinPoint burin_card_fill_node(BurinScene *scene, BurinItem *item, BurinNode *node);
BurinPoint burin_card_fill_scope(BurinScene *scene, BurinItem *item);
BurinPoint burin_card_fill_body(BurinScene *scene, BurinItem *item, BurinGraph *graph);
BurinPoint burin_card_fill_value(BurinScene *scene, BurinItem *item, BurinValue *value);

/* These add a row to the latest item, before it is filled in. */
void burin_card_add_constant(BurinScene *scene, BurinItem *item, BurinNode *node, guint slot);

/* Adds the net, with its label and the text of its connectors. Returns its index. */
int burin_card_add_net(BurinScene *scene, BurinValue *value, int source, gboolean labelled,
                       gboolean minor);
