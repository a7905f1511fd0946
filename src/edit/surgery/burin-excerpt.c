/* Finds the border of a part of a graph, and cuts a model down to that part. */
#include "edit/surgery/burin-excerpt.h"

#include "analysis/burin-constants.h"
#include "edit/surgery/burin-tidy.h"

#include <glib/gi18n-lib.h>

static void
init(BurinExcerpt *self, BurinGraph *graph)
{
  *self = (BurinExcerpt){graph, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                         g_ptr_array_new()};
}

void
burin_excerpt_clear(BurinExcerpt *self)
{
  g_clear_pointer(&self->nodes, g_ptr_array_unref);
  g_clear_pointer(&self->inputs, g_ptr_array_unref);
  g_clear_pointer(&self->constants, g_ptr_array_unref);
  g_clear_pointer(&self->outputs, g_ptr_array_unref);
}

static void
note_read(BurinExcerpt *self, BurinValue *value, GHashTable *known)
{
  if (!value || g_hash_table_contains(known, burin_value_get_producer(value)) ||
      !g_hash_table_add(known, value))
    return;
  gboolean constant = burin_value_is_initializer(value) ||
                      burin_node_is(burin_value_get_producer(value), "Constant");
  g_ptr_array_add(constant ? self->constants : self->inputs, value);
}

/* @known holds the nodes, and the inputs that are there already. */
static void
gather(BurinExcerpt *self, GHashTable *known)
{
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(self->graph, NULL);
  for (guint i = 0; i < sorted->len; i++) {
    if (!g_hash_table_contains(known, sorted->pdata[i]))
      continue;
    g_autoptr(GPtrArray) reads = burin_node_dup_reads(sorted->pdata[i]);
    g_ptr_array_add(self->nodes, sorted->pdata[i]);
    for (guint j = 0; j < reads->len; j++)
      note_read(self, reads->pdata[j], known);
  }
}

static gboolean
is_read_outside(BurinExcerpt *self, BurinValue *value, GHashTable *members)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    BurinUse use = burin_value_get_uses(value)[i];
    BurinNode *user =
        use.node ? use.node : burin_graph_get_owner(burin_declaration_get_graph(use.output));
    if (!g_hash_table_contains(members, burin_node_get_ancestor_in(user, self->graph)))
      return TRUE;
  }
  return FALSE;
}

static GHashTable *
new_set(GPtrArray *nodes)
{
  GHashTable *set = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_add(set, nodes->pdata[i]);
  return set;
}

BurinGraph *
burin_excerpt_find_graph(GPtrArray *nodes, GError **error)
{
  if (nodes->len == 0) {
    burin_fail(error, _("no node is chosen"));
    return NULL;
  }
  BurinGraph *graph = burin_node_get_graph(nodes->pdata[0]);
  g_autoptr(GHashTable) members = NULL;
  for (guint i = 1; i < nodes->len; i++)
    if (burin_graph_contains(burin_node_get_graph(nodes->pdata[i]), graph))
      graph = burin_node_get_graph(nodes->pdata[i]);
  for (guint i = 0; i < nodes->len; i++) {
    if (burin_node_get_graph(nodes->pdata[i]) == graph)
      continue;
    members = members ? members : new_set(nodes);
    if (!g_hash_table_contains(members, burin_node_get_ancestor_in(nodes->pdata[i], graph))) {
      burin_fail(error, _("%s is in another graph than the other nodes"),
                 burin_node_get_label(nodes->pdata[i]));
      return NULL;
    }
  }
  return graph;
}

gboolean
burin_excerpt_init_nodes(BurinExcerpt *self, GPtrArray *nodes, GError **error)
{
  BurinGraph *graph = burin_excerpt_find_graph(nodes, error);
  if (!graph)
    return FALSE;
  g_autoptr(GHashTable) members = new_set(nodes);
  init(self, graph);
  gather(self, members);

  for (guint i = 0; i < self->nodes->len; i++) {
    BurinNode *node = self->nodes->pdata[i];
    gboolean is_end = !burin_node_is_used(node);
    for (guint j = 0; j < burin_node_get_n_outputs(node); j++) {
      BurinValue *value = burin_node_get_output(node, j);
      if (value && (is_end || is_read_outside(self, value, members)))
        g_ptr_array_add(self->outputs, value);
    }
  }
  return TRUE;
}

