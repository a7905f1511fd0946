/* Einsum, as a chain of batched matrix products from left to right. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

/* Labels are letters in ASCII order, and then the axes under "...", counted from the last. */
enum { N_LETTERS = 52, N_LABELS = N_LETTERS + BURIN_MAX_RANK };

typedef struct {
  int n;
  guint8 labels[BURIN_MAX_RANK];
} EinsumTerm;

typedef struct {
  EinsumTerm *terms; /* the inputs, then the output */
  BurinDim sizes[N_LABELS];
  int last_use[N_LABELS]; /* the last term that has the label */
} Equation;

static void
add_label(BurinCall *c, EinsumTerm *term, int label)
{
  burin_require(c, term->n < BURIN_MAX_RANK, _("the result would have more than %d axes"),
                BURIN_MAX_RANK);
  term->labels[term->n++] = label;
}

static int
find_label(const EinsumTerm *term, int label)
{
  const guint8 *found = memchr(term->labels, label, term->n);
  return found ? (int)(found - term->labels) : -1;
}

/* For an input @rank is its own; for the output it is -1, and "..." stands for @n_hidden axes. */
static void
parse_term(BurinCall *c, const char *text, int rank, int n_hidden, EinsumTerm *term)
{
  const char *dots = strstr(text, "...");
  term->n = 0;
  for (const char *at = text; *at; at++) {
    if (at == dots) {
      for (int i = rank < 0 ? n_hidden : rank + 3 - (int)strlen(text); i-- > 0;)
        add_label(c, term, N_LETTERS + MIN(i, BURIN_MAX_RANK - 1));
      at += 2;
      continue;
    }
    burin_require(c, g_ascii_isalpha(*at), _("“%s” is not a term of an equation"), text);
    add_label(c, term, g_ascii_isupper(*at) ? *at - 'A' : *at - 'a' + 26);
  }
  burin_require(c, rank < 0 || term->n == rank, _("the term “%s” does not fit rank %d"), text,
                rank);
}

static void
einsum_rule(BurinCall *c)
{
  char *text = burin_own(c, g_strdup(burin_setting_text(c, "equation")), g_free);
  char *end = text;
  for (const char *at = text; *at; at++)
    if (!g_ascii_isspace(*at))
      *end++ = *at;
  *end = '\0';
  char *arrow = strstr(text, "->");
  if (arrow)
    *arrow = '\0';
  Equation *equation = c->state = burin_new0(c, Equation, 1);
  equation->terms = burin_new0(c, EinsumTerm, c->n_inputs + 1);
  int uses[N_LABELS] = {0};
  int n_hidden = 0;
  for (int i = 0; i < c->n_inputs; i++) {
    char *written = strsep(&text, ",");
    burin_require(c, written && (text == NULL) == (i + 1 == c->n_inputs),
                  _("the equation does not have one term for each input"));
    EinsumTerm *term = &equation->terms[i];
    parse_term(c, written, burin_shaped(c, i)->rank, 0, term);
    for (int axis = 0; axis < term->n; axis++) {
      int label = term->labels[axis];
      int first = find_label(term, label);
      BurinShape size = {.rank = uses[label]++ > 0, .dims = {equation->sizes[label]}};
      burin_match_sizes(c, c->in[i].dims[first], c->in[i].dims[axis],
                        N_("the sides of a diagonal"));
      burin_broadcast(c, &size, 1, &c->in[i].dims[axis]);
      equation->sizes[label] = size.dims[0];
      equation->last_use[label] = i;
      n_hidden = MAX(n_hidden, label - N_LETTERS + 1);
    }
  }

  EinsumTerm *result = &equation->terms[c->n_inputs];
  parse_term(c, arrow ? arrow + 2 : "...", -1, n_hidden, result);
  for (int label = 0; !arrow && label < N_LETTERS; label++)
    if (uses[label] == 1)
      add_label(c, result, label);
  BurinDim *dims = burin_set_shape(c, 0, result->n, NULL);
  for (int axis = 0; axis < result->n; axis++) {
    int label = result->labels[axis];
    burin_require(c, uses[label] && find_label(result, label) == axis,
                  _("the result has an index that is repeated, or in none of the inputs"));
    dims[axis] = equation->sizes[label];
    equation->last_use[label] = c->n_inputs;
  }

  gboolean seen[N_LABELS] = {0};
  BurinDim total = burin_dim(0);
  for (int i = 0; !c->running && i < c->n_inputs; i++) {
    BurinDim work = burin_dim(i > 0);
    for (int label = 0; label < N_LABELS; label++) {
      seen[label] |= find_label(&equation->terms[i], label) >= 0;
      if (seen[label] && equation->last_use[label] >= i)
        work = burin_dim_mul(work, equation->sizes[label]);
    }
    total = burin_dim_add(total, work);
  }
  c->multiply_adds = total;
}

