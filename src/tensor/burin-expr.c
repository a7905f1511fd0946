/* Polynomials in normal form, and the tables that intern them. */

#include "tensor/burin-expr-private.h"

#include <string.h>

#define MAX_SIZE 48

const BurinExpr burin_expr_unknown = {.range = {G_MININT64, G_MAXINT64}};

G_LOCK_DEFINE_STATIC(tables);
static GHashTable *atoms, *expressions;

static gboolean
unbounded(gint64 bound)
{
  return bound == G_MININT64 || bound == G_MAXINT64;
}

static gint64
bound_sum(gint64 a, gint64 b, gint64 no_bound)
{
  gint64 sum;
  return a == no_bound || b == no_bound || __builtin_add_overflow(a, b, &sum) ? no_bound : sum;
}

static gint64
bound_product(gint64 a, gint64 b)
{
  gint64 product;
  if (a == 0 || b == 0)
    return 0;
  if (unbounded(a) || unbounded(b) || __builtin_mul_overflow(a, b, &product))
    return (a < 0) != (b < 0) ? G_MININT64 : G_MAXINT64;
  return product;
}

BurinRange
burin_term_range(const BurinTerm *term)
{
  BurinRange range = {.low = term->coefficient, .high = term->coefficient};
  for (guint i = 0; i < term->n_factors; i++) {
    BurinRange other = term->factors[i]->range;
    gint64 a = bound_product(range.low, other.low);
    gint64 b = bound_product(range.low, other.high);
    gint64 c = bound_product(range.high, other.low);
    gint64 d = bound_product(range.high, other.high);
    range = (BurinRange){.low = MIN(MIN(a, b), MIN(c, d)), .high = MAX(MAX(a, b), MAX(c, d))};
  }
  return range;
}

BurinRange
burin_dim_range(BurinDim dim)
{
  return dim.expr ? dim.expr->range : (BurinRange){.low = dim.value, .high = dim.value};
}

static int
compare_atoms(const BurinAtom *a, const BurinAtom *b)
{
  if (a == b)
    return 0;
  int order = a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->text, b->text);
  /* Only a name that is spelt like an expression makes two atoms read the same. */
  if (order)
    return order;
  return (guintptr)a < (guintptr)b ? -1 : 1;
}

static int
compare_factors(const BurinTerm *a, const BurinTerm *b)
{
  if (a->n_factors != b->n_factors)
    return (int)b->n_factors - (int)a->n_factors;
  for (guint i = 0; i < a->n_factors; i++)
    if (a->factors[i] != b->factors[i])
      return compare_atoms(a->factors[i], b->factors[i]);
  return 0;
}

void
burin_sum_init(BurinSum *self, BurinDim dim)
{
  self->lost = !burin_dim_is_known(dim);
  self->n_terms = dim.expr ? dim.expr->n_terms : dim.value != 0;
  if (!dim.expr)
    self->terms[0] = (BurinTerm){dim.value};
  else if (self->n_terms)
    memcpy(self->terms, dim.expr->terms, self->n_terms * sizeof(BurinTerm));
}

void
burin_sum_add_term(BurinSum *self, const BurinTerm *term)
{
  if (term->coefficient == 0)
    return;
  guint at = 0;
  int order = 1;
  while (at < self->n_terms && (order = compare_factors(&self->terms[at], term)) < 0)
    at++;

  BurinTerm *slot = self->terms + at;
  if (at < self->n_terms && order == 0) {
    self->lost |= __builtin_add_overflow(slot->coefficient, term->coefficient, &slot->coefficient);
    if (slot->coefficient == 0)
      memmove(slot, slot + 1, (--self->n_terms - at) * sizeof *slot);
  } else if (self->n_terms == BURIN_MAX_TERMS) {
    self->lost = TRUE;
  } else {
    memmove(slot + 1, slot, (self->n_terms++ - at) * sizeof *slot);
    *slot = *term;
  }
}

