/* Turns a scanned source into the model layer's objects. */

#include "io/onnx/burin-model-file.h"

#include "io/onnx/burin-field-table.h"
#include "io/onnx/burin-sniff.h"
#include "io/onnx/burin-stored-weight.h"
#include "io/onnx/burin-type-proto.h"
#include "onnx.pb-c.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinModel *model;
  GString *text; /* scratch */
  GCancellable *cancellable;
  GError **error;
} ModelReader;

/* What names mean in one graph. Each table maps a name to its BurinValue. */
typedef struct _NameScope NameScope;
struct _NameScope {
  NameScope *outer;
  GHashTable *defined; /* up to the node that is being read */
  GHashTable *ahead;   /* by any node; in the outermost scope, also the names defined nowhere */
};

static void
scope_clear(NameScope *scope)
{
  g_hash_table_unref(scope->defined);
  g_hash_table_unref(scope->ahead);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameScope, scope_clear)

static NameScope
scope_new(NameScope *outer)
{
  return (NameScope){outer, g_hash_table_new(g_str_hash, g_str_equal),
                     g_hash_table_new(g_str_hash, g_str_equal)};
}

/* Good until the next call. */
static const char *
to_text(ModelReader *reader, BurinSpan span)
{
  burin_span_to_string(span, reader->text);
  return reader->text->str;
}

static const char *
get_text(ModelReader *reader, BurinSpan message, guint32 number)
{
  return to_text(reader, burin_wire_get_span(message, number));
}

static void
enter(GHashTable *table, BurinValue *value)
{
  g_hash_table_insert(table, (gpointer)burin_value_get_name(value), value);
}

/* A definition that comes before the use wins, as it does when the graph runs in order. Looking
 * ahead as well connects unsorted graphs and cycles. */
static BurinValue *
resolve(ModelReader *reader, NameScope *scope, const char *name)
{
  BurinValue *value = NULL;
  NameScope *outermost = scope;
  for (NameScope *s = scope; s != NULL && value == NULL; s = s->outer)
    value = g_hash_table_lookup(s->defined, name);
  for (NameScope *s = scope; s != NULL && value == NULL; s = s->outer) {
    value = g_hash_table_lookup(s->ahead, name);
    outermost = s;
  }
  if (value == NULL) {
    value = burin_value_new(reader->model, name);
    enter(outermost->ahead, value);
  }
  return value;
}

static void
set_origin(gpointer object, BurinSpan span)
{
  if (span.source == NULL)
    return;
  g_autoptr(GBytes) origin = burin_span_to_origin(span);
  if (BURIN_IS_ATTRIBUTE(object))
    burin_attribute_set_origin(object, origin);
  else
    burin_object_set_origin(object, origin);
}

static void
read_common(ModelReader *reader, gpointer object, BurinSpan message,
            const BurinObjectFields *fields)
{
  BurinField field;
  gboolean has_metadata = FALSE;
  for (BurinSpan rest = message; burin_wire_next(&rest, &field);) {
    has_metadata |= field.number == fields->metadata;
    for (BurinText text = 0; text < BURIN_N_TEXTS; text++)
      if (field.number == fields->texts[text])
        burin_object_set_text(object, text, to_text(reader, field.payload));
  }
  if (has_metadata) {
    g_autoptr(BurinEntries) metadata =
        burin_entries_decode(message, fields->metadata, BURIN_ENTRIES_METADATA);
    burin_object_set_metadata(object, metadata);
  }
  set_origin(object, message);
}

static gboolean read_graph(ModelReader *reader, BurinGraph *graph, BurinSpan message,
                           NameScope *outer);

static gboolean
read_attribute_item(ModelReader *reader, BurinAttributeKind item_kind, BurinSpan span,
                    NameScope *scope, gpointer *item)
{
  switch (item_kind) {
  case BURIN_ATTRIBUTE_STRING:
    *item = g_bytes_new(span.data, span.size);
    return TRUE;
  case BURIN_ATTRIBUTE_TENSOR:
    return (*item = burin_stored_weight_new(span, reader->error)) != NULL;
  case BURIN_ATTRIBUTE_SPARSE_TENSOR:
    return (*item = burin_stored_weight_new_sparse(span, reader->error)) != NULL;
  case BURIN_ATTRIBUTE_GRAPH:
    *item = burin_graph_new(reader->model, "");
    return read_graph(reader, *item, span, scope);
  default:
    return burin_type_decode(span, (BurinType **)item, reader->error);
  }
}

static void
free_type(gpointer type)
{
  if (type != NULL)
    burin_type_unref(type);
}

