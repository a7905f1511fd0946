/* Finds the weights that decide shapes, going back from the operands that give sizes. */
#include "io/onnx/burin-shape-weights.h"

/* What reaches a size only through a computation is a true weight if it is larger than this. */
#define MAX_COMPUTED_ELEMENTS 65536
/* Inference that follows contents reads any vector of integers that may turn out to be a shape. */
#define MAX_FOLLOWED_ELEMENTS 1024

#define SLOT(index) (1u << (index))

static const struct {
  const char *op_type;
  guint slots;
} size_operands[] = {
    {"AffineGrid", SLOT(1)},
    {"BlackmanWindow", SLOT(0)},
    {"CenterCropPad", SLOT(1)},
    {"Col2Im", SLOT(1) | SLOT(2)},
    {"ConstantOfShape", SLOT(0)},
    {"DFT", SLOT(1) | SLOT(2)},
    {"Expand", SLOT(1)},
    {"HammingWindow", SLOT(0)},
    {"HannWindow", SLOT(0)},
    {"MaxUnpool", SLOT(2)},
    {"MelWeightMatrix", SLOT(0) | SLOT(1)},
    {"OneHot", SLOT(1)},
    {"Pad", SLOT(1) | SLOT(3)},
    {"Range", SLOT(0) | SLOT(1) | SLOT(2)},
    {"Reshape", SLOT(1)},
    {"Resize", SLOT(1) | SLOT(2) | SLOT(3)},
    {"STFT", SLOT(1) | SLOT(3)},
    {"Slice", SLOT(1) | SLOT(2) | SLOT(3) | SLOT(4)},
    {"Split", SLOT(1)},
    {"SplitToSequence", SLOT(1)},
    {"Squeeze", SLOT(1)},
    {"Tile", SLOT(1)},
    {"TopK", SLOT(1)},
    {"Unsqueeze", SLOT(1)},
    {"Upsample", SLOT(1)},
};

/* The operators that sizes are computed with. */
static const char *const size_arithmetic[] = {
    "Abs",   "Add",     "Cast", "CastLike", "Ceil",      "Concat",    "Div",   "Equal",   "Flatten",
    "Floor", "Gather",  "Max",  "Min",      "Mod",       "Mul",       "Neg",   "Reshape", "Slice",
    "Split", "Squeeze", "Sub",  "Tile",     "Transpose", "Unsqueeze", "Where", NULL,
};

/* How much of a value may be read: each level takes in more than the one before. */
typedef enum { READ_NOT, READ_IF_SHAPE, READ_COMPUTED, READ_DIRECTLY } Reading;

typedef struct {
  GHashTable *weights;
  GHashTable *calls;  /* from a function to a GPtrArray of the nodes that call it */
  GHashTable *passed; /* the attributes of calls that have been followed */
  guint8 *readings;   /* by id */
  GPtrArray *pending;
} Search;

static guint
get_size_slots(BurinNode *node)
{
  const char *op_type = *burin_node_get_domain(node) ? "" : burin_node_get_op_type(node);
  if (g_str_has_prefix(op_type, "Reduce"))
    return SLOT(1);
  /* Until negative indices were allowed, inference looked for them. */
  if (burin_node_is(node, "OneHot") && burin_node_get_opset(node) < 11)
    return SLOT(0) | SLOT(1);
  for (gsize i = 0; i < G_N_ELEMENTS(size_operands); i++)
    if (g_str_equal(op_type, size_operands[i].op_type))
      return size_operands[i].slots;
  return 0;
}

static gboolean
computes_sizes(BurinNode *node)
{
  return !*burin_node_get_domain(node) &&
         g_strv_contains(size_arithmetic, burin_node_get_op_type(node));
}

static void
mark_value(Search *search, BurinValue *value, Reading reading)
{
  if (!value || search->readings[burin_object_get_id(value)] >= reading)
    return;
  search->readings[burin_object_get_id(value)] = reading;
  g_ptr_array_add(search->pending, value);
}

