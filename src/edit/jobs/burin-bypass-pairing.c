/* Decides which value that enters a scope stands for each one that leaves it. */
#include "edit/jobs/burin-bypass-private.h"

#include "analysis/burin-constants.h"
#include "edit/jobs/burin-named-part.h"
#include "ops/schema/burin-catalog.h"

#include <string.h>

#define SUM_OUTPUT 3 /* of a skip normalisation */

static gboolean
is_inside(BurinBypass *self, BurinNode *node)
{
  return node && g_hash_table_contains(self->nodes, burin_node_get_ancestor_in(node, self->graph));
}

/* A node whose result nothing needs has no say, and neither has one that reads only a shape. */
static gboolean
is_worker(BurinBypass *self, BurinNode *node)
{
  return self->needed[burin_object_get_id(burin_node_get_ancestor_in(node, self->graph))] &&
         !burin_node_only_measures(node);
}

static BurinType *
get_type(BurinBypass *self, BurinValue *value)
{
  return burin_analysis_get_value_type(self->types, value);
}

gboolean
burin_node_is_skip_norm(BurinNode *node)
{
  static const char *const names[] = {"SkipLayerNormalization", "SkipSimplifiedLayerNormalization",
                                      NULL};
  return node && g_str_equal(burin_node_get_domain(node), "com.microsoft") &&
         g_strv_contains(names, burin_node_get_op_type(node));
}

BurinTruth
burin_types_have_same_shape(const BurinType *a, const BurinType *b)
{
  if (!a || !b)
    return BURIN_MAYBE;
  if (a->kind != b->kind || (a->rank >= 0 && b->rank >= 0 && a->rank != b->rank))
    return BURIN_NO;
  BurinTruth truth = a->rank >= 0 && b->rank >= 0 ? BURIN_YES : BURIN_MAYBE;
  for (int axis = 0; axis < MIN(a->rank, b->rank); axis++) {
    BurinTruth equal = burin_dim_equal(a->dims[axis], b->dims[axis]);
    if (equal == BURIN_NO)
      return BURIN_NO;
    if (equal == BURIN_MAYBE)
      truth = BURIN_MAYBE;
  }
  return truth;
}

static BurinTruth
are_alike(BurinBypass *self, BurinValue *first, BurinValue *second)
{
  const BurinType *a = get_type(self, first), *b = get_type(self, second);
  if (a && b && a->dtype && b->dtype && a->dtype != b->dtype)
    return BURIN_NO;
  return burin_types_have_same_shape(a, b);
}

/* The way through the scope. */

/* How many of its first inputs the node passes on, each element in its place. */
static guint
count_carried_inputs(BurinNode *node)
{
  static const char *const sums[] = {"Add", "Sum", NULL};
  static const char *const others[] = {
      "Cast", "Clip", "DequantizeLinear", "Dropout", "QuantizeLinear", "Identity", "Relu", NULL};
  const char *op_type = burin_node_get_op_type(node);
  if (burin_node_is_skip_norm(node))
    return 2;
  if (*burin_node_get_domain(node))
    return 0;
  if (g_strv_contains(sums, op_type))
    return burin_node_get_n_inputs(node);
  return g_strv_contains(others, op_type) || g_str_has_suffix(op_type, "Normalization") ||
         burin_operator_get_category("", op_type) == BURIN_CATEGORY_ACTIVATION;
}

/* The set of values in the scope or at its edge that @value is computed from, itself included. With
 * @is_residual, only those on a way of sums, activations and normalisations. */
static GHashTable *
dup_sources(BurinBypass *self, BurinValue *value, gboolean is_residual)
{
  GHashTable *sources = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, value);
  while (pending->len > 0) {
    BurinValue *next = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    BurinNode *node = next ? burin_value_get_producer(next) : NULL;
    if (!next || !g_hash_table_add(sources, next) || !is_inside(self, node) ||
        burin_node_only_measures(node))
      continue;
    if (!is_residual)
      g_ptr_array_extend_and_steal(pending, burin_node_dup_reads(node));
    for (guint i = 0; is_residual && i < count_carried_inputs(node); i++)
      g_ptr_array_add(pending, burin_node_get_input(node, i));
  }
  return sources;
}

