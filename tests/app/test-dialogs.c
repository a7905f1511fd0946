/* Dialogs offer choices from the model, and run the script that they show. */
#include "burin-debug-testing.h"

/* @script is what the dialog is to show, and then the history. */
static void
confirm(BurinFixture *f, const char *script)
{
  g_assert_cmpstr(burin_test_label("script-line"), ==, script);
  burin_test_click(f, burin_test_find("confirm"));
  BURIN_WAIT_FOR(burin_test_find_text("Script") == NULL);
  burin_assert_step(f, script);
}

static void
pick(BurinFixture *f, const char *button, const char *query)
{
  g_signal_emit_by_name(burin_test_find(button), "clicked");
  burin_test_enter(f, "query", query);
}

static void
test_types(BurinFixture *f)
{
  enum { INT64 = 4 };

  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "edit.add-input");
  burin_test_choose(f, "element-type", INT64);
  gtk_editable_set_text(burin_test_find("answer-1"), "2");
  pick(f, "add-from-model", "N");
  confirm(f, "add-input input int64[2,N]");

  burin_test_activate(f, "edit.add-input");
  gtk_editable_set_text(burin_test_find("answer-0"), "like");
  pick(f, "like-a-value", "scaled");
  confirm(f, "add-input like float32[N,4]");

  burin_test_activate(f, "edit.add-initializer");
  gtk_editable_set_text(burin_test_find("answer-1"), "");
  confirm(f, "add-initializer weight float32[] 0");

  burin_test_activate(f, "edit.add-input");
  gtk_editable_set_text(burin_test_find("answer-0"), "list");
  gtk_editable_set_text(burin_test_find("answer-1"), "seq(int64[3])");
  confirm(f, "add-input list seq(int64[3])");
}

static void
test_like_a_size_with_a_comma(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-input pixels float32[N,4]\nset-dim pixels 1 'h,w'");
  burin_test_activate(f, "edit.add-input");
  pick(f, "like-a-value", "pixels");
  g_assert_cmpstr(gtk_editable_get_text(burin_test_find("answer-1")), ==, "N,?");
}

static void
test_tab_leaves_the_rewrites(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "compose.passes");

  GtkWidget *row = burin_test_find("simplify");

  burin_test_click(f, row);
  burin_test_input(f, "key Tab");
  g_assert_true(gtk_list_box_row_is_selected(GTK_LIST_BOX_ROW(row)));
  g_assert_false(gtk_widget_is_ancestor(gtk_root_get_focus(gtk_widget_get_root(row)),
                                        gtk_widget_get_parent(row)));
}

static void
test_sizes(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-input x float32[rows,columns]\ny = Relu(x)\nadd-output y");
  burin_test_activate(f, "edit.pin-dims");
  gtk_spin_button_set_value(burin_test_find("answer-1"), 7);
  g_assert_cmpstr(burin_test_label("script-line"), ==, "pin-dim rows=1 columns=7");
  gtk_check_button_set_active(burin_test_find("pins-0"), FALSE);
  confirm(f, "pin-dim columns=7");
}

static void
test_pickers_and_passes(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_select(f, "soft");
  burin_test_activate(f, "edit.change-op");
  gtk_editable_set_text(burin_test_find("query"), "LogSoft");
  g_assert_cmpstr(burin_test_label("script-line"), ==, "set-op soft LogSoftmax");
  burin_test_enter(f, "query", "LogSoft");
  burin_assert_step(f, "set-op soft LogSoftmax");

  burin_test_activate(f, "edit.change-precision");
  pick(f, "add-from-model", "Leaky");
  pick(f, "add-from-model", "LogSoft");
  BURIN_WAIT_FOR(gtk_widget_get_sensitive(burin_test_find("confirm")));
  g_assert_cmpstr(burin_test_label("script-line"), ==, "pass float16:keep=LeakyRelu+LogSoftmax");
}

static void
test_insert_with_the_names_offered(BurinFixture *f)
{
  const char *part = burin_test_write_model(
      f, "part.onnx",
      "set-opset 18\nadd-input a float32[N,4]\nfresh = Neg(a)\ny = Abs(fresh)\ny_1 = Exp(a)\n"
      "add-output fresh\nadd-output y\nadd-output y_1");

  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "compose.insert-model");
  burin_test_choose_file(f, part);

  g_autofree char *script = g_strdup(burin_test_label("script-line"));

  g_assert_true(g_str_has_prefix(script, "fresh, y_1, y_1_1 = inline("));
  burin_test_click(f, burin_test_find("confirm"));
  BURIN_WAIT_FOR(burin_test_find_text("Script") == NULL);
  g_assert_true(burin_node_is(burin_value_get_producer(burin_test_lookup(f, "fresh")), "Neg"));
  g_assert_true(burin_node_is(burin_value_get_producer(burin_test_lookup(f, "y_1")), "Abs"));
  g_assert_true(burin_node_is(burin_value_get_producer(burin_test_lookup(f, "y_1_1")), "Exp"));
}

