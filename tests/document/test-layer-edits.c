/* An edit for all layers of a fold gives the model that making it in each layer by hand would. */
#include "document/burin-layer-edit.h"
#include "edit/commands/burin-edit.h"
#include "edit/surgery/burin-address.h"

#define N_LAYERS 7

/* In each layer q and k are twins, made in a random order, that only their readers tell apart. The
 * layer @odd has a Tanh for its Relu, and one node more. Nodes are named only if @is_named. */
static BurinDocument *
make_document(GRand *rand, gboolean is_named, int odd)
{
  static const char *const rest[] = {
      "Transpose --inputs k@ --outputs t@", "MatMul --inputs q@ t@ --outputs s@",
      "Add --inputs s@ mask --outputs m@",  "Softmax --inputs m@ --outputs p@",
      "MatMul --inputs p@ h@ --outputs a@", "Mul --inputs a@ gain --outputs g@",
      "Relu --inputs g@ --outputs r@",      "Add --inputs h@ r@ --outputs h^",
  };
  g_autoptr(GString) script =
      g_string_new("set-opset 18\nadd-input h0 float32[4,4]\n"
                   "add-input mask float32[4,4]\nadd-input spare float32[4,4]\n"
                   "add-initializer gain float32[] 2\n");

  for (int i = 0; i < N_LAYERS; i++) {
    g_autoptr(GString) layer =
        g_string_new("add-initializer wq@ float32[4,4] 1\nadd-initializer wk@ float32[4,4] 1\n");
    g_autofree char *number = g_strdup_printf("%d", i);
    g_autofree char *next = g_strdup_printf("%d", i + 1);
    const char *twins[] = {"MatMul --inputs h@ wq@ --outputs q@",
                           "MatMul --inputs h@ wk@ --outputs k@"};
    int first = g_rand_boolean(rand);

    for (guint n = 0; n < 2 + G_N_ELEMENTS(rest); n++) {
      g_string_append_printf(layer, "add-node %s", n < 2 ? twins[n ^ first] : rest[n - 2]);
      g_string_append_printf(layer, is_named ? " --name /layer.@/n%u\n" : " #%u\n", n);
    }
    if (i == odd)
      g_string_append(layer, "set-op r@ Tanh\nadd-node Neg --on t@\n");
    g_string_replace(layer, "@", number, 0);
    g_string_replace(layer, "^", next, 0);
    g_string_append(script, layer->str);
  }
  g_string_append_printf(script, "add-output h%d", N_LAYERS);

  g_autoptr(BurinModel) model = burin_model_new_blank();
  g_autoptr(GError) error = NULL;

  burin_edit_apply(model, script->str, &error);
  g_assert_no_error(error);
  return burin_document_new(model);
}

static BurinValue *
find(BurinDocument *document, const char *stem, int layer)
{
  g_autofree char *name = layer >= 0 ? g_strdup_printf("%s%d", stem, layer) : g_strdup(stem);

  return burin_address_find_value(burin_document_get_model(document), name, NULL);
}

static BurinNode *
find_node(BurinDocument *document, const char *stem, int layer)
{
  return burin_value_get_producer(find(document, stem, layer));
}

