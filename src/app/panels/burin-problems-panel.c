#include "app/shell/burin-page-editing.h"
#include "app/widgets/burin-rows.h"
#include "app/editing/burin-script.h"

#include <glib/gi18n-lib.h>

static const BurinProblem *
get_problem(BurinPage *page, guint position)
{
  BurinAnalysis *analysis = burin_document_get_analysis(burin_page_get_document(page));

  return position < burin_analysis_get_n_problems(analysis)
             ? burin_analysis_get_problem(analysis, position)
             : NULL;
}

static void
fill_row(gpointer page, guint position, BurinRowContent *content)
{
  const BurinProblem *problem = get_problem(page, position);

  if (problem == NULL)
    return;

  gboolean is_error = problem->severity == BURIN_SEVERITY_ERROR;

  content->icon = is_error ? "dialog-error-symbolic" : "dialog-warning-symbolic";
  content->icon_class = is_error ? "error" : "warning";
  content->cells[0] = g_strdup(is_error ? _("Error") : _("Warning"));
  content->cells[1] = g_strdup(problem->place);
  content->cells[2] = g_strdup(problem->message);
  content->tooltip = g_strconcat(problem->place, "\n", problem->message, NULL);
  content->button = problem->fix != NULL ? problem->fix_label : NULL;
}

static void
go_to_problem(BurinPage *page, guint position)
{
  const BurinProblem *problem = get_problem(page, position);

  if (problem != NULL)
    burin_document_reveal(burin_page_get_document(page),
                          problem->node_id != 0 ? problem->node_id : problem->object_id);
}

static void
fix_problem(BurinPage *page, guint position)
{
  const BurinProblem *problem = get_problem(page, position);
  g_autofree char *fix = problem != NULL ? g_strdup(problem->fix) : NULL;

  if (fix != NULL)
    burin_script_try(page, fix);
}

static void
update_rows(BurinDocument *document, BurinRows *rows)
{
  burin_rows_select(rows, -1);
  burin_rows_set_count(rows, burin_analysis_get_n_problems(burin_document_get_analysis(document)));
}

static GtkWidget *
make_panel(BurinPage *page, gpointer data)
{
  static const BurinColumn columns[] = {{10}, {32}, {0}};
  BurinRows *rows = burin_rows_new(_("Problems"), columns, G_N_ELEMENTS(columns), fill_row, page);

  gtk_widget_set_name(GTK_WIDGET(rows), "problems");
  burin_rows_set_placeholder(rows, _("No problems"));
  g_signal_connect_swapped(rows, "picked", G_CALLBACK(go_to_problem), page);
  g_signal_connect_swapped(rows, "activated", G_CALLBACK(go_to_problem), page);
  g_signal_connect_swapped(rows, "button-clicked", G_CALLBACK(fix_problem), page);
  g_signal_connect_object(burin_page_get_document(page), "analysed", G_CALLBACK(update_rows), rows,
                          0);
  update_rows(burin_page_get_document(page), rows);
  return GTK_WIDGET(rows);
}

static void
update_title(BurinPage *page)
{
  BurinAnalysis *analysis = burin_document_get_analysis(burin_page_get_document(page));
  guint errors = burin_analysis_get_n_errors(analysis);
  guint warnings = burin_analysis_get_n_problems(analysis) - errors;
  g_autofree char *title =
      errors > 0
          ? g_strdup_printf(ngettext("Problems: %u error", "Problems: %u errors", errors), errors)
      : warnings > 0
          ? g_strdup_printf(ngettext("Problems: %u warning", "Problems: %u warnings", warnings),
                            warnings)
          : g_strdup(_("Problems"));

  burin_page_set_panel_title(page, "problems", title, errors > 0);
}

void
burin_problems_attach(BurinPage *page)
{
  static const BurinActionInfo infos[] = {
      {"page.panel::problems", N_("Problems"), "<Control><Shift>m"}};

  burin_actions_describe(N_("Panels"), infos, G_N_ELEMENTS(infos));
  burin_page_add_panel(page, "problems", _("Problems"), make_panel, NULL);
  g_signal_connect_object(burin_page_get_document(page), "analysed", G_CALLBACK(update_title), page,
                          G_CONNECT_SWAPPED);
  update_title(page);
}
