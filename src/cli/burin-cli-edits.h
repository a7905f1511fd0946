/* What `edit` and `rewrite` share: their options, and the checks before they save. */

#pragma once

#include "analysis/burin-analysis.h"
#include "cli/burin-cli-inputs.h"
#include "edit/commands/burin-edit.h"

G_BEGIN_DECLS

/* Declare one with g_auto(BurinCliEdit) and {0}. */
typedef struct {
  gboolean forces;
  gboolean verifies;
  double tolerance;
  BurinCliInputs given;

  /* Set by burin_cli_edit_begin(). */
  BurinModel *model;
  BurinModel *before; /* only if it verifies */
  BurinInputSetup *setup;
  BurinScriptOptions options; /* for each of the edits */
} BurinCliEdit;

void burin_cli_edit_clear(BurinCliEdit *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinCliEdit, burin_cli_edit_clear)

/* Call before burin_cli_parse(), which must then take any number of arguments. */
void burin_cli_edit_add_options(BurinCliEdit *self, BurinCli *cli);
/* Loads the model. */
gboolean burin_cli_edit_begin(BurinCliEdit *self, BurinCli *cli, GError **error);
/* Prints the notices, refuses a new error, verifies if asked to, and saves if there is an -o. */
gboolean burin_cli_edit_finish(BurinCliEdit *self, BurinCli *cli, GError **error);

/* Only a warning, since people open faulty models in order to mend them step by step. */
void burin_cli_warn_of_errors(BurinAnalysis *analysis);

G_END_DECLS