static gboolean
multiply_terms(const BurinTerm *a, const BurinTerm *b, BurinTerm *product)
{
  *product = (BurinTerm){.n_factors = a->n_factors + b->n_factors};
  if (product->n_factors > BURIN_MAX_FACTORS ||
      __builtin_mul_overflow(a->coefficient, b->coefficient, &product->coefficient))
    return FALSE;
  for (guint i = 0, j = 0; i + j < product->n_factors;) {
    const BurinAtom **next = &product->factors[i + j];
    if (j == b->n_factors || (i < a->n_factors && compare_atoms(a->factors[i], b->factors[j]) <= 0))
      *next = a->factors[i++];
    else
      *next = b->factors[j++];
  }
  return TRUE;
}

void
burin_sum_add_product(BurinSum *self, const BurinTerm *term, BurinDim dim)
{
  BurinTerm constant = {dim.value};
  BurinTerm product;
  self->lost |= !burin_dim_is_known(dim);
  for (guint i = 0; i < (dim.expr ? dim.expr->n_terms : 1); i++) {
    if (multiply_terms(term, dim.expr ? &dim.expr->terms[i] : &constant, &product))
      burin_sum_add_term(self, &product);
    else
      self->lost = TRUE;
  }
}

gboolean
burin_term_divide_factors(const BurinTerm *a, const BurinTerm *b, BurinTerm *quotient)
{
  BurinTerm rest = {a->coefficient};
  guint matched = 0;
  for (guint i = 0; i < a->n_factors; i++) {
    if (matched < b->n_factors && a->factors[i] == b->factors[matched])
      matched++;
    else
      rest.factors[rest.n_factors++] = a->factors[i];
  }
  *quotient = rest;
  return matched == b->n_factors;
}

static guint
hash_expression(gconstpointer key)
{
  const BurinExpr *expr = key;
  guint hash = 0;
  for (guint i = 0; i < expr->n_terms; i++) {
    hash = hash * 31 + g_int64_hash(&expr->terms[i].coefficient);
    for (guint j = 0; j < expr->terms[i].n_factors; j++)
      hash = hash * 31 + g_direct_hash(expr->terms[i].factors[j]);
  }
  return hash;
}

static gboolean
equal_expressions(gconstpointer first, gconstpointer second)
{
  const BurinExpr *a = first;
  const BurinExpr *b = second;
  if (a->n_terms != b->n_terms)
    return FALSE;
  for (guint i = 0; i < a->n_terms; i++)
    if (a->terms[i].coefficient != b->terms[i].coefficient ||
        compare_factors(&a->terms[i], &b->terms[i]) != 0)
      return FALSE;
  return TRUE;
}

BurinDim
burin_sum_finish(const BurinSum *self)
{
  if (self->lost)
    return burin_dim_unknown();
  if (self->n_terms == 0 || self->terms[0].n_factors == 0)
    return burin_dim(self->n_terms ? self->terms[0].coefficient : 0);

  BurinExpr key = {.n_terms = self->n_terms, .terms = self->terms};
  for (guint i = 0; i < self->n_terms; i++) {
    /* Leaving out the one number that has no negation spares every other step a check. */
    if (self->terms[i].coefficient == G_MININT64)
      return burin_dim_unknown();
    for (guint j = 0; j < self->terms[i].n_factors; j++)
      key.size += self->terms[i].factors[j]->size;
  }
  if (key.size > MAX_SIZE)
    return burin_dim_unknown();

  G_LOCK(tables);
  if (!expressions)
    expressions = g_hash_table_new(hash_expression, equal_expressions);
  BurinExpr *expr = g_hash_table_lookup(expressions, &key);
  if (!expr) {
    for (guint i = 0; i < self->n_terms; i++) {
      BurinRange range = burin_term_range(&self->terms[i]);
      key.range.low = bound_sum(key.range.low, range.low, G_MININT64);
      key.range.high = bound_sum(key.range.high, range.high, G_MAXINT64);
    }
    key.terms = g_memdup2(self->terms, self->n_terms * sizeof(BurinTerm));
    expr = g_memdup2(&key, sizeof key);
    g_hash_table_add(expressions, expr);
  }
  G_UNLOCK(tables);
  return (BurinDim){0, expr};
}

