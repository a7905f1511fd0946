/* Edits or checks one model for each line of its input, since a process for each would take most of
 * a test's time. A line is the JSON array [MODEL, OUT, SCRIPT], with a null OUT to check, and each
 * answer is a JSON object on one line. */
#include "analysis/burin-analysis.h"
#include "edit/commands/burin-edit.h"
#include "edit/files/burin-text-form.h"
#include "base/burin-json.h"
#include "run/burin-process.h"

#include <stdio.h>

static void
serve(JsonArray *request, JsonBuilder *json, GError **error)
{
  const char *out = json_array_get_string_element(request, 1);
  g_autoptr(BurinModel) model =
      burin_model_open(json_array_get_string_element(request, 0), NULL, error);
  if (!model || !burin_edit_apply(model, json_array_get_string_element(request, 2), error))
    return;
  burin_json_add_boolean(json, "changed", burin_model_is_modified(model));
  if (out) {
    burin_model_write(model, out, NULL, error);
    return;
  }
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  /* The tests hold edits to the standard, which is stricter than a runtime. */
  static const char *const breaches[] = {"conflicting-imports",
                                         "duplicate-key",
                                         "duplicate-node",
                                         "mismatch",
                                         "missing-import",
                                         "missing-name",
                                         "missing-type",
                                         "signature",
                                         "stored-type",
                                         "tensor-data",
                                         NULL};
  burin_json_begin_array(json, "errors");
  for (guint i = 0; i < burin_analysis_get_n_problems(analysis); i++) {
    const BurinProblem *problem = burin_analysis_get_problem(analysis, i);
    if (problem->severity == BURIN_SEVERITY_ERROR || g_strv_contains(breaches, problem->code))
      burin_json_add_text(json, NULL, problem->message);
  }
  json_builder_end_array(json);
  burin_json_begin_array(json, "codes");
  for (guint i = 0; i < burin_analysis_get_n_problems(analysis); i++)
    burin_json_add_text(json, NULL, burin_analysis_get_problem(analysis, i)->code);
  json_builder_end_array(json);
}

int
main(void)
{
  burin_tune_process();
  g_autofree char *line = NULL;
  size_t size = 0;
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  while (getline(&line, &size, stdin) > 0) {
    g_autoptr(JsonNode) request = json_from_string(line, NULL);
    g_autoptr(JsonBuilder) json = json_builder_new();
    g_autoptr(GError) error = NULL;
    burin_json_begin_object(json, NULL);
    serve(json_node_get_array(request), json, &error);
    burin_json_add_text(json, "refusal", error ? error->message : NULL);
    json_builder_end_object(json);
    g_autofree char *answer = burin_json_to_string(json, FALSE);
    fputs(answer, stdout);
    fflush(stdout);
  }
  return 0;
}
