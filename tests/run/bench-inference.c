/* Times shape inference on llama32_tiny, from the folder BURIN_MODELS, or on a given model. */

#include "analysis/burin-analysis.h"
#include "io/onnx/burin-model-file.h"
#include "run/burin-process.h"

#include <stdio.h>

enum { ROUNDS = 9, SKIPPED = 77 };

static double
analyze(BurinModel *model, BurinAnalysis **analysis, double best)
{
  gint64 start = g_get_monotonic_time();
  g_autoptr(BurinAnalysis) previous = *analysis;
  *analysis = burin_analysis_new(model, previous, NULL, NULL);
  return MIN(best, (double)(g_get_monotonic_time() - start) / 1000);
}

/* Puts a Neg behind the first output of a node. */
static void
insert_node(BurinModel *model, BurinNode *node)
{
  burin_model_begin(model);
  g_autofree char *name = burin_model_dup_unique_name(model, "inserted");
  BurinValue *between = burin_value_new(model, name);
  BurinValue *result = burin_node_get_output(node, 0);
  BurinNode *added = burin_node_new(model, "", "Neg");
  BurinList *nodes = burin_graph_get_nodes(burin_model_get_graph(model));
  burin_node_set_output(node, 0, between);
  burin_node_set_input(added, 0, between);
  burin_node_set_output(added, 0, result);
  burin_list_insert(nodes, burin_list_find(nodes, node) + 1, added);
  burin_model_commit(model, "insert");
}

int
main(int argc, char **argv)
{
  burin_tune_process();
  if (argc < 2 && g_getenv("BURIN_MODELS") == NULL)
    return SKIPPED;
  g_autofree char *path =
      argc > 1 ? g_strdup(argv[1])
               : g_build_filename(g_getenv("BURIN_MODELS"), "llama32_tiny.onnx", NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(BurinAnalysis) analysis = NULL;
  double whole = G_MAXDOUBLE, refresh = G_MAXDOUBLE;
  for (int i = 0; i < ROUNDS; i++) {
    g_clear_pointer(&analysis, burin_analysis_unref);
    whole = analyze(model, &analysis, whole);
  }
  g_autoptr(GPtrArray) products = g_ptr_array_new();
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_model_get_graph(model)))
    if (burin_node_is(node, "MatMul"))
      g_ptr_array_add(products, node);
  for (guint i = 0; i < ROUNDS; i++) {
    insert_node(model, products->pdata[i * products->len / ROUNDS]);
    refresh = analyze(model, &analysis, refresh);
  }
  g_assert_cmpuint(burin_analysis_get_n_errors(analysis), ==, 0);
  printf("Types and problems of the whole model: %.1f ms (target 100)\n", whole);
  printf("The same after inserting a node: %.1f ms (target 20)\n", refresh);
  return whole < 100 && refresh < 20 ? 0 : 1;
}