/* Takes @command. */
static void
apply_to_all(BurinDocument *document, BurinCommand *command, guint n_reached)
{
  g_autoptr(BurinLayerEdit) edit = burin_layer_edit_new(document, command);
  BurinModel *model = burin_document_get_model(document);
  guint n_steps = burin_model_get_position(model);
  g_autoptr(GError) error = NULL;

  burin_command_unref(command);
  g_assert_nonnull(edit);
  g_assert_cmpuint(edit->n_layers, ==, N_LAYERS);
  g_assert_cmpuint(edit->n_reached, ==, n_reached);
  burin_command_apply(edit->for_all, model, &(BurinScriptOptions){0}, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(burin_model_get_position(model), ==, n_steps + 1);
}

static void
test_counterparts(void)
{
  for (int seed = 0; seed < 12; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    int odd = g_rand_int_range(rand, 1, N_LAYERS - 1);
    int edited = (odd + g_rand_int_range(rand, 1, N_LAYERS)) % N_LAYERS;
    g_autoptr(BurinDocument) document = make_document(rand, seed % 2, odd);

    apply_to_all(document,
                 burin_command_new(BURIN_VERB_SET_DOC,
                                   BURIN_ARG_OBJECT(find_node(document, "q", edited)),
                                   BURIN_ARG_WORD("query")),
                 N_LAYERS);
    apply_to_all(document,
                 burin_command_new(BURIN_VERB_RESHAPE_WEIGHT,
                                   BURIN_ARG_WEIGHT(find(document, "wk", edited), NULL, 0),
                                   BURIN_ARG_WORD("[2,8]")),
                 N_LAYERS);
    apply_to_all(
        document,
        burin_command_new(BURIN_VERB_BYPASS, BURIN_ARG_OBJECT(find_node(document, "r", edited))),
        N_LAYERS - 1);
    apply_to_all(
        document,
        burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(find(document, "h", edited)),
                          BURIN_ARG_OBJECT(find_node(document, "g", edited)), BURIN_ARG_NUMBER(1)),
        N_LAYERS);
    apply_to_all(
        document,
        burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(find(document, "spare", -1)),
                          BURIN_ARG_OBJECT(find_node(document, "m", edited)), BURIN_ARG_NUMBER(1)),
        N_LAYERS);
    for (int i = 0; i < N_LAYERS; i++) {
      g_assert_cmpstr(burin_object_get_text(find_node(document, "q", i), BURIN_TEXT_DOC), ==,
                      "query");
      g_assert_cmpstr(burin_object_get_text(find_node(document, "k", i), BURIN_TEXT_DOC), ==, "");
      g_assert_cmpint(burin_weight_get_tensor_type(burin_value_get_weight(find(document, "wk", i)))
                          ->dims[0]
                          .value,
                      ==, 2);
      g_assert_cmpint(burin_weight_get_tensor_type(burin_value_get_weight(find(document, "wq", i)))
                          ->dims[0]
                          .value,
                      ==, 4);
      g_assert_true((find(document, "r", i) != NULL) == (i == odd));
      g_assert_true(burin_node_get_input(find_node(document, "g", i), 1) == find(document, "h", i));
      g_assert_true(burin_node_get_input(find_node(document, "m", i), 1) ==
                    find(document, "spare", -1));
    }
  }
}

static void
run_script(BurinDocument *document, const char *script)
{
  g_autoptr(GError) error = NULL;

  burin_edit_apply(burin_document_get_model(document), script, &error);
  g_assert_no_error(error);
}

/* There the slot would be the mask's. */
static void
test_swapped_operands_are_left_out(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  g_autoptr(BurinDocument) document = make_document(rand, FALSE, -1);

  run_script(document, "set-inputs m4 mask s4\nset-inputs g5 gain a5");
  apply_to_all(document,
               burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(find(document, "q", 1)),
                                 BURIN_ARG_OBJECT(find_node(document, "m", 1)),
                                 BURIN_ARG_NUMBER(0)),
               N_LAYERS - 1);
  apply_to_all(document,
               burin_command_new(BURIN_VERB_BYPASS, BURIN_ARG_OBJECT(find_node(document, "g", 1))),
               N_LAYERS - 1);
  g_assert_true(burin_node_get_input(find_node(document, "m", 4), 0) == find(document, "mask", -1));
  g_assert_nonnull(find(document, "g", 5));
}

static void
test_weights_that_serve_others_stay(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  g_autoptr(BurinDocument) document = make_document(rand, TRUE, -1);

  run_script(
      document,
      "connect wq3 q4 1\nconnect wq5 k5 1\nadd-node Neg --name /head --inputs wq6 --outputs z");
  apply_to_all(document,
               burin_command_new(BURIN_VERB_SET_WEIGHT,
                                 BURIN_ARG_WEIGHT(find(document, "wq", 1), NULL, 0),
                                 BURIN_ARG_WORD("5")),
               N_LAYERS - 2);
  for (int i = 0; i < N_LAYERS; i++) {
    g_autoptr(BurinTensor) tensor = burin_weight_load(
        burin_value_get_weight(burin_node_get_input(find_node(document, "q", i), 1)), NULL);

    g_assert_cmpfloat(burin_tensor_get_double(tensor, 0), ==, i < 5 ? 5 : 1);
  }

  g_autoptr(BurinCommand) for_all_users =
      burin_command_new(BURIN_VERB_SET_WEIGHT, BURIN_ARG_WEIGHT(find(document, "wq", 3), NULL, 0),
                        BURIN_ARG_WORD("7"));

  apply_to_all(document,
               burin_command_new_for_one_user(for_all_users, find_node(document, "q", 3), 1, FALSE),
               N_LAYERS);
  apply_to_all(document,
               burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(find(document, "h", 0)),
                                 BURIN_ARG_OBJECT(find_node(document, "m", 3)),
                                 BURIN_ARG_NUMBER(1)),
               N_LAYERS);
}

