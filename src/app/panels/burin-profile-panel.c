/* Shows the document's profile as a chart or a table, follows the selection, and exports both. */
#include "app/panels/burin-profile-panel.h"

#include "analysis/burin-node-scope.h"
#include "app/panels/burin-profile-tables.h"
#include "app/widgets/burin-chart-view.h"
#include "app/widgets/burin-file-export.h"
#include "app/running/burin-runtime-button.h"
#include "charts/burin-run-charts.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* In the order of the list in the template. Each grouping has a table, and one of changes. */
enum {
  OPERATORS,
  NODES,
  SCOPES,
  TIMELINE,
  FIRST_TABLE,
  FIRST_CHANGES = FIRST_TABLE + BURIN_N_GROUPINGS
};

struct _BurinProfilePanel {
  BurinPanel parent_instance;

  AdwBin *runtime;
  GtkSpinButton *repeat;
  GtkWidget *generation;
  GtkSpinButton *n_tokens;
  GtkDropDown *pass;
  GtkDropDown *mode;
  GtkToggleButton *heat;
  GtkWidget *results;
  GtkWidget *chart_window;
  GtkLabel *slowest;
  GtkLabel *summary;
  GtkGrid *figures;
  GtkStack *stack;
  BurinTable *table;
  BurinTable *changes;
  BurinChartView *chart;

  BurinDocumentRun *run;              /* NULL while the panel is being built or taken apart */
  BurinProfile *profile;              /* that is on show */
  BurinProfileDifference *difference; /* from the baseline, or NULL */
  gboolean is_picking;
};

G_DEFINE_FINAL_TYPE(BurinProfilePanel, burin_profile_panel, BURIN_TYPE_PANEL)

static gboolean
shows_scopes(BurinProfilePanel *self)
{
  guint mode = gtk_drop_down_get_selected(self->mode);

  return mode == SCOPES || mode == FIRST_TABLE + BURIN_BY_SCOPE ||
         mode == FIRST_CHANGES + BURIN_BY_SCOPE;
}

/* Those of the table, or NULL while something else is on show. */
static GPtrArray *
get_rows(BurinProfilePanel *self)
{
  guint mode = gtk_drop_down_get_selected(self->mode);

  return self->profile != NULL && mode >= FIRST_TABLE && mode < FIRST_CHANGES
             ? self->profile->rows[mode - FIRST_TABLE]
             : NULL;
}

static gboolean
stands_for(const BurinProfileRow *row, gint64 node_id)
{
  for (guint i = 0; i < row->node_ids->len; i++)
    if (g_array_index(row->node_ids, guint, i) == node_id)
      return TRUE;
  return row->node_id == node_id;
}

static const BurinProfileRow *
find_row(GPtrArray *rows, gint64 node_id)
{
  for (guint i = 0; rows != NULL && i < rows->len; i++) {
    const BurinProfileRow *row = rows->pdata[i];

    if (row->role == BURIN_ROLE_WORK && stands_for(row, node_id))
      return row;
  }
  return NULL;
}

static void
show_selection(BurinProfilePanel *self)
{
  if (self->is_picking)
    return;

  gpointer selected = burin_document_get_selected(burin_panel_get_document(self), 0);
  gint64 id = selected != NULL && !shows_scopes(self) ? (gint64)burin_object_get_id(selected) : -1;
  const BurinProfileRow *current = burin_table_get_selected_record(self->table);
  const BurinProfileRow *group =
      self->profile != NULL ? find_row(self->profile->rows[BURIN_BY_NODE], id) : NULL;

  burin_chart_view_select(self->chart, group != NULL ? group->node_id : id);
  if (current == NULL || !stands_for(current, id))
    burin_table_select_record(self->table, find_row(get_rows(self), id));
}

/* While a table is on show, the chart to export is that of the operators. */
static BurinChart *
make_chart(BurinProfilePanel *self)
{
  switch (gtk_drop_down_get_selected(self->mode)) {
  case TIMELINE:
    return burin_timeline_new(self->profile);
  case NODES:
    return burin_slowest_chart_new(self->profile, BURIN_BY_NODE);
  case SCOPES:
    return burin_slowest_chart_new(self->profile, BURIN_BY_SCOPE);
  default:
    return burin_operator_chart_new(self->profile);
  }
}

