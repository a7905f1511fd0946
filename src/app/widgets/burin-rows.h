/* The rows of forms, for a GtkListBox. Their texts may be any bytes, and are never markup. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* @control, which may be NULL, stands at its end and is named after it. @note and @unit may be
 * NULL.
 */
GtkWidget *burin_row_new(const char *title, const char *note, gpointer control, const char *unit);
GtkWidget *burin_entry_row_new(const char *title, const char *text);
/* A drop-down of @choices, which it takes. A long one can be searched. */
GtkDropDown *burin_drop_down_new(GtkStringList *choices);
/* Lets its button be narrower than the chosen text, which the list still shows whole. */
void burin_drop_down_shorten(GtkDropDown *self);
void burin_list_box_clear(GtkListBox *list);

G_END_DECLS
