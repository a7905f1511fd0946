/* Times the main loop from each poll to the next, which is how long an event may have to wait. */
#include "bench-watchdog.h"

#include <string.h>
#include <time.h>

#define STALL_MS 100

static char *activity;
static gint64 turn_start, turn_start_used, turn_start_queued;
static double longest_turn;

gint64
bench_get_thread_time(void)
{
  struct timespec time;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* How long this thread has waited for a processor, in µs; 0 if the kernel does not tell. That shows
 * which stalls are the fault of a busy machine. */
static gint64
get_queued_time(void)
{
  g_autofree char *text = NULL;

  if (!g_file_get_contents("/proc/thread-self/schedstat", &text, NULL, NULL) || !strchr(text, ' '))
    return 0;
  return g_ascii_strtoll(strchr(text, ' '), NULL, 10) / 1000;
}

static void
begin_turn(void)
{
  turn_start_queued = get_queued_time();
  turn_start = g_get_monotonic_time();
  turn_start_used = bench_get_thread_time();
}

static void
end_turn(void)
{
  double wall = (g_get_monotonic_time() - turn_start) / 1000.0;

  longest_turn = MAX(longest_turn, wall);
  if (wall > STALL_MS)
    g_print("stall %.3f %.0f %.0f %.0f %s\n", turn_start / 1e6, wall,
            (bench_get_thread_time() - turn_start_used) / 1000.0,
            (get_queued_time() - turn_start_queued) / 1000.0, activity);
}

static int
poll_between_turns(GPollFD *fds, guint n_fds, int timeout)
{
  end_turn();

  int n_ready = g_poll(fds, n_fds, timeout);

  begin_turn();
  return n_ready;
}

void
bench_watchdog_start(void)
{
  g_main_context_set_poll_func(NULL, poll_between_turns);
  begin_turn();
}

void
bench_watchdog_set_activity(const char *format, ...)
{
  va_list arguments;

  g_free(activity);
  va_start(arguments, format);
  activity = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

double
bench_watchdog_get_longest_turn(void)
{
  return longest_turn;
}
