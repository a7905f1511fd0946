/* An attribute of a node, or a default of a function. */
#pragma once

#include "model/burin-weight.h"

G_BEGIN_DECLS

/* By their numbers in files. */
typedef enum {
  BURIN_ATTRIBUTE_UNDEFINED = 0,
  BURIN_ATTRIBUTE_FLOAT = 1,
  BURIN_ATTRIBUTE_INT = 2,
  BURIN_ATTRIBUTE_STRING = 3,
  BURIN_ATTRIBUTE_TENSOR = 4,
  BURIN_ATTRIBUTE_GRAPH = 5,
  BURIN_ATTRIBUTE_FLOATS = 6,
  BURIN_ATTRIBUTE_INTS = 7,
  BURIN_ATTRIBUTE_STRINGS = 8,
  BURIN_ATTRIBUTE_TENSORS = 9,
  BURIN_ATTRIBUTE_GRAPHS = 10,
  BURIN_ATTRIBUTE_SPARSE_TENSOR = 11,
  BURIN_ATTRIBUTE_SPARSE_TENSORS = 12,
  BURIN_ATTRIBUTE_TYPE = 13,
  BURIN_ATTRIBUTE_TYPES = 14,
  BURIN_N_ATTRIBUTE_KINDS
} BurinAttributeKind;

/* "int", "floats", "type_proto": the text form's spelling. */
const char *burin_attribute_kind_name(BurinAttributeKind kind);
BurinAttributeKind burin_attribute_kind_from_name(const char *name);
/* INT for both INT and INTS, and so on. */
BurinAttributeKind burin_attribute_kind_item(BurinAttributeKind kind);

/* Immutable and thread-safe: an edit puts another in its place. A single value is a list of one,
 * except in a reference, which has no items. The graphs are borrowed from their model. */
#define BURIN_TYPE_ATTRIBUTE (burin_attribute_get_type())
G_DECLARE_FINAL_TYPE(BurinAttribute, burin_attribute, BURIN, ATTRIBUTE, GObject)

/* @items is an array of float, gint64, GBytes *, BurinWeight *, BurinGraph * or BurinType *, which
 * is copied and referenced. */
BurinAttribute *burin_attribute_new(const char *name, BurinAttributeKind kind, guint count,
                                    const void *items);
BurinAttribute *burin_attribute_new_int(const char *name, gint64 value);
BurinAttribute *burin_attribute_new_float(const char *name, float value);
BurinAttribute *burin_attribute_new_string(const char *name, const char *value);
BurinAttribute *burin_attribute_new_tensor(const char *name, BurinTensor *value);
BurinAttribute *burin_attribute_new_graph(const char *name, BurinGraph *value);
/* Inside a function: stands for the caller's attribute @referred. */
BurinAttribute *burin_attribute_new_reference(const char *name, BurinAttributeKind kind,
                                              const char *referred);
/* The same content under another name. */
BurinAttribute *burin_attribute_new_renamed(BurinAttribute *self, const char *name);

const char *burin_attribute_get_name(BurinAttribute *self);
BurinAttributeKind burin_attribute_get_kind(BurinAttribute *self);
/* NULL unless it is a reference. */
const char *burin_attribute_get_reference(BurinAttribute *self);
guint burin_attribute_get_count(BurinAttribute *self);

/* Each gives NULL when the items are of another kind, or past the end. A string may hold NULs. */
const float *burin_attribute_get_floats(BurinAttribute *self);
const gint64 *burin_attribute_get_ints(BurinAttribute *self);
const BurinString *burin_attribute_get_string(BurinAttribute *self, guint index);
BurinWeight *burin_attribute_get_weight(BurinAttribute *self, guint index);
BurinGraph *burin_attribute_get_graph(BurinAttribute *self, guint index);
BurinType *burin_attribute_get_value_type(BurinAttribute *self, guint index);

/* The same name and content. Graphs count by identity. */
gboolean burin_attribute_equal(BurinAttribute *a, BurinAttribute *b);
/* The value for people to read, with lists cut after @limit items (negative for none). */
char *burin_attribute_to_string(BurinAttribute *self, int limit);

/* As for objects; set it before the attribute is shared. */
GBytes *burin_attribute_get_origin(BurinAttribute *self);
void burin_attribute_set_origin(BurinAttribute *self, GBytes *origin);

G_END_DECLS
