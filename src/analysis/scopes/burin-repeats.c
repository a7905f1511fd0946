/* Finds repeated layers along a graph's spine, which is its path through the most weights.
 *
 * A node that comes once in each layer, such as the Softmax, is an anchor: its occurrences give the
 * layers' length. Each layer ends at the same place after its anchor, where the fewest edges pass
 * by. The nodes beside the spine then join the one layer that they serve. So neither the order in
 * the file counts, nor what a single layer has more or less. */
#include "analysis/scopes/burin-repeats.h"

#include <stdlib.h>

#define MATRIX_WEIGHT 1024 /* so that no detour through masks and shapes becomes the spine */
#define UNCUTTABLE (1 << 20)
#define MAX_ANCHORS 24
#define MAX_ENDINGS 6
#define MAX_WORK 2000000 /* nodes looked at in one round; long spines get fewer anchors */
#define HUB_READERS 4    /* the keys and values of two layers */
#define HUB_SPREAD 6     /* more matrices than one layer has in a row */
#define MAX_STEPS_BACK 16
#define MAX_ROUNDS 4
#define LEAST_SCORE 4 /* of a stack */
#define NOWHERE G_MAXINT

typedef struct {
  const BurinNodeFlow *flow;
  const int *units;
  int length;
  int *spine;     /* the box at each place */
  int *place_of;  /* by box; -1 beside the spine */
  int *after;     /* by box: the last place that it depends on, or -1 */
  int *first_fed; /* by box: the first and the last place at which its results join the spine */
  int *last_fed;
  int *passing;   /* by place: how much is cut by ending a layer there */
  int *counts;    /* by operator; all 0 between uses */
  GArray *layers; /* Stretch, with an empty one after each stack */
} Spine;

/* The places from @start up to, and without, @end. */
typedef struct {
  int start, end;
} Stretch;

/* Where a layer ends: at the n-th node of this operator from its anchor on, or at this distance. */
typedef struct {
  guint op;
  int nth;
  int distance;
} Ending;

static const BurinFlowBox *
box_at(const Spine *self, int place)
{
  return burin_flow_box(self->flow, self->spine[place]);
}

/* By box: whether products all along the graph read it, as they do an encoder's result. What comes
 * after such a box has a spine of its own. */
static guint8 *
dup_hubs(const BurinNodeFlow *flow)
{
  int n = flow->boxes->len;
  g_autofree int *heights = g_new0(int, n); /* the most matrices from there to the end */
  g_autofree int *lowest = g_new0(int, n);  /* the least and the most of its products' heights */
  g_autofree int *highest = g_new0(int, n);
  g_autofree int *n_products = g_new0(int, n);
  guint8 *hubs = g_new0(guint8, n);

  for (int i = n - 1; i >= 0; i--) {
    const BurinFlowBox *box = burin_flow_box(flow, i);

    hubs[i] = n_products[i] >= HUB_READERS && highest[i] - lowest[i] >= HUB_SPREAD;
    heights[i] += box->has_matrix;
    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(flow, box, r)->producer;

      if (producer < 0)
        continue;
      heights[producer] = MAX(heights[producer], heights[i]);
      if (!box->has_matrix)
        continue;
      lowest[producer] =
          n_products[producer]++ > 0 ? MIN(lowest[producer], heights[i]) : heights[i];
      highest[producer] = MAX(highest[producer], heights[i]);
    }
  }
  return hubs;
}

static gboolean
may_start_spine(const BurinNodeFlow *flow, const BurinFlowBox *box, const guint8 *hubs)
{
  for (guint r = 0; r < box->n_reads; r++) {
    int producer = burin_flow_read(flow, box, r)->producer;

    if (producer < 0 || hubs[producer])
      return TRUE;
  }
  return burin_node_is(box->node, "Shape");
}

