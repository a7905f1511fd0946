/* Checks a node against its operator's signature, and gathers its attributes with the defaults. */

#include "ops/call/burin-operation.h"

#include <glib/gi18n-lib.h>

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
    BurinAttribute *written = burin_node_get_attribute(call, i);
    BurinAttribute *meant = resolve(written, outer);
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
  int n_inputs = burin_node_get_n_inputs(node);
  int n_outputs = burin_node_get_n_outputs(node);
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
    BurinAttribute *written = burin_node_get_attribute(self->node, i);
    BurinAttribute *meant = resolve(written, bindings);
    const char *name = burin_attribute_get_name(written);
    const BurinAttributeSpec *spec = burin_signature_find_attribute(signature, name);
    if (meant == NULL && bindings == NULL && spec) {
      given |= (guint64)1 << (spec - signature->attributes);
      self->settings[self->n_settings++] = (BurinSetting){.name = spec->name, .open = TRUE};
    }
    if (meant == NULL || (spec == NULL && g_str_has_prefix(name, "__")))
      continue;
    if (spec == NULL && signature->is_runtime) {
      self->unknown_attribute = name;
      continue;
    }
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
    self->settings[self->n_settings++] = (BurinSetting){
        .name = spec->name,
        .count = burin_attribute_get_count(meant),
        .ints = burin_attribute_get_ints(meant),
        .floats = burin_attribute_get_floats(meant),
        .text = text ? text->text : NULL,
        .attribute = meant,
    };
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
          .name = spec->name,
          .count = list ? spec->n : 1,
          .ints = list ? spec->ints : &spec->i,
          .floats = &spec->f,
          .text = spec->s,
      };
  }
  return TRUE;
}

BurinOperation *
burin_operation_bind(BurinNode *node, const BurinSignature *signature,
                     const BurinOperator *standard, BurinCustomOperator custom, GPtrArray *bindings,
                     GError **error)
{
  gsize capacity = standard ? burin_node_get_n_attributes(node) + signature->n_attributes : 0;
  g_autoptr(BurinOperation) self = g_malloc(sizeof *self + capacity * sizeof(BurinSetting));
  *self = (BurinOperation){
      .node = node,
      .signature = signature,
      .operator= standard,
      .custom = custom,
      .n_inputs = burin_node_get_n_inputs(node),
      .n_outputs = burin_node_get_n_outputs(node),
  };
  for (int i = 0; i < MIN(self->n_outputs, 64); i++)
    if (burin_node_get_output(node, i) == NULL)
      self->unnamed_outputs |= (guint64)1 << i;
  if (standard && (!check_slots(node, signature, error) || !bind_attributes(self, bindings, error)))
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
