/* Follows each value from its making to its last use, and adds up the bytes at each step. */
#include "analysis/burin-memory.h"

#include "analysis/burin-liveness.h"
#include "analysis/burin-constants.h"

#include <glib/gi18n-lib.h>

/* Far beyond any machine, and low enough that sums of such sizes do not overflow. */
#define MOST_BYTES ((gint64)1 << 62)
#define NO_BLOCK (-1)

typedef struct {
  gboolean is_measured;
  gint64 bytes;
  gboolean has_unknown;
} BodyPeak;

typedef struct {
  BurinMemory *memory;
  guint8 *needed;
  int *block_of;    /* by value id, among the blocks of its own graph */
  BodyPeak *bodies; /* by graph id */
  GCancellable *cancellable;
  guint depth;
} MemoryWalk;

static void include_body(MemoryWalk *self, BurinGraph *graph, BodyPeak *most);

static gint64
count_bytes(const BurinType *type)
{
  BurinDim bytes = burin_type_count_bytes(type);

  return burin_dim_is_constant(bytes) && bytes.value < MOST_BYTES ? bytes.value
                                                                  : BURIN_BYTES_UNKNOWN;
}

static gboolean
only_reshapes(const MemoryWalk *self, BurinNode *node)
{
  static const char *const views[] = {"Reshape",  "Flatten", "Squeeze", "Unsqueeze",
                                      "Identity", "Dropout", "Cast"};
  BurinAnalysis *analysis = self->memory->analysis;
  const BurinType *from = burin_analysis_get_value_type(analysis, burin_node_get_input(node, 0));
  const BurinType *to = burin_analysis_get_value_type(analysis, burin_node_get_output(node, 0));

  /* Its third input may turn training on. */
  if (burin_node_is(node, "Dropout") && burin_node_get_input(node, 2) != NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(views); i++)
    if (burin_node_is(node, views[i]))
      return from != NULL && to != NULL && from->dtype == to->dtype;
  return FALSE;
}

/* Returns its size, or 0. */
static gint64
add_block(MemoryWalk *self, GArray *blocks, BurinValue *value, guint step)
{
  const BurinType *type = burin_analysis_get_value_type(self->memory->analysis, value);
  BurinMemoryBlock block = {
      .object = value,
      .type = type,
      .bytes = count_bytes(type),
      .first_step = step,
      .last_step = step,
  };

  if (block.bytes == BURIN_BYTES_UNKNOWN)
    g_ptr_array_add(self->memory->unsized, value);
  self->block_of[burin_object_get_id(value)] = blocks->len;
  g_array_append_val(blocks, block);
  return MAX(block.bytes, 0);
}

static int
find_block(const MemoryWalk *self, BurinGraph *graph, BurinValue *value)
{
  gboolean is_own = value != NULL && burin_value_get_graph(value) == graph;

  return is_own ? self->block_of[burin_object_get_id(value)] : NO_BLOCK;
}

static void
keep_until(const MemoryWalk *self, GArray *blocks, BurinGraph *graph, BurinValue *value, guint step)
{
  int block = find_block(self, graph, value);

  if (block != NO_BLOCK)
    g_array_index(blocks, BurinMemoryBlock, block).last_step = step;
}

/* The most that any of the node's graphs holds. */
static BodyPeak
measure_inside(MemoryWalk *self, BurinNode *node)
{
  BurinFunction *callee = burin_node_get_callee(node);
  BodyPeak most = {0};
  BurinGraph *graph;

  if (callee != NULL)
    include_body(self, burin_function_get_body(callee), &most);
  for (guint i = 0; (graph = burin_node_get_subgraph(node, i)) != NULL; i++)
    include_body(self, graph, &most);
  return most;
}

static void
add_results(MemoryWalk *self, GArray *blocks, BurinNode *node, guint step)
{
  /* A body's results become the node's, and must not count twice. */
  BodyPeak inside = measure_inside(self, node);
  BurinMemoryBlock block = {.object = node, .first_step = step, .last_step = step};

  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *value = burin_node_get_output(node, i);

    if (value == NULL || burin_value_find_constant(value) != NULL)
      continue;
    if (i == 0 && only_reshapes(self, node)) {
      self->block_of[burin_object_get_id(value)] =
          find_block(self, burin_node_get_graph(node), burin_node_get_input(node, 0));
    } else {
      gint64 bytes = add_block(self, blocks, value, step);
      inside.bytes = MAX(inside.bytes - bytes, 0);
    }
  }
  block.bytes = inside.bytes;
  if (inside.bytes > 0)
    g_array_append_val(blocks, block);
  block.bytes = BURIN_BYTES_UNKNOWN;
  if (inside.has_unknown)
    g_array_append_val(blocks, block);
}

