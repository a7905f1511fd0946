/* Which IR version a model's content calls for. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

#define BURIN_NEWEST_IR_VERSION 14

/* The IR version of the ONNX release that brought this opset; 3 for other domains. */
int burin_opset_get_ir_version(const char *domain, gint64 version);

typedef struct {
  int version;
  char *reason; /* "the element type int4", or NULL; the caller frees it */
} BurinVersionNeed;

/* The greatest need that the IR version does not meet, or version 0. */
BurinVersionNeed burin_model_find_version_need(BurinModel *model);

G_END_DECLS
