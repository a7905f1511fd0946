/* Tells what an input of a language model is for. */

#include "inputs/burin-input-private.h"

#define MAX_HOPS 4

/* An input slot of an operator, of any domain, and what goes with it. */
typedef struct {
  const char *op_type;
  guint input;
  int figure;
} SlotFact;

static int
look_up_slot(const SlotFact *facts, const BurinUse *use, int otherwise)
{
  for (; facts->op_type != NULL; facts++)
    if (facts->input == use->index &&
        g_str_equal(facts->op_type, burin_node_get_op_type(use->node)))
      return facts->figure;
  return otherwise;
}

static gboolean
is_one_of(BurinNode *node, const char *const *op_types)
{
  return node != NULL && g_strv_contains(op_types, burin_node_get_op_type(node));
}

static void
collect_readers(BurinValue *value, int hops, GArray *readers)
{
  static const char *const passing_on[] = {"Cast",     "Reshape", "Unsqueeze", "Squeeze",
                                           "Identity", "Flatten", "Transpose", "Slice",
                                           "Expand",   "Gather",  NULL};
  for (guint i = 0; value != NULL && i < burin_value_get_n_uses(value); i++) {
    BurinUse use = burin_value_get_uses(value)[i];
    if (use.node == NULL)
      continue;
    g_array_append_val(readers, use);
    if (use.index == 0 && hops < MAX_HOPS && !*burin_node_get_domain(use.node) &&
        is_one_of(use.node, passing_on))
      collect_readers(burin_node_get_output(use.node, 0), hops + 1, readers);
  }
}

GArray *
burin_value_dup_readers(BurinValue *value)
{
  GArray *readers = g_array_new(FALSE, FALSE, sizeof(BurinUse));
  collect_readers(value, 0, readers);
  return readers;
}

gboolean
burin_input_is_read_by(BurinValue *input, const char *op_type, int index)
{
  g_autoptr(GArray) readers = burin_value_dup_readers(input);
  for (guint i = 0; i < readers->len; i++) {
    const BurinUse *use = &g_array_index(readers, BurinUse, i);
    if ((index < 0 || use->index == (guint)index) &&
        g_str_equal(burin_node_get_op_type(use->node), op_type))
      return TRUE;
  }
  return FALSE;
}

gboolean
burin_input_is_written_into(BurinValue *input)
{
  static const char *const writers[] = {"Scatter", "ScatterElements", "ScatterND", "TensorScatter",
                                        NULL};
  g_autoptr(GArray) readers = burin_value_dup_readers(input);
  for (guint i = 0; i < readers->len; i++)
    if (g_array_index(readers, BurinUse, i).index == 0 &&
        is_one_of(g_array_index(readers, BurinUse, i).node, writers))
      return TRUE;
  return FALSE;
}

/* Of an initializer or a Constant; else NULL. */
static BurinWeight *
get_weight(BurinValue *value)
{
  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;
  BurinAttribute *content = producer != NULL && burin_node_is(producer, "Constant")
                                ? burin_node_find_attribute(producer, "value")
                                : NULL;
  if (content != NULL)
    return burin_attribute_get_weight(content, 0);
  return value != NULL ? burin_value_get_weight(value) : NULL;
}

/* An element of a constant list, counted from the end if @index is negative; or 0. */
static gint64
read_element(BurinValue *list, gint64 index)
{
  BurinWeight *weight = get_weight(list);
  g_autoptr(BurinTensor) tensor = weight != NULL ? burin_weight_load(weight, NULL) : NULL;
  if (tensor == NULL || tensor->dtype != BURIN_DTYPE_INT64 || index < -tensor->count ||
      index >= tensor->count)
    return 0;
  return burin_tensor_get_int(tensor, index < 0 ? index + tensor->count : index);
}

/* The axis that a Transpose puts first. */
static gint64
find_first_axis(BurinNode *transpose)
{
  BurinAttribute *order = burin_node_find_attribute(transpose, "perm");
  gboolean has_order = order != NULL && burin_attribute_get_ints(order) != NULL &&
                       burin_attribute_get_count(order) > 0;
  return has_order ? burin_attribute_get_ints(order)[0] : -1;
}

/* A size of a weight, or 0. The weight may first be widened, or be shared with the last layer, and
 * so come in another shape. */
static gint64
measure_table(BurinValue *table, gint64 axis)
{
  static const char *const keeping_shape[] = {"Cast", "Identity", "DequantizeLinear", NULL};
  for (int hops = 0; table != NULL && hops < MAX_HOPS && get_weight(table) == NULL; hops++) {
    BurinNode *producer = burin_value_get_producer(table);
    if (producer != NULL && burin_node_is(producer, "Reshape"))
      return MAX(read_element(burin_node_get_input(producer, 1), axis), 0);
    if (producer != NULL && burin_node_is(producer, "Transpose") && axis == 0)
      axis = find_first_axis(producer);
    else if (!is_one_of(producer, keeping_shape))
      return 0;
    table = burin_node_get_input(producer, 0);
  }
  if (get_weight(table) == NULL)
    return 0;
  BurinType *type = burin_weight_get_tensor_type(get_weight(table));
  axis += axis < 0 ? type->rank : 0;
  return axis >= 0 && axis < type->rank ? type->dims[axis].value : 0;
}

