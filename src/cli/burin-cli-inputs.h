/* The INPUTS options, which `run`, `profile` and `compare` share. */
#pragma once

#include "cli/burin-cli.h"
#include "run/session/burin-inputs.h"

G_BEGIN_DECLS

/* Declare one with g_auto(BurinCliInputs) and {0}. */
typedef struct {
  char **files, **bundles, **typed, **fills, **dims;
  char *image;
  gint64 seed;
  int threads; /* 0 for one a core */
} BurinCliInputs;

/* Call before burin_cli_parse(). It adds --threads too. */
void burin_cli_inputs_add_options(BurinCliInputs *self, BurinCli *cli);
void burin_cli_inputs_clear(BurinCliInputs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinCliInputs, burin_cli_inputs_clear)

/* Reads and generates the inputs of @model, and prints the notices. */
BurinInputs *burin_cli_inputs_resolve(BurinCliInputs *self, BurinModel *model, GError **error);

/* Prints a notice for each operator that cannot run. */
void burin_cli_report_unknown_operators(BurinModel *model);

G_END_DECLS
