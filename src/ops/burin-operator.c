#include "ops/call/burin-operation.h"

#include <glib/gi18n-lib.h>

/* Each file of kernels has one group, which ends with an entry that has no name. */
extern const BurinOperator burin_attention_operators[], burin_binary_operators[],
    burin_cast_operators[], burin_control_operators[], burin_convolution_operators[],
    burin_einsum_operators[], burin_feature_operators[], burin_gather_operators[],
    burin_generator_operators[], burin_gguf_operators[], burin_image_operators[],
    burin_layout_operators[], burin_linear_attention_operators[], burin_linear_model_operators[],
    burin_matrix_operators[], burin_normalization_operators[], burin_order_operators[],
    burin_packing_operators[], burin_pool_operators[], burin_quantization_operators[],
    burin_recurrent_operators[], burin_reduction_operators[], burin_region_operators[],
    burin_resize_operators[], burin_scatter_operators[], burin_sequence_operators[],
    burin_shape_operators[], burin_signal_operators[], burin_text_operators[],
    burin_training_operators[], burin_tree_operators[], burin_unary_operators[];

G_LOCK_DEFINE_STATIC(customs);
static GHashTable *customs;

static const BurinOperator *
find_operator(const char *op_type)
{
  static const BurinOperator *const groups[] = {
      burin_attention_operators,
      burin_binary_operators,
      burin_cast_operators,
      burin_control_operators,
      burin_convolution_operators,
      burin_einsum_operators,
      burin_feature_operators,
      burin_gather_operators,
      burin_generator_operators,
      burin_gguf_operators,
      burin_image_operators,
      burin_layout_operators,
      burin_linear_attention_operators,
      burin_linear_model_operators,
      burin_matrix_operators,
      burin_normalization_operators,
      burin_order_operators,
      burin_packing_operators,
      burin_pool_operators,
      burin_quantization_operators,
      burin_recurrent_operators,
      burin_reduction_operators,
      burin_region_operators,
      burin_resize_operators,
      burin_scatter_operators,
      burin_sequence_operators,
      burin_shape_operators,
      burin_signal_operators,
      burin_text_operators,
      burin_training_operators,
      burin_tree_operators,
      burin_unary_operators,
  };
  static GHashTable *by_name;
  if (g_once_init_enter(&by_name)) {
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < G_N_ELEMENTS(groups); i++)
      for (const BurinOperator *entry = groups[i]; entry->name; entry++)
        g_hash_table_insert(table, (gpointer)entry->name, (gpointer)entry);
    g_once_init_leave(&by_name, table);
  }
  return g_hash_table_lookup(by_name, op_type);
}

static char *
custom_key(const char *domain, const char *op_type)
{
  return g_strconcat(burin_domain_normalize(domain), "\n", op_type, NULL);
}

void
burin_operator_register(const char *domain, const char *op_type, const BurinCustomOperator *custom)
{
  g_autofree char *key = custom_key(domain, op_type);
  G_LOCK(customs);
  if (customs == NULL)
    g_atomic_pointer_set(&customs, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
  if (custom)
    g_hash_table_insert(customs, g_steal_pointer(&key), g_memdup2(custom, sizeof *custom));
  else
    g_hash_table_remove(customs, key);
  G_UNLOCK(customs);
}

static BurinCustomOperator
find_custom(const char *domain, const char *op_type)
{
  BurinCustomOperator custom = {0};
  if (g_atomic_pointer_get(&customs) == NULL)
    return custom;
  g_autofree char *key = custom_key(domain, op_type);
  G_LOCK(customs);
  const BurinCustomOperator *found = g_hash_table_lookup(customs, key);
  if (found)
    custom = *found;
  G_UNLOCK(customs);
  return custom;
}

gboolean
burin_operator_is_supported(const char *domain, const char *op_type, int opset)
{
  return (burin_signature_lookup(domain, op_type, opset) && find_operator(op_type)) ||
         find_custom(domain, op_type).compute;
}

gboolean
burin_node_is_random(BurinNode *node)
{
  if (burin_node_is(node, "Dropout"))
    return burin_node_get_opset(node) < 7 ? !burin_node_get_int(node, "is_test", 0)
                                          : burin_node_get_input(node, 2) != NULL;
  const BurinOperator *found =
      *burin_node_get_domain(node) ? NULL : find_operator(burin_node_get_op_type(node));
  return found && (found->flags & BURIN_RANDOM);
}

/* NULL when a reference is bound to nothing, which leaves the attribute out. */
static BurinAttribute *
resolve(BurinAttribute *attribute, GPtrArray *bindings)
{
  const char *referred = burin_attribute_get_reference(attribute);
  if (referred == NULL)
    return attribute;
  for (guint i = 0; bindings && i < bindings->len; i++)
    if (g_str_equal(burin_attribute_get_name(bindings->pdata[i]), referred))
      return bindings->pdata[i];
  return NULL;
}

GPtrArray *
burin_bindings_new(BurinNode *call, BurinFunction *function, GPtrArray *outer)
{
  GPtrArray *bindings = g_ptr_array_new_with_free_func(g_object_unref);
  for (guint i = 0; i < burin_node_get_n_attributes(call); i++) {
    BurinAttribute *written = burin_node_get_attribute(call, i), *meant = resolve(written, outer);
    if (meant)
      g_ptr_array_add(bindings, meant == written ? g_object_ref(meant)
                                                 : burin_attribute_new_renamed(
                                                       meant, burin_attribute_get_name(written)));
  }
  for (guint i = 0; i < burin_function_get_n_defaults(function); i++)
    g_ptr_array_add(bindings, g_object_ref(burin_function_get_default(function, i)));
  return bindings;
}

static gboolean
check_slots(BurinNode *node, const BurinSignature *signature, GError **error)
{
  int n_inputs = burin_node_get_n_inputs(node), n_outputs = burin_node_get_n_outputs(node);
  if (n_inputs < signature->min_inputs || n_inputs > signature->max_inputs)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("the number of inputs is %d, which version %d of %s does not allow"),
                           n_inputs, signature->since, signature->name);
  if (n_outputs < signature->min_outputs || n_outputs > signature->max_outputs)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("the number of outputs is %d, which version %d of %s does not allow"),
                           n_outputs, signature->since, signature->name);
  for (int i = 0; i < n_inputs; i++) {
    const BurinParam *param = burin_signature_get_input(signature, i);
    if (param->arity != BURIN_PARAM_OPTIONAL && burin_node_get_input(node, i) == NULL)
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("input %d (%s) is missing"), i,
                             param->name);
  }
  return TRUE;
}

