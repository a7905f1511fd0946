/* Sorts a command's words by its usage, and turns them into objects, numbers and files. */
#include "edit/commands/burin-request.h"

#include "edit/files/burin-text-form.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "io/data/burin-weight-file.h"
#include "tensor/burin-format.h"

#include <string.h>

/* Real nodes have far fewer, and each empty slot costs memory. */
#define MAX_SLOT 65535

typedef struct {
  guint least, most;
} Arity;

/* Of the option @name, or of the plain words for NULL. FALSE if there is no such option. */
static gboolean
read_arity(char **usage, const char *name, Arity *arity)
{
  gboolean found = !name, counting = !name;
  *arity = (Arity){0, 0};
  for (; *usage; usage++) {
    gboolean optional = **usage == '[';
    const char *word = *usage + optional;
    if (g_str_has_prefix(word, "--")) {
      gsize length = strcspn(word, "]");
      counting = name && strlen(name) == length && strncmp(word, name, length) == 0;
      found |= counting;
    } else if (counting) {
      arity->least += !optional;
      arity->most = strstr(word, "...") || arity->most == G_MAXUINT ? G_MAXUINT : arity->most + 1;
    }
  }
  return found;
}

static gboolean
is_option(char **usage, const char *word, Arity *arity)
{
  return g_str_has_prefix(word, "--") && read_arity(usage, word, arity);
}

gboolean
burin_request_init(BurinRequest *self, const BurinVerbSpec *command, char **words)
{
  g_auto(GStrv) usage = g_strsplit(command->usage, " ", -1);
  gboolean fits = TRUE;
  Arity arity, next;
  self->words = g_new0(char *, g_strv_length(words) + 1);
  self->options =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

  while (*words) {
    if (!is_option(usage, *words, &arity)) {
      self->words[self->n_words++] = *words++;
      continue;
    }
    GPtrArray *own = g_hash_table_lookup(self->options, *words);
    if (!own) {
      own = g_ptr_array_new_null_terminated(1, NULL, TRUE);
      g_hash_table_insert(self->options, *words, own);
    }
    for (words++; *words && own->len < arity.most && !is_option(usage, *words, &next); words++)
      g_ptr_array_add(own, *words);
    fits = fits && own->len >= arity.least;
  }
  read_arity(usage, NULL, &arity);
  if (fits && self->n_words >= arity.least && self->n_words <= arity.most)
    return TRUE;
  return burin_fail(self->error, _("the form is: %s %s"), command->name, command->usage);
}

void
burin_request_clear(BurinRequest *self)
{
  g_free(self->words);
  g_free(self->recorded_line);
  g_clear_pointer(&self->options, g_hash_table_unref);
}

char **
burin_request_option(BurinRequest *self, const char *name)
{
  GPtrArray *words = g_hash_table_lookup(self->options, name);
  return words ? (char **)words->pdata : NULL;
}

const char *
burin_request_option_word(BurinRequest *self, const char *name)
{
  char **words = burin_request_option(self, name);
  return words ? words[0] : NULL;
}

char *
burin_request_dup_rest(BurinRequest *self, guint first)
{
  return first < self->n_words ? g_strjoinv(" ", self->words + first) : NULL;
}

/* The history gets the line with the path in place of @word. */
static char *
dup_path(BurinRequest *self, const char *word)
{
  char *path = burin_imports_dup_path(self->script->imports, self->script->folder, word);
  if (self->script->imports && !g_str_equal(path, word)) {
    GString *line = g_string_new(NULL);
    for (char **each = self->line; *each; each++)
      burin_words_append(line, *each == word ? path : *each);
    self->recorded_line = g_string_free(line, FALSE);
  }
  return path;
}

static BurinWeight *
read_weight(BurinRequest *self, const char *word)
{
  g_autofree char *path = dup_path(self, word);
  BurinWeight *kept = burin_imports_dup_weight(self->script->imports, path);
  if (kept)
    return kept;
  g_autoptr(BurinTensor) tensor =
      burin_path_has_extension(path, ".pb")
          ? burin_datum_as_tensor(burin_pb_load(path, NULL, NULL, self->error))
          : burin_npy_load(path, self->error);
  if (!tensor) {
    if (!*self->error)
      burin_fail(self->error, _("“%s” does not hold a tensor"), word);
    return NULL;
  }
  g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
  return burin_imports_keep_weight(self->script->imports, path, weight, self->error);
}

BurinTensor *
burin_request_read_tensor(BurinRequest *self, const char *word)
{
  g_autoptr(BurinWeight) weight = read_weight(self, word);
  return weight ? burin_weight_load(weight, self->error) : NULL;
}

BurinModel *
burin_request_read_model(BurinRequest *self, const char *word)
{
  const BurinScriptOptions *script = self->script;
  g_autofree char *path = dup_path(self, word);
  BurinModel *kept = burin_imports_dup_model(script->imports, path);
  if (kept)
    return kept;
  g_autoptr(BurinModel) model = burin_model_open(path, script->cancellable, self->error);
  if (!model)
    return NULL;
  return burin_imports_keep_model(script->imports, path, model, script->cancellable, self->error);
}

