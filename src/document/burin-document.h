/* One open model: its file, its analysis, and the selection that all its views share. It has no
 * widgets. Everything here is for the main thread.
 *
 * Signals, without arguments unless given:
 *   "changed"            the model was edited, undone or replaced
 *   "model-replaced"     it was reloaded: drop every pointer and id; "changed" follows
 *   "typed"              burin_document_get_types() has caught up with a change
 *   "analysed"           burin_document_get_analysis() has caught up with a change
 *   "arranged"           its notes, groups or moved boxes have changed, and with them its scopes
 *   "scoped"             what burin_document_request_scopes() asked for has come
 *   "selection-changed"
 *   "reveal"             views should bring the selection into sight
 *   "marks-changed"
 *   "saved"
 *   "state-changed"      the title, the file, a job's progress, or whether it is modified
 *   "toast" (text)       plain text for the user
 *   "refused" (text)     why an edit or a reload was not made; it may be long
 *   "closed"             its tab has gone
 */
#pragma once

#include "analysis/burin-analysis.h"
#include "analysis/scopes/burin-scopes.h"
#include "arrangement/burin-arrangement.h"
#include "document/burin-recovery.h"
#include "edit/commands/burin-draft.h"
#include "edit/surgery/burin-surgery.h"
#include "io/onnx/burin-model-file.h"
#include "render/burin-marks.h"

G_BEGIN_DECLS

#define BURIN_TYPE_DOCUMENT (burin_document_get_type())
G_DECLARE_FINAL_TYPE(BurinDocument, burin_document, BURIN, DOCUMENT, GObject)

#define BURIN_DOCUMENT_ERROR (burin_document_error_quark())
GQuark burin_document_error_quark(void);
typedef enum { BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK } BurinDocumentError;

/* What File > New starts from. */
BurinDocument *burin_document_new_blank(void);
/* For a model that has no file yet, and so counts as modified. Adds its own reference. A thread
 * may call this, and hand the document to the main one. */
