/* A replacement as it has been read, and the steps of putting it in place. */
#pragma once

#include "edit/patterns/burin-pattern-private.h"
#include "edit/patterns/burin-substitution.h"

struct _BurinSubstitution {
  BurinPattern *pattern;
  /* The rest belongs to this scanner of the replacement. */
  BurinScanner scanner;
  GPtrArray *statements;
  GPtrArray *calls;     /* BurinSyntax */
  GHashTable *formulas; /* the set of keywords whose values use names of the pattern */
  GPtrArray *literals;  /* BurinSyntax: such formulas where a value stands, as in [axis, -1] */
  GPtrArray *quoted;    /* BurinSyntax: names that may be those of the model's values */
  guint8 *is_read;      /* for each name of the pattern: the replacement has it for a value */
  guint8 *is_kept; /* for each call of the pattern: its node stays, for the replacement reads it */
};

/* The attributes that a call of the replacement takes over from the match without naming them, or
 * NULL. */
GPtrArray *burin_substitution_dup_carried(const BurinSubstitution *self, const BurinMatch *match,
                                          const BurinSyntax *call);
/* The name that takes the place of one of @literals in the statements. */
char *burin_formula_dup_stand_in(const BurinSyntax *formula);
gboolean burin_call_has_keyword(const BurinSyntax *call, const char *name);

/* As burin_substitution_apply(), but what is no longer needed stays in its place, and is only added
 * to @spent. So the other matches of one search remain good. */
gboolean burin_substitution_build(const BurinSubstitution *self, const BurinMatch *match,
                                  BurinBuilder *builder, GPtrArray *spent, GError **error);
void burin_remove_spent_nodes(GPtrArray *spent);
