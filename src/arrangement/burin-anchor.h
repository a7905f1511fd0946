/* What a note, a move or a group is attached to: by id while the model is open, which survives any
 * edit, and by names in the file, which survive another export. */
#pragma once

#include "analysis/scopes/burin-scopes.h"

G_BEGIN_DECLS

/* All texts may be NULL. With all of them NULL it is attached to nothing. */
typedef struct {
  guint id;    /* of a node or a value, which the model may have lost; 0 if it was never found */
  char *graph; /* its address in commands; NULL for the main graph */
  char *op;    /* NULL for a value */
  char *node;  /* the node's name */
  char *value; /* the value's name, or that of the node's first output */
  char *scope; /* if a scope around the node is meant: its key without the graph's number */
  gboolean is_lost; /* an edit has taken its object, and nothing took that one's place */
  gboolean is_gone; /* the same when the model was saved, and its names now mean something else */
} BurinAnchor;

/* @object is a node, a value or NULL. */
BurinAnchor burin_anchor_for_object(gpointer object);
BurinAnchor burin_anchor_for_scope(const BurinScope *scope);
BurinAnchor burin_anchor_copy(const BurinAnchor *self);
void burin_anchor_clear(BurinAnchor *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinAnchor, burin_anchor_clear)

/* Whether both mean one thing of the open model. */
gboolean burin_anchor_equal(const BurinAnchor *a, const BurinAnchor *b);
/* The node or the value, if @model has it; else NULL. */
gpointer burin_anchor_get_object(const BurinAnchor *self, BurinModel *model);
/* Whether it means @scope, which is of @model. */
gboolean burin_anchor_means_scope(const BurinAnchor *self, BurinModel *model,
                                  const BurinScope *scope);
/* The scope that it names among those of the main graph, whatever has become of its node; or NULL.
 */
const BurinScope *burin_anchor_find_scope(const BurinAnchor *self, BurinScopes *main_scopes);
/* For people: the name of what it is attached to, or "". */
const char *burin_anchor_get_label(const BurinAnchor *self);
/* Takes the names that its object has in @model now. */
void burin_anchor_take_names(BurinAnchor *self, BurinModel *model);

/* Looks anchors up by their names, in one model that does not change meanwhile. */
typedef struct _BurinAnchorFinder BurinAnchorFinder;

BurinAnchorFinder *burin_anchor_finder_new(BurinModel *model);
void burin_anchor_finder_free(BurinAnchorFinder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinAnchorFinder, burin_anchor_finder_free)
/* The id, or 0. */
guint burin_anchor_finder_find(BurinAnchorFinder *self, const BurinAnchor *anchor);

G_END_DECLS
