/* A BurinSession on a thread of its own, which follows a live model. Every call is for the thread
 * that owns the model and runs the default main context, and returns at once. Commands are carried
 * out in order.
 *
 * Signals: "changed" when there is a new view, or the debugger has become busy or idle;
 * "inputs-changed" when the inputs have been read again. */

#pragma once

#include "debug/burin-session.h"

G_BEGIN_DECLS

#define BURIN_TYPE_DEBUGGER (burin_debugger_get_type())
G_DECLARE_FINAL_TYPE(BurinDebugger, burin_debugger, BURIN, DEBUGGER, GObject)

/* Takes over @setup. */
BurinDebugger *burin_debugger_new(BurinModel *model, BurinInputSetup *setup);

/* Never NULL. */
BurinSessionView *burin_debugger_get_view(BurinDebugger *self);
gboolean burin_debugger_is_busy(BurinDebugger *self);

/* Change the set-up in place, and then have the inputs read. */
BurinInputSetup *burin_debugger_get_setup(BurinDebugger *self);
void burin_debugger_read_inputs(BurinDebugger *self);
/* As last read, or NULL. */
BurinInputs *burin_debugger_get_inputs(BurinDebugger *self);

void burin_debugger_advance(BurinDebugger *self, BurinStepKind kind);
void burin_debugger_run_to(BurinDebugger *self, guint node_id);
void burin_debugger_evaluate(BurinDebugger *self, guint value_id);
void burin_debugger_step_back(BurinDebugger *self);
void burin_debugger_generate(BurinDebugger *self, const char *model_path, guint count);
void burin_debugger_go_to_token(BurinDebugger *self, const char *model_path, guint number);
void burin_debugger_restart(BurinDebugger *self);
void burin_debugger_pause(BurinDebugger *self);
void burin_debugger_stop(BurinDebugger *self);
void burin_debugger_override(BurinDebugger *self, guint value_id, BurinDatum *datum);
void burin_debugger_skip(BurinDebugger *self, guint node_id, gboolean skipped);
void burin_debugger_set_budget(BurinDebugger *self, gsize bytes);
/* It stops the run. */
void burin_debugger_set_runtime(BurinDebugger *self, const BurinRuntimeChoice *choice);

/* As for a session. */
BurinBreakpoints *burin_debugger_lock_breakpoints(BurinDebugger *self);
void burin_debugger_unlock_breakpoints(BurinDebugger *self);

/* For a record whose content was dropped. It waits its turn behind a run. */
void burin_debugger_recall_async(BurinDebugger *self, BurinRecord *record,
                                 GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
BurinDatum *burin_debugger_recall_finish(GAsyncResult *result, GError **error);

G_END_DECLS
