/* The text views of a model, for `burin-cli show`, the Text tab and the inspector. Any thread may
 * make one from a snapshot. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_LISTING_GRAPH,
  BURIN_LISTING_IO,
  BURIN_LISTING_TREE,
  BURIN_LISTING_PROTO,
  BURIN_N_LISTING_VIEWS
} BurinListingView;

/* "graph", "io", "tree" or "proto"; BURIN_N_LISTING_VIEWS for any other name. */
BurinListingView burin_listing_view_from_name(const char *name);

/* Start it zeroed. */
typedef struct {
  gboolean links;                /* graph: lines from producers to consumers, in the right margin */
  gboolean recursive;            /* graph: subgraphs and functions too */
  const char *const *attributes; /* graph: the names of those to show, or NULL for all */
  gboolean abbreviate;           /* proto: large payloads become comments, and are not read */
} BurinListingOptions;

typedef struct {
  GString *text; /* valid UTF-8, in whole lines */
  GArray *ids;   /* guint: for each line, the node or value that it tells of, or 0 */
} BurinListing;

/* @options may be NULL. The tree view fails for a model without a tree ensemble. */
BurinListing *burin_listing_new(BurinModel *model, BurinListingView view,
                                const BurinListingOptions *options, GError **error);
void burin_listing_free(BurinListing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinListing, burin_listing_free)

gboolean burin_node_is_tree_ensemble(BurinNode *node);
/* The tree view of one such node, cut short after @max_lines (0 for no limit). */
char *burin_tree_ensemble_to_string(BurinNode *node, guint max_lines, GError **error);

G_END_DECLS
