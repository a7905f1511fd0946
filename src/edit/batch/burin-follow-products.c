/* Items through matrix products. */
#include "edit/batch/burin-batch-rules.h"

#include <string.h>

static guint
get_right_slot(BurinNode *node)
{
  return burin_node_is(node, "QLinearMatMul") ? 3 : 1;
}

/* Of the last two axes of a factor, the one that the product does not sum over. */
static int
get_free_axis(BurinNode *node, gboolean is_right, int rank)
{
  gboolean is_transposed = burin_node_get_int(node, is_right ? "transB" : "transA", 0) != 0;
  return is_right != is_transposed ? rank - 1 : rank - 2;
}

static int
get_matmul_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  gboolean is_right = slot > 0;
  int rank = burin_batch_get_rank(self, node, slot);
  int other_rank = burin_batch_get_rank(self, node, is_right ? 0 : get_right_slot(node));
  int n_stacks = MAX(MAX(rank, other_rank) - 2, 0);
  if (rank < 2 || burin_node_get_int(node, "transBatchA", 0) ||
      burin_node_get_int(node, "transBatchB", 0))
    return -1;
  if (axis < rank - 2)
    return axis + n_stacks - (rank - 2);
  if (axis != get_free_axis(node, is_right, rank))
    return -1;
  return n_stacks + (is_right && other_rank > 1);
}

/* A vector among stacked items is no vector to MatMul, so it has to be a row or a column. */
static void
make_matrix(BurinBatch *self, BurinNode *node, guint slot)
{
  BurinValue *vector = burin_node_get_input(node, slot);
  gboolean is_held = burin_items_are_held(burin_batch_get_items(self, vector));
  gint64 axis = (slot > 0) + is_held;
  BurinValue *matrix = burin_batch_add_with_axes(
      self, "Unsqueeze", is_held ? burin_batch_stack(self, vector) : vector, 1, &axis);
  if (is_held)
    burin_batch_set_items(self, matrix, burin_items_stacked());
  burin_batch_set_input(self, node, slot, matrix);
}

static void
multiply_stacked(BurinBatch *self, BurinNode *node)
{
  guint slots[] = {0, get_right_slot(node)};
  int rank = MAX(burin_batch_find_highest_rank(self, node), 2);
  gint64 added_axes[2];
  int n_added = 0;
  for (int i = 0; i < 2; i++) {
    if (burin_batch_get_rank(self, node, slots[i]) == 1) {
      make_matrix(self, node, slots[i]);
      added_axes[n_added++] = rank - 1 + i;
    }
  }
  if (burin_batch_stack_operands(self, node, BURIN_FIT_BROADCAST))
    burin_batch_finish(self, node, burin_items_stacked());
  if (n_added == 0 || burin_batch_has_failed(self))
    return;
  BurinValue *result = burin_node_get_output(node, 0);
  BurinValue *product = burin_batch_detach(self, result);
  product = burin_batch_add_with_axes(self, "Squeeze", product, n_added, added_axes);
  burin_batch_set_items(self, product, burin_items_stacked());
  burin_batch_define(self, result, product);
}

void
burin_follow_matmul(BurinBatch *self, BurinNode *node)
{
  if (burin_node_is_microsoft(node))
    burin_batch_keep_or_enter_lane(self, node, get_matmul_lane, BURIN_FIT_BROADCAST, 0);
  else if (!burin_batch_keep_lane(self, node, get_matmul_lane, BURIN_FIT_BROADCAST) &&
           burin_batch_may_separate(self, node))
    multiply_stacked(self, node);
}

static int
get_gemm_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  if (slot == 2)
    return axis + 2 - burin_batch_get_rank(self, node, slot);
  return axis == get_free_axis(node, slot == 1, 2) ? (int)slot : -1;
}

static BurinValue *
scale_stacked(BurinBatch *self, BurinValue *value, float factor)
{
  BurinType *type = burin_analysis_get_value_type(self->types, value);
  if (factor == 1)
    return value;
  if (!type || !burin_dtype_is_float(type->dtype)) {
    burin_batch_refuse(self, _("it mixes the items"));
    return value;
  }
  g_autoptr(BurinTensor) scalar = burin_tensor_new_scalar(type->dtype, factor);
  return burin_batch_add(self, "Mul", value, burin_batch_add_constant(self, scalar));
}

