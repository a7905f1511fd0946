/* How the builder of a scene has each kind of card filled. */

#pragma once

#include "render/burin-scene.h"

/* What each box says. These fill in an item whose kind and id are set, and return its size. */
BurinPoint burin_card_fill_node(BurinScene *scene, BurinItem *item, BurinNode *node);
BurinPoint burin_card_fill_scope(BurinScene *scene, BurinItem *item);
BurinPoint burin_card_fill_body(BurinScene *scene, BurinItem *item, BurinGraph *graph);
BurinPoint burin_card_fill_value(BurinScene *scene, BurinItem *item, BurinValue *value);
BurinPoint burin_card_fill_family(BurinScene *scene, BurinItem *item, const char *title);
/* @subject names what it is about, where no tie shows that; else it is "". */
BurinPoint burin_card_fill_note(BurinScene *scene, BurinItem *item, const char *text,
                                const char *subject, gboolean is_subject_lost);
BurinPoint burin_card_measure(const BurinScene *scene, const BurinItem *item);
/* Any bytes as a line that lives as long as the scene. */
const char *burin_card_keep(BurinScene *scene, const char *text, int max_chars);

/* These add a row to the latest item, before it is filled in. */
void burin_card_add_row(BurinScene *scene, BurinItem *item, BurinRow row);
void burin_card_add_constant(BurinScene *scene, BurinItem *item, BurinNode *node, guint slot);

/* Adds the net, with its label and the text of its connectors. Returns its index. */
int burin_card_add_net(BurinScene *scene, BurinValue *value, int source, gboolean labelled,
                       gboolean minor);
/* The same for one net that stands for all of @values. */
int burin_card_add_bundle(BurinScene *scene, GPtrArray *values, int source);
