/* Models as text, and files of either form; docs/text-form.md has the syntax. */
#pragma once

#include "io/onnx/burin-model-file.h"

G_BEGIN_DECLS

/* By the extension: .onnxtxt or .onnxtext. */
gboolean burin_path_is_text_form(const char *path);

/* Reads a file of either form. Text in ONNX's plain syntax loads as it stands, faults included,
 * since people open models to repair them. */
BurinModel *burin_model_open(const char *path, GCancellable *cancellable, GError **error);
/* The same for a file that may not be one of @sources, the real paths of those being read. Text is
 * @checked as it is built. */
BurinModel *burin_model_open_within(const char *path, GPtrArray *sources, gboolean checked,
                                    GCancellable *cancellable, GError **error);
/* As burin_model_save(), in the form that the extension picks. */
gboolean burin_model_write(BurinModel *model, const char *path, const BurinSaveOptions *options,
                           GError **error);

/* These refuse the first fault, with its line and column. @folder is for paths, and may be NULL. */
BurinModel *burin_model_build_file(const char *path, GError **error);
BurinModel *burin_model_build_text(const char *text, const char *folder, GError **error);

G_END_DECLS
