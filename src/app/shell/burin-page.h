/* The contents of one tab: the views of one document. Features attach to it through this header. */
#pragma once

#include "app/widgets/burin-actions.h"
#include "document/burin-document.h"
#include "app/widgets/burin-widgets.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PAGE (burin_page_get_type())
G_DECLARE_FINAL_TYPE(BurinPage, burin_page, BURIN, PAGE, GtkBox)

typedef struct _BurinCanvas BurinCanvas;

BurinPage *burin_page_new(BurinDocument *document);
BurinDocument *burin_page_get_document(BurinPage *self);
BurinCanvas *burin_page_get_canvas(BurinPage *self);

/* Panels and views are made when first shown, which keeps opening a model quick. */
typedef GtkWidget *(*BurinPageWidgetFunc)(BurinPage *page, gpointer user_data);

/* A tab of the bottom panel. */
void burin_page_add_panel(BurinPage *self, const char *name, const char *title,
                          BurinPageWidgetFunc make, gpointer user_data);
/* Opens the bottom panel on that tab, and returns the tab's widget. */
GtkWidget *burin_page_show_panel(BurinPage *self, const char *name);
void burin_page_set_panel_title(BurinPage *self, const char *name, const char *title,
                                gboolean urgent);
GtkWidget *burin_page_show_view(BurinPage *self, const char *name);

/* What the window's header bar shows while this is its current page. */
void burin_page_set_controls(BurinPage *self, GtkWidget *controls);
GtkWidget *burin_page_get_controls(BurinPage *self);
/* Goes under the inspector's own sections. It follows the selection and hides by itself. */
void burin_page_add_inspector_section(BurinPage *self, GtkWidget *section);
/* Goes under the canvas. */
void burin_page_add_bar(BurinPage *self, GtkWidget *bar);
void burin_page_set_sidebar(BurinPage *self, GtkWidget *sidebar);
void burin_page_set_search_bar(BurinPage *self, GtkWidget *bar);

/* Calls @func once, when the canvas has caught up or has had its chance to: side views then never
 * hold up the graph. Returns a source, which the caller removes before @user_data goes away. */
guint burin_page_after_canvas(BurinPage *self, GSourceFunc func, gpointer user_data);
/* Whether no job, analysis, layout, painting or such call is outstanding. */
gboolean burin_page_is_settled(BurinPage *self);

/* The actions work anywhere in the window while this is its current page. Give them titles and keys
 * with burin_actions_describe(). The page adds its own reference. */
void burin_page_add_actions(BurinPage *self, const char *prefix, GActionGroup *actions);
/* The same for @entries, whose callbacks get @user_data. Returns their map, borrowed. */
GActionMap *burin_page_add_entries(BurinPage *self, const char *prefix, const GActionEntry *entries,
                                   guint count, gpointer user_data);
GHashTable *burin_page_get_actions(BurinPage *self);
/* A section of the context menu of nodes and values, on the canvas and in the outline. */
void burin_page_add_context_section(BurinPage *self, GMenuModel *section);

/* A section of the Model menu, above the canvas. */
void burin_page_add_menu_section(BurinPage *self, GMenuModel *section);

/* Opens the context menu of the selection at a point of @widget. */
void burin_page_pop_up_menu(BurinPage *self, GtkWidget *widget, double x, double y);

/* The model's path with another ending, such as "-part.onnx", to offer when saving. */
char *burin_page_dup_suggested_path(BurinPage *self, const char *ending);
/* Asks where if @ask or if the model has no file. @saved, if given, follows a success. */
void burin_page_save(BurinPage *self, gboolean ask, BurinStorage storage,
                     void (*saved)(BurinPage *page));

G_END_DECLS
