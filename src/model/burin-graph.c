/* A graph's lists, and what it sees of the graphs around it. */
#include "model/burin-model-private.h"

G_DEFINE_FINAL_TYPE(BurinGraph, burin_graph, BURIN_TYPE_OBJECT)

static void
link_graph(gpointer object, gboolean attach)
{
  for (guint i = 0; i < BURIN_N_GRAPH_LISTS; i++)
    burin_list_set_attached(((BurinGraph *)object)->lists[i], attach);
}

static void
forget_graph(gpointer object)
{
  BurinGraph *self = object;
  self->holder = NULL;
  for (guint i = 0; i < BURIN_N_GRAPH_LISTS; i++)
    burin_list_forget(self->lists[i]);
}

static void
burin_graph_finalize(GObject *object)
{
  for (guint i = 0; i < BURIN_N_GRAPH_LISTS; i++)
    g_object_unref(BURIN_GRAPH(object)->lists[i]);
  G_OBJECT_CLASS(burin_graph_parent_class)->finalize(object);
}

static void
burin_graph_class_init(BurinGraphClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_graph_finalize;
  klass->parent_class.link = link_graph;
  klass->parent_class.forget = forget_graph;
  burin_object_install_texts(klass, 2, (BurinText[]){BURIN_TEXT_NAME, BURIN_TEXT_DOC});
}

static void
burin_graph_init(BurinGraph *self)
{
  for (guint i = 0; i < BURIN_N_GRAPH_LISTS; i++)
    self->lists[i] = burin_list_new(self, i);
}

BurinGraph *
burin_graph_new(BurinModel *model, const char *name)
{
  BurinGraph *self = burin_object_new(BURIN_TYPE_GRAPH, model);
  burin_object_set_text(self, BURIN_TEXT_NAME, name);
  return self;
}

const char *
burin_graph_get_name(BurinGraph *self)
{
  return burin_object_get_text(self, BURIN_TEXT_NAME);
}

BurinList *
burin_graph_get_nodes(BurinGraph *self)
{
  return self->lists[BURIN_LIST_NODES];
}

BurinList *
burin_graph_get_inputs(BurinGraph *self)
{
  return self->lists[BURIN_LIST_INPUTS];
}

BurinList *
burin_graph_get_outputs(BurinGraph *self)
{
  return self->lists[BURIN_LIST_OUTPUTS];
}

BurinList *
burin_graph_get_value_infos(BurinGraph *self)
{
  return self->lists[BURIN_LIST_VALUE_INFOS];
}

BurinList *
burin_graph_get_initializers(BurinGraph *self)
{
  return self->lists[BURIN_LIST_INITIALIZERS];
}

static BurinValue *
declared_at(BurinList *declarations, guint index)
{
  BurinDeclaration *declaration = burin_list_at(declarations, index);
  return declaration ? declaration->slot.value : NULL;
}

BurinValue *
burin_graph_get_input(BurinGraph *self, guint index)
{
  return declared_at(burin_graph_get_inputs(self), index);
}

BurinValue *
burin_graph_get_output(BurinGraph *self, guint index)
{
  return declared_at(burin_graph_get_outputs(self), index);
}

BurinNode *
burin_graph_get_owner(BurinGraph *self)
{
  gboolean in_node = self->holder && G_OBJECT_TYPE(self->holder) == BURIN_TYPE_NODE;
  return in_node ? (BurinNode *)self->holder : NULL;
}

BurinGraph *
burin_graph_get_outer(BurinGraph *self)
{
  BurinNode *owner = burin_graph_get_owner(self);
  return owner ? burin_node_get_graph(owner) : NULL;
}

const char *
burin_graph_get_attribute_name(BurinGraph *self)
{
  BurinNode *owner = burin_graph_get_owner(self);
  BurinAttribute *attribute;
  for (guint i = 0; owner && (attribute = burin_node_get_attribute(owner, i)); i++)
    for (guint j = 0; burin_attribute_get_graph(attribute, j); j++)
      if (burin_attribute_get_graph(attribute, j) == self)
        return burin_attribute_get_name(attribute);
  return NULL;
}

BurinFunction *
burin_graph_get_function(BurinGraph *self)
{
  while (burin_graph_get_outer(self))
    self = burin_graph_get_outer(self);
  gboolean is_body = self->holder && G_OBJECT_TYPE(self->holder) == BURIN_TYPE_FUNCTION;
  return is_body ? (BurinFunction *)self->holder : NULL;
}

gboolean
burin_graph_contains(BurinGraph *self, BurinGraph *inner)
{
  while (inner && inner != self)
    inner = burin_graph_get_outer(inner);
  return inner != NULL;
}

int
burin_graph_get_opset(BurinGraph *self, const char *domain)
{
  BurinFunction *function = burin_graph_get_function(self);
  const BurinEntry *import = function ? burin_opsets_find(function->opsets, domain) : NULL;
  if (!import)
    import = burin_opsets_find(self->object.model->opsets, domain);
  return import ? (int)CLAMP(import->number, 0, G_MAXINT) : 0;
}

BurinValue *
burin_graph_find_value(BurinGraph *self, const char *name)
{
  BurinValue *first = burin_model_first_named(self->object.model, name);
  for (BurinGraph *graph = self; first && graph; graph = burin_graph_get_outer(graph))
    for (BurinValue *value = first; value; value = value->namesake)
      if (burin_value_get_graph(value) == graph)
        return value;
  return NULL;
}

void
burin_graph_collect_graphs(BurinGraph *self, GPtrArray *graphs)
{
  g_ptr_array_add(graphs, self);
  GPtrArray *nodes = burin_graph_get_nodes(self)->items;
  for (guint i = 0; i < nodes->len; i++) {
    BurinGraph *inner;
    for (guint j = 0; (inner = burin_node_get_subgraph(nodes->pdata[i], j)); j++)
      burin_graph_collect_graphs(inner, graphs);
  }
}
