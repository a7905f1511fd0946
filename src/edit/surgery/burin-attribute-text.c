/* Parses and spells the attributes and tensors in commands. */
#include "edit/surgery/burin-attribute-text.h"

#include "edit/surgery/burin-address.h"
#include "ops/schema/burin-catalog.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

const BurinAttributeSpec *
burin_signature_require_attribute(const BurinSignature *signature, const char *name, GError **error)
{
  const BurinAttributeSpec *spec = burin_signature_find_attribute(signature, name);
  if (spec)
    return spec;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (int i = 0; i < signature->n_attributes; i++)
    g_ptr_array_add(names, (gpointer)signature->attributes[i].name);
  g_autofree char *hint = burin_dup_suggestion(name, names);
  burin_fail(error, _("%s has no attribute “%s” at this opset%s"), signature->name, name, hint);
  return NULL;
}

const BurinSignature *
burin_signature_require(const char *domain, const char *op_type, int opset, GError **error)
{
  const BurinSignature *signature = burin_signature_lookup_for_new_node(domain, op_type, opset);
  if (signature && !signature->deprecated)
    return signature;
  if (signature) {
    burin_fail(error, _("%s is deprecated from opset %d on"), op_type, signature->since);
  } else if (burin_signature_lookup(domain, op_type, G_MAXINT)) {
    int first = opset;
    while (!burin_signature_lookup(domain, op_type, first))
      first++;
    burin_fail(error, _("%s needs opset %d, and this is opset %d"), op_type, first, opset);
  } else if (burin_signature_lookup_any("com.microsoft", op_type, G_MAXINT)) {
    burin_fail(error, _("there is no operator “%s” in this domain, but there is in com.microsoft"),
               op_type);
  } else {
    g_autoptr(GPtrArray) names = burin_signatures_dup_for_opset(domain, opset);
    for (guint i = 0; i < names->len; i++)
      names->pdata[i] = (gpointer)((const BurinSignature *)names->pdata[i])->name;
    g_autofree char *hint = burin_dup_suggestion(op_type, names);
    burin_fail(error, _("there is no operator “%s”%s"), op_type, hint);
  }
  return NULL;
}

BurinTensor *
burin_tensor_convert_exactly(BurinTensor *tensor, BurinDType dtype, GError **error)
{
  if (tensor->count == 0)
    return burin_tensor_new(dtype, tensor->rank, tensor->dims, error);
  g_autoptr(BurinTensor) result = burin_tensor_convert(tensor, dtype, error);
  gboolean is_float = burin_dtype_is_float(dtype);
  for (gint64 i = 0; result && result != tensor && i < tensor->count; i++) {
    double before = burin_tensor_get_double(tensor, i), after = burin_tensor_get_double(result, i);
    if (is_float ? isfinite(before) && !isfinite(after) : before != after) {
      g_autoptr(GString) number = g_string_new(NULL);
      burin_tensor_append_element(tensor, i, number);
      burin_fail(error, _("%s is not a value that %s can hold"), number->str,
                 burin_dtype_name(dtype));
      return NULL;
    }
  }
  return g_steal_pointer(&result);
}

BurinTensor *
burin_tensor_parse_as(BurinType *type, const char *values, GError **error)
{
  gint64 dims[BURIN_MAX_RANK], count;
  g_autofree char *wanted = burin_type_to_string(type);
  gboolean is_fixed = burin_type_get_fixed(type, dims);
  if (!burin_type_is_tensor(type) || (!is_fixed && !values)) {
    burin_fail(error, _("%s is not a tensor of fixed size"), wanted);
    return NULL;
  }
  if (!values)
    return burin_tensor_new_zeros(type->dtype, type->rank, dims, error);

  g_autoptr(BurinTensor) given = burin_tensor_parse(values, type->dtype, error);
  if (!given || !is_fixed)
    return g_steal_pointer(&given);
  if (!burin_dims_count(type->rank, dims, &count, error))
    return NULL;
  if (given->count == count && (given->rank <= 1 || given->rank == type->rank))
    return burin_tensor_new_view(given, 0, type->rank, dims);
  if (given->rank > 0) {
    g_autofree char *shape = burin_dims_to_string(given->rank, given->dims);
    burin_fail(error, _("values of shape %s do not fit %s"), shape, wanted);
    return NULL;
  }
  BurinTensor *filled = burin_tensor_new(type->dtype, type->rank, dims, error);
  gsize size = burin_dtype_size(type->dtype);
  for (gint64 i = 0; filled && i < count; i++)
    memcpy((char *)filled->data + i * size, given->data, size);
  if (filled)
    burin_tensor_own_strings(filled);
  return filled;
}

