/* Reads and writes .onnx files. All of it may run on any thread; give a worker a snapshot to save.
 * Every error names the file and the cause. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Reads the graph and leaves the weights on disk, holding their files open. A model whose external
 * data is missing loads too: burin_weight_check() then tells what is wrong. */
BurinModel *burin_model_load(const char *path, GCancellable *cancellable, GError **error);
/* @folder is where external data is looked for, or NULL for nowhere. */
BurinModel *burin_model_load_bytes(GBytes *bytes, const char *folder, GError **error);
BurinModel *burin_model_load_stream(GInputStream *stream, const char *folder,
                                    GCancellable *cancellable, GError **error);

typedef enum {
  BURIN_STORAGE_KEEP,     /* each weight stays inline or external, as it is */
  BURIN_STORAGE_EMBED,    /* all inline, unless that passes protobuf's 2 GB */
  BURIN_STORAGE_EXTERNAL, /* those of 1 KB or more that decide no shape go to one data file */
} BurinStorage;

typedef void (*BurinBytesProgressFunc)(guint64 done, guint64 total, gpointer user_data);

/* Called when all is written, just before the model file is replaced, and may still refuse. The new
 * file will have one of @marks as its burin_status_dup_mark(). */
typedef gboolean (*BurinConfirmSaveFunc)(const char *const *marks, gpointer user_data,
                                         GError **error);

typedef struct {
  BurinStorage storage;
  GCancellable *cancellable;
  BurinBytesProgressFunc progress; /* called on the saving thread */
  gpointer progress_data;
  GPtrArray *notices;  /* if given, receives sentences for the user, to be freed with g_free() */
  guint64 size_limit;  /* of the model file; 0 for protobuf's */
  gboolean is_private; /* the files are for their owner alone */
  /* External weights go to a data file named after the model, and none is shared with another. */
  gboolean has_own_data;
  BurinConfirmSaveFunc confirm;
  gpointer confirm_data;
} BurinSaveOptions;

/* Atomic and streamed, external data included. @options may be NULL. It fails with
 * G_IO_ERROR_WRONG_ETAG when another program has rewritten a file that weights still lie in. */
gboolean burin_model_save(BurinModel *model, const char *path, const BurinSaveOptions *options,
                          GError **error);
/* With BURIN_STORAGE_EMBED the bytes stand alone, as the clipboard needs. With BURIN_STORAGE_KEEP
 * external weights remain references. */
GBytes *burin_model_save_bytes(BurinModel *model, BurinStorage storage, GError **error);

typedef void (*BurinTextSinkFunc)(const char *text, gsize length, gpointer user_data);

/* The whole model in protobuf's text format, handed to @sink in pieces that need not be lines.
 * With @abbreviate, large payloads become comments and are not read. */
gboolean burin_model_print_proto(BurinModel *model, gboolean abbreviate, BurinTextSinkFunc sink,
                                 gpointer user_data, GError **error);

/* A weight that stays in a data file. @external_data has "location", and may have "offset" and
 * "length". As in a model file, a location that cannot be read shows in burin_weight_check(). */
BurinWeight *burin_weight_new_external(BurinType *type, BurinEntries *external_data,
                                       const char *folder, GError **error);
/* The data file that a weight lies in, as the model names it; NULL if it is inline or new. */
const char *burin_weight_get_location(BurinWeight *weight);

/* Whether writing to @path would replace the file that @model was read from, or a data file of it.
 */
gboolean burin_model_is_stored_at(BurinModel *model, const char *path);

G_END_DECLS
