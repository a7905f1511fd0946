/* A whole model, with its history and its snapshots. */
#pragma once

/* Includes the whole model layer. Start reading at burin-object.h. */

#include "model/burin-function.h"

G_BEGIN_DECLS

/* Signal "changed" (no arguments) follows each commit, undo, redo and jump. The properties
 * "modified", "can-undo" and "can-redo" notify. */
#define BURIN_TYPE_MODEL (burin_model_get_type())
G_DECLARE_FINAL_TYPE(BurinModel, burin_model, BURIN, MODEL, BurinObject)

/* With an empty main graph, no opsets and IR version 0. */
BurinModel *burin_model_new(void);

BurinGraph *burin_model_get_graph(BurinModel *self);
/* Of BurinFunction. */
BurinList *burin_model_get_functions(BurinModel *self);
BurinFunction *burin_model_find_function(BurinModel *self, const char *domain, const char *name,
                                         const char *overload);
/* The main graph, the functions' bodies, and after each all the graphs inside it. */
GPtrArray *burin_model_dup_graphs(BurinModel *self);

gint64 burin_model_get_ir_version(BurinModel *self);
void burin_model_set_ir_version(BurinModel *self, gint64 version);
gint64 burin_model_get_model_version(BurinModel *self);
void burin_model_set_model_version(BurinModel *self, gint64 version);
BurinEntries *burin_model_get_opsets(BurinModel *self);
void burin_model_set_opsets(BurinModel *self, BurinEntries *opsets);

guint burin_model_get_n_ids(BurinModel *self);
/* The attached object with this id, or NULL. */
gpointer burin_model_lookup(BurinModel *self, guint id);
/* The attached values of this name, in any graph or function, oldest first. */
GPtrArray *burin_model_dup_values_named(BurinModel *self, const char *name);
/* @stem, or @stem with a number, such that no value of the model has that name, nor any value made
 * since the last release. Releasing before each command makes its names depend on the model alone,
 * and not on the edits that led there, so that it replays alike on the saved file. */
char *burin_model_dup_unique_name(BurinModel *self, const char *stem);
void burin_model_release_names(BurinModel *self);

/* Grows with every change, undoing included. */
guint64 burin_model_get_revision(BurinModel *self);
/* A frozen copy with the same ids and revisions, sharing weights and attributes. It is made once
 * for each revision. Returns a new reference. */
BurinModel *burin_model_snapshot(BurinModel *self);
/* The same, but new, open to change, and with no history. */
BurinModel *burin_model_copy(BurinModel *self);
/* Copies up to @n_items more nodes, weights and entries for the next snapshot, so that a main loop
 * can spread the work over its turns. Returns whether all are copied. A change voids what has been
 * done. */
gboolean burin_model_prepare_snapshot(BurinModel *self, guint n_items);
/* All objects by id, attached or not; there may be gaps. */
GPtrArray *burin_model_dup_objects(BurinModel *self);
/* Whether burin_model_snapshot() would give this very one. */
gboolean burin_model_is_current_snapshot(BurinModel *self, BurinModel *snapshot);
/* Makes here the changes that were made to @edited, which began as a copy of the current snapshot.
 * The objects that are new there get the same ids here. */
void burin_model_adopt(BurinModel *self, BurinModel *edited);

/* Transactions nest, and the outermost is one step of the history, unless it changed nothing.
 * @script is the edit commands that make that step, one a line. The outermost commit's stands; if
 * that is NULL, the inner ones' are joined. */
void burin_model_begin(BurinModel *self);
void burin_model_commit(BurinModel *self, const char *script);
/* Has the step that is being made carry @data, in place of what it carried. It takes @data over. */
void burin_model_attach_to_step(BurinModel *self, gpointer data, GDestroyNotify free_data);
/* Takes back everything since the matching begin. */
void burin_model_rollback(BurinModel *self);

/* The history, undone steps included. The position counts the steps that are in force. */
guint burin_model_get_n_steps(BurinModel *self);
const char *burin_model_get_step(BurinModel *self, guint index);
/* What the step has made has this id or a later one. */
guint burin_model_get_step_first_id(BurinModel *self, guint index);
gpointer burin_model_get_step_attachment(BurinModel *self, guint index);
guint burin_model_get_position(BurinModel *self);
void burin_model_jump(BurinModel *self, guint position);
gboolean burin_model_undo(BurinModel *self);
gboolean burin_model_redo(BurinModel *self);

/* Names the state that the history is at: undoing returns to the same name. Take it along with the
 * snapshot that is being saved, and mark it once the file is written. */
guint64 burin_model_get_state(BurinModel *self);
/* The state at any position. A later step has a greater one, and none is ever used twice. */
guint64 burin_model_get_state_at(BurinModel *self, guint position);
void burin_model_mark_saved(BurinModel *self, guint64 state);
gboolean burin_model_is_modified(BurinModel *self);
/* The position of the saved state, or -1 if the history no longer leads there. */
int burin_model_get_saved_position(BurinModel *self);

G_END_DECLS