static void
trace_spine(Spine *self)
{
  int n = self->flow->boxes->len;
  g_autofree gint64 *weights = g_new0(gint64, n);
  g_autofree int *previous = g_new0(int, n);
  g_autofree guint8 *hubs = dup_hubs(self->flow);
  int end = 0;

  for (int i = 0; i < n; i++) {
    const BurinFlowBox *box = burin_flow_box(self->flow, i);

    previous[i] = self->place_of[i] = -1;
    /* No data flows through a Shape. */
    for (guint r = 0; r < box->n_reads && !burin_node_is(box->node, "Shape"); r++) {
      int producer = burin_flow_read(self->flow, box, r)->producer;

      if (producer >= 0 && !hubs[producer] && weights[producer] > weights[i]) {
        weights[i] = weights[producer];
        previous[i] = producer;
      }
    }
    /* A weight that is dequantised or transposed is still a weight, and starts no spine. */
    if (previous[i] >= 0 || may_start_spine(self->flow, box, hubs))
      weights[i] += box->has_matrix ? MATRIX_WEIGHT : 1;
    if (weights[i] > weights[end])
      end = i;
  }
  for (int i = end; i >= 0; i = previous[i])
    self->length++;
  for (int i = end, place = self->length; i >= 0; i = previous[i]) {
    self->spine[--place] = i;
    self->place_of[i] = place;
  }
}

static void
relate_to_spine(Spine *self)
{
  int n = self->flow->boxes->len;

  for (int i = 0; i < n; i++) {
    const BurinFlowBox *box = burin_flow_box(self->flow, i);

    self->after[i] = self->last_fed[i] = self->place_of[i];
    self->first_fed[i] = self->place_of[i] >= 0 ? self->place_of[i] : NOWHERE;
    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(self->flow, box, r)->producer;

      if (producer >= 0)
        self->after[i] = MAX(self->after[i], self->after[producer]);
    }
  }
  for (int i = n - 1; i >= 0; i--) {
    const BurinFlowBox *box = burin_flow_box(self->flow, i);

    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(self->flow, box, r)->producer;

      if (producer < 0 || self->place_of[producer] >= 0)
        continue;
      self->first_fed[producer] = MIN(self->first_fed[producer], self->first_fed[i]);
      self->last_fed[producer] = MAX(self->last_fed[producer], self->last_fed[i]);
    }
  }
}

/* Each place whose result skips others counts once, however many later places it reaches. */
static void
count_passing(Spine *self)
{
  g_autofree int *reach = g_new0(int, self->length);
  g_autofree int *unit_seen = g_new0(int, self->flow->boxes->len); /* its latest place + 1 */

  for (int place = 0; place < self->length; place++) {
    const BurinFlowBox *box = box_at(self, place);
    int unit = self->units[self->spine[place]];

    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(self->flow, box, r)->producer;

      if (producer >= 0 && self->after[producer] >= 0)
        reach[self->after[producer]] = place;
    }
    if (unit >= 0 && unit_seen[unit] > 0)
      for (int inside = unit_seen[unit] - 1; inside < place; inside++)
        self->passing[inside] = UNCUTTABLE;
    if (unit >= 0)
      unit_seen[unit] = place + 1;
  }

  g_autofree int *changes = g_new0(int, self->length + 1);
  int open = 0;

  for (int place = 0; place < self->length; place++) {
    if (reach[place] > place + 1) {
      changes[place + 1]++;
      changes[reach[place]]--;
    }
    open += changes[place];
    self->passing[place] += open;
  }
}

/* How many operators the two have in common, or 0 if they are not alike. */
static int
compare_stretches(const Spine *self, Stretch a, Stretch b)
{
  int longer = MAX(a.end - a.start, b.end - b.start);
  int tolerated = MAX(longer / 4, longer >= 3);
  int common = 0;

  if (MIN(a.end - a.start, b.end - b.start) < longer - tolerated)
    return 0;
  for (int place = a.start; place < a.end; place++)
    self->counts[box_at(self, place)->op]++;
  for (int place = b.start; place < b.end; place++) {
    int *count = &self->counts[box_at(self, place)->op];

    common += *count > 0;
    *count -= *count > 0;
  }
  for (int place = a.start; place < a.end; place++)
    self->counts[box_at(self, place)->op] = 0;
  return common >= longer - tolerated ? common : 0;
}