gint64
burin_input_find_table_size(BurinValue *input)
{
  /* The figure is the slot of the table. */
  static const SlotFact lookups[] = {
      {"Gather", 1, 0},
      {"GatherBlockQuantized", 1, 0},
      {"EmbedLayerNormalization", 0, 2},
      {"EmbedLayerNormalization", 1, 4},
      {"EmbedLayerNormalization", 8, 3},
      {"QEmbedLayerNormalization", 0, 2},
      {"QEmbedLayerNormalization", 1, 4},
      {NULL},
  };
  g_autoptr(GArray) readers = burin_value_dup_readers(input);
  gint64 smallest = 0;
  for (guint i = 0; i < readers->len; i++) {
    const BurinUse *use = &g_array_index(readers, BurinUse, i);
    int slot = look_up_slot(lookups, use, -1);
    gint64 axis =
        burin_node_get_int(use->node, "gather_axis", burin_node_get_int(use->node, "axis", 0));
    gint64 size = slot >= 0 ? measure_table(burin_node_get_input(use->node, slot), axis) : 0;
    if (size > 0 && (smallest == 0 || size < smallest))
      smallest = size;
  }
  return smallest;
}

BurinAttribute *
burin_input_find_vocabulary(BurinValue *input)
{
  static const char *const vocabularies[] = {"cats_strings",      "keys_strings",    "pool_strings",
                                             "string_vocabulary", "classes_strings", "cats_int64s",
                                             "int64_vocabulary",  "keys_int64s"};
  g_autoptr(GArray) readers = burin_value_dup_readers(input);
  for (guint i = 0; i < readers->len; i++) {
    for (gsize j = 0; j < G_N_ELEMENTS(vocabularies); j++) {
      BurinAttribute *found =
          burin_node_find_attribute(g_array_index(readers, BurinUse, i).node, vocabularies[j]);
      if (found != NULL && burin_attribute_get_count(found) > 0)
        return found;
    }
  }
  return NULL;
}

int
burin_use_find_present_slot(const BurinUse *use)
{
  static const SlotFact caches[] = {
      {"GroupQueryAttention", 3, 1},
      {"GroupQueryAttention", 4, 2},
      {"MultiHeadAttention", 6, 1},
      {"MultiHeadAttention", 7, 2},
      {"DecoderMaskedMultiHeadAttention", 5, 1},
      {"DecoderMaskedMultiHeadAttention", 6, 2},
      {"QAttention", 8, 1},
      {"Attention", 4, 1},
      {NULL},
  };
  /* ONNX Runtime's Attention has keys and values in one tensor, and a bias in the next slot. */
  if (burin_node_is(use->node, "Attention") && use->index == 5)
    return 2;
  return look_up_slot(caches, use, -1);
}

static BurinInputRole
find_role_by_readers(BurinValue *input)
{
  static const SlotFact roles[] = {
      {"GroupQueryAttention", 5, BURIN_ROLE_LAST_INDEX},
      {"GroupQueryAttention", 6, BURIN_ROLE_TOTAL_LENGTH},
      {"GroupQueryAttention", 9, BURIN_ROLE_POSITIONS},
      {"EmbedLayerNormalization", 0, BURIN_ROLE_TOKEN_IDS},
      {"EmbedLayerNormalization", 1, BURIN_ROLE_TOKEN_TYPES},
      {"EmbedLayerNormalization", 7, BURIN_ROLE_MASK},
      {"EmbedLayerNormalization", 8, BURIN_ROLE_POSITIONS},
      {NULL},
  };
  g_autoptr(GArray) readers = burin_value_dup_readers(input);
  for (guint i = 0; i < readers->len; i++) {
    const BurinUse *use = &g_array_index(readers, BurinUse, i);
    if (burin_use_find_present_slot(use) >= 0)
      return BURIN_ROLE_CACHE;
    if (look_up_slot(roles, use, BURIN_ROLE_NONE) != BURIN_ROLE_NONE)
      return look_up_slot(roles, use, BURIN_ROLE_NONE);
  }
  return BURIN_ROLE_NONE;
}

