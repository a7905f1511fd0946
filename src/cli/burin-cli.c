/* Option parsing, loading, saving, printing and progress for every command. */

#include "cli/burin-cli.h"

#include "analysis/burin-analysis.h"
#include "edit/files/burin-text-form.h"
#include "tensor/burin-format.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_DELAY_US 300000
#define PROGRESS_INTERVAL_US 100000

gboolean
burin_cli_check_arguments(BurinCli *cli, guint count, GError **error)
{
  if (cli->n_arguments < count)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("A file name is missing"));
  return cli->n_arguments == count ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("Unexpected argument “%s”"),
                         cli->arguments[count]);
}

gboolean
burin_cli_parse(BurinCli *cli, const GOptionEntry *entries, BurinCliFlags flags, int n_arguments,
                GError **error)
{
  gboolean external = FALSE;
  gboolean embed = FALSE;
  const GOptionEntry output_entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &cli->output, N_("Where to write the result"),
       N_("OUT")},
      G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry json_entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &cli->json, N_("Print the result as JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry storage_entries[] = {
      {"external-data", 0, 0, G_OPTION_ARG_NONE, &external,
       N_("Save the weights in a data file beside the model"), NULL},
      {"embed-data", 0, 0, G_OPTION_ARG_NONE, &embed, N_("Save the weights inside the model"),
       NULL},
      G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry other_arguments[] = {
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->arguments, NULL, NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (flags & (BURIN_CLI_OUTPUT | BURIN_CLI_NEEDS_OUTPUT))
    g_option_context_add_main_entries(cli->context, output_entries, GETTEXT_PACKAGE);
  if (entries != NULL)
    g_option_context_add_main_entries(cli->context, entries, GETTEXT_PACKAGE);
  if (flags & BURIN_CLI_STORAGE)
    g_option_context_add_main_entries(cli->context, storage_entries, GETTEXT_PACKAGE);
  if (flags & BURIN_CLI_JSON)
    g_option_context_add_main_entries(cli->context, json_entries, GETTEXT_PACKAGE);
  g_option_context_add_main_entries(cli->context, other_arguments, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv(cli->context, &cli->argv, error))
    return FALSE;

  cli->n_arguments = cli->arguments != NULL ? g_strv_length(cli->arguments) : 0;
  if (external)
    cli->storage = BURIN_STORAGE_EXTERNAL;
  else if (embed)
    cli->storage = BURIN_STORAGE_EMBED;
  else
    cli->storage = BURIN_STORAGE_KEEP;
  if (n_arguments >= 0 && !burin_cli_check_arguments(cli, n_arguments, error))
    return FALSE;
  if ((flags & BURIN_CLI_NEEDS_OUTPUT) && cli->output == NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("Name the output with -o"));
  if (external && embed)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--external-data and --embed-data exclude each other"));
  return TRUE;
}

GHashTable *
burin_cli_parse_sizes(char **dims, GError **error)
{
  g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (; dims != NULL && *dims != NULL; dims++) {
    const char *equals = strrchr(*dims, '=');
    gint64 size;
    if (equals == NULL || equals == *dims || !burin_parse_int(equals + 1, &size) || size < 0) {
      burin_fail_with(error, BURIN_ERROR_USAGE,
                      _("--dim takes NAME=N with a whole number, such as batch=8, not “%s”"),
                      *dims);
      return NULL;
    }
    g_hash_table_insert(sizes, g_strndup(*dims, equals - *dims), g_memdup2(&size, sizeof size));
  }
  return g_steal_pointer(&sizes);
}

gboolean
burin_cli_check_size_names(BurinModel *model, GHashTable *sizes, GError **error)
{
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(model);
  g_autoptr(GList) given = g_hash_table_get_keys(sizes);
  for (GList *link = given; link; link = link->next)
    if (!g_ptr_array_find_with_equal_func(names, link->data, g_str_equal, NULL))
      return burin_fail(error, _("no input has a size named “%s”"), (char *)link->data);
  return TRUE;
}

BurinModel *
burin_cli_load_model(const char *path, GError **error)
{
  return burin_model_open(path, NULL, error);
}

void
burin_cli_show_saving(guint64 done, guint64 total, gpointer user_data)
{
  burin_cli_progress(_("Saving"), (double)done / (double)MAX(total, 1));
}

gboolean
burin_cli_save_model(BurinCli *cli, BurinModel *model, GError **error)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  BurinSaveOptions options = {
      .storage = cli->storage, .progress = burin_cli_show_saving, .notices = notices};
  gboolean saved = burin_model_write(model, cli->output, &options, error);
  burin_cli_progress(NULL, 0);
  if (saved)
    burin_cli_notices(notices);
  return saved;
}

