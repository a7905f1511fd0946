/* Decides which half of a split gives each output, and which values pass between the two. */
#include "edit/files/burin-split-plan.h"

#include "analysis/burin-liveness.h"
#include "ops/burin-operator.h"

#include <glib/gi18n-lib.h>

/* What is known of a value of the main graph. */
typedef enum {
  IS_CUT = 1 << 0,
  IS_CONSTANT = 1 << 1,   /* each half can work it out from weights alone */
  FOLLOWS_CUT = 1 << 2,   /* it is computed from a value of the cut, and the cut does not need it */
  FOLLOWS_FIRST = 1 << 3, /* it is, or is computed from, what is computed for the cut */
  IS_PASSED = 1 << 4,
  IS_LISTED = 1 << 5, /* among the outputs of a half */
} Role;

typedef struct {
  BurinGraph *graph;
  GPtrArray *nodes;       /* in the order of flow */
  guint8 *roles;          /* by id, as is the next */
  guint8 *in_first;       /* the nodes and values that the first half needs */
  GHashTable *repeatable; /* from each function that was looked into to whether it is */
} Cutting;

static void
clear_cutting(Cutting *self)
{
  g_ptr_array_unref(self->nodes);
  g_free(self->roles);
  g_free(self->in_first);
  g_hash_table_unref(self->repeatable);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cutting, clear_cutting)

static gboolean
has_role(const Cutting *self, BurinValue *value, Role roles)
{
  return value != NULL && (self->roles[burin_object_get_id(value)] & roles) != 0;
}

static void
add_role(Cutting *self, BurinValue *value, Role roles)
{
  if (value != NULL)
    self->roles[burin_object_get_id(value)] |= roles;
}

static gboolean is_repeatable(Cutting *self, BurinNode *node, guint depth);

static gboolean
is_graph_repeatable(Cutting *self, BurinGraph *graph, guint depth)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (depth > BURIN_MAX_NESTING || !is_repeatable(self, node, depth + 1))
      return FALSE;
  return TRUE;
}

/* Whether a copy of the node is sure to give the same. An unknown operator may draw numbers. */
static gboolean
is_repeatable(Cutting *self, BurinNode *node, guint depth)
{
  BurinGraph *subgraph;
  for (guint i = 0; (subgraph = burin_node_get_subgraph(node, i)) != NULL; i++)
    if (!is_graph_repeatable(self, subgraph, depth))
      return FALSE;

  BurinFunction *callee = burin_node_get_callee(node);
  if (callee == NULL)
    return burin_node_get_any_signature(node) != NULL && !burin_node_is_random(node);
  /* The first entry answers a function that calls itself. */
  if (!g_hash_table_contains(self->repeatable, callee)) {
    g_hash_table_insert(self->repeatable, callee, GINT_TO_POINTER(FALSE));
    gboolean answer = is_graph_repeatable(self, burin_function_get_body(callee), depth);
    g_hash_table_insert(self->repeatable, callee, GINT_TO_POINTER(answer));
  }
  return GPOINTER_TO_INT(g_hash_table_lookup(self->repeatable, callee));
}

static Role
find_output_roles(Cutting *self, BurinNode *node, GPtrArray *reads)
{
  gboolean is_constant = TRUE;
  Role inherited = 0;
  for (guint i = 0; i < reads->len; i++) {
    is_constant = is_constant && has_role(self, reads->pdata[i], IS_CONSTANT);
    if (has_role(self, reads->pdata[i], IS_CUT | FOLLOWS_CUT))
      inherited |= FOLLOWS_CUT;
    if (has_role(self, reads->pdata[i], FOLLOWS_FIRST))
      inherited |= FOLLOWS_FIRST;
  }
  gboolean is_first = self->in_first[burin_object_get_id(node)];
  if (is_constant && is_repeatable(self, node, 0))
    return IS_CONSTANT | (is_first ? 0 : inherited);
  return is_first ? FOLLOWS_FIRST : inherited;
}

static void
find_roles(Cutting *self)
{
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(self->graph))
    add_role(self, value, IS_CONSTANT);
  for (guint i = 0; i < self->nodes->len; i++) {
    BurinNode *node = self->nodes->pdata[i];
    burin_node_list_reads(node, reads);
    Role roles = find_output_roles(self, node, reads);
    for (guint j = 0; j < burin_node_get_n_outputs(node); j++)
      add_role(self, burin_node_get_output(node, j), roles);
  }
}

