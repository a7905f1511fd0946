/* The types of values, with symbolic shapes. */

#pragma once

#include "tensor/burin-dim.h"
#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_KIND_TENSOR,
  BURIN_KIND_SPARSE_TENSOR,
  BURIN_KIND_SEQUENCE,
  BURIN_KIND_MAP,
  BURIN_KIND_OPTIONAL,
  BURIN_KIND_OPAQUE,
} BurinKind;

/* What is known of a value's type and shape; NULL stands for nothing at all, and every function
 * here accepts it. Immutable, with an atomic reference count. The fields are there to be read.
 *
 * A type stored in a file is held as written: each dim_param is one burin_dim_symbol(), and a
 * dim_value of -1 is that constant. burin_type_interpret() gives what it means. */
typedef struct _BurinType BurinType;
struct _BurinType {
  BurinKind kind;
  BurinDType dtype; /* of a tensor's elements or a map's keys; may be undefined */
  BurinType *item;  /* of a sequence, an optional or a map's values; may be NULL */
  int rank;         /* -1 when unknown, and for all but tensors */
  BurinDim dims[];
};

/* With NULL for @dims, all sizes are unknown. */
BurinType *burin_type_new_tensor(BurinDType dtype, int rank, const BurinDim *dims);
BurinType *burin_type_new_fixed(BurinDType dtype, int rank, const gint64 *dims);
/* Any kind. It adds its own reference to @item. */
BurinType *burin_type_new(BurinKind kind, BurinDType dtype, BurinType *item, int rank,
                          const BurinDim *dims);
BurinType *burin_type_ref(BurinType *self);
void burin_type_unref(BurinType *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinType, burin_type_unref)

static inline gboolean
burin_type_is_tensor(const BurinType *self)
{
  return self && self->kind == BURIN_KIND_TENSOR;
}

gboolean burin_type_equal(const BurinType *a, const BurinType *b);
/* The element type, the rank and every size are known, be it by name. */
gboolean burin_type_is_resolved(const BurinType *self);
/* The product of a tensor's sizes. */
BurinDim burin_type_count(const BurinType *self);
/* Its bytes, with elements of less than a byte packed. */
BurinDim burin_type_count_bytes(const BurinType *self);
/* Adds the names in its sizes, and in those of its items, as burin_dim_collect_symbols() does. */
void burin_type_collect_size_names(const BurinType *self, GPtrArray *names);
/* Fills @dims, of BURIN_MAX_RANK, if this is a tensor whose sizes are all constant. */
gboolean burin_type_get_fixed(const BurinType *self, gint64 *dims);

/* All that is known of one value from two descriptions, preferring @a where neither says more.
 * FALSE if they contradict each other. */
gboolean burin_type_unify(BurinType *a, BurinType *b, BurinType **result);
/* What holds of a value that is either @a or @b. */
BurinType *burin_type_either(BurinType *a, BurinType *b);
/* A stored type as analysis reads it: names are parsed as expressions, negative sizes are unknown,
 * and then the names in @sizes (name -> gint64 *; may be NULL) are replaced. */
BurinType *burin_type_interpret(BurinType *self, GHashTable *sizes);

/* "float32[batch,3]", "int64[]" for a scalar, "float32" for an unknown rank, "seq(...)",
 * "optional(...)", "map(int64,...)", "sparse(...)", "opaque", and "?" for NULL. */
char *burin_type_to_string(const BurinType *self);
void burin_type_append(const BurinType *self, GString *out);
/* Reads that form back, as a stored type. "?" is refused. */
BurinType *burin_type_parse(const char *text, GError **error);
/* The short form for people, "f32[batch×3×224×224]", or NULL if nothing is known. */
char *burin_type_dup_label(const BurinType *type);

G_END_DECLS
