/* Tells ThreadSanitizer how GLib orders the work of threads.
 *
 * The system's GLib is not instrumented and locks with futexes, so the sanitizer sees none of its
 * ordering, and would report all data that passes through it as raced. This file defines GLib's
 * functions again. Each one calls the real one, with a "release" before it hands something over and
 * an "acquire" after it takes something on. GIO and GObject call these too, which covers GTask and
 * GWeakRef. Calls within libglib itself do not come here.
 *
 * A false report after a new use of GLib means that a function is missing below. */

#include <dlfcn.h>
#include <gio/gio.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

/* Looking twice gives the same answer, so threads may race here. */
__attribute__((no_sanitize_thread, noinline)) static void *
find_real(void **cache, const char *name)
{
  if (*cache == NULL)
    *cache = dlsym(RTLD_NEXT, name);
  return *cache;
}

#define REAL(name)                                                                                 \
  ({                                                                                               \
    static void *cache;                                                                            \
    (__typeof__(&name))find_real(&cache, #name);                                                   \
  })

/* The sanitizer asks for these two by name. */
const char *__tsan_default_options(void);
const char *__tsan_default_suppressions(void);

const char *
__tsan_default_options(void)
{
  return "halt_on_error=1";
}

/* These hide no access of Burin's code, only libglib's own calls of malloc(), memcpy() and the
 * like, which it makes under locks that cannot be seen. */
const char *
__tsan_default_suppressions(void)
{
  return "called_from_lib:libglib-2.0.so\n";
}

/* Locks. */

#define DEFINE_LOCK(Type, lock, trylock, unlock)                                                   \
  void lock(Type *mutex)                                                                           \
  {                                                                                                \
    REAL(lock)(mutex);                                                                             \
    __tsan_acquire(mutex);                                                                         \
  }                                                                                                \
  gboolean trylock(Type *mutex)                                                                    \
  {                                                                                                \
    gboolean locked = REAL(trylock)(mutex);                                                        \
    if (locked)                                                                                    \
      __tsan_acquire(mutex);                                                                       \
    return locked;                                                                                 \
  }                                                                                                \
  void unlock(Type *mutex)                                                                         \
  {                                                                                                \
    __tsan_release(mutex);                                                                         \
    REAL(unlock)(mutex);                                                                           \
  }

DEFINE_LOCK(GMutex, g_mutex_lock, g_mutex_trylock, g_mutex_unlock)
DEFINE_LOCK(GRecMutex, g_rec_mutex_lock, g_rec_mutex_trylock, g_rec_mutex_unlock)
DEFINE_LOCK(GRWLock, g_rw_lock_reader_lock, g_rw_lock_reader_trylock, g_rw_lock_reader_unlock)
DEFINE_LOCK(GRWLock, g_rw_lock_writer_lock, g_rw_lock_writer_trylock, g_rw_lock_writer_unlock)

void
g_cond_wait(GCond *cond, GMutex *mutex)
{
  __tsan_release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean
g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release(mutex);
  gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

/* The macros of these names have a fast path that is compiled into our code, where it is seen. */
#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter(volatile void *location)
{
  gboolean is_first = REAL(g_once_init_enter)(location);
  __tsan_acquire((void *)location);
  return is_first;
}

void
g_once_init_leave(volatile void *location, gsize result)
{
  __tsan_release((void *)location);
  REAL(g_once_init_leave)(location, result);
}

/* Queues and pools. */

void
g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
  __tsan_release(queue);
  REAL(g_async_queue_push)(queue, data);
}

static gpointer
received(GAsyncQueue *queue, gpointer data)
{
  if (data != NULL)
    __tsan_acquire(queue);
  return data;
}

gpointer
g_async_queue_pop(GAsyncQueue *queue)
{
  return received(queue, REAL(g_async_queue_pop)(queue));
}

gpointer
g_async_queue_try_pop(GAsyncQueue *queue)
{
  return received(queue, REAL(g_async_queue_try_pop)(queue));
}

gpointer
g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
  return received(queue, REAL(g_async_queue_timeout_pop)(queue, timeout));
}

/* It stands in for a pool's user data. It is never freed, since jobs may outlive their pool. */
typedef struct {
  GFunc func;
  gpointer user_data;
} PoolWork;

static void
run_pool_job(gpointer job, gpointer data)
{
  PoolWork *work = data;
  __tsan_acquire(work);
  work->func(job, work->user_data);
  __tsan_release(work);
}

GThreadPool *
g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                  GError **error)
{
  PoolWork *work = g_new(PoolWork, 1);
  *work = (PoolWork){.func = func, .user_data = user_data};
  return REAL(g_thread_pool_new)(run_pool_job, work, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release(pool->user_data);
  return REAL(g_thread_pool_push)(pool, data, error);
}

void
g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait)
{
  PoolWork *work = pool->user_data;
  REAL(g_thread_pool_free)(pool, immediate, wait);
  if (wait)
    __tsan_acquire(work);
}

/* The main loop. Adding a source and dispatching one both take the context's lock, for which this
 * variable stands. */

static char main_loop;
static GSourceFuncs real_idle;
static GSourceFuncs real_timeout;

static gboolean
dispatch(GSource *source, GSourceFunc callback, gpointer data)
{
  __tsan_acquire(&main_loop);
  const GSourceFuncs *real = source->source_funcs == &g_idle_funcs ? &real_idle : &real_timeout;
  return real->dispatch(source, callback, data);
}

