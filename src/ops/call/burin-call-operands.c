/* Reading a call's attributes and inputs, and making its outputs. */

#include "ops/call/burin-call.h"

/* The largest constant that a rule reads during inference. */
#define MAX_INFERENCE_ELEMENTS 65536

const BurinSetting *
burin_setting(BurinCall *c, const char *name)
{
  for (int i = 0; i < c->operation->n_settings; i++) {
    const BurinSetting *setting = &c->operation->settings[i];
    if (setting->name[0] != name[0] || strcmp(setting->name, name) != 0)
      continue;
    if (G_UNLIKELY(setting->open))
      burin_raise(c,
                  g_error_new(BURIN_ERROR, BURIN_ERROR_UNSUPPORTED,
                              _("attribute “%s” refers to a function's attribute outside any call"),
                              name));
    return setting;
  }
  return NULL;
}

gint64
burin_setting_int_or(BurinCall *c, const char *name, gint64 fallback)
{
  const BurinSetting *setting = burin_setting(c, name);
  return setting && setting->ints && setting->count ? setting->ints[0] : fallback;
}

double
burin_setting_float_or(BurinCall *c, const char *name, double fallback)
{
  const BurinSetting *setting = burin_setting(c, name);
  return setting && setting->floats && setting->count ? setting->floats[0] : fallback;
}

const char *
burin_setting_text(BurinCall *c, const char *name)
{
  const BurinSetting *setting = burin_setting(c, name);
  return setting && setting->text ? setting->text : "";
}

gboolean
burin_setting_text_is(BurinCall *c, const char *name, const char *text)
{
  return strcmp(burin_setting_text(c, name), text) == 0;
}

int
burin_setting_choice(BurinCall *c, const char *name, const char *choices)
{
  const char *text = burin_setting_text(c, name);
  const char *word = choices;
  if (*text == '\0')
    return 0;
  for (int position = 0; *word; position++) {
    gsize length = strcspn(word, " ");
    if (strncmp(word, text, length) == 0 && text[length] == '\0')
      return position;
    word += length + (word[length] == ' ');
  }
  burin_refuse(c, _("attribute “%s” is “%s”, which is none of: %s"), name, text, choices);
}

BurinInts
burin_setting_ints(BurinCall *c, const char *name)
{
  const BurinSetting *setting = burin_setting(c, name);
  return setting ? (BurinInts){.n = setting->count, .at = setting->ints, .given = TRUE}
                 : (BurinInts){0};
}

BurinAttribute *
burin_setting_attribute(BurinCall *c, const char *name)
{
  const BurinSetting *setting = burin_setting(c, name);
  return setting ? setting->attribute : NULL;
}

BurinTensor *
burin_setting_tensor(BurinCall *c, const char *name)
{
  BurinAttribute *attribute = burin_setting_attribute(c, name);
  if (attribute == NULL)
    return NULL;
  if (burin_attribute_get_weight(attribute, 0))
    return burin_loaded(c, burin_attribute_get_weight(attribute, 0));

  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  BurinAttributeKind item = burin_attribute_kind_item(kind);
  gint64 count = burin_attribute_get_count(attribute);
  BurinDType dtype;
  if (item == BURIN_ATTRIBUTE_INT)
    dtype = BURIN_DTYPE_INT64;
  else if (item == BURIN_ATTRIBUTE_FLOAT)
    dtype = BURIN_DTYPE_FLOAT32;
  else
    dtype = BURIN_DTYPE_STRING;
  BurinTensor *tensor = burin_temporary(c, dtype, kind != item, &count);
  if (dtype == BURIN_DTYPE_STRING)
    for (gint64 i = 0; i < count; i++) {
      const BurinString *string = burin_attribute_get_string(attribute, i);
      burin_tensor_set_string(tensor, i, string->text, string->length);
    }
  else if (count > 0)
    memcpy(tensor->data,
           dtype == BURIN_DTYPE_INT64 ? (const void *)burin_attribute_get_ints(attribute)
                                      : burin_attribute_get_floats(attribute),
           burin_tensor_get_bytes(tensor));
  return tensor;
}

BurinDType
burin_setting_dtype_or(BurinCall *c, const char *name, BurinDType fallback)
{
  gint64 number = burin_setting_int(c, name);
  burin_require(c, number >= 0 && number < BURIN_N_DTYPES,
                _("attribute “%s” is %" PRId64 ", which is no element type"), name, number);
  return number ? (BurinDType)number : fallback;
}

