/* The actions that edit what is selected, or add something beside it. Each only builds a command.
 */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-pickers.h"
#include "app/editing/burin-value-roles.h"

#include <glib/gi18n-lib.h>

#define MAX_FED_INPUTS 8

static const BurinActionInfo infos[] = {
    {"edit.add-node", N_("Add Node…"), "a", TRUE},
    {"edit.insert-node", N_("Insert Node…"), "i", TRUE},
    {"edit.add-input", N_("Add Input…")},
    {"edit.add-initializer", N_("Add Initializer…")},
    {"edit.choose-output", N_("Add Output…")},
    {"edit.change-op", N_("Change Operator…"), "<Shift>o", TRUE},
    {"edit.rename", N_("Rename…"), "F2"},
    {"edit.duplicate", N_("Duplicate"), "<Control>d", TRUE},
    {"edit.delete", N_("Delete"), "Delete|BackSpace", TRUE},
    {"edit.delete-upstream", N_("Delete with What Only It Needs"), "<Shift>Delete", TRUE},
    {"edit.bypass", N_("Bypass"), "b", TRUE},
    {"edit.add-output", N_("Make It an Output"), "o", TRUE},
    {"edit.remove-output", N_("Remove from the Outputs")},
    {"edit.to-input", N_("Turn into an Input")},
    {"edit.to-constant", N_("Turn into a Constant")},
    {"edit.to-initializer", N_("Turn into an Initializer")},
};

static gpointer
get_single(BurinEditor *self)
{
  if (burin_document_get_n_selected(self->document) != 1)
    return NULL;
  return burin_document_get_selected(self->document, 0);
}

/* The selected values and the results of the selected nodes, in the order of their selection. */
static GPtrArray *
dup_feeding_values(BurinDocument *document)
{
  GPtrArray *values = g_ptr_array_new();
  guint n = burin_document_get_n_selected(document);

  for (guint i = 0; n <= MAX_FED_INPUTS && i < n; i++) {
    gpointer object = burin_document_get_selected(document, i);
    gpointer value = BURIN_IS_NODE(object) ? burin_node_get_output(object, 0) : object;

    if (BURIN_IS_VALUE(value))
      g_ptr_array_add(values, value);
  }
  return values;
}

static void
on_add_node(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinGraph *graph = burin_document_get_target_graph(self->document);
  g_autoptr(GPtrArray) inputs = dup_feeding_values(self->document);
  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_ADD_NODE, BURIN_ARG_BLANK);

  if (inputs->len > 0)
    burin_command_append(command, BURIN_ARG_WORD("--inputs"), BURIN_ARG_OBJECTS(inputs));
  burin_command_append(command, BURIN_ARG_IN(graph));
  burin_pick_operator(self->document, self->widget, graph, _("Add Node"), command);
}

static void
on_insert_node(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinValue *value = burin_document_get_selected_value(self->document);
  guint slot;
  BurinNode *user = burin_document_get_selected_use(self->document, &slot);
  g_autoptr(BurinCommand) command = burin_command_new(
      BURIN_VERB_ADD_NODE, BURIN_ARG_BLANK, BURIN_ARG_WORD("--on"), BURIN_ARG_OBJECT(value));

  if (user != NULL && burin_value_get_n_uses(value) > 1)
    burin_command_append(command, BURIN_ARG_WORD("--for"), BURIN_ARG_OBJECT(user),
                         BURIN_ARG_NUMBER(slot));
  burin_pick_operator(self->document, self->widget, burin_document_get_target_graph(self->document),
                      _("Insert Node"), command);
}

static void
on_add_input(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinGraph *graph = burin_document_get_target_graph(self->document);
  g_autofree char *name = burin_model_dup_unique_name(burin_object_get_model(graph), "input");

  burin_editor_ask(
      self, _("Add Input…"),
      burin_command_new(BURIN_VERB_ADD_INPUT, BURIN_ARG_BLANK, BURIN_ARG_BLANK,
                        BURIN_ARG_IN(graph)),
      BURIN_QUESTIONS({_("Name"), name}, {_("Type"), "float32[batch,3]", BURIN_QUESTION_TYPE}));
}

