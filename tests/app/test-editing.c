/* Edits made with the pointer, the keys and the inspector's fields. */
#include "burin-app-testing.h"

#include "app/editing/burin-clipping.h"
#include "app/widgets/burin-picker.h"
#include "app/widgets/burin-table.h"
#include "edit/commands/burin-edit.h"

static const char *
input_name(BurinFixture *f, const char *node, guint slot)
{
  BurinValue *value = burin_node_get_input(burin_test_lookup(f, node), slot);

  return value != NULL ? burin_value_get_name(value) : NULL;
}

static void
select_named(BurinFixture *f, const char *name)
{
  burin_document_reveal(f->document, burin_object_get_id(burin_test_lookup(f, name)));
  gtk_widget_grab_focus(GTK_WIDGET(f->canvas));
  burin_test_settle(f);
}

static int
item_of(BurinFixture *f, const char *name)
{
  return burin_scene_find(burin_canvas_get_scene(f->canvas),
                          burin_object_get_id(burin_test_lookup(f, name)));
}

static void
drag(BurinFixture *f, graphene_point_t from, graphene_point_t to)
{
  burin_test_point_at(f, f->canvas, from.x, from.y);
  burin_test_input(f, "mousedown 1 mousemove_relative 9 9");
  burin_test_point_at(f, f->canvas, to.x, to.y);
  burin_test_input(f, "mouseup 1");
}

static graphene_point_t
port(BurinFixture *f, const char *name, int slot, gboolean is_input)
{
  return burin_canvas_locate_port(f->canvas, item_of(f, name), slot, is_input);
}

static graphene_point_t
edge_below(BurinFixture *f, const char *name)
{
  graphene_point_t point = port(f, name, 0, FALSE);

  return GRAPHENE_POINT_INIT(point.x, point.y + 25);
}

static void
pick_from_menu(BurinFixture *f, const char *button, const char *text)
{
  burin_test_click(f, burin_test_find(button));
  BURIN_WAIT_FOR(burin_test_find_menu_item(text) != NULL);
  gtk_widget_activate(burin_test_find_menu_item(text));
  burin_test_settle(f);
}

static void
test_attributes(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "leaky");
  g_assert_cmpstr(gtk_entry_get_placeholder_text(burin_test_find("attribute-alpha")), ==, "0.01");
  burin_test_enter(f, "attribute-alpha", "fast");
  g_assert_nonnull(strstr(gtk_label_get_text(burin_test_find("refusal")), "fast"));
  burin_assert_step(f, "");
  burin_test_enter(f, "attribute-alpha", "0.25");
  burin_assert_step(f, "set-attr leaky alpha 0.25");

  /* The field kept the focus, and having nothing of its own to undo, passes the key on. */
  g_assert_true(gtk_widget_is_ancestor(gtk_window_get_focus(GTK_WINDOW(f->window)),
                                       burin_test_find("attribute-alpha")));
  burin_test_input(f, "key ctrl+z");
  burin_assert_step(f, "");
  burin_test_activate(f, "page.redo");
  burin_test_click(f, burin_test_find("unset-alpha"));
  burin_assert_step(f, "remove-attr leaky alpha");

  burin_test_enter(f, "output-0", "scaled");
  burin_test_find("refusal");
  burin_test_enter(f, "output-0", "it's on");
  g_assert_cmpstr(input_name(f, "soft", 0), ==, "it's on");

  burin_test_click(f, burin_test_find("name"));
  burin_test_input(f, "key ctrl+a type tilted");
  burin_test_click_object(f, "soft");
  burin_assert_step(f, "rename-node leaky tilted");
}

