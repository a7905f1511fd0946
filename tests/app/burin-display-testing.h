/* Where window tests differ between X11 and Wayland. xdotool works both, as the compositor of
 * build-aux/with-compositor takes its input from an X server. */
#pragma once

#include "burin-app-testing.h"

gboolean burin_test_is_wayland(void);
/* Fails unless GDK uses the backend that BURIN_TEST_BACKEND names, or X11 if that is not set. */
void burin_test_assert_backend(void);
/* Until all events that the input and the requests so far have caused are in GDK's queue. */
void burin_test_sync_display(void);
/* Puts the pointer at this pixel of @surface; then settles. */
void burin_test_move_pointer(BurinFixture *fixture, GdkSurface *surface, int x, int y);
