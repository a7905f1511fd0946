/* Lays out made-up graphs and checks their geometry, also when the helper fails or is cancelled. */

#include "../burin-test-home.h"

#include "layout/burin-layout.h"

#include <glib/gstdio.h>
#include <math.h>

static BurinLayout *
make_random(guint32 seed, int n, gboolean nested, BurinDirection direction, BurinEngine engine)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
  BurinLayout *layout = burin_layout_new(direction, engine);
  int parent = BURIN_LAYOUT_NONE;

  for (int b = 0; b < n; b++) {
    burin_layout_add_box(layout, parent, g_rand_int_range(rand, 30, 160),
                         g_rand_int_range(rand, 24, 90));
    if (nested && g_rand_int_range(rand, 0, 12) == 0)
      parent = b;
    else if (parent >= 0 && g_rand_int_range(rand, 0, 8) == 0)
      parent = burin_layout_box(layout, parent)->parent;
    for (int k = g_rand_int_range(rand, 0, 10) == 0 ? 2 : 1; k > 0; k--)
      burin_layout_add_net(layout, b, g_rand_int_range(rand, 0, 3) * 50, 60, 1);
  }
  for (int b = 0; b < n; b++) {
    for (int k = g_rand_int_range(rand, 1, 3); k > 0; k--) {
      int n_nets = layout->nets->len;
      int near = (gint64)b * n_nets / n - g_rand_int_range(rand, 1, 7);
      gboolean anywhere = g_rand_int_range(rand, 0, 25) == 0;
      burin_layout_add_edge(layout, anywhere ? g_rand_int_range(rand, 0, n_nets) : MAX(near, 0), b);
    }
  }
  return layout;
}

static gboolean
is_group(const BurinLayout *layout, guint box)
{
  return box + 1 < layout->boxes->len && burin_layout_box(layout, box + 1)->parent == (int)box;
}

static void
assert_boxes_apart(const BurinLayout *layout)
{
  BurinRect all = {0, 0, layout->width, layout->height};

  for (guint a = 0; a < layout->boxes->len; a++) {
    const BurinLayoutBox *box = burin_layout_box(layout, a);

    g_assert_true(burin_rect_contains(
        box->parent < 0 ? &all : &burin_layout_box(layout, box->parent)->rect, &box->rect));
    for (guint b = 0; b < a; b++)
      if (burin_layout_box(layout, b)->parent == box->parent)
        g_assert_false(burin_rect_intersects(&box->rect, &burin_layout_box(layout, b)->rect));
  }
}

static gboolean
touches(const BurinRect *rect, BurinPoint point)
{
  BurinRect around = burin_rect_grow((BurinRect){point.x, point.y, 0, 0}, 1);

  return burin_rect_intersects(rect, &around);
}

static void
assert_wires_avoid_boxes(const BurinLayout *layout)
{
  for (guint w = 0; w < layout->wires->len; w++) {
    const BurinLayoutWire *wire = burin_layout_wire(layout, w);
    BurinRect bounds = burin_rect_between(wire->from, wire->to);

    for (guint b = 0; b < layout->boxes->len; b++) {
      BurinRect inside = burin_rect_grow(burin_layout_box(layout, b)->rect, -0.5f);
      g_assert_true(is_group(layout, b) || !burin_rect_intersects(&inside, &bounds));
    }
  }
}

/* Every wire starts at its source, a connector or another wire, and every edge has one arrow. */
static void
assert_wires_join(const BurinLayout *layout)
{
  g_autofree int *arrows = g_new0(int, layout->edges->len);

  for (guint w = 0; w < layout->wires->len; w++) {
    const BurinLayoutWire *wire = burin_layout_wire(layout, w);
    int source = burin_layout_net(layout, wire->net)->source;
    gboolean joined = touches(&burin_layout_box(layout, source)->rect, wire->from);

    for (guint t = 0; t < layout->tags->len && !joined; t++)
      joined = burin_layout_tag(layout, t)->net == wire->net &&
               touches(&burin_layout_tag(layout, t)->rect, wire->from);
    for (guint o = 0; o < layout->wires->len && !joined; o++) {
      const BurinLayoutWire *other = burin_layout_wire(layout, o);
      BurinRect bounds = burin_rect_between(other->from, other->to);
      joined = o != w && other->net == wire->net && touches(&bounds, wire->from);
    }
    g_assert_true(joined);
    if (wire->arrow) {
      int sink = burin_layout_edge(layout, wire->edge)->sink;
      g_assert_true(touches(&burin_layout_box(layout, sink)->rect, wire->to));
      arrows[wire->edge]++;
    }
  }
  for (guint e = 0; e < layout->edges->len; e++)
    g_assert_cmpint(arrows[e], ==, 1);
}