/* Six layers that all read one computed mask. */
static void
open_layers(BurinFixture *f)
{
  g_autoptr(GString) script =
      g_string_new("set-opset 18\nadd-input x float32[N,4]\n"
                   "add-node Neg --name start --inputs x --outputs v0\n"
                   "add-node Sign --name masking --inputs x --outputs mask\n");

  for (int i = 0; i < 6; i++)
    g_string_append_printf(
        script,
        "add-initializer half%1$d float16[4,4] 0.5\n"
        "w%1$d = Cast(half%1$d, to=1)\n"
        "add-node MatMul --name /layers.%1$d/MatMul --inputs v%1$d w%1$d --outputs a%1$d\n"
        "add-node Mul --name /layers.%1$d/Mul --inputs a%1$d mask --outputs b%1$d\n"
        "add-node Tanh --name /layers.%1$d/Tanh --inputs b%1$d --outputs c%1$d\n"
        "add-node Add --name /layers.%1$d/Add --inputs c%1$d v%1$d --outputs v%2$d\n",
        i, i + 1);
  burin_test_open(f, g_string_append(script, "add-output v6")->str);
}

static char *
dup_names(BurinList *declarations)
{
  GString *names = g_string_new(NULL);

  BURIN_FOR_EACH (BurinDeclaration, entry, declarations)
    g_string_append_printf(names, "%s ", burin_value_get_name(burin_declaration_get_value(entry)));
  return g_strchomp(g_string_free(names, FALSE));
}

static void
assert_extracts(BurinFixture *f, const char *inputs, guint n_nodes, const char *outputs)
{
  burin_test_click(f, burin_test_find("confirm"));
  BURIN_WAIT_FOR(burin_window_get_page(f->window) != f->page);

  BurinDocument *part = burin_page_get_document(burin_window_get_page(f->window));
  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(part));
  g_autofree char *own_inputs = dup_names(burin_graph_get_inputs(graph));
  g_autofree char *own_outputs = dup_names(burin_graph_get_outputs(graph));

  g_assert_cmpstr(own_inputs, ==, inputs);
  g_assert_cmpuint(burin_list_length(burin_graph_get_nodes(graph)), ==, n_nodes);
  g_assert_cmpstr(own_outputs, ==, outputs);
  g_assert_false(burin_document_is_modified(f->document));
  burin_test_open_file(f, f->path);
}

static void
test_extract(BurinFixture *f)
{
  open_layers(f);
  burin_test_activate(f, "edit.extract");
  burin_test_choose(f, "first-layer", 2);
  burin_test_choose(f, "last-layer", 1);
  burin_assert_contains(burin_test_label("refusal"), "before the first");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("confirm")));
  burin_test_choose(f, "last-layer", 3);
  assert_extracts(f, "v2 mask", 10, "v4");

  burin_test_activate(f, "edit.extract");
  burin_test_choose(f, "last-layer", 1);
  assert_extracts(f, "x", 12, "mask v2");

  burin_test_activate(f, "edit.extract");
  burin_test_choose(f, "extract-way", 0);
  pick(f, "from", "b5");
  pick(f, "to", "c5");
  pick(f, "to", "c5");
  g_assert_cmpstr(burin_test_label("script-line"), ==, "extract --from b5 --to c5");
  assert_extracts(f, "b5", 1, "c5");
}

static void
test_export_one_layer(BurinFixture *f)
{
  enum { ONE_LAYER = 2, DOT = 3 };
  g_autofree char *dot = NULL;

  open_layers(f);
  burin_test_activate(f, "page.export");
  adw_combo_row_set_selected(burin_test_find("format"), DOT);
  adw_combo_row_set_selected(burin_test_find("extent"), ONE_LAYER);
  burin_test_choose(f, "layer", 4);
  burin_test_respond(f, "export");
  burin_test_choose_file(f, burin_test_path(f, "layer.dot"));
  g_assert_true(g_file_get_contents(burin_test_path(f, "layer.dot"), &dot, NULL, NULL));
  burin_assert_contains(dot, "v4");
  burin_assert_contains(dot, "v5");
  g_assert_null(strstr(dot, "v3"));
  g_assert_null(strstr(dot, "v6"));
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/dialogs/types", test_types);
  burin_test_add("/dialogs/sizes", test_sizes);
  burin_test_add("/dialogs/pickers-and-passes", test_pickers_and_passes);
  burin_test_add("/dialogs/insert-with-the-names-offered", test_insert_with_the_names_offered);
  burin_test_add("/dialogs/size-with-a-comma", test_like_a_size_with_a_comma);
  burin_test_add("/dialogs/tab-leaves-the-rewrites", test_tab_leaves_the_rewrites);
  burin_test_add("/dialogs/extract", test_extract);
  burin_test_add("/dialogs/export-one-layer", test_export_one_layer);
  return burin_test_run();
}
