/* The parts from which burin-inputs.c is built. Errors here give the cause alone. */
#pragma once

#include "inputs/burin-inputs.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

GHashTable *burin_sizes_copy(GHashTable *sizes);
void burin_sizes_set(GHashTable *sizes, const char *name, gint64 size);

/* Converts to @type's element type where nothing is lost but precision, and checks the fixed sizes.
 * Text has no shape of its own worth the name, so with @reshape the elements may be rearranged
 * into @type's shape where that can mean one thing only. */
BurinDatum *burin_datum_fit(BurinDatum *datum, BurinType *type, gboolean reshape, const char *name,
                            GPtrArray *notices, GError **error);

/* For a tree that was parsed with its numbers as text. */
BurinDatum *burin_datum_from_json(JsonNode *node, BurinType *type, GError **error);

/* Gives the set-up's sentence to the inputs of the token ids and the token types, and to the mask
 * if there is padding. Faults go to the inputs, or to their set. */
void burin_inputs_read_sentence(BurinInputs *inputs, const BurinInputSetup *setup,
                                BurinModel *model);
/* Makes the automatic masks, positions, caches and flags of a language model agree with its ids. */
void burin_inputs_make_up_token_inputs(BurinInputs *inputs, const BurinInputSetup *setup,
                                       BurinModel *model);

/* In any case of letters; @word is in lower case. */
gboolean burin_name_mentions(const char *name, const char *word);
/* Gives the named sizes that @inputs lack their default: what an operator that reads the input
 * requires, or else a guess from the name and the place. */
void burin_inputs_choose_default_sizes(BurinInputs *inputs, BurinModel *model);
BurinDatum *burin_generate(BurinValue *input, BurinType *type, const BurinInputSpec *spec,
                           GHashTable *sizes, guint32 seed, char **description, GError **error);

G_END_DECLS
