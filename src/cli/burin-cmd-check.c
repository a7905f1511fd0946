/* `burin-cli check`: lists a model's problems and their fixes. */

#include "analysis/burin-analysis.h"
#include "cli/burin-cli.h"

static void
print_json(BurinAnalysis *analysis)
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
  if (!burin_cli_parse(cli, NULL, BURIN_CLI_JSON, 1, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  if (!model)
    return FALSE;
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  (cli->json ? print_json : print_text)(analysis);
  return burin_analysis_get_n_errors(analysis) == 0;
}

const BurinSubcommand burin_cmd_check = {
    .usage = N_("MODEL [--json]"),
    .summary = N_("List a model's problems; the status is 1 if any is an error"),
    .examples = "  burin-cli check model.onnx\n",
    .run = run,
};
