/* A session that generates. Each token is a run on the inputs that the last one has left. */

#include "debug/burin-session-private.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_US 100000

static void
set_inputs(BurinSession *self, BurinInputs *inputs)
{
  g_autoptr(BurinInputs) old = self->inputs;
  self->inputs = burin_inputs_ref(inputs);
}

void
burin_session_end_generation(BurinSession *self)
{
  g_clear_error(&self->generation_error);
  if (self->generation == NULL)
    return;
  set_inputs(self, self->given_inputs);
  g_clear_pointer(&self->given_inputs, burin_inputs_unref);
  g_clear_pointer(&self->generation, burin_generation_free);
  g_clear_pointer(&self->text, g_free);
}

void
burin_session_update(BurinSession *self, BurinModel *snapshot, BurinInputs *inputs)
{
  if (self->generation != NULL && snapshot == self->model &&
      burin_inputs_equal(self->given_inputs, inputs))
    return;

  /* The cache is the old model's work, so not even the nodes before an edit can stay. */
  gboolean had_cache = self->generation != NULL && self->generation->pass > 0;
  g_autoptr(BurinInputs) last = self->inputs != NULL ? burin_inputs_ref(self->inputs) : NULL;
  burin_session_end_generation(self);
  if (had_cache)
    burin_session_forget_values(self);
  else if (last != NULL)
    set_inputs(self, last);
  burin_session_take_changes(self, snapshot, inputs);
  if (had_cache && self->message == NULL)
    self->message = g_strdup(_("The model or its inputs have changed, so the text starts again"));
}

static BurinDatum *
fetch(gpointer data, guint value_id, GError **error)
{
  BurinSession *self = data;
  BurinRecord *record = burin_records_get_latest(&self->records, value_id);
  if (record != NULL)
    return burin_session_recall(self, record, error);
  if (burin_session_is_elsewhere(self))
    return burin_session_ask_runtime(self, value_id, error);
  burin_fail_not_computed(error, burin_model_lookup(self->model, value_id));
  return NULL;
}

/* The run stays as it is, since its values show what went wrong. */
static void
tell_of_error(BurinSession *self)
{
  self->last_token = 0;
  if (self->runner != NULL) {
    g_free(self->message);
    self->message = g_strdup(self->generation_error->message);
  }
}

void
burin_session_renew_token(BurinSession *self)
{
  BurinGeneration *generation = self->generation;
  g_clear_error(&self->generation_error);
  if (generation == NULL)
    return;
  guint n_tokens = generation->tokens->len;
  burin_generation_reopen(generation);
  if (self->state == BURIN_SESSION_FINISHED &&
      !burin_generation_choose(generation, fetch, self, &self->generation_error))
    tell_of_error(self);
  if (self->state == BURIN_SESSION_FINISHED || generation->tokens->len != n_tokens) {
    g_free(self->text);
    self->text = burin_generation_dup_text(generation);
  }
  if (generation->tokens->len >= self->last_token || burin_generation_has_ended(generation))
    self->last_token = 0;
}

static gboolean
begin(BurinSession *self, const BurinInputSetup *setup, const char *model_path)
{
  if (self->generation != NULL)
    return TRUE;
  g_clear_error(&self->generation_error);
  BurinGeneration *generation = burin_generation_new(self->model, model_path, setup, self->inputs,
                                                     self->cancellable, &self->generation_error);
  if (generation == NULL) {
    tell_of_error(self);
    return FALSE;
  }
  /* What a plain run has computed from the same inputs serves for the first token. */
  self->given_inputs = burin_inputs_ref(self->inputs);
  burin_session_take_changes(self, self->model, generation->inputs);
  self->generation = generation;
  self->text = g_strdup("");
  return TRUE;
}

/* For when the generation has other inputs. */
static gboolean
start_pass(BurinSession *self)
{
  burin_session_forget_values(self);
  set_inputs(self, self->generation->inputs);
  self->state = BURIN_SESSION_RUNNING;
  return burin_session_start(self);
}

static gboolean
start_next_pass(BurinSession *self)
{
  BurinGeneration *generation = self->generation;
  if (generation->tokens->len == generation->pass || burin_generation_has_ended(generation))
    return FALSE;
  g_clear_error(&self->generation_error);
  if (burin_generation_advance(generation, fetch, self, &self->generation_error))
    return start_pass(self);
  tell_of_error(self);
  return FALSE;
}

/* As far as the last token, or to a pause. */
static void
go_on(BurinSession *self)
{
  gint64 next_progress = 0;
  if (self->state == BURIN_SESSION_FINISHED)
    burin_session_renew_token(self);
  else if (!burin_session_is_under_way(self) && !start_pass(self))
    return;
  while (self->last_token != 0 &&
         (self->state != BURIN_SESSION_FINISHED || start_next_pass(self))) {
    if (self->on_progress != NULL && g_get_monotonic_time() >= next_progress) {
      self->on_progress(self->progress_data);
      next_progress = g_get_monotonic_time() + PROGRESS_INTERVAL_US;
    }
    gboolean is_watched = self->generation->pass + 1 >= self->first_watched_token;
    burin_session_pursue(
        self, (BurinGoal){.step.kind = BURIN_STEP_CONTINUE, .ignores_breakpoints = !is_watched});
    /* A NaN from the last node is found only as the run finishes. */
    if (self->state != BURIN_SESSION_FINISHED || self->culprit_id != 0)
      return;
  }
}

void
burin_session_generate(BurinSession *self, const BurinInputSetup *setup, const char *model_path,
                       guint count)
{
  if (!begin(self, setup, model_path))
    return;
  self->last_token = self->generation->tokens->len + count;
  self->first_watched_token = 0;
  go_on(self);
}

void
burin_session_go_to_token(BurinSession *self, const BurinInputSetup *setup, const char *model_path,
                          guint number)
{
  if (!begin(self, setup, model_path))
    return;
  if (number <= self->generation->pass) {
    burin_generation_rewind(self->generation);
    self->text[0] = '\0';
    if (!start_pass(self))
      return;
  }
  self->last_token = self->first_watched_token = number;
  go_on(self);
}

gboolean
burin_session_advance_generation(BurinSession *self, BurinStepKind kind)
{
  if (self->generation == NULL)
    return FALSE;
  if (kind == BURIN_STEP_CONTINUE && self->last_token != 0 && burin_session_is_under_way(self)) {
    go_on(self);
    return TRUE;
  }
  if (kind == BURIN_STEP_CONTINUE || self->state != BURIN_SESSION_FINISHED)
    return FALSE;
  /* A step from the end of one token leads to the start of the next. */
  if (start_next_pass(self))
    burin_session_pursue(self, (BurinGoal){.settles = TRUE, .ignores_breakpoints = TRUE});
  return TRUE;
}
