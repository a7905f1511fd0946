/* A row of controls that goes on in another line where the window is too narrow for it. Children
 * that expand share what is left of their line. */
#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_WRAP_BOX (burin_wrap_box_get_type())
G_DECLARE_FINAL_TYPE(BurinWrapBox, burin_wrap_box, BURIN, WRAP_BOX, GtkWidget)

G_END_DECLS
