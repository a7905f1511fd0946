/* Reversible changes to a list of children, which attach and detach them. */
#include "model/burin-model-private.h"

#include <string.h>

static GType
get_item_type(GListModel *list)
{
  switch (BURIN_LIST(list)->role) {
  case BURIN_LIST_NODES:
    return BURIN_TYPE_NODE;
  case BURIN_LIST_INITIALIZERS:
    return BURIN_TYPE_VALUE;
  case BURIN_LIST_FUNCTIONS:
    return BURIN_TYPE_FUNCTION;
  default:
    return BURIN_TYPE_DECLARATION;
  }
}

static guint
get_n_items(GListModel *list)
{
  return burin_list_length(BURIN_LIST(list));
}

static gpointer
get_item(GListModel *list, guint position)
{
  gpointer item = burin_list_at(BURIN_LIST(list), position);
  return item ? g_object_ref(item) : NULL;
}

static void
list_model_init(GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(BurinList, burin_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void
burin_list_finalize(GObject *object)
{
  g_ptr_array_unref(BURIN_LIST(object)->items);
  G_OBJECT_CLASS(burin_list_parent_class)->finalize(object);
}

static void
burin_list_class_init(BurinListClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_list_finalize;
}

static void
burin_list_init(BurinList *self)
{
  self->items = g_ptr_array_new();
}

BurinList *
burin_list_new(gpointer owner, BurinListRole role)
{
  BurinList *self = g_object_new(BURIN_TYPE_LIST, NULL);
  self->owner = owner;
  self->role = role;
  return self;
}

void
burin_list_set_attached(BurinList *self, gboolean attached)
{
  for (guint i = 0; i < self->items->len; i++)
    burin_object_set_attached(self->items->pdata[i], attached);
}

void
burin_list_forget(BurinList *self)
{
  guint length = self->items->len;
  g_ptr_array_set_size(self->items, 0);
  self->owner = NULL;
  if (length)
    g_list_model_items_changed(G_LIST_MODEL(self), 0, length, 0);
}

guint
burin_list_length(BurinList *self)
{
  return self->items->len;
}

gpointer
burin_list_at(BurinList *self, guint position)
{
  return position < self->items->len ? self->items->pdata[position] : NULL;
}

static void
renumber(BurinList *self, guint from)
{
  for (guint i = from; i < self->items->len; i++)
    ((BurinObject *)self->items->pdata[i])->position = i;
}

int
burin_list_find(BurinList *self, gpointer object)
{
  BurinObject *item = object;
  if (!item || item->list != self)
    return -1;
  if (burin_list_at(self, item->position) == item)
    return item->position;

  /* Insertions have shifted it. A copy never gets here, so threads that read one write nothing. */
  guint distance = 1;
  while (burin_list_at(self, item->position + distance) != item &&
         burin_list_at(self, item->position - distance) != item)
    distance++;
  if (distance * (gsize)distance > 64 * (gsize)self->items->len)
    renumber(self, 0);
  else
    item->position += burin_list_at(self, item->position + distance) == item ? distance : -distance;
  return item->position;
}

gpointer
burin_list_next(gpointer object)
{
  BurinList *self = ((BurinObject *)object)->list;
  guint position = burin_list_find(self, object) + 1;
  BurinObject *next = burin_list_at(self, position);
  if (next && next->position != position)
    next->position = position;
  return next;
}

static void
enter(BurinList *self, BurinObject *item)
{
  g_assert(!item->list && item->model == self->owner->model);
  item->list = self;
  burin_object_set_attached(item, self->owner->attached);
  burin_object_touch(item);
}

static void
leave(BurinObject *item)
{
  burin_object_touch(item);
  burin_object_set_attached(item, FALSE);
  item->list = NULL;
}

static BurinList *
list_of(const BurinUndoEntry *change)
{
  if (change->number != BURIN_LIST_FUNCTIONS)
    return ((BurinGraph *)change->object)->lists[change->number];
  BurinModel *model = change->object;
  g_clear_pointer(&model->functions_by_name, g_hash_table_unref);
  return model->functions;
}

static void
announce(BurinList *self, guint position, guint removed, guint added)
{
  /* Nothing watches a model that is still being read, and a signal an item would slow that. */
  if (self->owner->model->history.started || G_OBJECT(self)->ref_count > 1)
    g_list_model_items_changed(G_LIST_MODEL(self), position, removed, added);
}

/* The change holds the item while it is out of the list. */
static void
swap_item(BurinUndoEntry *change)
{
  BurinList *self = list_of(change);
  BurinObject *item = g_steal_pointer(&change->pointer);
  if (item) {
    g_ptr_array_insert(self->items, change->index, item);
    item->position = change->index;
    enter(self, item);
  } else {
    change->pointer = g_ptr_array_steal_index(self->items, change->index);
    leave(change->pointer);
  }
  announce(self, change->index, item == NULL, item != NULL);
}

void
burin_list_insert(BurinList *self, guint position, gpointer object)
{
  g_return_if_fail(object && position <= self->items->len);
  burin_change_apply((BurinUndoEntry){swap_item, self->owner, position, object, NULL, self->role});
}

void
burin_list_append(BurinList *self, gpointer object)
{
  burin_list_insert(self, self->items->len, object);
}

void
burin_list_remove(BurinList *self, gpointer object)
{
  int position = burin_list_find(self, object);
  g_return_if_fail(position >= 0);
  burin_change_apply((BurinUndoEntry){swap_item, self->owner, position, NULL, NULL, self->role});
}

static void
swap_items(BurinUndoEntry *change)
{
  BurinList *self = list_of(change);
  GPtrArray *before = self->items;
  self->items = change->pointer;
  change->pointer = before;

  renumber(self, 0);
  for (guint i = 0; i < before->len; i++) {
    BurinObject *item = before->pdata[i];
    if (burin_list_at(self, item->position) != item)
      leave(item);
  }
  for (guint i = 0; i < self->items->len; i++)
    if (((BurinObject *)self->items->pdata[i])->list != self)
      enter(self, self->items->pdata[i]);
  announce(self, 0, before->len, self->items->len);
}

void
burin_list_assign(BurinList *self, GPtrArray *objects)
{
  if (objects->len == self->items->len &&
      (objects->len == 0 ||
       memcmp(objects->pdata, self->items->pdata, objects->len * sizeof(gpointer)) == 0))
    return;
  GPtrArray *items = g_ptr_array_sized_new(objects->len);
  g_ptr_array_extend(items, objects, NULL, NULL);
  burin_change_apply((BurinUndoEntry){swap_items, self->owner, 0, items,
                                      (GDestroyNotify)g_ptr_array_unref, self->role});
}
