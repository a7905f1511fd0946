/* The INPUTS options, which every command that runs a model shares. */
#pragma once

#include "cli/burin-cli.h"
#include "compare/burin-deviation.h"
#include "profile/burin-profile.h"
#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

/* Declare one with g_auto(BurinCliInputs) and {0}. */
typedef struct {
  const BurinCli *cli; /* whose first argument is the model */
  char **files, **bundles, **typed, **fills, **dims;
  char *image, *sentence, *tokenizer;
  int sample_rate;
  gint64 seed;
  int threads; /* 0 for one a core */
} BurinCliInputs;

/* Call before burin_cli_parse(). It adds --threads too. */
void burin_cli_inputs_add_options(BurinCliInputs *self, BurinCli *cli);
void burin_cli_inputs_clear(BurinCliInputs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinCliInputs, burin_cli_inputs_clear)

/* Reads and generates the inputs of @model, and prints the notices. */
BurinInputs *burin_cli_inputs_resolve(BurinCliInputs *self, BurinModel *model, GError **error);

/* The same in two steps, for a command that has more to add in between. */
BurinInputSetup *burin_cli_inputs_make_setup(BurinCliInputs *self, BurinModel *model,
                                             GError **error);
gboolean burin_cli_inputs_report(BurinInputs *inputs, GError **error);

/* For NAME=REST: gives the name of the input that it starts with. */
const char *burin_cli_split_assignment(BurinModel *model, const char *argument, const char **rest,
                                       GError **error);

/* For --repeat and --number, which start at -1 and may stay so. Progress shows on a terminal. */
gboolean burin_cli_make_profile_options(const BurinCliInputs *self, int repeat, int number,
                                        BurinProfileOptions *options, GError **error);

/* The entry for --runtime, whose text goes to a `char *`. */
#define BURIN_CLI_RUNTIME_OPTION(text)                                                             \
  {                                                                                                \
    "runtime", 0, 0, G_OPTION_ARG_FILENAME, text,                                                  \
        N_("Where to evaluate: burin, onnxruntime or reference, and then :KEY=VALUE,…"),           \
        N_("RUNTIME")                                                                              \
  }

/* The runtime that @text, which may be NULL, names. --threads holds unless it has its own. */
BurinRuntimeChoice *burin_cli_parse_runtime(const BurinCliInputs *self, const char *text,
                                            GError **error);
BurinRuntime *burin_cli_make_runtime(const BurinCliInputs *self, const char *text, GError **error);
/* Prints the notices that it has gathered. */
void burin_cli_report_runtime(BurinRuntime *runtime);

/* --rtol and --atol: the first goes before burin_cli_parse(), and the second after it. */
void burin_cli_add_tolerance_options(BurinTolerance *tolerance, BurinCli *cli);
gboolean burin_cli_check_tolerance(BurinTolerance tolerance, GError **error);

/* Prints a notice for each operator that cannot run. */
void burin_cli_report_unknown_operators(BurinModel *model);

G_END_DECLS
