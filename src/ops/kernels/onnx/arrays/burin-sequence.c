/* Sequences and optional values. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

static BurinType *
item_type(BurinCall *c, int input)
{
  BurinType *type = burin_type_of(c, &c->in[input]);
  return type ? type->item : NULL;
}

static void
set_container_type(BurinCall *c, BurinKind kind, BurinType *item)
{
  burin_set_type(c, 0, burin_type_new(kind, BURIN_DTYPE_UNDEFINED, item, -1, NULL));
}

static BurinContainer *
sequence(BurinCall *c)
{
  return burin_datum_as_container(c->in[0].datum);
}

static void
output_sequence(BurinCall *c, BurinDType dtype, gint64 count, BurinDatum *const *items)
{
  burin_output_datum(
      c, 0,
      burin_own(c,
                burin_sequence_new(burin_own_type(c, burin_type_new_tensor(dtype, -1, NULL)), count,
                                   items),
                (GDestroyNotify)burin_datum_unref));
}

static BurinDType
item_dtype(const BurinContainer *container)
{
  BurinTensor *first = container->n_items ? burin_datum_as_tensor(container->items[0]) : NULL;
  if (first)
    return first->dtype;
  if (container->item_type)
    return container->item_type->dtype;
  return BURIN_DTYPE_UNDEFINED;
}

static void
empty_rule(BurinCall *c)
{
  set_container_type(
      c, BURIN_KIND_SEQUENCE,
      burin_own_type(c, burin_type_new_tensor(
                            burin_setting_dtype_or(c, "dtype", BURIN_DTYPE_FLOAT32), -1, NULL)));
}

static void
empty(BurinCall *c)
{
  output_sequence(c, burin_setting_dtype_or(c, "dtype", BURIN_DTYPE_FLOAT32), 0, NULL);
}

static void
construct_rule(BurinCall *c)
{
  BurinType *item = burin_type_of(c, &c->in[0]);
  for (int i = 1; i < c->n_inputs; i++)
    item = burin_own_type(c, burin_type_either(item, burin_type_of(c, &c->in[i])));
  set_container_type(c, BURIN_KIND_SEQUENCE, item);
}

static void
construct(BurinCall *c)
{
  BurinDatum **items = burin_new(c, BurinDatum *, c->n_inputs);
  for (int i = 0; i < c->n_inputs; i++)
    items[i] = c->in[i].datum;
  output_sequence(c, c->in[0].dtype, c->n_inputs, items);
}

static void
check_item(BurinCall *c, BurinDType held)
{
  burin_require(c, !held || !c->in[1].dtype || held == c->in[1].dtype,
                _("the tensor has another element type than the sequence"));
}

static void
insert_rule(BurinCall *c)
{
  BurinType *item = item_type(c, 0);
  check_item(c, item ? item->dtype : BURIN_DTYPE_UNDEFINED);
  set_container_type(c, BURIN_KIND_SEQUENCE,
                     burin_own_type(c, item ? burin_type_either(item, burin_type_of(c, &c->in[1]))
                                            : burin_type_new_tensor(c->in[1].dtype, -1, NULL)));
}

static void
insert(BurinCall *c)
{
  BurinContainer *old = sequence(c);
  gint64 n = old->n_items;
  gint64 at = burin_index_or(c, 2, n);
  check_item(c, item_dtype(old));
  at = at == n ? n : burin_checked_index(c, at, n);
  BurinDatum **items = burin_new(c, BurinDatum *, n + 1);
  for (gint64 i = 0; i < n + 1; i++)
    items[i] = i == at ? c->in[1].datum : old->items[i - (i > at)];
  output_sequence(c, c->in[1].dtype, n + 1, items);
}

static void
erase_rule(BurinCall *c)
{
  set_container_type(c, BURIN_KIND_SEQUENCE, item_type(c, 0));
}

static void
erase(BurinCall *c)
{
  BurinContainer *old = sequence(c);
  gint64 n = old->n_items;
  gint64 at = burin_checked_index(c, burin_index_or(c, 1, -1), n);
  BurinDatum **items = burin_new(c, BurinDatum *, n);
  for (gint64 i = 0; i < n - 1; i++)
    items[i] = old->items[i + (i >= at)];
  output_sequence(c, item_dtype(old), n - 1, items);
}

static void
at_rule(BurinCall *c)
{
  burin_set_type(c, 0, burin_type_ref(item_type(c, 0)));
}

static void
at(BurinCall *c)
{
  burin_output_datum(
      c, 0,
      sequence(c)->items[burin_checked_index(c, burin_index_or(c, 1, 0), sequence(c)->n_items)]);
}

static void
scalar_rule(BurinCall *c)
{
  burin_set_shape(c, 0, 0, NULL);
}

static void
length(BurinCall *c)
{
  burin_tensor_set_int(burin_output(c, 0), 0, sequence(c)->n_items);
}

static void
split_rule(BurinCall *c)
{
  set_container_type(c, BURIN_KIND_SEQUENCE,
                     burin_own_type(c, burin_type_new_tensor(c->in[0].dtype, -1, NULL)));
  const BurinOperand *x = burin_shaped(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  BurinTensor *sizes = burin_tensor(c, 1);
  BurinDim part;
  if (!burin_has_input(c, 1))
    part = burin_dim(1);
  else if (sizes && sizes->count)
    part = burin_dim(burin_tensor_get_int(sizes, 0));
  else
    part = burin_dim_unknown();
  for (gint64 i = 1; sizes && i < sizes->count; i++)
    part = burin_dim_is(part, burin_tensor_get_int(sizes, i)) ? part : burin_dim_unknown();
  if (sizes && sizes->rank == 0 && !burin_dim_is(burin_dim_mod(x->dims[axis], part), 0))
    part = burin_dim_unknown();
  BurinShape shape = {0};
  for (int i = 0; i < x->rank; i++)
    if (i != axis || burin_has_input(c, 1) || burin_setting_int(c, "keepdims"))
      burin_shape_append(c, &shape,
                         i != axis        ? x->dims[i]
                         : part.value < 0 ? burin_dim_unknown()
                                          : part);
  set_container_type(c, BURIN_KIND_SEQUENCE,
                     burin_own_type(c, burin_type_new_tensor(x->dtype, shape.rank, shape.dims)));
}

BurinTensor *
burin_slice_at(BurinCall *c, BurinTensor *x, int axis, gint64 position)
{
  gint64 dims[BURIN_MAX_RANK];
  for (int i = 0; i < x->rank - 1; i++)
    dims[i] = x->dims[i + (i >= axis)];
  return burin_viewed(c, burin_sliced(c, x, axis, position, 1), 0, x->rank - 1, dims);
}

static void
split(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *sizes = burin_tensor(c, 1);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  gboolean listed = sizes && sizes->rank > 0;
  gint64 whole = x->dims[axis];
  gint64 chunk = listed ? 1 : burin_index_or(c, 1, 1);
  gint64 start = 0;
  burin_require(c, chunk > 0, _("the size of the parts is %" PRId64), chunk);
  gint64 count = listed ? sizes->count : whole / chunk + (whole % chunk != 0);
  BurinDatum **items = burin_new(c, BurinDatum *, count);
  for (gint64 i = 0; i < count; i++) {
    gint64 size = listed ? burin_tensor_get_int(sizes, i) : MIN(chunk, whole - start);
    burin_require(c, size >= 0 && size <= whole - start,
                  _("a part of size %" PRId64 " does not fit the axis"), size);
    items[i] = BURIN_DATUM(sizes || burin_setting_int(c, "keepdims")
                               ? burin_sliced(c, x, axis, start, size)
                               : burin_slice_at(c, x, axis, start));
    start += size;
  }
  burin_match_sizes(c, burin_dim(start), burin_dim(whole),
                    N_("the sum of the parts and the size of the axis"));
  output_sequence(c, x->dtype, count, items);
}

static void
concat_rule(BurinCall *c)
{
  BurinType *item = item_type(c, 0);
  c->out[0].dtype = item ? item->dtype : BURIN_DTYPE_UNDEFINED;
  if (item == NULL || item->rank < 0)
    return;
  int stack = burin_setting_int(c, "new_axis") != 0;
  int axis = burin_axis(c, burin_setting_int(c, "axis"), item->rank + stack);
  BurinDim *dims = burin_set_shape(c, 0, item->rank + stack, NULL);
  for (int i = 0; i < item->rank + stack; i++)
    dims[i] = i == axis ? burin_dim_unknown() : item->dims[i - (stack && i > axis)];
}

static void
concat(BurinCall *c)
{
  burin_require(c, sequence(c)->n_items > 0, _("the sequence is empty"));
  burin_output_datum(c, 0,
                     burin_joined(c, sequence(c)->n_items, (BurinTensor **)sequence(c)->items,
                                  burin_setting_int(c, "axis"),
                                  burin_setting_int(c, "new_axis") != 0));
}

static BurinType *
optional_type(BurinCall *c)
{
  burin_require(c, burin_has_input(c, 0) || burin_setting_attribute(c, "type"),
                _("there is neither an input nor a type"));
  return burin_has_input(c, 0)
             ? burin_type_of(c, &c->in[0])
             : burin_own_type(c, burin_type_interpret(burin_attribute_get_value_type(
                                                          burin_setting_attribute(c, "type"), 0),
                                                      NULL));
}

static void
optional_rule(BurinCall *c)
{
  set_container_type(c, BURIN_KIND_OPTIONAL, optional_type(c));
}

static void
optional(BurinCall *c)
{
  burin_output_datum(c, 0,
                     burin_own(c, burin_optional_new(optional_type(c), c->in[0].datum),
                               (GDestroyNotify)burin_datum_unref));
}

static BurinDatum *
unwrapped(BurinCall *c)
{
  BurinDatum *datum = c->in[0].datum;
  if (datum == NULL || datum->kind != BURIN_DATUM_OPTIONAL)
    return datum;
  return sequence(c)->n_items ? sequence(c)->items[0] : NULL;
}

static void
has_element(BurinCall *c)
{
  burin_tensor_set_int(burin_output(c, 0), 0, unwrapped(c) != NULL);
}

static void
get_element_rule(BurinCall *c)
{
  BurinType *type = burin_type_of(c, &c->in[0]);
  burin_set_type(c, 0,
                 burin_type_ref(type && type->kind == BURIN_KIND_OPTIONAL ? type->item : type));
}

static void
get_element(BurinCall *c)
{
  burin_require(c, unwrapped(c), _("the optional value is empty"));
  burin_output_datum(c, 0, unwrapped(c));
}

const BurinOperator burin_sequence_operators[] = {
    {"SequenceEmpty", empty_rule, empty, BURIN_OWN_OUTPUTS},
    {"SequenceConstruct", construct_rule, construct, BURIN_OWN_OUTPUTS},
    {"SequenceInsert", insert_rule, insert, BURIN_OWN_OUTPUTS},
    {"SequenceErase", erase_rule, erase, BURIN_OWN_OUTPUTS},
    {"SequenceAt", at_rule, at, BURIN_OWN_OUTPUTS},
    {"SequenceLength", scalar_rule, length},
    {"SplitToSequence", split_rule, split, BURIN_OWN_OUTPUTS},
    {"ConcatFromSequence", concat_rule, concat, BURIN_OWN_OUTPUTS},
    {"Optional", optional_rule, optional, BURIN_OWN_OUTPUTS},
    {"OptionalHasElement", scalar_rule, has_element},
    {"OptionalGetElement", get_element_rule, get_element, BURIN_OWN_OUTPUTS},
    {NULL},
};
