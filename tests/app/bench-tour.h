/* Does all that the window offers to its model, for the watchdog to time. */
#pragma once

#include "app/shell/burin-window.h"

/* With @only, it leaves out the actions whose names match none of these patterns, such as "edit.*".
 */
void bench_tour(BurinWindow *window, const char *const *only);