static void
test_choices_and_graphs(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "soft");
  burin_test_input(f, "key a");
  burin_test_enter(f, "query", "cast");
  burin_assert_step(f, "add-node Cast --inputs y");
  pick_from_menu(f, "attribute-to", "float16");
  g_assert_cmpint(burin_node_get_int(burin_document_get_selected(f->document, 0), "to", 0), ==,
                  BURIN_DTYPE_FLOAT16);

  burin_test_activate(f, "edit.change-op");
  burin_test_enter(f, "query", "pad");
  pick_from_menu(f, "attribute-mode", "reflect");
  g_assert_cmpstr(burin_node_get_string(burin_document_get_selected(f->document, 0), "mode", ""),
                  ==, "reflect");
  pick_from_menu(f, "input-3", "Use a New Constant");
  gtk_editable_set_text(burin_test_find("answer-0"), "int64[1]");
  burin_test_enter(f, "answer-1", "1");

  BurinNode *pad = burin_value_get_uses(burin_test_lookup(f, "Pad_weight"))->node;

  g_assert_null(burin_node_get_input(pad, 2));
  g_assert_nonnull(burin_node_get_input(pad, 3));

  burin_document_select(f->document, 0);
  burin_test_click(f, burin_test_find("add-node"));
  burin_test_enter(f, "query", "if");

  BurinNode *branch = burin_document_get_selected(f->document, 0);

  burin_test_activate(f, "page.enter");
  g_assert_true(burin_canvas_get_graph(f->canvas) == burin_node_get_subgraph(branch, 0));
  burin_test_activate(f, "edit.add-node");
  burin_test_enter(f, "query", "my.ops.Blend");
  g_assert_true(burin_node_get_graph(burin_document_get_selected(f->document, 0)) ==
                burin_node_get_subgraph(branch, 0));
  g_assert_cmpstr(burin_node_get_domain(burin_document_get_selected(f->document, 0)), ==, "my.ops");
}

static void
test_picker_and_pointer(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "leaky");
  burin_test_activate(f, "edit.change-op");
  burin_test_point_at(f, burin_test_find_window(BURIN_TYPE_PICKER), 100, 130);
  burin_test_input(f, "mousemove_relative 2 2");
  gtk_editable_set_text(burin_test_find("query"), "Abs");
  burin_test_settle(f);
  burin_test_input(f, "mousemove_relative 1 0");
  g_signal_emit_by_name(burin_test_find("query"), "activate");
  burin_test_settle(f);
  burin_assert_step(f, "set-op leaky Abs");

  burin_test_activate(f, "edit.change-op");
  gtk_editable_set_text(burin_test_find("query"), "Sinh");
  burin_test_settle(f);
  burin_test_click_row(f, burin_test_find("choices"), 1);
  burin_assert_step(f, "set-op leaky Asinh");
}

static void
test_wires(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  drag(f, port(f, "soft", 0, FALSE), port(f, "scale", 0, TRUE));
  burin_assert_step(f, "");
  g_assert_nonnull(burin_test_find_text("cycle"));

  drag(f, port(f, "x", 0, FALSE), port(f, "scale", 1, TRUE));
  BURIN_WAIT_FOR(burin_test_find_menu_item("B: replaces the weight “w”") != NULL);
  burin_assert_step(f, "");
  burin_test_click(f, burin_test_find_menu_item("B: "));
  burin_assert_step(f, "connect x scale 1");
  drag(f, port(f, "soft", 0, TRUE), port(f, "scale", 0, FALSE));
  burin_assert_step(f, "connect scaled soft 0");

  graphene_point_t loose = port(f, "leaky", 0, TRUE);

  drag(f, GRAPHENE_POINT_INIT(loose.x, loose.y + 13), edge_below(f, "soft"));
  burin_assert_step(f, "insert leaky --on y");

  graphene_point_t edge = edge_below(f, "scale");

  burin_test_point_at(f, f->canvas, edge.x, edge.y);
  burin_test_input(f, "click 1 key i");
  burin_test_enter(f, "query", "tanh");
  burin_assert_step(f, "add-node Tanh --on scaled");

  drag(f, port(f, "x", 0, FALSE), GRAPHENE_POINT_INIT(30, 30));
  burin_test_enter(f, "query", "neg");
  burin_assert_step(f, "add-node Neg --inputs x");
}

static void
test_removing(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "leaky");
  burin_test_input(f, "key b");
  g_assert_cmpstr(input_name(f, "soft", 0), ==, "scaled");
  burin_test_input(f, "key ctrl+z");

  select_named(f, "leaky");
  burin_test_input(f, "key shift+Delete");
  g_assert_null(burin_test_lookup(f, "scale"));
  g_assert_null(burin_test_lookup(f, "w"));
  burin_test_input(f, "key ctrl+z");

  burin_test_click_object(f, "leaky");
  burin_test_input(f, "click 3");
  BURIN_WAIT_FOR(burin_test_find_menu_item("Delete") != NULL);
  burin_test_click(f, burin_test_find_menu_item("Delete"));
  burin_assert_step(f, "delete leaky");
  burin_test_activate(f, "page.save");
  g_assert_nonnull(burin_test_find_text("Saved, but the model has"));
  g_assert_false(burin_document_is_modified(f->document));
}

