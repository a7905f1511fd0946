/* Mends the node that adds up the two streams which a dropped layer would have left to it. */
#include "edit/jobs/burin-bypass-private.h"

#define SUM_OUTPUT 3
#define SKIP_NORM_EPSILON 1e-12F

static gboolean
is_simplified(BurinNode *norm)
{
  return g_str_equal(burin_node_get_op_type(norm), "SkipSimplifiedLayerNormalization");
}

/* That of the product before the node, which the optimiser has moved into it. */
static guint
get_bias_slot(BurinNode *norm)
{
  return is_simplified(norm) ? 3 : 4;
}

static void
set_bias(BurinNode *norm, BurinValue *bias)
{
  burin_node_set_input(norm, get_bias_slot(norm), bias);
  burin_node_trim_inputs(norm);
}

static gboolean
is_output_used(BurinNode *node, guint slot)
{
  BurinValue *output = burin_node_get_output(node, slot);
  return output && burin_value_get_n_uses(output) > 0;
}

/* The same normalisation without the sum, if the standard has it or the model uses it anyway. */
static const char *
find_plain_operator(BurinNode *norm)
{
  BurinGraph *graph = burin_node_get_graph(norm);
  const char *standard = is_simplified(norm) ? "RMSNormalization" : "LayerNormalization";
  const char *usual = is_simplified(norm) ? "SimplifiedLayerNormalization" : standard;
  if (is_output_used(norm, 1) || is_output_used(norm, 2))
    return NULL;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_node_is(node, usual))
      return usual;
  return burin_signature_lookup("", standard, burin_graph_get_opset(graph, "")) ? standard : NULL;
}

static void
drop_sum(BurinNode *norm, BurinValue *input, GPtrArray *changes)
{
  const char *plain = find_plain_operator(norm);
  set_bias(norm, NULL);
  if (!plain) {
    BurinValue *twice[] = {input, input};
    BurinNode *zeros = burin_graph_add_node(burin_node_get_graph(norm), norm, "Sub", 2, twice);
    burin_node_set_input(norm, 0, input);
    burin_node_set_input(norm, 1, burin_node_get_output(zeros, 0));
    burin_job_note(changes, norm, "%s", _("adds zeros, as no layer is left before it"));
    return;
  }
  burin_job_note(changes, norm, _("becomes %s, as no layer is left before it"), plain);
  if (is_output_used(norm, SUM_OUTPUT))
    burin_value_replace(burin_node_get_output(norm, SUM_OUTPUT), input);
  BurinValue *inputs[] = {input, burin_node_get_input(norm, 2), burin_node_get_input(norm, 3)};
  BurinValue *result = burin_node_get_output(norm, 0);
  float epsilon = burin_node_get_float(norm, "epsilon", SKIP_NORM_EPSILON);
  burin_node_set_inputs(norm, inputs[2] ? 3 : 2, inputs);
  burin_node_set_outputs(norm, 1, &result);
  burin_node_set_attributes(norm, 0, NULL);
  burin_node_take_attribute(norm, burin_attribute_new_int("axis", -1));
  burin_node_take_attribute(norm, burin_attribute_new_float("epsilon", epsilon));
  burin_object_set_text(norm, BURIN_TEXT_DOMAIN, "");
  burin_object_set_text(norm, BURIN_TEXT_OP_TYPE, plain);
}

void
burin_bypass_mend_exit_sum(BurinBypass *self, GPtrArray *changes)
{
  BurinNode *sum = self->exit_sum;
  BurinValue *input = g_array_index(self->joins, BurinJoin, 0).input;
  if (self->entry_sum) {
    if (burin_node_is_skip_norm(sum))
      set_bias(sum, burin_node_get_input(self->entry_sum, get_bias_slot(sum)));
  } else if (burin_node_is_skip_norm(sum)) {
    drop_sum(sum, input, changes);
  } else {
    burin_job_note(changes, sum, "%s", _("goes too, as it has nothing left to add"));
    burin_value_replace(burin_node_get_output(sum, 0), input);
  }
}
