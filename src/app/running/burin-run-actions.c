/* Carries out the actions of running, and keeps them enabled as the run and the selection allow. */
#include "app/running/burin-run-actions.h"

#include "app/running/burin-override-dialog.h"
#include "app/widgets/burin-actions.h"
#include "app/running/burin-reduce-dialog.h"
#include "app/running/burin-runtime-button.h"
#include "app/widgets/burin-template.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>

struct _BurinRunActions {
  GSimpleActionGroup parent_instance;

  BurinDocument *document;
  BurinDocumentRun *run;
  GtkWidget *parent;  /* weak */
  gboolean seeks_nan; /* the run under way was started for that */
};

G_DEFINE_FINAL_TYPE(BurinRunActions, burin_run_actions, G_TYPE_SIMPLE_ACTION_GROUP)

static BurinDebugger *
get_debugger(BurinRunActions *self)
{
  return burin_document_run_get_debugger(self->run);
}

static BurinNode *
get_selected_node(BurinRunActions *self)
{
  gpointer object = burin_document_get_selected(self->document, 0);

  if (burin_document_get_n_selected(self->document) != 1)
    return NULL;
  return BURIN_IS_NODE(object) ? object : NULL;
}

static void
on_advance(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  static const char *const names[] = {[BURIN_STEP_CONTINUE] = "continue",
                                      [BURIN_STEP_OVER] = "step",
                                      [BURIN_STEP_INTO] = "into",
                                      [BURIN_STEP_OUT] = "out",
                                      [BURIN_STEP_ITERATION] = "iteration"};
  BurinRunActions *self = data;
  BurinStepKind kind = 0;

  while (!g_str_equal(names[kind], g_action_get_name(G_ACTION(action))))
    kind++;
  burin_debugger_advance(burin_document_run_follow(self->run), kind);
}

static void
on_back(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_debugger_step_back(burin_document_run_follow(self->run));
}

static void
on_next_token(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_document_run_generate(BURIN_RUN_ACTIONS(self)->run, 1);
}

static void
on_restart(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_debugger_restart(burin_document_run_follow(self->run));
}

static void
on_pause(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_debugger_pause(get_debugger(self));
}

static void
on_stop(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_debugger_stop(get_debugger(self));
}

static void
on_run_to(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_debugger_run_to(burin_document_run_follow(self->run),
                        burin_object_get_id(get_selected_node(self)));
}

static void
on_evaluate(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_debugger_evaluate(get_debugger(self),
                          burin_object_get_id(burin_document_get_selected_value(self->document)));
}

static void
on_choose_runtime(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_choose_document_runtime(self->parent, self->document);
}

static void
on_reduce(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_ask_to_reduce(self->parent, self->document, burin_document_run_get_runtime(self->run), NULL,
                      BURIN_DEFAULT_TOLERANCE);
}

static void
on_breakpoint(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_document_run_toggle_breakpoint(self->run, burin_object_get_id(get_selected_node(self)));
}

static void
on_break_at_operator(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_document_run_toggle_operator_breakpoint(self->run,
                                                burin_node_get_op_type(get_selected_node(self)));
}

static void
on_break_at_value(GSimpleAction *action, GVariant *state, gpointer data)
{
  BurinRunActions *self = data;
  BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(get_debugger(self));

  self->seeks_nan = FALSE;
  if (g_str_has_suffix(g_action_get_name(G_ACTION(action)), "nan"))
    breakpoints->at_nan = g_variant_get_boolean(state);
  else
    breakpoints->at_infinity = g_variant_get_boolean(state);
  burin_debugger_unlock_breakpoints(get_debugger(self));
  g_simple_action_set_state(action, state);
}

static void
on_find_nan(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  g_action_group_change_action_state(data, "break-at-nan", g_variant_new_boolean(TRUE));
  burin_debugger_restart(burin_document_run_follow(self->run));
  burin_debugger_advance(get_debugger(self), BURIN_STEP_CONTINUE);
  self->seeks_nan = TRUE;
}

/* A run that finds nothing would look like any other. */
static void
end_search_for_nan(BurinRunActions *self)
{
  const BurinSessionView *view = burin_document_run_get_view(self->run);

  if (!self->seeks_nan || burin_debugger_is_busy(get_debugger(self)))
    return;
  self->seeks_nan = FALSE;
  if (view->state != BURIN_SESSION_FINISHED || view->culprit_id != 0)
    return;

  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(view->model);

  if (view->runtime != NULL && graphs->len > 1)
    burin_document_toast(
        self->document,
        _("No NaN in the main graph. Only Burin’s runner looks inside loops and functions."));
  else
    burin_document_toast(self->document, _("No node gave a NaN on these inputs."));
}

