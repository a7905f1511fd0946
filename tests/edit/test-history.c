/* Undo, replay and the journal, over seeded random edits. */
#include "../burin-test-home.h"

#include "edit/commands/burin-edit.h"
#include "document/burin-journal.h"
#include "edit/surgery/burin-surgery.h"
#include "edit/files/burin-text-form.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] =
    "<opset_import: [\"\": 13]>\n"
    "g (float[1,4] x, bool c) => (y, z) <float[4] w = {1, 2, 3, 4}, float[1,4] a> {\n"
    "  [scale] a = x * w\n"
    "  b = Softmax(Reshape(a, [1, 2, 2]))\n"
    "  y = If(c, then_branch=() => (t) { t = Twice(b) }, else_branch=() => (e) { e = Relu(b) - 1 })\n"
    "  z = Loop(2, true, a, body=(i, k, s) => (k, n) { n = LeakyRelu(s + w, alpha=0.5) })\n"
    "}\n"
    "Twice (v) => (u) { u = ReduceSum(v + v, [0]) }\n";

/* N, V, G and # stand for a node, a value, a graph and a new name. */
static const char *const templates[] = {
    "add-node Relu --on V",
    "add-node Add --inputs V V",
    "add-node If --inputs V --in G",
    "add-node Loop --in G",
    "add-node Op --domain my --on V",
    "insert N --on V",
    "connect V N 0",
    "connect V N 1",
    "disconnect N 1",
    "replace V V",
    "delete N",
    "delete N --upstream",
    "bypass N",
    "duplicate N N",
    "set-op N Elu",
    "set-attr N alpha 0.25",
    "remove-attr N alpha",
    "rename V #",
    "rename-node N #",
    "add-initializer # float32[4] 2 --in G",
    "set-element V 0 7",
    "cast-weight V float16",
    "unshare V N 1",
    "to-input V",
    "to-constant V",
    "to-initializer V",
    "add-input # float32[n,4]",
    "remove-input V",
    "add-output V",
    "add-output V",
    "remove-output V",
    "connect-output V V",
    "set-dim V 0 3",
    "set-type V float32[2,2]",
    "set-opset 18",
    "set-opset 11",
    "set-metadata # text",
    "dynamic-batch n",
    "pin-dim n=2",
    "prune",
    "sort",
    "unique-names",
    "store-types",
    "drop-types",
    "make-function # N",
    "inline-call N",
    "pass simplify",
    "pass float16",
    "pass inline-functions",
    "pass split-gemm",
    "let --in G 'Abs(x) * 2'",
    "# = x + 1",
    "extract --nodes N N",
    "paste",
};

static gpointer
pick(GRand *random, GPtrArray *owned)
{
  g_autoptr(GPtrArray) objects = owned;
  return objects->len ? objects->pdata[g_rand_int_range(random, 0, objects->len)] : NULL;
}

static char *
dup_paste_command(BurinModel *model, GRand *random)
{
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  g_ptr_array_add(nodes, pick(random, burin_model_dup_nodes(model)));
  g_autoptr(BurinModel) fragment = nodes->pdata[0] ? burin_fragment_new(nodes, NULL) : NULL;
  BurinGraph *graph = pick(random, burin_model_dup_graphs(model));
  return fragment ? burin_fragment_dup_paste_command(fragment, graph, &(BurinScriptOptions){NULL}, NULL) : g_strdup("sort");
}

static char *
dup_random_command(BurinModel *model, GRand *random)
{
  g_auto(GStrv) words =
      g_strsplit(templates[g_rand_int_range(random, 0, G_N_ELEMENTS(templates))], " ", -1);
  if (g_str_equal(words[0], "paste"))
    return dup_paste_command(model, random);
  for (char **word = words; *word; word++) {
    if (strlen(*word) != 1 || !strchr("NVG#", **word))
      continue;
    gpointer object = **word == '#' ? NULL
                                    : pick(random, **word == 'N'   ? burin_model_dup_nodes(model)
                                                   : **word == 'V' ? burin_model_dup_values(model)
                                                                   : burin_model_dup_graphs(model));
    g_autofree char *name = object ? burin_address_dup(object)
                                   : g_strdup_printf("n%d", g_rand_int_range(random, 0, 500));
    g_free(*word);
    *word = burin_words_join(name, NULL);
  }
  return g_strjoinv(" ", words);
}

