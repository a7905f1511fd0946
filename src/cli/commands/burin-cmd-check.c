/* `burin-cli check`: lists a model's problems and their fixes. */

#include "analysis/burin-analysis.h"
#include "cli/burin-cli.h"
#include "edit/target/burin-target.h"

static void
add_target_json(JsonBuilder *json, BurinTarget *target, BurinTally *unlisted)
{
  const GPtrArray *doubts = burin_target_get_doubts(target);
  g_autoptr(GPtrArray) names = burin_tally_dup_names(unlisted);
  burin_json_begin_object(json, "target");
  burin_json_begin_array(json, "unlisted");
  for (guint i = 0; i < names->len; i++) {
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "operator", names->pdata[i]);
    burin_json_add_int(json, "nodes", burin_tally_get_count(unlisted, names->pdata[i]));
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  burin_json_begin_array(json, "doubts");
  for (guint i = 0; i < doubts->len; i++)
    burin_json_add_text(json, NULL, doubts->pdata[i]);
  json_builder_end_array(json);
  json_builder_end_object(json);
}

static void
tell_of_target(BurinTarget *target, BurinTally *unlisted)
{
  const GPtrArray *doubts = burin_target_get_doubts(target);
  g_autofree char *summary = burin_tally_to_string(unlisted);
  for (guint i = 0; i < doubts->len; i++)
    burin_cli_notice("%s", (const char *)doubts->pdata[i]);
  if (!*summary)
    return;
  burin_cli_notice(_("Not listed in %s: %s."), burin_target_get_name(target), summary);
  burin_cli_notice(_("“burin-cli rewrite --pass lower:target=FILE” rewrites those that it can."));
}

static void
print_json(BurinAnalysis *analysis, BurinTarget *target, BurinTally *unlisted)
{
  guint n_errors = burin_analysis_get_n_errors(analysis);
  const BurinProblem *problem;
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_add_int(json, "errors", n_errors);
  burin_json_add_int(json, "warnings", burin_analysis_get_n_problems(analysis) - n_errors);
  burin_json_begin_array(json, "problems");
  for (guint i = 0; (problem = burin_analysis_get_problem(analysis, i)); i++) {
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "severity", i < n_errors ? "error" : "warning");
    burin_json_add_text(json, "code", problem->code);
    burin_json_add_text(json, "place", problem->place);
    burin_json_add_text(json, "message", problem->message);
    burin_json_add_text(json, "fix", problem->fix);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  if (target)
    add_target_json(json, target, unlisted);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static void
print_text(BurinAnalysis *analysis)
{
  guint n_errors = burin_analysis_get_n_errors(analysis);
  guint n_warnings = burin_analysis_get_n_problems(analysis) - n_errors;
  const BurinProblem *problem;
  for (guint i = 0; (problem = burin_analysis_get_problem(analysis, i)); i++) {
    g_autofree char *place = burin_printable(problem->place);
    g_autofree char *message = burin_printable(problem->message);
    burin_cli_print(i < n_errors ? _("error: %s: %s\n") : _("warning: %s: %s\n"), place, message);
    if (problem->fix)
      burin_cli_print(_("  fix: %s\n"), problem->fix);
  }
  if (n_errors + n_warnings == 0)
    burin_cli_print(_("No problems found\n"));
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_autofree char *list = NULL;
  const GOptionEntry entries[] = {{"target", 0, 0, G_OPTION_ARG_FILENAME, &list,
                                   N_("Take each operator that FILE does not list for an error"),
                                   N_("FILE")},
                                  G_OPTION_ENTRY_NULL};
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 1, error))
    return FALSE;
  g_autoptr(BurinTarget) target = list ? burin_target_load(list, error) : NULL;
  if (list && !target)
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  if (!model)
    return FALSE;
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  g_autoptr(BurinTally) unlisted = target ? burin_target_count_unlisted(target, model) : NULL;
  if (target)
    burin_target_check(target, model, analysis, FALSE);
  if (cli->json)
    print_json(analysis, target, unlisted);
  else
    print_text(analysis);
  if (target)
    tell_of_target(target, unlisted);
  return burin_analysis_get_n_errors(analysis) == 0;
}

const BurinSubcommand burin_cmd_check = {
    .usage = N_("MODEL [--target FILE] [--json]"),
    .summary = N_("List a model's problems; the status is 1 if any is an error"),
    .examples = "  burin-cli check model.onnx\n"
                "  burin-cli check model.onnx --target device.txt\n",
    .run = run,
};