static GPtrArray *
dup_inputs_behind(BurinBypass *self, BurinValue *output, gboolean is_residual)
{
  g_autoptr(GHashTable) sources = dup_sources(self, output, is_residual);
  GPtrArray *inputs = g_ptr_array_new();
  for (guint i = 0; i < self->inputs->len; i++)
    if (g_hash_table_contains(sources, self->inputs->pdata[i]))
      g_ptr_array_add(inputs, self->inputs->pdata[i]);
  return inputs;
}

/* Adds all that the scope computes from the elements of @input to its own values. */
static void
claim_results(BurinBypass *self, BurinValue *input)
{
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, input);
  while (pending->len > 0) {
    BurinValue *value = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
      BurinUse use = burin_value_get_uses(value)[i];
      BurinNode *user =
          use.node ? use.node : burin_graph_get_owner(burin_declaration_get_graph(use.output));
      if (!is_inside(self, user) || burin_node_only_measures(user))
        continue;
      user = burin_node_get_ancestor_in(user, self->graph);
      for (guint slot = 0; slot < burin_node_get_n_outputs(user); slot++) {
        BurinValue *result = burin_node_get_output(user, slot);
        if (result && g_hash_table_add(self->own, result))
          g_ptr_array_add(pending, result);
      }
    }
  }
}

/* The edge of the scope. */

/* Whether a node outside works on its elements. A change of type on the way out is no work. */
static gboolean
goes_on(BurinBypass *self, BurinValue *value)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    BurinUse use = burin_value_get_uses(value)[i];
    if (use.output) {
      if (burin_declaration_get_graph(use.output) != self->graph)
        return TRUE;
    } else if (!is_inside(self, use.node) && is_worker(self, use.node)) {
      BurinValue *result = burin_node_get_output(use.node, 0);
      gboolean converts = burin_node_is(use.node, "Cast") || burin_node_is(use.node, "Identity");
      if (!converts || !result || burin_value_get_n_uses(result) != 1 ||
          !burin_value_get_output(result) || burin_node_get_graph(use.node) != self->graph)
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
leaves(BurinBypass *self, BurinValue *value)
{
  for (guint i = 0; value && i < burin_value_get_n_uses(value); i++) {
    BurinNode *user = burin_value_get_uses(value)[i].node;
    if (!user || (!is_inside(self, user) && is_worker(self, user)))
      return TRUE;
  }
  return FALSE;
}

static void
find_edge(BurinBypass *self)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(self->graph, NULL);
  g_ptr_array_set_size(self->inputs, 0);
  g_ptr_array_set_size(self->outputs, 0);
  for (guint n = 0; n < sorted->len; n++) {
    BurinNode *node = sorted->pdata[n];
    if (!is_inside(self, node))
      continue;
    burin_node_list_reads(node, reads);
    for (guint i = 0; i < reads->len; i++) {
      BurinValue *value = reads->pdata[i];
      BurinNode *producer = burin_value_get_producer(value);
      BurinValue *stored =
          burin_node_is(producer, "DequantizeLinear") ? burin_node_get_input(producer, 0) : value;
      if (!is_inside(self, producer) && !(stored && burin_value_find_constant(stored)) &&
          g_hash_table_add(seen, value))
        g_ptr_array_add(self->inputs, value);
    }
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
      if (leaves(self, burin_node_get_output(node, i)))
        g_ptr_array_add(self->outputs, burin_node_get_output(node, i));
  }
}

/* The one node on that side of the edge which reads @value, if it adds it to another of @values. */
static BurinNode *
find_sum(BurinBypass *self, BurinValue *value, GPtrArray *values, gboolean inside)
{
  BurinNode *sum = NULL;
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    BurinNode *user = burin_value_get_uses(value)[i].node;
    if (!user || is_inside(self, user) != inside || !is_worker(self, user))
      continue;
    if (sum || burin_value_get_uses(value)[i].index > 1)
      return NULL;
    sum = user;
  }
  if (!burin_node_is_skip_norm(sum) && !burin_node_is(sum, "Add"))
    return NULL;
  return g_ptr_array_find(values, burin_node_get_input(sum, 0), NULL) &&
                 g_ptr_array_find(values, burin_node_get_input(sum, 1), NULL)
             ? sum
             : NULL;
}

