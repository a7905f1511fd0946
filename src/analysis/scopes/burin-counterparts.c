/* Pairs the nodes of two layers: first those with a telling name, then those whose whole
 * surroundings agree, then those that are the only ones of their kind, and from each of these on
 * along the edges. */
#include "analysis/scopes/burin-counterparts.h"

#include "analysis/scopes/burin-scopes-private.h"

#define join burin_fingerprint_join
#define MAX_RADIUS 3

struct _BurinCounterparts {
  GHashTable *found; /* object -> its counterpart, or NULL */
  GPtrArray *differing;
};

typedef struct {
  BurinNodeFlow *flow;
  int *partners; /* by box: one of the other side, or -1 */
} Side;

/* With all that leads to each box, and all that follows from it. */
static guint64 *
dup_whole_prints(const BurinNodeFlow *flow)
{
  guint64 *prints = burin_node_flow_dup_ancestries(flow, NULL);

  burin_node_flow_add_descendants(flow, prints);
  return prints;
}

/* With its neighbours up to @radius edges away. Below radius 0, the operator alone. */
static guint64 *
dup_near_prints(const BurinNodeFlow *flow, int radius)
{
  guint n = flow->boxes->len;
  guint64 *prints = g_new0(guint64, n + 1);

  for (guint i = 0; i < n; i++)
    prints[i] = radius < 0 ? burin_flow_box(flow, i)->op : burin_flow_box(flow, i)->detail;
  for (; radius > 0; radius--) {
    g_autofree guint64 *before = g_memdup2(prints, (n + 1) * sizeof *prints);

    for (guint i = 0; i < n; i++) {
      const BurinFlowBox *box = burin_flow_box(flow, i);

      for (guint r = 0; r < box->n_reads; r++) {
        const BurinFlowRead *read = burin_flow_read(flow, box, r);

        if (read->producer < 0)
          continue;
        prints[i] += join(before[read->producer], 2 * (gint64)read->slot);
        prints[read->producer] += join(before[i], 2 * (gint64)read->slot + 1);
      }
    }
  }
  return prints;
}

/* Pairs the two, and then what they read in the same slots, as far as the operators agree. */
static void
pair_up(Side sides[2], int first, int second)
{
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int));

  sides[0].partners[first] = second;
  sides[1].partners[second] = first;
  g_array_append_val(pending, first);
  for (guint next = 0; next < pending->len; next++) {
    int index = g_array_index(pending, int, next);
    const BurinFlowBox *a = burin_flow_box(sides[0].flow, index);
    const BurinFlowBox *b = burin_flow_box(sides[1].flow, sides[0].partners[index]);

    for (guint r = 0; r < MIN(a->n_reads, b->n_reads); r++) {
      const BurinFlowRead *x = burin_flow_read(sides[0].flow, a, r);
      const BurinFlowRead *y = burin_flow_read(sides[1].flow, b, r);

      if (x->slot != y->slot || x->producer < 0 || y->producer < 0 ||
          sides[0].partners[x->producer] >= 0 || sides[1].partners[y->producer] >= 0 ||
          burin_flow_box(sides[0].flow, x->producer)->detail !=
              burin_flow_box(sides[1].flow, y->producer)->detail)
        continue;
      sides[0].partners[x->producer] = y->producer;
      sides[1].partners[y->producer] = x->producer;
      g_array_append_val(pending, x->producer);
    }
  }
}

/* print -> the boxes without a partner that have it, in their order. */
static GHashTable *
dup_singles(const Side *side, guint64 *prints)
{
  GHashTable *singles =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);

  for (guint i = 0; i < side->flow->boxes->len; i++) {
    if (side->partners[i] >= 0)
      continue;
    if (!g_hash_table_contains(singles, &prints[i]))
      g_hash_table_insert(singles, &prints[i], g_queue_new());
    g_queue_push_tail(g_hash_table_lookup(singles, &prints[i]), GUINT_TO_POINTER(i));
  }
  return singles;
}

/* Several with one print are paired in their order if @are_whole, as nothing else sets them apart.
 */