static BurinDType
dtype_of_kind(BurinAttributeKind kind)
{
  switch (burin_attribute_kind_item(kind)) {
  case BURIN_ATTRIBUTE_FLOAT:
    return BURIN_DTYPE_FLOAT32;
  case BURIN_ATTRIBUTE_INT:
    return BURIN_DTYPE_INT64;
  case BURIN_ATTRIBUTE_STRING:
    return BURIN_DTYPE_STRING;
  default:
    return BURIN_DTYPE_UNDEFINED;
  }
}

static BurinAttributeKind
guess_kind(const BurinTensor *tensor)
{
  if (tensor->rank > 1)
    return BURIN_ATTRIBUTE_TENSOR;
  if (tensor->dtype == BURIN_DTYPE_STRING)
    return tensor->rank ? BURIN_ATTRIBUTE_STRINGS : BURIN_ATTRIBUTE_STRING;
  if (burin_dtype_is_float(tensor->dtype))
    return tensor->rank ? BURIN_ATTRIBUTE_FLOATS : BURIN_ATTRIBUTE_FLOAT;
  return tensor->rank ? BURIN_ATTRIBUTE_INTS : BURIN_ATTRIBUTE_INT;
}

BurinAttribute *
burin_attribute_new_from_tensor(const char *name, BurinAttributeKind kind, BurinTensor *tensor,
                                GError **error)
{
  kind = kind ? kind : guess_kind(tensor);
  if (kind == BURIN_ATTRIBUTE_TENSOR)
    return burin_attribute_new_tensor(name, tensor);
  if (!dtype_of_kind(kind) || tensor->rank > 1 || tensor->count > G_MAXINT ||
      (burin_attribute_kind_item(kind) == kind && tensor->count != 1)) {
    g_autofree char *text = burin_tensor_to_string(tensor, 8);
    burin_fail(error, _("“%s” takes %s, not %s"), name, burin_attribute_kind_name(kind), text);
    return NULL;
  }
  g_autoptr(BurinTensor) items = burin_tensor_convert_exactly(tensor, dtype_of_kind(kind), error);
  if (!items || items->dtype != BURIN_DTYPE_STRING)
    return items ? burin_attribute_new(name, kind, items->count, items->data) : NULL;

  g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (gint64 i = 0; i < items->count; i++) {
    const BurinString *string = burin_tensor_get_string(items, i);
    g_ptr_array_add(strings, g_bytes_new_static(string->text, string->length));
  }
  return burin_attribute_new(name, kind, strings->len, strings->pdata);
}

BurinTensor *
burin_attribute_dup_tensor(BurinAttribute *attribute)
{
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  gint64 count = burin_attribute_get_count(attribute);
  int rank = burin_attribute_kind_item(kind) != kind || count != 1;
  if (burin_attribute_get_floats(attribute))
    return burin_tensor_new_copy(BURIN_DTYPE_FLOAT32, rank, &count,
                                 burin_attribute_get_floats(attribute));
  if (burin_attribute_get_ints(attribute))
    return burin_tensor_new_copy(BURIN_DTYPE_INT64, rank, &count,
                                 burin_attribute_get_ints(attribute));
  return NULL;
}

