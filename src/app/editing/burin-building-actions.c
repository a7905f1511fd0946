#include "app/editing/burin-compose.h"

#include "app/editing/burin-script.h"
#include "edit/commands/burin-edit.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"compose.expression", N_("Write an Expression"), "<Control>e"},
    {"compose.insert-model", N_("Insert Model…")},
    {"compose.passes", N_("Rewrite with a Pass…"), "<Control>p"},
    {"compose.make-function", N_("Turn into a Function…")},
    {"compose.inline-call", N_("Inline the Function Call")},
};

static BurinNode *
find_newest_node(BurinGraph *graph, guint first_id)
{
  BurinModel *model = burin_object_get_model(graph);
  for (guint id = burin_model_get_n_ids(model); id-- > first_id;) {
    gpointer node = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(node) && burin_node_get_graph(node) == graph)
      return node;
  }
  return NULL;
}

gboolean
burin_page_add_statement(BurinPage *page, BurinGraph *graph, const char *statement,
                         gboolean as_output, GError **error)
{
  BurinDocument *document = burin_page_get_document(page);
  BurinModel *model = burin_document_get_model(document);
  g_autofree char *command = burin_statement_dup_command(statement, graph);
  guint first_id = burin_model_get_n_ids(model);

  burin_model_begin(model);
  gboolean done = burin_document_apply(document, command, error);
  BurinNode *node = done ? find_newest_node(graph, first_id) : NULL;
  for (guint i = 0; done && as_output && node && i < burin_node_get_n_outputs(node); i++) {
    BurinValue *result = burin_node_get_output(node, i);
    g_autofree char *script = result ? burin_script_new("add-output %o", result) : NULL;
    done = !script || burin_document_apply(document, script, error);
  }
  if (!done) {
    burin_model_rollback(model);
    return FALSE;
  }
  burin_model_commit(model, NULL);
  if (node)
    burin_document_reveal(document, burin_object_get_id(node));
  return TRUE;
}

char *
burin_error_dup_cause(const GError *error, int *column)
{
  g_autoptr(GRegex) located =
      g_regex_new("^\\d+:(\\d+): (.*)\n.*\n *\\^$", G_REGEX_DOTALL, 0, NULL);
  g_autofree char *message = g_utf8_make_valid(error->message, -1);
  g_autoptr(GMatchInfo) match = NULL;
  gboolean found = g_regex_match(located, message, 0, &match);
  if (column)
    *column = found && g_str_has_prefix(message, "1:")
                  ? g_ascii_strtoll(message + strlen("1:"), NULL, 10)
                  : 0;
  return found ? g_match_info_fetch(match, 2) : g_strdup(message);
}

static void
on_expression(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_page_show_view(page, "graph");
  burin_expression_bar_begin(g_object_get_data(page, "expression-bar"));
}

static void
on_insert_model(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_show_insert_dialog(page);
}

static void
on_passes(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_show_passes_dialog(page);
}

static char *
dup_with_selection(BurinPage *page, const char *command, gboolean calls_only)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_page_get_document(page));
  GString *script = g_string_new(command);
  for (guint i = 0; i < nodes->len; i++) {
    if (calls_only && !burin_node_get_callee(nodes->pdata[i]))
      continue;
    g_autofree char *address = burin_address_dup(nodes->pdata[i]);
    burin_words_append(script, address);
  }
  return g_string_free(script, FALSE);
}

static void
on_make_function(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  g_autofree char *start = burin_script_new("make-function %_");
  g_autofree char *script = dup_with_selection(page, start, FALSE);
  burin_script_ask(page, _("Turn into a Function…"), script,
                   BURIN_WORDS(_("Name of the function"), "Block"), burin_script_run);
}

static void
on_inline_call(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  g_autofree char *script = dup_with_selection(page, "inline-call", TRUE);
  burin_script_try(page, script);
}

static void
update_actions(BurinPage *page)
{
  gpointer map = g_hash_table_lookup(burin_page_get_actions(page), "compose");
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_page_get_document(page));
  gboolean has_call = FALSE;
  for (guint i = 0; i < nodes->len && !has_call; i++)
    has_call = burin_node_get_callee(nodes->pdata[i]) != NULL;
  burin_action_set_enabled(map, "make-function", nodes->len > 0);
  burin_action_set_enabled(map, "inline-call", has_call);
}

void
burin_compose_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {
      {"expression", on_expression},       {"insert-model", on_insert_model}, {"passes", on_passes},
      {"make-function", on_make_function}, {"inline-call", on_inline_call},
  };
  BurinDocument *document = burin_page_get_document(page);
  GtkWidget *bar = burin_expression_bar_new(page);
  burin_page_add_bar(page, bar);
  g_object_set_data(G_OBJECT(page), "expression-bar", bar);

  burin_actions_describe(N_("Model"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "compose", entries, G_N_ELEMENTS(entries), page);
  g_autoptr(GMenu) menu =
      burin_menu_new("compose.expression compose.insert-model compose.passes", FALSE);
  g_autoptr(GMenu) context = burin_menu_new("compose.make-function compose.inline-call", TRUE);
  burin_page_add_menu_section(page, G_MENU_MODEL(menu));
  burin_page_add_context_section(page, G_MENU_MODEL(context));

  g_signal_connect_object(document, "selection-changed", G_CALLBACK(update_actions), page,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "changed", G_CALLBACK(update_actions), page, G_CONNECT_SWAPPED);
  update_actions(page);
}
