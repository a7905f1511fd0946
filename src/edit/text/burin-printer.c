/* Prints a model in the text form. */
#include "edit/text/burin-printer.h"

#include "edit/text/burin-data-keywords.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define FLUSH_BYTES 65536
#define WORDS_PER_LINE 16

typedef struct {
  GString *out;
  BurinTextSinkFunc sink;
  gpointer data;
  int depth;
  gboolean drops_notes, drops_sparsity;
  GError *error;
} TextFormPrinter;

static void print_graph(TextFormPrinter *self, BurinGraph *graph, BurinFunction *function);

static void
flush(TextFormPrinter *self, gsize least)
{
  if (self->out->len < least)
    return;
  if (!self->error && !g_utf8_validate_len(self->out->str, self->out->len, NULL))
    burin_fail(&self->error, _("the model holds a name or a string that is not UTF-8 text"));
  if (!self->error)
    self->sink(self->out->str, self->out->len, self->data);
  g_string_truncate(self->out, 0);
}

static void
put(TextFormPrinter *self, const char *text)
{
  g_string_append(self->out, text);
}

static void
new_line(TextFormPrinter *self)
{
  flush(self, FLUSH_BYTES);
  g_string_append_printf(self->out, "\n%*s", 2 * self->depth, "");
}

static void
append_quoted(GString *out, const char *text, gsize length)
{
  g_string_append_c(out, '"');
  for (gsize i = 0; i < length; i++) {
    if (text[i] == '"' || text[i] == '\\')
      g_string_append_c(out, '\\');
    g_string_append_c(out, text[i]);
  }
  g_string_append_c(out, '"');
}

static gboolean
is_identifier(const char *name, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (!g_ascii_isalnum(name[i]) && name[i] != '_')
      return FALSE;
  return length > 0 && !g_ascii_isdigit(*name);
}

void
burin_append_text_name(GString *out, const char *name)
{
  static const char *const reserved[] = {"and",    "or",        "not", "inf",      "infinity",
                                         "nan",    "seq",       "map", "optional", "sparse_tensor",
                                         "opaque", "undefined", NULL};
  if (is_identifier(name, strlen(name)) && !burin_dtype_from_name(name) &&
      !g_strv_contains(reserved, name))
    g_string_append(out, name);
  else
    append_quoted(out, name, strlen(name));
}

static void
print_value(TextFormPrinter *self, BurinValue *value)
{
  burin_append_text_name(self->out, value ? burin_value_get_name(value) : "");
}

static void
print_dtype(TextFormPrinter *self, BurinDType dtype)
{
  put(self, burin_dtype_class(dtype) ? burin_dtype_onnx_name(dtype) : "undefined");
}

static void
print_type(TextFormPrinter *self, const BurinType *type)
{
  BurinKind kind = type ? type->kind : BURIN_KIND_TENSOR;
  if (kind != BURIN_KIND_TENSOR)
    g_string_append_printf(self->out, "%s(", burin_kind_get_word(kind));
  if (kind <= BURIN_KIND_SPARSE_TENSOR || kind == BURIN_KIND_MAP)
    print_dtype(self, type ? type->dtype : 0);
  if (kind > BURIN_KIND_SPARSE_TENSOR && kind != BURIN_KIND_OPAQUE) {
    put(self, kind == BURIN_KIND_MAP ? ", " : "");
    print_type(self, type->item);
  } else if (kind != BURIN_KIND_OPAQUE && (!type || type->rank != 0)) {
    put(self, "[");
    for (int i = 0; type && i < type->rank; i++) {
      g_autofree char *size = burin_dim_to_string(type->dims[i]);
      const char *symbol = burin_dim_get_symbol(type->dims[i]);
      put(self, i ? "," : "");
      if (burin_dim_is_constant(type->dims[i]) || !burin_dim_is_known(type->dims[i]))
        put(self, size);
      else
        burin_append_text_name(self->out, symbol ? symbol : size);
    }
    put(self, "]");
  }
  put(self, kind != BURIN_KIND_TENSOR ? ")" : "");
}

