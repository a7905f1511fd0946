/* Measures one model in the real window, for bench_canvas.py:
 * MODEL [--flat] [--quit], or MODEL --tour [ACTION_PATTERN...].
 * Each figure is printed as a name and a value on a line of its own. */
#include "bench-tour.h"
#include "bench-watchdog.h"

#include "app/shell/burin-application.h"
#include "app/canvas/burin-canvas.h"
#include "app/widgets/burin-settings.h"
#include "app/shell/burin-window.h"
#include "run/burin-process.h"

#include <sys/resource.h>

#define N_FRAMES 60
#define N_EDITS 7

static GtkApplication *application;
static BurinPage *page;
static BurinCanvas *canvas;
static gboolean flat, painted;
static gint64 snapshot_time;
static void (*real_snapshot)(GtkWidget *, GtkSnapshot *);

static void
timed_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  gint64 start = g_get_monotonic_time();

  real_snapshot(widget, snapshot);
  snapshot_time += g_get_monotonic_time() - start;
}

static void
note_painted(void)
{
  painted = TRUE;
}

/* GTK draws a frame in the same pass in which the canvas says that it is up to date. */
static void
wait_for_painting(void)
{
  painted = FALSE;
  while (!painted)
    g_main_context_iteration(NULL, TRUE);
  gdk_display_sync(gdk_display_get_default());
}

static void
rest(void)
{
  for (gint64 end = g_get_monotonic_time() + 300000;
       g_get_monotonic_time() < end || !burin_page_is_settled(page);)
    if (!g_main_context_iteration(NULL, FALSE))
      g_usleep(1000);
}

static int
compare_times(gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void
report(const char *name, GArray *times, double quantile)
{
  if (times->len > 0) {
    g_array_sort(times, compare_times);
    g_print("%s %.2f\n", name, g_array_index(times, double, (int)((times->len - 1) * quantile)));
  }
  g_array_unref(times);
}

static void
add_time(GArray *times, gint64 microseconds)
{
  double milliseconds = microseconds / 1000.0;

  g_array_append_val(times, milliseconds);
}

/* Our share is the main thread's: moving the view, and making the canvas's part of the frame. The
 * whole adds GTK's work of putting that on the screen. */
static void
measure_frames(void)
{
  static const double zooms[] = {1, 0.5, 0.2, 0.05, 0};
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(canvas));
  GArray *shares = g_array_new(FALSE, FALSE, sizeof(double)),
         *wholes = g_array_new(FALSE, FALSE, sizeof(double)),
         *sharp = g_array_new(FALSE, FALSE, sizeof(double));
  BurinRect bounds = burin_scene_get_bounds(burin_canvas_get_scene(canvas));

  for (guint z = 0; z < G_N_ELEMENTS(zooms); z++) {
    gint64 start = g_get_monotonic_time();

    burin_canvas_zoom_to(canvas, zooms[z]);
    burin_canvas_centre_on(canvas, burin_rect_centre(&bounds));
    wait_for_painting();
    add_time(sharp, g_get_monotonic_time() - start);
    for (int i = 0; i < N_FRAMES; i++) {
      gint64 frame = gdk_frame_clock_get_frame_counter(clock), used = bench_get_thread_time();

      start = g_get_monotonic_time();
      if (i < N_FRAMES / 2)
        burin_canvas_pan(canvas, 0, 25);
      else
        burin_canvas_zoom_to(canvas, burin_canvas_get_zoom(canvas) * 1.02);
      snapshot_time = g_get_monotonic_time() - start;
      while (gdk_frame_clock_get_frame_counter(clock) == frame)
        g_main_context_iteration(NULL, TRUE);
      add_time(shares, snapshot_time);
      add_time(wholes, bench_get_thread_time() - used);
    }
  }
  report("frame_ms", shares, 0.99);
  report("whole_ms", wholes, 0.5);
  report("sharp_ms", sharp, 1);
}

