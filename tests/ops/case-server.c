/* Runs many models in one process, for the Python tests. Each line of standard input is
 * "MODEL<tab>INPUT_FOLDER<tab>OUTPUT_FOLDER", and is answered by "ok" or by an error.
 *
 * After each node it also holds the shape rule to the truth: the node is inferred again from less
 * and less knowledge of its inputs, and whatever is claimed must fit what was computed. So must
 * what the analysis of the whole model claims, if the inputs are as the model declares them. */

#include "analysis/burin-analysis.h"
#include "io/onnx/burin-model-file.h"
#include "io/data/burin-tensor-file.h"
#include "run/burin-runner.h"
#include "run/burin-process.h"

#include <stdio.h>

typedef enum { NAMED_SIZES, NAMED_CONTENT, NO_CONTENT, NO_SIZES, NO_RANKS, N_VIEWS } View;

static BurinDim
name_size(GHashTable *sizes, gint64 size)
{
  if (size < 1 || size > 1 << 20)
    return burin_dim(size);
  char *name = g_strdup_printf("n%u", g_hash_table_size(sizes));
  g_hash_table_insert(sizes, name, g_memdup2(&size, sizeof size));
  return burin_dim_symbol(name);
}

static BurinFact *
describe(BurinDatum *datum, View view, GHashTable *sizes)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  if (datum == NULL)
    return NULL;
  g_autoptr(BurinType) actual = burin_datum_dup_type(datum);
  if (tensor == NULL)
    return view == NO_RANKS ? NULL : burin_fact_new(actual);

  BurinDim dims[BURIN_MAX_SYMBOLIC_CONTENT];
  gboolean small = tensor->rank <= 1 && tensor->count <= 16;
  if (small && view == NAMED_CONTENT && tensor->dtype == BURIN_DTYPE_INT64) {
    for (gint64 i = 0; i < tensor->count; i++)
      dims[i] = name_size(sizes, burin_tensor_get_int(tensor, i));
    return burin_fact_new_content(actual, dims);
  }
  if (small && view <= NAMED_CONTENT)
    return burin_fact_new_tensor(tensor);
  if (view == NO_CONTENT)
    return burin_fact_new(actual);
  for (int i = 0; i < tensor->rank; i++)
    dims[i] = view == NO_SIZES ? burin_dim_unknown() : name_size(sizes, tensor->dims[i]);
  g_autoptr(BurinType) type =
      burin_type_new_tensor(tensor->dtype, view == NO_RANKS ? -1 : tensor->rank, dims);
  return burin_fact_new(type);
}

static gboolean
holds(const BurinFact *claim, BurinDatum *datum, GHashTable *sizes)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  if (claim == NULL || datum == NULL)
    return TRUE;
  if (tensor == NULL)
    return !burin_type_is_tensor(claim->type);
  const BurinType *type = claim->type;
  if (!burin_type_is_tensor(type) || (type->dtype && type->dtype != tensor->dtype) ||
      (type->rank >= 0 && type->rank != tensor->rank))
    return FALSE;
  for (int i = 0; i < type->rank; i++)
    if (burin_dim_equal(burin_dim_substitute(type->dims[i], sizes), burin_dim(tensor->dims[i])) ==
        BURIN_NO)
      return FALSE;
  for (gint64 i = 0; claim->content && i < tensor->count; i++)
    if (burin_dim_equal(burin_dim_substitute(claim->content[i], sizes),
                        burin_dim(burin_tensor_get_int(tensor, i))) == BURIN_NO)
      return FALSE;
  return claim->tensor == NULL || burin_tensor_equal(claim->tensor, tensor);
}

static void
check_view(const BurinNodeEvent *event, View view, GString *faults)
{
  g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)burin_fact_unref);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)burin_fact_unref);
  g_autoptr(GError) error = NULL;
  for (guint i = 0; i < burin_node_get_n_inputs(event->node); i++)
    g_ptr_array_add(inputs, describe(event->inputs[i], view, sizes));
  g_ptr_array_set_size(outputs, burin_node_get_n_outputs(event->node));
  if (!burin_infer_node(event->node, NULL, (BurinFact **)inputs->pdata,
                        (BurinFact **)outputs->pdata, &error))
    g_string_append_printf(faults, "%s is refused in view %d: %s. ",
                           burin_node_get_op_type(event->node), view, error->message);
  for (guint i = 0; i < outputs->len; i++)
    if (!holds(outputs->pdata[i], event->outputs[i], sizes)) {
      g_autofree char *claim = burin_type_to_string(burin_fact_get_type(outputs->pdata[i]));
      g_string_append_printf(faults, "%s wrongly claims %s in view %d. ",
                             burin_node_get_op_type(event->node), claim, view);
    }
}

