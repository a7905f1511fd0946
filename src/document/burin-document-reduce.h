/* Reducing a document's model, as a job. */
#pragma once

#include "compare/burin-deviation.h"
#include "document/burin-document.h"
#include "run/runtimes/burin-runtime-choice.h"

G_BEGIN_DECLS

/* @is_written tells whether @report is of a part that is now at @path, or of why there is none. */
typedef void (*BurinReducedFunc)(BurinDocument *document, const char *path, gboolean is_written,
                                 const char *report, gpointer data);

/* On the inputs of the document's run: the smallest part that fails on @first, or that differs on
 * @second, which may be NULL. Cancelling the job writes the best so far. @done is not called if
 * there is none yet, or if the document has been closed. */
void burin_document_reduce(BurinDocument *self, const char *path, const BurinRuntimeChoice *first,
                           const BurinRuntimeChoice *second, BurinTolerance tolerance,
                           BurinReducedFunc done, gpointer data, GDestroyNotify free_data);

G_END_DECLS
