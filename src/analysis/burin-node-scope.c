/* Reads a node's modules from the metadata and the names that exporters write. */

#include "analysis/burin-node-scope.h"

#include <string.h>

#define MAX_DEPTH 32

/* PyTorch's list, "['', 'layers.3', 'layers.3.attention', 'add_1']", in which each module repeats
 * its parent's path and the last entry is the node itself. */
static void
add_listed_scopes(const char *list, GPtrArray *scopes)
{
  g_auto(GStrv) parts = g_strsplit(list, "'", 2 * MAX_DEPTH);
  guint count = g_strv_length(parts);
  const char *parent = "";
  for (guint i = 1; i + 2 < count; i += 2) {
    gsize length = strlen(parent);
    gboolean extends = length > 0 && g_str_has_prefix(parts[i], parent) && parts[i][length] == '.';
    if (*parts[i] && !g_str_equal(parts[i], parent))
      g_ptr_array_add(scopes, g_strdup(parts[i] + (extends ? length + 1 : 0)));
    parent = parts[i];
  }
}

GStrv
burin_node_dup_scope(BurinNode *node)
{
  GPtrArray *scopes = g_ptr_array_new();
  const BurinEntry *listed =
      burin_entries_find(burin_object_get_metadata(node), "pkg.torch.onnx.name_scopes");
  if (listed) {
    add_listed_scopes(listed->text, scopes);
  } else {
    /* A converter that fuses nodes joins their names with semicolons. */
    const char *part = burin_node_get_name(node);
    const char *end;
    for (; *(end = part + strcspn(part, "/;")) == '/' && scopes->len < MAX_DEPTH; part = end + 1)
      if (end > part)
        g_ptr_array_add(scopes, g_strndup(part, end - part));
  }
  g_ptr_array_add(scopes, NULL);
  return (GStrv)g_ptr_array_free(scopes, FALSE);
}
