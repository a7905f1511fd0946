/* The model layer by itself: uses, transactions, notifications and snapshots. */
#include "model/burin-model.h"

typedef struct {
  BurinModel *model;
  BurinGraph *graph;
  BurinValue *x, *y;
  BurinNode *node;
} Fixture;

static BurinNode *
add_node(BurinGraph *graph, const char *op_type, BurinValue *input, const char *output)
{
  BurinModel *model = burin_object_get_model(graph);
  BurinNode *node = burin_node_new(model, "", op_type);
  burin_node_set_input(node, 0, input);
  burin_node_set_output(node, 0, burin_value_new(model, output));
  burin_list_append(burin_graph_get_nodes(graph), node);
  return node;
}

static void
set_up(Fixture *f, gconstpointer data)
{
  f->model = burin_model_new();
  f->graph = burin_model_get_graph(f->model);
  f->x = burin_value_new(f->model, "x");
  burin_list_append(burin_graph_get_inputs(f->graph), burin_declaration_new(f->x, NULL));
  f->node = add_node(f->graph, "Relu", f->x, "y");
  f->y = burin_node_get_output(f->node, 0);
}

static void
tear_down(Fixture *f, gconstpointer data)
{
  g_assert_finalize_object(f->model);
}

static void
count(int *counter)
{
  ++*counter;
}

static void
rename_node(Fixture *f, const char *name)
{
  burin_model_begin(f->model);
  burin_object_set_text(f->node, BURIN_TEXT_NAME, name);
  burin_model_commit(f->model, name);
}

static void
test_notifications(Fixture *f, gconstpointer data)
{
  static int renamed, changed, listed; /* the handlers outlive this function */
  GListModel *nodes = G_LIST_MODEL(burin_graph_get_nodes(f->graph));
  g_signal_connect_swapped(f->node, "notify::name", G_CALLBACK(count), &renamed);
  g_signal_connect_swapped(f->model, "changed", G_CALLBACK(count), &changed);
  g_signal_connect_swapped(nodes, "items-changed", G_CALLBACK(count), &listed);

  rename_node(f, "first");
  rename_node(f, "first");
  g_assert_cmpint(renamed, ==, 1);
  g_assert_cmpint(changed, ==, 1);
  g_autofree char *name = NULL;
  g_object_get(f->node, "name", &name, NULL);
  g_assert_cmpstr(name, ==, "first");

  burin_model_begin(f->model);
  add_node(f->graph, "Neg", f->y, "z");
  burin_model_commit(f->model, "add");
  g_assert_cmpuint(g_list_model_get_n_items(nodes), ==, 2);
  burin_model_jump(f->model, 0);
  g_assert_cmpuint(g_list_model_get_n_items(nodes), ==, 1);
  g_assert_cmpint(listed, ==, 2);
  g_assert_cmpint(renamed, ==, 2);
}

static void
test_uses_in_subgraphs(Fixture *f, gconstpointer data)
{
  burin_model_begin(f->model);
  BurinGraph *branch = burin_graph_new(f->model, "branch");
  BurinNode *inner = add_node(branch, "Neg", f->y, "inner");
  g_assert_cmpuint(burin_value_get_n_uses(f->y), ==, 0);
  BurinNode *holder = add_node(f->graph, "If", f->x, "z");
  burin_node_take_attribute(holder, burin_attribute_new_graph("then_branch", branch));
  burin_model_commit(f->model, "add");
  g_assert_true(burin_value_get_uses(f->y)[0].node == inner);
  g_assert_true(burin_graph_find_value(branch, "x") == f->x);
  g_assert_null(burin_graph_find_value(f->graph, "inner"));

  burin_model_begin(f->model);
  burin_node_set_input(f->node, 0, burin_node_get_output(holder, 0));
  g_autoptr(GPtrArray) cycle = burin_graph_dup_cycle(f->graph);
  g_assert_cmpuint(cycle->len, ==, 2);
  burin_model_rollback(f->model);
  g_assert_null(burin_graph_dup_cycle(f->graph));

  g_assert_true(burin_model_undo(f->model));
  g_assert_cmpuint(burin_value_get_n_uses(f->y), ==, 0);
  g_assert_null(burin_model_lookup(f->model, burin_object_get_id(inner)));
  g_assert_true(burin_model_redo(f->model));
  g_assert_true(burin_model_lookup(f->model, burin_object_get_id(inner)) == inner);
}

static void
test_save_point(Fixture *f, gconstpointer data)
{
  rename_node(f, "a");
  burin_model_mark_saved(f->model, burin_model_get_state(f->model));
  rename_node(f, "b");
  g_assert_true(burin_model_is_modified(f->model));
  burin_model_undo(f->model);
  g_assert_false(burin_model_is_modified(f->model));

  burin_model_undo(f->model);
  rename_node(f, "c");
  g_assert_true(burin_model_is_modified(f->model));
  g_assert_cmpint(burin_model_get_saved_position(f->model), ==, -1);
  g_assert_false(burin_model_redo(f->model));
}

static void
test_snapshots(Fixture *f, gconstpointer data)
{
  g_autoptr(BurinModel) before = burin_model_snapshot(f->model);
  g_autoptr(BurinModel) again = burin_model_snapshot(f->model);
  g_assert_true(before == again);
  rename_node(f, "later");
  g_autoptr(BurinModel) after = burin_model_snapshot(f->model);
  guint id = burin_object_get_id(f->node);
  g_assert_cmpstr(burin_node_get_name(burin_model_lookup(before, id)), ==, "");
  g_assert_cmpstr(burin_node_get_name(burin_model_lookup(after, id)), ==, "later");
}

static void
test_prepared_snapshots(Fixture *f, gconstpointer data)
{
  guint id = burin_object_get_id(f->node);
  g_assert_false(burin_model_prepare_snapshot(f->model, 0));
  while (!burin_model_prepare_snapshot(f->model, 1))
    continue;
  rename_node(f, "later");
  burin_model_prepare_snapshot(f->model, 1);
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(f->model);
  g_assert_cmpstr(burin_node_get_name(burin_model_lookup(snapshot, id)), ==, "later");
  g_assert_true(burin_model_prepare_snapshot(f->model, 0));
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/model/notifications", Fixture, NULL, set_up, test_notifications, tear_down);
  g_test_add("/model/uses-in-subgraphs", Fixture, NULL, set_up, test_uses_in_subgraphs, tear_down);
  g_test_add("/model/save-point", Fixture, NULL, set_up, test_save_point, tear_down);
  g_test_add("/model/snapshots", Fixture, NULL, set_up, test_snapshots, tear_down);
  g_test_add("/model/prepared-snapshots", Fixture, NULL, set_up, test_prepared_snapshots,
             tear_down);
  return g_test_run();
}