/* A sum whose two operands cross the edge only to meet there. */
static BurinNode *
find_pending_sum(BurinBypass *self, BurinValue *operand, GPtrArray *values, gboolean inside)
{
  BurinNode *sum = find_sum(self, operand, values, inside);
  for (guint slot = 0; sum && slot < 2; slot++)
    if (find_sum(self, burin_node_get_input(sum, slot), values, inside) != sum)
      return NULL;
  return sum;
}

/* Pairing. */

/* A residual way shows which input is meant, and that sizes which inference has lost are kept. */
static GPtrArray *
dup_like_inputs(BurinBypass *self, BurinValue *output, gboolean only_residual)
{
  static const struct {
    gboolean is_residual;
    BurinTruth likeness;
  } tiers[] = {{TRUE, BURIN_YES}, {TRUE, BURIN_MAYBE}, {FALSE, BURIN_YES}};
  GPtrArray *like = g_ptr_array_new();
  for (guint t = 0; like->len == 0 && t < G_N_ELEMENTS(tiers); t++) {
    if (only_residual && !tiers[t].is_residual)
      break;
    g_autoptr(GPtrArray) inputs = dup_inputs_behind(self, output, tiers[t].is_residual);
    for (guint i = 0; i < inputs->len; i++)
      if (are_alike(self, inputs->pdata[i], output) == tiers[t].likeness)
        g_ptr_array_add(like, inputs->pdata[i]);
  }
  return like;
}

static gboolean
has_like_input(BurinBypass *self, BurinValue *output, gboolean only_residual)
{
  g_autoptr(GPtrArray) like = dup_like_inputs(self, output, only_residual);
  return like->len > 0;
}

static void
describe(BurinBypass *self, BurinValue *value, GString *text)
{
  g_string_append_printf(text, "%s“%s” ", text->len ? ", " : "", burin_value_get_name(value));
  burin_type_append(get_type(self, value), text);
}

static gboolean
refuse_unlike(BurinBypass *self, BurinValue *output, GError **error)
{
  g_autoptr(GPtrArray) inputs = dup_inputs_behind(self, output, FALSE);
  g_autoptr(GString) given = g_string_new(NULL), taken = g_string_new(NULL);
  describe(self, output, given);
  for (guint i = 0; i < inputs->len; i++)
    describe(self, inputs->pdata[i], taken);
  if (inputs->len == 0)
    return burin_fail(error, _("it gives %s, and has no input to join that to"), given->str);
  return burin_fail(error, _("it gives %s, and no input is sure to have that type and shape: %s"),
                    given->str, taken->str);
}

static gboolean
add_join(BurinBypass *self, BurinValue *output, BurinValue *input, GError **error)
{
  const BurinType *type = get_type(self, output);
  BurinNode *producer = burin_value_get_producer(output);
  if (type && burin_dtype_is_integer(type->dtype) &&
      (burin_node_is(producer, "QuantizeLinear") ||
       strstr(burin_node_get_op_type(producer), "QLinear") ||
       g_str_equal(burin_node_get_op_type(producer), "QGemm")))
    return burin_fail(error, _("“%s” is quantised with a scale of its own, which “%s” lacks"),
                      burin_value_get_name(output), burin_value_get_name(input));
  /* As where a scope ends in the sum and the normalisation that the next layer starts with. */
  for (guint i = 0; !self->entry_sum && goes_on(self, output) && i < self->joins->len; i++) {
    BurinJoin other = g_array_index(self->joins, BurinJoin, i);
    if (other.input == input && goes_on(self, other.output))
      return burin_fail(error, _("“%s” and “%s” differ, and both would be joined to “%s”"),
                        burin_value_get_name(other.output), burin_value_get_name(output),
                        burin_value_get_name(input));
  }
  g_array_append_val(self->joins, ((BurinJoin){output, input}));
  claim_results(self, input);
  return TRUE;
}

