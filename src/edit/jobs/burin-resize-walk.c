/* Visits the nodes in the order of flow: mends each by its rule, and checks that it then fits. */
#include "edit/jobs/burin-resize-private.h"

typedef struct {
  const char *op_type;
  void (*mend)(BurinResize *self);
  gboolean holds_sizes;
} Rule;

static const Rule rules[] = {
    {"Add", burin_resize_arithmetic},
    {"AffineGrid", burin_resize_affine_grid, TRUE},
    {"AveragePool", burin_resize_pool, TRUE},
    {"Clip", burin_resize_arithmetic},
    {"Concat", burin_resize_concat},
    {"ConstantOfShape", burin_resize_constant_of_shape, TRUE},
    {"Conv", burin_resize_conv},
    {"ConvInteger", burin_resize_conv},
    {"ConvTranspose", burin_resize_conv_transpose, TRUE},
    {"Div", burin_resize_arithmetic},
    {"Expand", burin_resize_expand, TRUE},
    {"Flatten", burin_resize_flatten, TRUE},
    {"Gather", burin_resize_gather, TRUE},
    {"GatherElements", burin_resize_indexed, TRUE},
    {"GatherND", burin_resize_indexed, TRUE},
    {"GridSample", burin_resize_indexed, TRUE},
    {"LpPool", burin_resize_pool, TRUE},
    {"Max", burin_resize_arithmetic},
    {"MaxPool", burin_resize_pool, TRUE},
    {"MaxUnpool", burin_resize_max_unpool, TRUE},
    {"Min", burin_resize_arithmetic},
    {"Mod", burin_resize_arithmetic},
    {"Mul", burin_resize_arithmetic},
    {"Pad", burin_resize_pad, TRUE},
    {"QLinearConv", burin_resize_conv},
    {"Reshape", burin_resize_reshape, TRUE},
    {"Resize", burin_resize_resize, TRUE},
    {"Scatter", burin_resize_indexed, TRUE},
    {"ScatterElements", burin_resize_indexed, TRUE},
    {"ScatterND", burin_resize_indexed, TRUE},
    {"Slice", burin_resize_slice, TRUE},
    {"Split", burin_resize_split, TRUE},
    {"Sub", burin_resize_arithmetic},
    {"Tile", burin_resize_tile, TRUE},
    {"TopK", burin_resize_top_k, TRUE},
    {"Transpose", burin_resize_transpose},
};

/* ONNX Runtime's own, which have the attributes of the standard's. */
static const Rule runtime_rules[] = {
    {"FusedConv", burin_resize_conv},
    {"GridSample", burin_resize_indexed, TRUE},
    {"QLinearAveragePool", burin_resize_pool, TRUE},
};

static const Rule *
find_rule(BurinNode *node)
{
  gboolean is_standard = *burin_node_get_domain(node) == '\0';
  if (!is_standard && (!g_str_equal(burin_node_get_domain(node), "com.microsoft") ||
                       burin_node_get_int(node, "channels_last", 0)))
    return NULL;
  const Rule *table = is_standard ? rules : runtime_rules;
  for (guint i = 0; i < (is_standard ? G_N_ELEMENTS(rules) : G_N_ELEMENTS(runtime_rules)); i++)
    if (g_str_equal(table[i].op_type, burin_node_get_op_type(node)))
      return &table[i];
  return NULL;
}

gboolean
burin_node_may_hold_sizes(BurinNode *node)
{
  const Rule *rule = find_rule(node);
  BurinAttribute *pads = burin_node_find_attribute(node, "pads");
  return rule && (rule->holds_sizes || (pads && burin_node_find_attribute(node, "strides")));
}

void
burin_resize_refuse(BurinResize *self, const char *format, ...)
{
  if (self->error)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *message = burin_job_dup_about(self->node, cause);
  burin_fail(&self->error, "%s", message);
}

int
burin_resize_get_axis(BurinResize *self, gint64 axis)
{
  int rank = burin_resize_get_input(self, 0)->rank;
  return axis >= -rank && axis < rank ? (int)(axis < 0 ? axis + rank : axis) : -1;
}

/* Checking. */

static gboolean
is_fault(const GError *failure)
{
  return failure && failure->code != BURIN_ERROR_UNSUPPORTED;
}

