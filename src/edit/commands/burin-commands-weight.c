/* Commands on initializers and Constant nodes. */

#include "edit/surgery/burin-attribute-text.h"
#include "edit/commands/burin-request.h"
#include "edit/files/burin-weight-import.h"
#include "edit/surgery/burin-derived-weight.h"
#include "tensor/burin-format.h"

/* A new reference to the weight of the value that the first word names. */
static BurinWeight *
dup_weight(BurinRequest *request, BurinValue **value)
{
  *value = burin_request_value(request, request->words[0]);
  if (!*value)
    return NULL;
  BurinWeight *weight = burin_value_is_initializer(*value)
                            ? g_object_ref(burin_value_get_weight(*value))
                            : burin_value_dup_constant(*value);
  if (!weight)
    burin_fail(request->error, _("“%s” is neither an initializer nor a Constant"),
               request->words[0]);
  return weight;
}

/* Takes over @weight. NULL, from a step that failed, passes the failure on. */
static gboolean
store_weight(BurinValue *value, BurinWeight *weight)
{
  g_autoptr(BurinWeight) owned = weight;
  BurinNode *constant = burin_value_get_producer(value);
  if (!owned)
    return FALSE;
  if (constant) {
    g_autoptr(BurinAttribute) attribute =
        burin_attribute_new("value", BURIN_ATTRIBUTE_TENSOR, 1, &owned);
    burin_node_set_attributes(constant, 1, &attribute);
    return TRUE;
  }
  BurinType *type = burin_weight_get_tensor_type(owned);
  if (burin_value_get_input(value) &&
      !burin_type_equal(type, burin_weight_get_tensor_type(burin_value_get_weight(value))))
    burin_declaration_set_stored_type(burin_value_get_input(value), type);
  burin_value_set_weight(value, owned);
  return TRUE;
}

static BurinTensor *
load_file(BurinRequest *request)
{
  return burin_request_read_tensor(request, burin_request_option_word(request, "--file"));
}

static gboolean
add_initializer(BurinRequest *request)
{
  gboolean from_file = burin_request_option(request, "--file") != NULL;
  BurinGraph *graph = burin_request_graph(request, NULL);
  BurinValue *value = burin_request_new_value(request, graph, request->words[0]);
  if (!value)
    return FALSE;
  if (from_file == (request->n_words > 1))
    return burin_fail(request->error, _("give either a type or --file"));

  g_autofree char *values = burin_request_dup_rest(request, 2);
  g_autoptr(BurinType) type =
      from_file ? NULL : burin_type_parse(request->words[1], request->error);
  g_autoptr(BurinTensor) tensor = from_file ? load_file(request)
                                  : type    ? burin_tensor_parse_as(type, values, request->error)
                                            : NULL;
  g_autoptr(BurinWeight) weight = tensor ? burin_weight_new(tensor) : NULL;
  if (weight)
    burin_graph_define_constant(graph, value, weight);
  return weight != NULL;
}

/* One number, or a flat list of the right length, keeps the shape. Other values bring their own. */
static BurinTensor *
parse_content(BurinWeight *weight, const char *text, GError **error)
{
  g_autoptr(BurinTensor) given = burin_tensor_parse(text, burin_weight_get_dtype(weight), error);
  if (given &&
      (given->rank == 0 || (given->rank == 1 && given->count == burin_weight_get_count(weight))))
    return burin_tensor_parse_as(burin_weight_get_tensor_type(weight), text, error);
  return g_steal_pointer(&given);
}

static gboolean
set_weight(BurinRequest *request)
{
  BurinValue *value;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  g_autofree char *text = burin_request_dup_rest(request, 1);
  if (!weight)
    return FALSE;
  if (!text == !burin_request_option(request, "--file"))
    return burin_fail(request->error, _("give either values or --file"));

  BurinDType dtype = burin_weight_get_dtype(weight);
  g_autoptr(BurinTensor) given =
      text ? parse_content(weight, text, request->error) : load_file(request);
  g_autoptr(BurinTensor) tensor =
      given ? burin_tensor_convert_exactly(given, dtype, request->error) : NULL;
  if (tensor && given->dtype != dtype)
    burin_request_notice(request, _("The values were converted from %s to %s."),
                         burin_dtype_name(given->dtype), burin_dtype_name(dtype));
  return tensor && store_weight(value, burin_weight_new(tensor));
}

static gboolean
import_weights(BurinRequest *request)
{
  const BurinScriptOptions *script = request->script;
  g_autoptr(GPtrArray) given = burin_request_read_weights(request, request->words[0]);
  if (!given)
    return FALSE;
  g_autoptr(GArray) changes = burin_model_match_weights(request->model, given, script->notices,
                                                        script->cancellable, request->error);
  for (guint i = 0; changes && i < changes->len; i++) {
    const BurinWeightChange *change = &g_array_index(changes, BurinWeightChange, i);
    store_weight(change->value, g_object_ref(change->weight));
  }
  return changes != NULL;
}

