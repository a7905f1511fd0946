/* Finds the expansion of an operator, and has the pieces that expansions share. */
#include "edit/text/burin-expansions.h"

const BurinExpansion *
burin_expansion_find(const char *op_type)
{
  static const BurinExpansion *const tables[] = {
      burin_math_expansions,      burin_array_expansions, burin_layer_expansions,
      burin_attention_expansions, burin_image_expansions, burin_signal_expansions,
  };
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    for (const BurinExpansion *row = tables[i]; row->op_type; row++)
      if (g_str_equal(row->op_type, op_type))
        return row;
  return NULL;
}

void
burin_expansion_apply(const BurinExpansion *self, BurinLowering *lowering)
{
  for (guint i = 0; i < burin_node_get_n_attributes(lowering->node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(lowering->node, i);
    if (burin_attribute_get_reference(attribute))
      burin_lower_refuse(lowering, _("its attribute “%s” comes from the caller"),
                         burin_attribute_get_name(attribute));
  }
  if (burin_lower_has_failed(lowering))
    return;
  if (self->lower)
    self->lower(lowering);
  else
    burin_lower_finally(lowering, "%s", self->text);
}

gboolean
burin_node_expand(BurinNode *node, const BurinSignature *signature, BurinBuilder *builder,
                  GError **error)
{
  BurinLowering lowering;
  burin_lowering_begin(&lowering, node, signature, builder);
  burin_expansion_apply(burin_expansion_find(signature->name), &lowering);
  return burin_lowering_end(&lowering, error);
}

void
burin_lower_widen(BurinLowering *self, const char *name)
{
  BurinDType dtype = burin_lower_get_dtype(self, name);
  if (dtype != BURIN_DTYPE_FLOAT32 && dtype != BURIN_DTYPE_FLOAT64)
    burin_lower(self, "%s = Cast(%s, to=float)", name, name);
}

void
burin_lower_spread_over_axes(BurinLowering *self, const char *result, const char *items,
                             const char *usual)
{
  int rank = burin_lower_get_rank(self, "X");
  BurinTensor *axes = burin_lower_get_tensor(self, "axes");
  /* Inference follows sizes through Gather, but not through a scatter. */
  if (rank > 0 && axes) {
    gint64 sources[BURIN_MAX_RANK];
    for (int i = 0; i < rank; i++)
      sources[i] = i;
    for (gint64 i = 0; i < axes->count; i++)
      sources[burin_lower_require_axis(self, burin_tensor_get_int(axes, i), rank)] = rank + i;
    burin_lower_bind_ints(self, "sources", rank, sources);
    burin_lower(self, "usual = %s", usual);
    if (burin_lower_get_rank(self, "usual") != 1)
      burin_lower(self, "usual = Expand(usual, [%d])", rank);
    burin_lower(self, "%s = Gather(Concat(usual, %s, axis=0), sources)", result, items);
    return;
  }
  burin_lower(self,
              "n_axes = Shape(Shape(X))\n"
              "places = (Cast(axes, to=int64) + n_axes) %% n_axes\n"
              "%s = ScatterElements(Expand(%s, n_axes), places, %s)",
              result, usual, items);
}

void
burin_lower_append_axes(BurinLowering *self, const char *name, int count)
{
  burin_lower_bind_range(self, "appended", 1, count + 1);
  if (count > 0)
    burin_lower(self, "%s = Unsqueeze(%s, appended)", name, name);
}

void
burin_lower_repeat_items(BurinLowering *self, const char *name, int axis, const char *times)
{
  burin_lower(self,
              "times = %s\n"
              "repeated = Range(0, Gather(Shape(%s), %d) * times, 1) / times\n"
              "%s = Gather(%s, repeated, axis=%d)",
              times, name, axis, name, name, axis);
}
