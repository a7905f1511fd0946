/* A fact is what inference knows of one value: its type, and sometimes its content. */

#pragma once

#include "model/burin-weight.h"

G_BEGIN_DECLS

/* The most elements that are followed one by one as symbolic sizes. */
#define BURIN_MAX_SYMBOLIC_CONTENT 64

typedef struct {
  BurinDim top, bottom;
} BurinRatio;

/* What is known of a value without running the model. NULL stands for nothing at all, and every
 * function here accepts it. Immutable, with an atomic reference count. At most one of the last
 * four fields is set. */
typedef struct {
  BurinType *type;
  BurinTensor *tensor;      /* the constant content */
  BurinWeight *weight;      /* the same, not read yet */
  const BurinDim *content;  /* the elements of a small integer or bool tensor, not all constant */
  const BurinRatio *ratios; /* the same for floats that were computed from sizes */
} BurinFact;

/* These add their own references. A NULL @type gives NULL. */
BurinFact *burin_fact_new(BurinType *type);
BurinFact *burin_fact_new_tensor(BurinTensor *tensor);
BurinFact *burin_fact_new_weight(BurinWeight *weight);
/* @type has constant sizes, and @content one entry for each element. */
BurinFact *burin_fact_new_content(BurinType *type, const BurinDim *content);
BurinFact *burin_fact_new_ratios(BurinType *type, const BurinRatio *ratios);
/* The same content under a better description of its type. */
BurinFact *burin_fact_new_retyped(BurinFact *self, BurinType *type);
BurinFact *burin_fact_ref(BurinFact *self);
void burin_fact_unref(BurinFact *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinFact, burin_fact_unref)

static inline BurinType *
burin_fact_get_type(const BurinFact *self)
{
  return self ? self->type : NULL;
}

/* Never reads a weight: those count by identity. */
gboolean burin_fact_equal(const BurinFact *a, const BurinFact *b);
/* The constant content, if it is known, can be read and has at most @limit elements. */
BurinTensor *burin_fact_dup_tensor(const BurinFact *self, gint64 limit);
/* "[batch, 12, 64]", or NULL when the content is unknown or has more than @limit elements. */
char *burin_fact_content_to_string(const BurinFact *self, gint64 limit);

G_END_DECLS
