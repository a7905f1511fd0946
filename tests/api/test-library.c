/* Uses the library as a program would: through its header and its shared object alone. */
#include "../burin-test-home.h"

#include <burin.h>
#include <glib/gstdio.h>

#define ASSERT_ARRAY(expression, expected)                                                         \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr(BurinArray) array_ = (expression);                                                   \
    g_assert_nonnull(array_);                                                                      \
    g_autofree char *text_ = burin_array_dup_text(array_);                                         \
    g_assert_cmpstr(text_, ==, expected);                                                          \
  }                                                                                                \
  G_STMT_END

static BurinOnnx *
build(const char *graph)
{
  g_autofree char *text = g_strconcat("<opset_import: [\"\" : 18, \"my\" : 1]>\n", graph, NULL);
  g_autoptr(GError) error = NULL;
  BurinOnnx *onnx = burin_onnx_new_for_text(text, NULL, &error);
  g_assert_no_error(error);
  return onnx;
}

static BurinEvaluation *
evaluate(BurinOnnx *onnx, const char *x)
{
  BurinEvaluation *evaluation = burin_evaluation_new(onnx);
  g_autoptr(BurinArray) array = burin_array_new_for_text("float32", x, NULL);
  g_assert_true(burin_evaluation_set_value(evaluation, "x", array, NULL));
  return evaluation;
}

static void
assert_names(GStrv names, const char *expected)
{
  g_autofree char *joined = g_strjoinv(" ", names);
  g_assert_cmpstr(joined, ==, expected);
  g_strfreev(names);
}

static void
assert_type(BurinOnnx *onnx, const char *value, const char *expected)
{
  g_autofree char *type = burin_onnx_dup_value_type(onnx, value, NULL);
  g_assert_cmpstr(type, ==, expected);
}

static void
assert_refused(GError **error, const char *part)
{
  g_assert_nonnull(*error);
  if (!strstr((*error)->message, part))
    g_error("“%s” lacks “%s”", (*error)->message, part);
  g_clear_error(error);
}

static void
test_arrays(void)
{
  GError *error = NULL;
  g_autoptr(GBytes) data = g_bytes_new((gint16[]){1, -2, 3, 4}, 8);
  g_autoptr(BurinArray) array = burin_array_new("int16", (gint64[]){2, 2}, 2, data, NULL);
  g_autoptr(GBytes) back = burin_array_dup_data(array);
  g_assert_true(g_bytes_equal(data, back));
  g_assert_cmpfloat(burin_array_get_number(array, 1), ==, -2);
  ASSERT_ARRAY(burin_array_ref(array), "[[1, -2], [3, 4]]");

  g_autoptr(BurinArray) words = burin_array_new_for_text("string", "[\"a\", \"b c\"]", NULL);
  g_assert_cmpstr(burin_array_get_string(words, 1), ==, "b c");
  g_assert_null(burin_array_dup_data(words));

  g_assert_null(burin_array_new("int16", (gint64[]){3}, 1, data, &error));
  assert_refused(&error, "6 bytes, not 8");
  g_assert_null(burin_array_new("string", NULL, 0, data, &error));
  assert_refused(&error, "strings");
  g_assert_null(burin_array_new("int16", (gint64[]){-4}, 1, data, &error));
  assert_refused(&error, "-4");
  g_assert_null(burin_array_new_for_text("real", "1", &error));
  assert_refused(&error, "real");
}