static void
pair_by_prints(Side sides[2], guint64 *first_prints, guint64 *second_prints, gboolean are_whole)
{
  g_autoptr(GHashTable) firsts = dup_singles(&sides[0], first_prints);
  g_autoptr(GHashTable) seconds = dup_singles(&sides[1], second_prints);

  for (int i = sides[0].flow->boxes->len - 1; i >= 0; i--) {
    GQueue *own = g_hash_table_lookup(firsts, &first_prints[i]);
    GQueue *others = g_hash_table_lookup(seconds, &first_prints[i]);

    if (sides[0].partners[i] >= 0 || others == NULL ||
        (!are_whole && (own->length != 1 || others->length != 1)))
      continue;
    while (others->length > 0 && sides[0].partners[i] < 0) {
      int other = GPOINTER_TO_INT(g_queue_pop_tail(others));

      if (sides[1].partners[other] < 0)
        pair_up(sides, i, other);
    }
  }
}

/* With the partners of its neighbours, which tell twins apart once those have been paired. */
static guint64 *
dup_anchored_prints(const Side *side, gboolean is_first)
{
  guint64 *prints = dup_near_prints(side->flow, -1);

  for (guint i = 0; i < side->flow->boxes->len; i++) {
    const BurinFlowBox *box = burin_flow_box(side->flow, i);

    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(side->flow, box, r)->producer;

      if (producer >= 0 && side->partners[producer] >= 0)
        prints[i] += join(is_first ? producer : side->partners[producer], 0);
      if (producer >= 0 && side->partners[i] >= 0)
        prints[producer] += join(is_first ? (int)i : side->partners[i], r + 1);
    }
  }
  return prints;
}

/* Of its operator and its name, without the numbers that exporters count up. */
static guint64 *
dup_name_prints(const BurinNodeFlow *flow)
{
  guint64 *prints = g_new0(guint64, flow->boxes->len + 1);

  for (guint i = 0; i < flow->boxes->len; i++) {
    prints[i] = burin_flow_box(flow, i)->op;
    for (const char *at = burin_node_get_name(burin_flow_box(flow, i)->node); *at != '\0'; at++)
      if (!g_ascii_isdigit(*at))
        prints[i] = join(prints[i], *at);
  }
  return prints;
}

/* A name that each layer has once, such as "gate", says more than any likeness of twins. */
static void
pair_by_names(Side sides[2])
{
  g_autofree guint64 *first = dup_name_prints(sides[0].flow);
  g_autofree guint64 *second = dup_name_prints(sides[1].flow);
  g_autoptr(GHashTable) firsts = dup_singles(&sides[0], first);
  g_autoptr(GHashTable) seconds = dup_singles(&sides[1], second);

  for (guint i = 0; i < sides[0].flow->boxes->len; i++) {
    GQueue *own = g_hash_table_lookup(firsts, &first[i]);
    GQueue *others = g_hash_table_lookup(seconds, &first[i]);

    if (own->length != 1 || others == NULL || others->length != 1)
      continue;
    sides[0].partners[i] = GPOINTER_TO_INT(g_queue_peek_head(others));
    sides[1].partners[sides[0].partners[i]] = i;
  }
}

static void
pair_boxes(Side sides[2])
{
  pair_by_names(sides);

  g_autofree guint64 *first_whole = dup_whole_prints(sides[0].flow);
  g_autofree guint64 *second_whole = dup_whole_prints(sides[1].flow);

  pair_by_prints(sides, first_whole, second_whole, TRUE);
  for (int radius = MAX_RADIUS; radius >= -1; radius--) {
    g_autofree guint64 *first = dup_near_prints(sides[0].flow, radius);
    g_autofree guint64 *second = dup_near_prints(sides[1].flow, radius);

    pair_by_prints(sides, first, second, FALSE);

    g_autofree guint64 *first_anchored = dup_anchored_prints(&sides[0], TRUE);
    g_autofree guint64 *second_anchored = dup_anchored_prints(&sides[1], FALSE);

    pair_by_prints(sides, first_anchored, second_anchored, FALSE);
  }
}

/* @b is NULL where the other layer has nothing. An object that gets two answers gets none. */
static void
record(BurinCounterparts *self, gpointer a, gpointer b, GHashTable *ambiguous)
{
  gpointer earlier = g_hash_table_lookup(self->found, a);

  if (a == NULL || (b == NULL && earlier != NULL))
    return;
  if (earlier != NULL && earlier != b)
    g_hash_table_add(ambiguous, a);
  g_hash_table_insert(self->found, a, g_hash_table_contains(ambiguous, a) ? NULL : b);
}

