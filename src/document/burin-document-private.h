#pragma once

#include "document/burin-document.h"

typedef struct {
  GArray *ids;
  char *scope;
  guint use_node, use_slot;
} BurinSelection;

struct _BurinDocument {
  GObject parent_instance;

  BurinModel *model;
  char *path;
  char *title;
  gboolean read_only;
  BurinJournal *journal;
  gboolean journal_failed;
  BurinFileStamp *stamp;
  BurinStorage storage;

  BurinAnalysis *analysis, *types;
  BurinModel *snapshot, *typed_snapshot;
  GHashTable *trial_sizes;
  enum { BURIN_INFERRING, BURIN_CHECKING, BURIN_ANALYSED } stage;
  guint analysis_source;
  GCancellable *cancellable;
  GHashTable *scopes; /* BurinGraph -> BurinScopes */
  guint64 scopes_revision;

  GPtrArray *selections; /* BurinSelection: the way back, the current one, the way forward */
  guint current;
  GHashTable *selected; /* the ids of the current one */
  GHashTable *marks;    /* layer -> BurinMarks */

  GObject *run; /* made on first use, by burin-document-run.c */
  guint graph_on_view;

  GQueue jobs;
  gboolean closed;
};

/* Takes over both references. */
void burin_document_replace_model(BurinDocument *self, BurinModel *model, BurinAnalysis *analysis);
void burin_document_set_path(BurinDocument *self, const char *path);

void burin_document_reset_selection(BurinDocument *self);
void burin_document_prune_selection(BurinDocument *self);
