/* A sentence in the Inputs panel, and its tokens in the Values panel. It runs under
 * text_models.py, whose decoder has 4 heads, each 4 wide, and as many words as hidden units. */
#include "burin-debug-testing.h"

#include "app/running/burin-token-axes.h"
#include "io/onnx/burin-model-file.h"

enum { NUMBERS, HEATMAP };

static char *
dup_reference(const char *name)
{
  return g_build_filename(g_getenv("BURIN_REFERENCES"), name, NULL);
}

typedef struct {
  const char *model, *ids;
  int n_cached;
  gboolean is_generating; /* after "the cat" */
  const char *value, *type;
  const char *expected; /* the labels of the last element, and of the first */
} AxesCase;

static const AxesCase axes_cases[] = {
    {"decoder", "[[5,6,7,8]]", 0, FALSE, "key", "float32[1,4,4,4]", "  (on)  (the)"},
    {"decoder", "[[5,6,7,8]]", 0, FALSE, "attention", "float32[1,4,4,4]",
     "  (on → on)  (the → the)"},
    /* The hidden size is not the vocabulary. */
    {"decoder", "[[5,6]]", 0, FALSE, "hidden", "float32[1,2,16]", "  (cat)  (the)"},
    {"decoder", "[[5,6]]", 0, FALSE, "logits", "float32[1,2,16]", "  (cat → <b>)  (the → [PAD])"},
    /* Each row of a batch has its own tokens, also where there are as many rows as tokens. */
    {"decoder", "[[5,6],[11,12]]", 0, FALSE, "hidden", "float32[2,2,16]", "  (ran)  (the)"},
    /* Cached tokens are known in a generation only. */
    {"decoder", "[[7,8]]", 2, FALSE, "present_key", "float32[1,4,4,4]", "  (on)"},
    {"decoder", "[[7,8]]", 2, FALSE, "past_key", "float32[1,4,2,4]", ""},
    {"decoder", "[[7,8]]", 2, TRUE, "present_key", "float32[1,4,4,4]", "  (on)  (the)"},
    {"decoder", "[[7,8]]", 2, TRUE, "past_key", "float32[1,4,2,4]", "  (cat)  (the)"},
    {"decoder", "[[7,8]]", 2, TRUE, "attention", "float32[1,4,2,4]", "  (on → on)  (sat → the)"},
    /* A fixed size proves nothing, but the vocabulary is still known. */
    {"fixed", "[[5,6,7,8,5,9]]", 0, FALSE, "hidden", "float32[1,6,16]", ""},
    {"fixed", "[[5,6,7,8,5,9]]", 0, FALSE, "logits", "float32[1,6,16]", "  (<b>)  ([PAD])"},
};

static void
check_axes(const AxesCase *test, BurinTokenizer *tokenizer)
{
  g_autofree char *name = g_strconcat(test->model, ".onnx", NULL);
  g_autofree char *path = dup_reference(name);
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, NULL);
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_named(model, NULL, NULL, FALSE, NULL);
  g_autoptr(BurinInputSetup) setup = burin_input_setup_new();
  burin_input_setup_set(setup, "input_ids", BURIN_INPUT_TYPED, test->ids);
  burin_input_setup_set_size(setup, "past", test->n_cached);
  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(setup, model);
  if (test->is_generating)
    inputs->tokens =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(gint64)), (gint64[]){5, 6, 7, 8}, 4);

  g_autoptr(BurinType) type = burin_type_parse(test->type, NULL);
  gint64 dims[BURIN_MAX_RANK];
  g_assert_true(burin_type_get_fixed(type, dims));
  g_autoptr(BurinTensor) tensor = burin_tensor_new_zeros(type->dtype, type->rank, dims, NULL);
  BurinValue *value = burin_graph_find_value(burin_model_get_graph(model), test->value);
  g_autoptr(BurinTokenAxes) axes =
      burin_token_axes_new(model, analysis, inputs, tokenizer, value, tensor);
  BurinSlice slice = burin_slice_new(tensor);
  g_autoptr(GString) text = g_string_new(NULL);
  burin_token_axes_describe(axes, &slice, tensor->count - 1, text);
  burin_token_axes_describe(axes, &slice, 0, text);
  g_test_message("%s of %s", test->value, test->ids);
  g_assert_cmpstr(text->str, ==, test->expected);
}

static void
test_axes(void)
{
  g_autofree char *path = dup_reference("tokenizer.json");
  g_autoptr(BurinTokenizer) tokenizer = burin_tokenizer_open(path, NULL, NULL);
  g_assert_true(burin_tokenizer_load_labels(tokenizer, NULL, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS(axes_cases); i++)
    check_axes(&axes_cases[i], tokenizer);
}

static gboolean
has_tip(double x, double y, const char *part)
{
  g_autofree char *tip = burin_test_pick(burin_test_find("tensor-chart"), x, y, NULL);
  return tip != NULL && strstr(tip, part) != NULL;
}

static void
wait_for_likeliest(BurinFixture *f, const char *file)
{
  g_autofree char *expected = NULL;
  g_assert_true(g_file_get_contents(burin_test_path(f, file), &expected, NULL, NULL));
  BURIN_WAIT_FOR(has_tip(100, 36, expected));
}

static void
test_sentence(BurinFixture *f)
{
  /* To begin a sentence sets aside what the ids were. */
  burin_test_open_reference(f, "decoder.onnx", "input_ids", "speech.wav");
  gtk_spin_button_set_value(burin_test_find("input-sample-rate"), 16000);
  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(f->document));
  g_assert_cmpuint(burin_debugger_get_setup(debugger)->sample_rate, ==, 16000);
  gtk_widget_grab_focus(burin_test_find("sentence"));
  burin_test_input(f, "key t h e Return c a t F5");
  burin_test_finish(f);
  BURIN_WAIT_FOR(g_str_equal(burin_test_label("token-count"), "4 tokens"));
  burin_assert_contains(burin_test_label("tokens"), "[SEP]");

  wait_for_likeliest(f, "likeliest-3.txt");
  gtk_spin_button_set_value(burin_test_find("axis-1"), 1);
  g_assert_cmpstr(burin_test_label("index-label"), ==, "the");
  wait_for_likeliest(f, "likeliest-1.txt");

  burin_test_select(f, "attention");
  burin_assert_contains(burin_test_label("tensor-cursor"), "([CLS] → [CLS])");
  burin_test_choose(f, "tensor-mode", HEATMAP);
  g_assert_true(has_tip(150, 22, "[0, 0, 0, 1] = "));
  g_assert_true(has_tip(150, 22, "([CLS] → the)"));

  burin_test_click(f, burin_test_find("choose-tokenizer"));
  burin_test_choose_file(f, burin_test_path(f, "bytes.json"));
  burin_assert_contains(burin_test_label("tokenizer-fault"), "knows only 16 tokens");
  g_signal_emit_by_name(burin_test_find("reset-tokenizer"), "clicked");
  burin_test_finish(f);

  burin_test_activate(f, "win.close-tab");
  burin_test_open_file(f, f->path);
  burin_test_press(f, "F5");
  wait_for_likeliest(f, "likeliest-3.txt");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  g_test_add_func("/text/axes", test_axes);
  burin_test_add("/text/sentence", test_sentence);
  return burin_test_run();
}
