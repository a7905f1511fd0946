/* What the kinds of text view share to add their lines to a listing. */

#pragma once

#include "listing/burin-listing.h"

G_BEGIN_DECLS

BurinListing *burin_listing_new_empty(void);
/* @line is made printable. */
void burin_listing_add(BurinListing *self, guint id, guint indent, const char *line);

void burin_listing_add_graphs(BurinListing *self, BurinModel *model, gboolean with_nodes,
                              const BurinListingOptions *options);
gboolean burin_listing_add_trees(BurinListing *self, BurinNode *node, guint max_lines,
                                 GError **error);

/* One value's way from the line that defines it to the lines that read it, in rising order. */
typedef struct {
  guint source;
  GArray *targets;
} BurinMarginLink;

/* @links holds BurinMarginLink *, in the order of their sources. */
void burin_listing_draw_links(BurinListing *self, GPtrArray *links);

G_END_DECLS
