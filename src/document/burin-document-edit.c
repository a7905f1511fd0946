/* Editing a document: short commands at once, long ones as jobs on a copy, and undoing either. */
#include "document/burin-document-private.h"

#include "io/burin-output-file.h"

#include <glib/gi18n-lib.h>

typedef struct {
  GTask *task; /* the caller's */
  BurinCommand *command;
  BurinModel *snapshot;
  BurinDraft *draft;
} PendingEdit;

static gboolean
has_pending_edit(BurinDocument *self)
{
  return burin_document_find_job(self, BURIN_JOB_EDIT) != NULL;
}

static gboolean
check_command(BurinDocument *self, BurinCommand *command, GError **error)
{
  BurinModel *model = burin_command_get_model(command);

  if (self->closed) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("The model has been closed."));
    return FALSE;
  }
  /* Its ids would mean other objects now. */
  if (model != NULL && model != self->model)
    return burin_fail(error, _("The model has been reloaded since this edit was begun."));
  return TRUE;
}

static void
follow_report(BurinDocument *self, const BurinEditReport *report)
{
  const BurinEditSelection *selection = &report->selection;
  const guint *ids = (const guint *)selection->ids->data;

  for (guint i = 0; i < report->notices->len; i++)
    burin_document_toast(self, "%s", (const char *)report->notices->pdata[i]);
  if (selection->user_id != 0) {
    burin_document_select_use(self, ids[0], selection->user_id, selection->slot);
  } else if (selection->ids->len > 0) {
    burin_document_select_many(self, ids, selection->ids->len);
    burin_document_reveal_selection(self);
  }
}

static void
edit_at_once(BurinDocument *self, BurinCommand *command, GTask *task)
{
  g_autoptr(BurinImports) imports = burin_imports_new();
  BurinScriptOptions options = {.imports = imports};
  g_autoptr(BurinEditReport) report = burin_edit_report_new(&options);
  guint64 state = burin_model_get_state(self->model);
  GError *error = NULL;

  if (!burin_command_apply(command, self->model, &options, &error)) {
    g_task_return_error(task, error);
    return;
  }
  follow_report(self, report);
  g_task_return_int(task, state != burin_model_get_state(self->model));
}

static void
adopt(BurinDocument *self, BurinDraft *draft, GTask *task)
{
  guint64 state = burin_model_get_state(self->model);
  /* Its owner may let go of it on hearing of the change. */
  g_autoptr(BurinDraft) held = burin_draft_ref(draft);

  burin_draft_apply(held, self->model);
  follow_report(self, held->report);
  g_task_return_int(task, state != burin_model_get_state(self->model));
}

static PendingEdit *
new_pending_edit(GTask *task, BurinCommand *command)
{
  PendingEdit *edit = g_new0(PendingEdit, 1);

  edit->task = g_object_ref(task);
  edit->command = burin_command_ref(command);
  return edit;
}

static void
free_pending_edit(gpointer data)
{
  PendingEdit *edit = data;

  g_clear_pointer(&edit->draft, burin_draft_unref);
  g_clear_object(&edit->snapshot);
  burin_command_unref(edit->command);
  g_object_unref(edit->task);
  g_free(edit);
}

static void
prepare_edit(BurinDocument *self, gpointer data)
{
  PendingEdit *edit = data;

  g_clear_pointer(&edit->draft, burin_draft_unref);
  g_clear_object(&edit->snapshot);
  edit->snapshot = burin_model_snapshot(self->model);
}

static gboolean
make_draft(PendingEdit *edit, BurinScriptOptions options, GError **error)
{
  g_autoptr(BurinImports) imports = burin_imports_new();

  options.imports = imports;
  edit->draft = burin_draft_new(edit->snapshot, edit->command, &options, error);
  return edit->draft != NULL;
}

static gboolean
edit_in_job(BurinJob *job, gpointer edit, GError **error)
{
  BurinScriptOptions options = {.cancellable = burin_job_get_cancellable(job),
                                .progress = burin_job_report_progress,
                                .progress_data = job};

  return make_draft(edit, options, error);
}