static BurinAttribute *
read_object_attribute(ModelReader *reader, const char *name, BurinAttributeKind kind,
                      BurinSpan message, NameScope *scope)
{
  BurinAttributeKind item_kind = burin_attribute_kind_item(kind);
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(
      item_kind == BURIN_ATTRIBUTE_STRING  ? (GDestroyNotify)g_bytes_unref
      : item_kind == BURIN_ATTRIBUTE_TYPE  ? free_type
      : item_kind == BURIN_ATTRIBUTE_GRAPH ? NULL
                                           : g_object_unref);
  guint32 number = burin_attribute_fields[kind];
  BurinField field;
  if (kind == item_kind)
    burin_wire_find(message, number, &field);
  while (kind == item_kind ? items->len == 0 : burin_wire_next_of(&message, number, &field)) {
    gpointer item = NULL;
    if (!read_attribute_item(reader, item_kind, field.payload, scope, &item))
      return NULL;
    g_ptr_array_add(items, item);
  }
  return burin_attribute_new(name, kind, items->len, items->pdata);
}

static BurinAttribute *
read_number_attribute(const char *name, BurinAttributeKind kind, BurinSpan message)
{
  gboolean is_float = burin_attribute_kind_item(kind) == BURIN_ATTRIBUTE_FLOAT;
  guint32 number = burin_attribute_fields[kind];
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(guint64));
  if (kind == burin_attribute_kind_item(kind)) {
    guint64 value = burin_wire_get_int(message, number);
    g_array_append_val(values, value);
  } else {
    burin_wire_collect(message, number, is_float ? BURIN_WIRE_FIXED32 : BURIN_WIRE_VARINT, values);
  }
  for (guint i = 1; is_float && i < values->len; i++)
    memcpy(values->data + i * sizeof(float), values->data + i * sizeof(guint64), sizeof(float));
  return burin_attribute_new(name, kind, values->len, values->data);
}

static BurinAttribute *
read_attribute(ModelReader *reader, BurinSpan message, NameScope *scope)
{
  g_autofree char *name = burin_span_dup_string(burin_wire_get_span(message, ATTRIBUTE_NAME));
  BurinAttributeKind kind = burin_attribute_kind_of(message);
  BurinAttributeKind item_kind = burin_attribute_kind_item(kind);
  const char *referred = get_text(reader, message, ATTRIBUTE_REFERENCE);
  BurinAttribute *attribute;
  if (referred[0] != '\0')
    attribute = burin_attribute_new_reference(name, kind, referred);
  else if (kind == BURIN_ATTRIBUTE_UNDEFINED)
    attribute = burin_attribute_new(name, kind, 0, NULL);
  else if (item_kind == BURIN_ATTRIBUTE_FLOAT || item_kind == BURIN_ATTRIBUTE_INT)
    attribute = read_number_attribute(name, kind, message);
  else
    attribute = read_object_attribute(reader, name, kind, message, scope);
  if (attribute != NULL)
    set_origin(attribute, message);
  return attribute;
}

static GPtrArray *
read_attributes(ModelReader *reader, BurinSpan message, guint32 number, NameScope *scope)
{
  g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(g_object_unref);
  BurinField field;
  while (burin_wire_next_of(&message, number, &field)) {
    BurinAttribute *attribute = read_attribute(reader, field.payload, scope);
    if (attribute == NULL)
      return NULL;
    g_ptr_array_add(attributes, attribute);
  }
  return g_steal_pointer(&attributes);
}

static BurinNode *
read_node_head(ModelReader *reader, BurinSpan message, NameScope *scope, GPtrArray *values)
{
  BurinNode *node = burin_node_new(reader->model, "", "");
  read_common(reader, node, message, &burin_node_fields);
  BurinField field;
  g_ptr_array_set_size(values, 0);
  while (burin_wire_next_of(&message, NODE_OUTPUT, &field)) {
    const char *name = to_text(reader, field.payload);
    BurinValue *value = name[0] != '\0' ? burin_value_new(reader->model, name) : NULL;
    if (value != NULL && !g_hash_table_contains(scope->ahead, name))
      enter(scope->ahead, value);
    g_ptr_array_add(values, value);
  }
  burin_node_set_outputs(node, values->len, (BurinValue **)values->pdata);
  return node;
}

static gboolean
connect_node(ModelReader *reader, BurinNode *node, NameScope *scope, GPtrArray *values)
{
  BurinSpan message = burin_span_from_origin(burin_object_get_origin(node));
  BurinField field;
  g_ptr_array_set_size(values, 0);
  for (BurinSpan rest = message; burin_wire_next_of(&rest, NODE_INPUT, &field);) {
    const char *name = to_text(reader, field.payload);
    g_ptr_array_add(values, name[0] != '\0' ? resolve(reader, scope, name) : NULL);
  }
  burin_node_set_inputs(node, values->len, (BurinValue **)values->pdata);

  g_autoptr(GPtrArray) attributes = read_attributes(reader, message, NODE_ATTRIBUTE, scope);
  if (attributes == NULL)
    return FALSE;
  if (attributes->len > 0)
    burin_node_set_attributes(node, attributes->len, (BurinAttribute **)attributes->pdata);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) != NULL)
      enter(scope->defined, burin_node_get_output(node, i));
  return TRUE;
}

