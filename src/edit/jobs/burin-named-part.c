/* Finds the nodes of the scopes that a command names. */
#include "edit/jobs/burin-named-part.h"

#include "analysis/burin-node-scope.h"
#include "edit/surgery/burin-address.h"

#include <glib/gi18n-lib.h>
#include <string.h>

char *
burin_scope_dup_word(const BurinScope *scope)
{
  if (!scope->parent || scope->kind == BURIN_SCOPE_GROUP ||
      burin_scope_key_get_graph(scope->key) != 0)
    return NULL;
  const char *path = strchr(scope->key, '/');
  const char *fold = strstr(path, "//");
  if (!fold)
    return g_strdup(path);
  /* Each stack counts its nameless layers from 0. */
  if (scope->kind == BURIN_SCOPE_FOUND && g_str_has_prefix(scope->label, "layer "))
    return g_strdup_printf("%.*s/%.*s/%s", (int)(fold - path), path, (int)strcspn(fold + 2, "/"),
                           fold + 2, scope->label);
  return g_strdup_printf("%.*s/%s", (int)(fold - path), path, scope->label);
}

gboolean
burin_node_is_stray(BurinNode *node)
{
  g_auto(GStrv) modules = burin_node_dup_scope(node);
  return !modules[0] && burin_node_get_name(node)[0] != '/';
}

typedef struct {
  GHashTable *parts;   /* from each word to the set of its nodes */
  GHashTable *aliases; /* from a path as the outline and the inspector spell it to its word */

} Catalogue;

static void
add_node(Catalogue *self, const char *word, BurinNode *node)
{
  GHashTable *nodes = g_hash_table_lookup(self->parts, word);
  if (!nodes) {
    nodes = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(self->parts, g_strdup(word), nodes);
  }
  g_hash_table_add(nodes, node);
}

static void
add_scopes(Catalogue *self, const BurinScope *scope)
{
  g_autofree char *word = burin_scope_dup_word(scope);
  if (word && scope->kind == BURIN_SCOPE_NAMED)
    g_hash_table_insert(self->aliases, g_strconcat("/", scope->path, NULL), g_strdup(word));
  if (word && !g_hash_table_contains(self->parts, word))
    for (guint i = 0; i < scope->nodes->len; i++)
      add_node(self, word, scope->nodes->pdata[i]);
  for (guint i = 0; i < scope->children->len; i++)
    add_scopes(self, scope->children->pdata[i]);
}

/* This also gives the modules that are too small for the outline. A fused node has lost its name,
 * but its result still has that of the last node that it replaced. */
static void
add_modules(Catalogue *self, BurinNode *node)
{
  BurinValue *result = burin_node_get_output(node, 0);
  gboolean is_stray = burin_node_is_stray(node);
  g_auto(GStrv) modules =
      is_stray ? g_strsplit(result ? burin_value_get_name(result) : "", "/", BURIN_MAX_RANK)
               : burin_node_dup_scope(node);
  g_autoptr(GString) word = g_string_new(NULL);
  for (char **module = modules; *module && (!is_stray || module[1]); module++) {
    if (**module == '\0')
      continue;
    g_string_append_printf(word, "/%s", *module);
    if (!is_stray || g_hash_table_contains(self->parts, word->str))
      add_node(self, word->str, node);
  }
}

static int
compare_words(gconstpointer a, gconstpointer b)
{
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *
find_word(Catalogue *self, const char *given, GError **error)
{
  g_autofree char *path = g_strconcat(*given == '/' ? "" : "/", given, NULL);
  if (strlen(path) > 1 && g_str_has_suffix(path, "/"))
    path[strlen(path) - 1] = '\0';
  gpointer word;
  if (g_hash_table_lookup_extended(self->parts, path, &word, NULL))
    return word;
  if (g_hash_table_contains(self->aliases, path))
    return g_hash_table_lookup(self->aliases, path);

  g_autoptr(GPtrArray) all = g_ptr_array_new();
  g_autoptr(GPtrArray) fitting = g_ptr_array_new();
  GHashTableIter iter;
  g_hash_table_iter_init(&iter, self->parts);
  while (g_hash_table_iter_next(&iter, &word, NULL))
    g_ptr_array_add(g_str_has_suffix(word, path) ? fitting : all, word);
  g_hash_table_iter_init(&iter, self->aliases);
  for (gpointer alias; g_hash_table_iter_next(&iter, &alias, &word);)
    if (g_str_has_suffix(alias, path) &&
        !g_ptr_array_find_with_equal_func(fitting, word, g_str_equal, NULL))
      g_ptr_array_add(fitting, word);
  g_ptr_array_sort(fitting, compare_words);
  if (fitting->len == 1)
    return fitting->pdata[0];
  if (fitting->len > 1) {
    burin_fail(error, _("“%s” could be the scope %s or %s"), given, (char *)fitting->pdata[0],
               (char *)fitting->pdata[1]);
    return NULL;
  }
  g_ptr_array_sort(all, compare_words);
  g_autofree char *suggestion = burin_dup_suggestion(path, all);
  burin_fail_with(error, BURIN_ERROR_NOT_FOUND, _("the main graph has no scope “%s”%s"), given,
                  suggestion);
  return NULL;
}

GPtrArray *
burin_model_dup_named_parts(BurinModel *model, char **words, GError **error)
{
  BurinGraph *graph = burin_model_get_graph(model);
  g_autoptr(GHashTable) parts =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
  g_autoptr(GHashTable) aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  Catalogue self = {parts, aliases};
  /* Folds may take nodes out of a module, so its name counts first. */
  g_autoptr(BurinScopes) named = burin_scopes_new_as_named(graph);
  g_autoptr(BurinScopes) folded = burin_scopes_new(graph, NULL);
  add_scopes(&self, burin_scopes_get_root(named));
  for (int strays = FALSE; strays <= TRUE; strays++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      if (burin_node_is_stray(node) == strays)
        add_modules(&self, node);
  add_scopes(&self, burin_scopes_get_root(folded));

  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (; *words; words++) {
    const char *word = find_word(&self, *words, error);
    if (!word)
      return NULL;
    GHashTable *members = g_hash_table_lookup(parts, word);
    GPtrArray *nodes = g_ptr_array_new();
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      if (g_hash_table_contains(members, node))
        g_ptr_array_add(nodes, node);
    g_ptr_array_add(found, nodes);
  }
  return g_steal_pointer(&found);
}
