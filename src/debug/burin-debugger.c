/* Queues requests for the session's thread, and brings its views back to the caller's. */

#include "debug/burin-debugger.h"

typedef enum {
  UPDATE,
  ADVANCE,
  RUN_TO,
  EVALUATE,
  STEP_BACK,
  GENERATE,
  GO_TO_TOKEN,
  RESTART,
  STOP,
  OVERRIDE,
  SKIP,
  SET_BUDGET,
  SET_RUNTIME,
  RECALL,
  QUIT,
} Verb;

typedef struct {
  Verb verb;
  guint id;
  gsize number;
  BurinDatum *datum;
  BurinModel *snapshot;
  BurinInputSetup *setup;
  char *model_path;
  BurinRuntimeChoice *choice;
  GTask *task;
  GCancellable *cancellable; /* of the run that it belongs to */
  gint serial;
} Command;

/* What the worker sends back. Only the latest view matters, so they do not queue. */
typedef struct {
  BurinSessionView *view;
  BurinInputs *inputs;
  gint finished_serial;
} Mail;

struct _BurinDebugger {
  GObject parent_instance;
  BurinModel *model;
  BurinInputSetup *setup;
  gboolean is_stale, has_started;
  GCancellable *cancellable;
  gint serial;
  Mail latest;

  BurinSession *session;
  GThread *thread;
  GAsyncQueue *commands;
  GMutex lock; /* guards the rest */
  Mail mail;
  guint delivery;
  gint pause_serial; /* commands up to this one do not run on */
};

G_DEFINE_FINAL_TYPE(BurinDebugger, burin_debugger, G_TYPE_OBJECT)

enum { CHANGED, INPUTS_CHANGED, N_SIGNALS };
static guint signals[N_SIGNALS];

static void
mail_clear(Mail *mail)
{
  g_clear_pointer(&mail->view, burin_session_view_unref);
  g_clear_pointer(&mail->inputs, burin_inputs_unref);
}

static gboolean
deliver(gpointer data)
{
  g_autoptr(BurinDebugger) self = g_object_ref(data);
  g_mutex_lock(&self->lock);
  Mail mail = self->mail;
  self->mail = (Mail){.finished_serial = mail.finished_serial};
  self->delivery = 0;
  g_mutex_unlock(&self->lock);

  gboolean has_inputs = mail.inputs != NULL;
  if (!has_inputs)
    mail.inputs = g_steal_pointer(&self->latest.inputs);
  mail_clear(&self->latest);
  self->latest = mail;
  if (has_inputs)
    g_signal_emit(self, signals[INPUTS_CHANGED], 0);
  g_signal_emit(self, signals[CHANGED], 0);
  return G_SOURCE_REMOVE;
}

/* On the worker. Takes over @inputs, which may be NULL. */
static void
post(BurinDebugger *self, BurinInputs *inputs, gint finished_serial)
{
  BurinSessionView *view = burin_session_dup_view(self->session);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (inputs == NULL)
    inputs = g_steal_pointer(&self->mail.inputs);
  mail_clear(&self->mail);
  self->mail = (Mail){
      .view = view,
      .inputs = inputs,
      .finished_serial = MAX(finished_serial, self->mail.finished_serial),
  };
  if (self->delivery == 0)
    self->delivery = g_idle_add_full(G_PRIORITY_DEFAULT, deliver, self, NULL);
}

static void
post_progress(gpointer self)
{
  post(self, NULL, 0);
}

static void
recall(BurinSession *session, GTask *task)
{
  if (g_task_return_error_if_cancelled(task))
    return;
  GError *error = NULL;
  BurinDatum *datum = burin_session_recall(session, g_task_get_task_data(task), &error);
  if (datum != NULL)
    g_task_return_pointer(task, datum, (GDestroyNotify)burin_datum_unref);
  else
    g_task_return_error(task, error);
}

static BurinInputs *
carry_out(BurinSession *session, const Command *command)
{
  gboolean is_move = command->verb >= ADVANCE && command->verb <= RESTART;
  if (is_move && g_cancellable_is_cancelled(command->cancellable))
    return NULL;

  switch (command->verb) {
  case UPDATE: {
    BurinInputs *inputs = burin_inputs_resolve(command->setup, command->snapshot);
    burin_session_update(session, command->snapshot, inputs);
    return inputs;
  }
  case ADVANCE:
    burin_session_advance(session, (BurinStepKind)command->number);
    break;
  case RUN_TO:
    burin_session_run_to(session, command->id);
    break;
  case EVALUATE:
    burin_session_evaluate(session, command->id);
    break;
  case STEP_BACK:
    burin_session_step_back(session);
    break;
  case GENERATE:
    burin_session_generate(session, command->setup, command->model_path, command->number);
    break;
  case GO_TO_TOKEN:
    burin_session_go_to_token(session, command->setup, command->model_path, command->number);
    break;
  case RESTART:
    burin_session_restart(session);
    break;
  case OVERRIDE:
    burin_session_override(session, command->id, command->datum);
    break;
  case SKIP:
    burin_session_skip(session, command->id, command->number != 0);
    break;
  case SET_BUDGET:
    burin_session_set_budget(session, command->number);
    break;
  case SET_RUNTIME:
    burin_session_set_runtime(session, command->choice);
    break;
  case RECALL:
    recall(session, command->task);
    break;
  case STOP:
  case QUIT:
    burin_session_stop(session);
    break;
  }
  return NULL;
}

