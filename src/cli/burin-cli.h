/* What the commands of burin-cli share. A command is one file, commands/burin-cmd-NAME.c, that
 * defines `const BurinSubcommand burin_cmd_NAME`; burin-cmd-convert.c is a short example. */
#pragma once

#include "io/onnx/burin-model-file.h"
#include "base/burin-text.h"
#include "base/burin-json.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

typedef struct {
  GOptionContext *context;
  char **argv;

  /* Set by burin_cli_parse(). */
  char **arguments; /* those that are not options */
  guint n_arguments;
  gboolean json;
  char *output;
  BurinStorage storage;
} BurinCli;

typedef struct {
  const char *usage;    /* what follows the command's name; mark all three with N_() */
  const char *summary;  /* one line */
  const char *examples; /* whole lines, each indented by two spaces */
  /* FALSE gives exit status 2 for BURIN_ERROR_USAGE and 1 for any other error, which is printed.
   * FALSE without an error gives 1 in silence, for a check that has reported its findings. */
  gboolean (*run)(BurinCli *cli, GError **error);
} BurinSubcommand;

typedef enum {
  BURIN_CLI_JSON = 1 << 0,         /* takes --json */
  BURIN_CLI_OUTPUT = 1 << 1,       /* takes -o */
  BURIN_CLI_NEEDS_OUTPUT = 1 << 2, /* takes -o, and insists */
  BURIN_CLI_STORAGE = 1 << 3,      /* takes --external-data and --embed-data */
} BurinCliFlags;

/* Parses the command line, with @entries (may be NULL) as the command's own options. It checks that
 * there are @n_arguments other arguments, unless that is negative, and handles --help. Use
 * G_OPTION_ARG_FILENAME for all text, since it alone leaves the bytes as they are in any locale. */
gboolean burin_cli_parse(BurinCli *cli, const GOptionEntry *entries, BurinCliFlags flags,
                         int n_arguments, GError **error);

/* That check, for a command whose options decide the number. */
gboolean burin_cli_check_arguments(BurinCli *cli, guint count, GError **error);

/* Reads the arguments of --dim, each NAME=N, into a table of name → gint64 *. @dims may be NULL. */
GHashTable *burin_cli_parse_sizes(char **dims, GError **error);
/* Fails for a name in @sizes that no input of the model has. */
gboolean burin_cli_check_size_names(BurinModel *model, GHashTable *sizes, GError **error);

/* The extension picks the form. Saving goes to -o, with progress and notices on standard error. */
BurinModel *burin_cli_load_model(const char *path, GError **error);
gboolean burin_cli_save_model(BurinCli *cli, BurinModel *model, GError **error);
/* That progress, as a BurinBytesProgressFunc. */
void burin_cli_show_saving(guint64 done, guint64 total, gpointer user_data);

/* Results, to standard output as they are. Pass names from a model through burin_printable(). */
void burin_cli_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void burin_cli_print_json(JsonBuilder *json);
/* One line, made printable, with a newline added. */
void burin_cli_print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A message on standard error, made printable, with a newline added. */
void burin_cli_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Each string of @notices, which is then emptied. */
void burin_cli_notices(GPtrArray *notices);
/* Shows on a terminal only, once the work has taken a moment. A NULL @label takes it away. */
void burin_cli_progress(const char *label, double fraction);

/* Adds the members "type" and "shape". What is not known is null. */
void burin_cli_add_type_json(JsonBuilder *json, const BurinType *type);
/* Adds the member @key: the names and types of a graph's inputs or outputs. */
void burin_cli_add_declarations_json(JsonBuilder *json, const char *key, BurinList *list);

G_END_DECLS