static gboolean
parse_index(BurinRequest *request, BurinWeight *weight, const char *word, gint64 *flat)
{
  const BurinType *type = burin_weight_get_tensor_type(weight);
  if (*word != '[')
    return burin_request_int(request, word, 0, burin_weight_get_count(weight) - 1, flat);
  g_autoptr(BurinTensor) index = burin_tensor_parse(word, BURIN_DTYPE_INT64, request->error);
  if (!index)
    return FALSE;
  gboolean inside = index->count == type->rank && burin_weight_get_count(weight) > 0;
  *flat = 0;
  for (int i = 0; inside && i < type->rank; i++) {
    gint64 at = burin_tensor_get_int(index, i);
    inside = at >= 0 && at < type->dims[i].value;
    *flat = inside ? *flat * type->dims[i].value + at : 0;
  }
  g_autofree char *shape = burin_type_to_string(type);
  return inside || burin_fail(request->error, _("%s is not an index into %s"), word, shape);
}

static gboolean
set_element(BurinRequest *request)
{
  BurinValue *value;
  gint64 index;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  if (!weight || !burin_weight_check(weight, request->error) ||
      !parse_index(request, weight, request->words[1], &index))
    return FALSE;
  g_autoptr(BurinTensor) element =
      burin_tensor_new(burin_weight_get_dtype(weight), 0, NULL, request->error);
  return element && burin_tensor_parse_element(element, 0, request->words[2], request->error) &&
         store_weight(value, burin_weight_new_patched(weight, index, element));
}

static gboolean
cast_weight(BurinRequest *request)
{
  BurinValue *value;
  BurinDType dtype = burin_dtype_from_name(request->words[1]);
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  if (!weight)
    return FALSE;
  if (!dtype)
    return burin_fail(request->error, _("“%s” is not an element type such as float32"),
                      request->words[1]);
  if (dtype == burin_weight_get_dtype(weight))
    return TRUE;

  g_autoptr(GError) loss = NULL;
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, request->error);
  if (!tensor)
    return FALSE;
  if (dtype == BURIN_DTYPE_STRING || tensor->dtype == BURIN_DTYPE_STRING)
    return burin_fail(request->error, _("%s does not convert to %s"),
                      burin_dtype_name(tensor->dtype), burin_dtype_name(dtype));
  burin_tensor_unref(burin_tensor_convert_exactly(tensor, dtype, &loss));
  if (loss)
    burin_request_notice(request, _("Some values of “%s” changed: %s."),
                         burin_value_get_name(value), loss->message);
  return store_weight(value, burin_weight_new_cast(weight, dtype));
}

static gboolean
reshape_weight(BurinRequest *request)
{
  BurinValue *value;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  g_autofree char *text = burin_request_dup_rest(request, 1);
  g_autoptr(BurinTensor) shape =
      weight ? burin_tensor_parse(text, BURIN_DTYPE_INT64, request->error) : NULL;
  if (!shape || !burin_weight_check(weight, request->error))
    return FALSE;

  gint64 *dims = shape->data, *open = NULL, count, wanted = burin_weight_get_count(weight);
  int rank = MIN(shape->count, BURIN_MAX_RANK + 1);
  for (int i = 0; i < rank && !open; i++)
    open = dims[i] == -1 ? &dims[i] : NULL;
  if (open)
    *open = 1;
  if (!burin_dims_count(rank, dims, &count, request->error))
    return FALSE;
  if (open && count > 0) {
    *open = wanted / count;
    count *= *open;
  }
  if (count != wanted)
    return burin_fail(request->error, _("%s does not hold %lld elements"), text, (long long)wanted);
  return store_weight(value, burin_weight_new_reshaped(weight, rank, dims));
}

static gboolean
unshare_weight(BurinRequest *request)
{
  BurinValue *value;
  guint slot;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  BurinNode *node = burin_request_node(request, request->words[1]);
  const char *name = burin_request_option_word(request, "--name");
  if (!burin_request_slot(request, node, request->words[2], &slot))
    return FALSE;
  if (burin_node_get_input(node, slot) != value)
    return burin_fail(request->error, _("input %u of %s is not “%s”"), slot,
                      burin_node_get_label(node), burin_value_get_name(value));
  BurinValue *own = name ? burin_request_new_value(request, burin_node_get_graph(node), name)
                         : burin_value_new_unique(request->model, burin_value_get_name(value));
  if (!own)
    return FALSE;
  burin_graph_define_constant(burin_node_get_graph(node), own, weight);
  burin_node_set_input(node, slot, own);
  return TRUE;
}

