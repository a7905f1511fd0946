/* One interface before Burin's runner, ONNX Runtime and onnx.reference: prepare, run, profile.
 *
 * Making one costs nothing. The helper of another runtime starts on first use, serves one model
 * after another, and starts again after a crash or a cancellation. Every call blocks, and is for
 * one thread at a time.
 *
 * An error in the domain BURIN_HELPER_ERROR is about the runtime as a whole. Any other is about the
 * model or the request. */
#pragma once

#include "run/runtimes/burin-helper.h"
#include "run/runtimes/burin-run-request.h"
#include "run/runtimes/burin-runtime-choice.h"

G_BEGIN_DECLS

typedef struct _BurinRuntime BurinRuntime;

BurinRuntime *burin_runtime_new(const BurinRuntimeChoice *choice);
void burin_runtime_free(BurinRuntime *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRuntime, burin_runtime_free)

const BurinRuntimeChoice *burin_runtime_get_choice(BurinRuntime *self);
const char *burin_runtime_get_label(BurinRuntime *self);
/* "1.32.0" once it has been prepared, and else NULL. */
const char *burin_runtime_get_version(BurinRuntime *self);
/* For all the calls that follow. */
void burin_runtime_set_cancellable(BurinRuntime *self, GCancellable *cancellable);
/* Moves to @notices what people should hear of, such as a fallback to another provider. */
void burin_runtime_take_notices(BurinRuntime *self, GPtrArray *notices);
/* After a failure: the id of the node that the runtime has named, or 0. */
guint burin_runtime_get_culprit(BurinRuntime *self);

/* Loads the model, and gives it its inputs. The calls below need this to have succeeded, and after
 * an error from the helper or a cancellation they need it again. It costs little if only the inputs
 * are other than last time. */
gboolean burin_runtime_prepare(BurinRuntime *self, const BurinRunRequest *request, GError **error);
gboolean burin_runtime_run(BurinRuntime *self, GError **error);
/* A wanted value of the last run. One inside a loop or a function is that of the latest iteration
 * or call. It fails with BURIN_ERROR_NOT_FOUND for one that was not computed, and with
 * BURIN_ERROR_UNSUPPORTED for one that this runtime cannot be asked for. */
BurinDatum *burin_runtime_dup_value(BurinRuntime *self, guint value_id, GError **error);
/* Sets the first of those errors, and gives FALSE. */
gboolean burin_fail_not_computed(GError **error, BurinValue *value);
/* The mean of @number evaluations, as the machine that runs them has measured it. */
gboolean burin_runtime_time(BurinRuntime *self, guint number, double *milliseconds, GError **error);
/* The graph as the runtime runs it, with its weights. */
BurinModel *burin_runtime_dup_optimized(BurinRuntime *self, GError **error);

/* The rest is not for Burin's own runner, which burin-profile.h follows from inside. */

/* The copy of the model that the runtime has got. It has the model's ids, and a name on each node.
 */
BurinModel *burin_runtime_get_sent_model(BurinRuntime *self);
/* Profiles @count evaluations in a fresh session, of which the first is thus a warm-up. Gives the
 * JSON that ONNX Runtime writes, also for onnx.reference. @optimized receives the graph that was
 * profiled, whose large weights cannot be read; or NULL if the runtime cannot tell. */
char *burin_runtime_trace(BurinRuntime *self, guint count, BurinModel **optimized, GError **error);

G_END_DECLS
