/* Goes through a graph in the order of flow, into calls too, and hands each node to its rule. */
#include "edit/batch/burin-batch-rules.h"

#include "edit/surgery/burin-clone.h"

gboolean
burin_batch_refuse(BurinBatch *self, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  if (!self->cause)
    self->cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return FALSE;
}

gboolean
burin_batch_has_failed(BurinBatch *self)
{
  return self->cause || self->error;
}

static char *
dup_about(gpointer object, const char *what)
{
  if (BURIN_IS_VALUE(object))
    return g_strdup_printf("%s: %s", burin_value_get_name(object), what);
  return g_strdup_printf("%s (%s): %s", burin_node_get_label(object),
                         burin_node_get_op_type(object), what);
}

static void
add_change(BurinBatch *self, BurinPassChange change)
{
  g_ptr_array_add(self->changes, g_memdup2(&change, sizeof change));
}

void
burin_batch_note(BurinBatch *self, gpointer object, const char *what, gboolean is_kept)
{
  add_change(self, (BurinPassChange){
                       .node_id = BURIN_IS_NODE(object) ? burin_object_get_id(object) : 0,
                       .text = dup_about(object, what),
                       .is_kept = is_kept,
                   });
}

BurinBatchTrial
burin_batch_begin_trial(BurinBatch *self)
{
  burin_model_begin(self->model);
  return (BurinBatchTrial){.n_changes = self->changes->len, .n_notices = self->notices->len};
}

void
burin_batch_end_trial(BurinBatch *self, BurinBatchTrial trial, gboolean keep)
{
  if (keep) {
    burin_model_commit(self->model, NULL);
    return;
  }
  burin_model_rollback(self->model);
  g_ptr_array_set_size(self->changes, trial.n_changes);
  g_ptr_array_set_size(self->notices, trial.n_notices);
}

static void follow_node(BurinBatch *self, BurinNode *node);

static gboolean
gives_counted(BurinBatch *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_batch_get_items(self, burin_node_get_output(node, i)).kind == BURIN_ITEMS_COUNTED)
      return TRUE;
  return FALSE;
}

/* Each call may hold the items in its own way, so the body is followed in the call's place. It
 * stays there only if it had to be mended. */
static void
follow_call(BurinBatch *self, BurinNode *call)
{
  g_autoptr(GError) error = NULL;
  BurinList *nodes = burin_graph_get_nodes(self->graph);
  guint first = burin_list_length(nodes) - 1;
  BurinBatchTrial trial = burin_batch_begin_trial(self);
  if (self->depth >= BURIN_MAX_NESTING || !burin_node_inline_call(call, &error)) {
    burin_batch_end_trial(self, trial, FALSE);
    burin_batch_refuse(self, "%s", error ? error->message : _("its calls go too deep to follow"));
    return;
  }

  g_autoptr(GPtrArray) body = g_ptr_array_new();
  for (guint i = first; i < burin_list_length(nodes); i++)
    g_ptr_array_add(body, burin_list_at(nodes, i));
  guint64 n_mends = self->n_mends;
  self->depth++;
  for (guint i = 0; i < body->len && !self->error; i++)
    follow_node(self, body->pdata[i]);
  self->depth--;

  gboolean stays =
      self->n_mends > n_mends || self->notices->len > trial.n_notices || gives_counted(self, call);
  burin_batch_end_trial(self, trial, stays);
  self->mend = stays ? _("is replaced by the body of its function") : NULL;
}

static gboolean
check_operand(BurinBatch *self, BurinNode *node, guint slot)
{
  BurinValue *operand = burin_node_get_input(node, slot);
  char role = burin_node_get_batch_role(node, slot);
  if (!operand || role == BURIN_ROLE_IGNORED)
    return TRUE;
  if (!burin_role_takes_items(role) && burin_items_are_held(burin_batch_get_items(self, operand)))
    return burin_batch_refuse(self, _("it takes one “%s” for all items, but that depends on them"),
                              burin_value_get_name(operand));
  if (role == BURIN_ROLE_DATA && burin_batch_get_rank(self, node, slot) < 0)
    return burin_batch_refuse(self, _("the shape of “%s” is not known"),
                              burin_value_get_name(operand));
  if (role != BURIN_ROLE_SIZES)
    burin_batch_use_for_one(self, node, slot);
  return !burin_batch_has_failed(self);
}

