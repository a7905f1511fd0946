/* Brings a model to the state of an edited copy of it.
 *
 * Undo records hold pointers, so those of the copy are of no use here. But the two share their ids,
 * and every object knows the revision of its last change. That tells what differs, and the ordinary
 * setters then make each difference, which records it for undo. */

#include "model/burin-model-private.h"

static void take_fields(BurinModel *self, gpointer own, gpointer source);

/* The object of @self that stands for @source. One that the copy has made is made here too. */
static gpointer
get_counterpart(BurinModel *self, gpointer source)
{
  if (source == NULL)
    return NULL;
  guint id = burin_object_get_id(source);
  if (self->objects->pdata[id] != NULL)
    return self->objects->pdata[id];

  BurinObject *own = g_object_new(G_OBJECT_TYPE(source), NULL);
  own->model = self;
  own->id = id;
  self->objects->pdata[id] = own;
  burin_object_set_origin(own, burin_object_get_origin(source));
  if (BURIN_IS_FUNCTION(own)) {
    BurinGraph *body = get_counterpart(self, burin_function_get_body(source));
    BURIN_FUNCTION(own)->body = body;
    body->holder = own;
  }
  take_fields(self, own, source);
  return own;
}

static void
take_list(BurinModel *self, BurinList *own, BurinList *source)
{
  g_autoptr(GPtrArray) items = g_ptr_array_sized_new(source->items->len);
  for (guint i = 0; i < source->items->len; i++)
    g_ptr_array_add(items, get_counterpart(self, source->items->pdata[i]));
  burin_list_assign(own, items);
}

static GPtrArray *
dup_slot_values(BurinModel *self, const BurinSlots *source)
{
  GPtrArray *values = g_ptr_array_new();
  for (guint i = 0; source != NULL && i < source->length; i++)
    g_ptr_array_add(values, get_counterpart(self, source->at[i].value));
  return values;
}

/* Attributes are shared between copies, except for those that hold graphs. */
static BurinAttribute *
dup_attribute(BurinModel *self, BurinAttribute *source)
{
  if (burin_attribute_get_graph(source, 0) == NULL)
    return g_object_ref(source);
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  for (guint i = 0; i < burin_attribute_get_count(source); i++)
    g_ptr_array_add(graphs, get_counterpart(self, burin_attribute_get_graph(source, i)));
  BurinAttribute *own =
      burin_attribute_new(burin_attribute_get_name(source), burin_attribute_get_kind(source),
                          graphs->len, graphs->pdata);
  burin_attribute_set_origin(own, burin_attribute_get_origin(source));
  return own;
}

static GPtrArray *
dup_attributes(BurinModel *self, GPtrArray *source)
{
  GPtrArray *attributes = g_ptr_array_new_with_free_func(g_object_unref);
  for (guint i = 0; source != NULL && i < source->len; i++)
    g_ptr_array_add(attributes, dup_attribute(self, source->pdata[i]));
  return attributes;
}

static void
take_node(BurinModel *self, BurinNode *own, BurinNode *source)
{
  g_autoptr(GPtrArray) inputs = dup_slot_values(self, source->inputs);
  g_autoptr(GPtrArray) outputs = dup_slot_values(self, source->outputs);
  g_autoptr(GPtrArray) attributes = dup_attributes(self, source->attributes);
  burin_node_set_inputs(own, inputs->len, (BurinValue **)inputs->pdata);
  burin_node_set_outputs(own, outputs->len, (BurinValue **)outputs->pdata);
  burin_node_set_attributes(own, attributes->len, (BurinAttribute **)attributes->pdata);
}

static void
take_function(BurinModel *self, BurinFunction *own, BurinFunction *source)
{
  g_autoptr(GPtrArray) defaults = dup_attributes(self, source->defaults);
  burin_function_set_opsets(own, source->opsets);
  burin_function_set_parameters(own, source->parameters);
  burin_function_set_defaults(own, defaults->len, (BurinAttribute **)defaults->pdata);
}

