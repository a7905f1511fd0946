/* BurinEvaluation: the public face of a runner, with values and nodes named by text. */

#include "api/burin-api-private.h"
#include "edit/surgery/burin-address.h"
#include "inputs/burin-run-watch.h"

struct _BurinEvaluation {
  GObject parent_instance;
  BurinRunner *runner;
  BurinAnalysis *types;
  /* The runner plans when it starts, so that waits for the inputs and overrides. */
  enum { NOT_STARTED, UNDER_WAY, FINISHED } state;
};

G_DEFINE_FINAL_TYPE(BurinEvaluation, burin_evaluation, G_TYPE_OBJECT)

static void
burin_evaluation_finalize(GObject *object)
{
  BurinEvaluation *self = BURIN_EVALUATION(object);
  g_clear_pointer(&self->runner, burin_runner_free);
  g_clear_pointer(&self->types, burin_analysis_unref);
  G_OBJECT_CLASS(burin_evaluation_parent_class)->finalize(object);
}

static void
burin_evaluation_class_init(BurinEvaluationClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_evaluation_finalize;
}

static void
burin_evaluation_init(BurinEvaluation *self)
{
}

BurinEvaluation *
burin_evaluation_new(BurinOnnx *onnx)
{
  g_return_val_if_fail(BURIN_IS_ONNX(onnx), NULL);
  BurinEvaluation *self = g_object_new(BURIN_TYPE_EVALUATION, NULL);
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(burin_onnx_get_model(onnx));
  self->runner = burin_runner_new(snapshot);
  self->types = burin_analysis_ref(burin_onnx_get_types(onnx));
  return self;
}

void
burin_evaluation_keep_all(BurinEvaluation *self)
{
  burin_runner_set_keep_all(self->runner, TRUE);
}

static BurinValue *
find_value(BurinEvaluation *self, const char *name, GError **error)
{
  return burin_address_find_value(burin_runner_get_model(self->runner), name, error);
}

gboolean
burin_evaluation_set_value(BurinEvaluation *self, const char *value, BurinArray *array,
                           GError **error)
{
  BurinValue *found = find_value(self, value, error);
  if (!found)
    return FALSE;
  if (array) {
    BurinType *expected = burin_analysis_get_value_type(self->types, found);
    g_autoptr(BurinType) actual = burin_datum_dup_type(BURIN_DATUM(array));
    g_autoptr(BurinType) both = NULL;
    if (!burin_type_unify(actual, expected, &both)) {
      g_autofree char *wanted = burin_type_to_string(expected);
      g_autofree char *given = burin_type_to_string(actual);
      return burin_fail(error, _("“%s” is %s, but the array is %s"), value, wanted, given);
    }
  }
  burin_runner_set_value(self->runner, burin_object_get_id(found), BURIN_DATUM(array));
  return TRUE;
}

gboolean
burin_evaluation_skip(BurinEvaluation *self, const char *node, GError **error)
{
  BurinNode *found = burin_address_find_node(burin_runner_get_model(self->runner), node, error);
  if (found)
    burin_runner_set_skipped(self->runner, burin_object_get_id(found), TRUE);
  return found != NULL;
}

static void
start(BurinEvaluation *self)
{
  burin_runner_start(self->runner);
  self->state = UNDER_WAY;
}

BurinOp *
burin_evaluation_dup_next_op(BurinEvaluation *self)
{
  if (self->state == NOT_STARTED)
    start(self);
  BurinNode *node = burin_runner_get_node(self->runner);
  return node ? burin_op_new(node) : NULL;
}

static gboolean
advance(BurinEvaluation *self, BurinStepKind kind, GCancellable *cancellable, GError **error)
{
  if (self->state != UNDER_WAY)
    start(self);
  GError *failure = NULL;
  BurinRunState state = burin_runner_advance(self->runner, kind, cancellable, &failure);
  if (state == BURIN_RUN_FINISHED)
    self->state = FINISHED;
  if (state != BURIN_RUN_FAILED)
    return TRUE;
  burin_runner_explain_failure(self->runner, &failure);
  g_propagate_error(error, failure);
  return FALSE;
}

gboolean
burin_evaluation_step(BurinEvaluation *self, GCancellable *cancellable, GError **error)
{
  return advance(self, BURIN_STEP_INTO, cancellable, error);
}

gboolean
burin_evaluation_run(BurinEvaluation *self, GCancellable *cancellable, GError **error)
{
  return advance(self, BURIN_STEP_CONTINUE, cancellable, error);
}

BurinArray *
burin_evaluation_read_value(BurinEvaluation *self, const char *value, GError **error)
{
  BurinValue *found = find_value(self, value, error);
  if (!found)
    return NULL;
  BurinDatum *datum = burin_runner_get_value(self->runner, burin_object_get_id(found));
  if (!datum)
    burin_fail(error, _("“%s” has not been computed, or was not kept"), value);
  else if (!burin_datum_as_tensor(datum))
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("“%s” is not a tensor"), value);
  else
    return burin_array_ref(BURIN_ARRAY_OF(datum));
  return NULL;
}
