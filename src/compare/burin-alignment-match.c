/* Pairs nodes, from the surest evidence to the weakest. Each pair then spreads to its neighbours.
 */

#include "compare/burin-alignment-private.h"

/* How far to look past nodes that only one side has, and how many to weigh there. */
#define LONGEST_GAP 6
#define MOST_CANDIDATES 24
/* Readers of one value are weighed against this many of the other side's, in order. */
#define MOST_RIVALS 64

typedef struct {
  BurinAlignment *alignment;
  BurinGraph *graphs[2];
  GPtrArray *fresh; /* paired nodes and values of the first graph, whose neighbours are next */
} Matcher;

gpointer
burin_alignment_get_partner(const BurinAlignment *self, int side, gpointer object)
{
  guint id = object != NULL ? self->partners[side][burin_object_get_id(object)] : 0;
  return id != 0 ? burin_model_lookup(self->models[!side], id) : NULL;
}

gboolean
burin_alignment_pair(BurinAlignment *self, gpointer first, gpointer second)
{
  if (first == NULL || second == NULL || self->partners[BURIN_FIRST][burin_object_get_id(first)] ||
      self->partners[BURIN_SECOND][burin_object_get_id(second)])
    return FALSE;
  self->partners[BURIN_FIRST][burin_object_get_id(first)] = burin_object_get_id(second);
  self->partners[BURIN_SECOND][burin_object_get_id(second)] = burin_object_get_id(first);
  return TRUE;
}

static gboolean
is_free(Matcher *self, int side, BurinNode *node)
{
  return node != NULL && burin_node_get_graph(node) == self->graphs[side] &&
         self->alignment->partners[side][burin_object_get_id(node)] == 0;
}

static gboolean
pair_nodes(Matcher *self, BurinNode *a, BurinNode *b)
{
  if (!is_free(self, BURIN_FIRST, a) || !is_free(self, BURIN_SECOND, b))
    return FALSE;
  burin_alignment_pair(self->alignment, a, b);
  g_ptr_array_add(self->fresh, a);
  for (guint i = 0; i < burin_node_get_n_outputs(a); i++)
    if (burin_alignment_pair(self->alignment, burin_node_get_output(a, i),
                             burin_node_get_output(b, i)))
      g_ptr_array_add(self->fresh, burin_node_get_output(a, i));
  return TRUE;
}

static gboolean
is_same_operator(BurinNode *a, BurinNode *b)
{
  return a != NULL && b != NULL &&
         g_str_equal(burin_node_get_op_type(a), burin_node_get_op_type(b)) &&
         g_str_equal(burin_node_get_domain(a), burin_node_get_domain(b));
}

static BurinNode *
producer_of(BurinValue *value)
{
  return value != NULL ? burin_value_get_producer(value) : NULL;
}

/* Large weights are told apart by their shapes alone here, which needs no reading. */
static int
rate_weights(BurinWeight *a, BurinWeight *b)
{
  if (a == NULL || b == NULL ||
      !burin_type_equal(burin_weight_get_tensor_type(a), burin_weight_get_tensor_type(b)))
    return 0;
  return burin_weight_get_count(a) <= 64 && burin_weight_equal(a, b) ? 2 : 1;
}

static int
rate_attributes(BurinNode *a, BurinNode *b)
{
  int score = 0;
  for (guint i = 0; i < burin_node_get_n_attributes(a); i++) {
    BurinAttribute *own = burin_node_get_attribute(a, i);
    BurinAttribute *other = burin_node_find_attribute(b, burin_attribute_get_name(own));
    if (other != NULL && burin_attribute_get_weight(own, 0) != NULL)
      score +=
          rate_weights(burin_attribute_get_weight(own, 0), burin_attribute_get_weight(other, 0));
    else if (other != NULL)
      score += burin_attribute_equal(own, other);
  }
  return score;
}

