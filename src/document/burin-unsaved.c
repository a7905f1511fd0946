/* Works out which edits a file lacks, and makes them again on a model read from it. */
#include "document/burin-unsaved.h"

#include "edit/files/burin-model-patch.h"

#include <glib/gi18n-lib.h>

static void
clear_step(gpointer data)
{
  BurinUnsavedStep *step = data;

  g_free(step->script);
  g_free(step->targets);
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
  g_free(self->stamp);
  g_free(self);
}

void
burin_unsaved_add_step(BurinUnsaved *self, BurinUnsavedStep step)
{
  step.script = g_strdup(step.script);
  step.targets = g_strdup(step.targets);
  if (step.imports != NULL)
    burin_imports_ref(step.imports);
  g_array_append_val(self->steps, step);
}

static BurinUnsavedStep *
step_at(BurinUnsaved *self, guint index)
{
  return &g_array_index(self->steps, BurinUnsavedStep, index);
}

/* The step up to @last that made the object, or NULL for one that the file has. */
static const BurinUnsavedStep *
find_maker(BurinUnsaved *self, guint last, guint id)
{
  for (guint i = last + 1; i-- > 0;)
    if (step_at(self, i)->first_id <= id)
      return step_at(self, i)->state != 0 ? step_at(self, i) : NULL;
  return NULL;
}

/* Ids differ from one reading of a file to the next. So an object of the file counts by its label
 * alone, and any other also by which step made it, and as which of that step's objects. */
static char *
dup_sum_of_targets(BurinUnsaved *self, guint index, BurinImports *imports)
{
  const GArray *targets = burin_imports_get_targets(imports);
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);

  for (guint i = 0; i < targets->len; i++) {
    const BurinEditTarget *target = &g_array_index(targets, BurinEditTarget, i);
    const BurinUnsavedStep *maker = find_maker(self, index, target->id);
    guint64 identity[3] = {target->label_hash};

    if (maker != NULL) {
      identity[1] = maker->state;
      identity[2] = target->id - maker->first_id;
    }
    g_checksum_update(sum, (const guchar *)identity, sizeof identity);
  }
  return g_strdup(g_checksum_get_string(sum));
}

void
burin_unsaved_sum_targets(BurinUnsaved *self)
{
  for (guint i = 0; i < self->steps->len; i++) {
    BurinUnsavedStep *step = step_at(self, i);

    if (step->targets == NULL && step->first_id != 0 && step->imports != NULL)
      step->targets = dup_sum_of_targets(self, i, step->imports);
  }
}

void
burin_unsaved_add_revert(BurinUnsaved *self, BurinModel *patch)
{
  g_autofree char *key = burin_imports_dup_held_key();
  BurinUnsavedStep step = {.script = burin_words_join("revert", key, NULL),
                           .imports = burin_imports_new()};

  burin_imports_add(step.imports, key, patch, NULL);
  g_array_prepend_val(self->steps, step);
  g_clear_object(&self->saved);
  g_clear_object(&self->fork);
}

static gboolean
replay_step(BurinUnsaved *self, guint index, BurinModel *model, gboolean checks_targets,
            GCancellable *cancellable, GError **error)
{
  BurinUnsavedStep *step = step_at(self, index);
  g_autoptr(BurinImports) imports =
      step->imports != NULL ? burin_imports_copy(step->imports) : burin_imports_new();
  BurinScriptOptions options = {.imports = imports, .cancellable = cancellable};

  step->first_id = burin_model_get_n_ids(model);
  burin_model_begin(model);

  gboolean is_made = burin_edit_apply_with(model, step->script, &options, error);

  if (is_made && checks_targets && step->targets != NULL) {
    g_autofree char *targets = dup_sum_of_targets(self, index, imports);
    g_autofree char *start = g_strndup(step->script, MIN(strcspn(step->script, "\n"), 80));

    if (!g_str_equal(targets, step->targets))
      is_made = burin_fail(error, _("in “%s”, a name now stands for another node or value"), start);
  }
  if (is_made)
    burin_model_commit(model, NULL);
  else
    burin_model_rollback(model);
  return is_made;
}

gboolean
burin_unsaved_replay(BurinUnsaved *self, BurinModel *model, const char *stamp,
                     const BurinScriptOptions *options, guint *n_done, GError **error)
{
  gboolean is_same_file = self->stamp != NULL && g_strcmp0(self->stamp, stamp) == 0;

  burin_unsaved_sum_targets(self);
  if (self->fork != NULL) {
    g_autoptr(BurinModel) patch = burin_model_patch_new(self->saved, self->fork);

    burin_unsaved_add_revert(self, patch);
  }
  for (*n_done = 0; *n_done < self->steps->len; ++*n_done) {
    if (options->progress != NULL && *n_done > 0)
      options->progress((double)*n_done / self->steps->len, options->progress_data);
    if (!replay_step(self, *n_done, model, !is_same_file && stamp != NULL, options->cancellable,
                     error))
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
      burin_unsaved_add_step(
          unsaved, (BurinUnsavedStep){.script = (char *)burin_model_get_step(model, i),
                                      .imports = burin_model_get_step_imports(model, i),
                                      .state = reached,
                                      .first_id = burin_model_get_step_first_id(model, i)});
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
