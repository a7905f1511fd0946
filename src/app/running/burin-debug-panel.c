/* The stack, the values around the selected node, and the breakpoints, overrides and skips. */
#include "app/running/burin-debug-panel.h"

#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-table.h"
#include "document/burin-document-run.h"
#include "inputs/burin-run-watch.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define ROW_HEIGHT 24
#define BORDERS 2
#define MOST_ROWS_IN_SIGHT 7
#define MOST_OPERANDS 12 /* of each kind; the inspector lists more */
#define MAX_NAME_CHARS 30
#define MAX_SUMMARY_BYTES 200

typedef enum { AT_NODE, AT_OPERATOR, OVERRIDE, SKIP } DebugPointKind;

/* A place where the user has told runs to stop or to deviate. */
typedef struct {
  DebugPointKind kind;
  guint id;
  char *name;
} DebugPoint;

struct _BurinDebugPanel {
  BurinPanel parent_instance;

  BurinTable *stack;
  GtkListBox *values;
  BurinTable *points;
  GtkWidget *introduction;
  GtkLabel *title;
  GtkWidget *reduce;
  GtkLabel *message;
  AdwActionRow *budget_row;
  GtkSpinButton *budget;

  BurinDocumentRun *run;
  BurinSessionView *view; /* that the rows show */
  BurinNode *node;        /* in the view's model */
};

G_DEFINE_FINAL_TYPE(BurinDebugPanel, burin_debug_panel, BURIN_TYPE_PANEL)

static void
describe_frame(gpointer record, BurinRowContent *content, gpointer data)
{
  BurinDebugPanel *self = data;
  const BurinRunFrame *frame = record;
  GArray *frames = self->view->frames;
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
  content->icon =
      frame == &g_array_index(frames, BurinRunFrame, frames->len - 1) ? "pan-end-symbolic" : NULL;
}

static void
on_frame_picked(BurinDebugPanel *self, const BurinRunFrame *frame)
{
  if (frame->node != NULL)
    burin_document_run_reveal(self->run, burin_object_get_id(frame->node));
}

static char *
summarize(BurinDebugPanel *self, BurinValue *value, gboolean is_input)
{
  guint id = burin_object_get_id(value);
  BurinRecord *record = burin_session_view_get_latest(self->view, id);
  GString *text = g_string_new(NULL);

  if (record != NULL &&
      (is_input || record->owner_id == 0 || self->view->runtime != NULL ||
       burin_session_view_has(self->view, burin_object_get_id(self->node), BURIN_TRAIT_DONE))) {
    g_autoptr(BurinDatum) datum = burin_record_dup_datum(record);
    if (datum != NULL)
      burin_datum_append_summary(datum, &record->stats, text);
    else
      burin_stats_append_summary(record->type, &record->stats, text);
  } else if (burin_value_get_weight(value) != NULL) {
    burin_type_append(burin_weight_get_tensor_type(burin_value_get_weight(value)), text);
    g_string_append_printf(text, "  %s", _("a weight"));
  } else if (self->view->runtime != NULL) {
    g_string_append(text, _("not asked for; activate the row to see it"));
  } else {
    g_string_append(text, _("not computed yet"));
  }
  return g_string_free(text, FALSE);
}

/* Rows stay from step to step, and with them the focus. @value is NULL if it is left out. */
static void
show_operand(BurinDebugPanel *self, int position, BurinValue *value, gboolean is_input)
{
  GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(self->values, position));
  g_autofree char *name = burin_text_for_display(
      value != NULL ? burin_value_get_name(value) : _("(left out)"), MAX_NAME_CHARS);
  g_autofree char *title = g_strconcat(is_input ? _("In: ") : _("Out: "), name, NULL);
  g_autofree char *summary = value != NULL ? summarize(self, value, is_input) : g_strdup("");
  g_autofree char *subtitle = burin_dup_shortened(summary, MAX_SUMMARY_BYTES);

  if (row == NULL) {
    row = burin_row_new("", NULL, NULL, NULL);
    g_object_set(row, "activatable", TRUE, "focusable", TRUE, "title-lines", 1, NULL);
    gtk_list_box_append(self->values, row);
  }
  g_object_set(row, "title", title, "subtitle", subtitle, NULL);
  g_object_set_data(G_OBJECT(row), "value-id",
                    GUINT_TO_POINTER(value != NULL ? burin_object_get_id(value) : 0));
}

