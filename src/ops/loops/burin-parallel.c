/* The pool's threads, which spin briefly between jobs, and each thread's scratch memory. */

#include "ops/loops/burin-parallel.h"

#include <sched.h>
#include <stdatomic.h>

#define MAX_THREADS 256
/* Below this many operations, handing work over costs more than it saves. */
#define MIN_SHARED_COST 24000
/* Nodes follow each other within microseconds, far sooner than a sleeping thread wakes. */
#define SPIN_MICROSECONDS 1500

static struct {
  GMutex owner; /* held by the one thread whose job the pool is doing */
  BurinRangeFunc func;
  gpointer data;
  GCancellable *cancellable;
  gint64 count;
  int n_parts;
  int n_workers;
  GMutex sleep_lock;
  GCond wake;
  /* Workers spin on the first counter and the owner on the last, so each has its own cache line. */
  _Alignas(64) atomic_int unclaimed;
  atomic_int n_helpers;
  atomic_int n_sleeping;
  _Alignas(64) atomic_int unfinished;
} pool;

static _Thread_local guint thread_limit;
static _Thread_local gboolean inside_job;
static _Thread_local GCancellable *thread_cancellable;

static void
relax(guint spins)
{
  if (spins % 256 == 255)
    sched_yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

/* The job's fields are read only after a claim, which keeps the job from ending. */
static void
run_parts(void)
{
  int left = atomic_load(&pool.unclaimed);
  while (left > 0) {
    if (!atomic_compare_exchange_weak(&pool.unclaimed, &left, left - 1))
      continue;
    gint64 part = pool.n_parts - left;
    gint64 share = pool.count / pool.n_parts;
    gint64 extra = pool.count % pool.n_parts;
    /* The first parts take one more item each, until the remainder is used up. */
    gint64 begin = part * share + MIN(part, extra);
    gint64 end = begin + share + (part < extra ? 1 : 0);
    thread_cancellable = pool.cancellable;
    pool.func(begin, end, pool.data);
    atomic_fetch_sub(&pool.unfinished, 1);
    left = atomic_load(&pool.unclaimed);
  }
}

static gboolean
has_work(int worker)
{
  return atomic_load(&pool.unclaimed) > 0 && worker < atomic_load(&pool.n_helpers);
}

static void
wait_for_work(int worker)
{
  gint64 deadline = g_get_monotonic_time() + SPIN_MICROSECONDS;
  for (guint spins = 0; !has_work(worker); spins++) {
    relax(spins);
    if (spins % 64 == 63 && g_get_monotonic_time() > deadline) {
      g_mutex_lock(&pool.sleep_lock);
      atomic_fetch_add(&pool.n_sleeping, 1);
      if (!has_work(worker))
        g_cond_wait(&pool.wake, &pool.sleep_lock);
      atomic_fetch_sub(&pool.n_sleeping, 1);
      g_mutex_unlock(&pool.sleep_lock);
      if (worker < atomic_load(&pool.n_helpers))
        return;
    }
  }
}

static gpointer
work(gpointer index)
{
  inside_job = TRUE;
  for (;;) {
    wait_for_work(GPOINTER_TO_INT(index));
    run_parts();
  }
  return NULL;
}

void
burin_parallel_set_threads(guint n_threads)
{
  thread_limit = MIN(n_threads, MAX_THREADS);
}

guint
burin_parallel_get_threads(void)
{
  static gsize n_cores;
  if (inside_job)
    return 1;
  if (g_once_init_enter(&n_cores)) {
    cpu_set_t allowed;
    gboolean known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    g_once_init_leave(&n_cores, known ? (guint)CPU_COUNT(&allowed) : g_get_num_processors());
  }
  return thread_limit ? thread_limit : MIN(n_cores, MAX_THREADS);
}

void
burin_parallel_set_cancellable(GCancellable *cancellable)
{
  thread_cancellable = cancellable;
}

gboolean
burin_parallel_is_cancelled(void)
{
  return g_cancellable_is_cancelled(thread_cancellable);
}

static void
start_workers(int wanted)
{
  for (; pool.n_workers < wanted; pool.n_workers++) {
    GThread *thread = g_thread_try_new("burin-kernel", work, GINT_TO_POINTER(pool.n_workers), NULL);
    if (thread == NULL)
      return;
    g_thread_unref(thread);
  }
}

void
burin_parallel_for(gint64 count, gint64 cost, BurinRangeFunc func, gpointer data)
{
  if (count <= 0)
    return;
  double shares = 2.0 * (double)count * (double)cost / MIN_SHARED_COST;
  int n_parts = shares < 2 ? 1 : (int)MIN(MIN(shares, count), burin_parallel_get_threads());
  if (n_parts == 1 || !g_mutex_trylock(&pool.owner)) {
    func(0, count, data);
    return;
  }

  int n_helpers = (int)burin_parallel_get_threads() - 1;
  start_workers(n_helpers);
  pool.func = func;
  pool.data = data;
  pool.cancellable = thread_cancellable;
  pool.count = count;
  pool.n_parts = n_parts;
  atomic_store(&pool.n_helpers, n_helpers);
  atomic_store(&pool.unfinished, n_parts);
  atomic_store(&pool.unclaimed, n_parts);
  if (atomic_load(&pool.n_sleeping) > 0) {
    g_mutex_lock(&pool.sleep_lock);
    g_cond_broadcast(&pool.wake);
    g_mutex_unlock(&pool.sleep_lock);
  }
  inside_job = TRUE;
  run_parts();
  inside_job = FALSE;
  for (guint spins = 0; atomic_load(&pool.unfinished) > 0; spins++)
    relax(spins);
  g_mutex_unlock(&pool.owner);
}

typedef struct {
  gpointer memory[BURIN_N_SCRATCH];
  gsize size[BURIN_N_SCRATCH];
} Scratch;

static void
scratch_free(gpointer data)
{
  Scratch *scratch = data;
  for (int slot = 0; slot < BURIN_N_SCRATCH; slot++)
    g_aligned_free(scratch->memory[slot]);
  g_free(scratch);
}

gpointer
burin_thread_scratch(BurinScratch slot, gsize size)
{
  static GPrivate key = G_PRIVATE_INIT(scratch_free);
  Scratch *scratch = g_private_get(&key);
  if (scratch == NULL) {
    scratch = g_new0(Scratch, 1);
    g_private_set(&key, scratch);
  }
  if (size >= scratch->size[slot]) {
    g_aligned_free(scratch->memory[slot]);
    scratch->memory[slot] = g_aligned_alloc(size / 64 + 1, 64, 64);
    scratch->size[slot] = size + 1;
  }
  return scratch->memory[slot];
}
