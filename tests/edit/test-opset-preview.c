/* What a preview needs of set-opset: the nodes that it changes, and a way to stop it. */
#include "edit/commands/burin-edit.h"
#include "edit/opset/burin-opset.h"
#include "edit/surgery/burin-surgery.h"

static BurinModel *
new_model(void)
{
  BurinModel *model = burin_model_new_blank();
  g_autoptr(GError) error = NULL;
  burin_edit_apply(model,
                   "add-input x float32[N,4]\n"
                   "kept = Relu(x)\n"
                   "adapted = ReduceMean(kept, [1])\n"
                   "spelt = Gelu(adapted)\n"
                   "add-output spelt",
                   &error);
  g_assert_no_error(error);
  return model;
}

static guint
find_producer_id(BurinModel *model, const char *name)
{
  BurinValue *value = burin_graph_find_value(burin_model_get_graph(model), name);
  return burin_object_get_id(burin_value_get_producer(value));
}

static void
test_changes(void)
{
  g_autoptr(BurinModel) model = new_model();
  g_autoptr(GPtrArray) changes = burin_pass_changes_new();
  const BurinPassChange expected[] = {
      {.node_id = find_producer_id(model, "adapted"),
       .text = (char *)"adapted (ReduceMean): adapted to opset 13"},
      {.node_id = find_producer_id(model, "spelt"),
       .text = (char *)"spelt (Gelu): spelt out in operators of opset 13"},
      {.text = (char *)"The model imports ai.onnx at version 13, and has IR version 7"},
  };
  g_assert_true(burin_edit_apply_with(model, "set-opset 13",
                                      &(BurinScriptOptions){.changes = changes}, NULL));
  g_assert_cmpuint(changes->len, ==, G_N_ELEMENTS(expected));
  for (guint i = 0; i < G_N_ELEMENTS(expected); i++) {
    const BurinPassChange *change = changes->pdata[i];
    g_assert_cmpuint(change->node_id, ==, expected[i].node_id);
    g_assert_cmpstr(change->text, ==, expected[i].text);
  }
}

static void
test_cancelled(void)
{
  g_autoptr(BurinModel) model = new_model();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  burin_model_begin(model);
  burin_model_convert_opset(model, "", 13, &(BurinPassWatcher){.cancellable = cancellable}, &error);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint(burin_model_count_nodes(model), ==, 3);
  burin_model_rollback(model);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/opset-preview/changes", test_changes);
  g_test_add_func("/opset-preview/cancelled", test_cancelled);
  return g_test_run();
}