static void
test_clipboard(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "scale");
  burin_test_input(f, "keydown shift");
  burin_test_click_object(f, "leaky");
  burin_test_input(f, "keyup shift key ctrl+d");
  burin_assert_step(f, "duplicate scale leaky");
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 2);
  burin_test_input(f, "key ctrl+x");
  g_assert_true(g_str_has_prefix(burin_test_last_step(f), "delete"));

  burin_test_open_file(f, burin_test_write_model(f, "other.onnx", "set-opset 18"));
  burin_test_input(f, "key ctrl+v");
  BURIN_WAIT_FOR(burin_document_get_n_selected(f->document) == 2);

  BurinValue *weight = burin_node_get_input(burin_document_get_selected(f->document, 0), 1);
  g_autoptr(BurinTensor) content = burin_weight_load(burin_value_get_weight(weight), NULL);

  g_assert_cmpfloat(burin_tensor_get_double(content, 3), ==, 4);
}

static double
read_element(BurinFixture *f, const char *node, gint64 index)
{
  g_autoptr(BurinTensor) tensor = burin_weight_load(
      burin_value_get_weight(burin_node_get_input(burin_test_lookup(f, node), 1)), NULL);

  return burin_tensor_get_double(tensor, index);
}

static void
test_weights(BurinFixture *f)
{
  g_autofree char *script =
      g_strconcat(burin_test_chain, "add-node Add --name shift --inputs y w", NULL);

  burin_test_open(f, script);
  select_named(f, "shift");
  burin_test_enter(f, "content-1", "[5,6,7,8]");
  burin_test_respond(f, "all");
  g_assert_cmpfloat(read_element(f, "scale", 0), ==, 5);
  burin_test_enter(f, "content-1", "[9,6,7,8]");
  burin_test_respond(f, "one");
  g_assert_cmpfloat(read_element(f, "scale", 0), ==, 5);
  g_assert_cmpfloat(read_element(f, "shift", 0), ==, 9);

  select_named(f, "w");
  burin_test_click(f, burin_test_find("edit.export-values"));
  burin_test_choose_file(f, burin_test_path(f, "w.npy"));
  burin_test_enter(f, "content", "[0,0,0,0]");
  burin_test_click(f, burin_test_find("edit.import-values"));
  burin_test_choose_file(f, burin_test_path(f, "w.npy"));
  g_assert_cmpfloat(read_element(f, "scale", 3), ==, 8);

  burin_test_enter(f, "shape", "[1,4]");
  burin_assert_step(f, "reshape-weight w [1,4]");
  pick_from_menu(f, "dtype", "float64");
  burin_assert_step(f, "cast-weight w float64");
  burin_test_click(f, burin_test_find("edit.to-constant"));
  g_assert_true(burin_node_is(burin_value_get_producer(burin_test_lookup(f, "w")), "Constant"));
  burin_test_click(f, burin_test_find("edit.to-input"));
  g_assert_nonnull(burin_value_get_input(burin_test_lookup(f, "w")));
}

static void
assert_first_row(BurinTable *rows, const char *expected)
{
  g_autofree char *row = burin_table_dup_text(rows, 0);

  g_assert_cmpstr(row, ==, expected);
}

static void
test_weight_grid(BurinFixture *f)
{
  g_autofree char *script = g_strconcat(burin_test_chain,
                                        "add-initializer table float32[4,50] 7\n"
                                        "add-node MatMul --name project --inputs y table",
                                        NULL);

  burin_test_open(f, script);
  burin_test_click(f, burin_test_find("edits-job"));
  burin_test_click(f, burin_test_find("initializers-tab"));

  BurinTable *rows = burin_test_find("initializers");

  assert_first_row(rows, "w, f32[4], 16 bytes, Mul");
  burin_test_click_header(f, "initializers", 2);
  assert_first_row(rows, "w, f32[4], 16 bytes, Mul");
  burin_test_click_header(f, "initializers", 2);
  assert_first_row(rows, "table, f32[4×50], 800 bytes, MatMul");
  burin_test_click_row(f, rows, 0);
  burin_test_click(f, burin_test_find("weight-grid"));
  burin_test_input(f, "key Home Down Right Right x Return");
  g_assert_nonnull(strstr(gtk_label_get_text(burin_test_find("refusal")), "“x”"));
  burin_test_input(f, "key Escape minus 2 period 5 Return");
  burin_assert_step(f, "set-element table [1,2] -2.5");
  g_assert_cmpfloat(read_element(f, "project", 52), ==, -2.5);

  GtkEditable *element = burin_test_find("element");

  burin_test_input(f, "key Left Right");
  BURIN_WAIT_FOR(g_str_equal(gtk_editable_get_text(element), "-2.5"));
  burin_test_input(f, "key ctrl+z");
  BURIN_WAIT_FOR(g_str_equal(gtk_editable_get_text(element), "7"));
}