static void
show_profile(BurinProfilePanel *self)
{
  if (self->run == NULL)
    return;

  guint mode = gtk_drop_down_get_selected(self->mode);

  burin_table_set_records(self->changes, self->difference != NULL && mode >= FIRST_CHANGES
                                             ? self->difference->changes[mode - FIRST_CHANGES]
                                             : NULL);
  burin_table_set_records(self->table, get_rows(self));
  burin_chart_view_take(self->chart, self->profile != NULL ? make_chart(self) : NULL);
  gtk_widget_set_visible(self->results, self->profile != NULL);
  if (mode >= FIRST_CHANGES)
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->changes));
  else if (get_rows(self) != NULL)
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->table));
  else
    gtk_stack_set_visible_child(self->stack, self->chart_window);
  show_selection(self);
}

static char *
format_figure(double amount, gboolean is_count)
{
  if (isnan(amount))
    return g_strdup("–");
  return is_count ? g_strdup_printf("%.0f", amount) : burin_format_time(amount);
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
    g_autofree char *text = format_figure(figures[i].amount, figures[i].is_count);
    GtkWidget *cells[] = {burin_label_new(figures[i].title, "dim-label"),
                          burin_label_new(text, "numeric")};
    for (int j = 0; j < 2; j++) {
      gtk_label_set_wrap(GTK_LABEL(cells[j]), FALSE);
      gtk_grid_attach(self->figures, cells[j], i % 2 * 2 + j, i / 2, 1, 1);
    }
  }
}

static gboolean
colours_by_time(BurinProfilePanel *self)
{
  return g_str_equal(burin_document_run_get_colouring(self->run), "time");
}

static void
show_summary(BurinProfilePanel *self)
{
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *conditions = burin_profile_dup_conditions(self->profile);

  if (burin_document_run_is_profile_outdated(self->run))
    g_string_append(text, _("The model has been edited since.\n"));
  for (guint i = 0; i < self->profile->notices->len; i++)
    g_string_append_printf(text, "%s\n", (char *)self->profile->notices->pdata[i]);
  if (self->difference != NULL) {
    g_autofree char *verdict = burin_profile_difference_dup_verdict(self->difference);
    g_string_append_printf(text, "%s\n", verdict);
  }
  gtk_label_set_text(self->summary, g_string_append(text, conditions)->str);
}

static void
show_slowest(BurinProfilePanel *self)
{
  GPtrArray *rows = self->profile->rows[BURIN_BY_NODE];
  const BurinProfileRow *slowest = rows->len > 0 ? rows->pdata[0] : NULL;

  gtk_widget_set_visible(GTK_WIDGET(self->slowest), slowest != NULL);
  if (slowest == NULL)
    return;

  g_autofree char *time = burin_format_time(slowest->time);
  g_autofree char *speed = burin_profile_dup_token_speed(self->profile);
  g_autofree char *node =
      g_strdup_printf(_("Slowest: %s (%s), %s"), slowest->title, slowest->op_type, time);
  g_autofree char *text = speed != NULL ? g_strconcat(speed, "\n", node, NULL) : g_strdup(node);

  burin_label_set_plain(self->slowest, text);
}

static void
enable_actions(BurinProfilePanel *self)
{
  static const char *const need_profile[] = {"keep-baseline", "load-baseline", "export-chart",
                                             "export-table", "export-trace"};

  for (gsize i = 0; i < G_N_ELEMENTS(need_profile); i++)
    burin_panel_enable(self, need_profile[i], self->profile != NULL);
  burin_panel_enable(self, "forget-baseline", self->difference != NULL);
}

static void
update(BurinProfilePanel *self)
{
  BurinProfile *profile = burin_document_run_get_profile(self->run);
  BurinProfile *baseline = profile != NULL ? burin_document_run_get_baseline(self->run) : NULL;

  gtk_toggle_button_set_active(self->heat, colours_by_time(self));
  gtk_widget_set_visible(GTK_WIDGET(self->pass), profile != NULL && profile->speed.n_tokens > 0);
  gtk_widget_set_visible(self->generation, burin_model_looks_like_decoder(burin_document_get_model(
                                               burin_panel_get_document(self))));
  if (profile != self->profile ||
      baseline != (self->difference != NULL ? self->difference->profiles[0] : NULL)) {
    /* The widgets borrow from these until they have the new ones. */
    g_autoptr(BurinProfile) old = self->profile;
    g_autoptr(BurinProfileDifference) old_difference = self->difference;

    self->profile = profile != NULL ? burin_profile_ref(profile) : NULL;
    self->difference = burin_document_run_dup_difference(self->run);
    show_profile(self);
    if (profile != NULL) {
      show_slowest(self);
      show_figures(self);
    }
  }
  enable_actions(self);
  if (profile != NULL)
    show_summary(self);
}