static void record_node(BurinCounterparts *self, BurinNode *a, BurinNode *b, GHashTable *ambiguous);

/* Bodies are paired node by node, and only if all their operators agree. */
static void
record_graph(BurinCounterparts *self, BurinGraph *a, BurinGraph *b, GHashTable *ambiguous)
{
  BurinList *nodes = burin_graph_get_nodes(a);
  BurinList *others = b != NULL ? burin_graph_get_nodes(b) : NULL;
  gboolean agree = others != NULL && burin_list_length(nodes) == burin_list_length(others);

  for (guint i = 0; agree && i < burin_list_length(nodes); i++)
    agree = g_str_equal(burin_node_get_op_type(burin_list_at(nodes, i)),
                        burin_node_get_op_type(burin_list_at(others, i)));
  record(self, a, agree ? b : NULL, ambiguous);
  for (guint i = 0; i < burin_list_length(nodes); i++)
    record_node(self, burin_list_at(nodes, i), agree ? burin_list_at(others, i) : NULL, ambiguous);
}

static void
record_constant(BurinCounterparts *self, BurinValue *a, BurinValue *b, GHashTable *ambiguous)
{
  BurinValue *first = burin_value_find_constant(a);
  BurinValue *second = burin_value_find_constant(b);

  record(self, a, second != NULL ? b : NULL, ambiguous);
  if (first != a)
    record(self, first, second, ambiguous);
  record(self, burin_value_get_producer(first),
         second != NULL ? burin_value_get_producer(second) : NULL, ambiguous);
}

/* Whether the two have their operands in the same slots. Else "the first input" means another thing
 * in each, and no edit that is right for one is safe for the other. */
static gboolean
have_same_slots(BurinCounterparts *self, BurinNode *a, BurinNode *b)
{
  for (guint i = 0; i < MIN(burin_node_get_n_inputs(a), burin_node_get_n_inputs(b)); i++) {
    BurinValue *own = burin_node_get_input(a, i);
    BurinValue *other = burin_node_get_input(b, i);
    BurinValue *expected = own != NULL ? g_hash_table_lookup(self->found, own) : NULL;

    if (own == NULL || other == NULL)
      continue;
    if ((burin_value_find_constant(own) == NULL) != (burin_value_find_constant(other) == NULL))
      return FALSE;
    for (guint slot = 0; expected != NULL && expected != other && slot < burin_node_get_n_inputs(b);
         slot++)
      if (burin_node_get_input(b, slot) == expected)
        return FALSE;
  }
  return TRUE;
}

/* Nodes come in the order of flow, so an input whose producer is not known comes from outside. */
static void
record_node(BurinCounterparts *self, BurinNode *a, BurinNode *b, GHashTable *ambiguous)
{
  BurinGraph *graph;

  for (guint i = 0; i < burin_node_get_n_outputs(a); i++)
    record(self, burin_node_get_output(a, i), b != NULL ? burin_node_get_output(b, i) : NULL,
           ambiguous);
  if (b != NULL && !have_same_slots(self, a, b))
    b = NULL;
  record(self, a, b, ambiguous);
  for (guint i = 0; i < burin_node_get_n_inputs(a); i++) {
    BurinValue *input = burin_node_get_input(a, i);
    BurinValue *other = b != NULL ? burin_node_get_input(b, i) : NULL;

    if (burin_value_find_constant(input) != NULL)
      record_constant(self, input, other, ambiguous);
    else if (input != NULL && !g_hash_table_contains(self->found, burin_value_get_producer(input)))
      record(self, input, other, ambiguous);
  }
  for (guint i = 0; (graph = burin_node_get_subgraph(a, i)) != NULL; i++)
    record_graph(self, graph, b != NULL ? burin_node_get_subgraph(b, i) : NULL, ambiguous);
}

static gboolean
differs(const Side sides[2], int index)
{
  const BurinFlowBox *a = burin_flow_box(sides[0].flow, index);

  if (sides[0].partners[index] < 0)
    return TRUE;

  const BurinFlowBox *b = burin_flow_box(sides[1].flow, sides[0].partners[index]);

  if (a->detail != b->detail || a->n_reads != b->n_reads)
    return TRUE;
  for (guint r = 0; r < a->n_reads; r++) {
    int own = burin_flow_read(sides[0].flow, a, r)->producer;
    int other = burin_flow_read(sides[1].flow, b, r)->producer;

    /* Behind a node that only this layer has, that node is the difference. */
    if (own >= 0 ? sides[0].partners[own] >= 0 && sides[0].partners[own] != other : other >= 0)
      return TRUE;
  }
  return FALSE;
}

