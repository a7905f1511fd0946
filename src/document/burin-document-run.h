/* The state of running a document's model: its debugger, its latest profile, and how the graph is
 * coloured. It keeps the document's layer of marks "run" up to date. For the main thread only.
 *
 * Signals:
 *   "changed"                the run, its runtime, breakpoints, profiles or colouring
 *   "inputs-changed"         the inputs have been read again
 *   "arrived"                a followed move has ended, and its place is selected
 *   "profile-failed" (text)  why no profile was made
 */
#pragma once

#include "compare/burin-profile-difference.h"
#include "debug/burin-debugger.h"
#include "document/burin-document.h"
#include "profile/burin-profile.h"

G_BEGIN_DECLS

#define BURIN_TYPE_DOCUMENT_RUN (burin_document_run_get_type())
G_DECLARE_FINAL_TYPE(BurinDocumentRun, burin_document_run, BURIN, DOCUMENT_RUN, GObject)

/* Made on first use. It is part of the document, so hold a reference to that, and not to this. */
BurinDocumentRun *burin_document_get_run(BurinDocument *document);

/* It is another one after a reload. */
BurinDebugger *burin_document_run_get_debugger(BurinDocumentRun *self);
/* Never NULL. */
BurinSessionView *burin_document_run_get_view(BurinDocumentRun *self);
/* How many bytes of values to keep. It outlasts a reload. */
void burin_document_run_set_budget(BurinDocumentRun *self, gsize bytes);
/* After a change to the debugger's set-up: remembers it for the file, and has the inputs read. */
void burin_document_run_commit_inputs(BurinDocumentRun *self);
/* For a view of the inputs. It has them read, unless a run is under way, which does so anyway. */
void burin_document_run_refresh_inputs(BurinDocumentRun *self);

/* Where runs and profiles are made. It is remembered for the file, and a new one stops the run. */
const BurinRuntimeChoice *burin_document_run_get_runtime(BurinDocumentRun *self);
void burin_document_run_set_runtime(BurinDocumentRun *self, const BurinRuntimeChoice *choice);

/* Call before a move of the debugger whose end is to be brought into sight. Returns the debugger.
 */
BurinDebugger *burin_document_run_follow(BurinDocumentRun *self);
/* Two such moves, as in burin-session.h. */
void burin_document_run_generate(BurinDocumentRun *self, guint count);
void burin_document_run_go_to_token(BurinDocumentRun *self, guint number);
/* Whether such a move has yet to end. */
gboolean burin_document_run_is_following(BurinDocumentRun *self);
/* Selects and shows what a snapshot has under @id, unless an edit has removed it since. */
void burin_document_run_reveal(BurinDocumentRun *self, guint id);

void burin_document_run_toggle_breakpoint(BurinDocumentRun *self, guint node_id);
/* At every node of that operator. */
void burin_document_run_toggle_operator_breakpoint(BurinDocumentRun *self, const char *op_type);

/* Each makes a profile in a job. It is dropped if the model is reloaded meanwhile. */
void burin_document_run_measure(BurinDocumentRun *self, guint repeat);
void burin_document_run_measure_generation(BurinDocumentRun *self, guint repeat, guint n_tokens);
/* @optimized_path is the model that the profiled session saved, or NULL. */
void burin_document_run_import_profile(BurinDocumentRun *self, const char *path,
                                       const char *optimized_path);
/* The latest, or NULL. */
BurinProfile *burin_document_run_get_profile(BurinDocumentRun *self);
/* Of a generation, that and the baseline are the profiles of the last token, or of the prompt. */
void burin_document_run_show_prompt(BurinDocumentRun *self, gboolean shows_prompt);
/* What to compare it with, or NULL: the one before it, unless another was kept or loaded. */
BurinProfile *burin_document_run_get_baseline(BurinDocumentRun *self);
/* From the baseline to the latest; NULL without both. The job that made either has worked it out.
 */
BurinProfileDifference *burin_document_run_dup_difference(BurinDocumentRun *self);
/* Keeps the latest profile as the baseline of all later ones, or else forgets the baseline. */
void burin_document_run_keep_baseline(BurinDocumentRun *self, gboolean keeps);
/* Reads and keeps a profile that was exported as JSON. */
void burin_document_run_load_baseline(BurinDocumentRun *self, const char *path);
/* Whether the model differs from the one that the profile was made of. */
gboolean burin_document_run_is_profile_outdated(BurinDocumentRun *self);

/* Options by which measuring inside @job shows its progress and can be cancelled. */
BurinProfileOptions burin_job_make_profile_options(BurinJob *job);

/* "none", "time", "minimum", "maximum", "mean", "deviation", "zeros", "nans" or "infinities". */
const char *burin_document_run_get_colouring(BurinDocumentRun *self);
void burin_document_run_set_colouring(BurinDocumentRun *self, const char *colouring);
/* The largest figure that the colouring shows; NaN for "none". */
double burin_document_run_get_hottest(BurinDocumentRun *self);

G_END_DECLS