static void
on_skip(GSimpleAction *action, GVariant *state, gpointer data)
{
  BurinRunActions *self = data;

  burin_debugger_skip(get_debugger(self), burin_object_get_id(get_selected_node(self)),
                      g_variant_get_boolean(state));
}

static void
on_override(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_show_override_dialog(self->parent, self->document,
                             burin_document_get_selected_value(self->document));
}

static void
on_remove_override(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinRunActions *self = data;

  burin_debugger_override(get_debugger(self),
                          burin_object_get_id(burin_document_get_selected_value(self->document)),
                          NULL);
}

static void
on_colour(GSimpleAction *action, GVariant *state, gpointer self)
{
  burin_document_run_set_colouring(BURIN_RUN_ACTIONS(self)->run, g_variant_get_string(state, NULL));
}

static void
set_state(GActionMap *map, const char *name, GVariant *state)
{
  g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), state);
}

static void
update_actions(BurinRunActions *self)
{
  GActionMap *map = G_ACTION_MAP(self);
  const BurinSessionView *view = burin_document_run_get_view(self->run);
  BurinNode *node = get_selected_node(self);
  BurinValue *value = burin_document_get_selected_value(self->document);
  gboolean is_busy = burin_debugger_is_busy(get_debugger(self));
  gboolean in_loop = FALSE;

  for (guint i = 0; i < view->frames->len; i++)
    in_loop |= g_array_index(view->frames, BurinRunFrame, i).iteration >= 0;

  /* Steps may queue while a short one is under way, so that quick presses are not lost. */
  gboolean can_move = view->state != BURIN_SESSION_RUNNING;

  const struct {
    const char *name;
    gboolean enabled;
  } states[] = {
      {"continue", can_move},
      {"find-nan", can_move},
      {"step", can_move},
      {"into", can_move},
      {"next-token", can_move && !view->has_ended},
      {"out", can_move && view->frames->len > 1},
      {"iteration", can_move && in_loop},
      {"back", can_move && (view->n_done > 0 || view->frames->len > 1)},
      {"to-selected", can_move && node != NULL},
      {"evaluate", can_move && value != NULL},
      {"reduce", view->state == BURIN_SESSION_FAILED && view->frames->len > 0},
      {"pause", is_busy},
      {"stop", is_busy || view->state != BURIN_SESSION_STOPPED},
      {"breakpoint", node != NULL},
      {"break-at-operator", node != NULL},
      {"skip", node != NULL},
      {"override", value != NULL},
      {"remove-override", value != NULL && burin_session_view_has(view, burin_object_get_id(value),
                                                                  BURIN_TRAIT_OVERRIDDEN)},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(states); i++)
    burin_action_set_enabled(map, states[i].name, states[i].enabled);

  guint id = node != NULL ? burin_object_get_id(node) : 0;
  BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(get_debugger(self));
  gboolean at_node = g_hash_table_contains(breakpoints->nodes, GUINT_TO_POINTER(id));
  gboolean at_operator =
      node != NULL && g_hash_table_contains(breakpoints->op_types, burin_node_get_op_type(node));
  gboolean at_nan = breakpoints->at_nan;
  gboolean at_infinity = breakpoints->at_infinity;

  burin_debugger_unlock_breakpoints(get_debugger(self));
  set_state(map, "break-at-nan", g_variant_new_boolean(at_nan));
  set_state(map, "break-at-infinity", g_variant_new_boolean(at_infinity));
  set_state(map, "breakpoint", g_variant_new_boolean(at_node));
  set_state(map, "break-at-operator", g_variant_new_boolean(at_operator));
  set_state(map, "skip",
            g_variant_new_boolean(burin_session_view_has(view, id, BURIN_TRAIT_SKIPPED)));
  set_state(map, "colour", g_variant_new_string(burin_document_run_get_colouring(self->run)));
}

