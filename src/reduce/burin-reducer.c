/* Leaves out ever smaller runs of nodes for as long as the fault stays, and then looks inside the
 * functions and subgraphs that are left. */

#include "reduce/burin-reducer.h"

#include "edit/files/burin-text-form.h"
#include "edit/surgery/burin-clone.h"
#include "edit/surgery/burin-tidy.h"
#include "io/data/burin-tensor-file.h"
#include "reduce/burin-cut.h"
#include "reduce/burin-fault.h"

#include <glib/gi18n-lib.h>
#include <math.h>

typedef struct {
  const BurinReduceOptions *options;
  BurinReduction *result;
  BurinFault *fault;
  gboolean has_seen_it_go;
} Reducer;

void
burin_reduction_free(BurinReduction *self)
{
  g_clear_pointer(&self->best, burin_run_request_free);
  g_ptr_array_unref(self->notices);
  g_free(self->fault);
  g_free(self);
}

double
burin_reduction_get_progress(const BurinReduction *self)
{
  return 1 - log(self->n_nodes + 1.0) / log(self->n_nodes_before + 2.0);
}

/* Constants come along with whatever reads them. */
static GPtrArray *
dup_removable_nodes(BurinGraph *graph)
{
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(graph, NULL);
  GPtrArray *nodes = g_ptr_array_new();
  for (guint i = 0; i < sorted->len; i++)
    if (!burin_node_is(sorted->pdata[i], "Constant"))
      g_ptr_array_add(nodes, sorted->pdata[i]);
  return nodes;
}

/* Makes @candidate the best if it has the fault. */
static gboolean
try_candidate(Reducer *self, const BurinRunRequest *candidate, gboolean *has_fault, GError **error)
{
  BurinReduction *result = self->result;
  char *seen = NULL;
  if (!burin_fault_try(self->fault, candidate, &seen, result->notices, error))
    return FALSE;
  result->n_trials++;
  *has_fault = seen != NULL;
  self->has_seen_it_go |= !*has_fault;
  if (*has_fault) {
    g_clear_pointer(&result->best, burin_run_request_free);
    g_free(result->fault);
    result->best = burin_run_request_copy(candidate);
    result->fault = seen;
    result->n_nodes = burin_model_count_nodes(candidate->model);
  }
  if (self->options->on_progress != NULL)
    self->options->on_progress(result, self->options->progress_data);
  return TRUE;
}

static gboolean
try_nodes(Reducer *self, BurinCutter *cutter, GPtrArray *nodes, gboolean *has_fault, GError **error)
{
  g_autoptr(BurinRunRequest) part = NULL;
  *has_fault = FALSE;
  return nodes->len == 0 || (burin_cutter_cut(cutter, nodes, &part, error) &&
                             (part == NULL || try_candidate(self, part, has_fault, error)));
}

/* From the end, so that the first of several faults is found, and so that nothing behind a failing
 * node has to be fed. @has_shrunk tells whether any run of @length nodes has gone. */
static gboolean
remove_runs(Reducer *self, BurinCutter *cutter, GPtrArray *nodes, guint length,
            gboolean *has_shrunk, GError **error)
{
  *has_shrunk = FALSE;
  for (guint end = nodes->len; end > 0;) {
    guint start = end - MIN(length, end);
    g_autoptr(GPtrArray) rest = g_ptr_array_copy(nodes, NULL, NULL);
    gboolean has_fault = FALSE;
    g_ptr_array_remove_range(rest, start, end - start);
    if (!try_nodes(self, cutter, rest, &has_fault, error))
      return FALSE;
    if (has_fault)
      g_ptr_array_remove_range(nodes, start, end - start);
    *has_shrunk |= has_fault;
    end = start;
  }
  return TRUE;
}

/* A runtime that names the node saves the search. */
static gboolean
try_culprit(Reducer *self, BurinCutter *cutter, BurinModel *model, gboolean *has_fault,
            GError **error)
{
  guint id = burin_fault_get_culprit(self->fault);
  BurinNode *culprit = id != 0 ? burin_model_lookup(model, id) : NULL;
  BurinNode *owner =
      culprit != NULL ? burin_node_get_ancestor_in(culprit, burin_model_get_graph(model)) : NULL;
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  if (owner != NULL)
    g_ptr_array_add(nodes, owner);
  return try_nodes(self, cutter, nodes, has_fault, error);
}

