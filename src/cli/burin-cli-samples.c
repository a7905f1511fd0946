/* Reports on many samples as text or JSON, and writes a file of values for each. */

#include "cli/burin-cli-samples.h"

#include "cli/burin-cli-results.h"
#include "inputs/burin-run-watch.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "samples/burin-sample-comparison.h"

#include <stdio.h>
#include <unistd.h>

#define N_WORST 10
#define MOST_BYTES_OF_NAME 120

static void
show_progress(double fraction, gpointer data)
{
  burin_cli_progress(_("Running the samples"), fraction);
}

static void
show_notice(const char *notice, gpointer data)
{
  burin_cli_notice("%s", notice);
}

static void
show_failure(const BurinSampleFinding *finding, gpointer data)
{
  burin_cli_notice(_("The sample “%s” cannot be used: %s"), finding->sample->name, finding->text);
}

BurinSampleOptions
burin_cli_make_sample_options(const BurinInputSetup *setup, const char *model_path)
{
  return (BurinSampleOptions){
      .setup = setup,
      .model_path = model_path,
      .n_worst = N_WORST,
      .on_progress = show_progress,
      .on_notice = show_notice,
      .on_failure = show_failure,
  };
}

/* Its name is translated if it is a line, so scripts go by the number. */
static void
begin_sample_json(JsonBuilder *json, const BurinSample *sample)
{
  burin_json_begin_object(json, NULL);
  burin_json_add_text(json, "name", sample->name);
  if (sample->kind == BURIN_SAMPLE_LINE) {
    burin_json_add_int(json, "line", sample->number);
    burin_json_add_text(json, "text", sample->content);
  }
}

