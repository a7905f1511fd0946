/* The fields of a document, and what its files ask of each other. */
#pragma once

#include "document/burin-document-device.h"
#include "document/burin-journal.h"
#include "io/onnx/burin-file-stamp.h"

typedef struct {
  GArray *ids;
  char *scope;
  guint use_node;
  guint use_slot;
} BurinSelection;

typedef enum { BURIN_COPYING, BURIN_INFERRING, BURIN_CHECKING, BURIN_ANALYSED } BurinAnalysisStage;

struct _BurinDocument {
  GObject parent_instance;

  BurinModel *model;
  gboolean closed;
  GObject *run; /* made on first use, by burin-document-run.c */

  /* The file */
  char *path;
  char *title;
  gboolean read_only;
  BurinStorage storage;
  BurinBaseline baseline;
  BurinFileStamp *stamp;         /* as it was last read or saved; NULL without a path */
  BurinFileStamp *ignored_stamp; /* a later state, that the user does not want to hear of */
  BurinJournal *journal;
  BurinRecovery *partly_recovered; /* which gets its steps back unless they are saved */
  guint64 state_being_saved;       /* while a save runs */

  /* The analysis, and the snapshots that its two stages are of */
  BurinAnalysis *analysis;
  BurinModel *snapshot;
  BurinAnalysis *types;
  BurinModel *typed_snapshot;
  GHashTable *trial_sizes;
  BurinTarget *device; /* or NULL */
  BurinAnalysisStage stage;
  guint analysis_source;
  GCancellable *analysis_cancellable;

  /* The scopes */
  GHashTable *scopes; /* BurinGraph -> BurinScopes */
  guint64 scopes_revision;
  GPtrArray *groups; /* the arrangement's; replaced whole, as a thread may be reading them */
  gboolean awaits_scopes;
  gboolean is_searching_scopes;

  /* What the views share */
  GPtrArray *selections; /* BurinSelection: the way back, the current one, the way forward */
  guint current;
  GHashTable *selected;        /* the ids of the current one */
  gboolean is_scope_suspended; /* the selected one, until the scopes are found again */
  gboolean owes_reveal;        /* the same */
  GHashTable *marks;           /* layer -> BurinMarks */
  guint graph_on_view;
  gboolean has_folds_on_view;

  /* The arrangement */
  BurinArrangement *arrangement;
  char *stored_arrangement;  /* what its file held when it was last read or written */
  GError *arrangement_error; /* why that file cannot be read */
  guint n_arranged_ids;      /* the model's, when the arrangement last followed it */

  /* Two lanes of BurinJob, so that a save need not wait for a comparison. */
  GQueue own_jobs; /* edits, saves and reloads */
  GQueue side_jobs;
};

/* burin-document.c */

/* Takes a reference to both. The caller has set the stamp and the baseline. */
void burin_document_replace_model(BurinDocument *self, BurinModel *model, BurinAnalysis *analysis);
void burin_document_set_path(BurinDocument *self, const char *path);
void burin_document_update_journal(BurinDocument *self);
/* Whether even one pass over the model, with inference or a search for scopes, is too slow for the
 * main thread. */
gboolean burin_document_is_large(BurinDocument *self);

/* burin-document-analysis.c */

void burin_document_init_analysis(BurinDocument *self);
void burin_document_clear_analysis(BurinDocument *self);
/* @analysis is of the model as it is now. */
void burin_document_set_analysis(BurinDocument *self, BurinAnalysis *analysis);
void burin_document_start_analysis(BurinDocument *self);
void burin_document_cancel_analysis(BurinDocument *self);

/* burin-document-arrangement.c */

/* For a new model. @earlier is the one before it, if its edits have been made again; else NULL. */
void burin_document_attach_arrangement(BurinDocument *self, BurinModel *earlier);
/* After an edit. */
void burin_document_update_arrangement(BurinDocument *self);
/* After @saved has been written to the document's path. */
void burin_document_save_arrangement(BurinDocument *self, BurinModel *saved,
                                     gboolean is_other_file);

/* burin-document-scopes.c */

void burin_document_init_scopes(BurinDocument *self);
void burin_document_clear_scopes(BurinDocument *self);
/* After a change of the arrangement. */
void burin_document_update_groups(BurinDocument *self);
/* Starts the thread, if they are awaited and the snapshot is no longer being made. */
void burin_document_search_scopes(BurinDocument *self);

/* burin-document-selection.c */

void burin_document_reset_selection(BurinDocument *self);
void burin_document_prune_selection(BurinDocument *self);
/* Does what had to wait for the scopes. */
void burin_document_resume_selection(BurinDocument *self);

/* burin-document-jobs.c */

typedef enum { BURIN_JOB_SIDE, BURIN_JOB_EDIT, BURIN_JOB_SAVE, BURIN_JOB_RELOAD } BurinJobKind;

/* Apart from @work, these run on the main thread. An edit or a reload that is cancelled is done at
 * once, while its work may still be winding down, so with an error @done must leave that alone. */
typedef struct {
  BurinJobKind kind;
  /* Optional. It runs when the job's turn has come, and takes what the work needs. */
  void (*prepare)(BurinDocument *document, gpointer data);
  BurinJobFunc work;
  /* Optional. If the document has moved on so that the work no longer fits, the job starts over. */
  gboolean (*is_outdated)(BurinDocument *document, gpointer data);
  BurinJobDoneFunc done;
  GDestroyNotify free_data;
} BurinJobSteps;

void burin_document_add_job(BurinDocument *self, const char *label, const BurinJobSteps *steps,
                            gpointer data);
/* The latest job of that kind that is running or waiting, or NULL. */
BurinJob *burin_document_find_job(BurinDocument *self, BurinJobKind kind);
/* The latest edit whose data @equals @wanted, or NULL. */
BurinJob *burin_document_find_edit_job(BurinDocument *self, GEqualFunc equals,
                                       gconstpointer wanted);
gboolean burin_document_is_running(BurinDocument *self, BurinJobKind kind);
void burin_document_stop_job(BurinDocument *self, BurinJob *job);
void burin_document_stop_jobs(BurinDocument *self, BurinJobKind kind);
/* burin_job_set_progress() as a BurinEditProgressFunc. */
void burin_job_report_progress(double fraction, gpointer job);
