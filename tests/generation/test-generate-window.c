/* Generating, pairing, profiling and comparing tokens in the window. */
#include "burin-counting-decoder.h"
#include "burin-debug-testing.h"

static void
give_prompt(BurinFixture *f)
{
  BurinDocumentRun *run = burin_document_get_run(f->document);

  burin_input_setup_set(burin_debugger_get_setup(burin_document_run_get_debugger(run)), "input_ids",
                        BURIN_INPUT_TYPED, COUNTING_PROMPT);
  burin_document_run_commit_inputs(run);
}

static void
expect_tokens(BurinFixture *f, guint count)
{
  burin_test_finish(f);
  g_assert_cmpuint(burin_table_get_count(burin_test_find("generate-table")), ==, count);
  for (guint i = 0; i < count; i++) {
    g_autofree char *word = g_strdup_printf("“%d”", (int)count_token(i + 1, &(gint64){0}));
    burin_test_assert_row("generate-table", i, word);
  }
}

static void
test_generate(BurinFixture *f)
{
  g_autofree char *other =
      g_strconcat(counting_decoder, "capped = Min(total, 60)\nconnect capped cycle 0\n", NULL);
  const char *other_path = burin_test_write_model(f, "other.onnx", other);

  burin_test_open(f, counting_decoder);
  give_prompt(f);
  burin_test_click(f, burin_test_find("generate-job"));
  gtk_spin_button_set_value(burin_test_find("generate-tokens"), 5);
  burin_test_click(f, burin_test_find("generate"));
  expect_tokens(f, 5);
  burin_test_press(f, "F12");
  expect_tokens(f, 6);

  burin_test_activate(f, "generate.compare-file");
  burin_test_choose_file(f, other_path);
  burin_assert_contains(burin_test_label("generate-verdict"), "They part at token 3");
  burin_test_click(f, burin_test_find("go-to-parting"));
  expect_tokens(f, 3);

  burin_test_activate(f, "profile.measure-tokens");
  BURIN_WAIT_FOR(burin_test_find_text("Later tokens: ") != NULL);
  burin_test_choose(f, "profile-pass", 1);
  burin_assert_contains(burin_test_label("profile-slowest"), "The prompt, of 2 tokens");
}

static void
test_asks_for_pairs(BurinFixture *f)
{
  burin_test_open(f, counting_decoder);
  burin_test_edit(f, "renewed = Relu(present_0)\nadd-output renewed\nremove-output present_0");
  give_prompt(f);
  burin_test_activate(f, "run.next-token");
  burin_test_find("pair-1");
  burin_test_choose(f, "pair-1", 2);
  burin_test_respond(f, "apply");
  burin_test_activate(f, "generate.more");
  expect_tokens(f, 20);

  g_autoptr(BurinInputSetup) remembered = burin_input_setup_recall(f->path);

  g_assert_cmpstr(g_hash_table_lookup(remembered->pairs, "past_0"), ==, "renewed");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/generate/tokens", test_generate);
  burin_test_add("/generate/asks-for-pairs", test_asks_for_pairs);
  return burin_test_run();
}