static void
test_model(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);

  BurinModel *model = burin_document_get_model(f->document);

  burin_test_enter(f, "size-N", "8");
  g_assert_nonnull(burin_test_find_text("float32[8,4]"));
  g_assert_false(burin_document_is_modified(f->document));
  burin_test_click(f, burin_test_find("pin-N"));
  burin_assert_step(f, "pin-dim N=8");
  burin_test_activate(f, "edit.dynamic-batch");
  gtk_editable_set_text(burin_test_find("batch-name"), "rows");
  BURIN_WAIT_FOR(gtk_widget_get_sensitive(burin_test_find("confirm")));
  burin_test_click(f, burin_test_find("confirm"));
  g_assert_nonnull(burin_test_find_text("float32[rows,4]"));

  burin_test_enter(f, "opset-ai.onnx", "11");
  g_assert_cmpint(burin_graph_get_opset(burin_model_get_graph(model), ""), ==, 11);
  burin_test_enter(f, "producer-name", "my tools");
  burin_assert_step(f, "set-model producer-name 'my tools'");
  burin_test_click(f, burin_test_find("add-metadata"));
  gtk_editable_set_text(burin_test_find("answer-0"), "licence");
  burin_test_enter(f, "answer-1", "MIT");
  burin_assert_step(f, "set-metadata licence MIT");

  burin_test_activate(f, "edit.add-input");
  burin_test_enter(f, "answer-0", "x");
  burin_test_find("refusal");
  burin_test_enter(f, "answer-0", "mask");
  burin_test_enter(f, "axis-1", "4");
  burin_assert_step(f, "set-dim mask 1 4");
  burin_document_select(f->document, 0);
  pick_from_menu(f, "input-1", "Move Up");
  g_assert_true(burin_graph_get_input(burin_model_get_graph(model), 0) ==
                burin_test_lookup(f, "mask"));

  burin_test_activate(f, "edit.choose-output");
  burin_test_enter(f, "query", "active");
  burin_assert_step(f, "add-output active");
  burin_test_activate(f, "edit.extract");
  g_signal_emit_by_name(burin_test_find("from"), "clicked");
  burin_test_enter(f, "query", "scaled");
  g_signal_emit_by_name(burin_test_find("to"), "clicked");
  burin_test_enter(f, "query", "active");
  burin_test_click(f, burin_test_find("confirm"));
  BURIN_WAIT_FOR(burin_window_get_page(f->window) != f->page);

  BurinDocument *part = burin_page_get_document(burin_window_get_page(f->window));

  g_assert_true(part != f->document && burin_document_is_modified(part));
  g_assert_cmpuint(burin_list_length(burin_graph_get_nodes(
                       burin_model_get_graph(burin_document_get_model(part)))),
                   ==, 1);
}

static void
test_problems(BurinFixture *f)
{
  g_autofree char *script =
      g_strconcat(burin_test_chain, "add-node Neg --name idle --inputs x", NULL);

  burin_test_open(f, script);
  burin_test_click(f, burin_test_find("problems-job"));

  BurinTable *rows = burin_test_find("problems");
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  guint id = burin_object_get_id(burin_test_lookup(f, "idle"));

  g_assert_cmpuint(burin_table_get_count(rows), ==, 1);
  g_assert_true(marks->flags[id] & BURIN_MARK_WARNING);
  burin_test_click_row(f, rows, 0);
  g_assert_true(burin_document_is_selected(f->document, id));
  burin_test_click(f, burin_find_widget(rows, "GtkButton"));
  g_assert_null(burin_test_lookup(f, "idle"));
  g_assert_cmpuint(burin_table_get_count(rows), ==, 0);
}

