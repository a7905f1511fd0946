/* A prompt that works out on a thread what its choices would lead to, and shows that before it can
 * be confirmed. It does so again whenever the choices or the model change. */
#pragma once

#include "app/editing/burin-prompt.h"
#include "app/transfer/burin-saving-job.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PLANNING_DIALOG (burin_planning_dialog_get_type())
G_DECLARE_DERIVABLE_TYPE(BurinPlanningDialog, burin_planning_dialog, BURIN, PLANNING_DIALOG,
                         BurinPrompt)

/* All that the thread has. */
typedef struct {
  BurinModel *snapshot;
  GVariant *choices;
  GCancellable *cancellable;
  GPtrArray *sentences; /* receives what the user is to read */
} BurinPlanning;

struct _BurinPlanningDialogClass {
  BurinPromptClass parent_class;

  /* From the rows as they are. It may be floating. */
  GVariant *(*dup_choices)(BurinPlanningDialog *self);
  /* On a thread. NULL without an error means that there is nothing to carry out. */
  gpointer (*make_plan)(const BurinPlanning *planning, GError **error);
  GDestroyNotify free_plan;
  /* For a plan that is an edit, and so has a script to show. It may be left out. */
  BurinCommand *(*get_command)(gpointer plan);
  /* Calls burin_prompt_answer() in the end. */
  void (*carry_out)(BurinPlanningDialog *self, gpointer plan);
};

/* Adds the place for the outcome below the rows, and shows the dialog. @description may be NULL. */
void burin_planning_dialog_present(gpointer dialog, const char *description);
/* Carries out a plan that writes files: closes the dialog, and starts @job over its parent. */
void burin_planning_dialog_save(BurinPlanningDialog *self, const BurinSavingJob *job);

/* Adds a copy of each of @notices to the sentences. */
void burin_planning_tell(const BurinPlanning *planning, GPtrArray *notices);

G_END_DECLS