static int
find_end(const Spine *self, const Ending *ending, int anchor, int limit)
{
  int seen = 0;

  for (int place = anchor; place < limit; place++)
    if (box_at(self, place)->op == ending->op && ++seen == ending->nth)
      return place + 1;
  return MIN(anchor + ending->distance + 1, limit);
}

static gboolean
can_cut_before(const Spine *self, int place)
{
  return place == 0 || self->passing[place - 1] < UNCUTTABLE;
}

/* @wanted, or the start of the unit that it is in, as far back as @limit. */
static int
find_start(const Spine *self, int wanted, int limit)
{
  int start = wanted;

  while (start > MAX(limit, wanted - MAX_STEPS_BACK) && !can_cut_before(self, start))
    start--;
  return start;
}

static gint64
get_width(const Spine *self, Stretch stretch)
{
  for (int place = stretch.end - 1; place >= stretch.start; place--)
    if (box_at(self, place)->width > 0)
      return box_at(self, place)->width;
  return 0;
}

/* The stack that is being cut, at the end of a list of layers. */
typedef struct {
  guint n_layers;
  int score;    /* how many nodes of the spine it would fold away */
  int likeness; /* of its last layer to the model */
  gint64 width;
} Stack;

/* Returns its score, or drops it if that is too low. An empty stretch marks its end. */
static int
close_stack(Stack *stack, GArray *layers)
{
  int score = stack->score >= LEAST_SCORE ? stack->score : 0;

  if (score > 0)
    g_array_append_val(layers, ((Stretch){0, 0}));
  else
    g_array_set_size(layers, layers->len - stack->n_layers);
  *stack = (Stack){0};
  return score;
}

/* Fills @layers with stacks of those that are like @model, and returns the sum of their scores. */
static int
cut_layers(const Spine *self, const GArray *anchors, const Ending *ending, Stretch model,
           Stretch range, GArray *layers)
{
  const int *at = (const int *)anchors->data;
  Stretch layer = {range.start, range.start};
  Stack stack = {0};
  int score = 0;

  g_array_set_size(layers, 0);
  for (guint i = 0; i < anchors->len; i++) {
    int end = find_end(self, ending, at[i], i + 1 < anchors->len ? at[i + 1] : range.end);

    if (!can_cut_before(self, end)) {
      score += close_stack(&stack, layers);
      continue;
    }
    layer = (Stretch){layer.end, end};

    int likeness = stack.n_layers > 0 ? compare_stretches(self, model, layer) : 0;
    gint64 width = get_width(self, layer);

    if (likeness == 0 || (width != stack.width && width > 0 && stack.width > 0)) {
      score += close_stack(&stack, layers);
      layer.start =
          find_start(self, MAX(layer.start, end - (model.end - model.start)), layer.start);
      likeness = can_cut_before(self, layer.start) ? compare_stretches(self, model, layer) : 0;
    }
    if (likeness == 0)
      continue;
    g_array_append_val(layers, layer);
    stack = (Stack){.n_layers = stack.n_layers + 1,
                    .score = stack.score + MIN(likeness, stack.likeness),
                    .likeness = likeness,
                    .width = get_width(self, layer)};
  }
  return score + close_stack(&stack, layers);
}

static int
compare_lengths(const void *a, const void *b)
{
  const Stretch *first = a;
  const Stretch *second = b;
  int difference = (first->end - first->start) - (second->end - second->start);

  return difference != 0 ? difference : first->start - second->start;
}

/* From one anchor to the next, of the median length. */
static Stretch
find_usual_period(const GArray *anchors)
{
  guint n = anchors->len - 1;
  g_autofree Stretch *periods = g_new(Stretch, n);

  for (guint i = 0; i < n; i++)
    periods[i] = (Stretch){g_array_index(anchors, int, i), g_array_index(anchors, int, i + 1)};
  qsort(periods, n, sizeof *periods, compare_lengths);
  return periods[(n - 1) / 2];
}

typedef struct {
  int score;
  GArray *layers;
} Choice;

static int
end_of(const GArray *layers)
{
  return g_array_index(layers, Stretch, layers->len - 2).end;
}

