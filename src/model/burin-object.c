/* Ids, revisions, and the reversible setters of texts and plain fields. */
#include "model/burin-model-private.h"

static const char *const text_properties[BURIN_N_TEXTS] = {
    "name", "doc", "domain", "overload", "op-type", "producer-name", "producer-version"};

G_DEFINE_ABSTRACT_TYPE(BurinObject, burin_object, G_TYPE_OBJECT)

static void
burin_object_finalize(GObject *object)
{
  BurinObject *self = (BurinObject *)object;
  for (guint i = 0; i < BURIN_N_TEXTS; i++)
    g_clear_pointer(&self->texts[i], g_ref_string_release);
  burin_entries_unref(self->metadata);
  g_clear_pointer(&self->origin, g_bytes_unref);
  G_OBJECT_CLASS(burin_object_parent_class)->finalize(object);
}

static void
burin_object_class_init(BurinObjectClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_object_finalize;
}

static void
burin_object_init(BurinObject *self)
{
}

static void
get_text_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_take_string(value, g_utf8_make_valid(burin_object_get_text(object, id - 1), -1));
}

void
burin_object_install_texts(gpointer klass, guint count, const BurinText *fields)
{
  G_OBJECT_CLASS(klass)->get_property = get_text_property;
  for (guint i = 0; i < count; i++)
    g_object_class_install_property(klass, fields[i] + 1,
                                    g_param_spec_string(text_properties[fields[i]], NULL, NULL, "",
                                                        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

gpointer
burin_object_new(GType type, BurinModel *model)
{
  g_assert(!model->frozen);
  BurinObject *self = g_object_new(type, NULL);
  self->model = model;
  self->id = model->objects->len;
  g_ptr_array_add(model->objects, self);
  return self;
}

BurinModel *
burin_object_get_model(gpointer object)
{
  return ((BurinObject *)object)->model;
}

guint
burin_object_get_id(gpointer object)
{
  return ((BurinObject *)object)->id;
}

guint64
burin_object_get_revision(gpointer object)
{
  return ((BurinObject *)object)->revision;
}

guint64
burin_object_get_deep_revision(gpointer object)
{
  return ((BurinObject *)object)->deep_revision;
}

gboolean
burin_object_is_attached(gpointer object)
{
  return ((BurinObject *)object)->attached ||
         (G_OBJECT_TYPE(object) == BURIN_TYPE_VALUE && burin_value_is_live(object));
}

void
burin_object_set_attached(gpointer object, gboolean attached)
{
  BurinObject *self = object;
  if (self->attached == attached)
    return;
  self->attached = attached;
  BurinObjectClass *klass = (BurinObjectClass *)G_OBJECT_GET_CLASS(self);
  if (klass->link)
    klass->link(self, attached);
}

static BurinObject *
get_parent(BurinObject *self)
{
  if (self->list)
    return self->list->owner;
  if (G_OBJECT_TYPE(self) == BURIN_TYPE_GRAPH)
    return ((BurinGraph *)self)->holder;
  if (G_OBJECT_TYPE(self) == BURIN_TYPE_VALUE)
    return (BurinObject *)burin_value_get_graph((BurinValue *)self);
  return NULL;
}

void
burin_object_touch(gpointer object)
{
  BurinObject *self = object;
  self->revision = ++self->model->revision;
  for (BurinObject *holder = self; holder; holder = get_parent(holder))
    holder->deep_revision = self->revision;
}

const char *
burin_object_get_text(gpointer object, BurinText field)
{
  const char *text = ((BurinObject *)object)->texts[field];
  return text ? text : "";
}

static void
swap_text(BurinUndoEntry *change)
{
  BurinObject *self = change->object;
  gboolean names_value = G_OBJECT_TYPE(self) == BURIN_TYPE_VALUE;
  if (G_OBJECT_TYPE(self) == BURIN_TYPE_FUNCTION)
    g_clear_pointer(&self->model->functions_by_name, g_hash_table_unref);
  if (names_value)
    burin_model_index_name(self->model, change->object, FALSE);
  BURIN_SWAP(gpointer, self->texts[change->index], change->pointer);
  if (names_value)
    burin_model_index_name(self->model, change->object, TRUE);

  const char *property = text_properties[change->index];
  if (self->model->history.started && burin_object_is_attached(self) &&
      g_object_class_find_property(G_OBJECT_GET_CLASS(self), property))
    g_object_notify(G_OBJECT(self), property);
}

void
burin_object_set_text(gpointer object, BurinText field, const char *text)
{
  text = text ? text : "";
  if (!g_str_equal(burin_object_get_text(object, field), text))
    burin_change_apply((BurinUndoEntry){swap_text, object, field, g_ref_string_new(text),
                                        (GDestroyNotify)g_ref_string_release});
}

static void
swap_pointer(BurinUndoEntry *change)
{
  BURIN_SWAP(gpointer, G_STRUCT_MEMBER(gpointer, change->object, change->index), change->pointer);
}

void
burin_object_set_pointer(gpointer object, gpointer field, gpointer pointer,
                         GDestroyNotify free_pointer)
{
  if (*(gpointer *)field != pointer)
    burin_change_apply((BurinUndoEntry){swap_pointer, object, (char *)field - (char *)object,
                                        pointer, free_pointer});
  else if (pointer)
    free_pointer(pointer);
}

void
burin_object_set_entries(gpointer object, BurinEntries **field, BurinEntries *entries)
{
  if (!burin_entries_equal(*field, entries))
    burin_object_set_pointer(object, field, burin_entries_ref(entries),
                             (GDestroyNotify)burin_entries_unref);
}

static void
swap_number(BurinUndoEntry *change)
{
  BURIN_SWAP(gint64, G_STRUCT_MEMBER(gint64, change->object, change->index), change->number);
}

void
burin_object_set_number(gpointer object, gint64 *field, gint64 number)
{
  if (*field != number)
    burin_change_apply(
        (BurinUndoEntry){swap_number, object, (char *)field - (char *)object, .number = number});
}

BurinEntries *
burin_object_get_metadata(gpointer object)
{
  return ((BurinObject *)object)->metadata;
}

void
burin_object_set_metadata(gpointer object, BurinEntries *metadata)
{
  burin_object_set_entries(object, &((BurinObject *)object)->metadata, metadata);
}

GBytes *
burin_object_get_origin(gpointer object)
{
  return ((BurinObject *)object)->origin;
}

void
burin_object_set_origin(gpointer object, GBytes *origin)
{
  g_autoptr(GBytes) previous = ((BurinObject *)object)->origin;
  ((BurinObject *)object)->origin = origin ? g_bytes_ref(origin) : NULL;
}
