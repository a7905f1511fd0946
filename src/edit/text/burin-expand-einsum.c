/* Einsum as transpositions, sums and matrix products. */
#include "edit/text/burin-expansions.h"

#include <string.h>

/* Each axis has a label of one byte: its letter, or for the axes of an ellipsis a small number that
 * counts from the last. Two more stand in for the rows and columns that a product may lack. */
#define SPARE_ROW '{'
#define SPARE_COLUMN '}'

typedef struct {
  const char *name; /* in the lowering */
  GString *labels;
} Term;

static gboolean
has_label(const GString *labels, char label)
{
  return strchr(labels->str, label) != NULL;
}

static int
find_label(const GString *labels, char label)
{
  return (int)strcspn(labels->str, (char[]){label, '\0'});
}

static GString *
parse_labels(const char *text, int n_elided)
{
  GString *labels = g_string_new(NULL);
  for (const char *at = text; *at; at++) {
    if (g_ascii_isalpha(*at))
      g_string_append_c(labels, *at);
    for (int i = n_elided; i > 0 && g_str_has_prefix(at, "..."); i--)
      g_string_append_c(labels, (char)i);
  }
  return labels;
}

/* Gives the term the axes @wanted, which has all of its own; the others get the size 1. */
static void
arrange(BurinLowering *self, Term *term, const char *wanted)
{
  g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(gint64));
  gboolean moves = FALSE;
  for (gint64 i = 0; wanted[i]; i++) {
    gint64 source = find_label(term->labels, wanted[i]);
    if (has_label(term->labels, wanted[i])) {
      moves = moves || source != order->len;
      g_array_append_val(order, source);
    } else {
      g_array_append_val(added, i);
    }
  }
  if (moves) {
    burin_lower_bind_ints(self, "order", (int)order->len, (gint64 *)(gpointer)order->data);
    burin_lower(self, "%s = Transpose(%s, perm=order)", term->name, term->name);
  }
  if (added->len > 0) {
    burin_lower_bind_ints(self, "added", (int)added->len, (gint64 *)(gpointer)added->data);
    burin_lower(self, "%s = Unsqueeze(%s, added)", term->name, term->name);
  }
  g_string_assign(term->labels, wanted);
}

/* With its two axes last and joined, a diagonal is every (size + 1)th element. */
static void
take_diagonal(BurinLowering *self, Term *term, int first, int second)
{
  g_autoptr(GString) wanted = g_string_new(term->labels->str);
  char label = wanted->str[first];
  term->labels->str[second] = SPARE_ROW;
  g_string_erase(g_string_erase(wanted, second, 1), first, 1);
  int kept = (int)wanted->len;
  g_string_append_c(g_string_append_c(wanted, label), SPARE_ROW);
  arrange(self, term, wanted->str);
  g_string_truncate(term->labels, kept + 1);
  burin_lower(self,
              "size = Gather(Shape(%s), [%d])\n"
              "joined = Concat(Slice(Shape(%s), [0], [%d]), size * size, axis=0)",
              term->name, kept, term->name, kept);
  burin_lower_reshape(self, "flat", term->name, "joined");
  burin_lower(self, "%s = Slice(flat, [0], size * size, [%d], size + 1)", term->name, kept);
}

static void
take_diagonals(BurinLowering *self, Term *term)
{
  for (int i = 0; i < (int)term->labels->len; i++) {
    int first = find_label(term->labels, term->labels->str[i]);
    if (first < i) {
      take_diagonal(self, term, first, i);
      i = 0;
    }
  }
}

static void
sum_unneeded(BurinLowering *self, Term *term, const char *needed)
{
  for (int i = (int)term->labels->len; i-- > 0;) {
    char label = term->labels->str[i];
    if (strchr(needed, label))
      continue;
    if (label == SPARE_ROW || label == SPARE_COLUMN)
      burin_lower(self, "%s = Squeeze(%s, [%d])", term->name, term->name, i);
    else
      burin_lower(self, "%s = ReduceSum(%s, [%d], keepdims=0)", term->name, term->name, i);
    g_string_erase(term->labels, i, 1);
  }
}

static char
find_own_label(const Term *term, const Term *other, char spare)
{
  for (int i = (int)term->labels->len; i-- > 0;)
    if (!has_label(other->labels, term->labels->str[i]))
      return term->labels->str[i];
  return spare;
}

/* MatMul would not broadcast a size of 1 along the axis that it sums over. */
static char
find_summed_label(BurinLowering *self, const Term *left, const Term *right, const char *needed)
{
  for (int i = (int)left->labels->len; i-- > 0;) {
    char label = left->labels->str[i];
    BurinDim size = burin_lower_get_size(self, left->name, i);
    BurinDim other = burin_lower_get_size(self, right->name, find_label(right->labels, label));
    if (has_label(right->labels, label) && !strchr(needed, label) &&
        burin_dim_is(size, 1) == burin_dim_is(other, 1))
      return label;
  }
  return '\0';
}

