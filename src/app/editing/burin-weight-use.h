/* A stored weight as one node uses it, which is what an edit of its values is about. */
#pragma once

#include "document/burin-document.h"

G_BEGIN_DECLS

/* The stored content behind a value, and the use of it that an edit would be about. */
typedef struct {
  BurinValue *value; /* an initializer or a Constant's output; NULL if there is none */
  BurinNode *node;   /* may be NULL */
  guint slot;
} BurinWeightUse;

/* Looks through the Identity nodes with which exporters share a weight. */
BurinWeightUse burin_weight_use_find(BurinValue *value, BurinNode *node, guint slot);
BurinWeightUse burin_weight_use_of_selection(BurinDocument *document);

/* With a tensor or a weight; or NULL. */
BurinFact *burin_weight_use_dup_content(BurinWeightUse use, BurinDocument *document);

/* Reads such a content, on any thread. */
BurinTensor *burin_content_load(const BurinFact *content, GError **error);

/* A command with this weight as its first argument. */
BurinCommand *burin_weight_use_new_command(BurinWeightUse use, BurinVerb verb);

G_END_DECLS
