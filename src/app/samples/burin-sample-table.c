/* Describes and orders the rows of samples, and gives the one that is activated to the debugger. */
#include "app/samples/burin-sample-table.h"

#include "compare/burin-fidelity.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum { SAMPLE, SQNR, AGREEMENT, DETAIL };
enum { RESULT = SAMPLE + 1 };

static void
describe_sample(const BurinSampleFinding *finding, BurinRowContent *content)
{
  const BurinSample *sample = finding->sample;
  gboolean is_line = sample->kind == BURIN_SAMPLE_LINE;

  content->icon = finding->has_failed  ? "dialog-error-symbolic"
                  : finding->is_faulty ? "dialog-warning-symbolic"
                                       : "object-select-symbolic";
  content->icon_class = finding->has_failed ? "error" : finding->is_faulty ? "warning" : "success";
  content->cells[SAMPLE] = g_strdup(sample->name);
  content->note = is_line ? g_strdup(sample->content) : NULL;
  content->tooltip = g_strjoin("\n", sample->content, finding->text, NULL);
  content->button = finding->setup != NULL ? _("Debug") : NULL;
}

static void
describe_run(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinSampleFinding *finding = record;

  describe_sample(finding, content);
  content->cells[RESULT] = g_strdup(finding->text);
}

static void
describe_comparison(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinSampleFinding *finding = record;

  describe_sample(finding, content);
  content->cells[SQNR] = burin_format_sqnr(finding->sqnr);
  content->cells[AGREEMENT] = burin_format_agreement(finding->agreement);
  content->cells[DETAIL] = g_strdup(finding->text);
}

static int
order_runs(gpointer first, gpointer second, guint column, gpointer data)
{
  const BurinSampleFinding *a = first;
  const BurinSampleFinding *b = second;

  return column == SAMPLE ? BURIN_ORDER(a->sample->number, b->sample->number)
                          : strverscmp(a->text, b->text);
}

/* A sample without figures sorts with the worst. */
static double
get_figure(const BurinSampleFinding *finding, guint column)
{
  double figure = column == SQNR ? finding->sqnr : finding->agreement;

  return isnan(figure) ? -INFINITY : figure;
}

static int
order_comparisons(gpointer first, gpointer second, guint column, gpointer data)
{
  if (column == SAMPLE || column == DETAIL)
    return order_runs(first, second, column, data);
  return BURIN_ORDER(get_figure(first, column), get_figure(second, column));
}

static void
debug_sample(BurinPanel *panel, const BurinSampleFinding *finding)
{
  if (finding->setup == NULL)
    return;

  BurinDocumentRun *run = burin_document_get_run(burin_panel_get_document(panel));
  BurinDebugger *debugger = burin_document_run_get_debugger(run);
  BurinInputSetup *setup = burin_debugger_get_setup(debugger);
  g_autoptr(BurinInputSetup) other = burin_input_setup_copy(finding->setup);
  BurinInputSetup before = *setup;

  /* The form for pictures goes on showing the present options, so they have to stay in force. */
  if (finding->sample->kind == BURIN_SAMPLE_PICTURE && g_strcmp0(setup->image, other->image) != 0)
    burin_document_toast(
        burin_panel_get_document(panel),
        _("The picture options have changed since the samples ran, so the values may differ."));
  g_free(other->image);
  other->image = g_strdup(setup->image);
  /* All the rest, since the sample's values also depend on the choices that the other inputs had.
   */
  *setup = *other;
  *other = before;
  burin_debugger_stop(debugger);
  burin_document_run_commit_inputs(run);
  burin_debugger_advance(burin_document_run_follow(run), BURIN_STEP_CONTINUE);
  gtk_widget_activate_action(GTK_WIDGET(panel), "page.panel", "s", "tensor");
}

void
burin_sample_table_bind(BurinTable *table, gpointer panel, gboolean is_comparison)
{
  burin_table_add_column(table, _("Sample"), is_comparison ? 0 : 32, FALSE);
  if (is_comparison) {
    burin_table_add_column(table, _("SQNR"), 8, TRUE);
    burin_table_add_column(table, _("Top-1"), 7, TRUE);
  }
  burin_table_add_column(table, _("Result"), 0, FALSE);
  burin_table_bind(table, is_comparison ? describe_comparison : describe_run,
                   is_comparison ? order_comparisons : order_runs, NULL);
  BURIN_FOLLOW(table, "activated", debug_sample, panel);
  BURIN_FOLLOW(table, "button-clicked", debug_sample, panel);
}

void
burin_sample_table_show(BurinTable *table, const BurinSampleReport *report)
{
  g_autoptr(GPtrArray) records = g_ptr_array_new();

  if (report != NULL) {
    g_ptr_array_extend(records, report->failed, NULL, NULL);
    g_ptr_array_extend(records, report->worst, NULL, NULL);
  }
  burin_table_set_records(table, records);
}