/* Of two sizes with different names either may be 1, which Einsum broadcasts and MatMul does not.
 */
static void
equalise_summed_axes(BurinLowering *self, const Term *left, const Term *right)
{
  int last = (int)left->labels->len - 1;
  BurinDim size = burin_lower_get_size(self, left->name, last);
  BurinDim other = burin_lower_get_size(self, right->name, last - 1);
  if (!burin_dim_is_known(size) || !burin_dim_is_known(other) ||
      burin_dim_equal(size, other) != BURIN_MAYBE)
    return;
  burin_lower(self, "%s = Expand(%s, Gather(Shape(%s), [%d]))", left->name, left->name, right->name,
              last - 1);
  burin_lower(self, "%s = Expand(%s, Concat(Gather(Shape(%s), [%d]), [1], axis=0))", right->name,
              right->name, left->name, last);
}

/* One axis of each, and one that they share, make the matrices. MatMul broadcasts over the rest. */
static void
multiply(BurinLowering *self, Term *left, Term *right, const char *needed)
{
  char summed = find_summed_label(self, left, right, needed);
  char row = summed ? find_own_label(left, right, SPARE_ROW) : '\0';
  char column = summed ? find_own_label(right, left, SPARE_COLUMN) : '\0';
  g_autofree char *all = g_strconcat(left->labels->str, right->labels->str, NULL);
  g_autoptr(GString) rest = g_string_new(NULL);
  for (const char *at = all; *at; at++)
    if (*at != summed && *at != row && *at != column && !has_label(rest, *at))
      g_string_append_c(rest, *at);
  g_autofree char *left_order = g_strconcat(rest->str, (char[]){row, summed, '\0'}, NULL);
  g_autofree char *right_order = g_strconcat(rest->str, (char[]){summed, column, '\0'}, NULL);
  arrange(self, left, left_order);
  arrange(self, right, right_order);
  if (summed)
    equalise_summed_axes(self, left, right);
  burin_lower(self, "%s = %s %s %s", left->name, left->name, summed ? "@" : "*", right->name);
  if (summed)
    left->labels->str[left->labels->len - 1] = column;
}

static GString *
parse_input(BurinLowering *self, const char *text, guint slot)
{
  g_autoptr(GString) named = parse_labels(text, 0);
  g_autofree char *name = g_strdup_printf("x%u", slot);
  int rank = strstr(text, "...") ? burin_lower_require_rank(self, name) : 0;
  return parse_labels(text, rank - (int)named->len);
}

/* @inputs has the labels of all inputs. Without an arrow, the result has those that occur once. */
static GString *
parse_result(const char *text, const GString *inputs)
{
  int n_elided = 0;
  while (n_elided < BURIN_MAX_RANK && has_label(inputs, (char)(n_elided + 1)))
    n_elided++;
  GString *labels = parse_labels(text ? text : "...", n_elided);
  for (char label = 'A'; !text && label <= 'z'; label++)
    if (has_label(inputs, label) && strchr(inputs->str, label) == strrchr(inputs->str, label))
      g_string_append_c(labels, label);
  return labels;
}

void
burin_lower_einsum(BurinLowering *self)
{
  g_auto(GStrv) sides = g_strsplit(burin_node_get_string(self->node, "equation", ""), "->", 2);
  g_auto(GStrv) texts = g_strsplit(sides[0] && *sides[0] ? sides[0] : " ", ",", -1);
  guint count = g_strv_length(texts);
  if (count != burin_node_get_n_inputs(self->node)) {
    burin_lower_refuse_operand(self, "equation");
    return;
  }
  g_autoptr(GString) later = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    g_autoptr(GString) labels = parse_input(self, texts[i], i);
    g_string_append(later, labels->str);
  }
  g_autoptr(GString) result = parse_result(sides[0] ? sides[1] : NULL, later);
  g_string_append(later, result->str);

  g_autoptr(GString) product_labels = g_string_new(NULL);
  Term product = {.name = "product", .labels = product_labels};
  for (guint i = 0; i < count && !burin_lower_has_failed(self); i++) {
    g_autoptr(GString) labels = parse_input(self, texts[i], i);
    Term factor = {.name = "factor", .labels = labels};
    g_string_erase(later, 0, (gssize)labels->len);
    g_autofree char *needed = g_strconcat(later->str, product_labels->str, NULL);
    burin_lower(self, "factor = x%u", i);
    take_diagonals(self, &factor);
    sum_unneeded(self, &factor, needed);
    if (i == 0) {
      burin_lower(self, "product = factor");
      g_string_assign(product_labels, labels->str);
    } else {
      multiply(self, &product, &factor, later->str);
      sum_unneeded(self, &product, later->str);
    }
  }
  arrange(self, &product, result->str);
  burin_lower_finally(self, "Y = product");
}
