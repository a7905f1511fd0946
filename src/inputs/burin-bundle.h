/* A file or folder of values, from which inputs pick theirs. */
#pragma once

#include "inputs/burin-input-roles.h"
#include "tensor/burin-datum.h"

G_BEGIN_DECLS

typedef struct {
  const char *name;
  BurinType *type; /* may be NULL */
  gboolean has_default;
  BurinInputRole role;

  BurinDatum *datum;   /* set if the bundle has it and it fits; */
  GError *error;       /* or this, if it does not fit, or lacks it and should not */
  guint32 sample_rate; /* of the file, if @datum is a sound; the caller is to check it */
} BurinWantedInput;

/* The extension picks the format. Content without names answers the one request without a default,
 * or such requests in order. It fails if the file cannot be read, or answers none of them. */
gboolean burin_bundle_answer(const char *path, BurinWantedInput *requests, guint n_requests,
                             const char *image, GPtrArray *notices, GError **error);

/* By the extension. */
gboolean burin_path_is_picture(const char *path);
gboolean burin_path_is_sound(const char *path);

/* As burin_bundle_answer(), for the content of a CSV or JSON file. Errors give the cause alone. */
gboolean burin_bundle_answer_table(GBytes *bytes, BurinWantedInput *requests, guint n_requests,
                                   GPtrArray *notices, GError **error);
gboolean burin_bundle_answer_json(GBytes *bytes, BurinWantedInput *requests, guint n_requests,
                                  GPtrArray *notices, GError **error);

G_END_DECLS
