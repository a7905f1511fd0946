/* From a value, or the selection, to the weight that is stored behind it. */
#include "app/editing/burin-weight-use.h"

BurinWeightUse
burin_weight_use_find(BurinValue *value, BurinNode *node, guint slot)
{
  BurinValue *constant = burin_value_find_constant(value);

  while (constant != NULL && value != constant) {
    node = burin_value_get_producer(value);
    slot = 0;
    value = burin_node_get_input(node, slot);
  }
  return (BurinWeightUse){.value = constant, .node = node, .slot = slot};
}

BurinWeightUse
burin_weight_use_of_selection(BurinDocument *document)
{
  guint slot = 0;
  BurinNode *node = burin_document_get_selected_use(document, &slot);

  return burin_weight_use_find(burin_document_get_selected_value(document), node, slot);
}

BurinFact *
burin_weight_use_dup_content(BurinWeightUse use, BurinDocument *document)
{
  if (use.value != NULL && burin_value_get_weight(use.value) != NULL)
    return burin_fact_new_weight(burin_value_get_weight(use.value));

  BurinFact *fact = burin_analysis_get_fact(burin_document_get_analysis(document), use.value);

  return fact != NULL && (fact->tensor != NULL || fact->weight != NULL) ? burin_fact_ref(fact)
                                                                        : NULL;
}

BurinTensor *
burin_content_load(const BurinFact *content, GError **error)
{
  return content->weight != NULL ? burin_weight_load(content->weight, error)
                                 : burin_tensor_ref(content->tensor);
}

BurinCommand *
burin_weight_use_new_command(BurinWeightUse use, BurinVerb verb)
{
  return burin_command_new(verb, BURIN_ARG_WEIGHT(use.value, use.node, use.slot));
}
