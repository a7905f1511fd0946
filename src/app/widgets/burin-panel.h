/* The base of every widget that shows one document, such as a tab of the bottom panel.
 *
 * Its construct-only property "document" is set after the subclass's init() and before its
 * constructed(), which is thus the place to follow the document's signals. A panel knows nothing of
 * the page around it, and asks things of it through actions or signals. */
#pragma once

#include "app/widgets/burin-widgets.h"
#include "document/burin-document.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PANEL (burin_panel_get_type())
G_DECLARE_DERIVABLE_TYPE(BurinPanel, burin_panel, BURIN, PANEL, GtkBox)

struct _BurinPanelClass {
  GtkBoxClass parent_class;
};

/* @type is a subclass. */
GtkWidget *burin_panel_new(GType type, BurinDocument *document);
/* @panel is any BurinPanel. Never NULL once it is constructed. */
BurinDocument *burin_panel_get_document(gpointer panel);

/* For init(). The callbacks get the panel. The page offers these in its menus too, under the same
 * @prefix, which is the panel's name there. */
void burin_panel_add_actions(gpointer panel, const char *prefix, const GActionEntry *entries,
                             guint count);
GActionMap *burin_panel_get_actions(gpointer panel);
void burin_panel_enable(gpointer panel, const char *action, gboolean enabled);

G_END_DECLS
