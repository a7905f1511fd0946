/* Which node another runtime's error is about. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* The node called @name, if that is not NULL; else the innermost one that ONNX Runtime's @message
 * names. NULL if there is none. */
BurinNode *burin_find_culprit(BurinModel *model, const char *message, const char *name);

G_END_DECLS
