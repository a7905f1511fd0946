/* Popovers that open at a point and live until they close. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Shows @popover at a point of @widget, and frees it once it has closed. */
void burin_pop_up(GtkWidget *popover, GtkWidget *widget, double x, double y);

G_END_DECLS
