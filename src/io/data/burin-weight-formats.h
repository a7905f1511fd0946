/* What each format gives to burin-weight-file.c. The errors of opening give the cause alone. */
#pragma once

#include "io/burin-disk-file.h"
#include "io/data/burin-weight-file.h"

G_BEGIN_DECLS

/* Hands a writer the weights one by one, and tells the caller how far it has come. */
typedef struct {
  BurinWeightFormat format;
  const BurinSaveOptions *options;
  guint64 done;
  guint64 total;
} BurinWeightFeed;

/* The content in the element type of the file. It fails once the save is cancelled. */
BurinTensor *burin_weight_feed_load(BurinWeightFeed *self, const BurinNamedWeight *item,
                                    GError **error);

gboolean burin_safetensors_holds(const BurinType *type);
GPtrArray *burin_safetensors_open(BurinDiskFile *file, GError **error);
GPtrArray *burin_safetensors_open_bytes(GBytes *bytes, GError **error);
gboolean burin_safetensors_save(GPtrArray *named, const char *path, BurinWeightFeed *feed,
                                GError **error);

GPtrArray *burin_npz_open_weights(BurinDiskFile *file, GError **error);
gboolean burin_npz_save_weights(GPtrArray *named, const char *path, BurinWeightFeed *feed,
                                GError **error);

G_END_DECLS