static void
on_add_initializer(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinGraph *graph = burin_document_get_target_graph(self->document);
  g_autofree char *name = burin_model_dup_unique_name(burin_object_get_model(graph), "weight");

  burin_editor_ask(self, _("Add Initializer…"),
                   burin_command_new(BURIN_VERB_ADD_INITIALIZER, BURIN_ARG_BLANK, BURIN_ARG_BLANK,
                                     BURIN_ARG_BLANK, BURIN_ARG_IN(graph)),
                   BURIN_QUESTIONS({_("Name"), name},
                                   {_("Type"), "float32[3]", BURIN_QUESTION_TYPE},
                                   {_("Values; one number fills the shape"), "0"}));
}

static void
on_choose_output(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinGraph *graph = burin_document_get_target_graph(self->document);
  g_autoptr(BurinCommand) command =
      burin_command_new(BURIN_VERB_ADD_OUTPUT, BURIN_ARG_BLANK, BURIN_ARG_IN(graph));

  burin_pick_value(self->document, self->widget, graph, _("Add Output"), command);
}

/* From a node's id and a slot. NULL if the node is gone. */
static BurinNode *
read_slot(BurinEditor *self, GVariant *parameter, guint *slot)
{
  guint id;

  g_variant_get(parameter, "(uu)", &id, slot);

  gpointer node = burin_model_lookup(burin_document_get_model(self->document), id);

  return BURIN_IS_NODE(node) ? node : NULL;
}

static void
on_connect(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  guint slot;
  BurinNode *node = read_slot(self, parameter, &slot);

  if (node == NULL)
    return;

  g_autoptr(BurinCommand) command = burin_command_new(
      BURIN_VERB_CONNECT, BURIN_ARG_BLANK, BURIN_ARG_OBJECT(node), BURIN_ARG_NUMBER(slot));

  burin_pick_value(self->document, self->widget, burin_node_get_graph(node), _("Connect"), command);
}

static void
on_select_input(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  guint slot;
  BurinNode *node = read_slot(self, parameter, &slot);
  BurinValue *input = node != NULL ? burin_node_get_input(node, slot) : NULL;

  if (input != NULL)
    burin_document_select_use(self->document, burin_object_get_id(input), burin_object_get_id(node),
                              slot);
}

static void
on_change_op(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  g_autoptr(BurinCommand) command = burin_command_new_for_each(BURIN_VERB_SET_OP, nodes);

  burin_command_append(command, BURIN_ARG_BLANK);
  burin_pick_operator(self->document, self->widget, burin_node_get_graph(nodes->pdata[0]),
                      _("Change Operator"), command);
}

static void
on_rename(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gpointer object = get_single(self);
  BurinVerb verb = BURIN_IS_NODE(object) ? BURIN_VERB_RENAME_NODE : BURIN_VERB_RENAME;

  burin_editor_ask(self, _("Rename…"),
                   burin_command_new(verb, BURIN_ARG_OBJECT(object), BURIN_ARG_BLANK),
                   BURIN_QUESTIONS({_("Name"), burin_object_get_text(object, BURIN_TEXT_NAME)}));
}

static BurinCommand *
new_for_selected_nodes(BurinEditor *self, BurinVerb verb)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);

  return burin_command_new(verb, BURIN_ARG_OBJECTS(nodes));
}

static void
on_duplicate(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_editor_submit(self, new_for_selected_nodes(self, BURIN_VERB_DUPLICATE));
}

static void
on_bypass(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_editor_submit(self, new_for_selected_nodes(self, BURIN_VERB_BYPASS));
}

static void
on_delete_upstream(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  BurinCommand *command = new_for_selected_nodes(self, BURIN_VERB_DELETE);

  burin_command_append(command, BURIN_ARG_WORD("--upstream"));
  burin_editor_submit(self, command);
}

static gboolean
is_output(gpointer object)
{
  return BURIN_IS_VALUE(object) && burin_value_get_output(object) != NULL;
}

static gboolean
is_source(gpointer object)
{
  return BURIN_IS_VALUE(object) &&
         (burin_value_is_initializer(object) || burin_value_get_input(object) != NULL);
}

/* Whether a selected node takes the value along, with the graph that it is in. */
static gboolean
goes_with_owner(BurinDocument *document, gpointer object)
{
  BurinGraph *graph = BURIN_IS_VALUE(object) ? burin_value_get_graph(object) : NULL;
  BurinNode *owner = graph != NULL ? burin_graph_get_owner(graph) : NULL;

  while (owner != NULL && !burin_document_is_selected(document, burin_object_get_id(owner)))
    owner = burin_graph_get_owner(burin_node_get_graph(owner));
  return owner != NULL;
}

