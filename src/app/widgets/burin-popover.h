/* Popovers that open at a point and live until they close. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Shows @popover at a point of @widget, and frees it once it has closed. */
void burin_pop_up(GtkWidget *popover, GtkWidget *widget, double x, double y);
/* Call before it opens. When it closes, the focus returns to where it is now, and not to where GTK
 * would put it. */
void burin_popover_keep_focus(GtkWidget *popover);

G_END_DECLS
