/* The command that repeats another for each match of a search, or for each node of a list.
 *
 * All the repeats share one request's transaction, so the model is tidied once, after the last. */
#include "analysis/burin-search.h"
#include "edit/commands/burin-request.h"
#include "edit/surgery/burin-tally.h"

#include <string.h>

#define PLACEHOLDER "{}"
#define PLAIN_BRACES "{{}}"

typedef struct {
  BurinRequest *request;
  const BurinVerbSpec *spec;
  guint verb_position; /* of the repeated command, among the words of the line */
  GStrv line;          /* for the history, with the paths under which files are kept */
  gboolean is_respelt;
  BurinScriptOptions options;
} RepeatedCommand;

static gboolean
refuse_form(BurinRequest *request)
{
  return burin_fail(request->error, _("the form is: %s %s"), "each",
                    "(QUERY | --nodes NODE... --do) COMMAND...");
}

static gboolean
find_command(RepeatedCommand *self)
{
  char **line = self->request->line;
  GError **error = self->request->error;
  self->verb_position = 2;
  if (g_str_equal(line[1], "--nodes")) {
    while (line[self->verb_position] && !g_str_equal(line[self->verb_position], "--do"))
      self->verb_position++;
    if (!line[self->verb_position] || !line[++self->verb_position])
      return refuse_form(self->request);
  }
  char **command = line + self->verb_position;
  if (strchr(command[0], ':'))
    return burin_fail(error, _("a search of several words needs quotes around it"));
  self->spec = burin_verb_find_spec(command[0], error);
  if (!self->spec)
    return FALSE;
  if (self->spec->verb == BURIN_VERB_LET)
    return burin_fail(error, _("to build an expression at each match, use substitute"));
  if (self->spec->verb == BURIN_VERB_EACH || self->spec->traits & BURIN_VERB_IS_EXACT)
    return burin_fail(error, _("%s cannot be repeated for each node"), command[0]);

  /* A wrong form is wrong whether or not anything matches. */
  g_auto(BurinRequest) trial = {.error = error};
  if (!burin_request_init(&trial, self->spec, command + 1))
    return FALSE;
  for (; *command; command++)
    if (strstr(*command, PLACEHOLDER))
      return TRUE;
  return burin_fail(error, _("write {} where the command is to name each node"));
}

static GPtrArray *
dup_listed_nodes(RepeatedCommand *self)
{
  guint count = self->verb_position - 3;
  g_autofree char **words = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++)
    words[i] = self->request->line[2 + i];
  return burin_request_dup_nodes(self->request, words);
}

/* A search goes by the start of an operator's name, so it says which operators it has met. */
static GPtrArray *
dup_matches(BurinRequest *request, const char *query)
{
  g_autoptr(GArray) ids = burin_search(request->model, burin_model_get_types(request->model), query,
                                       request->script->cancellable, request->error);
  if (!ids)
    return NULL;
  GPtrArray *nodes = g_ptr_array_new();
  g_autoptr(BurinTally) operators = burin_tally_new();
  for (guint i = 0; i < ids->len; i++) {
    gpointer object = burin_model_lookup(request->model, g_array_index(ids, guint, i));
    if (BURIN_IS_NODE(object)) {
      g_ptr_array_add(nodes, object);
      burin_tally_add(operators, burin_node_get_op_type(object));
    }
  }
  g_autofree char *summary = burin_tally_to_string(operators);
  if (nodes->len == 0)
    burin_request_notice(request, _("No node matches “%s”, so nothing changes."), query);
  else
    burin_request_notice(
        request, ngettext("“%s” matches %u node: %s.", "“%s” matches %u nodes: %s.", nodes->len),
        query, nodes->len, summary);
  return nodes;
}

/* A word other than the placeholder alone. */
static char *
dup_filled(const char *word, BurinNode *node)
{
  BurinAttribute *attribute = g_str_has_prefix(word, PLACEHOLDER ".")
                                  ? burin_node_find_attribute(node, word + strlen(PLACEHOLDER "."))
                                  : NULL;
  if (attribute && burin_attribute_get_graph(attribute, 0))
    return burin_address_dup(burin_attribute_get_graph(attribute, 0));
  GString *filled = g_string_new(NULL);
  while (*word) {
    if (g_str_has_prefix(word, PLAIN_BRACES)) {
      g_string_append(filled, PLACEHOLDER);
      word += strlen(PLAIN_BRACES);
    } else if (g_str_has_prefix(word, PLACEHOLDER)) {
      g_string_append(filled, burin_node_get_label(node));
      word += strlen(PLACEHOLDER);
    } else {
      g_string_append_c(filled, *word++);
    }
  }
  return g_string_free(filled, FALSE);
}