static void
add_body_output(BurinGraph *body, BurinValue *source)
{
  BurinNode *node =
      burin_graph_add_node(body, NULL, source ? "Identity" : "Constant", !!source, &source);
  g_autoptr(BurinTensor) zero = burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, 0);
  g_autoptr(BurinType) type = source ? burin_type_ref(burin_value_get_stored_type(source))
                                     : burin_type_new_tensor(BURIN_DTYPE_FLOAT32, 0, NULL);
  if (!source)
    burin_node_take_attribute(node, burin_attribute_new_tensor("value", zero));
  burin_list_append(burin_graph_get_outputs(body),
                    burin_declaration_new(burin_node_get_output(node, 0), type));
}

/* The least that is valid: it hands on what the node gives it, and makes zeros for the rest. */
static BurinAttribute *
new_empty_body(BurinNode *node, const char *name)
{
  BurinGraph *body = burin_graph_new(burin_object_get_model(node), name);
  gboolean is_loop = burin_node_is(node, "Loop");
  guint n_inputs = burin_node_get_n_inputs(node), n_given = 0;
  if (is_loop) {
    burin_graph_add_body_input(body, "iteration", BURIN_DTYPE_INT64);
    add_body_output(body, burin_graph_add_body_input(body, "condition", BURIN_DTYPE_BOOL));
    n_given = MAX(n_inputs, 2) - 2;
  } else if (burin_node_is(node, "Scan") || burin_node_is(node, "SequenceMap")) {
    n_given = MAX(n_inputs, 1);
  }
  for (guint i = 0; i < MAX(n_given, burin_node_get_n_outputs(node)); i++) {
    BurinValue *given =
        i < n_given ? burin_graph_add_body_input(body, is_loop ? "carried" : "item", 0) : NULL;
    if (i < burin_node_get_n_outputs(node))
      add_body_output(body, given);
  }
  return burin_attribute_new_graph(name, body);
}

static BurinAttribute *
new_first_value(BurinNode *node, const BurinSignature *signature, const BurinAttributeSpec *spec)
{
  g_auto(GStrv) choices = burin_signature_dup_choices(signature, spec->name);
  g_autoptr(BurinTensor) zero = burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, 0);
  switch (spec->kind) {
  case BURIN_ATTRIBUTE_GRAPH:
    return new_empty_body(node, spec->name);
  case BURIN_ATTRIBUTE_INT:
    /* 1 is float32 as well, and the least of any count. */
    return burin_attribute_new_int(spec->name, !g_str_equal(spec->name, "axis"));
  case BURIN_ATTRIBUTE_FLOAT:
    return burin_attribute_new_float(spec->name, 1);
  case BURIN_ATTRIBUTE_STRING:
    return burin_attribute_new_string(spec->name, choices ? choices[0] : "");
  case BURIN_ATTRIBUTE_TENSOR:
    return burin_attribute_new_tensor(spec->name, zero);
  case BURIN_ATTRIBUTE_INTS:
    if (g_str_equal(spec->name, "kernel_shape"))
      return burin_attribute_new(spec->name, spec->kind, 2, (gint64[]){1, 1});
    return burin_attribute_new(spec->name, spec->kind, 1, (gint64[]){0});
  default:
    return burin_attribute_new(spec->name, spec->kind, 0, NULL);
  }
}

void
burin_node_fill_required_attributes(BurinNode *node)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  for (int i = 0; signature && i < signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &signature->attributes[i];
    /* A Constant needs one of several, so none is marked as required. */
    gboolean required =
        spec->required || (burin_node_is(node, "Constant") && g_str_equal(spec->name, "value") &&
                           burin_node_get_n_attributes(node) == 0);
    if (required && !burin_node_find_attribute(node, spec->name))
      burin_node_take_attribute(node, new_first_value(node, signature, spec));
  }
}

