/* Which fields of which messages the model layer's properties stand for. The reader and the writer
 * both work from these tables. */
#pragma once

#include "io/onnx/burin-wire.h"
#include "model/burin-model.h"

G_BEGIN_DECLS

/* Field numbers, with 0 for what a message lacks. */
typedef struct {
  guint32 texts[BURIN_N_TEXTS];
  guint32 metadata;
} BurinObjectFields;

extern const BurinObjectFields burin_model_fields, burin_function_fields, burin_graph_fields,
    burin_node_fields, burin_declaration_fields;

/* The field that holds the items of each kind of attribute. */
extern const guint32 burin_attribute_fields[BURIN_N_ATTRIBUTE_KINDS];

/* From the type field, or, as in the oldest files, from the field that is filled. */
BurinAttributeKind burin_attribute_kind_of(BurinSpan attribute);

typedef enum {
  BURIN_ENTRIES_METADATA,
  BURIN_ENTRIES_OPSETS,
  BURIN_ENTRIES_NAMES,
} BurinEntriesForm;

/* NULL when there is none. */
BurinEntries *burin_entries_decode(BurinSpan message, guint32 number, BurinEntriesForm form);

G_END_DECLS
