/* Tells people what a file is when it is not a model. */
#pragma once

#include "io/onnx/burin-source.h"

G_BEGIN_DECLS

#define BURIN_SNIFF_SIZE 512

/* Whether a scan succeeded and found a graph. Accepts NULL. */
gboolean burin_source_is_model(BurinSource *source);

/* Sets @error from the file's first bytes and from the scan's @failure, which may be NULL. */
void burin_explain_refusal(const guint8 *head, gsize size, const GError *failure, GError **error);

G_END_DECLS