static void
run_and_check(BurinLayout *layout, BurinPlacer *placer)
{
  g_assert_true(burin_layout_run(layout, placer, NULL, NULL));
  assert_boxes_apart(layout);
  assert_wires_join(layout);
  if (layout->engine == BURIN_ENGINE_DOT)
    assert_wires_avoid_boxes(layout);
}

static void
test_random_graphs(void)
{
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);

  burin_placer_set_timeout(placer, 60000);
  for (int seed = 0; seed < 24; seed++) {
    g_autoptr(BurinLayout) layout =
        make_random(seed, 1 + seed * 9, seed % 3 != 0, seed % 2, BURIN_ENGINE_DOT);
    run_and_check(layout, placer);
    g_assert_null(layout->tally.fault);
    g_assert_cmpuint(layout->tally.n_by_helper, >, 0);
  }
}

/* Boxes go where they are sent, inside their groups, and their wires still join them. */
static void
test_moved_boxes(void)
{
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);

  burin_placer_set_timeout(placer, 60000);
  for (int seed = 0; seed < 16; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    int n = 3 + seed * 5;
    g_autoptr(BurinLayout) plain = make_random(seed, n, seed % 3 != 0, seed % 2, BURIN_ENGINE_DOT);
    g_autoptr(BurinLayout) moved = make_random(seed, n, seed % 3 != 0, seed % 2, BURIN_ENGINE_DOT);

    for (int i = 0; i < 3; i++)
      burin_layout_box(moved, g_rand_int_range(rand, 0, n))->offset =
          (BurinPoint){g_rand_int_range(rand, -600, 600), g_rand_int_range(rand, -600, 600)};
    g_assert_true(burin_layout_run(plain, placer, NULL, NULL));
    g_assert_true(burin_layout_run(moved, placer, NULL, NULL));
    assert_wires_join(moved);

    BurinRect all = {0, 0, moved->width, moved->height};

    for (int b = 0; b < n; b++) {
      const BurinLayoutBox *box = burin_layout_box(moved, b);
      BurinPoint shift = moved->origin;

      for (int around = b; around >= 0; around = burin_layout_box(moved, around)->parent) {
        BurinPoint offset = burin_layout_box(moved, around)->offset;

        shift.x += seed % 2 == BURIN_DIRECTION_DOWN ? offset.x : offset.y;
        shift.y += seed % 2 == BURIN_DIRECTION_DOWN ? offset.y : offset.x;
      }
      g_assert_true(burin_rect_contains(
          box->parent < 0 ? &all : &burin_layout_box(moved, box->parent)->rect, &box->rect));
      if (is_group(moved, b))
        continue;
      g_assert_cmpfloat_with_epsilon(box->rect.x, burin_layout_box(plain, b)->rect.x + shift.x,
                                     0.01);
      g_assert_cmpfloat_with_epsilon(box->rect.y, burin_layout_box(plain, b)->rect.y + shift.y,
                                     0.01);
    }
  }
}

static void
test_neato(void)
{
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);
  g_autoptr(BurinLayout) layout = make_random(1, 40, TRUE, 0, BURIN_ENGINE_NEATO);

  run_and_check(layout, placer);
  g_assert_null(layout->tally.fault);
}

/* Residual layers that all read the first box's value. */
static BurinLayout *
make_layers(int n_layers, int widened)
{
  BurinLayout *layout = burin_layout_new(BURIN_DIRECTION_DOWN, BURIN_ENGINE_DOT);

  for (int b = 0; b <= n_layers * 20; b++) {
    burin_layout_add_box(layout, BURIN_LAYOUT_NONE, b == widened ? 200 : 60 + b % 20, 30);
    burin_layout_add_net(layout, b, 40, 60, 1);
    if (b > 0)
      burin_layout_add_edge(layout, b - 1, b);
    if (b > 0 && b % 20 == 0)
      burin_layout_add_edge(layout, b - 20, b);
    if (b % 20 == 10)
      burin_layout_add_edge(layout, 0, b);
  }
  return layout;
}