static GBytes *
dup_bytes(BurinModel *model)
{
  g_autoptr(GError) error = NULL;
  GBytes *bytes = burin_model_save_bytes(model, BURIN_STORAGE_KEEP, &error);
  g_assert_no_error(error);
  return bytes;
}

static void
assert_bytes(BurinModel *model, GBytes *expected)
{
  g_autoptr(GBytes) bytes = dup_bytes(model);
  g_assert_true(g_bytes_equal(bytes, expected));
}

static GBytes *
dup_original(void)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = burin_model_build_text(source, NULL, &error);
  g_assert_no_error(error);
  return dup_bytes(model);
}

static void
apply(BurinModel *model, const char *script)
{
  g_autoptr(GError) error = NULL;
  burin_edit_apply(model, script, &error);
  g_assert_no_error(error);
}

static void
assert_fresh_types(BurinModel *model)
{
  g_autoptr(BurinAnalysis) fresh = burin_analysis_new_types(model, NULL, NULL, NULL);
  g_autoptr(GPtrArray) values = burin_model_dup_values(model);
  for (guint i = 0; i < values->len; i++) {
    g_autofree char *expected =
        burin_type_to_string(burin_analysis_get_value_type(fresh, values->pdata[i]));
    g_autofree char *kept = burin_type_to_string(
        burin_analysis_get_value_type(burin_model_get_types(model), values->pdata[i]));
    g_assert_cmpstr(kept, ==, expected);
  }
}

static void
test_random_edits(gconstpointer seed)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  g_autoptr(GBytes) original = dup_original();
  g_autoptr(BurinModel) model = burin_model_load_bytes(original, NULL, NULL);
  for (guint tries = 0; burin_model_get_position(model) < 200; tries++) {
    g_autofree char *command = dup_random_command(model, random);
    g_autoptr(GBytes) before = dup_bytes(model);
    guint position = burin_model_get_position(model);
    g_assert_cmpuint(tries, <, 5000);
    if (g_test_verbose())
      g_test_message("%.200s", command);
    if (!burin_edit_apply(model, command, NULL))
      assert_bytes(model, before);
    g_assert_cmpuint(burin_model_get_position(model) - position, <=, 1);
    if (burin_model_get_position(model) > position && g_rand_int_range(random, 0, 8) == 0) {
      burin_model_undo(model);
      assert_bytes(model, before);
    }
    assert_fresh_types(model);
  }

  g_autoptr(GBytes) edited = dup_bytes(model);
  g_autofree char *script = burin_edit_dup_script(model, 0);
  g_autoptr(BurinModel) replayed = burin_model_load_bytes(original, NULL, NULL);
  apply(replayed, script);
  assert_bytes(replayed, edited);
  burin_model_jump(model, 0);
  assert_bytes(model, original);
  g_assert_false(burin_model_is_modified(model));
  burin_model_jump(model, burin_model_get_n_steps(model));
  assert_bytes(model, edited);
}

static void
test_recursion_keeps_no_stale_type(void)
{
  g_autoptr(BurinModel) model = burin_model_new_blank();
  apply(model, "add-input x float32[2]\nt = -x\ny = Abs(t)\nmake-function F t y\n"
               "add-node F --domain local --inputs t@F()");
  apply(model, "delete y");
  assert_fresh_types(model);
}

static void
test_weights_are_shared(void)
{
  g_autoptr(BurinModel) model = burin_model_build_text(source, NULL, NULL);
  BurinGraph *graph = burin_model_get_graph(model);
  BurinWeight *weight = burin_value_get_weight(burin_graph_find_value(graph, "w"));
  apply(
      model,
      "duplicate scale\nadd-output a_1\nrename w v\nset-opset 21\nto-constant v\nto-initializer v");
  g_assert_true(burin_value_get_weight(burin_graph_find_value(graph, "v")) == weight);
  g_assert_true(burin_value_get_weight(burin_graph_find_value(graph, "w_1")) == weight);
}

static char *
dup_model_path(void)
{
  g_mkdir_with_parents(g_get_user_data_dir(), 0700);
  return g_build_filename(g_get_user_data_dir(), "a 'model'\n.onnx", NULL);
}

