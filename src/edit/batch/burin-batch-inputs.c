/* Decides which inputs have the batch, and on which axis. Nothing in a model says so, so this goes
 * by sizes and uses. Whatever it decides, the walk then proves the items apart or refuses. */
#include "edit/batch/burin-batch-rules.h"

#include <string.h>

static BurinDim
get_size(BurinBatchInput input)
{
  return burin_value_get_stored_type(input.value)->dims[input.axis];
}

static int
get_rank(BurinValue *input)
{
  BurinType *type = burin_value_get_stored_type(input);
  return burin_type_is_tensor(type) && !burin_value_is_initializer(input) ? type->rank : -1;
}

static gboolean
is_fixed(BurinDim size)
{
  return burin_dim_is_constant(size) && size.value > 0;
}

/* NULL for a size that is fixed or has no name. */
static const char *
get_size_name(BurinDim size)
{
  const char *name = burin_dim_get_symbol(size);
  return name && !burin_size_name_is_blank(name) ? name : NULL;
}

static gboolean
is_called_batch(BurinDim size)
{
  g_autofree char *name = get_size_name(size) ? g_ascii_strdown(get_size_name(size), -1) : NULL;
  return name && strstr(name, "batch");
}

static gboolean
is_any_of(BurinNode *node, const char *const *op_types)
{
  return node && !*burin_node_get_domain(node) &&
         g_strv_contains(op_types, burin_node_get_op_type(node));
}

/* One step towards the inputs, through a node that keeps the axis. NULL where that ends. */
static BurinValue *
trace_axis_back(BurinValue *value, int *axis)
{
  static const char *const keeping[] = {"Add", "Cast", "Dropout", "Identity", "MatMul",
                                        "Mul", "Relu", "Slice",   "Split",    "Sub",
                                        "Div", "Tanh", NULL};
  BurinNode *node = burin_value_get_producer(value);
  if (burin_node_is(node, "Transpose")) {
    BurinAttribute *perm = burin_node_find_attribute(node, "perm");
    if (!perm || !burin_attribute_get_ints(perm) || *axis >= (int)burin_attribute_get_count(perm))
      return NULL;
    *axis = CLAMP(burin_attribute_get_ints(perm)[*axis], 0, BURIN_MAX_RANK);
    return burin_node_get_input(node, 0);
  }
  if (burin_node_is(node, "Gather"))
    return burin_node_get_input(node, 1);
  return is_any_of(node, keeping) ? burin_node_get_input(node, 0) : NULL;
}

/* From each input that a recurrent layer reads to the axis that it takes for the batch, plus 1. */
static GHashTable *
find_recurrent_axes(GPtrArray *nodes)
{
  GHashTable *axes = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++) {
      if (burin_node_get_batch_role(node, slot) != '1' || burin_node_get_int(node, "layout", 0))
        continue;
      int axis = 1;
      for (BurinValue *value = burin_node_get_input(node, slot);
           value && g_hash_table_add(seen, value); value = trace_axis_back(value, &axis))
        if (burin_value_get_input(value) && axis < get_rank(value))
          g_hash_table_insert(axes, value, GINT_TO_POINTER(axis + 1));
    }
  }
  return axes;
}

static gboolean
is_read_as_table(BurinValue *input)
{
  for (guint i = 0; i < burin_value_get_n_uses(input); i++) {
    BurinUse use = burin_value_get_uses(input)[i];
    if (!use.node)
      continue;
    char role = burin_node_get_batch_role(use.node, use.index);
    g_autoptr(BurinWeight) picks = burin_value_dup_constant(burin_node_get_input(use.node, 1));
    gboolean is_looked_up = burin_node_is(use.node, "Gather") && use.index == 0 && !picks &&
                            burin_node_get_axis(use.node, get_rank(input)) == 0;
    gboolean is_weight = is_any_of(use.node, (const char *[]){"Gemm", "MatMul", NULL}) &&
                         use.index == 1 && get_rank(input) == 2 &&
                         burin_node_get_input(use.node, 0) != input;
    if (is_looked_up || is_weight || role == BURIN_ROLE_SHARED || role == BURIN_ROLE_SIZES)
      return TRUE;
  }
  return FALSE;
}

static gboolean
reads_content(BurinNode *node)
{
  return node && !burin_node_is(node, "Shape") && !burin_node_is(node, "Size");
}

