/* Helpers for ordinary GTK widgets. It also brings in the small parts that most views need. */
#pragma once

#include "app/widgets/burin-file-chooser.h"
#include "app/widgets/burin-labels.h"
#include "app/widgets/burin-message-dialog.h"
#include "app/widgets/burin-popover.h"
#include "app/widgets/burin-template.h"

G_BEGIN_DECLS

/* For screen readers, where no label on screen says it. */
void burin_set_accessible_name(gpointer widget, const char *name);
/* Flat, with @name as its tooltip and accessible name. @action may be NULL. */
GtkWidget *burin_icon_button_new(const char *icon, const char *name, const char *action);
void burin_box_clear(GtkBox *box);
/* The first widget under @root that has this gtk_widget_set_name(); or NULL. */
gpointer burin_find_widget(gpointer root, const char *name);

G_END_DECLS