static void
take_fields(BurinModel *self, gpointer own, gpointer source)
{
  for (BurinText field = 0; field < BURIN_N_TEXTS; field++)
    burin_object_set_text(own, field, burin_object_get_text(source, field));
  burin_object_set_metadata(own, burin_object_get_metadata(source));

  if (BURIN_IS_VALUE(own)) {
    burin_value_set_weight(own, burin_value_get_weight(source));
  } else if (BURIN_IS_NODE(own)) {
    take_node(self, own, source);
  } else if (BURIN_IS_DECLARATION(own)) {
    burin_declaration_set_value(own, get_counterpart(self, burin_declaration_get_value(source)));
    burin_declaration_set_stored_type(own, burin_declaration_get_stored_type(source));
  } else if (BURIN_IS_GRAPH(own)) {
    for (guint role = 0; role < BURIN_N_GRAPH_LISTS; role++)
      take_list(self, BURIN_GRAPH(own)->lists[role], BURIN_GRAPH(source)->lists[role]);
  } else if (BURIN_IS_FUNCTION(own)) {
    take_function(self, own, source);
  } else {
    burin_model_set_ir_version(own, burin_model_get_ir_version(source));
    burin_model_set_model_version(own, burin_model_get_model_version(source));
    burin_model_set_opsets(own, burin_model_get_opsets(source));
    take_list(self, self->functions, burin_model_get_functions(source));
  }
}

static void
release_departed_items(BurinList *own, BurinList *source)
{
  GPtrArray *source_objects = source->owner->model->objects;
  g_autoptr(GPtrArray) staying = g_ptr_array_sized_new(own->items->len);
  for (guint i = 0; i < own->items->len; i++) {
    const BurinObject *twin = source_objects->pdata[burin_object_get_id(own->items->pdata[i])];
    if (twin->list == source)
      g_ptr_array_add(staying, own->items->pdata[i]);
  }
  burin_list_assign(own, staying);
}

static gboolean
have_same_id(gpointer a, gpointer b)
{
  return a != NULL && b != NULL ? burin_object_get_id(a) == burin_object_get_id(b) : a == b;
}

static void
release_departed_parts(BurinNode *own, BurinNode *source)
{
  for (guint i = 0; i < burin_node_get_n_outputs(own); i++)
    if (!have_same_id(burin_node_get_output(own, i), burin_node_get_output(source, i)))
      burin_node_set_outputs(own, 0, NULL);
  for (guint i = 0; burin_node_get_subgraph(own, i) != NULL; i++)
    if (!have_same_id(burin_node_get_subgraph(own, i), burin_node_get_subgraph(source, i)))
      burin_node_set_attributes(own, 0, NULL);
}

/* An object stands in one list, a value has one producer, and a graph has one holder. So whatever
 * may have moved has to leave its old place before anything takes it. */
static void
release_departed(gpointer own, gpointer source)
{
  if (BURIN_IS_NODE(own))
    release_departed_parts(own, source);
  for (guint role = 0; BURIN_IS_GRAPH(own) && role < BURIN_N_GRAPH_LISTS; role++)
    release_departed_items(BURIN_GRAPH(own)->lists[role], BURIN_GRAPH(source)->lists[role]);
}

void
burin_model_adopt(BurinModel *self, BurinModel *edited)
{
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  for (guint id = 1; id < self->objects->len; id++) {
    const BurinObject *source = edited->objects->pdata[id];
    if (source != NULL && source->revision > self->revision)
      g_ptr_array_add(changed, (gpointer)source);
  }
  g_ptr_array_set_size(self->objects, edited->objects->len);

  for (guint i = 0; i < changed->len; i++)
    release_departed(get_counterpart(self, changed->pdata[i]), changed->pdata[i]);
  for (guint i = 0; i < changed->len; i++)
    if (burin_object_is_attached(changed->pdata[i]))
      take_fields(self, get_counterpart(self, changed->pdata[i]), changed->pdata[i]);
  take_fields(self, self, edited);
}
