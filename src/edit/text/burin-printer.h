/* Writes a model in ONNX's plain textual syntax. */
#pragma once

#include "io/onnx/burin-model-file.h"

G_BEGIN_DECLS

/* @notices, if given, receives a sentence for each kind of content that the syntax has no place
 * for. */
gboolean burin_model_print_text(BurinModel *model, BurinTextSinkFunc sink, gpointer data,
                                GPtrArray *notices, GError **error);
/* Bare if both ONNX's syntax and the extended one read it as a name, and else in quotes. */
void burin_append_text_name(GString *out, const char *name);

G_END_DECLS