/* Gemm has no lane for items that are in both factors, but MatMul has. */
static void
become_matmul(BurinBatch *self, BurinNode *node)
{
  float alpha = burin_node_get_float(node, "alpha", 1);
  float beta = burin_node_get_float(node, "beta", 1);
  if (!burin_batch_stack_operands(self, node, BURIN_FIT_BROADCAST))
    return;
  BurinValue *term = burin_node_get_input(node, 2);
  BurinValue *factors[2];
  for (guint slot = 0; slot < 2; slot++) {
    factors[slot] = burin_node_get_input(node, slot);
    if (burin_node_get_int(node, slot == 0 ? "transA" : "transB", 0))
      factors[slot] =
          burin_batch_add_with_axes(self, "Transpose", factors[slot], 3, (gint64[]){0, 2, 1});
  }
  burin_node_set_inputs(node, 2, factors);
  burin_node_set_attributes(node, 0, NULL);
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, "MatMul");
  burin_batch_finish(self, node, burin_items_stacked());

  BurinValue *result = burin_node_get_output(node, 0);
  BurinValue *sum = scale_stacked(self, burin_batch_detach(self, result), alpha);
  if (term)
    sum = burin_batch_add(self, "Add", sum, scale_stacked(self, term, beta));
  burin_batch_set_items(self, sum, burin_items_stacked());
  burin_batch_define(self, result, sum);
}

void
burin_follow_gemm(BurinBatch *self, BurinNode *node)
{
  /* Only the term that is added spreads: a factor with one row gives one row. */
  gboolean in_rows = burin_items_are_held(burin_batch_get_operand_items(self, node, 0));
  gboolean in_columns = burin_items_are_held(burin_batch_get_operand_items(self, node, 1));
  if (in_rows && in_columns) {
    become_matmul(self, node);
    return;
  }
  if (!in_rows && !in_columns && burin_batch_may_separate(self, node))
    burin_batch_set_input(
        self, node, 0,
        burin_batch_merge(self, burin_node_get_input(node, 0), get_free_axis(node, FALSE, 2)));
  burin_batch_keep_or_enter_lane(self, node, get_gemm_lane, BURIN_FIT_BROADCAST, in_columns);
}

/* The terms of an equation, with the result's last. An ellipsis is a single dot. */
static GStrv
dup_terms(BurinNode *node)
{
  g_autoptr(GString) equation = g_string_new(burin_node_get_string(node, "equation", ""));
  g_string_replace(equation, " ", "", 0);
  g_string_replace(equation, "...", ".", 0);
  if (g_string_replace(equation, "->", ",", 1) == 0) {
    g_autofree char *inputs = g_strdup(equation->str);
    g_string_append(equation, strchr(inputs, '.') ? ",." : ",");
    for (int letter = 'A'; letter <= 'z'; letter++)
      if (strchr(inputs, letter) && strchr(inputs, letter) == strrchr(inputs, letter))
        g_string_append_c(equation, letter);
  }
  return g_strsplit(equation->str, ",", -1);
}

static int
count_dotted_axes(const char *term, int rank)
{
  return strchr(term, '.') ? rank - (int)strlen(term) + 1 : 0;
}

static int
get_einsum_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  g_auto(GStrv) terms = dup_terms(node);
  guint n_inputs = burin_node_get_n_inputs(node);
  int most_dotted = 0;
  if (g_strv_length(terms) != n_inputs + 1)
    return -1;
  for (guint i = 0; i < n_inputs; i++)
    most_dotted =
        MAX(most_dotted, count_dotted_axes(terms[i], burin_batch_get_rank(self, node, i)));

  const char *term = terms[slot];
  const char *result = terms[n_inputs];
  int dots = strcspn(term, ".");
  int result_dots = strcspn(result, ".");
  int n_dotted = count_dotted_axes(term, burin_batch_get_rank(self, node, slot));
  if (axis >= dots && axis < dots + n_dotted)
    return result[result_dots] ? result_dots + most_dotted - n_dotted + axis - dots : -1;
  gsize position = axis < dots ? axis : axis - n_dotted + 1;
  const char *found = position < strlen(term) ? strchr(result, term[position]) : NULL;
  if (!found || strchr(term, *found) != strrchr(term, *found))
    return -1;
  return found - result < result_dots ? found - result : found - result + most_dotted - 1;
}

void
burin_follow_einsum(BurinBatch *self, BurinNode *node)
{
  if (burin_batch_keep_lane(self, node, get_einsum_lane, BURIN_FIT_ANY) ||
      !burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL))
    return;
  g_auto(GStrv) terms = dup_terms(node);
  char letter = 'z';
  while (letter > 'a' && strchr(burin_node_get_string(node, "equation", ""), letter))
    letter--;
  g_autoptr(GString) equation = g_string_new(NULL);
  for (char **term = terms; *term; term++) {
    if (term > terms)
      g_string_append(equation, term[1] ? "," : "->");
    g_string_append_printf(equation, "%c%s", letter, *term);
  }
  g_string_replace(equation, ".", "...", 0);
  if (strchr(burin_node_get_string(node, "equation", ""), letter))
    burin_batch_refuse(self, _("it mixes the items"));
  burin_node_take_attribute(node, burin_attribute_new_string("equation", equation->str));
  burin_batch_finish(self, node, burin_items_stacked());
}
