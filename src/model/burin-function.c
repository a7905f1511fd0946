/* A function's fields, and the tie to its body. */
#include "model/burin-model-private.h"

G_DEFINE_FINAL_TYPE(BurinFunction, burin_function, BURIN_TYPE_OBJECT)

static void
link_function(gpointer object, gboolean attach)
{
  burin_object_set_attached(((BurinFunction *)object)->body, attach);
}

static void
forget_function(gpointer object)
{
  BurinFunction *self = object;
  self->body = NULL;
  g_clear_pointer(&self->opsets, burin_entries_unref);
  g_clear_pointer(&self->parameters, burin_entries_unref);
  g_clear_pointer(&self->defaults, g_ptr_array_unref);
}

static void
burin_function_class_init(BurinFunctionClass *klass)
{
  static const BurinText texts[] = {BURIN_TEXT_NAME, BURIN_TEXT_DOC, BURIN_TEXT_DOMAIN,
                                    BURIN_TEXT_OVERLOAD};
  klass->parent_class.link = link_function;
  klass->parent_class.forget = forget_function;
  burin_object_install_texts(klass, G_N_ELEMENTS(texts), texts);
}

static void
burin_function_init(BurinFunction *self)
{
}

BurinFunction *
burin_function_new(BurinModel *model, const char *domain, const char *name)
{
  BurinFunction *self = burin_object_new(BURIN_TYPE_FUNCTION, model);
  self->body = burin_graph_new(model, "");
  self->body->holder = &self->object;
  burin_object_set_text(self, BURIN_TEXT_DOMAIN, domain);
  burin_object_set_text(self, BURIN_TEXT_NAME, name);
  return self;
}

const char *
burin_function_get_name(BurinFunction *self)
{
  return burin_object_get_text(self, BURIN_TEXT_NAME);
}

BurinGraph *
burin_function_get_body(BurinFunction *self)
{
  return self->body;
}

BurinEntries *
burin_function_get_opsets(BurinFunction *self)
{
  return self->opsets;
}

void
burin_function_set_opsets(BurinFunction *self, BurinEntries *opsets)
{
  burin_object_set_entries(self, &self->opsets, opsets);
}

BurinEntries *
burin_function_get_parameters(BurinFunction *self)
{
  return self->parameters;
}

void
burin_function_set_parameters(BurinFunction *self, BurinEntries *parameters)
{
  burin_object_set_entries(self, &self->parameters, parameters);
}

guint
burin_function_get_n_defaults(BurinFunction *self)
{
  return self->defaults ? self->defaults->len : 0;
}

BurinAttribute *
burin_function_get_default(BurinFunction *self, guint index)
{
  return index < burin_function_get_n_defaults(self) ? self->defaults->pdata[index] : NULL;
}

BurinAttribute *
burin_function_find_default(BurinFunction *self, const char *name)
{
  return burin_attributes_find(self->defaults, name);
}

void
burin_function_set_defaults(BurinFunction *self, guint count, BurinAttribute *const *defaults)
{
  burin_object_set_pointer(self, &self->defaults, burin_attributes_new(count, defaults),
                           (GDestroyNotify)g_ptr_array_unref);
}
