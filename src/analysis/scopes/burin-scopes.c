/* Builds a graph's tree of scopes from its nodes' module paths, and tidies it for reading. */

#include "analysis/scopes/burin-scopes-private.h"

#include "analysis/scopes/burin-node-scope.h"

#define MAX_RENAMINGS 8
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

BurinValue *
burin_value_find_constant(BurinValue *value)
{
  for (int i = 0; value != NULL && i < MAX_RENAMINGS; i++) {
    BurinNode *producer = burin_value_get_producer(value);

    if (burin_value_is_initializer(value) || burin_node_is(producer, "Constant"))
      return value;
    value = burin_node_is(producer, "Identity") ? burin_node_get_input(producer, 0) : NULL;
  }
  return NULL;
}

BurinWeight *
burin_value_find_weight(BurinValue *value)
{
  BurinValue *constant = burin_value_find_constant(value);
  BurinNode *producer = constant ? burin_value_get_producer(constant) : NULL;
  if (producer)
    return burin_attribute_get_weight(burin_node_get_attribute(producer, 0), 0);
  return constant ? burin_value_get_weight(constant) : NULL;
}

gboolean
burin_node_is_mere_constant(BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);

  return burin_node_get_n_outputs(node) == 1 && burin_value_find_constant(output) != NULL &&
         burin_value_get_n_uses(output) > 0 && burin_value_get_output(output) == NULL;
}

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