BurinRunActions *
burin_run_actions_new(BurinDocument *document, GtkWidget *parent)
{
  BurinRunActions *self = g_object_new(BURIN_TYPE_RUN_ACTIONS, NULL);

  self->document = g_object_ref(document);
  self->run = burin_document_get_run(document);
  g_set_weak_pointer(&self->parent, parent);
  BURIN_FOLLOW(self->run, "changed", update_actions, self);
  BURIN_FOLLOW(self->run, "changed", end_search_for_nan, self);
  BURIN_FOLLOW(document, "selection-changed", update_actions, self);
  BURIN_FOLLOW(document, "changed", update_actions, self);
  update_actions(self);
  return self;
}

static void
burin_run_actions_finalize(GObject *object)
{
  BurinRunActions *self = BURIN_RUN_ACTIONS(object);

  g_clear_weak_pointer(&self->parent);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_run_actions_parent_class)->finalize(object);
}

static void
burin_run_actions_class_init(BurinRunActionsClass *klass)
{
  static const BurinActionInfo infos[] = {
      {"run.continue", N_("Run"), "F5"},
      {"run.pause", N_("Pause"), "F6"},
      {"run.stop", N_("Stop"), "<Shift>F5"},
      {"run.restart", N_("Restart"), "<Control><Shift>F5"},
      {"run.find-nan", N_("Find the First NaN"), .about = N_("Run until a node makes one")},
      {"run.step", N_("Step"), "F10", .about = N_("Debug the model, one node at a time")},
      {"run.into", N_("Step Into"), "F11"},
      {"run.out", N_("Step Out"), "<Shift>F11"},
      {"run.iteration", N_("Next Iteration"), "<Control>F11"},
      {"run.next-token", N_("Next Token"), "F12",
       .about = N_("Run a decoder until it has chosen one more")},
      {"run.back", N_("Step Back"), "F7"},
      {"run.to-selected", N_("Run to Here"), "<Control>F10"},
      {"run.evaluate", N_("Evaluate"), "F8"},
      {"run.breakpoint", N_("Breakpoint"), "F9"},
      {"run.break-at-operator", N_("Break at This Operator"), "<Shift>F9"},
      {"run.break-at-nan", N_("Break at the First NaN")},
      {"run.break-at-infinity", N_("Break at a New Infinity")},
      {"run.runtime", N_("Choose the Runtime…"),
       .about = N_("Burin, ONNX Runtime, or another machine")},
      {"run.reduce", N_("Reduce the Failure…")},
      {"run.skip", N_("Skip in Runs")},
      {"run.override", N_("Override Value…")},
      {"run.remove-override", N_("Remove Override")},
  };
  static const BurinActionInfo colourings[] = {
      {"run.colour::none", N_("Colour by Category")},
      {"run.colour::time", N_("Colour by Time")},
      {"run.colour::minimum", N_("Colour by Minimum")},
      {"run.colour::maximum", N_("Colour by Maximum")},
      {"run.colour::mean", N_("Colour by Mean")},
      {"run.colour::deviation", N_("Colour by Deviation")},
      {"run.colour::zeros", N_("Colour by Share of Zeros")},
      {"run.colour::nans", N_("Colour by NaN Count")},
      {"run.colour::infinities", N_("Colour by Infinity Count")},
  };

  G_OBJECT_CLASS(klass)->finalize = burin_run_actions_finalize;
  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  burin_actions_describe(colourings, G_N_ELEMENTS(colourings));
}

static void
burin_run_actions_init(BurinRunActions *self)
{
  static const GActionEntry entries[] = {
      {"continue", on_advance},
      {"step", on_advance},
      {"into", on_advance},
      {"out", on_advance},
      {"iteration", on_advance},
      {"back", on_back},
      {"next-token", on_next_token},
      {"find-nan", on_find_nan},
      {"to-selected", on_run_to},
      {"evaluate", on_evaluate},
      {"runtime", on_choose_runtime},
      {"reduce", on_reduce},
      {"pause", on_pause},
      {"stop", on_stop},
      {"restart", on_restart},
      {"breakpoint", on_breakpoint, .state = "false"},
      {"break-at-operator", on_break_at_operator, .state = "false"},
      {"break-at-nan", .state = "false", .change_state = on_break_at_value},
      {"break-at-infinity", .state = "false", .change_state = on_break_at_value},
      {"skip", .state = "false", .change_state = on_skip},
      {"override", on_override},
      {"remove-override", on_remove_override},
      {"colour", .parameter_type = "s", .state = "'none'", .change_state = on_colour},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
}