static void
show_operands(BurinDebugPanel *self)
{
  BurinNode *node = self->node;
  GtkListBoxRow *spare;
  int count = 0;

  for (guint i = 0; node != NULL && i < MIN(burin_node_get_n_inputs(node), MOST_OPERANDS); i++)
    show_operand(self, count++, burin_node_get_input(node, i), TRUE);
  for (guint i = 0; node != NULL && i < MIN(burin_node_get_n_outputs(node), MOST_OPERANDS); i++)
    show_operand(self, count++, burin_node_get_output(node, i), FALSE);
  while ((spare = gtk_list_box_get_row_at_index(self->values, count)) != NULL)
    gtk_list_box_remove(self->values, GTK_WIDGET(spare));
  gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->values)), count > 0);
}

static void
on_value_activated(BurinDebugPanel *self, GObject *row)
{
  guint id = GPOINTER_TO_UINT(g_object_get_data(row, "value-id"));

  if (id == 0)
    return;
  gtk_widget_activate_action(GTK_WIDGET(self), "page.panel", "s", "tensor");
  burin_document_run_reveal(self->run, id);
}

static void
describe_point(gpointer record, BurinRowContent *content, gpointer data)
{
  static const char *const notes[] = {N_("breakpoint"), N_("every node"), N_("overridden"),
                                      N_("skipped")};
  const DebugPoint *point = record;

  content->cells[0] = g_strdup(point->name);
  content->note = g_strdup(_(notes[point->kind]));
  content->tooltip = g_strjoin("\n", content->cells[0], content->note, NULL);
  content->icon = point->kind <= AT_OPERATOR ? "media-record-symbolic" : "document-edit-symbolic";
  content->icon_class = point->kind <= AT_OPERATOR ? "error" : "warning";
  content->button = _("Remove");
}

static void
on_point_picked(BurinDebugPanel *self, const DebugPoint *point)
{
  burin_document_run_reveal(self->run, point->id);
}

static void
on_point_removed(BurinDebugPanel *self, const DebugPoint *point)
{
  BurinDebugger *debugger = burin_document_run_get_debugger(self->run);

  switch (point->kind) {
  case AT_NODE:
    burin_document_run_toggle_breakpoint(self->run, point->id);
    break;
  case AT_OPERATOR:
    burin_document_run_toggle_operator_breakpoint(self->run, point->name);
    break;
  case OVERRIDE:
    burin_debugger_override(debugger, point->id, NULL);
    break;
  case SKIP:
    burin_debugger_skip(debugger, point->id, FALSE);
    break;
  }
}

static void
free_point(gpointer data)
{
  DebugPoint *point = data;

  g_free(point->name);
  g_free(point);
}

static void
add_point(GPtrArray *points, DebugPointKind kind, guint id, const char *name)
{
  DebugPoint *point = g_new(DebugPoint, 1);

  *point = (DebugPoint){.kind = kind, .id = id, .name = g_strdup(name)};
  g_ptr_array_add(points, point);
}

static void
add_point_at(GPtrArray *points, DebugPointKind kind, BurinModel *model, guint id)
{
  gpointer object = burin_model_lookup(model, id);

  if (object != NULL)
    add_point(points, kind, id,
              kind == OVERRIDE ? burin_value_get_name(object) : burin_node_get_label(object));
}

static GPtrArray *
list_points(BurinDebugPanel *self)
{
  GPtrArray *points = g_ptr_array_new_with_free_func(free_point);
  BurinModel *model = burin_document_get_model(burin_panel_get_document(self));
  BurinDebugger *debugger = burin_document_run_get_debugger(self->run);
  BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(debugger);
  g_autoptr(GList) op_types = g_hash_table_get_keys(breakpoints->op_types);
  g_autoptr(GList) nodes = g_hash_table_get_keys(breakpoints->nodes);

  for (GList *item = op_types; item != NULL; item = item->next)
    add_point(points, AT_OPERATOR, 0, item->data);
  burin_debugger_unlock_breakpoints(debugger);
  for (GList *item = nodes; item != NULL; item = item->next)
    add_point_at(points, AT_NODE, model, GPOINTER_TO_UINT(item->data));
  for (guint id = 1; id < self->view->traits->len; id++) {
    if (burin_session_view_has(self->view, id, BURIN_TRAIT_OVERRIDDEN))
      add_point_at(points, OVERRIDE, model, id);
    if (burin_session_view_has(self->view, id, BURIN_TRAIT_SKIPPED))
      add_point_at(points, SKIP, model, id);
  }
  return points;
}

/* The innermost comes first. */
static GPtrArray *
list_frames(const BurinSessionView *view)
{
  GPtrArray *frames = g_ptr_array_new();

  for (guint depth = view->frames->len; depth > 0; depth--)
    g_ptr_array_add(frames, &g_array_index(view->frames, BurinRunFrame, depth - 1));
  return frames;
}

