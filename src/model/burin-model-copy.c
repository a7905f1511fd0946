/* Copies of a whole model that keep its ids. They fill in the fields directly, which is several
 * times quicker than the setters and leaves the revisions as they were. */

#include "model/burin-model-private.h"

static void
copy_common(BurinObject *copy, const BurinObject *source)
{
  copy->id = source->id;
  copy->revision = source->revision;
  copy->deep_revision = source->deep_revision;
  for (guint i = 0; i < BURIN_N_TEXTS; i++)
    copy->texts[i] = source->texts[i] ? g_ref_string_acquire(source->texts[i]) : NULL;
  copy->metadata = burin_entries_ref(source->metadata);
  copy->origin = source->origin ? g_bytes_ref(source->origin) : NULL;
}

static gpointer twin(BurinModel *model, gpointer source);

static void
copy_list(BurinModel *model, BurinList *copy, BurinList *source)
{
  for (guint i = 0; i < source->items->len; i++) {
    BurinObject *item = twin(model, source->items->pdata[i]);
    item->list = copy;
    item->position = i;
    g_ptr_array_add(copy->items, item);
  }
}

static BurinSlots *
copy_slots(BurinModel *model, const BurinSlots *source)
{
  BurinSlots *copy = source ? burin_slots_new(source->length, NULL) : NULL;
  for (guint i = 0; copy && i < copy->length; i++)
    copy->at[i].value = twin(model, source->at[i].value);
  return copy;
}

static BurinAttribute *
copy_attribute(BurinModel *model, BurinAttribute *source)
{
  if (!burin_attribute_get_graph(source, 0))
    return g_object_ref(source);
  guint count = burin_attribute_get_count(source);
  g_autofree BurinGraph **graphs = g_new(BurinGraph *, count);
  for (guint i = 0; i < count; i++)
    graphs[i] = twin(model, burin_attribute_get_graph(source, i));
  BurinAttribute *copy = burin_attribute_new(burin_attribute_get_name(source),
                                             burin_attribute_get_kind(source), count, graphs);
  burin_attribute_set_origin(copy, burin_attribute_get_origin(source));
  return copy;
}

static GPtrArray *
copy_attributes(BurinModel *model, GPtrArray *source, gboolean may_hold_graphs)
{
  if (!source || !may_hold_graphs)
    return source ? g_ptr_array_ref(source) : NULL;
  GPtrArray *copy = g_ptr_array_new_full(source->len, g_object_unref);
  for (guint i = 0; i < source->len; i++)
    g_ptr_array_add(copy, copy_attribute(model, source->pdata[i]));
  return copy;
}

static void
copy_node(BurinModel *model, BurinNode *copy, BurinNode *source)
{
  copy->inputs = copy_slots(model, source->inputs);
  copy->outputs = copy_slots(model, source->outputs);
  copy->attributes =
      copy_attributes(model, source->attributes, burin_node_get_subgraph(source, 0) != NULL);
}

static void
copy_function(BurinModel *model, BurinFunction *copy, BurinFunction *source)
{
  copy->body = twin(model, source->body);
  copy->body->holder = &copy->object;
  copy->opsets = burin_entries_ref(source->opsets);
  copy->parameters = burin_entries_ref(source->parameters);
  copy->defaults = copy_attributes(model, source->defaults, TRUE);
}

/* The object of @model that stands for @source, made on first demand. */
static gpointer
twin(BurinModel *model, gpointer source)
{
  if (!source)
    return NULL;
  gpointer *entry = &model->objects->pdata[burin_object_get_id(source)];
  if (*entry)
    return *entry;

  GType type = G_OBJECT_TYPE(source);
  gpointer copy = *entry = g_object_new(type, NULL);
  ((BurinObject *)copy)->model = model;
  copy_common(copy, source);
  if (type == BURIN_TYPE_VALUE) {
    g_set_object(&((BurinValue *)copy)->weight, burin_value_get_weight(source));
  } else if (type == BURIN_TYPE_NODE) {
    copy_node(model, copy, source);
  } else if (type == BURIN_TYPE_DECLARATION) {
    ((BurinDeclaration *)copy)->slot.value = twin(model, burin_declaration_get_value(source));
    ((BurinDeclaration *)copy)->type = burin_type_ref(burin_declaration_get_stored_type(source));
  } else if (type == BURIN_TYPE_GRAPH) {
    for (guint i = 0; i < BURIN_N_GRAPH_LISTS; i++)
      copy_list(model, ((BurinGraph *)copy)->lists[i], ((BurinGraph *)source)->lists[i]);
  } else {
    copy_function(model, copy, source);
  }
  return copy;
}

BurinModel *
burin_model_copy(BurinModel *self)
{
  BurinModel *copy = g_object_new(BURIN_TYPE_MODEL, NULL);
  g_ptr_array_set_size(copy->objects, self->objects->len);
  copy_common(&copy->object, &self->object);
  copy->ir_version = self->ir_version;
  copy->model_version = self->model_version;
  copy->opsets = burin_entries_ref(self->opsets);
  copy->revision = self->revision;

  copy->graph = twin(copy, self->graph);
  copy->graph->holder = &copy->object;
  copy_list(copy, copy->functions, self->functions);
  burin_object_set_attached(copy->graph, TRUE);
  burin_list_set_attached(copy->functions, TRUE);
  return copy;
}

gboolean
burin_model_is_current_snapshot(BurinModel *self, BurinModel *snapshot)
{
  g_autoptr(BurinModel) last = g_weak_ref_get(&self->snapshot);
  /* An object that was made and never used takes an id, though it changes nothing. */
  return snapshot != NULL && snapshot == last && last->revision == self->revision &&
         last->objects->len == self->objects->len;
}

BurinModel *
burin_model_snapshot(BurinModel *self)
{
  if (self->frozen)
    return g_object_ref(self);
  g_autoptr(BurinModel) last = g_weak_ref_get(&self->snapshot);
  if (burin_model_is_current_snapshot(self, last))
    return g_steal_pointer(&last);

  BurinModel *snapshot = burin_model_copy(self);
  snapshot->frozen = TRUE;
  g_weak_ref_set(&self->snapshot, snapshot);
  return snapshot;
}
