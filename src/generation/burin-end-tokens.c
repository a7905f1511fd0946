/* Reads the end tokens from the user's words, or from the files that exporters write. */

#include "generation/burin-end-tokens.h"

#include "base/burin-error.h"
#include "io/burin-side-files.h"

#include <glib/gi18n-lib.h>

static gboolean
parse_stated(const char *text, GArray *ids, GError **error)
{
  g_auto(GStrv) parts = g_strsplit(g_str_equal(text, "none") ? "" : text, ",", -1);
  for (char **part = parts; *part != NULL; part++) {
    gint64 id;
    if (!g_ascii_string_to_signed(g_strstrip(*part), 10, 0, G_MAXINT64, &id, NULL))
      return burin_fail_with(
          error, BURIN_ERROR_USAGE,
          _("The end tokens are ids with commas between them, or “none”, but not “%s”"), text);
    g_array_append_val(ids, id);
  }
  return TRUE;
}

/* NULL if there is no such file, or if it cannot be read, which is said. */
static JsonNode *
read_json(const char *folder, const char *name, GPtrArray *notices)
{
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GError) error = NULL;
  JsonNode *root = burin_side_file_read_json(path, &error);
  if (error != NULL) {
    g_autofree char *shown = g_filename_display_name(path);
    burin_add_notice(notices, _("“%s” cannot be read for its end token: %s"), shown,
                     error->message);
  }
  return root;
}

static JsonNode *
get_member(JsonNode *node, const char *key)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT(node)
             ? json_object_get_member(json_node_get_object(node), key)
             : NULL;
}

static const char *
get_text(JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
}

/* One id, or a list of them. */
static void
add_ids(JsonNode *node, GArray *ids)
{
  gint64 id;
  if (get_text(node) != NULL &&
      g_ascii_string_to_signed(get_text(node), 10, 0, G_MAXINT64, &id, NULL))
    g_array_append_val(ids, id);
  JsonArray *list = node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  for (guint i = 0; list != NULL && i < json_array_get_length(list); i++)
    add_ids(json_array_get_element(list, i), ids);
}

static void
read_configurations(const char *folder, GArray *ids, GPtrArray *notices)
{
  static const char *const names[] = {"generation_config.json", "genai_config.json", "config.json"};
  for (gsize i = 0; i < G_N_ELEMENTS(names) && ids->len == 0; i++) {
    g_autoptr(JsonNode) root = read_json(folder, names[i], notices);
    add_ids(get_member(root, "eos_token_id"), ids);
    if (ids->len == 0)
      add_ids(get_member(get_member(root, "model"), "eos_token_id"), ids);
  }
}

static void
read_tokenizer_configuration(const char *folder, BurinTokenizer *tokenizer, GArray *ids,
                             GPtrArray *notices)
{
  static const char *const names[] = {"tokenizer_config.json", "special_tokens_map.json"};
  for (gsize i = 0; i < G_N_ELEMENTS(names) && ids->len == 0; i++) {
    g_autoptr(JsonNode) root = read_json(folder, names[i], notices);
    JsonNode *token = get_member(root, "eos_token");
    const char *text =
        get_text(token) != NULL ? get_text(token) : get_text(get_member(token, "content"));
    gint64 id = text != NULL ? burin_tokenizer_find_id(tokenizer, text) : -1;
    if (id >= 0)
      g_array_append_val(ids, id);
  }
}

GArray *
burin_end_tokens_find(const char *stated, const char *model_path, const char *tokenizer_path,
                      BurinTokenizer *tokenizer, GPtrArray *notices, GError **error)
{
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
  if (stated != NULL && stated[0] != '\0')
    return parse_stated(stated, ids, error) ? g_steal_pointer(&ids) : NULL;

  g_auto(GStrv) folders = model_path != NULL ? burin_side_files_list_folders(model_path) : NULL;
  for (guint i = 0; folders != NULL && folders[i] != NULL; i++)
    read_configurations(folders[i], ids, notices);
  if (tokenizer_path != NULL) {
    g_autofree char *folder = g_path_get_dirname(tokenizer_path);
    read_configurations(folder, ids, notices);
    if (tokenizer != NULL)
      read_tokenizer_configuration(folder, tokenizer, ids, notices);
  }
  if (ids->len == 0)
    burin_add_notice(
        notices, _("No file beside the model names its end token, so none will stop the text."));
  return g_steal_pointer(&ids);
}