/* Of equally good cuts the last is taken, so that a layer ends with its activation or its norm. */
static gboolean
is_better(const Choice *a, const Choice *b)
{
  if (a->score != b->score)
    return a->score > b->score;
  return a->score > 0 && end_of(a->layers) > end_of(b->layers);
}

/* Tries the endings in @period by which @passing edges pass. Returns whether any gave layers. */
static gboolean
try_endings(const Spine *self, const GArray *anchors, Stretch range, Stretch period, int passing,
            Choice *best)
{
  g_autoptr(GArray) layers = g_array_new(FALSE, FALSE, sizeof(Stretch));
  gboolean has_layers = FALSE;
  int n_tried = 0;

  for (int place = period.end - 1; place >= period.start && n_tried < MAX_ENDINGS; place--) {
    if (self->passing[place] != passing)
      continue;

    Ending ending = {.op = box_at(self, place)->op, .distance = place - period.start};

    for (int earlier = period.start; earlier <= place; earlier++)
      ending.nth += box_at(self, earlier)->op == ending.op;

    Choice choice = {cut_layers(self, anchors, &ending, period, range, layers), layers};

    if (is_better(&choice, best)) {
      layers = best->layers;
      *best = choice;
    }
    has_layers |= choice.score > 0;
    n_tried++;
  }
  return has_layers;
}

static void
try_anchor(const Spine *self, const GArray *anchors, Stretch range, Choice *best)
{
  Stretch period = find_usual_period(anchors);
  int least = UNCUTTABLE;

  for (int place = period.start; place < period.end; place++)
    least = MIN(least, self->passing[place]);
  if (least < UNCUTTABLE && !try_endings(self, anchors, range, period, least, best))
    try_endings(self, anchors, range, period, least + 1, best);
}

/* Two unlike layers that take turns may have no node that comes only once in the pair. */
static void
try_every_other(const Spine *self, const GArray *anchors, Stretch range, Choice *best)
{
  for (guint first = 0; first < 2 && anchors->len >= 4; first++) {
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(int));

    for (guint i = first; i < anchors->len; i += 2)
      g_array_append_val(others, g_array_index(anchors, int, i));
    try_anchor(self, others, range, best);
  }
}

static int
span_of(const GArray *places)
{
  return g_array_index(places, int, places->len - 1) - g_array_index(places, int, 0);
}

static int
compare_spans(gconstpointer a, gconstpointer b)
{
  return span_of(*(GArray *const *)b) - span_of(*(GArray *const *)a);
}

/* The places of each kind of node in @range, those that reach the farthest first. */
static GPtrArray *
dup_anchors(const Spine *self, Stretch range)
{
  GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_autoptr(GHashTable) by_detail = g_hash_table_new(g_int64_hash, g_int64_equal);

  for (int place = range.start; place < range.end; place++) {
    const guint64 *detail = &box_at(self, place)->detail;
    GArray *places = g_hash_table_lookup(by_detail, detail);

    if (places == NULL) {
      places = g_array_new(FALSE, FALSE, sizeof(int));
      g_hash_table_insert(by_detail, (gpointer)detail, places);
      g_ptr_array_add(all, places);
    }
    g_array_append_val(places, place);
  }
  g_ptr_array_sort(all, compare_spans);
  return all;
}

/* Takes the layers of the best anchor, and then searches what lies between their stacks. */
static void
search(Spine *self, Stretch range, int round)
{
  if (range.end - range.start < 2 || round == MAX_ROUNDS)
    return;

  g_autoptr(GPtrArray) anchors = dup_anchors(self, range);
  guint n_affordable = CLAMP(MAX_WORK / MAX_ENDINGS / self->length, 4, MAX_ANCHORS);
  Choice best = {.layers = g_array_new(FALSE, FALSE, sizeof(Stretch))};

  for (guint i = 0; i < MIN(anchors->len, n_affordable) && span_of(anchors->pdata[i]) > 0; i++)
    try_anchor(self, anchors->pdata[i], range, &best);
  for (guint i = 0; i < MIN(anchors->len, n_affordable); i++)
    try_every_other(self, anchors->pdata[i], range, &best);

  g_autoptr(GArray) found = best.layers;
  const Stretch *layers = (const Stretch *)found->data;
  int start = range.start;

  if (best.score == 0)
    return;
  for (guint i = 0; i < found->len; i++) {
    if (layers[i].start > start)
      search(self, (Stretch){start, layers[i].start}, round + 1);
    g_array_append_val(self->layers, layers[i]);
    start = MAX(start, layers[i].end);
  }
  search(self, (Stretch){start, range.end}, round + 1);
}

