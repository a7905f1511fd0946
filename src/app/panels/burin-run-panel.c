/* The stack, the values around the selected node, and the breakpoints, overrides and skips. */

#include "app/panels/burin-run-control.h"

#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-settings.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_RUN_PANEL (burin_run_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinRunPanel, burin_run_panel, BURIN, RUN_PANEL, GtkBox)

typedef enum { AT_NODE, AT_OPERATOR, OVERRIDE, SKIP } PointKind;

typedef struct {
  PointKind kind;
  guint id;
  char *name;
} Point;

struct _BurinRunPanel {
  GtkBox parent_instance;
  GtkBox *stack_box, *values_box;
  AdwBin *points_bin;
  GtkLabel *title, *message, *kept;
  GtkSpinButton *budget;

  BurinRunControl *control;
  BurinSessionView *view; /* that the rows show */
  BurinRows *stack, *values, *points_list;
  BurinNode *node; /* in the view's model */
  GArray *points;
};

G_DEFINE_FINAL_TYPE(BurinRunPanel, burin_run_panel, GTK_TYPE_BOX)

/* The innermost comes first. */
static const BurinRunFrame *
get_frame(BurinRunPanel *self, guint position)
{
  return &g_array_index(self->view->frames, BurinRunFrame, self->view->frames->len - 1 - position);
}

static void
fill_frame(gpointer data, guint position, BurinRowContent *content)
{
  BurinRunPanel *self = data;
  const BurinRunFrame *frame = get_frame(self, position);
  BurinNode *owner = burin_graph_get_owner(frame->graph);
  BurinFunction *function = burin_graph_get_function(frame->graph);
  if (owner != NULL && frame->iteration >= 0)
    content->cells[0] = g_strdup_printf(_("%s, iteration %lld"), burin_node_get_op_type(owner),
                                        (long long)frame->iteration);
  else if (owner != NULL)
    content->cells[0] = g_strdup_printf("%s, %s", burin_node_get_op_type(owner),
                                        burin_graph_get_attribute_name(frame->graph));
  else
    content->cells[0] = g_strdup(function ? burin_function_get_name(function) : _("Main graph"));
  content->note = g_strdup(frame->node != NULL ? burin_node_get_label(frame->node) : "");
  content->icon = position == 0 ? "pan-end-symbolic" : NULL;
}

static void
on_frame_picked(BurinRunPanel *self, guint position)
{
  if (get_frame(self, position)->node != NULL)
    burin_run_control_reveal(self->control, burin_object_get_id(get_frame(self, position)->node));
}

static BurinValue *
get_value(BurinRunPanel *self, guint position)
{
  guint n_inputs = burin_node_get_n_inputs(self->node);
  return position < n_inputs ? burin_node_get_input(self->node, position)
                             : burin_node_get_output(self->node, position - n_inputs);
}

static char *
summarize(BurinRunPanel *self, BurinValue *value, gboolean is_input)
{
  guint id = burin_object_get_id(value);
  BurinRecord *record = burin_session_view_get_latest(self->view, id);
  GString *text = g_string_new(NULL);
  if (record != NULL &&
      (is_input || record->owner_id == 0 ||
       burin_session_view_has(self->view, burin_object_get_id(self->node), BURIN_TRAIT_DONE))) {
    g_autoptr(BurinDatum) datum = burin_record_dup_datum(record);
    if (datum != NULL)
      burin_datum_append_summary(datum, &record->stats, text);
    else
      burin_stats_append_summary(record->type, &record->stats, text);
  } else if (burin_value_get_weight(value) != NULL) {
    burin_type_append(burin_weight_get_tensor_type(burin_value_get_weight(value)), text);
    g_string_append_printf(text, "  %s", _("a weight"));
  } else {
    g_string_append(text, _("not computed yet"));
  }
  return g_string_free(text, FALSE);
}

static void
fill_value(gpointer data, guint position, BurinRowContent *content)
{
  BurinRunPanel *self = data;
  BurinValue *value = get_value(self, position);
  gboolean is_input = position < burin_node_get_n_inputs(self->node);
  content->cells[0] = g_strdup(is_input ? _("in") : _("out"));
  content->cells[1] = g_strdup(value != NULL ? burin_value_get_name(value) : _("(left out)"));
  content->cells[2] = value != NULL ? summarize(self, value, is_input) : NULL;
  content->tooltip = g_strjoin("\n", content->cells[1], content->cells[2], NULL);
}

