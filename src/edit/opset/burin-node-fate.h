/* What a conversion does to each node of the original. */
#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

typedef struct {
  guint node_id;
  const char *op_type;
  char *description;       /* "conv1 (Conv)" */
  BurinFunction *function; /* whose inlining may remove the obstacle, or NULL */
  gboolean has_only_floats;
  gboolean is_changed;
  gboolean is_replaced;
  char *obstacle; /* why it cannot be converted, or NULL */
} BurinNodeFate;

/* One for each node, in the order of the file. @by_node receives them under their nodes, and the
 * caller adds each node that it makes under the fate of the one that it is made for. */
GPtrArray *burin_node_fates_new(BurinModel *model, GHashTable *by_node);
/* @node is the one of @fate, or was made for it. The first obstacle stands. */
void burin_node_fate_note_obstacle(BurinNodeFate *fate, BurinNode *node, const GError *reason);
/* Whatever no rule has foreseen shows up in inference. @before is the proof for the original. */
void burin_node_fates_find_new_faults(BurinModel *model, GHashTable *by_node,
                                      BurinAnalysis *before);

G_END_DECLS