static void
test_equal_layers_cost_one_layout(void)
{
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);
  g_autoptr(BurinLayout) before = make_layers(64, -1);
  g_autoptr(BurinLayout) after = make_layers(64, 1005);

  run_and_check(before, placer);
  g_assert_cmpuint(before->tally.n_by_helper, <=, 4);
  g_assert_cmpuint(before->tally.n_cached, >=, 20);
  g_assert_cmpuint(before->tags->len, >=, 64);

  run_and_check(after, placer);
  g_assert_cmpuint(after->tally.n_by_helper, <=, 2);

  float drift = burin_layout_box(after, 0)->rect.x - burin_layout_box(before, 0)->rect.x;
  for (int b = 0; b < 900; b++) {
    g_assert_cmpfloat(burin_layout_box(after, b)->rect.y, ==, burin_layout_box(before, b)->rect.y);
    g_assert_cmpfloat(burin_layout_box(after, b)->rect.x - drift, ==,
                      burin_layout_box(before, b)->rect.x);
  }
}

static void
test_layers_stay_in_line(void)
{
  g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);
  g_autoptr(BurinLayout) few = make_layers(30, -1);
  g_autoptr(BurinLayout) many = make_layers(120, -1);

  g_assert_true(burin_layout_run(few, placer, NULL, NULL));
  g_assert_true(burin_layout_run(many, placer, NULL, NULL));
  g_assert_cmpfloat(many->width, <, 1.2 * few->width);
}

static char *
write_helper(const char *body)
{
  char *path = g_build_filename(g_get_user_cache_dir(), "helper", NULL);
  g_autofree char *script = g_strconcat("#!/bin/sh\n", body, "\n", NULL);

  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  g_assert_true(g_file_set_contents_full(path, script, -1, 0, 0700, NULL));
  return path;
}

static void
test_faulty_helper(gconstpointer body)
{
  g_autofree char *path = body != NULL ? write_helper(body) : g_strdup("no-such-burin-helper");
  g_autoptr(BurinPlacer) placer = burin_placer_new(path);
  g_autoptr(BurinLayout) layout = make_random(7, 200, TRUE, 0, BURIN_ENGINE_DOT);

  burin_placer_set_timeout(placer, 50);
  run_and_check(layout, placer);
  g_assert_nonnull(layout->tally.fault);
  g_assert_cmpuint(layout->tally.n_by_helper, ==, 0);
}

static void
test_helper_is_replaced(void)
{
  g_autofree char *path = write_helper("[ -e \"$0.ran\" ] && exec \"$BURIN_LAYOUT_HELPER\"\n"
                                       ": > \"$0.ran\"; head -c 1 > /dev/null");
  g_autoptr(BurinPlacer) placer = burin_placer_new(path);
  g_autoptr(BurinLayout) layout = make_random(7, 200, TRUE, 0, BURIN_ENGINE_DOT);

  run_and_check(layout, placer);
  g_assert_cmpuint(layout->tally.n_failed, ==, 1);
  g_assert_cmpuint(layout->tally.n_by_helper, >, 0);
}

static gpointer
cancel_soon(gpointer cancellable)
{
  g_usleep(50000);
  g_cancellable_cancel(cancellable);
  return NULL;
}

static void
test_cancel(void)
{
  g_autofree char *path = write_helper("exec sleep 600");
  g_autoptr(BurinPlacer) placer = burin_placer_new(path);
  g_autoptr(BurinLayout) layout = make_layers(2, -1);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  GThread *thread = g_thread_new("cancel", cancel_soon, cancellable);

  burin_placer_set_timeout(placer, 600000);
  g_assert_false(burin_layout_run(layout, placer, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join(thread);
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  g_test_add_func("/layout/random-graphs", test_random_graphs);
  g_test_add_func("/layout/moved-boxes", test_moved_boxes);
  g_test_add_func("/layout/neato", test_neato);
  g_test_add_func("/layout/equal-layers", test_equal_layers_cost_one_layout);
  g_test_add_func("/layout/layers-in-line", test_layers_stay_in_line);
  g_test_add_data_func("/layout/helper/missing", NULL, test_faulty_helper);
  g_test_add_data_func("/layout/helper/exits", "exit 1", test_faulty_helper);
  g_test_add_data_func("/layout/helper/overruns", "exec sleep 600", test_faulty_helper);
  g_test_add_func("/layout/helper/replaced", test_helper_is_replaced);
  g_test_add_func("/layout/cancel", test_cancel);
  return burin_test_run_in_home();
}