GPtrArray *
burin_request_read_weights(BurinRequest *self, const char *word)
{
  const BurinScriptOptions *script = self->script;
  g_autofree char *path = dup_path(self, word);
  GPtrArray *kept = burin_imports_dup_weights(script->imports, path);
  if (kept)
    return kept;
  g_autoptr(GPtrArray) named = burin_weight_file_open(path, self->error);
  if (!named)
    return NULL;
  return burin_imports_keep_weights(script->imports, path, named, script->cancellable, self->error);
}

BurinNode *
burin_request_node(BurinRequest *self, const char *word)
{
  if (*self->error)
    return NULL;
  return burin_imports_note_target(self->script->imports,
                                   burin_address_find_node(self->model, word, self->error));
}

BurinValue *
burin_request_value(BurinRequest *self, const char *word)
{
  if (*self->error)
    return NULL;
  return burin_imports_note_target(self->script->imports,
                                   burin_address_find_value(self->model, word, self->error));
}

GPtrArray *
burin_request_dup_nodes(BurinRequest *self, char **words)
{
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (; words && *words; words++) {
    BurinNode *node = burin_request_node(self, *words);
    if (g_hash_table_add(seen, node))
      g_ptr_array_add(nodes, node);
  }
  return *self->error ? NULL : g_steal_pointer(&nodes);
}

GPtrArray *
burin_request_dup_values(BurinRequest *self, char **words, gboolean allow_empty)
{
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  for (; words && *words; words++)
    g_ptr_array_add(values, allow_empty && !**words ? NULL : burin_request_value(self, *words));
  return *self->error ? NULL : g_steal_pointer(&values);
}

BurinGraph *
burin_request_graph(BurinRequest *self, BurinGraph *fallback)
{
  const char *word = burin_request_option_word(self, "--in");
  if (*self->error)
    return NULL;
  if (word)
    return burin_imports_note_target(self->script->imports,
                                     burin_address_find_graph(self->model, word, self->error));
  return fallback ? fallback : burin_model_get_graph(self->model);
}

gboolean
burin_request_int(BurinRequest *self, const char *word, gint64 low, gint64 high, gint64 *number)
{
  if (*self->error)
    return FALSE;
  if (burin_parse_int(word, number) && *number >= low && *number <= high)
    return TRUE;
  return burin_fail(self->error, _("“%s” is not a whole number from %lld to %lld"), word,
                    (long long)low, (long long)high);
}

gboolean
burin_request_slot(BurinRequest *self, BurinNode *node, const char *word, guint *slot)
{
  if (*self->error)
    return FALSE;
  const BurinSignature *signature = burin_node_get_any_signature(node);
  for (*slot = 0; signature && *slot < (guint)signature->n_inputs; ++*slot)
    if (g_str_equal(word, signature->inputs[*slot].name))
      return TRUE;

  /* A slot too many must stay within reach, to be emptied. */
  gint64 count =
      signature ? MAX((guint)signature->max_inputs, burin_node_get_n_inputs(node)) : G_MAXINT;
  gint64 number = 0;
  if (!burin_request_int(self, word, 0, MIN(count - 1, MAX_SLOT), &number)) {
    g_prefix_error(self->error, _("%s has no such input: "), burin_node_get_label(node));
    return FALSE;
  }
  *slot = number;
  return TRUE;
}

gboolean
burin_request_check_name(BurinRequest *self, BurinGraph *graph, const char *name)
{
  if (*self->error)
    return FALSE;
  if (!*name)
    return burin_fail(self->error, _("a name cannot be empty"));
  if (burin_graph_has_name_in_reach(graph, name))
    return burin_fail(self->error, _("the name “%s” is taken"), name);
  return TRUE;
}

BurinValue *
burin_request_new_value(BurinRequest *self, BurinGraph *graph, const char *name)
{
  return burin_request_check_name(self, graph, name) ? burin_value_new(self->model, name) : NULL;
}

gboolean
burin_request_check_link(BurinRequest *self, BurinValue *value, BurinNode *node)
{
  BurinGraph *home = value ? burin_value_get_graph(value) : NULL;
  if (*self->error)
    return FALSE;
  if (home && !burin_graph_contains(home, burin_node_get_graph(node)))
    return burin_fail(self->error, _("%s cannot see “%s”, which belongs to another graph"),
                      burin_node_get_label(node), burin_value_get_name(value));
  if (home && burin_value_depends_on(value, node))
    return burin_fail(self->error, _("“%s” depends on %s, so this would make a cycle"),
                      burin_value_get_name(value), burin_node_get_label(node));
  return TRUE;
}

void
burin_request_notice(BurinRequest *self, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  if (self->script->notices)
    g_ptr_array_add(self->script->notices, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}
