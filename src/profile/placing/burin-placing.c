/* Places each sequence of a log on its graphs: the main one, and then those inside its kernels. */

#include "profile/placing/burin-placing.h"

#include "base/burin-error.h"

#include <glib/gi18n-lib.h>

static GPtrArray *
list_of(gpointer item)
{
  GPtrArray *list = g_ptr_array_new();
  if (item != NULL)
    g_ptr_array_add(list, item);
  return list;
}

static GPtrArray *
dup_subgraphs(BurinNode *node)
{
  GPtrArray *graphs = g_ptr_array_new();
  for (guint i = 0; node != NULL && burin_node_get_subgraph(node, i) != NULL; i++)
    g_ptr_array_add(graphs, burin_node_get_subgraph(node, i));
  return graphs;
}

static guint
count_nodes(BurinGraph *graph)
{
  return burin_list_length(burin_graph_get_nodes(graph));
}

static GQueue *
get_queue(GHashTable *queues, const char *op_type, const char *name)
{
  g_autofree char *key = g_strjoin(":", op_type, name, NULL);
  GQueue *queue = g_hash_table_lookup(queues, key);
  if (queue == NULL) {
    queue = g_queue_new();
    g_hash_table_insert(queues, g_steal_pointer(&key), queue);
  }
  return queue;
}

/* Gives each kernel its node of the optimised @graphs; one without a name, any of its operator. */
static gboolean
link_kernels(GPtrArray *kernels, GPtrArray *graphs, GError **error)
{
  g_autoptr(GHashTable) queues =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);

  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      g_queue_push_tail(get_queue(queues, burin_node_get_op_type(node), burin_node_get_name(node)),
                        node);
  for (guint i = 0; i < kernels->len && graphs->len > 0; i++) {
    BurinLoggedKernel *kernel = kernels->pdata[i];
    if (kernel->own == NULL)
      kernel->own = g_queue_pop_head(get_queue(queues, kernel->op_type, kernel->name));
    if (kernel->own == NULL && burin_kernel_is_unnamed(kernel))
      kernel->own = g_queue_pop_head(get_queue(queues, kernel->op_type, ""));
    if (kernel->own == NULL)
      return burin_fail(error,
                        _("the optimised model is of another session, since it lacks “%s” (%s)"),
                        kernel->name, kernel->op_type);
  }
  return TRUE;
}

/* The head, and then the others in the order of the graph. */
static void
list_nodes(BurinLoggedKernel *kernel, GPtrArray *group)
{
  if (group->len == 0)
    return;

  const BurinSite *head = group->pdata[0];
  g_ptr_array_add(kernel->nodes, head->node);
  burin_sites_sort(group);
  for (guint i = 0; i < group->len; i++) {
    const BurinSite *site = group->pdata[i];
    if (site != head && !site->is_transparent)
      g_ptr_array_add(kernel->nodes, site->node);
  }
}

static void
place_kernels(BurinAnalysis *analysis, GPtrArray *kernels, GPtrArray *graphs)
{
  g_autoptr(BurinFlatGraph) flat = burin_flat_graph_new(graphs, kernels, analysis);
  g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) kernel_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) n_spare = g_hash_table_new(g_str_hash, g_str_equal);
  BurinPlacing self = {
      .flat = flat, .kernels = kernels, .kernel_of = kernel_of, .n_spare = n_spare};

  burin_placing_pair_nameless(&self);
  for (guint i = 0; i < flat->sites->len; i++)
    burin_placing_count_spare(&self, ((BurinSite *)flat->sites->pdata[i])->op_type, 1);
  for (guint i = 0; i < kernels->len; i++) {
    BurinLoggedKernel *kernel = kernels->pdata[i];
    g_ptr_array_add(groups, g_ptr_array_new());
    burin_placing_count_spare(&self, kernel->op_type, -1);
    if (kernel->own != NULL)
      g_hash_table_insert(kernel_of, kernel->own, kernel);
  }
  self.groups = (GPtrArray **)groups->pdata;

  burin_placing_anchor(&self);
  burin_placing_take_heads(&self);
  burin_placing_find_windows(&self);
  /* In turn, so that what one kernel has swallowed is no candidate for the next. */
  for (guint i = 0; i < kernels->len; i++) {
    if (self.groups[i]->len == 0)
      burin_placing_match_by_order(&self, kernels->pdata[i]);
    burin_placing_grow_group(&self, kernels->pdata[i]);
  }
  for (guint i = 0; i < kernels->len; i++) {
    BurinLoggedKernel *kernel = kernels->pdata[i];
    kernel->is_misfit = kernel->is_misfit || burin_placing_is_misfit(&self, kernel);
    kernel->is_guess = kernel->is_guess || kernel->is_misfit;
  }
  burin_placing_assign_additions(&self);
  for (guint i = 0; i < kernels->len; i++)
    list_nodes(kernels->pdata[i], self.groups[i]);
}

/* How well the kernels fit a branch: mostly by their names and sizes, and then by their operators.
 */