/* The number of operands and results is right, so a rule may count on them. */
static gboolean
check_slots(BurinBatch *self, BurinNode *node)
{
  const BurinSignature *signature = burin_node_get_signature(node);
  BurinFollowFunc *follow = burin_node_get_batch_rule(node)->follow;
  gboolean is_whole = burin_node_get_output(node, 0) || burin_node_get_n_outputs(node) > 1;
  /* Runtimes take some layers that the opset lacks, and the rules for those need only the data. */
  if (!signature)
    is_whole &= burin_node_get_input(node, 0) &&
                (burin_node_is_microsoft(node) || follow == burin_follow_from_axis ||
                 follow == burin_follow_fixed_lanes);
  for (int slot = 0; signature && slot < signature->min_inputs; slot++)
    is_whole &= burin_node_get_input(node, slot) ||
                burin_signature_get_input(signature, slot)->arity == BURIN_PARAM_OPTIONAL;
  if (!is_whole || (signature && (int)burin_node_get_n_outputs(node) > signature->max_outputs))
    return burin_batch_refuse(self, _("its inputs or outputs do not fit its operator"));
  return TRUE;
}

/* Items go back to a first axis of size 1, where the nodes that follow will expect them. */
static void
settle_results(BurinBatch *self, GPtrArray *results)
{
  for (guint i = 0; i < results->len; i++) {
    BurinValue *result = results->pdata[i];
    if (burin_batch_get_items(self, result).kind == BURIN_ITEMS_STACKED &&
        burin_type_is_tensor(burin_analysis_get_value_type(self->types, result)) &&
        burin_dim_is(burin_batch_get_shape(self, result).dims[0], 1))
      burin_batch_define(self, result,
                         burin_batch_merge(self, burin_batch_detach(self, result), 0));
  }
}

static void
apply_rule(BurinBatch *self, BurinNode *node)
{
  const BurinBatchRule *rule = burin_node_get_batch_rule(node);
  gboolean reads_merged = FALSE;
  if (!rule) {
    burin_batch_refuse(self, _("it is not known how this operator treats the items"));
    return;
  }
  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++) {
    reads_merged |= burin_batch_get_operand_items(self, node, slot).kind == BURIN_ITEMS_MERGED;
    if (!check_operand(self, node, slot))
      return;
  }
  /* The rule may leave the last steps towards a result to further nodes. */
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    g_ptr_array_add(results, burin_node_get_output(node, i));
  if (check_slots(self, node))
    rule->follow(self, node);
  if (reads_merged && !burin_batch_has_failed(self))
    settle_results(self, results);
}

/* The first of the values that the node reads that holds items, or else one that counts them. */
static BurinItems
find_items_read(BurinBatch *self, BurinNode *node)
{
  g_autoptr(GPtrArray) reads = burin_node_dup_reads(node);
  BurinItems found = {.kind = BURIN_ITEMS_SHARED};
  if (burin_node_is(node, "CastLike"))
    g_ptr_array_set_size(reads, MIN(reads->len, 1));
  for (guint i = 0; i < reads->len && !burin_items_are_held(found); i++) {
    BurinItems items = burin_batch_get_items(self, reads->pdata[i]);
    found.is_for_one |= items.is_for_one;
    if (items.kind != BURIN_ITEMS_SHARED)
      found = items;
  }
  return found;
}

static void
set_all_results(BurinBatch *self, BurinNode *node, BurinItems items)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i))
      burin_batch_set_items(self, burin_node_get_output(node, i), items);
}

/* Past a node that the user vouches for, the items are taken to be where the inferred type has
 * their number, or else on the axis that they came in on. */
