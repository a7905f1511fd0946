/* What the ONNX standard says about each version of each operator, and what ONNX Runtime says about
 * its own. All of it is static data. */

#pragma once

#include "model/burin-attribute.h"

G_BEGIN_DECLS

/* Each mask has the bit 1 << dtype set for the element types that it allows. */
typedef struct {
  guint32 tensors, sequences, optional_tensors, optional_sequences;
  guint32 maps[2], map_sequences[2]; /* by value type, for int64 keys and for string keys */
  guint32 sparse_tensors;
} BurinTypeSet;

/* FALSE only if @type is certainly outside the set. */
gboolean burin_type_set_allows(const BurinTypeSet *set, const BurinType *type);
/* "float32, int64, seq(float32)" */
char *burin_type_set_to_string(const BurinTypeSet *set);

typedef enum {
  BURIN_PARAM_SINGLE,
  BURIN_PARAM_OPTIONAL,
  BURIN_PARAM_VARIADIC,
  BURIN_PARAM_MIXED, /* variadic, and each value may have its own type */
} BurinParamArity;

typedef struct {
  const char *name;
  const char *variable; /* "T": parameters that share it have one type. May be NULL. */
  const BurinTypeSet *types;
  BurinParamArity arity;
} BurinParam;

typedef struct {
  const char *name;
  BurinAttributeKind kind;
  gboolean required;
  gboolean has_default;
  /* The default, in the fields that suit the kind. */
  float f;
  int n;
  gint64 i;
  const char *s;
  const gint64 *ints;
  const char *const *strings;
} BurinAttributeSpec;

/* NULL if there is no default. */
BurinAttribute *burin_attribute_spec_dup_default(const BurinAttributeSpec *spec);

typedef struct {
  const char *domain;
  const char *name;
  int since;
  gboolean deprecated; /* removed from the standard in this version */
  const BurinParam *inputs;
  int n_inputs;
  const BurinParam *outputs;
  int n_outputs;
  const BurinAttributeSpec *attributes;
  int n_attributes;
  int min_inputs, max_inputs, min_outputs, max_outputs; /* G_MAXINT for no limit */
  gboolean is_runtime; /* ONNX Runtime's own, which gains attributes without a new version */
} BurinSignature;

/* The standard's version in force at @opset, deprecated or not, or NULL. G_MAXINT gives the newest.
 * Rewrites go by this, so that they never make an operator that only one runtime has. */
const BurinSignature *burin_signature_lookup(const char *domain, const char *op_type, int opset);
/* The same, or else ONNX Runtime's, which also has some in the default domain. */
const BurinSignature *burin_signature_lookup_any(const char *domain, const char *op_type,
                                                 int opset);
/* The same without ONNX Runtime's early forms of operators that the standard has from some opset
 * on, such as LayerNormalization: whoever writes that name means the standard's. */
const BurinSignature *burin_signature_lookup_for_new_node(const char *domain, const char *op_type,
                                                          int opset);
/* The standard's table and ONNX Runtime's, each ordered by domain, name and version. */
const BurinSignature *burin_signatures_get_all(guint *count);
const BurinSignature *burin_signatures_get_runtime(guint *count);
/* The operators that a model importing @opset may use: the standard's and then ONNX Runtime's. */
GPtrArray *burin_signatures_dup_for_opset(const char *domain, int opset);
/* The newest version of @domain that Burin knows; 0 if it is not a standard domain. */
int burin_domain_get_newest_opset(const char *domain);

/* The parameter that covers a slot, a variadic one included; NULL past the end. */
const BurinParam *burin_signature_get_input(const BurinSignature *self, guint index);
const BurinParam *burin_signature_get_output(const BurinSignature *self, guint index);
const BurinAttributeSpec *burin_signature_find_attribute(const BurinSignature *self,
                                                         const char *name);

G_END_DECLS