/* Outputs go before the nodes that make them, and sources after those that use them. */
static BurinCommand *
new_removal(BurinDocument *document)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
  BurinCommand *command = burin_command_new_empty();
  guint n = burin_document_get_n_selected(document);

  for (guint i = 0; i < n; i++) {
    gpointer object = burin_document_get_selected(document, i);

    if (is_output(object) && !goes_with_owner(document, object))
      burin_command_then(command, BURIN_VERB_REMOVE_OUTPUT, BURIN_ARG_OBJECT(object));
  }
  if (nodes->len > 0)
    burin_command_then(command, BURIN_VERB_DELETE, BURIN_ARG_OBJECTS(nodes));
  for (guint i = 0; i < n; i++) {
    gpointer object = burin_document_get_selected(document, i);

    if (!is_source(object) || is_output(object) || goes_with_owner(document, object))
      continue;
    if (burin_value_is_initializer(object))
      burin_command_then(command, BURIN_VERB_REMOVE_INITIALIZER, BURIN_ARG_OBJECT(object));
    else
      burin_command_then(command, BURIN_VERB_REMOVE_INPUT, BURIN_ARG_OBJECT(object));
  }
  return command;
}

void
burin_editor_delete_selection(BurinEditor *self)
{
  guint slot;
  BurinNode *user = burin_document_get_selected_use(self->document, &slot);

  if (user != NULL)
    burin_editor_submit(self, burin_command_new(BURIN_VERB_DISCONNECT, BURIN_ARG_OBJECT(user),
                                                BURIN_ARG_NUMBER(slot)));
  else
    burin_editor_submit(self, new_removal(self->document));
}

static void
on_delete(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_editor_delete_selection(self);
}

static BurinVerb
find_role_verb(GSimpleAction *action)
{
  guint i = 0;

  while (!g_str_equal(burin_role_change_at(i)->action, g_action_get_name(G_ACTION(action))))
    i++;
  return burin_role_change_at(i)->verb;
}

static void
on_change_role(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinVerb verb = find_role_verb(action);
  BurinValue *value = burin_document_get_selected_value(self->document);

  if (verb == BURIN_VERB_TO_INITIALIZER && burin_value_get_producer(value) == NULL)
    burin_editor_ask(self, _("Turn into an Initializer"),
                     burin_command_new(verb, BURIN_ARG_OBJECT(value), BURIN_ARG_BLANK),
                     BURIN_QUESTIONS({_("Values; one number fills the shape"), "0"}));
  else
    burin_editor_submit(self, burin_command_new(verb, BURIN_ARG_OBJECT(value)));
}

static void
update_actions(BurinEditor *self)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  gpointer first = burin_document_get_selected(self->document, 0);
  gpointer single = get_single(self);
  BurinValue *value = burin_document_get_selected_value(self->document);
  guint slot;
  gboolean is_edge = burin_document_get_selected_use(self->document, &slot) != NULL;
  const BurinRoleChange *change;

  burin_action_set_enabled(self->edit, "insert-node", value != NULL);
  burin_action_set_enabled(self->edit, "change-op", first != NULL && nodes->len > 0);
  burin_action_set_enabled(self->edit, "rename", BURIN_IS_NODE(single) || BURIN_IS_VALUE(single));
  burin_action_set_enabled(self->edit, "duplicate", nodes->len > 0);
  burin_action_set_enabled(self->edit, "delete-upstream", nodes->len > 0);
  burin_action_set_enabled(self->edit, "bypass", nodes->len > 0);
  burin_action_set_enabled(self->edit, "delete",
                           nodes->len > 0 || is_edge || is_output(first) || is_source(first));
  for (guint i = 0; (change = burin_role_change_at(i)) != NULL; i++)
    burin_action_set_enabled(self->edit, change->action, value != NULL && change->suits(value));
}

void
burin_editor_add_selection_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"add-node", on_add_node},
      {"insert-node", on_insert_node},
      {"add-input", on_add_input},
      {"add-initializer", on_add_initializer},
      {"choose-output", on_choose_output},
      {"connect", on_connect, "(uu)"},
      {"select-input", on_select_input, "(uu)"},
      {"change-op", on_change_op},
      {"rename", on_rename},
      {"duplicate", on_duplicate},
      {"delete", on_delete},
      {"delete-upstream", on_delete_upstream},
      {"bypass", on_bypass},
      {"add-output", on_change_role},
      {"remove-output", on_change_role},
      {"to-input", on_change_role},
      {"to-constant", on_change_role},
      {"to-initializer", on_change_role},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
  burin_editor_follow(self, update_actions);
}
