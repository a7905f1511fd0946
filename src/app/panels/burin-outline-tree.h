/* Which parts of a document's outline are open, and the rows that this leaves in sight.
 *
 * The rows are a flat array that is made anew after each change. A GtkTreeListModel would need an
 * object for every row, and would close all that is open whenever the model is edited. */
#pragma once

#include "document/burin-document.h"

G_BEGIN_DECLS

typedef enum { BURIN_OUTLINE_HEADING, BURIN_OUTLINE_SCOPE, BURIN_OUTLINE_OBJECT } BurinOutlineKind;

/* It holds no pointer into the model, which may change before the rows do. */
typedef struct {
  BurinOutlineKind kind;
  int depth;
  guint id;    /* of an object; else 0 */
  guint count; /* of what a heading or a scope holds */
  char *key;   /* NULL unless it opens */
  char *label; /* of a heading or a scope; a node's caption, or NULL */
  gboolean open;
} BurinOutlineRow;

typedef struct _BurinOutlineTree BurinOutlineTree;

/* It borrows @document. */
BurinOutlineTree *burin_outline_tree_new(BurinDocument *document);
void burin_outline_tree_free(BurinOutlineTree *self);

/* Of BurinOutlineRow, from top to bottom. */
GPtrArray *burin_outline_tree_make_rows(BurinOutlineTree *self);
void burin_outline_tree_set_open(BurinOutlineTree *self, const char *key, gboolean open);
/* Opens all that hides the document's selection, but not a scope whose row stands for all its
 * nodes. Returns whether the rows may have changed. */
gboolean burin_outline_tree_open_selection(BurinOutlineTree *self);

G_END_DECLS
