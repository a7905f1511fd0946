/* Variations of a run's inputs on which a wrong rewrite tends to show. */
#pragma once

#include "analysis/burin-assumptions.h"
#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_FILL_AS_USUAL,
  BURIN_FILL_BOTH_SIGNS,      /* floats of either sign, as the usual ones are positive */
  BURIN_FILL_SIGNED_INTEGERS, /* the same for integers, apart, as many models fail on it */
  BURIN_FILL_PADDED,          /* masks end early in each row, and the last row is all padding */
  BURIN_FILL_FLIPPED,         /* single truth values are the opposite, for the other branch */
  BURIN_FILL_FLOAT_ZEROS,     /* all floats are 0 */
  BURIN_FILL_ZEROS,           /* integers and truth values too */
} BurinFilling;

typedef struct {
  GHashTable *sizes; /* each label of burin_model_dup_size_labels() → gint64 * */
  BurinFilling filling;
  const BurinInput *only; /* the one usual input that the filling is for; NULL for all */
} BurinInputCase;

/* Plans cases for one model, each once, and all within the bounds of the assumptions. */
typedef struct _BurinCasePlanner BurinCasePlanner;

/* It borrows all three. @usual must have no error. */
BurinCasePlanner *burin_case_planner_new(BurinModel *model, const BurinInputs *usual,
                                         const BurinAssumptions *assumptions);
void burin_case_planner_free(BurinCasePlanner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCasePlanner, burin_case_planner_free)

/* The next case, which the planner owns, or NULL at the end. Most cases differ from a base in one
 * respect, so the planner needs to hear whether the model could run on the previous one. */
const BurinInputCase *burin_case_planner_next(BurinCasePlanner *self, gboolean previous_ran);
/* An input whose shape and filling are the usual ones keeps its usual value. */
BurinInputs *burin_case_planner_make_inputs(BurinCasePlanner *self, const BurinInputCase *chosen,
                                            guint32 seed);
/* "batch=2, seq=0", "zeros, with batch=2, seq=3" */
char *burin_case_planner_describe(BurinCasePlanner *self, const BurinInputCase *chosen);

G_END_DECLS
