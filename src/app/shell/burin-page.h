/* The contents of one tab: the views of one document, and the actions that work on it. */
#pragma once

#include "app/canvas/burin-canvas.h"
#include "app/widgets/burin-actions.h"
#include "document/burin-document.h"
#include "app/widgets/burin-widgets.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PAGE (burin_page_get_type())
G_DECLARE_FINAL_TYPE(BurinPage, burin_page, BURIN, PAGE, GtkBox)

BurinPage *burin_page_new(BurinDocument *document);
BurinDocument *burin_page_get_document(BurinPage *self);
BurinCanvas *burin_page_get_canvas(BurinPage *self);

/* Brings that panel into sight, and returns it. The focus stays where it is. */
GtkWidget *burin_page_show_panel(BurinPage *self, const char *name);
/* The same for the tabs beside "Graph". */
GtkWidget *burin_page_show_view(BurinPage *self, const char *name);

/* A narrow page shows no side pane until one is asked for, and then that one alone. */
void burin_page_set_narrow(BurinPage *self, gboolean is_narrow);

/* Its GActionGroups by prefix, which the window also offers while this is its current page. */
GHashTable *burin_page_get_actions(BurinPage *self);
/* Whether no job, analysis, layout or painting is outstanding. */
gboolean burin_page_is_settled(BurinPage *self);

/* Asks where if @ask or if the model has no file. @saved, if given, follows a success. */
void burin_page_save(BurinPage *self, gboolean ask, BurinStorage storage,
                     void (*saved)(BurinPage *page));

G_END_DECLS
