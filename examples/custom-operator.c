/* Builds a model around an operator of our own, steps through it and saves it.
 *
 *   cc custom-operator.c $(pkg-config --cflags --libs burin) && ./a.out cubes.onnx */
#include <burin.h>

static const char source[] = "<opset_import: [\"\" : 18, \"example\" : 1]>\n"
                             "cubes (float[N] x) => (total) {\n"
                             "  cubed = example.Cube(x + 1)\n"
                             "  total = ReduceSum(cubed, keepdims=0)\n"
                             "}\n";

static void
infer_cube(BurinInvocation *invocation, gpointer user_data)
{
  g_autofree char *type = burin_invocation_dup_input_type(invocation, 0);
  burin_invocation_set_output_type(invocation, 0, type);
}

static void
compute_cube(BurinInvocation *invocation, gpointer user_data)
{
  g_autoptr(BurinArray) x = burin_invocation_dup_input(invocation, 0);
  if (!x || !g_str_equal(burin_array_get_element_type(x), "float32")) {
    burin_invocation_fail(invocation, "Cube takes a float32 tensor");
    return;
  }

  gsize rank, count = burin_array_get_count(x);
  const gint64 *dims = burin_array_get_dims(x, &rank);
  g_autoptr(GBytes) given = burin_array_dup_data(x);
  const float *in = g_bytes_get_data(given, NULL);
  float *out = g_new(float, count);
  for (gsize i = 0; i < count; i++)
    out[i] = in[i] * in[i] * in[i];

  g_autoptr(GBytes) result = g_bytes_new_take(out, count * sizeof *out);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinArray) y = burin_array_new("float32", dims, rank, result, &error);
  if (y)
    burin_invocation_set_output(invocation, 0, y);
  else
    burin_invocation_fail(invocation, error->message);
}

static gboolean
step_through(BurinOnnx *onnx, GError **error)
{
  g_autoptr(BurinEvaluation) evaluation = burin_evaluation_new(onnx);
  g_autoptr(BurinArray) x = burin_array_new_for_text("float32", "[0, 1, 2]", error);
  if (!x || !burin_evaluation_set_value(evaluation, "x", x, error))
    return FALSE;

  while (TRUE) {
    g_autoptr(BurinOp) op = burin_evaluation_dup_next_op(evaluation);
    if (!op)
      return TRUE;
    if (!burin_evaluation_step(evaluation, NULL, error))
      return FALSE;

    g_auto(GStrv) outputs = burin_op_dup_outputs(op);
    g_autofree char *type = burin_onnx_dup_value_type(onnx, outputs[0], error);
    g_autoptr(BurinArray) y =
        type ? burin_evaluation_read_value(evaluation, outputs[0], error) : NULL;
    if (!y)
      return FALSE;
    g_autofree char *text = burin_array_dup_text(y);
    g_print("%s -> %s = %s\n", burin_op_get_op_type(op), type, text);
  }
}

int
main(int argc, char **argv)
{
  burin_register_shape_rule("example", "Cube", infer_cube, NULL, NULL);
  burin_register_kernel("example", "Cube", compute_cube, NULL, NULL);

  g_autoptr(GError) error = NULL;
  g_autoptr(BurinOnnx) onnx = burin_onnx_new_for_text(source, NULL, &error);
  if (onnx && step_through(onnx, &error) &&
      (argc < 2 || burin_onnx_save(onnx, argv[1], NULL, &error)))
    return 0;
  g_printerr("%s\n", error->message);
  return 1;
}
