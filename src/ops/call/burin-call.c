/* A call's lifetime: its memory, its ways out, and the order of checks, rule and kernel. */

#include "ops/call/burin-call.h"

#include "ops/loops/burin-parallel.h"

BurinCall *
burin_call_new(void)
{
  BurinCall *c = g_malloc(sizeof *c);
  memset(c, 0, offsetof(BurinCall, arena));
  return c;
}

void
burin_call_release(BurinCall *c, gsize mark)
{
  while (c->n_owned > mark) {
    BurinOwned *owned = &c->owned[--c->n_owned];
    owned->destroy(owned->pointer);
  }
}

void
burin_call_reset(BurinCall *c)
{
  burin_call_release(c, 0);
  c->arena_used = 0;
  g_clear_error(&c->error);
}

void
burin_call_free(BurinCall *c)
{
  burin_call_reset(c);
  g_free(c->owned);
  g_free(c);
}

gpointer
burin_own(BurinCall *c, gpointer pointer, GDestroyNotify destroy)
{
  if (pointer == NULL)
    return NULL;
  if (c->n_owned == c->owned_capacity) {
    c->owned_capacity = 2 * c->owned_capacity + 16;
    c->owned = g_renew(BurinOwned, c->owned, c->owned_capacity);
  }
  c->owned[c->n_owned++] = (BurinOwned){.pointer = pointer, .destroy = destroy};
  return pointer;
}

gpointer
burin_allocate(BurinCall *c, gint64 count, gsize size)
{
  gsize bytes = burin_checked_product(c, count, 1) * size;
  if (bytes <= sizeof c->arena - c->arena_used) {
    gpointer memory = c->arena + c->arena_used;
    c->arena_used += (bytes + 15) & ~(gsize)15;
    return memory;
  }
  return burin_temporary(c, BURIN_DTYPE_UINT8, 1, (gint64[]){(gint64)bytes})->data;
}

gint64
burin_checked_product(BurinCall *c, gint64 a, gint64 b)
{
  gint64 product;
  if (__builtin_mul_overflow(a, b, &product) || product < 0 || product > BURIN_MAX_ELEMENTS)
    burin_raise(c, g_error_new(BURIN_ERROR, BURIN_ERROR_LIMIT,
                               _("cannot hold %" PRId64 " × %" PRId64 " elements"), a, b));
  return product;
}

gpointer
burin_keep_for_next_run(BurinCall *c, gpointer cache, GDestroyNotify destroy)
{
  if (c->operation->cache)
    c->operation->free_cache(c->operation->cache);
  c->operation->free_cache = destroy;
  return c->operation->cache = cache;
}

void
burin_raise(BurinCall *c, GError *error)
{
  c->error = error;
  _longjmp(c->exit, 1);
}

void
burin_give_up(BurinCall *c)
{
  burin_raise(c, NULL);
}

void
burin_refuse(BurinCall *c, const char *format, ...)
{
  enum { MAX_LISTED = 9 };
  GString *text = g_string_new(NULL);
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(text, format, arguments);
  va_end(arguments);
  for (int i = 0; i < MIN(c->n_inputs, MAX_LISTED); i++) {
    g_string_append(text, i ? ", " : _("; the inputs are "));
    if (c->in[i].present)
      burin_type_append(burin_type_of(c, &c->in[i]), text);
    else
      g_string_append(text, _("none"));
  }
  g_string_append(text, c->n_inputs > MAX_LISTED ? ", …" : "");
  GError *error = g_error_new_literal(BURIN_ERROR, BURIN_ERROR_INVALID, text->str);
  g_string_free(text, TRUE);
  burin_raise(c, error);
}

