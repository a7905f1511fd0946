/* Arithmetic on sizes. */

#include "tensor/burin-expr-private.h"

static BurinDim
add_scaled(BurinDim a, gint64 scale, BurinDim b)
{
  BurinSum sum;
  burin_sum_init(&sum, a);
  burin_sum_add_product(&sum, &(BurinTerm){scale}, b);
  return burin_sum_finish(&sum);
}

static BurinDim
negate(BurinDim a)
{
  return burin_dim_sub(burin_dim(0), a);
}

BurinDim
burin_dim_add(BurinDim a, BurinDim b)
{
  gint64 sum;
  if (a.expr || b.expr)
    return add_scaled(a, 1, b);
  return __builtin_add_overflow(a.value, b.value, &sum) ? burin_dim_unknown() : burin_dim(sum);
}

BurinDim
burin_dim_sub(BurinDim a, BurinDim b)
{
  gint64 rest;
  if (a.expr || b.expr)
    return add_scaled(a, -1, b);
  return __builtin_sub_overflow(a.value, b.value, &rest) ? burin_dim_unknown() : burin_dim(rest);
}

BurinDim
burin_dim_mul(BurinDim a, BurinDim b)
{
  gint64 product;
  if (!a.expr && !b.expr)
    return __builtin_mul_overflow(a.value, b.value, &product) ? burin_dim_unknown()
                                                              : burin_dim(product);
  if (!a.expr)
    return burin_dim_mul(b, a);
  if (burin_dim_is(b, 0))
    return b;
  if (burin_dim_is(b, 1) || !burin_dim_is_known(a))
    return a;

  BurinSum sum;
  burin_sum_init(&sum, burin_dim(0));
  for (guint i = 0; i < a.expr->n_terms; i++)
    burin_sum_add_product(&sum, &a.expr->terms[i], b);
  return burin_sum_finish(&sum);
}

static gint64
greatest_common_divisor(gint64 a, gint64 b)
{
  return b == 0 ? ABS(a) : greatest_common_divisor(b, a % b);
}

/* Long division; unknown if it leaves a remainder. */
static BurinDim
divide_exactly(BurinDim a, BurinDim b)
{
  BurinSum rest;
  BurinSum divisor;
  BurinSum quotient;
  burin_sum_init(&rest, a);
  burin_sum_init(&divisor, b);
  burin_sum_init(&quotient, burin_dim(0));
  const BurinTerm *leading = &divisor.terms[0];
  while (rest.n_terms > 0 && !rest.lost && !quotient.lost) {
    BurinTerm step;
    if (!burin_term_divide_factors(&rest.terms[0], leading, &step) ||
        step.coefficient == G_MININT64 || step.coefficient % leading->coefficient != 0)
      return burin_dim_unknown();
    step.coefficient /= leading->coefficient;
    burin_sum_add_term(&quotient, &step);
    step.coefficient = -step.coefficient;
    burin_sum_add_product(&rest, &step, b);
  }
  quotient.lost |= rest.lost;
  return burin_sum_finish(&quotient);
}

/* @a is an expression that holds no multiple of @divisor, which is positive. */
static BurinDim
divide_remainder(BurinDim a, gint64 divisor)
{
  const BurinExpr *expr = a.expr;
  if (expr->range.low >= 0 && expr->range.high < divisor)
    return burin_dim(0);
  if (expr->terms[0].coefficient < 0)
    return negate(
        burin_dim_floor_div(burin_dim_sub(burin_dim(divisor - 1), a), burin_dim(divisor)));

  gint64 common = divisor;
  for (guint i = 0; i < expr->n_terms; i++) {
    const BurinTerm *term = &expr->terms[i];
    if (term->n_factors > 0)
      common = greatest_common_divisor(common, term->coefficient);

    /* (x//m + r) // k is (x + m*r) // (m*k), which keeps a chain of strides flat. */
    const BurinAtom *inner = term->n_factors == 1 ? term->factors[0] : NULL;
    if (inner && term->coefficient == 1 && inner->kind == BURIN_ATOM_FLOOR_DIV && !inner->b.expr) {
      BurinDim others = burin_dim_sub(a, burin_dim_from_term(term));
      return burin_dim_floor_div(add_scaled(inner->a, inner->b.value, others),
                                 burin_dim_mul(inner->b, burin_dim(divisor)));
    }
  }
  if (common == 1)
    return burin_dim_from_atom(BURIN_ATOM_FLOOR_DIV, a, burin_dim(divisor));

  BurinSum reduced;
  burin_sum_init(&reduced, burin_dim(0));
  for (guint i = 0; i < expr->n_terms; i++) {
    BurinTerm term = expr->terms[i];
    term.coefficient = burin_floor_div(term.coefficient, common);
    burin_sum_add_term(&reduced, &term);
  }
  return burin_dim_floor_div(burin_sum_finish(&reduced), burin_dim(divisor / common));
}

