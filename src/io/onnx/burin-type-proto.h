/* Converts between BurinType and TypeProto. */
#pragma once

#include "io/onnx/burin-rope.h"

G_BEGIN_DECLS

/* Sets @type to NULL for a message that says nothing. It fails only past the limit on rank. */
gboolean burin_type_decode(BurinSpan message, BurinType **type, GError **error);
/* Keeps what it can of @origin, such as denotations. */
BurinRope *burin_type_encode(BurinType *type, BurinSpan origin);

G_END_DECLS