/* The operators downstream, a few nodes deep and in any order. */
static guint
hash_readers(BurinNode *node, int depth)
{
  guint hash = 0;
  BurinValue *output = burin_node_get_output(node, 0);
  guint n_uses = output != NULL && depth > 0 ? burin_value_get_n_uses(output) : 0;
  for (guint i = 0; n_uses <= 4 && i < n_uses; i++) {
    const BurinUse *use = &burin_value_get_uses(output)[i];
    if (use->node != NULL)
      hash += (hash_readers(use->node, depth - 1) + use->index) * 2654435761u >> 3;
  }
  return hash ^ g_str_hash(burin_node_get_op_type(node));
}

static int
rate(Matcher *self, BurinNode *a, BurinNode *b)
{
  int score = 1 + 2 * rate_attributes(a, b) + 2 * (hash_readers(a, 6) == hash_readers(b, 6)) +
              g_str_equal(burin_node_get_label(a), burin_node_get_label(b));
  for (guint i = 0; i < burin_node_get_n_inputs(a); i++) {
    BurinValue *own = burin_node_get_input(a, i), *other = burin_node_get_input(b, i);
    if (own == NULL || other == NULL)
      continue;
    if (burin_alignment_get_partner(self->alignment, BURIN_FIRST, own) == other)
      score += 8;
    else if (is_same_operator(producer_of(own), producer_of(other)))
      score += 2 + 2 * rate_attributes(producer_of(own), producer_of(other));
    else
      score += 2 * rate_weights(burin_value_get_weight(own), burin_value_get_weight(other));
  }
  return score;
}

static int
compare_ids(gconstpointer a, gconstpointer b)
{
  return (int)burin_object_get_id(*(gpointer *)a) - (int)burin_object_get_id(*(gpointer *)b);
}

static void
add_free_readers(Matcher *self, int side, BurinValue *value, GPtrArray *nodes)
{
  for (guint i = 0; value != NULL && i < burin_value_get_n_uses(value); i++)
    if (is_free(self, side, burin_value_get_uses(value)[i].node))
      g_ptr_array_add(nodes, burin_value_get_uses(value)[i].node);
}

/* Whether every computed input has a partner, so that nothing more can be learnt by waiting. */
static gboolean
is_ready(Matcher *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinNode *producer = producer_of(burin_node_get_input(node, i));
    if (is_free(self, BURIN_FIRST, producer) && burin_node_get_n_inputs(producer) > 0 &&
        !burin_node_is(producer, "Identity"))
      return FALSE;
  }
  return TRUE;
}

static void
pair_best(Matcher *self, BurinNode *node, GPtrArray *rivals)
{
  BurinNode *best = NULL;
  int best_score = 0;
  for (guint i = 0, n_rated = 0; i < rivals->len && n_rated < MOST_RIVALS; i++) {
    if (!is_free(self, BURIN_SECOND, rivals->pdata[i]) || !is_same_operator(node, rivals->pdata[i]))
      continue;
    int score = rate(self, node, rivals->pdata[i]);
    best = score > best_score ? rivals->pdata[i] : best;
    best_score = MAX(score, best_score);
    n_rated++;
  }
  pair_nodes(self, node, best);
}

static void
spread_to_readers(Matcher *self, BurinValue *value)
{
  g_autoptr(GPtrArray) own = g_ptr_array_new();
  g_autoptr(GPtrArray) rivals = g_ptr_array_new();
  add_free_readers(self, BURIN_FIRST, value, own);
  if (own->len == 0)
    return;
  add_free_readers(self, BURIN_SECOND,
                   burin_alignment_get_partner(self->alignment, BURIN_FIRST, value), rivals);
  g_ptr_array_sort(own, compare_ids);
  g_ptr_array_sort(rivals, compare_ids);
  for (guint i = 0; i < own->len; i++)
    if ((own->len == 1 && rivals->len == 1) || is_ready(self, own->pdata[i]))
      pair_best(self, own->pdata[i], rivals);
}

static void
pair_producers(Matcher *self, BurinValue *a, BurinValue *b)
{
  if (is_same_operator(producer_of(a), producer_of(b)))
    pair_nodes(self, producer_of(a), producer_of(b));
}

