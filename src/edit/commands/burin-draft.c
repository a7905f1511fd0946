/* Runs a command on a copy of a model, and hands the result to the model itself. */
#include "edit/commands/burin-draft.h"

#include "edit/surgery/burin-surgery.h"

BurinEditReport *
burin_edit_report_new(BurinScriptOptions *options)
{
  BurinEditReport *self = g_new0(BurinEditReport, 1);
  self->notices = g_ptr_array_new_with_free_func(g_free);
  self->changes = burin_pass_changes_new();
  self->selection.ids = g_array_new(FALSE, FALSE, sizeof(guint));
  self->assumed = burin_assumptions_new();
  options->assumed = self->assumed;
  options->notices = self->notices;
  options->changes = self->changes;
  options->selection = &self->selection;
  return self;
}

void
burin_edit_report_free(BurinEditReport *self)
{
  g_ptr_array_unref(self->notices);
  g_ptr_array_unref(self->changes);
  burin_assumptions_free(self->assumed);
  g_array_unref(self->selection.ids);
  g_free(self);
}

BurinDraft *
burin_draft_new(BurinModel *snapshot, BurinCommand *command, const BurinScriptOptions *options,
                GError **error)
{
  BurinScriptOptions own_options = options != NULL ? *options : (BurinScriptOptions){NULL};
  g_autoptr(BurinDraft) self = g_atomic_rc_box_new0(BurinDraft);
  self->command = burin_command_ref(command);
  self->before = g_object_ref(snapshot);
  self->after = burin_model_copy(snapshot);
  self->report = burin_edit_report_new(&own_options);
  if (!burin_command_apply(command, self->after, &own_options, error))
    return NULL;
  self->n_nodes_before = burin_model_count_nodes(self->before);
  self->n_nodes_after = burin_model_count_nodes(self->after);
  return g_steal_pointer(&self);
}

BurinDraft *
burin_draft_ref(BurinDraft *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_draft(gpointer data)
{
  BurinDraft *self = data;
  burin_edit_report_free(self->report);
  burin_command_unref(self->command);
  g_object_unref(self->after);
  g_object_unref(self->before);
}

void
burin_draft_unref(BurinDraft *self)
{
  g_atomic_rc_box_release_full(self, clear_draft);
}

gboolean
burin_draft_is_current(const BurinDraft *self, BurinModel *model)
{
  return burin_model_is_current_snapshot(model, self->before);
}

void
burin_draft_apply(const BurinDraft *self, BurinModel *model)
{
  g_assert(burin_draft_is_current(self, model));
  if (burin_model_get_n_steps(self->after) == 0)
    return;
  burin_model_begin(model);
  burin_model_adopt(model, self->after);
  burin_imports_attach_to_step(burin_model_get_step_imports(self->after, 0), model);
  burin_model_commit(model, burin_model_get_step(self->after, 0));
}