/* For layers that differ although their nodes and wires agree: in a number, or in what they share.
 */
static gboolean
differs_slightly(const Side sides[2], int index, GHashTable *other_reads)
{
  const BurinFlowBox *a = burin_flow_box(sides[0].flow, index);
  const BurinFlowBox *b = burin_flow_box(sides[1].flow, sides[0].partners[index]);

  for (guint r = 0; r < a->n_reads; r++) {
    const BurinFlowRead *own = burin_flow_read(sides[0].flow, a, r);
    BurinValue *other = burin_flow_read(sides[1].flow, b, r)->value;

    if (own->producer < 0 && own->value != other && g_hash_table_contains(other_reads, other))
      return TRUE;
  }
  return a->scalars != b->scalars;
}

/* The values that @layer reads from outside, and that a third layer of its fold reads as well. */
static GHashTable *
dup_shared_reads(BurinScopes *scopes, const BurinScope *layer, const BurinNodeFlow *flow)
{
  GHashTable *shared = g_hash_table_new(NULL, NULL);

  for (guint r = 0; r < flow->reads->len; r++) {
    const BurinFlowRead *read = &g_array_index(flow->reads, BurinFlowRead, r);

    if (read->producer < 0 &&
        burin_scopes_count_reading_layers(scopes, layer->parent, read->value) > 1)
      g_hash_table_add(shared, read->value);
  }
  return shared;
}

static void
find_differing(BurinCounterparts *self, BurinScopes *scopes, const BurinScope *to,
               const Side sides[2])
{
  guint n = sides[0].flow->boxes->len;

  for (guint i = 0; i < n; i++)
    if (differs(sides, i))
      g_ptr_array_add(self->differing, burin_flow_box(sides[0].flow, i)->node);
  if (self->differing->len > 0 || n != sides[1].flow->boxes->len)
    return;

  g_autoptr(GHashTable) shared = dup_shared_reads(scopes, to, sides[1].flow);

  for (guint i = 0; i < n; i++)
    if (differs_slightly(sides, i, shared))
      g_ptr_array_add(self->differing, burin_flow_box(sides[0].flow, i)->node);
}

static int *
new_partners(const BurinNodeFlow *flow)
{
  return memset(g_new(int, flow->boxes->len + 1), 0xff, (flow->boxes->len + 1) * sizeof(int));
}

BurinCounterparts *
burin_counterparts_new(BurinScopes *scopes, const BurinScope *from, const BurinScope *to)
{
  BurinCounterparts *self = g_new0(BurinCounterparts, 1);
  g_autoptr(BurinNodeFlow) first = burin_node_flow_new_part(scopes->flow, from->nodes);
  g_autoptr(BurinNodeFlow) second = burin_node_flow_new_part(scopes->flow, to->nodes);
  g_autofree int *first_partners = new_partners(first);
  g_autofree int *second_partners = new_partners(second);
  g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL);
  Side sides[2] = {{first, first_partners}, {second, second_partners}};

  self->found = g_hash_table_new(NULL, NULL);
  self->differing = g_ptr_array_new();
  pair_boxes(sides);
  for (guint i = 0; i < first->boxes->len; i++) {
    int partner = first_partners[i];

    record_node(self, burin_flow_box(first, i)->node,
                partner >= 0 ? burin_flow_box(second, partner)->node : NULL, ambiguous);
  }
  if (from->variant != to->variant)
    find_differing(self, scopes, to, sides);
  return self;
}

void
burin_counterparts_free(BurinCounterparts *self)
{
  g_hash_table_unref(self->found);
  g_ptr_array_unref(self->differing);
  g_free(self);
}

gboolean
burin_counterparts_knows(BurinCounterparts *self, gpointer object)
{
  return g_hash_table_contains(self->found, object);
}

gpointer
burin_counterparts_find(BurinCounterparts *self, gpointer object)
{
  return g_hash_table_lookup(self->found, object);
}

GPtrArray *
burin_counterparts_get_differing(BurinCounterparts *self)
{
  return self->differing;
}