static void
print_word(TextFormPrinter *self, const BurinTensor *tensor, BurinDataWords words, gint64 index)
{
  guint bits = 8 / words.elements, byte = 0;
  BurinTensor word = {.dtype = words.dtype, .count = index + 1, .data = tensor->data};
  if (words.elements > 1) {
    for (gint64 i = 0; i < words.elements && index * words.elements + i < tensor->count; i++)
      byte |= (((guint8 *)tensor->data)[index * words.elements + i] & ((1u << bits) - 1))
              << (i * bits);
    g_string_append_printf(self->out, "%u", byte);
  } else if (tensor->dtype == BURIN_DTYPE_STRING) {
    const BurinString *string = burin_tensor_get_string(tensor, index);
    append_quoted(self->out, string->text, string->length);
  } else if (tensor->dtype == BURIN_DTYPE_BOOL) {
    put(self, burin_tensor_get_int(tensor, index) ? "1" : "0");
  } else {
    burin_tensor_append_element(&word, index, self->out);
  }
}

static void
print_data(TextFormPrinter *self, BurinWeight *weight)
{
  g_autoptr(BurinTensor) tensor = self->error ? NULL : burin_weight_load(weight, &self->error);
  if (!tensor)
    return;
  BurinDataWords words = burin_dtype_get_words(tensor->dtype);
  gint64 count = (tensor->count * words.per_element + words.elements - 1) / words.elements;
  self->drops_sparsity |= burin_weight_is_sparse(weight);
  put(self, "{");
  self->depth++;
  for (gint64 i = 0; i < count && !self->error; i++) {
    put(self, i ? "," : "");
    if (count > WORDS_PER_LINE && i % WORDS_PER_LINE == 0)
      new_line(self);
    else
      put(self, i ? " " : "");
    print_word(self, tensor, words, i);
  }
  self->depth--;
  put(self, "}");
}

static void
print_item(TextFormPrinter *self, BurinAttribute *attribute, guint index)
{
  const BurinString *string = burin_attribute_get_string(attribute, index);
  BurinWeight *weight = burin_attribute_get_weight(attribute, index);
  if (burin_attribute_get_ints(attribute)) {
    g_string_append_printf(self->out, "%" G_GINT64_FORMAT,
                           burin_attribute_get_ints(attribute)[index]);
  } else if (burin_attribute_get_floats(attribute)) {
    gsize start = self->out->len;
    burin_append_float(self->out, burin_attribute_get_floats(attribute)[index],
                       BURIN_DTYPE_FLOAT32);
    put(self, strpbrk(self->out->str + start, ".en") ? "" : ".0");
  } else if (string) {
    append_quoted(self->out, string->text, string->length);
  } else if (weight) {
    print_type(self, burin_weight_get_tensor_type(weight));
    put(self, " ");
    print_data(self, weight);
  } else if (burin_attribute_get_graph(attribute, index)) {
    print_graph(self, burin_attribute_get_graph(attribute, index), NULL);
  } else {
    print_type(self, burin_attribute_get_value_type(attribute, index));
  }
}

static void
print_attribute(TextFormPrinter *self, BurinAttribute *attribute)
{
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  const char *name = burin_attribute_get_name(attribute);
  const char *referred = burin_attribute_get_reference(attribute);
  gboolean is_list = burin_attribute_kind_item(kind) != kind;
  if (burin_attribute_kind_item(kind) == BURIN_ATTRIBUTE_SPARSE_TENSOR && !referred) {
    kind = is_list ? BURIN_ATTRIBUTE_TENSORS : BURIN_ATTRIBUTE_TENSOR;
    name = g_str_equal(name, "sparse_value") ? "value" : name;
  }
  if (!referred && !is_list && burin_attribute_get_count(attribute) == 0 && !self->error)
    burin_fail(&self->error, _("the attribute “%s” has no value"), name);
  burin_append_text_name(self->out, name);
  g_string_append_printf(self->out, "%s%s = %s", kind ? ": " : "",
                         kind ? burin_attribute_kind_name(kind) : "",
                         referred  ? "@"
                         : is_list ? "["
                                   : "");
  if (referred) {
    burin_append_text_name(self->out, referred);
    return;
  }
  for (guint i = 0; i < burin_attribute_get_count(attribute); i++) {
    put(self, i ? ", " : "");
    print_item(self, attribute, i);
  }
  put(self, is_list ? "]" : "");
}

