/* Stores an attribute's items, and compares and prints them. */
#include "model/burin-attribute.h"

#include "model/burin-graph.h"
#include "tensor/burin-format.h"

#include <string.h>

struct _BurinAttribute {
  GObject parent;
  char *name, *referred;
  BurinAttributeKind kind;
  guint count;
  BurinTensor *plain; /* the numbers or strings */
  GPtrArray *objects; /* or the weights, graphs or types */
  GBytes *origin;
};

static const struct {
  const char *name;
  BurinAttributeKind item;
} kinds[BURIN_N_ATTRIBUTE_KINDS] = {
    {"undefined", BURIN_ATTRIBUTE_UNDEFINED},
    {"float", BURIN_ATTRIBUTE_FLOAT},
    {"int", BURIN_ATTRIBUTE_INT},
    {"string", BURIN_ATTRIBUTE_STRING},
    {"tensor", BURIN_ATTRIBUTE_TENSOR},
    {"graph", BURIN_ATTRIBUTE_GRAPH},
    {"floats", BURIN_ATTRIBUTE_FLOAT},
    {"ints", BURIN_ATTRIBUTE_INT},
    {"strings", BURIN_ATTRIBUTE_STRING},
    {"tensors", BURIN_ATTRIBUTE_TENSOR},
    {"graphs", BURIN_ATTRIBUTE_GRAPH},
    {"sparse_tensor", BURIN_ATTRIBUTE_SPARSE_TENSOR},
    {"sparse_tensors", BURIN_ATTRIBUTE_SPARSE_TENSOR},
    {"type_proto", BURIN_ATTRIBUTE_TYPE},
    {"type_protos", BURIN_ATTRIBUTE_TYPE},
};

const char *
burin_attribute_kind_name(BurinAttributeKind kind)
{
  return kinds[(guint)kind < BURIN_N_ATTRIBUTE_KINDS ? kind : 0].name;
}

BurinAttributeKind
burin_attribute_kind_from_name(const char *name)
{
  for (guint i = 0; i < BURIN_N_ATTRIBUTE_KINDS; i++)
    if (g_str_equal(name, kinds[i].name))
      return i;
  return BURIN_ATTRIBUTE_UNDEFINED;
}

BurinAttributeKind
burin_attribute_kind_item(BurinAttributeKind kind)
{
  return kinds[(guint)kind < BURIN_N_ATTRIBUTE_KINDS ? kind : 0].item;
}

G_DEFINE_FINAL_TYPE(BurinAttribute, burin_attribute, G_TYPE_OBJECT)

static void
burin_attribute_finalize(GObject *object)
{
  BurinAttribute *self = BURIN_ATTRIBUTE(object);
  g_free(self->name);
  g_free(self->referred);
  burin_tensor_unref(self->plain);
  g_clear_pointer(&self->objects, g_ptr_array_unref);
  g_clear_pointer(&self->origin, g_bytes_unref);
  G_OBJECT_CLASS(burin_attribute_parent_class)->finalize(object);
}

static void
burin_attribute_class_init(BurinAttributeClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_attribute_finalize;
}

static void
burin_attribute_init(BurinAttribute *self)
{
}

static BurinAttribute *
attribute_new(const char *name, BurinAttributeKind kind, guint count)
{
  BurinAttribute *self = g_object_new(BURIN_TYPE_ATTRIBUTE, NULL);
  self->name = g_strdup(name ? name : "");
  self->kind = kind;
  self->count = count;
  return self;
}

static BurinTensor *
copy_strings(guint count, GBytes *const *items)
{
  g_autofree gpointer *empty = g_new0(gpointer, count + 1);
  BurinTensor *strings = burin_tensor_new_vector(BURIN_DTYPE_STRING, count, empty);
  for (guint i = 0; i < count; i++)
    burin_tensor_set_string(strings, i, g_bytes_get_data(items[i], NULL),
                            g_bytes_get_size(items[i]));
  return strings;
}

