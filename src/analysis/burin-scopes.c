/* Builds a graph's tree of scopes from its nodes' module paths, and tidies it for reading. */

#include "analysis/burin-scopes.h"

#include "analysis/burin-node-scope.h"

#define MAX_RENAMINGS 8
#define MAX_DEPTH 32
#define SMALLEST_SCOPE 3
#define SMALL_GRAPH 200 /* opens in full */
#define LONG_RUN 10     /* of loose nodes between scopes; it becomes a scope itself */
#define MAX_LOOSE_NODES 40

struct _BurinScopes {
  GPtrArray *all;
  GHashTable *by_key;
  GStringChunk *names;
  BurinScope **of_node;
  const char **captions;
};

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

/* Takes @key and @label. */
static BurinScope *
add_scope(BurinScopes *self, BurinScope *parent, char *key, char *label)
{
  BurinScope *scope = g_new(BurinScope, 1);

  *scope = (BurinScope){
      .parent = parent,
      .key = key,
      .label = label,
      .path = NULL,
      .children = g_ptr_array_new(),
      .nodes = g_ptr_array_new(),
      .index = self->all->len,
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

    module->scope = dissolves ? outer : add_scope(self, outer, dup_key(module), dup_label(module));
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

/* Masks and position tables are computed loose, just before the layers. As one box, they do not
 * push the architecture off the screen. */
static void
gather_long_runs(BurinScopes *self, BurinList *nodes, const guint8 *is_box)
{
  guint n = burin_list_length(nodes);
  guint n_modules = self->all->len;
  g_autofree guint *n_children = g_new0(guint, n_modules);
  g_autofree guint *n_runs = g_new0(guint, n_modules);

  for (guint i = 1; i < n_modules; i++)
    n_children[((BurinScope *)self->all->pdata[i])->parent->index]++;
  for (guint from = 0, to; from < n; from = to) {
    BurinScope *scope = self->of_node[from];
    guint n_boxes = 0;
    guint last = from;

    to = from + 1;
    if (!is_box[from] || n_children[scope->index] < 2)
      continue;
    for (to = from; to < n && (!is_box[to] || self->of_node[to] == scope); to++) {
      n_boxes += is_box[to];
      last = is_box[to] ? to : last;
    }
    if (n_boxes < LONG_RUN)
      continue;

    BurinScope *run =
        add_scope(self, scope, g_strdup_printf("%s//%u", scope->key, n_runs[scope->index]++),
                  g_strdup_printf("%s … %s", burin_node_get_op_type(burin_list_at(nodes, from)),
                                  burin_node_get_op_type(burin_list_at(nodes, last))));

    for (guint i = from; i <= last; i++)
      if (self->of_node[i] == scope)
        self->of_node[i] = run;
  }
}

static gboolean
is_numbered(const BurinScope *scope)
{
  return scope->label[0] != '\0' && g_ascii_isdigit(scope->label[strlen(scope->label) - 1]);
}

/* A scope opens if it is a stack of numbered layers, or most of the model. */
static void
choose_open_scopes(BurinScope *scope, guint total)
{
  guint in_children = 0;
  guint in_numbered = 0;

  for (guint i = 0; i < scope->children->len; i++) {
    const BurinScope *child = scope->children->pdata[i];
    in_children += child->n_boxes;
    in_numbered += is_numbered(child) ? child->n_boxes : 0;
  }

  gboolean stack = in_numbered * 10 >= scope->n_boxes * 7 && scope->n_boxes * 25 > total;
  gboolean dominates = scope->n_boxes * 10 > total * 6;

  scope->opens = total <= SMALL_GRAPH || scope->parent == NULL ||
                 ((stack || dominates) && scope->n_boxes - in_children <= MAX_LOOSE_NODES);
  for (guint i = 0; scope->opens && i < scope->children->len; i++)
    choose_open_scopes(scope->children->pdata[i], total);
}

BurinScopes *
burin_scopes_new(BurinGraph *graph)
{
  BurinScopes *self = g_new0(BurinScopes, 1);
  BurinList *nodes = burin_graph_get_nodes(graph);
  guint n = burin_list_length(nodes);
  gboolean is_main = graph == burin_model_get_graph(burin_object_get_model(graph));
  g_autofree Module **modules = g_new(Module *, n + 1);
  g_autofree guint8 *is_box = g_new(guint8, n + 1);
  Module *top = g_new0(Module, 1);
  Module *named = top;

  self->all = g_ptr_array_new_with_free_func(free_scope);
  self->by_key = g_hash_table_new(g_str_hash, g_str_equal);
  self->names = g_string_chunk_new(1024);
  self->of_node = g_new(BurinScope *, n + 1);
  self->captions = g_new0(const char *, n + 1);
  top->scope = add_scope(
      self, NULL, g_strdup_printf("%u", is_main ? 0 : burin_object_get_id(graph)), g_strdup(""));

  for (guint i = 0; i < n; i++) {
    BurinNode *node = burin_list_at(nodes, i);
    if (i == 0 || !are_named_alike(burin_list_at(nodes, i - 1), node))
      named = find_module(self, top, node);
    modules[i] = named;
    is_box[i] = !burin_node_is_mere_constant(node);
    if (modules[i] == top && burin_node_get_name(node)[0] != '/')
      modules[i] = NULL;
    else
      self->captions[i] = modules[i]->name;
  }
  if (top->children != NULL)
    adopt_strays(nodes, modules, top);
  for (guint i = 0; i < n; i++) {
    modules[i] = modules[i] != NULL ? modules[i] : top;
    if (is_box[i])
      count_box(modules[i]);
  }
  top->scope->n_boxes = top->n_boxes;
  for (guint i = 0; i < n; i++) {
    self->of_node[i] = scope_of_module(self, modules[i]);
    if (modules[i]->n_boxes >= SMALLEST_SCOPE)
      self->captions[i] = NULL;
  }
  if (top->n_boxes > SMALL_GRAPH)
    gather_long_runs(self, nodes, is_box);

  top->scope->n_boxes = 0;
  for (guint i = 0; i < n; i++) {
    for (BurinScope *scope = self->of_node[i]; scope != NULL; scope = scope->parent) {
      g_ptr_array_add(scope->nodes, burin_list_at(nodes, i));
      if (is_box[i] && scope->n_boxes++ == 0 && scope->parent != NULL)
        g_ptr_array_add(scope->parent->children, scope);
    }
  }
  choose_open_scopes(top->scope, top->n_boxes);
  free_module(top);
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
  return g_hash_table_lookup(self->by_key, key);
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

guint
burin_scope_key_get_graph(const char *key)
{
  return g_ascii_strtoull(key, NULL, 10);
}
