/* --samples, for the commands that go through many. */
#pragma once

#include "cli/burin-cli.h"
#include "samples/burin-sample-run.h"

G_BEGIN_DECLS

/* Its entry, whose text goes to a `char *`. */
#define BURIN_CLI_SAMPLES_OPTION(text)                                                             \
  {                                                                                                \
    "samples", 0, 0, G_OPTION_ARG_FILENAME, text,                                                  \
        N_("Many samples: a folder of pictures, sounds or arrays, or a text file of lines"),       \
        N_("PATH")                                                                                 \
  }

/* Options that show progress, notices and bad samples on standard error. They borrow both
 * arguments. */
BurinSampleOptions burin_cli_make_sample_options(const BurinInputSetup *setup,
                                                 const char *model_path);

/* Prints or writes the values of each sample as they come, and then the figures over the set. A bad
 * sample gives FALSE in the end, without an error. */
gboolean burin_cli_run_samples(BurinCli *cli, BurinSampleRun run, const BurinInputSetup *setup,
                               GError **error);

/* Adds the member "samples". */
void burin_cli_add_samples_json(JsonBuilder *json, const BurinSampleReport *report,
                                gboolean is_comparison);
/* Of a comparison. */
void burin_cli_print_worst_samples(const BurinSampleReport *report);
/* Two cells of a table, 10 and 7 characters wide. */
char *burin_cli_dup_fidelity_cells(double sqnr, double agreement);

G_END_DECLS
