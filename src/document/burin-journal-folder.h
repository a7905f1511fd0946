/* Where journals lie, and their format, which the writer and the reader share.
 *
 *   ID.journal        lines of quoted words, as below
 *   ID.journal.lock   held by the program that owns the journal
 *   ID.journal.d/N/   a model that the journal needs: what an edit read, a patch, or a start
 *   ID.journal.saved  written just before a save replaces the model file
 *   ID.journal.taken  how many of the first steps a partial recovery has taken over
 *
 * After the format line come "path FILE" and "stamp MARKS" for the model's file, "start N" if the
 * steps start from a kept model instead, and each "step SCRIPT STATE [TARGETS]", followed by an
 * "import KEY N [MARK]" for each file that it read. Format 1 had "base FILE" in place of "start",
 * no states and no imports.
 *
 * The .saved file has lines "saved STAMP FILE MARK STATE". If the journal still has STAMP and FILE
 * has MARK, the program stopped between saving and renewing its journal, and the steps up to STATE
 * are in FILE already. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define BURIN_JOURNAL_FORMAT_LINE "burin-journal 2\n"
#define BURIN_JOURNAL_FORMAT_1_LINE "burin-journal 1\n"
#define BURIN_JOURNAL_SUFFIX ".journal"

char *burin_journal_folder_dup(void);
/* In the rest, @file is the path of an ID.journal. */
char *burin_journal_dup_kept_folder(const char *file, guint number);
char *burin_journal_dup_kept_model(const char *file, guint number);
char *burin_journal_dup_save_note(const char *file);
char *burin_journal_dup_taken_note(const char *file);
/* The descriptor that holds the lock, or -1. */
int burin_journal_take_lock(const char *file);
/* Removes the journal and all that belongs to it, and closes @lock. */
void burin_journal_remove(const char *file, int lock);

G_END_DECLS
