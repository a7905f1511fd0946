/* The last step of the commands that change a model: warn of its errors, and save it. */

#pragma once

#include "analysis/burin-analysis.h"
#include "cli/burin-cli.h"

/* Prints @notices and saves. A model may be invalid midway through a job, so errors in it only
 * bring a warning. */
static inline gboolean
burin_cli_save_edited(BurinCli *cli, BurinModel *model, GPtrArray *notices, GError **error)
{
  burin_cli_notices(notices);
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  guint n_errors = burin_analysis_get_n_errors(analysis);
  const BurinProblem *first = burin_analysis_get_problem(analysis, 0);
  if (n_errors > 0)
    burin_cli_notice(ngettext("warning: the model has %u error: %s: %s",
                              "warning: the model has %u errors; the first: %s: %s", n_errors),
                     n_errors, first->place, first->message);
  return burin_cli_save_model(cli, model, error);
}
