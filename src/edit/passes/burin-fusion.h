/* A fusion is a pattern, the tests that a match has to pass, and what becomes of it. */
#pragma once

#include "edit/passes/burin-rewrite.h"
#include "edit/patterns/burin-substitution.h"

G_BEGIN_DECLS

#define BURIN_MAX_FUSION_TESTS 3

typedef struct {
  const char *condition;
  const char *obstacle; /* for gettext(): what the user hears if the condition does not hold */
} BurinFusionTest;

/* A table of these is static, and ends in an entry without a pattern. */
typedef struct {
  const char *pattern;
  const char *condition; /* a match that fails this is not worth telling of; may be NULL */
  BurinFusionTest tests[BURIN_MAX_FUSION_TESTS];
  /* Either a replacement and what to call the change, for gettext(), */
  const char *replacement, *note;
  /* or, where new weights have to be worked out, a function that does what a rule does. */
  gboolean (*fuse)(BurinRewrite *rewrite, const BurinMatch *match);
  const char *new_op_type; /* that the opset has to have; may be NULL */
  gpointer parsed;         /* made on first use */
} BurinFusionRule;

/* Applies the first of @fusions that ends in @node, and whose inner values have no other user. */
gboolean burin_rewrite_fuse(BurinRewrite *self, BurinNode *node, BurinFusionRule *fusions);

G_END_DECLS