static void
note_extras(TextFormPrinter *self, gpointer object)
{
  self->drops_notes |= *burin_object_get_text(object, BURIN_TEXT_DOC) ||
                       burin_entries_length(burin_object_get_metadata(object));
}

static void
print_operator(TextFormPrinter *self, BurinNode *node)
{
  g_auto(GStrv) parts = g_strsplit(burin_object_get_text(node, BURIN_TEXT_DOMAIN), ".", -1);
  const char *overload = burin_object_get_text(node, BURIN_TEXT_OVERLOAD);
  for (char **part = parts; *part; part++) {
    if (is_identifier(*part, strlen(*part)))
      put(self, *part);
    else
      append_quoted(self->out, *part, strlen(*part));
    put(self, ".");
  }
  burin_append_text_name(self->out, burin_node_get_op_type(node));
  if (*overload) {
    put(self, ":");
    burin_append_text_name(self->out, overload);
  }
}

static void
print_node(TextFormPrinter *self, BurinNode *node)
{
  new_line(self);
  note_extras(self, node);
  if (*burin_node_get_name(node)) {
    put(self, "[");
    burin_append_text_name(self->out, burin_node_get_name(node));
    put(self, "] ");
  }
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    put(self, i ? ", " : "");
    print_value(self, burin_node_get_output(node, i));
  }
  put(self, " = ");
  print_operator(self, node);
  put(self, " (");
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    put(self, i ? ", " : "");
    print_value(self, burin_node_get_input(node, i));
  }
  put(self, ")");
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++) {
    put(self, i ? ", " : " <");
    print_attribute(self, burin_node_get_attribute(node, i));
  }
  put(self, burin_node_get_n_attributes(node) ? ">" : "");
}

static void
print_typed_name(TextFormPrinter *self, BurinType *type, BurinValue *value)
{
  if (type) {
    print_type(self, type);
    put(self, " ");
  }
  print_value(self, value);
}

static void
print_entries(TextFormPrinter *self, BurinList *entries, gboolean with_types)
{
  put(self, "(");
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    note_extras(self, entry);
    print_typed_name(self, with_types ? burin_declaration_get_stored_type(entry) : NULL,
                     burin_declaration_get_value(entry));
    put(self, burin_list_next(entry) ? ", " : "");
  }
  put(self, ")");
}

static void
begin_extra(TextFormPrinter *self, gboolean *is_first)
{
  put(self, *is_first ? " <" : ",");
  new_line(self);
  *is_first = FALSE;
}

static void
print_extras(TextFormPrinter *self, BurinGraph *graph)
{
  gboolean is_first = TRUE;
  self->depth++;
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph)) {
    begin_extra(self, &is_first);
    print_typed_name(self, burin_weight_get_tensor_type(burin_value_get_weight(value)), value);
    put(self, " = ");
    print_data(self, burin_value_get_weight(value));
  }
  BURIN_FOR_EACH (BurinDeclaration, info, burin_graph_get_value_infos(graph)) {
    begin_extra(self, &is_first);
    print_typed_name(self, burin_declaration_get_stored_type(info),
                     burin_declaration_get_value(info));
  }
  self->depth--;
  if (!is_first) {
    new_line(self);
    put(self, ">");
  }
}

static void
print_parameters(TextFormPrinter *self, BurinFunction *function)
{
  BurinEntries *names = burin_function_get_parameters(function);
  guint n_names = burin_entries_length(names),
        count = n_names + burin_function_get_n_defaults(function);
  for (guint i = 0; i < count; i++) {
    put(self, i ? ", " : " <");
    if (i < n_names)
      burin_append_text_name(self->out, names->at[i].key);
    else
      print_attribute(self, burin_function_get_default(function, i - n_names));
  }
  put(self, count ? ">" : "");
}

