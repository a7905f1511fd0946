/* Runs one model on two runtimes, and finds the value at which they part. */
#include "compare/burin-runtime-comparison.h"

#include "compare/burin-comparison-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Sums in float32 stay well below this. */
#define LEAST_CAUSE 1e-4
/* A cause may grow on its way to the output. */
#define GROWTH 10

typedef struct {
  BurinRuntime *const *runtimes;
  const BurinRunRequest *request;
  BurinTolerance tolerance;
  GPtrArray *nodes; /* those that the request needs */
  int *failed_side;
} RuntimePair;

BurinValueComparison *
burin_compare_request(BurinRuntime *const *runtimes, const BurinRunRequest *request,
                      BurinTolerance tolerance, int *failed_side, GError **error)
{
  for (*failed_side = 0; *failed_side < 2; ++*failed_side)
    if (!burin_runtime_prepare(runtimes[*failed_side], request, error) ||
        !burin_runtime_run(runtimes[*failed_side], error))
      return NULL;

  g_autoptr(BurinValueComparison) result = burin_value_comparison_new();
  const BurinTensor *mask = burin_run_request_find_mask(request);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < request->wanted->len; i++) {
    guint id = g_array_index(request->wanted, guint, i);
    if (!g_hash_table_add(seen, GUINT_TO_POINTER(id)))
      continue;
    *failed_side = BURIN_FIRST;
    g_autoptr(BurinDatum) first = burin_runtime_dup_value(runtimes[BURIN_FIRST], id, error);
    if (first == NULL)
      return NULL;
    *failed_side = BURIN_SECOND;
    g_autoptr(BurinDatum) second = burin_runtime_dup_value(runtimes[BURIN_SECOND], id, error);
    if (second == NULL)
      return NULL;
    burin_value_comparison_measure(result, burin_model_lookup(request->model, id), first, second,
                                   mask, tolerance);
  }
  return g_steal_pointer(&result);
}

double
burin_value_comparison_get_least_cause(const BurinValueComparison *outputs)
{
  double largest = 0;
  for (guint i = 0; i < outputs->deviations->len; i++) {
    const BurinDeviation *deviation = outputs->deviations->pdata[i];
    if (!deviation->is_close)
      largest = deviation->mismatch != NULL ? INFINITY : MAX(largest, deviation->scaled);
  }
  return MIN(largest / GROWTH, LEAST_CAUSE);
}

const BurinDeviation *
burin_value_comparison_find_above(const BurinValueComparison *self, double least)
{
  for (guint i = 0; i < self->deviations->len; i++)
    if (burin_deviation_is_above(self->deviations->pdata[i], least))
      return self->deviations->pdata[i];
  return NULL;
}

static gboolean
is_read_beyond(BurinValue *value, GHashTable *nodes)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    BurinUse use = burin_value_get_uses(value)[i];
    BurinNode *user = use.node != NULL
                          ? use.node
                          : burin_graph_get_owner(burin_declaration_get_graph(use.output));
    if (user == NULL || !g_hash_table_contains(
                            nodes, burin_node_get_ancestor_in(user, burin_value_get_graph(value))))
      return TRUE;
  }
  return FALSE;
}

/* Compares what the first @count nodes give: all of it that is read, or with @border_only what is
 * read beyond them, which leaves the runtimes free to fuse the rest. Nothing reads such outputs as
 * Dropout's mask, and runtimes do not all compute them. */
static BurinValueComparison *
compare_start(RuntimePair *self, guint count, gboolean border_only, GError **error)
{
  g_autoptr(BurinRunRequest) request = burin_run_request_copy(self->request);
  g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
  for (guint i = 0; border_only && i < count; i++)
    g_hash_table_add(inside, self->nodes->pdata[i]);
  g_array_set_size(request->wanted, 0);
  for (guint i = 0; i < count; i++) {
    BurinNode *node = self->nodes->pdata[i];
    for (guint j = 0; !burin_node_is(node, "Constant") && j < burin_node_get_n_outputs(node); j++)
      if (burin_node_get_output(node, j) && is_read_beyond(burin_node_get_output(node, j), inside))
        burin_run_request_want(request, burin_node_get_output(node, j));
  }
  return burin_compare_request(self->runtimes, request, self->tolerance, self->failed_side, error);
}

/* Halves its way to a start of the graph that differs, and without its last node does not. Gives
 * that start's comparison, which is empty if only the whole graph differs. */
static BurinValueComparison *
bisect(RuntimePair *self, double least, GError **error)
{
  g_autoptr(BurinValueComparison) shortest = burin_value_comparison_new();
  guint agrees = 0;
  guint differs = self->nodes->len;
  while (differs - agrees > 1) {
    guint middle = agrees + (differs - agrees) / 2;
    g_autoptr(BurinValueComparison) start = compare_start(self, middle, TRUE, error);
    if (start == NULL)
      return NULL;
    if (burin_value_comparison_find_above(start, least) == NULL) {
      agrees = middle;
      continue;
    }
    differs = middle;
    burin_value_comparison_free(shortest);
    shortest = g_steal_pointer(&start);
  }
  return g_steal_pointer(&shortest);
}

