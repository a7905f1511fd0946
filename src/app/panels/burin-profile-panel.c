#include "app/panels/burin-run-control.h"

#include "analysis/burin-node-scope.h"
#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-chart-view.h"
#include "charts/burin-run-charts.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define BURIN_TYPE_PROFILE_PANEL (burin_profile_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinProfilePanel, burin_profile_panel, BURIN, PROFILE_PANEL, GtkBox)

/* In the order of the list in the template; a table follows for each grouping. */
enum { OPERATORS, NODES, SCOPES, TIMELINE, FIRST_TABLE };
enum { NAME, OPERATOR, TIME, CALLS, SPEED, N_COLUMNS };

static const BurinColumn columns[N_COLUMNS] = {{0}, {20}, {16, TRUE}, {10, TRUE}, {10, TRUE}};
static const char *const headings[N_COLUMNS] = {N_("Name"), N_("Operator"), N_("Time"), N_("Calls"),
                                                N_("GFLOP/s")};

struct _BurinProfilePanel {
  GtkBox parent_instance;
  GtkSpinButton *repeat;
  GtkDropDown *mode;
  GtkToggleButton *heat;
  GtkMenuButton *export;
  GtkWidget *tools, *summary_window, *chart_window;
  GtkLabel *summary;
  GtkGrid *figures;
  GtkStack *stack;
  GtkBox *table, *header;
  BurinChartView *chart;

  BurinRunControl *control;
  BurinProfile *profile; /* that is on show */
  guint64 state;         /* of the model that it was made of */
  BurinRows *list;
  GPtrArray *sorted;
  GtkWidget *sorters[N_COLUMNS];
  int sort_column;
  gboolean rises, is_picking;
};

G_DEFINE_FINAL_TYPE(BurinProfilePanel, burin_profile_panel, GTK_TYPE_BOX)

static double
get_amount(const BurinProfileRow *row, int column)
{
  return column == TIME    ? row->time
         : column == CALLS ? row->calls
                           : row->operations / MAX(row->time, 1e-9) / 1e6;
}

static int
compare_rows(gconstpointer a, gconstpointer b, gpointer data)
{
  BurinProfilePanel *self = data;
  const BurinProfileRow *first = *(BurinProfileRow *const *)a,
                        *second = *(BurinProfileRow *const *)b;
  double gap = self->sort_column == NAME ? strverscmp(first->name, second->name)
               : self->sort_column == OPERATOR
                   ? g_strcmp0(first->op_type, second->op_type)
                   : get_amount(first, self->sort_column) - get_amount(second, self->sort_column);
  return ((gap > 0) - (gap < 0)) * (self->rises ? 1 : -1);
}

static void
fill_row(gpointer data, guint position, BurinRowContent *content)
{
  BurinProfilePanel *self = data;
  const BurinProfileRow *row = self->sorted->pdata[position];
  g_autofree char *time = burin_format_time(row->time);
  content->cells[NAME] = g_strdup(row->name);
  content->note = row->node_id == 0 ? g_strdup(_("matches no node")) : NULL;
  content->cells[OPERATOR] = g_strdup(row->op_type != NULL ? row->op_type : "");
  content->cells[TIME] =
      g_strdup_printf("%s  %4.1f%%", time, 100 * row->time / MAX(self->profile->node_time, 1e-12));
  content->cells[CALLS] = g_strdup_printf("%g", row->calls);
  content->cells[SPEED] =
      g_strdup_printf(row->operations > 0 ? "%.1f" : "", get_amount(row, SPEED));
  content->tooltip = burin_profile_row_dup_tip(self->profile, row);
}

static gboolean
shows_scopes(BurinProfilePanel *self)
{
  guint mode = gtk_drop_down_get_selected(self->mode);
  return mode == SCOPES || mode == FIRST_TABLE + BURIN_BY_SCOPE;
}

