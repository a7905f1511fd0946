/* Searches, edits, runs, and takes each described action with each kind of selection. What an
 * action changes is taken back, so that the next one meets the whole model. */
#include "bench-tour.h"

#include "bench-watchdog.h"

#include "document/burin-document-run.h"

#define TICK_MS 5
/* Long enough for a frame, and for the timers by which views catch up. */
#define QUIET_US (40 * G_TIME_SPAN_MILLISECOND)
/* After this, a job or a run is cancelled, and other threads are no longer waited for. */
#define PATIENCE_US (4 * G_TIME_SPAN_SECOND)
#define LEAST_WORK_US 300
#define N_STEPS 5

typedef enum { NOTHING, ONE_NODE, A_SCOPE, EVERYTHING, N_SELECTIONS } SelectionKind;

static const char *const selection_names[N_SELECTIONS] = {"nothing", "one node", "a scope",
                                                          "everything"};

typedef struct {
  BurinWindow *window;
  BurinPage *page;
  BurinDocument *document;
} Tour;

static BurinDebugger *
get_debugger(Tour *self)
{
  return burin_document_run_get_debugger(burin_document_get_run(self->document));
}

static BurinGraph *
get_graph(Tour *self)
{
  return burin_model_get_graph(burin_document_get_model(self->document));
}

static gboolean
is_busy(Tour *self)
{
  return burin_window_is_loading(self->window) || burin_debugger_is_busy(get_debugger(self)) ||
         burin_document_get_job(self->document, NULL) != NULL ||
         !burin_page_is_settled(burin_window_get_page(self->window));
}

/* Not all work on threads is a job of the document: a search is not, for one. */
static gboolean
have_threads_worked(void)
{
  static gint64 used_before;
  struct timespec time;

  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);

  gint64 used = time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000 - bench_get_thread_time();
  gboolean have_worked = used - used_before > LEAST_WORK_US;

  used_before = used;
  return have_worked;
}

static gboolean
keep_ticking(gpointer data)
{
  return G_SOURCE_CONTINUE;
}

/* It sleeps in the main loop's poll, as any other sleep would count as part of a turn. */
static void
settle(Tour *self)
{
  guint ticks = g_timeout_add(TICK_MS, keep_ticking, NULL);
  gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
  gboolean is_overdue = FALSE;

  for (gint64 busy_at = g_get_monotonic_time(), now = busy_at; now < busy_at + QUIET_US;) {
    g_main_context_iteration(NULL, TRUE);

    gboolean was_long = g_get_monotonic_time() - now > QUIET_US / 2;

    now = g_get_monotonic_time();
    if ((have_threads_worked() && !is_overdue) || was_long || is_busy(self))
      busy_at = now;
    if (now > deadline) {
      burin_document_cancel_job(self->document);
      burin_debugger_pause(get_debugger(self));
      deadline = now + PATIENCE_US;
      is_overdue = TRUE;
    }
  }
  g_source_remove(ticks);
}

/* The first one on screen that has @type, and @name if that is given; or NULL. */
static gpointer
find_widget(GtkWidget *widget, GType type, const char *name)
{
  if (!gtk_widget_get_mapped(widget))
    return NULL;
  if (G_TYPE_CHECK_INSTANCE_TYPE(widget, type) &&
      (name == NULL || g_str_equal(gtk_widget_get_name(widget), name)))
    return widget;

  gpointer found = NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find_widget(child, type, name);
  return found;
}

/* Returns whether there was one. */
static gboolean
dismiss_dialog(Tour *self)
{
  GListModel *windows = gtk_window_get_toplevels();
  GtkPopover *popover = find_widget(GTK_WIDGET(self->window), GTK_TYPE_POPOVER, NULL);

  for (guint i = g_list_model_get_n_items(windows); i-- > 0;) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);

    if (window == GTK_WINDOW(self->window) || !gtk_widget_get_visible(GTK_WIDGET(window)))
      continue;
    if (GTK_IS_DIALOG(window))
      gtk_dialog_response(GTK_DIALOG(window), GTK_RESPONSE_CANCEL);
    else
      gtk_window_close(window);
    return TRUE;
  }
  if (popover != NULL)
    gtk_popover_popdown(popover);
  return popover != NULL;
}