static gboolean
is_called(const char *name, const char *pattern)
{
  return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

gboolean
burin_name_is_of_encoder(const char *name)
{
  return burin_name_mentions(name, "encoder") || burin_name_mentions(name, "cross");
}

static gboolean
is_size_called(BurinDim size, const char *pattern)
{
  return burin_dim_get_symbol(size) != NULL && is_called(burin_dim_get_symbol(size), pattern);
}

/* And not by an exporter, which gives each input's sizes names of their own. */
static gboolean
is_named_by_hand(BurinDim size)
{
  return burin_dim_get_symbol(size) != NULL &&
         !is_size_called(size, "dynamic_axes|dim_?[0-9]|^(s|u|unk_*)[0-9]+$");
}

static gboolean
is_named_as_length(BurinDim size)
{
  return is_named_by_hand(size) &&
         is_size_called(size, "^(n_|num_)?(seq(?!s|uences)|len|time|quer|q_|tgt|src|tokens$)");
}

gboolean
burin_ids_have_time_first(const BurinType *type)
{
  return type->rank == 2 &&
         (is_size_called(type->dims[1], "batch") ||
          (is_named_as_length(type->dims[0]) && !is_named_as_length(type->dims[1])));
}

gboolean
burin_mask_has_item_rows(const char *name, const BurinType *mask, const BurinType *ids)
{
  if (mask->rank != 2 || ids->rank < 1)
    return mask->rank < 2 || ids->rank < 1;
  BurinDim rows = mask->dims[0];
  BurinDim items = ids->rank == 2 ? ids->dims[0] : burin_dim(1);
  if (is_size_called(rows, "batch") || burin_dim_is(rows, 1) ||
      (burin_dim_is_known(rows) && burin_dim_same(rows, items)))
    return TRUE;
  gboolean is_square = burin_dim_is_known(rows) && (burin_dim_same(rows, mask->dims[1]) ||
                                                    burin_dim_same(rows, ids->dims[ids->rank - 1]));
  if (is_square || is_named_by_hand(rows) || burin_dim_is_constant(items))
    return FALSE;
  /* The sizes tell nothing. PyTorch's square masks are of floats or booleans, by other names. */
  return burin_dtype_is_integer(mask->dtype) ? !is_called(name, "causal")
                                             : is_called(name, "(attention|input)_mask");
}

static BurinInputRole
find_role_of_integers(BurinValue *input, const BurinType *type)
{
  const char *name = burin_value_get_name(input);
  if (is_called(name, "type_id|token_type|segment"))
    return BURIN_ROLE_TOKEN_TYPES;
  /* One number, such as Llama's start_pos, is the position of the first of the ids. */
  if (is_called(name, "position|(^|_)pos(_|$)") && !is_called(name, "last|(^|_)end|max"))
    return type->rank == 0 || (type->rank == 1 && burin_dim_is(type->dims[0], 1))
               ? BURIN_ROLE_PAST_LENGTH
               : BURIN_ROLE_POSITIONS;
  if (type->rank <= 1 && is_called(name, "(past|cache).*len"))
    return BURIN_ROLE_PAST_LENGTH;
  if (type->rank <= 1 && is_called(name, "total.*len"))
    return BURIN_ROLE_TOTAL_LENGTH;
  if (type->rank == 0 || type->rank > 2 || is_called(name, "len(gth)?s?$|^(num|n|max)_"))
    return BURIN_ROLE_NONE;
  /* A speaker's number is looked up in a table too, but there is one for each item. */
  if (is_called(name, "(input|token|word)_?ids?|(^|_)tokens?$|^ids$") ||
      (type->rank == 2 && burin_input_find_table_size(input) > 0))
    return BURIN_ROLE_TOKEN_IDS;
  return BURIN_ROLE_NONE;
}

BurinInputRole
burin_input_find_role(BurinValue *input, const BurinType *type)
{
  const char *name = burin_value_get_name(input);
  if (!burin_type_is_tensor(type) || burin_dtype_class(type->dtype) > BURIN_CLASS_BOOL ||
      burin_value_is_initializer(input))
    return BURIN_ROLE_NONE;
  BurinInputRole role = find_role_by_readers(input);
  if (role != BURIN_ROLE_NONE)
    return role;
  /* A padding mask has its ones where others have zeros. */
  if (burin_name_mentions(name, "mask"))
    return burin_name_mentions(name, "pad") || burin_name_is_of_encoder(name) ? BURIN_ROLE_NONE
                                                                              : BURIN_ROLE_MASK;
  if (type->dtype == BURIN_DTYPE_BOOL)
    return type->rank <= 1 && is_called(name, "use_(cache|past)") ? BURIN_ROLE_BRANCH_FLAG
                                                                  : BURIN_ROLE_NONE;
  if (type->rank >= 3 && is_called(name, "past|cache"))
    return BURIN_ROLE_CACHE;
  return burin_dtype_is_integer(type->dtype) ? find_role_of_integers(input, type) : BURIN_ROLE_NONE;
}