__attribute__((constructor)) static void
watch_dispatching(void)
{
  real_idle = g_idle_funcs;
  real_timeout = g_timeout_funcs;
  g_idle_funcs.dispatch = dispatch;
  g_timeout_funcs.dispatch = dispatch;
}

#define DEFINE_ADDER(Result, name, parameters, arguments)                                          \
  Result name parameters                                                                           \
  {                                                                                                \
    __tsan_release(&main_loop);                                                                    \
    return REAL(name) arguments;                                                                   \
  }

/* clang-format off */
DEFINE_ADDER(guint, g_source_attach, (GSource *source, GMainContext *context), (source, context))
DEFINE_ADDER(guint, g_idle_add, (GSourceFunc function, gpointer data), (function, data))
DEFINE_ADDER(guint, g_idle_add_once, (GSourceOnceFunc function, gpointer data), (function, data))
DEFINE_ADDER(guint, g_idle_add_full,
             (gint priority, GSourceFunc function, gpointer data, GDestroyNotify notify),
             (priority, function, data, notify))
DEFINE_ADDER(guint, g_timeout_add, (guint interval, GSourceFunc function, gpointer data),
             (interval, function, data))
DEFINE_ADDER(guint, g_timeout_add_once, (guint interval, GSourceOnceFunc function, gpointer data),
             (interval, function, data))
DEFINE_ADDER(guint, g_timeout_add_full,
             (gint priority, guint interval, GSourceFunc function, gpointer data,
              GDestroyNotify notify),
             (priority, interval, function, data, notify))
DEFINE_ADDER(void, g_main_context_invoke,
             (GMainContext *context, GSourceFunc function, gpointer data),
             (context, function, data))
DEFINE_ADDER(void, g_main_context_invoke_full,
             (GMainContext *context, gint priority, GSourceFunc function, gpointer data,
              GDestroyNotify notify),
             (context, priority, function, data, notify))
/* clang-format on */

/* Cancelling. */

void
g_cancellable_cancel(GCancellable *cancellable)
{
  if (cancellable != NULL)
    __tsan_release(cancellable);
  REAL(g_cancellable_cancel)(cancellable);
}

gboolean
g_cancellable_is_cancelled(GCancellable *cancellable)
{
  gboolean cancelled = REAL(g_cancellable_is_cancelled)(cancellable);
  if (cancelled)
    __tsan_acquire(cancellable);
  return cancelled;
}

gboolean
g_cancellable_set_error_if_cancelled(GCancellable *cancellable, GError **error)
{
  return g_cancellable_is_cancelled(cancellable) &&
         REAL(g_cancellable_set_error_if_cancelled)(cancellable, error);
}

/* Reference counts. Whoever drops the last reference must come after all who dropped one before,
 * but the freeing happens inside the real function, too late to acquire. So threads take turns at
 * dropping references to one object, and each acquires as its turn begins. */

gboolean
g_atomic_ref_count_dec(gatomicrefcount *count)
{
  __tsan_release(count);
  gboolean is_last = REAL(g_atomic_ref_count_dec)(count);
  if (is_last)
    __tsan_acquire(count);
  return is_last;
}

typedef struct Turn {
  gpointer object;
  pthread_t thread;
  struct Turn *next;
} Turn;

/* Locked behind the sanitizer's back, or it would order all threads that drop any reference. */
static GMutex turns_lock;
static Turn *turns;

__attribute__((no_sanitize_thread, noinline)) static gboolean
try_begin_turn(Turn *turn)
{
  gboolean is_free = TRUE;
  REAL(g_mutex_lock)(&turns_lock);
  for (Turn *other = turns; other != NULL; other = other->next)
    if (other->object == turn->object && other->thread != turn->thread)
      is_free = FALSE;
  if (is_free) {
    turn->next = turns;
    turns = turn;
  }
  REAL(g_mutex_unlock)(&turns_lock);
  return is_free;
}

static void
begin_turn(Turn *turn, gpointer object)
{
  *turn = (Turn){.object = object, .thread = pthread_self()};
  while (!try_begin_turn(turn))
    g_thread_yield();
  if (object != NULL) {
    __tsan_acquire(object);
    __tsan_release(object);
  }
}

__attribute__((no_sanitize_thread, noinline)) static void
end_turn(Turn *turn)
{
  REAL(g_mutex_lock)(&turns_lock);
  Turn **link = &turns;
  while (*link != turn)
    link = &(*link)->next;
  *link = turn->next;
  REAL(g_mutex_unlock)(&turns_lock);
}

#define DEFINE_UNREF(Type, name)                                                                   \
  void name(Type *object)                                                                          \
  {                                                                                                \
    Turn turn;                                                                                     \
    begin_turn(&turn, object);                                                                     \
    REAL(name)(object);                                                                            \
    end_turn(&turn);                                                                               \
  }

DEFINE_UNREF(void, g_object_unref)
DEFINE_UNREF(GBytes, g_bytes_unref)
DEFINE_UNREF(GArray, g_array_unref)
DEFINE_UNREF(GByteArray, g_byte_array_unref)
DEFINE_UNREF(GPtrArray, g_ptr_array_unref)
DEFINE_UNREF(GHashTable, g_hash_table_unref)
DEFINE_UNREF(void, g_atomic_rc_box_release)

void
g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
  Turn turn;
  begin_turn(&turn, mem_block);
  REAL(g_atomic_rc_box_release_full)(mem_block, clear_func);
  end_turn(&turn);
}