static gboolean
bind_attributes(BurinOperation *self, GPtrArray *bindings, GError **error)
{
  const BurinSignature *signature = self->signature;
  guint64 given = 0;
  for (guint i = 0; i < burin_node_get_n_attributes(self->node); i++) {
    BurinAttribute *written = burin_node_get_attribute(self->node, i),
                   *meant = resolve(written, bindings);
    const char *name = burin_attribute_get_name(written);
    const BurinAttributeSpec *spec = burin_signature_find_attribute(signature, name);
    if (meant == NULL && bindings == NULL && spec) {
      given |= (guint64)1 << (spec - signature->attributes);
      self->settings[self->n_settings++] = (BurinSetting){spec->name, .open = TRUE};
    }
    if (meant == NULL || (spec == NULL && g_str_has_prefix(name, "__")))
      continue;
    if (spec == NULL)
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("version %d of %s has no attribute “%s”"),
                             signature->since, signature->name, name);
    BurinAttributeKind kind = burin_attribute_get_kind(meant);
    if (kind != spec->kind)
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("attribute “%s” is of kind %s, not %s"),
                             name, burin_attribute_kind_name(kind),
                             burin_attribute_kind_name(spec->kind));
    if (kind == burin_attribute_kind_item(kind) && burin_attribute_get_count(meant) != 1)
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("attribute “%s” has no value"), name);
    const BurinString *text = burin_attribute_get_string(meant, 0);
    given |= (guint64)1 << (spec - signature->attributes);
    self->settings[self->n_settings++] = (BurinSetting){spec->name,
                                                        burin_attribute_get_count(meant),
                                                        burin_attribute_get_ints(meant),
                                                        burin_attribute_get_floats(meant),
                                                        text ? text->text : NULL,
                                                        meant};
  }
  for (int i = 0; i < signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &signature->attributes[i];
    if (given >> i & 1)
      continue;
    if (spec->required)
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("attribute “%s” is missing"), spec->name);
    gboolean list = spec->kind == BURIN_ATTRIBUTE_INTS;
    if (spec->has_default && spec->kind != BURIN_ATTRIBUTE_STRINGS)
      self->settings[self->n_settings++] = (BurinSetting){
          spec->name, list ? spec->n : 1, list ? spec->ints : &spec->i, &spec->f, spec->s, NULL};
  }
  return TRUE;
}

BurinOperation *
burin_operation_new(BurinNode *node, GPtrArray *bindings, GError **error)
{
  const char *domain = burin_node_get_domain(node), *op_type = burin_node_get_op_type(node);
  int opset = burin_node_get_opset(node);
  const BurinSignature *signature = burin_signature_lookup(domain, op_type, opset);
  const BurinOperator *found = signature ? find_operator(op_type) : NULL;
  BurinCustomOperator custom = find_custom(domain, op_type);
  if (!found && !custom.compute && !custom.infer) {
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                    _("unknown operator %s in version %d of domain %s"), op_type, opset,
                    *domain ? domain : "ai.onnx");
    return NULL;
  }

  gsize capacity = found ? burin_node_get_n_attributes(node) + signature->n_attributes : 0;
  g_autoptr(BurinOperation) self = g_malloc(sizeof *self + capacity * sizeof(BurinSetting));
  *self = (BurinOperation){node,   found ? signature : NULL,      found,
                           custom, burin_node_get_n_inputs(node), burin_node_get_n_outputs(node)};
  for (int i = 0; i < MIN(self->n_outputs, 64); i++)
    self->unnamed_outputs |= (guint64)(burin_node_get_output(node, i) == NULL) << i;
  if (found && (!check_slots(node, signature, error) || !bind_attributes(self, bindings, error)))
    return NULL;
  return g_steal_pointer(&self);
}

void
burin_operation_free(BurinOperation *self)
{
  if (self && self->cache)
    self->free_cache(self->cache);
  g_free(self);
}
