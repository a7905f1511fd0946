/* A weight's description, and the cache of small contents. */
#include "model/burin-weight.h"

/* Shapes, axes and scalars are asked for again and again by inference. */
#define KEPT_BYTES 16384

typedef struct {
  BurinType *type;
  gint64 count;
  gboolean sparse;
  BurinTensor *content; /* set at most once, atomically */
} BurinWeightPrivate;

G_DEFINE_TYPE_WITH_PRIVATE(BurinWeight, burin_weight, G_TYPE_OBJECT)

static void
burin_weight_finalize(GObject *object)
{
  BurinWeightPrivate *priv = burin_weight_get_instance_private(BURIN_WEIGHT(object));
  burin_type_unref(priv->type);
  burin_tensor_unref(priv->content);
  G_OBJECT_CLASS(burin_weight_parent_class)->finalize(object);
}

static void
burin_weight_class_init(BurinWeightClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_weight_finalize;
}

static void
burin_weight_init(BurinWeight *self)
{
}

static BurinWeightPrivate *
private_of(BurinWeight *self)
{
  return burin_weight_get_instance_private(self);
}

void
burin_weight_describe(BurinWeight *self, BurinDType dtype, int rank, const gint64 *dims,
                      gboolean sparse)
{
  BurinWeightPrivate *priv = private_of(self);
  g_return_if_fail(!priv->type);
  priv->type = burin_type_new_fixed(dtype, rank, dims);
  priv->sparse = sparse;
  burin_dims_count(rank, dims, &priv->count, NULL);
}

BurinWeight *
burin_weight_new(BurinTensor *tensor)
{
  BurinWeight *self = g_object_new(BURIN_TYPE_WEIGHT, NULL);
  burin_weight_describe(self, tensor->dtype, tensor->rank, tensor->dims, FALSE);
  private_of(self)->content = burin_tensor_ref(tensor);
  return self;
}

BurinType *
burin_weight_get_tensor_type(BurinWeight *self)
{
  return private_of(self)->type;
}

BurinDType
burin_weight_get_dtype(BurinWeight *self)
{
  return private_of(self)->type->dtype;
}

gint64
burin_weight_get_count(BurinWeight *self)
{
  return private_of(self)->count;
}

gint64
burin_weight_get_bytes(BurinWeight *self)
{
  return (burin_weight_get_count(self) * burin_dtype_bits(burin_weight_get_dtype(self)) + 7) / 8;
}

gboolean
burin_weight_is_sparse(BurinWeight *self)
{
  return private_of(self)->sparse;
}

BurinTensor *
burin_weight_load(BurinWeight *self, GError **error)
{
  BurinWeightPrivate *priv = private_of(self);
  BurinTensor *content = g_atomic_pointer_get(&priv->content);
  if (content)
    return burin_tensor_ref(content);

  content = BURIN_WEIGHT_GET_CLASS(self)->load(self, error);
  if (content && burin_tensor_get_bytes(content) <= KEPT_BYTES &&
      g_atomic_pointer_compare_and_exchange(&priv->content, NULL, content))
    burin_tensor_ref(content);
  return content;
}

gboolean
burin_weight_check(BurinWeight *self, GError **error)
{
  BurinWeightClass *klass = BURIN_WEIGHT_GET_CLASS(self);
  return !klass->check || klass->check(self, error);
}

gboolean
burin_weight_equal(BurinWeight *a, BurinWeight *b)
{
  if (a == b)
    return TRUE;
  if (!a || !b || !burin_type_equal(private_of(a)->type, private_of(b)->type))
    return FALSE;
  g_autoptr(BurinTensor) first = burin_weight_load(a, NULL);
  g_autoptr(BurinTensor) second = first ? burin_weight_load(b, NULL) : NULL;
  return second && burin_tensor_equal(first, second);
}