static void
test_names_tell_twins_apart(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  g_autoptr(BurinDocument) document = make_document(rand, TRUE, -1);

  for (int i = 0; i < N_LAYERS; i++) {
    g_autofree char *script = g_strdup_printf(
        "rename-node q%1$d /layer.%1$d/query\nrename-node k%1$d /layer.%1$d/key", i);

    run_script(document, script);
  }
  run_script(document, "connect q3 t3 0\nconnect k3 s3 0");
  apply_to_all(document,
               burin_command_new(BURIN_VERB_SET_DOC, BURIN_ARG_OBJECT(find_node(document, "q", 1)),
                                 BURIN_ARG_WORD("query")),
               N_LAYERS);
  g_assert_cmpstr(burin_object_get_text(find_node(document, "q", 3), BURIN_TEXT_DOC), ==, "query");
}

/* Nodes put after each layer are of those layers, and outputs come in the layers' order. */
static void
test_one_edit_after_another(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  g_autoptr(BurinDocument) document = make_document(rand, TRUE, -1);
  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(document));

  apply_to_all(document,
               burin_command_new(BURIN_VERB_ADD_NODE, BURIN_ARG_WORD("Erf"), BURIN_ARG_WORD("--on"),
                                 BURIN_ARG_OBJECT(find(document, "h", 3))),
               N_LAYERS);
  apply_to_all(
      document,
      burin_command_new(BURIN_VERB_BYPASS,
                        BURIN_ARG_OBJECT(burin_value_get_uses(find(document, "h", 3))->node)),
      N_LAYERS);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    g_assert_false(burin_node_is(node, "Erf"));
  apply_to_all(document,
               burin_command_new(BURIN_VERB_ADD_OUTPUT, BURIN_ARG_OBJECT(find(document, "p", 2))),
               N_LAYERS);
  for (int i = 0; i < N_LAYERS; i++)
    g_assert_true(burin_graph_get_output(graph, i + 1) == find(document, "p", i));
}

static void
test_nothing_to_ask(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  g_autoptr(BurinDocument) document = make_document(rand, TRUE, -1);
  BurinCommand *commands[] = {
      burin_command_new(BURIN_VERB_RENAME, BURIN_ARG_OBJECT(find(document, "q", 2)),
                        BURIN_ARG_WORD("mine")),
      burin_command_new(BURIN_VERB_SET_WEIGHT,
                        BURIN_ARG_WEIGHT(find(document, "gain", -1), NULL, 0), BURIN_ARG_WORD("3")),
      burin_command_new(BURIN_VERB_BYPASS, BURIN_ARG_OBJECT(find_node(document, "r", 1)),
                        BURIN_ARG_OBJECT(find_node(document, "r", 2))),
      burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(find(document, "p", 1)),
                        BURIN_ARG_OBJECT(find_node(document, "a", 4)), BURIN_ARG_NUMBER(0)),
      burin_command_new_script("bypass r2"),
  };

  for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_assert_null(burin_layer_edit_new(document, commands[i]));
    burin_command_unref(commands[i]);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/layer-edits/counterparts", test_counterparts);
  g_test_add_func("/layer-edits/swapped-operands", test_swapped_operands_are_left_out);
  g_test_add_func("/layer-edits/shared-weights", test_weights_that_serve_others_stay);
  g_test_add_func("/layer-edits/twins", test_names_tell_twins_apart);
  g_test_add_func("/layer-edits/one-after-another", test_one_edit_after_another);
  g_test_add_func("/layer-edits/nothing-to-ask", test_nothing_to_ask);
  return g_test_run();
}