/* Returns whether there was one. */
static gboolean
close_new_tab(Tour *self)
{
  BurinPage *page = burin_window_get_page(self->window);
  BurinModel *model = burin_document_get_model(burin_page_get_document(page));

  if (page == self->page)
    return FALSE;

  AdwTabView *tabs = ADW_TAB_VIEW(gtk_widget_get_ancestor(GTK_WIDGET(page), ADW_TYPE_TAB_VIEW));

  /* Or else it would ask. */
  burin_model_mark_saved(model, burin_model_get_state(model));
  adw_tab_view_close_page(tabs, adw_tab_view_get_page(tabs, GTK_WIDGET(page)));
  return TRUE;
}

static BurinNode *
get_middle_node(Tour *self)
{
  BurinList *nodes = burin_graph_get_nodes(get_graph(self));
  guint position = burin_list_length(nodes) / 2;

  while (burin_node_is_mere_constant(burin_list_at(nodes, position)))
    position++;
  return burin_list_at(nodes, position);
}

static void
select_largest_scope(Tour *self)
{
  if (!burin_document_request_scopes(self->document))
    settle(self);

  const BurinScope *root =
      burin_scopes_get_root(burin_document_get_scopes(self->document, get_graph(self)));
  const BurinScope *largest = NULL;

  for (guint i = 0; i < root->children->len; i++) {
    const BurinScope *scope = root->children->pdata[i];

    if (largest == NULL || scope->nodes->len > largest->nodes->len)
      largest = scope;
  }
  burin_document_select_scope(self->document, largest != NULL ? largest->key : NULL);
}

static void
select_everything(Tour *self)
{
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(get_graph(self))) {
    guint id = burin_object_get_id(node);

    g_array_append_val(ids, id);
  }
  burin_document_select_many(self->document, (guint *)ids->data, ids->len);
}

static void
note_change(gboolean *has_changed)
{
  *has_changed = TRUE;
}

static void
select_kind(Tour *self, SelectionKind kind)
{
  gboolean has_changed = FALSE;
  gulong handler = g_signal_connect_swapped(self->document, "selection-changed",
                                            G_CALLBACK(note_change), &has_changed);

  bench_watchdog_set_activity("selecting %s", selection_names[kind]);
  if (kind == A_SCOPE)
    select_largest_scope(self);
  else if (kind == EVERYTHING)
    select_everything(self);
  else
    burin_document_select(self->document,
                          kind == ONE_NODE ? burin_object_get_id(get_middle_node(self)) : 0);
  g_signal_handler_disconnect(self->document, handler);
  if (has_changed) {
    burin_document_reveal_selection(self->document);
    settle(self);
  }
}

/* That of an action which is a setting, such as a switch of the view; else NULL. */
static GVariant *
dup_state(Tour *self, const char *name, GActionGroup **group)
{
  g_auto(GStrv) parts = g_strsplit(name, ".", 2);

  *group = g_hash_table_lookup(burin_page_get_actions(self->page), parts[0]);
  if (*group == NULL)
    *group = G_ACTION_GROUP(self->window);
  return g_action_group_get_action_state(*group, parts[1]);
}