typedef struct {
  GString *faults;
  BurinAnalysis *analysis;
  GHashTable *sizes;
} Check;

static gboolean
check_claims(BurinRunner *runner, const BurinNodeEvent *event, gpointer data)
{
  Check *check = data;
  if (burin_node_get_callee(event->node) == NULL &&
      burin_graph_get_function(burin_node_get_graph(event->node)) == NULL)
    for (View view = 0; view < N_VIEWS; view++)
      check_view(event, view, check->faults);
  const GError *failure = burin_analysis_get_failure(check->analysis, event->node);
  if (failure && failure->code != BURIN_ERROR_UNSUPPORTED)
    g_string_append_printf(check->faults, "The analysis objects: %s. ", failure->message);
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++) {
    BurinValue *value = burin_node_get_output(event->node, i);
    if (!holds(burin_analysis_get_fact(check->analysis, value), event->outputs[i], check->sizes))
      g_string_append_printf(check->faults, "The analysis is wrong about %s. ",
                             burin_value_get_name(value));
  }
  return FALSE;
}

/* Learns the named sizes from an input, and says whether it is as declared. */
static gboolean
bind_sizes(const BurinType *type, BurinDatum *datum, GHashTable *sizes)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  if (tensor == NULL || type == NULL || type->rank < 0)
    return TRUE;
  gboolean fits = type->rank == tensor->rank;
  for (int i = 0; fits && i < type->rank; i++) {
    const char *name = burin_dim_get_symbol(type->dims[i]);
    if (name && !g_hash_table_contains(sizes, name))
      g_hash_table_insert(sizes, (char *)name, g_memdup2(&tensor->dims[i], sizeof(gint64)));
    fits = (tensor->dims[i] > 0 || !name) &&
           burin_dim_equal(burin_dim_substitute(type->dims[i], sizes),
                           burin_dim(tensor->dims[i])) != BURIN_NO;
  }
  return fits;
}

static gboolean
serve(char **paths, GError **error)
{
  g_autoptr(BurinModel) model = burin_model_load(paths[0], NULL, error);
  if (model == NULL)
    return FALSE;
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(model);
  g_autoptr(BurinRunner) runner = burin_runner_new(snapshot);
  g_autoptr(GString) faults = g_string_new(NULL);
  BurinGraph *graph = burin_model_get_graph(snapshot);
  g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_types(snapshot, NULL, NULL, NULL);
  Check check = {faults, analysis, sizes};
  int number = 0;
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    if (burin_value_is_initializer(value))
      continue;
    g_autofree char *path = g_strdup_printf("%s/input_%d.pb", paths[1], number++);
    g_autoptr(BurinDatum) datum =
        burin_pb_load(path, burin_declaration_get_stored_type(input), NULL, error);
    if (datum == NULL)
      return FALSE;
    burin_runner_set_value(runner, burin_object_get_id(value), datum);
    if (!bind_sizes(burin_declaration_get_stored_type(input), datum, sizes))
      check.analysis = NULL;
  }
  burin_runner_set_observer(runner, &(BurinRunObserver){.after = check_claims}, &check);
  if (!burin_runner_run(runner, NULL, error))
    return FALSE;
  if (faults->len > 0)
    return burin_fail(error, "shape rule: %s", faults->str);

  BurinValue *value;
  for (guint i = 0; (value = burin_graph_get_output(graph, i)); i++) {
    g_autofree char *path = g_strdup_printf("%s/output_%u.pb", paths[2], i);
    if (!burin_pb_save(burin_runner_get_value(runner, burin_object_get_id(value)),
                       burin_value_get_name(value), path, error))
      return FALSE;
  }
  return TRUE;
}

int
main(void)
{
  burin_tune_process();
  char line[16384];
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  while (fgets(line, sizeof line, stdin)) {
    g_auto(GStrv) paths = g_strsplit(g_strchomp(line), "\t", 3);
    g_autoptr(GError) error = NULL;
    puts(serve(paths, &error) ? "ok" : g_strdelimit(error->message, "\r\n", ' '));
    fflush(stdout);
  }
  return 0;
}
