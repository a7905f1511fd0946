/* What an input of a language model is for, going by its name, its type and its readers. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_ROLE_NONE,
  BURIN_ROLE_TOKEN_IDS,
  BURIN_ROLE_MASK, /* 1 for each token to attend to, the cached ones included */
  BURIN_ROLE_POSITIONS,
  BURIN_ROLE_TOKEN_TYPES,
  BURIN_ROLE_CACHE,       /* keys or values of earlier tokens */
  BURIN_ROLE_BRANCH_FLAG, /* whether a merged decoder is to use its cache */
} BurinInputRole;

/* @type is the input's, interpreted, and may be NULL. */
BurinInputRole burin_input_find_role(BurinValue *input, const BurinType *type);
/* The rows of the smallest table in which the model looks the input up, or 0 if none is known. */
gint64 burin_input_find_table_size(BurinValue *input);

G_END_DECLS
