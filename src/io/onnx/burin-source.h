/* The bytes of a protobuf file, checked against the schema, with large tensor payloads left on
 * disk.
 *
 * The image is as long as the file, so that an offset means the same in both, but the pages under
 * the payloads are never touched and take no memory. */
#pragma once

#include "io/burin-disk-file.h"

#include <protobuf-c/protobuf-c.h>

G_BEGIN_DECLS

/* How deep messages of any kind may nest; a subgraph takes three levels. */
#define BURIN_MAX_MESSAGE_DEPTH 400

typedef struct _BurinSource BurinSource;

/* A stretch of a source's image. A zeroed span stands for an absent message. */
typedef struct {
  BurinSource *source;
  const guint8 *data;
  gsize size;
} BurinSpan;

typedef struct {
  gsize start, end;
} BurinHole;

struct _BurinSource {
  BurinDiskFile *file; /* or NULL, and then the image is `bytes` */
  GBytes *bytes;
  guint8 *image;
  gsize size;
  gsize filled;  /* the image is valid up to here, holes apart */
  GArray *holes; /* BurinHole, in order */

  GArray *external_tensors; /* BurinSpan of each TensorProto whose data is in another file */
  GHashTable *data_files;   /* location → BurinDataFile */
};

/* Both check the whole content as one `message`. Their errors give the cause alone. */
BurinSource *burin_source_new_for_file(BurinDiskFile *file,
                                       const ProtobufCMessageDescriptor *message,
                                       GCancellable *cancellable, GError **error);
BurinSource *burin_source_new_for_bytes(GBytes *bytes, const ProtobufCMessageDescriptor *message,
                                        GError **error);
BurinSource *burin_source_ref(BurinSource *self);
void burin_source_unref(BurinSource *self);

static inline BurinSpan
burin_source_get_span(BurinSource *self)
{
  return (BurinSpan){self, self->image, self->size};
}

/* Whether the field holds the numbers of a tensor. */
gboolean burin_field_is_payload(const ProtobufCMessageDescriptor *message,
                                const ProtobufCFieldDescriptor *schema);

/* Whether all of the span is in the image. */
gboolean burin_span_is_resident(BurinSpan span);

/* Copies part of a span, from the file where the image lacks it. */
gboolean burin_span_read(BurinSpan span, gsize offset, gsize size, void *out, GError **error);

/* Model objects remember the message that they came from as an opaque GBytes. */
GBytes *burin_span_to_origin(BurinSpan span);
BurinSpan burin_span_from_origin(GBytes *origin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSource, burin_source_unref)

G_END_DECLS
