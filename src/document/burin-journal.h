/* Keeps a document's unsaved edits on disk, so that they can be offered back after a crash. A
 * thread of its own does the writing. burin-journal-folder.h has the format. */
#pragma once

#include "document/burin-recovery.h"

G_BEGIN_DECLS

/* The signal "failed" (text) comes on the main thread, when writing fails after it had worked. */
#define BURIN_TYPE_JOURNAL (burin_journal_get_type())
G_DECLARE_FINAL_TYPE(BurinJournal, burin_journal, BURIN, JOURNAL, GObject)

BurinJournal *burin_journal_new(void);
/* Replaces what is recorded, and takes @unsaved over; with NULL there is nothing to recover.
 * @path and @stamp, of the file that the edits apply to, are NULL for a model without one. */
void burin_journal_record(BurinJournal *self, const char *path, const char *stamp,
                          BurinUnsaved *unsaved);
/* Discards @recovery as soon as this journal has its edits on disk, or they are given up. */
void burin_journal_supersede(BurinJournal *self, BurinRecovery *recovery);
/* Waits until what was recorded is on disk. Returns whether it is. */
gboolean burin_journal_flush(BurinJournal *self);
/* For the saving thread, just before @state is put at @path in a file with one of @marks. A crash
 * before the next record then does not bring back edits that the file already has. */
void burin_journal_note_save(BurinJournal *self, const char *path, const char *const *marks,
                             guint64 state);
/* Deletes the files for good: the edits have been saved or given up. */
void burin_journal_close(BurinJournal *self);

G_END_DECLS