BurinDim
burin_dim_from_term(const BurinTerm *term)
{
  BurinSum sum;
  burin_sum_init(&sum, burin_dim(0));
  burin_sum_add_term(&sum, term);
  return burin_sum_finish(&sum);
}

static guint
hash_atom(gconstpointer key)
{
  return g_str_hash(((const BurinAtom *)key)->text);
}

static gboolean
equal_atoms(gconstpointer first, gconstpointer second)
{
  const BurinAtom *x = first;
  const BurinAtom *y = second;
  return x->kind == y->kind && burin_dim_same(x->a, y->a) && burin_dim_same(x->b, y->b) &&
         x->range.low == y->range.low && x->range.high == y->range.high &&
         g_str_equal(x->text, y->text);
}

static BurinDim
intern_atom(const BurinAtom *key)
{
  G_LOCK(tables);
  if (!atoms)
    atoms = g_hash_table_new(hash_atom, equal_atoms);
  BurinAtom *atom = g_hash_table_lookup(atoms, key);
  if (!atom) {
    atom = g_memdup2(key, sizeof *key);
    atom->text = key->kind == BURIN_ATOM_SYMBOL ? g_intern_string(key->text) : g_strdup(key->text);
    g_hash_table_add(atoms, atom);
  }
  G_UNLOCK(tables);
  return burin_dim_from_term(&(BurinTerm){.coefficient = 1, .n_factors = 1, .factors = {atom}});
}

BurinDim
burin_dim_bounded_symbol(const char *name, guint owner, gint64 low, gint64 high)
{
  if (low == high)
    return burin_dim(low);
  return intern_atom(&(BurinAtom){
      .kind = BURIN_ATOM_SYMBOL,
      .text = name,
      .a = burin_dim(owner),
      .range = {low, high},
      .size = 1,
  });
}

BurinDim
burin_dim_symbol(const char *name)
{
  return burin_dim_bounded_symbol(name, 0, 1, BURIN_MAX_NAMED_SIZE);
}

static BurinRange
quotient_range(BurinRange a, BurinRange b)
{
  if (b.low < 0)
    return burin_expr_unknown.range;
  /* A division by zero has no result to bound. */
  b.low = MAX(b.low, 1);
  b.high = MAX(b.high, 1);
  return (BurinRange){
      .low = unbounded(a.low) ? G_MININT64 : burin_floor_div(a.low, a.low < 0 ? b.low : b.high),
      .high = unbounded(a.high) ? G_MAXINT64 : burin_floor_div(a.high, a.high < 0 ? b.high : b.low),
  };
}

BurinDim
burin_dim_from_atom(BurinAtomKind kind, BurinDim a, BurinDim b)
{
  if (!burin_dim_is_known(a) || !burin_dim_is_known(b))
    return burin_dim_unknown();
  guint size = 1 + (a.expr ? a.expr->size : 0) + (b.expr ? b.expr->size : 0);
  if (size > MAX_SIZE)
    return burin_dim_unknown();

  g_autofree char *text = burin_atom_dup_text(kind, a, b);
  BurinRange x = burin_dim_range(a);
  BurinRange y = burin_dim_range(b);
  BurinAtom key = {.kind = kind, .text = text, .a = a, .b = b, .size = size};
  if (kind == BURIN_ATOM_MIN)
    key.range = (BurinRange){.low = MIN(x.low, y.low), .high = MIN(x.high, y.high)};
  else if (kind == BURIN_ATOM_MAX)
    key.range = (BurinRange){.low = MAX(x.low, y.low), .high = MAX(x.high, y.high)};
  else
    key.range = quotient_range(x, y);
  return intern_atom(&key);
}
