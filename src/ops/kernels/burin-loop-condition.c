/* Follows a Loop's condition back through Identity nodes. */

#include "ops/kernels/burin-loop-condition.h"

/* An invalid graph may have a cycle of them. */
#define MAX_IDENTITIES 8

gboolean
burin_loop_passes_condition_on(BurinGraph *body)
{
  BurinValue *value = burin_graph_get_output(body, 0);
  for (int i = 0; i < MAX_IDENTITIES && value; i++) {
    BurinNode *producer = burin_value_get_producer(value);
    if (!burin_node_is(producer, "Identity"))
      break;
    value = burin_node_get_input(producer, 0);
  }
  return value == burin_graph_get_input(body, 1);
}
