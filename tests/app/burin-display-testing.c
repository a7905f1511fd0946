/* Waits for the display server, and aims the pointer, under X11 and under Wayland. */
#include "burin-display-testing.h"

#include <math.h>

/* Less than the height of any window. */
#define PROBE_SPACING 80
#define MAX_STEPS 10

/* By the name of a type, as GTK's headers for a backend would bring in those of its libraries. */
gboolean
burin_test_is_wayland(void)
{
  return g_str_equal(G_OBJECT_TYPE_NAME(gdk_display_get_default()), "GdkWaylandDisplay");
}

void
burin_test_assert_backend(void)
{
  const char *wanted = g_getenv("BURIN_TEST_BACKEND");

  g_assert_cmpstr(burin_test_is_wayland() ? "wayland" : "x11", ==, wanted != NULL ? wanted : "x11");
}

void
burin_test_sync_display(void)
{
  gdk_display_sync(gdk_display_get_default());
  /* In one turn of its loop, the compositor may answer us first and read its input after that. */
  if (burin_test_is_wayland())
    gdk_display_sync(gdk_display_get_default());
}

static GdkSurface *
translate_to_toplevel(GdkSurface *surface, double *x, double *y)
{
  for (; GDK_IS_POPUP(surface); surface = gdk_popup_get_parent(GDK_POPUP(surface))) {
    *x += gdk_popup_get_position_x(GDK_POPUP(surface));
    *y += gdk_popup_get_position_y(GDK_POPUP(surface));
  }
  return surface;
}

/* FALSE unless the pointer is over @toplevel or one of its popups. */
static gboolean
locate_pointer(GdkSurface *toplevel, double *x, double *y)
{
  GdkDevice *pointer =
      gdk_seat_get_pointer(gdk_display_get_default_seat(gdk_display_get_default()));

  return translate_to_toplevel(gdk_device_get_surface_at_position(pointer, x, y), x, y) == toplevel;
}

/* Tries the points of a grid in turn, from the middle of the screen on. */
static void
probe(BurinFixture *fixture, int attempt)
{
  g_autoptr(GdkMonitor) monitor =
      g_list_model_get_item(gdk_display_get_monitors(gdk_display_get_default()), 0);
  GdkRectangle screen;

  gdk_monitor_get_geometry(monitor, &screen);

  int columns = screen.width / PROBE_SPACING, rows = screen.height / PROBE_SPACING;

  if (attempt >= columns * rows)
    g_error("the place to point at is covered, or off the screen");
  burin_test_input(fixture, "mousemove %d %d",
                   (columns / 2 + attempt / rows) % columns * PROBE_SPACING,
                   (rows / 2 + attempt) % rows * PROBE_SPACING);
}

/* Weston adds up the pointer's movements, and at times starts out half a screen from where the
 * display has it. From corner to corner, the edges bring the two together. */
static void
align_pointers(BurinFixture *fixture)
{
  static gboolean are_aligned = FALSE;

  if (are_aligned)
    return;
  are_aligned = TRUE;
  burin_test_input(fixture, "mousemove 0 0");
  burin_test_input(fixture, "mousemove 9999 9999");
  burin_test_input(fixture, "mousemove 0 0");
}

/* Wayland tells a client where the pointer is in its windows, and never where those are. */
static void
steer_pointer(BurinFixture *fixture, GdkSurface *surface, double x, double y)
{
  GdkSurface *toplevel = translate_to_toplevel(surface, &x, &y);
  double now_x = 0, now_y = 0;

  align_pointers(fixture);
  /* The compositor may move or restack a window meanwhile, so one step need not be enough. */
  for (int attempt = 0, n_steps = 0;;) {
    gboolean is_over = locate_pointer(toplevel, &now_x, &now_y);

    if (is_over && n_steps > 0 && hypot(x - now_x, y - now_y) < 1)
      return;
    if (!is_over)
      probe(fixture, attempt++);
    else if (n_steps++ < MAX_STEPS)
      burin_test_input(fixture, "mousemove_relative -- %ld %ld", lround(x - now_x),
                       lround(y - now_y));
    else
      g_error("the pointer cannot reach %g, %g, and is at %g, %g", x, y, now_x, now_y);
  }
}

void
burin_test_move_pointer(BurinFixture *fixture, GdkSurface *surface, int x, int y)
{
  extern unsigned long gdk_x11_surface_get_xid(GdkSurface * surface);

  if (burin_test_is_wayland())
    steer_pointer(fixture, surface, x, y);
  else
    burin_test_input(fixture, "mousemove --window %lu %d %d", gdk_x11_surface_get_xid(surface), x,
                     y);
}
