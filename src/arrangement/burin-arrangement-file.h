/* The file beside a model that keeps its arrangement. docs/viewing.md describes the format. */
#pragma once

#include "arrangement/burin-arrangement.h"

G_BEGIN_DECLS

/* "model.onnx.burin" for "model.onnx". */
char *burin_arrangement_dup_path(const char *model_path);

/* Reads the one beside @model_path, and attaches it to @model. Without a file it is empty. */
BurinArrangement *burin_arrangement_load(const char *model_path, BurinModel *model, GError **error);
/* An empty one removes the file. */
gboolean burin_arrangement_save(const BurinArrangement *self, const char *model_path,
                                GError **error);
/* What the file would hold. */
char *burin_arrangement_to_json(const BurinArrangement *self);

G_END_DECLS