/* Moves the deviation at @index of @from to @to, in the place of the one for the same value. */
static BurinDeviation *
move_deviation(BurinValueComparison *from, guint index, BurinValueComparison *to)
{
  BurinDeviation *deviation = g_ptr_array_steal_index(from->deviations, index);
  guint place = 0;
  while (place < to->deviations->len &&
         ((BurinDeviation *)to->deviations->pdata[place])->value_id != deviation->value_id)
    place++;
  if (place < to->deviations->len)
    g_ptr_array_remove_index(to->deviations, place);
  g_ptr_array_insert(to->deviations, (int)place, deviation);
  return deviation;
}

/* Whether an output that is wrong in the plain runs is also so when all values are asked for. */
static gboolean
shows_the_same_fault(const BurinValueComparison *plain, const BurinValueComparison *exposed)
{
  for (guint i = 0; i < plain->deviations->len; i++) {
    const BurinDeviation *before = plain->deviations->pdata[i];
    for (guint j = 0; !before->is_close && j < exposed->deviations->len; j++) {
      const BurinDeviation *after = exposed->deviations->pdata[j];
      if (after->value_id == before->value_id &&
          burin_deviation_is_above(after, fmin(before->scaled, 1) / GROWTH))
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
find_fused_cause(RuntimePair *self, BurinValueComparison *result, double least, GPtrArray *notices,
                 GError **error)
{
  g_autoptr(BurinValueComparison) start = bisect(self, least, error);
  if (start == NULL)
    return FALSE;
  const BurinDeviation *first = burin_value_comparison_find_above(start, least);
  guint index = 0;
  result->first_divergent = NULL;
  /* The figures of an output stay those of the plain runs. */
  if (first != NULL && !first->is_output && g_ptr_array_find(start->deviations, first, &index))
    result->first_divergent = move_deviation(start, index, result);
  for (guint i = 0; result->first_divergent == NULL && i < result->deviations->len; i++) {
    const BurinDeviation *deviation = result->deviations->pdata[i];
    if (deviation->is_output && !deviation->is_close)
      result->first_divergent = deviation;
  }
  burin_add_notice(notices,
                   _("The difference goes when all inner values are asked for, so it comes from an "
                     "optimisation, such as a fusion that ends at “%s”. That was found by running "
                     "ever shorter starts of the graph."),
                   result->first_divergent->name);
  return TRUE;
}

static void
report_random_node(RuntimePair *self, GPtrArray *notices)
{
  BurinNode *node = burin_model_find_random_node(self->request->model);
  if (node != NULL)
    burin_add_notice(notices, _("The node “%s” draws random numbers, and each runtime its own."),
                     burin_node_get_label(node));
}

/* What they say of being asked for inner values is taken care of here. */
static void
drop_notices(RuntimePair *self)
{
  g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
  for (int side = 0; side < 2; side++)
    burin_runtime_take_notices(self->runtimes[side], dropped);
}

static gboolean
is_cancellation(const GError *error)
{
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

BurinValueComparison *
burin_compare_runtimes(BurinRuntime *const *runtimes, const BurinRunRequest *request,
                       BurinTolerance tolerance, GPtrArray *notices, int *failed_side,
                       GError **error)
{
  g_autoptr(GPtrArray) nodes = burin_run_request_dup_nodes(request);
  RuntimePair self = {runtimes, request, tolerance, nodes, failed_side};
  g_autoptr(BurinValueComparison) plain =
      burin_compare_request(runtimes, request, tolerance, failed_side, error);
  for (int side = 0; side < 2; side++)
    burin_runtime_take_notices(runtimes[side], notices);
  if (plain == NULL)
    return NULL;
  report_random_node(&self, notices);

  g_autoptr(GError) failure = NULL;
  g_autoptr(BurinValueComparison) result = compare_start(&self, nodes->len, FALSE, &failure);
  if (result != NULL) {
    double least = burin_value_comparison_get_least_cause(plain);
    gboolean is_hidden = !plain->outputs_agree && !shows_the_same_fault(plain, result);
    result->outputs_agree = plain->outputs_agree;
    while (plain->deviations->len > 0)
      move_deviation(plain, 0, result);
    result->first_divergent =
        burin_value_comparison_find_above(result, result->outputs_agree ? LEAST_CAUSE : least);
    burin_value_comparison_find_cause(result, request->model, least);
    if (is_hidden && !find_fused_cause(&self, result, least, notices, &failure))
      result->first_divergent = NULL;
  } else {
    result = g_steal_pointer(&plain);
    result->first_divergent = NULL;
  }
  drop_notices(&self);

  if (is_cancellation(failure)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  if (failure != NULL)
    burin_add_notice(notices, _("The inner values cannot be compared: %s"), failure->message);
  return g_steal_pointer(&result);
}