static BurinDim
divide_by_constant(BurinDim a, gint64 divisor)
{
  BurinSum whole;
  BurinSum rest;
  burin_sum_init(&whole, burin_dim(0));
  burin_sum_init(&rest, burin_dim(0));
  for (guint i = 0; i < a.expr->n_terms; i++) {
    BurinTerm term = a.expr->terms[i];
    gint64 coefficient = term.coefficient;
    gint64 remainder = coefficient % divisor;
    if (term.n_factors == 0 || remainder == 0) {
      term.coefficient = burin_floor_div(coefficient, divisor);
      burin_sum_add_term(&whole, &term);
      term.coefficient = remainder < 0 ? remainder + divisor : remainder;
    }
    burin_sum_add_term(&rest, &term);
  }
  BurinDim left = burin_sum_finish(&rest);
  if (!burin_dim_is_known(left))
    return left;
  return burin_dim_add(burin_sum_finish(&whole),
                       left.expr ? divide_remainder(left, divisor) : burin_dim(0));
}

/* The largest number that divides each term. */
static gint64
content_of(const BurinExpr *expr)
{
  gint64 content = 0;
  for (guint i = 0; i < expr->n_terms; i++)
    content = greatest_common_divisor(content, expr->terms[i].coefficient);
  return content;
}

gboolean
burin_dim_zero_implies(BurinDim dim, BurinDim other)
{
  if (burin_dim_equal(dim, burin_dim(0)) == BURIN_NO || burin_dim_is(other, 0))
    return TRUE;
  if (!dim.expr || !burin_dim_is_known(dim) || !burin_dim_is_known(other))
    return FALSE;
  BurinDim factor = divide_exactly(dim, burin_dim(content_of(dim.expr)));
  return burin_dim_is_known(divide_exactly(other, factor));
}

static BurinDim
divide_by_expression(BurinDim a, BurinDim b)
{
  gint64 content = content_of(b.expr);
  BurinDim quotient = divide_exactly(a, divide_exactly(b, burin_dim(content)));
  if (burin_dim_is_known(quotient))
    return burin_dim_floor_div(quotient, burin_dim(content));

  const BurinTerm *leading = &b.expr->terms[0];
  for (guint i = 0; i < leading->n_factors; i++) {
    BurinDim factor = burin_dim_from_term(&(BurinTerm){
        .coefficient = 1,
        .n_factors = 1,
        .factors = {leading->factors[i]},
    });
    BurinDim top = divide_exactly(a, factor);
    BurinDim bottom = divide_exactly(b, factor);
    if (burin_dim_is_known(top) && burin_dim_is_known(bottom))
      return burin_dim_floor_div(top, bottom);
  }
  if (burin_dim_range(a).low >= 0 && burin_dim_less(a, b) == BURIN_YES)
    return burin_dim(0);
  return burin_dim_from_atom(BURIN_ATOM_FLOOR_DIV, a, b);
}

