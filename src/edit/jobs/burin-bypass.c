/* The steps of bypass-scope: join the streams of a scope, and clear away what only it needed. */
#include "edit/jobs/burin-bypass-private.h"

#include "analysis/burin-liveness.h"
#include "edit/jobs/burin-named-part.h"

static void
clear_bypass(BurinBypass *self)
{
  g_hash_table_unref(self->nodes);
  g_hash_table_unref(self->own);
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->outputs);
  g_ptr_array_unref(self->side_outputs);
  g_array_unref(self->joins);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinBypass, clear_bypass)

/* With @value, the outputs that merely convert it. */
static void
remove_outputs(BurinBypass *self, BurinValue *value, GPtrArray *changes)
{
  BurinList *outputs = burin_graph_get_outputs(self->graph);
  for (guint i = burin_list_length(outputs); i-- > 0;) {
    BurinValue *output = burin_graph_get_output(self->graph, i);
    BurinNode *producer = burin_value_get_producer(output);
    gboolean converts = producer && !g_hash_table_contains(self->nodes, producer) &&
                        !burin_node_only_measures(producer) &&
                        burin_node_get_input(producer, 0) == value;
    if (output == value || converts) {
      burin_job_note(changes, output, "%s", _("is no longer an output"));
      burin_list_remove(outputs, burin_list_at(outputs, i));
    }
  }
}

/* Sizes that others read from what is dropped. */

/* The set of values whose elements the outputs need. @measures gets the nodes that read a shape. */
static GHashTable *
dup_values_in_use(BurinGraph *graph, GPtrArray *measures)
{
  GHashTable *used = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    g_ptr_array_add(pending, burin_declaration_get_value(output));
  while (pending->len > 0) {
    BurinValue *value = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    BurinNode *producer = burin_value_get_producer(value);
    if (!g_hash_table_add(used, value) || !producer)
      continue;
    if (!burin_node_only_measures(producer))
      g_ptr_array_extend_and_steal(pending, burin_node_dup_reads(producer));
    else if (measures)
      g_ptr_array_add(measures, producer);
  }
  return used;
}

static gboolean
differ_only_in_digits(const char *a, const char *b)
{
  for (;; a++, b++) {
    while (g_ascii_isdigit(*a))
      a++;
    while (g_ascii_isdigit(*b))
      b++;
    if (*a != *b || *a == '\0')
      return *a == *b;
  }
}

static gboolean
has_shape_of(BurinBypass *self, BurinValue *value, BurinValue *other)
{
  return burin_types_have_same_shape(burin_analysis_get_value_type(self->types, value),
                                     burin_analysis_get_value_type(self->types, other)) ==
         BURIN_YES;
}

/* A decoder takes the length of its past from the cache of its first layer. Any other tells it. */
static BurinValue *
find_stand_in(BurinBypass *self, BurinValue *value, GHashTable *used)
{
  for (guint i = 0; i < self->joins->len; i++)
    if (has_shape_of(self, g_array_index(self->joins, BurinJoin, i).input, value))
      return g_array_index(self->joins, BurinJoin, i).input;
  BurinValue *found = NULL;
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(self->graph)) {
    BurinValue *input = burin_declaration_get_value(entry);
    if (!g_hash_table_contains(used, input))
      continue;
    if (burin_value_get_input(value) &&
        differ_only_in_digits(burin_value_get_name(input), burin_value_get_name(value)) &&
        burin_type_equal(burin_value_get_stored_type(input), burin_value_get_stored_type(value)))
      return input;
    if (!found && has_shape_of(self, input, value))
      found = input;
  }
  return found;
}

static gboolean
redirect_measures(BurinBypass *self, GHashTable *used_before, GPtrArray *changes, GError **error)
{
  g_autoptr(GPtrArray) measures = g_ptr_array_new();
  g_autoptr(GHashTable) used = dup_values_in_use(self->graph, measures);
  for (guint i = 0; i < measures->len; i++) {
    BurinNode *node = measures->pdata[i];
    BurinValue *value = burin_node_get_input(node, 0);
    gboolean is_own = g_hash_table_contains(self->own, value);
    if (g_hash_table_contains(used, value) ||
        !(is_own || g_hash_table_contains(used_before, value)))
      continue;
    BurinValue *other = find_stand_in(self, value, used);
    if (other && !burin_value_depends_on(other, node)) {
      burin_job_note(changes, node, _("reads the shape of “%s” in place of “%s”"),
                     burin_value_get_name(other), burin_value_get_name(value));
      burin_node_set_input(node, 0, other);
    } else if (is_own) {
      return burin_fail(error, _("%s needs the shape of “%s”, which nothing else is sure to have"),
                        burin_node_get_label(node), burin_value_get_name(value));
    } else if (burin_value_get_input(value)) {
      burin_job_note(changes, value, _("stays an input, as %s reads its shape"),
                     burin_node_get_label(node));
    }
  }
  return TRUE;
}