static void
assert_first_row_has(BurinTable *rows, const char *part)
{
  g_autofree char *row = burin_table_dup_text(rows, 0);

  g_assert_nonnull(strstr(row, part));
}

/* A click and a fix act on the row as it is shown, and the order outlasts an edit. */
static void
test_sorted_problems(BurinFixture *f)
{
  g_autofree char *script = g_strconcat(burin_test_chain,
                                        "add-node Neg --name idle9 --inputs x\n"
                                        "add-node Neg --name idle10 --inputs x\n"
                                        "add-node Neg --name idle2 --inputs x\n",
                                        NULL);

  burin_test_open(f, script);
  burin_test_click(f, burin_test_find("problems-job"));

  BurinTable *rows = burin_test_find("problems");

  assert_first_row_has(rows, "idle9");
  burin_test_click_header(f, "problems", 1);
  assert_first_row_has(rows, "idle2");
  burin_test_click_row(f, rows, 0);
  g_assert_true(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, "idle2"));
  burin_test_click_header(f, "problems", 1);
  assert_first_row_has(rows, "idle10");
  burin_test_edit(f, "rename-node idle2 idle11");
  burin_test_settle(f);
  assert_first_row_has(rows, "idle11");
}

static BurinNode *
get_only_selected_node(BurinFixture *f)
{
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 1);
  g_assert_true(BURIN_IS_NODE(burin_document_get_selected(f->document, 0)));
  return burin_document_get_selected(f->document, 0);
}

static void
test_selection_after_edits(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  select_named(f, "soft");
  burin_test_activate(f, "edit.add-node");
  burin_test_enter(f, "query", "tanh");

  BurinNode *added = get_only_selected_node(f);

  g_assert_true(burin_node_is(added, "Tanh"));
  burin_test_activate(f, "edit.duplicate");

  BurinNode *twin = get_only_selected_node(f);

  g_assert_true(twin != added && burin_node_is(twin, "Tanh"));
  burin_test_activate(f, "edit.copy");
  burin_test_activate(f, "edit.paste");
  BURIN_WAIT_FOR(g_str_has_prefix(burin_test_last_step(f), "paste"));

  BurinNode *pasted = get_only_selected_node(f);

  g_assert_true(pasted != added && pasted != twin && burin_node_is(pasted, "Tanh"));
  burin_test_activate(f, "compose.expression");
  burin_test_enter(f, "expression", "Sqrt(Abs(x) + 1)");
  g_assert_true(burin_node_is(get_only_selected_node(f), "Sqrt"));

  burin_test_activate(f, "edit.add-initializer");
  burin_test_enter(f, "answer-0", "bias");
  g_assert_true(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, "bias"));

  /* A constant that is made for a node leaves that node on show. */
  select_named(f, "scale");
  pick_from_menu(f, "input-1", "Use a New Constant");
  burin_test_enter(f, "answer-1", "3");
  g_assert_cmpstr(input_name(f, "scale", 1), ==, "Mul_weight");
  g_assert_true(get_only_selected_node(f) == burin_test_lookup(f, "scale"));
}

static void
test_prompt_across_rename(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);

  BurinValue *meant = burin_test_lookup(f, "active");
  BurinValue *other = burin_test_lookup(f, "scaled");

  select_named(f, "active");
  burin_test_activate(f, "edit.rename");
  burin_test_edit(f, "rename active moved\nrename scaled active");
  burin_test_enter(f, "answer-0", "final");
  burin_assert_step(f, "rename moved final");
  g_assert_cmpstr(burin_value_get_name(meant), ==, "final");
  g_assert_cmpstr(burin_value_get_name(other), ==, "active");

  select_named(f, "leaky");
  burin_test_activate(f, "edit.rename");
  burin_test_edit(f, "bypass leaky\nrename-node soft leaky");
  burin_test_enter(f, "answer-0", "wrong");
  burin_test_find("refusal");
  g_assert_null(burin_test_lookup(f, "wrong"));
}

static void
keep_result(GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **)kept = g_object_ref(result);
}

