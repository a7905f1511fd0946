/* What a statement would give, found on a copy of the model: its types, and its values as the
 * expression bar shows them. It may be used on any one thread at a time. */
#pragma once

#include "debug/burin-session.h"

G_BEGIN_DECLS

typedef struct {
  char *name; /* NULL unless the statement chose it */
  BurinType *type;
  BurinDatum *datum; /* after burin_expression_preview_evaluate() */
  guint id;
} BurinPreviewResult;

typedef struct {
  GArray *results; /* BurinPreviewResult, of the last statement */

  /*< private >*/
  BurinModel *snapshot, *copy;
  guint graph_id;
} BurinExpressionPreview;

BurinExpressionPreview *burin_expression_preview_new(BurinModel *snapshot, guint graph_id,
                                                     const char *statement, GError **error);
void burin_expression_preview_free(BurinExpressionPreview *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinExpressionPreview, burin_expression_preview_free)

/* Where the values that a statement reads come from. Keep it from one preview to the next. */
typedef struct {
  BurinSessionView *view; /* may be NULL */
  BurinInputs *inputs;    /* may be NULL */

  /*< private >*/
  BurinRunner *runner;
  GHashTable *computed;
} BurinPreviewSources;

/* Forgets what it computed for other ones. */
void burin_preview_sources_set(BurinPreviewSources *self, BurinSessionView *view,
                               BurinInputs *inputs);
void burin_preview_sources_clear(BurinPreviewSources *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinPreviewSources, burin_preview_sources_clear)

/* Call it once. It reads what the session holds, and computes the main graph's other values from
 * the inputs. BURIN_ERROR_NOT_FOUND means that a value is not to be had yet. */
gboolean burin_expression_preview_evaluate(BurinExpressionPreview *self,
                                           BurinPreviewSources *sources, GCancellable *cancellable,
                                           GError **error);

G_END_DECLS