typedef struct {
  EinsumTerm term;
  BurinTensor *tensor;
} Factor;

/* A dense copy with the axes of @order, taking diagonals and broadcasting on the way. */
static BurinTensor *
arrange(BurinCall *c, const Factor *factor, const EinsumTerm *order)
{
  const Equation *equation = c->state;
  BurinTensor *x = factor->tensor;
  gint64 own[BURIN_MAX_RANK];
  gint64 dims[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK] = {0};
  gboolean same = order->n == factor->term.n;
  burin_dense_strides(x->rank, x->dims, own);
  for (int i = 0; i < order->n; i++) {
    dims[i] = equation->sizes[order->labels[i]].value;
    for (int axis = 0; axis < x->rank; axis++)
      if (factor->term.labels[axis] == order->labels[i] && x->dims[axis] != 1)
        strides[i] += own[axis];
    same = same && order->labels[i] == factor->term.labels[i] && dims[i] == x->dims[i];
  }
  if (same)
    return x;
  BurinTensor *y = burin_temporary(c, x->dtype, order->n, dims);
  burin_copy_strided(y->data, NULL, x->data, strides, y->rank, dims, burin_dtype_size(x->dtype));
  return y;
}

/* Multiplies two factors, and sums over the labels that no term after @position has. */
static Factor
contract(BurinCall *c, const Factor *a, const Factor *b, int position)
{
  enum { BATCH, ROWS, INNER, COLUMNS, N_ROLES };
  const Equation *equation = c->state;
  EinsumTerm left = {0};
  EinsumTerm right = {0};
  EinsumTerm result = {0};
  gint64 counts[N_ROLES] = {1, 1, 1, 1};
  gint64 dims[BURIN_MAX_RANK];
  for (int role = 0; role < N_ROLES; role++)
    for (int i = 0; i < a->term.n + b->term.n; i++) {
      int label = i < a->term.n ? a->term.labels[i] : b->term.labels[i - a->term.n];
      int in_a = find_label(&a->term, label);
      int in_b = find_label(&b->term, label);
      int first_place = in_a >= 0 ? in_a : a->term.n + in_b;
      int own_role = BATCH;
      if (equation->last_use[label] <= position)
        own_role = INNER;
      else if (in_a < 0)
        own_role = COLUMNS;
      else if (in_b < 0)
        own_role = ROWS;
      if (i != first_place || own_role != role)
        continue;
      counts[role] = burin_checked_product(c, counts[role], equation->sizes[label].value);
      if (role != COLUMNS)
        add_label(c, &left, label);
      if (role != ROWS)
        add_label(c, &right, label);
      if (role != INNER)
        add_label(c, &result, label);
    }
  for (int i = 0; i < result.n; i++)
    dims[i] = equation->sizes[result.labels[i]].value;
  BurinTensor *y = burin_temporary(c, a->tensor->dtype, 3,
                                   (gint64[]){counts[BATCH], counts[ROWS], counts[COLUMNS]});
  burin_matmul(y, burin_viewed(c, arrange(c, a, &left), 0, 3, counts),
               burin_viewed(c, arrange(c, b, &right), 0, 3,
                            (gint64[]){counts[BATCH], counts[INNER], counts[COLUMNS]}));
  return (Factor){.term = result, .tensor = burin_viewed(c, y, 0, result.n, dims)};
}

static void
einsum(BurinCall *c)
{
  const Equation *equation = c->state;
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  Factor one = {.tensor = burin_temporary(c, dtype, 0, (gint64[]){0})};
  Factor so_far = one;
  burin_tensor_set_int(one.tensor, 0, 1);
  for (int i = 0; i < c->n_inputs; i++) {
    Factor next = {
        .term = equation->terms[i],
        .tensor = burin_converted(c, burin_tensor(c, i), dtype),
    };
    gboolean sums_alone = FALSE;
    for (int axis = 0; axis < next.term.n; axis++)
      sums_alone |= equation->last_use[next.term.labels[axis]] == 0;
    burin_check_cancelled(c);
    if (i > 0)
      so_far = contract(c, &so_far, &next, i);
    else if (sums_alone)
      so_far = contract(c, &next, &one, 0);
    else
      so_far = next;
  }
  burin_output_datum(
      c, 0,
      burin_converted(c, arrange(c, &so_far, &equation->terms[c->n_inputs]), c->out[0].dtype));
}

const BurinOperator burin_einsum_operators[] = {
    {"Einsum", einsum_rule, einsum, BURIN_MULTIPLIES},
    {NULL},
};
