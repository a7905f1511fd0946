/* The options of a generation, which generate, profile and compare share. */
#pragma once

#include "cli/burin-cli-inputs.h"
#include "generation/burin-generation-loop.h"

G_BEGIN_DECLS

#define BURIN_CLI_NO_TOKENS G_MININT

/* Start @n_tokens at BURIN_CLI_NO_TOKENS, or at the default. */
typedef struct {
  int n_tokens;
  char **pairs;
  char *end_tokens;
} BurinCliGeneration;

/* The first goes before burin_cli_parse(), and the second after it. */
void burin_cli_generation_add_options(BurinCliGeneration *self, BurinCli *cli,
                                      const char *about_tokens);
gboolean burin_cli_generation_check(const BurinCliGeneration *self, GError **error);
void burin_cli_generation_clear(BurinCliGeneration *self);

/* Of the model at @path, on the INPUTS. It prints the notices so far. */
BurinGeneration *burin_cli_generation_start(const BurinCliGeneration *self, BurinCliInputs *inputs,
                                            BurinModel *model, const char *path, GError **error);
/* On a terminal. */
BurinTokenProgress burin_cli_generation_progress(void);

/* `compare --tokens`: two models on @runtimes[0], or one on both. It fails in silence if they part.
 */
gboolean burin_cli_compare_tokens(BurinCli *cli, const BurinCliGeneration *self,
                                  BurinCliInputs *inputs, char *const runtimes[2], GError **error);
/* Keeps its lines and tabs, and makes the rest printable. */
void burin_cli_print_text(const char *text);

G_END_DECLS