static void
on_heat_toggled(BurinProfilePanel *self)
{
  gboolean is_on = gtk_toggle_button_get_active(self->heat);

  if (self->run != NULL && is_on != colours_by_time(self))
    burin_document_run_set_colouring(self->run, is_on ? "time" : "none");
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
select_group(BurinDocument *document, const BurinProfileRow *row)
{
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  for (guint i = 0; i < row->node_ids->len; i++) {
    guint id = g_array_index(row->node_ids, guint, i);
    if (burin_model_lookup(burin_document_get_model(document), id) != NULL)
      g_array_append_val(ids, id);
  }
  burin_document_select_many(document, (const guint *)ids->data, ids->len);
  burin_document_reveal_selection(document);
}

static void
pick(BurinProfilePanel *self, const BurinProfileRow *row)
{
  self->is_picking = TRUE;
  if (shows_scopes(self))
    select_scope(burin_panel_get_document(self), row);
  else if (row->node_ids->len > 1)
    select_group(burin_panel_get_document(self), row);
  else
    burin_document_run_reveal(self->run, row->node_id);
  self->is_picking = FALSE;
}

static void
on_change_picked(BurinProfilePanel *self, const BurinTimeChange *change)
{
  if (change->row != NULL)
    pick(self, change->row);
}

static void
on_chart_picked(BurinProfilePanel *self, gint64 target)
{
  const BurinProfileRow *row = shows_scopes(self)
                                   ? self->profile->rows[BURIN_BY_SCOPE]->pdata[target]
                                   : find_row(self->profile->rows[BURIN_BY_NODE], target);

  if (row != NULL)
    pick(self, row);
  burin_chart_view_select(self->chart, target);
}

static void
on_measure(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinProfilePanel *self = data;

  burin_document_run_measure(self->run, gtk_spin_button_get_value_as_int(self->repeat));
}

static void
on_measure_tokens(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinProfilePanel *self = data;

  gtk_spin_button_update(self->n_tokens);
  burin_document_run_measure_generation(self->run, gtk_spin_button_get_value_as_int(self->repeat),
                                        gtk_spin_button_get_value_as_int(self->n_tokens));
}

static void
on_pass_chosen(BurinProfilePanel *self)
{
  if (self->run != NULL)
    burin_document_run_show_prompt(self->run, gtk_drop_down_get_selected(self->pass) == 1);
}

static void
import_alone(GtkWidget *panel, const char *path, gpointer data)
{
  burin_document_run_import_profile(BURIN_PROFILE_PANEL(panel)->run, path, NULL);
}

static void
import_with_graph(GtkWidget *panel, const char *optimized_path, gpointer path)
{
  burin_document_run_import_profile(BURIN_PROFILE_PANEL(panel)->run, path, optimized_path);
}

static void
ask_for_graph(GtkWidget *panel, const char *path, gpointer data)
{
  burin_choose_file(panel, _("The Optimised Model That the Same Session Saved"), "*.onnx", NULL,
                    import_with_graph, g_strdup(path), g_free);
}

static gboolean
is_called(GSimpleAction *action, const char *name)
{
  return g_str_equal(g_action_get_name(G_ACTION(action)), name);
}

static void
on_import(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_choose_file(self, _("Import ONNX Runtime’s Profile"), "*.json", NULL,
                    is_called(action, "import") ? import_alone : ask_for_graph, NULL, NULL);
}

static void
on_keep_baseline(GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  burin_document_run_keep_baseline(BURIN_PROFILE_PANEL(panel)->run,
                                   is_called(action, "keep-baseline"));
}

static void
load_baseline(GtkWidget *panel, const char *path, gpointer data)
{
  burin_document_run_load_baseline(BURIN_PROFILE_PANEL(panel)->run, path);
  gtk_drop_down_set_selected(BURIN_PROFILE_PANEL(panel)->mode, FIRST_CHANGES);
}

static void
on_load_baseline(GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  burin_choose_file(panel, _("Compare with an Exported Profile"), "*.json", NULL, load_baseline,
                    NULL, NULL);
}

static void
on_profile_failed(BurinProfilePanel *self, const char *message)
{
  burin_show_error(GTK_WIDGET(self), _("No Profile"), message);
}

static void
on_export_chart(GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  BurinProfilePanel *self = BURIN_PROFILE_PANEL(panel);
  BurinChart *chart = make_chart(self);

  burin_chart_view_pass_on_state(self->chart, chart);
  burin_file_export_chart(BURIN_PANEL(self), "-profile.png", chart,
                          burin_profile_ref(self->profile), (GDestroyNotify)burin_profile_unref);
}

static gboolean
write_table(gpointer profile, const char *path, GError **error)
{
  return burin_profile_save_table(profile, path, error);
}

static gboolean
write_trace(gpointer profile, const char *path, GError **error)
{
  return burin_profile_save_trace(profile, path, error);
}

static void
on_export_data(GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  BurinProfilePanel *self = BURIN_PROFILE_PANEL(panel);
  gboolean is_trace = is_called(action, "export-trace");
  BurinFileExport export = {
      .title = _("Export the Profile"),
      .patterns = is_trace ? "*.json" : "*.csv;*.json",
      .ending = is_trace ? "-trace.json" : "-profile.csv",
      .write = is_trace ? write_trace : write_table,
      .data = burin_profile_ref(self->profile),
      .free_data = (GDestroyNotify)burin_profile_unref,
  };

  burin_file_export_start(BURIN_PANEL(self), &export);
}

static void
burin_profile_panel_constructed(GObject *object)
{
  BurinProfilePanel *self = BURIN_PROFILE_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_profile_panel_parent_class)->constructed(object);
  self->run = burin_document_get_run(document);
  adw_bin_set_child(self->runtime, burin_panel_new(BURIN_TYPE_RUNTIME_BUTTON, document));
  BURIN_FOLLOW(self->run, "changed", update, self);
  BURIN_FOLLOW(self->run, "profile-failed", on_profile_failed, self);
  BURIN_FOLLOW(document, "changed", update, self);
  BURIN_FOLLOW(document, "selection-changed", show_selection, self);
  update(self);
}

