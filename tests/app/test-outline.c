/* Selecting several rows of the outline, and how it marks a selection that was made elsewhere. */
#include "burin-app-testing.h"

#include "app/widgets/burin-table.h"

#define N_LAYERS 12
#define TEXT_X 150

/* Each layer is /layers.N/product, leaky and sum. The outline starts with them closed. */
static BurinTable *
open_stack(BurinFixture *f)
{
  g_autoptr(GString) script = g_string_new("set-opset 18\nadd-input h0 float32[N,4]\n");

  for (int i = 0; i < N_LAYERS; i++)
    g_string_append_printf(
        script,
        "add-initializer w%1$d float32[4,4] 0.5\n"
        "add-node MatMul --name /layers.%1$d/product --inputs h%1$d w%1$d --outputs p%1$d\n"
        "add-node LeakyRelu --name /layers.%1$d/leaky --inputs p%1$d --outputs a%1$d\n"
        "add-node Add --name /layers.%1$d/sum --inputs a%1$d p%1$d --outputs h%2$d\n",
        i, i + 1);
  g_string_append_printf(script, "add-output h%d\n", N_LAYERS);
  burin_test_open(f, script->str);
  return burin_test_find("outline");
}

/* The first row whose text starts with the word @word. */
static int
find_row(BurinTable *outline, const char *word)
{
  g_autofree char *start = g_strconcat(word, " ", NULL);

  for (int i = 0;; i++) {
    g_autofree char *text = burin_table_dup_text(outline, i);

    g_assert_nonnull(text);
    if (g_str_has_prefix(text, start))
      return i;
  }
}

static int
find_row_y(BurinTable *outline, const char *word)
{
  int position = find_row(outline, word);
  int y = 0;

  while (burin_table_get_position_at(outline, TEXT_X, y) != position)
    g_assert_cmpint(++y, <, gtk_widget_get_height(GTK_WIDGET(outline)));
  return y + 10;
}

/* @modifier may be NULL. */
static void
click(BurinFixture *f, BurinTable *outline, const char *word, const char *modifier)
{
  burin_test_point_at(f, outline, TEXT_X, find_row_y(outline, word));
  if (modifier != NULL)
    burin_test_input(f, "keydown %1$s click 1 keyup %1$s", modifier);
  else
    burin_test_input(f, "click 1");
}

static void
click_arrow(BurinFixture *f, BurinTable *outline, const char *word)
{
  int y = find_row_y(outline, word);
  int x = 0;

  while (!GTK_IS_IMAGE(gtk_widget_pick(GTK_WIDGET(outline), x, y, GTK_PICK_DEFAULT)))
    g_assert_cmpint(++x, <, TEXT_X);
  burin_test_point_at(f, outline, x + 4, y);
  burin_test_input(f, "click 1");
}

static void
add_word(GString *words, const char *text)
{
  g_string_append_printf(words, "%s%.*s", words->len > 0 ? " " : "", (int)strcspn(text, " "), text);
}

/* @expected has the first word of each marked row. */
static void
assert_marked(BurinTable *outline, const char *expected)
{
  g_autoptr(GString) words = g_string_new(NULL);

  for (int i = 0; i < (int)burin_table_get_count(outline); i++) {
    g_autofree char *text = burin_table_dup_text(outline, i);

    if (burin_table_is_selected(outline, i))
      add_word(words, text);
  }
  g_assert_cmpstr(words->str, ==, expected);
}

/* @expected has the output of each selected node, in the graph's order. */
static void
assert_selected(BurinFixture *f, const char *expected)
{
  g_autoptr(GString) words = g_string_new(NULL);

  BURIN_FOR_EACH (
      BurinNode, node,
      burin_graph_get_nodes(burin_model_get_graph(burin_document_get_model(f->document))))
    if (burin_document_is_selected(f->document, burin_object_get_id(node)))
      add_word(words, burin_value_get_name(burin_node_get_output(node, 0)));
  g_assert_cmpstr(words->str, ==, expected);
}

static void
select_names(BurinFixture *f, const char *names)
{
  g_auto(GStrv) each = g_strsplit(names, " ", -1);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  for (char **name = each; *name != NULL; name++)
    g_array_append_vals(ids, &(guint){burin_object_get_id(burin_test_lookup(f, *name))}, 1);
  burin_document_select_many(f->document, (guint *)ids->data, ids->len);
  burin_test_settle(f);
}

static void
test_ctrl_click(BurinFixture *f)
{
  BurinTable *outline = open_stack(f);

  click(f, outline, "layers.0", NULL);
  click(f, outline, "layers.1", "ctrl");
  assert_selected(f, "p0 a0 h1 p1 a1 h2");
  assert_marked(outline, "layers.0 layers.1");

  click_arrow(f, outline, "layers.0");
  assert_marked(outline, "layers.0 MatMul LeakyRelu Add layers.1");
  click(f, outline, "LeakyRelu", "ctrl");
  assert_selected(f, "p0 h1 p1 a1 h2");
  assert_marked(outline, "MatMul Add layers.1");
  click(f, outline, "layers.1", "ctrl");
  click(f, outline, "Nodes", "ctrl");
  assert_selected(f, "p0 h1");
  assert_marked(outline, "MatMul Add");
}