/* A value that every layer adds in, as a conditioning is, lies on a residual way too. The stream is
 * then another like input, which nothing but this scope carries on. */
static BurinValue *
find_stranded_input(BurinBypass *self, BurinValue *output, BurinValue *chosen)
{
  g_autoptr(GPtrArray) inputs = dup_inputs_behind(self, output, FALSE);
  for (guint i = 0; i < inputs->len && goes_on(self, chosen); i++) {
    BurinValue *input = inputs->pdata[i];
    if (burin_value_get_producer(input) && !goes_on(self, input) &&
        are_alike(self, input, output) == BURIN_YES)
      return input;
  }
  return NULL;
}

static gboolean
join(BurinBypass *self, BurinValue *output, GError **error)
{
  g_autoptr(GPtrArray) like = dup_like_inputs(self, output, FALSE);
  if (like->len == 0)
    return refuse_unlike(self, output, error);
  BurinValue *stranded = find_stranded_input(self, output, like->pdata[0]);
  if (stranded)
    g_ptr_array_add(like, stranded);
  if (like->len > 1)
    return burin_fail(error, _("its output “%s” could be joined to “%s” or to “%s”"),
                      burin_value_get_name(output), burin_value_get_name(like->pdata[0]),
                      burin_value_get_name(like->pdata[1]));
  return add_join(self, output, like->pdata[0], error);
}

/* The operand of @sum that a residual way leads to, if there is just one. */
static BurinValue *
find_residual_operand(BurinBypass *self, BurinNode *sum)
{
  BurinValue *first = burin_node_get_input(sum, 0), *second = burin_node_get_input(sum, 1);
  gboolean is_first = has_like_input(self, first, TRUE);
  return is_first == has_like_input(self, second, TRUE) ? NULL : is_first ? first : second;
}

static gboolean
is_normalised(BurinValue *value)
{
  return burin_value_get_producer_index(value) != SUM_OUTPUT &&
         g_str_has_suffix(burin_node_get_op_type(burin_value_get_producer(value)), "Normalization");
}

static gboolean
join_through_sum(BurinBypass *self, BurinValue *residual, GError **error)
{
  g_autoptr(GPtrArray) like = dup_like_inputs(self, residual, TRUE);
  self->entry_sum = find_pending_sum(self, like->pdata[0], self->inputs, TRUE);
  if (!self->entry_sum || !g_str_equal(burin_node_get_op_type(self->entry_sum),
                                       burin_node_get_op_type(self->exit_sum))) {
    self->entry_sum = NULL;
    return join(self, residual, error);
  }
  for (guint slot = 0; slot < 2; slot++)
    if (!add_join(self, burin_node_get_input(self->exit_sum, slot),
                  burin_node_get_input(self->entry_sum, slot), error))
      return FALSE;
  return TRUE;
}

/* Of those that go on, the one with the most work behind it. Where all leave the model, one on a
 * residual way is no cache. */
static BurinValue *
find_main_output(BurinBypass *self)
{
  BurinValue *best = NULL;
  gint64 best_score = -1;
  for (guint i = 0; i < self->outputs->len; i++) {
    BurinValue *output = self->outputs->pdata[i];
    g_autoptr(GHashTable) sources = dup_sources(self, output, FALSE);
    g_autoptr(GPtrArray) inputs = dup_inputs_behind(self, output, FALSE);
    gint64 rank = inputs->len == 0                                              ? 0
                  : goes_on(self, output) || has_like_input(self, output, TRUE) ? 2
                                                                                : 1;
    gint64 score = rank * G_MAXINT + g_hash_table_size(sources);
    if (score > best_score) {
      best = output;
      best_score = score;
    }
  }
  return best;
}

