/* Rules that remove nodes which do nothing, and join those which do the same in turn. */
#include "edit/passes/burin-rewrite.h"

#include "edit/surgery/burin-clone.h"

static gboolean
is_one_of(BurinNode *node, const char *const *op_types)
{
  return node && !*burin_node_get_domain(node) &&
         g_strv_contains(op_types, burin_node_get_op_type(node));
}

static const char *const reshaping[] = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", NULL};

gboolean
burin_rule_identity(BurinRewrite *self, BurinNode *node)
{
  double training = 0;
  BurinValue *mask = burin_node_get_output(node, 1), *mode = burin_node_get_input(node, 2);
  gboolean is_idle_dropout =
      burin_node_is(node, "Dropout") && (!mask || !burin_value_get_n_uses(mask)) &&
      (!mode || (burin_rewrite_get_uniform(self, mode, &training) && training == 0));
  return (burin_node_is(node, "Identity") || is_idle_dropout) &&
         burin_rewrite_replace(self, node, burin_node_get_input(node, 0),
                               _("removed, as it changes nothing"));
}

static gboolean
keeps_type(BurinRewrite *self, BurinNode *node, guint slot)
{
  BurinType *type = burin_rewrite_type(self, burin_node_get_input(node, slot));
  return burin_type_is_resolved(type) &&
         burin_type_equal(type, burin_rewrite_type(self, burin_node_get_output(node, 0)));
}

static gboolean
is_all(BurinRewrite *self, BurinNode *node, guint slot, double wanted)
{
  double number;
  return burin_rewrite_get_uniform(self, burin_node_get_input(node, slot), &number) &&
         number == wanted;
}

/* Whether input @slot has the shape of the result, whatever the node's other inputs broadcast to.
 */
static gboolean
sets_shape(BurinRewrite *self, BurinNode *node, guint slot)
{
  return keeps_type(self, node, slot) ||
         (burin_node_get_n_inputs(node) == 2 &&
          burin_rewrite_rank(self, burin_node_get_input(node, 1 - slot)) == 0);
}

/* FALSE if the rank is needed and not known. */
static gboolean
get_permutation(BurinRewrite *self, BurinNode *node, int *rank, gint64 *order)
{
  BurinAttribute *given = burin_node_find_attribute(node, "perm");
  *rank = given ? (int)burin_attribute_get_count(given)
                : burin_rewrite_rank(self, burin_node_get_input(node, 0));
  for (int i = 0; i < MIN(*rank, BURIN_MAX_RANK); i++) {
    order[i] = given ? burin_attribute_get_ints(given)[i] : *rank - 1 - i;
    if (order[i] < 0 || order[i] >= *rank)
      return FALSE;
  }
  return *rank >= 0 && *rank <= BURIN_MAX_RANK;
}

/* Whether the elements stay in their order, as they do when only axes of size 1 move. */
static gboolean
only_reshapes(BurinRewrite *self, BurinNode *node)
{
  gint64 order[BURIN_MAX_RANK], last = -1;
  int rank;
  if (!burin_node_is(node, "Transpose") || !get_permutation(self, node, &rank, order))
    return is_one_of(node, reshaping);
  BurinType *type = burin_rewrite_type(self, burin_node_get_input(node, 0));
  for (int i = 0; i < rank; i++) {
    if (type && type->rank == rank && burin_dim_is(type->dims[order[i]], 1))
      continue;
    if (order[i] < last)
      return FALSE;
    last = order[i];
  }
  return TRUE;
}

static gboolean
is_plain_transpose(BurinRewrite *self, BurinNode *node)
{
  gint64 order[BURIN_MAX_RANK];
  int rank;
  gboolean plain = burin_node_is(node, "Transpose") && get_permutation(self, node, &rank, order);
  for (int i = 0; plain && i < rank; i++)
    plain = order[i] == i;
  return plain;
}

