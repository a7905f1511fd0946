/* What a proof may start from: the declared inputs, and the bounds that a user states for their
 * sizes, such as `N >= 1`. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Whether a size's name is only a way to write "unknown", as `None`, `?` and `-1` are. */
gboolean burin_size_name_is_blank(const char *name);
/* What an axis of a model's input is called: its size's name, or else "INPUT[AXIS]". Interned; NULL
 * if the size is fixed. */
const char *burin_input_get_size_label(BurinValue *input, int axis);
/* Those of all inputs, each once, in order of appearance. */
GPtrArray *burin_model_dup_size_labels(BurinModel *model);

typedef struct {
  gint64 low;
  gint64 high;
} BurinSizeBounds;

/* Bounds by label. Where they are only read, NULL stands for none. */
typedef struct _BurinAssumptions BurinAssumptions;

BurinAssumptions *burin_assumptions_new(void);
void burin_assumptions_free(BurinAssumptions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinAssumptions, burin_assumptions_free)

/* Adds facts about the sizes of @model, such as "batch >= 1; image[2] <= 4096". */
gboolean burin_assumptions_add(BurinAssumptions *self, BurinModel *model, const char *facts,
                               GError **error);
void burin_assumptions_merge(BurinAssumptions *self, const BurinAssumptions *others);
gboolean burin_assumptions_equal(const BurinAssumptions *a, const BurinAssumptions *b);
BurinSizeBounds burin_assumptions_get_bounds(const BurinAssumptions *self, const char *label);

/* All that is certain of an input of the main graph. Each of its open sizes is a symbol. */
BurinType *burin_input_dup_proven_type(BurinValue *input, const BurinAssumptions *assumptions);

G_END_DECLS
