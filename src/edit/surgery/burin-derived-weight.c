/* A weight that casts, reshapes or amends another only when it is read. */
#include "edit/surgery/burin-derived-weight.h"

#include <string.h>

#define BURIN_TYPE_DERIVED_WEIGHT (burin_derived_weight_get_type())
G_DECLARE_FINAL_TYPE(BurinDerivedWeight, burin_derived_weight, BURIN, DERIVED_WEIGHT, BurinWeight)

typedef struct {
  gint64 index;
  BurinTensor *element;
} Patch;

struct _BurinDerivedWeight {
  BurinWeight parent;
  BurinWeight *base;
  GArray *patches; /* applied after the cast, in order */
};

G_DEFINE_FINAL_TYPE(BurinDerivedWeight, burin_derived_weight, BURIN_TYPE_WEIGHT)

static BurinTensor *
load(BurinWeight *weight, GError **error)
{
  BurinDerivedWeight *self = BURIN_DERIVED_WEIGHT(weight);
  BurinType *type = burin_weight_get_tensor_type(weight);
  gint64 dims[BURIN_MAX_RANK];
  burin_type_get_fixed(type, dims);
  g_autoptr(BurinTensor) base = burin_weight_load(self->base, error);
  if (!base)
    return NULL;
  if (base->dtype == type->dtype && self->patches->len == 0)
    return burin_tensor_new_view(base, 0, type->rank, dims);

  BurinTensor *tensor = burin_tensor_new(type->dtype, type->rank, dims, error);
  if (!tensor)
    return NULL;
  burin_dtype_convert(base->dtype, base->data, type->dtype, tensor->data, tensor->count);
  gsize size = burin_dtype_size(type->dtype);
  for (guint i = 0; i < self->patches->len; i++) {
    const Patch *patch = &g_array_index(self->patches, Patch, i);
    memcpy((char *)tensor->data + patch->index * size, patch->element->data, size);
  }
  burin_tensor_own_strings(tensor);
  return tensor;
}

static gboolean
check(BurinWeight *weight, GError **error)
{
  return burin_weight_check(BURIN_DERIVED_WEIGHT(weight)->base, error);
}

static void
burin_derived_weight_finalize(GObject *object)
{
  g_object_unref(BURIN_DERIVED_WEIGHT(object)->base);
  g_array_unref(BURIN_DERIVED_WEIGHT(object)->patches);
  G_OBJECT_CLASS(burin_derived_weight_parent_class)->finalize(object);
}

static void
burin_derived_weight_class_init(BurinDerivedWeightClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_derived_weight_finalize;
  BURIN_WEIGHT_CLASS(klass)->load = load;
  BURIN_WEIGHT_CLASS(klass)->check = check;
}

static void
clear_patch(gpointer patch)
{
  burin_tensor_unref(((Patch *)patch)->element);
}

static void
burin_derived_weight_init(BurinDerivedWeight *self)
{
  self->patches = g_array_new(FALSE, FALSE, sizeof(Patch));
  g_array_set_clear_func(self->patches, clear_patch);
}

static void
add_patch(BurinDerivedWeight *self, gint64 index, BurinTensor *element)
{
  Patch patch = {index, burin_tensor_ref(element)};
  g_array_append_val(self->patches, patch);
}

static BurinDerivedWeight *
derive(BurinWeight *base, BurinDType dtype, int rank, const gint64 *dims)
{
  BurinDerivedWeight *self = g_object_new(BURIN_TYPE_DERIVED_WEIGHT, NULL);
  burin_weight_describe(BURIN_WEIGHT(self), dtype, rank, dims, FALSE);
  /* Many small edits make one list, not a chain that copies the content at every link. */
  if (BURIN_IS_DERIVED_WEIGHT(base) && burin_weight_get_dtype(base) == dtype) {
    GArray *patches = BURIN_DERIVED_WEIGHT(base)->patches;
    for (guint i = 0; i < patches->len; i++)
      add_patch(self, g_array_index(patches, Patch, i).index,
                g_array_index(patches, Patch, i).element);
    base = BURIN_DERIVED_WEIGHT(base)->base;
  }
  self->base = g_object_ref(base);
  return self;
}

BurinWeight *
burin_weight_new_cast(BurinWeight *base, BurinDType dtype)
{
  BurinType *type = burin_weight_get_tensor_type(base);
  gint64 dims[BURIN_MAX_RANK];
  burin_type_get_fixed(type, dims);
  return BURIN_WEIGHT(derive(base, dtype, type->rank, dims));
}

BurinWeight *
burin_weight_new_patched(BurinWeight *base, gint64 index, BurinTensor *element)
{
  BurinWeight *weight = burin_weight_new_cast(base, burin_weight_get_dtype(base));
  add_patch(BURIN_DERIVED_WEIGHT(weight), index, element);
  return weight;
}

BurinWeight *
burin_weight_new_reshaped(BurinWeight *base, int rank, const gint64 *dims)
{
  return BURIN_WEIGHT(derive(base, burin_weight_get_dtype(base), rank, dims));
}