BurinAttribute *
burin_attribute_new(const char *name, BurinAttributeKind kind, guint count, const void *items)
{
  BurinAttributeKind item = burin_attribute_kind_item(kind);
  BurinAttribute *self = attribute_new(name, kind, item ? count : 0);
  if (item == BURIN_ATTRIBUTE_FLOAT || item == BURIN_ATTRIBUTE_INT) {
    self->plain = burin_tensor_new_vector(
        item == BURIN_ATTRIBUTE_INT ? BURIN_DTYPE_INT64 : BURIN_DTYPE_FLOAT32, count, items);
  } else if (item == BURIN_ATTRIBUTE_STRING) {
    self->plain = copy_strings(count, items);
  } else if (item) {
    gboolean is_type = item == BURIN_ATTRIBUTE_TYPE, is_graph = item == BURIN_ATTRIBUTE_GRAPH;
    self->objects = g_ptr_array_new_full(count, is_graph  ? NULL
                                                : is_type ? (GDestroyNotify)burin_type_unref
                                                          : g_object_unref);
    for (guint i = 0; i < count; i++) {
      gpointer object = ((const gpointer *)items)[i];
      g_ptr_array_add(self->objects, is_graph  ? object
                                     : is_type ? burin_type_ref(object)
                                               : g_object_ref(object));
    }
  }
  return self;
}

BurinAttribute *
burin_attribute_new_int(const char *name, gint64 value)
{
  return burin_attribute_new(name, BURIN_ATTRIBUTE_INT, 1, &value);
}

BurinAttribute *
burin_attribute_new_float(const char *name, float value)
{
  return burin_attribute_new(name, BURIN_ATTRIBUTE_FLOAT, 1, &value);
}

BurinAttribute *
burin_attribute_new_string(const char *name, const char *value)
{
  g_autoptr(GBytes) bytes = g_bytes_new_static(value, strlen(value));
  return burin_attribute_new(name, BURIN_ATTRIBUTE_STRING, 1, &bytes);
}

BurinAttribute *
burin_attribute_new_tensor(const char *name, BurinTensor *value)
{
  g_autoptr(BurinWeight) weight = burin_weight_new(value);
  return burin_attribute_new(name, BURIN_ATTRIBUTE_TENSOR, 1, &weight);
}

BurinAttribute *
burin_attribute_new_graph(const char *name, BurinGraph *value)
{
  return burin_attribute_new(name, BURIN_ATTRIBUTE_GRAPH, 1, &value);
}

BurinAttribute *
burin_attribute_new_reference(const char *name, BurinAttributeKind kind, const char *referred)
{
  BurinAttribute *self = attribute_new(name, kind, 0);
  self->referred = g_strdup(referred);
  return self;
}

BurinAttribute *
burin_attribute_new_renamed(BurinAttribute *self, const char *name)
{
  BurinAttribute *copy = attribute_new(name, self->kind, self->count);
  copy->referred = g_strdup(self->referred);
  copy->plain = burin_tensor_ref(self->plain);
  copy->objects = self->objects ? g_ptr_array_ref(self->objects) : NULL;
  return copy;
}

const char *
burin_attribute_get_name(BurinAttribute *self)
{
  return self->name;
}

BurinAttributeKind
burin_attribute_get_kind(BurinAttribute *self)
{
  return self->kind;
}

const char *
burin_attribute_get_reference(BurinAttribute *self)
{
  return self->referred;
}

guint
burin_attribute_get_count(BurinAttribute *self)
{
  return self ? self->count : 0;
}

static const void *
get_plain(BurinAttribute *self, BurinDType dtype)
{
  return self && self->plain && self->plain->dtype == dtype ? self->plain->data : NULL;
}

const float *
burin_attribute_get_floats(BurinAttribute *self)
{
  return get_plain(self, BURIN_DTYPE_FLOAT32);
}

const gint64 *
burin_attribute_get_ints(BurinAttribute *self)
{
  return get_plain(self, BURIN_DTYPE_INT64);
}

