/* Files that hold many weights by name: .safetensors and .npz. Both ways, one weight is in memory
 * at a time. */
#pragma once

#include "io/onnx/burin-model-file.h"

G_BEGIN_DECLS

typedef enum { BURIN_WEIGHTS_SAFETENSORS, BURIN_WEIGHTS_NPZ } BurinWeightFormat;

typedef struct {
  char *name;
  BurinWeight *weight;
} BurinNamedWeight;

/* An array of BurinNamedWeight *, which copies the names and references the weights. */
GPtrArray *burin_named_weights_new(void);
void burin_named_weights_add(GPtrArray *named, const char *name, BurinWeight *weight);

/* By the extension. */
gboolean burin_weight_format_from_path(const char *path, BurinWeightFormat *format, GError **error);
/* The element type that @weight has in such a file: its own, or else burin_dtype_widen() of that.
 * It is undefined if the format has neither. */
BurinDType burin_weight_format_get_dtype(BurinWeightFormat format, BurinWeight *weight);

/* Reads the names, which are unique, and the types. The content stays in the file, held open. */
GPtrArray *burin_weight_file_open(const char *path, GError **error);

/* Atomic. The names must be unique and printable, and the format must hold the element types. Of
 * @options, which may not be NULL, the cancellable and the progress count. */
gboolean burin_weight_file_save(GPtrArray *named, const char *path, const BurinSaveOptions *options,
                                GError **error);

G_END_DECLS
