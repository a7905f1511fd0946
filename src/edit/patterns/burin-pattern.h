/* Patterns: expressions that stand for every part of a graph which is wired as they are, and their
 * matches. docs/patterns.md describes the language. */
#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

/* Immutable, so threads may share one. */
typedef struct _BurinPattern BurinPattern;

/* @condition may be NULL. */
BurinPattern *burin_pattern_new(const char *text, const char *condition, GError **error);
void burin_pattern_free(BurinPattern *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinPattern, burin_pattern_free)

/* Whether a match could end in @node, by its operator alone. */
gboolean burin_pattern_may_end_in(const BurinPattern *self, BurinNode *node);
/* The pattern that @nodes themselves are a match of. */
char *burin_nodes_dup_pattern(GPtrArray *nodes, GError **error);

/* What a name stands for in a match. With none of these, for an input or attribute that is absent.
 */
typedef struct {
  BurinValue *value;
  BurinAttribute *attribute;
  GPtrArray *values; /* of a *rest */
} BurinBinding;

/* It borrows the pattern and the model's objects. */
typedef struct {
  const BurinPattern *pattern;
  BurinNode *root;    /* the last node */
  BurinValue *result; /* the output of the root that the pattern stands for */
  BurinNode **nodes;  /* for each call of the pattern; NULL in an alternative that is not taken */
  BurinBinding *bindings; /* for each of its names */
} BurinMatch;

void burin_match_free(BurinMatch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinMatch, burin_match_free)

/* Each once, from the root upstream. */
GPtrArray *burin_match_dup_nodes(const BurinMatch *self);
/* Whether one of its nodes is in the set @nodes. */
gboolean burin_match_contains_any(const BurinMatch *self, GHashTable *nodes);
/* NULL unless @name stands for a value. */
BurinValue *burin_match_get_value(const BurinMatch *self, const char *name);
/* The node that gives that value, or NULL. */
BurinNode *burin_match_get_node(const BurinMatch *self, const char *name);
/* A node before the root whose result is needed outside the match too, or NULL. */
BurinNode *burin_match_find_shared_node(const BurinMatch *self);
/* Names and texts in turn: the name of a value, or the content of an attribute. */
GStrv burin_match_dup_bindings(const BurinMatch *self);

/* All but @types may be left out. */
typedef struct {
  BurinAnalysis *types; /* proven */
  gboolean (*may_take)(BurinNode *node, gpointer data);
  /* If it says no, the other ways of matching the same nodes are tried. */
  gboolean (*accepts)(const BurinMatch *match, gpointer data);
  gpointer data;
  GCancellable *cancellable;
  /* Counts the nodes that did not match only because the condition could not be decided. */
  guint n_undecided;
} BurinMatcher;

/* The match that ends in @node. NULL without an error if there is none. */
BurinMatch *burin_pattern_match(const BurinPattern *self, BurinMatcher *matcher, BurinNode *node,
                                GError **error);
/* The matches in all graphs and functions, each graph's in the order of flow. With @roots, a set,
 * only those that end in or inside one of these nodes. They may overlap. */
GPtrArray *burin_pattern_find_all(const BurinPattern *self, BurinMatcher *matcher,
                                  BurinModel *model, GHashTable *roots, GError **error);
/* Sentences for the user about a search that has found @n_matches. */
void burin_pattern_explain_search(const BurinPattern *self, const BurinMatcher *matcher,
                                  BurinModel *model, guint n_matches, GPtrArray *notices);

G_END_DECLS