static GHashTable *
find_dependents(GPtrArray *nodes, BurinValue *source)
{
  GHashTable *dependents = g_hash_table_new(NULL, NULL);
  g_hash_table_add(dependents, source);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    gboolean depends = burin_node_get_subgraph(node, 0) != NULL;
    for (guint slot = 0; reads_content(node) && slot < burin_node_get_n_inputs(node); slot++)
      depends |= g_hash_table_contains(dependents, burin_node_get_input(node, slot));
    for (guint j = 0; depends && j < burin_node_get_n_outputs(node); j++)
      if (burin_node_get_output(node, j))
        g_hash_table_add(dependents, burin_node_get_output(node, j));
  }
  return dependents;
}

static gboolean
is_offset(BurinNode *node, guint slot)
{
  if (!burin_node_is_microsoft(node))
    return FALSE;
  BurinAnalysis *types = burin_model_get_proven_types(burin_object_get_model(node));
  BurinType *type = burin_analysis_get_value_type(types, burin_node_get_input(node, slot));
  return type && burin_node_reads_offset(node, slot, type->rank);
}

/* What sizes, conditions and weights are computed from, apart from what depends on @leader. */
static GHashTable *
find_settings(GPtrArray *nodes, BurinValue *leader)
{
  GHashTable *settings = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) dependents = find_dependents(nodes, leader);
  for (guint i = nodes->len; i-- > 0;) {
    BurinNode *node = nodes->pdata[i];
    /* These have no rule for items, but make a value of some size from sizes alone. */
    gboolean gives_setting = is_any_of(node, (const char *[]){"ConstantOfShape", "Range", NULL});
    for (guint j = 0; reads_content(node) && j < burin_node_get_n_outputs(node); j++)
      gives_setting |= g_hash_table_contains(settings, burin_node_get_output(node, j));
    for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++) {
      BurinValue *operand = burin_node_get_input(node, slot);
      char role = burin_node_get_batch_role(node, slot);
      if (operand && !g_hash_table_contains(dependents, operand) &&
          (gives_setting || role == BURIN_ROLE_SHARED || role == BURIN_ROLE_SIZES ||
           is_offset(node, slot)))
        g_hash_table_add(settings, operand);
    }
  }
  return settings;
}

static BurinBatchInput
get_likely_axis(BurinValue *value, GHashTable *recurrent_axes)
{
  BurinBatchInput first = {.value = value};
  BurinBatchInput other = {
      .value = value,
      .axis = MAX(GPOINTER_TO_INT(g_hash_table_lookup(recurrent_axes, value)) - 1, 0),
  };
  for (int axis = 0; axis < get_rank(value); axis++)
    if (is_called_batch(get_size((BurinBatchInput){.value = value, .axis = axis})))
      return (BurinBatchInput){.value = value, .axis = axis};
  return burin_dim_is(get_size(first), 1) && !burin_dim_is(get_size(other), 1) ? first : other;
}

static int
rate_as_leader(BurinBatchInput input)
{
  BurinDim size = get_size(input);
  if (is_read_as_table(input.value))
    return 0;
  /* A vector is more often a setting, and a size with a longer name something else. */
  gboolean is_other =
      get_size_name(size) && strlen(get_size_name(size)) > 2 && !is_called_batch(size);
  return 1 + 2 * (get_rank(input.value) > 1) + !is_other;
}

static gboolean
is_same_batch(BurinDim leader, BurinDim size, const char *name)
{
  if (is_fixed(leader))
    return burin_dim_same(leader, size) || is_called_batch(size);
  if (!get_size_name(leader))
    return !is_fixed(size) && (!get_size_name(size) || is_called_batch(size));
  /* The user has named one input by hand, and now asks for the rest. */
  return burin_dim_same(leader, size) ||
         (g_str_equal(get_size_name(leader), name) && burin_dim_is(size, 1));
}

/* A state has its layers first, and the batch next. A name says the same on any axis. */
static int
find_batch_axis(BurinBatchInput likely, BurinDim leader, const char *name)
{
  if (is_same_batch(leader, get_size(likely), name))
    return likely.axis;
  for (int axis = 0; axis < get_rank(likely.value); axis++) {
    BurinDim size = get_size((BurinBatchInput){.value = likely.value, .axis = axis});
    gboolean is_state = axis == 1 && get_rank(likely.value) > 2 && is_fixed(leader);
    if (burin_dim_same(size, leader) && (is_state || get_size_name(leader)))
      return axis;
  }
  return -1;
}

