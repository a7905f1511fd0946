/* Keeps a document's unsaved edits on disk, so that they can be offered back after a crash. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct _BurinJournal BurinJournal;

/* Follows @model, which has just been loaded from or saved to @path (NULL for a new model), and
 * rewrites the journal after each change. After a save, free it and make another. */
BurinJournal *burin_journal_new(BurinModel *model, const char *path);
/* Deletes the file: the edits have been saved or given up. */
void burin_journal_free(BurinJournal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinJournal, burin_journal_free)
/* Why the last change could not be recorded, or NULL. */
const GError *burin_journal_get_error(BurinJournal *self);

typedef struct {
  char *file;  /* the journal itself */
  char *path;  /* of the model; NULL if it was never saved */
  char *base;  /* the model to load before replaying: @path, a copy kept aside, or NULL for new */
  GStrv steps; /* the scripts */
  gboolean model_changed; /* @base is no longer as it was when the edits were made */
} BurinRecovery;

/* Of BurinRecovery *: the journals that no running program holds, newest first. */
GPtrArray *burin_recoveries_dup(void);
/* Replays each step as a step of the history. At one that fails, those before it stay. */
gboolean burin_recovery_replay(const BurinRecovery *self, BurinModel *model, GError **error);
void burin_recovery_discard(const BurinRecovery *self);

G_END_DECLS
