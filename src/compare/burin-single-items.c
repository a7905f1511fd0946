/* Finds the axis along which a tensor holds several items, and cuts one of them out. */
#include "compare/burin-single-items.h"

#include "inputs/burin-input-private.h"

#include <glib/gi18n-lib.h>

/* The one axis on which @tensor is a larger multiple of @wanted, while it fits on the others; or
 * -1.
 */
static int
find_item_axis(const BurinTensor *tensor, const BurinType *wanted)
{
  int found = -1;
  if (!tensor || !wanted || tensor->rank != wanted->rank)
    return -1;
  for (int axis = 0; axis < tensor->rank; axis++) {
    BurinDim size = wanted->dims[axis];
    if (!burin_dim_is_constant(size) || size.value == tensor->dims[axis])
      continue;
    if (found >= 0 || size.value <= 0 || tensor->dims[axis] < size.value ||
        tensor->dims[axis] % size.value != 0)
      return -1;
    found = axis;
  }
  /* [1,4] that grows to [1,12] has lost its batch axis, and does not hold three items. */
  if (found > 0 && burin_dim_is(wanted->dims[0], 1) && !burin_dim_is(wanted->dims[found], 1))
    return -1;
  return found;
}

static BurinDatum *
dup_item(BurinDatum *whole, const BurinType *wanted, gint64 item, gint64 n_items)
{
  BurinTensor *tensor = burin_datum_as_tensor(whole);
  if (tensor && wanted && tensor->rank == wanted->rank + 1 && tensor->rank > 0 &&
      tensor->dims[0] == n_items)
    return BURIN_DATUM(burin_tensor_new_view(tensor, tensor->count / n_items * item,
                                             tensor->rank - 1, tensor->dims + 1));
  int axis = find_item_axis(tensor, wanted);
  if (axis < 0 || tensor->dims[axis] / wanted->dims[axis].value != n_items)
    return burin_datum_ref(whole);

  gint64 dims[BURIN_MAX_RANK] = {0};
  gint64 n_runs = 1;
  for (int i = 0; i < tensor->rank; i++) {
    dims[i] = i == axis ? wanted->dims[axis].value : tensor->dims[i];
    n_runs *= i < axis && tensor->count > 0 ? dims[i] : 1;
  }
  BurinTensor *part = burin_tensor_new(tensor->dtype, tensor->rank, dims, NULL);
  if (!part)
    return burin_datum_ref(whole);
  gsize run_bytes = part->count / n_runs * burin_dtype_size(part->dtype);
  for (gint64 run = 0; run < n_runs; run++)
    memcpy((char *)part->data + run * run_bytes,
           (const char *)tensor->data + (run * n_items + item) * run_bytes, run_bytes);
  burin_tensor_own_strings(part);
  return BURIN_DATUM(part);
}

static BurinDatum *
dup_share_of_sequence(BurinContainer *whole, BurinContainer *alone, gint64 item, gint64 n_items)
{
  if (n_items > 1 && whole->n_items == alone->n_items * n_items)
    return burin_sequence_new(whole->item_type, alone->n_items,
                              whole->items + item * alone->n_items);
  g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  for (guint i = 0; i < whole->n_items; i++)
    g_ptr_array_add(shares,
                    i < alone->n_items
                        ? burin_datum_dup_share(whole->items[i], alone->items[i], item, n_items)
                        : burin_datum_ref(whole->items[i]));
  return burin_sequence_new(whole->item_type, shares->len, (BurinDatum **)shares->pdata);
}

BurinDatum *
burin_datum_dup_share(BurinDatum *whole, BurinDatum *alone, gint64 item, gint64 n_items)
{
  const BurinTensor *batch = burin_datum_as_tensor(whole);
  const BurinTensor *single = burin_datum_as_tensor(alone);
  if (whole->kind == BURIN_DATUM_SEQUENCE && alone->kind == BURIN_DATUM_SEQUENCE)
    return dup_share_of_sequence(burin_datum_as_container(whole), burin_datum_as_container(alone),
                                 item, n_items);
  /* Where there is nothing, no axis can be told to hold the items. */
  if (batch && single && batch->count == 0 && single->count == 0)
    return burin_datum_ref(alone);
  g_autoptr(BurinType) shape = burin_datum_dup_type(alone);
  return dup_item(whole, shape, item, n_items);
}

/* How the first model declares its partner of @input; NULL if it has none. */
static BurinType *
dup_wanted(const BurinAlignment *alignment, const BurinInput *input)
{
  BurinValue *value = burin_model_lookup(alignment->models[BURIN_SECOND], input->value_id);
  BurinValue *partner = burin_alignment_get_partner(alignment, BURIN_SECOND, value);
  if (!partner || !burin_value_get_input(partner) || !input->datum)
    return NULL;
  return burin_type_interpret(burin_value_get_stored_type(partner), NULL);
}

gboolean
burin_inputs_have_freed_size(const BurinAlignment *alignment, const BurinInputs *inputs)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    g_autoptr(BurinType) wanted = dup_wanted(alignment, input);
    for (int axis = 0; wanted && input->type && axis < MIN(wanted->rank, input->type->rank); axis++)
      if (burin_dim_is_constant(wanted->dims[axis]) &&
          !burin_dim_is_constant(input->type->dims[axis]))
        return TRUE;
  }
  return FALSE;
}

gint64
burin_inputs_count_items(const BurinAlignment *alignment, const BurinInputs *inputs, GError **error)
{
  gint64 n_items = 1;
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    g_autoptr(BurinType) wanted = dup_wanted(alignment, input);
    if (!wanted)
      continue;
    const BurinTensor *tensor = burin_datum_as_tensor(input->datum);
    int axis = find_item_axis(tensor, wanted);
    if (axis >= 0 && n_items == 1)
      n_items = tensor->dims[axis] / wanted->dims[axis].value;
    g_autoptr(BurinDatum) item =
        axis >= 0 ? dup_item(input->datum, wanted, 0, n_items) : burin_datum_ref(input->datum);
    g_autoptr(BurinDatum) fitted = burin_datum_fit(item, wanted, FALSE, input->name, NULL, error);
    if (!fitted) {
      g_prefix_error(error, _("Input “%s”: "), input->name);
      return 0;
    }
  }
  return n_items;
}

BurinInputs *
burin_inputs_dup_item(const BurinAlignment *alignment, const BurinInputs *inputs, gint64 item,
                      gint64 n_items)
{
  BurinInputs *part = burin_inputs_copy(inputs);
  for (guint i = 0; i < part->inputs->len; i++) {
    BurinInput *input = part->inputs->pdata[i];
    g_autoptr(BurinType) wanted = dup_wanted(alignment, input);
    g_autoptr(BurinDatum) whole = wanted ? input->datum : NULL;
    if (whole)
      input->datum = dup_item(whole, wanted, item, n_items);
  }
  return part;
}
