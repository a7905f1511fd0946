/* Tensors and types as text and back, and the figures that describe a tensor. */

#include "tensor/burin-format.h"
#include "tensor/burin-stats.h"
#include "tensor/burin-type.h"

#include <math.h>

static BurinTensor *
parse(const char *text, BurinDType dtype)
{
  g_autoptr(GError) error = NULL;
  BurinTensor *tensor = burin_tensor_parse(text, dtype, &error);
  g_assert_no_error(error);
  return tensor;
}

static void
fill_at_random(BurinTensor *tensor, GRand *rand)
{
  guint bits = burin_dtype_bits(tensor->dtype);
  for (gint64 i = 0; i < tensor->count; i++) {
    guint32 words[4] = {g_rand_int(rand), g_rand_int(rand), g_rand_int(rand), g_rand_int(rand)};
    gsize size = burin_dtype_size(tensor->dtype);
    if (tensor->dtype == BURIN_DTYPE_STRING)
      burin_tensor_set_string(tensor, i, (char *)words, g_rand_int_range(rand, 0, 9));
    else if (bits < 8 || tensor->dtype == BURIN_DTYPE_BOOL)
      burin_tensor_set_int(tensor, i, g_rand_int_range(rand, -8, 8));
    else
      memcpy((char *)tensor->data + i * size, words, size);
  }
}

static void
test_round_trip(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(2);
  for (BurinDType dtype = 1; dtype < BURIN_N_DTYPES; dtype++)
    for (int round = 0; round < 40; round++) {
      gint64 dims[] = {1 + round % 3, 1 + round % 5, 2};
      g_autoptr(BurinTensor) tensor = burin_tensor_new(dtype, round % 4, dims, NULL);
      fill_at_random(tensor, rand);
      g_autofree char *text = burin_tensor_to_string(tensor, -1);
      g_assert_true(g_utf8_validate(text, -1, NULL));
      g_autoptr(BurinTensor) read = parse(text, dtype);
      g_autofree char *again = burin_tensor_to_string(read, -1);
      g_assert_cmpstr(again, ==, text);
      /* Text does not tell one NaN from another. */
      g_assert_true(burin_tensor_equal(read, tensor) || strstr(text, "nan"));
    }
}

static void
test_spelling(void)
{
  static const struct {
    const char *given, *shown;
    BurinDType asked, found;
  } cases[] = {
      {"1, 2,3", "[1, 2, 3]", 0, BURIN_DTYPE_INT64},
      {"[[0.1], [-inf]]", "[[0.1], [-inf]]", 0, BURIN_DTYPE_FLOAT32},
      {"true", "true", 0, BURIN_DTYPE_BOOL},
      {"[\"a\\n\\xff\"]", "[\"a\\n\\xff\"]", 0, BURIN_DTYPE_STRING},
      {"0.33333333", "0.3333", BURIN_DTYPE_FLOAT16, BURIN_DTYPE_FLOAT16},
      {"18446744073709551615", "18446744073709551615", BURIN_DTYPE_UINT64, BURIN_DTYPE_UINT64},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(BurinTensor) tensor = parse(cases[i].given, cases[i].asked);
    g_autofree char *shown = burin_tensor_to_string(tensor, -1);
    g_assert_cmpstr(shown, ==, cases[i].shown);
    g_assert_cmpint(tensor->dtype, ==, cases[i].found);
  }
}

static void
test_refusals(void)
{
  static const char *const texts[] = {"256",           "-1", "1.5", "[1, [2]]",
                                      "[[1], [2, 3]]", "[1", "1]",  "x"};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(burin_tensor_parse(texts[i], BURIN_DTYPE_UINT8, &error));
    g_assert_nonnull(error);
  }
}

static void
test_types(void)
{
  static const char *const texts[] = {"float32[batch,3]",
                                      "int64[]",
                                      "bool",
                                      "float16[?,2*seq+1]",
                                      "seq(map(string,float32[]))",
                                      "optional(seq(uint4[1]))"};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(BurinType) stored = burin_type_parse(texts[i], NULL);
    g_autoptr(BurinType) type = burin_type_interpret(stored, NULL);
    g_autofree char *text = burin_type_to_string(type);
    g_assert_cmpstr(text, ==, texts[i]);
  }
}

static void
test_stats(void)
{
  g_autoptr(BurinTensor) tensor = parse("[2, nan, 0, -inf, 10]", BURIN_DTYPE_FLOAT16);
  BurinStats stats;
  burin_tensor_compute_stats(tensor, &stats);
  g_assert_cmpfloat(stats.minimum, ==, 0);
  g_assert_cmpint(stats.maximum_at, ==, 4);
  g_assert_cmpfloat_with_epsilon(stats.mean, 4, 1e-12);
  g_assert_cmpfloat_with_epsilon(stats.deviation, sqrt(56.0 / 3), 1e-12);
  g_assert_true(stats.zeros == 1 && stats.nans == 1 && stats.infinities == 1);
  g_assert_true(stats.nan_at == 1 && stats.infinity_at == 3);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/text/round-trip", test_round_trip);
  g_test_add_func("/text/spelling", test_spelling);
  g_test_add_func("/text/refusals", test_refusals);
  g_test_add_func("/text/types", test_types);
  g_test_add_func("/text/stats", test_stats);
  return g_test_run();
}
