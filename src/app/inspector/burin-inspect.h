/* The form for each kind of selection, and the sections that several of them have. */
#pragma once

#include "app/inspector/burin-form.h"

G_BEGIN_DECLS

/* Constants of up to this many elements are edited as one line of text. */
#define BURIN_MAX_TYPED_ELEMENTS 64

void burin_inspect_node(BurinForm *form, BurinNode *node);
void burin_inspect_attributes(BurinForm *form, BurinNode *node, const BurinSignature *signature);
void burin_inspect_value(BurinForm *form, BurinValue *value);
void burin_inspect_graph(BurinForm *form, BurinGraph *graph);
void burin_inspect_model(BurinForm *form);
/* With @edits it starts with burin_inspect_shared(). */
void burin_inspect_nodes(BurinForm *form, GPtrArray *nodes, const char *title, gboolean edits);
/* The operator and the attributes that @nodes have in common. */
void burin_inspect_shared(BurinForm *form, GPtrArray *nodes);

/* One attribute of one or more nodes. */
typedef struct {
  const char *name;
  GPtrArray *nodes;
  GPtrArray *holders;              /* those of them in which it is set */
  const BurinSignature *signature; /* of them all, or NULL */
  BurinAttribute *shown;           /* the value that they have, or else its default; may be NULL */
  gboolean is_mixed;               /* their values differ */
} BurinAttributeRow;

void burin_form_add_attribute(BurinForm *form, const BurinAttributeRow *row);
/* With @is_open it has a button that adds an attribute of any name to @nodes. */
void burin_form_add_attribute_section(BurinForm *form, GPtrArray *nodes, gboolean is_open);
gboolean burin_attribute_is_too_long_to_type(BurinAttribute *attribute);

void burin_inspect_problems(BurinForm *form, gpointer object);
void burin_inspect_cost(BurinForm *form, BurinCost cost);
/* Of a node, or of the model when @node is NULL. */
void burin_inspect_metadata(BurinForm *form, BurinNode *node);
char *burin_form_dup_type(BurinForm *form, BurinValue *value);
/* A field for the content of a small weight, or NULL. @node and @slot are the use in hand. */
GtkWidget *burin_form_content_new(BurinForm *form, const char *name, BurinValue *value,
                                  BurinNode *node, guint slot);

G_END_DECLS