/* The first operand that is a table of numbers, and so most likely what does not fit; or NULL. */
static BurinValue *
find_table(BurinResize *self, GPtrArray *reads)
{
  for (guint i = 0; i < reads->len; i++) {
    const BurinType *type = burin_analysis_get_value_type(self->now, reads->pdata[i]);
    if (!g_hash_table_contains(self->resized, reads->pdata[i]) && type && type->rank > 1)
      return reads->pdata[i];
  }
  return NULL;
}

static void
refuse_misfit(BurinResize *self, GPtrArray *reads, const char *cause)
{
  BurinValue *table = find_table(self, reads);
  if (!table) {
    burin_resize_refuse(self, _("it does not fit the new size: %s"), cause);
    return;
  }
  g_autofree char *type = burin_type_to_string(burin_analysis_get_value_type(self->now, table));
  if (g_hash_table_contains(self->live, table))
    burin_resize_refuse(self, _("“%s”, %s, comes from an input that keeps its size: %s"),
                        burin_value_get_name(table), type, cause);
  else
    burin_resize_refuse(self, _("“%s”, %s, was made for the old size: %s"),
                        burin_value_get_name(table), type, cause);
}

/* A size of 1 broadcasts, and a map of 8x2 flattens to as much as one of 4x4. Either would fit a
 * weight that was made for the old size, so the node has to fit with other sizes there too. */
static BurinFact *
dup_stretched_fact(BurinResize *self, BurinValue *value, gboolean *is_stretched)
{
  BurinFact *fact = burin_analysis_get_fact(self->now, value);
  const BurinExtents *extents = burin_resize_get_extents(self, value);
  g_autoptr(BurinType) type = NULL;
  for (int axis = 0; fact && fact->type->rank == extents->rank && axis < extents->rank; axis++) {
    const BurinExtent *extent = extents->axes[axis];
    if (!burin_extent_changes(extent) || (extent->now != 1 && extent->now != extent->old))
      continue;
    if (!type)
      type = burin_type_new_tensor(fact->type->dtype, fact->type->rank, fact->type->dims);
    type->dims[axis] = burin_dim(2 * extent->old);
    *is_stretched = TRUE;
  }
  return type ? burin_fact_new(type) : burin_fact_ref(fact);
}

static void
check_chance_fit(BurinResize *self, GPtrArray *reads)
{
  BurinNode *node = self->node;
  guint n_inputs = burin_node_get_n_inputs(node), count = n_inputs + burin_node_get_n_outputs(node);
  g_autofree BurinFact **facts = g_new0(BurinFact *, count + 1);
  gboolean is_stretched = FALSE;
  g_autoptr(GError) failure = NULL;
  for (guint slot = 0; slot < n_inputs; slot++)
    facts[slot] = dup_stretched_fact(self, burin_node_get_input(node, slot), &is_stretched);
  if (is_stretched)
    burin_infer_node(node, NULL, facts, facts + n_inputs, &failure);
  if (is_fault(failure))
    refuse_misfit(self, reads, _("it would run, but on elements that have changed places"));
  for (guint i = 0; i < count; i++)
    burin_fact_unref(facts[i]);
}

/* Operands that say what the result's shape is to be have been dealt with by the rule. */
static gboolean
may_fit_by_chance(BurinResize *self, GPtrArray *reads)
{
  if (burin_node_may_hold_sizes(self->node))
    return FALSE;
  for (guint i = 0; i < reads->len; i++)
    if (!g_hash_table_contains(self->resized, reads->pdata[i]))
      return TRUE;
  return FALSE;
}

static gboolean
reads_changed_shape(BurinResize *self, GPtrArray *reads)
{
  for (guint i = 0; i < reads->len; i++)
    if (burin_extents_change(burin_resize_get_extents(self, reads->pdata[i])))
      return TRUE;
  return FALSE;
}

static void
check_node(BurinResize *self, GPtrArray *reads, gboolean is_kept)
{
  const GError *failure = burin_analysis_get_failure(self->now, self->node);
  if (is_fault(failure))
    refuse_misfit(self, reads, failure->message);
  else if (is_kept || !reads_changed_shape(self, reads))
    return;
  else if (failure)
    burin_resize_refuse(self, _("what it does with another size is not known: %s"),
                        failure->message);
  else if (may_fit_by_chance(self, reads))
    check_chance_fit(self, reads);
}

/* Walking. */

