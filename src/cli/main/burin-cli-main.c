/* The entry point of burin-cli: finds the command, runs it, and gives the exit status. */

#include "burin-config.h"

#include "cli/burin-cli.h"
#include "cli/burin-commands.h"
#include "base/burin-data-folders.h"
#include "run/burin-process.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

enum { STATUS_OK, STATUS_FAULT, STATUS_USAGE };

#define DECLARE(name) extern const BurinSubcommand burin_cmd_##name;
#define LIST(name) {#name, &burin_cmd_##name},

BURIN_COMMANDS(DECLARE)

static const struct {
  const char *name;
  const BurinSubcommand *command;
} commands[] = {BURIN_COMMANDS(LIST)};

static void
print_overview(FILE *stream)
{
  fprintf(stream, "%s\n\n%s\n\n%s\n", _("Usage: burin-cli COMMAND [ARGUMENT…]"),
          _("Inspects, edits, runs and profiles ONNX models."), _("Commands:"));
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(stream, "  %-9s %s\n", commands[i].name, _(commands[i].command->summary));
  fprintf(stream, "\n%s\n",
          _("“burin-cli COMMAND --help” shows the options of a command, with examples.\n"
            "The exit status is 0 for success, 1 for a bad model, bad data or a failed check,\n"
            "and 2 for wrong usage."));
}

static void
print_unconverted(const char *text)
{
  fputs(text, stdout);
}

static int
run_command(const char *name, const BurinSubcommand *command, char **argv)
{
  g_autofree char *program = g_strconcat("burin-cli ", name, NULL);
  g_autofree char *examples = g_strdup_printf("%s\n%s", _("Examples:"), _(command->examples));
  g_autoptr(GOptionContext) context = g_option_context_new(_(command->usage));
  g_set_prgname(program);
  g_option_context_set_summary(context, _(command->summary));
  g_option_context_set_description(context, examples);

  BurinCli cli = {.context = context, .argv = g_strdupv(argv)};
  g_autoptr(GError) error = NULL;
  int status = command->run(&cli, &error) ? STATUS_OK : STATUS_FAULT;
  burin_cli_progress(NULL, 0);
  if (error != NULL) {
    burin_cli_notice("%s", error->message);
    if (error->domain == G_OPTION_ERROR || g_error_matches(error, BURIN_ERROR, BURIN_ERROR_USAGE)) {
      fprintf(stderr, _("Usage: %s %s\nSee “%s --help”.\n"), program, _(command->usage), program);
      status = STATUS_USAGE;
    }
  }
  g_strfreev(cli.argv);
  g_strfreev(cli.arguments);
  g_free(cli.output);
  return status;
}

static int
dispatch(char **argv)
{
  const char *word = argv[0];
  if (word == NULL) {
    print_overview(stderr);
    return STATUS_USAGE;
  }
  if (g_str_equal(word, "--version")) {
    printf("burin-cli %s\n", BURIN_VERSION);
    return STATUS_OK;
  }
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
    if (argv[1] != NULL)
      return dispatch((char *[]){argv[1], "--help", NULL});
    print_overview(stdout);
    return STATUS_OK;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(word, commands[i].name))
      return run_command(word, commands[i].command, argv);
  burin_cli_notice(_("“%s” is not a command. See “burin-cli --help”."), word);
  return STATUS_USAGE;
}

int
main(int argc, char **argv)
{
  burin_tune_process();
  setlocale(LC_ALL, "");
  /* Scripts read the numbers that are printed here. */
  setlocale(LC_NUMERIC, "C");
  burin_bind_translations();
  g_set_print_handler(print_unconverted);

  int status = dispatch(argv + MIN(argc, 1));
  if (fflush(stdout) != 0 || ferror(stdout)) {
    burin_cli_notice(_("Cannot write to standard output: %s"), g_strerror(errno));
    return STATUS_FAULT;
  }
  return status;
}
