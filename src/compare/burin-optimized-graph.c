/* Pairs nodes with kernels by the same placing that a profile's times go through. */

#include "compare/burin-optimized-graph.h"

#include "compare/burin-alignment-private.h"
#include "profile/placing/burin-kernel-log.h"

#include <glib/gi18n-lib.h>

static void
pair(BurinAlignment *self, guint first_id, guint second_id)
{
  if (self->partners[BURIN_FIRST][first_id] == 0)
    self->partners[BURIN_FIRST][first_id] = second_id;
  if (self->partners[BURIN_SECOND][second_id] == 0)
    self->partners[BURIN_SECOND][second_id] = first_id;
}

/* The kernel's nodes are those of the copy that the runtime was sent, which has the model's ids. */
static void
pair_kernel(BurinAlignment *self, const BurinLoggedKernel *kernel)
{
  if (kernel->nodes->len == 0)
    burin_alignment_add_change(self, BURIN_ADDED, "node", NULL, kernel->own, kernel->name,
                               kernel->op_type);
  for (guint i = 0; i < kernel->nodes->len; i++) {
    guint id = burin_object_get_id(kernel->nodes->pdata[i]);
    BurinNode *node = burin_model_lookup(self->models[BURIN_FIRST], id);
    if (!BURIN_IS_NODE(node))
      continue;

    pair(self, id, burin_object_get_id(kernel->own));
    if (kernel->nodes->len == 1 && g_str_equal(burin_node_get_op_type(node), kernel->op_type) &&
        burin_node_is(node, kernel->op_type) == burin_node_is(kernel->own, kernel->op_type))
      self->n_same++;
    else
      burin_alignment_add_change(self, BURIN_CHANGED, "node", node, kernel->own,
                                 burin_node_get_label(node), kernel->op_type);
  }
}

static void
pair_values_by_name(BurinAlignment *self)
{
  BurinGraph *graph = burin_model_get_graph(self->models[BURIN_FIRST]);
  BurinModel *optimized = self->models[BURIN_SECOND];

  for (guint id = 1; id < burin_model_get_n_ids(optimized); id++) {
    BurinValue *value = burin_model_lookup(optimized, id);
    BurinValue *original =
        BURIN_IS_VALUE(value) ? burin_graph_find_value(graph, burin_value_get_name(value)) : NULL;
    if (original != NULL)
      pair(self, burin_object_get_id(original), id);
  }
}

/* A call of a function is no node of the runtime's either: it has the function's nodes instead. */
static void
list_nodes_without_kernel(BurinAlignment *self)
{
  BurinModel *model = self->models[BURIN_FIRST];

  for (guint id = 1; id < burin_model_get_n_ids(model); id++) {
    BurinNode *node = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(node) && self->partners[BURIN_FIRST][id] == 0 &&
        !burin_node_is(node, "Constant"))
      burin_alignment_add_change(self, BURIN_REMOVED, "node", node, NULL,
                                 burin_node_get_label(node), burin_node_get_op_type(node));
  }
}

BurinAlignment *
burin_align_with_optimized(BurinModel *snapshot, BurinRuntime *runtime, GError **error)
{
  g_autoptr(BurinRunRequest) request = burin_run_request_new(snapshot);
  g_autoptr(BurinModel) optimized = burin_runtime_prepare(runtime, request, error)
                                        ? burin_runtime_dup_optimized(runtime, error)
                                        : NULL;
  if (optimized == NULL)
    return NULL;

  g_autoptr(BurinKernelLog) log = burin_kernel_log_new_for_model(optimized);
  if (!burin_kernel_log_place(log, burin_runtime_get_sent_model(runtime), optimized, error))
    return NULL;

  BurinAlignment *self = burin_alignment_new_unpaired(snapshot, optimized);
  for (guint i = 0; i < log->kernels->len; i++)
    pair_kernel(self, log->kernels->pdata[i]);
  pair_values_by_name(self);
  list_nodes_without_kernel(self);
  return self;
}

char *
burin_optimized_alignment_dup_summary(const BurinAlignment *alignment)
{
  return g_strdup_printf(
      _("Nodes that run as they are: %u. Fused or replaced: %u. Folded, inlined or dropped: %u. Added: %u."),
      alignment->n_same, alignment->counts[BURIN_CHANGED], alignment->counts[BURIN_REMOVED],
      alignment->counts[BURIN_ADDED]);
}
