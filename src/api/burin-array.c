/* BurinArray: the public face of a tensor. */

#include "api/burin-api-private.h"
#include "tensor/burin-format.h"

G_DEFINE_BOXED_TYPE(BurinArray, burin_array, burin_array_ref, burin_array_unref)

static BurinDType
parse_element_type(const char *name, GError **error)
{
  BurinDType dtype = burin_dtype_from_name(name);
  if (!dtype)
    burin_fail(error, _("“%s” is not an element type"), name);
  return dtype;
}

BurinArray *
burin_array_new(const char *element_type, const gint64 *dims, gsize rank, GBytes *data,
                GError **error)
{
  g_return_val_if_fail(element_type && data && (dims || rank == 0), NULL);
  BurinDType dtype = parse_element_type(element_type, error);
  gint64 count;
  if (!dtype || !burin_dims_count(MIN(rank, BURIN_MAX_RANK + 1), dims, &count, error))
    return NULL;
  if (dtype == BURIN_DTYPE_STRING) {
    burin_fail(error, _("an array of strings is made from text"));
    return NULL;
  }

  gsize needed = count * burin_dtype_size(dtype);
  gsize given = g_bytes_get_size(data);
  if (given != needed) {
    g_autofree char *shape = burin_dims_to_string(rank, dims);
    burin_fail(error, _("%s%s takes %zu bytes, not %zu"), element_type, shape, needed, given);
    return NULL;
  }
  BurinTensor *tensor = burin_tensor_new(dtype, rank, dims, error);
  if (tensor && given > 0)
    memcpy(tensor->data, g_bytes_get_data(data, NULL), given);
  return BURIN_ARRAY_OF(tensor);
}

BurinArray *
burin_array_new_for_text(const char *element_type, const char *text, GError **error)
{
  g_return_val_if_fail(element_type && text, NULL);
  BurinDType dtype = parse_element_type(element_type, error);
  return dtype ? BURIN_ARRAY_OF(burin_tensor_parse(text, dtype, error)) : NULL;
}

BurinArray *
burin_array_ref(BurinArray *self)
{
  return BURIN_ARRAY_OF(burin_tensor_ref(BURIN_TENSOR_OF(self)));
}

void
burin_array_unref(BurinArray *self)
{
  burin_tensor_unref(BURIN_TENSOR_OF(self));
}

const char *
burin_array_get_element_type(BurinArray *self)
{
  return burin_dtype_name(BURIN_TENSOR_OF(self)->dtype);
}

gint64
burin_array_get_count(BurinArray *self)
{
  return BURIN_TENSOR_OF(self)->count;
}

const gint64 *
burin_array_get_dims(BurinArray *self, gsize *rank)
{
  *rank = BURIN_TENSOR_OF(self)->rank;
  return BURIN_TENSOR_OF(self)->dims;
}

GBytes *
burin_array_dup_data(BurinArray *self)
{
  BurinTensor *tensor = BURIN_TENSOR_OF(self);
  if (tensor->dtype == BURIN_DTYPE_STRING)
    return NULL;
  return g_bytes_new_with_free_func(tensor->data, tensor->count * burin_dtype_size(tensor->dtype),
                                    (GDestroyNotify)burin_tensor_unref, burin_tensor_ref(tensor));
}

double
burin_array_get_number(BurinArray *self, gint64 index)
{
  BurinTensor *tensor = BURIN_TENSOR_OF(self);
  g_return_val_if_fail(tensor->dtype != BURIN_DTYPE_STRING, 0);
  g_return_val_if_fail(index >= 0 && index < tensor->count, 0);
  return burin_tensor_get_double(tensor, index);
}

const char *
burin_array_get_string(BurinArray *self, gint64 index)
{
  BurinTensor *tensor = BURIN_TENSOR_OF(self);
  g_return_val_if_fail(tensor->dtype == BURIN_DTYPE_STRING, NULL);
  g_return_val_if_fail(index >= 0 && index < tensor->count, NULL);
  return burin_tensor_get_string(tensor, index)->text;
}

char *
burin_array_dup_text(BurinArray *self)
{
  return burin_tensor_to_string(BURIN_TENSOR_OF(self), -1);
}