static gboolean
shrink_main_graph(Reducer *self, GError **error)
{
  g_autoptr(BurinModel) model = g_object_ref(self->result->best->model);
  g_autoptr(BurinCutter) cutter =
      burin_cutter_new(self->result->best, burin_fault_get_sources(self->fault));
  g_autoptr(GPtrArray) nodes = dup_removable_nodes(burin_model_get_graph(model));
  gboolean is_found = FALSE;
  if (nodes->len > 1 && !try_culprit(self, cutter, model, &is_found, error))
    return FALSE;

  gboolean has_shrunk = FALSE;
  for (guint length = nodes->len; !is_found && nodes->len > 1 && (length > 1 || has_shrunk);) {
    length = (MIN(length, nodes->len) + 1) / 2;
    if (!remove_runs(self, cutter, nodes, length, &has_shrunk, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
try_inlining(Reducer *self, gboolean *has_fault, GError **error)
{
  g_autoptr(BurinRunRequest) candidate = burin_run_request_copy(self->result->best);
  g_autoptr(BurinModel) model = burin_model_copy(candidate->model);
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(burin_model_get_graph(model), NULL);
  gboolean has_inlined = FALSE;
  *has_fault = FALSE;
  for (guint i = 0; i < nodes->len; i++) {
    if (burin_node_get_callee(nodes->pdata[i]) == NULL)
      continue;
    if (!burin_node_inline_call(nodes->pdata[i], NULL))
      return TRUE;
    has_inlined = TRUE;
  }
  if (!has_inlined)
    return TRUE;
  burin_model_prune(model);
  burin_graph_sort(burin_model_get_graph(model));
  g_autoptr(BurinRunRequest) inlined = burin_run_request_new(model);
  g_hash_table_unref(inlined->given);
  inlined->given = g_hash_table_ref(candidate->given);
  return try_candidate(self, inlined, has_fault, error);
}

/* A body is fed with the values of the last iteration that can be computed. */
static gboolean
try_subgraphs(Reducer *self, gboolean *has_fault, GError **error)
{
  g_autoptr(BurinModel) model = g_object_ref(self->result->best->model);
  g_autoptr(BurinCutter) cutter =
      burin_cutter_new(self->result->best, burin_fault_get_sources(self->fault));
  *has_fault = FALSE;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_model_get_graph(model))) {
    for (guint i = 0; !*has_fault && burin_node_get_subgraph(node, i) != NULL; i++) {
      g_autoptr(GPtrArray) nodes = dup_removable_nodes(burin_node_get_subgraph(node, i));
      if (!try_nodes(self, cutter, nodes, has_fault, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
shrink(Reducer *self, GError **error)
{
  gboolean has_opened = TRUE;
  for (int depth = 0; has_opened && depth < BURIN_MAX_NESTING; depth++)
    if (!shrink_main_graph(self, error) || !try_inlining(self, &has_opened, error) ||
        (!has_opened && !try_subgraphs(self, &has_opened, error)))
      return FALSE;
  return TRUE;
}

static void
tell_of_catches(const BurinReduceOptions *options, BurinReduction *result)
{
  BurinModel *model = result->best->model;
  BurinNode *random = options->runtimes[1] != NULL ? burin_model_find_random_node(model) : NULL;
  if (random != NULL)
    burin_add_notice(result->notices,
                     _("The node “%s” draws random numbers, and each runtime its own."),
                     burin_node_get_label(random));
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model))) {
    BurinValue *value = burin_declaration_get_value(input);
    BurinDatum *datum = burin_run_request_get_given(result->best, burin_object_get_id(value));
    if (datum != NULL && !burin_datum_fits_npz(datum))
      burin_add_notice(
          result->notices,
          _("An .npz cannot hold the input “%s” as it is. Burin reads it back, but another program has to convert it."),
          burin_value_get_name(value));
  }
}

BurinReduction *
burin_reduce(const BurinRunRequest *whole, const BurinReduceOptions *options, GError **error)
{
  g_autoptr(BurinReduction) result = g_new0(BurinReduction, 1);
  g_autoptr(BurinFault) fault = burin_fault_new(options);
  g_autoptr(GError) interruption = NULL;
  Reducer self = {.options = options, .result = result, .fault = fault};
  gboolean has_fault = FALSE;
  result->notices = g_ptr_array_new_with_free_func(g_free);
  result->n_nodes = result->n_nodes_before = burin_model_count_nodes(whole->model);
  if (!try_candidate(&self, whole, &has_fault, error))
    return NULL;

  result->is_complete = shrink(&self, &interruption);
  if (g_error_matches(interruption, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    burin_add_notice(result->notices,
                     _("It was stopped, so a smaller part may have the fault too."));
  else if (interruption != NULL)
    burin_add_notice(result->notices, _("It had to stop early: %s"), interruption->message);
  tell_of_catches(options, result);
  if (options->command != NULL && !self.has_seen_it_go && result->n_trials > 1)
    burin_add_notice(result->notices,
                     _("The command has failed on every part that was tried. Make sure that it "
                       "exits with 0 on a model without the fault."));
  return g_steal_pointer(&result);
}

char *
burin_reduction_dup_summary(const BurinReduction *self, const char *path)
{
  g_autofree char *inputs_path = burin_reduction_dup_inputs_path(path);
  return g_strdup_printf(
      g_dngettext(GETTEXT_PACKAGE, "“%s” has %u node of %u, and “%s” its inputs. Trials: %u.",
                  "“%s” has %u nodes of %u, and “%s” its inputs. Trials: %u.", self->n_nodes),
      path, self->n_nodes, self->n_nodes_before, inputs_path, self->n_trials);
}

char *
burin_reduction_dup_inputs_path(const char *model_path)
{
  const char *dot = strrchr(model_path, '.');
  gboolean has_extension = dot != NULL && strchr(dot, '/') == NULL;
  int length = (int)(has_extension ? (gsize)(dot - model_path) : strlen(model_path));
  return g_strdup_printf("%.*s.npz", length, model_path);
}

gboolean
burin_run_request_save(const BurinRunRequest *request, const char *path, BurinStorage storage,
                       GError **error)
{
  g_autofree char *inputs_path = burin_reduction_dup_inputs_path(path);
  g_autoptr(GPtrArray) inputs = burin_named_data_new();
  BURIN_FOR_EACH (BurinDeclaration, input,
                  burin_graph_get_inputs(burin_model_get_graph(request->model))) {
    BurinValue *value = burin_declaration_get_value(input);
    BurinDatum *datum = burin_run_request_get_given(request, burin_object_get_id(value));
    if (datum != NULL)
      burin_named_data_add(inputs, burin_value_get_name(value), datum);
  }
  return burin_model_write(request->model, path, &(BurinSaveOptions){.storage = storage}, error) &&
         burin_npz_save(inputs, inputs_path, error);
}
