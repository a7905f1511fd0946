/* What the parts of a document's run share. */
#pragma once

#include "document/burin-document-run.h"

G_BEGIN_DECLS

struct _BurinDocumentRun {
  GObject parent_instance;

  BurinDocument *document; /* owns this */
  BurinDebugger *debugger;
  BurinRuntimeChoice *runtime;
  gsize budget;
  gboolean has_budget;
  gboolean is_following;
  gboolean is_closed;

  BurinProfile *profile;
  gboolean shows_prompt;
  guint64 profiled_state; /* of the model */
  BurinProfile *baseline;
  gboolean keeps_baseline;            /* if not, it is the profile before the latest */
  BurinProfileDifference *difference; /* as the latest job expected it to be wanted; or NULL */
  const char *colouring;              /* interned */
  double hottest;
};

/* Renews the marks, and emits "changed". */
void burin_document_run_announce_change(BurinDocumentRun *self);
/* It becomes the baseline, unless one is kept. */
void burin_document_run_retire_profile(BurinDocumentRun *self);

G_END_DECLS
