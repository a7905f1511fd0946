/* The edits that act on the selection. Each only writes a command. */
#include "app/canvas/burin-canvas.h"
#include "app/shell/burin-page-editing.h"
#include "app/editing/burin-pickers.h"
#include "edit/commands/burin-edit.h"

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

static void
run(BurinPage *page, char *script)
{
  burin_script_try(page, script);
  g_free(script);
}

static BurinValue *
get_value(BurinPage *page)
{
  return burin_document_get_selected_value(burin_page_get_document(page));
}

static gpointer
get_single(BurinPage *page)
{
  BurinDocument *document = burin_page_get_document(page);

  return burin_document_get_n_selected(document) == 1 ? burin_document_get_selected(document, 0)
                                                      : NULL;
}

BurinGraph *
burin_page_get_target_graph(BurinPage *page)
{
  gpointer object = burin_document_get_selected(burin_page_get_document(page), 0);
  BurinGraph *on_view = burin_canvas_get_graph(burin_page_get_canvas(page));
  BurinGraph *graph = BURIN_IS_NODE(object)       ? burin_node_get_graph(object)
                      : BURIN_IS_VALUE(object)    ? burin_value_get_graph(object)
                      : BURIN_IS_FUNCTION(object) ? burin_function_get_body(object)
                                                  : object;

  return graph == NULL || burin_graph_contains(graph, on_view) ? on_view : graph;
}

/* @start, which is taken, with the graph unless it is the main one. */
static char *
in_graph(char *start, BurinGraph *graph)
{
  g_autofree char *script = start;
  g_autofree char *place = graph == burin_model_get_graph(burin_object_get_model(graph))
                               ? NULL
                               : burin_script_new(" --in %o", graph);

  return g_strconcat(script, place, NULL);
}

static void
append_address(GString *script, gpointer object)
{
  g_autofree char *address = burin_address_dup(object);

  burin_words_append(script, address);
}

/* The selected nodes and values feed the new node, in the order in which they were selected. */
static void
on_add_node(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinDocument *document = burin_page_get_document(page);
  BurinGraph *graph = burin_page_get_target_graph(page);
  g_autofree char *start = burin_script_new("add-node %*");
  GString *script = g_string_new(start);
  guint n = burin_document_get_n_selected(document);

  for (guint i = 0, fed = 0; n <= MAX_FED_INPUTS && i < n; i++) {
    gpointer object = burin_document_get_selected(document, i);
    gpointer value = BURIN_IS_NODE(object) ? burin_node_get_output(object, 0) : object;

    if (BURIN_IS_VALUE(value))
      append_address(g_string_append(script, fed++ == 0 ? " --inputs" : ""), value);
  }
  burin_pick_operator(page, graph, _("Add Node"), in_graph(g_string_free(script, FALSE), graph));
}

static void
on_wire_dropped(BurinPage *page, guint value)
{
  burin_document_select(burin_page_get_document(page), value);
  on_add_node(NULL, NULL, page);
}

static void
on_insert_node(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinValue *value = get_value(page);
  guint slot;
  BurinNode *user = burin_document_get_selected_use(burin_page_get_document(page), &slot);

  burin_pick_operator(page, burin_page_get_target_graph(page), _("Insert Node"),
                      user != NULL && burin_value_get_n_uses(value) > 1
                          ? burin_script_new("add-node %* --on %o --for %o %u", value, user, slot)
                          : burin_script_new("add-node %* --on %o", value));
}