static void
show_selection(BurinProfilePanel *self)
{
  if (self->control == NULL || self->is_picking)
    return;
  gpointer selected =
      shows_scopes(self) ? NULL : burin_document_get_selected(self->control->document, 0);
  gint64 id = selected != NULL ? (gint64)burin_object_get_id(selected) : -1;
  int position = burin_rows_get_selected(self->list);
  burin_chart_view_select(self->chart, id);
  if (position >= 0 && ((BurinProfileRow *)self->sorted->pdata[position])->node_id == id)
    return;
  for (position = (int)self->sorted->len - 1; position >= 0; position--)
    if (((BurinProfileRow *)self->sorted->pdata[position])->node_id == id)
      break;
  burin_rows_select(self->list, position);
}

static void
show_profile(BurinProfilePanel *self)
{
  if (self->control == NULL)
    return;
  BurinProfile *profile = self->profile;
  guint mode = gtk_drop_down_get_selected(self->mode);
  g_ptr_array_set_size(self->sorted, 0);
  if (profile != NULL && mode >= FIRST_TABLE)
    g_ptr_array_extend(self->sorted, profile->rows[mode - FIRST_TABLE], NULL, NULL);
  g_ptr_array_sort_with_data(self->sorted, compare_rows, self);
  burin_rows_set_count(self->list, self->sorted->len);
  for (int column = 0; column < N_COLUMNS; column++) {
    const char *arrow = column != self->sort_column ? "" : self->rises ? " ↑" : " ↓";
    g_autofree char *label = g_strconcat(_(headings[column]), arrow, NULL);
    gtk_inscription_set_text(GTK_INSCRIPTION(self->sorters[column]), label);
  }

  gtk_widget_set_sensitive(self->tools, profile != NULL);
  gtk_widget_set_visible(self->summary_window, profile != NULL);
  gtk_stack_set_visible_child(self->stack, profile == NULL
                                               ? gtk_widget_get_first_child(GTK_WIDGET(self->stack))
                                           : mode >= FIRST_TABLE ? GTK_WIDGET(self->table)
                                                                 : self->chart_window);
  if (profile == NULL)
    burin_chart_view_take(self->chart, NULL);
  else if (mode == TIMELINE)
    burin_chart_view_take(self->chart, burin_timeline_new(profile));
  else if (mode == NODES || mode == SCOPES)
    burin_chart_view_take(
        self->chart,
        burin_slowest_chart_new(profile, mode == NODES ? BURIN_BY_NODE : BURIN_BY_SCOPE));
  else
    burin_chart_view_take(self->chart, burin_operator_chart_new(profile));
  show_selection(self);
}

static void
show_figures(BurinProfilePanel *self)
{
  const BurinTiming *timing = &self->profile->timing;
  const struct {
    const char *title;
    double amount;
    gboolean is_count;
  } figures[] = {
      {_("Average"), timing->average},     {_("Minimum"), timing->minimum},
      {_("Median"), timing->median},       {_("Maximum"), timing->maximum},
      {_("Deviation"), timing->deviation}, {_("Warm-up"), self->profile->warm_up},
      {_("Repeat"), timing->repeat, TRUE}, {_("Number"), timing->number, TRUE},
  };
  while (gtk_widget_get_first_child(GTK_WIDGET(self->figures)) != NULL)
    gtk_grid_remove_row(self->figures, 0);
  for (int i = 0; i < (int)G_N_ELEMENTS(figures); i++) {
    g_autofree char *text = isnan(figures[i].amount) ? g_strdup("–")
                            : figures[i].is_count    ? g_strdup_printf("%.0f", figures[i].amount)
                                                     : burin_format_time(figures[i].amount);
    GtkWidget *cells[] = {burin_label_new(figures[i].title, "dim-label"),
                          burin_label_new(text, "numeric")};
    for (int j = 0; j < 2; j++) {
      gtk_label_set_wrap(GTK_LABEL(cells[j]), FALSE);
      gtk_grid_attach(self->figures, cells[j], i % 2 * 2 + j, i / 2, 1, 1);
    }
  }
}