/* The input that the node hands on unchanged, or -1. */
static int
find_unchanged_input(BurinRewrite *self, BurinNode *node)
{
  static const struct {
    const char *op_type;
    double neutral;
    gboolean commutes;
  } arithmetic[] = {{"Add", 0, TRUE}, {"Sub", 0},       {"Mul", 1, TRUE}, {"Div", 1},
                    {"Pow", 1},       {"And", 1, TRUE}, {"Or", 0, TRUE}};
  BurinType *from = burin_rewrite_type(self, burin_node_get_input(node, 0));
  BurinType *to = burin_rewrite_type(self, burin_node_get_output(node, 0));
  for (guint i = 0; i < G_N_ELEMENTS(arithmetic); i++)
    for (guint slot = 0;
         burin_node_is(node, arithmetic[i].op_type) && slot <= (guint)arithmetic[i].commutes;
         slot++)
      if (sets_shape(self, node, slot) && is_all(self, node, 1 - slot, arithmetic[i].neutral))
        return slot;
  for (guint slot = 1; burin_node_is(node, "Where") && slot <= 2; slot++)
    if (keeps_type(self, node, slot) && is_all(self, node, 0, slot == 1))
      return slot;
  if (is_one_of(node, (const char *[]){"Cast", "CastLike", NULL}))
    /* A cast to a float of 8 bits may saturate infinity. */
    return from && to && from->dtype && from->dtype == to->dtype &&
                   !(burin_dtype_is_float(to->dtype) && burin_dtype_bits(to->dtype) == 8)
               ? 0
               : -1;
  if (is_one_of(node, (const char *[]){"Concat", "Sum", "Mean", "Max", "Min", NULL}))
    return burin_node_get_n_inputs(node) == 1 ? 0 : -1;
  if (burin_node_is(node, "Pad"))
    return is_all(self, node, 1, 0) ? 0 : -1;
  gboolean keeps_order = only_reshapes(self, node) ||
                         is_one_of(node, (const char *[]){"Expand", "Tile", NULL}) ||
                         (burin_node_is(node, "Slice") &&
                          (!burin_node_get_input(node, 4) || is_all(self, node, 4, 1))) ||
                         (burin_node_is(node, "Split") && burin_node_get_n_outputs(node) == 1);
  return (keeps_order && keeps_type(self, node, 0)) || is_plain_transpose(self, node) ? 0 : -1;
}

gboolean
burin_rule_no_op(BurinRewrite *self, BurinNode *node)
{
  int slot = find_unchanged_input(self, node);
  return slot >= 0 && burin_rewrite_replace(self, node, burin_node_get_input(node, slot),
                                            _("removed, as it changes nothing"));
}

static gboolean
join_reshapes(BurinRewrite *self, BurinNode *node)
{
  BurinValue *between = burin_node_get_input(node, 0);
  BurinNode *first = burin_value_get_producer(between);
  gint64 target[BURIN_MAX_RANK];
  if (!first || !burin_rewrite_producer(self, between, burin_node_get_op_type(first)) ||
      !only_reshapes(self, first))
    return FALSE;
  BurinValue *source = burin_node_get_input(first, 0);
  BurinType *to = burin_rewrite_type(self, burin_node_get_output(node, 0));
  BurinFact *given = burin_analysis_get_fact(self->types, burin_node_get_input(node, 1));
  gboolean stands_alone = burin_node_is(node, "Reshape") && given && given->content;
  for (gint64 i = 0; stands_alone && i < burin_type_count(given->type).value; i++)
    stands_alone = burin_dim_equal(given->content[i], burin_dim(0)) == BURIN_NO;

  if (burin_rewrite_find_reshape_target(self, node, source, target))
    burin_node_become(
        node, "Reshape", 2,
        (BurinValue *[]){source, burin_rewrite_ints(self, node, "shape", to->rank, target)});
  else if (stands_alone)
    burin_node_rewire(node, 0, source);
  else
    return FALSE;
  return TRUE;
}

static gboolean
join_transposes(BurinRewrite *self, BurinNode *node)
{
  BurinNode *first = burin_rewrite_producer(self, burin_node_get_input(node, 0), "Transpose");
  gint64 inner[BURIN_MAX_RANK], outer[BURIN_MAX_RANK];
  int rank, inner_rank;
  if (!first || !get_permutation(self, first, &inner_rank, inner) ||
      !get_permutation(self, node, &rank, outer) || rank != inner_rank || rank == 0)
    return FALSE;
  for (int i = 0; i < rank; i++)
    outer[i] = inner[outer[i]];
  burin_node_set_ints(node, "perm", rank, outer);
  burin_node_rewire(node, 0, burin_node_get_input(first, 0));
  return TRUE;
}

/* Whether every value of @from is one of @to, of the same class so that later casts round alike. */
static gboolean
widens(BurinDType from, BurinDType to)
{
  if (from == BURIN_DTYPE_BOOL)
    return burin_dtype_bits(to) >= 16 && burin_dtype_class(to) < BURIN_CLASS_BOOL;
  if (burin_dtype_is_float(from))
    return burin_dtype_is_float(to) && burin_dtype_bits(from) >= 16 &&
           burin_dtype_bits(to) > burin_dtype_bits(from);
  return burin_dtype_is_integer(from) && burin_dtype_is_integer(to) &&
         burin_dtype_bits(from) >= 8 && burin_dtype_lowest(to) <= burin_dtype_lowest(from) &&
         burin_dtype_highest(to) >= burin_dtype_highest(from);
}