/* Another process gets the nodes as bytes, even once they are cut, and gives them as bytes. */
static void
test_clipboard_as_bytes(BurinFixture *f)
{
  const char *mime_type = "application/x-onnx";
  GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(f->window));
  g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
  g_autoptr(GAsyncResult) result = NULL;
  g_auto(GValue) nodes = G_VALUE_INIT;

  burin_test_open(f, burin_test_chain);
  select_named(f, "scale");
  burin_test_activate(f, "edit.cut");
  g_value_init(&nodes, BURIN_TYPE_CLIPPING);
  g_assert_true(gdk_content_provider_get_value(gdk_clipboard_get_content(clipboard), &nodes, NULL));
  gdk_content_serialize_async(stream, mime_type, &nodes, G_PRIORITY_DEFAULT, NULL, keep_result,
                              &result);
  BURIN_WAIT_FOR(result != NULL);
  g_assert_true(gdk_content_serialize_finish(result, NULL));
  g_assert_true(g_output_stream_close(stream, NULL, NULL));

  g_autoptr(GBytes) bytes = g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream));
  g_autoptr(GdkContentProvider) foreign = gdk_content_provider_new_for_bytes(mime_type, bytes);

  g_assert_true(gdk_clipboard_set_content(clipboard, foreign));
  burin_test_activate(f, "edit.paste");
  BURIN_WAIT_FOR(burin_test_lookup(f, "scale") != NULL);
  g_assert_cmpfloat(read_element(f, "scale", 3), ==, 4);
}

static void
test_history(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click(f, burin_test_find("edits-job"));
  burin_test_enter(f, "command", "rename active lit");
  burin_test_enter(f, "command", "set-attr soft axis 0");
  burin_test_click_row(f, burin_test_find("history"), 1);
  burin_assert_step(f, "rename active lit");
  burin_test_activate(f, "edit.save-script");
  burin_test_choose_file(f, burin_test_path(f, "edits.txt"));

  burin_test_open_file(f, burin_test_write_model(f, "again.onnx", burin_test_chain));
  burin_test_activate(f, "edit.replay-script");
  burin_test_choose_file(f, burin_test_path(f, "edits.txt"));
  g_assert_cmpstr(input_name(f, "soft", 0), ==, "lit");
  g_assert_null(burin_node_find_attribute(burin_test_lookup(f, "soft"), "axis"));
  burin_test_activate(f, "edit.replay-script");
  burin_test_choose_file(f, burin_test_path(f, "edits.txt"));
  g_assert_nonnull(burin_test_find_text("edits.txt:"));
}

/* The journal of a running program, copied aside, is what a crash would have left. */
static gboolean
copy_journal(const char *wanted)
{
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
  g_autofree char *copy = g_build_filename(folder, "crashed.journal", NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;

    if (g_str_has_suffix(name, ".journal") && g_file_get_contents(path, &text, NULL, NULL) &&
        strstr(text, wanted))
      return g_file_set_contents(copy, text, -1, NULL);
  }
  return FALSE;
}

static void
test_recovery(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_edit(f, "rename active survivor");
  BURIN_WAIT_FOR(copy_journal("survivor"));
  burin_test_activate(f, "win.close-tab");
  burin_test_respond(f, "discard");

  burin_window_offer_recovery(f->window);
  burin_test_respond(f, "recover");
  BURIN_WAIT_FOR(burin_window_get_page(f->window) != NULL);
  burin_test_open_file(f, f->path);
  burin_assert_step(f, "rename active survivor");
  g_assert_true(burin_document_is_modified(f->document));

  g_autoptr(GPtrArray) left = burin_recoveries_dup();

  g_assert_cmpuint(left->len, ==, 0);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/editing/attributes", test_attributes);
  burin_test_add("/editing/choices-and-graphs", test_choices_and_graphs);
  burin_test_add("/editing/picker-and-pointer", test_picker_and_pointer);
  burin_test_add("/editing/wires", test_wires);
  burin_test_add("/editing/removing", test_removing);
  burin_test_add("/editing/clipboard", test_clipboard);
  burin_test_add("/editing/weights", test_weights);
  burin_test_add("/editing/weight-grid", test_weight_grid);
  burin_test_add("/editing/model", test_model);
  burin_test_add("/editing/problems", test_problems);
  burin_test_add("/editing/sorted-problems", test_sorted_problems);
  burin_test_add("/editing/selection-after-edits", test_selection_after_edits);
  burin_test_add("/editing/prompt-across-rename", test_prompt_across_rename);
  burin_test_add("/editing/clipboard-as-bytes", test_clipboard_as_bytes);
  burin_test_add("/editing/history", test_history);
  burin_test_add("/editing/recovery", test_recovery);
  return burin_test_run();
}