static void
find_inputs(BurinBatch *self, const char *name)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(self->model);
  g_autoptr(GHashTable) recurrent_axes = find_recurrent_axes(nodes);
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(BurinBatchInput));
  BurinBatchInput leader = {NULL};
  BURIN_FOR_EACH (BurinDeclaration, entry,
                  burin_graph_get_inputs(burin_model_get_graph(self->model))) {
    if (get_rank(burin_declaration_get_value(entry)) < 1)
      continue;
    BurinBatchInput input = get_likely_axis(burin_declaration_get_value(entry), recurrent_axes);
    g_array_append_val(candidates, input);
    if (!leader.value || rate_as_leader(input) > rate_as_leader(leader))
      leader = input;
  }
  if (!leader.value)
    return;

  g_array_append_val(self->inputs, leader);
  g_autoptr(GHashTable) settings = find_settings(nodes, leader.value);
  for (guint i = 0; i < candidates->len; i++) {
    BurinBatchInput input = g_array_index(candidates, BurinBatchInput, i);
    if (input.value == leader.value)
      continue;
    input.axis = find_batch_axis(input, get_size(leader), name);
    if (input.axis >= 0 &&
        (get_size_name(get_size(input)) ||
         !(g_hash_table_contains(settings, input.value) || is_read_as_table(input.value))))
      g_array_append_val(self->inputs, input);
    else
      burin_batch_note(self, input.value, _("stays the same for all items"), TRUE);
  }
}

static gboolean
add_given_input(BurinBatch *self, const char *word, GError **error)
{
  BurinGraph *graph = burin_model_get_graph(self->model);
  BurinBatchInput input = {.value = burin_graph_find_value(graph, word)};
  const char *colon = strrchr(word, ':');
  gint64 axis = 0;
  if (!input.value && colon && g_ascii_string_to_signed(colon + 1, 10, 0, G_MAXINT, &axis, NULL)) {
    g_autofree char *name = g_strndup(word, colon - word);
    input = (BurinBatchInput){.value = burin_graph_find_value(graph, name), .axis = axis};
  }
  if (!input.value || !burin_value_get_input(input.value))
    return burin_fail(error, _("“%s” is not an input"), word);
  if (input.axis >= get_rank(input.value))
    return burin_fail(error, _("“%s” has no axis for the items"), word);
  for (guint i = 0; i < self->inputs->len; i++)
    if (g_array_index(self->inputs, BurinBatchInput, i).value == input.value)
      return burin_fail(error, _("“%s” is given twice"), burin_value_get_name(input.value));
  g_array_append_val(self->inputs, input);
  return TRUE;
}

static gboolean
find_old_count(BurinBatch *self, GError **error)
{
  self->was_open = TRUE;
  self->old_count = 1;
  for (guint i = 0; i < self->inputs->len; i++) {
    BurinBatchInput input = g_array_index(self->inputs, BurinBatchInput, i);
    if (!is_fixed(get_size(input)))
      continue;
    if (!self->was_open && get_size(input).value != self->old_count)
      return burin_fail(error, _("“%s” has another batch size than the inputs before it"),
                        burin_value_get_name(input.value));
    self->old_count = get_size(input).value;
    self->was_open = FALSE;
  }
  return TRUE;
}

/* Two sizes with one name count as equal. */
static gboolean
check_name_is_free(BurinBatch *self, const char *name, GError **error)
{
  g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
  const char *old_name = get_size_name(get_size(g_array_index(self->inputs, BurinBatchInput, 0)));
  for (guint i = 0; i < self->inputs->len; i++) {
    BurinBatchInput input = g_array_index(self->inputs, BurinBatchInput, i);
    g_hash_table_insert(chosen, input.value, GINT_TO_POINTER(input.axis + 1));
  }
  BURIN_FOR_EACH (BurinDeclaration, entry,
                  burin_graph_get_inputs(burin_model_get_graph(self->model))) {
    BurinValue *value = burin_declaration_get_value(entry);
    BurinType *type = burin_declaration_get_stored_type(entry);
    for (int axis = 0; type && axis < type->rank && g_strcmp0(old_name, name) != 0; axis++)
      if (g_strcmp0(get_size_name(type->dims[axis]), name) == 0 &&
          GPOINTER_TO_INT(g_hash_table_lookup(chosen, value)) != axis + 1)
        return burin_fail(
            error, _("“%s” already names axis %d of “%s”; choose another name, or use --inputs"),
            name, axis, burin_value_get_name(value));
  }
  return TRUE;
}

gboolean
burin_batch_choose_inputs(BurinBatch *self, const BurinBatchOptions *options, GError **error)
{
  if (!options->inputs)
    find_inputs(self, options->name);
  for (char **word = options->inputs; word && *word; word++)
    if (!add_given_input(self, *word, error))
      return FALSE;
  if (self->inputs->len == 0)
    return burin_fail(error, _("no input has a first axis to name"));
  return find_old_count(self, error) && check_name_is_free(self, options->name, error);
}
