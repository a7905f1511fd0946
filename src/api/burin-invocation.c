/* Kernels and shape rules of a program's own. */
#include "api/burin-api-private.h"

struct _BurinInvocation {
  GObject parent_instance;
  BurinOp *op;
  /* Facts serve kernels too, as they can hold a tensor. */
  GPtrArray *inputs, *outputs;
  GError *error;
};

G_DEFINE_FINAL_TYPE(BurinInvocation, burin_invocation, G_TYPE_OBJECT)

static void
burin_invocation_finalize(GObject *object)
{
  BurinInvocation *self = BURIN_INVOCATION(object);
  g_clear_object(&self->op);
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->outputs);
  g_clear_error(&self->error);
  G_OBJECT_CLASS(burin_invocation_parent_class)->finalize(object);
}

static void
burin_invocation_class_init(BurinInvocationClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_invocation_finalize;
}

static void
burin_invocation_init(BurinInvocation *self)
{
  self->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)burin_fact_unref);
  self->outputs = g_ptr_array_new_with_free_func((GDestroyNotify)burin_fact_unref);
}

static BurinInvocation *
invocation_new(BurinNode *node)
{
  BurinInvocation *self = g_object_new(BURIN_TYPE_INVOCATION, NULL);
  self->op = burin_op_new(node);
  g_ptr_array_set_size(self->outputs, burin_node_get_n_outputs(node));
  return self;
}

BurinOp *
burin_invocation_get_op(BurinInvocation *self)
{
  return self->op;
}

static BurinFact *
get_input(BurinInvocation *self, guint index)
{
  return index < self->inputs->len ? self->inputs->pdata[index] : NULL;
}

BurinArray *
burin_invocation_dup_input(BurinInvocation *self, guint index)
{
  return BURIN_ARRAY_OF(burin_fact_dup_tensor(get_input(self, index), G_MAXINT64));
}

char *
burin_invocation_dup_input_type(BurinInvocation *self, guint index)
{
  return burin_type_to_string(burin_fact_get_type(get_input(self, index)));
}

/* A node may leave out its last outputs, and a kernel need not care. */
static void
take_output(BurinInvocation *self, guint index, BurinFact *fact)
{
  if (index < self->outputs->len) {
    burin_fact_unref(self->outputs->pdata[index]);
    self->outputs->pdata[index] = fact;
  } else {
    burin_fact_unref(fact);
  }
}

void
burin_invocation_set_output(BurinInvocation *self, guint index, BurinArray *array)
{
  g_return_if_fail(array);
  take_output(self, index, burin_fact_new_tensor(BURIN_TENSOR_OF(array)));
}

void
burin_invocation_set_output_type(BurinInvocation *self, guint index, const char *type)
{
  g_return_if_fail(type);
  g_autoptr(BurinType) written =
      g_str_equal(type, "?") ? NULL : burin_type_parse(type, self->error ? NULL : &self->error);
  g_autoptr(BurinType) meant = burin_type_interpret(written, NULL);
  take_output(self, index, burin_fact_new(meant));
}

void
burin_invocation_fail(BurinInvocation *self, const char *cause)
{
  if (!self->error)
    burin_fail(&self->error, "%s", cause);
}

/* Counted, so that a function can be replaced while another thread is inside it. */
typedef struct {
  BurinOperatorFunc func;
  gpointer user_data;
  GDestroyNotify destroy;
} Callback;

enum { KERNEL, SHAPE_RULE, N_ROLES };

/* Never freed, since running evaluations point to it. */
typedef struct {
  Callback *callbacks[N_ROLES];
} Registration;

G_LOCK_DEFINE_STATIC(registry);
static GHashTable *registry;
static guint registry_revision;

static void
clear_callback(gpointer data)
{
  Callback *callback = data;
  if (callback->destroy)
    callback->destroy(callback->user_data);
}