static void
burin_profile_panel_dispose(GObject *object)
{
  BURIN_PROFILE_PANEL(object)->run = NULL;
  G_OBJECT_CLASS(burin_profile_panel_parent_class)->dispose(object);
}

static void
burin_profile_panel_finalize(GObject *object)
{
  g_clear_pointer(&BURIN_PROFILE_PANEL(object)->profile, burin_profile_unref);
  g_clear_pointer(&BURIN_PROFILE_PANEL(object)->difference, burin_profile_difference_free);
  G_OBJECT_CLASS(burin_profile_panel_parent_class)->finalize(object);
}

static void
burin_profile_panel_class_init(BurinProfilePanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_profile_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_profile_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_profile_panel_finalize;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  BURIN_SET_TEMPLATE(klass, "panels/profile-panel.ui");
  BURIN_BIND(klass, BurinProfilePanel, runtime);
  BURIN_BIND(klass, BurinProfilePanel, results);
  BURIN_BIND(klass, BurinProfilePanel, slowest);
  BURIN_BIND(klass, BurinProfilePanel, repeat);
  BURIN_BIND(klass, BurinProfilePanel, generation);
  BURIN_BIND(klass, BurinProfilePanel, n_tokens);
  BURIN_BIND(klass, BurinProfilePanel, pass);
  BURIN_BIND(klass, BurinProfilePanel, mode);
  BURIN_BIND(klass, BurinProfilePanel, heat);
  BURIN_BIND(klass, BurinProfilePanel, chart_window);
  BURIN_BIND(klass, BurinProfilePanel, summary);
  BURIN_BIND(klass, BurinProfilePanel, figures);
  BURIN_BIND(klass, BurinProfilePanel, stack);
  BURIN_BIND(klass, BurinProfilePanel, table);
  BURIN_BIND(klass, BurinProfilePanel, changes);
  BURIN_BIND(klass, BurinProfilePanel, chart);
  BURIN_BIND_CALLBACK(klass, show_profile);
  BURIN_BIND_CALLBACK(klass, on_heat_toggled);
  BURIN_BIND_CALLBACK(klass, on_pass_chosen);
  BURIN_BIND_CALLBACK(klass, on_chart_picked);
  BURIN_BIND_CALLBACK(klass, pick);
  BURIN_BIND_CALLBACK(klass, on_change_picked);
}

static void
burin_profile_panel_init(BurinProfilePanel *self)
{
  static const GActionEntry actions[] = {
      {"measure", on_measure},
      {"measure-tokens", on_measure_tokens},
      {"import", on_import},
      {"import-with-graph", on_import},
      {"keep-baseline", on_keep_baseline},
      {"forget-baseline", on_keep_baseline},
      {"load-baseline", on_load_baseline},
      {"export-chart", on_export_chart},
      {"export-table", on_export_data},
      {"export-trace", on_export_data},
  };

  burin_panel_add_actions(self, "profile", actions, G_N_ELEMENTS(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_profile_table_bind(self->table, &self->profile);
  burin_time_changes_table_bind(self->changes);
}
