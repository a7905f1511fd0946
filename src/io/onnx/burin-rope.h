/* Builds protobuf messages without holding their large payloads, by patching the messages that they
 * were read from. What a patch does not touch stays as it was, bit for bit: unknown fields, fields
 * that the model layer lacks, and whether a default value was written out. */
#pragma once

#include "io/onnx/burin-wire.h"
#include "model/burin-weight.h"

G_BEGIN_DECLS

/* Bytes that are fetched when they are written. It borrows the one of the three that is set. */
typedef struct {
  const guint8 *memory;
  BurinDiskFile *file;
  BurinWeight *weight; /* as raw_data */
  guint64 offset;      /* in the file */
  guint64 size;
} BurinPayload;

BurinPayload burin_payload_for_span(BurinSpan span);
BurinPayload burin_payload_for_weight(BurinWeight *weight);

typedef struct _BurinRope BurinRope;

BurinRope *burin_rope_new(void);
void burin_rope_free(BurinRope *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRope, burin_rope_free)
guint64 burin_rope_get_size(const BurinRope *self);

void burin_rope_append(BurinRope *self, const void *data, gsize size);
void burin_rope_append_payload(BurinRope *self, BurinPayload payload);
void burin_rope_append_span(BurinRope *self, BurinSpan span);

/* Each adds one whole field. burin_rope_add_message() frees @message. */
void burin_rope_add_number(BurinRope *self, guint32 number, BurinWireType type, guint64 value);
void burin_rope_add_payload(BurinRope *self, guint32 number, BurinPayload payload);
void burin_rope_add_bytes(BurinRope *self, guint32 number, const void *data, gsize size);
void burin_rope_add_string(BurinRope *self, guint32 number, const char *string);
void burin_rope_add_message(BurinRope *self, guint32 number, BurinRope *message);

typedef gboolean (*BurinWriteFunc)(const void *data, gsize size, gpointer user_data,
                                   GError **error);

/* Hands the content to @write, a few megabytes at a time at most. */
gboolean burin_rope_write(const BurinRope *self, BurinWriteFunc write, gpointer user_data,
                          GError **error);
/* Payloads larger than @largest are not fetched, and read as zeros. */
GBytes *burin_rope_flatten(const BurinRope *self, guint64 largest, GError **error);

#define BURIN_PATCH_FIELDS 32

/* Start one as {.origin = span}, and end it with burin_patch_finish(). */
typedef struct {
  BurinSpan origin;
  BurinRope *fields[BURIN_PATCH_FIELDS];
} BurinPatch;

/* Drops every occurrence of the field; what is added to the returned rope takes their place. */
BurinRope *burin_patch_replace(BurinPatch *self, guint32 number);
/* These leave the field alone if it already means that value. */
void burin_patch_set_int(BurinPatch *self, guint32 number, gint64 value);
void burin_patch_set_string(BurinPatch *self, guint32 number, const char *value);
void burin_patch_set_numbers(BurinPatch *self, guint32 number, BurinWireType type,
                             const guint64 *values, guint count);
/* Sets a singular message, which it frees. An empty one is left out if the origin lacked it. */
void burin_patch_set_message(BurinPatch *self, guint32 number, BurinRope *message);
BurinRope *burin_patch_finish(BurinPatch *self);

G_END_DECLS
