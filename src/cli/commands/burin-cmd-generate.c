/* `burin-cli generate`: runs a decoder token by token. */

#include "cli/burin-cli-generation.h"

#include "generation/burin-parting.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"

#include <math.h>

#define DEFAULT_TOKENS 20

typedef struct {
  BurinCliInputs inputs;
  BurinCliGeneration generation;
  char *runtime, *inputs_path;
} GenerateOptions;

static void
options_clear(GenerateOptions *options)
{
  burin_cli_inputs_clear(&options->inputs);
  burin_cli_generation_clear(&options->generation);
  g_free(options->runtime);
  g_free(options->inputs_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GenerateOptions, options_clear)

static gboolean
parse(BurinCli *cli, GenerateOptions *options, GError **error)
{
  const GOptionEntry entries[] = {
      BURIN_CLI_RUNTIME_OPTION(&options->runtime),
      {"save-inputs", 0, 0, G_OPTION_ARG_FILENAME, &options->inputs_path,
       N_("Write the inputs of the last token, or of one that fails, as .npz"), N_("OUT")},
      G_OPTION_ENTRY_NULL,
  };
  burin_cli_inputs_add_options(&options->inputs, cli);
  burin_cli_generation_add_options(&options->generation, cli,
                                   N_("The most tokens to generate (20)"));
  return burin_cli_parse(cli, entries, BURIN_CLI_JSON, 1, error) &&
         burin_cli_generation_check(&options->generation, error) &&
         (options->inputs_path == NULL || burin_path_has_extension(options->inputs_path, ".npz") ||
          burin_fail_with(error, BURIN_ERROR_USAGE, _("--save-inputs takes an .npz file")));
}

static gboolean
save_inputs(const BurinInputs *inputs, const char *path, GError **error)
{
  g_autoptr(GPtrArray) named = burin_named_data_new();
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    if (input->datum != NULL)
      burin_named_data_add(named, input->name, input->datum);
  }
  return burin_npz_save(named, path, error);
}

static void
print_json(BurinGeneration *generation, const char *text, double tokens_per_second)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_tokens_add_json(generation->tokens, text, json);
  burin_json_add_boolean(json, "ended", burin_generation_has_ended(generation));
  burin_json_add_int(json, "prompt_tokens", generation->n_prompt_tokens);
  burin_json_add_double(json, "tokens_per_second", tokens_per_second);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static void
print_tokens(const BurinGeneration *generation, const char *text)
{
  if (generation->tokenizer != NULL) {
    burin_cli_print_text(text);
    return;
  }
  for (guint i = 0; i < generation->tokens->len; i++)
    burin_cli_print("%s%" G_GINT64_FORMAT, i > 0 ? " " : "",
                    g_array_index(generation->tokens, BurinToken, i).id);
  burin_cli_print("\n");
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(GenerateOptions) options = {.generation.n_tokens = DEFAULT_TOKENS};
  if (!parse(cli, &options, error))
    return FALSE;
  g_autoptr(BurinRuntime) runtime = burin_cli_make_runtime(&options.inputs, options.runtime, error);
  g_autoptr(BurinModel) model =
      runtime != NULL ? burin_cli_load_model(cli->arguments[0], error) : NULL;
  g_autoptr(BurinGeneration) generation =
      model != NULL ? burin_cli_generation_start(&options.generation, &options.inputs, model,
                                                 cli->arguments[0], error)
                    : NULL;
  if (generation == NULL)
    return FALSE;
  if (burin_runtime_get_choice(runtime)->kind == BURIN_RUNTIME_OWN)
    burin_cli_report_unknown_operators(model);

  double speed;
  g_autoptr(GError) failure = NULL;
  burin_generation_run(generation, runtime, options.generation.n_tokens,
                       burin_cli_generation_progress(), &speed, &failure);
  g_autofree char *text = burin_generation_dup_text(generation);
  burin_cli_progress(NULL, 0);
  burin_cli_report_runtime(runtime);
  burin_cli_notices(generation->notices);

  /* The text before a failure is still worth having. */
  if (cli->json && failure == NULL)
    print_json(generation, text, speed);
  else if (!cli->json && generation->tokens->len > 0)
    print_tokens(generation, text);
  if (!cli->json && failure == NULL && !isnan(speed))
    burin_cli_notice(_("%.1f tokens a second after the prompt."), speed);
  if (options.inputs_path != NULL && !save_inputs(generation->inputs, options.inputs_path, error))
    return FALSE;
  if (failure == NULL)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

const BurinSubcommand burin_cmd_generate = {
    .usage = N_("MODEL [INPUTS] [--tokens N] [--json]"),
    .summary = N_("Run a decoder token by token"),
    .examples =
        "  burin-cli generate model.onnx --text 'Once upon a time' --tokens 40\n"
        "  burin-cli generate model.onnx --set 'input_ids=[[1,5,9]]' --runtime onnxruntime\n"
        "  burin-cli generate model.onnx --text Hello --tokens 7 --save-inputs token7.npz\n",
    .run = run,
};
