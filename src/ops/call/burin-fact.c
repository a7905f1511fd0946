/* Makes, compares and prints facts. */

#include "ops/call/burin-fact.h"

#include "tensor/burin-format.h"

static gint64
count_of(const BurinFact *self)
{
  return burin_type_count(self->type).value;
}

static BurinFact *
fact_new(BurinType *type, BurinTensor *tensor, BurinWeight *weight, const BurinDim *content)
{
  gsize size = content ? burin_type_count(type).value * sizeof *content : 0;
  BurinFact *self = g_atomic_rc_box_alloc(sizeof *self + size);
  *self = (BurinFact){
      .type = burin_type_ref(type),
      .tensor = tensor ? burin_tensor_ref(tensor) : NULL,
      .weight = weight ? g_object_ref(weight) : NULL,
      .content = content ? memcpy(self + 1, content, size) : NULL,
  };
  return self;
}

BurinFact *
burin_fact_new(BurinType *type)
{
  return type ? fact_new(type, NULL, NULL, NULL) : NULL;
}

BurinFact *
burin_fact_new_tensor(BurinTensor *tensor)
{
  g_autoptr(BurinType) type = burin_type_new_fixed(tensor->dtype, tensor->rank, tensor->dims);
  return fact_new(type, tensor, NULL, NULL);
}

BurinFact *
burin_fact_new_weight(BurinWeight *weight)
{
  BurinType *type = burin_weight_get_tensor_type(weight);
  if (burin_weight_get_count(weight) > 0)
    return fact_new(type, NULL, weight, NULL);
  /* A broken file may give a weight negative sizes. */
  g_autoptr(BurinType) sound = burin_type_interpret(type, NULL);
  return fact_new(sound, NULL, weight, NULL);
}

BurinFact *
burin_fact_new_content(BurinType *type, const BurinDim *content)
{
  gint64 dims[BURIN_MAX_RANK];
  gint64 count = burin_type_count(type).value;
  gint64 n_known = 0;
  gint64 n_constant = 0;
  for (gint64 i = 0; i < count; i++) {
    n_known += burin_dim_is_known(content[i]);
    n_constant += burin_dim_is_constant(content[i]);
  }
  if (n_constant < count || !burin_type_get_fixed(type, dims))
    return fact_new(type, NULL, NULL, n_known ? content : NULL);

  g_autoptr(BurinTensor) tensor = burin_tensor_new(type->dtype, type->rank, dims, NULL);
  for (gint64 i = 0; tensor && i < count; i++)
    burin_tensor_set_int(tensor, i, content[i].value);
  return fact_new(type, tensor, NULL, NULL);
}

BurinFact *
burin_fact_new_ratios(BurinType *type, const BurinRatio *ratios)
{
  gsize size = burin_type_count(type).value * sizeof *ratios;
  BurinFact *self = g_atomic_rc_box_alloc(sizeof *self + size);
  *self = (BurinFact){.type = burin_type_ref(type), .ratios = memcpy(self + 1, ratios, size)};
  return self;
}

BurinFact *
burin_fact_new_retyped(BurinFact *self, BurinType *type)
{
  if (self && (self->tensor || self->weight || self->content || self->ratios || type == NULL))
    return burin_fact_ref(self);
  return burin_fact_new(type);
}

BurinFact *
burin_fact_ref(BurinFact *self)
{
  return self ? g_atomic_rc_box_acquire(self) : NULL;
}

static void
fact_clear(gpointer data)
{
  BurinFact *self = data;
  burin_type_unref(self->type);
  g_clear_pointer(&self->tensor, burin_tensor_unref);
  g_clear_object(&self->weight);
}

void
burin_fact_unref(BurinFact *self)
{
  if (self)
    g_atomic_rc_box_release_full(self, fact_clear);
}

gboolean
burin_fact_equal(const BurinFact *a, const BurinFact *b)
{
  if (a == b || a == NULL || b == NULL)
    return a == b;
  if (!burin_type_equal(a->type, b->type) || a->weight != b->weight || !a->tensor != !b->tensor ||
      !a->content != !b->content || !a->ratios != !b->ratios)
    return FALSE;
  if (a->ratios)
    return memcmp(a->ratios, b->ratios, count_of(a) * sizeof *a->ratios) == 0;
  for (gint64 i = a->content ? count_of(a) : 0; i-- > 0;)
    if (!burin_dim_same(a->content[i], b->content[i]))
      return FALSE;
  return a->tensor == b->tensor || burin_tensor_equal(a->tensor, b->tensor);
}

BurinTensor *
burin_fact_dup_tensor(const BurinFact *self, gint64 limit)
{
  if (self && self->tensor && self->tensor->count <= limit)
    return burin_tensor_ref(self->tensor);
  if (self && self->weight && burin_weight_get_count(self->weight) <= limit)
    return burin_weight_load(self->weight, NULL);
  return NULL;
}

static void
append_content(GString *text, const BurinType *type, int axis, const BurinDim **next)
{
  if (axis == type->rank) {
    burin_dim_append(*(*next)++, text);
    return;
  }
  g_string_append_c(text, '[');
  for (gint64 i = 0; i < type->dims[axis].value; i++) {
    g_string_append(text, i ? ", " : "");
    append_content(text, type, axis + 1, next);
  }
  g_string_append_c(text, ']');
}

char *
burin_fact_content_to_string(const BurinFact *self, gint64 limit)
{
  if (self && self->content && count_of(self) <= limit) {
    GString *text = g_string_new(NULL);
    const BurinDim *next = self->content;
    append_content(text, self->type, 0, &next);
    return g_string_free(text, FALSE);
  }
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(self, limit);
  return tensor ? burin_tensor_to_string(tensor, -1) : NULL;
}
