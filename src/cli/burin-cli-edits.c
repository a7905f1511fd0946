/* Loads a model for editing, and saves it only if the edits have not broken it. */

#include "cli/burin-cli-edits.h"

#include "compare/burin-verification.h"

void
burin_cli_edit_add_options(BurinCliEdit *self, BurinCli *cli)
{
  const GOptionEntry entries[] = {
      {"verify", 0, 0, G_OPTION_ARG_NONE, &self->verifies,
       N_("Run the model before and after, and save only if the results agree"), NULL},
      {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &self->tolerance,
       N_("The share by which --verify lets numbers differ, such as 0.01"), N_("X")},
      {"force", 0, 0, G_OPTION_ARG_NONE, &self->forces,
       N_("Save in spite of a new error, or of what cannot be proven"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_option_context_add_main_entries(cli->context, entries, GETTEXT_PACKAGE);
  burin_cli_inputs_add_options(&self->given, cli);
}

void
burin_cli_edit_clear(BurinCliEdit *self)
{
  burin_cli_inputs_clear(&self->given);
  /* The program ends here, and freeing a large model would take a tenth of the whole command. */
  static BurinModel *volatile left_to_the_system G_GNUC_UNUSED;
  left_to_the_system = g_steal_pointer(&self->model);
  g_clear_object(&self->before);
  g_clear_pointer(&self->setup, burin_input_setup_free);
  g_clear_pointer(&self->options.notices, g_ptr_array_unref);
  g_clear_pointer(&self->options.assumed, burin_assumptions_free);
}

/* `--verify FILE` is short for `--verify --inputs FILE`. */
static void
take_further_arguments(BurinCliEdit *self, BurinCli *cli)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  if (self->given.bundles)
    g_strv_builder_addv(paths, (const char **)self->given.bundles);
  for (guint i = 1; i < cli->n_arguments; i++)
    g_strv_builder_add(paths, cli->arguments[i]);
  g_strfreev(self->given.bundles);
  self->given.bundles = g_strv_builder_end(paths);
}

gboolean
burin_cli_edit_begin(BurinCliEdit *self, BurinCli *cli, GError **error)
{
  if (cli->n_arguments == 0 || (cli->n_arguments > 1 && !self->verifies))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("give one model"));
  if (!(self->tolerance >= 0) || (self->tolerance > 0 && !self->verifies))
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--tolerance takes a positive number, and goes with --verify"));
  take_further_arguments(self, cli);
  self->model = burin_cli_load_model(cli->arguments[0], error);
  self->setup = self->model ? burin_cli_inputs_make_setup(&self->given, self->model, error) : NULL;
  if (!self->setup)
    return FALSE;
  self->before = self->verifies ? burin_model_snapshot(self->model) : NULL;
  self->options = (BurinScriptOptions){
      .notices = g_ptr_array_new_with_free_func(g_free),
      .assumed = burin_assumptions_new(),
      .samples = burin_input_setup_has_choices(self->setup) ? self->setup : NULL,
      .force = self->forces,
  };
  return TRUE;
}

void
burin_cli_warn_of_errors(BurinAnalysis *analysis)
{
  guint n_errors = burin_analysis_get_n_errors(analysis);
  const BurinProblem *first = burin_analysis_get_problem(analysis, 0);
  if (n_errors > 0)
    burin_cli_notice(ngettext("warning: the model has %u error: %s: %s",
                              "warning: the model has %u errors; the first: %s: %s", n_errors),
                     n_errors, first->place, first->message);
}

static BurinAnalysis *
analyse_unedited(BurinModel *model)
{
  guint position = burin_model_get_position(model);
  burin_model_jump(model, 0);
  BurinAnalysis *analysis = burin_analysis_new(model, NULL, NULL, NULL);
  burin_model_jump(model, position);
  return analysis;
}

static gboolean
check_errors(BurinCliEdit *self, GError **error)
{
  g_autoptr(BurinAnalysis) after =
      burin_analysis_new(self->model, burin_model_get_types(self->model), NULL, NULL);
  if (burin_analysis_get_n_problems(after) > 0 && !self->forces) {
    g_autoptr(BurinAnalysis) before = analyse_unedited(self->model);
    const BurinProblem *added = burin_analysis_find_new_error(after, before);
    if (added)
      return burin_fail(
          error,
          _("The edit would leave a new error, so nothing is written; --force saves it all the same. %s: %s"),
          added->place, added->message);
  }
  burin_cli_warn_of_errors(after);
  return TRUE;
}

static gboolean
verify(BurinCliEdit *self, GError **error)
{
  BurinVerifyOptions options = {
      .setup = self->setup,
      .assumptions = self->options.assumed,
      .tolerance = self->tolerance,
      .n_threads = self->given.threads,
  };
  g_autoptr(BurinVerification) result = burin_verify(self->before, self->model, &options, error);
  if (!result)
    return FALSE;
  for (guint i = 0; i < result->trials->len; i++) {
    const BurinTrial *trial = result->trials->pdata[i];
    /* Otherwise the summary gives the trial that matters. */
    if (result->verdict == BURIN_VERDICT_SAME)
      burin_cli_notice(_("With %s: %s"), trial->inputs, trial->finding);
  }
  if (result->verdict == BURIN_VERDICT_DIFFERENT ||
      (result->verdict == BURIN_VERDICT_UNPROVEN && !self->forces))
    return burin_fail(error, _("Nothing is written. %s"), result->summary);
  burin_cli_notice("%s", result->summary);
  return TRUE;
}

gboolean
burin_cli_edit_finish(BurinCliEdit *self, BurinCli *cli, GError **error)
{
  burin_cli_notices(self->options.notices);
  if ((cli->output && !check_errors(self, error)) || (self->verifies && !verify(self, error)))
    return FALSE;
  return !cli->output || burin_cli_save_model(cli, self->model, error);
}
