/* What can be proven about the order of sizes, and the operations that rest on it. */

#include "tensor/burin-expr-private.h"

#include <string.h>

/* Each step of a proof removes an atom and may branch in two. */
#define PROOF_DEPTH 4

static gboolean never_negative(BurinDim dim, int depth);

/* Tries @scale * @rest + @coefficient * @part + @slack. */
static gboolean
never_negative_with(gint64 scale, BurinDim rest, gint64 coefficient, BurinDim part, gint64 slack,
                    int depth)
{
  BurinSum sum;
  burin_sum_init(&sum, burin_dim(slack));
  burin_sum_add_product(&sum, &(BurinTerm){scale}, rest);
  burin_sum_add_product(&sum, &(BurinTerm){coefficient}, part);
  return never_negative(burin_sum_finish(&sum), depth - 1);
}

/* Replaces a lone //, min or max by what bounds it. */
static gboolean
prove_by_opening(BurinDim dim, const BurinTerm *term, int depth)
{
  const BurinAtom *atom = term->factors[0];
  gint64 coefficient = term->coefficient;
  BurinDim rest = burin_dim_sub(dim, burin_dim_from_term(term));

  if (atom->kind == BURIN_ATOM_FLOOR_DIV) {
    /* k*(a//k) lies in a-k+1 .. a, and a multiple of k above -k is not negative. */
    gint64 k = atom->b.value;
    BurinDim bound = coefficient > 0 ? burin_dim_sub(atom->a, burin_dim(k - 1)) : atom->a;
    return !atom->b.expr && never_negative_with(k, rest, coefficient, bound, k - 1, depth);
  }
  gboolean needs_both = (atom->kind == BURIN_ATOM_MIN) == (coefficient > 0);
  gboolean first = never_negative_with(1, rest, coefficient, atom->a, 0, depth);
  if (first != needs_both)
    return first;
  return never_negative_with(1, rest, coefficient, atom->b, 0, depth);
}

/* Sets a positive product against the negative term that it contains: batch*seq >= seq. */
static gboolean
prove_by_covering(BurinDim dim, const BurinTerm *negative, int depth)
{
  BurinTerm shared = *negative;
  shared.coefficient = 1;
  if (burin_term_range(&shared).low < 0)
    return FALSE;
  for (guint i = 0; i < dim.expr->n_terms; i++) {
    const BurinTerm *positive = &dim.expr->terms[i];
    BurinTerm others;
    if (positive->coefficient > 0 && burin_term_divide_factors(positive, &shared, &others) &&
        burin_term_range(&others).low > 0)
      return never_negative_with(1, burin_dim_sub(dim, burin_dim_from_term(positive)),
                                 burin_term_range(&others).low, burin_dim_from_term(&shared), 0,
                                 depth);
  }
  return FALSE;
}

static gboolean
never_negative(BurinDim dim, int depth)
{
  BurinRange range = burin_dim_range(dim);
  if (range.low >= 0 || range.high < 0 || depth == 0)
    return range.low >= 0;

  for (guint i = 0; i < dim.expr->n_terms; i++) {
    const BurinTerm *term = &dim.expr->terms[i];
    if (term->n_factors == 1 && term->factors[0]->kind != BURIN_ATOM_SYMBOL &&
        prove_by_opening(dim, term, depth))
      return TRUE;
  }
  for (guint i = 0; i < dim.expr->n_terms; i++)
    if (dim.expr->terms[i].coefficient < 0 && dim.expr->terms[i].n_factors > 0)
      return prove_by_covering(dim, &dim.expr->terms[i], depth);
  return FALSE;
}

