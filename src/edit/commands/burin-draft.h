/* A command carried out on a copy of a model. It shows what the command would do, and the model
 * can then take the result over without doing the work again. */
#pragma once

#include "edit/commands/burin-command.h"

G_BEGIN_DECLS

/* All that an edit has to tell. */
typedef struct {
  GPtrArray *notices; /* sentences for the user */
  GPtrArray *changes; /* BurinPassChange: what passes did, node by node */
  BurinAssumptions *assumed;
  BurinEditSelection selection;
} BurinEditReport;

/* Points @options at the new report. */
BurinEditReport *burin_edit_report_new(BurinScriptOptions *options);
void burin_edit_report_free(BurinEditReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinEditReport, burin_edit_report_free)

typedef struct {
  BurinCommand *command;
  BurinModel *before;      /* the snapshot that it started from */
  BurinModel *after;       /* the edited copy */
  BurinEditReport *report; /* its ids are those of @after */
  guint n_nodes_before, n_nodes_after;
} BurinDraft;

/* For any thread. @options may be NULL. */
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
