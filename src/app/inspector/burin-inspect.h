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
void burin_inspect_nodes(BurinForm *form, GPtrArray *nodes, const char *title);

void burin_inspect_problems(BurinForm *form, gpointer object);
void burin_inspect_cost(BurinForm *form, BurinCost cost);
/* Of a node, or of the model when @node is NULL. */
void burin_inspect_metadata(BurinForm *form, BurinNode *node);
char *burin_form_dup_type(BurinForm *form, BurinValue *value);
/* A field for the content of a small weight, or NULL. @node and @slot are the use in hand. */
GtkWidget *burin_form_content_new(BurinForm *form, const char *name, BurinValue *value,
                                  BurinNode *node, guint slot);

G_END_DECLS
