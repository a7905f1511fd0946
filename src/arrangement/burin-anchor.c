/* Makes anchors, and finds what they name. */
#include "arrangement/burin-anchor.h"

#include "edit/surgery/burin-address.h"

struct _BurinAnchorFinder {
  BurinModel *model;
  GHashTable *graphs; /* address -> graph, or NULL */
  GHashTable *nodes;  /* graph -> (name -> node, or NULL if several have it) */
};

BurinAnchor
burin_anchor_for_object(gpointer object)
{
  if (object == NULL)
    return (BurinAnchor){0};

  BurinNode *node = BURIN_IS_NODE(object) ? object : NULL;
  BurinValue *value = node != NULL ? burin_node_get_output(node, 0) : object;
  BurinGraph *graph = node != NULL ? burin_node_get_graph(node) : burin_value_get_graph(value);
  gboolean is_main =
      graph == NULL || graph == burin_model_get_graph(burin_object_get_model(object));

  return (BurinAnchor){
      .id = burin_object_get_id(object),
      .graph = is_main ? NULL : burin_address_dup(graph),
      .op = node != NULL ? g_strdup(burin_node_get_op_type(node)) : NULL,
      .node = node != NULL ? g_strdup(burin_node_get_name(node)) : NULL,
      .value = value != NULL ? g_strdup(burin_value_get_name(value)) : NULL,
  };
}

/* A graph's number is an id, which another opening of the file need not give it. */
static const char *
skip_graph_number(const char *key)
{
  return key + strspn(key, "0123456789");
}

BurinAnchor
burin_anchor_for_scope(const BurinScope *scope)
{
  BurinAnchor anchor = burin_anchor_for_object(burin_scope_get_first_box(scope));

  anchor.scope = g_strdup(skip_graph_number(scope->key));
  return anchor;
}

BurinAnchor
burin_anchor_copy(const BurinAnchor *self)
{
  return (BurinAnchor){
      .id = self->id,
      .graph = g_strdup(self->graph),
      .op = g_strdup(self->op),
      .node = g_strdup(self->node),
      .value = g_strdup(self->value),
      .scope = g_strdup(self->scope),
      .is_lost = self->is_lost,
      .is_gone = self->is_gone,
  };
}

void
burin_anchor_clear(BurinAnchor *self)
{
  g_free(self->graph);
  g_free(self->op);
  g_free(self->node);
  g_free(self->value);
  g_free(self->scope);
  *self = (BurinAnchor){0};
}

/* The keys of found scopes are mere numbers, which an edit may give to others. */
static gboolean
has_lasting_key(const BurinAnchor *self)
{
  return self->scope != NULL &&
         (strstr(self->scope, "//") == NULL || g_str_has_prefix(self->scope, BURIN_GROUP_KEY));
}

gboolean
burin_anchor_equal(const BurinAnchor *a, const BurinAnchor *b)
{
  if (g_strcmp0(a->scope, b->scope) != 0)
    return FALSE;
  if (has_lasting_key(a))
    return g_strcmp0(a->graph, b->graph) == 0;
  return a->id == b->id && a->id != 0;
}

gpointer
burin_anchor_get_object(const BurinAnchor *self, BurinModel *model)
{
  return self->id != 0 ? burin_model_lookup(model, self->id) : NULL;
}

/* The key of a fold that was found by its structure ends in "//fold" and a number. */
static gboolean
is_key_of_fold(const char *key)
{
  const char *last = key != NULL ? g_strrstr(key, "//fold") : NULL;

  return last != NULL && strchr(last + strlen("//fold"), '/') == NULL;
}

/* A found scope is known by its node for as long as that is there, and only then by its key. */
gboolean
burin_anchor_means_scope(const BurinAnchor *self, BurinModel *model, const BurinScope *scope)
{
  gpointer node = burin_anchor_get_object(self, model);
  gboolean has_key = g_strcmp0(self->scope, skip_graph_number(scope->key)) == 0;

  if (self->graph == NULL &&
      (has_lasting_key(self) || (node == NULL && is_key_of_fold(self->scope))))
    return has_key && burin_scope_key_get_graph(scope->key) == 0;
  return (has_key || (is_key_of_fold(self->scope) && is_key_of_fold(scope->key))) &&
         g_ptr_array_find(scope->nodes, node, NULL);
}

