/* Names for a sentence to the user. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Enough to see what is meant, and few enough to read. */
#define BURIN_NAMES_IN_SENTENCE 8

/* “a”, “b” and 3 more: the first @limit of @names, which are texts. */
char *burin_names_dup_list(GPtrArray *names, guint limit);
/* The same for the names of values. */
char *burin_values_dup_name_list(GPtrArray *values, guint limit);

G_END_DECLS