static void
list_blocks(MemoryWalk *self, BurinGraph *graph, GArray *steps, GArray *blocks)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();

  /* A body's inputs are its caller's values. */
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph))
    if (self->depth == 0 && !burin_value_is_initializer(burin_declaration_get_value(input)))
      add_block(self, blocks, burin_declaration_get_value(input), 0);
  for (guint i = 0; i < nodes->len && !g_cancellable_is_cancelled(self->cancellable); i++) {
    BurinMemoryStep step = {.node = nodes->pdata[i]};

    if (!self->needed[burin_object_get_id(step.node)])
      continue;
    burin_node_list_reads(step.node, reads);
    for (guint r = 0; r < reads->len; r++)
      keep_until(self, blocks, graph, reads->pdata[r], steps->len);
    add_results(self, blocks, step.node, steps->len);
    g_array_append_val(steps, step);
  }

  guint last = MAX(steps->len, 1) - 1;

  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph))
    keep_until(self, blocks, graph, burin_declaration_get_value(input), last);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    keep_until(self, blocks, graph, burin_declaration_get_value(output), last);
}

/* Fills in the steps, and returns the peak. Doubles are exact for any size that could be run. */
static gint64
add_up(GArray *steps, const GArray *blocks, guint *peak_step)
{
  g_autofree double *changes = g_new0(double, (gsize)steps->len + 2);
  g_autofree int *unknown_changes = g_new0(int, (gsize)steps->len + 2);
  double live = 0;
  int n_unknown = 0;
  gint64 peak = 0;

  for (guint i = 0; i < blocks->len; i++) {
    const BurinMemoryBlock *block = &g_array_index(blocks, BurinMemoryBlock, i);
    gboolean is_unknown = block->bytes == BURIN_BYTES_UNKNOWN;

    changes[block->first_step] += (double)MAX(block->bytes, 0);
    changes[block->last_step + 1] -= (double)MAX(block->bytes, 0);
    unknown_changes[block->first_step] += is_unknown;
    unknown_changes[block->last_step + 1] -= is_unknown;
  }
  for (guint i = 0; i < MAX(steps->len, 1); i++) {
    live += changes[i];
    n_unknown += unknown_changes[i];

    gint64 bytes = (gint64)CLAMP(live, 0, (double)MOST_BYTES);

    if (i < steps->len) {
      g_array_index(steps, BurinMemoryStep, i).live_bytes = bytes;
      g_array_index(steps, BurinMemoryStep, i).n_unknown = n_unknown;
    }
    if (bytes > peak) {
      peak = bytes;
      *peak_step = i;
    }
  }
  return peak;
}

static void
include_body(MemoryWalk *self, BurinGraph *graph, BodyPeak *most)
{
  BodyPeak *body = &self->bodies[burin_object_get_id(graph)];

  if (!body->is_measured && self->depth < BURIN_MAX_NESTING) {
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(BurinMemoryStep));
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(BurinMemoryBlock));
    guint peak_step;

    body->is_measured = TRUE; /* which ends a recursion */
    self->depth++;
    list_blocks(self, graph, steps, blocks);
    self->depth--;
    body->bytes = add_up(steps, blocks, &peak_step);
    for (guint i = 0; i < steps->len; i++)
      body->has_unknown |= g_array_index(steps, BurinMemoryStep, i).n_unknown > 0;
  }
  most->bytes = MAX(most->bytes, body->bytes);
  most->has_unknown |= body->has_unknown;
}

static int
compare_blocks(gconstpointer a, gconstpointer b)
{
  const BurinMemoryBlock *first = a;
  const BurinMemoryBlock *second = b;

  return (first->bytes < second->bytes) - (first->bytes > second->bytes);
}

static BurinAnalysis *
analyse_at_sizes(BurinMemory *self, GHashTable *given, GCancellable *cancellable)
{
  static const gint64 one = 1;
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(self->model);
  g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0; i < names->len; i++) {
    const gint64 *size = given != NULL ? g_hash_table_lookup(given, names->pdata[i]) : NULL;

    if (size == NULL)
      g_ptr_array_add(self->assumed_sizes, names->pdata[i]);
    g_hash_table_insert(sizes, g_strdup(names->pdata[i]),
                        g_memdup2(size != NULL ? size : &one, sizeof one));
  }
  return burin_analysis_new_types(self->model, NULL, sizes, cancellable);
}