const BurinScope *
burin_anchor_find_scope(const BurinAnchor *self, BurinScopes *main_scopes)
{
  g_autofree char *key = g_strconcat("0", self->scope, NULL);

  if (!has_lasting_key(self) || self->graph != NULL || self->scope[0] == '\0')
    return NULL;
  return burin_scopes_find(main_scopes, key);
}

const char *
burin_anchor_get_label(const BurinAnchor *self)
{
  if (has_lasting_key(self) && !g_str_has_prefix(self->scope, BURIN_GROUP_KEY))
    return self->scope;
  if (self->node != NULL && self->node[0] != '\0')
    return self->node;
  return self->value != NULL ? self->value : "";
}

void
burin_anchor_take_names(BurinAnchor *self, BurinModel *model)
{
  gpointer object = burin_anchor_get_object(self, model);

  if (object == NULL)
    return;

  BurinAnchor named = burin_anchor_for_object(object);

  named.scope = g_steal_pointer(&self->scope);
  burin_anchor_clear(self);
  *self = named;
}

BurinAnchorFinder *
burin_anchor_finder_new(BurinModel *model)
{
  BurinAnchorFinder *self = g_new(BurinAnchorFinder, 1);

  self->model = model;
  self->graphs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->nodes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
  return self;
}

void
burin_anchor_finder_free(BurinAnchorFinder *self)
{
  g_hash_table_unref(self->graphs);
  g_hash_table_unref(self->nodes);
  g_free(self);
}

static BurinGraph *
find_graph(BurinAnchorFinder *self, const char *address)
{
  if (address == NULL)
    return burin_model_get_graph(self->model);
  if (!g_hash_table_contains(self->graphs, address))
    g_hash_table_insert(self->graphs, g_strdup(address),
                        burin_address_find_graph(self->model, address, NULL));
  return g_hash_table_lookup(self->graphs, address);
}

static BurinNode *
find_node_named(BurinAnchorFinder *self, BurinGraph *graph, const char *name)
{
  GHashTable *by_name = g_hash_table_lookup(self->nodes, graph);

  if (by_name == NULL) {
    by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(self->nodes, graph, by_name);
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      g_hash_table_insert(by_name, (char *)burin_node_get_name(node),
                          g_hash_table_contains(by_name, burin_node_get_name(node)) ? NULL : node);
  }
  return g_hash_table_lookup(by_name, name);
}

static gboolean
has_operator(BurinNode *node, const char *op)
{
  return node != NULL && g_str_equal(burin_node_get_op_type(node), op);
}

/* Exporters number their nodes and values anew each time, so one name alone is believed only if the
 * operator agrees too. */
guint
burin_anchor_finder_find(BurinAnchorFinder *self, const BurinAnchor *anchor)
{
  BurinGraph *graph = find_graph(self, anchor->graph);

  if (graph == NULL || anchor->is_gone)
    return 0;

  BurinValue *value = anchor->value != NULL ? burin_graph_find_value(graph, anchor->value) : NULL;

  if (value != NULL && burin_value_get_graph(value) != graph)
    value = NULL;
  if (anchor->op == NULL)
    return value != NULL ? burin_object_get_id(value) : 0;

  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;
  gboolean has_name = anchor->node != NULL && anchor->node[0] != '\0';

  if (has_name && producer != NULL && g_str_equal(burin_node_get_name(producer), anchor->node))
    return burin_object_get_id(producer);

  BurinNode *named = has_name ? find_node_named(self, graph, anchor->node) : NULL;

  if (has_operator(named, anchor->op))
    return burin_object_get_id(named);
  return has_operator(producer, anchor->op) ? burin_object_get_id(producer) : 0;
}