/* The names that the later edits make must not depend on those from before the save. */
static void
edit_around_a_save(BurinModel *model, const char *path, gboolean undoes_it, BurinJournal **journal)
{
  apply(model, "add-node Elu --on a\nbypass elu\nrename b last");
  g_assert_true(burin_model_save(model, path, NULL, NULL));
  burin_model_mark_saved(model, burin_model_get_state(model));
  if (journal)
    *journal = burin_journal_new(model, path);
  if (undoes_it)
    burin_model_undo(model);
  apply(model, "add-node Elu --on a");
  apply(model, "rename elu 'the end'\nq = \"the end\" * 2");
}

static gboolean
has_both_steps(const char *folder)
{
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *file = g_build_filename(folder, name, NULL), *text = NULL;
    if (g_str_has_suffix(name, ".journal") && g_file_get_contents(file, &text, NULL, NULL) &&
        strstr(text, "the end"))
      return TRUE;
  }
  return FALSE;
}

static void
crash_amid_edits(const char *path, gboolean undoes_save)
{
  g_autoptr(GBytes) original = dup_original();
  BurinJournal *journal;
  edit_around_a_save(burin_model_load_bytes(original, NULL, NULL), path, undoes_save, &journal);
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
  while (!has_both_steps(folder))
    g_usleep(1000);
  _exit(burin_recoveries_dup()->len);
}

static void
test_recovery(gconstpointer undoes_save)
{
  g_autofree char *path = dup_model_path();
  int status;
  if (fork() == 0)
    crash_amid_edits(path, undoes_save != NULL);
  g_assert_cmpint(wait(&status), >, 0);
  g_assert_cmpint(status, ==, 0);

  g_autoptr(GPtrArray) recoveries = burin_recoveries_dup();
  g_assert_cmpuint(recoveries->len, ==, 1);
  BurinRecovery *recovery = recoveries->pdata[0];
  g_assert_cmpstr(recovery->path, ==, path);
  g_assert_false(recovery->model_changed);
  g_autoptr(BurinModel) recovered = burin_model_load(recovery->base, NULL, NULL);
  g_assert_true(burin_recovery_replay(recovery, recovered, NULL));
  g_assert_true(burin_model_is_modified(recovered));

  g_autoptr(GBytes) original = dup_original();
  g_autoptr(BurinModel) model = burin_model_load_bytes(original, NULL, NULL);
  edit_around_a_save(model, path, undoes_save != NULL, NULL);
  g_autoptr(GBytes) expected = dup_bytes(model);
  assert_bytes(recovered, expected);
  burin_recovery_discard(recovery);
  g_autoptr(GPtrArray) left = burin_recoveries_dup();
  g_assert_cmpuint(left->len, ==, 0);
}

static void
test_format_one_is_read(void)
{
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
  g_autofree char *file = g_build_filename(folder, "old.journal", NULL);
  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_set_contents(
      file, "burin-journal 1\nstamp none\nstep $'add-input x float32[2]\\ny = -x'\n", -1, NULL));
  g_autoptr(GPtrArray) recoveries = burin_recoveries_dup();
  g_autoptr(BurinModel) model = burin_model_new_blank();
  g_assert_cmpuint(recoveries->len, ==, 1);
  g_assert_true(burin_recovery_replay(recoveries->pdata[0], model, NULL));
  g_assert_true(burin_node_is(
      burin_value_get_producer(burin_graph_find_value(burin_model_get_graph(model), "y")), "Neg"));
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  g_test_add_data_func("/journal/recovery", NULL, test_recovery);
  g_test_add_data_func("/journal/recovery-past-a-save", "", test_recovery);
  g_test_add_func("/journal/format-one", test_format_one_is_read);
  g_test_add_func("/history/recursion", test_recursion_keeps_no_stale_type);
  g_test_add_func("/history/weights-are-shared", test_weights_are_shared);
  for (guint seed = 1; seed <= (g_test_thorough() ? 300 : 8); seed++) {
    g_autofree char *name = g_strdup_printf("/history/random-edits/%u", seed);
    g_test_add_data_func(name, GUINT_TO_POINTER(seed), test_random_edits);
  }
  return burin_test_run_in_home();
}