/* "float32[2] [1, 2]", or the values alone. */
static BurinTensor *
parse_typed_tensor(const char *text, BurinDType usual, GError **error)
{
  gsize length = strcspn(text, "[ ");
  g_autofree char *first = g_strndup(text, length);
  if (!burin_dtype_from_name(first))
    return burin_tensor_parse(text, usual, error);
  if (text[length] == '[' && strchr(text, ']'))
    length = strchr(text, ']') + 1 - text;
  g_autofree char *type_text = g_strndup(text, length);
  g_autoptr(BurinType) type = burin_type_parse(type_text, error);
  const char *values = text + length + strspn(text + length, " ");
  return type ? burin_tensor_parse_as(type, *values ? values : NULL, error) : NULL;
}

static gboolean
check_choice(const BurinSignature *signature, const char *name, const char *text, GError **error)
{
  g_auto(GStrv) choices = signature ? burin_signature_dup_choices(signature, name) : NULL;
  if (!choices || g_strv_contains((const char *const *)choices, text))
    return TRUE;
  g_autofree char *listed = g_strjoinv(", ", choices);
  return burin_fail(error, _("“%s” is one of %s, not “%s”"), name, listed, text);
}

BurinAttribute *
burin_attribute_parse(BurinNode *node, const char *name, const char *text, BurinAttributeKind kind,
                      GError **error)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  BurinAttribute *present = burin_node_find_attribute(node, name);
  /* A newer ONNX Runtime may have the attribute. */
  if (signature && signature->is_runtime && !burin_signature_find_attribute(signature, name))
    signature = NULL;
  const BurinAttributeSpec *spec =
      signature ? burin_signature_require_attribute(signature, name, kind || present ? NULL : error)
                : NULL;
  if (signature && !spec && !kind && !present)
    return NULL;
  if (!kind)
    kind = spec ? spec->kind : present ? burin_attribute_get_kind(present) : 0;

  if (*text == '@' && kind && burin_graph_get_function(burin_node_get_graph(node)))
    return burin_attribute_new_reference(name, kind, text + 1);
  if (kind == BURIN_ATTRIBUTE_GRAPH && g_str_equal(text, "empty"))
    return new_empty_body(node, name);
  if (kind == BURIN_ATTRIBUTE_INT && burin_dtype_from_name(text) &&
      (!spec || burin_attribute_spec_is_dtype(spec)))
    return burin_attribute_new_int(name, burin_dtype_from_name(text));
  if (kind == BURIN_ATTRIBUTE_STRING && *text != '"')
    return check_choice(signature, name, text, error) ? burin_attribute_new_string(name, text)
                                                      : NULL;
  if (kind == BURIN_ATTRIBUTE_TYPE) {
    g_autoptr(BurinType) type = burin_type_parse(text, error);
    return type ? burin_attribute_new(name, kind, 1, &type) : NULL;
  }

  BurinWeight *weight = burin_attribute_get_weight(present, 0);
  g_autoptr(BurinTensor) tensor =
      kind == BURIN_ATTRIBUTE_TENSOR
          ? parse_typed_tensor(text, weight ? burin_weight_get_dtype(weight) : 0, error)
          : burin_tensor_parse(text, dtype_of_kind(kind), error);
  return tensor ? burin_attribute_new_from_tensor(name, kind, tensor, error) : NULL;
}

char *
burin_attribute_dup_word(BurinAttribute *attribute)
{
  if (burin_attribute_get_graph(attribute, 0))
    return NULL;
  char *text = burin_attribute_to_string(attribute, -1);
  const BurinString *string = burin_attribute_get_kind(attribute) == BURIN_ATTRIBUTE_STRING
                                  ? burin_attribute_get_string(attribute, 0)
                                  : NULL;
  /* A string that needed no escape needs no quotes either. */
  if (string && strlen(text) == string->length + 2 && *string->text != '@') {
    g_free(text);
    return g_strdup(string->text);
  }
  return text;
}