static gboolean
is_joined(BurinBypass *self, BurinValue *output)
{
  for (guint i = 0; i < self->joins->len; i++)
    if (g_array_index(self->joins, BurinJoin, i).output == output)
      return TRUE;
  return self->exit_sum && (output == burin_node_get_input(self->exit_sum, 0) ||
                            output == burin_node_get_input(self->exit_sum, 1));
}

static gboolean
has_learnt_weights(BurinBypass *self, BurinValue *output)
{
  g_autoptr(GHashTable) sources = dup_sources(self, output, FALSE);
  GHashTableIter iter;
  g_hash_table_iter_init(&iter, sources);
  for (gpointer value; g_hash_table_iter_next(&iter, &value, NULL);) {
    BurinNode *node = burin_value_get_producer(value);
    if (!is_inside(self, node))
      continue;
    BurinValue *operand = burin_node_get_input(node, 1);
    BurinWeight *weight = operand ? burin_value_find_weight(operand) : NULL;
    if (weight && burin_weight_get_count(weight) > 1 &&
        (burin_dtype_is_float(burin_weight_get_dtype(weight)) ||
         burin_dtype_bits(burin_weight_get_dtype(weight)) <= 8))
      return TRUE;
  }
  return FALSE;
}

/* A mask that a layer prepares for itself and for the later ones may look like its input too. */
static gboolean
is_other_stream(BurinBypass *self, BurinValue *output, GHashTable *behind_main)
{
  return has_like_input(self, output, FALSE) &&
         (!g_hash_table_contains(behind_main, output) || has_learnt_weights(self, output));
}

static gboolean
reads_own_input(BurinBypass *self, BurinValue *output)
{
  g_autoptr(GPtrArray) like = dup_like_inputs(self, output, TRUE);
  for (guint i = 0; i < self->joins->len; i++)
    if (g_ptr_array_find(like, g_array_index(self->joins, BurinJoin, i).input, NULL))
      return TRUE;
  return FALSE;
}

static gboolean
sort_other_outputs(BurinBypass *self, BurinValue *main_output, GError **error)
{
  g_autoptr(GHashTable) behind_main = dup_sources(self, main_output, FALSE);
  /* Each new stream makes more values the scope's own. */
  for (guint n_joins = 0; n_joins < self->joins->len;) {
    n_joins = self->joins->len;
    for (guint i = 0; i < self->outputs->len; i++) {
      BurinValue *output = self->outputs->pdata[i];
      if (is_joined(self, output))
        continue;
      gboolean is_own = g_hash_table_contains(self->own, output);
      gboolean is_stream = goes_on(self, output)
                               ? is_own || is_other_stream(self, output, behind_main)
                               : reads_own_input(self, output);
      if (is_stream && !join(self, output, error))
        return FALSE;
    }
  }
  for (guint i = 0; i < self->outputs->len; i++) {
    BurinValue *output = self->outputs->pdata[i];
    if (!is_joined(self, output) && !goes_on(self, output))
      g_ptr_array_add(self->side_outputs, output);
  }
  return TRUE;
}

gboolean
burin_bypass_pair(BurinBypass *self, GError **error)
{
  find_edge(self);
  BurinValue *output = find_main_output(self);
  if (!output)
    return TRUE;
  BurinNode *sum = find_pending_sum(self, output, self->outputs, FALSE);
  BurinValue *residual = sum ? find_residual_operand(self, sum) : NULL;
  /* A layer that normalises after each sum ends in such a node, and does not start with one. */
  if (residual && burin_node_is_skip_norm(sum) && is_normalised(residual)) {
    if (!burin_node_is_stray(sum) || burin_node_get_graph(sum) != self->graph)
      return burin_fail(error, _("its last sum is in %s, which belongs to another scope"),
                        burin_node_get_label(sum));
    g_hash_table_add(self->nodes, sum);
    return burin_bypass_pair(self, error);
  }
  if (sum && !residual)
    return burin_fail(error, _("%s adds two of its outputs, and neither is clearly its input"),
                      burin_node_get_label(sum));
  self->exit_sum = sum;
  return (sum ? join_through_sum(self, residual, error) : join(self, output, error)) &&
         sort_other_outputs(self, output, error);
}
