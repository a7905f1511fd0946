/* A command carried out on a copy of a model. It shows what the command would do, and the model
 * can then take the result over without doing the work again. */
#pragma once

#include "edit/commands/burin-command.h"

G_BEGIN_DECLS

typedef struct {
  BurinCommand *command;
  BurinModel *before;      /* the snapshot that it started from */
  BurinModel *after;       /* the edited copy */
  BurinEditReport *report; /* its ids are those of @after */
  guint n_nodes_before, n_nodes_after;
} BurinDraft;

/* For any thread. Of @options, which may be NULL, the report is not used. */
BurinDraft *burin_draft_new(BurinModel *snapshot, BurinCommand *command,
                            const BurinScriptOptions *options, GError **error);
BurinDraft *burin_draft_ref(BurinDraft *self);
void burin_draft_unref(BurinDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinDraft, burin_draft_unref)

/* Whether @model is still as it was when the draft was started. */
gboolean burin_draft_is_current(const BurinDraft *self, BurinModel *model);
/* Makes the draft's changes in @model, for which it is current, as one step of the history. */
void burin_draft_apply(const BurinDraft *self, BurinModel *model);

G_END_DECLS
