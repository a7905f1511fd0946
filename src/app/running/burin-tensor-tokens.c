/* Gets what the Values panel needs in order to label tokens, and turns logits towards their words.
 */
#include "app/running/burin-tensor-panel-private.h"

/* What is slow to come by: the tokenizer, and the inferred sizes of the model that runs. */
struct _BurinTokenSource {
  char *path;
  BurinModel *model;
  BurinInputs *inputs;
  BurinTokenizer *tokenizer; /* NULL if it cannot be opened */
  BurinAnalysis *analysis;
};

static void
token_source_clear(gpointer data)
{
  BurinTokenSource *self = data;

  g_free(self->path);
  g_object_unref(self->model);
  burin_inputs_unref(self->inputs);
  g_clear_pointer(&self->tokenizer, burin_tokenizer_unref);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
}

static void
token_source_unref(gpointer self)
{
  g_atomic_rc_box_release_full(self, token_source_clear);
}

/* Why a tokenizer cannot be had is for the Inputs panel to say. */
static void
load_source(GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  BurinTokenSource *source = data;
  /* Not cancellable, since that would end a helper that the next source wants too. */
  g_autoptr(BurinTokenizer) tokenizer = burin_tokenizer_open(source->path, NULL, NULL);

  if (tokenizer != NULL && burin_tokenizer_load_labels(tokenizer, NULL, NULL)) {
    source->tokenizer = g_steal_pointer(&tokenizer);
    if (source->analysis == NULL)
      source->analysis = burin_analysis_new_named(source->model, NULL, NULL, FALSE, cancellable);
  }
  g_task_return_boolean(task, TRUE);
}

static BurinTokenAxes *
dup_axes(BurinTensorPanel *self)
{
  const BurinTokenSource *source = self->token_source;
  const BurinSessionView *view = burin_document_run_get_view(self->run);

  /* The items of a sequence, and weights, have no inferred sizes to go by. */
  if (source == NULL || source->tokenizer == NULL || source->model != view->model ||
      self->record == NULL || self->slice.tensor == NULL ||
      self->slice.tensor != burin_datum_as_tensor(self->datum))
    return NULL;

  const BurinInput *ids = burin_inputs_find_sentence_input(view->inputs);
  gpointer value = burin_model_lookup(view->model, self->value_id);

  /* Overridden ids are not those of the inputs. */
  if (ids == NULL || !BURIN_IS_VALUE(value) ||
      burin_session_view_has(view, ids->value_id, BURIN_TRAIT_OVERRIDDEN))
    return NULL;
  return burin_token_axes_new(view->model, source->analysis, view->inputs, source->tokenizer, value,
                              self->slice.tensor);
}

gboolean
burin_tensor_panel_shows_logits(BurinTensorPanel *self)
{
  return self->token_axes != NULL && self->token_axes->vocabulary_axis >= 0;
}

void
burin_tensor_panel_arrange_logits(BurinTensorPanel *self, gboolean as_words)
{
  if (!burin_tensor_panel_shows_logits(self))
    return;

  BurinSlice whole = burin_slice_new(self->slice.tensor);

  self->slice.axes[BURIN_DOWN] =
      as_words ? self->token_axes->vocabulary_axis : whole.axes[BURIN_DOWN];
  self->slice.axes[BURIN_ACROSS] = as_words ? -1 : whole.axes[BURIN_ACROSS];
}

gboolean
burin_tensor_panel_find_token_axes(BurinTensorPanel *self, gboolean has_new_shape)
{
  g_autoptr(BurinTokenAxes) old = g_steal_pointer(&self->token_axes);
  BurinTokenAxes *axes = self->run != NULL ? dup_axes(self) : NULL;

  self->token_axes = axes;
  burin_number_grid_set_labels(self->grid, axes != NULL ? &axes->labels : NULL);
  burin_slice_bar_set_labels(self->slice_bar, axes != NULL ? &axes->labels : NULL);
  if (!burin_tensor_panel_shows_logits(self) ||
      (!has_new_shape && old != NULL && old->vocabulary_axis >= 0 &&
       old->position == axes->position))
    return FALSE;
  if (axes->position_axis >= 0)
    self->slice.index[axes->position_axis] = axes->position;
  return TRUE;
}

static void
take_source(BurinTensorPanel *self, BurinTokenSource *source)
{
  const BurinTokenSource *last = self->token_source;
  gboolean is_same = last != NULL && source != NULL && last->tokenizer == source->tokenizer &&
                     last->analysis == source->analysis;

  g_clear_pointer(&self->token_source, token_source_unref);
  self->token_source = source;
  if (self->slice.tensor != NULL && !is_same)
    burin_tensor_panel_show(self, self->slice.tensor, self->has_stats ? &self->stats : NULL, NULL);
}

static void
on_source_loaded(GObject *unused, GAsyncResult *result, gpointer self)
{
  if (g_task_propagate_boolean(G_TASK(result), NULL))
    take_source(self, g_atomic_rc_box_acquire(g_task_get_task_data(G_TASK(result))));
}

void
burin_tensor_panel_follow_tokens(BurinTensorPanel *self)
{
  const BurinSessionView *view = burin_document_run_get_view(self->run);
  const BurinTokenSource *asked = self->asked_source;

  /* A stopped run is to hold no memory. */
  if (view->state == BURIN_SESSION_STOPPED && self->record == NULL) {
    burin_tensor_panel_forget_tokens(self);
    return;
  }
  /* The inputs are new after each edit, each change of the set-up and each generated token. */
  if (view->inputs == NULL ||
      (asked != NULL && asked->inputs == view->inputs && asked->model == view->model))
    return;

  g_autofree char *path = burin_input_setup_dup_tokenizer(
      burin_debugger_get_setup(burin_document_run_get_debugger(self->run)),
      burin_document_get_path(burin_panel_get_document(self)));

  if (path == NULL || burin_inputs_find_sentence_input(view->inputs) == NULL) {
    if (asked != NULL) {
      burin_tensor_panel_forget_tokens(self);
      take_source(self, NULL);
    }
    return;
  }

  const BurinTokenSource *last = self->token_source;
  BurinTokenSource *source = g_atomic_rc_box_new0(BurinTokenSource);

  source->path = g_steal_pointer(&path);
  source->model = g_object_ref(view->model);
  source->inputs = burin_inputs_ref(view->inputs);
  if (last != NULL && last->model == view->model && last->analysis != NULL)
    source->analysis = burin_analysis_ref(last->analysis);
  g_clear_pointer(&self->asked_source, token_source_unref);
  self->asked_source = source;

  g_autoptr(GTask) task =
      g_task_new(NULL, burin_cancellable_renew(&self->tokenizing), on_source_loaded, self);

  g_task_set_task_data(task, g_atomic_rc_box_acquire(source), token_source_unref);
  g_task_run_in_thread(task, load_source);
}

void
burin_tensor_panel_forget_tokens(BurinTensorPanel *self)
{
  g_cancellable_cancel(self->tokenizing);
  g_clear_object(&self->tokenizing);
  g_clear_pointer(&self->asked_source, token_source_unref);
  g_clear_pointer(&self->token_source, token_source_unref);
}
