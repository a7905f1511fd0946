/* burin-cli find: lists the nodes that a search or a pattern matches. */
#include "analysis/burin-search.h"
#include "cli/burin-cli.h"
#include "edit/patterns/burin-pattern.h"
#include "edit/surgery/burin-address.h"

static void
add_addresses(JsonBuilder *json, const char *key, GPtrArray *nodes)
{
  burin_json_begin_array(json, key);
  for (guint i = 0; i < nodes->len; i++) {
    g_autofree char *address = burin_address_dup(nodes->pdata[i]);
    burin_json_add_text(json, NULL, address);
  }
  json_builder_end_array(json);
}

/* @match is NULL for a search. */
static void
add_json(JsonBuilder *json, BurinNode *node, const BurinMatch *match)
{
  g_autofree char *address = burin_address_dup(node);
  g_autofree char *graph = burin_address_dup(burin_node_get_graph(node));
  burin_json_begin_object(json, NULL);
  burin_json_add_text(json, "name", burin_node_get_name(node));
  burin_json_add_text(json, "op_type", burin_node_get_op_type(node));
  burin_json_add_text(json, "domain", burin_node_get_domain(node));
  burin_json_add_text(json, "address", address);
  burin_json_add_text(json, "graph", graph);
  if (match) {
    g_autoptr(GPtrArray) nodes = burin_match_dup_nodes(match);
    g_auto(GStrv) bindings = burin_match_dup_bindings(match);
    add_addresses(json, "nodes", nodes);
    burin_json_begin_object(json, "bindings");
    for (char **name = bindings; *name; name += 2)
      burin_json_add_text(json, name[0], name[1]);
    json_builder_end_object(json);
  }
  json_builder_end_object(json);
}

static void
print_line(BurinNode *node, const BurinMatch *match)
{
  g_autofree char *address = burin_address_dup(node);
  g_autoptr(GString) line = g_string_new(NULL);
  g_auto(GStrv) bindings = match ? burin_match_dup_bindings(match) : NULL;
  burin_append_printable(line, address);
  g_string_append_c(line, '\t');
  burin_append_printable(line, burin_node_get_op_type(node));
  for (char **name = bindings; name && *name; name += 2) {
    g_string_append_printf(line, "\t%s=", name[0]);
    burin_append_printable(line, name[1]);
  }
  burin_cli_print("%s\n", line->str);
}

/* Either array may be NULL. */
static void
print_all(BurinCli *cli, GPtrArray *nodes, GPtrArray *matches)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_begin_array(json, "matches");
  for (guint i = 0; i < (matches ? matches->len : nodes->len); i++) {
    const BurinMatch *match = matches ? matches->pdata[i] : NULL;
    BurinNode *node = match ? match->root : nodes->pdata[i];
    if (cli->json)
      add_json(json, node, match);
    else
      print_line(node, match);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
  if (cli->json)
    burin_cli_print_json(json);
}

static gboolean
find_by_query(BurinCli *cli, BurinModel *model, GError **error)
{
  g_autoptr(GArray) ids =
      burin_search(model, burin_model_get_types(model), cli->arguments[1], NULL, error);
  if (!ids)
    return FALSE;
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  for (guint i = 0; i < ids->len; i++) {
    gpointer object = burin_model_lookup(model, g_array_index(ids, guint, i));
    if (BURIN_IS_NODE(object))
      g_ptr_array_add(nodes, object);
  }
  print_all(cli, nodes, NULL);
  if (nodes->len == 0)
    burin_cli_notice("%s", _("No node matches the search."));
  return TRUE;
}

static gboolean
find_by_pattern(BurinCli *cli, BurinModel *model, const BurinPattern *pattern, GError **error)
{
  BurinMatcher matcher = {burin_model_get_proven_types(model)};
  g_autoptr(GPtrArray) matches = burin_pattern_find_all(pattern, &matcher, model, NULL, error);
  if (!matches)
    return FALSE;
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  print_all(cli, NULL, matches);
  burin_pattern_explain_search(pattern, &matcher, model, matches->len, notices);
  burin_cli_notices(notices);
  return TRUE;
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_autofree char *text = NULL;
  g_autofree char *condition = NULL;
  const GOptionEntry entries[] = {{"pattern", 0, 0, G_OPTION_ARG_FILENAME, &text,
                                   N_("Find this pattern, in place of a search"), N_("EXPRESSION")},
                                  {"where", 0, 0, G_OPTION_ARG_FILENAME, &condition,
                                   N_("Only the matches for which this holds"), N_("CONDITION")},
                                  {NULL}};
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, -1, error) ||
      !burin_cli_check_arguments(cli, text ? 1 : 2, error))
    return FALSE;
  if (condition && !text)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--where needs --pattern"));
  g_autoptr(BurinPattern) pattern = text ? burin_pattern_new(text, condition, error) : NULL;
  g_autoptr(BurinModel) model =
      pattern || !text ? burin_cli_load_model(cli->arguments[0], error) : NULL;
  if (!model)
    return FALSE;
  return pattern ? find_by_pattern(cli, model, pattern, error) : find_by_query(cli, model, error);
}

const BurinSubcommand burin_cmd_find = {
    .usage = N_("MODEL (QUERY | --pattern EXPRESSION [--where CONDITION]) [--json]"),
    .summary = N_("List the nodes that a search or a pattern matches"),
    .examples = "  burin-cli find model.onnx 'op:Conv attr:group'\n"
                "  burin-cli find model.onnx --pattern 'x * Sigmoid(x)' --where 'rank(x) == 4'\n",
    .run = run,
};