void
burin_cli_add_samples_json(JsonBuilder *json, const BurinSampleReport *report,
                           gboolean is_comparison)
{
  burin_json_begin_object(json, "samples");
  burin_json_add_int(json, "count", report->n_samples);
  burin_json_add_int(json, "used", report->n_done);
  burin_json_add_int(json, is_comparison ? "differing" : "not_finite", report->n_faulty);
  burin_json_begin_array(json, "worst");
  for (guint i = 0; i < report->worst->len; i++) {
    const BurinSampleFinding *finding = report->worst->pdata[i];

    begin_sample_json(json, finding->sample);
    if (is_comparison) {
      burin_json_add_boolean(json, "close", !finding->is_faulty);
      burin_json_add_double(json, "sqnr_db", finding->sqnr);
      burin_json_add_double(json, "top1_agreement", finding->agreement);
    }
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  burin_json_begin_array(json, "failed");
  for (guint i = 0; i < report->failed->len; i++) {
    const BurinSampleFinding *finding = report->failed->pdata[i];

    begin_sample_json(json, finding->sample);
    burin_json_add_text(json, "error", finding->text);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
}

/* printf() pads by bytes, and the dash and the sign of infinity have three. */
static int
count_extra_bytes(const char *text)
{
  return (int)(strlen(text) - g_utf8_strlen(text, -1));
}

char *
burin_cli_dup_fidelity_cells(double sqnr, double agreement)
{
  g_autofree char *decibels = burin_format_sqnr(sqnr);
  g_autofree char *share = burin_format_agreement(agreement);

  return g_strdup_printf("%*s %*s", 10 + count_extra_bytes(decibels), decibels,
                         7 + count_extra_bytes(share), share);
}

void
burin_cli_print_worst_samples(const BurinSampleReport *report)
{
  g_autofree char *verdict = burin_sample_comparison_dup_verdict(report);

  burin_cli_print("\n");
  burin_cli_print_line("%s", verdict);
  burin_cli_print("  %10s %7s  %s\n", _("SQNR"), _("top-1"), _("the worst samples"));
  for (guint i = 0; i < report->worst->len; i++) {
    const BurinSampleFinding *finding = report->worst->pdata[i];
    g_autofree char *cells = burin_cli_dup_fidelity_cells(finding->sqnr, finding->agreement);
    g_autofree char *title = burin_sample_dup_title(finding->sample);

    burin_cli_print_line("%c %s  %s  (%s)", finding->is_faulty ? '!' : ' ', cells, title,
                         finding->text);
  }
}

typedef struct {
  BurinCli *cli;
  guint n_printed;
} SamplePrinter;

/* The number keeps any two apart, whatever becomes of their names. */
static char *
dup_file_name(const BurinSample *sample)
{
  if (sample->kind == BURIN_SAMPLE_LINE)
    return g_strdup_printf("line-%06u.npz", sample->number);

  g_autofree char *stem =
      g_utf8_make_valid(sample->name, strrchr(sample->name, '.') - sample->name);
  GString *name = g_string_new(NULL);

  g_string_printf(name, "%06u-", sample->number);
  for (const char *at = stem; *at != '\0' && name->len < MOST_BYTES_OF_NAME;
       at = g_utf8_next_char(at)) {
    gunichar letter = g_utf8_get_char(at);

    g_string_append_unichar(name, g_unichar_isalnum(letter) || letter == '-' ? letter : '_');
  }
  g_string_append(name, ".npz");
  return g_string_free(name, FALSE);
}

/* The document is printed piece by piece, since a tree of it would grow with the samples. */
static void
print_sample_json(SamplePrinter *self, const BurinSample *sample, GPtrArray *values,
                  const char *file)
{
  g_autoptr(JsonBuilder) json = json_builder_new();

  begin_sample_json(json, sample);
  if (file != NULL)
    burin_json_add_text(json, "file", file);
  burin_json_begin_object(json, "values");
  for (guint i = 0; i < values->len; i++) {
    const BurinNamedDatum *value = values->pdata[i];
    g_autoptr(BurinType) type = burin_datum_dup_type(value->datum);
    gint64 top = burin_datum_find_top_class(value->datum);
    BurinStats stats;

    burin_datum_compute_stats(value->datum, &stats);
    burin_json_begin_object(json, value->name);
    burin_cli_add_stats_json(json, type, &stats);
    if (top >= 0)
      burin_json_add_int(json, "top", top);
    json_builder_end_object(json);
  }
  json_builder_end_object(json);
  json_builder_end_object(json);

  g_autofree char *text = burin_json_to_string(json, FALSE);

  burin_cli_print("%s\n    %s", self->n_printed == 0 ? "{\n  \"results\" : [" : ",",
                  g_strchomp(text));
}

static gboolean
take_values(const BurinSampleFinding *finding, GPtrArray *values, gpointer data, GError **error)
{
  SamplePrinter *self = data;
  const char *folder = self->cli->output;
  g_autofree char *file = folder != NULL ? dup_file_name(finding->sample) : NULL;
  g_autofree char *path = folder != NULL ? g_build_filename(folder, file, NULL) : NULL;

  if (folder != NULL &&
      (!burin_cli_make_folder(folder, error) || !burin_npz_save(values, path, error)))
    return FALSE;
  /* On a terminal, the lines themselves show the progress. */
  if (isatty(STDOUT_FILENO))
    burin_cli_progress(NULL, 0);
  if (self->cli->json) {
    print_sample_json(self, finding->sample, values, file);
  } else {
    g_autofree char *title = burin_sample_dup_title(finding->sample);

    burin_cli_print_line("%s  %s", title, finding->text);
  }
  self->n_printed++;
  fflush(stdout);
  return TRUE;
}

static void
add_totals_json(JsonBuilder *json, GPtrArray *totals)
{
  burin_json_begin_object(json, "values");
  for (guint i = 0; i < totals->len; i++) {
    const BurinValueTotal *total = totals->pdata[i];

    burin_json_begin_object(json, total->name);
    burin_cli_add_stats_json(json, total->type, &total->stats);
    burin_json_add_int(json, "samples_with_nans", total->n_with_nan);
    burin_json_add_int(json, "samples_with_infinities", total->n_with_infinity);
    json_builder_end_object(json);
  }
  json_builder_end_object(json);
}

/* Closes what print_sample_json() has opened. There is either a report or a failure. */
static void
finish_json(const BurinSampleReport *report, GPtrArray *totals, const GError *failure)
{
  g_autoptr(JsonBuilder) json = json_builder_new();

  burin_json_begin_object(json, NULL);
  if (report != NULL) {
    add_totals_json(json, totals);
    burin_cli_add_samples_json(json, report, FALSE);
  } else {
    burin_json_add_text(json, "error", failure->message);
  }
  json_builder_end_object(json);

  g_autofree char *text = burin_json_to_string(json, TRUE);

  burin_cli_print("\n  ],%s", text + strlen("{"));
}

static void
print_totals(const BurinSampleReport *report, GPtrArray *totals)
{
  g_autofree char *extent = burin_sample_report_dup_extent(report);

  burin_cli_print("\n");
  burin_cli_print_line("%s", extent);
  for (guint i = 0; i < totals->len; i++) {
    const BurinValueTotal *total = totals->pdata[i];
    g_autofree char *text = burin_value_total_dup_text(total);

    burin_cli_print_line("%s: %s", total->name, text);
  }
}

static gboolean
lies_in(const char *path, const char *folder)
{
  g_autoptr(GFile) place = g_file_new_for_path(path);
  struct stat outer;
  struct stat inner;

  while (place != NULL && stat(folder, &outer) == 0) {
    g_autoptr(GFile) child = place;

    place = g_file_get_parent(child);
    if (stat(g_file_peek_path(child), &inner) == 0 && burin_status_same_file(&inner, &outer))
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_folder(const char *folder, const char *samples, GError **error)
{
  if (!burin_cli_is_folder(folder) && (g_file_test(folder, G_FILE_TEST_EXISTS) ||
                                       burin_path_get_sample_kind(folder) != BURIN_SAMPLE_NONE ||
                                       burin_path_has_extension(folder, ".pb")))
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("With --samples, -o takes a folder, which gets an .npz for each sample"));
  return !lies_in(folder, samples) ||
         burin_fail_with(
             error, BURIN_ERROR_USAGE,
             _("-o cannot lie in the folder of samples, where its files would count as samples"));
}

gboolean
burin_cli_run_samples(BurinCli *cli, BurinSampleRun run, const BurinInputSetup *setup,
                      GError **error)
{
  if (cli->output != NULL && !check_folder(cli->output, setup->samples, error))
    return FALSE;

  SamplePrinter printer = {.cli = cli};
  BurinSampleOptions options = burin_cli_make_sample_options(setup, cli->arguments[0]);
  g_autoptr(GPtrArray) totals = NULL;

  options.data = &printer;
  run.on_values = take_values;

  g_autoptr(BurinSampleReport) report = burin_run_samples(&run, &options, &totals, error);

  burin_cli_progress(NULL, 0);
  if (cli->json && printer.n_printed > 0)
    finish_json(report, totals, *error);
  else if (report != NULL)
    print_totals(report, totals);
  return report != NULL && report->failed->len == 0;
}
