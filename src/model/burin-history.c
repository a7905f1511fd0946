/* Transactions, undo and redo. */

#include "model/burin-model-private.h"

typedef struct {
  GArray *changes;
  char *script;
  guint64 state;
  guint first_id;
  BurinStepAttachment attachment;
} HistoryStep;

typedef struct {
  guint first_change;
  guint first_id;
  GString *script; /* of the transactions committed inside it */
} Transaction;

static void
clear_change(gpointer data)
{
  BurinUndoEntry *change = data;
  if (change->pointer && change->free_pointer)
    change->free_pointer(change->pointer);
}

static void
clear_attachment(BurinStepAttachment *attachment)
{
  if (attachment->data)
    attachment->free_data(attachment->data);
  attachment->data = NULL;
}

static void
clear_step(gpointer data)
{
  HistoryStep *step = data;
  g_array_unref(step->changes);
  g_free(step->script);
  clear_attachment(&step->attachment);
}

static GArray *
array_new(gsize item_size, GDestroyNotify clear)
{
  GArray *array = g_array_new(FALSE, FALSE, item_size);
  g_array_set_clear_func(array, clear);
  return array;
}

void
burin_history_init(BurinHistory *self)
{
  self->changes = array_new(sizeof(BurinUndoEntry), clear_change);
  self->steps = array_new(sizeof(HistoryStep), clear_step);
  self->open = array_new(sizeof(Transaction), NULL);
}

void
burin_history_clear(BurinHistory *self)
{
  g_assert(self->open->len == 0);
  clear_attachment(&self->attachment);
  g_array_unref(self->changes);
  g_array_unref(self->steps);
  g_array_unref(self->open);
}

static void
swap(BurinUndoEntry *change)
{
  change->swap(change);
  burin_object_touch(change->object);
}

void
burin_change_apply(BurinUndoEntry change)
{
  BurinModel *model = burin_object_get_model(change.object);
  BurinHistory *history = &model->history;
  g_assert(!model->frozen);
  g_assert(!history->started || history->open->len > 0);
  swap(&change);
  if (history->started)
    g_array_append_val(history->changes, change);
  else
    clear_change(&change);
}

static void
take_back(GArray *changes, guint first)
{
  for (guint i = changes->len; i-- > first;)
    swap(&g_array_index(changes, BurinUndoEntry, i));
}

void
burin_model_begin(BurinModel *self)
{
  Transaction transaction = {.first_change = self->history.changes->len,
                             .first_id = self->objects->len,
                             .script = g_string_new(NULL)};
  if (self->history.open->len == 0)
    clear_attachment(&self->history.attachment);
  self->history.started = TRUE;
  g_array_append_val(self->history.open, transaction);
}

static Transaction
close_transaction(BurinHistory *history)
{
  g_assert(history->open->len > 0);
  Transaction transaction = g_array_index(history->open, Transaction, history->open->len - 1);
  g_array_set_size(history->open, history->open->len - 1);
  return transaction;
}

void
burin_model_commit(BurinModel *self, const char *script)
{
  BurinHistory *history = &self->history;
  Transaction transaction = close_transaction(history);
  g_autoptr(GString) inner = transaction.script;
  if (history->changes->len == transaction.first_change)
    return;
  script = script ? script : inner->str;

  if (history->open->len > 0) {
    GString *outer = g_array_index(history->open, Transaction, history->open->len - 1).script;
    if (outer->len > 0 && *script)
      g_string_append_c(outer, '\n');
    g_string_append(outer, script);
    return;
  }
  HistoryStep step = {.changes = history->changes,
                      .script = g_strdup(script),
                      .state = ++history->last_state,
                      .first_id = transaction.first_id,
                      .attachment = history->attachment};
  history->attachment.data = NULL;
  history->changes = array_new(sizeof(BurinUndoEntry), clear_change);
  g_array_set_size(history->steps, history->position++);
  g_array_append_val(history->steps, step);
  burin_model_emit_changed(self);
}

void
burin_model_attach_to_step(BurinModel *self, gpointer data, GDestroyNotify free_data)
{
  clear_attachment(&self->history.attachment);
  self->history.attachment = (BurinStepAttachment){.data = data, .free_data = free_data};
}

void
burin_model_rollback(BurinModel *self)
{
  Transaction transaction = close_transaction(&self->history);
  g_string_free(transaction.script, TRUE);
  take_back(self->history.changes, transaction.first_change);
  g_array_set_size(self->history.changes, transaction.first_change);
}

guint
burin_model_get_n_steps(BurinModel *self)
{
  return self->history.steps->len;
}

static HistoryStep *
step_at(BurinModel *self, guint index)
{
  return &g_array_index(self->history.steps, HistoryStep, index);
}

const char *
burin_model_get_step(BurinModel *self, guint index)
{
  return index < burin_model_get_n_steps(self) ? step_at(self, index)->script : NULL;
}

guint
burin_model_get_step_first_id(BurinModel *self, guint index)
{
  return step_at(self, index)->first_id;
}

gpointer
burin_model_get_step_attachment(BurinModel *self, guint index)
{
  return step_at(self, index)->attachment.data;
}

guint
burin_model_get_position(BurinModel *self)
{
  return self->history.position;
}

void
burin_model_jump(BurinModel *self, guint position)
{
  BurinHistory *history = &self->history;
  g_return_if_fail(history->open->len == 0 && position <= history->steps->len);
  if (position == history->position)
    return;
  while (history->position > position)
    take_back(step_at(self, --history->position)->changes, 0);
  while (history->position < position) {
    GArray *changes = step_at(self, history->position++)->changes;
    for (guint i = 0; i < changes->len; i++)
      swap(&g_array_index(changes, BurinUndoEntry, i));
  }
  burin_model_emit_changed(self);
}

gboolean
burin_model_undo(BurinModel *self)
{
  if (self->history.position == 0)
    return FALSE;
  burin_model_jump(self, self->history.position - 1);
  return TRUE;
}

gboolean
burin_model_redo(BurinModel *self)
{
  if (self->history.position == self->history.steps->len)
    return FALSE;
  burin_model_jump(self, self->history.position + 1);
  return TRUE;
}

guint64
burin_model_get_state_at(BurinModel *self, guint position)
{
  return position > 0 ? step_at(self, position - 1)->state : 0;
}

guint64
burin_model_get_state(BurinModel *self)
{
  return burin_model_get_state_at(self, self->history.position);
}

void
burin_model_mark_saved(BurinModel *self, guint64 state)
{
  self->history.saved_state = state;
  g_object_notify(G_OBJECT(self), "modified");
}

gboolean
burin_model_is_modified(BurinModel *self)
{
  return burin_model_get_state(self) != self->history.saved_state;
}

int
burin_model_get_saved_position(BurinModel *self)
{
  for (guint position = 0; position <= self->history.steps->len; position++)
    if (burin_model_get_state_at(self, position) == self->history.saved_state)
      return position;
  return -1;
}
