/* Encodes each object of a model as a patch on the bytes that it was read from. */

#include "io/onnx/burin-encoder.h"

#include "io/onnx/burin-field-table.h"
#include "io/onnx/burin-shape-weights.h"
#include "io/onnx/burin-type-proto.h"
#include "onnx.pb-c.h"

static BurinSpan
origin_of(gpointer object)
{
  return burin_span_from_origin(burin_object_get_origin(object));
}

/* The first of a repeated field's messages whose field 1, a name or key, is @key. */
static BurinSpan
find_keyed(BurinSpan message, guint32 number, const char *key)
{
  BurinField field;
  while (burin_wire_next_of(&message, number, &field))
    if (burin_span_equals_string(burin_wire_get_span(field.payload, ENTRY_KEY), key))
      return field.payload;
  return (BurinSpan){0};
}

static void
patch_entries(BurinPatch *patch, guint32 number, BurinEntriesForm form, const BurinEntries *entries)
{
  g_autoptr(BurinEntries) old = burin_entries_decode(patch->origin, number, form);
  if (burin_entries_equal(old, entries))
    return;
  BurinRope *field = burin_patch_replace(patch, number);
  for (guint i = 0; i < burin_entries_length(entries); i++) {
    const BurinEntry *entry = &entries->at[i];
    if (form == BURIN_ENTRIES_NAMES) {
      burin_rope_add_string(field, number, entry->key);
      continue;
    }
    BurinPatch item = {.origin = find_keyed(patch->origin, number, entry->key)};
    if (item.origin.data == NULL)
      burin_rope_add_string(burin_patch_replace(&item, ENTRY_KEY), ENTRY_KEY, entry->key);
    if (form == BURIN_ENTRIES_OPSETS)
      burin_patch_set_int(&item, OPSET_VERSION, entry->number);
    else
      burin_patch_set_string(&item, ENTRY_VALUE, entry->text);
    burin_rope_add_message(field, number, burin_patch_finish(&item));
  }
}

static BurinPatch
patch_object(gpointer object, const BurinObjectFields *fields)
{
  BurinPatch patch = {.origin = origin_of(object)};
  for (BurinText text = 0; text < BURIN_N_TEXTS; text++)
    if (fields->texts[text] != 0)
      burin_patch_set_string(&patch, fields->texts[text], burin_object_get_text(object, text));
  patch_entries(&patch, fields->metadata, BURIN_ENTRIES_METADATA,
                burin_object_get_metadata(object));
  return patch;
}

static void
add_name(BurinRope *field, guint32 number, BurinValue *value)
{
  burin_rope_add_string(field, number, value != NULL ? burin_value_get_name(value) : "");
}

static BurinRope *encode_graph(BurinEncoder *self, BurinGraph *graph);

static void
patch_attribute_numbers(BurinPatch *patch, BurinAttribute *attribute, gboolean is_new)
{
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  guint32 number = burin_attribute_fields[kind];
  guint count = burin_attribute_get_count(attribute);
  gboolean is_float = burin_attribute_kind_item(kind) == BURIN_ATTRIBUTE_FLOAT;
  BurinWireType type = is_float ? BURIN_WIRE_FIXED32 : BURIN_WIRE_VARINT;
  g_autofree guint64 *values = g_new0(guint64, count + 1);
  for (guint i = 0; i < count; i++) {
    if (is_float)
      memcpy(&values[i], &burin_attribute_get_floats(attribute)[i], sizeof(float));
    else
      values[i] = burin_attribute_get_ints(attribute)[i];
  }
  if (kind != burin_attribute_kind_item(kind))
    burin_patch_set_numbers(patch, number, type, values, count);
  else if (is_new || (guint64)burin_wire_get_int(patch->origin, number) != values[0])
    burin_rope_add_number(burin_patch_replace(patch, number), number, type, values[0]);
}