void
burin_cli_print(const char *format, ...)
{
  va_list args;
  va_start(args, format);
  vfprintf(stdout, format, args);
  va_end(args);
}

void
burin_cli_print_line(const char *format, ...)
{
  va_list args;
  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);
  g_autofree char *printable = burin_printable(text);
  puts(printable);
}

void
burin_cli_print_json(JsonBuilder *json)
{
  g_autofree char *text = burin_json_to_string(json, TRUE);
  fputs(text, stdout);
}

void
burin_cli_notice(const char *format, ...)
{
  va_list args;
  va_start(args, format);
  g_autofree char *message = g_strdup_vprintf(format, args);
  va_end(args);
  burin_cli_progress(NULL, 0);
  fflush(stdout);
  g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    g_autofree char *printable = burin_printable(*line);
    fprintf(stderr, "%s%s\n", line == lines ? "burin-cli: " : "", printable);
  }
}

void
burin_cli_notices(GPtrArray *notices)
{
  for (guint i = 0; i < notices->len; i++)
    burin_cli_notice("%s", (char *)notices->pdata[i]);
  g_ptr_array_set_size(notices, 0);
}

void
burin_cli_progress(const char *label, double fraction)
{
  static gint64 next_time;
  static gboolean is_shown;
  gint64 now = g_get_monotonic_time();
  if (label == NULL) {
    if (is_shown)
      fputs("\r\033[K", stderr);
    is_shown = FALSE;
    next_time = 0;
  } else if (next_time == 0) {
    next_time = now + PROGRESS_DELAY_US;
  } else if (now >= next_time) {
    next_time = now + PROGRESS_INTERVAL_US;
    is_shown = isatty(STDERR_FILENO);
    if (is_shown)
      fprintf(stderr, "\r%s %3.0f%%\033[K", label, 100 * fraction);
  }
}

void
burin_cli_add_type_json(JsonBuilder *json, const BurinType *type)
{
  g_autofree char *whole = type != NULL ? burin_type_to_string(type) : NULL;
  burin_json_add_text(json, "type",
                      burin_type_is_tensor(type) ? burin_dtype_name(type->dtype) : whole);
  if (type == NULL || type->rank < 0) {
    burin_json_add_text(json, "shape", NULL);
    return;
  }
  burin_json_begin_array(json, "shape");
  for (int i = 0; i < type->rank; i++) {
    BurinDim dim = type->dims[i];
    g_autofree char *text =
        dim.expr != NULL && burin_dim_is_known(dim) ? burin_dim_to_string(dim) : NULL;
    if (burin_dim_is_constant(dim) && dim.value >= 0)
      burin_json_add_int(json, NULL, dim.value);
    else
      burin_json_add_text(json, NULL, text);
  }
  json_builder_end_array(json);
}

void
burin_cli_add_declarations_json(JsonBuilder *json, const char *key, BurinList *list)
{
  burin_json_begin_array(json, key);
  BURIN_FOR_EACH (BurinDeclaration, declaration, list) {
    BurinValue *value = burin_declaration_get_value(declaration);
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "name", burin_value_get_name(value));
    burin_cli_add_type_json(json, burin_declaration_get_stored_type(declaration));
    if (burin_value_is_initializer(value))
      burin_json_add_boolean(json, "has_default", TRUE);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}
