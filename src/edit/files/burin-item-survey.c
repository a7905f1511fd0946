/* Walks one item of a model, for its checksums or for its weights. */
#include "edit/files/burin-item-survey.h"

#include <string.h>

typedef struct {
  GChecksum *meaning;
  GChecksum *notes;
  gboolean has_notes;
  GHashTable *new_names;
} PrintTaker;

/* With its length, so that no two lists of parts run together into the same bytes. */
static void
add_bytes(GChecksum *sum, const void *data, gsize size)
{
  guint64 length = GUINT64_TO_LE(size);
  g_checksum_update(sum, (const guchar *)&length, sizeof length);
  if (size > 0)
    g_checksum_update(sum, data, size);
}

static void
add_text(GChecksum *sum, const char *text)
{
  add_bytes(sum, text, text != NULL ? strlen(text) : 0);
}

static void
add_number(GChecksum *sum, gint64 number)
{
  add_bytes(sum, &number, sizeof number);
}

static void
add_entries(GChecksum *sum, const BurinEntries *entries)
{
  add_number(sum, burin_entries_length(entries));
  for (guint i = 0; i < burin_entries_length(entries); i++) {
    add_text(sum, entries->at[i].key);
    add_text(sum, entries->at[i].text);
    add_number(sum, entries->at[i].number);
  }
}

static void
add_type(GChecksum *sum, const BurinType *type)
{
  g_autofree char *text = type != NULL ? burin_type_to_string(type) : NULL;
  add_text(sum, text);
}

static void
add_name(PrintTaker *taker, BurinValue *value)
{
  const char *name = taker->new_names != NULL ? g_hash_table_lookup(taker->new_names, value) : NULL;
  if (name == NULL && value != NULL)
    name = burin_value_get_name(value);
  add_text(taker->meaning, name);
}

static void
add_texts(PrintTaker *taker, gpointer object)
{
  for (BurinText field = 0; field < BURIN_N_TEXTS; field++)
    add_text(field == BURIN_TEXT_DOC ? taker->notes : taker->meaning,
             burin_object_get_text(object, field));
  add_entries(taker->notes, burin_object_get_metadata(object));
  taker->has_notes |= *burin_object_get_text(object, BURIN_TEXT_DOC) != '\0' ||
                      burin_entries_length(burin_object_get_metadata(object)) > 0;
}

static void add_item(PrintTaker *taker, gpointer item);

static void
add_list(PrintTaker *taker, BurinList *list)
{
  add_number(taker->meaning, burin_list_length(list));
  for (guint i = 0; i < burin_list_length(list); i++)
    add_item(taker, burin_list_at(list, i));
}

static void
add_graph(PrintTaker *taker, BurinGraph *graph)
{
  add_texts(taker, graph);
  add_list(taker, burin_graph_get_inputs(graph));
  add_list(taker, burin_graph_get_initializers(graph));
  add_list(taker, burin_graph_get_nodes(graph));
  add_list(taker, burin_graph_get_outputs(graph));
  add_list(taker, burin_graph_get_value_infos(graph));
}

static void
add_attribute(PrintTaker *taker, BurinAttribute *attribute)
{
  GChecksum *sum = taker->meaning;
  guint count = burin_attribute_get_count(attribute);
  add_text(sum, burin_attribute_get_name(attribute));
  add_text(sum, burin_attribute_get_reference(attribute));
  add_number(sum, burin_attribute_get_kind(attribute));
  add_number(sum, count);
  for (guint i = 0; i < count; i++) {
    const BurinString *string = burin_attribute_get_string(attribute, i);
    if (burin_attribute_get_floats(attribute) != NULL)
      add_bytes(sum, &burin_attribute_get_floats(attribute)[i], sizeof(float));
    else if (burin_attribute_get_ints(attribute) != NULL)
      add_number(sum, burin_attribute_get_ints(attribute)[i]);
    else if (string != NULL)
      add_bytes(sum, string->text, string->length);
    else if (burin_attribute_get_weight(attribute, i) != NULL)
      add_type(sum, burin_weight_get_tensor_type(burin_attribute_get_weight(attribute, i)));
    else if (burin_attribute_get_graph(attribute, i) != NULL)
      add_graph(taker, burin_attribute_get_graph(attribute, i));
    else
      add_type(sum, burin_attribute_get_value_type(attribute, i));
  }
}

static void
add_node(PrintTaker *taker, BurinNode *node)
{
  add_number(taker->meaning, burin_node_get_n_inputs(node));
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    add_name(taker, burin_node_get_input(node, i));
  add_number(taker->meaning, burin_node_get_n_outputs(node));
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    add_name(taker, burin_node_get_output(node, i));
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    add_attribute(taker, burin_node_get_attribute(node, i));
}

static void
add_names(PrintTaker *taker, BurinList *entries)
{
  add_number(taker->meaning, burin_list_length(entries));
  BURIN_FOR_EACH (BurinDeclaration, entry, entries)
    add_name(taker, burin_declaration_get_value(entry));
}

