/* Undo, replay, drafts and patches, over seeded random edits. */
#include "../burin-test-home.h"

#include "edit/commands/burin-draft.h"
#include "edit/files/burin-model-patch.h"
#include "edit/surgery/burin-surgery.h"
#include "edit/files/burin-text-form.h"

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
    "resize-input x [3,4]",
    "add-preprocessing V type=uint8,scale=1/255",
    "rename-node N /part/node",
    "bypass-scope part",
    "prune",
    "prune --inputs",
    "freeze-defaults",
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
    "substitute Relu(v) Max(v,0)",
    "substitute a+b a-(-b) --nodes N N",
    "substitute a*b a",
    "substitute If(c,then_branch=t,else_branch=e) If(Not(c),then_branch=e,else_branch=t)",
    "each op:Relu set-op {} Elu",
    "each --nodes N N --do add-node Neg --on {}",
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
  return fragment
             ? burin_fragment_dup_paste_command(fragment, graph, &(BurinScriptOptions){NULL}, NULL)
             : g_strdup("sort");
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
append_text(const char *text, gsize length, gpointer string)
{
  g_string_append_len(string, text, length);
}

static void
show_model(const char *title, GBytes *bytes)
{
  g_autoptr(BurinModel) model = burin_model_load_bytes(bytes, NULL, NULL);
  g_autoptr(GString) text = g_string_new(NULL);
  burin_model_print_proto(model, FALSE, append_text, text, NULL);
  g_printerr("==== %s\n%s", title, text->str);
}

static void
assert_bytes(BurinModel *model, GBytes *expected)
{
  g_autoptr(GBytes) bytes = dup_bytes(model);
  if (!g_bytes_equal(bytes, expected)) {
    show_model("Found", bytes);
    show_model("Expected", expected);
  }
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
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(burin_model_get_graph(model)))
    g_ptr_array_add(values, burin_declaration_get_value(output));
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
make_random_edits(BurinModel *model, GRand *random, guint count)
{
  guint goal = burin_model_get_position(model) + count;
  while (burin_model_get_position(model) < goal) {
    g_autofree char *command = dup_random_command(model, random);
    if (burin_edit_apply(model, command, NULL) && g_test_verbose())
      g_test_message("%.200s", command);
  }
}

/* Several commands make one draft, so that an object can move and change more than once in it. */
static void
test_random_drafts(gconstpointer seed)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  g_autoptr(GBytes) original = dup_original();
  g_autoptr(BurinModel) direct = burin_model_load_bytes(original, NULL, NULL);
  g_autoptr(BurinModel) adopting = burin_model_load_bytes(original, NULL, NULL);
  for (guint round = 0; round < 40; round++) {
    g_autoptr(GBytes) before = dup_bytes(direct);
    guint first = burin_model_get_position(direct);
    make_random_edits(direct, random, g_rand_int_range(random, 1, 5));
    g_autoptr(GBytes) after = dup_bytes(direct);
    g_autofree char *script = burin_edit_dup_script(direct, first);

    g_autoptr(BurinCommand) command = burin_command_new_script(script);
    g_autoptr(BurinModel) snapshot = burin_model_snapshot(adopting);
    g_autoptr(GError) error = NULL;
    g_autoptr(BurinDraft) draft = burin_draft_new(snapshot, command, NULL, &error);
    g_assert_no_error(error);
    assert_bytes(draft->after, after);
    guint position = burin_model_get_position(adopting);
    burin_draft_apply(draft, adopting);
    assert_bytes(adopting, after);
    assert_fresh_types(adopting);
    burin_model_jump(adopting, position);
    assert_bytes(adopting, before);
    burin_model_redo(adopting);
    assert_bytes(adopting, after);
  }
}

static BurinModel *
pass_through_a_file(BurinModel *model)
{
  g_autoptr(GBytes) bytes = dup_bytes(model);
  return burin_model_load_bytes(bytes, NULL, NULL);
}

/* A weight that has been an initializer keeps that name inside a Constant, where it means nothing.
 */
static char *
dup_proto_text(BurinModel *model)
{
  g_autoptr(GString) text = g_string_new(NULL);
  g_assert_true(burin_model_print_proto(model, FALSE, append_text, text, NULL));
  g_autoptr(GRegex) tensor_name = g_regex_new("( t \\{[^}]*?)\\s*name: .*", 0, 0, NULL);
  return g_regex_replace(tensor_name, text->str, -1, 0, "\\1", 0, NULL);
}

static void
test_random_patches(gconstpointer seed)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  g_autoptr(GBytes) original = dup_original();
  g_autoptr(BurinModel) model = burin_model_load_bytes(original, NULL, NULL);
  for (guint round = 0; round < 30; round++) {
    g_autoptr(BurinModel) earlier = burin_model_snapshot(model);
    make_random_edits(model, random, g_rand_int_range(random, 1, 7));
    g_autoptr(BurinModel) saved = burin_model_snapshot(model);
    g_autoptr(BurinModel) patch = burin_model_patch_new(saved, earlier);
    g_autoptr(BurinModel) stored_patch = pass_through_a_file(patch);
    g_autoptr(GBytes) file = dup_bytes(saved);
    g_autofree char *expected = dup_proto_text(earlier);

    for (int stored = 0; stored < 2; stored++) {
      g_autoptr(BurinModel) patched = burin_model_load_bytes(file, NULL, NULL);
      g_autoptr(GError) error = NULL;
      burin_model_begin(patched);
      burin_model_patch_apply(stored ? stored_patch : patch, patched, &error);
      g_assert_no_error(error);
      burin_model_commit(patched, "");
      g_autofree char *text = dup_proto_text(patched);
      if (!g_str_equal(text, expected))
        g_printerr("==== Found\n%s==== Expected\n%s", text, expected);
      g_assert_true(g_str_equal(text, expected));
      burin_model_undo(patched);
      assert_bytes(patched, file);
    }
  }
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

static void
add_seeded_test(const char *kind, guint seed, GTestDataFunc test)
{
  g_autofree char *name = g_strdup_printf("/history/%s/%u", kind, seed);
  g_test_add_data_func(name, GUINT_TO_POINTER(seed), test);
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  g_test_add_func("/history/recursion", test_recursion_keeps_no_stale_type);
  g_test_add_func("/history/weights-are-shared", test_weights_are_shared);
  for (guint seed = 1; seed <= (g_test_thorough() ? 300 : 8); seed++) {
    add_seeded_test("random-edits", seed, test_random_edits);
    add_seeded_test("random-drafts", seed, test_random_drafts);
    add_seeded_test("random-patches", seed, test_random_patches);
  }
  return burin_test_run_in_home();
}
