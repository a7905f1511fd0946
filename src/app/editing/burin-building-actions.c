/* The actions that build or rewrite many nodes at once: expressions, other models, functions and
 * passes. */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-insert-dialog.h"
#include "app/editing/burin-passes-dialog.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"compose.expression", N_("Write an Expression"), "<Control>e"},
    {"compose.insert-model", N_("Insert Model…"), .about = N_("Merge another file into this one")},
    {"compose.passes", N_("Simplify or Rewrite…"), "<Control>p",
     .about = N_("Optimise with a pass: fold constants, fuse nodes")},
    {"compose.make-function", N_("Turn into a Function…")},
    {"compose.inline-call", N_("Inline the Function Call")},
};

static void
on_expression(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_signal_emit_by_name(self, "write-expression");
}

static void
on_insert_model(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_insert_dialog_show(self->document, self->widget);
}

static void
on_passes(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_passes_dialog_show(self->document, self->widget, NULL);
}

static void
on_make_function(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);

  burin_editor_ask(
      self, _("Turn into a Function…"),
      burin_command_new(BURIN_VERB_MAKE_FUNCTION, BURIN_ARG_BLANK, BURIN_ARG_OBJECTS(nodes)),
      BURIN_QUESTIONS({_("Name of the function"), "Block"}));
}

static GPtrArray *
dup_calls_among(GPtrArray *nodes)
{
  GPtrArray *calls = g_ptr_array_new();

  for (guint i = 0; i < nodes->len; i++)
    if (burin_node_get_callee(nodes->pdata[i]) != NULL)
      g_ptr_array_add(calls, nodes->pdata[i]);
  return calls;
}

static void
on_inline_call(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  g_autoptr(GPtrArray) calls = dup_calls_among(nodes);

  burin_editor_submit(self, burin_command_new(BURIN_VERB_INLINE_CALL, BURIN_ARG_OBJECTS(calls)));
}

static void
update_actions(BurinEditor *self)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  g_autoptr(GPtrArray) calls = dup_calls_among(nodes);

  burin_action_set_enabled(self->compose, "make-function", nodes->len > 0);
  burin_action_set_enabled(self->compose, "inline-call", calls->len > 0);
}

void
burin_editor_add_building_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"expression", on_expression},       {"insert-model", on_insert_model}, {"passes", on_passes},
      {"make-function", on_make_function}, {"inline-call", on_inline_call},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->compose, entries, G_N_ELEMENTS(entries), self);
  burin_editor_follow(self, update_actions);
}