static gboolean
reads_any(GPtrArray *reads, GHashTable *set)
{
  for (guint i = 0; i < reads->len; i++)
    if (g_hash_table_contains(set, reads->pdata[i]))
      return TRUE;
  return FALSE;
}

/* Until its body is mended, inference cannot tell that a loop keeps the shape of what it carries.
 */
static void
enter_body(BurinResize *self, BurinGraph *body, GPtrArray *reads)
{
  BurinNode *owner = self->node;
  BurinValue *input;
  for (guint i = 0; (input = burin_graph_get_input(body, i)); i++) {
    BurinValue *initial = burin_node_get_input(owner, i);
    BurinType *old = burin_analysis_get_value_type(self->old, input);
    if (initial && old && burin_type_equal(old, burin_analysis_get_value_type(self->old, initial)))
      burin_analysis_set_value_type(self->now, input,
                                    burin_analysis_get_value_type(self->now, initial));
    g_hash_table_add(self->live, input);
    if (reads_any(reads, self->resized))
      g_hash_table_add(self->resized, input);
    burin_resize_inherit(self, input, reads);
  }
  burin_resize_walk(self, body);
  self->node = owner;
}

static void
visit(BurinResize *self, BurinNode *node)
{
  g_autoptr(GPtrArray) reads = burin_node_dup_reads(node);
  gboolean is_kept = g_ptr_array_find(self->kept_nodes, node, NULL);
  /* A branch that the old size never takes may be unable to run, and says nothing of sizes. */
  gboolean was_broken = is_fault(burin_analysis_get_failure(self->old, node));
  const Rule *rule = is_kept || was_broken ? NULL : find_rule(node);
  self->node = node;
  self->n_visits++;
  burin_analysis_add_node(self->now, node);
  BurinGraph *body;
  for (guint i = 0; (body = burin_node_get_subgraph(node, i)); i++)
    enter_body(self, body, reads);
  if (rule)
    rule->mend(self);
  burin_analysis_add_node(self->now, node);
  if (self->error || (was_broken && burin_graph_get_owner(burin_node_get_graph(node))))
    return;
  check_node(self, reads, is_kept);
  for (guint i = 0; (body = burin_node_get_subgraph(node, i)); i++)
    BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(body))
      g_ptr_array_add(reads, burin_declaration_get_value(output));
  for (guint slot = 0; slot < burin_node_get_n_outputs(node) && !self->error; slot++)
    if (burin_node_get_output(node, slot))
      burin_resize_inherit(self, burin_node_get_output(node, slot), reads);
}

static void
mark_results(BurinNode *node, GPtrArray *reads, GHashTable *set)
{
  for (guint slot = 0; slot < burin_node_get_n_outputs(node); slot++)
    if (burin_node_get_output(node, slot) && reads_any(reads, set))
      g_hash_table_add(set, burin_node_get_output(node, slot));
}

/* Work on constants waits until its result is needed, when more is known of the sizes it may mean.
 */
static void
visit_with_sources(BurinResize *self, BurinNode *node, GHashTable *waiting)
{
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  g_ptr_array_add(stack, node);
  while (stack->len > 0 && !self->error) {
    BurinNode *top = stack->pdata[stack->len - 1], *source = NULL;
    burin_node_list_reads(top, reads);
    for (guint i = 0; !source && i < reads->len; i++)
      if (g_hash_table_remove(waiting, burin_value_get_producer(reads->pdata[i])))
        source = burin_value_get_producer(reads->pdata[i]);
    if (source)
      g_ptr_array_add(stack, source);
    else
      visit(self, g_ptr_array_steal_index(stack, stack->len - 1));
  }
}

void
burin_resize_walk(BurinResize *self, BurinGraph *graph)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len && !self->error; i++) {
    BurinNode *node = nodes->pdata[i];
    burin_node_list_reads(node, reads);
    mark_results(node, reads, self->live);
    mark_results(node, reads, self->resized);
    if (reads_any(reads, self->resized))
      visit_with_sources(self, node, waiting);
    else
      g_hash_table_add(waiting, node);
  }
  /* What a body gives may meet the resized values outside it. */
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph)) {
    BurinNode *producer = burin_value_get_producer(burin_declaration_get_value(output));
    if (burin_graph_get_owner(graph) && g_hash_table_remove(waiting, producer))
      visit_with_sources(self, producer, waiting);
  }
}