static BurinRope *
encode_attribute_item(BurinEncoder *self, BurinAttribute *attribute, guint index, BurinSpan old,
                      gboolean movable)
{
  switch (burin_attribute_kind_item(burin_attribute_get_kind(attribute))) {
  case BURIN_ATTRIBUTE_STRING: {
    const BurinString *string = burin_attribute_get_string(attribute, index);
    BurinRope *bytes = burin_rope_new();
    burin_rope_append(bytes, string->text, string->length);
    return bytes;
  }
  case BURIN_ATTRIBUTE_GRAPH:
    return encode_graph(self, burin_attribute_get_graph(attribute, index));
  case BURIN_ATTRIBUTE_TYPE:
    return burin_type_encode(burin_attribute_get_value_type(attribute, index), old);
  default:
    return burin_encode_weight(self, burin_attribute_get_weight(attribute, index), NULL, old,
                               movable);
  }
}

static void
patch_attribute_items(BurinEncoder *self, BurinPatch *patch, BurinAttribute *attribute,
                      gboolean is_new, gboolean movable)
{
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  BurinAttributeKind item_kind = burin_attribute_kind_item(kind);
  if (item_kind == BURIN_ATTRIBUTE_FLOAT || item_kind == BURIN_ATTRIBUTE_INT) {
    patch_attribute_numbers(patch, attribute, is_new);
    return;
  }
  guint32 number = burin_attribute_fields[kind];
  BurinRope *field = burin_patch_replace(patch, number);
  BurinSpan rest = patch->origin;
  for (guint i = 0; i < burin_attribute_get_count(attribute); i++) {
    BurinField old;
    gboolean has_old = burin_wire_next_of(&rest, number, &old);
    BurinRope *item =
        encode_attribute_item(self, attribute, i, has_old ? old.payload : (BurinSpan){0}, movable);
    if (kind == item_kind && !is_new)
      burin_patch_set_message(patch, number, item);
    else
      burin_rope_add_message(field, number, item);
  }
}

/* Adds the attribute to the field @number of its node or function. */
static void
add_attribute(BurinEncoder *self, BurinPatch *owner, guint32 number, BurinAttribute *attribute)
{
  const char *name = burin_attribute_get_name(attribute);
  const char *referred = burin_attribute_get_reference(attribute);
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  BurinPatch patch = {.origin = burin_span_from_origin(burin_attribute_get_origin(attribute))};
  gboolean is_new = patch.origin.data == NULL;
  /* An edited attribute inherits the documentation and unknown fields of the one it replaces. */
  if (is_new)
    patch.origin = find_keyed(owner->origin, number, name);

  burin_patch_set_string(&patch, ATTRIBUTE_NAME, name);
  burin_patch_set_string(&patch, ATTRIBUTE_REFERENCE, referred);
  if (is_new || burin_attribute_kind_of(patch.origin) != kind) {
    burin_patch_set_int(&patch, ATTRIBUTE_KIND, kind);
    for (BurinAttributeKind other = 1; other < BURIN_N_ATTRIBUTE_KINDS; other++)
      if (other != kind || referred != NULL)
        burin_patch_replace(&patch, burin_attribute_fields[other]);
  }
  if (referred == NULL && kind != BURIN_ATTRIBUTE_UNDEFINED)
    patch_attribute_items(self, &patch, attribute, is_new, number == NODE_ATTRIBUTE);
  burin_rope_add_message(burin_patch_replace(owner, number), number, burin_patch_finish(&patch));
}

static BurinRope *
encode_node(BurinEncoder *self, BurinNode *node)
{
  BurinPatch patch = patch_object(node, &burin_node_fields);
  BurinRope *inputs = burin_patch_replace(&patch, NODE_INPUT);
  BurinRope *outputs = burin_patch_replace(&patch, NODE_OUTPUT);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    add_name(inputs, NODE_INPUT, burin_node_get_input(node, i));
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    add_name(outputs, NODE_OUTPUT, burin_node_get_output(node, i));
  burin_patch_replace(&patch, NODE_ATTRIBUTE);
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    add_attribute(self, &patch, NODE_ATTRIBUTE, burin_node_get_attribute(node, i));
  return burin_patch_finish(&patch);
}

static void
patch_nodes(BurinEncoder *self, BurinPatch *patch, guint32 number, BurinGraph *graph)
{
  BurinRope *field = burin_patch_replace(patch, number);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    burin_rope_add_message(field, number, encode_node(self, node));
}

