/* Symbolic sizes and their arithmetic. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* An integer that is a constant, an expression in named sizes, or unknown. Pass it by value:
 * expressions are interned and never freed, and all of this is thread-safe.
 *
 * Expressions are kept in one normal form, so equal sizes compare equal and read the same. Each
 * named size carries its bounds, which are what lets `min(seq, INT64_MAX)` be `seq`.
 * Whatever overflows, divides by zero or grows past a fixed size becomes unknown, and unknown
 * spreads through all arithmetic. */
typedef struct _BurinExpr BurinExpr;
typedef struct {
  gint64 value;          /* of a constant */
  const BurinExpr *expr; /* NULL for a constant */
} BurinDim;

typedef enum { BURIN_NO, BURIN_YES, BURIN_MAYBE } BurinTruth;

extern const BurinExpr burin_expr_unknown;

static inline BurinDim
burin_dim(gint64 value)
{
  return (BurinDim){value, NULL};
}

static inline BurinDim
burin_dim_unknown(void)
{
  return (BurinDim){0, &burin_expr_unknown};
}

static inline gboolean
burin_dim_is_constant(BurinDim dim)
{
  return dim.expr == NULL;
}

static inline gboolean
burin_dim_is_known(BurinDim dim)
{
  return dim.expr != &burin_expr_unknown;
}

static inline gboolean
burin_dim_is(BurinDim dim, gint64 value)
{
  return dim.expr == NULL && dim.value == value;
}

/* The same description: two unknowns are the same, though they may not be equal. */
static inline gboolean
burin_dim_same(BurinDim a, BurinDim b)
{
  return a.expr == b.expr && a.value == b.value;
}

/* The largest size that a name stands for. */
#define BURIN_MAX_NAMED_SIZE G_MAXINT32

/* A named size, guessed to be at least 1. The name is any text, and is not parsed. */
BurinDim burin_dim_symbol(const char *name);
/* One of which only the bounds are known. It is another size if any argument differs. */
BurinDim burin_dim_bounded_symbol(const char *name, guint owner, gint64 low, gint64 high);
/* The name if @dim is a bare named size, else NULL. */
const char *burin_dim_get_symbol(BurinDim dim);

BurinDim burin_dim_add(BurinDim a, BurinDim b);
BurinDim burin_dim_sub(BurinDim a, BurinDim b);
BurinDim burin_dim_mul(BurinDim a, BurinDim b);
/* Python's // and %. Exact quotients cancel: (batch*seq*768) // (batch*64) is 12*seq. */
BurinDim burin_dim_floor_div(BurinDim a, BurinDim b);
BurinDim burin_dim_mod(BurinDim a, BurinDim b);
BurinDim burin_dim_ceil_div(BurinDim a, BurinDim b);
/* C's division, as in ONNX's Div. Unknown when the signs are not known. */
BurinDim burin_dim_trunc_div(BurinDim a, BurinDim b);
BurinDim burin_dim_min(BurinDim a, BurinDim b);
BurinDim burin_dim_max(BurinDim a, BurinDim b);

/* What holds for every value of the named sizes. */
BurinTruth burin_dim_equal(BurinDim a, BurinDim b);
BurinTruth burin_dim_less(BurinDim a, BurinDim b);
BurinTruth burin_dim_less_equal(BurinDim a, BurinDim b);

/* Whether @other is proven to be 0 whenever @dim is, as `batch*seq` is for `2*batch`. */
gboolean burin_dim_zero_implies(BurinDim dim, BurinDim other);

/* The result of broadcasting two sizes, given that the model runs. FALSE if it never can. */
gboolean burin_dim_broadcast(BurinDim a, BurinDim b, BurinDim *result);
/* The better description of two sizes that have to be equal. FALSE if they never are. */
gboolean burin_dim_unify(BurinDim a, BurinDim b, BurinDim *result);

/* Replaces the names found in @sizes (name -> gint64 *; may be NULL), and simplifies. */
BurinDim burin_dim_substitute(BurinDim dim, GHashTable *sizes);
/* Adds the names used in @dim that are not in @names yet. They are interned strings. */
void burin_dim_collect_symbols(BurinDim dim, GPtrArray *names);

/* "2*seq+1" with Python's meaning, or "?". */
void burin_dim_append(BurinDim dim, GString *out);
char *burin_dim_to_string(BurinDim dim);
/* Reads a number, a name or an expression; "" and "?" are unknown, and other text is one name. */
BurinDim burin_dim_parse(const char *text);

G_END_DECLS