static void
guess_result(BurinBatch *self, BurinValue *result, BurinItems read)
{
  BurinType *inferred = burin_analysis_get_value_type(self->types, result);
  BurinType *stored = burin_value_get_stored_type(result);
  BurinItems items = {.kind = BURIN_ITEMS_SHARED};
  if (inferred && inferred->rank >= 0) {
    for (int axis = inferred->rank; axis-- > 0;)
      if (burin_batch_is_in_size(self, inferred->dims[axis]))
        items = burin_items_merged(axis, burin_dim_substitute(inferred->dims[axis], self->with_one),
                                   axis == read.axis ? read.runs : burin_dim(1));
    burin_batch_set_items(self, result, items);
    return;
  }
  BurinSizes shape = burin_sizes_unknown(stored ? stored->rank : -1);
  BurinDim old_size = burin_dim_mul(read.size, burin_dim(self->old_count));
  if (shape.rank < 0 || read.kind == BURIN_ITEMS_STACKED ||
      (read.axis < shape.rank && (!burin_dim_is_constant(stored->dims[read.axis]) ||
                                  burin_dim_same(stored->dims[read.axis], old_size))))
    burin_batch_describe(self, result, read, &shape);
  else
    burin_batch_set_items(self, result, items);
}

static void
give_up(BurinBatch *self, BurinNode *node, BurinItems read)
{
  g_autofree char *cause = g_steal_pointer(&self->cause);
  g_autofree char *about = dup_about(node, cause);
  if (!self->force) {
    burin_fail_with(&self->error, BURIN_ERROR_UNSUPPORTED, "%s", about);
    return;
  }
  burin_add_notice(self->notices, _("The items may not stay apart at %s"), about);
  burin_batch_note(self, node, cause, TRUE);
  burin_analysis_add_node(self->types, node);
  for (guint i = 0; burin_items_are_held(read) && i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i))
      guess_result(self, burin_node_get_output(node, i), read);
}

static void
mend_node(BurinBatch *self, BurinNode *node, BurinItems read)
{
  /* A mend may change the operator and the names of the results. */
  g_autofree char *subject = dup_about(node, "");
  guint64 revision = burin_model_get_revision(self->model);
  gboolean runs_graphs = burin_node_runs_graphs(node);
  BurinBatchTrial trial = burin_batch_begin_trial(self);
  self->graph = burin_node_get_graph(node);
  self->next = node;
  if (burin_node_get_callee(node))
    follow_call(self, node);
  else if (runs_graphs || burin_items_are_held(read))
    apply_rule(self, node);
  else
    burin_batch_follow_sizes(self, node);
  burin_batch_end_trial(self, trial, !burin_batch_has_failed(self));

  const char *mend = g_steal_pointer(&self->mend);
  if (self->cause) {
    give_up(self, node, read);
  } else if (!self->error &&
             (mend || (!runs_graphs && revision != burin_model_get_revision(self->model)))) {
    self->n_mends++;
    add_change(self, (BurinPassChange){
                         .node_id = burin_object_get_id(node),
                         .text = g_strconcat(subject, mend ? mend : _("works on each item"), NULL),
                     });
  }
}

static void
follow_node(BurinBatch *self, BurinNode *node)
{
  if (g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
    return;
  if (self->visits_left-- <= 0) {
    burin_fail_with(&self->error, BURIN_ERROR_LIMIT, "%s: %s", burin_node_get_label(node),
                    _("its calls go too deep to follow"));
    return;
  }
  BurinItems read = find_items_read(self, node);
  set_all_results(self, node,
                  (BurinItems){.is_for_one = read.kind == BURIN_ITEMS_SHARED && read.is_for_one,
                               .is_empty = burin_node_is(node, "SequenceEmpty")});
  if (read.kind == BURIN_ITEMS_SHARED)
    burin_analysis_add_node(self->types, node);
  else
    mend_node(self, node, read);
}

void
burin_batch_follow_graph(BurinBatch *self, BurinGraph *graph)
{
  const char *outer_mend = g_steal_pointer(&self->mend);
  guint n_sorted;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, &n_sorted);
  if (n_sorted < nodes->len && !self->error)
    burin_fail(&self->error, _("there is no valid order, as %s is on a cycle"),
               burin_node_get_label(nodes->pdata[n_sorted]));
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    if (!burin_value_get_input(value))
      burin_analysis_add_source(self->types, value);
  for (guint i = 0; i < nodes->len && !burin_batch_has_failed(self); i++)
    follow_node(self, nodes->pdata[i]);
  self->mend = outer_mend;
  self->graph = graph;
  self->next = NULL;
}