static gboolean
invoke(BurinInvocation *self, Registration *registration, int role, GError **error)
{
  G_LOCK(registry);
  Callback *callback = registration->callbacks[role];
  if (callback)
    g_atomic_rc_box_acquire(callback);
  G_UNLOCK(registry);
  if (!callback)
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("the operator has no kernel"));

  callback->func(self, callback->user_data);
  g_atomic_rc_box_release_full(callback, clear_callback);
  if (!self->error)
    return TRUE;
  g_propagate_error(error, g_error_copy(self->error));
  return FALSE;
}

static gboolean
infer(BurinNode *node, BurinFact *const *inputs, BurinFact **outputs, gpointer data, GError **error)
{
  g_autoptr(BurinInvocation) self = invocation_new(node);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    g_ptr_array_add(self->inputs, burin_fact_ref(inputs[i]));
  if (!invoke(self, data, SHAPE_RULE, error))
    return FALSE;
  for (guint i = 0; i < self->outputs->len; i++)
    outputs[i] = burin_fact_ref(self->outputs->pdata[i]);
  return TRUE;
}

static gboolean
compute(BurinNode *node, BurinDatum *const *inputs, BurinDatum **outputs, gpointer data,
        GError **error)
{
  g_autoptr(BurinInvocation) self = invocation_new(node);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinTensor *tensor = burin_datum_as_tensor(inputs[i]);
    g_autoptr(BurinType) type = inputs[i] && !tensor ? burin_datum_dup_type(inputs[i]) : NULL;
    g_ptr_array_add(self->inputs, tensor ? burin_fact_new_tensor(tensor) : burin_fact_new(type));
  }
  if (!invoke(self, data, KERNEL, error))
    return FALSE;

  BurinFact **results = (BurinFact **)self->outputs->pdata;
  for (guint i = 0; i < self->outputs->len; i++)
    if (burin_node_get_output(node, i) && !(results[i] && results[i]->tensor))
      return burin_fail(error, _("the registered kernel did not set output %u"), i);
  for (guint i = 0; i < self->outputs->len; i++)
    outputs[i] = BURIN_DATUM(burin_fact_dup_tensor(results[i], G_MAXINT64));
  return TRUE;
}

static void
register_callback(const char *domain, const char *op_type, int role, Callback callback)
{
  g_return_if_fail(domain && op_type);
  domain = burin_domain_normalize(domain);
  g_autofree char *key = g_strconcat(domain, "\n", op_type, NULL);

  G_LOCK(registry);
  if (!registry)
    registry = g_hash_table_new(g_str_hash, g_str_equal);
  Registration *registration = g_hash_table_lookup(registry, key);
  if (!registration)
    g_hash_table_insert(registry, g_steal_pointer(&key), registration = g_new0(Registration, 1));
  Callback *former = registration->callbacks[role];
  registration->callbacks[role] =
      callback.func ? g_atomic_rc_box_dup(sizeof callback, &callback) : NULL;
  BurinCustomOperator custom = {
      .infer = registration->callbacks[SHAPE_RULE] ? infer : NULL,
      .compute = registration->callbacks[KERNEL] ? compute : NULL,
      .data = registration,
  };
  burin_operator_register(domain, op_type, custom.infer || custom.compute ? &custom : NULL);
  G_UNLOCK(registry);

  g_atomic_int_inc(&registry_revision);
  if (former)
    g_atomic_rc_box_release_full(former, clear_callback);
  if (!callback.func)
    clear_callback(&callback);
}

void
burin_register_kernel(const char *domain, const char *op_type, BurinOperatorFunc kernel,
                      gpointer user_data, GDestroyNotify destroy)
{
  register_callback(domain, op_type, KERNEL,
                    (Callback){
                        .func = kernel,
                        .user_data = user_data,
                        .destroy = destroy,
                    });
}

void
burin_register_shape_rule(const char *domain, const char *op_type, BurinOperatorFunc rule,
                          gpointer user_data, GDestroyNotify destroy)
{
  register_callback(domain, op_type, SHAPE_RULE,
                    (Callback){
                        .func = rule,
                        .user_data = user_data,
                        .destroy = destroy,
                    });
}

guint
burin_get_registry_revision(void)
{
  return g_atomic_int_get(&registry_revision);
}