static void
patch_declarations(BurinPatch *owner, guint32 number, BurinList *list)
{
  BurinRope *field = burin_patch_replace(owner, number);
  BURIN_FOR_EACH (BurinDeclaration, declaration, list) {
    BurinPatch patch = patch_object(declaration, &burin_declaration_fields);
    burin_patch_set_string(&patch, INFO_NAME,
                           burin_value_get_name(burin_declaration_get_value(declaration)));
    BurinType *type = burin_declaration_get_stored_type(declaration);
    BurinSpan old = burin_wire_get_span(patch.origin, INFO_TYPE);
    if (type != NULL || old.data != NULL)
      burin_patch_set_message(&patch, INFO_TYPE, burin_type_encode(type, old));
    burin_rope_add_message(field, number, burin_patch_finish(&patch));
  }
}

static void
note_rename(GHashTable *renames, BurinSpan old_name, BurinValue *value)
{
  if (value != NULL && old_name.size > 0 &&
      !burin_span_equals_string(old_name, burin_value_get_name(value)))
    g_hash_table_insert(renames, burin_span_dup_string(old_name),
                        (gpointer)burin_value_get_name(value));
}

/* From the name that each of the graph's values had in the file to its new one. */
static GHashTable *
collect_renames(BurinGraph *graph)
{
  GHashTable *renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph))
    note_rename(renames, burin_wire_get_span(origin_of(input), INFO_NAME),
                burin_declaration_get_value(input));
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    note_rename(renames, burin_wire_get_span(origin_of(value), TENSOR_NAME), value);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    BurinSpan rest = origin_of(node);
    BurinField output;
    for (guint i = 0; burin_wire_next_of(&rest, NODE_OUTPUT, &output); i++)
      note_rename(renames, output.payload, burin_node_get_output(node, i));
  }
  return renames;
}

static BurinPatch
follow_rename(BurinGraph *graph, GHashTable *renames, BurinSpan message, guint32 number)
{
  BurinPatch patch = {.origin = message};
  g_autofree char *old_name = burin_span_dup_string(burin_wire_get_span(message, number));
  const char *new_name = g_hash_table_lookup(renames, old_name);
  if (new_name != NULL && burin_graph_find_value(graph, old_name) == NULL)
    burin_patch_set_string(&patch, number, new_name);
  return patch;
}

/* Quantisation annotations refer to values by name. */
static void
patch_annotations(BurinPatch *owner, BurinGraph *graph)
{
  g_autoptr(GHashTable) renames = NULL;
  BurinField annotation;
  BurinField entry;
  for (BurinSpan rest = owner->origin; burin_wire_next_of(&rest, GRAPH_ANNOTATION, &annotation);) {
    if (renames == NULL)
      renames = collect_renames(graph);
    BurinPatch patch = follow_rename(graph, renames, annotation.payload, ANNOTATION_TENSOR);
    while (burin_wire_next_of(&annotation.payload, ANNOTATION_PARAMETERS, &entry)) {
      BurinPatch parameter = follow_rename(graph, renames, entry.payload, ENTRY_VALUE);
      burin_rope_add_message(burin_patch_replace(&patch, ANNOTATION_PARAMETERS),
                             ANNOTATION_PARAMETERS, burin_patch_finish(&parameter));
    }
    burin_rope_add_message(burin_patch_replace(owner, GRAPH_ANNOTATION), GRAPH_ANNOTATION,
                           burin_patch_finish(&patch));
  }
}

static BurinRope *
encode_graph(BurinEncoder *self, BurinGraph *graph)
{
  BurinPatch patch = patch_object(graph, &burin_graph_fields);
  burin_patch_replace(&patch, GRAPH_INITIALIZER);
  burin_patch_replace(&patch, GRAPH_SPARSE_INITIALIZER);
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph)) {
    BurinWeight *weight = burin_value_get_weight(value);
    guint32 number = burin_weight_is_sparse(weight) ? GRAPH_SPARSE_INITIALIZER : GRAPH_INITIALIZER;
    burin_rope_add_message(
        patch.fields[number], number,
        burin_encode_weight(self, weight, burin_value_get_name(value), origin_of(value), TRUE));
  }
  patch_nodes(self, &patch, GRAPH_NODE, graph);
  patch_declarations(&patch, GRAPH_INPUT, burin_graph_get_inputs(graph));
  patch_declarations(&patch, GRAPH_OUTPUT, burin_graph_get_outputs(graph));
  patch_declarations(&patch, GRAPH_VALUE_INFO, burin_graph_get_value_infos(graph));
  patch_annotations(&patch, graph);
  return burin_patch_finish(&patch);
}

