/* Reads a list of class names from lines of text or from JSON. */

#include "io/data/burin-class-names.h"

#include "io/burin-output-file.h"
#include "base/burin-text.h"
#include "base/burin-json.h"
#include "base/burin-error.h"

#include <glib/gi18n-lib.h>

/* Keras and torchvision give each class as a list of its code and its name. */
static const char *
get_name(JsonNode *node)
{
  if (node != NULL && JSON_NODE_HOLDS_ARRAY(node)) {
    JsonArray *parts = json_node_get_array(node);
    guint count = json_array_get_length(parts);
    node = count > 0 ? json_array_get_element(parts, count - 1) : NULL;
  }
  return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
}

static GStrv
parse_json(const char *text, GError **error)
{
  g_autoptr(JsonNode) root = burin_json_parse(text, TRUE, error);
  if (root == NULL)
    return NULL;
  JsonNode *node = root;
  if (JSON_NODE_HOLDS_OBJECT(root) &&
      json_object_has_member(json_node_get_object(root), "id2label"))
    node = json_object_get_member(json_node_get_object(root), "id2label");
  JsonArray *array = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  JsonObject *object = JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
  guint count;
  if (array)
    count = json_array_get_length(array);
  else if (object)
    count = json_object_get_size(object);
  else
    count = 0;

  g_auto(GStrv) names = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++) {
    g_autofree char *key = g_strdup_printf("%u", i);
    names[i] = g_strdup(
        get_name(array ? json_array_get_element(array, i) : json_object_get_member(object, key)));
    if (names[i] == NULL) {
      burin_fail(error, _("It has no name for class %u"), i);
      return NULL;
    }
  }
  return g_steal_pointer(&names);
}

GStrv
burin_class_names_load(const char *path, GError **error)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  if (text == NULL)
    return NULL;
  if (burin_path_has_extension(path, ".json"))
    return parse_json(text, error);
  return g_regex_split_simple("\r\n?|\n", g_strchomp(text), 0, 0);
}
