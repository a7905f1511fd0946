/* Holds a graph's tree of scopes, builds it step by step, and answers where a node lies in it. */

#include "analysis/scopes/burin-scopes-private.h"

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

gboolean
burin_scopes_place_constants(BurinScopes *self)
{
  gboolean has_moved = FALSE;

  for (guint i = burin_list_length(self->nodes); i-- > 0;) {
    const BurinScope *before = self->of_node[i];

    if (self->is_box[i])
      continue;
    /* A group or a layer may have taken all the boxes of its scope. */
    while (self->of_node[i]->parent != NULL && self->of_node[i]->kind == BURIN_SCOPE_NAMED &&
           self->of_node[i]->n_boxes == 0)
      self->of_node[i] = self->of_node[i]->parent;
    place_constant(self, i);
    has_moved |= self->of_node[i] != before;
  }
  return has_moved;
}

static BurinScopes *
new_scopes(BurinGraph *graph, const GPtrArray *groups, gboolean folds)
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
  burin_scopes_add_named(self);
  burin_scopes_add_groups(self, groups);
  self->flow = folds ? burin_node_flow_new(graph, self->is_box) : NULL;
  /* What fits a page as it is reads best that way. */
  if (folds && !burin_scopes_fit_page(self, burin_scopes_get_root(self), self->flow, TRUE))
    burin_scopes_add_folds(self);
  burin_scopes_plan_overview(self);
  return self;
}

BurinScopes *
burin_scopes_new(BurinGraph *graph, const GPtrArray *groups)
{
  return new_scopes(graph, groups, TRUE);
}

BurinScopes *
burin_scopes_new_as_named(BurinGraph *graph)
{
  return new_scopes(graph, NULL, FALSE);
}

static gpointer
get_same(const GPtrArray *objects, gpointer object)
{
  return objects->pdata[burin_object_get_id(object)];
}

void
burin_scopes_move(BurinScopes *self, const GPtrArray *objects)
{
  self->graph = get_same(objects, self->graph);
  self->nodes = burin_graph_get_nodes(self->graph);
  for (guint s = 0; s < self->all->len; s++) {
    GPtrArray *nodes = ((BurinScope *)self->all->pdata[s])->nodes;

    for (guint i = 0; i < nodes->len; i++)
      nodes->pdata[i] = get_same(objects, nodes->pdata[i]);
  }
  for (guint i = 0; self->flow != NULL && i < self->flow->boxes->len; i++) {
    BurinFlowBox *box = burin_flow_box(self->flow, i);

    box->node = get_same(objects, box->node);
    for (guint r = 0; r < box->n_reads; r++) {
      BurinFlowRead *read = burin_flow_read(self->flow, box, r);

      read->value = get_same(objects, read->value);
    }
  }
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
  g_clear_pointer(&self->flow, burin_node_flow_free);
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

gboolean
burin_scopes_have_folds(BurinScopes *self)
{
  for (guint i = 0; i < self->all->len; i++)
    if (((BurinScope *)self->all->pdata[i])->repeats)
      return TRUE;
  return FALSE;
}

/* The number that ends the name of a module, as in "blocks.2" or "blocks.2/conv"; or -1. */
static gint64
get_number(const char *label, gsize length)
{
  gsize start = length = MIN(length, strcspn(label, "/"));

  while (start > 0 && g_ascii_isdigit(label[start - 1]))
    start--;
  return start < length ? g_ascii_strtoll(label + start, NULL, 10) : -1;
}

const BurinScope *
burin_fold_find_layer(const BurinScope *fold, gint64 number)
{
  for (guint i = 0; i < fold->children->len; i++) {
    const BurinScope *layer = fold->children->pdata[i];
    const char *second = fold->of_pairs ? strstr(layer->label, BURIN_PAIR_SIGN) : NULL;
    gint64 own = get_number(layer->label, second != NULL ? second - layer->label : G_MAXINT);

    if (number == (own >= 0 ? own : i) ||
        (second != NULL && number == get_number(second + strlen(BURIN_PAIR_SIGN), G_MAXINT)))
      return layer;
  }
  return NULL;
}

BurinNode *
burin_scope_get_first_box(const BurinScope *self)
{
  for (guint i = 0; i < self->nodes->len; i++)
    if (!burin_node_is_mere_constant(self->nodes->pdata[i]))
      return self->nodes->pdata[i];
  return NULL;
}

gboolean
burin_scope_is_within(const BurinScope *self, const BurinScope *outer)
{
  while (self != NULL && self != outer)
    self = self->parent;
  return self != NULL;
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
