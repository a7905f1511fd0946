/* A pattern with its replacement, and putting that in the place of one match or of all. */
#pragma once

#include "edit/patterns/burin-pattern.h"
#include "edit/surgery/burin-watcher.h"
#include "edit/text/burin-builder.h"

G_BEGIN_DECLS

/* Immutable, so threads may share one. */
typedef struct _BurinSubstitution BurinSubstitution;

/* @condition may be NULL. */
BurinSubstitution *burin_substitution_new(const char *pattern, const char *replacement,
                                          const char *condition, GError **error);
void burin_substitution_free(BurinSubstitution *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSubstitution, burin_substitution_free)

/* Those of a text whose lines are `substitute PATTERN REPLACEMENT [--where CONDITION]`, as in a
 * script. Errors start with "NAME:LINE: ". */
GPtrArray *burin_substitutions_parse(const char *text, const char *name, GError **error);

BurinPattern *burin_substitution_get_pattern(const BurinSubstitution *self);

/* Why @match has to be left alone: the replacement would lose an attribute that the pattern does
 * not mention. NULL if it would not. */
char *burin_substitution_dup_loss(const BurinSubstitution *self, const BurinMatch *match);

/* Builds the replacement of @match, which has no loss, and removes the nodes that only the match
 * needed. @builder lends its proven types, which learn of the new nodes, and its constants. It
 * refuses what does not type-check or needs a newer opset, and the caller then rolls back. */
gboolean burin_substitution_apply(const BurinSubstitution *self, const BurinMatch *match,
                                  BurinBuilder *builder, GError **error);

/* Replaces every match in the model, or with @roots those that end in or inside these nodes. The
 * watcher hears of each, and of those that are left alone. On failure the caller rolls back. */
gboolean burin_model_substitute(BurinModel *model, const BurinSubstitution *substitution,
                                GPtrArray *roots, const BurinPassWatcher *watcher, GError **error);

G_END_DECLS
