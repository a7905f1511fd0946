/* The one pool of threads that all kernels share, matrix products included. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef void (*BurinRangeFunc)(gint64 begin, gint64 end, gpointer data);

/* Limits the work that the calling thread starts; 0 means one thread per core. */
void burin_parallel_set_threads(guint n_threads);
guint burin_parallel_get_threads(void);

/* Calls `func` on ranges that cover [0, count). `cost` is the rough number of simple operations
 * per item: small jobs, and jobs started from within a job, stay on the calling thread. */
void burin_parallel_for(gint64 count, gint64 cost, BurinRangeFunc func, gpointer data);

/* Lets long loops over numbers stop early, in jobs that the calling thread starts. What they were
 * to write is then undefined. */
void burin_parallel_set_cancellable(GCancellable *cancellable);
gboolean burin_parallel_is_cancelled(void);

/* Aligned working memory of the calling thread, valid until its next request for the same slot.
 * Callers keep `size` bounded by tiling. */
typedef enum { BURIN_SCRATCH_TILE, BURIN_SCRATCH_PRODUCT, BURIN_N_SCRATCH } BurinScratch;
gpointer burin_thread_scratch(BurinScratch slot, gsize size);

G_END_DECLS