static void
test_walk(void)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinOnnx) onnx =
      build("g (float[N,2] x, bool c) => (y) <float[2] w = {1, 2}> {\n"
            "  k = Constant <value = float {3}> ()\n"
            "  t = Transpose(x, perm=[1, 0])\n"
            "  y = If(c) <then_branch = a () => (p) { p = Neg(t) },\n"
            "             else_branch = b () => (q) { q = t * k + ReduceSum(w) }>\n}");
  assert_names(burin_onnx_dup_inputs(onnx), "x c");
  assert_names(burin_onnx_dup_outputs(onnx), "y");
  assert_names(burin_onnx_dup_constants(onnx), "w k");
  ASSERT_ARRAY(burin_onnx_read_constant(onnx, "w", NULL), "[1, 2]");
  ASSERT_ARRAY(burin_onnx_read_constant(onnx, "k", NULL), "3");
  g_assert_null(burin_onnx_read_constant(onnx, "t", &error));
  assert_refused(&error, "“t”");
  assert_type(onnx, "p", "float32[2,N]");

  g_autoptr(GPtrArray) ops = burin_onnx_dup_ops(onnx);
  g_assert_cmpuint(ops->len, ==, 3);
  g_assert_true(burin_onnx_apply(onnx, "rename t turned", NULL));
  g_clear_object(&onnx);
  g_assert_cmpstr(burin_op_get_op_type(ops->pdata[1]), ==, "Transpose");
  assert_names(burin_op_dup_outputs(ops->pdata[1]), "t");
  assert_names(burin_op_dup_attributes(ops->pdata[1]), "perm");
  ASSERT_ARRAY(burin_op_read_attribute(ops->pdata[1], "perm", NULL), "[1, 0]");
  ASSERT_ARRAY(burin_op_read_attribute(ops->pdata[0], "value", NULL), "3");
  g_assert_null(burin_op_read_attribute(ops->pdata[2], "then_branch", &error));
  assert_refused(&error, "then_branch");

  g_autoptr(GPtrArray) branch = burin_op_dup_body(ops->pdata[2], "then_branch");
  assert_names(burin_op_dup_inputs(branch->pdata[0]), "t");
  g_assert_null(burin_op_dup_body(ops->pdata[1], "perm"));
}

static void
test_load_edit_save(void)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinOnnx) onnx = build("g (float[2] x) => (y) { y = Neg(x) }");
  g_autoptr(BurinArray) scale = burin_array_new_for_text("float32", "[10, 100]", NULL);
  g_assert_true(burin_onnx_add_constant(onnx, "scale", scale, NULL));
  g_assert_false(burin_onnx_add_constant(onnx, "y", scale, &error));
  assert_refused(&error, "taken");
  g_assert_true(burin_onnx_apply(onnx, "z = y * scale\nadd-output z", NULL));
  g_autoptr(GBytes) bytes = burin_onnx_dup_bytes(onnx, NULL);
  g_assert_false(burin_onnx_apply(onnx, "remove-output z\nbypass nothing", &error));
  assert_refused(&error, ":2: ");

  g_assert_cmpint(g_mkdir_with_parents(g_get_user_data_dir(), 0700), ==, 0);
  g_autofree char *path = g_build_filename(g_get_user_data_dir(), "saved.onnx", NULL);
  g_assert_true(burin_onnx_save(onnx, path, NULL, NULL));
  g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(bytes);
  BurinOnnx *copies[] = {burin_onnx_new_for_path(path, NULL, NULL),
                         burin_onnx_new_for_bytes(bytes, NULL, NULL),
                         burin_onnx_new_for_stream(stream, NULL, NULL, NULL)};
  for (gsize i = 0; i < G_N_ELEMENTS(copies); i++) {
    g_autoptr(BurinEvaluation) evaluation = evaluate(copies[i], "[1, 2]");
    g_assert_finalize_object(copies[i]);
    g_assert_true(burin_evaluation_run(evaluation, NULL, NULL));
    ASSERT_ARRAY(burin_evaluation_read_value(evaluation, "z", NULL), "[-10, -200]");
  }
}

