/* `burin-cli runtimes`: lists the runtimes that can be had, and sets up a Python for them. */

#include "burin-config.h"

#include "cli/burin-cli.h"
#include "run/runtimes/burin-interpreters.h"

static const char *
get_version(const BurinInterpreter *interpreter, BurinRuntimeKind kind)
{
  if (kind == BURIN_RUNTIME_OWN)
    return BURIN_VERSION;
  return interpreter != NULL ? interpreter->runtime_versions[kind] : NULL;
}

static void
add_providers(JsonBuilder *json, GStrv providers)
{
  burin_json_begin_array(json, "providers");
  for (char **name = providers; name != NULL && *name != NULL; name++)
    burin_json_add_text(json, NULL, *name);
  json_builder_end_array(json);
}

static void
print_json(GPtrArray *found, const BurinInterpreter *for_text)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_begin_array(json, "runtimes");
  for (BurinRuntimeKind kind = 0; kind < BURIN_N_RUNTIME_KINDS; kind++) {
    const BurinInterpreter *picked = burin_interpreters_pick(found, kind);
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "name", burin_runtime_kind_name(kind));
    burin_json_add_boolean(json, "available", get_version(picked, kind) != NULL);
    burin_json_add_text(json, "version", get_version(picked, kind));
    burin_json_add_text(json, "python", picked != NULL ? picked->path : NULL);
    add_providers(json, picked && kind == BURIN_RUNTIME_ONNXRUNTIME ? picked->providers : NULL);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);

  burin_json_begin_object(json, "tokenizers");
  burin_json_add_boolean(json, "available", for_text != NULL);
  burin_json_add_text(json, "version", for_text != NULL ? for_text->tokenizers_version : NULL);
  burin_json_add_text(json, "python", for_text != NULL ? for_text->path : NULL);
  json_builder_end_object(json);

  burin_json_begin_array(json, "interpreters");
  for (guint i = 0; i < found->len; i++) {
    const BurinInterpreter *interpreter = found->pdata[i];
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "path", interpreter->path);
    burin_json_add_text(json, "origin", interpreter->origin);
    burin_json_add_text(json, "version", interpreter->version);
    for (BurinRuntimeKind kind = BURIN_RUNTIME_ONNXRUNTIME; kind < BURIN_N_RUNTIME_KINDS; kind++)
      burin_json_add_text(json, burin_runtime_kind_name(kind), get_version(interpreter, kind));
    burin_json_add_text(json, "tokenizers", interpreter->tokenizers_version);
    add_providers(json, interpreter->providers);
    burin_json_add_text(json, "error", interpreter->failure);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static void
print_text(GPtrArray *found, const BurinInterpreter *for_text, gboolean is_local)
{
  for (BurinRuntimeKind kind = 0; kind < BURIN_N_RUNTIME_KINDS; kind++) {
    const BurinInterpreter *picked = burin_interpreters_pick(found, kind);
    const char *version = get_version(picked, kind);
    burin_cli_print_line("%-12s %s%s%s", burin_runtime_kind_name(kind),
                         version != NULL ? version : _("not found"), picked != NULL ? "  " : "",
                         picked != NULL ? picked->path : "");
    for (guint i = 0; picked && kind == BURIN_RUNTIME_ONNXRUNTIME && picked->providers[i]; i++)
      burin_cli_print_line("%-12s   %s", "", picked->providers[i]);
  }
  if (for_text != NULL)
    burin_cli_print_line("%-12s %s  %s", "tokenizers", for_text->tokenizers_version,
                         for_text->path);
  else if (is_local)
    burin_cli_print_line("%-12s %s", "tokenizers", _("not found"));
  if (found->len > 0)
    burin_cli_print("\n%s\n", _("Interpreters, in the order in which they are tried:"));
  for (guint i = 0; i < found->len; i++) {
    const BurinInterpreter *interpreter = found->pdata[i];
    g_autofree char *summary = burin_interpreter_dup_summary(interpreter);
    burin_cli_print_line("  %s (%s): %s", interpreter->path, interpreter->origin,
                         g_strdelimit(summary, "\n", ' '));
  }
}

static gboolean
run(BurinCli *cli, GError **error)
{
  gboolean sets_up = FALSE;
  g_autofree char *place = NULL;
  const GOptionEntry entries[] = {
      {"set-up", 0, 0, G_OPTION_ARG_NONE, &sets_up,
       N_("Install onnxruntime, onnx and tokenizers in an environment of Burin’s own"), NULL},
      {"runtime", 0, 0, G_OPTION_ARG_FILENAME, &place,
       N_("Look where this runtime’s host= and python= say"), N_("RUNTIME")},
      G_OPTION_ENTRY_NULL,
  };
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 0, error))
    return FALSE;
  g_autoptr(BurinRuntimeChoice) choice = burin_runtime_choice_parse(place, error);
  if (choice == NULL)
    return FALSE;
  if (sets_up && choice->host != NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--set-up installs on this machine only"));
  if (sets_up)
    burin_cli_notice(
        _("Installing onnxruntime, onnx and tokenizers with pip. It may take a minute."));
  if (sets_up && !burin_interpreters_set_up(NULL, error))
    return FALSE;

  g_autoptr(GPtrArray) found = burin_interpreters_survey(choice, NULL, error);
  /* Text is always turned into tokens on this machine. */
  gboolean is_local = choice->host == NULL;
  const BurinInterpreter *for_text = is_local ? burin_interpreters_pick_for_text(found) : NULL;
  if (cli->json)
    print_json(found, for_text);
  else
    print_text(found, for_text, is_local);
  if (burin_interpreters_pick(found, BURIN_RUNTIME_ONNXRUNTIME) == NULL)
    burin_cli_notice("%s", burin_interpreters_get_advice(choice));
  return TRUE;
}

const BurinSubcommand burin_cmd_runtimes = {
    .usage = N_("[--json] [--set-up]"),
    .summary = N_("List the runtimes that can evaluate a model"),
    .examples = "  burin-cli runtimes\n"
                "  burin-cli runtimes --set-up\n"
                "  burin-cli runtimes --runtime onnxruntime:host=device\n",
    .run = run,
};