/* A constant's source goes first, as the nodes that rename it keep that order. */
static void
take_constant(BurinExcerpt *self, BurinValue *value, GHashTable *taken)
{
  BurinNode *producer = burin_value_get_producer(value);
  if (!g_hash_table_add(taken, value))
    return;
  if (burin_node_is(producer, "Identity"))
    take_constant(self, burin_node_get_input(producer, 0), taken);
  g_ptr_array_remove(self->nodes, producer);
  g_ptr_array_add(self->constants, value);
}

void
burin_excerpt_take_renamed_constants(BurinExcerpt *self)
{
  g_autoptr(GHashTable) taken = new_set(self->constants);
  g_autoptr(GPtrArray) reads = g_steal_pointer(&self->inputs);
  self->inputs = g_ptr_array_new();
  for (guint i = 0; i < reads->len; i++) {
    if (burin_value_find_constant(reads->pdata[i]))
      take_constant(self, reads->pdata[i], taken);
    else
      g_ptr_array_add(self->inputs, reads->pdata[i]);
  }
}

gboolean
burin_excerpt_init_between(BurinExcerpt *self, GPtrArray *from, GPtrArray *to, GError **error)
{
  if (to->len == 0)
    return burin_fail(error, _("the part would have no output"));
  init(self, burin_value_get_graph(to->pdata[0]));
  for (guint i = 0; i < to->len; i++) {
    if (!self->graph || burin_value_get_graph(to->pdata[i]) != self->graph)
      return burin_fail(error, _("“%s” is not defined in the graph of the part"),
                        burin_value_get_name(to->pdata[i]));
    if (!g_ptr_array_find(self->outputs, to->pdata[i], NULL))
      g_ptr_array_add(self->outputs, to->pdata[i]);
  }

  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_copy(to, NULL, NULL);
  for (guint i = 0; i < from->len; i++)
    if (g_hash_table_add(known, from->pdata[i]))
      g_ptr_array_add(self->inputs, from->pdata[i]);
  while (pending->len > 0) {
    BurinValue *value = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    BurinNode *producer = burin_value_get_producer(value);
    g_hash_table_add(reached, value);
    if (producer && !g_hash_table_contains(known, value) &&
        burin_node_get_graph(producer) == self->graph && g_hash_table_add(known, producer))
      g_ptr_array_extend_and_steal(pending, burin_node_dup_reads(producer));
  }
  for (guint i = 0; i < from->len; i++)
    if (!g_hash_table_contains(reached, from->pdata[i]))
      return burin_fail(error, _("no output of the part depends on “%s”"),
                        burin_value_get_name(from->pdata[i]));
  gather(self, known);
  for (guint i = 0; i < to->len; i++)
    note_read(self, to->pdata[i], known);
  return TRUE;
}

static BurinDeclaration *
declare(BurinValue *value, BurinValue *former, BurinAnalysis *types)
{
  BurinDeclaration *entry = burin_declaration_new(value, burin_value_get_stored_type(former));
  burin_output_store_type(entry, burin_analysis_get_value_type(types, former));
  return entry;
}

/* A value that has a source gives its name and its users to a new one, as that source may stay. */
static BurinDeclaration *
make_input(BurinExcerpt *self, BurinValue *value, BurinAnalysis *types)
{
  BurinModel *model = burin_object_get_model(value);
  if (burin_value_get_graph(value) == burin_model_get_graph(model) &&
      burin_value_get_input(value) && !burin_value_is_initializer(value))
    return burin_value_get_input(value);
  BurinValue *input = burin_value_new(model, burin_value_get_name(value));
  BurinDeclaration *entry = declare(input, value, types);
  guint index;
  burin_value_rename_unique(value);
  burin_value_replace_in_nodes(value, input, NULL);
  while (burin_value_get_output(value))
    burin_declaration_set_value(burin_value_get_output(value), input);
  if (g_ptr_array_find(self->outputs, value, &index))
    self->outputs->pdata[index] = input;
  return entry;
}

