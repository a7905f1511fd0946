/* A model cut into two, which give what it gives when one is run after the other. */
#pragma once

#include "io/onnx/burin-model-file.h"

G_BEGIN_DECLS

/* Reference-counted, and not changed once it is made. The halves share the model's weights. */
typedef struct {
  BurinModel *first;
  BurinModel *second;
  GPtrArray *notices; /* sentences on what passes between them, and what else they take and give */
} BurinSplit;

/* Cuts at the values of @at. @model does not change, and may be a snapshot. */
BurinSplit *burin_split_new(BurinModel *model, GPtrArray *at, GCancellable *cancellable,
                            GError **error);
BurinSplit *burin_split_ref(BurinSplit *self);
void burin_split_unref(BurinSplit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSplit, burin_split_unref)

/* "57 nodes, 12.3 MB of weights" */
char *burin_split_dup_summary(BurinModel *half);

/* Writes both or neither, in the forms that the extensions pick. @options may not be NULL. */
gboolean burin_split_save(const BurinSplit *self, const char *first_path, const char *second_path,
                          const BurinSaveOptions *options, GError **error);

G_END_DECLS
