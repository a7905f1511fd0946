/* Names for the sizes that depend on data, so that the shapes behind them can be told. */
#pragma once

#include "ops/call/burin-fact.h"
#include "model/burin-model.h"

G_BEGIN_DECLS

/* It remembers which axis got which name, so that names stay as they are across edits. */
typedef struct _BurinGivenNames BurinGivenNames;

/* @previous may be NULL. */
BurinGivenNames *burin_given_names_new(BurinModel *model, const BurinGivenNames *previous);
void burin_given_names_free(BurinGivenNames *self);

/* Takes @fact, and returns it with a name for each size of @value that has none. */
BurinFact *burin_given_names_fill(BurinGivenNames *self, BurinValue *value, BurinFact *fact);

G_END_DECLS
