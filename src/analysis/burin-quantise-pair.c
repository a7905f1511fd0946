/* Recognises quantise pairs, and the weights behind them. */
#include "analysis/burin-quantise-pair.h"

#include "analysis/burin-constants.h"

#define MAX_HOPS_TO_WEIGHT 4

enum { SLOT_DATA, SLOT_SCALE, SLOT_ZERO_POINT };

static gboolean
is_in_either_domain(BurinNode *node, const char *op_type)
{
  return node != NULL && g_str_equal(burin_node_get_op_type(node), op_type) &&
         (burin_node_is(node, op_type) ||
          g_str_equal(burin_node_get_domain(node), "com.microsoft"));
}

gboolean
burin_node_quantises(BurinNode *node)
{
  return is_in_either_domain(node, "QuantizeLinear");
}

gboolean
burin_node_dequantises(BurinNode *node)
{
  return is_in_either_domain(node, "DequantizeLinear");
}

static BurinWeight *
find_parameter(BurinNode *node, guint slot)
{
  return burin_value_find_weight(burin_node_get_input(node, slot));
}

static gboolean
is_plain_half(BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);

  return burin_node_get_input(node, SLOT_DATA) != NULL && burin_node_get_n_inputs(node) <= 3 &&
         burin_node_get_n_outputs(node) == 1 && output != NULL &&
         burin_value_get_n_uses(output) > 0 && find_parameter(node, SLOT_SCALE) != NULL &&
         (burin_node_get_input(node, SLOT_ZERO_POINT) == NULL ||
          find_parameter(node, SLOT_ZERO_POINT) != NULL);
}

static gboolean
undoes(BurinNode *second, BurinNode *first)
{
  if (!burin_node_dequantises(second) || !is_plain_half(second) ||
      burin_node_get_graph(second) != burin_node_get_graph(first))
    return FALSE;
  for (guint slot = SLOT_SCALE; slot <= SLOT_ZERO_POINT; slot++) {
    BurinWeight *a = find_parameter(first, slot);
    BurinWeight *b = find_parameter(second, slot);

    if (a != b && (a == NULL || b == NULL || !burin_weight_equal(a, b)))
      return FALSE;
  }
  return burin_weight_get_count(find_parameter(first, SLOT_SCALE)) == 1 ||
         (burin_node_get_int(first, "axis", 1) == burin_node_get_int(second, "axis", 1) &&
          burin_node_get_int(first, "block_size", 0) ==
              burin_node_get_int(second, "block_size", 0));
}

/* A weight that is an output of the graph has no node to be shown in. */
static gboolean
leads_to_nodes(BurinValue *origin, BurinNode *dequantise)
{
  return burin_value_find_constant(origin) == NULL ||
         burin_value_get_output(burin_node_get_output(dequantise, 0)) == NULL;
}

static gboolean
starts_pairs(BurinNode *quantise)
{
  if (!burin_node_quantises(quantise) || !is_plain_half(quantise))
    return FALSE;

  BurinValue *origin = burin_node_get_input(quantise, SLOT_DATA);
  BurinValue *codes = burin_node_get_output(quantise, 0);

  /* Right after another pair it changes the scale, and one edge cannot tell of both. */
  if (burin_node_dequantises(burin_value_get_producer(origin)) || origin == codes)
    return FALSE;
  for (guint i = 0; i < burin_value_get_n_uses(codes); i++) {
    BurinNode *user = burin_value_get_uses(codes)[i].node;

    if (!undoes(user, quantise) || !leads_to_nodes(origin, user))
      return FALSE;
  }
  return TRUE;
}

gboolean
burin_node_find_quantise_pair(BurinNode *node, BurinQuantisePair *pair)
{
  if (starts_pairs(node))
    node = burin_value_get_uses(burin_node_get_output(node, 0))[0].node;
  if (!burin_node_dequantises(node) || !is_plain_half(node))
    return FALSE;

  BurinValue *codes = burin_node_get_input(node, SLOT_DATA);

  *pair = (BurinQuantisePair){
      .origin = codes,
      .dequantise = node,
      .result = burin_node_get_output(node, 0),
  };
  if (burin_value_find_constant(codes) != NULL)
    return leads_to_nodes(codes, node);
  pair->quantise = burin_value_get_producer(codes);
  if (!starts_pairs(pair->quantise))
    return FALSE;
  pair->origin = burin_node_get_input(pair->quantise, SLOT_DATA);
  return TRUE;
}

static gboolean
only_converts(BurinNode *node)
{
  static const char *const op_types[] = {"Cast",    "CastLike", "Identity", "Transpose",
                                         "Reshape", "Squeeze",  "Unsqueeze"};

  for (guint i = 0; i < G_N_ELEMENTS(op_types); i++)
    if (burin_node_is(node, op_types[i]))
      return TRUE;
  return burin_node_quantises(node) || burin_node_dequantises(node);
}

gboolean
burin_value_stands_for_weight(BurinValue *value)
{
  for (int hops = 0; value != NULL && hops <= MAX_HOPS_TO_WEIGHT; hops++) {
    BurinNode *producer = burin_value_get_producer(value);

    if (burin_value_is_initializer(value) || burin_node_is(producer, "Constant"))
      return TRUE;
    value = only_converts(producer) ? burin_node_get_input(producer, SLOT_DATA) : NULL;
  }
  return FALSE;
}
