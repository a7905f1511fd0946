/* The expressions inside symbolic sizes, for the files that compute with them. */

#pragma once

#include "tensor/burin-dim.h"

/* The normal form behind BurinDim: a polynomial with integer coefficients over atoms. An atom is a
 * name, or a //, min or max that could not be simplified. a % b is a - b*(a//b), so that padding to
 * a multiple cancels. The caps keep the cost of every operation bounded. */
#define BURIN_MAX_TERMS 16
#define BURIN_MAX_FACTORS 6

typedef enum {
  BURIN_ATOM_SYMBOL,
  BURIN_ATOM_FLOOR_DIV,
  BURIN_ATOM_MIN,
  BURIN_ATOM_MAX,
} BurinAtomKind;

/* The ends of gint64 stand for no bound. */
typedef struct {
  gint64 low, high;
} BurinRange;

typedef struct {
  BurinAtomKind kind;
  const char *text; /* as printed; it orders atoms, so the form does not depend on history */
  BurinDim a, b;
  BurinRange range;
  guint size;
} BurinAtom;

typedef struct {
  gint64 coefficient;
  guint n_factors;
  const BurinAtom *factors[BURIN_MAX_FACTORS]; /* sorted; a power repeats its atom */
} BurinTerm;

struct _BurinExpr {
  guint n_terms;
  const BurinTerm *terms; /* by falling degree, so a constant is last */
  BurinRange range;
  guint size;
};

/* A polynomial being worked on. */
typedef struct {
  guint n_terms;
  gboolean lost; /* to overflow or to the caps */
  BurinTerm terms[BURIN_MAX_TERMS];
} BurinSum;

void burin_sum_init(BurinSum *self, BurinDim dim);
void burin_sum_add_term(BurinSum *self, const BurinTerm *term);
/* Adds @term times @dim. */
void burin_sum_add_product(BurinSum *self, const BurinTerm *term, BurinDim dim);
BurinDim burin_sum_finish(const BurinSum *self);

/* The factors of @a that are not in @b; FALSE if @b has one that @a lacks. */
gboolean burin_term_divide_factors(const BurinTerm *a, const BurinTerm *b, BurinTerm *quotient);
BurinRange burin_term_range(const BurinTerm *term);
BurinRange burin_dim_range(BurinDim dim);
BurinDim burin_dim_from_term(const BurinTerm *term);
/* Makes the atom as it stands, without simplifying. */
BurinDim burin_dim_from_atom(BurinAtomKind kind, BurinDim a, BurinDim b);
char *burin_atom_dup_text(BurinAtomKind kind, BurinDim a, BurinDim b);

static inline gint64
burin_floor_div(gint64 a, gint64 b)
{
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
