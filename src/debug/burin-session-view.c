/* Takes and reads the frozen view of a session that other threads may hold. */

#include "debug/burin-session-private.h"

#include "base/burin-disposal.h"

/* The latest comes first, where a line that is cut short still shows it. */
static char *
dup_notice(GPtrArray *notices)
{
  GString *text = g_string_new(NULL);
  for (guint i = notices->len; i-- > 0;)
    g_string_append_printf(text, "%s%s", (char *)notices->pdata[i], i > 0 ? " " : "");
  return g_string_free(text, text->len == 0);
}

static void
add_generation(BurinSession *self, BurinSessionView *view)
{
  if (self->generation_error != NULL)
    view->generation_error = g_error_copy(self->generation_error);
  if (self->generation == NULL)
    return;
  view->tokens = burin_tokens_copy(self->generation->tokens);
  view->token_number = self->generation->pass + 1;
  view->text = g_strdup(self->text);
  view->has_ended = burin_generation_has_ended(self->generation);
  view->generation_notice = dup_notice(self->generation->notices);
}

BurinSessionView *
burin_session_dup_view(BurinSession *self)
{
  BurinSessionView *view = g_atomic_rc_box_new(BurinSessionView);
  *view = (BurinSessionView){
      .state = self->state,
      .model = self->model != NULL ? g_object_ref(self->model) : NULL,
      .inputs = self->inputs != NULL ? burin_inputs_ref(self->inputs) : NULL,
      .frames = g_array_new(FALSE, FALSE, sizeof(BurinRunFrame)),
      .culprit_id = self->culprit_id,
      .message = g_strdup(self->message),
      .runtime =
          burin_session_is_elsewhere(self) ? burin_runtime_choice_dup_label(self->choice) : NULL,
      .notice = dup_notice(self->notices),
      .traits = g_byte_array_append(g_byte_array_new(), self->traits->data, self->traits->len),
      .records = burin_records_dup_lists(&self->records),
      .n_nodes = self->order != NULL ? self->order->len : 0,
      .n_evaluated = self->n_evaluated,
      .kept_bytes = self->records.bytes,
  };
  for (guint i = 0; i < view->n_nodes; i++)
    view->n_done +=
        burin_session_has(self, burin_object_get_id(self->order->pdata[i]), BURIN_TRAIT_DONE);
  for (guint i = 0; self->runner != NULL && i < burin_runner_get_n_frames(self->runner); i++) {
    BurinRunFrame frame = burin_runner_get_frame(self->runner, i);
    g_array_append_val(view->frames, frame);
    view->current_id = frame.node != NULL ? burin_object_get_id(frame.node) : 0;
  }
  add_generation(self, view);
  return view;
}

BurinSessionView *
burin_session_view_ref(BurinSessionView *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
view_clear(gpointer data)
{
  BurinSessionView *self = data;
  g_clear_object(&self->model);
  g_clear_pointer(&self->inputs, burin_inputs_unref);
  g_array_unref(self->frames);
  g_free(self->message);
  g_free(self->runtime);
  g_free(self->notice);
  g_clear_pointer(&self->tokens, g_array_unref);
  g_free(self->text);
  g_free(self->generation_notice);
  g_clear_error(&self->generation_error);
  g_byte_array_unref(self->traits);
  burin_dispose_of_array(self->records);
}

void
burin_session_view_unref(BurinSessionView *self)
{
  g_atomic_rc_box_release_full(self, view_clear);
}

gboolean
burin_session_view_has(const BurinSessionView *self, guint id, BurinTrait trait)
{
  return id < self->traits->len && (self->traits->data[id] & trait) != 0;
}

GPtrArray *
burin_session_view_get_records(const BurinSessionView *self, guint value_id)
{
  return value_id < self->records->len ? self->records->pdata[value_id] : NULL;
}

BurinRecord *
burin_session_view_get_latest(const BurinSessionView *self, guint value_id)
{
  GPtrArray *records = burin_session_view_get_records(self, value_id);
  return records != NULL ? records->pdata[records->len - 1] : NULL;
}
