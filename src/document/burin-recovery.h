/* The journals that a stopped program has left behind. */
#pragma once

#include "document/burin-unsaved.h"

G_BEGIN_DECLS

/* It holds the journal's lock, so that no other program offers the same edits. */
typedef struct _BurinRecovery BurinRecovery;

BurinRecovery *burin_recovery_ref(BurinRecovery *self);
void burin_recovery_unref(BurinRecovery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRecovery, burin_recovery_unref)

/* Of BurinRecovery: the journals that no running program holds, newest first. Files that belong to
 * no journal are removed on the way. */
GPtrArray *burin_recoveries_dup(void);

typedef enum {
  BURIN_RECOVERY_FILE_SAME, /* or the edits need no file */
  BURIN_RECOVERY_FILE_CHANGED,
  BURIN_RECOVERY_FILE_MISSING,
} BurinRecoveryFileState;

/* The model's file; NULL if it was never saved. */
const char *burin_recovery_get_path(BurinRecovery *self);
/* For a model that has been moved. */
void burin_recovery_set_path(BurinRecovery *self, const char *path);
/* How that file compares with the one that the edits were made on. */
BurinRecoveryFileState burin_recovery_check_file(BurinRecovery *self);
/* Reads the steps and the models that they need, on any thread. */
BurinUnsaved *burin_recovery_read(BurinRecovery *self, GCancellable *cancellable, GError **error);
/* The first @n_steps of those that were read belong to a document now, and are not to be offered a
 * second time. 0 gives them back. */
void burin_recovery_set_taken(BurinRecovery *self, guint n_steps);
void burin_recovery_discard(BurinRecovery *self);

G_END_DECLS