static void
move_to(BurinList *list, BurinList *from, gpointer object)
{
  if (list != from) {
    burin_list_remove(from, object);
    burin_list_append(list, object);
  }
}

void
burin_excerpt_extract(BurinExcerpt *self)
{
  BurinModel *model = burin_object_get_model(self->graph);
  BurinGraph *top = burin_model_get_graph(model);
  g_autoptr(BurinAnalysis) types = burin_analysis_ref(burin_model_get_types(model));
  g_autoptr(GPtrArray) inputs = g_ptr_array_new(), outputs = g_ptr_array_new();
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();

  for (guint i = 0; i < self->outputs->len; i++) {
    BurinValue *value = self->outputs->pdata[i];
    BurinDeclaration *entry = burin_value_get_output(value);
    gboolean stays = entry && burin_declaration_get_graph(entry) == top;
    g_ptr_array_add(outputs, stays ? entry : declare(value, value, types));
  }
  for (guint i = 0; i < self->inputs->len; i++)
    g_ptr_array_add(inputs, make_input(self, self->inputs->pdata[i], types));
  for (guint i = 0; i < outputs->len; i++)
    burin_declaration_set_value(outputs->pdata[i], self->outputs->pdata[i]);

  for (guint i = 0; i < self->constants->len; i++) {
    BurinValue *value = self->constants->pdata[i];
    BurinGraph *home = burin_value_get_graph(value);
    BurinNode *producer = burin_value_get_producer(value);
    if (producer) {
      move_to(burin_graph_get_nodes(top), burin_graph_get_nodes(home), producer);
      g_ptr_array_add(nodes, producer);
      continue;
    }
    move_to(burin_graph_get_initializers(top), burin_graph_get_initializers(home), value);
    if (home == top && burin_value_get_input(value))
      g_ptr_array_add(inputs, burin_value_get_input(value));
  }
  g_ptr_array_extend(nodes, self->nodes, NULL, NULL);
  if (self->graph != top) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    burin_list_assign(burin_graph_get_nodes(self->graph), none);
  }
  burin_list_assign(burin_graph_get_nodes(top), nodes);
  burin_list_assign(burin_graph_get_inputs(top), inputs);
  burin_list_assign(burin_graph_get_outputs(top), outputs);
  for (guint i = 0; i < self->nodes->len; i++)
    burin_graph_import_domain(top, burin_node_get_domain(self->nodes->pdata[i]), 1);
  burin_model_prune(model);
}

BurinModel *
burin_fragment_new(GPtrArray *nodes, GError **error)
{
  if (nodes->len == 0) {
    burin_fail(error, _("no node is chosen"));
    return NULL;
  }
  g_autoptr(BurinModel) copy = burin_model_copy(burin_object_get_model(nodes->pdata[0]));
  g_autoptr(GPtrArray) twins = g_ptr_array_new();
  g_auto(BurinExcerpt) part = {NULL};
  for (guint i = 0; i < nodes->len; i++)
    g_ptr_array_add(twins, burin_model_lookup(copy, burin_object_get_id(nodes->pdata[i])));
  if (!burin_excerpt_init_nodes(&part, twins, error))
    return NULL;
  g_autoptr(BurinAnalysis) before = burin_analysis_ref(burin_model_get_types(copy));
  guint first_new_id = burin_model_get_n_ids(copy);
  burin_excerpt_take_renamed_constants(&part);
  burin_excerpt_extract(&part);
  burin_model_tidy(copy, before, first_new_id, TRUE);
  return g_steal_pointer(&copy);
}