/* Clearing away. */

static void
keep_others(BurinList *list, GHashTable *gone)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  BURIN_FOR_EACH (BurinObject, object, list) {
    gpointer subject = BURIN_IS_DECLARATION(object)
                           ? (gpointer)burin_declaration_get_value((BurinDeclaration *)object)
                           : object;
    if (!g_hash_table_contains(gone, subject))
      g_ptr_array_add(kept, object);
  }
  burin_list_assign(list, kept);
}

typedef struct {
  const guint8 *before, *after; /* what the outputs need, by id */
  guint n_before;
} Needs;

static gboolean
is_newly_idle(const Needs *needs, gpointer object)
{
  guint id = burin_object_get_id(object);
  return id < needs->n_before && needs->before[id] && !needs->after[id];
}

/* What was idle before is the user's business, unless it would be left reading nothing. */
static GHashTable *
dup_idle_nodes(BurinBypass *self, const Needs *needs)
{
  GHashTable *idle = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(self->graph, NULL);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  for (guint n = 0; n < sorted->len; n++) {
    BurinNode *node = sorted->pdata[n];
    if (needs->after[burin_object_get_id(node)])
      continue;
    gboolean goes = is_newly_idle(needs, node) || g_hash_table_contains(self->nodes, node);
    burin_node_list_reads(node, reads);
    for (guint i = 0; i < reads->len; i++)
      goes |= g_hash_table_contains(idle, burin_value_get_producer(reads->pdata[i]));
    if (goes)
      g_hash_table_add(idle, node);
  }
  return idle;
}

static void
remove_idle(BurinBypass *self, const Needs *needs, const char *word, GPtrArray *changes)
{
  g_autoptr(GHashTable) gone = dup_idle_nodes(self, needs);
  guint n_nodes = g_hash_table_size(gone);
  gint64 bytes = 0;
  keep_others(burin_graph_get_nodes(self->graph), gone);
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(self->graph)) {
    if (is_newly_idle(needs, value) && burin_value_get_n_uses(value) == 0) {
      g_hash_table_add(gone, value);
      bytes += burin_weight_get_bytes(burin_value_get_weight(value));
    }
  }
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(self->graph)) {
    BurinValue *value = burin_declaration_get_value(entry);
    if (is_newly_idle(needs, value) && burin_value_get_n_uses(value) == 0 &&
        g_hash_table_add(gone, value))
      burin_job_note(changes, value, "%s", _("is no longer an input"));
  }
  BurinModel *model = burin_object_get_model(self->graph);
  g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    if (is_newly_idle(needs, function) && !g_hash_table_contains(calls, function))
      g_hash_table_add(gone, function);
  keep_others(burin_graph_get_inputs(self->graph), gone);
  keep_others(burin_graph_get_initializers(self->graph), gone);
  keep_others(burin_model_get_functions(model), gone);

  g_autofree char *size = g_format_size(bytes);
  burin_job_note(changes, NULL,
                 ngettext("%s: goes, with %u node and %s of weights",
                          "%s: goes, with %u nodes and %s of weights", n_nodes),
                 word, n_nodes, size);
}

/* In x + layer(x) the scope may be the branch alone. Without it, the sum is x. In x +
 * layer(norm(x)) the user has to say what else goes. */
static void
mind_outer_sum(BurinBypass *self, BurinJoin *join, GPtrArray *changes)
{
  if (burin_value_get_n_uses(join->output) != 1)
    return;
  BurinUse use = burin_value_get_uses(join->output)[0];
  if (!burin_node_is(use.node, "Add") || use.node == self->exit_sum || use.index > 1 ||
      burin_node_get_graph(use.node) != self->graph || !burin_node_get_output(use.node, 0))
    return;
  BurinValue *other = burin_node_get_input(use.node, !use.index);
  BurinNode *source = other ? burin_value_get_producer(other) : NULL;
  if (other == join->input)
    join->output = burin_node_get_output(use.node, 0);
  else if (source && burin_value_depends_on(join->input, source))
    burin_job_note(changes, use.node,
                   _("now adds “%s”. To drop the whole branch, replace its result by “%s”."),
                   burin_value_get_name(join->input), burin_value_get_name(other));
}