static void
on_value_activated(BurinRunPanel *self, guint position)
{
  if (get_value(self, position) == NULL)
    return;
  burin_run_control_reveal(self->control, burin_object_get_id(get_value(self, position)));
  burin_page_show_panel(self->control->page, "tensor");
}

static void
fill_point(gpointer data, guint position, BurinRowContent *content)
{
  static const char *const notes[] = {N_("breakpoint"), N_("every node"), N_("overridden"),
                                      N_("skipped")};
  const Point *point = &g_array_index(BURIN_RUN_PANEL(data)->points, Point, position);
  content->cells[0] = g_strdup(point->name);
  content->note = g_strdup(_(notes[point->kind]));
  content->tooltip = g_strjoin("\n", content->cells[0], content->note, NULL);
  content->icon = point->kind <= AT_OPERATOR ? "media-record-symbolic" : "document-edit-symbolic";
  content->icon_class = point->kind <= AT_OPERATOR ? "error" : "warning";
  content->button = _("Remove");
}

static void
on_point_picked(BurinRunPanel *self, guint position)
{
  burin_run_control_reveal(self->control, g_array_index(self->points, Point, position).id);
}

static void
on_point_removed(BurinRunPanel *self, guint position)
{
  const Point *point = &g_array_index(self->points, Point, position);
  BurinDebugger *debugger = self->control->debugger;
  if (point->kind == OVERRIDE) {
    burin_debugger_override(debugger, point->id, NULL);
  } else if (point->kind == SKIP) {
    burin_debugger_skip(debugger, point->id, FALSE);
  } else {
    BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(debugger);
    if (point->kind == AT_NODE)
      g_hash_table_remove(breakpoints->nodes, GUINT_TO_POINTER(point->id));
    else
      g_hash_table_remove(breakpoints->op_types, point->name);
    burin_debugger_unlock_breakpoints(debugger);
    burin_run_control_update(self->control);
  }
}

static void
add_point(BurinRunPanel *self, PointKind kind, guint id)
{
  gpointer object = burin_model_lookup(burin_document_get_model(self->control->document), id);
  if (object == NULL)
    return;
  Point point = {
      kind, id,
      g_strdup(kind == OVERRIDE ? burin_value_get_name(object) : burin_node_get_label(object))};
  g_array_append_val(self->points, point);
}

static void
collect_points(BurinRunPanel *self)
{
  g_array_set_size(self->points, 0);
  BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(self->control->debugger);
  g_autoptr(GList) op_types = g_hash_table_get_keys(breakpoints->op_types);
  g_autoptr(GList) nodes = g_hash_table_get_keys(breakpoints->nodes);
  for (GList *item = op_types; item != NULL; item = item->next)
    g_array_append_vals(self->points, &(Point){AT_OPERATOR, 0, g_strdup(item->data)}, 1);
  burin_debugger_unlock_breakpoints(self->control->debugger);

  for (GList *item = nodes; item != NULL; item = item->next)
    add_point(self, AT_NODE, GPOINTER_TO_UINT(item->data));
  for (guint id = 1; id < self->view->traits->len; id++) {
    if (burin_session_view_has(self->view, id, BURIN_TRAIT_OVERRIDDEN))
      add_point(self, OVERRIDE, id);
    if (burin_session_view_has(self->view, id, BURIN_TRAIT_SKIPPED))
      add_point(self, SKIP, id);
  }
}

static BurinNode *
choose_node(BurinRunPanel *self)
{
  if (self->view->state == BURIN_SESSION_STOPPED)
    return NULL;
  gpointer selected = burin_document_get_selected(self->control->document, 0);
  if (BURIN_IS_VALUE(selected))
    selected = burin_value_get_producer(selected);
  gpointer node =
      burin_model_lookup(self->view->model, BURIN_IS_NODE(selected) ? burin_object_get_id(selected)
                                                                    : self->view->current_id);
  return BURIN_IS_NODE(node) ? node : NULL;
}

static void
update(BurinRunPanel *self)
{
  if (self->control == NULL)
    return;
  g_autoptr(BurinSessionView) old = self->view;
  self->view = burin_session_view_ref(burin_run_control_get_view(self->control));
  self->node = choose_node(self);
  collect_points(self);

  g_autofree char *title = self->node == NULL
                               ? g_strdup(_("Values"))
                               : g_strdup_printf("%s (%s)", burin_node_get_label(self->node),
                                                 burin_node_get_op_type(self->node));
  g_autofree char *bytes = g_format_size(self->view->kept_bytes);
  /* Translators: a field with the memory budget follows, as in "12 MB kept of 512 MB". */
  g_autofree char *kept = g_strdup_printf(_("%s kept of"), bytes);
  burin_label_set_plain(self->title, title);
  gtk_label_set_text(self->kept, kept);
  burin_label_set_plain(self->message, self->view->culprit_id != 0 ? self->view->message : "");
  gtk_widget_set_visible(GTK_WIDGET(self->message), self->view->culprit_id != 0);
  burin_rows_set_count(self->stack, self->view->frames->len);
  burin_rows_set_count(self->points_list, self->points->len);
  burin_rows_set_count(self->values, self->node == NULL ? 0
                                                        : burin_node_get_n_inputs(self->node) +
                                                              burin_node_get_n_outputs(self->node));
}