static BurinTensor *
own_tensor(BurinCall *c, BurinTensor *tensor, GError *error)
{
  if (tensor == NULL)
    burin_raise(c, error);
  return burin_own(c, tensor, (GDestroyNotify)burin_tensor_unref);
}

BurinTensor *
burin_temporary(BurinCall *c, BurinDType dtype, int rank, const gint64 *dims)
{
  GError *error = NULL;
  gint64 count;
  gboolean counted = burin_dims_count(rank, dims, &count, NULL);
  if (c->element_limit && counted && count > c->element_limit)
    burin_raise(c, g_error_new_literal(BURIN_ERROR, BURIN_ERROR_LIMIT,
                                       _("the result is too large to fold")));
  /* Beyond what the allocator recycles, every page is faulted in anew, so fewer pages are faster.
   */
  gboolean huge = counted && count * burin_dtype_size(dtype) >= BURIN_MAX_RECYCLED_BYTES;
  BurinTensor *tensor =
      (huge ? burin_tensor_new_lasting : burin_tensor_new)(dtype, rank, dims, &error);
  return own_tensor(c, tensor, error);
}

BurinTensor *
burin_viewed(BurinCall *c, BurinTensor *source, gint64 offset, int rank, const gint64 *dims)
{
  GError *error = NULL;
  gint64 count;
  if (!burin_dims_count(rank, dims, &count, &error))
    burin_raise(c, error);
  return own_tensor(c, burin_tensor_new_view(source, count ? offset : 0, rank, dims), NULL);
}

BurinTensor *
burin_converted(BurinCall *c, BurinTensor *tensor, BurinDType dtype)
{
  if (tensor == NULL || tensor->dtype == dtype)
    return tensor;
  GError *error = NULL;
  BurinTensor *result = burin_tensor_convert(tensor, dtype, &error);
  return own_tensor(c, result, error);
}

BurinTensor *
burin_loaded(BurinCall *c, BurinWeight *weight)
{
  GError *error = NULL;
  BurinTensor *tensor = burin_weight_load(weight, &error);
  return own_tensor(c, tensor, error);
}

static const char *
input_name(BurinCall *c, int input)
{
  return burin_signature_get_input(c->operation->signature, input)->name;
}

const BurinOperand *
burin_ranked(BurinCall *c, int input, int min_rank, int max_rank)
{
  const BurinOperand *operand = &c->in[input];
  burin_require(c, operand->present, _("input %d (%s) is missing"), input, input_name(c, input));
  if (operand->rank < 0)
    burin_give_up(c);
  if (min_rank == max_rank)
    burin_require(c, operand->rank == min_rank, _("input %s has rank %d, but needs rank %d"),
                  input_name(c, input), operand->rank, min_rank);
  burin_require(c, operand->rank >= min_rank, _("input %s has rank %d, but needs at least %d"),
                input_name(c, input), operand->rank, min_rank);
  burin_require(c, operand->rank <= max_rank, _("input %s has rank %d, but may have at most %d"),
                input_name(c, input), operand->rank, max_rank);
  return operand;
}

static BurinDim *
unknown_dims(BurinCall *c, int count)
{
  BurinDim *dims = burin_new(c, BurinDim, count);
  for (int i = 0; i < count; i++)
    dims[i] = burin_dim_unknown();
  return dims;
}

const BurinDim *
burin_dims(BurinCall *c, int input, int rank)
{
  return c->in[input].present && c->in[input].rank < 0 ? unknown_dims(c, rank)
                                                       : burin_ranked(c, input, rank, rank)->dims;
}

static G_NORETURN void
refuse_shape(BurinCall *c, const char *format, int input, int rank, const BurinDim *dims)
{
  BurinType *wanted = burin_own(c, burin_type_new_tensor(c->in[input].dtype, rank, dims),
                                (GDestroyNotify)burin_type_unref);
  burin_refuse(c, format, input_name(c, input),
               (char *)burin_own(c, burin_type_to_string(wanted), g_free));
}

void
burin_expect(BurinCall *c, int input, int rank, const BurinDim *dims)
{
  if (!burin_has_input(c, input) || c->in[input].rank < 0)
    return;
  gboolean fits = c->in[input].rank == rank;
  BurinDim unified;
  for (int i = 0; fits && i < rank; i++) {
    fits = burin_dim_unify(c->in[input].dims[i], dims[i], &unified);
    if (c->context && c->context->expect_size)
      c->context->expect_size(c->in[input].dims[i], dims[i], c->context->data);
  }
  if (!fits)
    refuse_shape(c, _("input %s must be %s"), input, rank, dims);
}

