/* Counts how often each name comes up, for summaries such as “40 Conv, 8 Relu”. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _BurinTally BurinTally;

BurinTally *burin_tally_new(void);
void burin_tally_free(BurinTally *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTally, burin_tally_free)

void burin_tally_add(BurinTally *self, const char *name);
guint burin_tally_get_count(BurinTally *self, const char *name);
/* The most frequent first. The names are borrowed. */
GPtrArray *burin_tally_dup_names(BurinTally *self);
/* A long one ends in an ellipsis. */
char *burin_tally_to_string(BurinTally *self);

G_END_DECLS