/* A command that reads a file has the history get its whole path, and so must this one. */
static void
follow_respelling(RepeatedCommand *self, char **words, const char *recorded_line)
{
  g_auto(GStrv) recorded = burin_words_split(recorded_line, NULL);
  char **written = self->request->line + self->verb_position;
  for (guint i = 0; recorded && recorded[i] && words[i]; i++) {
    if (g_str_equal(recorded[i], words[i]))
      continue;
    char **kept = &self->line[self->verb_position + i];
    if (!strstr(written[i], PLACEHOLDER)) {
      g_free(*kept);
      *kept = g_strdup(recorded[i]);
    } else if (g_str_has_suffix(recorded[i], words[i])) {
      g_autofree char *folder = g_strndup(recorded[i], strlen(recorded[i]) - strlen(words[i]));
      g_free(*kept);
      *kept = g_strconcat(folder, written[i], NULL);
    }
    self->is_respelt = TRUE;
  }
}

static gboolean
run_for_node(RepeatedCommand *self, BurinNode *node)
{
  BurinRequest *outer = self->request;
  g_autofree char *label = g_strdup(burin_node_get_label(node));
  g_autofree char *op_type = g_strdup(burin_node_get_op_type(node));
  g_autoptr(GPtrArray) filled = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (char **word = outer->line + self->verb_position; *word; word++) {
    g_ptr_array_add(filled, dup_filled(*word, node));
    g_ptr_array_add(words,
                    g_str_equal(*word, PLACEHOLDER) ? label : filled->pdata[filled->len - 1]);
  }

  g_auto(BurinRequest) request = {.model = outer->model,
                                  .script = &self->options,
                                  .error = outer->error,
                                  .line = (char **)words->pdata,
                                  .made_up_names = outer->made_up_names};
  burin_address_pin(outer->model, label, node);
  gboolean is_done =
      burin_request_init(&request, self->spec, request.line + 1) && self->spec->run(&request);
  burin_address_pin(outer->model, NULL, NULL);
  if (!is_done)
    g_prefix_error(outer->error, _("at %s (%s): "), label, op_type);
  else if (request.recorded_line)
    follow_respelling(self, request.line, request.recorded_line);
  return is_done;
}

static void
pass_on_notices(BurinRequest *request, GPtrArray *notices)
{
  g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < notices->len; i++)
    if (g_hash_table_add(told, notices->pdata[i]))
      burin_request_notice(request, "%s", (const char *)notices->pdata[i]);
}

static gboolean
run_for_nodes(RepeatedCommand *self, GPtrArray *nodes)
{
  const BurinScriptOptions *script = self->request->script;
  for (guint i = 0; i < nodes->len; i++) {
    if (g_cancellable_set_error_if_cancelled(script->cancellable, self->request->error))
      return FALSE;
    if (script->progress)
      script->progress((double)i / nodes->len, script->progress_data);
    /* An earlier repeat may have taken it along, as `delete --upstream` does. */
    if (burin_object_is_attached(nodes->pdata[i]) && !run_for_node(self, nodes->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

static void
record_respelt_line(RepeatedCommand *self)
{
  GString *line = g_string_new(NULL);
  for (char **word = self->line; *word; word++)
    burin_words_append(line, *word);
  self->request->recorded_line = g_string_free(line, FALSE);
}

static gboolean
each(BurinRequest *request)
{
  g_auto(GStrv) line = g_strdupv(request->line);
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  RepeatedCommand self = {.request = request, .line = line, .options = *request->script};
  self.options.notices = notices;
  self.options.progress = NULL;
  /* What these two decide, a command spells out for the history, and one line has no room for it.
   */
  self.options.samples = NULL;
  self.options.force = FALSE;
  if (!find_command(&self))
    return FALSE;
  g_autoptr(GPtrArray) nodes =
      g_str_equal(line[1], "--nodes") ? dup_listed_nodes(&self) : dup_matches(request, line[1]);
  if (!nodes)
    return FALSE;

  /* A new output changes no type, and asking again for each would cost a pass over the model. */
  burin_model_hold_types(request->model, self.spec->verb == BURIN_VERB_ADD_OUTPUT);
  gboolean is_done = run_for_nodes(&self, nodes);
  burin_model_hold_types(request->model, FALSE);
  pass_on_notices(request, notices);
  if (self.is_respelt)
    record_respelt_line(&self);
  return is_done;
}

const BurinVerbSpec burin_each_verbs[] = {
    /* The usage names no option, as those of the repeated command must pass through. */
    {"each", "QUERY COMMAND...", each, BURIN_VERB_EACH},
    {NULL},
};