void
burin_expect_broadcast(BurinCall *c, int input, int rank, const BurinDim *dims)
{
  if (!burin_has_input(c, input))
    return;
  const BurinOperand *x = &c->in[input];
  gboolean fits = x->rank <= rank;
  for (int i = 0; fits && i < x->rank; i++)
    fits = burin_dim_equal(x->dims[i], burin_dim(1)) != BURIN_NO ||
           burin_dim_equal(x->dims[i], dims[rank - x->rank + i]) != BURIN_NO;
  if (!fits)
    refuse_shape(c, _("input %s must broadcast to %s"), input, rank, dims);
}

BurinTensor *
burin_tensor(BurinCall *c, int input)
{
  if (!burin_has_input(c, input))
    return NULL;
  BurinOperand *operand = &c->in[input];
  if (operand->datum == NULL)
    operand->datum = burin_own(c, burin_fact_dup_tensor(operand->fact, MAX_INFERENCE_ELEMENTS),
                               (GDestroyNotify)burin_tensor_unref);
  return burin_datum_as_tensor(operand->datum);
}

const void *
burin_read(BurinCall *c, int input, BurinDType dtype)
{
  BurinTensor *tensor = burin_converted(c, burin_tensor(c, input), dtype);
  return tensor ? tensor->data : NULL;
}

static BurinTensor *
single_element(BurinCall *c, int input)
{
  BurinTensor *tensor = burin_tensor(c, input);
  if (tensor == NULL)
    burin_give_up(c);
  burin_require(c, tensor->count == 1, _("input %s must have exactly one element"),
                input_name(c, input));
  return tensor;
}

double
burin_scalar_or(BurinCall *c, int input, double fallback)
{
  return burin_has_input(c, input) ? burin_tensor_get_double(single_element(c, input), 0)
                                   : fallback;
}

gint64
burin_index_or(BurinCall *c, int input, gint64 fallback)
{
  return burin_has_input(c, input) ? burin_tensor_get_int(single_element(c, input), 0) : fallback;
}

BurinDim
burin_scalar_dim(BurinCall *c, int input)
{
  BurinContent content = burin_content(c, input);
  burin_require(c, content.n < 0 || content.n == 1, _("input %s must have exactly one element"),
                input_name(c, input));
  return content.n == 1 ? content.at[0] : burin_dim_unknown();
}

BurinType *
burin_type_of(BurinCall *c, BurinOperand *operand)
{
  if (operand->type == NULL && (operand->datum || operand->dtype || operand->rank >= 0))
    operand->type = burin_own(
        c,
        operand->datum ? burin_datum_dup_type(operand->datum)
                       : burin_type_new_tensor(operand->dtype, operand->rank, operand->dims),
        (GDestroyNotify)burin_type_unref);
  return operand->type;
}

BurinContent
burin_content(BurinCall *c, int input)
{
  const BurinOperand *operand = &c->in[input];
  BurinDim count =
      operand->rank < 0 ? burin_dim_unknown() : burin_product(operand->rank, operand->dims);
  if (!burin_dim_is_constant(count) ||
      count.value > (c->running ? G_MAXINT : MAX_INFERENCE_ELEMENTS))
    return (BurinContent){-1};
  if (operand->fact && operand->fact->content)
    return (BurinContent){.n = count.value, .at = operand->fact->content};
  BurinDim *dims = unknown_dims(c, count.value);
  const gint64 *values = burin_read(c, input, BURIN_DTYPE_INT64);
  for (gint64 i = 0; values && i < count.value; i++)
    dims[i] = burin_dim(values[i]);
  return (BurinContent){.n = count.value, .at = dims};
}

BurinContent
burin_dims_argument(BurinCall *c, const char *name, int input)
{
  if (burin_has_input(c, input)) {
    BurinContent content = burin_content(c, input);
    if (content.n < 0)
      burin_give_up(c);
    return content;
  }
  BurinInts list = burin_setting_ints(c, name);
  BurinDim *dims = burin_new(c, BurinDim, list.n);
  for (int i = 0; i < list.n; i++)
    dims[i] = burin_dim(list.at[i]);
  return (BurinContent){.n = list.n, .at = dims};
}

BurinInts
burin_ints_argument(BurinCall *c, const char *name, int input)
{
  if (!burin_has_input(c, input))
    return burin_setting_ints(c, name);
  BurinTensor *tensor = burin_converted(c, burin_tensor(c, input), BURIN_DTYPE_INT64);
  if (tensor == NULL)
    burin_give_up(c);
  return (BurinInts){.n = MIN(tensor->count, G_MAXINT), .at = tensor->data, .given = TRUE};
}

