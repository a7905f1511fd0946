/* What the readers of a bundle's formats share. */
#pragma once

#include "inputs/burin-bundle.h"

G_BEGIN_DECLS

typedef struct {
  BurinWantedInput *at;
  guint length;
  GPtrArray *notices;
} BurinWantedInputs;

gboolean burin_wanted_is_answered(const BurinWantedInput *request);
guint burin_wanted_count_answered(BurinWantedInputs requests);
/* The one without a default, or NULL if there are several. */
BurinWantedInput *burin_wanted_get_only_needed(BurinWantedInputs requests);
BurinWantedInput *burin_wanted_find(BurinWantedInputs requests, const char *name);
/* @offered are the names that the file has. For the first, it may be NULL. */
gboolean burin_wanted_fail_unmatched(BurinWantedInputs requests, GPtrArray *offered,
                                     GError **error);
void burin_wanted_note_unused(BurinWantedInputs requests, GPtrArray *offered);
/* An input of @width features is not the one column that happens to bear its name. */
gboolean burin_wanted_takes_table(BurinWantedInputs requests, const BurinWantedInput *request,
                                  guint width);
/* Says that the only needed input got these columns and those between, if it did. */
void burin_wanted_note_order(BurinWantedInputs requests, const char *first, const char *last);

G_END_DECLS