static void
spread(Matcher *self)
{
  for (guint next = 0; next < self->fresh->len; next++) {
    gpointer own = self->fresh->pdata[next];
    if (BURIN_IS_VALUE(own)) {
      spread_to_readers(self, own);
      continue;
    }
    BurinNode *other = burin_alignment_get_partner(self->alignment, BURIN_FIRST, own);
    for (guint i = 0; i < burin_node_get_n_inputs(own); i++)
      pair_producers(self, burin_node_get_input(own, i), burin_node_get_input(other, i));
  }
  g_ptr_array_set_size(self->fresh, 0);
}

/* The free nodes downstream of a value, the nearest first. */
static GPtrArray *
find_candidates(Matcher *self, int side, BurinValue *value)
{
  GPtrArray *nodes = g_ptr_array_new();
  add_free_readers(self, side, value, nodes);
  g_ptr_array_sort(nodes, compare_ids);
  for (guint gap = 0, i = 0; gap < LONGEST_GAP; gap++)
    for (guint end = nodes->len; i < end && nodes->len < MOST_CANDIDATES; i++)
      add_free_readers(self, side, burin_node_get_output(nodes->pdata[i], 0), nodes);
  return nodes;
}

static gboolean
bridge_gap(Matcher *self, BurinValue *value)
{
  BurinValue *other = burin_alignment_get_partner(self->alignment, BURIN_FIRST, value);
  if (other == NULL)
    return FALSE;
  g_autoptr(GPtrArray) own = find_candidates(self, BURIN_FIRST, value);
  g_autoptr(GPtrArray) rivals = find_candidates(self, BURIN_SECOND, other);
  for (guint i = 0; i < MIN(own->len, MOST_CANDIDATES) && self->fresh->len == 0; i++)
    pair_best(self, own->pdata[i], rivals);
  gboolean has_paired = self->fresh->len > 0;
  spread(self);
  return has_paired;
}

static void
bridge_gaps(Matcher *self)
{
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(self->graphs[BURIN_FIRST]))
    while (bridge_gap(self, burin_declaration_get_value(input)))
      ;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(self->graphs[BURIN_FIRST], NULL);
  for (guint i = 0; i < nodes->len; i++)
    for (guint j = 0; j < burin_node_get_n_outputs(nodes->pdata[i]); j++)
      while (bridge_gap(self, burin_node_get_output(nodes->pdata[i], j)))
        ;
}

/* A node that reads the same values as another, and is read by the same node, has replaced it. */
static void
pair_replacement(Matcher *self, BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);
  const BurinUse *use =
      output && burin_value_get_n_uses(output) ? burin_value_get_uses(output) : NULL;
  BurinNode *reader =
      use ? burin_alignment_get_partner(self->alignment, BURIN_FIRST, use->node) : NULL;
  BurinNode *other = reader != NULL ? producer_of(burin_node_get_input(reader, use->index)) : NULL;
  BurinValue *input =
      burin_alignment_get_partner(self->alignment, BURIN_FIRST, burin_node_get_input(node, 0));
  if (other != NULL && input != NULL && input == burin_node_get_input(other, 0))
    pair_nodes(self, node, other);
}

static BurinNode *
find_namesake(GHashTable *by_label, BurinNode *node)
{
  return node != NULL ? g_hash_table_lookup(by_label, burin_node_get_label(node)) : NULL;
}

/* Exporters number their nodes, so one name alone proves little: the same edge must be on both
 * sides. */
static void
pair_by_names(Matcher *self, GHashTable *by_label)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(self->graphs[BURIN_FIRST])) {
    BurinNode *other = find_namesake(by_label, node);
    for (guint i = 0; is_same_operator(node, other) && i < burin_node_get_n_inputs(node); i++) {
      BurinValue *a = burin_node_get_input(node, i), *b = burin_node_get_input(other, i);
      if (a != NULL && b != NULL && g_str_equal(burin_value_get_name(a), burin_value_get_name(b)) &&
          (producer_of(a) == producer_of(b) || is_same_operator(producer_of(a), producer_of(b))) &&
          !burin_node_is(producer_of(a), "Constant"))
        pair_nodes(self, node, other);
    }
  }
}

