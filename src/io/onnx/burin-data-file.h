/* The files that hold a model's external data. */
#pragma once

#include "io/onnx/burin-source.h"

G_BEGIN_DECLS

typedef struct {
  char *location;      /* as the model spells it */
  char *relative;      /* tidied; NULL if it leaves the folder */
  char *path;          /* NULL if it is not looked for */
  BurinDiskFile *file; /* NULL if it cannot be read, */
  char *fault;         /* and then why */
} BurinDataFile;

/* The value of one of a TensorProto's external_data entries, or NULL. */
char *burin_external_entry_dup(BurinSpan tensor, const char *key);

/* Opens all the data files that @source names. They are looked for in @folder, which may be NULL,
 * and then beside the file that the source's path is a link to. */
void burin_source_open_data_files(BurinSource *source, const char *folder);

/* The model file at @path, scanned and with its data files open. The error is the cause alone. */
BurinSource *burin_source_open_model(const char *path, GCancellable *cancellable, GError **error);

G_END_DECLS