static GtkWidget *
make_panel(BurinPage *page, gpointer control)
{
  BurinRunPanel *self = g_object_new(BURIN_TYPE_RUN_PANEL, NULL);
  self->control = g_object_ref(control);
  BURIN_FOLLOW(control, "changed", update, self);
  BURIN_FOLLOW(self->control->document, "selection-changed", update, self);
  update(self);
  return GTK_WIDGET(self);
}

void
burin_run_panel_attach(BurinRunControl *control)
{
  static const BurinActionInfo infos[] = {{"page.panel::run", N_("Stack and Breakpoints")}};
  burin_actions_describe(N_("Running"), infos, G_N_ELEMENTS(infos));
  burin_page_add_panel(control->page, "run", _("Run"), make_panel, control);
}

static void
burin_run_panel_dispose(GObject *object)
{
  g_clear_object(&BURIN_RUN_PANEL(object)->control);
  G_OBJECT_CLASS(burin_run_panel_parent_class)->dispose(object);
}

static void
burin_run_panel_finalize(GObject *object)
{
  BurinRunPanel *self = BURIN_RUN_PANEL(object);
  g_clear_pointer(&self->view, burin_session_view_unref);
  g_array_unref(self->points);
  G_OBJECT_CLASS(burin_run_panel_parent_class)->finalize(object);
}

static void
burin_run_panel_class_init(BurinRunPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_run_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_run_panel_finalize;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                              "/org/burin/Burin/panels/run-panel.ui");
  BURIN_BIND(klass, BurinRunPanel, stack_box);
  BURIN_BIND(klass, BurinRunPanel, values_box);
  BURIN_BIND(klass, BurinRunPanel, points_bin);
  BURIN_BIND(klass, BurinRunPanel, title);
  BURIN_BIND(klass, BurinRunPanel, message);
  BURIN_BIND(klass, BurinRunPanel, kept);
  BURIN_BIND(klass, BurinRunPanel, budget);
}

static void
point_clear(gpointer point)
{
  g_free(((Point *)point)->name);
}

static void
burin_run_panel_init(BurinRunPanel *self)
{
  static const BurinColumn value_columns[] = {{3}, {20}, {0}};
  gtk_widget_init_template(GTK_WIDGET(self));
  self->points = g_array_new(FALSE, FALSE, sizeof(Point));
  g_array_set_clear_func(self->points, point_clear);

  self->stack = burin_rows_new(_("Stack"), NULL, 1, fill_frame, self);
  self->values =
      burin_rows_new(_("Values"), value_columns, G_N_ELEMENTS(value_columns), fill_value, self);
  self->points_list = burin_rows_new(_("Breakpoints"), NULL, 1, fill_point, self);
  gtk_widget_set_name(GTK_WIDGET(self->stack), "stack");
  gtk_widget_set_name(GTK_WIDGET(self->values), "run-values");
  gtk_widget_set_name(GTK_WIDGET(self->points_list), "breakpoints");
  burin_rows_set_placeholder(self->stack, _("No run is paused."));
  burin_rows_set_placeholder(self->values, _("Run with F5, or step with F10."));
  burin_rows_set_placeholder(self->points_list, _("F9 sets a breakpoint on a node."));
  gtk_box_append(self->stack_box, GTK_WIDGET(self->stack));
  gtk_box_append(self->values_box, GTK_WIDGET(self->values));
  adw_bin_set_child(self->points_bin, GTK_WIDGET(self->points_list));

  BURIN_FOLLOW(self->stack, "picked", on_frame_picked, self);
  BURIN_FOLLOW(self->values, "activated", on_value_activated, self);
  BURIN_FOLLOW(self->points_list, "picked", on_point_picked, self);
  BURIN_FOLLOW(self->points_list, "button-clicked", on_point_removed, self);
  g_settings_bind(burin_settings_get(), "run-budget", self->budget, "value",
                  G_SETTINGS_BIND_DEFAULT);
}
