/* Reports each turn of the main loop that keeps the window from answering for over 100 ms. */
#pragma once

#include <glib.h>

/* From now on, each such turn is printed as "stall START_S WALL_MS RUNNING_MS QUEUED_MS ACTIVITY".
 * The start is on the monotonic clock, as `perf record -k mono` and `perf report --time` have it.
 */
void bench_watchdog_start(void);
/* Names what the turns from now on belong to. */
void bench_watchdog_set_activity(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* In ms, stall or not. */
double bench_watchdog_get_longest_turn(void);
/* The processor time of the calling thread, in µs. */
gint64 bench_get_thread_time(void);
