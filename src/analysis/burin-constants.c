/* Follows a value back to the constant that it is. */
#include "analysis/burin-constants.h"

#define MAX_RENAMINGS 8

BurinValue *
burin_value_find_constant(BurinValue *value)
{
  for (int i = 0; value != NULL && i < MAX_RENAMINGS; i++) {
    BurinNode *producer = burin_value_get_producer(value);

    if (burin_value_is_initializer(value) || burin_node_is(producer, "Constant"))
      return value;
    value = burin_node_is(producer, "Identity") ? burin_node_get_input(producer, 0) : NULL;
  }
  return NULL;
}

BurinWeight *
burin_value_find_weight(BurinValue *value)
{
  BurinValue *constant = burin_value_find_constant(value);
  BurinNode *producer = constant ? burin_value_get_producer(constant) : NULL;
  if (producer)
    return burin_attribute_get_weight(burin_node_get_attribute(producer, 0), 0);
  return constant ? burin_value_get_weight(constant) : NULL;
}

gboolean
burin_node_is_mere_constant(BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);

  return burin_node_get_n_outputs(node) == 1 && burin_value_find_constant(output) != NULL &&
         burin_value_get_n_uses(output) > 0 && burin_value_get_output(output) == NULL;
}
