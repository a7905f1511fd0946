/* What window tests share. They run under build-aux/with-display, and again as Wayland clients,
 * with warnings fatal, and work the real widgets with real pointer and key events. Widgets are
 * found by gtk_widget_set_name(). */
#pragma once

#include "app/canvas/burin-canvas.h"
#include "app/shell/burin-window.h"

typedef struct {
  BurinWindow *window;
  char *folder; /* empty at the start of each test */

  /* Of the model that was opened last. */
  char *path;
  BurinPage *page;
  BurinDocument *document;
  BurinCanvas *canvas;
} BurinFixture;

void burin_test_init(int *argc, char ***argv);
void burin_test_add(const char *path, void (*test)(BurinFixture *fixture));
int burin_test_run(void);

/* Runs the main loop until @condition holds, and fails after a long while. */
#define BURIN_WAIT_FOR(condition)                                                                  \
  for (gint64 deadline = burin_test_get_deadline(); !(condition);)                                 \
  burin_test_iterate(deadline, G_STRLOC ": " #condition)
gint64 burin_test_get_deadline(void);
void burin_test_iterate(gint64 deadline, const char *what);
/* Until the window has caught up: events, jobs, analysis, layout and painting. */
void burin_test_settle(BurinFixture *fixture);

/* A path in the fixture's folder, good until the test ends. */
const char *burin_test_path(BurinFixture *fixture, const char *name);
/* Saves the model that an edit script makes from a blank one, and returns its path. */
const char *burin_test_write_model(BurinFixture *fixture, const char *name, const char *script);
void burin_test_open_file(BurinFixture *fixture, const char *path);
/* Both, as "model.onnx". */
void burin_test_open(BurinFixture *fixture, const char *script);
/* x -> "scale" (Mul by w) -> scaled -> "leaky" (LeakyRelu) -> active -> "soft" (Softmax) -> y */
extern const char burin_test_chain[];

/* Makes an edit as if it were typed in the History panel, and waits until it is made. */
void burin_test_edit_document(BurinDocument *document, const char *script);
/* The same in the fixture's document. */
void burin_test_edit(BurinFixture *fixture, const char *script);

/* The node, or else the value, of this name in any graph; NULL if there is none. */
gpointer burin_test_lookup(BurinFixture *fixture, const char *name);
/* The command of the latest step that is in force, or "". */
const char *burin_test_last_step(BurinFixture *fixture);

#define burin_assert_step(fixture, expected)                                                       \
  g_assert_cmpstr(burin_test_last_step(fixture), ==, expected)

/* Waits for a widget of this name to be on screen, in any window. */
gpointer burin_test_find(const char *name);
/* The label on screen that contains @text, or NULL. */
GtkLabel *burin_test_find_text(const char *text);
/* The item of an open menu whose label starts with @text, or NULL. */
gpointer burin_test_find_menu_item(const char *text);
/* Waits for a visible window of this type. */
gpointer burin_test_find_window(GType type);

/* "edit.delete" or "page.panel::problems", which must be enabled; then settles. */
void burin_test_activate(BurinFixture *fixture, const char *action);
/* Runs xdotool, as in burin_test_input(fixture, "key ctrl+z"); then settles. */
void burin_test_input(BurinFixture *fixture, const char *format, ...) G_GNUC_PRINTF(2, 3);
void burin_test_point_at(BurinFixture *fixture, gpointer widget, double x, double y);
void burin_test_click(BurinFixture *fixture, gpointer widget);
/* Clicks the node, or the input or output, on the canvas. */
void burin_test_click_object(BurinFixture *fixture, const char *name);
/* Puts @text in the named entry and presses Enter. */
void burin_test_enter(BurinFixture *fixture, const char *name, const char *text);
/* Clicks a row of a BurinTable. */
void burin_test_click_row(BurinFixture *fixture, gpointer table, int position);
/* Clicks the header of a column of the named table. */
void burin_test_click_header(BurinFixture *fixture, const char *name, guint column);
/* Answers the AdwMessageDialog that is open. */
void burin_test_respond(BurinFixture *fixture, const char *response);
/* Answers the file chooser that is open. */
void burin_test_choose_file(BurinFixture *fixture, const char *path);