static void
update(BurinProfilePanel *self)
{
  if (self->control == NULL)
    return;
  BurinProfile *profile = self->control->profile;
  gtk_toggle_button_set_active(self->heat, g_str_equal(self->control->colouring, "time"));
  if (profile != self->profile) {
    g_autoptr(BurinProfile) old = self->profile;
    self->profile = profile != NULL ? burin_profile_ref(profile) : NULL;
    show_profile(self);
    if (profile != NULL)
      show_figures(self);
  }
  if (profile == NULL)
    return;
  gboolean is_old =
      self->state != burin_model_get_state(burin_document_get_model(self->control->document));
  g_autofree char *summary = burin_profile_dup_conditions(profile);
  g_autofree char *text =
      g_strconcat(is_old ? _("The model has been edited since.\n") : "", summary, NULL);
  gtk_label_set_text(self->summary, text);
}

static void
on_heat_toggled(BurinProfilePanel *self)
{
  gboolean is_on = gtk_toggle_button_get_active(self->heat);
  if (self->control != NULL && is_on != g_str_equal(self->control->colouring, "time"))
    burin_run_control_set_colouring(self->control, is_on ? "time" : "none");
}

static gboolean
lies_in_scope(BurinNode *node, const char *path)
{
  g_auto(GStrv) parts = burin_node_dup_scope(node);
  g_autofree char *own = g_strjoinv("/", parts);
  return g_str_has_prefix(own, path) && strchr("/", own[strlen(path)]) != NULL;
}

/* The canvas tidies scopes, so it may have no box for this one. Then its nodes are selected. */
static void
select_scope(BurinDocument *document, const BurinProfileRow *row)
{
  BurinNode *slowest = burin_model_lookup(burin_document_get_model(document), row->node_id);
  if (slowest == NULL)
    return;
  BurinScope *scope =
      burin_scopes_get_root(burin_document_get_scopes(document, burin_node_get_graph(slowest)));
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < scope->nodes->len; i++) {
    BurinNode *node = scope->nodes->pdata[i];
    if (!burin_node_is_mere_constant(node) && lies_in_scope(node, row->name)) {
      g_array_append_vals(ids, &(guint){burin_object_get_id(node)}, 1);
      g_hash_table_add(members, node);
    }
  }
  for (guint i = 0; ids->len > 0 && i < scope->children->len;) {
    BurinScope *child = scope->children->pdata[i++];
    guint n_inside = 0;
    for (guint j = 0; j < child->nodes->len; j++)
      n_inside += g_hash_table_contains(members, child->nodes->pdata[j]);
    if (n_inside == ids->len) {
      scope = child;
      i = 0;
    }
  }
  if (scope->parent != NULL && 2 * ids->len > scope->n_boxes)
    burin_document_select_scope(document, scope->key);
  else
    burin_document_select_many(document, (const guint *)ids->data, ids->len);
  burin_document_reveal_selection(document);
}

static void
pick(BurinProfilePanel *self, const BurinProfileRow *row)
{
  self->is_picking = TRUE;
  if (shows_scopes(self))
    select_scope(self->control->document, row);
  else
    burin_run_control_reveal(self->control, row->node_id);
  self->is_picking = FALSE;
}

static void
on_chart_picked(BurinProfilePanel *self, gint64 target)
{
  if (shows_scopes(self))
    pick(self, self->profile->rows[BURIN_BY_SCOPE]->pdata[target]);
  else
    burin_run_control_reveal(self->control, target);
  burin_chart_view_select(self->chart, target);
}

static void
on_row_picked(BurinProfilePanel *self, guint position)
{
  pick(self, self->sorted->pdata[position]);
}

static void
on_sort(BurinProfilePanel *self, GtkButton *button)
{
  int column = 0;
  while (self->sorters[column] != gtk_button_get_child(button))
    column++;
  self->rises = column == self->sort_column ? !self->rises : !columns[column].numeric;
  self->sort_column = column;
  show_profile(self);
}

typedef struct {
  BurinProfilePanel *panel; /* weak */
  BurinModel *model, *snapshot;
  guint64 state;
  BurinInputSetup *setup;
  guint repeat;
  char *path; /* to import, or NULL to measure */
  BurinProfile *profile;
} Job;

static void
job_free(gpointer data)
{
  Job *job = data;
  g_clear_weak_pointer(&job->panel);
  g_object_unref(job->model);
  g_object_unref(job->snapshot);
  burin_input_setup_free(job->setup);
  g_free(job->path);
  g_clear_pointer(&job->profile, burin_profile_unref);
  g_free(job);
}

