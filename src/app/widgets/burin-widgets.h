/* Helpers for ordinary GTK widgets. It also brings in the small parts that most views need. */
#pragma once

#include "app/widgets/burin-file-chooser.h"
#include "app/widgets/burin-labels.h"
#include "app/widgets/burin-message-dialog.h"
#include "app/widgets/burin-popover.h"
#include "app/widgets/burin-template.h"
#include "render/burin-theme.h"

G_BEGIN_DECLS

/* For screen readers, where no label on screen says it. */
void burin_set_accessible_name(gpointer widget, const char *name);
/* Flat, with @name as its tooltip and accessible name. @action may be NULL. */
GtkWidget *burin_icon_button_new(const char *icon, const char *name, const char *action);
void burin_box_clear(GtkBox *box);
/* The first widget under @root that has this gtk_widget_set_name(); or NULL. */
gpointer burin_find_widget(gpointer root, const char *name);
/* Gives the focus to the first control in @root. It need not have been laid out yet. */
gboolean burin_focus_first(GtkWidget *root);
gboolean burin_holds_focus(GtkWidget *root);
/* Makes the default size of @dialog no larger than the window that it is for. */
void burin_fit_to_parent(GtkWindow *dialog);

/* For what is drawn by hand: light or dark, and of high contrast if the desktop asks for that. */
const BurinTheme *burin_get_screen_theme(void);
/* Calls @redraw with @widget whenever that changes. */
void burin_follow_screen_theme(gpointer widget, GCallback redraw);

G_END_DECLS
