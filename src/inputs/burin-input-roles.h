/* What an input of a language model is for, going by its readers, its name and its type. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_ROLE_NONE,
  BURIN_ROLE_TOKEN_IDS,
  BURIN_ROLE_MASK, /* 1 for each token to attend to, the cached ones included */
  BURIN_ROLE_POSITIONS,
  BURIN_ROLE_TOKEN_TYPES,
  BURIN_ROLE_CACHE,        /* keys or values of earlier tokens */
  BURIN_ROLE_BRANCH_FLAG,  /* whether a merged decoder is to use its cache */
  BURIN_ROLE_PAST_LENGTH,  /* how many tokens are cached */
  BURIN_ROLE_TOTAL_LENGTH, /* and with the new ones */
  BURIN_ROLE_LAST_INDEX,   /* one less than that */
} BurinInputRole;

/* @type is the input's, interpreted, and may be NULL. */
BurinInputRole burin_input_find_role(BurinValue *input, const BurinType *type);
/* Whether, by its name, it belongs to an encoder's sequence, which a decoder only attends to. */
gboolean burin_name_is_of_encoder(const char *name);

/* Whether an operator of this type takes it, in any shape, in the slot @index, or in any if -1. */
gboolean burin_input_is_read_by(BurinValue *input, const char *op_type, int index);
/* Whether the model scatters into it. */
gboolean burin_input_is_written_into(BurinValue *input);
/* Whether ids of this type have their tokens along the first axis, and the batch after that. */
gboolean burin_ids_have_time_first(const BurinType *type);
/* Whether a mask has a row for each item of the batch, and not one for each token. */
gboolean burin_mask_has_item_rows(const char *name, const BurinType *mask, const BurinType *ids);

/* The rows of the smallest table in which the model looks the input up, or 0 if none is known. */
gint64 burin_input_find_table_size(BurinValue *input);
/* The words or numbers among which the model looks it up, or NULL. */
BurinAttribute *burin_input_find_vocabulary(BurinValue *input);

/* The output slot in which an attention node gives the renewed form of the cache that it takes at
 * @use, or -1. */
int burin_use_find_present_slot(const BurinUse *use);

/* The BurinUses of the value, and of what is only the value in another shape or type. */
GArray *burin_value_dup_readers(BurinValue *value);

G_END_DECLS
