/* Builds scenes from small models, and checks their items and edges. */

#include "edit/commands/burin-edit.h"
#include "document/burin-journal.h"
#include "render/burin-draw.h"
#include "analysis/burin-search.h"

static const char nested[] = "set-opset 18\n"
                             "add-input x float32[N,6]\n"
                             "add-input c bool[]\n"
                             "add-initializer w float32[6,300] 0\n"
                             "add-node MatMul --name project --inputs x w --outputs h\n"
                             "add-node Shape --name measure --inputs h --outputs s\n"
                             "add-node Reshape --name same --inputs h s --outputs r\n"
                             "add-node LeakyRelu --name leaky --inputs r --outputs a\n"
                             "set-attr leaky alpha 0.5\n"
                             "add-node If --name choose --inputs c --outputs y\n"
                             "add-node Sinh --name inner --inputs a --in choose.then_branch\n"
                             "add-output y\n";

static BurinModel *
make_model(const char *script)
{
  BurinModel *model = burin_model_new_blank();
  g_autoptr(GError) error = NULL;

  burin_edit_apply(model, script, &error);
  g_assert_no_error(error);
  return model;
}

static BurinScene *
make_scene(BurinModel *model, BurinShow show)
{
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);
  g_autoptr(BurinView) view = burin_view_new();

  view->show = show;

  BurinScene *scene = burin_scene_new(model, analysis, view);

  g_assert_true(burin_scene_lay_out(scene, placer, NULL, NULL));
  return scene;
}

static int
find_title(const BurinScene *scene, const char *title)
{
  for (guint i = 0; i < scene->items->len; i++)
    if (g_str_equal(burin_scene_item(scene, i)->title, title))
      return i;
  return -1;
}

static gboolean
has_edge(const BurinScene *scene, const char *from, const char *to)
{
  for (guint e = 0; e < scene->layout->edges->len; e++) {
    const BurinLayoutEdge *edge = burin_layout_edge(scene->layout, e);
    if (edge->sink == find_title(scene, to) &&
        burin_layout_net(scene->layout, edge->net)->source == find_title(scene, from))
      return TRUE;
  }
  return FALSE;
}

static void
test_details(void)
{
  g_autoptr(BurinModel) model = make_model(nested);
  g_autoptr(BurinScene) usual = make_scene(model, BURIN_SHOW_DEFAULT);
  g_autoptr(BurinScene) bare = make_scene(model, BURIN_SHOW_CONSTANT_NODES);
  const BurinItem *product = burin_scene_item(usual, find_title(usual, "MatMul"));

  g_assert_cmpstr(burin_scene_row(usual, product, 0)->text, ==, "f32[6×300]");
  g_assert_cmpint(find_title(usual, "w"), <, 0);
  g_assert_true(burin_scene_item(usual, find_title(usual, "Shape"))->minor);
  g_assert_cmpstr(burin_scene_net(usual, 0)->label, ==, "f32[N×6]");

  g_assert_true(has_edge(bare, "w", "MatMul"));
  g_assert_cmpint(find_title(bare, "Shape"), <, 0);
  g_assert_cmpuint(bare->rows->len, ==, 0);
}

static void
test_captured_values(void)
{
  g_autoptr(BurinModel) model = make_model(nested);
  g_autoptr(BurinScene) closed = make_scene(model, BURIN_SHOW_DEFAULT);
  g_autoptr(BurinScene) open = make_scene(model, BURIN_SHOW_DEFAULT | BURIN_SHOW_SUBGRAPHS);

  g_assert_true(has_edge(closed, "LeakyRelu", "If"));
  g_assert_cmpint(find_title(closed, "Sinh"), <, 0);
  g_assert_true(has_edge(open, "LeakyRelu", "Sinh"));
  g_assert_true(burin_rect_contains(burin_scene_rect(open, find_title(open, "If")),
                                    burin_scene_rect(open, find_title(open, "Sinh"))));
}

static GString *
write_random_graph(GRand *rand, int n)
{
  GString *script = g_string_new("add-input v0 float32[2]\n");

  for (int i = 1; i <= n; i++)
    g_string_append_printf(script,
                           "add-node Add --name /m%d/part.%d/n%d --inputs v%d v%d --outputs v%d\n",
                           i / 40, g_rand_int_range(rand, 0, 9) == 0 ? 0 : i / 7, i, i - 1,
                           g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, MAX(0, i - 30), i), i);
  g_string_append_printf(script, "add-output v%d\ndelete v%d", n, n / 2);
  return script;
}