/* A node that feeds no later part of the spine, as on the way to a cache's output, stays with the
 * one layer that it reads from. What reads only a layer's result comes after that layer. */
static int
place_dead_end(const Spine *self, int index, const int *layer_of)
{
  const BurinFlowBox *box = burin_flow_box(self->flow, index);
  int layer = layer_of[self->spine[self->after[index]]];

  if (layer < 0 || self->after[index] == g_array_index(self->layers, Stretch, layer).end - 1)
    return -1;
  for (guint r = 0; r < box->n_reads; r++) {
    int producer = burin_flow_read(self->flow, box, r)->producer;

    if (producer >= 0 && layer_of[producer] >= 0 && layer_of[producer] != layer)
      return -1;
  }
  return layer;
}

static int
place_side_node(const Spine *self, int index, const int *layer_of)
{
  if (self->first_fed[index] == NOWHERE)
    return self->after[index] >= 0 ? place_dead_end(self, index, layer_of) : -1;

  int layer = layer_of[self->spine[self->first_fed[index]]];
  gboolean serves_one = layer == layer_of[self->spine[self->last_fed[index]]];

  /* Masks and position tables serve many layers, and belong to none. */
  if (layer < 0 || serves_one)
    return layer;
  return self->after[index] >= g_array_index(self->layers, Stretch, layer).start ? layer : -1;
}

static int *
assign_layers(const Spine *self)
{
  int n = self->flow->boxes->len;
  int *layer_of = memset(g_new(int, n), 0xff, n * sizeof(int));
  g_autofree int *layer_of_unit = g_new0(int, n);

  for (guint layer = 0; layer < self->layers->len; layer++) {
    Stretch stretch = g_array_index(self->layers, Stretch, layer);

    for (int place = stretch.start; place < stretch.end; place++)
      layer_of[self->spine[place]] = layer;
  }
  for (int i = 0; i < n; i++) {
    if (self->place_of[i] < 0)
      layer_of[i] = place_side_node(self, i, layer_of);
    if (self->units[i] >= 0)
      layer_of_unit[self->units[i]] = layer_of[i];
  }
  for (int place = 0; place < self->length; place++)
    if (self->units[self->spine[place]] >= 0)
      layer_of_unit[self->units[self->spine[place]]] = layer_of[self->spine[place]];
  for (int i = 0; i < n; i++)
    if (self->units[i] >= 0)
      layer_of[i] = layer_of_unit[self->units[i]];
  return layer_of;
}

int *
burin_find_repeats(const BurinNodeFlow *flow, const int *units, int *n_numbers)
{
  gsize n = flow->boxes->len;
  g_autofree int *tables = g_new0(int, 6 * n);
  g_autofree int *counts = g_new0(int, flow->n_ops);
  g_autofree int *no_units = memset(g_new(int, n), 0xff, n * sizeof(int));
  g_autoptr(GArray) layers = g_array_new(FALSE, FALSE, sizeof(Stretch));
  Spine spine = {
      .flow = flow,
      .units = units != NULL ? units : no_units,
      .spine = tables,
      .place_of = tables + n,
      .after = tables + 2 * n,
      .first_fed = tables + 3 * n,
      .last_fed = tables + 4 * n,
      .passing = tables + 5 * n,
      .counts = counts,
      .layers = layers,
  };

  g_assert(n > 0);
  trace_spine(&spine);
  relate_to_spine(&spine);
  count_passing(&spine);
  search(&spine, (Stretch){0, spine.length}, 0);
  *n_numbers = layers->len;
  return assign_layers(&spine);
}
