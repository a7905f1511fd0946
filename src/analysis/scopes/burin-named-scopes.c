/* Makes scopes of the modules that a graph's nodes name, and tidies them for reading. */
#include "analysis/burin-node-scope.h"
#include "analysis/scopes/burin-scopes-private.h"

#define MAX_DEPTH 32
#define SMALLEST_SCOPE 3

/* The scopes as the model spells them. */
typedef struct _Module Module;
struct _Module {
  Module *parent;
  const char *name;
  GHashTable *children;
  int depth;
  guint n_boxes, n_own_boxes, n_busy_children;
  BurinScope *scope;
};

static void
free_module(gpointer data)
{
  Module *module = data;

  g_clear_pointer(&module->children, g_hash_table_unref);
  g_free(module);
}

static Module *
find_module(BurinScopes *self, Module *module, BurinNode *node)
{
  g_auto(GStrv) path = burin_node_dup_scope(node);

  for (int i = 0; path[i] != NULL && i < MAX_DEPTH; i++) {
    if (module->children == NULL)
      module->children = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_module);

    Module *child = g_hash_table_lookup(module->children, path[i]);

    if (child == NULL) {
      child = g_new(Module, 1);
      *child = (Module){
          .parent = module,
          .name = g_string_chunk_insert(self->names, path[i]),
          .depth = i + 1,
      };
      g_hash_table_insert(module->children, (char *)child->name, child);
    }
    module = child;
  }
  return module;
}

/* A quick way to know that two nodes have the same scope, as most neighbours do. */
static gboolean
are_named_alike(BurinNode *a, BurinNode *b)
{
  const char *first = burin_node_get_name(a);
  const char *second = burin_node_get_name(b);
  const char *first_end = strrchr(first, '/');
  const char *second_end = strrchr(second, '/');

  return first_end != NULL && second_end != NULL && first_end - first == second_end - second &&
         memcmp(first, second, first_end - first) == 0 && burin_object_get_metadata(a) == NULL &&
         burin_object_get_metadata(b) == NULL;
}

static Module *
common_module(Module *a, Module *b)
{
  if (a == NULL || b == NULL)
    return a != NULL ? a : b;
  while (a != b) {
    if (a->depth > b->depth)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

/* The smallest module around all the placed neighbours on one side of the node. */
static Module *
module_of_neighbours(BurinNode *node, Module **modules, gboolean consumers)
{
  BurinList *nodes = burin_graph_get_nodes(burin_node_get_graph(node));
  Module *common = NULL;

  for (guint i = 0; consumers && i < burin_node_get_n_outputs(node); i++) {
    BurinValue *value = burin_node_get_output(node, i);
    for (guint u = 0; value != NULL && u < burin_value_get_n_uses(value); u++) {
      BurinNode *user = burin_value_get_uses(value)[u].node;
      int position = user != NULL ? burin_list_find(nodes, user) : -1;
      if (position >= 0)
        common = common_module(common, modules[position]);
    }
  }
  for (guint i = 0; !consumers && i < burin_node_get_n_inputs(node); i++) {
    BurinValue *value = burin_node_get_input(node, i);
    BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;
    int position = producer != NULL ? burin_list_find(nodes, producer) : -1;
    if (position >= 0 && !burin_node_is_mere_constant(producer))
      common = common_module(common, modules[position]);
  }
  return common;
}

static gboolean
is_model_input(BurinValue *value)
{
  return value != NULL && burin_value_get_input(value) != NULL &&
         !burin_value_is_initializer(value);
}

/* A node that an editor put in front of the model is no part of its first module, and neither is an
 * embedding. */
static gboolean
prepares_an_input(BurinNode *node)
{
  gboolean reads_input = FALSE;
  gboolean has_matrix = FALSE;

  if (burin_node_get_name(node)[0] == '\0' && is_model_input(burin_node_get_input(node, 0)))
    return !burin_node_is(node, "Shape");
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinWeight *weight = burin_value_find_weight(burin_node_get_input(node, i));

    reads_input |= is_model_input(burin_node_get_input(node, i));
    has_matrix |= weight != NULL && burin_weight_get_tensor_type(weight)->rank > 1;
  }
  return reads_input && has_matrix;
}

/* The outermost numbered module around @inner, such as "layers.3", that is not around @outside. */
static Module *
find_layer_left(Module *inner, Module *outside)
{
  Module *common = outside != NULL ? common_module(inner, outside) : NULL;
  Module *layer = NULL;

  for (; inner != NULL && inner != common && inner->name != NULL; inner = inner->parent)
    if (inner->name[0] != '\0' && g_ascii_isdigit(inner->name[strlen(inner->name) - 1]))
      layer = inner;
  return layer;
}

/* A node that an editor put between two layers belongs to the first, so that they still follow each
 * other. One after the last layer does if the others have the like. */
static void
adopt_insertions(BurinList *nodes, Module **modules)
{
  guint n = burin_list_length(nodes);
  g_autofree Module **below = g_memdup2(modules, n * sizeof *modules);
  g_autoptr(GHashTable) adopted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = n; i-- > 0;)
    if (below[i] == NULL)
      below[i] = module_of_neighbours(burin_list_at(nodes, i), below, TRUE);
  for (guint i = 0; i < n; i++) {
    BurinNode *node = burin_list_at(nodes, i);

    if (modules[i] != NULL || burin_node_get_name(node)[0] != '\0')
      continue;

    Module *layer = find_layer_left(module_of_neighbours(node, modules, FALSE), below[i]);

    if (layer == NULL)
      continue;

    char *kind = g_strdup_printf("%p %s", (void *)layer->parent, burin_node_get_op_type(node));
    Module *next = find_layer_left(below[i], layer);

    if ((next != NULL && next->parent == layer->parent) || g_hash_table_contains(adopted, kind)) {
      modules[i] = layer;
      g_hash_table_add(adopted, g_steal_pointer(&kind));
    }
    g_free(kind);
  }
}

