/* What people need to know about an operator beyond its signature. */

#pragma once

#include "ops/schema/burin-signature.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_CATEGORY_CUSTOM, /* Neither the standard's nor ONNX Runtime's. */
  BURIN_CATEGORY_LAYER,
  BURIN_CATEGORY_ACTIVATION,
  BURIN_CATEGORY_NORMALIZATION,
  BURIN_CATEGORY_POOL,
  BURIN_CATEGORY_MATH,
  BURIN_CATEGORY_LOGIC,
  BURIN_CATEGORY_REDUCTION,
  BURIN_CATEGORY_SHAPE,
  BURIN_CATEGORY_DATA,
  BURIN_CATEGORY_CONSTANT,
  BURIN_CATEGORY_QUANTIZATION,
  BURIN_CATEGORY_CONTROL,
  BURIN_CATEGORY_SEQUENCE,
  BURIN_CATEGORY_TEXT,
  BURIN_CATEGORY_SIGNAL,
  BURIN_CATEGORY_IMAGE,
  BURIN_CATEGORY_CLASSICAL,
  BURIN_CATEGORY_TRAINING,
  BURIN_N_CATEGORIES,
} BurinCategory;

BurinCategory burin_operator_get_category(const char *domain, const char *op_type);

/* One translated line, or NULL for a custom operator. */
const char *burin_operator_get_summary(const char *domain, const char *op_type);

const char *burin_category_get_label(BurinCategory category);

/* The operator's page in the documentation of ONNX or ONNX Runtime; NULL if it has none. */
char *burin_signature_dup_docs_url(const BurinSignature *signature);

/* The values that a string attribute may take, or NULL when it is free text. */
GStrv burin_signature_dup_choices(const BurinSignature *signature, const char *attribute);

/* Whether an integer attribute holds an element type, as Cast's `to` does. */
gboolean burin_attribute_spec_is_dtype(const BurinAttributeSpec *spec);

G_END_DECLS
