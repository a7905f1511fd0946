/* The part of a runtime that is the same for all kinds. */

#include "run/runtimes/burin-runtime-private.h"

#include <glib/gi18n-lib.h>

BurinRuntime *
burin_runtime_new(const BurinRuntimeChoice *choice)
{
  const BurinRuntimeMethods *methods = choice->kind == BURIN_RUNTIME_OWN
                                           ? &burin_own_runtime_methods
                                           : &burin_python_runtime_methods;
  BurinRuntime *self = g_malloc0(methods->size);
  self->methods = methods;
  self->choice = burin_runtime_choice_copy(choice);
  self->label = burin_runtime_choice_dup_label(choice);
  self->notices = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void
burin_runtime_free(BurinRuntime *self)
{
  self->methods->clear(self);
  g_clear_pointer(&self->request, burin_run_request_free);
  g_clear_object(&self->cancellable);
  g_ptr_array_unref(self->notices);
  burin_runtime_choice_free(self->choice);
  g_free(self->label);
  g_free(self->version);
  g_free(self);
}

const BurinRuntimeChoice *
burin_runtime_get_choice(BurinRuntime *self)
{
  return self->choice;
}

const char *
burin_runtime_get_label(BurinRuntime *self)
{
  return self->label;
}

const char *
burin_runtime_get_version(BurinRuntime *self)
{
  return self->version;
}

void
burin_runtime_set_cancellable(BurinRuntime *self, GCancellable *cancellable)
{
  g_set_object(&self->cancellable, cancellable);
}

void
burin_runtime_take_notices(BurinRuntime *self, GPtrArray *notices)
{
  for (guint i = 0; i < self->notices->len; i++)
    if (!g_ptr_array_find_with_equal_func(notices, self->notices->pdata[i], g_str_equal, NULL))
      g_ptr_array_add(notices, g_strdup(self->notices->pdata[i]));
  g_ptr_array_set_size(self->notices, 0);
}

guint
burin_runtime_get_culprit(BurinRuntime *self)
{
  return self->culprit_id;
}

gboolean
burin_runtime_prepare(BurinRuntime *self, const BurinRunRequest *request, GError **error)
{
  g_autoptr(BurinRunRequest) previous = self->request;
  self->request = burin_run_request_copy(request);
  self->culprit_id = 0;
  gboolean is_loaded = self->is_prepared &&
                       self->revision == burin_model_get_revision(request->model) &&
                       burin_run_request_differs_only_in_inputs(previous, self->request);
  self->revision = burin_model_get_revision(request->model);
  self->is_prepared =
      is_loaded ? self->methods->feed(self, error) : self->methods->prepare(self, error);
  return self->is_prepared;
}

gboolean
burin_runtime_run(BurinRuntime *self, GError **error)
{
  self->culprit_id = 0;
  return self->methods->run(self, error);
}

gboolean
burin_fail_not_computed(GError **error, BurinValue *value)
{
  return burin_fail_with(error, BURIN_ERROR_NOT_FOUND,
                         _("The value “%s” was not computed in this run"),
                         burin_value_get_name(value));
}

BurinDatum *
burin_runtime_dup_value(BurinRuntime *self, guint value_id, GError **error)
{
  BurinDatum *given = burin_run_request_get_given(self->request, value_id);
  if (given != NULL)
    return burin_datum_ref(given);
  return self->methods->dup_value(self, burin_model_lookup(self->request->model, value_id), error);
}

gboolean
burin_runtime_time(BurinRuntime *self, guint number, double *milliseconds, GError **error)
{
  self->culprit_id = 0;
  return self->methods->time(self, number, milliseconds, error);
}

BurinModel *
burin_runtime_dup_optimized(BurinRuntime *self, GError **error)
{
  /* Only ONNX Runtime rewrites a graph before it runs it. */
  if (self->choice->kind != BURIN_RUNTIME_ONNXRUNTIME)
    return burin_model_copy(self->request->model);
  return self->methods->dup_optimized(self, error);
}
