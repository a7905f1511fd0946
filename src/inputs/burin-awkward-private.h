/* What the choice of awkward sizes and the making of such inputs share. */
#pragma once

#include "inputs/burin-awkward-inputs.h"

typedef struct {
  const char *label;
  BurinDim formula; /* a guess, in the names of the knobs */
  gboolean is_mask_length;
} BurinOpenSize;

struct _BurinCasePlanner {
  BurinModel *model;
  const BurinInputs *usual;
  const BurinAssumptions *assumptions;
  GArray *open_sizes;
  GHashTable *usual_sizes; /* by label */
  GPtrArray *knobs;        /* the names of the sizes that vary freely; the others follow them */
  GHashTable *usual_knobs;
  GPtrArray *cases;
  guint n_opening_cases; /* the usual sizes, and then small primes */
  guint position;
};

gboolean burin_filling_applies_to(BurinFilling filling, const BurinInput *input);
/* Whether it has anything to do with one of these inputs. */
gboolean burin_filling_changes(BurinFilling filling, const BurinInputs *inputs);