void
burin_decline(BurinCall *c, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  const char *form = burin_own(c, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  /* Translators: an operator, and then one of its inputs or an attribute with its value. */
  burin_raise(c, g_error_new(BURIN_ERROR, BURIN_ERROR_UNSUPPORTED, _("Burin cannot run %s with %s"),
                             c->operation->signature->name, form));
}

void
burin_fail_without_kernel(BurinCall *c)
{
  burin_raise(c, g_error_new_literal(BURIN_ERROR, BURIN_ERROR_UNSUPPORTED,
                                     _("the operator has no kernel")));
}

void
burin_call_check_attributes(BurinCall *c)
{
  if (c->operation->unknown_attribute)
    burin_raise(c, g_error_new(BURIN_ERROR, BURIN_ERROR_UNSUPPORTED,
                               _("Burin does not know the attribute “%s” of %s"),
                               c->operation->unknown_attribute, c->operation->signature->name));
}

void
burin_check_cancelled(BurinCall *c)
{
  GError *error = NULL;
  if (g_cancellable_set_error_if_cancelled(c->cancellable, &error))
    burin_raise(c, error);
}

gboolean
burin_call_protect(BurinCall *c, void (*body)(BurinCall *c))
{
  if (_setjmp(c->exit) == 0)
    body(c);
  return c->error == NULL;
}

static BurinOperand *
new_operands(BurinCall *c, int count)
{
  gsize bytes = count * sizeof(BurinOperand);
  BurinOperand *operands = bytes < sizeof c->arena / 4
                               ? burin_allocate(c, count, sizeof(BurinOperand))
                               : burin_own(c, g_malloc(bytes), g_free);
  for (int i = 0; i < count; i++)
    operands[i] = (BurinOperand){.rank = -1};
  return operands;
}

void
burin_call_prepare(BurinCall *c, BurinOperation *operation)
{
  burin_call_reset(c);
  c->operation = operation;
  c->version = operation->signature->since;
  c->variant = operation->operator->variant;
  c->n_inputs = operation->n_inputs;
  c->n_outputs = operation->n_outputs;
  c->in = new_operands(c, MAX(c->n_inputs, operation->signature->n_inputs));
  c->out = new_operands(c, MAX(c->n_outputs, operation->signature->n_outputs));
  for (int i = 0; i < c->n_outputs; i++)
    c->out[i].present = i < 64 ? !(operation->unnamed_outputs >> i & 1)
                               : burin_node_get_output(operation->node, i) != NULL;
  c->multiply_adds = burin_dim(0);
  c->state = NULL;
  c->results = NULL;
  c->request.graph = NULL;
}

void
burin_call_bind_type(BurinOperand *operand, BurinType *type)
{
  gboolean tensor = burin_type_is_tensor(type);
  operand->type = type;
  operand->dtype = tensor ? type->dtype : BURIN_DTYPE_UNDEFINED;
  operand->rank = tensor ? type->rank : -1;
  operand->dims = tensor ? type->dims : NULL;
}

void
burin_call_bind_datum(BurinCall *c, int input, BurinDatum *datum)
{
  BurinOperand *operand = &c->in[input];
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  *operand = (BurinOperand){.present = datum != NULL, .rank = -1, .datum = datum};
  if (tensor) {
    gsize bytes = tensor->rank * sizeof(BurinDim);
    BurinDim *dims = bytes <= sizeof c->arena - c->arena_used
                         ? burin_new(c, BurinDim, tensor->rank)
                         : burin_own(c, g_malloc(bytes), g_free);
    for (int i = 0; i < tensor->rank; i++)
      dims[i] = burin_dim(tensor->dims[i]);
    operand->dtype = tensor->dtype;
    operand->rank = tensor->rank;
    operand->dims = dims;
  }
}

static gboolean
type_fits(BurinCall *c, BurinOperand *operand, const BurinTypeSet *set)
{
  if (operand->dtype != BURIN_DTYPE_UNDEFINED)
    return (guint)operand->dtype < BURIN_N_DTYPES && (set->tensors >> operand->dtype & 1);
  /* The full type of a growing sequence would cost a pass over it in every iteration. */
  BurinContainer *sequence = burin_datum_as_container(operand->datum);
  BurinTensor *first = sequence && sequence->datum.kind == BURIN_DATUM_SEQUENCE && sequence->n_items
                           ? burin_datum_as_tensor(sequence->items[0])
                           : NULL;
  return first ? (set->sequences >> first->dtype & 1) != 0
               : burin_type_set_allows(set, burin_type_of(c, operand));
}

static gboolean
share_type(const BurinParam *a, const BurinParam *b)
{
  return a->variable && b->variable && a->arity != BURIN_PARAM_MIXED &&
         b->arity != BURIN_PARAM_MIXED && a->types == b->types &&
         strcmp(a->variable, b->variable) == 0;
}

/* The element type that the first inputs give to a parameter's type variable. */
static BurinDType
bound_dtype(BurinCall *c, const BurinParam *param, int n_inputs)
{
  for (int i = 0; i < n_inputs; i++)
    if (c->in[i].dtype != BURIN_DTYPE_UNDEFINED &&
        share_type(param, burin_signature_get_input(c->operation->signature, i)))
      return c->in[i].dtype;
  return BURIN_DTYPE_UNDEFINED;
}

static void
check_types(BurinCall *c)
{
  const BurinSignature *signature = c->operation->signature;
  for (int i = 0; i < c->n_inputs; i++) {
    BurinOperand *input = &c->in[i];
    const BurinParam *param = burin_signature_get_input(signature, i);
    if (!input->present) {
      burin_require(c, param->arity == BURIN_PARAM_OPTIONAL, _("input %d (%s) is missing"), i,
                    param->name);
      continue;
    }
    if (!type_fits(c, input, param->types))
      burin_raise(
          c,
          g_error_new(BURIN_ERROR, BURIN_ERROR_USAGE,
                      _("input %d (%s) is %s, but version %d of %s takes %s"), i, param->name,
                      (char *)burin_own(c, burin_type_to_string(burin_type_of(c, input)), g_free),
                      signature->since, signature->name,
                      (char *)burin_own(c, burin_type_set_to_string(param->types), g_free)));
    BurinDType bound = bound_dtype(c, param, i);
    if (bound && input->dtype && bound != input->dtype)
      burin_raise(
          c, g_error_new(
                 BURIN_ERROR, BURIN_ERROR_USAGE,
                 _("input %d (%s) is %s, but an earlier input that must have the same type is %s"),
                 i, param->name, burin_dtype_name(input->dtype), burin_dtype_name(bound)));
  }
  for (int i = 0; i < MAX(c->n_outputs, signature->n_outputs); i++) {
    const BurinParam *param = burin_signature_get_output(signature, i);
    guint32 mask = param->types->tensors;
    gboolean single = mask && !(mask & (mask - 1)) && !param->types->sequences;
    c->out[i].dtype = single ? (BurinDType)__builtin_ctz(mask) : bound_dtype(c, param, c->n_inputs);
  }
}

void
burin_call_apply_rule(BurinCall *c)
{
  const BurinOperator *operator= c->operation->operator;
  check_types(c);
  /* An unknown attribute seldom changes the shapes, which is enough for a guess. */
  if (c->running || burin_is_proving(c))
    burin_call_check_attributes(c);
  if (c->running && operator->kernel == NULL)
    burin_fail_without_kernel(c);
  if (!c->running || !(operator->flags &(BURIN_OWN_OUTPUTS | BURIN_RUNS_GRAPHS)))
    operator->rule(c);
  for (int i = 0; i < c->n_outputs; i++)
    for (int axis = 0; axis < c->out[i].rank; axis++) {
      BurinDim dim = c->out[i].dims[axis];
      burin_require(c, !burin_dim_is_constant(dim) || dim.value >= 0,
                    _("axis %d of the output would have size %" PRId64), axis, dim.value);
    }
}

static gboolean
outputs_are_empty(BurinCall *c)
{
  for (int i = 0; i < c->n_outputs; i++) {
    gboolean empty = FALSE;
    gboolean fixed = TRUE;
    for (int axis = 0; axis < c->out[i].rank; axis++) {
      empty |= burin_dim_is(c->out[i].dims[axis], 0);
      fixed &= burin_dim_is_constant(c->out[i].dims[axis]);
    }
    if (!empty || !fixed)
      return FALSE;
  }
  return TRUE;
}

static void
run_kernel(BurinCall *c)
{
  c->request.graph = NULL;
  if (outputs_are_empty(c))
    for (int i = 0; i < c->n_outputs; i++)
      burin_output(c, i);
  else
    c->operation->operator->kernel(c);
  if (c->request.graph)
    return;
  burin_check_cancelled(c);

  for (int i = 0; i < c->n_outputs; i++) {
    BurinOperand *output = &c->out[i];
    if (output->staged)
      burin_dtype_convert(output->staged->dtype, output->staged->data, output->dtype,
                          burin_output(c, i)->data, output->staged->count);
    if (output->fresh && output->dtype == BURIN_DTYPE_STRING)
      burin_tensor_own_strings(burin_output(c, i));
    burin_require(c, output->datum || !output->present, _("output %d is not defined in this mode"),
                  i);
  }
}

static BurinCallState
proceed(BurinCall *c, gboolean ready, BurinDatum **outputs, GError **error)
{
  burin_parallel_set_cancellable(c->cancellable);
  gboolean done = ready && burin_call_protect(c, run_kernel);
  burin_parallel_set_cancellable(NULL);
  if (done && c->request.graph)
    return BURIN_CALL_NEEDS_GRAPH;
  for (int i = 0; i < c->n_outputs; i++)
    outputs[i] =
        done && c->out[i].present && c->out[i].datum ? burin_datum_ref(c->out[i].datum) : NULL;
  if (!done)
    g_propagate_error(error, g_steal_pointer(&c->error));
  burin_call_reset(c);
  return done ? BURIN_CALL_DONE : BURIN_CALL_FAILED;
}

BurinCallState
burin_call_start(BurinCall *c, BurinOperation *operation, BurinDatum *const *inputs,
                 BurinDatum **outputs, GCancellable *cancellable, GError **error)
{
  /* A third of the nodes in exported models are constants. */
  if (operation->cache && (operation->operator->flags & BURIN_CACHES_RESULT)) {
    outputs[0] = burin_datum_ref(operation->cache);
    return BURIN_CALL_DONE;
  }
  const BurinCustomOperator *custom = &operation->custom;
  if (custom->compute || operation->operator== NULL) {
    for (int i = 0; i < operation->n_outputs; i++)
      outputs[i] = NULL;
    gboolean done =
        custom->compute
            ? custom->compute(operation->node, inputs, outputs, custom->data, error)
            : burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("the operator has no kernel"));
    return done ? BURIN_CALL_DONE : BURIN_CALL_FAILED;
  }
  burin_call_prepare(c, operation);
  c->running = TRUE;
  c->cancellable = cancellable;
  for (int i = 0; i < c->n_inputs; i++)
    burin_call_bind_datum(c, i, inputs[i]);
  return proceed(c, burin_call_protect(c, burin_call_apply_rule), outputs, error);
}

const BurinGraphRequest *
burin_call_get_request(BurinCall *c)
{
  return &c->request;
}

BurinCallState
burin_call_resume(BurinCall *c, BurinDatum *const *results, BurinDatum **outputs,
                  GCancellable *cancellable, GError **error)
{
  c->results = results;
  c->cancellable = cancellable;
  return proceed(c, TRUE, outputs, error);
}

void
burin_enter_graph(BurinCall *c, BurinGraph *graph, BurinDatum *const *inputs, gint64 iteration)
{
  c->request = (BurinGraphRequest){.graph = graph, .inputs = inputs, .iteration = iteration};
}