static gboolean
join_casts(BurinRewrite *self, BurinNode *node)
{
  BurinNode *first = burin_rewrite_producer(self, burin_node_get_input(node, 0), "Cast");
  BurinType *source = first ? burin_rewrite_type(self, burin_node_get_input(first, 0)) : NULL;
  if (!source || !widens(source->dtype, burin_node_get_int(first, "to", 0)) ||
      burin_node_get_int(node, "to", 0) == BURIN_DTYPE_STRING)
    return FALSE;
  burin_node_rewire(node, 0, burin_node_get_input(first, 0));
  return TRUE;
}

/* Appends the starts, ends, axes and steps of a Slice, if they are constant. */
static gboolean
read_slice(BurinRewrite *self, BurinNode *node, int rank, int *count,
           gint64 operands[4][BURIN_MAX_RANK])
{
  gint64 length = -1;
  for (guint k = 0; k < 4; k++) {
    BurinValue *value = burin_node_get_input(node, k + 1);
    g_autoptr(BurinTensor) tensor = burin_value_dup_small_tensor(value, NULL);
    length = k == 0 && tensor ? tensor->count : length;
    if (length < 0 || *count + length > rank || (value && (!tensor || tensor->count != length)))
      return FALSE;
    for (gint64 i = 0; i < length; i++) {
      gint64 item = tensor ? burin_tensor_get_int(tensor, i) : k == 2 ? i : 1;
      operands[k][*count + i] = k == 2 && item < 0 ? item + rank : item;
    }
  }
  *count += length;
  return TRUE;
}

static gboolean
join_slices(BurinRewrite *self, BurinNode *node)
{
  static const char *const names[] = {"starts", "ends", "axes", "steps"};
  BurinNode *first =
      burin_rewrite_sole_producer(self, node, burin_node_get_input(node, 0), "Slice");
  gint64 operands[4][BURIN_MAX_RANK];
  int rank = burin_rewrite_rank(self, burin_node_get_input(node, 0)), count = 0;
  if (!first || !read_slice(self, first, rank, &count, operands) ||
      !read_slice(self, node, rank, &count, operands))
    return FALSE;
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (operands[2][i] == operands[2][j])
        return FALSE;
  BurinValue *inputs[5] = {burin_node_get_input(first, 0)};
  for (guint k = 0; k < 4; k++)
    inputs[k + 1] = burin_rewrite_ints(self, node, names[k], count, operands[k]);
  burin_node_become(node, "Slice", 5, inputs);
  return TRUE;
}

gboolean
burin_rule_back_to_back(BurinRewrite *self, BurinNode *node)
{
  gboolean joined = (burin_node_is(node, "Transpose") && join_transposes(self, node)) ||
                    (only_reshapes(self, node) && join_reshapes(self, node)) ||
                    (burin_node_is(node, "Cast") && join_casts(self, node)) ||
                    (burin_node_is(node, "Slice") && join_slices(self, node));
  return joined && burin_rewrite_note(self, node, _("takes in the like node before it"));
}

gboolean
burin_rule_constant_if(BurinRewrite *self, BurinNode *node)
{
  g_autoptr(BurinTensor) condition =
      burin_node_is(node, "If")
          ? burin_value_dup_small_tensor(burin_node_get_input(node, 0), self->types)
          : NULL;
  if (!condition || condition->count != 1)
    return FALSE;
  BurinGraph *graph = burin_node_get_graph(node);
  BurinGraph *branch = burin_attribute_get_graph(
      burin_node_find_attribute(node,
                                burin_tensor_get_int(condition, 0) ? "then_branch" : "else_branch"),
      0);
  g_auto(BurinCloner) cloner = {NULL};
  g_autoptr(GPtrArray) reads = burin_node_dup_reads(node);
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(branch, NULL);
  burin_rewrite_note(self, node, _("replaced by the branch that it always takes"));
  burin_cloner_init(&cloner, self->model);
  for (guint i = 0; i < reads->len; i++)
    g_hash_table_insert(cloner.twins, reads->pdata[i], reads->pdata[i]);
  burin_node_remove(node);
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(branch))
    burin_graph_define_constant(graph, burin_cloner_get_twin(&cloner, value),
                                burin_value_get_weight(value));
  for (guint i = 0; i < nodes->len; i++)
    burin_cloner_add_node(&cloner, nodes->pdata[i], graph);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *source = burin_cloner_get_twin(&cloner, burin_graph_get_output(branch, i));
    BurinValue *result = burin_node_get_output(node, i);
    if (result)
      burin_value_replace(result, source);
  }
  for (guint i = 0; i < reads->len; i++)
    burin_value_remove_if_unused(reads->pdata[i]);
  return TRUE;
}
