/* Holds the lines of a text view, and makes the view that is asked for. */

#include "listing/burin-listing-private.h"

#include "io/onnx/burin-model-file.h"
#include "base/burin-text.h"

#include <glib/gi18n-lib.h>

static const char *const view_names[] = {"graph", "io", "tree", "proto"};
G_STATIC_ASSERT(G_N_ELEMENTS(view_names) == BURIN_N_LISTING_VIEWS);

BurinListingView
burin_listing_view_from_name(const char *name)
{
  BurinListingView view = 0;
  while (view < BURIN_N_LISTING_VIEWS && !g_str_equal(name, view_names[view]))
    view++;
  return view;
}

BurinListing *
burin_listing_new_empty(void)
{
  BurinListing *self = g_new(BurinListing, 1);
  *self = (BurinListing){
      .text = g_string_new(NULL),
      .ids = g_array_new(FALSE, FALSE, sizeof(guint)),
  };
  return self;
}

void
burin_listing_free(BurinListing *self)
{
  g_string_free(self->text, TRUE);
  g_array_unref(self->ids);
  g_free(self);
}

void
burin_listing_add(BurinListing *self, guint id, guint indent, const char *line)
{
  for (guint i = 0; i < indent; i++)
    g_string_append(self->text, "  ");
  burin_append_printable(self->text, line);
  g_string_append_c(self->text, '\n');
  g_array_append_val(self->ids, id);
}

static gboolean
add_all_trees(BurinListing *self, BurinModel *model, GError **error)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      if (burin_node_is_tree_ensemble(node) && !burin_listing_add_trees(self, node, 0, error))
        return FALSE;
  return self->ids->len > 0 ||
         burin_fail_with(error, BURIN_ERROR_NOT_FOUND, _("The model has no tree ensemble"));
}

char *
burin_tree_ensemble_to_string(BurinNode *node, guint max_lines, GError **error)
{
  g_autoptr(BurinListing) listing = burin_listing_new_empty();
  return burin_listing_add_trees(listing, node, max_lines, error) ? g_strdup(listing->text->str)
                                                                  : NULL;
}

/* A message that is open in the proto view, and how many children of interest it has had. */
typedef struct {
  BurinGraph *graph;
  BurinNode *node;
  guint id;
  guint n_children;
} OpenMessage;

static OpenMessage
open_block(GArray *blocks, BurinModel *model, const char *line)
{
  OpenMessage *outer = &g_array_index(blocks, OpenMessage, blocks->len - 1);
  OpenMessage block = {.id = outer->id};
  if (blocks->len == 1 && g_str_has_prefix(line, "graph {")) {
    block.graph = burin_model_get_graph(model);
  } else if (blocks->len == 1 && g_str_has_prefix(line, "functions {")) {
    BurinFunction *function = burin_list_at(burin_model_get_functions(model), outer->n_children++);
    block.graph = function != NULL ? burin_function_get_body(function) : NULL;
  } else if (outer->graph != NULL && g_str_has_prefix(line, "node {")) {
    block.node = burin_list_at(burin_graph_get_nodes(outer->graph), outer->n_children++);
    block.id = block.node != NULL ? burin_object_get_id(block.node) : 0;
  } else if (blocks->len > 2 && outer[-1].node != NULL &&
             (g_str_has_prefix(line, "g {") || g_str_has_prefix(line, "graphs {"))) {
    block.graph = burin_node_get_subgraph(outer[-1].node, outer[-1].n_children++);
  }
  return block;
}

static void
find_proto_nodes(BurinListing *self, BurinModel *model)
{
  g_autoptr(GArray) blocks = g_array_new(FALSE, TRUE, sizeof(OpenMessage));
  g_array_set_size(blocks, 1);
  for (const char *line = self->text->str, *end; (end = strchr(line, '\n')); line = end + 1) {
    line += strspn(line, " ");
    if (end > line && end[-1] == '{') {
      OpenMessage block = open_block(blocks, model, line);
      g_array_append_val(blocks, block);
    }
    g_array_append_val(self->ids, g_array_index(blocks, OpenMessage, blocks->len - 1).id);
    if (line[0] == '}')
      g_array_set_size(blocks, blocks->len - 1);
  }
}

static void
append_piece(const char *text, gsize length, gpointer out)
{
  g_string_append_len(out, text, (gssize)length);
}

BurinListing *
burin_listing_new(BurinModel *model, BurinListingView view, const BurinListingOptions *options,
                  GError **error)
{
  static const BurinListingOptions defaults;
  if (options == NULL)
    options = &defaults;

  g_autoptr(BurinListing) self = burin_listing_new_empty();
  if (view == BURIN_LISTING_TREE) {
    if (!add_all_trees(self, model, error))
      return NULL;
  } else if (view == BURIN_LISTING_PROTO) {
    if (!burin_model_print_proto(model, options->abbreviate, append_piece, self->text, error))
      return NULL;
    find_proto_nodes(self, model);
  } else {
    burin_listing_add_graphs(self, model, view == BURIN_LISTING_GRAPH, options);
  }
  return g_steal_pointer(&self);
}