static void
add_function(PrintTaker *taker, BurinFunction *function)
{
  add_entries(taker->meaning, burin_function_get_opsets(function));
  add_entries(taker->meaning, burin_function_get_parameters(function));
  for (guint i = 0; i < burin_function_get_n_defaults(function); i++)
    add_attribute(taker, burin_function_get_default(function, i));

  /* A file has no place for the body's own name, nor for the types of its inputs and outputs. */
  BurinGraph *body = burin_function_get_body(function);
  add_names(taker, burin_graph_get_inputs(body));
  add_list(taker, burin_graph_get_nodes(body));
  add_names(taker, burin_graph_get_outputs(body));
  add_list(taker, burin_graph_get_value_infos(body));
}

static void
add_item(PrintTaker *taker, gpointer item)
{
  if (BURIN_IS_VALUE(item)) {
    add_name(taker, item);
    add_type(taker->meaning, burin_weight_get_tensor_type(burin_value_get_weight(item)));
    return;
  }
  add_texts(taker, item);
  if (BURIN_IS_NODE(item)) {
    add_node(taker, item);
  } else if (BURIN_IS_FUNCTION(item)) {
    add_function(taker, item);
  } else {
    add_name(taker, burin_declaration_get_value(item));
    add_type(taker->meaning, burin_declaration_get_stored_type(item));
  }
}

BurinItemPrint
burin_item_print_take(gpointer item, GHashTable *new_names)
{
  g_autoptr(GChecksum) meaning = g_checksum_new(G_CHECKSUM_MD5);
  g_autoptr(GChecksum) notes = g_checksum_new(G_CHECKSUM_MD5);
  PrintTaker taker = {.meaning = meaning, .notes = notes, .new_names = new_names};
  add_item(&taker, item);
  return (BurinItemPrint){.meaning = g_strdup(g_checksum_get_string(meaning)),
                          .notes = g_strdup(taker.has_notes ? g_checksum_get_string(notes) : "")};
}

void
burin_item_print_clear(BurinItemPrint *self)
{
  g_free(self->meaning);
  g_free(self->notes);
}

char *
burin_weight_dup_sum(BurinWeight *weight)
{
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);
  if (tensor == NULL)
    return g_strdup("");
  if (tensor->dtype != BURIN_DTYPE_STRING)
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, tensor->data,
                                       burin_tensor_get_bytes(tensor));
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  for (gint64 i = 0; i < tensor->count; i++) {
    const BurinString *string = burin_tensor_get_string(tensor, i);
    add_bytes(sum, string->text, string->length);
  }
  return g_strdup(g_checksum_get_string(sum));
}

/* One walk serves both to collect and to replace, so that the two orders cannot differ. */
typedef struct {
  GPtrArray *weights;
  gboolean replaces;
  guint next;
} WeightWalk;

static BurinWeight *
visit_weight(WeightWalk *walk, BurinWeight *weight)
{
  if (walk->replaces)
    return g_ptr_array_index(walk->weights, walk->next++);
  g_ptr_array_add(walk->weights, weight);
  return weight;
}

static void walk_item(WeightWalk *walk, gpointer item);

static void
walk_graph(WeightWalk *walk, BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    walk_item(walk, value);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    walk_item(walk, node);
}

/* A new reference to the attribute, or to what replaces it. */
static BurinAttribute *
walk_attribute(WeightWalk *walk, BurinAttribute *attribute)
{
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  for (guint i = 0; burin_attribute_get_graph(attribute, i) != NULL; i++)
    walk_graph(walk, burin_attribute_get_graph(attribute, i));
  if (burin_attribute_kind_item(kind) != BURIN_ATTRIBUTE_TENSOR)
    return g_object_ref(attribute);

  g_autoptr(GPtrArray) weights = g_ptr_array_new();
  gboolean differs = FALSE;
  for (guint i = 0; i < burin_attribute_get_count(attribute); i++) {
    BurinWeight *weight = burin_attribute_get_weight(attribute, i);
    g_ptr_array_add(weights, visit_weight(walk, weight));
    differs |= weights->pdata[i] != weight;
  }
  if (!differs)
    return g_object_ref(attribute);
  BurinAttribute *replacement =
      burin_attribute_new(burin_attribute_get_name(attribute), kind, weights->len, weights->pdata);
  burin_attribute_set_origin(replacement, burin_attribute_get_origin(attribute));
  return replacement;
}

static void
walk_item(WeightWalk *walk, gpointer item)
{
  if (BURIN_IS_VALUE(item) && !burin_weight_is_sparse(burin_value_get_weight(item))) {
    BurinWeight *weight = visit_weight(walk, burin_value_get_weight(item));
    if (walk->replaces)
      burin_value_set_weight(item, weight);
  } else if (BURIN_IS_FUNCTION(item)) {
    walk_graph(walk, burin_function_get_body(item));
  } else if (BURIN_IS_NODE(item)) {
    g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; i < burin_node_get_n_attributes(item); i++)
      g_ptr_array_add(attributes, walk_attribute(walk, burin_node_get_attribute(item, i)));
    if (walk->replaces)
      burin_node_set_attributes(item, attributes->len, (BurinAttribute **)attributes->pdata);
  }
}

void
burin_item_collect_weights(gpointer item, GPtrArray *weights)
{
  walk_item(&(WeightWalk){.weights = weights}, item);
}

guint
burin_item_replace_weights(gpointer item, GPtrArray *weights, guint next)
{
  WeightWalk walk = {.weights = weights, .replaces = TRUE, .next = next};
  walk_item(&walk, item);
  return walk.next;
}
