/* Starts a generation from the command line's options, and compares two. */

#include "cli/burin-cli-generation.h"

#include "generation/burin-parting.h"

void
burin_cli_generation_add_options(BurinCliGeneration *self, BurinCli *cli, const char *about_tokens)
{
  const GOptionEntry entries[] = {
      {"tokens", 0, 0, G_OPTION_ARG_INT, &self->n_tokens, about_tokens, N_("N")},
      {"pair", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->pairs,
       N_("The output that feeds an input at the next token; none if it stays the same"),
       N_("INPUT=[OUTPUT]")},
      {"end-token", 0, 0, G_OPTION_ARG_FILENAME, &self->end_tokens,
       N_("The ids that end the text, or none"), N_("ID,…")},
      G_OPTION_ENTRY_NULL,
  };
  g_option_context_add_main_entries(cli->context, entries, GETTEXT_PACKAGE);
}

gboolean
burin_cli_generation_check(const BurinCliGeneration *self, GError **error)
{
  if (self->n_tokens == BURIN_CLI_NO_TOKENS)
    return (self->pairs == NULL && self->end_tokens == NULL) ||
           burin_fail_with(error, BURIN_ERROR_USAGE, _("--pair and --end-token need --tokens"));
  return self->n_tokens >= 0 ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("--tokens takes 0 or more"));
}

void
burin_cli_generation_clear(BurinCliGeneration *self)
{
  g_strfreev(self->pairs);
  g_free(self->end_tokens);
}

static gboolean
add_pairs(BurinInputSetup *setup, BurinModel *model, char **pairs, GError **error)
{
  for (; pairs != NULL && *pairs != NULL; pairs++) {
    const char *output = NULL;
    const char *input = burin_cli_split_assignment(model, *pairs, &output, error);
    if (input == NULL)
      return FALSE;
    if (!g_hash_table_insert(setup->pairs, g_strdup(input), g_strdup(output)))
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("The input “%s” is given twice"), input);
  }
  return TRUE;
}

BurinGeneration *
burin_cli_generation_start(const BurinCliGeneration *self, BurinCliInputs *inputs,
                           BurinModel *model, const char *path, GError **error)
{
  g_autoptr(BurinInputSetup) setup = burin_cli_inputs_make_setup(inputs, model, error);
  if (setup == NULL || !add_pairs(setup, model, self->pairs, error))
    return NULL;
  setup->end_tokens = g_strdup(self->end_tokens);
  g_autoptr(BurinInputs) resolved = burin_inputs_resolve(setup, model);
  burin_cli_notices(resolved->notices);

  g_autoptr(GError) failure = NULL;
  BurinGeneration *generation = burin_generation_new(model, path, setup, resolved, NULL, &failure);
  if (generation != NULL)
    burin_cli_notices(generation->notices);
  else if (failure->domain == BURIN_PAIRING_ERROR)
    burin_fail(
        error,
        _("%s. Say so with --pair INPUT=OUTPUT. For an input that stays the same, give its value, or --pair INPUT="),
        failure->message);
  else
    g_propagate_error(error, g_steal_pointer(&failure));
  return generation;
}

static void
show_progress(double fraction, gpointer data)
{
  burin_cli_progress(_("Generating"), fraction);
}

BurinTokenProgress
burin_cli_generation_progress(void)
{
  return (BurinTokenProgress){.func = show_progress};
}

void
burin_cli_print_text(const char *text)
{
  g_autoptr(GString) out = g_string_new(NULL);
  while (*text != '\0') {
    gsize length = strcspn(text, "\n\t");
    g_autofree char *part = g_strndup(text, length);
    burin_append_printable(out, part);
    text += length;
    if (*text != '\0')
      g_string_append_c(out, *text++);
  }
  burin_cli_print("%s\n", out->str);
}

static void
print_parting(const BurinParting *parting, const char *const names[2], gboolean as_json)
{
  if (as_json) {
    g_autoptr(JsonBuilder) json = json_builder_new();
    burin_json_begin_object(json, NULL);
    burin_json_begin_object(json, "generation");
    burin_parting_add_json(parting, json);
    json_builder_end_object(json);
    json_builder_end_object(json);
    burin_cli_print_json(json);
    return;
  }
  g_autofree char *verdict = burin_parting_dup_verdict(parting, names);
  burin_cli_print_text(verdict);
  for (int side = 0; side < 2 && parting->has_parted; side++)
    if (parting->texts[side][0] != '\0')
      burin_cli_print_line(_("%s: %s"), names[side], parting->texts[side]);
}

gboolean
burin_cli_compare_tokens(BurinCli *cli, const BurinCliGeneration *self, BurinCliInputs *inputs,
                         char *const runtimes[2], GError **error)
{
  g_autoptr(GPtrArray) sides =
      g_ptr_array_new_with_free_func((GDestroyNotify)burin_generation_free);
  g_autoptr(GPtrArray) engines = g_ptr_array_new_with_free_func((GDestroyNotify)burin_runtime_free);
  gboolean has_two_models = cli->n_arguments == 2;
  const char *names[2];
  for (int side = 0; side < 2; side++) {
    const char *path = cli->arguments[has_two_models ? side : 0];
    BurinRuntime *runtime =
        burin_cli_make_runtime(inputs, runtimes[has_two_models ? 0 : side], error);
    if (runtime == NULL)
      return FALSE;
    g_ptr_array_add(engines, runtime);
    names[side] = has_two_models ? path : burin_runtime_get_label(runtime);
    g_autoptr(BurinModel) model = burin_cli_load_model(path, error);
    BurinGeneration *generation =
        model != NULL ? burin_cli_generation_start(self, inputs, model, path, error) : NULL;
    if (generation == NULL)
      return FALSE;
    g_ptr_array_add(sides, generation);
  }

  g_autoptr(BurinParting) parting =
      burin_parting_find((BurinGeneration **)sides->pdata, (BurinRuntime **)engines->pdata,
                         self->n_tokens, burin_cli_generation_progress(), error);
  burin_cli_progress(NULL, 0);
  if (parting == NULL)
    return FALSE;
  burin_cli_notices(parting->notices);
  print_parting(parting, names, cli->json);
  return !parting->has_parted;
}
