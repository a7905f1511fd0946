/* The tables that pair the model layer's properties with protobuf fields. */

#include "io/onnx/burin-field-table.h"

const BurinObjectFields burin_model_fields = {
    .texts =
        {
            [BURIN_TEXT_DOC] = MODEL_DOC,
            [BURIN_TEXT_DOMAIN] = MODEL_DOMAIN,
            [BURIN_TEXT_PRODUCER_NAME] = MODEL_PRODUCER_NAME,
            [BURIN_TEXT_PRODUCER_VERSION] = MODEL_PRODUCER_VERSION,
        },
    .metadata = MODEL_METADATA,
};

const BurinObjectFields burin_function_fields = {
    .texts =
        {
            [BURIN_TEXT_NAME] = FUNCTION_NAME,
            [BURIN_TEXT_DOC] = FUNCTION_DOC,
            [BURIN_TEXT_DOMAIN] = FUNCTION_DOMAIN,
            [BURIN_TEXT_OVERLOAD] = FUNCTION_OVERLOAD,
        },
    .metadata = FUNCTION_METADATA,
};

const BurinObjectFields burin_graph_fields = {
    .texts = {[BURIN_TEXT_NAME] = GRAPH_NAME, [BURIN_TEXT_DOC] = GRAPH_DOC},
    .metadata = GRAPH_METADATA,
};

const BurinObjectFields burin_node_fields = {
    .texts =
        {
            [BURIN_TEXT_NAME] = NODE_NAME,
            [BURIN_TEXT_DOC] = NODE_DOC,
            [BURIN_TEXT_DOMAIN] = NODE_DOMAIN,
            [BURIN_TEXT_OVERLOAD] = NODE_OVERLOAD,
            [BURIN_TEXT_OP_TYPE] = NODE_OP_TYPE,
        },
    .metadata = NODE_METADATA,
};

const BurinObjectFields burin_declaration_fields = {
    .texts = {[BURIN_TEXT_DOC] = INFO_DOC},
    .metadata = INFO_METADATA,
};

const guint32 burin_attribute_fields[BURIN_N_ATTRIBUTE_KINDS] = {
    [BURIN_ATTRIBUTE_FLOAT] = ATTRIBUTE_FLOAT,
    [BURIN_ATTRIBUTE_INT] = ATTRIBUTE_INT,
    [BURIN_ATTRIBUTE_STRING] = ATTRIBUTE_STRING,
    [BURIN_ATTRIBUTE_TENSOR] = ATTRIBUTE_TENSOR,
    [BURIN_ATTRIBUTE_GRAPH] = ATTRIBUTE_GRAPH,
    [BURIN_ATTRIBUTE_FLOATS] = ATTRIBUTE_FLOATS,
    [BURIN_ATTRIBUTE_INTS] = ATTRIBUTE_INTS,
    [BURIN_ATTRIBUTE_STRINGS] = ATTRIBUTE_STRINGS,
    [BURIN_ATTRIBUTE_TENSORS] = ATTRIBUTE_TENSORS,
    [BURIN_ATTRIBUTE_GRAPHS] = ATTRIBUTE_GRAPHS,
    [BURIN_ATTRIBUTE_SPARSE_TENSOR] = ATTRIBUTE_SPARSE_TENSOR,
    [BURIN_ATTRIBUTE_SPARSE_TENSORS] = ATTRIBUTE_SPARSE_TENSORS,
    [BURIN_ATTRIBUTE_TYPE] = ATTRIBUTE_TYPE_PROTO,
    [BURIN_ATTRIBUTE_TYPES] = ATTRIBUTE_TYPE_PROTOS,
};

BurinAttributeKind
burin_attribute_kind_of(BurinSpan attribute)
{
  gint64 stated = burin_wire_get_int(attribute, ATTRIBUTE_KIND);
  if (stated != 0)
    return stated > 0 && stated < BURIN_N_ATTRIBUTE_KINDS ? stated : BURIN_ATTRIBUTE_UNDEFINED;
  BurinField field;
  while (burin_wire_next(&attribute, &field))
    for (int kind = 1; kind < BURIN_N_ATTRIBUTE_KINDS; kind++)
      if (field.number == burin_attribute_fields[kind])
        return kind;
  return BURIN_ATTRIBUTE_UNDEFINED;
}

BurinEntries *
burin_entries_decode(BurinSpan message, guint32 number, BurinEntriesForm form)
{
  BurinField field;
  if (!burin_wire_next_of(&message, number, &field))
    return NULL;
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
  do {
    char *key = burin_span_dup_string(form == BURIN_ENTRIES_NAMES
                                          ? field.payload
                                          : burin_wire_get_span(field.payload, ENTRY_KEY));
    char *text = form == BURIN_ENTRIES_METADATA
                     ? burin_span_dup_string(burin_wire_get_span(field.payload, ENTRY_VALUE))
                     : NULL;
    BurinEntry entry = {.key = key, .text = text};
    if (form == BURIN_ENTRIES_OPSETS)
      entry.number = burin_wire_get_int(field.payload, OPSET_VERSION);
    g_array_append_val(entries, entry);
    g_ptr_array_add(strings, key);
    g_ptr_array_add(strings, text);
  } while (burin_wire_next_of(&message, number, &field));
  return burin_entries_new(entries->len, (BurinEntry *)entries->data);
}
