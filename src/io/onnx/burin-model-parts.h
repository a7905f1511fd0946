/* A model as a graph and a file for each large weight, so that whoever has most of the weights
 * already, such as a runtime after an edit, needs only the rest. */
#pragma once

#include "io/onnx/burin-rope.h"
#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct {
  char *name;         /* of its file, beside the graph's */
  BurinRope *content; /* which borrows from the model */
} BurinModelPart;

typedef struct {
  GBytes *graph;
  GPtrArray *weights; /* BurinModelPart, each name once */
} BurinModelParts;

typedef enum {
  BURIN_PARTS_BY_IDENTITY, /* a weight has the same name for as long as this process has it */
  BURIN_PARTS_BY_CONTENT,  /* the start of its SHA-512 in 64 digits, for which it is read once */
} BurinPartNaming;

BurinModelParts *burin_model_parts_new(BurinModel *model, BurinPartNaming naming,
                                       GCancellable *cancellable, GError **error);
void burin_model_parts_free(BurinModelParts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinModelParts, burin_model_parts_free)

G_END_DECLS