BurinMemory *
burin_memory_new(BurinModel *model, GHashTable *sizes, GCancellable *cancellable)
{
  g_autoptr(BurinMemory) self = g_atomic_rc_box_new0(BurinMemory);

  self->model = g_object_ref(model);
  self->steps = g_array_new(FALSE, FALSE, sizeof(BurinMemoryStep));
  self->blocks = g_array_new(FALSE, FALSE, sizeof(BurinMemoryBlock));
  self->assumed_sizes = g_ptr_array_new();
  self->unsized = g_ptr_array_new();
  self->analysis = analyse_at_sizes(self, sizes, cancellable);
  if (self->analysis == NULL)
    return NULL;

  guint n_ids = burin_model_get_n_ids(model);
  g_autofree guint8 *needed = burin_model_dup_needed(model);
  g_autofree int *block_of = g_new(int, n_ids);
  g_autofree BodyPeak *bodies = g_new0(BodyPeak, n_ids);
  MemoryWalk walk = {
      .memory = self,
      .needed = needed,
      .block_of = block_of,
      .bodies = bodies,
      .cancellable = cancellable,
  };

  for (guint id = 0; id < n_ids; id++)
    block_of[id] = NO_BLOCK;
  list_blocks(&walk, burin_model_get_graph(model), self->steps, self->blocks);
  self->peak_bytes = add_up(self->steps, self->blocks, &self->peak_step);
  self->weight_bytes = burin_analysis_get_cost(self->analysis, model).weight_bytes;
  g_array_sort(self->blocks, compare_blocks);
  return g_cancellable_is_cancelled(cancellable) ? NULL : g_steal_pointer(&self);
}

BurinMemory *
burin_memory_ref(BurinMemory *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_memory(gpointer data)
{
  BurinMemory *self = data;

  g_array_unref(self->steps);
  g_array_unref(self->blocks);
  g_ptr_array_unref(self->assumed_sizes);
  g_ptr_array_unref(self->unsized);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  g_object_unref(self->model);
}

void
burin_memory_unref(BurinMemory *self)
{
  g_atomic_rc_box_release_full(self, clear_memory);
}

gboolean
burin_memory_is_complete(const BurinMemory *self)
{
  return self->unsized->len == 0 && self->assumed_sizes->len == 0;
}

GPtrArray *
burin_memory_dup_live(const BurinMemory *self, guint step)
{
  GPtrArray *live = g_ptr_array_new();

  for (guint i = 0; i < self->blocks->len; i++) {
    BurinMemoryBlock *block = &g_array_index(self->blocks, BurinMemoryBlock, i);
    if (block->first_step <= step && step <= block->last_step)
      g_ptr_array_add(live, block);
  }
  return live;
}

int
burin_memory_find_step(const BurinMemory *self, guint node_id)
{
  for (guint i = 0; i < self->steps->len; i++)
    if (burin_object_get_id(burin_memory_step(self, i)->node) == node_id)
      return i;
  return -1;
}

char *
burin_memory_block_dup_name(const BurinMemoryBlock *self)
{
  if (BURIN_IS_NODE(self->object))
    return g_strdup_printf(_("inside %s"), burin_node_get_label(self->object));
  return g_strdup(burin_value_get_name(self->object));
}

char *
burin_memory_block_dup_size(const BurinMemoryBlock *self)
{
  return self->bytes == BURIN_BYTES_UNKNOWN ? g_strdup(_("unknown")) : g_format_size(self->bytes);
}

char *
burin_memory_dup_peak_size(const BurinMemory *self)
{
  g_autofree char *size = g_format_size(self->peak_bytes);

  return burin_memory_is_complete(self) ? g_strdup(size) : g_strdup_printf(_("at least %s"), size);
}

char *
burin_memory_dup_summary(const BurinMemory *self)
{
  g_autofree char *peak = burin_memory_dup_peak_size(self);
  g_autofree char *weights = burin_cost_to_string(self->weight_bytes, TRUE);
  guint n_unsized = self->unsized->len;
  GString *text = g_string_new(NULL);

  g_string_append_printf(text, _("The peak of values is %s, beside %s of weights."), peak, weights);
  if (self->assumed_sizes->len > 0) {
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < self->assumed_sizes->len; i++)
      g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                             (const char *)self->assumed_sizes->pdata[i]);
    g_string_append_printf(g_string_append_c(text, ' '),
                           _("These sizes were not given, and are taken as 1: %s."), names->str);
  }
  if (n_unsized > 0)
    g_string_append_printf(
        g_string_append_c(text, ' '),
        ngettext("The true peak may be higher: the size of %u value, “%s”, is unknown.",
                 "The true peak may be higher: the sizes of %u values, such as “%s”, are unknown.",
                 n_unsized),
        n_unsized, burin_value_get_name(self->unsized->pdata[0]));
  return g_string_free(text, FALSE);
}