static void
test_hidden_rows(BurinFixture *f)
{
  BurinTable *outline = open_stack(f);

  select_names(f, "/layers.0/leaky");
  click_arrow(f, outline, "layers.0");
  click(f, outline, "layers.2", "ctrl");
  assert_selected(f, "a0 p2 a2 h3");
  assert_marked(outline, "layers.2");

  /* A plain click changes no mark here, and still drops what is hidden. */
  click(f, outline, "layers.3", "ctrl");
  click(f, outline, "layers.3", "ctrl");
  click(f, outline, "layers.2", NULL);
  assert_selected(f, "");
  g_assert_cmpstr(burin_document_get_selected_scope(f->document)->label, ==, "layers.2");
}

static void
test_shift_click(BurinFixture *f)
{
  BurinTable *outline = open_stack(f);

  click(f, outline, "layers.2", NULL);
  click(f, outline, "layers.4", "shift");
  assert_marked(outline, "layers.2 layers.3 layers.4");
  click(f, outline, "layers.1", "shift");
  assert_selected(f, "p1 a1 h2 p2 a2 h3");

  /* The range starts at what was selected elsewhere. */
  select_names(f, "/layers.5/sum");
  click(f, outline, "layers.6", "shift");
  assert_selected(f, "h6 p6 a6 h7");
}

static void
test_keys(BurinFixture *f)
{
  BurinTable *outline = open_stack(f);

  click(f, outline, "layers.0", NULL);
  burin_test_input(f, "key shift+Down");
  assert_marked(outline, "layers.0 layers.1");
  burin_test_input(f, "key ctrl+Down ctrl+Down ctrl+space");
  assert_selected(f, "p0 a0 h1 p1 a1 h2 p3 a3 h4");
  burin_test_input(f, "key Right");
  assert_marked(outline, "layers.0 layers.1 layers.3 MatMul LeakyRelu Add");
  burin_test_input(f, "key Down");
  assert_selected(f, "p3");
  burin_test_input(f, "key c");
  burin_test_input(f, "key Down");
  assert_selected(f, "h4");
}

static void
test_selected_elsewhere(BurinFixture *f)
{
  BurinTable *outline = open_stack(f);

  select_names(f,
               "/layers.7/sum /layers.1/leaky /layers.3/product /layers.3/leaky /layers.3/sum h0");
  assert_marked(outline, "h0 LeakyRelu layers.3 Add");
  select_names(f, "/layers.7/sum /layers.9/product");
  assert_marked(outline, "Add MatMul");
}

static void
test_context_menu(BurinFixture *f)
{
  BurinTable *outline = open_stack(f);

  click(f, outline, "layers.0", NULL);
  click(f, outline, "layers.1", "ctrl");
  burin_test_input(f, "click 3");
  BURIN_WAIT_FOR(burin_test_find_menu_item("Delete"));
  assert_selected(f, "p0 a0 h1 p1 a1 h2");
  gtk_popover_popdown(
      GTK_POPOVER(gtk_widget_get_ancestor(burin_test_find_menu_item("Delete"), GTK_TYPE_POPOVER)));
  burin_test_settle(f);

  burin_test_point_at(f, outline, TEXT_X, find_row_y(outline, "layers.2"));
  burin_test_input(f, "click 3");
  assert_marked(outline, "layers.2");
  g_assert_cmpstr(burin_document_get_selected_scope(f->document)->label, ==, "layers.2");
}

/* A range of rows across an open Loop holds what is in its body too. */
static void
test_delete_with_a_body(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-input n int64[]\nadd-input c bool[]\n"
                     "add-node Loop --name loop --inputs n c");

  BurinNode *loop = burin_test_lookup(f, "loop");
  BurinGraph *body = burin_node_get_subgraph(loop, 0);
  guint ids[] = {burin_object_get_id(loop), burin_object_get_id(burin_graph_get_input(body, 0))};

  burin_document_select_many(f->document, ids, G_N_ELEMENTS(ids));
  burin_test_activate(f, "edit.delete");
  burin_assert_step(f, "delete loop");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/outline/ctrl-click", test_ctrl_click);
  burin_test_add("/outline/hidden-rows", test_hidden_rows);
  burin_test_add("/outline/shift-click", test_shift_click);
  burin_test_add("/outline/keys", test_keys);
  burin_test_add("/outline/selected-elsewhere", test_selected_elsewhere);
  burin_test_add("/outline/context-menu", test_context_menu);
  burin_test_add("/outline/delete-with-a-body", test_delete_with_a_body);
  return burin_test_run();
}
