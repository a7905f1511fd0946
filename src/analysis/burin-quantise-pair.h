/* A QuantizeLinear and the DequantizeLinear that undoes it: the way a QDQ model says that a value
 * is held as codes. A weight that is stored as codes has the second node alone. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct {
  BurinValue *origin;  /* what goes into the pair */
  BurinNode *quantise; /* NULL for stored codes; several pairs may share it */
  BurinNode *dequantise;
  BurinValue *result;
} BurinQuantisePair;

/* The standard's operator, or ONNX Runtime's of the same name. Both accept NULL. */
gboolean burin_node_quantises(BurinNode *node);
gboolean burin_node_dequantises(BurinNode *node);

/* The pair that @node, which may be NULL, is either half of. Only pairs of which a type and a scale
 * tell everything count: both halves have the same constant scale and zero point, and nothing else
 * reads the codes between them. */
gboolean burin_node_find_quantise_pair(BurinNode *node, BurinQuantisePair *pair);

/* Whether it is a constant, or one that a few nodes convert or rearrange. Accepts NULL. */
gboolean burin_value_stands_for_weight(BurinValue *value);

G_END_DECLS