static guint64
rate_branch(BurinAnalysis *analysis, GPtrArray *kernels, BurinGraph *branch)
{
  g_autoptr(GPtrArray) graphs = list_of(branch);
  g_autoptr(BurinFlatGraph) flat = burin_flat_graph_new(graphs, kernels, analysis);
  BurinPlacing placing = {.flat = flat, .kernels = kernels};
  guint64 rating = 0;

  for (guint i = 0; i < kernels->len; i++) {
    const BurinLoggedKernel *kernel = kernels->pdata[i];
    g_autoptr(GPtrArray) sites = burin_placing_dup_named_sites(&placing, kernel);
    rating +=
        sites->len > 0 && burin_site_has_sizes_of(sites->pdata[0], kernel) ? kernels->len + 1 : 0;

    g_autoptr(GList) op_types = g_hash_table_get_keys(flat->sites_by_op_type);
    const GList *item = op_types;
    while (item != NULL && burin_fusion_find(kernel->op_type, item->data) == NULL)
      item = item->next;
    rating += item != NULL;
  }
  return rating;
}

static BurinGraph *
find_branch(BurinNode *node, const char *attribute_name)
{
  g_autoptr(GPtrArray) graphs = dup_subgraphs(node);
  for (guint i = 0; i < graphs->len; i++)
    if (g_str_equal(burin_graph_get_attribute_name(graphs->pdata[i]), attribute_name))
      return graphs->pdata[i];
  return NULL;
}

/* A branch of the optimised graph holds just the kernels that run when it is taken. */
static gboolean
could_have_run(GPtrArray *kernels, BurinGraph *own_branch)
{
  const BurinLoggedKernel *first = kernels->pdata[0];
  if (first->own != NULL)
    return burin_node_get_graph(first->own) == own_branch;

  g_autoptr(GPtrArray) graphs = list_of(own_branch);
  gboolean fits = count_nodes(own_branch) == kernels->len && link_kernels(kernels, graphs, NULL);
  for (guint i = 0; i < kernels->len; i++)
    ((BurinLoggedKernel *)kernels->pdata[i])->own = NULL;
  return fits;
}

/* The log does not say which branch ran. NULL if none can have. */
static BurinGraph *
choose_branch(BurinAnalysis *analysis, const BurinLoggedKernel *owner, GPtrArray *kernels,
              gboolean *is_guess)
{
  g_autoptr(GPtrArray) branches = dup_subgraphs(owner->nodes->pdata[0]);
  BurinGraph *best = NULL;
  guint64 best_rating = 0;

  for (guint i = 0; i < branches->len; i++) {
    BurinGraph *own = find_branch(owner->own, burin_graph_get_attribute_name(branches->pdata[i]));
    if (own != NULL && !could_have_run(kernels, own))
      continue;

    guint64 rating = rate_branch(analysis, kernels, branches->pdata[i]);
    if (best == NULL || rating >= best_rating)
      *is_guess = best != NULL && rating == best_rating;
    /* Of two that fit alike, the shorter leaves fewer nodes unexplained. */
    if (best == NULL || rating > best_rating ||
        (rating == best_rating && count_nodes(branches->pdata[i]) < count_nodes(best))) {
      best = branches->pdata[i];
      best_rating = rating;
    }
  }
  return best;
}

static gboolean place_sequence(BurinAnalysis *analysis, GPtrArray *kernels, GPtrArray *graphs,
                               GPtrArray *own_graphs, gboolean is_guess, GError **error);

static gboolean
place_body(BurinAnalysis *analysis, const BurinLoggedKernel *owner, GPtrArray *kernels,
           GError **error)
{
  BurinNode *node = owner->nodes->pdata[0];
  gboolean is_guess = FALSE;
  BurinGraph *branch =
      burin_node_is(node, "If") ? choose_branch(analysis, owner, kernels, &is_guess) : NULL;
  g_autoptr(GPtrArray) graphs = branch != NULL ? list_of(branch) : dup_subgraphs(node);
  g_autoptr(GPtrArray) own_graphs =
      branch != NULL ? list_of(find_branch(owner->own, burin_graph_get_attribute_name(branch)))
                     : dup_subgraphs(owner->own);

  return place_sequence(analysis, kernels, graphs, own_graphs, is_guess || owner->is_guess, error);
}

static gboolean
place_sequence(BurinAnalysis *analysis, GPtrArray *kernels, GPtrArray *graphs,
               GPtrArray *own_graphs, gboolean is_guess, GError **error)
{
  if (!link_kernels(kernels, own_graphs, error))
    return FALSE;
  place_kernels(analysis, kernels, graphs);
  for (guint i = 0; i < kernels->len; i++) {
    BurinLoggedKernel *kernel = kernels->pdata[i];
    kernel->is_guess = kernel->is_guess || is_guess;
    kernel->is_misfit = kernel->is_misfit && !is_guess;
    if (kernel->bodies == NULL || kernel->nodes->len == 0)
      continue;

    g_autoptr(GList) bodies = g_hash_table_get_values(kernel->bodies);
    for (const GList *item = bodies; item != NULL; item = item->next) {
      const BurinKernelSequence *body = item->data;
      if (body->kernels->len > 0 && !place_body(analysis, kernel, body->kernels, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
burin_kernel_log_place(BurinKernelLog *self, BurinModel *model, BurinModel *optimized,
                       GError **error)
{
  g_autoptr(GPtrArray) graphs = list_of(burin_model_get_graph(model));
  g_autoptr(GPtrArray) own_graphs = list_of(optimized ? burin_model_get_graph(optimized) : NULL);
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_proven(model, NULL, NULL, NULL);
  return place_sequence(analysis, self->main->kernels, graphs, own_graphs, FALSE, error);
}
