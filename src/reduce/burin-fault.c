/* The three kinds of fault: a runtime fails, two runtimes differ, or a command says so. */

#include "reduce/burin-fault.h"

#include "compare/burin-runtime-comparison.h"
#include "reduce/burin-test-command.h"

#include <glib/gi18n-lib.h>

typedef enum { FAULT_UNKNOWN, FAULT_FAILURE, FAULT_DIFFERENCE } FaultKind;

struct _BurinFault {
  const BurinReduceOptions *options;
  GPtrArray *runtimes; /* those of the options, and then the others that may compute a value */
  FaultKind kind;
  char *signature; /* of a failure */
  double least;    /* of a difference */
  guint culprit_id;
};

static void
add_runtime(BurinFault *self, const BurinRuntimeChoice *choice)
{
  BurinRuntime *runtime = burin_runtime_new(choice);
  burin_runtime_set_cancellable(runtime, self->options->cancellable);
  g_ptr_array_add(self->runtimes, runtime);
}

static void
add_runtime_of_kind(BurinFault *self, BurinRuntimeKind kind)
{
  for (guint i = 0; i < self->runtimes->len; i++)
    if (burin_runtime_get_choice(self->runtimes->pdata[i])->kind == kind)
      return;
  /* What hangs on the first runtime may hang on this one too. */
  guint timeout = self->options->runtimes[0]->timeout;
  add_runtime(self,
              &(BurinRuntimeChoice){
                  .kind = kind, .timeout = timeout != 0 ? timeout : BURIN_DEFAULT_REQUEST_SECONDS});
}

BurinFault *
burin_fault_new(const BurinReduceOptions *options)
{
  BurinFault *self = g_new0(BurinFault, 1);
  self->options = options;
  self->runtimes = g_ptr_array_new_with_free_func((GDestroyNotify)burin_runtime_free);
  for (int side = 0; side < 2 && options->runtimes[side] != NULL; side++)
    add_runtime(self, options->runtimes[side]);
  add_runtime_of_kind(self, BURIN_RUNTIME_OWN);
  add_runtime_of_kind(self, BURIN_RUNTIME_ONNXRUNTIME);
  return self;
}

void
burin_fault_free(BurinFault *self)
{
  g_ptr_array_unref(self->runtimes);
  g_free(self->signature);
  g_free(self);
}

guint
burin_fault_get_culprit(BurinFault *self)
{
  return self->culprit_id;
}

GPtrArray *
burin_fault_get_sources(BurinFault *self)
{
  return self->runtimes;
}

gboolean
burin_error_ends_reduction(const GError *error)
{
  if (error->domain == BURIN_HELPER_ERROR)
    return error->code != BURIN_HELPER_ERROR_CRASH && error->code != BURIN_HELPER_ERROR_HANG;
  return error->domain != BURIN_ERROR;
}

/* What stays the same in a failure when the model around it shrinks. A cut may bring a failure of
 * its own, which must not pass for the first one. */