const BurinString *
burin_attribute_get_string(BurinAttribute *self, guint index)
{
  if (!get_plain(self, BURIN_DTYPE_STRING) || index >= self->count)
    return NULL;
  return burin_tensor_get_string(self->plain, index);
}

static gpointer
get_object(BurinAttribute *self, BurinAttributeKind item, guint index)
{
  if (!self || !self->objects || index >= self->count || kinds[self->kind].item != item)
    return NULL;
  return self->objects->pdata[index];
}

BurinWeight *
burin_attribute_get_weight(BurinAttribute *self, guint index)
{
  BurinWeight *dense = get_object(self, BURIN_ATTRIBUTE_TENSOR, index);
  return dense ? dense : get_object(self, BURIN_ATTRIBUTE_SPARSE_TENSOR, index);
}

BurinGraph *
burin_attribute_get_graph(BurinAttribute *self, guint index)
{
  return get_object(self, BURIN_ATTRIBUTE_GRAPH, index);
}

BurinType *
burin_attribute_get_value_type(BurinAttribute *self, guint index)
{
  return get_object(self, BURIN_ATTRIBUTE_TYPE, index);
}

gboolean
burin_attribute_equal(BurinAttribute *a, BurinAttribute *b)
{
  if (a == b)
    return TRUE;
  if (!a || !b || a->kind != b->kind || a->count != b->count || !g_str_equal(a->name, b->name) ||
      g_strcmp0(a->referred, b->referred) != 0)
    return FALSE;
  if (a->plain)
    return burin_tensor_equal(a->plain, b->plain);
  for (guint i = 0; i < a->count; i++)
    if (burin_attribute_get_graph(a, i) != burin_attribute_get_graph(b, i) ||
        !burin_weight_equal(burin_attribute_get_weight(a, i), burin_attribute_get_weight(b, i)) ||
        !burin_type_equal(burin_attribute_get_value_type(a, i),
                          burin_attribute_get_value_type(b, i)))
      return FALSE;
  return TRUE;
}

static void
append_weight(BurinWeight *weight, int limit, GString *out)
{
  burin_type_append(burin_weight_get_tensor_type(weight), out);
  if (limit >= 0 && burin_weight_get_count(weight) > limit)
    return;
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);
  g_autofree char *content = tensor ? burin_tensor_to_string(tensor, -1) : NULL;
  if (content)
    g_string_append_printf(out, " %s", content);
}

static void
append_item(BurinAttribute *self, guint index, int limit, GString *out)
{
  if (self->plain)
    burin_tensor_append_element(self->plain, index, out);
  else if (burin_attribute_get_weight(self, index))
    append_weight(burin_attribute_get_weight(self, index), limit, out);
  else if (burin_attribute_get_graph(self, index))
    g_string_append_printf(out, "<%s>",
                           burin_graph_get_name(burin_attribute_get_graph(self, index)));
  else
    burin_type_append(burin_attribute_get_value_type(self, index), out);
}

char *
burin_attribute_to_string(BurinAttribute *self, int limit)
{
  if (self->referred)
    return g_strconcat("@", self->referred, NULL);
  gboolean is_list = burin_attribute_kind_item(self->kind) != self->kind;
  GString *out = g_string_new(is_list ? "[" : "");
  for (guint i = 0; i < self->count; i++) {
    if (i)
      g_string_append(out, ", ");
    if (is_list && limit >= 0 && i == (guint)limit) {
      g_string_append(out, "…");
      break;
    }
    append_item(self, i, limit, out);
  }
  return g_string_free(g_string_append(out, is_list ? "]" : ""), FALSE);
}

GBytes *
burin_attribute_get_origin(BurinAttribute *self)
{
  return self->origin;
}

void
burin_attribute_set_origin(BurinAttribute *self, GBytes *origin)
{
  g_autoptr(GBytes) previous = self->origin;
  self->origin = origin ? g_bytes_ref(origin) : NULL;
}
