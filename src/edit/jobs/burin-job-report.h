/* How a whole job tells what it has changed. */
#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

/* "NAME (OP): @text" for a node, and "NAME: @text" for a value. */
char *burin_job_dup_about(gpointer object, const char *text);
/* Adds such a line to @changes, which is from burin_pass_changes_new(). */
void burin_job_note(GPtrArray *changes, gpointer object, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Moves @changes to the watcher. One that keeps no list of changes gets them as notices. */
void burin_job_hand_over(GPtrArray *changes, const BurinPassWatcher *watcher);

G_END_DECLS