static gboolean
bypass(BurinModel *model, GPtrArray *nodes, const char *word, BurinAnalysis *types,
       GPtrArray *changes, GError **error)
{
  g_autofree guint8 *needed_before = burin_model_dup_needed(model);
  g_auto(BurinBypass) self = {
      .graph = burin_model_get_graph(model),
      .types = types,
      .needed = needed_before,
      .nodes = g_hash_table_new(NULL, NULL),
      .own = g_hash_table_new(NULL, NULL),
      .inputs = g_ptr_array_new(),
      .outputs = g_ptr_array_new(),
      .side_outputs = g_ptr_array_new(),
      .joins = g_array_new(FALSE, FALSE, sizeof(BurinJoin)),
  };
  for (guint i = 0; i < nodes->len; i++)
    if (burin_object_is_attached(nodes->pdata[i]))
      g_hash_table_add(self.nodes, nodes->pdata[i]);
  if (!burin_bypass_pair(&self, error))
    return FALSE;

  Needs needs = {.before = needed_before, .n_before = burin_model_get_n_ids(model)};

  g_autoptr(GHashTable) used_before = dup_values_in_use(self.graph, NULL);
  for (guint i = 0; i < self.side_outputs->len; i++)
    remove_outputs(&self, self.side_outputs->pdata[i], changes);
  for (guint i = 0; i < self.joins->len; i++) {
    mind_outer_sum(&self, &g_array_index(self.joins, BurinJoin, i), changes);
    BurinJoin pair = g_array_index(self.joins, BurinJoin, i);
    burin_job_note(changes, pair.output, _("is replaced by “%s”"),
                   burin_value_get_name(pair.input));
  }
  if (self.exit_sum)
    burin_bypass_mend_exit_sum(&self, changes);
  for (guint i = 0; i < self.joins->len; i++) {
    BurinJoin pair = g_array_index(self.joins, BurinJoin, i);
    burin_value_replace(pair.output, pair.input);
  }
  g_autoptr(GPtrArray) cycle = burin_graph_dup_cycle(self.graph);
  if (cycle)
    return burin_fail(error, _("joining its ends would put %s on a cycle"),
                      burin_node_get_label(cycle->pdata[0]));
  if (!redirect_measures(&self, used_before, changes, error))
    return FALSE;
  g_autofree guint8 *needed_after = burin_model_dup_needed(model);
  needs.after = needed_after;
  remove_idle(&self, &needs, word, changes);
  return TRUE;
}

/* Nobody drops layers for the sake of empty inputs, and with those few shapes can be proven. */
static BurinAssumptions *
new_assumptions(BurinModel *model)
{
  BurinAssumptions *assumed = burin_assumptions_new();
  g_autoptr(GPtrArray) labels = burin_model_dup_size_labels(model);
  for (guint i = 0; i < labels->len; i++) {
    g_autofree char *fact = g_strconcat(labels->pdata[i], " >= 1", NULL);
    burin_assumptions_add(assumed, model, fact, NULL);
  }
  return assumed;
}

/* Of two parts that are the same, the first one counts. */
static gboolean
lies_in_another(GPtrArray *parts, guint index)
{
  GPtrArray *part = parts->pdata[index];
  for (guint i = 0; i < parts->len; i++) {
    GPtrArray *other = parts->pdata[i];
    gboolean holds = other->len > part->len || (other->len == part->len && i < index);
    for (guint n = 0; holds && n < part->len; n++)
      holds = g_ptr_array_find(other, part->pdata[n], NULL);
    if (holds)
      return TRUE;
  }
  return FALSE;
}

gboolean
burin_model_bypass_scopes(BurinModel *model, char **words, const BurinPassWatcher *watcher,
                          GError **error)
{
  g_autoptr(GPtrArray) parts = burin_model_dup_named_parts(model, words, error);
  if (!parts)
    return FALSE;
  g_autoptr(GPtrArray) changes = burin_pass_changes_new();
  g_autoptr(BurinAssumptions) assumed = new_assumptions(model);
  g_autoptr(BurinAnalysis) types = NULL;
  for (guint i = 0; i < parts->len; i++) {
    if (lies_in_another(parts, i))
      continue;
    g_autoptr(BurinAnalysis) earlier = g_steal_pointer(&types);
    types = burin_analysis_new_proven(model, earlier, assumed, watcher->cancellable);
    if (g_cancellable_set_error_if_cancelled(watcher->cancellable, error))
      return FALSE;
    if (!bypass(model, parts->pdata[i], words[i], types, changes, error)) {
      g_prefix_error(error, "%s: ", words[i]);
      return FALSE;
    }
  }
  burin_job_hand_over(changes, watcher);
  return TRUE;
}