static gboolean
mark_cut(Cutting *self, GPtrArray *at, GError **error)
{
  g_autofree guint8 *needed = burin_model_dup_needed(burin_object_get_model(self->graph));
  for (guint i = 0; i < at->len; i++) {
    BurinValue *value = at->pdata[i];
    const char *name = burin_value_get_name(value);
    if (burin_value_get_graph(value) != self->graph)
      return burin_fail(
          error, _("A model can be cut only in its main graph, and “%s” is not there"), name);
    if (burin_value_get_producer(value) == NULL)
      return burin_fail(error, _("No node computes “%s”, so nothing comes before a cut there"),
                        name);
    if (!needed[burin_object_get_id(value)])
      return burin_fail(error, _("No output of the model depends on “%s”"), name);
    add_role(self, value, IS_CUT);
    burin_value_mark_needed(value, self->in_first);
  }
  return TRUE;
}

/* An output that branches off before the cut, such as an early layer's cache, stays on that side.
 */
static void
share_out_outputs(Cutting *self, BurinSplitPlan *plan)
{
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(self->graph)) {
    BurinValue *value = burin_declaration_get_value(output);
    gboolean is_early =
        has_role(self, value, IS_CUT | FOLLOWS_FIRST) && !has_role(self, value, FOLLOWS_CUT);
    GPtrArray *side = is_early ? plan->early_outputs : plan->second_outputs;
    if (!g_ptr_array_find(side, value, NULL))
      g_ptr_array_add(side, value);
    if (is_early)
      burin_value_mark_needed(value, self->in_first);
  }
}

/* Walks back from the second half's outputs until it meets what the first half has to give. */
static void
mark_passed(Cutting *self, GPtrArray *second_outputs)
{
  g_autoptr(GPtrArray) pending = g_ptr_array_copy(second_outputs, NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  while (pending->len > 0) {
    BurinValue *value = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    BurinNode *producer = burin_value_get_producer(value);
    if (producer == NULL)
      continue;
    if (has_role(self, value, IS_CUT) ||
        (self->in_first[burin_object_get_id(producer)] && !has_role(self, value, IS_CONSTANT)))
      add_role(self, value, IS_PASSED);
    else if (g_hash_table_add(seen, producer))
      g_ptr_array_extend_and_steal(pending, burin_node_dup_reads(producer));
  }
}

static void
list_first_output(Cutting *self, BurinSplitPlan *plan, BurinValue *value)
{
  if (has_role(self, value, IS_LISTED))
    return;
  add_role(self, value, IS_LISTED);
  g_ptr_array_add(plan->first_outputs, value);
  if (has_role(self, value, IS_PASSED))
    g_ptr_array_add(plan->passed, value);
}

static void
list_first_outputs(Cutting *self, BurinSplitPlan *plan, GPtrArray *at)
{
  for (guint i = 0; i < at->len; i++)
    list_first_output(self, plan, at->pdata[i]);
  for (guint i = 0; i < self->nodes->len; i++) {
    BurinNode *node = self->nodes->pdata[i];
    for (guint j = 0; j < burin_node_get_n_outputs(node); j++)
      if (has_role(self, burin_node_get_output(node, j), IS_PASSED))
        list_first_output(self, plan, burin_node_get_output(node, j));
  }
  for (guint i = 0; i < plan->early_outputs->len; i++)
    list_first_output(self, plan, plan->early_outputs->pdata[i]);
}

gboolean
burin_split_plan_init(BurinSplitPlan *plan, BurinModel *model, GPtrArray *at, GError **error)
{
  BurinGraph *graph = burin_model_get_graph(model);
  guint n_sorted;
  g_auto(Cutting) cutting = {
      .graph = graph,
      .nodes = burin_graph_dup_sorted_nodes(graph, &n_sorted),
      .roles = g_new0(guint8, burin_model_get_n_ids(model)),
      .in_first = g_new0(guint8, burin_model_get_n_ids(model)),
      .repeatable = g_hash_table_new(NULL, NULL),
  };
  *plan =
      (BurinSplitPlan){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  if (n_sorted < cutting.nodes->len)
    return burin_fail(error, _("The model cannot be cut, as %s is on or behind a cycle"),
                      burin_node_get_label(cutting.nodes->pdata[n_sorted]));
  if (!mark_cut(&cutting, at, error))
    return FALSE;
  find_roles(&cutting);
  share_out_outputs(&cutting, plan);
  mark_passed(&cutting, plan->second_outputs);
  list_first_outputs(&cutting, plan, at);
  return plan->passed->len > 0 ||
         burin_fail(error, _("Nothing comes after that cut, so there is no second model"));
}

void
burin_split_plan_clear(BurinSplitPlan *plan)
{
  g_clear_pointer(&plan->first_outputs, g_ptr_array_unref);
  g_clear_pointer(&plan->passed, g_ptr_array_unref);
  g_clear_pointer(&plan->early_outputs, g_ptr_array_unref);
  g_clear_pointer(&plan->second_outputs, g_ptr_array_unref);
}