/* By name; the rest in order, if as many are left on both sides. */
static int *
match_entries(BurinList *first, BurinList *second)
{
  g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree guint8 *is_spoken_for = g_malloc0(burin_list_length(first) + 1);
  int *matches = g_new(int, burin_list_length(second) + 1), n_left = 0;
  for (guint i = burin_list_length(first); i-- > 0;) {
    BurinValue *value = burin_declaration_get_value(burin_list_at(first, i));
    g_hash_table_insert(places, (gpointer)burin_value_get_name(value), GUINT_TO_POINTER(i + 1));
    is_spoken_for[i] = burin_value_is_initializer(value);
    n_left += !is_spoken_for[i];
  }
  for (guint i = 0; i < burin_list_length(second); i++) {
    BurinValue *value = burin_declaration_get_value(burin_list_at(second, i));
    matches[i] = GPOINTER_TO_INT(g_hash_table_lookup(places, burin_value_get_name(value))) - 1;
    n_left -= matches[i] >= 0 ? !is_spoken_for[matches[i]] : !burin_value_is_initializer(value);
    if (matches[i] >= 0)
      is_spoken_for[matches[i]] = TRUE;
  }
  for (guint i = 0, next = 0; n_left == 0 && i < burin_list_length(second); i++) {
    if (matches[i] >= 0 ||
        burin_value_is_initializer(burin_declaration_get_value(burin_list_at(second, i))))
      continue;
    while (is_spoken_for[next])
      next++;
    matches[i] = (int)next++;
  }
  return matches;
}

int *
burin_graphs_match_outputs(BurinGraph *first, BurinGraph *second)
{
  return match_entries(burin_graph_get_outputs(first), burin_graph_get_outputs(second));
}

static void
pair_inputs(Matcher *self, BurinGraph *first, BurinGraph *second)
{
  g_autofree int *places =
      match_entries(burin_graph_get_inputs(first), burin_graph_get_inputs(second));
  for (guint i = 0; burin_graph_get_input(second, i) != NULL; i++) {
    BurinValue *input = burin_graph_get_input(first, places[i]);
    if (burin_alignment_pair(self->alignment, input, burin_graph_get_input(second, i)))
      g_ptr_array_add(self->fresh, input);
  }
}

static void
match_subgraphs(BurinAlignment *alignment, BurinNode *node)
{
  BurinNode *other = burin_alignment_get_partner(alignment, BURIN_FIRST, node);
  for (guint i = 0; other != NULL && i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *own = burin_node_get_attribute(node, i);
    BurinAttribute *theirs = burin_node_find_attribute(other, burin_attribute_get_name(own));
    for (guint j = 0;
         theirs && burin_attribute_get_graph(own, j) && burin_attribute_get_graph(theirs, j); j++)
      burin_alignment_match_graphs(alignment, burin_attribute_get_graph(own, j),
                                   burin_attribute_get_graph(theirs, j));
  }
}

void
burin_alignment_match_graphs(BurinAlignment *alignment, BurinGraph *first, BurinGraph *second)
{
  if (!burin_alignment_pair(alignment, first, second))
    return;
  g_autoptr(GPtrArray) fresh = g_ptr_array_new();
  Matcher self = {alignment, {first, second}, fresh};
  g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(second))
    g_hash_table_insert(by_label, (gpointer)burin_node_get_label(node), node);

  pair_inputs(&self, first, second);
  pair_by_names(&self, by_label);
  spread(&self);

  g_autofree int *places = burin_graphs_match_outputs(first, second);
  for (guint i = 0; burin_graph_get_output(second, i) != NULL; i++)
    pair_producers(&self, burin_graph_get_output(first, places[i]),
                   burin_graph_get_output(second, i));
  spread(&self);

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(first))
    if (is_same_operator(node, find_namesake(by_label, node)) && burin_node_get_n_inputs(node) > 0)
      pair_nodes(&self, node, find_namesake(by_label, node));
  spread(&self);
  bridge_gaps(&self);

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(first))
    if (!pair_nodes(&self, node, find_namesake(by_label, node)))
      pair_replacement(&self, node);
  spread(&self);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(first))
    match_subgraphs(alignment, node);
}