static void
on_add_source(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinGraph *graph = burin_page_get_target_graph(page);
  gboolean is_input = g_str_equal(g_action_get_name(G_ACTION(action)), "add-input");
  g_autofree char *name =
      burin_model_dup_unique_name(burin_object_get_model(graph), is_input ? "input" : "weight");
  g_autofree char *script =
      in_graph(burin_script_new(is_input ? "add-input %_ %_" : "add-initializer %_ %_ %_"), graph);

  if (is_input)
    burin_script_ask(
        page, _("Add Input…"), script,
        BURIN_WORDS(_("Name"), name, _("Type, such as float32[batch,3]"), "float32[batch,3]"),
        burin_script_run);
  else
    burin_script_ask(page, _("Add Initializer…"), script,
                     BURIN_WORDS(_("Name"), name, _("Type, such as float32[3] or int64[]"),
                                 "float32[3]", _("Values; one number fills the shape"), "0"),
                     burin_script_run);
}

static void
on_choose_output(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinGraph *graph = burin_page_get_target_graph(page);

  burin_pick_value(page, graph, _("Add Output"),
                   in_graph(burin_script_new("add-output %_"), graph));
}

static BurinNode *
read_slot(BurinPage *page, GVariant *parameter, guint *slot)
{
  guint id;

  g_variant_get(parameter, "(uu)", &id, slot);

  gpointer node = burin_model_lookup(burin_document_get_model(burin_page_get_document(page)), id);

  return BURIN_IS_NODE(node) ? node : NULL;
}

static void
on_connect(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  guint slot;
  BurinNode *node = read_slot(page, parameter, &slot);

  if (node != NULL)
    burin_pick_value(page, burin_node_get_graph(node), _("Connect"),
                     burin_script_new("connect %_ %o %u", node, slot));
}

static void
on_select_input(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  guint slot;
  BurinNode *node = read_slot(page, parameter, &slot);

  if (node != NULL && burin_node_get_input(node, slot) != NULL)
    burin_document_select_use(burin_page_get_document(page),
                              burin_object_get_id(burin_node_get_input(node, slot)),
                              burin_object_get_id(node), slot);
}

static void
on_change_op(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinNode *node = get_single(page);

  burin_pick_operator(page, burin_node_get_graph(node), _("Change Operator"),
                      burin_script_new("set-op %o %*", node));
}

static void
on_rename(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  gpointer object = get_single(page);
  g_autofree char *script =
      burin_script_new(BURIN_IS_NODE(object) ? "rename-node %o %_" : "rename %o %_", object);

  burin_script_ask(page, _("Rename…"), script,
                   BURIN_WORDS(_("Name"), burin_object_get_text(object, BURIN_TEXT_NAME)),
                   burin_script_run);
}

static void
append_for_nodes(GString *script, BurinPage *page, const char *command, const char *option)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_page_get_document(page));

  if (nodes->len == 0)
    return;
  g_string_append(script, command);
  for (guint i = 0; i < nodes->len; i++)
    append_address(script, nodes->pdata[i]);
  g_string_append_printf(script, "%s\n", option);
}

static void
on_nodes(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  const char *name = g_action_get_name(G_ACTION(action));
  gboolean upstream = g_str_equal(name, "delete-upstream");
  GString *script = g_string_new(NULL);

  append_for_nodes(script, page, upstream ? "delete" : name, upstream ? " --upstream" : "");
  run(page, g_string_free(script, FALSE));
}

/* What deleting a selected value means; NULL if nothing. */
static const char *
get_removal(gpointer value)
{
  return !BURIN_IS_VALUE(value)                  ? NULL
         : burin_value_get_output(value) != NULL ? "remove-output"
         : burin_value_is_initializer(value)     ? "remove-initializer"
         : burin_value_get_input(value) != NULL  ? "remove-input"
                                                 : NULL;
}

static void
on_delete(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinDocument *document = burin_page_get_document(page);
  guint slot;
  BurinNode *user = burin_document_get_selected_use(document, &slot);

  if (user != NULL) {
    run(page, burin_script_new("disconnect %o %u", user, slot));
    return;
  }

  GString *script = g_string_new(NULL);

  /* Outputs go before the nodes that make them, and sources after those that use them. */
  for (int sources = 0; sources < 2; sources++) {
    if (sources)
      append_for_nodes(script, page, "delete", "");
    for (guint i = 0; i < burin_document_get_n_selected(document); i++) {
      gpointer value = burin_document_get_selected(document, i);

      if (get_removal(value) != NULL && sources == (burin_value_get_output(value) == NULL)) {
        append_address(g_string_append(script, get_removal(value)), value);
        g_string_append_c(script, '\n');
      }
    }
  }
  run(page, g_string_free(script, FALSE));
}

