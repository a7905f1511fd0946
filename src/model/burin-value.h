/* Values, which are the edges of a graph, and their declarations. */
#pragma once

#include "model/burin-object.h"
#include "model/burin-weight.h"

G_BEGIN_DECLS

/* An edge of the graph. It is defined by a node's output slot, or else by a graph: as an input, as
 * an initializer (listed there, with a weight), or as both. A name that is defined twice makes two
 * values, and one that is defined nowhere makes a value with uses and no graph. */
#define BURIN_TYPE_VALUE (burin_value_get_type())
G_DECLARE_FINAL_TYPE(BurinValue, burin_value, BURIN, VALUE, BurinObject)

/* Input @index of @node, in the value's graph or one inside it; or, with no node, the entry
 * @output in some graph's outputs. */
typedef struct {
  BurinNode *node;
  guint index;
  BurinDeclaration *output;
} BurinUse;

BurinValue *burin_value_new(BurinModel *model, const char *name);
const char *burin_value_get_name(BurinValue *self);

/* All of these count attached objects only. */
BurinGraph *burin_value_get_graph(BurinValue *self);
BurinNode *burin_value_get_producer(BurinValue *self);
guint burin_value_get_producer_index(BurinValue *self);
gboolean burin_value_is_initializer(BurinValue *self);
/* Its entry among a graph's inputs, its first among outputs, and among value_info; or NULL. */
BurinDeclaration *burin_value_get_input(BurinValue *self);
BurinDeclaration *burin_value_get_output(BurinValue *self);
BurinDeclaration *burin_value_get_info(BurinValue *self);
/* In no particular order, and good until the next change. */
guint burin_value_get_n_uses(BurinValue *self);
const BurinUse *burin_value_get_uses(BurinValue *self);

/* The type in the first of those entries that has one. */
BurinType *burin_value_get_stored_type(BurinValue *self);

BurinWeight *burin_value_get_weight(BurinValue *self);
void burin_value_set_weight(BurinValue *self, BurinWeight *weight);

/* One entry of a graph's inputs, outputs or value_info: a value and the type stored for it there,
 * which may be NULL. To point an entry at another value is to rewire it. */
#define BURIN_TYPE_DECLARATION (burin_declaration_get_type())
G_DECLARE_FINAL_TYPE(BurinDeclaration, burin_declaration, BURIN, DECLARATION, BurinObject)

BurinDeclaration *burin_declaration_new(BurinValue *value, BurinType *type);
BurinGraph *burin_declaration_get_graph(BurinDeclaration *self);
BurinValue *burin_declaration_get_value(BurinDeclaration *self);
void burin_declaration_set_value(BurinDeclaration *self, BurinValue *value);
BurinType *burin_declaration_get_stored_type(BurinDeclaration *self);
void burin_declaration_set_stored_type(BurinDeclaration *self, BurinType *type);

G_END_DECLS