static void
mark_weight(Search *search, BurinWeight *weight, Reading reading)
{
  if (!weight)
    return;
  BurinType *type = burin_weight_get_tensor_type(weight);
  gint64 count = burin_weight_get_count(weight);
  gboolean may_be_shape = type->rank <= 1 && count <= MAX_FOLLOWED_ELEMENTS &&
                          (type->dtype == BURIN_DTYPE_INT64 || type->dtype == BURIN_DTYPE_INT32);
  if (may_be_shape || reading == READ_DIRECTLY ||
      (reading == READ_COMPUTED && count <= MAX_COMPUTED_ELEMENTS))
    g_hash_table_add(search->weights, weight);
}

static GPtrArray *
get_calls_around(Search *search, BurinGraph *graph)
{
  return g_hash_table_lookup(search->calls, burin_graph_get_function(graph));
}

static void
mark_attribute(Search *search, BurinNode *node, const char *name, Reading reading, int depth)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  if (!attribute || depth > BURIN_MAX_NESTING ||
      GPOINTER_TO_UINT(g_hash_table_lookup(search->passed, attribute)) >= reading)
    return;
  g_hash_table_insert(search->passed, attribute, GUINT_TO_POINTER(reading));
  mark_weight(search, burin_attribute_get_weight(attribute, 0), reading);
  const char *referred = burin_attribute_get_reference(attribute);
  GPtrArray *calls = referred ? get_calls_around(search, burin_node_get_graph(node)) : NULL;
  for (guint i = 0; calls && i < calls->len; i++)
    mark_attribute(search, calls->pdata[i], referred, reading, depth + 1);
}

static void
mark_arguments(Search *search, BurinValue *parameter, Reading reading)
{
  BurinGraph *body = burin_value_get_graph(parameter);
  GPtrArray *calls = burin_graph_get_owner(body) ? NULL : get_calls_around(search, body);
  int slot = burin_list_find(burin_graph_get_inputs(body), burin_value_get_input(parameter));
  for (guint i = 0; calls && i < calls->len; i++)
    mark_value(search, burin_node_get_input(calls->pdata[i], slot), reading);
}

static void
mark_sources(Search *search, BurinValue *value)
{
  Reading reading = search->readings[burin_object_get_id(value)];
  BurinNode *producer = burin_value_get_producer(value);
  BurinFunction *callee = producer ? burin_node_get_callee(producer) : NULL;
  mark_weight(search, burin_value_get_weight(value), reading);
  if (burin_value_get_input(value)) {
    mark_arguments(search, value, reading);
  } else if (callee) {
    BurinGraph *body = burin_function_get_body(callee);
    mark_value(search, burin_graph_get_output(body, burin_value_get_producer_index(value)),
               reading);
  } else if (burin_node_is(producer, "Constant")) {
    mark_attribute(search, producer, "value", reading, 0);
  } else if (burin_node_is(producer, "Identity")) {
    mark_value(search, burin_node_get_input(producer, 0), reading);
  } else if (producer && computes_sizes(producer)) {
    for (guint slot = 0; slot < burin_node_get_n_inputs(producer); slot++)
      mark_value(search, burin_node_get_input(producer, slot), MIN(reading, READ_COMPUTED));
  }
}

static void
survey_node(Search *search, BurinNode *node)
{
  BurinFunction *callee = burin_node_get_callee(node);
  if (callee) {
    if (!g_hash_table_contains(search->calls, callee))
      g_hash_table_insert(search->calls, callee, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(search->calls, callee), node);
    return;
  }
  guint slots = get_size_slots(node);
  Reading otherwise = computes_sizes(node) ? READ_IF_SHAPE : READ_NOT;
  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++, slots >>= 1)
    mark_value(search, burin_node_get_input(node, slot), slots & 1 ? READ_DIRECTLY : otherwise);
}

GHashTable *
burin_model_find_shape_weights(BurinModel *model)
{
  g_autoptr(GHashTable) calls =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
  g_autofree guint8 *readings = g_new0(guint8, burin_model_get_n_ids(model));
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  Search search = {
      .weights = g_hash_table_new(NULL, NULL),
      .calls = calls,
      .passed = passed,
      .readings = readings,
      .pending = pending,
  };
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      survey_node(&search, node);
  while (pending->len > 0)
    mark_sources(&search, g_ptr_array_steal_index_fast(pending, pending->len - 1));
  return search.weights;
}