BurinDim
burin_dim_floor_div(BurinDim a, BurinDim b)
{
  if (!burin_dim_is_known(a) || !burin_dim_is_known(b) || burin_dim_is(b, 0))
    return burin_dim_unknown();
  if (b.expr)
    return divide_by_expression(a, b);
  if (b.value == -1)
    return negate(a);
  if (!a.expr)
    return burin_dim(burin_floor_div(a.value, b.value));
  if (b.value < 0)
    return burin_dim_floor_div(negate(a), negate(b));
  return b.value == 1 ? a : divide_by_constant(a, b.value);
}

BurinDim
burin_dim_mod(BurinDim a, BurinDim b)
{
  if (burin_dim_is(b, 0))
    return burin_dim_unknown();
  return burin_dim_sub(a, burin_dim_mul(b, burin_dim_floor_div(a, b)));
}

BurinDim
burin_dim_ceil_div(BurinDim a, BurinDim b)
{
  return negate(burin_dim_floor_div(negate(a), b));
}

/* 1 if never negative, -1 if never positive, and else 0. */
static int
sign_of(BurinDim a)
{
  if (burin_dim_less_equal(burin_dim(0), a) == BURIN_YES)
    return 1;
  return burin_dim_less_equal(a, burin_dim(0)) == BURIN_YES ? -1 : 0;
}

BurinDim
burin_dim_trunc_div(BurinDim a, BurinDim b)
{
  BurinDim down = burin_dim_floor_div(a, b);
  int sign = sign_of(a) * sign_of(b);
  if (sign > 0)
    return down;
  BurinDim up = burin_dim_ceil_div(a, b);
  return sign < 0 || burin_dim_same(up, down) ? up : burin_dim_unknown();
}

static BurinDim
substitute_atom(const BurinAtom *atom, GHashTable *sizes)
{
  if (atom->kind == BURIN_ATOM_SYMBOL) {
    const gint64 *size = g_hash_table_lookup(sizes, atom->text);
    BurinTerm itself = {.coefficient = 1, .n_factors = 1, .factors = {atom}};
    return size ? burin_dim(*size) : burin_dim_from_term(&itself);
  }
  BurinDim a = burin_dim_substitute(atom->a, sizes);
  BurinDim b = burin_dim_substitute(atom->b, sizes);
  if (atom->kind == BURIN_ATOM_FLOOR_DIV)
    return burin_dim_floor_div(a, b);
  return atom->kind == BURIN_ATOM_MIN ? burin_dim_min(a, b) : burin_dim_max(a, b);
}

BurinDim
burin_dim_substitute(BurinDim dim, GHashTable *sizes)
{
  if (!sizes || !dim.expr || !burin_dim_is_known(dim))
    return dim;
  BurinDim sum = burin_dim(0);
  for (guint i = 0; i < dim.expr->n_terms; i++) {
    const BurinTerm *term = &dim.expr->terms[i];
    BurinDim product = burin_dim(term->coefficient);
    for (guint j = 0; j < term->n_factors; j++)
      product = burin_dim_mul(product, substitute_atom(term->factors[j], sizes));
    sum = burin_dim_add(sum, product);
  }
  return sum;
}

void
burin_dim_collect_symbols(BurinDim dim, GPtrArray *names)
{
  for (guint i = 0; dim.expr && i < dim.expr->n_terms; i++) {
    for (guint j = 0; j < dim.expr->terms[i].n_factors; j++) {
      const BurinAtom *atom = dim.expr->terms[i].factors[j];
      if (atom->kind != BURIN_ATOM_SYMBOL) {
        burin_dim_collect_symbols(atom->a, names);
        burin_dim_collect_symbols(atom->b, names);
      } else if (!g_ptr_array_find_with_equal_func(names, atom->text, g_str_equal, NULL)) {
        g_ptr_array_add(names, (gpointer)atom->text);
      }
    }
  }
}

const char *
burin_dim_get_symbol(BurinDim dim)
{
  if (!dim.expr || dim.expr->n_terms != 1)
    return NULL;
  const BurinTerm *term = dim.expr->terms;
  gboolean bare = term->coefficient == 1 && term->n_factors == 1;
  return bare && term->factors[0]->kind == BURIN_ATOM_SYMBOL ? term->factors[0]->text : NULL;
}