BurinDocument *burin_document_new(BurinModel *model);
void burin_document_load_async(const char *path, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);
BurinDocument *burin_document_load_finish(GAsyncResult *result, GError **error);
/* Opens the model of @recovery, makes its edits again, and keeps a journal in its place. */
void burin_document_recover_async(BurinRecovery *recovery, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
/* If an edit no longer applies, the document has those before it, @shortfall says why, and the old
 * journal keeps the rest. */
BurinDocument *burin_document_recover_finish(GAsyncResult *result, GError **shortfall,
                                             GError **error);

/* Never NULL. */
BurinModel *burin_document_get_model(BurinDocument *self);
/* NULL until it is saved. */
const char *burin_document_get_path(BurinDocument *self);
/* The model's path with another ending, such as "-part.onnx", to offer when saving. */
char *burin_document_dup_suggested_path(BurinDocument *self, const char *ending);
/* Valid UTF-8. */
const char *burin_document_get_title(BurinDocument *self);
/* An edit that is still under way counts. */
gboolean burin_document_is_modified(BurinDocument *self);

/* Never NULL. Right after an edit it is that of an earlier revision. */
BurinAnalysis *burin_document_get_analysis(BurinDocument *self);
/* The snapshot that the analysis is of. */
BurinModel *burin_document_get_analysed_model(BurinDocument *self);
gboolean burin_document_is_analysed(BurinDocument *self);
/* The types alone are ready sooner than the problems. @snapshot receives what they are of. */
BurinAnalysis *burin_document_get_types(BurinDocument *self, BurinModel **snapshot);
gboolean burin_document_has_types(BurinDocument *self);
/* Sizes to try for named dimensions (name -> gint64 *); the model does not change. 0 unsets one. */
GHashTable *burin_document_get_trial_sizes(BurinDocument *self);
void burin_document_set_trial_size(BurinDocument *self, const char *name, gint64 size);
/* Whether burin_document_get_scopes() would be quick. If not, a thread builds those of the main
 * graph, and "scoped" follows. */
gboolean burin_document_request_scopes(BurinDocument *self);
gboolean burin_document_awaits_scopes(BurinDocument *self);
/* Good until the next change, of the model or of its arrangement. */
BurinScopes *burin_document_get_scopes(BurinDocument *self, BurinGraph *graph);
/* Of any graph, and good for as long; or NULL. */
BurinScope *burin_document_find_scope(BurinDocument *self, const char *key);

/* The user's notes, groups and moved boxes. Never NULL. They are no edits: they have no undo, and
 * are written to a file beside the model's at once. */
BurinArrangement *burin_document_get_arrangement(BurinDocument *self);
/* Why that file could not be read; or NULL. */
const GError *burin_document_get_arrangement_error(BurinDocument *self);
/* A copy to change, and then to set. Scopes that were got before are no longer good. */
BurinArrangement *burin_document_begin_arranging(BurinDocument *self);
void burin_document_set_arrangement(BurinDocument *self, BurinArrangement *arrangement);

void burin_document_toast(BurinDocument *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Slow work on a thread, one job at a time. After 300 ms the page shows @label, the progress and a
 * Cancel button. @done runs on the main thread, with the error if @work failed. Edits, saves and
 * reloads have a lane of their own, so the model may change while @work runs. */
typedef struct _BurinJob BurinJob;
typedef gboolean (*BurinJobFunc)(BurinJob *job, gpointer data, GError **error);
typedef void (*BurinJobDoneFunc)(BurinDocument *document, gpointer data, const GError *error);

void burin_document_run_job(BurinDocument *self, const char *label, BurinJobFunc work,
                            BurinJobDoneFunc done, gpointer data, GDestroyNotify free_data);
GCancellable *burin_job_get_cancellable(BurinJob *job);
void burin_job_set_progress(BurinJob *job, double fraction);
/* The running job's label, or NULL. @fraction is negative when it cannot tell. */
const char *burin_document_get_job(BurinDocument *self, double *fraction);
void burin_document_cancel_job(BurinDocument *self);

/* Edits are made in the order in which they are asked for, each as one undo step or not at all. A
 * short one is made before this returns, unless the model is very large. The others, and any that
 * follow them meanwhile, run as jobs on a copy. The document shows the notices and selects what the
 * command says. */
void burin_document_edit_async(BurinDocument *self, BurinCommand *command,
                               GAsyncReadyCallback callback, gpointer user_data);
/* @changed, if given, tells whether there was anything to change. */
gboolean burin_document_edit_finish(BurinDocument *self, GAsyncResult *result, gboolean *changed,
                                    GError **error);
/* The same, with a refusal told through the signal "refused". */
void burin_document_edit(BurinDocument *self, BurinCommand *command);
/* Emits that signal, unless @error is a cancellation. */
void burin_document_refuse(BurinDocument *self, const GError *error);
/* Gives up the edit of @command, or of a draft of it, if that still waits or runs. It then finishes
 * with G_IO_ERROR_CANCELLED. Other jobs go on. */
void burin_document_cancel_edit(BurinDocument *self, BurinCommand *command);

/* Carries @command out on a copy, on a thread of its own, and changes nothing. */
void burin_document_draft_async(BurinDocument *self, BurinCommand *command,
                                GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data);
BurinDraft *burin_document_draft_finish(BurinDocument *self, GAsyncResult *result, GError **error);
/* As burin_document_edit_async() for the draft's command, which runs again only if the model has
 * changed since. Finish it with burin_document_edit_finish(). */
void burin_document_adopt_async(BurinDocument *self, BurinDraft *draft,
                                GAsyncReadyCallback callback, gpointer user_data);

/* While an edit is still under way, undoing cancels that edit. Use these, not the model's own. */
gboolean burin_document_can_undo(BurinDocument *self);
gboolean burin_document_can_redo(BurinDocument *self);
void burin_document_undo(BurinDocument *self);
void burin_document_redo(BurinDocument *self);
void burin_document_jump(BurinDocument *self, guint position);
/* Writes the steps that are in force as a script, in a job. */
void burin_document_save_script(BurinDocument *self, const char *path, BurinJobDoneFunc done,
                                gpointer data);

/* The selection is nodes and values by id, or else one scope. With neither, it is the model. */
guint burin_document_get_n_selected(BurinDocument *self);
/* Of the live model; NULL past the end. */
gpointer burin_document_get_selected(BurinDocument *self, guint index);
gboolean burin_document_is_selected(BurinDocument *self, guint id);
/* The selected scope, good until the next change; or NULL. After a change to a very large model it
 * is NULL until "scoped", and "selection-changed" tells of both. */
BurinScope *burin_document_get_selected_scope(BurinDocument *self);
/* The selected nodes, or those of the selected scope. */
GPtrArray *burin_document_dup_selected_nodes(BurinDocument *self);
/* The one selected value, or the first output of the one selected node; or NULL. */
BurinValue *burin_document_get_selected_value(BurinDocument *self);
/* When a value was selected by one of its edges, the node and slot at that edge's end; or NULL. */
BurinNode *burin_document_get_selected_use(BurinDocument *self, guint *slot);

/* 0 selects nothing. Ids are the same in snapshots, so theirs do too. */
void burin_document_select(BurinDocument *self, guint id);
void burin_document_select_many(BurinDocument *self, const guint *ids, guint count);
void burin_document_select_use(BurinDocument *self, guint value, guint node, guint slot);
void burin_document_select_scope(BurinDocument *self, const char *key);
void burin_document_toggle_selected(BurinDocument *self, guint id);
void burin_document_reveal_selection(BurinDocument *self);
/* Selects it and brings it into sight, opening whatever hides it. */
void burin_document_reveal(BurinDocument *self, guint id);
/* Walks the earlier selections: -1 is back and 1 is forward. */
gboolean burin_document_can_go(BurinDocument *self, int step);
void burin_document_go(BurinDocument *self, int step);

/* The graph that the user is looking at; 0 is the main one. */
void burin_document_set_graph_on_view(BurinDocument *self, guint id);
BurinGraph *burin_document_get_graph_on_view(BurinDocument *self);
/* Whether that view folds repeated layers, so that an edit to one of them may be meant for all. */
void burin_document_set_folds_on_view(BurinDocument *self, gboolean folds);
gboolean burin_document_has_folds_on_view(BurinDocument *self);
/* Where new things go: the graph of the selection, or else the one on view. */
BurinGraph *burin_document_get_target_graph(BurinDocument *self);

/* Sets one named layer of what is painted over the canvas, such as "run"; NULL removes it. Adds its
 * own reference. Reloading removes all. */
void burin_document_set_marks(BurinDocument *self, const char *layer, BurinMarks *marks);
/* All the layers, with the selection and the problems. */
BurinMarks *burin_document_dup_marks(BurinDocument *self);

/* Saves once the edits that are under way are made. @path is one that the user has chosen, and has
 * agreed to replace as it is now; NULL is the document's own file. If another program has changed
 * it since, @done gets BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK and nothing is written. */
void burin_document_save(BurinDocument *self, const char *path, BurinStorage storage,
                         BurinJobDoneFunc done, gpointer data);
/* Whether another program has changed the file since it was read, saved or last ignored. */
gboolean burin_document_has_changed_on_disk(BurinDocument *self);
/* It only silences the above: a save still asks. */
void burin_document_ignore_change_on_disk(BurinDocument *self);
/* With @replay the unsaved edits are made again on the new model. Edits that come during the reload
 * always are. If one no longer applies, nothing changes and "refused" says why. */
void burin_document_reload(BurinDocument *self, gboolean replay);
/* FALSE for a model that did not come from its file, as one recovered from a whole copy. */
gboolean burin_document_can_replay(BurinDocument *self);
/* Saving has to ask for another file, as for a sample. */
void burin_document_set_read_only(BurinDocument *self);
gboolean burin_document_is_read_only(BurinDocument *self);
/* From now on, unsaved edits are also kept on disk. */
void burin_document_keep_journal(BurinDocument *self);
/* Waits until they are. Returns whether that worked. */
gboolean burin_document_flush_journal(BurinDocument *self);
/* Its tab is closing: the edits have been saved or given up. Jobs other than saving are cancelled.
 */
void burin_document_close(BurinDocument *self);

G_END_DECLS