static char *
dup_signature(BurinFault *self, BurinModel *model, const GError *failure)
{
  if (failure->domain == BURIN_HELPER_ERROR)
    return g_strdup_printf("helper %d", failure->code);
  if (self->culprit_id != 0)
    return g_strdup_printf("node %d %s", failure->code,
                           burin_node_get_op_type(burin_model_lookup(model, self->culprit_id)));
  g_autoptr(GRegex) numbers = g_regex_new("[0-9]+", G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(numbers, failure->message, -1, 0, "", 0, NULL);
}

/* Takes over @failure, of the first runtime. */
static gboolean
judge_failure(BurinFault *self, BurinModel *model, GError *failure, char **seen, GError **error)
{
  if (burin_error_ends_reduction(failure)) {
    g_propagate_error(error, failure);
    return FALSE;
  }
  self->culprit_id = burin_runtime_get_culprit(self->runtimes->pdata[0]);
  g_autofree char *signature = dup_signature(self, model, failure);
  if (self->kind == FAULT_UNKNOWN) {
    self->kind = FAULT_FAILURE;
    self->signature = g_strdup(signature);
  }
  if (g_strcmp0(signature, self->signature) == 0)
    *seen = g_strdup(failure->message);
  g_error_free(failure);
  return TRUE;
}

static gboolean
try_one(BurinFault *self, const BurinRunRequest *request, char **seen, GError **error)
{
  BurinRuntime *runtime = self->runtimes->pdata[0];
  GError *failure = NULL;
  if (!burin_runtime_prepare(runtime, request, &failure) || !burin_runtime_run(runtime, &failure))
    return judge_failure(self, request->model, failure, seen, error);
  return self->kind != FAULT_UNKNOWN ||
         burin_fail(error,
                    _("There is nothing to reduce: the model runs in %s. To reduce a wrong "
                      "result, name a runtime that gives the right one too"),
                    burin_runtime_get_label(runtime));
}

static gboolean
try_two(BurinFault *self, const BurinRunRequest *request, char **seen, GError **error)
{
  BurinRuntime **runtimes = (BurinRuntime **)self->runtimes->pdata;
  GError *failure = NULL;
  int failed_side = 0;
  g_autoptr(BurinValueComparison) values =
      burin_compare_request(runtimes, request, self->options->tolerance, &failed_side, &failure);
  if (values == NULL && self->kind == FAULT_UNKNOWN) {
    BurinRuntime *failing = runtimes[failed_side];
    runtimes[failed_side] = runtimes[0];
    runtimes[0] = failing;
  }
  if (values == NULL)
    return judge_failure(self, request->model, failure, seen, error);

  if (self->kind == FAULT_UNKNOWN && values->outputs_agree)
    return burin_fail(error, _("There is nothing to reduce: %s and %s agree within the tolerance"),
                      burin_runtime_get_label(runtimes[0]), burin_runtime_get_label(runtimes[1]));
  if (self->kind == FAULT_UNKNOWN) {
    self->kind = FAULT_DIFFERENCE;
    self->least = burin_value_comparison_get_least_cause(values);
  }
  const BurinDeviation *first = burin_value_comparison_find_above(values, self->least);
  if (first == NULL)
    return TRUE;
  g_autofree char *how = first->mismatch != NULL
                             ? g_strdup(first->mismatch)
                             : g_strdup_printf(_("by up to %.3g"), first->absolute);
  *seen = g_strdup_printf(_("“%s” differs between %s and %s: %s"), first->name,
                          burin_runtime_get_label(runtimes[0]),
                          burin_runtime_get_label(runtimes[1]), how);
  return TRUE;
}

static gboolean
try_command(BurinFault *self, const BurinRunRequest *request, char **seen, GError **error)
{
  if (!burin_test_command_run(self->options->command, request, seen, self->options->cancellable,
                              error))
    return FALSE;
  if (*seen == NULL && self->kind == FAULT_UNKNOWN)
    return burin_fail(error,
                      _("There is nothing to reduce: the command exits with 0 on the whole "
                        "model. It has to exit with another status while the fault is there"));
  self->kind = FAULT_FAILURE;
  return TRUE;
}

gboolean
burin_fault_try(BurinFault *self, const BurinRunRequest *request, char **seen, GPtrArray *notices,
                GError **error)
{
  gboolean is_first = self->kind == FAULT_UNKNOWN;
  gboolean can_tell;
  *seen = NULL;
  self->culprit_id = 0;
  if (self->options->command != NULL)
    can_tell = try_command(self, request, seen, error);
  else if (self->options->runtimes[1] != NULL && self->kind != FAULT_FAILURE)
    can_tell = try_two(self, request, seen, error);
  else
    can_tell = try_one(self, request, seen, error);

  /* What they say of each part is of no interest. */
  g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < self->runtimes->len; i++)
    burin_runtime_take_notices(self->runtimes->pdata[i], is_first ? notices : dropped);
  return can_tell;
}
