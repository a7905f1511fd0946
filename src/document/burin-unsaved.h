/* The way from a document's file to the model on screen. The journal writes it down, and recovering
 * and reloading follow it. It holds only snapshots, so it may go to another thread. */
#pragma once

#include "edit/commands/burin-edit.h"

G_BEGIN_DECLS

typedef struct {
  char *script;
  BurinImports *imports; /* may be NULL */
  guint64 state;         /* that it leads to; 0 for the step that takes back saved ones */
  guint first_id;        /* of what it made in the live model; 0 if it is not from there */
  char *targets;         /* a checksum of what its names stood for; NULL if that is not known */
} BurinUnsavedStep;

typedef struct {
  /* What the way starts from if that is not the file, as for a part of another model; or NULL. */
  BurinModel *start;
  /* Both NULL, unless saved steps have been undone. The way then first leads back from the saved
   * state to the one where the history left the saved line. */
  BurinModel *saved;
  BurinModel *fork;
  GArray *steps; /* BurinUnsavedStep */
  char *stamp;   /* of the file that the steps were made on, as a string; may be NULL */
} BurinUnsaved;

BurinUnsaved *burin_unsaved_new(void);
void burin_unsaved_free(BurinUnsaved *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinUnsaved, burin_unsaved_free)

/* Copies @step. */
void burin_unsaved_add_step(BurinUnsaved *self, BurinUnsavedStep step);
/* Works out the targets of the steps that come from the live model. */
void burin_unsaved_sum_targets(BurinUnsaved *self);
/* Turns the way back, if there is one, into a first step with this burin_model_patch_new(). */
void burin_unsaved_add_revert(BurinUnsaved *self, BurinModel *patch);
/* Makes each step on @model, as a step of its history. At one that fails, those before it stay, and
 * @n_done counts them. Unless the file that @model is from has the same @stamp, a step
 * also fails if a name in it now stands for another object. @options give the cancellable and the
 * progress. */
gboolean burin_unsaved_replay(BurinUnsaved *self, BurinModel *model, const char *stamp,
                              const BurinScriptOptions *options, guint *n_done, GError **error);

/* Follows a live model's history from the last state that was read or saved. */
typedef struct {
  guint64 state;
  BurinModel *snapshot; /* of that state; NULL if it is the file and no undo can pass it */
  gboolean is_on_disk;  /* the file has that state, or it is that of a blank model */
  guint position;       /* the history is on the saved line up to here */
  BurinModel *fork;     /* the state there, if that is not the saved one */
} BurinBaseline;

/* @snapshot is of @state, which need not be the model's present one. */
void burin_baseline_set(BurinBaseline *self, BurinModel *model, guint64 state, BurinModel *snapshot,
                        gboolean is_on_disk);
void burin_baseline_clear(BurinBaseline *self);
/* To be called after every change of the model, as only then can the fork be seen. */
void burin_baseline_follow(BurinBaseline *self, BurinModel *model);
BurinUnsaved *burin_baseline_dup_unsaved(const BurinBaseline *self, BurinModel *model);
/* Only the unsaved steps that are later than @state, with no way back. */
BurinUnsaved *burin_baseline_dup_steps_after(const BurinBaseline *self, BurinModel *model,
                                             guint64 state);

G_END_DECLS
