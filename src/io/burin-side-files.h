/* The files that are published with a model, such as its configuration and its tokenizer. */
#pragma once

#include "base/burin-json.h"

G_BEGIN_DECLS

/* Where they may lie, the nearest first: the model's folder, and the one above a folder "onnx". */
GStrv burin_side_files_list_folders(const char *model_path);
/* Its numbers are text. NULL without an error if there is no such file. The error is the cause
 * alone. */
JsonNode *burin_side_file_read_json(const char *path, GError **error);

G_END_DECLS