static BurinNode *
choose_node(BurinDebugPanel *self)
{
  if (self->view->state == BURIN_SESSION_STOPPED)
    return NULL;

  gpointer selected = burin_document_get_selected(burin_panel_get_document(self), 0);

  if (BURIN_IS_VALUE(selected))
    selected = burin_value_get_producer(selected);

  gpointer node =
      burin_model_lookup(self->view->model, BURIN_IS_NODE(selected) ? burin_object_get_id(selected)
                                                                    : self->view->current_id);

  return BURIN_IS_NODE(node) ? node : NULL;
}

/* The table and its heading take the room that its rows need. */
static void
show_section(BurinTable *table, GPtrArray *records)
{
  burin_table_set_records(table, records);
  gtk_widget_set_size_request(GTK_WIDGET(table), -1,
                              (int)MIN(records->len, MOST_ROWS_IN_SIGHT) * ROW_HEIGHT + BORDERS);
  gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(table)), records->len > 0);
}

static void
update(BurinDebugPanel *self)
{
  /* The rows point into it until they are replaced. */
  g_autoptr(BurinSessionView) old = self->view;

  self->view = burin_session_view_ref(burin_document_run_get_view(self->run));
  self->node = choose_node(self);

  g_autoptr(GPtrArray) frames = list_frames(self->view);
  g_autoptr(GPtrArray) points = list_points(self);
  g_autofree char *title = self->node == NULL
                               ? g_strdup(_("Values"))
                               : g_strdup_printf("%s (%s)", burin_node_get_label(self->node),
                                                 burin_node_get_op_type(self->node));
  /* A run that fails without a frame has bad inputs, which the Inputs panel shows. */
  gboolean has_failed = self->view->state == BURIN_SESSION_FAILED && self->view->frames->len > 0;
  gboolean has_error = has_failed || self->view->culprit_id != 0;
  g_autofree char *bytes = g_format_size(self->view->kept_bytes);
  g_autofree char *kept = g_strdup_printf(_("%s in use"), bytes);

  burin_label_set_plain(self->title, title);
  adw_action_row_set_subtitle(self->budget_row, kept);
  gtk_widget_set_visible(self->introduction, self->view->frames->len == 0);
  burin_label_set_plain(self->message, has_error ? self->view->message : "");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->message), gtk_label_get_text(self->message));
  gtk_widget_set_visible(GTK_WIDGET(self->message), has_error);
  gtk_widget_set_visible(self->reduce, has_failed);
  show_section(self->stack, frames);
  show_operands(self);
  show_section(self->points, points);
}

static void
burin_debug_panel_constructed(GObject *object)
{
  BurinDebugPanel *self = BURIN_DEBUG_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_debug_panel_parent_class)->constructed(object);
  self->run = burin_document_get_run(document);
  BURIN_FOLLOW(self->run, "changed", update, self);
  BURIN_FOLLOW(document, "selection-changed", update, self);
  update(self);
}

static void
burin_debug_panel_finalize(GObject *object)
{
  BurinDebugPanel *self = BURIN_DEBUG_PANEL(object);

  g_clear_pointer(&self->view, burin_session_view_unref);
  G_OBJECT_CLASS(burin_debug_panel_parent_class)->finalize(object);
}

static void
burin_debug_panel_class_init(BurinDebugPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_debug_panel_constructed;
  G_OBJECT_CLASS(klass)->finalize = burin_debug_panel_finalize;
  BURIN_SET_TEMPLATE(klass, "running/debug-panel.ui");
  BURIN_BIND(klass, BurinDebugPanel, stack);
  BURIN_BIND(klass, BurinDebugPanel, values);
  BURIN_BIND(klass, BurinDebugPanel, points);
  BURIN_BIND(klass, BurinDebugPanel, introduction);
  BURIN_BIND(klass, BurinDebugPanel, title);
  BURIN_BIND(klass, BurinDebugPanel, reduce);
  BURIN_BIND(klass, BurinDebugPanel, message);
  BURIN_BIND(klass, BurinDebugPanel, budget_row);
  BURIN_BIND(klass, BurinDebugPanel, budget);
  BURIN_BIND_CALLBACK(klass, on_frame_picked);
  BURIN_BIND_CALLBACK(klass, on_value_activated);
  BURIN_BIND_CALLBACK(klass, on_point_picked);
  BURIN_BIND_CALLBACK(klass, on_point_removed);
}

static void
burin_debug_panel_init(BurinDebugPanel *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->stack, describe_frame, NULL, self);
  burin_table_bind(self->points, describe_point, NULL, self);
  g_settings_bind(burin_settings_get(), "run-budget", self->budget, "value",
                  G_SETTINGS_BIND_DEFAULT);
}
