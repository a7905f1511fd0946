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

static BurinModel *
begin_copy(BurinModel *self)
{
  BurinModel *copy = g_object_new(BURIN_TYPE_MODEL, NULL);
  g_ptr_array_set_size(copy->objects, self->objects->len);
  copy_common(&copy->object, &self->object);
  copy->ir_version = self->ir_version;
  copy->model_version = self->model_version;
  copy->opsets = burin_entries_ref(self->opsets);
  copy->revision = self->revision;
  return copy;
}

/* Takes over @copy, which may have some of the objects already, and returns it. */
static BurinModel *
finish_copy(BurinModel *self, BurinModel *copy)
{
  copy->graph = twin(copy, self->graph);
  copy->graph->holder = &copy->object;
  copy_list(copy, copy->functions, self->functions);
  burin_object_set_attached(copy->graph, TRUE);
  burin_list_set_attached(copy->functions, TRUE);
  return copy;
}

BurinModel *
burin_model_copy(BurinModel *self)
{
  return finish_copy(self, begin_copy(self));
}

/* @copy may be NULL. */
static gboolean
is_up_to_date(BurinModel *self, BurinModel *copy)
{
  /* An object that was made and never used takes an id, though it changes nothing. */
  return copy != NULL && copy->revision == self->revision &&
         copy->objects->len == self->objects->len;
}

gboolean
burin_model_is_current_snapshot(BurinModel *self, BurinModel *snapshot)
{
  g_autoptr(BurinModel) last = g_weak_ref_get(&self->snapshot);
  return snapshot == last && is_up_to_date(self, last);
}

static void
renew_unfinished_snapshot(BurinModel *self)
{
  if (is_up_to_date(self, self->unfinished_snapshot))
    return;
  g_clear_object(&self->unfinished_snapshot);
  self->unfinished_snapshot = begin_copy(self);
  self->n_prepared = 0;
}

gboolean
burin_model_prepare_snapshot(BurinModel *self, guint n_items)
{
  g_autoptr(BurinModel) last = g_weak_ref_get(&self->snapshot);
  if (self->frozen || is_up_to_date(self, last))
    return TRUE;
  renew_unfinished_snapshot(self);

  guint n_before = 0;
  for (guint role = 0; role < BURIN_N_GRAPH_LISTS; role++) {
    const GPtrArray *items = self->graph->lists[role]->items;
    for (; self->n_prepared < n_before + items->len; self->n_prepared++) {
      if (n_items-- == 0)
        return FALSE;
      twin(self->unfinished_snapshot, items->pdata[self->n_prepared - n_before]);
    }
    n_before += items->len;
  }
  return TRUE;
}

BurinModel *
burin_model_snapshot(BurinModel *self)
{
  if (self->frozen)
    return g_object_ref(self);
  g_autoptr(BurinModel) last = g_weak_ref_get(&self->snapshot);
  if (is_up_to_date(self, last))
    return g_steal_pointer(&last);
  renew_unfinished_snapshot(self);

  BurinModel *snapshot = finish_copy(self, g_steal_pointer(&self->unfinished_snapshot));
  snapshot->frozen = TRUE;
  g_weak_ref_set(&self->snapshot, snapshot);
  return snapshot;
}