static void
on_value(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  const char *name = g_action_get_name(G_ACTION(action));
  BurinValue *value = get_value(page);

  if (g_str_equal(name, "to-initializer") && burin_value_get_producer(value) == NULL) {
    g_autofree char *script = burin_script_new("to-initializer %o %_", value);

    burin_script_ask(page, _("Turn into an Initializer"), script,
                     BURIN_WORDS(_("Values; one number fills the shape"), "0"), burin_script_run);
  } else {
    run(page, burin_script_new("%s %o", name, value));
  }
}

static void
update_actions(BurinPage *page)
{
  gpointer map = g_hash_table_lookup(burin_page_get_actions(page), "edit");
  BurinDocument *document = burin_page_get_document(page);
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
  gpointer single = get_single(page);
  BurinValue *value = get_value(page);
  gboolean is_weight = value != NULL && burin_value_is_initializer(value);
  gboolean is_constant =
      value != NULL && burin_node_is(burin_value_get_producer(value), "Constant");
  gboolean is_input = value != NULL && burin_value_get_input(value) != NULL;
  guint slot;

  burin_action_set_enabled(map, "insert-node", value != NULL);
  burin_action_set_enabled(map, "change-op", BURIN_IS_NODE(single));
  burin_action_set_enabled(map, "rename", BURIN_IS_NODE(single) || BURIN_IS_VALUE(single));
  burin_action_set_enabled(map, "duplicate", nodes->len > 0);
  burin_action_set_enabled(map, "delete-upstream", nodes->len > 0);
  burin_action_set_enabled(map, "bypass", nodes->len > 0);
  burin_action_set_enabled(map, "delete",
                           nodes->len > 0 || burin_document_get_selected_use(document, &slot) ||
                               get_removal(burin_document_get_selected(document, 0)));
  burin_action_set_enabled(map, "add-output",
                           value != NULL && burin_value_get_output(value) == NULL);
  burin_action_set_enabled(map, "remove-output",
                           value != NULL && burin_value_get_output(value) != NULL);
  burin_action_set_enabled(map, "to-input", is_weight || is_constant);
  burin_action_set_enabled(map, "to-constant", is_weight);
  burin_action_set_enabled(map, "to-initializer", is_constant || (is_input && !is_weight));
}

void
burin_edit_actions_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {
      {"add-node", on_add_node},
      {"insert-node", on_insert_node},
      {"add-input", on_add_source},
      {"add-initializer", on_add_source},
      {"choose-output", on_choose_output},
      {"connect", on_connect, "(uu)"},
      {"select-input", on_select_input, "(uu)"},
      {"change-op", on_change_op},
      {"rename", on_rename},
      {"duplicate", on_nodes},
      {"delete", on_delete},
      {"delete-upstream", on_nodes},
      {"bypass", on_nodes},
      {"add-output", on_value},
      {"remove-output", on_value},
      {"to-input", on_value},
      {"to-constant", on_value},
      {"to-initializer", on_value},
  };
  BurinDocument *document = burin_page_get_document(page);

  burin_actions_describe(N_("Editing"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "edit", entries, G_N_ELEMENTS(entries), page);
  g_signal_connect_object(document, "selection-changed", G_CALLBACK(update_actions), page,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "changed", G_CALLBACK(update_actions), page, G_CONNECT_SWAPPED);
  g_signal_connect_object(burin_page_get_canvas(page), "wire-dropped", G_CALLBACK(on_wire_dropped),
                          page, G_CONNECT_SWAPPED);
  update_actions(page);
}