static void
print_graph(TextFormPrinter *self, BurinGraph *graph, BurinFunction *function)
{
  note_extras(self, graph);
  burin_append_text_name(self->out, function ? burin_function_get_name(function)
                                             : burin_graph_get_name(graph));
  if (function)
    print_parameters(self, function);
  put(self, " ");
  print_entries(self, burin_graph_get_inputs(graph), !function);
  put(self, " => ");
  print_entries(self, burin_graph_get_outputs(graph), !function);
  print_extras(self, graph);
  put(self, " {");
  self->depth++;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    print_node(self, node);
  self->depth--;
  new_line(self);
  put(self, "}");
}

static void
print_table(TextFormPrinter *self, const char *field, BurinEntries *entries, gboolean numbers)
{
  g_string_append_printf(self->out, "  %s: [", field);
  for (guint i = 0; i < burin_entries_length(entries); i++) {
    put(self, i ? ", " : "");
    append_quoted(self->out, entries->at[i].key, strlen(entries->at[i].key));
    put(self, " : ");
    if (numbers)
      g_string_append_printf(self->out, "%" G_GINT64_FORMAT, entries->at[i].number);
    else
      append_quoted(self->out, entries->at[i].text, strlen(entries->at[i].text));
  }
  put(self, "]");
}

static void
print_header(TextFormPrinter *self, gpointer object, BurinEntries *opsets)
{
  put(self, "<\n");
  if (BURIN_IS_MODEL(object))
    g_string_append_printf(self->out, "  ir_version: %" G_GINT64_FORMAT ",\n",
                           burin_model_get_ir_version(object));
  print_table(self, "opset_import", opsets, TRUE);
  for (BurinText field = 0; field < BURIN_N_TEXTS; field++) {
    const char *text = burin_object_get_text(object, field);
    if (!burin_text_get_header_word(field) || !*text)
      continue;
    g_string_append_printf(self->out, ",\n  %s: ", burin_text_get_header_word(field));
    append_quoted(self->out, text, strlen(text));
  }
  if (BURIN_IS_MODEL(object) && burin_model_get_model_version(object))
    g_string_append_printf(self->out, ",\n  model_version: %" G_GINT64_FORMAT,
                           burin_model_get_model_version(object));
  if (burin_entries_length(burin_object_get_metadata(object)) && BURIN_IS_MODEL(object)) {
    put(self, ",\n");
    print_table(self, "metadata_props", burin_object_get_metadata(object), FALSE);
  } else {
    self->drops_notes |= burin_entries_length(burin_object_get_metadata(object)) > 0;
  }
  put(self, "\n>\n");
}

gboolean
burin_model_print_text(BurinModel *model, BurinTextSinkFunc sink, gpointer data, GPtrArray *notices,
                       GError **error)
{
  g_autoptr(GString) out = g_string_new(NULL);
  TextFormPrinter printer = {out, sink, data};
  print_header(&printer, model, burin_model_get_opsets(model));
  print_graph(&printer, burin_model_get_graph(model), NULL);
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model)) {
    put(&printer, "\n\n");
    print_header(&printer, function, burin_function_get_opsets(function));
    print_graph(&printer, burin_function_get_body(function), function);
  }
  put(&printer, "\n");
  flush(&printer, 0);
  if (printer.error) {
    g_propagate_error(error, printer.error);
    return FALSE;
  }
  if (notices && printer.drops_notes)
    g_ptr_array_add(
        notices,
        g_strdup(_(
            "The text form has no place for the documentation and metadata of nodes, graphs and values, so they are left out.")));
  if (notices && printer.drops_sparsity)
    g_ptr_array_add(notices,
                    g_strdup(_("The text form has no sparse tensors, so they are written dense.")));
  return TRUE;
}
