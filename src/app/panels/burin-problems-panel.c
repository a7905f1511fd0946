/* Lists the problems of the latest analysis, goes to the one that is picked, and applies fixes. */
#include "app/panels/burin-problems-panel.h"

#include "app/widgets/burin-table.h"

#include <glib/gi18n-lib.h>

enum { COLUMN_SEVERITY, COLUMN_PLACE, COLUMN_MESSAGE };

struct _BurinProblemsPanel {
  BurinPanel parent_instance;

  BurinAnalysis *analysis; /* owns the table's records */
  BurinTable *table;
};

G_DEFINE_FINAL_TYPE(BurinProblemsPanel, burin_problems_panel, BURIN_TYPE_PANEL)

char *
burin_problems_panel_dup_title(BurinAnalysis *analysis)
{
  guint errors = burin_analysis_get_n_errors(analysis);
  guint warnings = burin_analysis_get_n_problems(analysis) - errors;

  if (errors > 0)
    return g_strdup_printf(ngettext("Problems: %u error", "Problems: %u errors", errors), errors);
  if (warnings > 0)
    return g_strdup_printf(ngettext("Problems: %u warning", "Problems: %u warnings", warnings),
                           warnings);
  return g_strdup(_("Problems"));
}

static gboolean
is_error(const BurinProblem *problem)
{
  return problem->severity == BURIN_SEVERITY_ERROR;
}

static void
describe_problem(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinProblem *problem = record;

  content->icon = is_error(problem) ? "dialog-error-symbolic" : "dialog-warning-symbolic";
  content->icon_class = is_error(problem) ? "error" : "warning";
  content->cells[COLUMN_SEVERITY] = g_strdup(is_error(problem) ? _("Error") : _("Warning"));
  content->cells[COLUMN_PLACE] = g_strdup(problem->place);
  content->cells[COLUMN_MESSAGE] = g_strdup(problem->message);
  content->tooltip = g_strconcat(problem->place, "\n", problem->message, NULL);
  content->button = problem->fix != NULL ? problem->fix_label : NULL;
}

static int
order_problems(gpointer first, gpointer second, guint column, gpointer data)
{
  const BurinProblem *a = first;
  const BurinProblem *b = second;

  if (column == COLUMN_SEVERITY)
    return BURIN_ORDER(is_error(b), is_error(a));
  if (column == COLUMN_PLACE)
    return strverscmp(a->place, b->place);
  return strverscmp(a->message, b->message);
}

static void
go_to_problem(BurinProblemsPanel *self, const BurinProblem *problem)
{
  burin_document_reveal(burin_panel_get_document(self),
                        problem->node_id != 0 ? problem->node_id : problem->object_id);
}

static void
fix_problem(BurinProblemsPanel *self, const BurinProblem *problem)
{
  if (problem->fix == NULL)
    return;

  g_autoptr(BurinCommand) command = burin_command_new_script(problem->fix);

  burin_document_edit(burin_panel_get_document(self), command);
}

static void
refresh(BurinProblemsPanel *self)
{
  BurinAnalysis *analysis =
      burin_analysis_ref(burin_document_get_analysis(burin_panel_get_document(self)));
  g_autoptr(GPtrArray) problems = g_ptr_array_new();

  for (guint i = 0; i < burin_analysis_get_n_problems(analysis); i++)
    g_ptr_array_add(problems, (gpointer)burin_analysis_get_problem(analysis, i));
  burin_table_select(self->table, -1);
  burin_table_set_records(self->table, problems);
  gtk_widget_set_visible(GTK_WIDGET(self->table), problems->len > 0);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  self->analysis = analysis;
}

static void
burin_problems_panel_finalize(GObject *object)
{
  burin_analysis_unref(BURIN_PROBLEMS_PANEL(object)->analysis);
  G_OBJECT_CLASS(burin_problems_panel_parent_class)->finalize(object);
}

static void
burin_problems_panel_constructed(GObject *object)
{
  BurinProblemsPanel *self = BURIN_PROBLEMS_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_problems_panel_parent_class)->constructed(object);
  BURIN_FOLLOW(document, "analysed", refresh, self);
  refresh(self);
}

static void
burin_problems_panel_class_init(BurinProblemsPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_problems_panel_constructed;
  G_OBJECT_CLASS(klass)->finalize = burin_problems_panel_finalize;
  BURIN_SET_TEMPLATE(klass, "panels/problems-panel.ui");
  BURIN_BIND(klass, BurinProblemsPanel, table);
  BURIN_BIND_CALLBACK(klass, go_to_problem);
  BURIN_BIND_CALLBACK(klass, fix_problem);
}

static void
burin_problems_panel_init(BurinProblemsPanel *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->table, describe_problem, order_problems, NULL);
}
