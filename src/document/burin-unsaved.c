/* Works out which edits a file lacks, and makes them again on a model read from it. */
#include "document/burin-unsaved.h"

#include "edit/files/burin-model-patch.h"

static void
clear_step(gpointer data)
{
  BurinUnsavedStep *step = data;

  g_free(step->script);
  g_clear_pointer(&step->imports, burin_imports_unref);
}

BurinUnsaved *
burin_unsaved_new(void)
{
  BurinUnsaved *self = g_new0(BurinUnsaved, 1);

  self->steps = g_array_new(FALSE, FALSE, sizeof(BurinUnsavedStep));
  g_array_set_clear_func(self->steps, clear_step);
  return self;
}

void
burin_unsaved_free(BurinUnsaved *self)
{
  g_clear_object(&self->start);
  g_clear_object(&self->saved);
  g_clear_object(&self->fork);
  g_array_unref(self->steps);
  g_free(self);
}

void
burin_unsaved_add_step(BurinUnsaved *self, const char *script, BurinImports *imports, guint64 state)
{
  BurinUnsavedStep step = {.script = g_strdup(script),
                           .imports = imports != NULL ? burin_imports_ref(imports) : NULL,
                           .state = state};

  g_array_append_val(self->steps, step);
}

void
burin_unsaved_add_revert(BurinUnsaved *self, BurinModel *patch)
{
  g_autofree char *key = burin_imports_dup_held_key();
  BurinUnsavedStep step = {.script = burin_words_join("revert", key, NULL),
                           .imports = burin_imports_new()};

  burin_imports_add(step.imports, key, patch);
  g_array_prepend_val(self->steps, step);
  g_clear_object(&self->saved);
  g_clear_object(&self->fork);
}

gboolean
burin_unsaved_replay(BurinUnsaved *self, BurinModel *model, const BurinScriptOptions *options,
                     guint *n_done, GError **error)
{
  if (self->fork != NULL) {
    g_autoptr(BurinModel) patch = burin_model_patch_new(self->saved, self->fork);

    burin_unsaved_add_revert(self, patch);
  }
  for (guint i = 0; i < self->steps->len; i++) {
    const BurinUnsavedStep *step = &g_array_index(self->steps, BurinUnsavedStep, i);
    g_autoptr(BurinImports) imports =
        step->imports != NULL ? burin_imports_copy(step->imports) : burin_imports_new();
    BurinScriptOptions step_options = {.imports = imports, .cancellable = options->cancellable};

    if (n_done != NULL)
      *n_done = i;
    if (options->progress != NULL && i > 0)
      options->progress((double)i / self->steps->len, options->progress_data);
    if (!burin_edit_apply_with(model, step->script, &step_options, error))
      return FALSE;
  }
  return TRUE;
}

/* -1 if the history no longer leads to @state. */
static int
find_position(BurinModel *model, guint64 state)
{
  for (guint position = 0; position <= burin_model_get_n_steps(model); position++)
    if (burin_model_get_state_at(model, position) == state)
      return position;
  return -1;
}

void
burin_baseline_set(BurinBaseline *self, BurinModel *model, guint64 state, BurinModel *snapshot,
                   gboolean is_on_disk)
{
  burin_baseline_clear(self);
  self->state = state;
  self->is_on_disk = is_on_disk;
  if (state != 0 || !is_on_disk)
    self->snapshot = g_object_ref(snapshot);
  /* If the saved line has been left during the save, the way leads straight to the present. */
  self->position = G_MAXUINT;
  burin_baseline_follow(self, model);
}

void
burin_baseline_clear(BurinBaseline *self)
{
  g_clear_object(&self->snapshot);
  g_clear_object(&self->fork);
}

void
burin_baseline_follow(BurinBaseline *self, BurinModel *model)
{
  int saved_position = find_position(model, self->state);
  guint position = burin_model_get_position(model);

  if (saved_position >= 0 && (guint)saved_position <= position) {
    self->position = saved_position;
    g_clear_object(&self->fork);
  } else if (saved_position >= 0 || position < self->position) {
    self->position = position;
    g_clear_object(&self->fork);
    self->fork = burin_model_snapshot(model);
  }
}

BurinUnsaved *
burin_baseline_dup_steps_after(const BurinBaseline *self, BurinModel *model, guint64 state)
{
  BurinUnsaved *unsaved = burin_unsaved_new();

  for (guint i = self->position; i < burin_model_get_position(model); i++) {
    guint64 reached = burin_model_get_state_at(model, i + 1);

    if (reached > state)
      burin_unsaved_add_step(unsaved, burin_model_get_step(model, i),
                             burin_model_get_step_imports(model, i), reached);
  }
  return unsaved;
}

BurinUnsaved *
burin_baseline_dup_unsaved(const BurinBaseline *self, BurinModel *model)
{
  BurinUnsaved *unsaved = burin_baseline_dup_steps_after(self, model, 0);

  if (!self->is_on_disk)
    unsaved->start = g_object_ref(self->snapshot);
  if (self->fork != NULL) {
    unsaved->saved = g_object_ref(self->snapshot);
    unsaved->fork = g_object_ref(self->fork);
  }
  return unsaved;
}