static void
test_run_again(void)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinOnnx) onnx = build("g (float[N] x) => (y) {\n a = Neg(x)\n y = a * 2\n}");
  g_autoptr(BurinEvaluation) evaluation = burin_evaluation_new(onnx);
  g_autoptr(BurinArray) doubles = burin_array_new_for_text("float64", "[1]", NULL);
  g_autoptr(BurinArray) floats = burin_array_new_for_text("float32", "[1, 2]", NULL);
  g_assert_false(burin_evaluation_run(evaluation, NULL, &error));
  assert_refused(&error, "x");
  g_assert_false(burin_evaluation_set_value(evaluation, "x", doubles, &error));
  assert_refused(&error, "float32[N]");

  g_assert_true(burin_evaluation_set_value(evaluation, "x", floats, NULL));
  g_assert_true(burin_evaluation_run(evaluation, NULL, NULL));
  ASSERT_ARRAY(burin_evaluation_read_value(evaluation, "y", NULL), "[-2, -4]");
  g_assert_null(burin_evaluation_dup_next_op(evaluation));
  g_assert_null(burin_evaluation_read_value(evaluation, "a", &error));
  assert_refused(&error, "not kept");

  burin_evaluation_keep_all(evaluation);
  g_assert_true(burin_evaluation_skip(evaluation, "a", NULL));
  g_assert_true(burin_evaluation_run(evaluation, NULL, NULL));
  ASSERT_ARRAY(burin_evaluation_read_value(evaluation, "a", NULL), "[1, 2]");
  ASSERT_ARRAY(burin_evaluation_read_value(evaluation, "y", NULL), "[2, 4]");
}

static void
give_type(BurinInvocation *invocation, gpointer type)
{
  burin_invocation_set_output_type(invocation, 0, type);
}

static void
give_attribute(BurinInvocation *invocation, gpointer user_data)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinArray) value =
      burin_op_read_attribute(burin_invocation_get_op(invocation), "give", &error);
  if (value)
    burin_invocation_set_output(invocation, 0, value);
  else
    burin_invocation_fail(invocation, error->message);
}

static void
count_release(gpointer counter)
{
  ++*(int *)counter;
}

static void
test_custom_operator(void)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinOnnx) onnx =
      build("g (float[N] x) => (float[?] y) {\n a = my.Op(x, give=[1.5, 2.5])\n b = Neg(a)\n"
            " y = Abs(b)\n}");
  assert_type(onnx, "a", "?");
  burin_register_shape_rule("my", "Op", give_type, "float32[2*N]", NULL);
  assert_type(onnx, "b", "float32[2*N]");

  int releases = 0;
  burin_register_kernel("my", "Op", give_attribute, &releases, count_release);
  g_autoptr(BurinEvaluation) evaluation = evaluate(onnx, "[7]");
  g_assert_true(burin_evaluation_run(evaluation, NULL, NULL));
  ASSERT_ARRAY(burin_evaluation_read_value(evaluation, "y", NULL), "[1.5, 2.5]");

  g_assert_true(burin_onnx_apply(onnx, "remove-attr a give", NULL));
  g_autoptr(BurinEvaluation) failing = evaluate(onnx, "[7]");
  g_assert_false(burin_evaluation_run(failing, NULL, &error));
  assert_refused(&error, "no attribute “give”");

  burin_register_kernel("my", "Op", give_type, "float32[1]", NULL);
  g_assert_cmpint(releases, ==, 1);
  g_assert_false(burin_evaluation_run(failing, NULL, &error));
  assert_refused(&error, "did not set output 0");

  burin_register_kernel("my", "Op", NULL, NULL, NULL);
  burin_register_shape_rule("my", "Op", NULL, NULL, NULL);
  assert_type(onnx, "a", "?");
  g_assert_false(burin_evaluation_run(evaluation, NULL, &error));
  assert_refused(&error, "no kernel");
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  g_test_add_func("/library/arrays", test_arrays);
  g_test_add_func("/library/walk", test_walk);
  g_test_add_func("/library/load-edit-save", test_load_edit_save);
  g_test_add_func("/library/run-again", test_run_again);
  g_test_add_func("/library/custom-operator", test_custom_operator);
  return burin_test_run_in_home();
}