static void
take_action(Tour *self, const char *action, SelectionKind kind)
{
  g_autoptr(GVariant) target = NULL;
  g_autofree char *name = NULL;
  GActionGroup *group;

  select_kind(self, kind);
  if (!burin_window_can_activate(self->window, action))
    return;
  g_action_parse_detailed_name(action, &name, &target, NULL);

  g_autoptr(GVariant) state = dup_state(self, name, &group);

  /* A setting does the same whatever is selected, so the largest selection stands for all. */
  if (state != NULL && kind != EVERYTHING)
    return;
  bench_watchdog_set_activity("%s with %s", action, selection_names[kind]);
  gtk_widget_activate_action_variant(GTK_WIDGET(self->window), name, target);
  do
    settle(self);
  while (dismiss_dialog(self) || close_new_tab(self));

  bench_watchdog_set_activity("taking back %s with %s", action, selection_names[kind]);
  if (state != NULL)
    g_action_group_activate_action(group, strchr(name, '.') + 1, target != NULL ? state : NULL);
  burin_document_jump(self->document, 0);
  if (!gtk_widget_get_mapped(GTK_WIDGET(burin_page_get_canvas(self->page))))
    burin_page_show_view(self->page, "graph");
  if (state != NULL || is_busy(self))
    settle(self);
}

static void
type_search(Tour *self)
{
  const char *query = burin_node_get_op_type(get_middle_node(self));

  bench_watchdog_set_activity("typing a search");
  gtk_widget_activate_action(GTK_WIDGET(self->window), "page.find", NULL);
  settle(self);

  GtkEditable *entry = find_widget(GTK_WIDGET(self->page), GTK_TYPE_EDITABLE, "search");

  for (int i = 0, position = 0; query[i] != '\0'; i++) {
    gtk_editable_insert_text(entry, query + i, 1, &position);
    settle(self);
  }
  bench_watchdog_set_activity("going to a match");
  g_signal_emit_by_name(gtk_editable_get_delegate(entry), "activate");
  settle(self);
  gtk_editable_set_text(entry, "");
  settle(self);
}

static void
undo_and_redo(Tour *self)
{
  g_autoptr(BurinCommand) command =
      burin_command_new(BURIN_VERB_ADD_NODE, BURIN_ARG_WORD("Identity"), BURIN_ARG_WORD("--on"),
                        BURIN_ARG_OBJECT(burin_node_get_output(get_middle_node(self), 0)));

  bench_watchdog_set_activity("inserting a node");
  burin_document_edit(self->document, command);
  settle(self);
  for (int i = 0; i < 3; i++) {
    bench_watchdog_set_activity("%s an insertion", i == 1 ? "redoing" : "undoing");
    (i == 1 ? burin_document_redo : burin_document_undo)(self->document);
    settle(self);
  }
}

static void
step_and_run(Tour *self)
{
  BurinDocumentRun *run = burin_document_get_run(self->document);

  bench_watchdog_set_activity("stepping");
  for (int i = 0; i < N_STEPS; i++) {
    burin_debugger_advance(burin_document_run_follow(run), BURIN_STEP_OVER);
    settle(self);
  }
  bench_watchdog_set_activity("stepping back");
  burin_debugger_step_back(burin_document_run_follow(run));
  settle(self);
  bench_watchdog_set_activity("running");
  burin_debugger_advance(burin_document_run_follow(run), BURIN_STEP_CONTINUE);
  settle(self);
}

static gboolean
is_wanted(const char *action, const char *const *only)
{
  static const char *const spared[] = {"win.quit", "win.close-tab", "page.save", NULL};
  gboolean matches = *only == NULL;

  for (; *only != NULL; only++)
    matches |= g_pattern_match_simple(*only, action);
  return matches && !g_strv_contains(spared, action);
}

void
bench_tour(BurinWindow *window, const char *const *only)
{
  BurinPage *page = burin_window_get_page(window);
  Tour self = {.window = window, .page = page, .document = burin_page_get_document(page)};
  const GArray *actions = burin_actions_get_all();

  /* Under any name, saving then has to ask, and is dismissed. */
  burin_document_set_read_only(self.document);
  settle(&self);
  type_search(&self);
  undo_and_redo(&self);
  step_and_run(&self);
  for (SelectionKind kind = NOTHING; kind < N_SELECTIONS; kind++)
    for (guint i = 0; i < actions->len; i++) {
      const char *action = g_array_index(actions, BurinActionInfo, i).action;

      if (is_wanted(action, only))
        take_action(&self, action, kind);
    }
}