/* Leaves the value undefined, and returns the graph that it was in. */
static BurinGraph *
undefine(BurinValue *value)
{
  BurinGraph *graph = burin_value_get_graph(value);
  if (burin_value_get_producer(value))
    burin_node_remove(burin_value_get_producer(value));
  else
    burin_value_remove_source(value);
  return graph;
}

static gboolean
to_input(BurinRequest *request)
{
  BurinValue *value;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  if (!weight)
    return FALSE;
  BurinGraph *graph = undefine(value);
  /* A body's inputs are fixed by its holder, but it sees the model's. */
  if (!burin_graph_get_function(graph))
    graph = burin_model_get_graph(request->model);
  if (burin_graph_has_name_in_reach(graph, burin_value_get_name(value)))
    burin_value_rename_unique(value);
  burin_list_append(burin_graph_get_inputs(graph),
                    burin_declaration_new(value, burin_weight_get_tensor_type(weight)));
  return TRUE;
}

static gboolean
to_constant(BurinRequest *request)
{
  BurinValue *value;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  if (weight && !burin_value_get_producer(value))
    burin_graph_add_constant_node(undefine(value), value, weight);
  return weight != NULL;
}

static BurinWeight *
dup_first_content(BurinRequest *request, BurinValue *value)
{
  g_autofree char *text = burin_request_dup_rest(request, 1);
  BurinFact *fact = burin_analysis_get_fact(burin_model_get_types(request->model), value);
  BurinWeight *present = burin_value_dup_constant(value);
  if (present && !text)
    return present;
  g_clear_object(&present);
  if (burin_value_is_initializer(value) && !text)
    return g_object_ref(burin_value_get_weight(value));

  g_autoptr(BurinTensor) tensor = text ? NULL : burin_fact_dup_tensor(fact, G_MAXINT64);
  if (!tensor && !text && burin_value_get_producer(value))
    burin_fail(request->error, _("the content of “%s” is not known, so give its values"),
               burin_value_get_name(value));
  else if (!tensor)
    tensor = burin_tensor_parse_as(burin_fact_get_type(fact), text, request->error);
  return tensor ? burin_weight_new(tensor) : NULL;
}

static gboolean
to_initializer(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  g_autoptr(BurinWeight) weight = value ? dup_first_content(request, value) : NULL;
  if (!weight)
    return FALSE;
  BurinNode *producer = burin_value_get_producer(value);
  BurinGraph *graph = burin_value_get_graph(value);
  if (!graph || burin_graph_get_function(graph))
    return burin_fail(request->error, _("“%s” is not in a graph that can hold initializers"),
                      request->words[0]);
  if (producer && !burin_node_is(producer, "Constant"))
    burin_node_set_output(producer, burin_value_get_producer_index(value),
                          burin_value_new_unique(request->model, burin_value_get_name(value)));
  else
    undefine(value);
  burin_graph_define_constant(graph, value, weight);
  return TRUE;
}

static gboolean
remove_initializer(BurinRequest *request)
{
  BurinValue *value;
  g_autoptr(BurinWeight) weight = dup_weight(request, &value);
  if (weight)
    undefine(value);
  return weight != NULL;
}

const BurinVerbSpec burin_weight_verbs[] = {
    {"add-initializer", "NAME [TYPE] [VALUES...] [--file FILE] [--in GRAPH]", add_initializer,
     BURIN_VERB_ADD_INITIALIZER, BURIN_VERB_SELECTS_NEW},
    {"set-weight", "VALUE [VALUES...] [--file FILE]", set_weight, BURIN_VERB_SET_WEIGHT},
    {"import-weights", "FILE", import_weights, BURIN_VERB_IMPORT_WEIGHTS},
    {"set-element", "VALUE INDEX NUMBER", set_element, BURIN_VERB_SET_ELEMENT},
    {"cast-weight", "VALUE ELEMENT-TYPE", cast_weight, BURIN_VERB_CAST_WEIGHT},
    {"reshape-weight", "VALUE DIMS...", reshape_weight, BURIN_VERB_RESHAPE_WEIGHT},
    {"unshare", "VALUE NODE SLOT [--name NAME]", unshare_weight, BURIN_VERB_UNSHARE,
     BURIN_VERB_IS_SHORT},
    {"to-input", "VALUE", to_input, BURIN_VERB_TO_INPUT, BURIN_VERB_IS_SHORT},
    {"to-constant", "VALUE", to_constant, BURIN_VERB_TO_CONSTANT, BURIN_VERB_IS_SHORT},
    {"to-initializer", "VALUE [VALUES...]", to_initializer, BURIN_VERB_TO_INITIALIZER},
    {"remove-initializer", "VALUE", remove_initializer, BURIN_VERB_REMOVE_INITIALIZER,
     BURIN_VERB_IS_SHORT},
    {NULL},
};
