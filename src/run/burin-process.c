/* Tunes the allocator, OpenBLAS and the limits of the process for running large models. Nothing
 * else belongs in this file, so that the linker leaves all of it out of the library. */

#include "run/burin-process.h"

#include "ops/loops/burin-blas-threads.h"
#include "run/burin-runner.h"

#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>

#define MAX_UNUSED_HEAP_BYTES (256 << 20)

#ifdef __GLIBC__
static void
trim_heap(void)
{
  malloc_trim(0);
}
#endif

/* Otherwise freed activations go back to the system, and every run faults them in again. */
static void
keep_memory_between_runs(void)
{
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, BURIN_MAX_RECYCLED_BYTES);
  mallopt(M_TRIM_THRESHOLD, MAX_UNUSED_HEAP_BYTES);
  burin_set_after_large_run(trim_heap);
#endif
}

/* glibc would put off merging small freed blocks. What a thread has freed of a large model would
 * then be merged all at once, by whichever thread next needs a large block, and that may be the
 * main one. */
static void
merge_freed_memory_at_once(void)
{
#ifdef __GLIBC__
  mallopt(M_MXFAST, 0);
#endif
}

/* A model holds each of its data files open, and may have one for every weight. */
static void
allow_many_open_files(void)
{
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void
burin_tune_process(void)
{
  keep_memory_between_runs();
  merge_freed_memory_at_once();
  allow_many_open_files();
  burin_blas_use_one_thread();
  /* A limit on file sizes is then a failed write, like a full disk. */
  signal(SIGXFSZ, SIG_IGN);
}
