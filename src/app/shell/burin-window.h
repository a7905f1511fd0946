/* A tab for each open model, or the welcome page when there is none. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

#define BURIN_TYPE_WINDOW (burin_window_get_type())
G_DECLARE_FINAL_TYPE(BurinWindow, burin_window, BURIN, WINDOW, AdwApplicationWindow)

BurinWindow *burin_window_new(GtkApplication *application);
/* Loads it on a thread, or goes to its tab if it is open already. */
void burin_window_open_file(BurinWindow *self, GFile *file);
/* Asks about the unsaved edits that a crash has left behind, if there are any. */
void burin_window_offer_recovery(BurinWindow *self);
/* In a new tab, which becomes the current one. */
BurinPage *burin_window_add_document(BurinWindow *self, BurinDocument *document);
/* The current one, or NULL. */
BurinPage *burin_window_get_page(BurinWindow *self);
gboolean burin_window_is_loading(BurinWindow *self);
/* Whether an action, such as "page.panel::problems", exists and is enabled now. */
gboolean burin_window_can_activate(BurinWindow *self, const char *detailed);

G_END_DECLS