static gboolean
read_nodes(ModelReader *reader, BurinGraph *graph, BurinSpan message, guint32 number,
           NameScope *scope)
{
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  BurinField field;
  while (burin_wire_next_of(&message, number, &field))
    g_ptr_array_add(nodes, read_node_head(reader, field.payload, scope, values));
  for (guint i = 0; i < nodes->len; i++)
    if (g_cancellable_set_error_if_cancelled(reader->cancellable, reader->error) ||
        !connect_node(reader, nodes->pdata[i], scope, values))
      return FALSE;
  burin_list_assign(burin_graph_get_nodes(graph), nodes);
  return TRUE;
}

typedef enum {
  DEFINES = 1 << 0,    /* each entry makes a value */
  NAMES_ONLY = 1 << 1, /* the entries are strings, not ValueInfoProtos */
} DeclarationFlags;

static gboolean
read_declarations(ModelReader *reader, BurinList *list, BurinSpan message, guint32 number,
                  NameScope *scope, DeclarationFlags flags)
{
  BurinField field;
  while (burin_wire_next_of(&message, number, &field)) {
    BurinSpan info = flags & NAMES_ONLY ? (BurinSpan){0} : field.payload;
    const char *name =
        flags & NAMES_ONLY ? to_text(reader, field.payload) : get_text(reader, info, INFO_NAME);
    g_autoptr(BurinType) type = NULL;
    if (!burin_type_decode(burin_wire_get_span(info, INFO_TYPE), &type, reader->error)) {
      g_prefix_error(reader->error, _("value “%s”: "), name);
      return FALSE;
    }
    BurinValue *value =
        flags & DEFINES ? burin_value_new(reader->model, name) : resolve(reader, scope, name);
    if (flags & DEFINES)
      enter(scope->defined, value);
    BurinDeclaration *declaration = burin_declaration_new(value, type);
    read_common(reader, declaration, info, &burin_declaration_fields);
    burin_list_append(list, declaration);
  }
  return TRUE;
}

static gboolean
read_initializers(ModelReader *reader, BurinGraph *graph, BurinSpan message, NameScope *scope)
{
  BurinField field;
  while (burin_wire_next(&message, &field)) {
    gboolean sparse = field.number == GRAPH_SPARSE_INITIALIZER;
    if (!sparse && field.number != GRAPH_INITIALIZER)
      continue;
    g_autoptr(BurinWeight) weight =
        sparse ? burin_stored_weight_new_sparse(field.payload, reader->error)
               : burin_stored_weight_new(field.payload, reader->error);
    if (weight == NULL)
      return FALSE;
    BurinSpan tensor = sparse ? burin_wire_get_span(field.payload, SPARSE_VALUES) : field.payload;
    const char *name = get_text(reader, tensor, TENSOR_NAME);
    BurinValue *value = g_hash_table_lookup(scope->defined, name);
    if (value == NULL || burin_value_get_weight(value) != NULL) {
      value = burin_value_new(reader->model, name);
      enter(scope->defined, value);
    }
    burin_value_set_weight(value, weight);
    set_origin(value, tensor);
    burin_list_append(burin_graph_get_initializers(graph), value);
  }
  return TRUE;
}

static gboolean
read_graph(ModelReader *reader, BurinGraph *graph, BurinSpan message, NameScope *outer)
{
  g_auto(NameScope) scope = scope_new(outer);
  read_common(reader, graph, message, &burin_graph_fields);
  return read_declarations(reader, burin_graph_get_inputs(graph), message, GRAPH_INPUT, &scope,
                           DEFINES) &&
         read_initializers(reader, graph, message, &scope) &&
         read_nodes(reader, graph, message, GRAPH_NODE, &scope) &&
         read_declarations(reader, burin_graph_get_outputs(graph), message, GRAPH_OUTPUT, &scope,
                           0) &&
         read_declarations(reader, burin_graph_get_value_infos(graph), message, GRAPH_VALUE_INFO,
                           &scope, 0);
}