/* A node that an editor put in front of the model is no part of its first module. */
static gboolean
prepares_an_input(BurinNode *node)
{
  BurinValue *value = burin_node_get_input(node, 0);

  return burin_node_get_name(node)[0] == '\0' && value != NULL &&
         burin_value_get_input(value) != NULL && !burin_value_is_initializer(value) &&
         !burin_node_is(node, "Shape");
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

static void
free_scope(gpointer data)
{
  BurinScope *scope = data;

  g_free(scope->key);
  g_free(scope->label);
  g_free(scope->path);
  g_ptr_array_unref(scope->children);
  g_ptr_array_unref(scope->nodes);
  g_free(scope);
}

BurinScope *
burin_scopes_add(BurinScopes *self, BurinScope *parent, BurinScopeKind kind, char *key, char *label)
{
  BurinScope *scope = g_new(BurinScope, 1);

  *scope = (BurinScope){
      .parent = parent,
      .kind = kind,
      .key = key,
      .label = label,
      .path = NULL,
      .children = g_ptr_array_new(),
      .nodes = g_ptr_array_new(),
      .index = self->all->len,
      .layer = -1,
  };
  if (parent == NULL || parent->parent == NULL)
    scope->path = g_strdup(label);
  else
    scope->path = g_strconcat(parent->path, "/", label, NULL);
  g_ptr_array_add(self->all, scope);
  g_hash_table_insert(self->by_key, key, scope);
  return scope;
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

BurinScope *
burin_scopes_get_child_around(BurinScopes *self, const BurinScope *scope, guint position)
{
  BurinScope *child = self->of_node[position];

  if (child == scope)
    return NULL;
  while (child->parent != scope)
    child = child->parent;
  return child;
}

void
burin_scopes_wrap(BurinScopes *self, BurinScope *scope, GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++) {
    guint position = burin_list_find(self->nodes, nodes->pdata[i]);
    BurinScope *child = burin_scopes_get_child_around(self, scope->parent, position);

    if (child == NULL)
      self->of_node[position] = scope;
    else if (child != scope)
      child->parent = scope;
  }
}

/* A constant follows its only reader into the scopes that the model does not name. */
static void
place_constant(BurinScopes *self, guint position)
{
  BurinValue *value = burin_node_get_output(burin_list_at(self->nodes, position), 0);
  int reader = burin_value_get_n_uses(value) == 1
                   ? burin_list_find(self->nodes, burin_value_get_uses(value)->node)
                   : -1;
  BurinScope *scope = reader >= 0 ? self->of_node[reader] : NULL;

  while (scope != NULL && scope != self->of_node[position] && scope->kind != BURIN_SCOPE_NAMED)
    scope = scope->parent;
  if (scope == self->of_node[position])
    self->of_node[position] = self->of_node[reader];
}

static int
compare_layers(gconstpointer a, gconstpointer b)
{
  return (*(BurinScope *const *)a)->layer - (*(BurinScope *const *)b)->layer;
}

void
burin_scopes_fill(BurinScopes *self)
{
  guint n = burin_list_length(self->nodes);

  for (guint i = 0; i < self->all->len; i++) {
    BurinScope *scope = self->all->pdata[i];

    g_ptr_array_set_size(scope->nodes, 0);
    g_ptr_array_set_size(scope->children, 0);
    scope->n_boxes = 0;
  }
  for (guint i = 0; i < n; i++) {
    BurinNode *node = burin_list_at(self->nodes, i);

    for (BurinScope *scope = self->of_node[i]; scope != NULL; scope = scope->parent) {
      g_ptr_array_add(scope->nodes, node);
      if (self->is_box[i] && scope->n_boxes++ == 0 && scope->parent != NULL)
        g_ptr_array_add(scope->parent->children, scope);
    }
  }
  for (guint i = 0; i < self->all->len; i++)
    if (((BurinScope *)self->all->pdata[i])->repeats)
      g_ptr_array_sort(((BurinScope *)self->all->pdata[i])->children, compare_layers);
}

void
burin_scopes_place_constants(BurinScopes *self)
{
  for (guint i = burin_list_length(self->nodes); i-- > 0;) {
    /* A group may have taken all that its scope had. */
    while (self->of_node[i]->parent != NULL && self->of_node[i]->kind == BURIN_SCOPE_NAMED &&
           self->of_node[i]->n_boxes == 0)
      self->of_node[i] = self->of_node[i]->parent;
    if (!self->is_box[i])
      place_constant(self, i);
  }
}

static void
add_named_scopes(BurinScopes *self)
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
  if (top->children != NULL)
    adopt_strays(nodes, modules, top);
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

BurinScopes *
burin_scopes_new(BurinGraph *graph, const GPtrArray *groups)
{
  BurinScopes *self = g_new0(BurinScopes, 1);
  guint n = burin_list_length(burin_graph_get_nodes(graph));
  gboolean is_main = graph == burin_model_get_graph(burin_object_get_model(graph));

  self->graph = graph;
  self->nodes = burin_graph_get_nodes(graph);
  self->all = g_ptr_array_new_with_free_func(free_scope);
  self->by_key = g_hash_table_new(g_str_hash, g_str_equal);
  self->names = g_string_chunk_new(1024);
  self->of_node = g_new0(BurinScope *, n + 1);
  self->captions = g_new0(const char *, n + 1);
  self->is_box = g_new0(guint8, n + 1);
  burin_scopes_add(self, NULL, BURIN_SCOPE_NAMED,
                   g_strdup_printf("%u", is_main ? 0 : burin_object_get_id(graph)), g_strdup(""));
  add_named_scopes(self);
  burin_scopes_add_groups(self, groups);
  self->flow = burin_node_flow_new(graph);
  /* What fits a page as it is reads best that way. */
  if (!burin_scopes_fit_page(self, burin_scopes_get_root(self), self->flow, TRUE))
    burin_scopes_add_folds(self);
  burin_scopes_plan_overview(self);
  return self;
}

void
burin_scopes_free(BurinScopes *self)
{
  g_hash_table_unref(self->by_key);
  g_ptr_array_unref(self->all);
  g_string_chunk_free(self->names);
  g_free(self->of_node);
  g_free(self->captions);
  g_free(self->is_box);
  burin_node_flow_free(self->flow);
  g_free(self);
}

guint
burin_scopes_get_count(BurinScopes *self)
{
  return self->all->len;
}

BurinScope *
burin_scopes_get_root(BurinScopes *self)
{
  return self->all->pdata[0];
}

BurinScope *
burin_scopes_find(BurinScopes *self, const char *key)
{
  BurinScope *scope = g_hash_table_lookup(self->by_key, key);

  return scope != NULL && (scope->n_boxes > 0 || scope->parent == NULL) ? scope : NULL;
}

BurinScope *
burin_scopes_get_scope(BurinScopes *self, guint position)
{
  return self->of_node[position];
}

const char *
burin_scopes_get_caption(BurinScopes *self, guint position)
{
  return self->captions[position];
}

static const BurinScope *
find_scope_around(BurinScopes *self, BurinNode *node)
{
  BurinNode *own = node != NULL ? burin_node_get_ancestor_in(node, self->graph) : NULL;

  return own != NULL ? self->of_node[burin_list_find(self->nodes, own)] : NULL;
}

const BurinScope *
burin_scopes_find_layer(BurinScopes *self, BurinNode *node)
{
  const BurinScope *scope = find_scope_around(self, node);

  while (scope != NULL && scope->layer < 0)
    scope = scope->parent;
  return scope;
}

guint
burin_scopes_count_reading_layers(BurinScopes *self, const BurinScope *fold, BurinValue *value)
{
  g_autoptr(GHashTable) layers = g_hash_table_new(NULL, NULL);

  for (guint u = 0; u < burin_value_get_n_uses(value); u++) {
    const BurinScope *scope = find_scope_around(self, burin_value_get_uses(value)[u].node);

    while (scope != NULL && scope->parent != fold)
      scope = scope->parent;
    if (scope != NULL)
      g_hash_table_add(layers, (gpointer)scope);
  }
  return g_hash_table_size(layers);
}

char *
burin_scope_dup_title(const BurinScope *self)
{
  if (!self->repeats)
    return g_strdup(self->label);
  return g_strdup_printf("%s ×%u", self->label, self->children->len);
}

guint
burin_scope_key_get_graph(const char *key)
{
  return g_ascii_strtoull(key, NULL, 10);
}
