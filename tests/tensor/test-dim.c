/* Symbolic sizes, against plain arithmetic on numbers that are put in for the names. */

#include "tensor/burin-dim.h"

#include <math.h>

enum { N_NAMES = 3, N_POINTS = 8, N_DRAWS = 3000 };

static const char *const names[N_NAMES] = {"batch", "past", "seq"};

/* An expression, and its value at each point; NaN after a division by zero. */
typedef struct {
  BurinDim dim;
  double values[N_POINTS];
} Sample;

typedef struct {
  GRand *rand;
  gint64 points[N_POINTS][N_NAMES];
} Fixture;

static void
set_up(Fixture *f, gconstpointer data)
{
  f->rand = g_rand_new_with_seed(1);
}

static void
tear_down(Fixture *f, gconstpointer data)
{
  g_rand_free(f->rand);
}

static void
draw_points(Fixture *f)
{
  for (int p = 0; p < N_POINTS; p++)
    for (int i = 0; i < N_NAMES; i++)
      f->points[p][i] = g_rand_int_range(f->rand, 1, p % 2 ? 4 : 40);
}

static Sample
draw(Fixture *f, int depth)
{
  static BurinDim (*const operations[])(BurinDim, BurinDim) = {
      burin_dim_add,      burin_dim_sub,       burin_dim_mul, burin_dim_floor_div, burin_dim_mod,
      burin_dim_ceil_div, burin_dim_trunc_div, burin_dim_min, burin_dim_max};
  Sample result;
  if (depth == 0 || g_rand_int_range(f->rand, 0, 4) == 0) {
    int name = g_rand_int_range(f->rand, 0, 2 * N_NAMES), number = g_rand_int_range(f->rand, -3, 9);
    result.dim = name < N_NAMES ? burin_dim_symbol(names[name]) : burin_dim(number);
    for (int p = 0; p < N_POINTS; p++)
      result.values[p] = name < N_NAMES ? (double)f->points[p][name] : number;
    return result;
  }
  Sample left = draw(f, depth - 1), right = draw(f, depth - 1);
  int chosen = g_rand_int_range(f->rand, 0, G_N_ELEMENTS(operations));
  result.dim = operations[chosen](left.dim, right.dim);
  for (int p = 0; p < N_POINTS; p++) {
    double a = left.values[p], b = right.values[p], ratio = b == 0 ? NAN : a / b;
    double all[] = {a + b,       a - b,        a * b,      floor(ratio), a - b * floor(ratio),
                    ceil(ratio), trunc(ratio), fmin(a, b), fmax(a, b)};
    result.values[p] = isnan(a + b) ? NAN : all[chosen];
  }
  return result;
}

static void
assert_value(Fixture *f, BurinDim dim, int point, double expected)
{
  g_autoptr(GHashTable) sizes = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < N_NAMES; i++)
    g_hash_table_insert(sizes, (char *)names[i], &f->points[point][i]);
  BurinDim value = burin_dim_substitute(dim, sizes);
  if (burin_dim_is_known(dim) && !isnan(expected) && !burin_dim_is(value, (gint64)expected))
    g_error("%s is %s, not %g", burin_dim_to_string(dim), burin_dim_to_string(value), expected);
}

static void
test_arithmetic(Fixture *f, gconstpointer data)
{
  int n_known = 0;
  for (int i = 0; i < N_DRAWS; i++) {
    draw_points(f);
    Sample sample = draw(f, 3);
    g_autofree char *text = burin_dim_to_string(sample.dim);
    n_known += burin_dim_is_known(sample.dim);
    for (int p = 0; p < N_POINTS; p++) {
      assert_value(f, sample.dim, p, sample.values[p]);
      assert_value(f, burin_dim_parse(text), p, sample.values[p]);
    }
  }
  g_assert_cmpint(n_known, >, N_DRAWS * 3 / 4);
}

static void
test_order(Fixture *f, gconstpointer data)
{
  int n_decided = 0;
  for (int i = 0; i < N_DRAWS; i++) {
    draw_points(f);
    Sample a = draw(f, 2), b = draw(f, 2);
    BurinTruth less = burin_dim_less(a.dim, b.dim), equal = burin_dim_equal(a.dim, b.dim);
    BurinDim joint;
    gboolean broadcasts = burin_dim_broadcast(a.dim, b.dim, &joint);
    n_decided += less != BURIN_MAYBE && (a.dim.expr || b.dim.expr);
    for (int p = 0; p < N_POINTS; p++) {
      double x = a.values[p], y = b.values[p];
      if (isnan(x + y))
        continue;
      g_assert_cmpint(less, !=, x < y ? BURIN_NO : BURIN_YES);
      g_assert_cmpint(equal, !=, x == y ? BURIN_NO : BURIN_YES);
      if (x >= 0 && y >= 0 && (x == y || x == 1 || y == 1)) {
        g_assert_true(broadcasts);
        assert_value(f, joint, p, x == 1 ? y : x);
      }
    }
  }
  g_assert_cmpint(n_decided, >, N_DRAWS / 10);
}

static void
test_normal_form(void)
{
  static const char *const pairs[][2] = {
      {"seq + batch", "batch+seq"},
      {"(batch*seq*768) // (batch*64)", "12*seq"},
      {"(seq - 1)//2 + 1", "(seq+1)//2"},
      {"((seq+1)//2 + 1)//2", "(seq+3)//4"},
      {"seq + (7 - seq%7)%7", "7*((seq+6)//7)"},
      {"(past+seq)*(past-seq) + seq*seq", "past*past"},
      {"min(seq, 9223372036854775807)", "seq"},
      {"max(past+seq, seq)", "past+seq"},
      {"-past + total", "-past+total"},
      {"past - seq", "past - seq"},

  };
  for (guint i = 0; i < G_N_ELEMENTS(pairs); i++) {
    g_autofree char *text = burin_dim_to_string(burin_dim_parse(pairs[i][0]));
    g_assert_cmpstr(text, ==, pairs[i][1]);
  }
}

static void
test_bounded_size(void)
{
  BurinDim dim = burin_dim_symbol("seq"), other = burin_dim_symbol("past");
  for (int i = 0; i < 200; i++) {
    dim = burin_dim_floor_div(burin_dim_add(burin_dim_mul(dim, dim), burin_dim(1)), other);
    g_autofree char *text = burin_dim_to_string(dim);
    g_assert_cmpuint(strlen(text), <, 1000);
  }
  g_assert_false(burin_dim_is_known(dim));
  g_assert_false(burin_dim_is_known(burin_dim_floor_div(other, burin_dim(0))));
  g_assert_false(
      burin_dim_is_known(burin_dim_add(burin_dim_mul(other, burin_dim(G_MAXINT64)), other)));
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/dim/arithmetic", Fixture, NULL, set_up, test_arithmetic, tear_down);
  g_test_add("/dim/order", Fixture, NULL, set_up, test_order, tear_down);
  g_test_add_func("/dim/normal-form", test_normal_form);
  g_test_add_func("/dim/bounded-size", test_bounded_size);
  return g_test_run();
}
