/* A tokenizer in its helper, from one thread and from several. It runs under text_models.py. */
#include "run/runtimes/burin-tokenizer.h"

#include <locale.h>

#define N_THREADS 4
#define N_ROUNDS 20

static char *
dup_path(const char *name)
{
  return g_build_filename(g_getenv("BURIN_REFERENCES"), name, NULL);
}

static BurinTokenizer *
open_reference(const char *name)
{
  g_autofree char *path = dup_path(name);
  g_autoptr(GError) error = NULL;
  BurinTokenizer *tokenizer = burin_tokenizer_open(path, NULL, &error);
  g_assert_no_error(error);
  return tokenizer;
}

static void
assert_round_trip(BurinTokenizer *tokenizer, const char *text, gboolean keeps_special,
                  const char *expected)
{
  g_autoptr(GArray) ids = burin_tokenizer_encode(tokenizer, text, NULL, NULL, NULL);
  const gint64 strays[] = {-1, burin_tokenizer_get_size(tokenizer), G_MAXINT64};
  g_array_append_vals(ids, strays, G_N_ELEMENTS(strays));
  g_autofree char *decoded = burin_tokenizer_decode(tokenizer, &g_array_index(ids, gint64, 0),
                                                    ids->len, keeps_special, NULL, NULL);
  g_assert_cmpstr(decoded, ==, expected);
}

static gpointer
use_tokenizer(gpointer number)
{
  for (int round = 0; round < N_ROUNDS; round++) {
    g_autoptr(BurinTokenizer) tokenizer = open_reference("bytes.json");
    g_autofree char *text = g_strdup_printf("猫 %d\n%d", GPOINTER_TO_INT(number), round);
    assert_round_trip(tokenizer, text, FALSE, text);
    g_assert_true(burin_tokenizer_load_labels(tokenizer, NULL, NULL));
    g_autofree char *label = burin_tokenizer_dup_label(tokenizer, 0);
    g_assert_cmpstr(label, ==, "!");
  }
  return NULL;
}

static void
test_threads(void)
{
  GThread *threads[N_THREADS];
  for (int i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new("tokenizing", use_tokenizer, GINT_TO_POINTER(i));
  for (int i = 0; i < N_THREADS; i++)
    g_thread_join(threads[i]);
}

static void
test_words(void)
{
  static const char *const labels[][2] = {{"Ġcat", "␣cat"},
                                          {"Ċ", "\\n"},
                                          {"ç", "\\xe7"},
                                          {"Ā", "␀"},
                                          {"<|endoftext|>", "<|endoftext|>"}};
  g_autoptr(BurinTokenizer) tokenizer = open_reference("bytes.json");
  g_assert_cmpint(burin_tokenizer_find_id(tokenizer, "!"), ==, 0);
  g_assert_cmpint(burin_tokenizer_find_id(tokenizer, "dog"), ==, -1);
  assert_round_trip(tokenizer, "a<|endoftext|>", TRUE, "a<|endoftext|>");
  assert_round_trip(tokenizer, "a<|endoftext|>", FALSE, "a");
  assert_round_trip(tokenizer, "", FALSE, "");
  g_assert_true(burin_tokenizer_load_labels(tokenizer, NULL, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS(labels); i++) {
    g_autofree char *label =
        burin_tokenizer_dup_label(tokenizer, burin_tokenizer_find_id(tokenizer, labels[i][0]));
    g_assert_cmpstr(label, ==, labels[i][1]);
  }
  g_assert_null(burin_tokenizer_dup_label(tokenizer, burin_tokenizer_get_size(tokenizer)));
}

static void
test_changed_file(void)
{
  g_autoptr(BurinTokenizer) first = open_reference("bytes.json");
  g_autoptr(BurinTokenizer) again = open_reference("bytes.json");
  g_assert_true(first == again);

  g_autofree char *path = dup_path("bytes.json");
  g_autofree char *other = dup_path("tokenizer.json");
  g_autofree char *content = NULL;
  g_assert_true(g_file_get_contents(other, &content, NULL, NULL));
  g_assert_true(g_file_set_contents(path, content, -1, NULL));
  g_autoptr(BurinTokenizer) changed = open_reference("bytes.json");
  assert_round_trip(changed, "the cats", TRUE, "[CLS] the cats [SEP]");
  assert_round_trip(first, "the cats", TRUE, "the cats");
}

int
main(int argc, char **argv)
{
  setlocale(LC_CTYPE, "C.UTF-8");
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/tokenizer/threads", test_threads);
  g_test_add_func("/tokenizer/words", test_words);
  g_test_add_func("/tokenizer/changed-file", test_changed_file);
  return g_test_run();
}
