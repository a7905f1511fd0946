/* Looks for the names of nodes in ONNX Runtime's errors, which have them only as prose. */

#include "run/runtimes/burin-culprit.h"

/* What stands around a node's name. */
static const struct {
  const char *before, *after;
} frames[] = {
    {"Name:'", "'"},      {"Node (", ")"},           {"node (", ")"},      {"In Node, (\"", "\","},
    {"node name: ", ")"}, {"node with name '", "'"}, {"node name (", ")"}, {"Node:", " "},
    {"node: ", " "},      {"name: ", " OpType:"},
};

typedef struct {
  const char *message;
  BurinNode *node;
  const char *end; /* of the words that name it */
} Suspect;

/* An error from inside a subgraph is wrapped in those of the nodes around it, so the last name is
 * the innermost. Of two that start at one place, the longer is meant. */
static void
consider(Suspect *self, BurinNode *node, const char *before, const char *name, const char *after)
{
  if (strstr(self->message, name) == NULL)
    return;
  g_autofree char *words = g_strconcat(before, name, after, NULL);
  const char *found = g_strrstr(self->message, words);
  if (found != NULL && (self->node == NULL || found + strlen(words) > self->end)) {
    self->node = node;
    self->end = found + strlen(words);
  }
}

static void
consider_name(Suspect *self, BurinNode *node)
{
  BurinFunction *function = burin_graph_get_function(burin_node_get_graph(node));
  /* Functions are inlined before they run. */
  g_autofree char *name = function != NULL
                              ? g_strconcat("_inlfunc_", burin_function_get_name(function), "_",
                                            burin_node_get_name(node), NULL)
                              : g_strdup(burin_node_get_name(node));
  for (gsize i = 0; i < G_N_ELEMENTS(frames); i++)
    consider(self, node, frames[i].before, name, frames[i].after);
}

/* A fused or converted kernel is named after a node or a value that it stands for. */
static void
consider_successor(Suspect *self, BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);
  consider(self, node, "Name:'", burin_node_get_name(node), "/");
  consider(self, node, "Name:'", burin_node_get_name(node), "_");
  consider(self, node, "Name:'fused ", burin_node_get_name(node), "'");
  if (output != NULL)
    consider(self, node, "Name:'", burin_value_get_name(output), "_nchwc'");
}

static void
consider_operator(Suspect *self, BurinNode *node)
{
  g_autofree char *type =
      g_strconcat(burin_node_get_domain(node), ":", burin_node_get_op_type(node), NULL);
  consider(self, node, " ", type, "(-1) is not a registered");
  consider(self, node, "No Op registered for ", burin_node_get_op_type(node), " ");
}

BurinNode *
burin_find_culprit(BurinModel *model, const char *message, const char *name)
{
  static void (*const ways[])(Suspect *, BurinNode *) = {consider_name, consider_successor,
                                                         consider_operator};
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  /* A function's later calls have a number in their names. */
  g_autoptr(GRegex) call_number =
      g_regex_new("(_inlfunc_[^ ']*?)_token_[0-9]+", G_REGEX_RAW, 0, NULL);
  g_autofree char *plain = g_regex_replace(call_number, message, -1, 0, "\\1", 0, NULL);
  Suspect suspect = {.message = plain};
  for (gsize way = 0; suspect.node == NULL && way < G_N_ELEMENTS(ways); way++) {
    for (guint i = 0; i < graphs->len; i++) {
      BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
        if (g_strcmp0(name, burin_node_get_name(node)) == 0)
          return node;
        if (name == NULL)
          ways[way](&suspect, node);
      }
    }
  }
  return suspect.node;
}