BurinDim *
burin_set_shape(BurinCall *c, int output, int rank, const BurinDim *dims)
{
  burin_require(c, rank <= BURIN_MAX_RANK, _("the result would have more than %d axes"),
                BURIN_MAX_RANK);
  BurinDim *own = dims ? memcpy(burin_new(c, BurinDim, rank), dims, rank * sizeof *dims)
                       : unknown_dims(c, rank);
  c->out[output].rank = rank;
  c->out[output].dims = own;
  c->out[output].type = NULL;
  return own;
}

void
burin_set_dtype(BurinCall *c, int output, BurinDType dtype)
{
  guint32 allowed = burin_signature_get_output(c->operation->signature, output)->types->tensors;
  burin_require(c, !dtype || ((guint)dtype < BURIN_N_DTYPES && (allowed >> dtype & 1)),
                _("the output cannot be of type %s"), burin_dtype_name(dtype));
  c->out[output].dtype = dtype;
}

void
burin_set_type(BurinCall *c, int output, BurinType *type)
{
  burin_call_bind_type(&c->out[output], burin_own(c, type, (GDestroyNotify)burin_type_unref));
}

void
burin_set_content(BurinCall *c, int output, const BurinDim *content)
{
  BurinOperand *operand = &c->out[output];
  operand->fact = burin_own(c, burin_fact_new_content(burin_type_of(c, operand), content),
                            (GDestroyNotify)burin_fact_unref);
}

void
burin_rule_same(BurinCall *c)
{
  c->out[0].rank = c->in[0].rank;
  c->out[0].dims = c->in[0].dims;
}

static int
get_fixed_shape(BurinCall *c, int output, gint64 *dims)
{
  const BurinOperand *operand = &c->out[output];
  gboolean fixed = operand->rank >= 0;
  for (int i = 0; i < operand->rank; i++) {
    fixed &= burin_dim_is_constant(operand->dims[i]);
    dims[i] = operand->dims[i].value;
  }
  burin_require(c, fixed, _("the size of output %d is out of range"), output);
  return operand->rank;
}

BurinTensor *
burin_output_shaped(BurinCall *c, int output, int rank, const gint64 *dims)
{
  BurinTensor *tensor = burin_temporary(c, c->out[output].dtype, rank, dims);
  c->out[output].datum = &tensor->datum;
  c->out[output].fresh = TRUE;
  return tensor;
}

BurinTensor *
burin_output(BurinCall *c, int output)
{
  if (c->out[output].datum)
    return (BurinTensor *)c->out[output].datum;
  gint64 dims[BURIN_MAX_RANK];
  int rank = get_fixed_shape(c, output, dims);
  return burin_output_shaped(c, output, rank, dims);
}

BurinTensor *
burin_write(BurinCall *c, int output, BurinDType dtype)
{
  BurinTensor *tensor = burin_output(c, output);
  if (tensor->dtype == dtype)
    return tensor;
  if (c->out[output].staged == NULL)
    c->out[output].staged = burin_temporary(c, dtype, tensor->rank, tensor->dims);
  return c->out[output].staged;
}

void
burin_output_view(BurinCall *c, int output, BurinTensor *source, gint64 offset)
{
  gint64 dims[BURIN_MAX_RANK];
  int rank = get_fixed_shape(c, output, dims);
  gboolean whole =
      offset == 0 && rank == source->rank && memcmp(dims, source->dims, rank * sizeof *dims) == 0;
  burin_output_datum(c, output, whole ? source : burin_viewed(c, source, offset, rank, dims));
}

void
burin_output_datum(BurinCall *c, int output, gpointer datum)
{
  c->out[output].datum = datum;
  c->out[output].fresh = FALSE;
}

void
burin_kernel_view(BurinCall *c)
{
  burin_output_view(c, 0, burin_tensor(c, 0), 0);
}

BurinDType
burin_working_type(BurinDType dtype)
{
  if (dtype == BURIN_DTYPE_FLOAT32 || dtype == BURIN_DTYPE_FLOAT64 || dtype == BURIN_DTYPE_UINT64)
    return dtype;
  if (burin_dtype_is_float(dtype))
    return BURIN_DTYPE_FLOAT32;
  if (burin_dtype_is_integer(dtype))
    return BURIN_DTYPE_INT64;
  return dtype;
}