static gboolean
read_function(ModelReader *reader, BurinSpan message)
{
  BurinFunction *function = burin_function_new(reader->model, "", "");
  read_common(reader, function, message, &burin_function_fields);
  g_autoptr(BurinEntries) opsets =
      burin_entries_decode(message, FUNCTION_OPSET, BURIN_ENTRIES_OPSETS);
  g_autoptr(BurinEntries) parameters =
      burin_entries_decode(message, FUNCTION_ATTRIBUTE, BURIN_ENTRIES_NAMES);
  burin_function_set_opsets(function, opsets);
  burin_function_set_parameters(function, parameters);
  g_autoptr(GPtrArray) defaults = read_attributes(reader, message, FUNCTION_DEFAULT, NULL);
  if (defaults == NULL)
    return FALSE;
  burin_function_set_defaults(function, defaults->len, (BurinAttribute **)defaults->pdata);

  BurinGraph *body = burin_function_get_body(function);
  g_auto(NameScope) scope = scope_new(NULL);
  if (!read_declarations(reader, burin_graph_get_inputs(body), message, FUNCTION_INPUT, &scope,
                         DEFINES | NAMES_ONLY) ||
      !read_nodes(reader, body, message, FUNCTION_NODE, &scope) ||
      !read_declarations(reader, burin_graph_get_outputs(body), message, FUNCTION_OUTPUT, &scope,
                         NAMES_ONLY) ||
      !read_declarations(reader, burin_graph_get_value_infos(body), message, FUNCTION_VALUE_INFO,
                         &scope, 0))
    return FALSE;
  burin_list_append(burin_model_get_functions(reader->model), function);
  return TRUE;
}

static BurinModel *
read_model(BurinSource *source, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinModel) model = burin_model_new();
  g_autoptr(GString) text = g_string_new(NULL);
  ModelReader reader = {model, text, cancellable, error};
  BurinSpan message = burin_source_get_span(source);

  read_common(&reader, model, message, &burin_model_fields);
  burin_model_set_ir_version(model, burin_wire_get_int(message, MODEL_IR_VERSION));
  burin_model_set_model_version(model, burin_wire_get_int(message, MODEL_VERSION));
  g_autoptr(BurinEntries) opsets = burin_entries_decode(message, MODEL_OPSET, BURIN_ENTRIES_OPSETS);
  burin_model_set_opsets(model, opsets);
  if (!read_graph(&reader, burin_model_get_graph(model), burin_wire_get_span(message, MODEL_GRAPH),
                  NULL))
    return NULL;
  BurinField field;
  while (burin_wire_next_of(&message, MODEL_FUNCTION, &field))
    if (!read_function(&reader, field.payload))
      return NULL;
  return g_steal_pointer(&model);
}

static BurinModel *
read_bytes(GBytes *bytes, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) failure = NULL;
  g_autoptr(BurinSource) source =
      burin_source_new_for_bytes(bytes, &onnx__model_proto__descriptor, &failure);
  if (!burin_source_is_model(source)) {
    burin_explain_refusal(g_bytes_get_data(bytes, NULL),
                          MIN(g_bytes_get_size(bytes), BURIN_SNIFF_SIZE), failure, error);
    return NULL;
  }
  burin_source_open_data_files(source, folder);
  return read_model(source, cancellable, error);
}

static BurinModel *
read_stream(GInputStream *stream, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr(GOutputStream) memory = g_memory_output_stream_new(NULL, 0, g_try_realloc, g_free);
  if (g_output_stream_splice(memory, stream, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, cancellable,
                             error) < 0)
    return NULL;
  g_autoptr(GBytes) bytes = g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
  return read_bytes(bytes, folder, cancellable, error);
}

static BurinModel *
read_path(const char *path, GCancellable *cancellable, GError **error)
{
  struct stat status;
  if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
    g_autoptr(GFile) pipe = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) stream = g_file_read(pipe, cancellable, error);
    return stream != NULL ? read_stream(G_INPUT_STREAM(stream), NULL, cancellable, error) : NULL;
  }
  g_autoptr(BurinSource) source = burin_source_open_model(path, cancellable, error);
  return source != NULL ? read_model(source, cancellable, error) : NULL;
}

BurinModel *
burin_model_load(const char *path, GCancellable *cancellable, GError **error)
{
  BurinModel *model = read_path(path, cancellable, error);
  if (model == NULL)
    burin_prefix_open_error(error, path);
  return model;
}

static BurinModel *
prefix_failure(BurinModel *model, GError **error)
{
  if (model == NULL)
    g_prefix_error(error, _("Cannot read the model: "));
  return model;
}

BurinModel *
burin_model_load_bytes(GBytes *bytes, const char *folder, GError **error)
{
  return prefix_failure(read_bytes(bytes, folder, NULL, error), error);
}

BurinModel *
burin_model_load_stream(GInputStream *stream, const char *folder, GCancellable *cancellable,
                        GError **error)
{
  return prefix_failure(read_stream(stream, folder, cancellable, error), error);
}
