/* What a model patch needs to know of an item: a node, an initializer, an entry of a graph's lists,
 * or a function, each with all that lies inside it. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Checksums that are the same for an item and for what it becomes in a saved file. They cover the
 * types of its weights but not their content, which would have to be read. */
typedef struct {
  char *meaning;
  char *notes; /* of its descriptions and metadata; "" if it has none */
} BurinItemPrint;

/* @new_names, which may be NULL, maps values to the names under which they are to count. */
BurinItemPrint burin_item_print_take(gpointer item, GHashTable *new_names);
void burin_item_print_clear(BurinItemPrint *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinItemPrint, burin_item_print_clear)

/* A checksum of the content; "" if that cannot be read. */
char *burin_weight_dup_sum(BurinWeight *weight);

/* Adds its dense weights to @weights, borrowed, in an order that saving does not change. */
void burin_item_collect_weights(gpointer item, GPtrArray *weights);
/* Gives it other ones in that order, from @next on. Returns the place after the last one taken. */
guint burin_item_replace_weights(gpointer item, GPtrArray *weights, guint next);

G_END_DECLS