/* A quantise pair on an edge belongs where that edge comes from, as its badge does. */
static void
adopt_quantisers(BurinList *nodes, Module **modules, Module *root)
{
  for (guint i = 0; i < burin_list_length(nodes); i++) {
    BurinNode *node = burin_list_at(nodes, i);
    BurinValue *input = burin_node_get_input(node, 0);
    const char *op = burin_node_get_op_type(node);

    if (modules[i] != NULL || input == NULL || burin_value_find_constant(input) != NULL ||
        (!g_str_equal(op, "QuantizeLinear") && !g_str_equal(op, "DequantizeLinear")))
      continue;

    BurinNode *producer = burin_value_get_producer(input);
    int position = producer != NULL ? burin_list_find(nodes, producer) : -1;

    modules[i] = position >= 0 ? modules[position] : root;
  }
}

/* Exporters leave helper nodes unnamed, and editors add more. One that stands between nodes of a
 * module belongs to it. A node that the exporter put at the top ("/Add") stays there. */
static void
adopt_strays(BurinList *nodes, Module **modules, Module *root)
{
  guint n = burin_list_length(nodes);
  g_autofree Module **above = g_memdup2(modules, n * sizeof *modules);

  for (guint i = 0; i < n; i++)
    if (above[i] == NULL)
      above[i] = prepares_an_input(burin_list_at(nodes, i))
                     ? root
                     : module_of_neighbours(burin_list_at(nodes, i), above, FALSE);
  for (guint i = n; i-- > 0;) {
    if (modules[i] == NULL) {
      Module *below = module_of_neighbours(burin_list_at(nodes, i), modules, TRUE);
      modules[i] = below != NULL ? common_module(above[i], below) : root;
    }
  }
}

static gboolean
only_wraps(const Module *module)
{
  return module->n_own_boxes == 0 && module->n_busy_children == 1;
}

/* "layer1.0" inside "layer1" needs no prefix, whereas "0" does. */
static char *
dup_label(const Module *module)
{
  const Module *outer = module->parent;

  if (g_ascii_isdigit(module->name[0]) && outer->name != NULL)
    return g_strconcat(outer->name, ".", module->name, NULL);
  if (outer->parent != NULL && outer->parent->parent != NULL && only_wraps(outer) &&
      !g_str_has_prefix(module->name, outer->name))
    return g_strconcat(outer->name, "/", module->name, NULL);
  return g_strdup(module->name);
}

static char *
dup_key(const Module *module)
{
  if (module->parent == NULL)
    return g_strdup(module->scope->key);

  g_autofree char *outer = dup_key(module->parent);

  return g_strconcat(outer, "/", module->name, NULL);
}

static BurinScope *
scope_of_module(BurinScopes *self, Module *module)
{
  if (module->scope == NULL) {
    BurinScope *outer = scope_of_module(self, module->parent);
    gboolean dissolves = module->n_boxes < SMALLEST_SCOPE || only_wraps(module) ||
                         module->n_boxes == burin_scopes_get_root(self)->n_boxes;

    module->scope = dissolves ? outer
                              : burin_scopes_add(self, outer, BURIN_SCOPE_NAMED, dup_key(module),
                                                 dup_label(module));
  }
  return module->scope;
}

static void
count_box(Module *module)
{
  module->n_own_boxes++;
  for (; module != NULL; module = module->parent)
    if (module->n_boxes++ == 0 && module->parent != NULL)
      module->parent->n_busy_children++;
}

void
burin_scopes_add_named(BurinScopes *self)
{
  BurinList *nodes = self->nodes;
  guint n = burin_list_length(nodes);
  g_autofree Module **modules = g_new(Module *, n + 1);
  Module *top = g_new0(Module, 1);
  Module *named = top;

  top->scope = burin_scopes_get_root(self);
  for (guint i = 0; i < n; i++) {
    BurinNode *node = burin_list_at(nodes, i);
    if (i == 0 || !are_named_alike(burin_list_at(nodes, i - 1), node))
      named = find_module(self, top, node);
    modules[i] = named;
    self->is_box[i] = !burin_node_is_mere_constant(node);
    if (modules[i] == top && burin_node_get_name(node)[0] != '/')
      modules[i] = NULL;
    else
      self->captions[i] = modules[i]->name;
  }
  if (top->children != NULL) {
    adopt_quantisers(nodes, modules, top);
    adopt_insertions(nodes, modules);
    adopt_strays(nodes, modules, top);
  }
  for (guint i = 0; i < n; i++) {
    modules[i] = modules[i] != NULL ? modules[i] : top;
    if (self->is_box[i])
      count_box(modules[i]);
  }
  top->scope->n_boxes = top->n_boxes;
  for (guint i = 0; i < n; i++) {
    self->of_node[i] = scope_of_module(self, modules[i]);
    if (modules[i]->n_boxes >= SMALLEST_SCOPE)
      self->captions[i] = NULL;
  }
  free_module(top);
  burin_scopes_fill(self);
}