static void
command_free(Command *command)
{
  g_clear_pointer(&command->datum, burin_datum_unref);
  g_clear_pointer(&command->setup, burin_input_setup_free);
  g_clear_pointer(&command->choice, burin_runtime_choice_free);
  g_free(command->model_path);
  g_clear_object(&command->snapshot);
  g_clear_object(&command->task);
  g_object_unref(command->cancellable);
  g_free(command);
}

static gpointer
work(gpointer data)
{
  BurinDebugger *self = data;
  for (Verb verb = UPDATE; verb != QUIT;) {
    Command *command = g_async_queue_pop(self->commands);
    verb = command->verb;
    g_mutex_lock(&self->lock);
    burin_session_set_pausing(self->session, command->serial <= self->pause_serial);
    g_mutex_unlock(&self->lock);

    burin_session_set_cancellable(self->session, command->cancellable);
    BurinInputs *inputs = carry_out(self->session, command);
    if (g_cancellable_is_cancelled(command->cancellable))
      burin_session_stop(self->session);
    post(self, inputs, command->serial);
    command_free(command);
  }
  return NULL;
}

static void
push(BurinDebugger *self, Command command)
{
  command.cancellable = g_object_ref(self->cancellable);
  command.serial = ++self->serial;
  if (self->thread == NULL)
    self->thread = g_thread_new("burin-debugger", work, self);
  g_async_queue_push(self->commands, g_memdup2(&command, sizeof command));
}

static void
submit(BurinDebugger *self, Command command)
{
  if (self->is_stale && command.verb != STOP && command.verb != SET_BUDGET &&
      command.verb != SET_RUNTIME) {
    self->is_stale = FALSE;
    push(self, (Command){
                   .verb = UPDATE,
                   .snapshot = burin_model_snapshot(self->model),
                   .setup = burin_input_setup_copy(self->setup),
               });
  }
  if (command.verb != UPDATE)
    push(self, command);
  g_signal_emit(self, signals[CHANGED], 0);
}

static void
move(BurinDebugger *self, Command command)
{
  /* A new run reads its files again, as they may have been rewritten. */
  BurinSessionState state = self->latest.view->state;
  self->is_stale |= !self->has_started || command.verb == RESTART ||
                    (command.verb == ADVANCE && state == BURIN_SESSION_FINISHED) ||
                    (state == BURIN_SESSION_FAILED && self->latest.view->frames->len == 0);
  self->has_started = TRUE;
  submit(self, command);
}

void
burin_debugger_pause(BurinDebugger *self)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->pause_serial = self->serial;
  burin_session_set_pausing(self->session, TRUE);
}

static void
cancel(BurinDebugger *self)
{
  g_cancellable_cancel(self->cancellable);
  g_object_unref(self->cancellable);
  self->cancellable = g_cancellable_new();
}

void
burin_debugger_stop(BurinDebugger *self)
{
  cancel(self);
  self->has_started = FALSE;
  submit(self, (Command){STOP});
}

void
burin_debugger_restart(BurinDebugger *self)
{
  if (burin_debugger_is_busy(self))
    cancel(self);
  move(self, (Command){RESTART});
}

void
burin_debugger_read_inputs(BurinDebugger *self)
{
  self->is_stale = TRUE;
  burin_debugger_pause(self);
  submit(self, (Command){UPDATE});
}

static void
on_model_changed(BurinDebugger *self)
{
  self->is_stale = TRUE;
  if (self->has_started)
    burin_debugger_read_inputs(self);
}

void
burin_debugger_advance(BurinDebugger *self, BurinStepKind kind)
{
  move(self, (Command){.verb = ADVANCE, .number = kind});
}

void
burin_debugger_run_to(BurinDebugger *self, guint node_id)
{
  move(self, (Command){.verb = RUN_TO, .id = node_id});
}

void
burin_debugger_evaluate(BurinDebugger *self, guint value_id)
{
  move(self, (Command){.verb = EVALUATE, .id = value_id});
}

void
burin_debugger_step_back(BurinDebugger *self)
{
  move(self, (Command){STEP_BACK});
}