static void
report_progress(double fraction, gpointer handle)
{
  burin_job_set_progress(handle, fraction);
}

static gboolean
make_profile(BurinJob *handle, gpointer data, GError **error)
{
  Job *job = data;
  if (job->path != NULL)
    return (job->profile = burin_profile_import(job->snapshot, job->path, error)) != NULL;
  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(job->setup, job->snapshot);
  BurinProfileOptions options = {job->repeat,     0,     0, burin_job_get_cancellable(handle),
                                 report_progress, handle};
  return burin_inputs_check(inputs, error) &&
         (job->profile = burin_profile_measure(job->snapshot, inputs, &options, error)) != NULL;
}

static void
on_profile_made(BurinDocument *document, gpointer data, const GError *error)
{
  Job *job = data;
  if (job->panel == NULL || burin_document_get_model(document) != job->model ||
      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (error != NULL) {
    burin_show_error(GTK_WIDGET(job->panel), _("No Profile"), error->message);
    return;
  }
  BurinRunControl *control = job->panel->control;
  g_clear_pointer(&control->profile, burin_profile_unref);
  control->profile = g_steal_pointer(&job->profile);
  job->panel->state = job->state;
  burin_run_control_update(control);
}

static void
start(GtkWidget *panel, const char *path, gpointer data)
{
  BurinProfilePanel *self = BURIN_PROFILE_PANEL(panel);
  BurinModel *model = burin_document_get_model(self->control->document);
  Job *job = g_new(Job, 1);
  *job = (Job){NULL,
               g_object_ref(model),
               burin_model_snapshot(model),
               burin_model_get_state(model),
               burin_input_setup_copy(burin_debugger_get_setup(self->control->debugger)),
               gtk_spin_button_get_value_as_int(self->repeat),
               g_strdup(path)};
  g_set_weak_pointer(&job->panel, self);
  /* A run beside it would take half of the machine. */
  burin_debugger_pause(self->control->debugger);
  burin_document_run_job(self->control->document, path != NULL ? _("Importing") : _("Measuring"),
                         make_profile, on_profile_made, job, job_free);
}

static void
on_measure(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  start(burin_page_show_panel(page, "profile"), NULL, NULL);
}

static void
on_import(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_choose_file(burin_page_show_panel(page, "profile"), _("Import ONNX Runtime’s Profile"),
                    "*.json", NULL, start, NULL, NULL);
}

static void
on_path_chosen(GtkWidget *panel, const char *path, gpointer is_trace)
{
  BurinProfile *profile = BURIN_PROFILE_PANEL(panel)->profile;
  g_autoptr(GError) error = NULL;
  if (profile == NULL)
    return;
  (is_trace ? burin_profile_save_trace : burin_profile_save_table)(profile, path, &error);
  burin_report_export(panel, path, error);
}

static void
on_export(GtkWidget *panel, const char *action, GVariant *parameter)
{
  BurinProfilePanel *self = BURIN_PROFILE_PANEL(panel);
  gboolean is_chart = g_str_has_suffix(action, "chart"),
           is_trace = g_str_has_suffix(action, "trace");
  g_autofree char *path =
      burin_page_dup_suggested_path(self->control->page, is_chart   ? "-profile.png"
                                                         : is_trace ? "-trace.json"
                                                                    : "-profile.csv");
  if (is_chart)
    burin_chart_view_export(self->chart, path);
  else
    burin_choose_file(panel, _("Export the Profile"), is_trace ? "*.json" : "*.csv;*.json", path,
                      on_path_chosen, GINT_TO_POINTER(is_trace), NULL);
}

static GtkWidget *
make_panel(BurinPage *page, gpointer control)
{
  BurinProfilePanel *self = g_object_new(BURIN_TYPE_PROFILE_PANEL, NULL);
  self->control = g_object_ref(control);
  BURIN_FOLLOW(control, "changed", update, self);
  BURIN_FOLLOW(self->control->document, "changed", update, self);
  BURIN_FOLLOW(self->control->document, "selection-changed", show_selection, self);
  return GTK_WIDGET(self);
}

void
burin_profile_panel_attach(BurinRunControl *control)
{
  static const GActionEntry entries[] = {{"profile", on_measure}, {"import-profile", on_import}};
  static const BurinActionInfo infos[] = {{"run.profile", N_("Profile"), "<Control>F5"},
                                          {"run.import-profile", N_("Import a Profile…")}};
  burin_actions_describe(N_("Running"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(control->page, "run", entries, G_N_ELEMENTS(entries), control->page);
  burin_page_add_panel(control->page, "profile", _("Profile"), make_panel, control);
}

static void
burin_profile_panel_dispose(GObject *object)
{
  g_clear_object(&BURIN_PROFILE_PANEL(object)->control);
  G_OBJECT_CLASS(burin_profile_panel_parent_class)->dispose(object);
}

static void
burin_profile_panel_finalize(GObject *object)
{
  g_clear_pointer(&BURIN_PROFILE_PANEL(object)->profile, burin_profile_unref);
  g_ptr_array_unref(BURIN_PROFILE_PANEL(object)->sorted);
  G_OBJECT_CLASS(burin_profile_panel_parent_class)->finalize(object);
}

static void
burin_profile_panel_class_init(BurinProfilePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = burin_profile_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_profile_panel_finalize;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/burin/Burin/panels/profile-panel.ui");
  BURIN_BIND(klass, BurinProfilePanel, repeat);
  BURIN_BIND(klass, BurinProfilePanel, mode);
  BURIN_BIND(klass, BurinProfilePanel, heat);
  BURIN_BIND(klass, BurinProfilePanel, export);
  BURIN_BIND(klass, BurinProfilePanel, tools);
  BURIN_BIND(klass, BurinProfilePanel, summary_window);
  BURIN_BIND(klass, BurinProfilePanel, chart_window);
  BURIN_BIND(klass, BurinProfilePanel, summary);
  BURIN_BIND(klass, BurinProfilePanel, figures);
  BURIN_BIND(klass, BurinProfilePanel, stack);
  BURIN_BIND(klass, BurinProfilePanel, table);
  BURIN_BIND(klass, BurinProfilePanel, header);
  BURIN_BIND(klass, BurinProfilePanel, chart);
  BURIN_BIND_CALLBACK(klass, show_profile);
  BURIN_BIND_CALLBACK(klass, on_heat_toggled);
  BURIN_BIND_CALLBACK(klass, on_chart_picked);
  gtk_widget_class_install_action(widget_class, "profile.export-chart", NULL, on_export);
  gtk_widget_class_install_action(widget_class, "profile.export-table", NULL, on_export);
  gtk_widget_class_install_action(widget_class, "profile.export-trace", NULL, on_export);
}

static void
burin_profile_panel_init(BurinProfilePanel *self)
{
  self->sorted = g_ptr_array_new();
  self->sort_column = TIME;
  gtk_widget_init_template(GTK_WIDGET(self));
  self->list = burin_rows_new(_("Profile"), columns, N_COLUMNS, fill_row, self);
  gtk_widget_set_name(GTK_WIDGET(self->list), "profile-table");
  gtk_box_append(self->table, GTK_WIDGET(self->list));
  BURIN_FOLLOW(self->list, "picked", on_row_picked, self);

  for (int column = 0; column < N_COLUMNS; column++) {
    self->sorters[column] = g_object_new(GTK_TYPE_INSCRIPTION, "nat-chars", columns[column].width,
                                         "xalign", columns[column].numeric ? 1.0 : 0.0, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "name", headings[column], "has-frame", FALSE, "hexpand",
                     column == NAME, "child", self->sorters[column], NULL);
    gtk_widget_add_css_class(button, "figure");
    burin_set_accessible_name(button, _(headings[column]));
    BURIN_FOLLOW(button, "clicked", on_sort, self);
    gtk_box_append(self->header, button);
  }

  g_autoptr(GMenu) menu = g_menu_new();
  g_menu_append(menu, _("Chart as PNG or SVG…"), "profile.export-chart");
  g_menu_append(menu, _("Table as CSV or JSON…"), "profile.export-table");
  g_menu_append(menu, _("Timeline as Chrome Trace…"), "profile.export-trace");
  gtk_menu_button_set_menu_model(self->export, G_MENU_MODEL(menu));
}