static gboolean
is_edit_outdated(BurinDocument *self, gpointer edit)
{
  return !burin_model_is_current_snapshot(self->model, ((PendingEdit *)edit)->snapshot);
}

static void
on_edit_done(BurinDocument *self, gpointer data, const GError *error)
{
  PendingEdit *edit = data;

  if (error != NULL)
    g_task_return_error(edit->task, g_error_copy(error));
  else
    adopt(self, edit->draft, edit->task);
}

/* @draft may be NULL. */
static void
start_edit(BurinDocument *self, BurinCommand *command, BurinDraft *draft,
           GAsyncReadyCallback callback, gpointer user_data)
{
  static const BurinJobSteps steps = {.kind = BURIN_JOB_EDIT,
                                      .prepare = prepare_edit,
                                      .work = edit_in_job,
                                      .is_outdated = is_edit_outdated,
                                      .done = on_edit_done,
                                      .free_data = free_pending_edit};
  g_autoptr(GTask) task = g_task_new(self, NULL, callback, user_data);
  gboolean is_its_turn = !has_pending_edit(self);
  GError *error = NULL;

  if (!check_command(self, command, &error))
    g_task_return_error(task, error);
  else if (is_its_turn && draft != NULL && burin_draft_is_current(draft, self->model))
    adopt(self, draft, task);
  else if (is_its_turn && burin_command_is_short(command) && !burin_document_is_large(self))
    edit_at_once(self, command, task);
  else
    burin_document_add_job(self, _("Editing"), &steps, new_pending_edit(task, command));
}

void
burin_document_edit_async(BurinDocument *self, BurinCommand *command, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  start_edit(self, command, NULL, callback, user_data);
}

void
burin_document_adopt_async(BurinDocument *self, BurinDraft *draft, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  start_edit(self, draft->command, draft, callback, user_data);
}

gboolean
burin_document_edit_finish(BurinDocument *self, GAsyncResult *result, gboolean *changed,
                           GError **error)
{
  gssize outcome = g_task_propagate_int(G_TASK(result), error);

  if (changed != NULL)
    *changed = outcome > 0;
  return outcome >= 0;
}

static void
announce_refusal(GObject *self, GAsyncResult *result, gpointer data)
{
  g_autoptr(GError) error = NULL;

  if (!burin_document_edit_finish(BURIN_DOCUMENT(self), result, NULL, &error))
    burin_document_refuse(BURIN_DOCUMENT(self), error);
}

void
burin_document_edit(BurinDocument *self, BurinCommand *command)
{
  burin_document_edit_async(self, command, announce_refusal, NULL);
}

static gboolean
has_command(gconstpointer edit, gconstpointer command)
{
  return ((const PendingEdit *)edit)->command == command;
}

void
burin_document_cancel_edit(BurinDocument *self, BurinCommand *command)
{
  BurinJob *job = burin_document_find_edit_job(self, has_command, command);

  if (job != NULL)
    burin_document_stop_job(self, job);
}

