/* All of a model's weights, on their way to a file. docs/transfer.md has the rules. */
#pragma once

#include "io/data/burin-weight-file.h"

G_BEGIN_DECLS

/* Reference-counted and immutable. */
typedef struct {
  BurinModel *model;
  BurinWeightFormat format;
  GPtrArray *weights; /* BurinNamedWeight */
  guint64 bytes;      /* of their content in the file, strings apart */
  GPtrArray *notices; /* sentences on what is left out, renamed or widened */
} BurinWeightExport;

/* Reads no content. It fails if a weight is damaged, or of a type that the format cannot hold. */
BurinWeightExport *burin_weight_export_new(BurinModel *model, BurinWeightFormat format,
                                           gboolean takes_small_constants, GError **error);
BurinWeightExport *burin_weight_export_ref(BurinWeightExport *self);
void burin_weight_export_unref(BurinWeightExport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinWeightExport, burin_weight_export_unref)

/* "108 weights, 102.1 MB" */
char *burin_weight_export_dup_summary(const BurinWeightExport *self);
/* As burin_weight_file_save(). The extension must be that of the format. */
gboolean burin_weight_export_save(const BurinWeightExport *self, const char *path,
                                  const BurinSaveOptions *options, GError **error);

G_END_DECLS