static void
measure_edits(void)
{
  BurinDocument *document = burin_page_get_document(page);
  BurinList *nodes =
      burin_graph_get_nodes(burin_model_get_graph(burin_document_get_model(document)));
  GArray *edits = g_array_new(FALSE, FALSE, sizeof(double)),
         *openings = g_array_new(FALSE, FALSE, sizeof(double));

  burin_canvas_zoom_to(canvas, 1);
  for (int i = 1; i <= N_EDITS; i++) {
    guint position = burin_list_length(nodes) * i / (N_EDITS + 1);

    while (burin_node_is_mere_constant(burin_list_at(nodes, position)))
      position++;

    BurinNode *node = burin_list_at(nodes, position);
    g_autoptr(BurinCommand) command =
        burin_command_new(BURIN_VERB_ADD_NODE, BURIN_ARG_WORD("Identity"), BURIN_ARG_WORD("--on"),
                          BURIN_ARG_OBJECT(burin_node_get_output(node, 0)));
    guint n_nodes = burin_list_length(nodes);
    int item = burin_scene_find(burin_canvas_get_scene(canvas), burin_object_get_id(node));

    burin_command_keep_selection(command);
    burin_canvas_scroll_to(canvas, burin_scene_rect(burin_canvas_get_scene(canvas), item));
    rest();

    gint64 start = g_get_monotonic_time();

    if (burin_scene_item(burin_canvas_get_scene(canvas), item)->key != NULL) {
      burin_canvas_toggle_item(canvas, item);
      wait_for_painting();
      add_time(openings, g_get_monotonic_time() - start);
    }
    burin_document_reveal(document, burin_object_get_id(node));
    rest();
    start = g_get_monotonic_time();
    burin_document_edit(document, command);
    while (burin_document_get_job(document, NULL) != NULL)
      g_main_context_iteration(NULL, TRUE);
    if (burin_list_length(nodes) != n_nodes + 1)
      g_error("the node was not added");
    wait_for_painting();
    add_time(edits, g_get_monotonic_time() - start);
  }
  report("edit_ms", edits, 0.5);
  report("expand_ms", openings, 0.5);
}

int
main(int argc, char **argv)
{
  burin_tune_process();
  g_autoptr(GFile) file = g_file_new_for_path(argv[1]);
  struct rusage usage;
  gboolean has_folds = FALSE;
  gboolean tours = g_strcmp0(argv[2], "--tour") == 0;

  flat = g_strv_contains((const char *const *)argv, "--flat");
  application = GTK_APPLICATION(burin_application_new(G_APPLICATION_NON_UNIQUE));
  /* As g_application_run() does. */
  g_main_context_acquire(NULL);
  g_application_register(G_APPLICATION(application), NULL, NULL);
  g_settings_set_boolean(burin_settings_get(), "open-flat", flat);
  g_application_open(G_APPLICATION(application), &file, 1, "");

  BurinWindow *window = gtk_application_get_windows(application)->data;

  /* Until here there was no window to stall. */
  if (tours) {
    bench_watchdog_set_activity("opening");
    bench_watchdog_start();
  }
  while (burin_window_is_loading(window))
    g_main_context_iteration(NULL, TRUE);
  page = burin_window_get_page(window);
  canvas = burin_page_get_canvas(page);
  g_signal_connect(canvas, "painted", note_painted, NULL);
  wait_for_painting();
  if (tours) {
    bench_tour(window, (const char *const *)argv + 3);
    g_print("turn_ms %.0f\n", bench_watchdog_get_longest_turn());
    burin_document_close(burin_page_get_document(page));
    return EXIT_SUCCESS;
  }
  g_print("painted_at %.6f\n", g_get_monotonic_time() / 1e6);
  for (guint i = 0; i < burin_canvas_get_scene(canvas)->items->len; i++)
    has_folds |= burin_scene_item(burin_canvas_get_scene(canvas), i)->folds;
  if (has_folds)
    g_print("width_px %.0f\nheight_px %.0f\n", burin_canvas_get_scene(canvas)->layout->width,
            burin_canvas_get_scene(canvas)->layout->height);
  rest();
  getrusage(RUSAGE_SELF, &usage);
  g_print("memory_mb %ld\n", usage.ru_maxrss / 1024);
  if (!g_strv_contains((const char *const *)argv, "--quit")) {
    real_snapshot = GTK_WIDGET_GET_CLASS(canvas)->snapshot;
    GTK_WIDGET_GET_CLASS(canvas)->snapshot = timed_snapshot;
    measure_frames();
    measure_edits();
  }
  burin_document_close(burin_page_get_document(page));
  return EXIT_SUCCESS;
}