static void
draft_in_thread(GTask *task, gpointer source, gpointer edit, GCancellable *cancellable)
{
  GError *error = NULL;

  if (make_draft(edit, (BurinScriptOptions){.cancellable = cancellable}, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void
on_drafted(GObject *source, GAsyncResult *result, gpointer data)
{
  PendingEdit *edit = data;
  GError *error = NULL;

  if (g_task_propagate_boolean(G_TASK(result), &error))
    g_task_return_pointer(edit->task, g_steal_pointer(&edit->draft),
                          (GDestroyNotify)burin_draft_unref);
  else
    g_task_return_error(edit->task, error);
  free_pending_edit(edit);
}

void
burin_document_draft_async(BurinDocument *self, BurinCommand *command, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr(GTask) task = g_task_new(self, cancellable, callback, user_data);
  GError *error = NULL;

  if (!check_command(self, command, &error)) {
    g_task_return_error(task, error);
    return;
  }

  /* The thread gets a task of its own, so that it never drops the last reference to the document.
   */
  PendingEdit *edit = new_pending_edit(task, command);
  g_autoptr(GTask) work = g_task_new(NULL, cancellable, on_drafted, edit);

  prepare_edit(self, edit);
  g_task_set_task_data(work, edit, NULL);
  g_task_run_in_thread(work, draft_in_thread);
}

BurinDraft *
burin_document_draft_finish(BurinDocument *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer(G_TASK(result), error);
}

gboolean
burin_document_can_undo(BurinDocument *self)
{
  return has_pending_edit(self) || burin_model_get_position(self->model) > 0;
}

gboolean
burin_document_can_redo(BurinDocument *self)
{
  return !has_pending_edit(self) &&
         burin_model_get_position(self->model) < burin_model_get_n_steps(self->model);
}

void
burin_document_undo(BurinDocument *self)
{
  if (has_pending_edit(self))
    burin_document_stop_job(self, burin_document_find_job(self, BURIN_JOB_EDIT));
  else
    burin_model_undo(self->model);
}

void
burin_document_redo(BurinDocument *self)
{
  if (burin_document_can_redo(self))
    burin_model_redo(self->model);
}

void
burin_document_jump(BurinDocument *self, guint position)
{
  if (position == burin_model_get_position(self->model))
    return;
  burin_document_stop_jobs(self, BURIN_JOB_EDIT);
  burin_model_jump(self->model, position);
}

typedef struct {
  char *path;
  char *script;
  BurinImports *held; /* what the script names and no file has */
  char *outdated;     /* the first file that is no longer as an edit read it, or NULL */
  BurinJobDoneFunc done;
  gpointer data;
} ScriptExport;

static void
free_script_export(gpointer data)
{
  ScriptExport *export = data;

  burin_imports_unref(export->held);
  g_free(export->outdated);
  g_free(export->script);
  g_free(export->path);
  g_free(export);
}

static gboolean
write_script(BurinJob *job, gpointer data, GError **error)
{
  ScriptExport *export = data;
  g_autofree char *folder = g_path_get_dirname(export->path);
  BurinSaveOptions options = {.cancellable = burin_job_get_cancellable(job)};

  for (guint i = 0; i < burin_imports_get_count(export->held); i++) {
    g_autofree char *path = g_build_filename(folder, burin_imports_get_key(export->held, i), NULL);

    if (!burin_model_save(burin_imports_get_model(export->held, i), path, &options, error))
      return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled(options.cancellable, error) &&
         burin_write_file(export->path, export->script, strlen(export->script), error);
}

static void
on_script_written(BurinDocument *self, gpointer data, const GError *error)
{
  const ScriptExport *export = data;

  if (error == NULL && export->outdated != NULL)
    burin_document_toast(
        self, _("The script reads “%s” again, and may not find there what the edit found."),
        export->outdated);
  export->done(self, export->data, error);
}

void
burin_document_save_script(BurinDocument *self, const char *path, BurinJobDoneFunc done,
                           gpointer data)
{
  ScriptExport *export = g_new(ScriptExport, 1);

  *export = (ScriptExport){.path = g_strdup(path),
                           .script = burin_edit_dup_script(self->model, 0),
                           .held = burin_imports_new(),
                           .done = done,
                           .data = data};
  for (guint step = 0; step < burin_model_get_position(self->model); step++) {
    BurinImports *imports = burin_model_get_step_imports(self->model, step);

    for (guint i = 0; imports != NULL && i < burin_imports_get_count(imports); i++) {
      const char *key = burin_imports_get_key(imports, i);

      if (burin_imports_is_held_key(key))
        burin_imports_add(export->held, key, burin_imports_get_model(imports, i), NULL);
      else if (export->outdated == NULL && !burin_imports_is_as_read(imports, i))
        export->outdated = g_strdup(key);
    }
  }
  burin_document_run_job(self, _("Saving"), write_script, on_script_written, export,
                         free_script_export);
}