BurinTruth
burin_dim_less_equal(BurinDim a, BurinDim b)
{
  if (!burin_dim_is_known(a) || !burin_dim_is_known(b))
    return BURIN_MAYBE;
  BurinRange x = burin_dim_range(a);
  BurinRange y = burin_dim_range(b);
  if (x.high <= y.low || burin_dim_same(a, b))
    return BURIN_YES;
  if (x.low > y.high)
    return BURIN_NO;
  BurinDim gap = burin_dim_sub(b, a);
  if (never_negative(gap, PROOF_DEPTH))
    return BURIN_YES;
  return never_negative(burin_dim_sub(burin_dim(-1), gap), PROOF_DEPTH) ? BURIN_NO : BURIN_MAYBE;
}

BurinTruth
burin_dim_less(BurinDim a, BurinDim b)
{
  BurinTruth opposite = burin_dim_less_equal(b, a);
  if (opposite == BURIN_MAYBE)
    return BURIN_MAYBE;
  if (opposite == BURIN_YES)
    return BURIN_NO;
  return BURIN_YES;
}

BurinTruth
burin_dim_equal(BurinDim a, BurinDim b)
{
  if (burin_dim_same(a, b))
    return burin_dim_is_known(a) ? BURIN_YES : BURIN_MAYBE;
  BurinTruth up = burin_dim_less_equal(a, b);
  BurinTruth down = burin_dim_less_equal(b, a);
  if (up == BURIN_NO || down == BURIN_NO)
    return BURIN_NO;
  return up == BURIN_YES && down == BURIN_YES ? BURIN_YES : BURIN_MAYBE;
}

/* One order of arguments, so that min(a, b) and min(b, a) are one atom. */
static BurinDim
symmetric_atom(BurinAtomKind kind, BurinDim a, BurinDim b)
{
  gboolean swap = !a.expr;
  if (a.expr && b.expr) {
    g_autofree char *first = burin_dim_to_string(a);
    g_autofree char *second = burin_dim_to_string(b);
    swap = strcmp(first, second) > 0;
  }
  return swap ? burin_dim_from_atom(kind, b, a) : burin_dim_from_atom(kind, a, b);
}

static BurinDim
extreme(BurinAtomKind kind, BurinDim a, BurinDim b)
{
  if (burin_dim_less_equal(a, b) == BURIN_YES)
    return kind == BURIN_ATOM_MIN ? a : b;
  if (burin_dim_less_equal(b, a) == BURIN_YES)
    return kind == BURIN_ATOM_MIN ? b : a;
  return symmetric_atom(kind, a, b);
}

BurinDim
burin_dim_min(BurinDim a, BurinDim b)
{
  return extreme(BURIN_ATOM_MIN, a, b);
}

BurinDim
burin_dim_max(BurinDim a, BurinDim b)
{
  return extreme(BURIN_ATOM_MAX, a, b);
}

gboolean
burin_dim_broadcast(BurinDim a, BurinDim b, BurinDim *result)
{
  BurinDim one = burin_dim(1);
  if (burin_dim_same(a, b) || burin_dim_is(a, 1) || burin_dim_is(b, 1)) {
    *result = burin_dim_is(a, 1) ? b : a;
    return TRUE;
  }
  gboolean a_stretches = burin_dim_equal(a, one) != BURIN_NO;
  gboolean b_stretches = burin_dim_equal(b, one) != BURIN_NO;
  if (!a_stretches && !b_stretches)
    return burin_dim_unify(a, b, result);
  if (!a_stretches || !b_stretches)
    *result = a_stretches ? b : a;
  else /* The larger one, except that 0 wins over 1. */
    *result = burin_dim_mul(burin_dim_max(a, b), burin_dim_min(burin_dim_min(a, b), one));
  return TRUE;
}

gboolean
burin_dim_unify(BurinDim a, BurinDim b, BurinDim *result)
{
  gboolean second_is_plainer = a.expr && burin_dim_is_known(b) &&
                               (!b.expr || !burin_dim_is_known(a) || b.expr->size < a.expr->size);
  gboolean possible = burin_dim_equal(a, b) != BURIN_NO;
  *result = second_is_plainer ? b : a;
  return possible;
}