static void
patch_names(BurinPatch *patch, guint32 number, BurinList *declarations)
{
  BurinRope *field = burin_patch_replace(patch, number);
  BURIN_FOR_EACH (BurinDeclaration, declaration, declarations)
    add_name(field, number, burin_declaration_get_value(declaration));
}

static BurinRope *
encode_function(BurinEncoder *self, BurinFunction *function)
{
  BurinGraph *body = burin_function_get_body(function);
  BurinPatch patch = patch_object(function, &burin_function_fields);
  patch_entries(&patch, FUNCTION_OPSET, BURIN_ENTRIES_OPSETS, burin_function_get_opsets(function));
  patch_entries(&patch, FUNCTION_ATTRIBUTE, BURIN_ENTRIES_NAMES,
                burin_function_get_parameters(function));
  burin_patch_replace(&patch, FUNCTION_DEFAULT);
  for (guint i = 0; i < burin_function_get_n_defaults(function); i++)
    add_attribute(self, &patch, FUNCTION_DEFAULT, burin_function_get_default(function, i));
  patch_names(&patch, FUNCTION_INPUT, burin_graph_get_inputs(body));
  patch_names(&patch, FUNCTION_OUTPUT, burin_graph_get_outputs(body));
  patch_nodes(self, &patch, FUNCTION_NODE, body);
  patch_declarations(&patch, FUNCTION_VALUE_INFO, burin_graph_get_value_infos(body));
  return burin_patch_finish(&patch);
}

static void
patch_training_info(BurinEncoder *self, BurinPatch *patch, BurinGraph *graph)
{
  BurinField field;
  for (BurinSpan rest = patch->origin; burin_wire_next_of(&rest, MODEL_TRAINING_INFO, &field);)
    burin_rope_add_message(
        burin_patch_replace(patch, MODEL_TRAINING_INFO), MODEL_TRAINING_INFO,
        burin_encode_foreign(self, &onnx__training_info_proto__descriptor, field.payload));
  if (patch->fields[MODEL_TRAINING_INFO] != NULL) {
    g_autoptr(GHashTable) renames = collect_renames(graph);
    self->has_stale_training_names = g_hash_table_size(renames) > 0;
  }
}

gboolean
burin_encoder_run(BurinEncoder *self, BurinModel *model, GError **error)
{
  burin_encoder_clear(self);
  self->pack = burin_rope_new();
  self->external = g_ptr_array_new_with_free_func(g_object_unref);
  self->owned = g_ptr_array_new_with_free_func(g_object_unref);
  self->pack_offsets =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
  if (self->placement >= BURIN_PLACE_REPACKED)
    self->shape_weights = burin_model_find_shape_weights(model);

  BurinGraph *graph = burin_model_get_graph(model);
  BurinPatch patch = patch_object(model, &burin_model_fields);
  burin_patch_set_int(&patch, MODEL_IR_VERSION, burin_model_get_ir_version(model));
  burin_patch_set_int(&patch, MODEL_VERSION, burin_model_get_model_version(model));
  patch_entries(&patch, MODEL_OPSET, BURIN_ENTRIES_OPSETS, burin_model_get_opsets(model));
  burin_patch_set_message(&patch, MODEL_GRAPH, encode_graph(self, graph));
  BurinRope *functions = burin_patch_replace(&patch, MODEL_FUNCTION);
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    burin_rope_add_message(functions, MODEL_FUNCTION, encode_function(self, function));
  patch_training_info(self, &patch, graph);
  self->model = burin_patch_finish(&patch);

  if (self->error == NULL)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&self->error));
  return FALSE;
}

void
burin_encoder_clear(BurinEncoder *self)
{
  g_clear_pointer(&self->model, burin_rope_free);
  g_clear_pointer(&self->pack, burin_rope_free);
  g_clear_pointer(&self->external, g_ptr_array_unref);
  g_clear_pointer(&self->owned, g_ptr_array_unref);
  g_clear_pointer(&self->pack_offsets, g_hash_table_unref);
  g_clear_pointer(&self->shape_weights, g_hash_table_unref);
  g_clear_error(&self->error);
  self->has_large_new_weight = FALSE;
}