static void
move_by_tokens(BurinDebugger *self, Verb verb, const char *model_path, guint number)
{
  /* A fault that the user has mended since may lie in a file. */
  self->is_stale |= self->latest.view->generation_error != NULL;
  move(self, (Command){
                 .verb = verb,
                 .number = number,
                 .setup = burin_input_setup_copy(self->setup),
                 .model_path = g_strdup(model_path),
             });
}

void
burin_debugger_generate(BurinDebugger *self, const char *model_path, guint count)
{
  move_by_tokens(self, GENERATE, model_path, count);
}

void
burin_debugger_go_to_token(BurinDebugger *self, const char *model_path, guint number)
{
  move_by_tokens(self, GO_TO_TOKEN, model_path, number);
}

void
burin_debugger_override(BurinDebugger *self, guint value_id, BurinDatum *datum)
{
  burin_debugger_pause(self);
  submit(self, (Command){
                   .verb = OVERRIDE,
                   .id = value_id,
                   .datum = datum ? burin_datum_ref(datum) : NULL,
               });
}

void
burin_debugger_skip(BurinDebugger *self, guint node_id, gboolean skipped)
{
  burin_debugger_pause(self);
  submit(self, (Command){.verb = SKIP, .id = node_id, .number = skipped});
}

void
burin_debugger_set_budget(BurinDebugger *self, gsize bytes)
{
  if (self->thread == NULL)
    burin_session_set_budget(self->session, bytes);
  else
    submit(self, (Command){.verb = SET_BUDGET, .number = bytes});
}

void
burin_debugger_set_runtime(BurinDebugger *self, const BurinRuntimeChoice *choice)
{
  if (self->thread == NULL) {
    burin_session_set_runtime(self->session, choice);
    return;
  }
  cancel(self);
  self->has_started = FALSE;
  submit(self, (Command){.verb = SET_RUNTIME, .choice = burin_runtime_choice_copy(choice)});
}

/* The task has no source object, lest the worker hold the debugger's last reference. */
void
burin_debugger_recall_async(BurinDebugger *self, BurinRecord *record, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new(NULL, cancellable, callback, user_data);
  g_task_set_task_data(task, burin_record_ref(record), (GDestroyNotify)burin_record_unref);
  push(self, (Command){.verb = RECALL, .task = task});
}

BurinDatum *
burin_debugger_recall_finish(GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer(G_TASK(result), error);
}

BurinBreakpoints *
burin_debugger_lock_breakpoints(BurinDebugger *self)
{
  return burin_session_lock_breakpoints(self->session);
}

void
burin_debugger_unlock_breakpoints(BurinDebugger *self)
{
  burin_session_unlock_breakpoints(self->session);
}

BurinSessionView *
burin_debugger_get_view(BurinDebugger *self)
{
  return self->latest.view;
}

gboolean
burin_debugger_is_busy(BurinDebugger *self)
{
  return self->latest.finished_serial < self->serial;
}

BurinInputSetup *
burin_debugger_get_setup(BurinDebugger *self)
{
  return self->setup;
}

BurinInputs *
burin_debugger_get_inputs(BurinDebugger *self)
{
  return self->latest.inputs;
}

BurinDebugger *
burin_debugger_new(BurinModel *model, BurinInputSetup *setup)
{
  BurinDebugger *self = g_object_new(BURIN_TYPE_DEBUGGER, NULL);
  self->model = g_object_ref(model);
  self->setup = setup;
  g_signal_connect_object(model, "changed", G_CALLBACK(on_model_changed), self, G_CONNECT_SWAPPED);
  return self;
}

static void
burin_debugger_finalize(GObject *object)
{
  BurinDebugger *self = BURIN_DEBUGGER(object);
  if (self->thread != NULL) {
    cancel(self);
    push(self, (Command){QUIT});
    g_thread_join(self->thread);
  }
  g_clear_handle_id(&self->delivery, g_source_remove);
  mail_clear(&self->mail);
  mail_clear(&self->latest);
  burin_session_free(self->session);
  burin_input_setup_free(self->setup);
  g_async_queue_unref(self->commands);
  g_object_unref(self->cancellable);
  g_object_unref(self->model);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(burin_debugger_parent_class)->finalize(object);
}

static void
burin_debugger_class_init(BurinDebuggerClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_debugger_finalize;
  signals[CHANGED] = g_signal_new("changed", BURIN_TYPE_DEBUGGER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  signals[INPUTS_CHANGED] = g_signal_new("inputs-changed", BURIN_TYPE_DEBUGGER, G_SIGNAL_RUN_LAST,
                                         0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
burin_debugger_init(BurinDebugger *self)
{
  self->is_stale = TRUE;
  self->cancellable = g_cancellable_new();
  self->commands = g_async_queue_new();
  self->session = burin_session_new(post_progress, self);
  self->latest.view = burin_session_dup_view(self->session);
  g_mutex_init(&self->lock);
}
