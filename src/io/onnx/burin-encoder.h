/* Turns a model into a rope, each object by patching its origin. */
#pragma once

#include "io/onnx/burin-rope.h"
#include "io/onnx/burin-stored-weight.h"
#include "model/burin-model.h"

G_BEGIN_DECLS

/* Smaller tensors stay in the model file, where other tools can read them. */
#define BURIN_SMALLEST_EXTERNAL 1024

typedef enum {
  BURIN_PLACE_AS_IS,    /* new weights go inline */
  BURIN_PLACE_INLINE,   /* all of them do */
  BURIN_PLACE_REPACKED, /* external and large new ones go to the pack */
  BURIN_PLACE_PACKED,   /* external and all large ones do */
} BurinPlacement;

/* Gives the location of a file that is to hold this one weight, or NULL to leave it inline. */
typedef const char *(*BurinSetAsideFunc)(BurinWeight *weight, BurinPayload payload, gpointer data,
                                         GError **error);

/* Fill in the first group and zero the rest. The ropes borrow from the model and the encoder. */
typedef struct {
  BurinPlacement placement;
  const char *pack_location;
  GHashTable *moved; /* BurinDataFile → the location to write in its place; may be NULL */
  BurinSetAsideFunc set_aside; /* if set, it gets what would go to the pack */
  gpointer set_aside_data;

  BurinRope *model;
  BurinRope *pack;     /* the content of the data file */
  GPtrArray *external; /* the BurinStoredWeights that remain references to their old files */
  gboolean has_large_new_weight;
  gboolean has_stale_training_names;
  GError *error;

  GHashTable *pack_offsets;
  GHashTable *shape_weights; /* which never go to the pack; NULL when nothing does */
  GPtrArray *owned;
} BurinEncoder;

gboolean burin_encoder_run(BurinEncoder *self, BurinModel *model, GError **error);
void burin_encoder_clear(BurinEncoder *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinEncoder, burin_encoder_clear)

/* A TensorProto, or a SparseTensorProto with @sparse. A NULL @name keeps the stored one. A new
 * weight keeps the documentation and metadata of @replaced. Only a @movable one becomes external:
 * other tools look for external data in initializers and node attributes alone. */
BurinRope *burin_encode_weight(BurinEncoder *self, BurinWeight *weight, const char *name,
                               BurinSpan replaced, gboolean movable);

/* A message that the model layer does not represent, with its external tensors looked after. */
BurinRope *burin_encode_foreign(BurinEncoder *self, const ProtobufCMessageDescriptor *message,
                                BurinSpan span);

G_END_DECLS