/* Every node is somewhere, whatever is open, and a click on a box finds that box. */
static void
test_random_graphs(void)
{
  for (int seed = 0; seed < 8; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GString) script = write_random_graph(rand, 10 + 35 * seed);
    g_autoptr(BurinModel) model = make_model(script->str);
    g_autoptr(BurinScene) scene =
        make_scene(model, g_rand_int_range(rand, 0, 2 * BURIN_SHOW_FUNCTIONS));

    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(scene->graph))
      g_assert_cmpint(burin_scene_find(scene, burin_object_get_id(node)), >=, 0);
    for (guint i = 0; i < scene->items->len; i++) {
      const BurinRect *rect = burin_scene_rect(scene, i);
      g_assert_cmpint(burin_scene_hit(scene, (BurinPoint){rect->x + 5, rect->y + 5}, 1).item, ==,
                      i);
    }
  }
}

static void
test_nodes_without_a_scope(void)
{
  g_autoptr(GString) script = g_string_new("add-input v0 float32[2]\n");

  for (int i = 0; i < 8; i++)
    g_string_append_printf(script, "add-node Relu --name /m%d/n%d --inputs v%d --outputs v%d\n",
                           i / 4, i, i, i + 1);
  g_string_append(script, "add-node Neg --on v0\nadd-node Abs --on v2");

  g_autoptr(BurinModel) model = make_model(script->str);
  g_autoptr(BurinScopes) scopes = burin_scopes_new(burin_model_get_graph(model), NULL);
  BurinList *nodes = burin_graph_get_nodes(burin_model_get_graph(model));

  g_assert_true(burin_node_is(burin_list_at(nodes, 0), "Neg"));
  g_assert_cmpstr(burin_scopes_get_scope(scopes, 0)->path, ==, "");
  g_assert_true(burin_node_is(burin_list_at(nodes, 3), "Abs"));
  g_assert_cmpstr(burin_scopes_get_scope(scopes, 3)->path, ==, "m0");
}

static void
test_brief_costs(void)
{
  static const char *const cases[][2] = {
      {"5*n*n+3000*n+7", "3 k × n\n+ 7 + …"}, {"2*n*n+9*n", "9 × n\n+ 2 × n²"}, {"12", "12"}};

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = burin_cost_dup_brief(burin_dim_parse(cases[i][0]), FALSE, 2);

    g_assert_cmpstr(text, ==, cases[i][1]);
  }
}

typedef struct {
  BurinScene *shown;
  BurinPlacer *placer;
  GCancellable *cancellable;
} Shared;

static GBytes *
paint(const BurinScene *scene)
{
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 300, 300);
  cairo_t *cr = cairo_create(surface);

  burin_scene_draw(scene, cr, &(BurinRect){0, 0, 500, 500}, 0.6, FALSE, burin_theme_get(FALSE),
                   NULL);
  cairo_destroy(cr);

  GBytes *pixels = g_bytes_new(cairo_image_surface_get_data(surface),
                               (gsize)300 * cairo_image_surface_get_stride(surface));

  cairo_surface_destroy(surface);
  return pixels;
}

static gpointer
work_like_the_window(gpointer data)
{
  const Shared *shared = data;
  BurinScene *shown = shared->shown;
  g_autoptr(BurinScene) abandoned = burin_scene_new(shown->model, shown->analysis, shown->view);
  g_autoptr(BurinScene) scene = burin_scene_new(shown->model, shown->analysis, shown->view);
  g_autoptr(GArray) found = burin_search(shown->model, shown->analysis, "op:add", NULL, NULL);

  g_assert_cmpuint(found->len, ==, burin_list_length(burin_graph_get_nodes(shown->graph)));
  burin_scene_lay_out(abandoned, shared->placer, shared->cancellable, NULL);
  g_bytes_unref(paint(shown));
  g_assert_true(burin_scene_lay_out(scene, shared->placer, NULL, NULL));
  return paint(scene);
}

/* Threads that share a snapshot, a scene and a helper, while one layout each is cancelled, all
 * paint the same picture. */
static void
test_threads(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  g_autoptr(GString) script = write_random_graph(rand, 150);
  g_autoptr(BurinModel) model = make_model(script->str);
  g_autoptr(BurinScene) shown = make_scene(model, BURIN_SHOW_DEFAULT);
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  Shared shared = {shown, placer, cancellable};
  GThread *threads[4];

  for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
    threads[i] = g_thread_new("worker", work_like_the_window, &shared);

  g_autoptr(GBytes) expected = paint(shown);

  g_cancellable_cancel(cancellable);
  for (guint i = 0; i < G_N_ELEMENTS(threads); i++) {
    g_autoptr(GBytes) pixels = g_thread_join(threads[i]);

    g_assert_true(g_bytes_equal(pixels, expected));
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/scene/details", test_details);
  g_test_add_func("/scene/captured-values", test_captured_values);
  g_test_add_func("/scene/random-graphs", test_random_graphs);
  g_test_add_func("/scene/threads", test_threads);
  g_test_add_func("/scene/nodes-without-a-scope", test_nodes_without_a_scope);
  g_test_add_func("/scene/brief-costs", test_brief_costs);
  return g_test_run();
}
