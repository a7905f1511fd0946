/* Tests the build under ThreadSanitizer itself: it must be silent about data that GLib hands from
 * thread to thread, and must still report a race in Burin's code. */

#include "run/burin-runner.h"

#include <stdatomic.h>

#define N_ROUNDS 200

/* Relaxed atomics make threads meet without ordering them in the sanitizer's eyes. */
static void
meet(atomic_int *n_arrived)
{
  atomic_fetch_add_explicit(n_arrived, 1, memory_order_relaxed);
  while (atomic_load_explicit(n_arrived, memory_order_relaxed) < 2)
    g_thread_yield();
}

static void
wait_for(const int *count, int wanted)
{
  while (*count < wanted)
    g_main_context_iteration(NULL, TRUE);
}

static void
count_task(GObject *source, GAsyncResult *result, gpointer count)
{
  g_assert_true(g_task_propagate_boolean(G_TASK(result), NULL));
  ++*(int *)count;
}

static void
start_task(GTaskThreadFunc func, gpointer data, int *count)
{
  g_autoptr(GTask) task = g_task_new(NULL, NULL, count_task, count);
  g_task_set_task_data(task, data, NULL);
  g_task_run_in_thread(task, func);
}

static void
add_one_in_task(GTask *task, gpointer source, gpointer count, GCancellable *cancellable)
{
  ++*(int *)count;
  g_task_return_boolean(task, TRUE);
}

static void
test_task(void)
{
  int n_done = 0;
  int count = 0;
  for (int i = 1; i <= N_ROUNDS; i++) {
    count++;
    start_task(add_one_in_task, &count, &n_done);
    wait_for(&n_done, i);
  }
  g_assert_cmpint(count, ==, 2 * N_ROUNDS);
}

typedef struct {
  int n_sent;
  int n_received;
  int values[N_ROUNDS];
} Relay;

static gboolean
receive(gpointer data)
{
  Relay *relay = data;
  g_assert_cmpint(relay->values[relay->n_received++], ==, 2);
  return G_SOURCE_REMOVE;
}

static void
pass_on(gpointer value, gpointer data)
{
  Relay *relay = data;
  ++*(int *)value;
  g_main_context_invoke(NULL, receive, relay);
  relay->n_sent++;
}

static void
test_pool_and_main_loop(void)
{
  Relay relay = {0};
  g_assert_true(g_main_context_acquire(NULL));
  GThreadPool *pool = g_thread_pool_new(pass_on, &relay, 1, FALSE, NULL);
  for (int i = 0; i < N_ROUNDS; i++) {
    relay.values[i] = 1;
    g_thread_pool_push(pool, &relay.values[i], NULL);
  }
  wait_for(&relay.n_received, N_ROUNDS);
  g_thread_pool_free(pool, FALSE, TRUE);
  g_main_context_release(NULL);
  g_assert_cmpint(relay.n_sent, ==, N_ROUNDS);
}

/* Two threads read each number, and whichever lets go last overwrites it. */
typedef struct {
  atomic_int n_arrived;
  int numbers[2];
  GObject *object;
  GWeakRef weak;
  GBytes *bytes;
  int *box;
} Shared;

static void
overwrite(gpointer number)
{
  *(int *)number = -1;
}

static gpointer
read_and_let_go(gpointer data)
{
  Shared *shared = data;
  g_autoptr(GObject) object = g_weak_ref_get(&shared->weak);
  meet(&shared->n_arrived);
  g_assert_cmpint(*shared->box, ==, 0);
  g_atomic_rc_box_release_full(shared->box, overwrite);
  g_assert_cmpint(shared->numbers[0], ==, 0);
  g_bytes_unref(shared->bytes);
  g_assert_cmpint(shared->numbers[1], ==, 0);
  g_object_unref(shared->object);
  return NULL;
}

static void
test_reference_counts(void)
{
  for (int i = 0; i < N_ROUNDS; i++) {
    Shared shared = {.object = g_object_new(G_TYPE_OBJECT, NULL), .box = g_atomic_rc_box_new0(int)};
    shared.bytes = g_bytes_new_with_free_func("", 1, overwrite, &shared.numbers[0]);
    g_object_set_data_full(shared.object, "number", &shared.numbers[1], overwrite);
    g_weak_ref_init(&shared.weak, shared.object);
    g_object_ref(shared.object);
    g_bytes_ref(shared.bytes);
    g_atomic_rc_box_acquire(shared.box);
    GThread *other = g_thread_new("other", read_and_let_go, &shared);
    read_and_let_go(&shared);
    g_thread_join(other);
    g_assert_cmpint(shared.numbers[0], ==, -1);
    g_assert_cmpint(shared.numbers[1], ==, -1);
    g_assert_null(g_weak_ref_get(&shared.weak));
    g_weak_ref_clear(&shared.weak);
  }
}

static int reason;

static gpointer
cancel_with_reason(gpointer cancellable)
{
  reason = 1;
  g_cancellable_cancel(cancellable);
  return NULL;
}

static void
test_cancellable(void)
{
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  GThread *other = g_thread_new("other", cancel_with_reason, cancellable);
  while (!g_cancellable_is_cancelled(cancellable))
    g_thread_yield();
  g_assert_cmpint(reason, ==, 1);
  g_thread_join(other);
}

/* The mistake: a runner is for one thread at a time. */
static void
misuse_runner(GTask *task, gpointer source, gpointer runner, GCancellable *cancellable)
{
  static atomic_int n_before;
  static atomic_int n_after;
  meet(&n_before);
  for (guint i = 0; i < 100000; i++)
    burin_runner_set_threads(runner, i);
  meet(&n_after);
  g_task_return_boolean(task, TRUE);
}

static void
test_race_is_reported(void)
{
  if (g_test_subprocess()) {
    g_autoptr(BurinModel) model = burin_model_new();
    g_autoptr(BurinRunner) runner = burin_runner_new(model);
    int n_done = 0;
    start_task(misuse_runner, runner, &n_done);
    start_task(misuse_runner, runner, &n_done);
    wait_for(&n_done, 2);
    return;
  }
  g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed();
  g_test_trap_assert_stderr("*ThreadSanitizer: data race*burin_runner_set_threads*");
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sanitizer/race-is-reported", test_race_is_reported);
  g_test_add_func("/sanitizer/task", test_task);
  g_test_add_func("/sanitizer/pool-and-main-loop", test_pool_and_main_loop);
  g_test_add_func("/sanitizer/reference-counts", test_reference_counts);
  g_test_add_func("/sanitizer/cancellable", test_cancellable);
  return g_test_run();
}
